use proptest::prelude::*;

use super::*;

fn order_of(tests: &[StateUse]) -> BuildOrder {
    let mut order = BuildOrder::default();
    for (uses, name) in tests.iter().zip(1..) {
        let test = order.push(name, 0);
        order.set_uses(test, uses.clone());
    }
    order
}

fn uses(reads: &[u64], writes: &[u64], adds: &[u64]) -> StateUse {
    StateUse { reads: reads.into(), writes: writes.into(), adds: adds.into() }
}

/// What each test finds when these run in one JVM, with every change spelt out in full.
fn values_read(tests: &[StateUse], run: &[usize]) -> BTreeMap<usize, String> {
    let (mut values, mut found) = (BTreeMap::<StateId, String>::new(), BTreeMap::new());
    for &test in run {
        let read: Vec<_> = tests[test].reads.iter().map(|state| values.get(state).cloned()).collect();
        let read = read.into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>().join(",");
        for (state, is_addition) in tests[test].changes() {
            let value = values.entry(state).or_default();
            if !is_addition {
                value.clear();
            }
            value.push_str(&format!("{test}({read})"));
        }
        found.insert(test, read);
    }
    found
}

fn arbitrary_tests() -> impl Strategy<Value = Vec<StateUse>> {
    let states = |most| prop::collection::vec(0..5u64, 0..most);
    let one =
        (states(3), states(2), states(2)).prop_map(|(reads, writes, adds)| StateUse { reads, writes, adds });
    prop::collection::vec(one, 1..9)
}

#[test]
fn a_reader_needs_the_last_writer_and_every_adder_since() {
    let write = uses(&[], &[1], &[]);
    let (add, read) = (uses(&[], &[], &[1]), uses(&[1], &[], &[]));
    let order = order_of(&[write.clone(), write.clone(), add.clone(), add, read, write]);
    assert_eq!(Vec::from_iter(order.with_writers([4], |_| &[])), [1, 2, 3, 4]);
    assert_eq!(Vec::from_iter(order.with_writers([3], |_| &[])), [3]);
    assert_eq!(order.changes_read_by(4), [(3, 1), (2, 1), (1, 1)]);
}

#[test]
fn a_writer_in_another_of_the_build_s_jvms_is_not_needed() {
    let mut order = order_of(&[uses(&[], &[1], &[])]);
    let reader = order.push(9, 1);
    order.set_uses(reader, uses(&[1], &[], &[]));
    assert_eq!(order.stamp(reader), Stamp::UNTOUCHED);
    assert!(order.tied_sets(&[&[0], &[reader]]).is_empty());
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn stamps_agree_exactly_when_a_test_finds_what_it_finds_in_the_build(
        tests in arbitrary_tests(),
        picks in prop::collection::vec(0..9usize, 1..9),
    ) {
        let mut seen = BTreeSet::new();
        let run: Vec<usize> = picks.iter().map(|pick| pick % tests.len()).filter(|&test| seen.insert(test)).collect();
        let in_build = values_read(&tests, &Vec::from_iter(0..tests.len()));
        let (here, mut order, mut jvm) = (values_read(&tests, &run), order_of(&tests), JvmState::default());
        for &test in &run {
            let agrees = jvm.run(order.name(test), &tests[test]) == order.stamp(test);
            prop_assert_eq!(agrees, here[&test] == in_build[&test]);
        }
    }

    #[test]
    fn tied_sets_with_their_writers_find_the_build_s_state_in_any_order(
        tests in arbitrary_tests(),
        picks in prop::collection::vec(0..9usize, 1..4),
    ) {
        let order = order_of(&tests);
        let chosen = Vec::from_iter(order.with_writers(picks.iter().map(|pick| pick % tests.len()), |_| &[]));
        let sets = order.tied_sets(&chosen.chunks(1).collect::<Vec<_>>());
        let free = (0..chosen.len()).rev().filter(|batch| !sets.concat().contains(batch));
        let run: Vec<usize> = sets.iter().rev().flatten().copied().chain(free).map(|batch| chosen[batch]).collect();
        let in_build = values_read(&tests, &Vec::from_iter(0..tests.len()));
        for (test, found) in values_read(&tests, &run) {
            prop_assert_eq!(&found, &in_build[&test]);
        }
    }

    #[test]
    fn learning_in_any_order_gives_the_same_stamps(before in arbitrary_tests(), after in arbitrary_tests()) {
        let count = before.len().min(after.len());
        let (mut learned, mut fresh) = (order_of(&before[..count]), order_of(&after[..count]));
        for test in (0..count).rev() {
            learned.stamp(count - 1);
            learned.set_uses(test, after[test].clone());
        }
        for test in 0..count {
            prop_assert_eq!(learned.stamp(test), fresh.stamp(test));
        }
    }
}
