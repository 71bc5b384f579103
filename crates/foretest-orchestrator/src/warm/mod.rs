//! The JVMs that a session keeps for a suite with a slow start, such as a Spring application's.
//!
//! A *preloaded* JVM has loaded contexts and run no test, so its results count. An *early* JVM has run
//! tests before, so it answers far sooner, and its answers count for nothing.

mod early_jvm;
mod preloaded;
mod remote;
mod trust;
mod version;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use foretest_core::event::TestResult;
use foretest_core::{Cancel, Result, SuiteKey};
use foretest_java::Launch;
use foretest_jvm::{Batch, can_be_warmed};
use foretest_sys::{Listener, POLL, read_cache, write_cache};
use serde::{Deserialize, Serialize};

use crate::Workspace;
use crate::diff::CurrentFingerprints;
use crate::inventory::Suite;
use crate::jvms::{Jvm, Jvms, is_same, locked};
use early_jvm::EarlyJvm;
use preloaded::Preloading;
use trust::Trust;
use version::Version;

const DEFAULT_MEGABYTES: u32 = 2048;

/// What to warm up. Every run leaves one, so that a session can begin with it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct WarmPlan {
    pub(crate) suite: SuiteKey,
    /// A test class for each context to load, with the outcome that this has on record.
    pub(crate) contexts: Vec<(String, String)>,
    /// By root class, passing tests that are safe to run at any time.
    pub(crate) primers: BTreeMap<String, Vec<String>>,
}

/// Tests for the early JVM.
pub(crate) struct Question {
    pub(crate) batches: Vec<Batch>,
    pub(crate) busy_limits: HashMap<String, Duration>,
    pub(crate) catch_up: CatchUp,
}

/// How the early JVM gets today's code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CatchUp {
    /// New method bodies go into the loaded classes.
    Redefine,
    /// The same, and then new classes unless a test has failed. They cost little where no context starts with them.
    RedefineThenReload,
    /// All classes are loaded anew, since new bodies would not show the edit.
    Reload,
}

/// A question that is being answered.
pub(crate) struct Asked {
    answers: Receiver<TestResult>,
    stop: Cancel,
    /// Not so for a hook, whose tests run in the watcher's folder.
    pub(crate) is_in_this_tree: bool,
}

type SharedEarlyJvm = Arc<Mutex<EarlyJvm>>;

pub(crate) struct WarmJvms {
    root: PathBuf,
    plan_file: PathBuf,
    shared_dir: PathBuf,
    /// What each of the two JVMs may hold.
    megabytes: u32,
    /// Requested when the pipeline ends.
    closing: Cancel,
    early: SharedEarlyJvm,
    trust: Arc<Trust>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Only a session keeps JVMs warm.
    is_on: bool,
    server: Option<Listener>,
    /// The suite that is being kept warm.
    launch: Option<Launch>,
    preloading: Option<Preloading>,
    /// Lowered whenever a test has changed what a context had read when it was loaded ahead.
    most_preloaded: Option<usize>,
    /// Ends the early JVM's work between two saves.
    stop_priming: Cancel,
    threads: Vec<JoinHandle<()>>,
}

impl WarmJvms {
    pub(crate) fn new(workspace: &Workspace) -> Self {
        let (closing, trust) = (Cancel::default(), Arc::new(Trust::default()));
        let megabytes = workspace.config.warm_memory_mb.unwrap_or(DEFAULT_MEGABYTES) / 2;
        let early = EarlyJvm::new(workspace.root.clone(), megabytes, Arc::clone(&trust), closing.clone());
        Self {
            root: workspace.root.clone(),
            plan_file: workspace.work_dir().join("warm-plan"),
            shared_dir: workspace.state_dir.clone(),
            megabytes,
            closing,
            early: Arc::new(Mutex::new(early)),
            trust,
            state: Mutex::default(),
        }
    }

    pub(crate) fn switch_on(&self) {
        let mut state = locked(&self.state);
        if self.megabytes > 0 && !state.is_on {
            state.is_on = true;
            state.server = remote::serve(&self.shared_dir, &self.root, Arc::clone(&self.early));
        }
    }

    pub(crate) fn is_on(&self) -> bool {
        locked(&self.state).is_on
    }

    /// Whether this suite is the one that is kept warm.
    pub(crate) fn serves(&self, launch: &Launch) -> bool {
        locked(&self.state).launch.as_ref().is_some_and(|warm| is_same(warm, launch))
    }

    /// Whether an early answer may come, from this session or from that of another working tree.
    pub(crate) fn may_answer(&self, launch: &Launch) -> bool {
        match self.is_on() {
            true => self.serves(launch) && self.trust.gives_answers(),
            false => self.megabytes > 0 && can_be_warmed(launch) && remote::is_served(&self.shared_dir),
        }
    }

    /// Whether a JVM waits with this context.
    pub(crate) fn has_preloaded(&self, outcome: &str) -> bool {
        locked(&self.state).preloading.as_ref().is_some_and(|preloading| preloading.has(outcome))
    }

    pub(crate) fn has_plan(&self) -> bool {
        self.plan().is_some()
    }

    pub(crate) fn set_plan(&self, plan: WarmPlan) {
        if let Err(error) = write_cache(&self.plan_file, &plan) {
            tracing::warn!("cannot note what to warm up: {error}");
        }
    }

    /// A plan with contexts stays, since a run of plain tests says nothing about those.
    pub(crate) fn drop_plan_of(&self, suite: &SuiteKey) {
        if self.is_on() && self.plan().is_some_and(|plan| plan.suite == *suite && plan.contexts.is_empty()) {
            let _ = std::fs::remove_file(&self.plan_file);
        }
    }

    /// A run begins, and needs the cores.
    pub(crate) fn give_way(&self) {
        locked(&self.state).stop_priming.request();
    }

    /// Warms up in the background, on the code that the last run built.
    pub(crate) fn refill(&self, jvms: &Jvms, suites: &[(Launch, Arc<CurrentFingerprints>)]) -> Result<()> {
        let plan = self.plan();
        let wanted =
            plan.as_ref().and_then(|plan| suites.iter().find(|(launch, _)| launch.suite == plan.suite));
        let wanted = wanted.filter(|(launch, _)| can_be_warmed(launch));
        let mut state = locked(&self.state);
        state.threads.retain(|thread| !thread.is_finished());
        let is_as_before =
            state.launch.as_ref().zip(wanted).is_some_and(|(warm, (launch, _))| is_same(warm, launch));
        let kept = state.preloading.take().filter(|_| is_as_before);
        state.launch = wanted.map(|(launch, _)| launch.clone());
        let (early, stop) = (Arc::clone(&self.early), Cancel::default());
        state.stop_priming = stop.clone();
        let (Some(mut plan), Some((launch, current))) = (plan, wanted) else {
            state.threads.push(std::thread::spawn(move || locked(&early).end()));
            return Ok(());
        };
        state.preloading = kept.and_then(|kept| kept.if_still_good(current));
        plan.contexts.truncate(state.most_preloaded.unwrap_or(usize::MAX));
        if state.preloading.is_none() && !plan.contexts.is_empty() && self.trust.fits_memory() {
            let jvm = jvms.start_for_preloading(launch, current)?;
            state.preloading =
                Some(Preloading::start(jvm, plan.contexts, current, self.megabytes, &self.trust));
        }
        let (launch, version) = (launch.clone(), Version::of(launch, current));
        state
            .threads
            .push(std::thread::spawn(move || locked(&early).prime(&launch, &version, &plan.primers, &stop)));
        Ok(())
    }

    /// The preloaded JVM with today's code in it, unless an edit has touched what went into its contexts.
    pub(crate) fn take_preloaded(&self, suite: &Suite, cancel: &Cancel) -> Option<Jvm> {
        let preloading = locked(&self.state).preloading.take()?;
        preloading.finish(&suite.launch, &suite.current, cancel)
    }

    /// The first context has only its own class's set-up before it, so that one is given up last.
    pub(crate) fn preload_less(&self) {
        let mut state = locked(&self.state);
        state.most_preloaded = Some(usize::from(state.most_preloaded.is_none()));
    }

    /// Has the early JVM run the tests on another thread.
    pub(crate) fn ask(&self, suite: &Suite, question: Question) -> Option<Asked> {
        let (launch, version) = (suite.launch.clone(), Version::of(&suite.launch, &suite.current));
        let ((sender, answers), stop) = (mpsc::channel(), Cancel::default());
        let (is_in_this_tree, stopped) = (self.is_on(), stop.clone());
        let thread = if is_in_this_tree {
            let early = Arc::clone(&self.early);
            std::thread::spawn(move || {
                locked(&early).answer(&version, &question, &stopped, &mut |result| drop(sender.send(result)));
            })
        } else {
            let line = remote::ask(&self.shared_dir, &self.root, &launch, &version, &question)?;
            std::thread::spawn(move || remote::receive(line, &stopped, &sender))
        };
        locked(&self.state).threads.push(thread);
        Some(Asked { answers, stop, is_in_this_tree })
    }

    pub(crate) fn note_none_is_safe(&self) {
        self.trust.note_none_is_safe();
    }

    pub(crate) fn note_false_failure(&self, test: &str) {
        self.trust.stop(format!("{test} failed in the warm JVM and passed in a fresh one"));
    }

    pub(crate) fn note_missed_failure(&self, test: &str) {
        self.trust.lower(format!("{test} passed in the warm JVM and failed in a fresh one"));
    }

    pub(crate) fn take_notices(&self) -> Vec<String> {
        let notices = self.trust.take_notices();
        if self.is_on() { notices } else { Vec::new() }
    }

    fn plan(&self) -> Option<WarmPlan> {
        read_cache(&self.plan_file)
    }
}

impl Drop for WarmJvms {
    fn drop(&mut self) {
        self.closing.request();
        let State { server, threads, .. } = std::mem::take(&mut *locked(&self.state));
        drop(server);
        for thread in threads {
            let _ = thread.join();
        }
        locked(&self.early).end();
    }
}

impl Asked {
    pub(crate) fn answers_so_far(&self) -> impl Iterator<Item = TestResult> {
        self.answers.try_iter()
    }

    /// Waits for the rest.
    pub(crate) fn all_answers(&self, cancel: &Cancel) -> Vec<TestResult> {
        let mut results = Vec::new();
        while !cancel.is_requested() {
            match self.answers.recv_timeout(POLL) {
                Ok(result) => results.push(result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        results
    }

    /// Lets the class that is running end, and begins no other.
    pub(crate) fn stop(&self) {
        self.stop.request();
    }
}

impl Drop for Asked {
    fn drop(&mut self) {
        self.stop();
    }
}
