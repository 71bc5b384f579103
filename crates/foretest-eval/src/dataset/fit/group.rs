//! A project's cases, made ready to be scored under many constants.

use std::collections::BTreeSet;

use foretest_bn::{Constants, Experience, Forecast, Ranker, Standing};
use rayon::prelude::*;

use crate::dataset::forecasts::{Calibration, Stop};
use crate::dataset::orders::Order;
use crate::dataset::outcomes::Outcomes;
use crate::dataset::pre_run_features::PreRunFeatures;
use crate::dataset::replay::CaseReplay;
use crate::dataset::{Changes, Dataset, Score, Strategy, seeded};

/// The search takes only this many of a group's cases, to be quick. The margin takes all.
const CASES_IN_SEARCH: usize = 120;

/// The real bugs of one project, or its seeded faults, with noisy changes.
pub struct Group {
    /// The project.
    pub project: String,
    /// Whether the faults are seeded.
    pub is_seeded: bool,
    samples: Vec<Sample>,
}

/// How some constants do on a [`Group`].
#[derive(Debug)]
pub struct Figures {
    /// How many faults there are.
    pub cases: usize,
    /// The lead over `method-selection`.
    pub lead: f64,
    /// For each confidence asked for: the faults caught, and the mean share of the time at risk.
    pub stops: Vec<(usize, f64)>,
    /// The tests' chances of failure, beside what happened.
    pub calibration: Calibration,
}

/// A case, with all that no constant changes worked out once.
struct Sample {
    forecast: Forecast,
    /// Only the tests at risk are left to place.
    ranker: Ranker,
    at_risk: Vec<usize>,
    outcomes: Outcomes,
    baseline: Score,
}

impl Dataset {
    /// Every fault that a test catches.
    #[doc(hidden)]
    pub fn groups(&self) -> Vec<Group> {
        let mut groups = Vec::new();
        for project in self.versions.iter().map(|version| &version.project).collect::<BTreeSet<_>>() {
            let (mut real, mut seeded) = (Vec::new(), Vec::new());
            for version in self.versions.iter().filter(|version| version.project == *project) {
                real.extend(Sample::of(&self.real_bug(version, Changes::Noisy)));
                for fault in seeded::faults(version, Changes::Noisy, usize::MAX) {
                    let features =
                        PreRunFeatures::new(&fault.name, &version.suite, &fault.changed, fault.history);
                    seeded.extend(Sample::of(&CaseReplay { project, features, outcomes: &fault.outcomes }));
                }
            }
            for (is_seeded, samples) in [(false, real), (true, seeded)] {
                if !samples.is_empty() {
                    groups.push(Group { project: project.clone(), is_seeded, samples });
                }
            }
        }
        groups
    }
}

impl Group {
    /// Scores constants as `foretest eval` does, but counts only faults that a test at risk catches in the lead.
    pub fn figures(&self, constants: Constants, confidences: &[f64]) -> Figures {
        let (mut leads, mut stops) = (Vec::new(), vec![(0, 0.0); confidences.len()]);
        let mut calibration = Calibration::default();
        for sample in &self.samples {
            let forecast = sample.forecast.with(constants);
            let score = sample.first_failure(&forecast).map(|(score, _)| score);
            leads.extend(score.map(|score| sample.log_lead(score)));
            calibration.merge(&sample.outcomes.calibration(&forecast, &sample.at_risk));
            let order = sample.order(&forecast).while_all_pass();
            for ((caught, time), &confidence) in stops.iter_mut().zip(confidences) {
                let stop = Stop::of(&order, &forecast, confidence, &sample.outcomes, &sample.at_risk);
                *caught += usize::from(score.is_some_and(|score| score.rank <= stop.tests));
                *time += stop.time_share / self.samples.len() as f64;
            }
        }
        let lead = (leads.iter().sum::<f64>() / leads.len() as f64).exp();
        Figures { cases: self.samples.len(), lead, stops, calibration }
    }

    /// For each case, the chance of a miss just before its first failure.
    pub(super) fn misses_at_failure(&self, constants: Constants) -> impl Iterator<Item = f64> {
        self.samples
            .iter()
            .filter_map(move |sample| Some(sample.first_failure(&sample.forecast.with(constants))?.1[0]))
    }

    /// The negative log likelihood of a failing test, if it were the only one.
    pub(super) fn misfit_of_shares(&self, constants: Constants) -> f64 {
        let subtle =
            Constants { moderate_odds: f64::NEG_INFINITY, obvious_odds: f64::NEG_INFINITY, ..constants };
        let of_sample = |sample: &Sample| {
            let forecast = sample.forecast.with(subtle);
            let findings = sample.outcomes.findings(&sample.at_risk);
            let failing =
                findings.iter().filter(|&&(test, fails)| fails && forecast.own_risk(test).is_none());
            let logs: Vec<f64> =
                failing.map(|&(test, _)| forecast.probability_if_broken(test).ln()).collect();
            // A fault that most tests catch says little about any of them.
            let weight = (logs.len() as f64).sqrt().recip();
            (!logs.is_empty()).then(|| (weight, -weight * logs.iter().sum::<f64>() / logs.len() as f64))
        };
        let scored: Vec<(f64, f64)> = self.searched().par_iter().filter_map(of_sample).collect();
        let weights: f64 = scored.iter().map(|(weight, _)| weight).sum();
        scored.iter().map(|(_, misfit)| misfit).sum::<f64>() / weights.max(f64::MIN_POSITIVE)
    }

    fn searched(&self) -> &[Sample] {
        &self.samples[..self.samples.len().min(CASES_IN_SEARCH)]
    }

    /// Three logarithms: of the lead, of the chance given to the first failure's place, and of the log loss.
    pub(super) fn misfit_of_order(&self, constants: Constants) -> f64 {
        let of_sample = |sample: &Sample| {
            let forecast = sample.forecast.with(constants);
            let (score, [before, after]) = sample.first_failure(&forecast)?;
            let misfit = -sample.log_lead(score) - 0.5 * (before - after).max(f64::EPSILON).ln();
            Some((misfit, sample.outcomes.calibration(&forecast, &sample.at_risk)))
        };
        let scored: Vec<(f64, Calibration)> = self.searched().par_iter().filter_map(of_sample).collect();
        let mut all = Calibration::default();
        for (_, calibration) in &scored {
            all.merge(calibration);
        }
        let mean = scored.iter().map(|(misfit, _)| misfit).sum::<f64>() / scored.len().max(1) as f64;
        mean + 0.5 * all.log_loss().map_or(0.0, f64::ln)
    }
}

impl Sample {
    fn of(case: &CaseReplay<'_>) -> Option<Self> {
        let forecast = case.forecast(&Experience::default());
        let baseline =
            case.outcomes.replay(Strategy::MethodSelection.order(&case.features, &forecast), false).1?;
        let mut ranker = case.features.risk_network();
        let known = case.features.known_failures();
        for (index, test) in case.features.evidence.tests.iter().enumerate() {
            if test.standing == Standing::Clean || known.contains(&index) {
                ranker.place(index);
            }
        }
        Some(Self { forecast, ranker, at_risk: case.at_risk(), outcomes: case.outcomes.clone(), baseline })
    }

    fn order(&self, forecast: &Forecast) -> Order {
        Order::ranked(self.ranker.clone().following(forecast), Vec::new())
    }

    /// With the chance of a miss just before it and just after it.
    fn first_failure(&self, forecast: &Forecast) -> Option<(Score, [f64; 2])> {
        let (order, score) = self.outcomes.replay(self.order(forecast), false);
        let (mut progress, mut before) = (forecast.progress(), 1.0);
        for test in order {
            before = progress.miss();
            progress.pass(test);
        }
        Some((score?, [before, progress.miss()]))
    }

    fn log_lead(&self, score: Score) -> f64 {
        let in_rank = self.baseline.rank as f64 / score.rank as f64;
        (in_rank * self.baseline.time_share / score.time_share).ln() / 2.0
    }
}
