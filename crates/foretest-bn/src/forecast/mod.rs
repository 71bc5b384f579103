//! The chance that each test fails, and how sure a run is after some tests have passed.
//!
//! The network has four layers: whether the change broke any test, which of its parts holds the
//! fault, how visible that fault is, and whether each test fails. Each test of a part has a share of
//! it, and catches a fault of visibility `v` with the chance `1 - exp(-v * share)`.

mod clues;
mod constants;
mod experience;
mod lesson;
mod progress;

use std::sync::Arc;

pub use constants::Constants;
pub use experience::Experience;
pub use lesson::Lesson;
pub use progress::Progress;

use crate::{Background, Evidence, Past};
use clues::{Clues, Kind};

/// So low that a fault which any test catches is caught by just one.
const SUBTLE_VISIBILITY: f64 = 0.001;
/// What is not code, such as a jar or a file, is assumed to hold at least this much of the risk.
const LEAST_RISK_BESIDE_CODE: f64 = 0.5;

/// One number for a subtle fault, one for a moderate and one for an obvious one.
type ByVisibility = [f64; 3];

/// Tests are named by their index in [`Evidence::tests`]. A clone shares the data.
#[derive(Clone, Debug)]
pub struct Forecast(Arc<Network>);

#[derive(Debug)]
struct Network {
    clues: Arc<Clues>,
    constants: Constants,
    experience: Arc<Experience>,
    /// For each test, what the project's lessons multiply its weights by.
    factors: Arc<[f64]>,
    parts: Vec<Part>,
    links: Vec<Link>,
}

#[derive(Debug)]
struct Part {
    /// That it holds the fault, given that the change broke a test.
    chance: f64,
    /// The same for each visibility, over the chance that any test catches such a fault.
    beliefs: ByVisibility,
}

#[derive(Debug)]
struct Link {
    part: usize,
    /// The test's share of the part, before the project's lessons.
    built_in_share: f64,
    catches: ByVisibility,
}

impl Forecast {
    /// The built-in network, corrected by what the project has shown.
    pub fn new(evidence: &Evidence, background: &Background, experience: Experience) -> Self {
        let factors = evidence.tests.iter().map(|test| experience.factor(&test.class)).collect();
        Self::weigh(Clues::of(evidence, background).into(), Constants::FITTED, experience.into(), factors)
    }

    /// The same with other constants, for fitting them.
    #[must_use]
    pub fn with(&self, constants: Constants) -> Self {
        Self::weigh(self.0.clues.clone(), constants, self.0.experience.clone(), self.0.factors.clone())
    }

    fn weigh(
        clues: Arc<Clues>,
        constants: Constants,
        experience: Arc<Experience>,
        factors: Arc<[f64]>,
    ) -> Self {
        let weights: Vec<f64> = clues.links.iter().map(|link| clues.weight(link, &constants)).collect();
        let (mut built_in, mut corrected) = (vec![0.0; clues.parts.len()], vec![0.0; clues.parts.len()]);
        for (link, weight) in clues.links.iter().zip(&weights) {
            built_in[link.part] += weight;
            corrected[link.part] += weight * factors[link.test];
        }
        let moderate = constants.moderate_visibility.exp();
        let visibilities = |part: usize| [SUBTLE_VISIBILITY, moderate, moderate + clues.parts[part].tests];
        let caught = |visibility: f64| -(-visibility).exp_m1();

        let links = clues.links.iter().zip(&weights).map(|(link, weight)| {
            let share = weight * factors[link.test] / corrected[link.part];
            Link {
                part: link.part,
                built_in_share: weight / built_in[link.part],
                catches: visibilities(link.part).map(|visibility| caught(visibility * share)),
            }
        });
        let parts =
            fault_chances(&clues, &built_in, &constants).into_iter().enumerate().map(|(part, chance)| {
                // Only faults in methods have been measured, so any other is taken at its worst.
                let is_method = clues.parts[part].kind == Kind::Method;
                let levels = if is_method { constants.visibility_chances() } else { [1.0, 0.0, 0.0] };
                let belief = |level: usize| chance * levels[level] / caught(visibilities(part)[level]);
                Part { chance, beliefs: std::array::from_fn(belief) }
            });
        let (links, parts) = (links.collect(), parts.collect());
        Self(Arc::new(Network { clues, constants, experience, factors, parts, links }))
    }

    /// The chance that the test fails.
    pub fn probability(&self, test: usize) -> f64 {
        match self.own_risk(test) {
            Some(past) => self.experience().failure_rate(past),
            None => self.experience().breakage_rate() * self.probability_if_broken(test),
        }
    }

    /// The chance that the change makes the test fail, given that it breaks some test.
    pub fn probability_if_broken(&self, test: usize) -> f64 {
        scale_odds(self.networks_chance(test), self.experience().spread())
    }

    fn networks_chance(&self, test: usize) -> f64 {
        self.causes(test).fold(0.0, |sum, (_, chance)| sum + chance).min(1.0)
    }

    /// For each of the test's changes, by its index: the chance that the fault is there and fails the test.
    pub fn causes(&self, test: usize) -> impl Iterator<Item = (usize, f64)> {
        self.links_of(test).iter().map(|link| (link.part, dot(self.0.parts[link.part].beliefs, link.catches)))
    }

    /// The chance that the fault is in this change, given that there is one.
    pub fn fault_chance(&self, change: usize) -> f64 {
        self.0.parts[change].chance
    }

    /// Whether the change does not explain the test's risk, so that no run is sure of anything without it.
    pub fn must_run(&self, test: usize) -> bool {
        self.own_risk(test).is_some_and(|past| past != Past::Known)
    }

    /// Why the test's chance does not come from the change, if it does not.
    pub fn own_risk(&self, test: usize) -> Option<Past> {
        self.0.clues.tests[test].own_risk
    }

    /// What the project's lessons multiply the test's shares by.
    pub fn factor(&self, test: usize) -> f64 {
        self.0.factors[test]
    }

    /// What the model has learnt.
    pub fn experience(&self) -> &Experience {
        &self.0.experience
    }

    /// Whether some of the risk lies in changes of a kind for which the confidence has not been measured.
    pub fn has_unmeasured_changes(&self) -> bool {
        self.0.clues.parts.iter().any(|part| part.kind != Kind::Method && part.tests > 0.0)
    }

    /// How many tests of `order` must pass for this confidence, beside those that [must run](Self::must_run).
    pub fn tests_needed(&self, order: &[usize], confidence: f64) -> usize {
        let mut progress = self.progress();
        for (needed, &test) in order.iter().enumerate() {
            if progress.confidence_in_the_change() >= confidence {
                return needed;
            }
            progress.pass(test);
        }
        order.len()
    }

    /// Whether the change is in code, about which traces say more than about a jar or a file.
    pub(crate) fn has_changes_in_code(&self) -> bool {
        self.0.clues.parts.iter().any(|part| part.kind != Kind::BesideCode && part.tests > 0.0)
    }

    /// What the order divides a test's chance by.
    pub(crate) fn cost(&self, test: usize) -> f64 {
        let Network { clues, constants, .. } = &*self.0;
        (clues.tests[test].seconds + constants.overhead.exp() * clues.median_seconds).powf(constants.cost)
    }

    fn links_of(&self, test: usize) -> &[Link] {
        &self.0.links[self.0.clues.tests[test].links.clone()]
    }
}

/// They sum to 1, unless no change has a test.
fn fault_chances(clues: &Clues, weights: &[f64], constants: &Constants) -> Vec<f64> {
    let (mut in_code, mut beside_code) = (vec![0.0; weights.len()], vec![0.0; weights.len()]);
    for (index, part) in clues.parts.iter().enumerate().filter(|(_, part)| part.tests > 0.0) {
        match part.kind {
            Kind::BesideCode => beside_code[index] = 1.0,
            _ => in_code[index] = part.suspicion(weights[index], constants),
        }
    }
    let (code, others) = (in_code.iter().sum::<f64>(), beside_code.iter().sum::<f64>());
    let with_tests = clues.parts.iter().filter(|part| part.tests > 0.0).count() as f64;
    let risk_beside = if others > 0.0 { f64::max(others / with_tests, LEAST_RISK_BESIDE_CODE) } else { 0.0 };
    let chance = |(weight, is_beside): (f64, f64)| {
        (1.0 - risk_beside) * weight / code.max(f64::MIN_POSITIVE) + risk_beside * is_beside / others.max(1.0)
    };
    in_code.into_iter().zip(beside_code).map(chance).collect()
}

fn dot(a: ByVisibility, b: ByVisibility) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn scale_odds(chance: f64, factor: f64) -> f64 {
    factor * chance / (factor * chance + (1.0 - chance))
}
