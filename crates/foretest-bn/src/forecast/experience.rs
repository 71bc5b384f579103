//! A project's lessons, summed up. Each sum is a conjugate update of one of the network's constants.

use rustc_hash::FxHashMap;

use super::Lesson;
use super::lesson::OWN_RISKS;
use crate::Past;

/// These are assumptions, and count as much as [`RATE_WEIGHT`] runs.
const BREAKAGE_RATE: f64 = 0.5;
const OWN_RISK_RATES: [f64; 3] = [0.05, 0.5, 0.95];
const RATE_WEIGHT: f64 = 4.0;
/// How many faults the built-in shares count as, for each class.
const CLASS_WEIGHT: f64 = 0.5;
/// How many faults the built-in confidence counts as.
const CONFIDENCE_WEIGHT: f64 = 20.0;
/// How many failed tests the built-in spread counts as.
const SPREAD_WEIGHT: f64 = 30.0;

/// What a project's own runs and planted faults have shown. The default is a project's first day.
#[derive(Clone, Debug, Default)]
pub struct Experience {
    breakage: Rate,
    own_risks: [Rate; 3],
    /// Each class's predicted and real share of the faults.
    classes: FxHashMap<String, (f64, f64)>,
    faults: usize,
    /// How many failed tests were predicted for those faults, and how many there were.
    failures: (f64, f64),
    /// Sorted.
    misses_at_failure: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Rate {
    runs: usize,
    hits: f64,
}

impl Rate {
    fn add(&mut self, hit: f64) {
        self.runs += 1;
        self.hits += hit;
    }

    fn given(self, assumed: f64) -> f64 {
        (RATE_WEIGHT * assumed + self.hits) / (RATE_WEIGHT + self.runs as f64)
    }
}

impl Experience {
    /// Takes a lesson in.
    pub fn learn(&mut self, lesson: &Lesson) {
        if !lesson.is_sound() {
            return;
        }
        if let Some(broke) = lesson.broke {
            self.breakage.add(broke.into());
        }
        for (rate, share) in self.own_risks.iter_mut().zip(lesson.own_risks) {
            if let Some(share) = share {
                rate.add(share.into());
            }
        }
        if let Some(miss) = lesson.miss_at_failure.map(f64::from) {
            self.misses_at_failure
                .insert(self.misses_at_failure.partition_point(|&other| other < miss), miss);
        }
        if let Some((predicted, real)) = lesson.failures {
            self.failures = (self.failures.0 + f64::from(predicted), self.failures.1 + f64::from(real));
        }
        self.faults += usize::from(!lesson.classes.is_empty());
        for (class, predicted, real) in &lesson.classes {
            let sums = self.classes.entry(class.clone()).or_default();
            *sums = (sums.0 + f64::from(*predicted), sums.1 + f64::from(*real));
        }
    }

    /// The chance that a change breaks some test.
    pub fn breakage_rate(&self) -> f64 {
        self.breakage.given(BREAKAGE_RATE)
    }

    /// How many runs that rate rests on.
    pub fn runs(&self) -> usize {
        self.breakage.runs
    }

    /// How many real and planted faults it has seen.
    pub fn faults(&self) -> usize {
        self.faults
    }

    /// How many times more tests a fault fails here than the built-in network predicts.
    pub fn spread(&self) -> f64 {
        (SPREAD_WEIGHT + self.failures.1) / (SPREAD_WEIGHT + self.failures.0)
    }

    pub(super) fn failure_rate(&self, past: Past) -> f64 {
        let place = OWN_RISKS.iter().position(|&other| other == past).unwrap_or(0);
        self.own_risks[place].given(OWN_RISK_RATES[place])
    }

    pub(super) fn factor(&self, class: &str) -> f64 {
        self.classes
            .get(class)
            .map_or(1.0, |(predicted, real)| (CLASS_WEIGHT + real) / (CLASS_WEIGHT + predicted))
    }

    /// Stopping at `miss` would have missed the faults that showed later. Planted faults are easier to
    /// find than real ones, so this only ever adds caution.
    pub(super) fn corrected_miss(&self, miss: f64) -> f64 {
        let later = self.misses_at_failure.partition_point(|&other| other <= miss) as f64;
        let seen =
            (CONFIDENCE_WEIGHT * miss + later) / (CONFIDENCE_WEIGHT + self.misses_at_failure.len() as f64);
        seen.max(miss)
    }
}
