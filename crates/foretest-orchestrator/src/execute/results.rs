//! Completes each result with what the plan knows, emits it, and keeps the latest of each.

use std::collections::{BTreeMap, BTreeSet};

use foretest_core::event::{Rank, Status, TestResult};
use foretest_core::{Event, TestKey};
use rustc_hash::FxHashMap;

use super::context::{Context, Tests};
use super::shared_state::SharedState;
use crate::{Emit, failure_details};

/// A command to run a failure again names up to this many of its writers.
const MOST_NAMED_WRITERS: usize = 5;

pub(super) struct Results<'a> {
    pub(super) emit: Emit<'a>,
    latest: Latest,
    /// The tests whose ranks are out: those that the plan selected, and those that joined it later.
    announced: Tests,
    /// The tests that failed and have not been run again yet.
    pub(super) unconfirmed: Tests,
    /// The tests whose latest run may have met other state than the build gives them.
    in_wrong_state: Tests,
    /// The cases that passed only when the build's own settings ran them again.
    build_flakes: BTreeSet<(usize, Option<String>)>,
}

/// The latest result of each invocation. Only those that failed keep their details.
#[derive(Default)]
struct Latest {
    /// Each status, with whether it is a known failure.
    statuses: FxHashMap<(TestKey, Option<String>), (Status, bool)>,
    /// A test that discovery did not find has none.
    failures: BTreeMap<usize, Vec<TestResult>>,
    failed: usize,
}

impl<'a> Results<'a> {
    pub(super) fn new(context: &Context<'_>, emit: Emit<'a>) -> Self {
        let mut latest = Latest::default();
        for (test, result) in &context.inventory.earlier_results {
            latest.add(*test, result.clone());
        }
        Self {
            emit,
            latest,
            announced: context.plan.order.iter().map(|slot| slot.test).collect(),
            unconfirmed: Tests::new(),
            in_wrong_state: Tests::new(),
            build_flakes: BTreeSet::new(),
        }
    }

    /// Whether there is a failure that is not in the baseline.
    pub(super) fn any_failed(&self) -> bool {
        self.latest.failed > 0
    }

    pub(super) fn any_timed_out(&self) -> bool {
        let mut failures = self
            .latest
            .failures
            .values()
            .flatten()
            .filter(|result| !result.known)
            .flat_map(|result| &result.failure);
        failures.any(foretest_jvm::was_timed_out)
    }

    pub(super) fn has_result(&self, result: &TestResult) -> bool {
        self.latest.status_of(result).is_some()
    }

    pub(super) fn is_failed(&self, test: usize) -> bool {
        !self.failures_of(test).is_empty()
    }

    pub(super) fn failures_of(&self, test: usize) -> &[TestResult] {
        self.latest.failures.get(&test).map_or(&[], Vec::as_slice)
    }

    /// Whether the test hung, or took its JVM down.
    pub(super) fn ended_its_jvm(&self, test: usize) -> bool {
        self.failures_of(test)
            .iter()
            .flat_map(|result| &result.failure)
            .any(|failure| failure.exception.is_empty())
    }

    pub(super) fn overflowed_its_stack(&self, test: usize) -> bool {
        let is_overflow = |result: &TestResult| {
            result.failure.as_ref().is_some_and(|failure| failure.exception == "java.lang.StackOverflowError")
        };
        self.failures_of(test).iter().all(is_overflow)
    }

    /// A test that has failed is not run again for the sake of others, unless its failure is known.
    pub(super) fn bars_rerun(&self, test: usize) -> bool {
        self.ended_its_jvm(test) || self.failures_of(test).iter().any(|result| !result.known)
    }

    pub(super) fn failed_in_wrong_state(&self, test: usize) -> bool {
        self.in_wrong_state.contains(&test)
    }

    pub(super) fn note_state(&mut self, test: usize, is_build_state: bool) {
        if is_build_state {
            self.in_wrong_state.remove(&test);
        } else {
            self.in_wrong_state.insert(test);
        }
    }

    /// For each case that passed only on one of the build's own reruns, its test.
    pub(super) fn build_flakes(&self) -> impl Iterator<Item = usize> {
        self.build_flakes.iter().map(|&(test, _)| test)
    }

    pub(super) fn statuses(&self) -> impl Iterator<Item = (Status, bool)> {
        self.latest.statuses.values().copied()
    }

    /// Ranks the clean tests that join the run, since `--fail-fast` may stop it before they have a result.
    pub(super) fn announce(
        &mut self,
        context: &Context<'_>,
        tests: impl Iterator<Item = usize>,
        reason: &str,
    ) {
        for test in tests {
            let is_new = self.announced.insert(test);
            if is_new && !context.inventory.tests[test].is_at_risk() {
                let rank = context.plan.rank(context.inventory, test, true);
                (self.emit)(Event::Rank(Rank { reasons: vec![reason.to_owned()], ..rank }));
            }
        }
    }

    /// Takes a result from a JVM or the build tool. `index` is `None` for a test that discovery did not find.
    pub(super) fn report(
        &mut self,
        context: &Context<'_>,
        state: &SharedState,
        index: Option<usize>,
        root: usize,
        mut result: TestResult,
    ) {
        result.ended_at = context.run.clock.seconds();
        if let Some(index) = index {
            let test = &context.inventory.tests[index];
            result.priority = context.plan.priority(index);
            if root != test.roots[0] {
                let root = &context.suite_of(index).launch.test_classes[root];
                let case = result.invocation.map(|case| case + " ").unwrap_or_default();
                result.invocation = Some(format!("{case}in {root}"));
            }
            match result.status {
                Status::Failed => result.known = test.stored.known || context.options.mark_known,
                Status::Flaky => _ = self.build_flakes.insert((index, result.invocation.clone())),
                Status::Passed | Status::Skipped => {}
            }
            if result.status == Status::Failed && !self.latest.repeats(index, &result) {
                self.unconfirmed.insert(index);
            }
        }
        if result.failure.is_some() {
            let writers = writers_of(state, index);
            let writers: Vec<&str> =
                writers.iter().map(|&writer| &*context.inventory.tests[writer].id).collect();
            failure_details::complete(&context.run, context.plan, index, &writers, &mut result);
        }
        // A later pass says nothing until its test has ended, and it is known what state that met.
        let hides_a_failure = matches!(result.status, Status::Passed | Status::Skipped)
            && matches!(self.latest.status_of(&result), Some(Status::Failed | Status::Flaky));
        if !hides_a_failure && !index.is_some_and(|index| self.latest.repeats(index, &result)) {
            self.replace(index, result);
        }
    }

    /// Gives each failed case of the test another status.
    pub(super) fn overturn(&mut self, test: usize, status: Status, note: &str) {
        for mut result in self.failures_of(test).to_vec() {
            (result.status, result.note) = (status, Some(note.to_owned()));
            if status != Status::Flaky {
                (result.failure, result.known) = (None, false);
            }
            self.replace(Some(test), result);
        }
    }

    /// Emits a result in place of any earlier one for the same invocation.
    fn replace(&mut self, test: Option<usize>, result: TestResult) {
        (self.emit)(Event::Test(Box::new(result.clone())));
        self.latest.add(test, result);
    }
}

impl Latest {
    fn status_of(&self, result: &TestResult) -> Option<Status> {
        self.statuses.get(&(result.key.clone(), result.invocation.clone())).map(|&(status, _)| status)
    }

    /// Whether this is a failure that has been shown already.
    fn repeats(&self, test: usize, result: &TestResult) -> bool {
        let said =
            |result: &TestResult| result.failure.as_ref().map(|f| (f.exception.clone(), f.message.clone()));
        let mut earlier = self.failures.get(&test).into_iter().flatten();
        result.status == Status::Failed
            && earlier.any(|earlier| earlier.invocation == result.invocation && said(earlier) == said(result))
    }

    fn add(&mut self, test: Option<usize>, result: TestResult) {
        let (case, status) = ((result.key.clone(), result.invocation.clone()), (result.status, result.known));
        self.failed += usize::from(status == (Status::Failed, false));
        let earlier = self.statuses.insert(case, status);
        self.failed -= usize::from(earlier == Some((Status::Failed, false)));
        let Some(test) = test else { return };
        if let Some(failures) = self.failures.get_mut(&test) {
            failures.retain(|failure| failure.invocation != result.invocation);
        }
        if result.status == Status::Failed {
            self.failures.entry(test).or_default().push(result);
        }
    }
}

/// Without these the failure may not show. With too many, the run itself says that they are missing.
fn writers_of(state: &SharedState, test: Option<usize>) -> Tests {
    let mut writers = state.order().with_writers(test, |_| &[]);
    writers.retain(|&writer| Some(writer) != test);
    if writers.len() > MOST_NAMED_WRITERS { Tests::new() } else { writers }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case(invocation: &str, status: Status, known: bool) -> TestResult {
        TestResult { invocation: Some(invocation.into()), status, known, ..TestResult::default() }
    }

    #[test]
    fn a_later_result_replaces_only_its_own_invocation() {
        let mut latest = Latest::default();
        latest.add(Some(0), case("1", Status::Failed, false));
        latest.add(Some(0), case("2", Status::Failed, true));
        latest.add(Some(0), case("3", Status::Passed, false));
        latest.add(Some(0), case("1", Status::Failed, false));
        assert_eq!((latest.failed, latest.failures[&0].len()), (1, 2));

        latest.add(Some(0), case("1", Status::Flaky, false));
        assert_eq!(latest.failed, 0);
        assert_eq!(latest.failures[&0], [case("2", Status::Failed, true)]);

        latest.add(Some(0), case("2", Status::Passed, false));
        assert!(latest.failures[&0].is_empty());
        assert_eq!(latest.statuses.values().filter(|&&(status, _)| status == Status::Passed).count(), 2);
        assert_eq!(latest.statuses.len(), 3);
    }
}
