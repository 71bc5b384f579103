//! Scores the chances of failure, and where a run with `--confidence` would stop.

use std::collections::BTreeMap;

use foretest_bn::Forecast;
use serde::Serialize;

use super::outcomes::Outcomes;
use super::{Case, Strategy};

/// The upper ends of the reliability table's rows.
const BINS: [f64; 7] = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0];
/// Keeps the log loss finite.
const LEAST_CHANCE: f64 = 1e-9;

/// What to ask of the forecast.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ForecastOptions {
    /// Finds each order's stop for this confidence.
    pub confidence: Option<f64>,
    /// Whether a case learns from the cases before it, as a project does from its runs.
    pub learns: bool,
    /// Whether `risk` is told only which tests are at risk, as after a library's upgrade.
    pub as_library: bool,
}

/// How the forecast did on one case.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assessment {
    /// Over the tests at risk. It is empty if the bug was not reproduced.
    pub calibration: Calibration,
    /// One for each of the case's replays, if a confidence was given.
    pub stops: Vec<Stop>,
}

/// Where a run would stop if every test passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stop {
    /// How many tests of the order would run.
    pub tests: usize,
    /// Their time, as a share of that of the tests at risk.
    pub time_share: f64,
}

impl Stop {
    /// The outcomes only give the times, once the stop is settled.
    pub(super) fn of(
        order: &[usize],
        forecast: &Forecast,
        confidence: f64,
        outcomes: &Outcomes,
        at_risk: &[usize],
    ) -> Self {
        let required = order.iter().rposition(|&test| forecast.must_run(test)).map_or(0, |place| place + 1);
        let tests = forecast.tests_needed(order, confidence).max(required);
        let (spent, all) = (outcomes.seconds(&order[..tests]), outcomes.seconds(at_risk));
        Self { tests, time_share: if all > 0.0 { spent / all } else { 0.0 } }
    }
}

/// Chances of failure, given that the change broke some test, beside what happened.
#[derive(Clone, Debug, Default)]
pub struct Calibration {
    bins: [Bin; BINS.len()],
    squared_error: f64,
    log_loss: f64,
}

/// A row of the reliability table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bin {
    /// How many tests had such a chance.
    pub tests: usize,
    /// The sum of their chances.
    pub expected: f64,
    /// How many of them failed.
    pub failed: usize,
}

impl Calibration {
    pub(super) fn add(&mut self, chance: f64, failed: bool) {
        let bin = &mut self.bins[BINS.partition_point(|&end| end < chance).min(BINS.len() - 1)];
        *bin = Bin {
            tests: bin.tests + 1,
            expected: bin.expected + chance,
            failed: bin.failed + usize::from(failed),
        };
        self.squared_error += (f64::from(failed) - chance).powi(2);
        self.log_loss -= if failed { chance } else { 1.0 - chance }.max(LEAST_CHANCE).ln();
    }

    /// The mean squared error, if there is any test.
    pub fn brier(&self) -> Option<f64> {
        self.mean(self.squared_error)
    }

    /// The mean negative log likelihood, if there is any test.
    pub fn log_loss(&self) -> Option<f64> {
        self.mean(self.log_loss)
    }

    /// The rows that have tests, each with the greatest chance that belongs in it.
    pub fn reliability(&self) -> impl Iterator<Item = (f64, Bin)> {
        BINS.into_iter().zip(self.bins).filter(|(_, bin)| bin.tests > 0)
    }

    fn mean(&self, sum: f64) -> Option<f64> {
        let tests: usize = self.bins.iter().map(|bin| bin.tests).sum();
        (tests > 0).then(|| sum / tests as f64)
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (bin, more) in self.bins.iter_mut().zip(other.bins) {
            bin.tests += more.tests;
            bin.expected += more.expected;
            bin.failed += more.failed;
        }
        self.squared_error += other.squared_error;
        self.log_loss += other.log_loss;
    }
}

/// The assessments of many cases.
#[derive(Clone, Debug, Default)]
pub struct ForecastSummary {
    calibrations: BTreeMap<String, Calibration>,
    /// Whether each case was caught, and at what share of the time.
    stops: BTreeMap<(String, Strategy), Vec<(bool, f64)>>,
}

impl ForecastSummary {
    /// Takes a case in. One with no score is left out.
    pub fn add(&mut self, case: &Case, assessment: &Assessment) {
        self.calibrations.entry(case.project.clone()).or_default().merge(&assessment.calibration);
        for (replay, stop) in case.replays.iter().zip(&assessment.stops) {
            if let Some(score) = replay.score {
                let stops = self.stops.entry((case.project.clone(), replay.strategy)).or_default();
                stops.push((score.rank <= stop.tests, stop.time_share));
            }
        }
    }

    /// By project.
    pub fn calibrations(&self) -> &BTreeMap<String, Calibration> {
        &self.calibrations
    }

    /// The share of the faults that an order catches before it stops, and its mean share of the time at risk.
    pub fn caught_and_time(&self, project: &str, strategy: Strategy) -> Option<(f64, f64)> {
        let stops = self.stops.get(&(project.to_owned(), strategy))?;
        let caught = stops.iter().filter(|(caught, _)| *caught).count() as f64;
        let time: f64 = stops.iter().map(|(_, share)| share).sum();
        Some((caught / stops.len() as f64, time / stops.len() as f64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scores_follow_their_definitions() {
        let mut calibration = Calibration::default();
        assert_eq!(calibration.brier(), None);
        calibration.add(0.5, true);
        calibration.add(0.25, false);
        assert_eq!(calibration.brier(), Some((0.25 + 0.0625) / 2.0));
        assert!((calibration.log_loss().unwrap() + (0.5_f64 * 0.75).ln() / 2.0).abs() < 1e-12);
        let rows: Vec<_> = calibration.reliability().map(|(end, bin)| (end, bin.failed)).collect();
        assert_eq!(rows, [(0.3, 0), (1.0, 1)]);
    }
}
