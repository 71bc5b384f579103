//! A recorded JVM that loads Spring contexts before any test is due, and then waits for an edit.

use std::sync::Arc;
use std::thread::JoinHandle;

use foretest_core::{Cancel, Fingerprint, Input, Remark};
use foretest_java::Launch;
use foretest_sys::POLL;

use super::trust::Trust;
use super::version::Version;
use crate::diff::CurrentFingerprints;
use crate::jvms::Jvm;

pub(super) struct Preloading {
    outcomes: Vec<String>,
    work: Option<Work>,
    /// Lets the context that is loading be the last.
    enough: Cancel,
    cancel: Cancel,
}

enum Work {
    Loading(JoinHandle<Option<Preloaded>>),
    Done(Box<Preloaded>),
}

struct Preloaded {
    jvm: Jvm,
    /// The code that it started with.
    code: Arc<CurrentFingerprints>,
    /// All that went into its contexts.
    inputs: Vec<(Arc<Input>, Fingerprint)>,
}

impl Preloading {
    /// `contexts` has a test class for each, and the outcome that is on record for it.
    pub(super) fn start(
        jvm: Jvm,
        contexts: Vec<(String, String)>,
        code: &Arc<CurrentFingerprints>,
        megabytes: u32,
        trust: &Arc<Trust>,
    ) -> Self {
        let outcomes = contexts.iter().map(|(_, outcome)| outcome.clone()).collect();
        let (enough, cancel) = (Cancel::default(), Cancel::default());
        // The next compile may replace the class files before the loading has asked about them.
        code.read_classes();
        let mut preloaded = Preloaded { jvm, code: Arc::clone(code), inputs: Vec::new() };
        let (stop, cancelled, trust) = (enough.clone(), cancel.clone(), Arc::clone(trust));
        let thread = std::thread::spawn(move || {
            for (class, outcome) in contexts.iter().take_while(|_| !stop.is_requested()) {
                preloaded.load(class, outcome, &cancelled)?;
            }
            let used = if stop.is_requested() { 0 } else { preloaded.jvm.runner.megabytes(&cancelled)? };
            if used > megabytes {
                trust.note_too_large(used);
                return None;
            }
            tracing::debug!(megabytes = used, "the preloaded JVM is warm");
            Some(preloaded)
        });
        Self { outcomes, work: Some(Work::Loading(thread)), enough, cancel }
    }

    pub(super) fn has(&self, outcome: &str) -> bool {
        self.outcomes.iter().any(|own| own == outcome)
    }

    /// Keeps one that is still loading, or whose contexts hold for this code too.
    pub(super) fn if_still_good(mut self, current: &CurrentFingerprints) -> Option<Self> {
        if matches!(&self.work, Some(Work::Loading(thread)) if !thread.is_finished()) {
            return Some(self);
        }
        self.work = Some(Work::Done(Box::new(self.join().filter(|preloaded| preloaded.holds_for(current))?)));
        Some(self)
    }

    pub(super) fn finish(
        mut self,
        launch: &Launch,
        current: &CurrentFingerprints,
        cancel: &Cancel,
    ) -> Option<Jvm> {
        self.enough.request();
        while matches!(&self.work, Some(Work::Loading(thread)) if !thread.is_finished()) {
            cancel.check().ok()?;
            std::thread::sleep(POLL);
        }
        let Preloaded { mut jvm, code, .. } = self.join().filter(|preloaded| preloaded.holds_for(current))?;
        let (now, then) = (Version::of(launch, current), Version::of(launch, &code));
        // The JVM refuses a class whose members have changed.
        if !jvm.runner.redefine(&now.classes(&now.changes_since(&then)?), cancel) {
            tracing::debug!("the JVM whose contexts were loaded ahead has refused the new classes");
            return None;
        }
        jvm.runner.use_test_classes(&launch.test_classes);
        jvm.runner.use_classes(Arc::clone(&current.classes));
        tracing::debug!("the tests get a JVM whose contexts were loaded ahead");
        Some(jvm)
    }

    fn join(&mut self) -> Option<Preloaded> {
        match self.work.take()? {
            Work::Loading(thread) => thread.join().ok()?,
            Work::Done(preloaded) => Some(*preloaded),
        }
    }
}

impl Drop for Preloading {
    fn drop(&mut self) {
        self.cancel.request();
        self.join();
    }
}

impl Preloaded {
    /// The JVM is given up unless the context comes out as on record, and touches nothing outside.
    fn load(&mut self, class: &str, outcome: &str, cancel: &Cancel) -> Option<()> {
        let trace = self.jvm.runner.preload(class, cancel)?;
        let remarks: Vec<Remark> = trace.inputs.iter().filter_map(|(input, _)| Remark::of(input)).collect();
        let is_as_recorded =
            remarks.iter().any(|remark| matches!(remark, Remark::Context(start) if start.outcome == outcome));
        if !is_as_recorded || remarks.contains(&Remark::OutsideEffect) {
            tracing::debug!(class, ?remarks, "a context that was loaded ahead is not the recorded one");
            return None;
        }
        for (input, _) in trace.inputs {
            let fingerprint = self.code.fingerprint(&input);
            self.inputs.push((input, fingerprint));
        }
        Some(())
    }

    fn holds_for(&self, current: &CurrentFingerprints) -> bool {
        let has_changed = |(input, then): &&(Arc<Input>, Fingerprint)| {
            current.fingerprint(input) != *then || (input.class().is_none() && self.code.moved(input))
        };
        let changed = self.inputs.iter().find(has_changed);
        changed
            .inspect(|(input, _)| tracing::debug!("a context that was loaded ahead depends on {input}"))
            .is_none()
    }
}
