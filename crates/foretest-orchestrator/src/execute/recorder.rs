//! Stores each finished test with what it depended on.

use std::collections::BTreeSet;
use std::sync::Arc;

use foretest_core::{Input, Result, Trace};
use foretest_select::Outcome;
use foretest_store::{TestRun, Writer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::FactCache;
use crate::inventory::Inventory;
use crate::run::Run;

/// A book only saves look-ups, and a run is soon done with most suites.
const MOST_BOOKS: usize = 16;

/// A test method whose containers have ended.
pub(super) struct Finished {
    pub(super) outcome: Outcome,
    pub(super) seconds: f64,
    pub(super) setup_seconds: f64,
    /// `None` if the recording was cut short.
    pub(super) trace: Option<Trace>,
}

pub(super) struct Recorder<'a> {
    run: Run<'a>,
    inventory: &'a Inventory,
    fact_caches: FxHashMap<usize, FactCache>,
    /// Tests that have run under some of their root classes, with how many.
    partial: FxHashMap<usize, (usize, Finished)>,
    unwritten: Vec<(usize, Finished)>,
    ended: Vec<(usize, bool)>,
    cut_short: usize,
    moved: BTreeSet<Arc<Input>>,
    notes: BTreeSet<String>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(run: Run<'a>, inventory: &'a Inventory) -> Self {
        Self {
            run,
            inventory,
            fact_caches: FxHashMap::default(),
            partial: FxHashMap::default(),
            unwritten: Vec::new(),
            ended: Vec::new(),
            cut_short: 0,
            moved: BTreeSet::new(),
            notes: BTreeSet::new(),
        }
    }

    /// The tests that have ended, in order, each with whether it failed.
    pub(super) fn ended(&self) -> &[(usize, bool)] {
        &self.ended
    }

    /// Takes one root's run of a test. It is stored once all its roots have run it.
    pub(super) fn add(&mut self, test: usize, finished: Finished) {
        let (roots, merged) = match self.partial.remove(&test) {
            Some((roots, earlier)) => (roots + 1, earlier.merge(finished)),
            None => (1, finished),
        };
        if roots < self.inventory.tests[test].roots.len() {
            self.partial.insert(test, (roots, merged));
        } else {
            self.add_whole(test, merged);
        }
    }

    /// Takes a test that has run under all its roots.
    pub(super) fn add_whole(&mut self, test: usize, finished: Finished) {
        self.ended.push((test, finished.outcome == Outcome::Failed));
        self.unwritten.push((test, finished));
    }

    pub(super) fn add_unfinished_failures(&mut self, failed: &BTreeSet<usize>) {
        let ended: FxHashSet<usize> = self.ended.iter().map(|&(test, _)| test).collect();
        self.partial.clear();
        for &test in failed.iter().filter(|test| !ended.contains(test)) {
            self.add_whole(
                test,
                Finished { outcome: Outcome::Failed, seconds: 0.0, setup_seconds: 0.0, trace: None },
            );
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        if self.fact_caches.len() > MOST_BOOKS {
            self.fact_caches.clear();
        }
        self.fact_caches.values_mut().for_each(FactCache::look_again);
        let writer = self.run.store.writer()?;
        for (test, finished) in std::mem::take(&mut self.unwritten) {
            self.write(&writer, test, finished)?;
        }
        writer.commit()
    }

    /// Keeps a JVM's remark for the end of the run, where it is made once.
    pub(super) fn note(&mut self, message: String) {
        self.notes.insert(message);
    }

    pub(super) fn notices(&mut self) -> Vec<String> {
        let mut notices: Vec<String> = std::mem::take(&mut self.notes).into_iter().collect();
        if self.cut_short > 0 {
            notices.push(format!(
                "The recording of {} passing tests was cut short, so they stay at risk.",
                self.cut_short
            ));
        }
        if let Some(input) = self.moved.first() {
            notices.push(format!(
                "During the run {input} changed, so the tests that depend on it stay at risk. \
                 If it never matters, list it under `ignore` in pipeline.toml."
            ));
        }
        notices
    }

    fn write(&mut self, writer: &Writer<'_>, index: usize, finished: Finished) -> Result<()> {
        let (key, test) = (self.inventory.key(index), &self.inventory.tests[index]);
        let suite = &self.inventory.suites[test.suite];
        let Finished { outcome, seconds, setup_seconds, trace } = finished;
        let past_setup = test.stored.seconds.map(|_| test.stored.setup_seconds);
        let (seconds, setup_seconds) =
            (steadied(test.stored.seconds, seconds), steadied(past_setup, setup_seconds));
        let mut run =
            TestRun { outcome, facts: None, calls: Vec::new(), seconds, setup_seconds, unseen: None };
        match trace {
            Some(mut trace) => {
                trace
                    .inputs
                    .extend(self.stand_ins(&test.id, &trace).into_iter().map(|input| (Arc::new(input), 0)));
                let entered =
                    self.fact_caches.entry(test.suite).or_default().enter(writer, &suite.current, &trace)?;
                self.moved.extend(entered.moved);
                (run.facts, run.calls, run.unseen) = (Some(entered.facts), entered.calls, trace.unseen);
            }
            None => self.cut_short += usize::from(outcome != Outcome::Failed),
        }
        writer.record(&key, &run, &suite.stale)
    }

    /// What stands for the dependencies that the agent cannot see.
    fn stand_ins(&self, id: &str, trace: &Trace) -> Vec<Input> {
        let mut declared =
            self.run.workspace.config.inputs.iter().filter(|inputs| inputs.tests.0.matches(id)).peekable();
        if declared.peek().is_none() && trace.unseen.is_some() {
            return vec![Input::Everything];
        }
        declared.flat_map(|inputs| &inputs.files).map(|glob| Input::Glob(glob.to_string())).collect()
    }
}

impl Finished {
    pub(super) fn merge(self, other: Self) -> Self {
        let precedence = [Outcome::Failed, Outcome::AssumptionFailed, Outcome::Passed];
        let outcome =
            precedence.into_iter().find(|&outcome| outcome == self.outcome || outcome == other.outcome);
        let trace = self.trace.zip(other.trace).map(|(trace, other)| trace.join(other));
        Self {
            outcome: outcome.unwrap_or(self.outcome),
            seconds: self.seconds + other.seconds,
            trace,
            ..self
        }
    }
}

/// Whichever test meets a cold JVM pays for its warming up. If that were taken as the test's own
/// time, the riskiest test would sink in the order for having run first.
fn steadied(past: Option<f64>, seconds: f64) -> f64 {
    const WARM_UP_SECONDS: f64 = 0.75;
    match past {
        Some(past) if past < seconds && seconds < past + WARM_UP_SECONDS => seconds.min(1.5 * past + 1e-4),
        _ => seconds,
    }
}

pub(super) fn outcome_of(outcome: foretest_jvm::TestOutcome) -> Outcome {
    match outcome {
        foretest_jvm::TestOutcome::Passed => Outcome::Passed,
        foretest_jvm::TestOutcome::Failed => Outcome::Failed,
        foretest_jvm::TestOutcome::Disabled => Outcome::Disabled,
        foretest_jvm::TestOutcome::AssumptionFailed => Outcome::AssumptionFailed,
    }
}

#[cfg(test)]
mod tests {
    use super::steadied;

    #[test]
    fn a_cold_start_hardly_moves_a_time_but_a_real_change_does() {
        assert!(steadied(Some(0.001), 0.2) < 0.002);
        assert_eq!(steadied(Some(0.001), 5.0), 5.0);
        assert_eq!(steadied(Some(5.0), 0.001), 0.001);
        assert_eq!(steadied(None, 0.2), 0.2);
    }
}
