//! Runs a suite's tests in JVMs that may exit, crash or hang at any moment.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foretest_bytecode::ClassIndex;
use foretest_core::event::{Failure, Status, TestResult};
use foretest_core::{Cancel, Result, Trace};

use crate::batch::BatchRun;
use crate::busy::BusyCheck;
use crate::command_line;
use crate::filters::Filters;
use crate::frames::own_frames;
use crate::protocol::{Command, Message, OtherClasses};
use crate::session::{End, RequestState, Session, Step};
use crate::tree::{self, Ending, Tree};
use foretest_agent::Agent;
use foretest_java::Launch;
use foretest_java::TestNgSuiteDependencies;

const TIME_TO_DISCOVER: Duration = Duration::from_secs(300);

/// The tag of a test that only the build tool can run as the build does.
pub const NEEDS_BUILD_TOOL: &str = "foretest:build-tool";

/// Closing the framework threw when a JVM ended, which fails the build.
#[derive(Clone, Debug)]
pub struct CloseFailure {
    /// The new result of a test that left a resource to close, or else of the one that ran last.
    pub result: TestResult,
}

/// What a [`SuiteRunner`] adds to the build's launch.
#[derive(Clone, Debug, Default)]
pub struct RunnerOptions {
    /// The project's root.
    pub project_root: PathBuf,
    /// Records what tests depend on. Without it there are no traces.
    pub agent: Option<Agent>,
    /// Come after the build's own arguments, and before the agent.
    pub extra_jvm_args: Vec<String>,
    /// Whether the JVM has so little to do that the first JIT tier is the quickest.
    pub short_lived: bool,
}

/// The tests of one of a launch's classes.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// The class that the build hands to the framework.
    pub root: String,
    /// Its tests. If discovery threw, exited or hung, there is one, which fails when it is run.
    pub tests: Vec<FoundTest>,
    /// Whether its tests may rely on each other, or cannot be run alone.
    pub keep_whole: bool,
    /// What the discovery depended on. While that is unchanged, so is the list.
    pub trace: Option<Trace>,
}

/// A test that passed the build's own filters. Two roots may give the same id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FoundTest {
    /// Such as `com.acme.CartTest#addsTax`.
    pub id: String,
    /// Its tags, JUnit 4 categories or TestNG groups.
    pub tags: Vec<String>,
}

/// Tests of one root, which run in the framework's own order.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// The root, which need not have been discovered by this runner.
    pub root: String,
    /// The tests' ids.
    pub tests: Vec<String>,
    /// Whether these are all of the root's tests.
    pub whole: bool,
    /// When they count as hung.
    pub timeouts: Timeouts,
}

/// How long things may take. Time asleep does not count, and under a debugger there is no limit.
#[derive(Clone, Debug, Default)]
pub struct Timeouts {
    /// For each case of a test, by id.
    pub tests: HashMap<String, Duration>,
    /// For other tests, and for set-up and tear-down, which get at least ten seconds.
    pub other: Option<Duration>,
}

/// How a test ended, over all its cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestOutcome {
    /// No case failed, and one passed.
    Passed,
    /// A case failed, or a container or the JVM did.
    Failed,
    /// It is switched off.
    Disabled,
    /// No case failed, and one was skipped by an assumption.
    AssumptionFailed,
}

/// What happens as a batch runs.
#[derive(Clone, Debug)]
pub enum Progress {
    /// This test is about to run.
    Started(String),
    /// A case ended. A later result with the same key and invocation replaces it.
    Result(Box<TestResult>),
    /// Something that the user should know.
    Notice(String),
    /// The tests wrote, made or removed this path.
    Wrote(PathBuf),
    /// A test is over, and so are its containers. A test that was not found never finishes.
    Finished {
        /// The test.
        id: String,
        /// How it ended.
        outcome: TestOutcome,
        /// The time of all its cases.
        seconds: f64,
        /// The time of the set-up and tear-down that it shares with others.
        setup_seconds: f64,
        /// What it depended on; `None` without an agent, or if its JVM died.
        trace: Option<Trace>,
    },
}

/// One suite's JVM, replaced after a crash, a timeout or [`Launch::classes_per_jvm`] classes.
///
/// On drop, an idle JVM gets a moment for its shutdown hooks, and then its whole tree is killed.
pub struct SuiteRunner {
    pub(crate) launch: Arc<Launch>,
    pub(crate) options: Arc<RunnerOptions>,
    pub(crate) filters: Filters,
    classes: Option<Arc<ClassIndex>>,
    pub(crate) session: Option<Session>,
    /// Why a root's discovery failed, so that a hang is not sat through twice.
    pub(crate) broken_roots: HashMap<String, Failure>,
    other_classes: Option<OtherClasses>,
    busy_limits: Arc<HashMap<String, Duration>>,
    close_failures: Vec<CloseFailure>,
    /// That of the last request, which also cuts the wait for shutdown hooks short.
    cancel: Cancel,
}

impl SuiteRunner {
    /// Starts a JVM and returns at once. Until it is asked for tests it reads nothing of the project,
    /// so the compiler may still be writing.
    pub fn start(launch: &Launch, options: RunnerOptions) -> Result<Self> {
        let (launch, options) = (Arc::new(launch.clone()), Arc::new(options));
        let may_start = !command_line::reads_project_at_start(&launch);
        Ok(Self {
            filters: Filters::of(&launch)?,
            session: may_start.then(|| Session::start(&launch, &options)).transpose()?,
            launch,
            options,
            classes: None,
            broken_roots: HashMap::new(),
            other_classes: None,
            busy_limits: Arc::default(),
            close_failures: Vec::new(),
            cancel: Cancel::default(),
        })
    }

    /// Has the JVM run a test of its own, to load the framework. Returns at once.
    pub fn warm_up(&mut self) {
        if let Some(session) = &self.session {
            session.jvm.send(Command::warm_up());
        }
    }

    /// Has the JVM go on warming up, for about a second or until it is asked for tests. Returns at once.
    pub fn warm_up_fully(&mut self) {
        if let Some(session) = &self.session {
            session.jvm.send(Command::warm_up_fully());
        }
    }

    /// Gives the compiled classes, which recording needs. Call it before the first request.
    pub fn use_classes(&mut self, classes: Arc<ClassIndex>) {
        self.classes = Some(classes);
    }

    /// Lists the tests of some of [`Launch::test_classes`]. Each root gets `timeout`, or five minutes.
    pub fn discover(
        &mut self,
        roots: &[String],
        timeout: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<Vec<Discovery>> {
        let timeouts = Timeouts { other: timeout.or(Some(TIME_TO_DISCOVER)), ..Timeouts::default() };
        roots.iter().map(|root| self.discover_root(root, &timeouts, cancel)).collect()
    }

    /// Runs a batch. After a `Break` the JVM is stopped, and nothing more is reported.
    pub fn run(
        &mut self,
        batch: &Batch,
        cancel: &Cancel,
        on: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        self.run_in_jvms(batch, cancel, &mut |_, progress| on(progress), &mut |_, _| {})
    }

    /// As [`Self::run`]. A [`Progress::Finished`] comes with a number for the JVM that ran the test.
    /// `on_output` gets what is printed, with the id of the test, or else with its class.
    #[doc(hidden)]
    pub fn run_in_jvms(
        &mut self,
        batch: &Batch,
        cancel: &Cancel,
        on: &mut dyn FnMut(u64, Progress) -> ControlFlow<()>,
        on_output: &mut dyn FnMut(&str, &[u8]),
    ) -> Result<()> {
        let launch = Arc::clone(&self.launch);
        BatchRun::new(&launch, batch, cancel, on, on_output).run(self)?;
        cancel.check()
    }

    /// Whether its tests have left something open that the framework closes when the JVM ends.
    #[doc(hidden)]
    pub fn holds_resources(&self) -> bool {
        self.session.as_ref().is_some_and(|session| !session.root_store.owners.is_empty())
    }

    /// Ends the JVM, and returns what went wrong as it and the earlier ones were closed.
    #[doc(hidden)]
    pub fn close(&mut self) -> Vec<CloseFailure> {
        if let Some(session) = self.session.take().filter(|session| !session.roots.is_empty()) {
            self.quit(session);
        }
        std::mem::take(&mut self.close_failures)
    }

    pub(crate) fn quit(&mut self, session: Session) {
        let Some(mut failure) = session.jvm.quit(&self.cancel) else { return };
        failure.frames = own_frames(failure.frames, &self.launch);
        let mut owners = session.root_store.owners;
        if owners.is_empty() {
            owners.extend(session.last_test);
        }
        for id in owners {
            let result = TestResult {
                key: self.launch.suite.test(id),
                status: Status::Failed,
                failure: Some((*failure).clone()),
                ..TestResult::default()
            };
            self.close_failures.push(CloseFailure { result });
        }
    }

    fn discover_root(&mut self, root: &str, timeouts: &Timeouts, cancel: &Cancel) -> Result<Discovery> {
        let stand_in = [format!("{root}#initializationError")];
        let tree = || Tree::new(root, &stand_in, true);
        let (mut thrown, mut notices) = (None, Vec::new());
        let command = Command::discover(root, self.other_classes());
        let (mut session, request, end) =
            self.serve(root, &command, &tree, timeouts, cancel, &mut |step| {
                match step {
                    Step::Case(tree::Case { ending: Ending::Failed(failure), .. }) => thrown = Some(failure),
                    Step::Notice(notice) => notices.push(notice),
                    _ => {}
                }
                ControlFlow::Continue(())
            })?;
        session.notices = notices;
        let trace = session.trace_of_discovery(root);
        match end {
            End::Died { failure, .. } => thrown = Some(failure),
            End::Done | End::Stopped => self.session = Some(session),
        }
        let root = root.to_owned();
        if let (None, Some((mut tests, keep_whole))) = (&thrown, request.listing) {
            self.broken_roots.remove(&root);
            tests.retain(|test| self.filters.admit(&root, test));
            return Ok(Discovery { root, tests, keep_whole, trace });
        }
        self.broken_roots.insert(root.clone(), *thrown.unwrap_or_default());
        let [id] = stand_in;
        Ok(Discovery { root, tests: vec![FoundTest { id, tags: Vec::new() }], keep_whole: true, trace: None })
    }

    /// Has a JVM serve a request. The caller puts the session back if it is still fit for use.
    pub(crate) fn serve(
        &mut self,
        root: &str,
        command: &Command,
        tree: &dyn Fn() -> Tree,
        timeouts: &Timeouts,
        cancel: &Cancel,
        on: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<(Session, RequestState, End)> {
        self.cancel = cancel.clone();
        self.retire_if_full(root);
        loop {
            let was_waiting = self.session.is_some();
            let mut session = self.take_session()?;
            let mut request = RequestState::new(tree());
            request.busy = BusyCheck::new(Arc::clone(&self.busy_limits));
            let end = session.serve(command.clone(), &mut request, timeouts, cancel, on)?;
            // A thread that an earlier test left behind may have ended the JVM, through no fault of this root.
            let died_early = matches!(end, End::Died { timed_out: false, .. }) && request.listing.is_none();
            let was_declined = matches!(end, End::Done) && request.needs_new_jvm && request.listing.is_none();
            if !was_waiting || !(died_early || was_declined) {
                return Ok((session, request, end));
            }
            if was_declined {
                self.quit(session);
            }
        }
    }

    /// The JVM that waits, or else a new one, with its recording begun.
    pub(crate) fn take_session(&mut self) -> Result<Session> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => Session::start(&self.launch, &self.options)?,
        };
        if let (Some(_), Some(classes)) = (&self.options.agent, &self.classes) {
            session.record(classes);
        }
        Ok(session)
    }

    /// Has each of these tests, by id, count as hung once it is past its limit and still computing.
    #[doc(hidden)]
    pub fn limit_busy_tests(&mut self, limits: HashMap<String, Duration>) {
        self.busy_limits = Arc::new(limits);
    }

    fn retire_if_full(&mut self, root: &str) {
        let limit = self.launch.classes_per_jvm;
        let is_full = |session: &mut Session| {
            limit > 0 && session.roots.len() >= limit && !session.roots.contains_key(root)
        };
        if let Some(session) = self.session.take_if(is_full) {
            self.quit(session);
        }
    }

    pub(crate) fn other_classes(&mut self) -> &OtherClasses {
        self.other_classes.get_or_insert_with(|| {
            let found = TestNgSuiteDependencies::of(&self.launch);
            let all = if found.has_dependent_tests { self.launch.test_classes.clone() } else { Vec::new() };
            OtherClasses { with_set_up: found.set_up_classes, all }
        })
    }

    /// Gives the suite's test classes as they are now, to a runner that started before they were compiled.
    #[doc(hidden)]
    pub fn use_test_classes(&mut self, test_classes: &[String]) {
        if self.launch.test_classes != test_classes {
            Arc::make_mut(&mut self.launch).test_classes = test_classes.to_vec();
        }
    }
}

impl Drop for SuiteRunner {
    fn drop(&mut self) {
        self.close();
    }
}

/// Reads bytes as a test JVM's messages, and counts those before the first fault. For fuzzing.
#[doc(hidden)]
pub fn count_runner_messages(mut bytes: &[u8]) -> usize {
    std::iter::from_fn(|| Message::read(&mut bytes).ok()).count()
}
