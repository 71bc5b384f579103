//! The constants of the `risk` strategy.

use crate::Candidate;

/// No test costs less, even in a suite whose clock is too coarse to time it.
const LEAST_OVERHEAD_SECONDS: f64 = 1e-5;

/// The constants of the method-level network.
#[derive(Clone, Copy, Debug)]
pub struct RiskModel {
    /// The odds of a failure in the only test of a faulty method, if it calls nothing else.
    pub(super) odds: f64,
    /// The power of the method's share in a test's calls.
    pub(super) share_power: f64,
    /// The factor for a test class that is named after the method's class.
    pub(super) namesake: f64,
    /// The same for a test that is not known to depend on any change.
    pub(super) unlinked_namesake: f64,
    /// The factor for a test whose name has all the words of the method's name.
    pub(super) name_words: f64,
    /// How strongly the tests of one change, and tests with the same methods, divide their odds.
    pub(super) crowding_power: f64,
    /// Whether a pass also makes a fault seem subtler, and puts back the tests with the same coverage.
    pub(super) learns_more: bool,
    /// What any test costs on top of its own time; `None` takes the suite's median test.
    overhead_seconds: Option<f64>,
    /// Below 1, because a duration is one noisy measurement and longer tests check more.
    cost_power: f64,
}

impl RiskModel {
    /// What gives `risk` its priorities. The constants were chosen on Commons Lang.
    pub const TUNED: Self = Self {
        odds: 0.5,
        share_power: 1.0 / 3.0,
        namesake: 10.0,
        unlinked_namesake: 100.0,
        name_words: 2.0,
        crowding_power: 1.0 / 3.0,
        learns_more: true,
        overhead_seconds: None,
        cost_power: 0.75,
    };

    /// The network without its refinements, to measure what they are worth.
    pub const PLAIN: Self = Self {
        odds: 0.1,
        share_power: 0.5,
        namesake: 10.0,
        unlinked_namesake: 1.0,
        name_words: 1.0,
        crowding_power: 0.0,
        learns_more: false,
        overhead_seconds: Some(0.01),
        cost_power: 1.0,
    };

    pub(super) fn costs(&self, tests: &[Candidate]) -> Vec<f64> {
        let overhead = self.overhead_seconds.unwrap_or_else(|| median_seconds(tests));
        tests.iter().map(|test| (test.seconds.max(0.0) + overhead).powf(self.cost_power)).collect()
    }
}

/// A test that was never timed, or is disabled, says nothing about the suite's pace.
pub(crate) fn median_seconds(tests: &[Candidate]) -> f64 {
    let mut timed: Vec<f64> =
        tests.iter().map(|test| test.seconds).filter(|&seconds| seconds > 0.0).collect();
    match timed.len() {
        0 => LEAST_OVERHEAD_SECONDS,
        count => timed.select_nth_unstable_by(count / 2, f64::total_cmp).1.max(LEAST_OVERHEAD_SECONDS),
    }
}
