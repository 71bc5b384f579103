//! One run's predictions beside its outcomes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Forecast;
use crate::{Evidence, Past};

/// What one run, or one planted fault, can teach. Stores hold these, so the fields stay as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// Whether the change broke a test. `None` if the run ended too soon to tell, or the fault was planted.
    pub(super) broke: Option<bool>,
    /// For untried, failed and known tests: the share of them that failed.
    pub(super) own_risks: [Option<f32>; 3],
    /// The network's chance of a miss just before the first failure, in the planned order.
    pub(super) miss_at_failure: Option<f32>,
    /// How many failed tests were predicted, and how many there were. `None` if too few tests ran to tell.
    pub(super) failures: Option<(f32, u32)>,
    /// For each test class: its predicted share of the failures, and its real one.
    pub(super) classes: Vec<(String, f32, f32)>,
}

/// The order of [`Lesson::own_risks`].
pub(super) const OWN_RISKS: [Past; 3] = [Past::Untried, Past::Failed, Past::Known];

/// A run that has ruled out this much of the risk shows that the change broke nothing.
const CONVINCING: f64 = 0.9;
/// A class with less of both shares than this is left out, which keeps a lesson small.
const LEAST_SHARE: f64 = 0.001;

impl Lesson {
    /// Whether it teaches nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A planted fault says where failures show, and not how often changes break tests.
    #[must_use]
    pub fn of_planted_fault(self) -> Self {
        Self { broke: None, own_risks: [None; 3], ..self }
    }

    /// A shard sees only its part of the order, and of the failures.
    #[must_use]
    pub fn of_shard(self) -> Self {
        Self { broke: None, miss_at_failure: None, failures: None, ..self }
    }

    /// Whether its numbers are in range, which those of an imported one need not be.
    pub(super) fn is_sound(&self) -> bool {
        let shares = self.classes.iter().flat_map(|(_, predicted, real)| [predicted, real]);
        let mut numbers = self.own_risks.iter().flatten().chain(&self.miss_at_failure).chain(shares);
        numbers.all(|number| (0.0..=1.001).contains(number))
            && self.failures.is_none_or(|(predicted, _)| predicted.is_finite() && predicted >= 0.0)
    }
}

impl Forecast {
    /// `outcomes` has each test that ran once, in the planned order, with whether it failed.
    pub fn lesson(&self, evidence: &Evidence, outcomes: &[(usize, bool)]) -> Lesson {
        let failing_share = |past: Past| {
            let alike: Vec<_> =
                outcomes.iter().filter(|(test, _)| self.own_risk(*test) == Some(past)).collect();
            let failed = alike.iter().filter(|(_, failed)| *failed).count();
            (!alike.is_empty()).then(|| failed as f32 / alike.len() as f32)
        };
        let mut lesson = Lesson { own_risks: OWN_RISKS.map(failing_share), ..Lesson::default() };
        let linked: Vec<(usize, bool)> =
            outcomes.iter().copied().filter(|&(test, _)| !self.links_of(test).is_empty()).collect();
        let mut progress = self.progress();
        for &(test, failed) in &linked {
            if failed && lesson.miss_at_failure.is_none() {
                lesson.miss_at_failure = Some(progress.miss() as f32);
            }
            progress.pass(test);
        }
        let is_convincing = !linked.is_empty() && progress.miss() <= 1.0 - CONVINCING;
        let failures = linked.iter().filter(|(_, failed)| *failed).count() as u32;
        if failures == 0 {
            lesson.broke = is_convincing.then_some(false);
            return lesson;
        }
        let predicted: f64 = linked.iter().map(|&(test, _)| self.networks_chance(test)).sum();
        lesson.broke = Some(true);
        lesson.failures = is_convincing.then_some((predicted as f32, failures));
        lesson.classes = self.shares_by_class(evidence, &linked);
        lesson
    }

    /// The built-in model is judged on the changes that the failures point to.
    fn shares_by_class(&self, evidence: &Evidence, outcomes: &[(usize, bool)]) -> Vec<(String, f32, f32)> {
        let failing = || outcomes.iter().filter(|(_, failed)| *failed);
        let mut blame = vec![0.0; evidence.changes.len()];
        for link in failing().flat_map(|&(test, _)| self.links_of(test)) {
            blame[link.part] += self.fault_chance(link.part) * link.built_in_share;
        }
        let predicted = |test: usize| {
            self.links_of(test).iter().map(|link| blame[link.part] * link.built_in_share).sum::<f64>()
        };
        let all: f64 = outcomes.iter().map(|&(test, _)| predicted(test)).sum();
        let failures = failing().count() as f64;
        let mut classes: BTreeMap<&str, (f64, f64)> = BTreeMap::new();
        for &(test, failed) in outcomes {
            let class = classes.entry(&evidence.tests[test].class).or_default();
            class.0 += predicted(test) / all;
            class.1 += if failed { 1.0 / failures } else { 0.0 };
        }
        // A fault that most tests catch says little about any of them.
        let weight = 1.0 / failures.sqrt();
        classes.retain(|_, (predicted, real)| predicted.max(*real) >= LEAST_SHARE);
        let weighed = |(class, (predicted, real)): (&str, (f64, f64))| {
            (class.to_owned(), (weight * predicted) as f32, (weight * real) as f32)
        };
        classes.into_iter().map(weighed).collect()
    }
}
