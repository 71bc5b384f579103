//! The last word on each test case of a run.

use std::collections::{BTreeMap, HashMap};

use foretest_core::TestKey;
use foretest_core::event::{Failure, Status, TestResult};

/// Results in the order in which they first came. A later one for the same case replaces it.
#[derive(Debug, Default)]
pub(crate) struct Results {
    outcomes: HashMap<(TestKey, Option<String>), (usize, ResultKind)>,
    by_place: BTreeMap<usize, Box<TestResult>>,
    only_trouble: bool,
}

impl Results {
    /// Of a case that passed or was skipped, these keep the outcome alone. That is most of a large run.
    pub(crate) fn of_trouble() -> Self {
        Self { only_trouble: true, ..Self::default() }
    }

    /// Returns the outcome that this one replaces.
    pub(crate) fn add(&mut self, result: &TestResult) -> Option<ResultKind> {
        let (case, outcome) = ((result.key.clone(), result.invocation.clone()), ResultKind::of(result));
        let place = self.outcomes.get(&case).map_or(self.outcomes.len(), |&(place, _)| place);
        if self.only_trouble && matches!(outcome, ResultKind::Passed | ResultKind::Skipped) {
            self.by_place.remove(&place);
        } else {
            self.by_place.insert(place, Box::new(result.clone()));
        }
        self.outcomes.insert(case, (place, outcome)).map(|(_, earlier)| earlier)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &TestResult> {
        self.by_place.values().map(AsRef::as_ref)
    }

    pub(crate) fn with(&self, outcome: ResultKind) -> impl Iterator<Item = &TestResult> {
        self.iter().filter(move |result| ResultKind::of(result) == outcome)
    }
}

/// A [`Status`], with known failures told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ResultKind {
    Passed,
    Failed,
    Known,
    Flaky,
    Skipped,
}

impl ResultKind {
    pub(crate) fn of(result: &TestResult) -> Self {
        match result.status {
            Status::Passed => Self::Passed,
            Status::Failed if result.known => Self::Known,
            Status::Failed => Self::Failed,
            Status::Flaky => Self::Flaky,
            Status::Skipped => Self::Skipped,
        }
    }
}

/// Whether an assertion did not hold, as against an exception that nobody expected.
pub(crate) fn is_assertion(failure: &Failure) -> bool {
    let name = failure.exception.rsplit('.').next().unwrap_or_default();
    name.contains("Assert") || name.contains("ComparisonFailure") || name == "MultipleFailuresError"
}

/// The message, after the exception's class where that adds to it.
pub fn headline(failure: &Failure) -> String {
    match (failure.exception.as_str(), failure.message.trim()) {
        ("", text) | (text, "") => text.to_owned(),
        (_, message) if is_assertion(failure) => message.to_owned(),
        (exception, message) => format!("{exception}: {message}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trouble_keeps_the_place_of_its_first_result_and_leaves_when_it_passes() {
        let mut results = Results::of_trouble();
        let mut add = |case: &str, status| {
            results.add(&TestResult { invocation: Some(case.into()), status, ..TestResult::default() })
        };
        assert_eq!(add("a", Status::Passed), None);
        assert_eq!(add("b", Status::Failed), None);
        assert_eq!(add("c", Status::Failed), None);
        assert_eq!(add("d", Status::Skipped), None);
        assert_eq!(add("a", Status::Failed), Some(ResultKind::Passed));
        assert_eq!(add("c", Status::Passed), Some(ResultKind::Failed));
        let kept: Vec<_> = results.iter().filter_map(|result| result.invocation.as_deref()).collect();
        assert_eq!(kept, ["a", "b"]);
    }
}
