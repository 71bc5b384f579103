//! Hands out tests in a strategy's order, and learns from their results.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use crate::heirs::Heirs;
use crate::risk::{RiskModel, RiskNetwork};
use crate::similarity::FailureHistory;
use crate::{Background, Evidence, Experience, Forecast, Progress, Standing};

/// Scoring every test again after each result would be quadratic. So the gap between two scorings
/// grows with the results seen, by this share for each link or test that a scoring visits: a small
/// suite is scored after every result, and a huge one a logarithmic number of times.
const GAP_PER_UNIT_OF_WORK: f64 = 1e-6;
const WIDEST_GAP: f64 = 0.5;

/// A strategy's priorities and order. Tests are named by their index in [`Evidence::tests`].
#[derive(Clone, Debug)]
pub struct Ranker {
    priorities: Vec<f64>,
    standings: Vec<Standing>,
    heirs: Option<Heirs>,
    network: Option<RiskNetwork>,
    /// With the cost of each test that it orders. The network orders the urgent and the clean ones.
    forecast: Option<(Progress, Vec<Option<f64>>)>,
    placed: Vec<bool>,
    queue: BinaryHeap<Entry>,
    results: usize,
    results_when_scored: usize,
    gap_per_result: f64,
}

impl Ranker {
    /// The method-level network: the greatest risk for each second first.
    pub fn risk(evidence: &Evidence) -> Self {
        let background = Background::of(evidence);
        let forecast = Forecast::new(evidence, &background, Experience::default());
        Self::risk_against(evidence, &background, &RiskModel::TUNED).following(&forecast)
    }

    /// The priorities of [`Ranker::risk`] with other constants, and an order that goes by those alone.
    pub fn risk_with(evidence: &Evidence, model: &RiskModel) -> Self {
        Self::risk_against(evidence, &Background::of(evidence), model)
    }

    /// [`Ranker::risk_with`], for those who know the background.
    #[doc(hidden)]
    pub fn risk_against(evidence: &Evidence, background: &Background, model: &RiskModel) -> Self {
        let network = RiskNetwork::new(evidence, model);
        let priorities = (0..evidence.tests.len()).map(|test| network.priority(test)).collect();
        Self::new(evidence, priorities, Some(network), Some(Heirs::among(evidence, background)))
    }

    /// Has a [`Ranker::risk_with`] order the tests at risk by this forecast. The priorities stay as they are.
    #[doc(hidden)]
    #[must_use]
    pub fn following(mut self, forecast: &Forecast) -> Self {
        // About a jar or a file, past failures say more than the forecast's cautious shares.
        if forecast.has_changes_in_code() {
            let cost = |test| (self.standings[test] == Standing::Pending).then(|| forecast.cost(test));
            self.forecast = Some((forecast.progress(), (0..self.placed.len()).map(cost).collect()));
            self.score_again();
        }
        self
    }

    /// Similarity to past failing traces, scaled by the top score.
    pub fn sbrm(evidence: &Evidence) -> Self {
        let history = FailureHistory::new(&evidence.failures);
        Self::scaled(evidence, evidence.tests.iter().map(|test| history.similarity(&test.calls)).collect())
    }

    /// How often each test failed before, scaled by the top count.
    pub fn history(evidence: &Evidence) -> Self {
        Self::scaled(evidence, evidence.tests.iter().map(|test| f64::from(test.times_failed)).collect())
    }

    /// Priorities worked out elsewhere, one for each test. Ties keep the build's order.
    pub fn fixed(evidence: &Evidence, priorities: Vec<f64>) -> Self {
        assert_eq!(priorities.len(), evidence.tests.len(), "each test needs one priority");
        Self::new(evidence, priorities, None, None)
    }

    /// A test's priority, from 0 to 1, as it was before any result.
    pub fn priority(&self, test: usize) -> f64 {
        self.priorities[test]
    }

    /// The chance that each change alone makes the test fail, the greatest first, as
    /// `(index into the changes, chance)`. Only `risk` has any.
    pub fn contributions(&self, test: usize) -> Vec<(usize, f64)> {
        let mut shares = self.network.as_ref().map(|network| network.contributions(test)).unwrap_or_default();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    /// Places the best test that is not placed yet. Urgent tests come first.
    #[expect(clippy::should_implement_trait, reason = "an iterator invites skipping `observe`")]
    pub fn next(&mut self) -> Option<usize> {
        let gap = (self.results_when_scored as f64 * self.gap_per_result) as usize;
        if self.results > self.results_when_scored + gap {
            self.score_again();
        }
        let test = std::iter::from_fn(|| self.queue.pop())
            .map(|entry| entry.test)
            .find(|&test| !self.placed[test])?;
        self.place(test);
        Some(test)
    }

    /// Takes a test out of turn, so that [`Ranker::next`] never gives it.
    pub fn place(&mut self, test: usize) {
        if let Some(heirs) = self.heirs.as_mut().filter(|_| !self.placed[test]) {
            heirs.note_placed(test);
        }
        self.placed[test] = true;
    }

    /// Tells the strategy how a test ended, which may change the order of the rest.
    pub fn observe(&mut self, test: usize, failed: bool) {
        match &mut self.forecast {
            Some((progress, _)) if failed => progress.fail(test),
            Some((progress, _)) => progress.pass(test),
            None => {}
        }
        if self.network.as_mut().is_some_and(|network| network.observe(test, failed)) {
            self.results += 1;
        }
    }

    fn scaled(evidence: &Evidence, scores: Vec<f64>) -> Self {
        let top = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        Self::fixed(evidence, scores.into_iter().map(|score| score / top).collect())
    }

    fn new(
        evidence: &Evidence,
        priorities: Vec<f64>,
        network: Option<RiskNetwork>,
        heirs: Option<Heirs>,
    ) -> Self {
        let tests = evidence.tests.len();
        let work = network.as_ref().map_or(0, RiskNetwork::link_count) + 4 * tests;
        let mut ranker = Self {
            priorities,
            standings: evidence.tests.iter().map(|test| test.standing).collect(),
            heirs,
            network,
            forecast: None,
            placed: vec![false; tests],
            queue: BinaryHeap::new(),
            results: 0,
            results_when_scored: 0,
            gap_per_result: (work as f64 * GAP_PER_UNIT_OF_WORK).min(WIDEST_GAP),
        };
        ranker.score_again();
        ranker
    }

    fn score(&self, network: &RiskNetwork, test: usize) -> f64 {
        match self.forecast.as_ref().map(|(progress, costs)| (progress, costs[test])) {
            Some((progress, Some(cost))) => progress.gain(test) / (cost * network.repetition(test)),
            _ => network.score(test),
        }
    }

    fn score_again(&mut self) {
        let entry = |test: usize| match (&self.network, self.standings[test]) {
            (Some(network), tier) => Entry {
                tier: (tier, self.heirs.as_ref().is_some_and(|heirs| heirs.waits(test))),
                score: self.score(network, test),
                test,
            },
            // The papers' orders do not know clean from at risk.
            (None, tier) => {
                Entry { tier: (tier.min(Standing::Pending), false), score: self.priorities[test], test }
            }
        };
        self.queue = (0..self.placed.len()).filter(|&test| !self.placed[test]).map(entry).collect();
        self.results_when_scored = self.results;
    }
}

/// A waiting test. The greatest entry runs first.
#[derive(Clone, Copy, Debug)]
struct Entry {
    /// With whether it is an heir that still waits.
    tier: (Standing, bool),
    score: f64,
    test: usize,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        (Reverse(self.tier).cmp(&Reverse(other.tier)))
            .then(self.score.total_cmp(&other.score))
            .then(other.test.cmp(&self.test))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}
