//! Puts a plan into words and events.

use std::collections::BTreeSet;

use foretest_core::event::{self, FORMAT_VERSION, Rank};
use foretest_core::{Input, Result};
use foretest_select::{Standing, schedule};
use foretest_store::{KeepOrder, Store};
use serde::{Deserialize, Serialize};

use super::{Chance, Plan, filter};
use crate::config::TestGlob;
use crate::inventory::{Inventory, Test};
use crate::state_facts::build_order;

/// Changes named among a test's reasons. The rest are counted.
const CHANGES_NAMED: usize = 5;

/// All that there is to say about one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explanation {
    /// Its priority and reasons.
    #[serde(flatten)]
    pub rank: Rank,
    /// Its place in the running order, from 1, if it is selected.
    pub place: Option<usize>,
    /// Each change that it depends on, with the chance that this change alone makes it fail.
    pub contributions: Vec<(String, f64)>,
    /// What its latest record depends on.
    pub depends_on: Vec<String>,
    /// How often it has turned red.
    pub failures: u32,
    /// How many of those times it passed when run again.
    pub flakes: u32,
}

impl Plan {
    pub(crate) fn event(
        &self,
        inventory: &Inventory,
        unreached: Vec<String>,
        is_started: &dyn Fn(&Test) -> bool,
    ) -> event::Plan {
        let count =
            |is: fn(&Test) -> bool| inventory.tests.iter().filter(|test| !test.has_run && is(test)).count();
        let change =
            |(input, tests): &(Input, usize)| event::Change { name: input.to_string(), tests: *tests };
        let never_ran = count(|test| test.stored.seconds.is_none());
        event::Plan {
            version: FORMAT_VERSION,
            total: inventory.total(),
            selected: self.order.len(),
            estimated_seconds: self.estimated_seconds(inventory, is_started),
            at_risk: count(Test::is_at_risk),
            new: never_ran,
            failed_before: count(|test| test.standing.is_red()),
            first_run: never_ran == inventory.total(),
            strategy: self.strategy.to_string(),
            changes: self.grounds.changed.iter().map(change).collect(),
            unreached,
        }
    }

    /// The time of the selected tests and their writers, with the contexts that have yet to start.
    fn estimated_seconds(&self, inventory: &Inventory, is_started: &dyn Fn(&Test) -> bool) -> f64 {
        let mut slots = self.order.clone();
        slots.extend(self.writers(inventory).into_iter().map(|test| self.slots[test]));
        let to_start = slots.iter().map(|slot| slot.test).filter(|&test| !is_started(&inventory.tests[test]));
        schedule(&slots).iter().fold(self.starts.seconds(to_start), |sum, job| sum + job.seconds)
    }

    /// The tests that are not selected, but have to run before one that is.
    fn writers(&self, inventory: &Inventory) -> BTreeSet<usize> {
        let selected: BTreeSet<usize> = self.order.iter().map(|slot| slot.test).collect();
        let reads = |&test: &usize| {
            inventory.tests[test].state_use.as_ref().is_some_and(|used| !used.uses.reads.is_empty())
        };
        if !selected.iter().any(reads) {
            return BTreeSet::new();
        }
        let all = build_order(inventory).with_writers(selected.iter().copied(), |_| &[]);
        all.difference(&selected).copied().filter(|&test| self.allowed[test]).collect()
    }

    /// Every test with whether it is selected: those that are in running order, then the others.
    pub(crate) fn running_order(&self, inventory: &Inventory) -> Vec<(usize, bool)> {
        let mut left_out = vec![true; inventory.tests.len()];
        self.order.iter().for_each(|slot| left_out[slot.test] = false);
        let mut rest: Vec<usize> = (0..left_out.len()).filter(|&test| left_out[test]).collect();
        rest.sort_by(|&a, &b| self.priority(b).total_cmp(&self.priority(a)));
        let selected = schedule(&self.order).into_iter().flat_map(|job| job.tests).map(|test| (test, true));
        selected.chain(rest.into_iter().map(|test| (test, false))).collect()
    }

    pub(crate) fn rank(&self, inventory: &Inventory, test: usize, selected: bool) -> Rank {
        Rank {
            key: inventory.key(test),
            priority: self.priority(test),
            selected,
            reasons: self.reasons(inventory, test),
            pending: inventory.tests[test].is_at_risk(),
            estimated_seconds: self.slots[test].seconds,
            changes: self.grounds.evidence.tests[test]
                .changes
                .iter()
                .map(|&change| change as usize)
                .collect(),
        }
    }

    /// The changed inputs that a test depends on, in words.
    pub(crate) fn changes_reached(&self, test: usize) -> Vec<String> {
        let changes = &self.grounds.evidence.tests[test].changes;
        changes.iter().map(|&change| self.grounds.changed[change as usize].0.to_string()).collect()
    }

    pub(crate) fn explain(
        &self,
        store: &Store,
        inventory: &Inventory,
        glob: &TestGlob,
    ) -> Result<Vec<(Explanation, Chance)>> {
        let (mut explanations, writers) = (Vec::new(), self.writers(inventory));
        for (place, (index, selected)) in self.running_order(inventory).into_iter().enumerate() {
            let test = &inventory.tests[index];
            if !glob.0.matches(&test.id) {
                continue;
            }
            let facts = test.stored.records.first().map(|record| store.facts(&record.facts)).transpose()?;
            let inputs: BTreeSet<Input> = facts.into_iter().flatten().map(|fact| fact.input).collect();
            let named = |(change, chance): (usize, f64)| (self.grounds.changed[change].0.to_string(), chance);
            let mut rank = self.rank(inventory, index, selected);
            if writers.contains(&index) {
                rank.reasons.push(
                    "runs all the same, since it changes shared state that a selected test reads".to_owned(),
                );
            }
            let explanation = Explanation {
                rank,
                place: selected.then_some(place + 1),
                contributions: match &self.classes {
                    Some(classes) => classes.contributions(index),
                    None => self.ranker.contributions(index).into_iter().map(named).collect(),
                },
                depends_on: inputs.iter().map(Input::to_string).collect(),
                failures: test.stored.failures,
                flakes: test.stored.flakes,
            };
            explanations.push((explanation, self.chance(index)));
        }
        if explanations.is_empty() {
            return Err(filter::no_match(inventory, glob));
        }
        Ok(explanations)
    }

    fn reasons(&self, inventory: &Inventory, index: usize) -> Vec<String> {
        let test = &inventory.tests[index];
        let standing = match &test.standing {
            Standing::Clean => Some("passed, and nothing that it depends on has changed"),
            Standing::Disabled => Some("is disabled"),
            Standing::Assumed => {
                Some("was skipped by an assumption; is tried again whenever its module runs")
            }
            Standing::Unrecorded if test.is_new => Some("is new"),
            Standing::Unrecorded => Some("has no recorded pass"),
            Standing::FailedLast(_) if test.stored.known => Some("is a known failure"),
            Standing::FailedLast(_) => Some("failed when it last ran"),
            Standing::Vetoed(_) => Some("has failed on this very code, and not passed here since"),
            Standing::Changed(_) if test.passed_in_other_state => {
                Some("has not passed in the shared state that the build now gives it")
            }
            Standing::Changed(_) => inventory.suites[test.suite].was_edited(test).then_some("was edited"),
        };
        let always = test.always.then_some("runs every time, as the configuration asks");
        let mut reasons: Vec<String> = standing.into_iter().chain(always).map(str::to_owned).collect();
        let changes = &self.grounds.evidence.tests[index].changes;
        for &change in changes.iter().rev().take(CHANGES_NAMED) {
            let input = &self.grounds.changed[change as usize].0;
            let verb = if matches!(input, Input::Method { .. }) { "calls" } else { "depends on" };
            reasons.push(format!("{verb} {input}, changed"));
        }
        if changes.len() > CHANGES_NAMED {
            reasons.push(format!("depends on {} more changes", changes.len() - CHANGES_NAMED));
        }
        if reasons.is_empty() {
            reasons.push("has a record that is no longer whole".to_owned());
        }
        if self.set_aside.binary_search(&index).is_ok() {
            reasons.push("only runs if its Spring context comes out differently".to_owned());
        }
        if !test.is_at_risk() && inventory.lacks_coverage(index) {
            reasons.push("has no coverage for today's class files".to_owned());
        }
        reasons.extend(self.classes.iter().flat_map(|classes| classes.reasons(index)));
        reasons.extend(test.stored.unseen.iter().map(|why| format!("{why}, which cannot be recorded")));
        if test.stored.keep_order != KeepOrder::No {
            reasons.push("was flaky, so it runs in the build's order".to_owned());
        }
        reasons
    }
}
