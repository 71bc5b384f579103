//! Runs the readers of a static field after a test that has begun to leave it changed.
//!
//! They had no tie to that test, so they count as clean. Its pass is stored only once they have passed
//! after it. Otherwise the next run would try them without it, and call them mended.

use std::collections::{BTreeMap, BTreeSet};

use foretest_core::{Input, Result, Trace};
use foretest_select::{FactSet, Outcome};
use rustc_hash::FxHashMap;

use super::Execution;
use super::recorder::Finished;
use crate::inventory::Test;

/// The agent names a system property as a field of this class. Its readers are not on record.
const PROPERTIES: &str = "java/lang/System";

#[derive(Default)]
pub(super) struct LeftBehind {
    held: BTreeMap<usize, Held>,
    by_suite: FxHashMap<usize, Past>,
}

/// What a suite's records said about fields when the run began.
#[derive(Default)]
struct Past {
    facts: FxHashMap<Input, FactSet>,
    /// The facts that any pass in a group had.
    by_group: FxHashMap<usize, FactSet>,
}

impl Past {
    fn read(execution: &Execution<'_>, suite: usize) -> Result<Self> {
        let mut past = Self::default();
        for slot in execution.plan.slots.iter().filter(|slot| slot.suite == suite) {
            let of_group = past.by_group.entry(slot.group).or_default();
            passes(&execution.inventory.tests[slot.test]).for_each(|facts| *of_group |= facts);
        }
        let all = past.by_group.values().fold(FactSet::new(), |all, facts| all | facts);
        for fact in execution.run.store.facts(&all)? {
            if matches!(fact.input, Input::Field { .. } | Input::LeftBehind { .. }) {
                past.facts.entry(fact.input).or_default().insert(fact.id);
            }
        }
        Ok(past)
    }

    fn is_among(&self, input: &Input, facts: &FactSet) -> bool {
        self.facts.get(input).is_some_and(|about| !about.is_disjoint(facts))
    }
}

#[derive(Default)]
struct Held {
    fields: BTreeSet<Input>,
    /// One for each of the test's roots.
    passes: Vec<Finished>,
}

impl Execution<'_> {
    /// Gives a pass back, unless it has to wait for [`Self::run_spoiled`].
    pub(super) fn unless_it_spoils(&mut self, index: usize, pass: Finished) -> Result<Option<Finished>> {
        let fields = pass.trace.as_ref().map_or(Ok(Vec::new()), |trace| self.newly_left(index, trace))?;
        if fields.is_empty() && !self.left_behind.held.contains_key(&index) {
            return Ok(Some(pass));
        }
        let held = self.left_behind.held.entry(index).or_default();
        held.fields.extend(fields);
        if held.passes.len() < self.inventory.tests[index].roots.len() {
            held.passes.push(pass);
        }
        Ok(None)
    }

    pub(super) fn run_spoiled(&mut self) -> Result<()> {
        for suite in 0..self.inventory.suites.len() {
            let held =
                self.left_behind.held.iter().filter(|&(&test, _)| self.inventory.tests[test].suite == suite);
            let writers: Vec<usize> = held.clone().map(|(&test, _)| test).collect();
            let fields: BTreeSet<Input> = held.flat_map(|(_, held)| held.fields.clone()).collect();
            let Some((&writer, field)) = writers.first().zip(fields.first()) else { continue };
            let news = format!("{} now leaves {field} changed", self.inventory.tests[writer].id);
            let tests = self.with_later_readers(suite, &writers, &fields);
            let mut is_harmless = tests == writers;
            if let Some(job) =
                self.job_in_order(suite, &tests).filter(|job| !is_harmless && job.tests != writers)
            {
                let is_whole = job.tests == tests;
                self.run_in_order(job, format!("{news}, so the later tests that use it run after it"))?;
                is_harmless = is_whole && !self.results.any_failed();
            }
            if !is_harmless {
                self.recorder
                    .note(format!("{news}, so it stays at risk until the tests that use it pass after it."));
                continue;
            }
            for writer in writers {
                let passes = self.left_behind.held.remove(&writer).unwrap_or_default().passes;
                passes.into_iter().for_each(|pass| self.recorder.add(writer, pass));
            }
        }
        self.recorder.flush()
    }

    /// The fields that the test left changed, and that no pass of its class has left so. Where each test of
    /// a class sets the same value, only the first to run changes anything.
    fn newly_left(&mut self, index: usize, trace: &Trace) -> Result<Vec<Input>> {
        let test = &self.inventory.tests[index];
        let has_a_past = test.is_new || !test.stored.records.is_empty();
        let mut fields = Vec::new();
        for (input, _) in trace.inputs.iter().filter(|_| test.is_pending() && has_a_past) {
            let Input::LeftBehind { class, field, times: 1.. } = &**input else { continue };
            if !self.left_behind.by_suite.contains_key(&test.suite) {
                self.left_behind.by_suite.insert(test.suite, Past::read(self, test.suite)?);
            }
            let past = &self.left_behind.by_suite[&test.suite];
            if !past.is_among(input, &past.by_group[&self.plan.slots[index].group]) {
                fields.push(Input::Field { class: class.clone(), field: field.clone() });
            }
        }
        Ok(fields)
    }

    /// The writers, and the tests that may use the fields after them, in the build's order.
    fn with_later_readers(&self, suite: usize, writers: &[usize], fields: &BTreeSet<Input>) -> Vec<usize> {
        let slots = &self.plan.slots;
        let groups: BTreeSet<usize> = writers.iter().map(|&test| slots[test].group).collect();
        let later = match self.inventory.suites[suite].launch.classes_per_jvm {
            1 => self.tests_in(suite, |group| groups.contains(&group)),
            _ => self.tests_in(suite, |group| Some(&group) >= groups.first()),
        };
        let past = &self.left_behind.by_suite[&suite];
        let is_wanted = |index: usize| {
            let test = &self.inventory.tests[index];
            // A failure takes the passes that it contradicts off the record.
            let is_unknown = test.stored.records.is_empty() || test.standing.is_red();
            let may_use = |field: &Input| {
                field.class() == Some(PROPERTIES) || passes(test).any(|facts| past.is_among(field, facts))
            };
            writers.binary_search(&index).is_ok() || is_unknown || fields.iter().any(may_use)
        };
        let mut chosen = vec![false; slots.len()];
        later.iter().for_each(|&test| chosen[test] = is_wanted(test));
        self.plan.complete_groups(self.inventory, &self.options.selection, &mut chosen);
        later.into_iter().filter(|&test| chosen[test]).collect()
    }
}

fn passes(test: &Test) -> impl Iterator<Item = &FactSet> {
    test.stored.records.iter().filter(|record| record.outcome != Outcome::Failed).map(|pass| &*pass.facts)
}
