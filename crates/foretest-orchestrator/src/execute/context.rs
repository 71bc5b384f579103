//! What every part of an execution may look at, and none changes.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use foretest_build::SuiteRules;
use foretest_java::TestNgSuiteDependencies;
use foretest_select::{Cohesion, Job};
use rustc_hash::{FxHashMap, FxHashSet};

use super::batches::{Limits, busy_limit};
use crate::inventory::{Inventory, Suite};
use crate::jvms::Jvms;
use crate::plan::Plan;
use crate::run::Run;
use crate::{RunOptions, RunRequest};

/// Indexes into the inventory's tests, which is also the build's order.
pub(super) type Tests = BTreeSet<usize>;

pub(super) struct Context<'a> {
    pub(super) run: Run<'a>,
    pub(super) inventory: &'a Inventory,
    pub(super) plan: &'a Plan,
    pub(super) jvms: &'a Jvms,
    pub(super) options: &'a RunOptions,
    /// Whether a save started this run, so that an endless loop is not waited for.
    pub(super) follows_a_save: bool,
    /// For each suite.
    pub(super) rules: Vec<SuiteRules>,
    /// For each suite, whether a JVM may serve only one of its classes here, though the build's serves all.
    loses_state: Vec<bool>,
    places: FxHashMap<(usize, &'a str), usize>,
    began: Instant,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        run: Run<'a>,
        inventory: &'a Inventory,
        plan: &'a Plan,
        jvms: &'a Jvms,
        request: &'a RunRequest,
    ) -> Self {
        let places =
            inventory.tests.iter().zip(0..).map(|(test, place)| ((test.suite, test.id.as_str()), place));
        let launches = || inventory.suites.iter().map(|suite| &suite.launch);
        Self {
            run,
            inventory,
            plan,
            jvms,
            options: &request.options,
            follows_a_save: request.follows_a_save,
            rules: launches().map(|launch| run.builder.suite_rules(&launch.suite)).collect(),
            loses_state: launches().map(|launch| !TestNgSuiteDependencies::of(launch).is_empty()).collect(),
            places: places.collect(),
            began: Instant::now(),
        }
    }

    pub(super) fn place(&self, suite: usize, id: &str) -> Option<usize> {
        self.places.get(&(suite, id)).copied()
    }

    pub(super) fn suite_of(&self, test: usize) -> &'a Suite {
        &self.inventory.suites[self.inventory.tests[test].suite]
    }

    /// The suite's tests that this run takes to be part of the build.
    pub(super) fn tests_of(&self, suite: usize) -> impl Iterator<Item = usize> {
        let tests = &self.inventory.tests;
        let (start, end) = (
            tests.partition_point(|test| test.suite < suite),
            tests.partition_point(|test| test.suite <= suite),
        );
        (start..end).filter(|&test| !self.is_excluded(test))
    }

    pub(super) fn is_excluded(&self, test: usize) -> bool {
        self.options.selection.excludes_by_tag(&self.inventory.tests[test])
    }

    /// The tests of one suite, with the rest of their classes.
    pub(super) fn with_classes(&self, tests: &Tests) -> Tests {
        self.with_groups(tests, |_| true)
    }

    /// The tests of one suite, with the rest of each group that only runs whole.
    pub(super) fn with_whole_groups(&self, tests: &Tests) -> Tests {
        self.with_groups(tests, |cohesion| cohesion == Cohesion::Whole)
    }

    fn with_groups(&self, tests: &Tests, is_taken: fn(Cohesion) -> bool) -> Tests {
        let slots = &self.plan.slots;
        let taken = tests.iter().map(|&test| slots[test]).filter(|slot| is_taken(slot.cohesion));
        let groups: FxHashSet<usize> = taken.map(|slot| slot.group).collect();
        let mut all = tests.clone();
        if let Some(&first) = tests.first() {
            all.extend(self.tests_of(slots[first].suite).filter(|&test| groups.contains(&slots[test].group)));
        }
        all
    }

    /// The expected time of running these tests together.
    pub(super) fn seconds<'t>(&self, tests: impl IntoIterator<Item = &'t usize>) -> f64 {
        let tests: Vec<usize> = tests.into_iter().copied().collect();
        let (mut seconds, mut groups) =
            (self.plan.starts.seconds(tests.iter().copied()), FxHashSet::default());
        for slot in tests.iter().map(|&test| &self.plan.slots[test]) {
            seconds += slot.seconds;
            if groups.insert(slot.group) {
                seconds += slot.setup_seconds;
            }
        }
        seconds
    }

    /// A job that runs these tests of one suite whatever the clock says.
    pub(super) fn job(&self, suite: usize, tests: &Tests) -> Job {
        Job { suite, tests: tests.iter().copied().collect(), seconds: self.seconds(tests), required: true }
    }

    /// What is left of the budget, if there is one.
    pub(super) fn seconds_left(&self) -> Option<f64> {
        let budget: Duration = self.options.selection.budget?.into();
        Some(budget.saturating_sub(self.began.elapsed()).as_secs_f64())
    }

    /// Whether only the build tool can run these tests of one suite in one JVM.
    pub(super) fn cannot_share_a_jvm(&self, tests: &[usize]) -> bool {
        let Some(first) = tests.first().map(|&test| &self.inventory.tests[test]) else { return false };
        self.loses_state[first.suite]
            && tests.iter().any(|&test| self.inventory.tests[test].roots[0] != first.roots[0])
    }

    pub(super) fn limits(&self, suite: usize) -> Limits {
        Limits { test: self.run.timeout, suite: self.rules[suite].time_limit }
    }

    /// How long each of these tests may compute without a pause. None is cut short outside `watch`.
    pub(super) fn busy_limits<'t>(
        &self,
        tests: impl IntoIterator<Item = &'t usize>,
        patience: u32,
    ) -> HashMap<String, Duration> {
        let applies = self.follows_a_save && self.run.timeout.is_none();
        let limit = |&test: &usize| {
            let found = &self.inventory.tests[test];
            Some((found.id.clone(), patience * busy_limit(self.suite_of(test), found)?))
        };
        tests.into_iter().filter(|_| applies).filter_map(limit).collect()
    }

    pub(super) fn confirms(&self) -> bool {
        !self.options.no_confirm && self.run.workspace.config.confirm != Some(false)
    }
}
