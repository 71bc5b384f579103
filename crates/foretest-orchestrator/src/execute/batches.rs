//! Turns tests into requests to a JVM, with their time limits.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use foretest_core::Input;
use foretest_jvm::{Batch, Timeouts};
use foretest_store::Fact;

use crate::inventory::{Inventory, Suite, Test};

/// A test has hung once it takes this many times longer than it did before.
const PATIENCE: f64 = 20.0;
/// A test may be the first to start a context that another started for it last time.
const SHORTEST_LIMIT: Duration = Duration::from_secs(60);
const SHORTEST_BUSY_SECONDS: f64 = 3.0;
const LIMIT_WITH_NO_PAST: Duration = Duration::from_secs(15 * 60);

/// The time limits that were set, if any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    /// The user's, for one test.
    pub(crate) test: Option<Duration>,
    /// The build's, for the whole suite.
    pub(crate) suite: Option<Duration>,
}

/// One request for each root class of these tests of one suite, in the build's order, with its root.
pub(crate) fn batches(inventory: &Inventory, tests: &[usize], limits: Limits) -> Vec<(usize, Batch)> {
    let mut by_root: BTreeMap<usize, Vec<&Test>> = BTreeMap::new();
    for &test in BTreeSet::from_iter(tests) {
        let test = &inventory.tests[test];
        for &root in &test.roots {
            by_root.entry(root).or_default().push(test);
        }
    }
    let batch = |(root, tests): (usize, Vec<&Test>)| {
        let suite = &inventory.suites[tests[0].suite];
        let limit = |past: Option<f64>| limits.after(past, suite.slowest_setup);
        let setup = tests.iter().find_map(|test| test.stored.seconds.map(|_| test.stored.setup_seconds));
        let timeouts = Timeouts {
            tests: tests.iter().map(|test| (test.id.clone(), limit(test.stored.seconds))).collect(),
            other: Some(limit(setup)),
        };
        let (whole, ids) = (tests.len() == suite.root_sizes[root], tests.iter().map(|test| test.id.clone()));
        (root, Batch { root: suite.launch.test_classes[root].clone(), tests: ids.collect(), whole, timeouts })
    };
    by_root.into_iter().map(batch).collect()
}

/// After an edit to its code, a test that computes for this long is taken to loop for ever.
pub(super) fn busy_limit(suite: &Suite, test: &Test) -> Option<Duration> {
    let is_method = |fact: &Fact| matches!(fact.input, Input::Method { .. });
    let past = test.stored.seconds.filter(|_| suite.changes_of(test).any(is_method))?;
    // The first request that a context serves loads much that its start did not.
    Duration::try_from_secs_f64((PATIENCE * past).max(SHORTEST_BUSY_SECONDS) + suite.slowest_setup).ok()
}

impl Limits {
    fn after(self, past_seconds: Option<f64>, slowest_setup: f64) -> Duration {
        let own = self.test.unwrap_or_else(|| limit_after(past_seconds, slowest_setup));
        self.suite.map_or(own, |suite| suite.min(own))
    }
}

fn limit_after(past_seconds: Option<f64>, slowest_setup: f64) -> Duration {
    let scaled =
        past_seconds.and_then(|past| Duration::try_from_secs_f64(PATIENCE * (past + slowest_setup)).ok());
    scaled.map_or(LIMIT_WITH_NO_PAST, |limit| limit.max(SHORTEST_LIMIT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_follows_the_past_above_a_floor() {
        assert_eq!(limit_after(Some(0.001), 0.0), SHORTEST_LIMIT);
        assert_eq!(limit_after(Some(8.0), 2.0), Duration::from_secs(200));
        assert_eq!(limit_after(None, 0.0), LIMIT_WITH_NO_PAST);
    }

    #[test]
    fn no_test_gets_longer_than_the_build_gives_its_suite() {
        let (short, long) = (Duration::from_secs(90), Duration::from_secs(3600));
        assert_eq!(Limits { test: None, suite: Some(short) }.after(None, 0.0), short);
        assert_eq!(Limits { test: Some(long), suite: Some(short) }.after(None, 0.0), short);
        assert_eq!(Limits { test: Some(short), suite: Some(long) }.after(None, 0.0), short);
    }
}
