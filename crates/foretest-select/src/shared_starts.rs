//! Work that a JVM does once for many test classes, such as starting a Spring context.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Slot;

/// What each test needs started, and how long each start takes.
#[derive(Clone, Debug, Default)]
pub struct SharedStarts {
    seconds: Vec<f64>,
    /// By test, as indexes into `seconds`.
    needs: FxHashMap<usize, Vec<usize>>,
}

/// The starts that a JVM has behind it.
pub(crate) type Started = FxHashSet<usize>;

impl SharedStarts {
    /// Adds a start, and gives its number.
    pub fn add(&mut self, seconds: f64) -> usize {
        self.seconds.push(seconds);
        self.seconds.len() - 1
    }

    /// Says that a test needs these starts.
    pub fn require(&mut self, test: usize, starts: Vec<usize>) {
        self.needs.insert(test, starts);
    }

    /// The time of the starts that these tests need, each counted once.
    pub fn seconds(&self, tests: impl IntoIterator<Item = usize>) -> f64 {
        self.seconds_beyond(tests, &Started::default())
    }

    /// Has the tests that need the same starts follow the best of them.
    pub fn keep_together(&self, order: &mut [Slot]) {
        let mut first_places: FxHashMap<&[usize], usize> = FxHashMap::default();
        let mut places = FxHashMap::default();
        for (place, slot) in order.iter().enumerate() {
            let first = self.needs.get(&slot.test).map(|starts| *first_places.entry(starts).or_insert(place));
            places.insert(slot.test, first.unwrap_or(place));
        }
        order.sort_by_key(|slot| places[&slot.test]);
    }

    pub(crate) fn seconds_beyond(&self, tests: impl IntoIterator<Item = usize>, started: &Started) -> f64 {
        let mut needed = Started::default();
        self.start(tests, &mut needed);
        let mut missing = Vec::from_iter(needed.difference(started));
        // Machines that share a plan must add in the same order.
        missing.sort_unstable();
        missing.into_iter().fold(0.0, |sum, &start| sum + self.seconds[start])
    }

    pub(crate) fn start(&self, tests: impl IntoIterator<Item = usize>, started: &mut Started) {
        if !self.needs.is_empty() {
            started.extend(tests.into_iter().filter_map(|test| self.needs.get(&test)).flatten());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Shard, within_budget_with};

    /// Six tests of a second each, in classes of their own. The even ones need one context, the odd ones another.
    fn plan() -> (Vec<Slot>, SharedStarts) {
        let mut starts = SharedStarts::default();
        let contexts = [starts.add(10.0), starts.add(10.0)];
        (0..6).for_each(|test| starts.require(test, vec![contexts[test % 2]]));
        ((0..6).map(|test| Slot { test, group: test, seconds: 1.0, ..Slot::default() }).collect(), starts)
    }

    fn tests(slots: &[Slot]) -> Vec<usize> {
        slots.iter().map(|slot| slot.test).collect()
    }

    #[test]
    fn a_start_is_paid_once_and_its_tests_follow_each_other() {
        let (mut order, starts) = plan();
        assert_eq!(starts.seconds([0, 2, 4]), 10.0);
        starts.keep_together(&mut order);
        assert_eq!(tests(&order), [0, 2, 4, 1, 3, 5]);
    }

    #[test]
    fn a_budget_pays_for_a_start() {
        let (order, starts) = plan();
        assert_eq!(tests(&within_budget_with(&order, 14.0, &starts)), [0, 2, 4]);
        assert_eq!(tests(&within_budget_with(&order, 5.0, &starts)), [0; 0]);
    }

    #[test]
    fn shards_do_not_all_start_every_context() {
        let (mut order, starts) = plan();
        order[2].seconds = 2.0;
        let part = |shard: &str| tests(&shard.parse::<Shard>().unwrap().part_with(&order, &starts));
        assert_eq!([part("1/2"), part("2/2")], [[0, 2, 4], [1, 3, 5]]);
    }
}
