//! A background run, as its own process sees it.

use std::io::Write;
use std::time::Duration;

use foretest_core::event::{Status, Summary, Verdict};
use foretest_core::{Cancel, Error, Event, Result, TestKey};

use super::{Finished, Queue, Run, json, load, save};
use crate::git::head;
use crate::{files, find_commit};

/// Commits that a script makes in quick succession then cost one run.
const SETTLE: Duration = Duration::from_millis(150);

/// A rebase can wait for hours on a conflict, and the process with it.
const IDLE_POLL: Duration = Duration::from_millis(100);

/// The run that this process carries out.
#[derive(Debug)]
pub struct Job {
    queue: Queue,
    run: Run,
    events: fs_err::File,
    failing: Vec<(TestKey, Option<String>)>,
    error: Option<String>,
    _lock: std::fs::File,
}

impl Queue {
    /// Makes this process the one that carries out the run `id`, at low priority.
    /// `cancel` is requested once the run is stopped or superseded.
    pub fn take(&self, id: &str, cancel: &Cancel) -> Result<Job> {
        let run: Run = load(&self.folder.join(id).join("run"))
            .ok_or_else(|| Error::usage(format!("there is no background run {id}")))?;
        let lock = files::lock(&self.file(&run, "lock"), cancel)?;
        let events = fs_err::File::create(self.events_file(&run))?;
        foretest_sys::os::lower_priority();
        let (queue, watched, cancel) = (self.clone(), run.clone(), cancel.clone());
        std::thread::spawn(move || {
            while queue.latest_id().as_ref() == Some(&watched.id) && !queue.file(&watched, "stop").exists() {
                std::thread::sleep(IDLE_POLL);
            }
            cancel.request();
        });
        Ok(Job { queue: self.clone(), run, events, failing: Vec::new(), error: None, _lock: lock })
    }

    fn remove_runs_before(&self, run: &Run) {
        for folder in std::fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let other: Option<Run> = load(&folder.path().join("run"));
            if other.is_some_and(|other| other.queued_at < run.queued_at && !self.is_alive(&other)) {
                let _ = std::fs::remove_dir_all(folder.path());
            }
        }
    }
}

impl Job {
    /// The request, with the commit to test once [`Job::await_turn`] has returned.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// Waits for the end of a rebase or a cherry-pick, and settles on the commit that it led to.
    pub fn await_turn(&mut self, cancel: &Cancel) -> Result<()> {
        let dirs = &self.queue.location.dirs;
        if let Some(reference) = &self.run.follows {
            while head::in_series(dirs) {
                cancel.check()?;
                std::thread::sleep(IDLE_POLL);
            }
            self.run.commit = find_commit(dirs, reference).or_else(|_| find_commit(dirs, "HEAD"))?;
            save(&self.queue.file(&self.run, "run"), &self.run)?;
        }
        std::thread::sleep(SETTLE);
        cancel.check()
    }

    /// Saves an event for `status` to replay.
    pub fn record(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::Test(test) if test.status == Status::Failed && !test.known => {
                self.failing.push((test.key.clone(), test.invocation.clone()));
            }
            Event::Test(test) => {
                self.failing.retain(|(key, case)| (key, case) != (&test.key, &test.invocation))
            }
            Event::Error(error) if self.error.is_none() => {
                self.error = error.message.lines().next().map(Into::into)
            }
            _ => {}
        }
        Ok(self.events.write_all(format!("{}\n", json(event)?).as_bytes())?)
    }

    /// Saves the outcome. Unless the run was cancelled, this gives it, with the verdict before it.
    pub fn finish(&mut self, summary: Summary) -> Result<Option<(Finished, Option<Finished>)>> {
        let cause = self.failing.first().map(|(key, _)| key.id.clone()).or(self.error.take());
        let finished = Finished { commit: self.run.commit.clone(), summary, cause };
        save(&self.queue.file(&self.run, "finished"), &finished)?;
        self.queue.remove_runs_before(&self.run);
        if finished.summary.verdict == Verdict::Cancelled {
            return Ok(None);
        }
        let before = load(&self.queue.folder.join("verdict"));
        save(&self.queue.folder.join("verdict"), &finished)?;
        save(&self.queue.folder.join("news"), &finished)?;
        Ok(Some((finished, before)))
    }
}
