//! The method-level network: changed, faulty, test fails, joined by noisy-OR.

mod links;
mod model;
mod names;
mod same_coverage;

pub use model::RiskModel;
pub(crate) use model::median_seconds;
pub(crate) use names::{Subject, simple_name, top_level_class};
pub(crate) use same_coverage::SameCoverageGroups;

use crate::{Change, Evidence, Standing, similarity};
use links::Link;
use names::ChangedClasses;

/// The chance that the whole change holds a fault.
const FAULT_CHANCE: f64 = 0.5;
/// How much the greatest resemblance to past failures adds, where the change says nothing.
const RESEMBLANCE_FACTOR: f64 = 16.0;
/// The priority of a test at risk that no change explains.
const LEAST_PRIORITY: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(crate) struct RiskNetwork {
    learns_more: bool,
    same_coverage: SameCoverageGroups,
    priors: Vec<f64>,
    beliefs: Vec<Belief>,
    tests: Vec<TestNode>,
}

/// What the results so far say about one change.
#[derive(Clone, Copy, Debug)]
struct Belief {
    faulty: f64,
    /// 1, plus the odds of the tests that passed. If faults vary in how easily they show, as an
    /// exponential distribution, then the fault that those tests missed is this many times subtler.
    subtlety: f64,
}

impl Belief {
    fn detection_chance(self, odds: f64) -> f64 {
        odds / (self.subtlety + odds)
    }
}

#[derive(Clone, Debug)]
struct TestNode {
    links: Vec<Link>,
    cost: f64,
    /// Stands in for the chance of failure when the test has no links.
    suspicion: f64,
    at_risk: bool,
}

impl RiskNetwork {
    pub(crate) fn new(evidence: &Evidence, model: &RiskModel) -> Self {
        let mut resemblance = similarity::resemblance(evidence);
        resemblance.iter_mut().for_each(|cosine| *cosine = 1.0 + RESEMBLANCE_FACTOR * *cosine);
        let mut changed_classes = ChangedClasses::new(&evidence.changes);
        let same_coverage = SameCoverageGroups::among(&evidence.tests);
        let links = links::of_each_test(evidence, model, &same_coverage, &resemblance);
        let costs = model.costs(&evidence.tests);
        let mut tests = Vec::with_capacity(links.len());
        for (index, links) in links.into_iter().enumerate() {
            let test = &evidence.tests[index];
            let namesake = links.is_empty() && changed_classes.has_namesake_of(&test.class);
            let suspicion =
                LEAST_PRIORITY * resemblance[index] * if namesake { model.unlinked_namesake } else { 1.0 };
            tests.push(TestNode {
                links,
                cost: costs[index],
                suspicion,
                at_risk: test.standing != Standing::Clean,
            });
        }
        let priors = priors(&evidence.changes);
        let beliefs = priors.iter().map(|&faulty| Belief { faulty, subtlety: 1.0 }).collect();
        Self { learns_more: model.learns_more, same_coverage, priors, beliefs, tests }
    }

    /// The chance that a test fails, given the results so far.
    pub(crate) fn priority(&self, test: usize) -> f64 {
        let node = &self.tests[test];
        if node.at_risk { self.failure_chance(node).max(LEAST_PRIORITY) } else { 0.0 }
    }

    /// What the order goes by: risk over cost, and less for each test with the same coverage that has passed.
    pub(crate) fn score(&self, test: usize) -> f64 {
        let node = &self.tests[test];
        let risk = if node.links.is_empty() { node.suspicion } else { self.failure_chance(node) };
        risk / (node.cost * self.repetition(test))
    }

    /// 1, plus the tests with the same coverage that have passed.
    pub(crate) fn repetition(&self, test: usize) -> f64 {
        1.0 + self.same_coverage.passes(test)
    }

    pub(crate) fn contributions(&self, test: usize) -> Vec<(usize, f64)> {
        let share = |link: &Link| (link.change, self.priors[link.change] * link.odds / (1.0 + link.odds));
        self.tests[test].links.iter().map(share).collect()
    }

    pub(crate) fn link_count(&self) -> usize {
        self.tests.iter().map(|test| test.links.len()).sum()
    }

    /// Applies Bayes' rule to each parent of the test. Returns whether it has any.
    pub(crate) fn observe(&mut self, test: usize, failed: bool) -> bool {
        let node = &self.tests[test];
        let fails = self.failure_chance(node);
        for link in &node.links {
            let belief = &mut self.beliefs[link.change];
            let detects = belief.detection_chance(link.odds);
            let after_pass = belief.faulty * (1.0 - detects) / (1.0 - belief.faulty * detects);
            if !failed {
                belief.faulty = after_pass;
                belief.subtlety += if self.learns_more { link.odds } else { 0.0 };
            } else if fails > 0.0 {
                belief.faulty =
                    ((belief.faulty - after_pass * (1.0 - fails)) / fails).max(belief.faulty).min(1.0);
            }
        }
        if !failed && self.learns_more {
            self.same_coverage.note_pass(test);
        }
        !node.links.is_empty()
    }

    fn failure_chance(&self, test: &TestNode) -> f64 {
        // Summed this way, tiny chances are not lost to rounding against 1.
        test.links.iter().fold(0.0, |sum, link| {
            let belief = self.beliefs[link.change];
            sum + (1.0 - sum) * belief.faulty * belief.detection_chance(link.odds)
        })
    }
}

/// Shares the chance of a fault out by the root of each method's size.
fn priors(changes: &[Change]) -> Vec<f64> {
    let mut sizes: Vec<u32> = changes.iter().filter_map(|change| change.instructions).collect();
    sizes.sort_unstable();
    let median = sizes.get(sizes.len() / 2).copied().unwrap_or(1);
    let weight = |change: &Change| f64::from(change.instructions.unwrap_or(median).max(1)).sqrt();
    let total: f64 = changes.iter().map(weight).sum();
    changes.iter().map(|change| FAULT_CHANCE * weight(change) / total).collect()
}
