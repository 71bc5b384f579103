//! Seeing a batch through: past crashes and hangs, in as many JVMs as it takes.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ops::ControlFlow;

use foretest_core::event::{Failure, TestResult};
use foretest_core::{Cancel, Result, Trace};

use crate::attempts::Attempts;
use crate::frames::own_frames;
use crate::protocol::{Command, DISCOVERY, ROOT};
use crate::session::{End, RequestState, Session, Step};
use crate::tree::{Case, Ending, Tree};
use crate::{Batch, Progress, SuiteRunner, TestOutcome};
use foretest_java::Launch;

/// A test that took any time at all keeps this much, since none means that it did not run.
const SHORTEST_SECONDS: f64 = 0.001;

pub(crate) struct BatchRun<'a> {
    batch: &'a Batch,
    cancel: &'a Cancel,
    reporter: Reporter<'a>,
    /// Groups of tests that still have to run, each in a request of its own.
    queue: VecDeque<Vec<String>>,
    /// Tests that passed in a JVM that died before their containers ended. They run once more, last.
    interrupted: Vec<String>,
    retried_after_crash: HashSet<String>,
    /// Tests that their runner could not pick out, and that now run with the rest of their root.
    unfiltered: HashSet<String>,
    /// Not so if the root may hold tests that the build leaves out.
    may_run_unfiltered: bool,
}

/// Passes outcomes on to the caller, until it has heard enough.
struct Reporter<'a> {
    launch: &'a Launch,
    attempts: Attempts,
    on: &'a mut dyn FnMut(u64, Progress) -> ControlFlow<()>,
    on_output: &'a mut dyn FnMut(&str, &[u8]),
    /// The JVM of the latest attempt.
    jvm: u64,
    is_stopped: bool,
}

impl<'a> BatchRun<'a> {
    pub(crate) fn new(
        launch: &'a Launch,
        batch: &'a Batch,
        cancel: &'a Cancel,
        on: &'a mut dyn FnMut(u64, Progress) -> ControlFlow<()>,
        on_output: &'a mut dyn FnMut(&str, &[u8]),
    ) -> Self {
        let reporter = Reporter {
            launch,
            attempts: Attempts::new(launch.suite.clone()),
            on,
            on_output,
            jvm: u64::MAX,
            is_stopped: false,
        };
        let queue = VecDeque::from([batch.tests.clone()]);
        Self {
            batch,
            cancel,
            reporter,
            queue,
            interrupted: Vec::new(),
            retried_after_crash: HashSet::new(),
            unfiltered: HashSet::new(),
            may_run_unfiltered: false,
        }
    }

    pub(crate) fn run(mut self, runner: &mut SuiteRunner) -> Result<()> {
        if let Some(failure) = runner.broken_roots.get(&self.batch.root) {
            for id in &self.batch.tests {
                self.reporter.fail(id, failure);
                self.reporter.finish(id, (0.0, 0.0), None);
            }
            return Ok(());
        }
        self.may_run_unfiltered = runner.filters.is_empty();
        while !self.reporter.is_stopped {
            let ids = match self.queue.pop_front() {
                Some(ids) if ids.is_empty() => continue,
                Some(ids) => ids,
                None if self.interrupted.is_empty() => return Ok(()),
                None => std::mem::take(&mut self.interrupted),
            };
            self.attempt(runner, ids)?;
        }
        runner.session = None;
        Ok(())
    }

    fn attempt(&mut self, runner: &mut SuiteRunner, ids: Vec<String>) -> Result<()> {
        let Batch { root, timeouts, .. } = self.batch;
        let whole = self.batch.whole && ids.len() == self.batch.tests.len() && self.may_run_unfiltered;
        let runs_all = whole || ids.iter().any(|id| self.unfiltered.contains(id));
        let command = Command::run(root, &ids, runs_all, runner.other_classes());
        let tree = || Tree::new(root, &ids, whole);
        let (mut session, mut request, end) =
            runner
                .serve(root, &command, &tree, timeouts, self.cancel, &mut |step| self.reporter.step(step))?;
        self.reporter.jvm = session.number;
        match end {
            End::Stopped => {}
            End::Done => {
                self.conclude(&ids, &request, &mut session);
                if request.needs_new_jvm {
                    runner.quit(session);
                } else {
                    runner.session = Some(session);
                }
            }
            End::Died { suspects, failure, .. } => {
                drop(session);
                self.recover(ids, &mut request, &suspects, failure);
            }
        }
        Ok(())
    }

    fn conclude(&mut self, ids: &[String], request: &RequestState, session: &mut Session) {
        let tree = &request.tree;
        let set_up = tree.set_up_seconds();
        let found: HashSet<&str> =
            request.listing.iter().flat_map(|(tests, _)| tests).map(|t| &*t.id).collect();
        let mut again = Vec::new();
        for id in ids {
            if self.reporter.is_stopped || self.cancel.is_requested() {
                return;
            }
            let is_missing = !tree.was_reached(id) && !self.reporter.attempts.has_failed(id);
            if is_missing && !tree.whole && self.may_run_unfiltered && !self.unfiltered.contains(id) {
                self.unfiltered.insert(id.clone());
                again.push(id.clone());
            } else if is_missing
                && !(found.contains(id.as_str()) && (tree.whole || self.unfiltered.contains(id)))
            {
                self.reporter
                    .report(Progress::Notice(format!("the framework did not run {id}, so it stays at risk")));
            } else if self.reporter.attempts.begin_rerun(id, self.reporter.launch.reruns) {
                again.push(id.clone());
            } else {
                let set_up = tree.tests[id].first().map_or(0.0, |&node| set_up[node]);
                // A context serves many classes, so its start is no part of the one that happened to be first.
                let [in_test, in_set_up] = session.context_seconds(request, id);
                let seconds = tree.seconds_of(id);
                let seconds =
                    ((seconds - in_test).max(seconds.min(SHORTEST_SECONDS)), (set_up - in_set_up).max(0.0));
                self.reporter.finish(id, seconds, session.trace_of(request, id));
            }
        }
        self.queue.push_front(again);
    }

    /// Blames what was running when a JVM died, and queues the rest.
    fn recover(
        &mut self,
        ids: Vec<String>,
        request: &mut RequestState,
        suspects: &[usize],
        failure: Box<Failure>,
    ) {
        let tree = &mut request.tree;
        let culprit = match suspects {
            [] | [DISCOVERY] => ROOT,
            [only] => *only,
            several => {
                // Tests ran in parallel. Alone, the guilty one will show itself.
                let in_flight = |id: &String| several.iter().any(|&node| tree.nodes[node].id == *id);
                let (alone, rest): (Vec<_>, Vec<_>) = ids.iter().cloned().partition(in_flight);
                if ids.len() > 1 {
                    let (alone, rest) = if alone.is_empty() { (rest, alone) } else { (alone, rest) };
                    self.queue.extend(alone.into_iter().map(|id| vec![id]).chain([rest]));
                    return;
                }
                several[0]
            }
        };
        let classes = by_class(&ids);
        if suspects == [ROOT] && classes.len() > 1 {
            // An old JUnit does not say which class of a suite it is setting up.
            self.queue.extend(classes);
            return;
        }
        tree.cut_short(culprit, failure, request.clock.elapsed);
        tree.settle_all();
        for case in std::mem::take(&mut tree.cases) {
            self.reporter.enter(case, 0);
        }
        let mut rest = Vec::new();
        for id in ids {
            if self.reporter.attempts.has_failed(&id) {
                self.reporter.finish(&id, (tree.seconds_of(&id), 0.0), None);
            } else if !tree.has_ended(&id) {
                rest.push(id);
            } else if !self.retried_after_crash.contains(&id) {
                self.retried_after_crash.insert(id.clone());
                self.interrupted.push(id);
            } else {
                self.reporter.finish(&id, (tree.seconds_of(&id), 0.0), None);
            }
        }
        self.queue.push_front(rest);
    }
}

impl Reporter<'_> {
    fn step(&mut self, step: Step) -> ControlFlow<()> {
        match step {
            Step::Started(id) => self.report(Progress::Started(id)),
            Step::Notice(text) => self.report(Progress::Notice(text)),
            Step::Wrote(path) => self.report(Progress::Wrote(path)),
            Step::Printed { id, bytes } => (self.on_output)(&id, &bytes),
            Step::Case(case) => self.enter(case, self.launch.reruns),
        }
        if self.is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn fail(&mut self, id: &str, failure: &Failure) {
        let ending = Ending::Failed(Box::new(failure.clone()));
        self.enter(Case { id: id.to_owned(), slot: 0, invocation: String::new(), ending, seconds: 0.0 }, 0);
    }

    fn enter(&mut self, case: Case, allowed_reruns: u32) {
        if let Some(result) = self.attempts.enter(case, allowed_reruns) {
            self.result(result);
        }
    }

    /// A test with no case at all, such as an empty factory, passed if it ran, and is retried if not.
    fn finish(&mut self, id: &str, (seconds, setup_seconds): (f64, f64), trace: Option<Trace>) {
        let (held, outcome) = self.attempts.close(id);
        held.into_iter().for_each(|result| self.result(result));
        let outcome = outcome.unwrap_or(if seconds > 0.0 {
            TestOutcome::Passed
        } else {
            TestOutcome::AssumptionFailed
        });
        self.report(Progress::Finished { id: id.to_owned(), outcome, seconds, setup_seconds, trace });
    }

    fn result(&mut self, mut result: TestResult) {
        if let Some(failure) = &mut result.failure {
            failure.frames = own_frames(std::mem::take(&mut failure.frames), self.launch);
        }
        self.report(Progress::Result(Box::new(result)));
    }

    fn report(&mut self, progress: Progress) {
        if !self.is_stopped {
            self.is_stopped = (self.on)(self.jvm, progress).is_break();
        }
    }
}

fn by_class(ids: &[String]) -> Vec<Vec<String>> {
    let mut classes = BTreeMap::<&str, Vec<String>>::new();
    for id in ids {
        classes.entry(id.split('#').next().unwrap_or(id)).or_default().push(id.clone());
    }
    classes.into_values().collect()
}
