//! Runs that go on after `git commit` has returned.
//!
//! Each commit starts a process of its own, and names its run in the file `latest`. A process
//! gives up as soon as another run is named there, so there is no daemon and no queue to drain.
//! A run's folder holds its events as JSON lines, and a lock that shows that its process lives.

mod announce;
mod job;

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use foretest_core::event::{Summary, Verdict};
use foretest_core::{Cancel, Error, Event, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::git::head;
use crate::{Commit, Location, files, find_commit};
pub use announce::{notify_desktop, run_user_command};
pub use job::Job;

/// A process that has not shown up by now never will.
const LONGEST_START: Duration = Duration::from_secs(20);

/// The background runs of one project in one worktree.
#[derive(Clone, Debug)]
pub struct Queue {
    location: Location,
    folder: PathBuf,
}

/// One request to test a commit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    id: String,
    /// What is tested.
    pub commit: Commit,
    /// In a rebase or a cherry-pick, the reference to test once that is over.
    follows: Option<String>,
    queued_at: SystemTime,
}

/// How far a [`Run`] has come.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// A rebase or a cherry-pick has to end first.
    Waiting,
    /// Its process is at work.
    Running,
    /// It ended, perhaps by being cancelled.
    Finished(Finished),
    /// Its process died, or the machine went down.
    Lost,
}

/// What a run came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    /// What was tested.
    pub commit: Commit,
    /// Its last event.
    pub summary: Summary,
    /// The first test that failed, or else the first line of the error.
    pub cause: Option<String>,
}

impl Finished {
    /// Whether a test failed, or the tests could not be run.
    pub fn is_red(&self) -> bool {
        matches!(self.summary.verdict, Verdict::Failed | Verdict::Error)
    }
}

impl Queue {
    /// The queue of the project at `location`. This creates nothing.
    pub fn of(location: &Location) -> Self {
        Self { location: location.clone(), folder: location.hook_folder().join("runs") }
    }

    /// The queue that someone in `dir` means: that of the project around them, or else the one below
    /// them that was used last. This reads no build file, so it is quick enough for a prompt.
    pub fn near(dir: &Path) -> Result<Self> {
        let here = Location::of(dir)?;
        let all = std::fs::read_dir(here.hook_folder().with_file_name("")).into_iter().flatten().flatten();
        let folders = all.filter_map(|entry| std::fs::read_to_string(entry.path().join("runs/project")).ok());
        let queues: Vec<_> = folders.map(|folder| Self::of(&Location { folder, ..here.clone() })).collect();
        let (dir, root) = (here.project_root(), |queue: &&Self| queue.location.project_root());
        let around = queues.iter().filter(|queue| dir.starts_with(root(queue))).max_by_key(root);
        let below = queues.iter().filter(|queue| root(queue).starts_with(&dir));
        let nearest = around.or_else(|| below.max_by_key(|queue| queue.latest().map(|run| run.queued_at)));
        Ok(nearest.cloned().unwrap_or_else(|| Self::of(&here)))
    }

    /// The project whose commits are tested.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Makes `HEAD` the commit to test, which supersedes any other run.
    /// `worker` gets the run's id, and its command is to call [`Queue::take`] with it.
    pub fn submit(&self, worker: impl FnOnce(&str) -> Command) -> Result<Run> {
        let dirs = &self.location.dirs;
        let queued_at = SystemTime::now();
        let nanoseconds = queued_at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
        let run = Run {
            id: format!("{nanoseconds}-{}", std::process::id()),
            commit: find_commit(dirs, "HEAD")?,
            follows: head::in_series(dirs).then(|| head::series_target(dirs)),
            queued_at,
        };
        foretest_sys::create_private_dir(&self.folder.join(&run.id))?;
        save(&self.file(&run, "run"), &run)?;
        files::replace(&self.folder.join("project"), &self.location.folder)?;
        files::replace(&self.folder.join("latest"), &run.id)?;
        let mut command = worker(&run.id);
        // Git waits for as long as anything holds the hook's output open.
        let log = fs_err::File::create(self.log(&run))?.into_parts().0;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        foretest_sys::os::spawn_detached(&mut command)?;
        Ok(run)
    }

    /// The last commit's run.
    pub fn latest(&self) -> Option<Run> {
        load(&self.folder.join(self.latest_id()?).join("run"))
    }

    /// How far `run` has come.
    pub fn state(&self, run: &Run) -> State {
        // Asked first, since a process saves its result and only then lets go.
        let alive = self.is_alive(run);
        match load(&self.file(run, "finished")) {
            Some(finished) => State::Finished(finished),
            None if !alive => State::Lost,
            None if run.follows.is_some() && head::in_series(&self.location.dirs) => State::Waiting,
            None => State::Running,
        }
    }

    /// Waits until the latest run is over and its process has ended, following newer commits.
    pub fn wait(&self, cancel: &Cancel) -> Result<Option<Run>> {
        loop {
            let run = self.latest();
            if run.as_ref().is_none_or(|run| !self.is_alive(run)) && run == self.latest() {
                return Ok(run);
            }
            cancel.check()?;
            std::thread::sleep(foretest_sys::POLL);
        }
    }

    /// Asks the process of `run` to stop.
    pub fn stop(&self, run: &Run) -> Result<()> {
        Ok(fs_err::write(self.file(run, "stop"), "")?)
    }

    /// The events so far, without a last line that is still being written.
    pub fn events(&self, run: &Run) -> impl Iterator<Item = Event> + use<> {
        let file = std::fs::File::open(self.events_file(run)).ok();
        let lines = file.into_iter().flat_map(|file| std::io::BufReader::new(file).lines());
        lines.map_while(|line| serde_json::from_str(&line.ok()?).ok())
    }

    /// The file with the events of `run`, one JSON object a line.
    pub fn events_file(&self, run: &Run) -> PathBuf {
        self.file(run, "events.jsonl")
    }

    /// The file with whatever the process of `run` printed.
    pub fn log(&self, run: &Run) -> PathBuf {
        self.file(run, "log")
    }

    /// The last verdict, if this is the first time that it is asked for.
    pub fn take_news(&self) -> Option<Finished> {
        let news = load(&self.folder.join("news"));
        let _ = std::fs::remove_file(self.folder.join("news"));
        news
    }

    fn latest_id(&self) -> Option<String> {
        std::fs::read_to_string(self.folder.join("latest")).ok()
    }

    fn is_alive(&self, run: &Run) -> bool {
        // The process takes the lock before it creates the events file.
        if !self.events_file(run).exists() {
            return run.queued_at.elapsed().is_ok_and(|age| age < LONGEST_START);
        }
        std::fs::File::open(self.file(run, "lock")).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    fn file(&self, run: &Run, name: &str) -> PathBuf {
        self.folder.join(&run.id).join(name)
    }
}

fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    files::replace(path, json(value)?)
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::unexpected(&error))
}
