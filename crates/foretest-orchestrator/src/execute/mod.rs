//! Runs a plan: hands out its jobs, and reports and records each result as it comes.

mod batches;
mod build_tool;
mod bypassed;
mod confirm;
mod in_order;
mod left_behind;
mod recorder;
mod results;
mod shared_files;
mod summary;
mod together;
mod workers;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use foretest_core::event::Rank;
use foretest_core::{Event, Result};
use foretest_jvm::Progress;
use foretest_select::{Job, Outcome};
use rustc_hash::FxHashMap;

use crate::inventory::Inventory;
use crate::jvms::Jvms;
use crate::plan::Plan;
use crate::run::Run;
use crate::{Emit, RunOptions};
pub(crate) use batches::batches;
use bypassed::Bypassed;
use left_behind::LeftBehind;
use recorder::{Finished, Recorder};
use results::Results;
use shared_files::SharedFiles;
use workers::{Report, WorkerPool};

/// How long `--fail-fast` waits for the failed test's class to end, so that its trace is kept.
const GRACE: Duration = Duration::from_millis(300);
/// Ranking again costs time, and after this many failures the order hardly matters.
const MOST_REORDERINGS: usize = 8;

/// One run of a plan. Every index here is one into the inventory's tests.
pub(crate) struct Execution<'a> {
    run: Run<'a>,
    inventory: &'a Inventory,
    plan: &'a Plan,
    jvms: &'a Jvms,
    options: &'a RunOptions,
    emit: Emit<'a>,
    places: FxHashMap<(usize, &'a str), usize>,
    results: Results,
    recorder: Recorder<'a>,
    shared_files: SharedFiles,
    bypassed: Bypassed,
    left_behind: LeftBehind,
    /// The tests that the plan selected, and those that joined it later.
    chosen: Vec<bool>,
    /// The tests that failed and have not been run again yet.
    unconfirmed: BTreeSet<usize>,
    /// The jobs that were begun, in order.
    begun: Vec<Job>,
    /// The suites that the build tool ran whole, in its own order.
    left_to_the_build: BTreeSet<usize>,
    began: Instant,
}

impl<'a> Execution<'a> {
    pub(crate) fn new(
        run: Run<'a>,
        inventory: &'a Inventory,
        plan: &'a Plan,
        jvms: &'a Jvms,
        options: &'a RunOptions,
        emit: Emit<'a>,
    ) -> Self {
        let places =
            inventory.tests.iter().zip(0..).map(|(test, place)| ((test.suite, test.id.as_str()), place));
        let mut chosen = vec![false; inventory.tests.len()];
        plan.order.iter().for_each(|slot| chosen[slot.test] = true);
        Self {
            run,
            inventory,
            plan,
            jvms,
            options,
            emit,
            places: places.collect(),
            results: Results::default(),
            recorder: Recorder::new(run, inventory),
            shared_files: SharedFiles::default(),
            bypassed: Bypassed::default(),
            left_behind: LeftBehind::default(),
            chosen,
            unconfirmed: BTreeSet::new(),
            begun: Vec::new(),
            left_to_the_build: BTreeSet::new(),
            began: Instant::now(),
        }
    }

    pub(crate) fn run(&mut self) -> Result<()> {
        self.run_and_confirm(self.chosen.clone())?;
        self.run_readers()?;
        self.run_bypassed()?;
        self.run_spoiled()?;
        if self.options.verify {
            self.verify()?;
        }
        self.recorder.notices().into_iter().map(Event::notice).for_each(&mut *self.emit);
        Ok(())
    }

    fn run_and_confirm(&mut self, mut waiting: Vec<bool>) -> Result<()> {
        loop {
            let ran = self.run_jobs(&waiting);
            if !self.end_jobs(ran)? || self.results.any_failed() {
                return Ok(());
            }
            self.recorder.ended().iter().for_each(|&(test, _)| waiting[test] = false);
        }
    }

    /// Ranks the clean tests that join the run, since `--fail-fast` may stop it before they have a result.
    fn announce_more(&mut self, tests: impl Iterator<Item = usize>, reason: String) {
        (self.emit)(Event::step(&reason));
        for test in tests {
            if !std::mem::replace(&mut self.chosen[test], true) && !self.inventory.tests[test].is_pending() {
                let rank = self.plan.rank(self.inventory, test, true);
                (self.emit)(Event::Rank(Rank { reasons: vec![reason.clone()], ..rank }));
            }
        }
    }

    /// Stores and confirms what some jobs found, and passes on whether `--fail-fast` stopped them.
    fn end_jobs(&mut self, stopped_early: Result<bool>) -> Result<bool> {
        // A failure whose class was cut off has no trace, but must still be remembered.
        self.recorder.add_unfinished_failures(&self.unconfirmed);
        self.recorder.flush()?;
        let stopped_early = stopped_early?;
        self.run.clock.lap("run");
        self.confirm()?;
        Ok(stopped_early)
    }

    /// Runs the clean tests too, and names each one that fails.
    fn verify(&mut self) -> Result<()> {
        let (tests, selection) = (&self.inventory.tests, &self.options.selection);
        let mut clean: Vec<bool> =
            tests.iter().map(|test| !test.is_pending() && !selection.excludes_by_tag(test)).collect();
        self.recorder.ended().iter().for_each(|&(test, _)| clean[test] = false);
        let count = clean.iter().filter(|&&clean| clean).count();
        (self.emit)(Event::step(format!("Verifying the selection: running the {count} clean tests")));
        self.run_and_confirm(clean.clone())?;
        let is_missed = |&test: &usize| clean[test] && self.results.is_failed(&self.inventory.key(test));
        let missed: Vec<_> =
            (0..tests.len()).filter(is_missed).map(|test| self.inventory.key(test)).collect();
        if missed.is_empty() {
            (self.emit)(Event::notice("Verified: no test that was left out fails."));
        }
        missed.into_iter().map(Event::Miss).for_each(&mut *self.emit);
        Ok(())
    }

    /// Returns whether `--fail-fast` stopped the jobs.
    fn run_jobs(&mut self, waiting: &[bool]) -> Result<bool> {
        let jobs = self.plan.jobs(self.inventory, waiting, self.recorder.ended());
        let (inside, direct): (Vec<Job>, Vec<Job>) = jobs
            .into_iter()
            .partition(|job| self.inventory.suites[job.suite].launch.through_build_tool.is_some());
        let stopped_early = !direct.is_empty() && self.run_directly(direct)?;
        for suite in suites_of(&inside) {
            if self.must_stop() {
                return Ok(true);
            }
            let jobs: Vec<Job> =
                inside.iter().filter(|job| job.suite == suite && self.fits_budget(job)).cloned().collect();
            if self.run_inside_build_tool(suite, &jobs)?.is_break() {
                return Ok(true);
            }
        }
        Ok(stopped_early)
    }

    fn run_directly(&mut self, jobs: Vec<Job>) -> Result<bool> {
        let workers =
            self.options.jobs.or(self.run.workspace.config.jobs).map(|jobs| usize::from(jobs.get()));
        let pool = WorkerPool::new(self.inventory, self.jvms, self.run.timeout, workers, jobs);
        let (mut failed_at, mut failures_seen, mut reorderings) = (None, 0, 0);
        let cancel = self.run.cancel;
        pool.work(cancel, |reports| {
            for report in reports {
                match report {
                    Report::Begun(job) => self.begun.push(job),
                    Report::Progress { suite, root, progress } => self.take(suite, root, progress)?,
                }
            }
            self.recorder.flush()?;
            pool.retain(|job| self.fits_budget(job) && !self.must_stop());
            if self.must_stop() && failed_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
                pool.stop();
            }
            let failures = self.recorder.ended().iter().filter(|&&(_, failed)| failed).count();
            if std::mem::replace(&mut failures_seen, failures) < failures && reorderings < MOST_REORDERINGS {
                reorderings += 1;
                pool.reorder(|waiting| self.plan.jobs(self.inventory, waiting, self.recorder.ended()));
            }
            Ok(())
        })?;
        Ok(failed_at.is_some())
    }

    fn take(&mut self, suite: usize, root: usize, progress: Progress) -> Result<()> {
        let place = |id: &str| self.places.get(&(suite, id)).copied();
        match progress {
            Progress::Started(id) => {
                place(&id).into_iter().for_each(|test| self.shared_files.start(test));
                (self.emit)(Event::Start(self.inventory.suites[suite].launch.suite.test(id)))
            }
            Progress::Notice(message) => self.recorder.note(message),
            Progress::Wrote(path) => {
                self.shared_files.write(path.clone());
                self.jvms.note_written(path);
            }
            Progress::Result(result) => self.report(place(&result.key.id), root, *result),
            Progress::Finished { id, outcome, seconds, setup_seconds, trace } => {
                let outcome = recorder::outcome_of(outcome);
                if let Some(test) = place(&id) {
                    self.finish(test, Finished { outcome, seconds, setup_seconds, trace })?;
                }
            }
        }
        Ok(())
    }

    /// Stores a test's run, unless it is a pass that only counts once it has been tried in order.
    fn finish(&mut self, test: usize, finished: Finished) -> Result<()> {
        if let Some(trace) = &finished.trace {
            self.shared_files.finish(test, trace, &self.run.workspace.root);
        }
        let counted = match &finished.trace {
            Some(_) if finished.outcome != Outcome::Passed => Some(finished),
            Some(trace) if self.holds_back(test, trace)? => None,
            Some(_) => self.unless_it_spoils(test, finished)?,
            None => Some(finished),
        };
        counted.into_iter().for_each(|finished| self.recorder.add(test, finished));
        Ok(())
    }

    fn must_stop(&self) -> bool {
        self.options.fail_fast && self.results.any_failed()
    }

    /// The plan went by estimates. This goes by the clock.
    fn fits_budget(&self, job: &Job) -> bool {
        job.required
            || self.options.selection.budget.is_none_or(|budget| self.began.elapsed() < budget.into())
    }
}

/// In the order of their first jobs.
fn suites_of(jobs: &[Job]) -> Vec<usize> {
    let mut seen = BTreeSet::new();
    jobs.iter().map(|job| job.suite).filter(|&suite| seen.insert(suite)).collect()
}
