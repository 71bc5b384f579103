//! The network's beliefs in the middle of a run.

use super::{ByVisibility, Forecast, dot, scale_odds};

/// Below this, the chance of a miss is lost in rounding.
const LEAST_MISS: f64 = 1e-9;

/// How far a run has come.
#[derive(Clone, Debug)]
pub struct Progress {
    forecast: Forecast,
    has_passed: Vec<bool>,
    /// Each part's beliefs, times the chance that such a fault has escaped the tests so far.
    beliefs: Vec<ByVisibility>,
    miss: f64,
    linked_left: usize,
    required_left: usize,
}

impl Forecast {
    /// Follows a run, from before its first test.
    pub fn progress(&self) -> Progress {
        let tests = 0..self.0.clues.tests.len();
        Progress {
            forecast: self.clone(),
            has_passed: vec![false; tests.len()],
            beliefs: self.0.parts.iter().map(|part| part.beliefs).collect(),
            miss: self.0.parts.iter().map(|part| part.chance).sum(),
            linked_left: tests.clone().filter(|&test| !self.links_of(test).is_empty()).count(),
            required_left: tests.filter(|&test| self.must_run(test)).count(),
        }
    }
}

impl Progress {
    /// Notes that a test did not fail.
    pub fn pass(&mut self, test: usize) {
        if self.has_passed[test] {
            return;
        }
        self.has_passed[test] = true;
        let links = self.forecast.links_of(test);
        self.required_left -= usize::from(self.forecast.must_run(test));
        self.linked_left -= usize::from(!links.is_empty());
        for link in links {
            let beliefs = &mut self.beliefs[link.part];
            self.miss -= dot(*beliefs, link.catches);
            *beliefs = std::array::from_fn(|level| beliefs[level] * (1.0 - link.catches[level]));
        }
    }

    /// If the change broke any test, the chance that one has failed by now. It is 1 only if none is left.
    pub fn confidence(&self) -> f64 {
        if self.required_left > 0 { 0.0 } else { self.confidence_in_the_change() }
    }

    pub(super) fn confidence_in_the_change(&self) -> f64 {
        if self.linked_left == 0 { 1.0 } else { 1.0 - self.forecast.experience().corrected_miss(self.miss()) }
    }

    /// The chance that a fault escapes the tests so far, with the margin and before the project's lessons.
    pub fn miss(&self) -> f64 {
        scale_odds(self.miss.clamp(LEAST_MISS, 1.0), self.forecast.0.constants.margin.exp())
    }

    /// The chance that this test, if it came next, would be the first to catch the fault.
    pub(crate) fn gain(&self, test: usize) -> f64 {
        match self.forecast.own_risk(test) {
            Some(_) => self.forecast.probability(test),
            None => self
                .forecast
                .links_of(test)
                .iter()
                .map(|link| dot(self.beliefs[link.part], link.catches))
                .sum(),
        }
    }

    /// Adds the fault that explains this failure to the beliefs, which then only serve the order.
    pub(crate) fn fail(&mut self, test: usize) {
        let gain = self.gain(test).max(LEAST_MISS);
        for link in self.forecast.links_of(test) {
            let beliefs = &mut self.beliefs[link.part];
            *beliefs = std::array::from_fn(|level| beliefs[level] * (1.0 + link.catches[level] / gain));
        }
    }
}
