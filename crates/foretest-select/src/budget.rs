//! Fits a plan into a time limit.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::shared_starts::Started;
use crate::{Cohesion, SharedStarts, Slot};

/// Keeps the required tests, and then each test in turn that still fits into `seconds`.
pub fn within_budget(order: &[Slot], seconds: f64) -> Vec<Slot> {
    within_budget_with(order, seconds, &SharedStarts::default())
}

/// [`within_budget`], where the first test to need a start pays for it.
pub fn within_budget_with(order: &[Slot], seconds: f64, starts: &SharedStarts) -> Vec<Slot> {
    let mut started = Started::default();
    let mut whole_groups: FxHashMap<usize, f64> = FxHashMap::default();
    for slot in order.iter().filter(|slot| slot.cohesion == Cohesion::Whole) {
        *whole_groups.entry(slot.group).or_default() += slot.seconds;
    }
    let mut begun_groups = FxHashSet::default();
    let mut kept = FxHashSet::default();
    let mut left = seconds;
    let (required, optional): (Vec<&Slot>, Vec<&Slot>) = order.iter().partition(|slot| slot.required);
    for slot in required.into_iter().chain(optional) {
        let begun = begun_groups.contains(&slot.group);
        let paid_for = begun && slot.cohesion == Cohesion::Whole;
        let cost = match (begun, whole_groups.get(&slot.group)) {
            (true, Some(_)) => 0.0,
            (true, None) => slot.seconds,
            (false, whole) => slot.setup_seconds + whole.unwrap_or(&slot.seconds),
        };
        let cost = cost + starts.seconds_beyond([slot.test], &started);
        if slot.required || paid_for || cost <= left {
            starts.start([slot.test], &mut started);
            left -= cost;
            begun_groups.insert(slot.group);
            kept.insert(slot.test);
        }
    }
    order.iter().filter(|slot| kept.contains(&slot.test)).copied().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::slot::arbitrary_slots;

    #[test]
    fn a_slow_test_does_not_block_the_quick_ones_behind_it() {
        let slot = |test, seconds| Slot { test, group: test, seconds, ..Slot::default() };
        let kept = within_budget(&[slot(0, 1.0), slot(1, 9.0), slot(2, 1.0), slot(3, 1.0)], 2.5);
        assert_eq!(kept.iter().map(|slot| slot.test).collect::<Vec<_>>(), [0, 2]);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn only_required_tests_overrun_and_whole_groups_stay_whole(order in arbitrary_slots(), limit in 0.0..50.0) {
            let kept = within_budget(&order, limit);
            for slot in &order {
                let tied = slot.cohesion == Cohesion::Whole && kept.iter().any(|k| k.group == slot.group);
                prop_assert!(kept.contains(slot) || !(slot.required || tied));
            }
            let optional: Vec<_> = order.iter().map(|&slot| Slot { required: false, ..slot }).collect();
            let spent: f64 = within_budget(&optional, limit).iter().map(|slot| slot.seconds).sum();
            prop_assert!(spent <= limit + 1e-9);
        }
    }
}
