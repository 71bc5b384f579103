//! The odds that each test fails if one change is faulty.

use super::RiskModel;
use super::names::{Subject, simple_name};
use super::same_coverage::SameCoverageGroups;
use crate::{Candidate, Evidence, Standing};

/// The odds for a change that touches every test alike.
const BLANKET_ODDS: f64 = 0.001;

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) change: usize,
    pub(super) odds: f64,
}

/// A clean test has no links. `resemblance` is each test's factor for its likeness to past failures.
pub(super) fn of_each_test(
    evidence: &Evidence,
    model: &RiskModel,
    same_coverage: &SameCoverageGroups,
    resemblance: &[f64],
) -> Vec<Vec<Link>> {
    let subjects: Vec<Subject> = evidence.changes.iter().map(Subject::of).collect();
    let weigh = |(index, test): (usize, &Candidate)| {
        if test.standing == Standing::Clean {
            return Vec::new();
        }
        let all_calls = test.calls.iter().map(|&(_, count)| f64::from(count)).sum::<f64>().max(1.0);
        let (class, name) = (simple_name(&test.class), test.name.to_lowercase());
        let distinctness = same_coverage.count(index).powf(-model.crowding_power);
        let link = |&change: &u32| {
            let change = change as usize;
            let subject = &subjects[change];
            let calls = f64::from(test.calls_to(evidence.changes[change].node).max(1));
            let namesake = if subject.names_class(class) { model.namesake } else { 1.0 };
            let words = model.name_words.powf(subject.share_of_words_in(&name));
            Link {
                change,
                odds: (calls / all_calls).powf(model.share_power) * namesake * words * distinctness,
            }
        };
        test.changes.iter().map(link).collect()
    };
    let mut links: Vec<Vec<Link>> = evidence.tests.iter().enumerate().map(weigh).collect();

    // A fault is caught by a few tests, however many reach it.
    let mut crowds = vec![0.0; evidence.changes.len()];
    for link in links.iter().flatten() {
        crowds[link.change] += link.odds;
    }
    let scales: Vec<f64> =
        crowds.iter().map(|crowd| model.odds * crowd.powf(-model.crowding_power)).collect();
    let blanket = blanket_changes(evidence);
    for (links, resemblance) in links.iter_mut().zip(resemblance) {
        for Link { change, odds } in links {
            *odds = if blanket[*change] { BLANKET_ODDS * resemblance } else { *odds * scales[*change] };
        }
    }
    links
}

/// Which changes, such as a new JDK, say nothing about one test at risk against another.
fn blanket_changes(evidence: &Evidence) -> Vec<bool> {
    let at_risk = || evidence.tests.iter().filter(|test| test.standing == Standing::Pending);
    let mut dependants = vec![0; evidence.changes.len()];
    for &change in at_risk().flat_map(|test| &test.changes) {
        dependants[change as usize] += 1;
    }
    let all = at_risk().count();
    evidence
        .changes
        .iter()
        .zip(dependants)
        .map(|(change, count)| change.class.is_empty() && count == all)
        .collect()
}
