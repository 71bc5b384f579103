//! Runs failures again in a new JVM and in the build's order, to tell the real from the flaky.
//!
//! A failure first runs with its class and the writers of the state that it reads. All that the build runs
//! before it can take minutes, and is the last resort: for a failure that nothing explains, and for one
//! that passes with its writers although this run's order reproduces it. A slow writer is not waited for
//! a second time, if a test that has failed after it fails alike without it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use foretest_core::event::{Failure, Status};
use foretest_core::{Input, Result};
use foretest_jvm::{Progress, TestOutcome};
use foretest_store::KeepOrder;

use super::batches::batches;
use super::build_tool::passing_in_build_tool;
use super::context::{Context, Tests};
use super::early::EarlyAnswers;
use super::results::Results;
use super::shared_state::SharedState;
use crate::jvms::Purpose;

/// The longest that is spent on repeating this run's own order, to see whether order was the cause.
const REPLAY_SECONDS: f64 = 10.0;
/// A whole order this quick is run, so that there is no need to guess.
const CHEAP_SECONDS: f64 = 2.0;
/// A writer that takes longer costs more than a new JVM does.
const SLOW_WRITER_SECONDS: f64 = 1.5;

/// What running a failure again showed.
pub(super) enum Finding {
    /// It failed again, when these tests ran.
    Real(Rc<Tests>),
    /// It had failed in a state that the build does not give it, and passes after its writers.
    WrongState,
    /// It passed. The text says what is known of the cause.
    Flaky(KeepOrder, &'static str),
}

/// What became of the tests that a run without recording was asked about.
struct Retrial {
    passed: Tests,
    failures: Vec<(usize, Failure)>,
}

pub(super) struct Confirmation<'c, 'a> {
    pub(super) context: &'c Context<'a>,
    pub(super) state: &'c SharedState,
    pub(super) results: &'c Results<'a>,
    pub(super) suite: usize,
}

impl Confirmation<'_, '_> {
    /// Confirms failures from foretest's own JVMs.
    pub(super) fn in_own_jvms(
        &self,
        failed: &Tests,
        early: &mut EarlyAnswers,
    ) -> Result<BTreeMap<usize, Finding>> {
        let mut findings = self.by_early_answers(failed, early);
        for step in [Self::without_slow_writers, Self::with_all_writers] {
            let open: Tests = failed.iter().copied().filter(|test| !findings.contains_key(test)).collect();
            findings.extend(step(self, &open)?);
        }
        Ok(findings)
    }

    /// Those that this run has shown to fail after all their writers. What is left to rule out is chance
    /// and the agent, and the very same failure in another JVM does that.
    fn sound(&self, failed: &Tests) -> Tests {
        failed
            .iter()
            .copied()
            .filter(|&test| !self.results.failed_in_wrong_state(test) && self.is_explained(test))
            .collect()
    }

    fn fails_alike(&self, test: usize, again: &Failure) -> bool {
        let mut earlier = self.results.failures_of(test).iter().flat_map(|result| &result.failure);
        earlier.any(|first| first.exception == again.exception && first.message == again.message)
    }

    fn by_early_answers(&self, failed: &Tests, early: &mut EarlyAnswers) -> BTreeMap<usize, Finding> {
        let Self { context, state, .. } = self;
        let mut failures = early.failures_of(context, &self.sound(failed));
        failures.retain(|(test, again)| self.fails_alike(*test, again));
        let alike: Tests = failures.into_iter().map(|(test, _)| test).collect();
        let with_writers = Rc::new(state.with_writers(context, &context.with_classes(&alike)));
        alike.into_iter().map(|test| (test, Finding::Real(with_writers.clone()))).collect()
    }

    fn without_slow_writers(&self, failed: &Tests) -> Result<BTreeMap<usize, Finding>> {
        let (Self { context, state, .. }, asked) = (self, self.sound(failed));
        let with_writers = Rc::new(state.with_writers(context, &context.with_classes(&asked)));
        let is_quick =
            |test: &usize| asked.contains(test) || context.plan.slots[*test].seconds < SLOW_WRITER_SECONDS;
        let quick = context.with_whole_groups(&with_writers.iter().copied().filter(is_quick).collect());
        let mut findings = BTreeMap::new();
        if quick.len() == with_writers.len() {
            return Ok(findings);
        }
        for part in state.by_build_jvm(&quick).iter().filter(|part| !part.is_disjoint(&asked)) {
            let in_order = Vec::from_iter(part.iter().copied());
            if context.cannot_share_a_jvm(&in_order) {
                continue;
            }
            for (test, again) in self.retry(&[in_order], &(part & &asked))?.failures {
                if self.fails_alike(test, &again) {
                    findings.insert(test, Finding::Real(with_writers.clone()));
                }
            }
        }
        Ok(findings)
    }

    fn with_all_writers(&self, failed: &Tests) -> Result<BTreeMap<usize, Finding>> {
        let Self { context, state, .. } = self;
        let with_writers = Rc::new(state.with_writers(context, &context.with_classes(failed)));
        let pass_with_writers = self.passing_in_order(&with_writers, failed)?;
        let (mut findings, mut doubtful) = (BTreeMap::new(), Tests::new());
        for &test in failed {
            if !pass_with_writers.contains(&test) && self.is_explained(test) {
                findings.insert(test, Finding::Real(with_writers.clone()));
            } else if pass_with_writers.contains(&test) && self.results.failed_in_wrong_state(test) {
                findings.insert(test, Finding::WrongState);
            } else {
                doubtful.insert(test);
            }
        }

        let mut replayed = self.replay(&(&doubtful & &pass_with_writers))?;
        doubtful.retain(|test| replayed.get(test) != Some(&true));
        let whole_order = Rc::new(state.with_whole_order(context, &doubtful));
        let pass_in_order = match whole_order.is_subset(&with_writers) {
            true => &doubtful & &pass_with_writers,
            false => self.passing_in_order(&whole_order, &doubtful)?,
        };
        replayed.extend(self.replay(&(&pass_in_order - &pass_with_writers))?);

        for &test in failed {
            let needs_earlier_classes = !pass_with_writers.contains(&test);
            let finding = if doubtful.contains(&test) && !pass_in_order.contains(&test) {
                Finding::Real(if needs_earlier_classes { with_writers.clone() } else { whole_order.clone() })
            } else {
                self.cause(test, replayed.get(&test).copied(), needs_earlier_classes)
            };
            findings.entry(test).or_insert(finding);
        }
        Ok(findings)
    }

    /// Confirms failures from the build tool, where each try is costly, by running the suite as the build does.
    pub(super) fn in_build_tool(&self, failed: &Tests) -> Result<BTreeMap<usize, Finding>> {
        let passed =
            passing_in_build_tool(self.context, self.suite, &self.context.tests_of(self.suite).collect())?;
        let finding = |test| match self.results.failed_in_wrong_state(test) {
            true => Finding::WrongState,
            false => Finding::Flaky(KeepOrder::Suite, "it passes with the whole suite, in the build's order"),
        };
        Ok(failed.intersection(&passed).map(|&test| (test, finding(test))).collect())
    }

    /// Order is named only if this run's order made the test fail again, and not by making it slow.
    fn cause(&self, test: usize, passed_in_replay: Option<bool>, needs_earlier_classes: bool) -> Finding {
        let order = if needs_earlier_classes { KeepOrder::Suite } else { KeepOrder::Class };
        let ran_out_of_time =
            self.results.failures_of(test).iter().flat_map(|result| &result.failure).any(is_timeout);
        let was_in_order = self.state.latest_run(test).is_some_and(|observed| observed.is_whole_order);
        match passed_in_replay {
            _ if ran_out_of_time => {
                Finding::Flaky(KeepOrder::Class, "it ran out of time, and passed when run again")
            }
            Some(true) => Finding::Flaky(
                KeepOrder::Class,
                "order is not the likely cause: it passed when this run was repeated",
            ),
            Some(false) if !was_in_order && needs_earlier_classes => Finding::Flaky(
                order,
                "order is the likely cause: it needs the classes that the build runs before it",
            ),
            Some(false) if !was_in_order => {
                Finding::Flaky(order, "order is the likely cause: it passes in the build's order")
            }
            _ => Finding::Flaky(order, "it passed when run again in the build's order"),
        }
    }

    /// Whether there is a likelier reason for the failure than state that is not tracked.
    pub(super) fn is_explained(&self, index: usize) -> bool {
        if self.state.latest_run(index).is_some_and(|observed| observed.is_whole_order) {
            return true;
        }
        let (context, test) = (self.context, &self.context.inventory.tests[index]);
        let is_specific = |input: &Input| !matches!(input, Input::Launch | Input::Everything);
        let has_cause = test.is_new
            || (test.standing.is_red() && test.stored.keep_order == KeepOrder::No)
            || context.suite_of(index).changes_of(test).any(|fact| is_specific(&fact.input));
        has_cause
            && context.seconds(&self.state.with_whole_order(context, &Tests::from([index]))) >= CHEAP_SECONDS
    }

    /// Repeats what each test's JVM ran, and says whether the test passed. It leaves out those that take too long.
    fn replay(&self, tests: &Tests) -> Result<BTreeMap<usize, bool>> {
        let (mut replayed, mut left) = (BTreeMap::new(), REPLAY_SECONDS);
        let jvm_of = |test: usize| self.state.latest_run(test).map(|observed| observed.jvm);
        let mut runs: Vec<_> =
            tests.iter().filter_map(|&test| Some((test, self.state.requests_up_to(test)?))).collect();
        // The longest replay of a JVM also answers for its earlier failures.
        runs.sort_by_key(|(_, requests)| std::cmp::Reverse(requests.len()));
        for &(test, requests) in &runs {
            let seconds: f64 = requests.iter().map(|request| self.context.seconds(request)).sum();
            if replayed.contains_key(&test) || seconds > left {
                continue;
            }
            left -= seconds;
            let covered =
                runs.iter().filter(|run| jvm_of(run.0) == jvm_of(test) && run.1.len() <= requests.len());
            let asked: Tests = covered.map(|run| run.0).collect();
            let passed = self.retry(requests, &asked)?.passed;
            replayed.extend(asked.iter().map(|test| (*test, passed.contains(test))));
        }
        Ok(replayed)
    }

    /// Runs the tests as the build would, and returns which of `asked` passed.
    fn passing_in_order(&self, tests: &Tests, asked: &Tests) -> Result<Tests> {
        let mut passed = Tests::new();
        for part in self.state.by_build_jvm(tests).iter().filter(|part| !part.is_disjoint(asked)) {
            let in_order = Vec::from_iter(part.iter().copied());
            if self.context.cannot_share_a_jvm(&in_order) {
                passed.extend(&passing_in_build_tool(self.context, self.suite, part)? & asked);
            } else {
                passed.extend(self.retry(&[in_order], &(part & asked))?.passed);
            }
        }
        Ok(passed)
    }

    /// Runs the requests in a new JVM, recording nothing, until all of `asked` have failed.
    fn retry(&self, requests: &[Vec<usize>], asked: &Tests) -> Result<Retrial> {
        let (context, suite) = (self.context, &self.context.inventory.suites[self.suite]);
        let launch = context.run.launch_as_built(&suite.launch);
        let mut jvm = context.jvms.take(launch, &suite.current, Purpose::Confirmation)?;
        jvm.runner.limit_busy_tests(context.busy_limits(requests.iter().flatten(), 2));
        let asked_for = |id: &str| context.place(self.suite, id).filter(|test| asked.contains(test));
        let (mut passed, mut failed, mut failures) = (Tests::new(), Tests::new(), Vec::new());
        let limits = context.limits(self.suite);
        for (_, batch) in requests.iter().flat_map(|tests| batches(context.inventory, tests, limits)) {
            jvm.runner.run(&batch, context.run.cancel, &mut |progress| {
                match &progress {
                    Progress::Finished { id, outcome: TestOutcome::Passed, .. } => {
                        passed.extend(asked_for(id))
                    }
                    Progress::Finished { id, .. } => failed.extend(asked_for(id)),
                    Progress::Result(result) if result.status == Status::Failed => {
                        failed.extend(asked_for(&result.key.id));
                        failures.extend(asked_for(&result.key.id).zip(result.failure.clone()));
                    }
                    _ => {}
                }
                if failed.len() == asked.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            if failed.len() == asked.len() {
                break;
            }
        }
        let close_failures = jvm.runner.close();
        failed.extend(close_failures.iter().filter_map(|failure| asked_for(&failure.result.key.id)));
        Ok(Retrial { passed: &passed - &failed, failures })
    }
}

/// A busy machine gives these in any order. A miss here only costs a less exact note.
fn is_timeout(failure: &Failure) -> bool {
    let said = format!("{} {}", failure.exception, failure.message).to_lowercase();
    ["timeout", "timedout", "timed out"].iter().any(|word| said.contains(word))
}
