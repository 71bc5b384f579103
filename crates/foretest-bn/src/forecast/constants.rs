//! The network's constants. docs/design/strategies.md says how they are fitted.

/// Each is the power of a clue, or the logarithm of a factor, so that any value makes a valid network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constants {
    /// In a test's share of a change: its calls to the method.
    pub calls: f64,
    /// All its calls.
    pub all_calls: f64,
    /// Whether its class is named after the method's class.
    pub namesake: f64,
    /// The share of the method's words in its name.
    pub name_words: f64,
    /// The tests at risk with the same coverage.
    pub same_coverage: f64,
    /// The tests that call the method just as often.
    pub same_count: f64,

    /// In a change's chance of holding the fault: its instructions.
    pub size: f64,
    /// Its tests.
    pub tests: f64,
    /// Their summed weights.
    pub weight: f64,
    /// The changes in its class.
    pub classmates: f64,

    /// The odds of a moderate fault against a subtle one.
    pub moderate_odds: f64,
    /// The odds of an obvious fault against a subtle one.
    pub obvious_odds: f64,
    /// The visibility of a moderate fault.
    pub moderate_visibility: f64,

    /// In the order: a test's time.
    pub cost: f64,
    /// What any test costs on top of its own time, in median tests.
    pub overhead: f64,

    /// The factor on the odds of a miss that makes a stated confidence hold.
    pub margin: f64,
}

impl Constants {
    /// What foretest-eval's example `fit` finds for Commons Lang and Joda-Time.
    pub const FITTED: Self = Self {
        calls: 0.1,
        all_calls: -0.25,
        namesake: 2.2,
        name_words: 0.6,
        same_coverage: -0.15,
        same_count: -0.5,
        size: 0.25,
        tests: -0.1,
        weight: 0.3,
        classmates: -0.6,
        moderate_odds: 0.4,
        obvious_odds: -2.0,
        moderate_visibility: 0.8,
        cost: 0.85,
        overhead: 0.0,
        margin: 0.4,
    };

    /// The chances of a subtle, a moderate and an obvious fault.
    pub(super) fn visibility_chances(&self) -> [f64; 3] {
        let odds = [1.0, self.moderate_odds.exp(), self.obvious_odds.exp()];
        odds.map(|one| one / odds.iter().sum::<f64>())
    }
}
