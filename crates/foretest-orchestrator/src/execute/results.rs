//! Completes each result with what the plan knows, emits it, and keeps the latest of each.

use std::collections::BTreeMap;

use foretest_core::event::{Failure, Status, TestResult};
use foretest_core::{Event, TestKey};
use foretest_sys::relative_name;
use rustc_hash::FxHashMap;

use super::Execution;

/// The latest result of each invocation. Only those that failed keep their details.
#[derive(Default)]
pub(super) struct Results {
    /// Each status, with whether it is a known failure.
    statuses: FxHashMap<(TestKey, Option<String>), (Status, bool)>,
    failures: BTreeMap<TestKey, Vec<TestResult>>,
    failed: usize,
}

impl Results {
    /// Whether there is a failure that is not in the baseline.
    pub(super) fn any_failed(&self) -> bool {
        self.failed > 0
    }

    pub(super) fn is_failed(&self, key: &TestKey) -> bool {
        self.failures.get(key).is_some_and(|failures| !failures.is_empty())
    }

    pub(super) fn failures_of(&self, key: &TestKey) -> Vec<TestResult> {
        self.failures.get(key).cloned().unwrap_or_default()
    }

    pub(super) fn statuses(&self) -> impl Iterator<Item = (Status, bool)> {
        self.statuses.values().copied()
    }

    fn add(&mut self, result: TestResult) {
        let (case, status) = ((result.key.clone(), result.invocation.clone()), (result.status, result.known));
        self.failed += usize::from(status == (Status::Failed, false));
        if let Some((Status::Failed, known)) = self.statuses.insert(case, status) {
            self.failed -= usize::from(!known);
            let failures = self.failures.entry(result.key.clone()).or_default();
            failures.retain(|failure| failure.invocation != result.invocation);
        }
        if result.status == Status::Failed {
            self.failures.entry(result.key.clone()).or_default().push(result);
        }
    }
}

impl Execution<'_> {
    /// `index` is `None` for a test that discovery did not find.
    pub(super) fn report(&mut self, index: Option<usize>, root: usize, mut result: TestResult) {
        result.ended_at = self.run.clock.seconds();
        if let Some(index) = index {
            let test = &self.inventory.tests[index];
            result.priority = self.plan.priority(index);
            if root != test.roots[0] {
                let root = &self.inventory.suites[test.suite].launch.test_classes[root];
                let case = result.invocation.map(|case| case + " ").unwrap_or_default();
                result.invocation = Some(format!("{case}in {root}"));
            }
            if result.status == Status::Failed {
                result.known = test.stored.known || self.options.mark_known;
                self.unconfirmed.insert(index);
            }
        }
        if let Some(failure) = &mut result.failure {
            failure.reached = index.map(|index| self.plan.changes_reached(index)).unwrap_or_default();
            failure.rerun = self.rerun_command(&result.key);
            self.locate_frames(failure);
        }
        self.replace(result);
    }

    /// Emits a result in place of any earlier one for the same invocation.
    pub(super) fn replace(&mut self, result: TestResult) {
        (self.emit)(Event::Test(Box::new(result.clone())));
        self.results.add(result);
    }

    fn rerun_command(&self, key: &TestKey) -> String {
        let mut words = vec!["foretest", "run", "--all", "--test", &key.id];
        if key.module != "." {
            words.extend(["--module", &key.module]);
        }
        let build_args = &self.run.workspace.extra_build_args;
        // A `-D` value may be a password.
        let is_safe = |argument: &String| !argument.contains('=');
        if !build_args.is_empty() && build_args.iter().all(is_safe) {
            words.push("--");
            words.extend(build_args.iter().map(String::as_str));
        }
        shell_words::join(words)
    }

    fn locate_frames(&self, failure: &mut Failure) {
        let source_roots = || self.run.build.modules.iter().flat_map(|module| &module.source_roots);
        for frame in failure.frames.iter_mut().filter(|frame| !frame.file.is_empty()) {
            let package = frame.class.rsplit_once('.').map_or("", |(package, _)| package).replace('.', "/");
            let mut candidates = source_roots().map(|root| root.join(&package).join(&frame.file));
            if let Some(path) = candidates.find(|path| path.is_file()) {
                frame.file = relative_name(&self.run.workspace.root, &path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case(invocation: &str, status: Status, known: bool) -> TestResult {
        TestResult { invocation: Some(invocation.into()), status, known, ..TestResult::default() }
    }

    #[test]
    fn a_later_result_replaces_only_its_own_invocation() {
        let (mut results, key) = (Results::default(), TestKey::default());
        results.add(case("1", Status::Failed, false));
        results.add(case("2", Status::Failed, true));
        results.add(case("3", Status::Passed, false));
        results.add(case("1", Status::Failed, false));
        assert!(results.any_failed());
        assert_eq!(results.failures_of(&key).len(), 2);

        results.add(case("1", Status::Flaky, false));
        assert!(!results.any_failed() && results.is_failed(&key));
        assert_eq!(results.failures_of(&key), [case("2", Status::Failed, true)]);

        results.add(case("2", Status::Passed, false));
        assert!(!results.is_failed(&key));
        assert_eq!(results.statuses().filter(|&(status, _)| status == Status::Passed).count(), 2);
        assert_eq!(results.statuses().count(), 3);
    }
}
