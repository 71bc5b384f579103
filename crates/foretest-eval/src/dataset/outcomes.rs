//! The run that is being predicted. Its fields are private, and it only scores what was settled without it.

use foretest_bn::Forecast;
use serde::Serialize;

use super::forecasts::Calibration;
use super::orders::Order;

/// Times are recorded to the microsecond, so none is taken to be shorter.
const SHORTEST_SECONDS: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ending {
    pub(super) seconds: f64,
    pub(super) failed: bool,
    /// Whether the failure is the bug's doing, which no order is ever told.
    pub(super) finds_bug: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Outcomes {
    endings: Vec<Ending>,
}

/// How soon an order found a fault.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The place of the first test that found it, from 1.
    pub rank: usize,
    /// The share of the suite's time that had gone when that test ended.
    pub time_share: f64,
    /// The average percentage of faults detected, from 0 to 1.
    pub apfd: f64,
    /// The same, with each test weighed by its time.
    pub apfdc: f64,
}

impl Outcomes {
    pub(super) fn new(mut endings: Vec<Ending>) -> Self {
        endings.iter_mut().for_each(|ending| ending.seconds = ending.seconds.max(SHORTEST_SECONDS));
        Self { endings }
    }

    /// The same times, with only these tests failing.
    pub(super) fn with_failures(&self, failing: &[u32]) -> Self {
        let passing = |ending: &Ending| Ending { failed: false, finds_bug: false, ..*ending };
        let mut endings: Vec<Ending> = self.endings.iter().map(passing).collect();
        for &test in failing {
            let ending = &mut endings[test as usize];
            (ending.failed, ending.finds_bug) = (true, true);
        }
        Self { endings }
    }

    /// Asks the order for one test at a time, and only then tells it whether that test failed.
    pub(super) fn replay(&self, mut order: Order, to_the_end: bool) -> (Vec<usize>, Option<Score>) {
        let (mut placed, mut spent, mut score) = (Vec::new(), 0.0, None);
        while let Some(test) = order.next() {
            let ending = self.endings[test];
            placed.push(test);
            spent += ending.seconds;
            order.observe(test, ending.failed);
            if ending.finds_bug && score.is_none() {
                score = Some(self.score(placed.len(), spent, ending.seconds));
                if !to_the_end {
                    break;
                }
            }
        }
        (placed, score)
    }

    /// Scores each test's chance of finding the bug, if any test does.
    pub(super) fn calibration(&self, forecast: &Forecast, at_risk: &[usize]) -> Calibration {
        let mut calibration = Calibration::default();
        if self.endings.iter().any(|ending| ending.finds_bug) {
            for &test in at_risk.iter().filter(|&&test| forecast.own_risk(test).is_none()) {
                calibration.add(forecast.probability_if_broken(test), self.endings[test].finds_bug);
            }
        }
        calibration
    }

    /// Whether each of these tests finds the bug, for later cases to learn from.
    pub(super) fn findings(&self, order: &[usize]) -> Vec<(usize, bool)> {
        order.iter().map(|&test| (test, self.endings[test].finds_bug)).collect()
    }

    pub(super) fn seconds(&self, tests: &[usize]) -> f64 {
        tests.iter().map(|&test| self.endings[test].seconds).sum()
    }

    fn score(&self, rank: usize, spent: f64, own_seconds: f64) -> Score {
        let total: f64 = self.endings.iter().map(|ending| ending.seconds).sum();
        Score {
            rank,
            time_share: (spent / total).min(1.0),
            apfd: 1.0 - (rank as f64 - 0.5) / self.endings.len() as f64,
            apfdc: 1.0 - (spent - own_seconds / 2.0) / total,
        }
    }
}
