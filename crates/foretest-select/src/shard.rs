//! Splits a plan between machines that do not talk to each other.

use std::collections::BTreeMap;
use std::str::FromStr;

use rustc_hash::FxHashSet;

use crate::shared_starts::Started;
use crate::{Cohesion, SharedStarts, Slot};

const MOST_PARTS: usize = 10_000;
/// A group is split once it is more than this share of one part.
const LARGEST_SHARE: f64 = 0.25;
/// What any test costs beyond its recorded time, which also spreads tests that take none.
const SECONDS_PER_TEST: f64 = 0.001;
/// A start counts double when a part is chosen, or every part would come to start every context.
const START_WEIGHT: f64 = 2.0;

/// Part `I` of `N`, written `I/N` with `I` from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    parts: usize,
}

impl Shard {
    /// This shard's tests, in the order given.
    ///
    /// The split goes by the numbers of tests and groups and by their times, never by the order.
    pub fn part_of(self, order: &[Slot]) -> Vec<Slot> {
        self.part_with(order, &SharedStarts::default())
    }

    /// [`Self::part_of`], where each part pays for the starts that its tests need.
    #[doc(hidden)]
    pub fn part_with(self, order: &[Slot], starts: &SharedStarts) -> Vec<Slot> {
        let mut units = self.units(order);
        units.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
        let mut loads = vec![0.0_f64; self.parts];
        let mut started = vec![Started::default(); self.parts];
        let mut ours = FxHashSet::default();
        for unit in units {
            let tests = || unit.iter().map(|slot| slot.test);
            let start_seconds = |part: usize| starts.seconds_beyond(tests(), &started[part]);
            let weight = |part: usize| (part, loads[part] + START_WEIGHT * start_seconds(part));
            let (lightest, _) =
                (0..self.parts).map(weight).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            loads[lightest] += start_seconds(lightest) + cost(&unit);
            starts.start(tests(), &mut started[lightest]);
            if lightest + 1 == self.number {
                ours.extend(unit.iter().map(|slot| slot.test));
            }
        }
        order.iter().filter(|slot| ours.contains(&slot.test)).copied().collect()
    }

    fn units(self, order: &[Slot]) -> Vec<Vec<Slot>> {
        let mut by_number = order.to_vec();
        by_number.sort_by_key(|slot| slot.test);
        let mut groups: BTreeMap<usize, Vec<Slot>> = BTreeMap::new();
        for slot in by_number {
            groups.entry(slot.group).or_default().push(slot);
        }
        let largest =
            groups.values().map(|group| cost(group)).sum::<f64>() / self.parts as f64 * LARGEST_SHARE;
        let mut units = Vec::new();
        for group in groups.into_values() {
            let setup_dominates = 2.0 * group[0].setup_seconds > cost(&group);
            if cost(&group) <= largest || setup_dominates || group[0].cohesion == Cohesion::Whole {
                units.push(group);
            } else {
                units.extend(group.into_iter().map(|slot| vec![slot]));
            }
        }
        units
    }
}

fn cost(unit: &[Slot]) -> f64 {
    unit[0].setup_seconds + unit.iter().map(|slot| slot.seconds + SECONDS_PER_TEST).sum::<f64>()
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
        match numbers {
            Some((number, parts)) if 1 <= number && number <= parts && parts <= MOST_PARTS => {
                Ok(Self { number, parts })
            }
            _ => Err(format!("write I/N, such as 1/4, with I from 1 to N and N at most {MOST_PARTS}")),
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.number, self.parts)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::slot::arbitrary_slots;

    #[test]
    fn shards_count_from_one() {
        assert_eq!("2/4".parse(), Ok(Shard { number: 2, parts: 4 }));
        for wrong in ["0/4", "5/4", "1", "a/b", "1/0", "-1/2", "1/99999"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn one_slow_class_is_spread_over_the_parts() {
        let order: Vec<_> = (0..8).map(|test| Slot { test, seconds: 1.0, ..Slot::default() }).collect();
        for number in 1..=4 {
            assert_eq!(Shard { number, parts: 4 }.part_of(&order).len(), 2);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn parts_are_disjoint_complete_and_independent_of_the_order(order in arbitrary_slots(), parts in 1..6usize) {
            let reversed: Vec<_> = order.iter().rev().copied().collect();
            let mut seen = Vec::new();
            for number in 1..=parts {
                let part = Shard { number, parts }.part_of(if number % 2 == 0 { &order } else { &reversed });
                for slot in order.iter().filter(|slot| slot.cohesion == Cohesion::Whole) {
                    prop_assert_eq!(part.contains(slot), part.iter().any(|ours| ours.group == slot.group));
                }
                seen.extend(part.iter().map(|slot| slot.test));
            }
            seen.sort_unstable();
            prop_assert_eq!(seen, (0..order.len()).collect::<Vec<_>>());
        }
    }
}
