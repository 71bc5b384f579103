//! An unrecorded JVM that lives from save to save, with the project's classes in a loader of their own.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foretest_core::Cancel;
use foretest_core::event::{Status, TestResult};
use foretest_java::Launch;
use foretest_jvm::{Batch, Progress, SuiteRunner, Timeouts};

use super::trust::{Trust, too_large};
use super::version::Version;
use super::{CatchUp, Question};
use crate::jvms::is_same;

const TIME_FOR_A_PRIMER: Duration = Duration::from_secs(120);
/// About what new classes cost, where no context has to start with them.
const TIME_BEFORE_A_RELOAD: Duration = Duration::from_millis(200);

pub(super) struct EarlyJvm {
    root: PathBuf,
    megabytes: u32,
    trust: Arc<Trust>,
    closing: Cancel,
    running: Option<Running>,
}

struct Running {
    runner: SuiteRunner,
    launch: Launch,
    /// What its class loader holds.
    version: Version,
}

impl EarlyJvm {
    pub(super) fn new(root: PathBuf, megabytes: u32, trust: Arc<Trust>, closing: Cancel) -> Self {
        Self { root, megabytes, trust, closing, running: None }
    }

    pub(super) fn launch(&self) -> Option<&Launch> {
        self.running.as_ref().map(|running| &running.launch)
    }

    pub(super) fn end(&mut self) {
        self.running = None;
    }

    /// Runs tests that are known to pass, twice. That warms the JVM up, and shows whether it can be believed.
    pub(super) fn prime(
        &mut self,
        launch: &Launch,
        version: &Version,
        primers: &BTreeMap<String, Vec<String>>,
        stop: &Cancel,
    ) {
        self.running.take_if(|running| !is_same(&running.launch, launch) || !self.trust.gives_answers());
        if !self.trust.gives_answers() || primers.is_empty() || stop.is_requested() {
            return;
        }
        let is_new = self.running.is_none();
        if is_new {
            let runner = SuiteRunner::start_reloadable(launch, &self.root)
                .inspect_err(|error| tracing::debug!("{error}"));
            self.running = runner.ok().map(|runner| Running {
                runner,
                launch: launch.clone(),
                version: Version::default(),
            });
        }
        let timeouts = Timeouts { other: Some(TIME_FOR_A_PRIMER), ..Timeouts::default() };
        let batch = |(root, tests): (&String, &Vec<String>)| Batch {
            root: root.clone(),
            tests: tests.clone(),
            whole: false,
            timeouts: timeouts.clone(),
        };
        let batches = primers.iter().map(batch).collect();
        let mut question = Question { batches, busy_limits: Default::default(), catch_up: CatchUp::Redefine };
        let mut failure = self.first_failure(version, &question, stop);
        if failure.is_some() && !is_new {
            // The last edit may have been to code that only runs once.
            question.catch_up = CatchUp::Reload;
            failure = self.first_failure(version, &question, stop);
        }
        question.catch_up = CatchUp::Redefine;
        if let Some(test) = failure {
            self.trust.stop(format!("{test} fails when its classes are in a class loader of their own"));
        } else if self.trust.may_redefine()
            && let Some(test) = self.first_failure(version, &question, stop)
        {
            self.trust.lower(format!("{test} fails when it runs a second time"));
        }
        self.keep_to_memory(is_new, stop);
    }

    /// It stops after the first class with a failure, and leaves the cores to the fresh JVM.
    pub(super) fn answer(
        &mut self,
        version: &Version,
        question: &Question,
        stop: &Cancel,
        on: &mut dyn FnMut(TestResult),
    ) {
        let catch_up = if self.trust.may_redefine() { question.catch_up } else { CatchUp::Reload };
        if catch_up != CatchUp::RedefineThenReload {
            return self.answer_once(version, question, catch_up == CatchUp::Redefine, stop, on);
        }
        // A new body shows nothing if its result was cached, so only a failure is believed.
        let (mut has_failed, enough, began) = (false, Cancel::default(), Instant::now());
        if stop.is_requested() {
            return;
        }
        self.answer_once(version, question, true, &enough, &mut |result| {
            if stop.is_requested() || began.elapsed() > TIME_BEFORE_A_RELOAD {
                enough.request();
            }
            if result.status == Status::Failed {
                has_failed = true;
                on(result);
            }
        });
        if !has_failed {
            self.answer_once(version, question, false, stop, on);
        }
    }

    fn answer_once(
        &mut self,
        version: &Version,
        question: &Question,
        may_redefine: bool,
        stop: &Cancel,
        on: &mut dyn FnMut(TestResult),
    ) {
        let Some(running) =
            self.running.as_mut().filter(|_| self.trust.gives_answers() && !stop.is_requested())
        else {
            return;
        };
        let is_alive = running.catch_up(version, may_redefine, &self.closing)
            && running.run(question, stop, &self.closing, on);
        if !is_alive {
            self.end();
        }
    }

    /// A run that has begun meanwhile may have replaced class files, so a failure then means nothing.
    fn first_failure(&mut self, version: &Version, question: &Question, stop: &Cancel) -> Option<String> {
        let mut failed = None;
        self.answer(version, question, stop, &mut |result| {
            if result.status == Status::Failed {
                tracing::debug!("{} fails in the warm JVM: {:?}", result.key.id, result.failure);
                failed.get_or_insert(result.key.id);
            }
        });
        if let Some(running) = self.running.as_mut().filter(|_| failed.is_some()) {
            running.version = Version::default();
        }
        failed.filter(|_| !stop.is_requested())
    }

    /// An old JVM may have grown by the classes of its earlier loaders, and then only has to start again.
    fn keep_to_memory(&mut self, is_new: bool, stop: &Cancel) {
        let running = self.running.as_mut().filter(|_| !stop.is_requested());
        let used = running.and_then(|running| running.runner.megabytes(&self.closing)).unwrap_or(0);
        tracing::debug!(megabytes = used, "the early JVM is warm");
        if used > self.megabytes && is_new {
            self.trust.stop(too_large(used));
        }
        if used > self.megabytes || !self.trust.gives_answers() {
            self.end();
        }
    }
}

impl Running {
    fn catch_up(&mut self, version: &Version, may_redefine: bool, cancel: &Cancel) -> bool {
        let earlier = std::mem::replace(&mut self.version, version.clone());
        let changes = version.changes_since(&earlier).filter(|_| may_redefine);
        let classes = changes
            .filter(|files| files.iter().all(|file| file.ends_with(".class")))
            .map(|files| version.classes(&files));
        classes.is_some_and(|classes| self.runner.redefine(&classes, cancel))
            || self.runner.reload(&version.folders, cancel)
    }

    /// Says whether the JVM has lived through it.
    fn run(
        &mut self,
        question: &Question,
        stop: &Cancel,
        cancel: &Cancel,
        on: &mut dyn FnMut(TestResult),
    ) -> bool {
        self.runner.limit_busy_tests(question.busy_limits.clone());
        let (jvm, mut has_failed) = (self.runner.jvm_number(), false);
        for batch in &question.batches {
            if has_failed || stop.is_requested() {
                break;
            }
            let ran = self.runner.run(batch, cancel, &mut |progress| {
                let Progress::Result(result) = progress else { return ControlFlow::Continue(()) };
                has_failed |= result.status == Status::Failed;
                // The next JVM would not have the project's classes.
                let ended_jvm = result.failure.as_ref().is_some_and(|failure| failure.exception.is_empty());
                on(*result);
                if ended_jvm { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            if ran.is_err() || self.runner.jvm_number() != jvm {
                return false;
            }
        }
        true
    }
}
