//! Finds the classes whose coverage cannot be merged from separate runs.
//!
//! A static initialiser counts only for the first test to need it, and a lazy getter takes one branch
//! for the first test and another for the rest. So when such a class's coverage moves, the tests that
//! share its work run again together.

use std::collections::{BTreeMap, BTreeSet};

use foretest_core::{Fingerprint, Fingerprinter};
use foretest_store::ClassCoverage;

use super::merged::Merged;

/// One test's coverage.
pub(super) struct Covering<'a> {
    pub(super) test: usize,
    pub(super) id: &'a str,
    pub(super) classes: &'a [ClassCoverage],
    /// Whether it is from this run.
    pub(super) is_fresh: bool,
}

/// For each class, the tests that inherit work in it or use its state.
pub(super) struct SharedWork<'a> {
    sharers: BTreeMap<&'a str, Vec<(&'a Covering<'a>, &'a ClassCoverage)>>,
    now: Merged,
}

/// The tests to run together, and the classes that they do it for.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Rerun {
    pub(super) tests: BTreeSet<usize>,
    pub(super) classes: BTreeSet<String>,
}

impl<'a> SharedWork<'a> {
    /// `tests` are all the tests of a suite.
    pub(super) fn of(tests: &'a [Covering<'a>]) -> Self {
        let mut sharers: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for test in tests {
            for class in test.classes.iter().filter(|class| class.inherits || class.shares_state) {
                sharers.entry(&class.class).or_default().push((test, class));
            }
        }
        Self { sharers, now: Merged::of(tests.iter().flat_map(|test| test.classes)) }
    }

    /// What the next run compares with.
    pub(super) fn total(&self) -> Vec<ClassCoverage> {
        let with_digest =
            |class: &ClassCoverage| ClassCoverage { origin: self.digest(&class.class), ..class.clone() };
        self.now.classes().map(with_digest).collect()
    }

    pub(super) fn rerun_since(&self, before: &Merged) -> Rerun {
        let mut rerun = Rerun::default();
        for (&name, sharers) in &self.sharers {
            let (earlier, content) = (before.versions(name), sharers[0].1.content);
            let has_lost = earlier.iter().any(|class| class.content == content && !self.now.includes(class));
            let has_moved = earlier.first().is_none_or(|class| class.origin != self.digest(name));
            let concerned: Vec<_> =
                sharers.iter().filter(|(_, class)| has_lost || (has_moved && class.shares_state)).collect();
            let ran_together = concerned.windows(2).all(|pair| pair[0].1.origin == pair[1].1.origin);
            // The test that did the work may be gone, however the others ran.
            let is_outdated = has_lost && concerned.iter().any(|(test, _)| !test.is_fresh);
            if is_outdated || !ran_together {
                rerun.tests.extend(concerned.iter().map(|(test, _)| test.test));
                rerun.classes.insert(name.to_owned());
            }
        }
        rerun
    }

    /// Stands for what each user of the class's state covers in it.
    fn digest(&self, class: &str) -> Fingerprint {
        let sharers = self.sharers.get(class).into_iter().flatten().filter(|(_, class)| class.shares_state);
        let sorted: BTreeSet<_> = sharers.map(|(test, class)| (test.id, class.id, &class.probes)).collect();
        let mut digest = Fingerprinter::default();
        for (test, id, probes) in sorted {
            digest.add(test).add_number(id).add(probes);
        }
        digest.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: (bool, bool) = (false, false);
    const INITIALISED: (bool, bool) = (true, false);
    const LAZY: (bool, bool) = (false, true);

    /// Each test has its name, its probes, and the run that measured it. Run 1 is the present one.
    fn rerun(kind: (bool, bool), before: &[(&str, u8, u64)], now: &[(&str, u8, u64)]) -> Vec<usize> {
        let class = |&(_, bits, run): &(&str, u8, u64)| {
            let (inherits, shares_state) = kind;
            let (probes, origin) = (vec![bits], Fingerprint(run));
            [ClassCoverage { probe_count: 8, probes, inherits, shares_state, origin, ..Default::default() }]
        };
        let look = |tests: &[(&str, u8, u64)], earlier: &Merged| {
            let classes: Vec<_> = tests.iter().map(class).collect();
            let covering = |test: usize| Covering {
                test,
                id: tests[test].0,
                classes: &classes[test],
                is_fresh: tests[test].2 == 1,
            };
            let tests: Vec<_> = (0..tests.len()).map(covering).collect();
            let work = SharedWork::of(&tests);
            (Merged::of(&work.total()), work.rerun_since(earlier))
        };
        let (total, _) = look(before, &Merged::default());
        look(now, &total).1.tests.into_iter().collect()
    }

    #[test]
    fn the_heirs_of_an_initialiser_run_when_the_test_that_ran_it_is_gone() {
        let before = [("a", 0b011, 0), ("b", 0b100, 0)];
        assert_eq!(rerun(INITIALISED, &before, &[("b", 0b100, 0)]), [0]);
        assert_eq!(rerun(PLAIN, &before, &[("b", 0b100, 0)]), [0; 0]);
        assert_eq!(rerun(INITIALISED, &before, &[("a", 0b011, 0), ("b", 0b101, 1)]), [0; 0]);
    }

    #[test]
    fn a_new_user_of_lazy_state_runs_with_the_others_once() {
        let both = [("a", 0b01, 0), ("b", 0b01, 1)];
        assert_eq!(rerun(LAZY, &[("a", 0b01, 0)], &both), [0, 1]);
        assert_eq!(rerun(LAZY, &both, &both), [0; 0]);
    }
}
