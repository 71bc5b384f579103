//! Says what to warm up for the next run.

use std::collections::BTreeMap;

use foretest_core::{ContextStart, Remark};

use super::Execution;
use super::context::{Context, Tests};
use crate::warm::WarmPlan;

/// A suite that takes longer to come to its first test is worth a warm JVM.
const SLOW_START_SECONDS: f64 = 0.3;
/// The most tests that a warm JVM runs between two saves, and the longest that each may take.
const MOST_PRIMERS: usize = 20;
const SLOWEST_PRIMER_SECONDS: f64 = 1.5;

impl Execution<'_> {
    /// The next edit is likely to be near this one, so the tests that have just run say what to warm up.
    pub(super) fn plan_warming(&self) {
        let Context { inventory, jvms, .. } = self.context;
        let ran = Vec::from_iter(self.recorder.ended().iter().map(|&(test, _)| test));
        let is_slow = |&suite: &usize| {
            let has_contexts = !inventory.suites[suite].remarks.contexts.is_empty()
                || ran
                    .iter()
                    .any(|&test| inventory.tests[test].suite == suite && !self.contexts_of(test).is_empty());
            let first_start = self.first_starts.get(&suite).filter(|_| jvms.warm.is_on());
            // Starts vary, and a JVM that is already warm is not given up for one quick one.
            let share = if jvms.warm.serves(&inventory.suites[suite].launch) { 0.5 } else { 1.0 };
            has_contexts || first_start.is_some_and(|&seconds| seconds > share * SLOW_START_SECONDS)
        };
        let mut suites: Vec<usize> = ran.iter().map(|&test| inventory.tests[test].suite).collect();
        suites.dedup();
        if !jvms.warm.has_plan() {
            suites.extend(0..inventory.suites.len());
        }
        match suites.iter().copied().find(is_slow) {
            Some(suite) => {
                self.say_if_none_is_safe(suite);
                jvms.warm.set_plan(self.warm_plan(suite, &ran));
            }
            None => {
                suites.iter().for_each(|&suite| jvms.warm.drop_plan_of(&inventory.suites[suite].launch.suite))
            }
        }
    }

    fn say_if_none_is_safe(&self, suite: usize) {
        let with_context = |&test: &usize| !self.contexts_of(test).is_empty();
        let tests = Vec::from_iter(self.context.tests_of(suite).filter(with_context));
        if !tests.is_empty() && tests.iter().all(|&test| self.has_outside_effect(test)) {
            self.context.jvms.warm.note_none_is_safe();
        }
    }

    fn warm_plan(&self, suite: usize, ran: &[usize]) -> WarmPlan {
        let Context { inventory, .. } = self.context;
        let is_safe = |&test: &usize| inventory.tests[test].suite == suite && self.is_self_contained(test);
        let recent = Vec::from_iter(ran.iter().copied().filter(is_safe).collect::<Tests>());
        let others: Vec<usize> = self.context.tests_of(suite).filter(is_safe).collect();
        let mut contexts: Vec<ContextStart> = Vec::new();
        let used_contexts = recent.iter().any(|&test| !self.contexts_of(test).is_empty());
        for start in
            if used_contexts { &recent } else { &others }.iter().flat_map(|&test| self.contexts_of(test))
        {
            if contexts.iter().all(|known| known.outcome != start.outcome) {
                contexts.push(start);
            }
        }
        let is_quick = |&test: &usize| self.context.plan.slots[test].seconds < SLOWEST_PRIMER_SECONDS;
        let passing = |tests: &[usize]| -> Vec<usize> {
            let passes = |&test: &usize| self.recorder.has_passed(test) || !ran.contains(&test);
            tests.iter().copied().filter(passes).filter(is_quick).collect()
        };
        let mut primers: Tests = passing(&recent).into_iter().take(MOST_PRIMERS).collect();
        // One test for each context, or one at all for a suite that has none.
        let mut for_context: BTreeMap<Vec<String>, usize> = BTreeMap::new();
        for test in passing(&others) {
            for_context
                .entry(self.contexts_of(test).into_iter().map(|start| start.outcome).collect())
                .or_insert(test);
        }
        primers.extend(for_context.into_values());
        let mut by_root: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for test in primers.into_iter().map(|test| &inventory.tests[test]) {
            let root = &inventory.suites[suite].launch.test_classes[test.roots[0]];
            by_root.entry(root.clone()).or_default().push(test.id.clone());
        }
        WarmPlan {
            suite: inventory.suites[suite].launch.suite.clone(),
            contexts: contexts.into_iter().map(|start| (start.class, start.outcome)).collect(),
            primers: by_root,
        }
    }

    /// Whether a recording on today's code shows that the test touches nothing outside its JVM.
    fn is_self_contained(&self, index: usize) -> bool {
        let test = &self.context.inventory.tests[index];
        let is_recorded =
            self.recorder.remarks_of(index).is_some() || test.standing == foretest_select::Standing::Clean;
        is_recorded && !self.has_outside_effect(index) && !test.needs_build_tool && !test.keep_whole
    }

    fn has_outside_effect(&self, test: usize) -> bool {
        match self.recorder.remarks_of(test) {
            Some(remarks) => remarks.contains(&Remark::OutsideEffect),
            None => self.context.inventory.tests[test].has_outside_effect,
        }
    }

    fn contexts_of(&self, test: usize) -> Vec<ContextStart> {
        let start_of = |remark: &Remark| match remark {
            Remark::Context(start) => Some(start.clone()),
            _ => None,
        };
        let on_record = &self.context.suite_of(test).remarks.contexts;
        match self.recorder.remarks_of(test) {
            Some(remarks) => remarks.iter().filter_map(start_of).collect(),
            None => {
                self.context.inventory.tests[test].contexts.iter().map(|&at| on_record[at].clone()).collect()
            }
        }
    }
}
