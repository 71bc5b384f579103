//! Matches what the build tool reports to test ids.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::PathBuf;

use foretest_core::SuiteKey;
use foretest_core::event::{Failure, Status, TestResult};

type Origin = Option<(PathBuf, usize)>;

/// One result, named as the build tool names it.
#[derive(Debug, Default)]
pub(crate) struct Case {
    pub(crate) suite: SuiteKey,
    pub(crate) class: String,
    /// Such as `adds`, `adds(int)[2]` or `adds[x=1]`.
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) seconds: f64,
    pub(crate) trace: String,
    pub(crate) output: String,
    /// Its report and its place there. A report may be written again, and then repeats its cases.
    pub(crate) origin: Origin,
}

/// Gives cases the ids of the tests that were asked for.
#[derive(Default)]
pub(super) struct Naming<'a> {
    ids: BTreeSet<&'a str>,
    /// Whether a pass that fits no id gives a result. A failure always does.
    names_others: bool,
    /// The origins of the cases of each name.
    seen: BTreeMap<(String, String), Vec<Origin>>,
    /// The latest status of each case of each id.
    reported: BTreeMap<String, BTreeMap<Option<String>, Status>>,
}

impl<'a> Naming<'a> {
    pub(super) fn of_only(ids: impl IntoIterator<Item = &'a String>) -> Self {
        Self { ids: ids.into_iter().map(String::as_str).collect(), ..Self::default() }
    }

    pub(super) fn of_all(ids: impl IntoIterator<Item = &'a String>) -> Self {
        Self { names_others: true, ..Self::of_only(ids) }
    }

    fn starting_with(&self, start: String) -> impl Iterator<Item = &'a str> {
        let from = self.ids.range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded));
        from.copied().take_while(move |id| id.starts_with(&start))
    }

    fn ids_of(&self, case: &Case, method: &str, rest: &str) -> Vec<String> {
        let plain = format!("{}#{method}", case.class);
        let whole = format!("{}#{}", case.class, case.name);
        let mut ids: Vec<_> =
            [whole.as_str(), &plain].iter().find_map(|id| self.ids.get(id).copied()).into_iter().collect();
        if ids.is_empty() {
            let fits = |id: &&str| simple_types(&id[plain.len()..]) == simple_types(rest);
            let (fitting, others): (Vec<_>, _) = self.starting_with(format!("{plain}(")).partition(fits);
            ids = if fitting.is_empty() { others } else { fitting };
        }
        if ids.is_empty() && is_whole_class(case, method) && case.status != Status::Passed {
            let inside =
                ['#', '$'].into_iter().flat_map(|mark| self.starting_with(format!("{}{mark}", case.class)));
            ids = inside
                .filter(|id| case.status == Status::Failed || !self.reported.contains_key(*id))
                .collect();
        }
        if ids.is_empty() && (self.names_others || case.status == Status::Failed) {
            return vec![if method.is_empty() { case.class.clone() } else { plain }];
        }
        ids.into_iter().map(String::from).collect()
    }

    pub(super) fn results(&mut self, case: &Case) -> Vec<TestResult> {
        let (method, rest) = case.name.split_at(case.name.find(['(', '[', '{']).unwrap_or(case.name.len()));
        let ids = self.ids_of(case, method.trim(), rest);
        let origins = self.seen.entry((case.class.clone(), case.name.clone())).or_default();
        let earlier = origins.iter().position(|origin| origin.is_some() && *origin == case.origin);
        if earlier.is_none() {
            origins.push(case.origin.clone());
        }
        let label = rest
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .map_or(rest, |(_, label)| label)
            .trim();
        let invocation = match earlier.map_or(origins.len(), |index| index + 1) {
            1 => (!label.is_empty()).then(|| label.to_owned()),
            repeat => Some(format!("{label}[{repeat}]")),
        };
        let mut results = Vec::new();
        for id in ids {
            let cases = self.reported.entry(id.clone()).or_default();
            let mut invocations = vec![invocation.clone()];
            if is_whole_class(case, method.trim()) && !cases.is_empty() {
                // A failed tear-down replaces the results before it, as it does in a direct launch.
                let others = cases.iter().filter(|(_, status)| **status != case.status);
                invocations = others.map(|(invocation, _)| invocation.clone()).collect();
            }
            cases.extend(invocations.iter().map(|invocation| (invocation.clone(), case.status)));
            results.extend(invocations.into_iter().map(|invocation| TestResult {
                key: case.suite.test(id.clone()),
                invocation,
                status: case.status,
                seconds: case.seconds,
                failure: matches!(case.status, Status::Failed | Status::Flaky).then(|| failure(case)),
                ..TestResult::default()
            }));
        }
        results
    }
}

/// How the tools name a failure of a class's set-up or tear-down.
fn is_whole_class(case: &Case, method: &str) -> bool {
    ["", "initializationError", "classMethod", "executionError", &case.class].contains(&method)
}

/// `int` and `String` for `(int,java.lang.String)[1]`.
fn simple_types(list: &str) -> Vec<&str> {
    let types = list.get(1..).unwrap_or_default().split([')', '}']).next().unwrap_or_default().split(',');
    types.filter_map(|name| name.trim().rsplit(['.', '$']).next()).filter(|name| !name.is_empty()).collect()
}

fn failure(case: &Case) -> Failure {
    let head = case.trace.split("\n\tat ").next().unwrap_or_default().trim();
    let (exception, message) = head.split_once(':').unwrap_or((head, ""));
    Failure {
        exception: exception.into(),
        message: message.trim().into(),
        stack_trace: case.trace.clone(),
        output: case.output.clone(),
        ..Failure::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids_of(name: &str, status: Status) -> Vec<String> {
        let asked =
            ["a.T#adds", "a.T#same(int)", "a.T#same(java.lang.String)", "a.T$In#deep"].map(String::from);
        let case = Case { class: "a.T".into(), name: name.into(), status, ..Case::default() };
        Naming::of_only(&asked).results(&case).into_iter().map(|result| result.key.id).collect()
    }

    #[test]
    fn cases_get_the_ids_that_were_asked_for() {
        for name in ["adds", "adds()", "adds(int)[2]", "adds[x=1]", "adds{int}[1]"] {
            assert_eq!(ids_of(name, Status::Passed), ["a.T#adds"], "{name}");
        }
        assert_eq!(ids_of("same(String)[1]", Status::Passed), ["a.T#same(java.lang.String)"]);
        assert!(ids_of("other", Status::Passed).is_empty());
        assert_eq!(ids_of("other", Status::Failed), ["a.T#other"]);
    }

    #[test]
    fn a_failed_class_fails_all_its_tests() {
        assert_eq!(ids_of("", Status::Failed).len(), 4);
    }

    #[test]
    fn a_failed_tear_down_replaces_each_case() {
        let asked = ["a.T#adds".to_owned()];
        let mut naming = Naming::of_only(&asked);
        let mut invocations = |name: &str, status| {
            let case = Case { class: "a.T".into(), name: name.into(), status, ..Case::default() };
            naming.results(&case).into_iter().filter_map(|result| result.invocation).collect::<Vec<_>>()
        };
        let passed = [invocations("adds[1]", Status::Passed), invocations("adds[2]", Status::Passed)];
        assert_eq!(invocations("", Status::Failed), passed.concat());
    }
}
