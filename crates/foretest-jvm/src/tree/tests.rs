use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn failure() -> Ending {
    Ending::Failed(Box::default())
}

fn declare(tree: &mut Tree, parent: usize, id: &str) -> usize {
    tree.declare(parent, !id.is_empty(), ["A".into(), id.into(), String::new()])
}

fn pass(tree: &mut Tree, node: usize) {
    tree.start(node, 0, Duration::ZERO);
    tree.end(node, 1, Duration::ZERO);
}

/// The last outcome of each case.
fn outcomes(tree: &Tree) -> HashMap<(&str, usize), &Ending> {
    tree.cases.iter().map(|case| ((case.id.as_str(), case.slot), &case.ending)).collect()
}

#[test]
fn a_failed_class_fails_its_own_tests_and_spares_skipped_ones() {
    let mut tree = Tree::new("A", &["A#a".into(), "A#b".into(), "B#c".into()], true);
    let class = declare(&mut tree, ROOT, "");
    let [a, b, c] =
        [(class, "A#a"), (class, "A#b"), (ROOT, "B#c")].map(|(at, id)| declare(&mut tree, at, id));
    pass(&mut tree, a);
    tree.skip(b, String::new());
    pass(&mut tree, c);
    tree.throw(class, failure());
    tree.settle_all();
    let outcomes = outcomes(&tree);
    assert_eq!(outcomes[&("A#a", 0)], &failure());
    assert_eq!(outcomes[&("A#b", 0)], &Ending::Disabled(String::new()));
    assert_eq!(outcomes[&("B#c", 0)], &Ending::Passed);
}

#[test]
fn a_test_that_nobody_asked_for_fails_no_other() {
    let mut tree = Tree::new("A", &["A#a".into()], false);
    let [a, other] = ["A#a", "A#other"].map(|id| declare(&mut tree, ROOT, id));
    pass(&mut tree, a);
    tree.throw(other, failure());
    pass(&mut tree, other);
    assert_eq!(outcomes(&tree), HashMap::from([(("A#a", 0), &Ending::Passed)]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    /// Whatever the tree, and wherever in it something fails, a run of the whole root is red.
    #[test]
    fn no_failure_is_lost(
        shape in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, 0..3), 1..12),
        guilty in any::<prop::sample::Index>(),
    ) {
        let mut tree = Tree::new("A", &["A#a".into(), "A#b".into()], true);
        let (mut containers, mut nodes) = (vec![ROOT], vec![(ROOT, 0)]);
        for (parent, kind, fate) in shape {
            let node = declare(&mut tree, *parent.get(&containers), ["", "A#a", "A#b", "A#unknown"][kind]);
            containers.extend((kind == 0).then_some(node));
            nodes.push((node, fate));
        }
        let (guilty, _) = *guilty.get(&nodes);
        tree.throw(guilty, failure());
        for &(node, fate) in nodes.iter().rev() {
            match fate {
                0 => pass(&mut tree, node),
                1 => tree.skip(node, String::new()),
                _ => {}
            }
        }
        tree.settle_all();
        prop_assert!(outcomes(&tree).values().any(|ending| **ending == failure()));
    }
}
