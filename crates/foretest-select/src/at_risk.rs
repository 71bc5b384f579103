//! The rule that decides whether a test may be left out.

use std::sync::Arc;

/// Ids of facts. A fact is an input together with one fingerprint of it.
pub type FactSet = roaring::RoaringBitmap;

/// How a recorded run of a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It passed.
    Passed,
    /// It was switched off, and did not start.
    Disabled,
    /// An assumption did not hold.
    AssumptionFailed,
    /// It failed.
    Failed,
}

/// One past run of a test, with the facts that held for all that it depended on.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// How it ended.
    pub outcome: Outcome,
    /// What it depended on.
    pub facts: Arc<FactSet>,
}

/// Whether a test may be left out, and if not, why.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    /// It passed on the current fingerprints.
    Clean,
    /// It was disabled on the current fingerprints.
    Disabled,
    /// It gave up on the current fingerprints. What it assumes may be outside them.
    Assumed,
    /// No run of it is on record.
    Unrecorded,
    /// It failed when it last ran. These facts of its nearest pass no longer hold.
    FailedLast(FactSet),
    /// It failed on the current fingerprints, and no ordinary run has passed on them since. These facts
    /// of its nearest pass no longer hold.
    Vetoed(FactSet),
    /// These facts of its nearest pass no longer hold.
    Changed(FactSet),
}

impl Standing {
    /// Whether the test is at risk.
    pub fn is_pending(&self) -> bool {
        !matches!(self, Self::Clean | Self::Disabled | Self::Assumed)
    }

    /// Whether the test is red as far as is known.
    pub fn is_red(&self) -> bool {
        matches!(self, Self::FailedLast(_) | Self::Vetoed(_))
    }

    /// The facts of the test's nearest pass that no longer hold.
    pub fn stale_facts(&self) -> impl Iterator<Item = u32> {
        match self {
            Self::FailedLast(facts) | Self::Vetoed(facts) | Self::Changed(facts) => Some(facts),
            _ => None,
        }
        .into_iter()
        .flatten()
    }
}

/// Judges a test by its records, newest first, and the facts that do not hold today.
///
/// Failures that an ordinary run has lifted must not be among the records.
pub fn judge(records: &[Record], stale: &FactSet) -> Standing {
    let is_failure = |record: &Record| record.outcome == Outcome::Failed;
    let nearest = records
        .iter()
        .filter(|record| !is_failure(record))
        .min_by_key(|record| record.facts.intersection_len(stale));
    let changed = nearest.map(|record| &*record.facts & stale).unwrap_or_default();
    if records.first().is_some_and(is_failure) {
        return Standing::FailedLast(changed);
    }
    if records.iter().any(|record| is_failure(record) && record.facts.is_disjoint(stale)) {
        return Standing::Vetoed(changed);
    }
    match nearest.map(|record| record.outcome) {
        None => Standing::Unrecorded,
        Some(_) if !changed.is_empty() => Standing::Changed(changed),
        Some(Outcome::Disabled) => Standing::Disabled,
        Some(Outcome::AssumptionFailed) => Standing::Assumed,
        Some(_) => Standing::Clean,
    }
}

#[cfg(test)]
mod tests {
    use super::Outcome::*;
    use super::*;

    fn set(facts: &[u32]) -> FactSet {
        facts.iter().collect()
    }

    fn check(records: &[(Outcome, &[u32])], stale: &[u32]) -> Standing {
        let record = |&(outcome, facts)| Record { outcome, facts: Arc::new(set(facts)) };
        judge(&records.iter().map(record).collect::<Vec<_>>(), &set(stale))
    }

    #[test]
    fn any_matching_pass_makes_a_test_clean() {
        assert_eq!(check(&[(Passed, &[1, 3]), (Passed, &[1, 2])], &[3]), Standing::Clean);
        assert_eq!(check(&[], &[]), Standing::Unrecorded);
    }

    #[test]
    fn changes_are_counted_from_the_nearest_pass() {
        let standing = check(&[(Passed, &[3, 4]), (Passed, &[1, 2])], &[2, 3, 4]);
        assert_eq!(standing, Standing::Changed(set(&[2])));
    }

    #[test]
    fn a_failure_vetoes_a_later_pass_on_the_same_facts_only() {
        assert_eq!(check(&[(Passed, &[1, 2]), (Failed, &[1])], &[]), Standing::Vetoed(set(&[])));
        assert_eq!(check(&[(Passed, &[2]), (Failed, &[3])], &[2]), Standing::Vetoed(set(&[2])));
        assert_eq!(check(&[(Passed, &[1, 2]), (Failed, &[1, 3])], &[3]), Standing::Clean);
    }

    #[test]
    fn a_red_test_stays_red_after_a_revert() {
        assert_eq!(check(&[(Failed, &[3]), (Passed, &[2])], &[3]), Standing::FailedLast(set(&[])));
    }

    #[test]
    fn skips_are_clean_until_their_facts_change() {
        assert_eq!(check(&[(Disabled, &[1])], &[]), Standing::Disabled);
        assert_eq!(check(&[(AssumptionFailed, &[1])], &[]), Standing::Assumed);
        assert!(check(&[(Disabled, &[1])], &[1]).is_pending());
    }
}
