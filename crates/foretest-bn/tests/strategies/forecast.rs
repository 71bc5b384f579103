use foretest_bn::{
    Background, Candidate, Change, Constants, Evidence, Experience, Forecast, Lesson, Ranker, RiskModel,
    Standing,
};
use proptest::prelude::*;

use crate::ranker::{any_candidate, evidence, test};

/// Tests of one changed method that differ only in their class.
fn alike(count: u32) -> Evidence {
    evidence(
        (0..count).map(|other| test(&format!("T{other}"), 1.0, &[(0, 1), (10 + other, 1)], &[0])).collect(),
    )
}

fn forecast(evidence: &Evidence, lessons: &[Lesson]) -> Forecast {
    let mut experience = Experience::default();
    for lesson in lessons {
        experience.learn(lesson);
    }
    Forecast::new(evidence, &Background::of(evidence), experience)
}

fn lesson(evidence: &Evidence, failing: Option<usize>) -> Lesson {
    let outcomes: Vec<_> = (0..evidence.tests.len()).map(|test| (test, Some(test) == failing)).collect();
    forecast(evidence, &[]).lesson(evidence, &outcomes)
}

fn needed(evidence: &Evidence, lessons: &[Lesson], confidence: f64) -> usize {
    forecast(evidence, lessons).tests_needed(&Vec::from_iter(0..evidence.tests.len()), confidence)
}

#[test]
fn the_chances_follow_the_documented_formula() {
    let constants = Constants {
        moderate_odds: 0.0,
        obvious_odds: 2_f64.ln(),
        moderate_visibility: 8_f64.ln(),
        margin: 3_f64.ln(),
        ..Constants::FITTED
    };
    let forecast = forecast(&alike(4), &[]).with(constants);
    let caught = |visibility: f64| (1.0 - (-visibility / 4.0).exp()) / (1.0 - (-visibility).exp());
    let expected = 0.25 * caught(0.001) + 0.25 * caught(8.0) + 0.5 * caught(12.0);
    assert!((forecast.probability(0) - 0.5 * expected).abs() < 1e-9);
    let mut progress = forecast.progress();
    progress.pass(0);
    assert!((progress.confidence() - expected / (expected + 3.0 * (1.0 - expected))).abs() < 1e-9);
    assert_eq!(needed(&alike(100), &[], 1.0), 100);
}

#[test]
fn a_jar_is_taken_at_its_worst_and_many_edits_do_not_hide_it() {
    let mut jar = alike(100);
    jar.changes[0] = Change::default();
    assert!(needed(&jar, &[], 0.949) >= 95 && forecast(&jar, &[]).has_unmeasured_changes());
    jar.changes.extend(vec![jar.changes[1].clone(); 50]);
    jar.tests[0].changes = (0..52).collect();
    assert_eq!(forecast(&jar, &[]).fault_chance(0), 0.5);
}

#[test]
fn an_edited_test_must_run_and_makes_the_run_no_surer() {
    let mut evidence = alike(3);
    evidence.tests[0] = Candidate { standing: Standing::Urgent, ..test("Edited", 1.0, &[], &[1]) };
    let forecast = forecast(&evidence, &[]);
    for passed in [&[0][..], &[1, 2]] {
        let mut progress = forecast.progress();
        passed.iter().for_each(|&test| progress.pass(test));
        assert!(progress.confidence().abs() < 1e-12, "{passed:?}");
    }
}

#[test]
fn green_runs_lower_every_chance_and_planted_faults_do_not_raise_the_rate() {
    let evidence = alike(4);
    let rate = |lessons: &[Lesson]| forecast(&evidence, lessons).experience().breakage_rate();
    assert_eq!(rate(&vec![lesson(&evidence, None); 6]), 0.2);
    assert_eq!(rate(&[lesson(&evidence, Some(0))]), 0.6);
    assert_eq!(rate(&[lesson(&evidence, Some(0)).of_planted_fault()]), 0.5);
}

#[test]
fn a_class_that_catches_faults_gains_and_late_failures_make_a_run_go_further() {
    let evidence = alike(100);
    let learnt = forecast(&evidence, &[lesson(&evidence, Some(7))]);
    assert!(learnt.probability(7) > 1.5 * learnt.probability(8));
    let early: Vec<_> = (0..3).map(|test| lesson(&evidence, Some(test))).collect();
    let late: Vec<_> = (97..100).map(|test| lesson(&evidence, Some(test))).collect();
    let at_first = needed(&evidence, &[], 0.95);
    assert!(needed(&evidence, &early, 0.95) + 1 >= at_first);
    assert!(at_first < 97 && needed(&evidence, &late, 0.95) > 97);

    let mut ranker = Ranker::risk_with(&evidence, &RiskModel::TUNED).following(&learnt);
    assert_eq!(ranker.next(), Some(7));
}

#[test]
fn faults_that_fail_one_test_each_lower_the_chances_to_that() {
    let evidence = alike(50);
    let expected_failures = |lessons: &[Lesson]| {
        let forecast = forecast(&evidence, lessons);
        (0..50).map(|test| forecast.probability_if_broken(test)).sum::<f64>()
    };
    let lessons: Vec<_> = (0..200).map(|fault| lesson(&evidence, Some(fault % 50))).collect();
    assert!(expected_failures(&[]) > 3.0);
    assert!((expected_failures(&lessons) - 1.0).abs() < 0.5, "{}", expected_failures(&lessons));
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn confidence_grows_to_one_and_only_tests_at_risk_can_fail(tests in prop::collection::vec(any_candidate(), 1..20)) {
        let evidence = evidence(tests);
        let forecast = forecast(&evidence, &[lesson(&evidence, Some(0))]);
        let mut progress = forecast.progress();
        for (index, test) in evidence.tests.iter().enumerate() {
            prop_assert!(forecast.probability(index) <= 1.0);
            prop_assert_eq!(forecast.probability(index) > 0.0, test.standing != Standing::Clean);
            let before = progress.confidence();
            prop_assert!(before < 1.0 || test.standing == Standing::Clean);
            progress.pass(index);
            prop_assert!(progress.confidence() >= before);
        }
        prop_assert_eq!(progress.confidence(), 1.0);
    }
}
