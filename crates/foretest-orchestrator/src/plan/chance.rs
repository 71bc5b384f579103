//! Puts a test's chance of failure into words.

use foretest_bn::Past;
use serde::{Deserialize, Serialize};

use super::Plan;

/// The changes that are named. The rest are summed.
const CAUSES_NAMED: usize = 5;

/// How likely a test is to fail, and why.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chance {
    /// From 0 to 1.
    pub probability: f64,
    /// The steps through the network that give it.
    pub probability_reasons: Vec<String>,
}

impl Plan {
    pub(crate) fn probability(&self, test: usize) -> f64 {
        self.forecast.probability(test)
    }

    pub(super) fn chance(&self, test: usize) -> Chance {
        let reason = match self.forecast.own_risk(test) {
            Some(Past::Failed) => "that is how often a test that failed fails again",
            Some(Past::Known) => "that is how often a known failure fails again",
            Some(_) => {
                "that is how often a test fails that is new, was edited, or has no change to explain its risk"
            }
            None => {
                return Chance { probability: self.probability(test), probability_reasons: self.steps(test) };
            }
        };
        Chance { probability: self.probability(test), probability_reasons: vec![reason.to_owned()] }
    }

    fn steps(&self, test: usize) -> Vec<String> {
        let (forecast, experience) = (&self.forecast, self.forecast.experience());
        let mut causes: Vec<(usize, f64)> = forecast.causes(test).collect();
        if causes.is_empty() {
            return Vec::new();
        }
        causes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let basis = match experience.runs() {
            0 => "an assumption, until runs here show otherwise".to_owned(),
            runs => format!("runs learnt from: {runs}"),
        };
        let mut steps =
            vec![format!("{} that a change breaks any test ({basis})", percent(experience.breakage_rate()))];
        for &(change, chance) in causes.iter().take(CAUSES_NAMED) {
            let (input, fault) = (&self.grounds.changed[change].0, forecast.fault_chance(change));
            steps.push(format!(
                "then {} that the fault is in {input}, and {} that this test catches it there",
                percent(fault),
                percent(chance / fault)
            ));
        }
        if causes.len() > CAUSES_NAMED {
            let rest = causes[CAUSES_NAMED..].iter().map(|(_, chance)| chance).sum();
            steps.push(format!("then {} that it catches a fault in its other changes", percent(rest)));
        }
        if experience.faults() > 0 {
            steps.push(format!(
                "its class counts {:.2} times as much as at first (real and planted faults learnt from: {})",
                forecast.factor(test),
                experience.faults()
            ));
            steps.push(format!(
                "those faults failed {:.2} times as many tests as predicted, which multiplies the odds",
                experience.spread()
            ));
        }
        steps
    }
}

fn percent(chance: f64) -> String {
    if chance > 0.0 && chance < 0.001 { "under 0.1%".to_owned() } else { format!("{:.1}%", 100.0 * chance) }
}
