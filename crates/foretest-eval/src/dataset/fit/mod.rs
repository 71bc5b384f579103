//! Fits the forecast's constants on a data set. docs/design/strategies.md gives the method in words.

mod group;

use foretest_bn::Constants;

pub use group::{Figures, Group};

/// Where the search starts, and what it is drawn back to: no clue counts.
const NEUTRAL: Constants = Constants {
    calls: 0.0,
    all_calls: 0.0,
    namesake: 0.0,
    name_words: 0.0,
    same_coverage: 0.0,
    same_count: 0.0,
    size: 0.0,
    tests: 0.0,
    weight: 0.0,
    classmates: 0.0,
    moderate_odds: 0.0,
    obvious_odds: 0.0,
    moderate_visibility: 2.0,
    cost: 0.75,
    overhead: 0.0,
    margin: 0.0,
};
/// A real bug's group counts this many times as much as a group of seeded faults.
const REAL_WEIGHT: f64 = 4.0;
/// The confidences at which the margin must hold.
const CONFIDENCES: [f64; 4] = [0.8, 0.9, 0.95, 0.99];

/// Some constants, and what they are chosen for.
struct Stage {
    /// Each with its unit. The logarithm of a factor has a wider one than a power.
    constants: fn(&mut Constants) -> Vec<(&mut f64, f64)>,
    misfit: fn(&Group, Constants) -> f64,
    /// What it costs to move a constant one unit from neutral, which keeps it from following noise.
    pull: f64,
    /// In units.
    steps: &'static [f64],
}

const SHARES: Stage = Stage {
    constants: |constants| {
        vec![
            (&mut constants.namesake, 4.0),
            (&mut constants.all_calls, 1.0),
            (&mut constants.calls, 1.0),
            (&mut constants.same_count, 1.0),
            (&mut constants.name_words, 4.0),
            (&mut constants.same_coverage, 1.0),
            (&mut constants.size, 1.0),
            (&mut constants.weight, 1.0),
            (&mut constants.tests, 1.0),
            (&mut constants.classmates, 1.0),
        ]
    },
    misfit: Group::misfit_of_shares,
    pull: 0.03,
    steps: &[0.2, 0.1, 0.05],
};

/// The lead jumps about as one test overtakes another, so these are held more firmly.
const ORDER: Stage = Stage {
    constants: |constants| {
        vec![
            (&mut constants.moderate_odds, 4.0),
            (&mut constants.obvious_odds, 4.0),
            (&mut constants.moderate_visibility, 4.0),
            (&mut constants.cost, 1.0),
            (&mut constants.overhead, 4.0),
        ]
    },
    misfit: Group::misfit_of_order,
    pull: 0.1,
    steps: &[0.2, 0.1],
};

/// Fits the shares, then the order, then the margin.
pub fn fit(groups: &[&Group]) -> Constants {
    let constants = ORDER.search(groups, SHARES.search(groups, NEUTRAL));
    Constants { margin: margin(groups, constants), ..constants }
}

impl Stage {
    /// Moves one constant at a time, until no step helps.
    fn search(&self, groups: &[&Group], mut best: Constants) -> Constants {
        let mut least = self.loss(groups, best);
        for step in self.steps {
            loop {
                let before = best;
                for index in 0..(self.constants)(&mut best).len() {
                    for direction in [1.0, -1.0] {
                        let mut next = best;
                        let (constant, unit) = (self.constants)(&mut next).swap_remove(index);
                        *constant += direction * step * unit;
                        let loss = self.loss(groups, next);
                        if loss < least {
                            (best, least) = (next, loss);
                            break;
                        }
                    }
                }
                if best == before {
                    break;
                }
            }
        }
        best
    }

    fn loss(&self, groups: &[&Group], mut constants: Constants) -> f64 {
        let weight = |group: &&Group| if group.is_seeded { 1.0 } else { REAL_WEIGHT };
        let misfit: f64 = groups.iter().map(|group| weight(group) * (self.misfit)(group, constants)).sum();
        let mut neutral = NEUTRAL;
        let pairs = (self.constants)(&mut constants).into_iter().zip((self.constants)(&mut neutral));
        let distance: f64 = pairs.map(|((value, unit), (start, _))| ((*value - *start) / unit).powi(2)).sum();
        misfit / groups.iter().map(weight).sum::<f64>() + self.pull * distance
    }
}

/// The least margin, from 0, with which real bugs and seeded faults each keep every confidence. As in
/// conformal prediction, the case to come counts as one more miss.
fn margin(groups: &[&Group], constants: Constants) -> f64 {
    let log_odds = |chance: f64| (chance / (1.0 - chance)).ln();
    let mut margin: f64 = 0.0;
    for is_seeded in [false, true] {
        let alike = groups.iter().filter(|group| group.is_seeded == is_seeded);
        let mut misses: Vec<f64> = alike.flat_map(|group| group.misses_at_failure(constants)).collect();
        misses.sort_by(f64::total_cmp);
        for allowed in CONFIDENCES.map(|confidence| 1.0 - confidence) {
            // Too few cases say nothing about a high confidence.
            if let Some(may_miss) = (((misses.len() + 1) as f64 * allowed) as usize).checked_sub(1) {
                margin = margin.max(log_odds(allowed) - log_odds(misses[may_miss]));
            }
        }
    }
    (margin * 20.0).ceil() / 20.0
}
