//! Early answers: what the selected tests do in a warm JVM, while a fresh one is still on its way.
//!
//! They are shown as such, and never stored.

use foretest_core::Input;
use foretest_core::event::{Failure, Status, TestResult};
use foretest_jvm::Batch;
use foretest_select::Job;

use super::Execution;
use super::batches::batches;
use super::context::{Context, Tests};
use super::results::Results;
use crate::warm::{Asked, CatchUp, Question};
use crate::{Update, failure_details};

/// A warm JVM is only asked about this much of the plan, since it takes a core from the fresh one.
const MOST_SECONDS: f64 = 2.0;

#[derive(Default)]
pub(super) struct EarlyAnswers {
    suite: usize,
    asked: Option<Asked>,
    results: Vec<(usize, TestResult)>,
}

impl EarlyAnswers {
    /// Asks about the plan's best tests, if a warm JVM serves their suite. It returns at once.
    pub(super) fn ask(context: &Context<'_>) -> Self {
        let Context { plan, inventory, .. } = context;
        let Some(suite) = plan.order.first().map(|slot| slot.suite) else { return Self::default() };
        if context.options.mark_known || !context.jvms.warm.may_answer(&inventory.suites[suite].launch) {
            return Self::default();
        }
        let mut left = MOST_SECONDS;
        let fits = |job: &Job| {
            let has_time = left > 0.0;
            left -= job.seconds;
            has_time
        };
        let jobs = foretest_select::schedule(&plan.order).into_iter().filter(|job| job.suite == suite);
        let requests: Vec<Vec<usize>> = jobs.take_while(fits).map(|job| job.tests).collect();
        Self { suite, asked: ask_about(context, suite, &requests), results: Vec::new() }
    }

    /// Tells of the answers that have come, unless the fresh JVM was quicker.
    pub(super) fn show(&mut self, context: &Context<'_>, results: &Results<'_>) {
        for mut result in self.asked.iter().flat_map(Asked::answers_so_far) {
            let Some(test) = context.place(self.suite, &result.key.id) else { continue };
            self.results.push((test, result.clone()));
            if !results.has_result(&result) {
                (result.priority, result.ended_at) =
                    (context.plan.priority(test), context.run.clock.seconds());
                result.known = result.status == Status::Failed && context.inventory.tests[test].stored.known;
                failure_details::complete(&context.run, context.plan, Some(test), &[], &mut result);
                (context.run.tell)(Update::Early(Box::new(result)));
            }
        }
    }

    /// No further test begins in the warm JVM.
    pub(super) fn stop(&self) {
        self.asked.iter().for_each(Asked::stop);
    }

    /// How these tests fail in the warm JVM. It runs those that it has not come to.
    pub(super) fn failures_of(&mut self, context: &Context<'_>, tests: &Tests) -> Vec<(usize, Failure)> {
        let is_of_suite =
            tests.first().is_some_and(|&test| context.inventory.tests[test].suite == self.suite);
        let Some(asked) = self.asked.take_if(|asked| is_of_suite && asked.is_in_this_tree) else {
            return Vec::new();
        };
        self.wait_for(context, &asked);
        let missing =
            tests.iter().copied().filter(|&test| self.results.iter().all(|(other, _)| *other != test));
        if let Some(asked) = ask_about(context, self.suite, &[missing.collect()]) {
            self.wait_for(context, &asked);
        }
        let wanted = self
            .results
            .iter()
            .filter(|(test, result)| tests.contains(test) && result.status == Status::Failed);
        wanted.filter_map(|(test, result)| Some((*test, result.failure.clone()?))).collect()
    }

    fn wait_for(&mut self, context: &Context<'_>, asked: &Asked) {
        let with_test = |result: TestResult| Some((context.place(self.suite, &result.key.id)?, result));
        self.results.extend(asked.all_answers(context.run.cancel).into_iter().filter_map(with_test));
    }
}

impl Execution<'_> {
    /// Tells the warm JVM if one of its answers was not that of the fresh one.
    pub(super) fn judge_early_answers(&self) {
        let failed_early = |test: usize| {
            self.early.results.iter().any(|(other, result)| *other == test && result.status == Status::Failed)
        };
        for (test, result) in &self.early.results {
            if failed_early(*test) && self.recorder.has_passed(*test) {
                return self.context.jvms.warm.note_false_failure(&result.key.id);
            } else if !failed_early(*test) && self.results.is_failed(*test) {
                return self.context.jvms.warm.note_missed_failure(&result.key.id);
            }
        }
    }
}

/// A test with an effect outside its JVM would meet itself in the fresh one, so it is left out.
fn ask_about(context: &Context<'_>, suite: usize, requests: &[Vec<usize>]) -> Option<Asked> {
    let Context { inventory, .. } = context;
    let may_run =
        |&test: &usize| !inventory.tests[test].has_outside_effect && !inventory.tests[test].needs_build_tool;
    let requests: Vec<Vec<usize>> =
        requests.iter().map(|tests| tests.iter().copied().filter(may_run).collect()).collect();
    let of_request = |tests: &Vec<usize>| batches(inventory, tests, context.limits(suite));
    let batches: Vec<Batch> = requests.iter().flat_map(of_request).map(|(_, batch)| batch).collect();
    let &best = requests.iter().flatten().next()?;
    let has_contexts = !inventory.suites[suite].remarks.contexts.is_empty();
    // The code that made it fail may have left its result in a cache, where a fix would not reach it.
    let may_be_stale = !has_contexts && inventory.tests[best].standing.is_red();
    let catch_up = if may_be_stale || !calls_its_changes(context, best) {
        CatchUp::Reload
    } else if has_contexts {
        CatchUp::Redefine
    } else {
        CatchUp::RedefineThenReload
    };
    let question =
        Question { batches, busy_limits: context.busy_limits(requests.iter().flatten(), 1), catch_up };
    context.jvms.warm.ask(&inventory.suites[suite], question)
}

/// A change that even the best test only inherits ran in an initialiser or at a context's start, which would not run again.
fn calls_its_changes(context: &Context<'_>, index: usize) -> bool {
    let (suite, test) = (context.suite_of(index), &context.inventory.tests[index]);
    let calls = context.run.store.calls([test.stored.row]).unwrap_or_default().concat();
    let is_called = |id| calls.binary_search_by_key(&id, |call| call.0).is_ok();
    suite.changes_of(test).all(|fact| match &fact.input {
        Input::Method { class, method } if !suite.current.is_main_code(class) => {
            !method.starts_with("<clinit>")
        }
        Input::Method { .. } => is_called(fact.input_id),
        _ => false,
    })
}
