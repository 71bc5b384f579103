//! Gathers what a strategy may know from the records.

use foretest_bn::{Background, Candidate, Change, Evidence, Past, Standing};
use foretest_core::{Input, Result};
use foretest_select::SharedStarts;
use foretest_store::{Calls, Fact, InputId, Store};
use rustc_hash::FxHashMap;

use crate::config::Strategy;
use crate::inventory::{Inventory, Suite, Test};

/// The evidence, with the inputs that its changes stand for.
pub(crate) struct EvidenceWithInputs {
    pub(crate) evidence: Evidence,
    /// In the order of the evidence's changes, which is the widest reach first.
    pub(crate) changed: Vec<(Input, usize)>,
}

impl EvidenceWithInputs {
    pub(crate) fn gather(
        store: &Store,
        inventory: &Inventory,
        starts: &SharedStarts,
        strategy: Strategy,
        every_test: bool,
    ) -> Result<Self> {
        let (changes, changed) = changes(inventory);
        let places: FxHashMap<InputId, u32> = changes.iter().map(|change| change.node).zip(0..).collect();
        let needs_calls = |test: &Test| every_test || test.is_at_risk() || strategy == Strategy::Sbrm;
        let rows = inventory.tests.iter().filter(|test| needs_calls(test)).map(|test| test.stored.row);
        let mut stored_calls = store.calls(rows)?.into_iter();
        let mut tests = Vec::with_capacity(inventory.tests.len());
        for test in &inventory.tests {
            let suite = &inventory.suites[test.suite];
            let (class, name) = test.class_and_method();
            let mut calls =
                if needs_calls(test) { stored_calls.next().unwrap_or_default() } else { Calls::new() };
            if test.is_new {
                calls = estimated_calls(store, suite, test)?;
            }
            tests.push(Candidate {
                class: class.to_owned(),
                name: name.to_owned(),
                seconds: test.stored.seconds.unwrap_or(0.0) + starts.seconds([tests.len()]),
                standing: standing(suite, test),
                times_failed: test.stored.failures.saturating_sub(test.stored.flakes),
                calls,
                changes: suite.changes_of(test).map(|fact| places[&fact.input_id]).collect(),
            });
        }
        let is_idle =
            !every_test && strategy == Strategy::Risk && !inventory.tests.iter().any(Test::is_at_risk);
        let failures = if is_idle { Vec::new() } else { store.failing_calls()? };
        Ok(Self { evidence: Evidence { changes, tests, failures }, changed })
    }

    pub(crate) fn background(&self, store: &Store, inventory: &Inventory) -> Result<Background> {
        let mut background = Background::of(&self.evidence);
        background.pasts =
            inventory.tests.iter().map(|test| past(&inventory.suites[test.suite], test)).collect();
        for (index, (input, _)) in self.changed.iter().enumerate() {
            if let Some(class) = input.class().filter(|_| self.evidence.changes[index].is_initialiser()) {
                let methods = inventory.suites.iter().flat_map(|suite| suite.current.classes.methods(class));
                for method in methods.collect::<std::collections::BTreeSet<Input>>() {
                    background.initialised_by[index].extend(store.input_id(&method)?);
                }
            }
        }
        Ok(background)
    }

    /// The store counts calls and pairs of calls side by side, and a strategy compares only one kind.
    pub(crate) fn keep_calls(mut self, store: &Store, of_pairs: bool) -> Result<Self> {
        let pairs = store.call_pair_ids()?;
        if of_pairs || !pairs.is_empty() {
            let Evidence { tests, failures, .. } = &mut self.evidence;
            for calls in tests.iter_mut().map(|test| &mut test.calls).chain(failures) {
                calls.retain(|&(node, _)| pairs.contains(node) == of_pairs);
            }
        }
        Ok(self)
    }
}

fn standing(suite: &Suite, test: &Test) -> Standing {
    if test.is_new || (test.standing.is_red() && !test.stored.known) || suite.was_edited(test) {
        Standing::Urgent
    } else if test.is_at_risk() {
        Standing::Pending
    } else {
        Standing::Clean
    }
}

fn past(suite: &Suite, test: &Test) -> Past {
    if test.stored.known {
        Past::Known
    } else if test.standing.is_red() {
        Past::Failed
    } else if test.standing == foretest_select::Standing::Unrecorded || suite.was_edited(test) {
        Past::Untried
    } else {
        Past::Passed
    }
}

fn changes(inventory: &Inventory) -> (Vec<Change>, Vec<(Input, usize)>) {
    let mut reach: FxHashMap<InputId, (&Suite, &Fact, usize)> = FxHashMap::default();
    for test in &inventory.tests {
        let suite = &inventory.suites[test.suite];
        for fact in suite.changes_of(test) {
            reach.entry(fact.input_id).or_insert((suite, fact, 0)).2 += usize::from(!test.has_run);
        }
    }
    let mut reach: Vec<_> = reach.into_values().collect();
    reach.sort_by_key(|&(_, fact, tests)| (std::cmp::Reverse(tests), &fact.input));
    let describe = |(suite, fact, tests): (&Suite, &Fact, usize)| {
        let (name, instructions) = match &fact.input {
            Input::Method { method, .. } => (method.clone(), suite.current.classes.instructions(&fact.input)),
            _ => (String::new(), None),
        };
        let class = fact.input.class().unwrap_or_default().replace('/', ".");
        (Change { node: fact.input_id, class, name, instructions }, (fact.input.clone(), tests))
    };
    reach.into_iter().map(describe).unzip()
}

/// A new test has no trace, so each method that its bytecode can reach counts as one call.
fn estimated_calls(store: &Store, suite: &Suite, test: &Test) -> Result<Calls> {
    let mut calls = Calls::new();
    for input in suite.reachable_from(test) {
        if input.class().is_some_and(|class| suite.current.is_main_code(class)) {
            calls.extend(store.input_id(&input)?.map(|id| (id, 1)));
        }
    }
    calls.sort_unstable();
    calls.dedup();
    Ok(calls)
}
