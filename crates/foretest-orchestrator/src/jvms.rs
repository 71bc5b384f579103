//! Starts test JVMs, and keeps the few that were started ahead of need.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foretest_agent::Agent;
use foretest_core::Result;
use foretest_java::{Jdk, Launch, would_lock_built_jars};
use foretest_jvm::{CloseFailure, RunnerOptions, SuiteRunner, redefinition_argument};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Workspace;
use crate::diff::CurrentFingerprints;
use crate::warm::WarmJvms;

/// JVMs that wait for more work in this run. Each holds a few hundred megabytes.
const MOST_IDLE: usize = 2;
/// JVMs that have seen nothing of the project, each for another suite.
const MOST_SPARE: usize = 5;

/// What a JVM is for, which decides how it is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Seconds of tests, where a quick start matters most.
    ShortRun,
    /// Enough work for the optimising compiler to pay off.
    LongRun,
    /// Running a failure again, with nothing of foretest's in the way.
    Confirmation,
}

pub(crate) struct Jvm {
    pub(crate) runner: SuiteRunner,
    /// Whether it has run a test.
    pub(crate) is_used: bool,
    /// The tests that it has run ahead of their writers. It is unfit to run them again in order.
    pub(crate) tried_early: FxHashSet<usize>,
    close_failures: Arc<Mutex<Vec<CloseFailure>>>,
    launch: Launch,
    purpose: Purpose,
    /// A JVM that was given classes is tied to that run.
    has_classes: bool,
    /// Whether it has loaded Spring contexts ahead of need.
    is_preloaded: bool,
}

impl Jvm {
    /// Whether none of the project's code has run in it, apart from finding tests.
    pub(crate) fn is_untouched(&self) -> bool {
        !self.is_used && !self.is_preloaded
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        let failures = self.runner.close();
        locked(&self.close_failures).extend(failures);
    }
}

pub(crate) struct Jvms {
    root: PathBuf,
    counts_pairs: bool,
    asm: Mutex<Vec<PathBuf>>,
    agents: Mutex<FxHashMap<PathBuf, Agent>>,
    idle: Mutex<Vec<Jvm>>,
    close_failures: Arc<Mutex<Vec<CloseFailure>>>,
    pub(crate) warm: WarmJvms,
    pub(crate) on_write: Option<Box<dyn Fn(PathBuf) + Send + Sync>>,
}

impl Jvms {
    pub(crate) fn new(workspace: &Workspace) -> Self {
        Self {
            root: workspace.root.clone(),
            counts_pairs: workspace.config.sbrm.compares_pairs(),
            asm: Mutex::default(),
            agents: Mutex::default(),
            idle: Mutex::default(),
            close_failures: Arc::default(),
            warm: WarmJvms::new(workspace),
            on_write: None,
        }
    }

    /// Supplies the jars that the agent needs.
    pub(crate) fn use_asm(&self, jars: Vec<PathBuf>) {
        *locked(&self.asm) = jars;
    }

    /// Starts a JVM that has seen nothing of the project, unless one is waiting already.
    pub(crate) fn start_spare(&self, launch: &Launch) -> Result<()> {
        if locked(&self.idle).iter().any(|jvm| !jvm.has_classes && is_same(&jvm.launch, launch)) {
            return Ok(());
        }
        let mut jvm = self.start(launch, Purpose::ShortRun)?;
        jvm.runner.warm_up();
        self.put_back(jvm);
        Ok(())
    }

    /// Between runs, has a spare JVM ready for the first launch, and for the others while there is room.
    pub(crate) fn keep_spares(&self, launches: &[Launch]) -> Result<()> {
        let may_wait = |launch: &&Launch| !would_lock_built_jars(launch.jars.iter().map(|jar| &jar.path));
        let launches: Vec<&Launch> = launches.iter().filter(may_wait).collect();
        locked(&self.idle).retain(|jvm| launches.iter().any(|launch| is_same(&jvm.launch, launch)));
        for launch in launches {
            self.start_spare(launch)?;
            if locked(&self.idle).len() >= MOST_SPARE {
                break;
            }
        }
        // Beside the compiler, this would only slow that down.
        for jvm in locked(&self.idle).iter_mut() {
            jvm.runner.warm_up_fully();
        }
        Ok(())
    }

    /// A waiting JVM that suits, or else a new one.
    pub(crate) fn take(
        &self,
        launch: &Launch,
        current: &CurrentFingerprints,
        purpose: Purpose,
    ) -> Result<Jvm> {
        self.take_if(launch, current, purpose, |_| true)
    }

    pub(crate) fn put_back(&self, jvm: Jvm) {
        let mut idle = locked(&self.idle);
        let most = if jvm.has_classes { MOST_IDLE } else { MOST_SPARE };
        let alike: Vec<_> = (0..idle.len()).filter(|&at| idle[at].has_classes == jvm.has_classes).collect();
        let oldest = (alike.len() >= most).then(|| idle.remove(alike[0]));
        idle.push(jvm);
        drop(idle);
        drop(oldest);
    }

    /// Ends every JVM that has seen the project, so that none of its state reaches the next run.
    pub(crate) fn end_run(&self) {
        self.close_all();
    }

    /// As [`Self::end_run`]. Returns what went wrong as these and earlier JVMs were closed.
    pub(crate) fn close_all(&self) -> Vec<CloseFailure> {
        locked(&self.idle).retain(|jvm| !jvm.has_classes);
        std::mem::take(&mut locked(&self.close_failures))
    }

    /// Passes on a path that a test wrote, if it is in the project.
    pub(crate) fn note_written(&self, path: PathBuf) {
        if let Some(listener) = self.on_write.as_ref().filter(|_| path.starts_with(&self.root)) {
            listener(path);
        }
    }

    /// A waiting JVM that suits and fits, or else a new one.
    pub(crate) fn take_if(
        &self,
        launch: &Launch,
        current: &CurrentFingerprints,
        purpose: Purpose,
        fits: impl Fn(&Jvm) -> bool,
    ) -> Result<Jvm> {
        let serves = |jvm: &Jvm| {
            jvm.purpose == purpose
                || (jvm.purpose, purpose) == (Purpose::LongRun, Purpose::ShortRun)
                || (jvm.is_preloaded && purpose == Purpose::LongRun)
        };
        let suits = |jvm: &Jvm| fits(jvm) && serves(jvm) && is_same(&jvm.launch, launch);
        let mut idle = locked(&self.idle);
        let waiting = idle.iter().rposition(suits).map(|place| idle.remove(place));
        // A server that one JVM keeps open may have the port that the next one needs.
        let in_the_way: Vec<Jvm> =
            idle.extract_if(.., |jvm| jvm.runner.holds_resources() && !suits(jvm)).collect();
        drop(idle);
        drop(in_the_way);
        let mut jvm = waiting.map_or_else(|| self.start(launch, purpose), Ok)?;
        if !jvm.has_classes {
            jvm.has_classes = true;
            jvm.runner.use_test_classes(&launch.test_classes);
            jvm.runner.use_classes(Arc::clone(&current.classes));
        }
        Ok(jvm)
    }

    pub(crate) fn start_for_preloading(&self, launch: &Launch, current: &CurrentFingerprints) -> Result<Jvm> {
        let mut jvm = self.start_with(launch, Purpose::ShortRun, vec![redefinition_argument(launch)?])?;
        (jvm.has_classes, jvm.is_preloaded) = (true, true);
        jvm.runner.use_classes(Arc::clone(&current.classes));
        jvm.runner.warm_up();
        Ok(jvm)
    }

    fn start(&self, launch: &Launch, purpose: Purpose) -> Result<Jvm> {
        self.start_with(launch, purpose, Vec::new())
    }

    fn start_with(&self, launch: &Launch, purpose: Purpose, extra_jvm_args: Vec<String>) -> Result<Jvm> {
        tracing::debug!(module = launch.suite.module, ?purpose, "starting a test JVM");
        let options = RunnerOptions {
            project_root: self.root.clone(),
            agent: (purpose != Purpose::Confirmation).then(|| self.agent(launch)).transpose()?,
            short_lived: purpose == Purpose::ShortRun,
            extra_jvm_args,
        };
        let runner = SuiteRunner::start(launch, options)?;
        Ok(Jvm {
            runner,
            is_used: false,
            tried_early: FxHashSet::default(),
            close_failures: Arc::clone(&self.close_failures),
            launch: launch.clone(),
            purpose,
            has_classes: false,
            is_preloaded: false,
        })
    }

    pub(crate) fn agent(&self, launch: &Launch) -> Result<Agent> {
        let mut agents = locked(&self.agents);
        if let Some(agent) = agents.get(&launch.java) {
            return Ok(agent.clone());
        }
        let jdk = Jdk::of(&launch.java).or_else(|_| Jdk::find())?;
        let agent = Agent::prepare(&jdk, &locked(&self.asm))?.with_call_pairs(self.counts_pairs);
        agents.insert(launch.java.clone(), agent.clone());
        Ok(agent)
    }
}

/// The list of test classes is no part of how a JVM is started.
pub(crate) fn is_same(a: &Launch, b: &Launch) -> bool {
    let without_classes = |launch: &Launch| Launch { test_classes: Vec::new(), ..launch.clone() };
    a.suite == b.suite && without_classes(a) == without_classes(b)
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
