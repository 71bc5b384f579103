//! What a suite's records say about its Spring contexts, and about tests with effects outside their JVM.

use foretest_core::{ContextStart, Remark};
use foretest_select::FactSet;
use foretest_store::{Fact, FactId};
use rustc_hash::FxHashMap;

use super::Test;

#[derive(Default)]
pub(crate) struct Remarks {
    pub(crate) ids: FactSet,
    /// One for each outcome, with its quickest start, sorted by outcome.
    pub(crate) contexts: Vec<ContextStart>,
    /// The usual time of the first start in a JVM, which also loads Spring itself.
    pub(crate) first_start_seconds: f64,
    context_of: FxHashMap<FactId, usize>,
    outside_effects: FactSet,
}

impl Remarks {
    pub(super) fn among(facts: &[Fact]) -> Self {
        let (mut remarks, mut starts) = (Self::default(), Vec::new());
        for fact in facts {
            match Remark::of(&fact.input) {
                Some(Remark::Context(start)) => starts.push((fact.id, start)),
                Some(Remark::OutsideEffect) => _ = remarks.outside_effects.insert(fact.id),
                _ => continue,
            }
            remarks.ids.insert(fact.id);
        }
        starts.sort_by(|(_, a), (_, b)| (&a.outcome, a.millis).cmp(&(&b.outcome, b.millis)));
        remarks.first_start_seconds =
            usual_first_start(starts.iter().map(|(_, start)| start.millis).collect());
        for (id, start) in starts {
            if remarks.contexts.last().is_none_or(|last| last.outcome != start.outcome) {
                remarks.contexts.push(start);
            }
            remarks.context_of.insert(id, remarks.contexts.len() - 1);
        }
        remarks
    }

    /// Fills in each test from its latest record. One that has none is taken to be like the rest of its class.
    pub(super) fn describe(&self, tests: &mut [Test]) {
        if self.ids.is_empty() {
            return;
        }
        let mut of_root: FxHashMap<usize, (Vec<usize>, bool)> = FxHashMap::default();
        let mut unrecorded = Vec::new();
        for test in tests {
            let Some(record) = test.stored.records.iter().find(|record| !record.facts.is_empty()) else {
                unrecorded.push(test);
                continue;
            };
            let own = &*record.facts & &self.ids;
            test.contexts = own.iter().filter_map(|id| self.context_of.get(&id).copied()).collect();
            test.contexts.sort_unstable();
            test.contexts.dedup();
            test.has_outside_effect = !own.is_disjoint(&self.outside_effects);
            let (_, has_effect) =
                of_root.entry(test.roots[0]).or_insert_with(|| (test.contexts.clone(), false));
            *has_effect |= test.has_outside_effect;
        }
        for test in unrecorded {
            (test.contexts, test.has_outside_effect) =
                of_root.get(&test.roots[0]).cloned().unwrap_or_default();
        }
    }
}

/// The first starts are those near the slowest. Their median leaves out one that a busy machine has slowed.
fn usual_first_start(mut millis: Vec<u32>) -> f64 {
    millis.sort_unstable();
    let slowest = millis.last().copied().unwrap_or(0);
    millis.retain(|&start| start >= slowest / 2);
    millis.get(millis.len().saturating_sub(1) / 2).map_or(0.0, |&median| f64::from(median) / 1000.0)
}
