//! Runs a test in the build's order when it has passed without reaching its change.
//!
//! Up to its first change, a test takes the same path as on record. If it once called a changed method
//! and now meets none of its changes, then it met other state than earlier tests would have left it.
//! Such a pass says nothing about the change, and its record would forget the method.

use std::collections::BTreeSet;

use foretest_core::{Input, Result, Trace};
use rustc_hash::FxHashSet;

use super::Execution;

#[derive(Default)]
pub(super) struct Bypassed {
    /// The tests whose passes were not stored.
    tests: BTreeSet<usize>,
    /// Whether tests are running after all that the build runs before them, so that every pass counts.
    is_whole_order: bool,
}

impl Execution<'_> {
    /// Whether this pass has to be left unstored, until [`Self::run_bypassed`].
    pub(super) fn holds_back(&mut self, index: usize, trace: &Trace) -> Result<bool> {
        let test = &self.inventory.tests[index];
        let changes = || self.inventory.suites[test.suite].changes_of(test);
        let changed: FxHashSet<&Input> = changes().map(|fact| &fact.input).collect();
        if self.bypassed.is_whole_order
            || changed.is_empty()
            || trace.inputs.iter().any(|(input, _)| changed.contains(&**input))
        {
            return Ok(false);
        }
        let calls = self.run.store.calls([test.stored.row])?.concat();
        let is_held = changes().any(|fact| calls.binary_search_by_key(&fact.input_id, |call| call.0).is_ok());
        self.bypassed.tests.extend(is_held.then_some(index));
        Ok(is_held)
    }

    /// Tries the held tests' own classes first, since the whole order can take minutes.
    pub(super) fn run_bypassed(&mut self) -> Result<()> {
        for (index, suite) in self.inventory.suites.iter().enumerate() {
            let groups = self.bypassed_groups(index);
            let Some(&last) = groups.last() else { continue };
            let classes = self.tests_in(index, |group| groups.contains(&group));
            let is_whole_order =
                suite.launch.classes_per_jvm == 1 || classes == self.tests_in(index, |group| group <= last);
            self.retry(index, &classes, is_whole_order, "with the rest of its class")?;
            if let (false, Some(&last)) = (is_whole_order, self.bypassed_groups(index).last()) {
                let earlier = self.tests_in(index, |group| group <= last);
                self.retry(index, &earlier, true, "after the tests that the build runs before it")?;
            }
        }
        if let Some(&test) = self.bypassed.tests.first() {
            let id = &self.inventory.tests[test].id;
            self.recorder.note(format!("{id} passed without reaching its change, so it stays at risk."));
        }
        Ok(())
    }

    fn bypassed_groups(&self, suite: usize) -> BTreeSet<usize> {
        let slots = self.bypassed.tests.iter().map(|&test| &self.plan.slots[test]);
        slots.filter(|slot| slot.suite == suite).map(|slot| slot.group).collect()
    }

    fn retry(&mut self, suite: usize, tests: &[usize], is_whole_order: bool, how: &str) -> Result<()> {
        let Some(job) = self.job_in_order(suite, tests) else { return Ok(()) };
        let Some(&first) = job.tests.iter().find(|test| self.bypassed.tests.contains(test)) else {
            return Ok(());
        };
        let id = &self.inventory.tests[first].id;
        self.bypassed.tests.retain(|test| job.tests.binary_search(test).is_err());
        self.bypassed.is_whole_order = is_whole_order && job.tests == tests;
        let ran = self
            .run_in_order(job, format!("{id} passed without reaching its change, so it runs again {how}"));
        self.bypassed.is_whole_order = false;
        ran
    }
}
