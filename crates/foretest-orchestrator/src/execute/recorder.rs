//! Stores each finished test with what it depended on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foretest_core::{Input, Remark, Result, Trace};
use foretest_select::Outcome;
use foretest_store::{TestRun, Writer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::FactCache;
use crate::inventory::Inventory;
use crate::run::Run;

/// A cache only saves look-ups, and a run is soon done with most suites.
const MOST_FACT_CACHES: usize = 16;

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
    /// Tests that have run under some of their root classes.
    partial: FxHashMap<usize, BTreeMap<usize, Finished>>,
    unwritten: Vec<(usize, Finished)>,
    ended: Vec<(usize, bool)>,
    /// Where this round begins in `ended`.
    round_start: usize,
    passed: FxHashSet<usize>,
    /// The tests whose passes were carried over to today's code, since their contexts came out the same.
    renewed: FxHashSet<usize>,
    /// What the latest trace of each test remarked, if it had one.
    remarks: FxHashMap<usize, Vec<Remark>>,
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
            round_start: 0,
            passed: FxHashSet::default(),
            renewed: FxHashSet::default(),
            remarks: FxHashMap::default(),
            cut_short: 0,
            moved: BTreeSet::new(),
            notes: BTreeSet::new(),
        }
    }

    /// The tests that have ended, in order, each with whether it failed.
    pub(super) fn ended(&self) -> &[(usize, bool)] {
        &self.ended
    }

    /// Whether the test's latest stored run in this execution did not fail.
    pub(super) fn has_passed(&self, test: usize) -> bool {
        self.passed.contains(&test)
    }

    /// Whether the test needs no run.
    pub(super) fn is_clean(&self, test: usize) -> bool {
        !self.inventory.tests[test].is_at_risk() || self.renewed.contains(&test)
    }

    /// There is no answer if the test has not been recorded in this execution.
    pub(super) fn remarks_of(&self, test: usize) -> Option<&[Remark]> {
        self.remarks.get(&test).map(Vec::as_slice)
    }

    /// Whether each Spring context on the test's record has come out the same in this execution.
    pub(super) fn saw_contexts_of(&self, test: usize) -> bool {
        let tests = &self.inventory.tests;
        let on_record = &self.inventory.suites[tests[test].suite].remarks.contexts;
        let seen = || {
            self.remarks
                .iter()
                .filter(|(other, _)| tests[**other].suite == tests[test].suite)
                .flat_map(|(_, all)| all)
        };
        tests[test].contexts.iter().all(|&context| {
        seen().any(|remark| matches!(remark, Remark::Context(start) if start.outcome == on_record[context].outcome))
    })
    }

    /// Stores each test's latest pass again, with today's fingerprints for what has changed since.
    pub(super) fn renew(&mut self, tests: &BTreeSet<usize>) -> Result<()> {
        if tests.is_empty() {
            return Ok(());
        }
        let all_calls =
            self.run.store.calls(tests.iter().map(|&test| self.inventory.tests[test].stored.row))?;
        let writer = self.run.store.writer()?;
        for (&index, calls) in tests.iter().zip(all_calls) {
            let test = &self.inventory.tests[index];
            let (suite, stored) = (&self.inventory.suites[test.suite], &test.stored);
            let mut facts = &*stored.records[0].facts - &suite.stale;
            for change in suite.changes_of(test) {
                facts.insert(writer.fact(&change.input, suite.current.fingerprint(&change.input))?.1);
            }
            let run = TestRun {
                outcome: Outcome::Passed,
                facts: Some(facts),
                calls,
                seconds: stored.seconds.unwrap_or(0.0),
                setup_seconds: stored.setup_seconds,
                unseen: stored.unseen.clone(),
            };
            writer.record(&self.inventory.key(index), &run, &suite.stale)?;
        }
        self.renewed.extend(tests);
        writer.commit()
    }

    /// Takes one root's run of a test, and gives the whole once all its roots have run it.
    pub(super) fn join_roots(&mut self, test: usize, root: usize, finished: Finished) -> Option<Finished> {
        let runs = self.partial.entry(test).or_default();
        runs.insert(root, finished);
        if runs.len() < self.inventory.tests[test].roots.len() {
            return None;
        }
        self.partial.remove(&test)?.into_values().reduce(Finished::merge)
    }

    pub(super) fn add(&mut self, test: usize, finished: Finished) {
        let failed = finished.outcome == Outcome::Failed;
        if failed {
            self.passed.remove(&test);
        } else {
            self.passed.insert(test);
        }
        self.ended.push((test, failed));
        match &finished.trace {
            Some(trace) => self
                .remarks
                .insert(test, trace.inputs.iter().filter_map(|(input, _)| Remark::of(input)).collect()),
            None => self.remarks.remove(&test),
        };
        self.unwritten.push((test, finished));
    }

    /// Adds those of the round's failures whose tests never ended.
    pub(super) fn end_round(&mut self, failed: &BTreeSet<usize>) {
        let in_round = &self.ended[self.round_start..];
        let ended: FxHashSet<usize> = in_round.iter().map(|&(test, _)| test).collect();
        self.partial.clear();
        for &test in failed.iter().filter(|test| !ended.contains(test)) {
            self.add(test, Finished::untraced(Outcome::Failed, 0.0));
        }
        self.round_start = self.ended.len();
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        if self.fact_caches.len() > MOST_FACT_CACHES {
            self.fact_caches.clear();
        }
        for cache in self.fact_caches.values_mut() {
            cache.look_again();
        }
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
    pub(super) fn untraced(outcome: Outcome, seconds: f64) -> Self {
        Self { outcome, seconds, setup_seconds: 0.0, trace: None }
    }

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
