//! The compiler's JVMs: one for each JDK in use.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foretest_core::{Cancel, Event, Fingerprint, Result};

use super::kotlin::is_kotlin;
use super::kotlin_request::{self, KotlinRequest};
use super::remote;
use super::rounds::command_line;
use super::service::{Answer, Service};
use crate::gradle::TaskOutcome;
use crate::javac::Javac;
use crate::kotlinc::Kotlinc;
use crate::model::Unit;
use crate::observer::Observer;
use crate::{BuildOptions, gradle, remove, text};
use foretest_sys::Listener;

/// A cancelled compile gets this long to end by itself, which saves a warm JVM.
const GRACE: Duration = Duration::from_millis(400);
/// Kotlin's takes far longer to warm up again.
const KOTLIN_GRACE: Duration = Duration::from_secs(3);
const KOTLIN_WARM_UP_SOURCES: usize = 4;
/// Different sources reach more of javac than one does again and again.
const WARM_UP_SOURCES: usize = 10;
/// An edit waits for the warm-up, so that takes no large source.
const WARM_UP_BYTES: u64 = 40_000;

/// Whoever compiles holds the lock, which keeps clients' and the owner's work apart.
pub(super) type Idle = Arc<Mutex<Vec<Service>>>;

pub(super) struct Services {
    options: BuildOptions,
    idle: Idle,
    stay_warm: bool,
    server: Option<Listener>,
    pub(super) observer: Option<Observer>,
    /// The lock only keeps a builder shareable between threads, as it was released.
    kotlin: Mutex<Option<Service>>,
    is_kotlin_warm: bool,
    /// Every Kotlin task of the build, since one call of Gradle serves them all.
    gradle_tasks: Vec<String>,
    /// How those ended, once Gradle was called in this build.
    compiled_in_gradle: Option<BTreeMap<String, TaskOutcome>>,
}

impl Services {
    pub(super) fn new(options: &BuildOptions) -> Self {
        Self {
            options: options.clone(),
            idle: Idle::default(),
            stay_warm: false,
            server: None,
            observer: None,
            kotlin: Mutex::default(),
            is_kotlin_warm: false,
            gradle_tasks: Vec::new(),
            compiled_in_gradle: None,
        }
    }

    /// Lets the JVMs outlive a build, and other runs of the project use them.
    pub(super) fn keep_warm(&mut self) {
        if !self.stay_warm {
            self.stay_warm = true;
            self.server = remote::serve(&self.options, Arc::clone(&self.idle));
        }
    }

    pub(super) fn compile(
        &mut self,
        javac: &Javac,
        options: &[String],
        sources: &BTreeSet<PathBuf>,
        cancel: &Cancel,
    ) -> Result<Answer> {
        let (kind, mut idle) = (Service::kind_for(javac)?, self.idle());
        if !self.stay_warm
            && idle.is_empty()
            && let Some(answer) = remote::compile(&self.options, kind, options, sources, cancel)?
        {
            return Ok(answer);
        }
        let mut service = self.take(javac, kind, &mut idle)?;
        service.send(options, sources);
        let answer = service.last_answer(cancel, if self.stay_warm { GRACE } else { Duration::ZERO })?;
        idle.push(service);
        Ok(answer)
    }

    pub(super) fn is_warm(&self) -> bool {
        self.stay_warm
    }

    pub(super) fn begin_build(&mut self, units: &[Unit]) {
        let tasks = units.iter().filter_map(|unit| unit.kotlinc.as_ref()?.gradle_task.as_ref());
        self.gradle_tasks = tasks.map(|(task, _)| task.clone()).collect();
        self.compiled_in_gradle = None;
    }

    /// How this task ended, if Gradle's daemon has run it. A session has a warm compiler of its own.
    pub(super) fn compile_in_gradle(
        &mut self,
        task: &str,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<Option<TaskOutcome>> {
        if self.stay_warm || !self.options.allows_daemon() {
            return Ok(None);
        }
        if self.compiled_in_gradle.is_none() {
            emit(Event::Step {
                message: "Compiling Kotlin in Gradle's daemon".into(),
                module: Some(".".into()),
            });
            self.compiled_in_gradle = Some(gradle::compile(&self.options, &self.gradle_tasks, cancel)?);
        }
        Ok(self.compiled_in_gradle.as_ref().and_then(|outcomes| outcomes.get(task)).cloned())
    }

    pub(super) fn compile_kotlin(
        &mut self,
        kotlinc: &Kotlinc,
        request: &KotlinRequest,
        sources: &BTreeSet<PathBuf>,
        cancel: &Cancel,
    ) -> Result<Answer> {
        let mut service = self.take_kotlin(kotlinc)?;
        service.send_words(request.words(kotlinc, sources), sources);
        let answer =
            service.last_answer(cancel, if self.stay_warm { KOTLIN_GRACE } else { Duration::ZERO })?;
        *self.kotlin() = Some(service);
        Ok(answer)
    }

    fn take_kotlin(&mut self, kotlinc: &Kotlinc) -> Result<Service> {
        let kind = kotlin_request::kind_for(kotlinc);
        let waiting = self
            .kotlin()
            .take()
            .and_then(|mut service| (service.kind == kind && service.is_running()).then_some(service));
        self.is_kotlin_warm &= waiting.is_some();
        waiting.map_or_else(
            || Service::spawn(kotlin_request::command(kotlinc)?, kind, &self.options, "kotlin.log"),
            Ok,
        )
    }

    /// Has the JVM compile a few real sources into a scratch folder, whole and then as if each was edited.
    fn warm_up_kotlin(&mut self, units: &[Unit]) -> Result<()> {
        let is_cold = self.kotlin().is_none() || !self.is_kotlin_warm;
        let mut candidates = units.iter().filter(|_| is_cold).filter_map(|unit| {
            let sources = unit.kotlinc.as_ref()?.sources.iter().filter_map(|set| set.paths().ok()).flatten();
            let sources: BTreeSet<PathBuf> = sources
                .filter(|path| is_kotlin(path) && is_small(path))
                .take(KOTLIN_WARM_UP_SOURCES)
                .collect();
            Some((unit, unit.kotlinc.as_ref()?, sources)).filter(|(.., sources)| !sources.is_empty())
        });
        let Some((unit, kotlinc, sources)) = candidates.next() else { return Ok(()) };
        let scratch = self.options.work_dir.join("kotlin-warm-up");
        remove(&scratch)?;
        let mut service = self.take_kotlin(kotlinc)?;
        for edited in [None].into_iter().chain(sources.iter().map(Some)) {
            let request = KotlinRequest {
                caches: scratch.join("caches"),
                destination: scratch.join("classes"),
                changes: edited.map(|source| (vec![source.clone()], Vec::new())),
                snapshots: Vec::new(),
                warm_up_against: Some(unit.class_folder().to_owned()),
            };
            service.send_words(request.words(kotlinc, &sources), &sources);
        }
        self.is_kotlin_warm = true;
        *self.kotlin() = Some(service);
        Ok(())
    }

    /// Warms up for the next build, or else ends the JVMs. One that is the first of its JDK leaves a
    /// class archive for the next.
    pub(super) fn end_build(&mut self, compiled: &[Unit], cancel: &Cancel) {
        if self.stay_warm {
            self.warm_up(compiled);
            if let Err(error) = self.warm_up_kotlin(compiled) {
                tracing::debug!("Kotlin's compiler was not warmed up: {error}");
            }
        } else {
            *self.kotlin() = None;
            for service in self.idle().drain(..) {
                service.finish(cancel);
            }
        }
    }

    pub(super) fn stop(&mut self) {
        self.idle().clear();
        *self.kotlin() = None;
    }

    /// Has a new JVM compile some real sources into a scratch folder, so that the first edit finds it warm.
    fn warm_up(&self, units: &[Unit]) {
        let mut idle = self.idle();
        let suits = |path: &PathBuf| !text(path).ends_with("-info.java") && is_small(path);
        let mut candidates = units.iter().filter(|_| idle.is_empty()).filter_map(|unit| {
            let javac = unit.javac.as_ref()?;
            let sources = javac.sources.iter().filter_map(|set| set.paths().ok()).flatten();
            let sources: Vec<_> = sources.filter(suits).take(WARM_UP_SOURCES).collect();
            (!sources.is_empty()).then_some((unit, javac, sources))
        });
        let Some((unit, javac, sources)) = candidates.next() else { return };
        let scratch = self.options.work_dir.join("warm-up");
        let service = Service::kind_for(javac).and_then(|kind| self.take(javac, kind, &mut idle));
        if let (Ok(()), Ok(mut service)) = (fs_err::create_dir_all(&scratch), service) {
            let options = command_line(javac, &unit.output, &scratch, &scratch);
            for source in sources {
                service.send(&options, &BTreeSet::from([source]));
            }
            idle.push(service);
        }
    }

    fn take(&self, javac: &Javac, kind: Fingerprint, idle: &mut Vec<Service>) -> Result<Service> {
        idle.retain_mut(Service::is_running);
        match idle.iter().position(|service| service.kind == kind) {
            Some(index) => Ok(idle.swap_remove(index)),
            None => {
                let observer = self.observer.as_ref().filter(|_| javac.is_observed);
                Service::start(javac, kind, observer, &self.options, self.stay_warm)
            }
        }
    }

    fn kotlin(&mut self) -> &mut Option<Service> {
        self.kotlin.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Service>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Services {
    fn drop(&mut self) {
        // This ends a client's compile, whose thread would otherwise keep the JVMs.
        self.server = None;
        self.stop();
    }
}

fn is_small(source: &std::path::Path) -> bool {
    source.metadata().is_ok_and(|file| file.len() <= WARM_UP_BYTES)
}
