//! Threads that each drive one JVM at a time, taking tasks from a shared queue.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foretest_core::event::Printed;
use foretest_core::{Cancel, Error, ErrorKind, Result};
use foretest_jvm::{Batch, Progress};
use foretest_select::{Job, balance_by};
use foretest_store::KeepOrder;

use super::batches::{Limits, batches};
use super::context::Context;
use super::recorder::{Finished, outcome_of};
use super::tasks::{Task, TaskKind};
use crate::inventory::{Inventory, Suite};
use crate::jvms::{Jvm, Jvms, Purpose};
use crate::test_output::{OutputLines, OutputPolicy};

const POLL: Duration = Duration::from_millis(20);
/// With more work than this, the optimising compiler earns back its cost.
const LONG_RUN_SECONDS: f64 = 10.0;
/// How long the best tests run in a quick-starting JVM before a long run moves to another.
const QUICK_START_SECONDS: f64 = 1.0;

pub(super) enum Report {
    Begun(Task),
    Printed(Printed),
    /// How long a JVM took from its first request to its first test.
    FirstStart {
        suite: usize,
        seconds: f64,
    },
    Progress {
        suite: usize,
        root: usize,
        progress: Progress,
    },
    /// The tests of one request that ended in one JVM, by id.
    Finished {
        suite: usize,
        root: usize,
        jvm: u64,
        tests: Vec<(String, Finished)>,
    },
}

pub(super) struct WorkerPool<'a> {
    inventory: &'a Inventory,
    jvms: &'a Jvms,
    output: &'a OutputPolicy,
    suites: Vec<SuiteWork>,
    queue: Mutex<VecDeque<Task>>,
    stop: Cancel,
}

struct SuiteWork {
    /// How many JVMs may run at once.
    forks: usize,
    limits: Limits,
    busy_limits: HashMap<String, Duration>,
    /// The expected time of all its tasks.
    seconds: f64,
    /// Whether one of them could run in a JVM whose Spring contexts were loaded ahead.
    wants_contexts: bool,
    /// Whether a worker has taken one of them.
    is_begun: AtomicBool,
}

impl<'a> WorkerPool<'a> {
    pub(super) fn new(context: &Context<'a>, tasks: Vec<Task>) -> Self {
        let Context { run, inventory, jvms, options, .. } = *context;
        let workers = options.jobs.or(run.workspace.config.jobs).map(|jobs| usize::from(jobs.get()));
        let work = |(index, suite): (usize, &Suite)| SuiteWork {
            forks: workers.unwrap_or(suite.launch.forks).max(1),
            limits: context.limits(index),
            busy_limits: HashMap::new(),
            seconds: 0.0,
            wants_contexts: false,
            is_begun: AtomicBool::new(false),
        };
        let mut suites: Vec<SuiteWork> = inventory.suites.iter().enumerate().map(work).collect();
        for task in &tasks {
            suites[task.job.suite].seconds += task.job.seconds;
            suites[task.job.suite].wants_contexts |= task.kind != TaskKind::Fresh
                && task.job.tests.iter().any(|&test| !inventory.tests[test].contexts.is_empty());
            suites[task.job.suite].busy_limits.extend(context.busy_limits(&task.job.tests, 1));
        }
        let (queue, stop) = Default::default();
        let pool = Self { inventory, jvms, output: run.output, suites, queue, stop };
        *pool.queue() = pool.balanced(tasks);
        pool
    }

    /// Works off the queue. `take` gets the reports in bundles, and an empty one now and then.
    pub(super) fn work(
        &self,
        cancel: &Cancel,
        mut take: impl FnMut(Vec<Report>) -> Result<()>,
    ) -> Result<()> {
        let forks = |job: &Job| self.suites[job.suite].forks;
        let count = self.queue().iter().map(|task| forks(&task.job)).max().unwrap_or(0);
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

    pub(super) fn retain(&self, mut keep: impl FnMut(&Job) -> bool) {
        self.queue().retain(|task| keep(&task.job));
    }

    /// Replaces the waiting free tasks with others for the same tests. The rest keep their places.
    pub(super) fn reorder(&self, jobs_for: impl FnOnce(&[bool]) -> Vec<Job>) {
        let mut queue = self.queue();
        let mut waiting = vec![false; self.inventory.tests.len()];
        for task in queue.iter().filter(|task| task.kind == TaskKind::Free) {
            for &test in &task.job.tests {
                waiting[test] = true;
            }
        }
        let mut free = jobs_for(&waiting).into_iter().map(|job| Task { job, kind: TaskKind::Free });
        let kept_or_next = |task: Task| if task.kind == TaskKind::Free { free.next() } else { Some(task) };
        let mut tasks: Vec<Task> = queue.drain(..).filter_map(kept_or_next).collect();
        tasks.extend(free);
        *queue = self.balanced(tasks);
    }

    fn balanced(&self, tasks: Vec<Task>) -> VecDeque<Task> {
        let workers = tasks.iter().map(|task| self.suites[task.job.suite].forks).min().unwrap_or(1);
        balance_by(tasks, workers, |task| task.job.seconds).into()
    }

    fn serve(&self, may_take: impl Fn(&Job) -> bool, reports: &Sender<Report>) -> Result<()> {
        // What is left of the quick start in each suite. Only the worker with a suite's best task has one.
        let mut quick_seconds = vec![0.0; self.suites.len()];
        while let Some(task) = self.next(&may_take) {
            let suite = task.job.suite;
            let was_begun = self.suites[suite].is_begun.swap(true, Ordering::Relaxed);
            if !was_begun {
                quick_seconds[suite] = QUICK_START_SECONDS;
                self.await_preloaded_jvm(suite);
                self.stop.check()?;
            }
            quick_seconds[suite] -= task.job.seconds;
            let mut jvm = self.jvm_for(&task, quick_seconds[suite] > 0.0)?;
            if !jvm.is_used {
                jvm.runner.limit_busy_tests(self.suites[suite].busy_limits.clone());
            }
            if task.kind == TaskKind::EarlyTry {
                jvm.tried_early.extend(&task.job.tests);
            }
            let requests = batches(self.inventory, &task.job.tests, self.suites[suite].limits);
            let _ = reports.send(Report::Begun(task));
            for (root, batch) in requests {
                self.run_request(&mut jvm, (suite, root), &batch, reports)?;
            }
            if self.queue().iter().any(|task| task.job.suite == suite && task.kind != TaskKind::Fresh) {
                self.jvms.put_back(jvm);
            }
        }
        Ok(())
    }

    /// It may still be loading, so only its own suite waits for it.
    fn await_preloaded_jvm(&self, index: usize) {
        let (suite, warm) = (&self.inventory.suites[index], &self.jvms.warm);
        if self.suites[index].wants_contexts
            && warm.serves(&suite.launch)
            && let Some(jvm) = warm.take_preloaded(suite, &self.stop)
        {
            self.jvms.put_back(jvm);
        }
    }

    fn run_request(
        &self,
        jvm: &mut Jvm,
        (suite, root): (usize, usize),
        batch: &Batch,
        reports: &Sender<Report>,
    ) -> Result<()> {
        let mut by_jvm: BTreeMap<u64, Vec<(String, Finished)>> = BTreeMap::new();
        let lines = OutputLines::new(self.output, &self.inventory.suites[suite].launch.suite, |printed| {
            let _ = reports.send(Report::Printed(printed));
        });
        let mut first_asked = (!std::mem::replace(&mut jvm.is_used, true)).then(Instant::now);
        let mut on_progress = |number, progress| match progress {
            Progress::Finished { id, outcome, seconds, setup_seconds, trace } => {
                let finished = Finished { outcome: outcome_of(outcome), seconds, setup_seconds, trace };
                by_jvm.entry(number).or_default().push((id, finished));
                ControlFlow::Continue(())
            }
            progress => {
                lines.flush();
                if let Some(asked) = first_asked.take_if(|_| matches!(progress, Progress::Started(_))) {
                    let _ =
                        reports.send(Report::FirstStart { suite, seconds: asked.elapsed().as_secs_f64() });
                }
                let sent = reports.send(Report::Progress { suite, root, progress });
                sent.map_or(ControlFlow::Break(()), ControlFlow::Continue)
            }
        };
        let ran = jvm
            .runner
            .run_in_jvms(batch, &self.stop, &mut on_progress, &mut |id, bytes| lines.push(id, bytes));
        lines.flush();
        for (jvm, tests) in by_jvm {
            let _ = reports.send(Report::Finished { suite, root, jvm, tests });
        }
        ran
    }

    fn next(&self, may_take: impl Fn(&Job) -> bool) -> Option<Task> {
        let mut queue = self.queue();
        let place =
            queue.iter().position(|task| may_take(&task.job)).filter(|_| !self.stop.is_requested())?;
        queue.remove(place)
    }

    fn jvm_for(&self, task: &Task, is_quick_start: bool) -> Result<Jvm> {
        let suite = &self.inventory.suites[task.job.suite];
        let has_long_run = self.suites[task.job.suite].seconds > LONG_RUN_SECONDS;
        let is_long = suite.is_first_seen || (has_long_run && !is_quick_start);
        let purpose = if is_long { Purpose::LongRun } else { Purpose::ShortRun };
        // What made a test flaky may be state that a test out of order left behind.
        let was_flaky =
            task.job.tests.iter().any(|&test| self.inventory.tests[test].stored.keep_order != KeepOrder::No);
        let fits = |jvm: &Jvm| match task.kind {
            _ if was_flaky => jvm.is_untouched(),
            TaskKind::Fresh => jvm.is_untouched(),
            TaskKind::InOrder => !task.job.tests.iter().any(|test| jvm.tried_early.contains(test)),
            TaskKind::Free | TaskKind::EarlyTry => true,
        };
        self.jvms.take_if(&suite.launch, &suite.current, purpose, fits)
    }

    fn queue(&self) -> MutexGuard<'_, VecDeque<Task>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
