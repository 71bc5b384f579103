//! The steps after ranking: announcing the plan, running it, and closing the records.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use foretest_core::event::{Summary, Verdict};
use foretest_core::{Event, Input, Result, SuiteKey, TestKey, exit_code};
use foretest_sys::write_cache;

use crate::config::AtConfidence;
use crate::coverage::Measurement;
use crate::execute::Execution;
use crate::inventory::{CleanSuiteCache, Inventory, Scope, Test};
use crate::jvms::Jvms;
use crate::paper::PaperTools;
use crate::plan::{EarlyVerdict, Plan};
use crate::run::Run;
use crate::test_output::OutputPolicy;
use crate::{Debugger, Emit, RunRequest, unreached};

/// The file that names the suite which ran first, for the next run's early JVM.
pub(super) const FIRST_SUITE: &str = "first-suite";

/// What the steps up to ranking found.
pub(super) struct Planned<'a> {
    pub(super) run: Run<'a>,
    pub(super) jvms: &'a Jvms,
    pub(super) inventory: &'a Inventory,
    pub(super) plan: &'a Plan,
    pub(super) paper_tools: Option<&'a PaperTools>,
    pub(super) changed_methods: &'a BTreeSet<Input>,
    /// The debugger that one of the build's launches would wait for.
    pub(super) debugger: Option<Debugger>,
    /// The suites that wait for the build tool, if this is the first part of a run.
    pub(super) waiting: Option<&'a [SuiteKey]>,
    /// Whether all of this part was built.
    pub(super) is_compiled: bool,
}

impl Planned<'_> {
    /// Emits the plan, and the ranks of the tests that are selected or at risk, or of all.
    pub(super) fn announce(&self, every_test: bool, emit: Emit<'_>) -> Result<()> {
        let Self { run, inventory, plan, .. } = self;
        let unreached = match inventory.scope {
            Scope::FirstPart => Vec::new(),
            _ => unreached::among(run.store, run.sources, inventory, plan, self.changed_methods)?,
        };
        // Any other edit is likely to need the contexts loaded again.
        let only_bodies = plan.grounds.changed.iter().all(|(input, _)| matches!(input, Input::Method { .. }));
        let is_started = |test: &Test| {
            let mut outcomes = test
                .contexts
                .iter()
                .map(|&context| &inventory.suites[test.suite].remarks.contexts[context].outcome);
            only_bodies && outcomes.all(|outcome| self.jvms.warm.has_preloaded(outcome))
        };
        emit(Event::Plan(plan.event(inventory, unreached, &is_started)));
        if inventory.scope == Scope::SecondPart && !plan.order.is_empty() {
            emit(Event::step(format!("Running {} more of the tests at risk", plan.order.len())));
        }
        // Each test gets one rank, from the part of the run that answers for it.
        let is_left = |test: &Test| self.waiting.is_none() && test.is_at_risk() && !test.has_run;
        for (test, selected) in plan.running_order(inventory) {
            if every_test || selected || is_left(&inventory.tests[test]) {
                emit(Event::Rank(plan.rank(inventory, test, selected)));
            }
        }
        run.clock.lap("rank");
        Ok(())
    }

    /// The chance of failure of each test at risk.
    pub(super) fn probabilities(&self) -> Vec<(TestKey, f64)> {
        let at_risk = (0..self.inventory.tests.len()).filter(|&test| self.inventory.tests[test].is_at_risk());
        at_risk.map(|test| (self.inventory.key(test), self.plan.probability(test))).collect()
    }

    /// `Continue` means that the run has a second part to come.
    pub(super) fn execute(
        &self,
        request: &RunRequest,
        summary: &mut Summary,
        emit: Emit<'_>,
    ) -> Result<ControlFlow<()>> {
        let (Self { run, inventory, plan, jvms, .. }, options) = (self, &request.options);
        let has_names = !request.targets.is_empty() || !options.selection.tests.is_empty();
        let is_one_named = has_names && plan.allowed.iter().filter(|&&is_allowed| is_allowed).count() == 1;
        let run = Run { output: &OutputPolicy::new(request.show_output || is_one_named), ..*run };
        let is_second_part = inventory.scope == Scope::SecondPart;
        if let Some(first) = plan.order.first().filter(|_| !is_second_part) {
            write_cache(
                &run.workspace.work_dir().join(FIRST_SUITE),
                &inventory.suites[first.suite].launch.suite,
            )?;
        }
        let (mut probabilities, config) = (self.probabilities(), &run.workspace.config);
        if is_second_part {
            probabilities.extend(run.workspace.last_probabilities());
        }
        if !probabilities.is_empty() {
            write_cache(&run.workspace.probabilities_file(), &probabilities)?;
        }
        let confidence_to = |action| options.selection.confidence_to(action, config);
        let mut early_verdict = confidence_to(AtConfidence::Announce)
            .map(|confidence| EarlyVerdict::new(plan, inventory, confidence));
        let emit: Emit<'_> = &mut |event| {
            let verdict = early_verdict.as_mut().and_then(|early| early.after(&event));
            emit(event);
            if let Some(verdict) = verdict {
                emit(verdict);
            }
        };
        let mut coverage = inventory
            .coverage
            .as_ref()
            .map(|stored| Measurement::begin(run, inventory, stored))
            .transpose()?;
        let mut execution = Execution::new(run, inventory, plan, jvms, request, emit);
        let mut outcome = execution.run();
        if let (Ok(()), Some(coverage)) = (&outcome, &mut coverage) {
            // A JVM logs its last probes as it ends.
            jvms.end_run();
            outcome = coverage.complete(&mut execution);
        }
        // The build's limit on flaky tests fails a run in which no test has failed.
        let had_too_many_flakes = summary.verdict == Verdict::Failed && summary.failed == 0;
        *summary = execution.summary();
        if had_too_many_flakes {
            (summary.verdict, summary.exit_code) = (Verdict::Failed, exit_code::TEST_FAILED);
        }
        outcome?;
        let goes_on = self.waiting.is_some() && self.is_compiled && !execution.must_stop();
        let (ended, green_suites) = (execution.ended().to_vec(), execution.green_suites());
        if let Some(coverage) = coverage {
            coverage.write_files(emit)?;
        }
        if summary.verdict == Verdict::Incomplete
            && confidence_to(AtConfidence::Stop).is_some()
            && let Some(words) = plan.how_sure(inventory, &ended)
        {
            emit(Event::notice(words));
        }
        // A flaky failure is not the change's doing, and `baseline` has no change.
        if summary.flaky == 0 && !options.mark_known {
            plan.keep_lesson(run.store, &ended)?;
        }
        if let Some(tools) = self.paper_tools {
            tools.record(&run, inventory, &ended, emit)?;
        }
        if goes_on {
            return Ok(ControlFlow::Continue(()));
        }
        for suite in self.waiting.into_iter().flatten() {
            let listings = run.store.suite(suite)?.listings;
            let newest = listings.values().filter_map(|lists| lists.first());
            summary.pending += newest.map(|listed| listed.tests.len()).sum::<usize>();
        }
        // A first part has not named the methods that no test reaches.
        if self.waiting.is_none() {
            unreached::forget_changes(run.workspace);
        }
        if plan.order.is_empty() && ended.is_empty() && !options.verify && !is_second_part {
            return Ok(ControlFlow::Break(()));
        }
        summary.seconds = run.clock.seconds();
        let writer = run.store.writer()?;
        writer.finish_run(summary)?;
        writer.commit()?;
        run.store.prune_when_due()?;
        for suite in green_suites {
            CleanSuiteCache::save_after_run(&run, &inventory.suites[suite])?;
        }
        run.clock.lap("record");
        Ok(ControlFlow::Break(()))
    }
}
