use foretest_bn::similarity::FailureHistory;
use foretest_bn::{Background, Candidate, Change, Evidence, Ranker, RiskModel, Standing};
use proptest::prelude::*;

fn method(node: u32, class: &str, name: &str) -> Change {
    Change { node, class: class.into(), name: name.into(), instructions: Some(16) }
}

/// A test that depends on the changes whose nodes it calls; a change's node is its index.
pub(crate) fn test(class: &str, seconds: f64, calls: &[(u32, u32)], changes: &[u32]) -> Candidate {
    let standing = if changes.is_empty() { Standing::Clean } else { Standing::Pending };
    Candidate {
        class: class.into(),
        name: "works".into(),
        seconds,
        standing,
        times_failed: 0,
        calls: calls.into(),
        changes: changes.into(),
    }
}

pub(crate) fn evidence(tests: Vec<Candidate>) -> Evidence {
    let changes = vec![method(0, "acme/Cart", "total()J"), method(1, "acme/Tax", "rate()D")];
    Evidence { changes, tests, failures: Vec::new() }
}

fn order(mut ranker: Ranker, failing: &[usize]) -> Vec<usize> {
    let mut order = Vec::new();
    while let Some(test) = ranker.next() {
        ranker.observe(test, failing.contains(&test));
        order.push(test);
    }
    order
}

fn risk_order(tests: Vec<Candidate>) -> Vec<usize> {
    order(Ranker::risk(&evidence(tests)), &[])
}

#[test]
fn the_similarity_papers_example_scores_5_and_3() {
    let failed = vec![(1, 1), (2, 2), (3, 1), (4, 1)];
    let second: Vec<_> = (0..=6).map(|node| (node, 1)).collect();
    let third = [(1, 1), (3, 1), (4, 1), (7, 1), (8, 2)];
    let history = FailureHistory::new([&failed]);
    assert_eq!((history.similarity(&second), history.similarity(&third)), (5.0, 3.0));

    let tests = vec![test("T3", 1.0, &third, &[]), test("T2", 1.0, &second, &[])];
    let ranker = Ranker::sbrm(&Evidence { failures: vec![failed], ..evidence(tests) });
    assert_eq!((ranker.priority(0), ranker.priority(1)), (0.6, 1.0));
    assert_eq!(order(ranker, &[]), [1, 0]);
}

#[test]
fn history_goes_by_times_failed_and_then_the_builds_order() {
    let tests = [0, 1, 0, 4].map(|times_failed| Candidate { times_failed, ..test("T", 1.0, &[], &[0]) });
    let ranker = Ranker::history(&evidence(tests.into()));
    assert_eq!(ranker.priority(1), 0.25);
    assert_eq!(order(ranker, &[]), [3, 1, 0, 2]);
}

#[test]
fn priorities_follow_the_documented_formulas() {
    let evidence = evidence(vec![test("CartTest", 1.0, &[(0, 1), (5, 63)], &[0])]);
    let priority = |model| Ranker::risk_with(&evidence, model).priority(0);
    let chance = |odds: f64| 0.25 * odds / (1.0 + odds);
    assert!((priority(&RiskModel::PLAIN) - chance(0.1 * 10.0 / 8.0)).abs() < 1e-12);
    let weight: f64 = 10.0 / 4.0;
    assert!((priority(&RiskModel::TUNED) - chance(0.5 * weight / weight.cbrt())).abs() < 1e-12);
}

#[test]
fn each_signal_moves_a_test_ahead() {
    let plain = || test("OrderTest", 0.001, &[(0, 1), (5, 9)], &[0]);
    let better = [
        Candidate { class: "acme.CartTest".into(), ..plain() },
        Candidate { name: "addsUpTheTotal".into(), ..plain() },
        Candidate { seconds: 0.0001, ..plain() },
        Candidate { calls: vec![(0, 9), (5, 1)], ..plain() },
        Candidate { calls: vec![(0, 1), (6, 9)], ..plain() },
    ];
    for better in better {
        assert_eq!(risk_order(vec![plain(), plain(), better.clone()])[0], 2, "{better:?}");
    }
}

#[test]
fn a_pass_turns_to_another_change_and_a_failure_stays_with_its_own() {
    let tests = [0, 0, 1, 1].map(|node| test("OrderTest", 1.0, &[(node, 1)], &[node]));
    let ranker = Ranker::risk(&evidence(tests.into()));
    assert_eq!(order(ranker.clone(), &[]), [0, 2, 1, 3]);
    assert_eq!(order(ranker, &[0]), [0, 1, 2, 3]);
}

#[test]
fn a_pass_puts_back_the_tests_with_the_same_coverage() {
    let tests = [5, 5, 6, 6].map(|other| test("OrderTest", 1.0, &[(0, 1), (other, 1)], &[0]));
    assert_eq!(risk_order(tests.into()), [0, 2, 1, 3]);
}

#[test]
fn many_passes_do_not_put_a_very_slow_test_ahead_of_the_quick_ones() {
    let mut tests: Vec<_> =
        (10..210).map(|other| test("CartTest", 0.001, &[(0, 1), (other, 1)], &[0])).collect();
    tests.push(test("OrderTest", 60.0, &[(1, 1), (5, 1000)], &[1]));
    assert_eq!(risk_order(tests).last(), Some(&200));
}

#[test]
fn where_the_change_says_nothing_past_failures_and_speed_decide() {
    let launch = Change { node: 9, ..Change::default() };
    for changes in [&[][..], &[0]] {
        let tests = vec![
            test("A", 0.02, &[(1, 1)], changes),
            test("B", 0.01, &[(2, 500)], changes),
            test("C", 0.03, &[(3, 1)], changes),
        ];
        let evidence = Evidence { changes: vec![launch.clone()], tests, failures: vec![vec![(3, 7)]] };
        assert_eq!(order(Ranker::risk(&evidence), &[]), [2, 1, 0]);
    }
}

#[test]
fn among_clean_tests_a_changed_class_s_namesake_comes_first() {
    assert_eq!(risk_order(vec![test("OrderTest", 0.01, &[], &[]), test("TaxTest", 0.02, &[], &[])]), [1, 0]);
}

#[test]
fn contributions_name_the_likeliest_cause_first() {
    let ranker = Ranker::risk(&evidence(vec![test("TaxTest", 1.0, &[(0, 1), (1, 1)], &[0, 1])]));
    let [(1, tax), (0, cart)] = ranker.contributions(0)[..] else { panic!("{:?}", ranker.contributions(0)) };
    assert!((ranker.priority(0) - (1.0 - (1.0 - tax) * (1.0 - cart))).abs() < 1e-12);
}

#[test]
fn a_test_that_only_inherits_a_change_waits_for_those_that_call_it_and_no_others() {
    let tests = vec![
        test("CartTest", 0.001, &[(5, 1)], &[0]),
        test("OrderTest", 0.1, &[(0, 1)], &[0]),
        test("OrderTest", 9.0, &[(1, 1)], &[1]),
    ];
    assert_eq!(risk_order(tests), [1, 0, 2]);
}

#[test]
fn a_test_that_uses_a_class_runs_its_initialiser_and_so_does_not_wait() {
    let mut evidence = evidence(vec![
        test("CartTest", 0.001, &[(6, 1)], &[0]),
        test("CartTest", 0.002, &[(5, 1)], &[0]),
        test("OrderTest", 9.0, &[(0, 1), (5, 1)], &[0]),
    ]);
    evidence.changes[0].name = "<clinit>()V".into();
    let mut background = Background::of(&evidence);
    background.initialised_by[0] = vec![0, 5];
    assert_eq!(order(Ranker::risk_against(&evidence, &background, &RiskModel::TUNED), &[]), [1, 2, 0]);
}

pub(crate) fn any_candidate() -> impl Strategy<Value = Candidate> {
    let standing = prop::sample::select(&[Standing::Urgent, Standing::Pending, Standing::Clean][..]);
    let seconds = prop_oneof![Just(0.0), 0.0..0.001, 0.0..1e6];
    let calls = prop::collection::btree_map(0..6_u32, prop_oneof![0..9_u32, Just(u32::MAX)], 0..5);
    (standing, seconds, calls, prop::sample::subsequence(vec![0, 1], 0..=2), 0..3_u32, "(Cart|Order|)Test")
        .prop_map(|(standing, seconds, calls, changes, times_failed, class)| {
            let calls = calls.into_iter().collect();
            Candidate { class, name: "total".into(), seconds, standing, times_failed, calls, changes }
        })
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn every_strategy_places_each_test_once_and_urgent_ones_first(
        tests in prop::collection::vec(any_candidate(), 1..20),
        failing in prop::collection::vec(0..20_usize, 0..20),
    ) {
        let failures = tests.iter().take(failing.len() / 4).map(|test| test.calls.clone()).collect();
        let evidence = Evidence { failures, ..evidence(tests) };
        for mut ranker in [Ranker::risk(&evidence), Ranker::sbrm(&evidence), Ranker::history(&evidence)] {
            prop_assert!((0..evidence.tests.len()).all(|test| (0.0..=1.0).contains(&ranker.priority(test))));
            ranker.place(0);
            let mut order = order(ranker, &failing);
            prop_assert!(order.is_sorted_by_key(|&test| evidence.tests[test].standing != Standing::Urgent));
            order.sort_unstable();
            prop_assert_eq!(order, (1..evidence.tests.len()).collect::<Vec<_>>());
        }
    }

    #[test]
    fn risk_is_above_zero_exactly_for_the_tests_at_risk(tests in prop::collection::vec(any_candidate(), 0..20)) {
        let evidence = evidence(tests);
        let ranker = Ranker::risk(&evidence);
        for (index, test) in evidence.tests.iter().enumerate() {
            prop_assert_eq!(ranker.priority(index) > 0.0, test.standing != Standing::Clean);
        }
        prop_assert!(order(ranker, &[]).is_sorted_by_key(|&test| evidence.tests[test].standing));
    }
}
