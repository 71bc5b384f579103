//! The compiler's JVMs: one for each JDK in use.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foretest_core::{Cancel, Fingerprint, Result};

use super::remote;
use super::rounds::command_line;
use super::service::{Answer, Service};
use crate::javac::Javac;
use crate::model::Unit;
use crate::observer::Observer;
use crate::{BuildOptions, text};
use foretest_sys::Listener;

/// A cancelled compile gets this long to end by itself, which saves a warm JVM.
const GRACE: Duration = Duration::from_millis(400);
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
}

impl Services {
    pub(super) fn new(options: &BuildOptions) -> Self {
        Self {
            options: options.clone(),
            idle: Idle::default(),
            stay_warm: false,
            server: None,
            observer: None,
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

    /// Warms up for the next build, or else ends the JVMs. One that is the first of its JDK leaves a
    /// class archive for the next.
    pub(super) fn end_build(&mut self, compiled: &[Unit], cancel: &Cancel) {
        if self.stay_warm {
            self.warm_up(compiled);
        } else {
            for service in self.idle().drain(..) {
                service.finish(cancel);
            }
        }
    }

    pub(super) fn stop(&mut self) {
        self.idle().clear();
    }

    /// Has a new JVM compile some real sources into a scratch folder, so that the first edit finds it warm.
    fn warm_up(&self, units: &[Unit]) {
        let mut idle = self.idle();
        let suits = |path: &PathBuf| {
            !text(path).ends_with("-info.java")
                && path.metadata().is_ok_and(|file| file.len() <= WARM_UP_BYTES)
        };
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
