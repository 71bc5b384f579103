//! What the steps of one run share.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use foretest_build::Builder;
use foretest_core::Cancel;
use foretest_core::event::Timing;
use foretest_java::{Build, Launch};
use foretest_store::Store;
use foretest_sys::FileHashes;

use crate::sources::Sources;
use crate::test_output::OutputPolicy;
use crate::{Update, Workspace};

#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) store: &'a Store,
    pub(crate) builder: &'a Builder,
    pub(crate) build: &'a Build,
    pub(crate) sources: &'a Sources,
    pub(crate) hashes: &'a FileHashes,
    pub(crate) cancel: &'a Cancel,
    /// The limit for each test, if the user set one.
    pub(crate) timeout: Option<Duration>,
    pub(crate) clock: &'a Clock,
    pub(crate) output: &'a OutputPolicy,
    /// Takes what a run has to tell beside its events.
    pub(crate) tell: &'a dyn Fn(Update),
}

impl<'a> Run<'a> {
    /// The launch that the build gave, without any agent that was added to measure the tests.
    pub(crate) fn launch_as_built(&self, launch: &'a Launch) -> &'a Launch {
        self.build.launches.iter().find(|built| built.suite == launch.suite).unwrap_or(launch)
    }
}

/// Times a run and its steps.
pub(crate) struct Clock {
    began: Instant,
    steps: RefCell<Vec<Timing>>,
}

impl Clock {
    pub(crate) fn start() -> Self {
        Self { began: Instant::now(), steps: RefCell::default() }
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// Adds the time since the last step ended to this one.
    pub(crate) fn lap(&self, step: &str) {
        let mut steps = self.steps.borrow_mut();
        let seconds = self.seconds() - steps.iter().map(|step| step.seconds).sum::<f64>();
        tracing::debug!(step, seconds, "step ended");
        match steps.iter_mut().find(|timing| timing.step == step) {
            Some(timing) => timing.seconds += seconds,
            None => steps.push(Timing { step: step.to_owned(), seconds }),
        }
    }

    pub(crate) fn steps(&self) -> Vec<Timing> {
        self.steps.borrow().clone()
    }
}
