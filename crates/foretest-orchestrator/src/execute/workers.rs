//! Threads that each drive one JVM at a time, taking jobs from a shared queue.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foretest_core::{Cancel, Error, ErrorKind, Result};
use foretest_jvm::Progress;
use foretest_select::{Job, balance};
use foretest_store::KeepOrder;

use super::batches::batches;
use crate::inventory::Inventory;
use crate::jvms::{Jvm, Jvms, Purpose};

const POLL: Duration = Duration::from_millis(20);
/// With more work than this, the optimising compiler earns back its cost.
const LONG_RUN_SECONDS: f64 = 10.0;
/// How long the best tests run in a quick-starting JVM before a long run moves to another.
const SPRINT_SECONDS: f64 = 1.0;

pub(super) enum Report {
    Begun(Job),
    Progress { suite: usize, root: usize, progress: Progress },
}

pub(super) struct WorkerPool<'a> {
    inventory: &'a Inventory,
    jvms: &'a Jvms,
    timeout: Option<Duration>,
    /// For each suite, how many JVMs may run at once.
    forks: Vec<usize>,
    queue: Mutex<VecDeque<Job>>,
    /// For each suite, the expected time of all its jobs.
    seconds: Vec<f64>,
    /// For each suite, whether a worker has taken one of its jobs.
    begun: Vec<AtomicBool>,
    stop: Cancel,
}

impl<'a> WorkerPool<'a> {
    /// `workers` is the number of JVMs at once, in place of the build's own.
    pub(super) fn new(
        inventory: &'a Inventory,
        jvms: &'a Jvms,
        timeout: Option<Duration>,
        workers: Option<usize>,
        jobs: Vec<Job>,
    ) -> Self {
        let mut seconds = vec![0.0; inventory.suites.len()];
        jobs.iter().for_each(|job| seconds[job.suite] += job.seconds);
        let forks =
            inventory.suites.iter().map(|suite| workers.unwrap_or(suite.launch.forks).max(1)).collect();
        let begun = inventory.suites.iter().map(|_| AtomicBool::new(false)).collect();
        let (queue, stop) = Default::default();
        let pool = Self { inventory, jvms, timeout, forks, queue, seconds, begun, stop };
        *pool.queue() = pool.balanced(jobs);
        pool
    }

    /// Works off the queue. `take` gets the reports in bundles, and an empty one now and then.
    pub(super) fn work(
        &self,
        cancel: &Cancel,
        mut take: impl FnMut(Vec<Report>) -> Result<()>,
    ) -> Result<()> {
        let forks = |job: &Job| self.forks[job.suite];
        let count = self.queue().iter().map(forks).max().unwrap_or(0);
        std::thread::scope(|scope| {
            let (sender, reports) = mpsc::channel();
            let start = |(number, sender)| {
                scope.spawn(move || {
                    self.serve(|job| number < forks(job), &sender).inspect_err(|_| self.stop())
                })
            };
            let threads: Vec<_> = (0..count).zip(std::iter::repeat(sender)).map(start).collect();
            let mut outcome = Ok(());
            loop {
                let first = match reports.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    received => received.ok(),
                };
                outcome = outcome.and(take(first.into_iter().chain(reports.try_iter()).collect()));
                if outcome.is_err() || cancel.is_requested() {
                    self.stop();
                }
            }
            cancel.check()?;
            for thread in threads {
                let served = thread.join().unwrap_or_else(|_| Err(Error::tool("a worker thread panicked")));
                if served.as_ref().is_err_and(|error| error.kind != ErrorKind::Interrupted) {
                    outcome = outcome.and(served);
                }
            }
            outcome
        })
    }

    /// Ends the JVMs in the middle of their work.
    pub(super) fn stop(&self) {
        self.stop.request();
    }

    pub(super) fn retain(&self, keep: impl FnMut(&Job) -> bool) {
        self.queue().retain(keep);
    }

    /// Replaces the waiting jobs with others for the same tests.
    pub(super) fn reorder(&self, jobs_for: impl FnOnce(&[bool]) -> Vec<Job>) {
        let mut queue = self.queue();
        if queue.len() > 1 {
            let mut waiting = vec![false; self.inventory.tests.len()];
            queue.iter().flat_map(|job| &job.tests).for_each(|&test| waiting[test] = true);
            *queue = self.balanced(jobs_for(&waiting));
        }
    }

    fn balanced(&self, jobs: Vec<Job>) -> VecDeque<Job> {
        let workers = jobs.iter().map(|job| self.forks[job.suite]).min().unwrap_or(1);
        balance(jobs, workers).into()
    }

    fn serve(&self, may_take: impl Fn(&Job) -> bool, reports: &Sender<Report>) -> Result<()> {
        // What is left of the sprint in each suite. Only the worker with a suite's best job has one.
        let mut sprints = vec![0.0; self.seconds.len()];
        while let Some(job) = self.next(&may_take) {
            let index = job.suite;
            if !self.begun[index].swap(true, Ordering::Relaxed) {
                sprints[index] = SPRINT_SECONDS;
            }
            sprints[index] -= job.seconds;
            let mut jvm = self.jvm_for(&job, sprints[index] > 0.0)?;
            let requests = batches(self.inventory, &job.tests, self.timeout);
            let _ = reports.send(Report::Begun(job));
            for (root, batch) in requests {
                jvm.is_used = true;
                jvm.runner.run(&batch, &self.stop, &mut |progress| {
                    let sent = reports.send(Report::Progress { suite: index, root, progress });
                    sent.map_or(ControlFlow::Break(()), ControlFlow::Continue)
                })?;
            }
            if self.queue().iter().any(|job| job.suite == index) {
                self.jvms.put_back(jvm);
            }
        }
        Ok(())
    }

    fn next(&self, may_take: impl Fn(&Job) -> bool) -> Option<Job> {
        let mut queue = self.queue();
        let place = queue.iter().position(may_take).filter(|_| !self.stop.is_requested())?;
        queue.remove(place)
    }

    fn jvm_for(&self, job: &Job, is_sprint: bool) -> Result<Jvm> {
        let suite = &self.inventory.suites[job.suite];
        let is_long = suite.is_first_seen || (self.seconds[job.suite] > LONG_RUN_SECONDS && !is_sprint);
        let purpose = if is_long { Purpose::LongRun } else { Purpose::ShortRun };
        // What made a test flaky may be state that a test out of order left behind.
        if job.tests.iter().any(|&test| self.inventory.tests[test].stored.keep_order != KeepOrder::No) {
            return self.jvms.take_unused(&suite.launch, &suite.current, purpose);
        }
        self.jvms.take(&suite.launch, &suite.current, purpose)
    }

    fn queue(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
