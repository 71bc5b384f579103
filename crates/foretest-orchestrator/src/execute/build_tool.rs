//! Runs a suite whose launch cannot be replayed inside Maven or Gradle.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use foretest_build::{BuildTestListener, InsideRun, Traces};
use foretest_core::event::Status;
use foretest_core::{Event, Result, Trace};
use foretest_select::{Job, Outcome};
use foretest_store::KeepOrder;

use super::Execution;
use super::recorder::Finished;

/// The share of the expected time that goes to the tests that run first, in a JVM of their own.
const FIRST_SHARE: f64 = 0.1;

impl<'a> Execution<'a> {
    /// Gives a `Break` if `--fail-fast` stopped the tool.
    pub(super) fn run_inside_build_tool(&mut self, index: usize, jobs: &[Job]) -> Result<ControlFlow<()>> {
        let (inventory, run) = (self.inventory, self.run);
        let (suite, launch) = (&inventory.suites[index], &inventory.suites[index].launch);
        let tests: Vec<usize> = jobs.iter().flat_map(|job| &job.tests).copied().collect();
        if tests.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        let (module, why) = (&launch.suite.module, launch.through_build_tool.as_deref().unwrap_or_default());
        (self.emit)(Event::notice(format!("The tests of module {module} run inside the build tool: {why}.")));
        let ids: Vec<String> = tests.iter().map(|&test| inventory.tests[test].id.clone()).collect();
        let known = self.ids_in(index);
        let onlooker = BuildTestListener::prepare(launch, &self.jvms.agent(launch)?, &run.workspace.root)?;
        let inside = InsideRun {
            ids: &ids,
            is_whole: ids.len() == known.len(),
            first: self.worth_going_first(&tests),
            onlooker: onlooker.as_ref(),
        };
        if inside.is_whole && inside.first == 0 || launch.inside.runs_whole {
            self.left_to_the_build.insert(index);
        }
        let (mut finished, mut has_stray_failure) = (BTreeMap::<usize, Finished>::new(), false);
        let flow = run.builder.run_tests(launch, inside, run.cancel, &mut |result| {
            let test = self.places.get(&(index, result.key.id.as_str())).copied();
            let case = ended(outcome_of(result.status), result.seconds);
            match test {
                Some(test) => {
                    let merged = finished.remove(&test).into_iter().fold(case, Finished::merge);
                    finished.insert(test, merged);
                }
                None => has_stray_failure = true,
            }
            self.report(test, test.map_or(0, |test| inventory.tests[test].roots[0]), result);
            if self.must_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if flow.is_break() {
            return Ok(flow);
        }
        let traces = onlooker.map(|onlooker| onlooker.traces(&suite.current.classes, &known, &ids));
        let mut traces = traces.transpose()?.unwrap_or_default();
        traces.notices.drain(..).for_each(|notice| self.recorder.note(notice));
        // A failure that fits no test may be that of any test which has no result.
        if !has_stray_failure {
            self.settle_unreported(&tests, &traces, &mut finished);
        }
        // The tool compiles for itself, so it may have tested an edit that came after the fingerprints.
        let was_edited = run.builder.was_edited_since_build()?;
        for (test, finished) in finished {
            let recorded = traces.by_test.remove(&inventory.tests[test].id);
            let trace = (!was_edited).then(|| recorded.unwrap_or_else(|| self.unrecorded(test)));
            self.recorder.add_whole(test, Finished { trace, ..finished });
        }
        self.recorder.flush()?;
        Ok(flow)
    }

    /// Runs the suite as the build does by itself. Those of `failed` that pass there are flaky.
    pub(super) fn confirm_inside_build_tool(&mut self, index: usize, failed: &[usize]) -> Result<()> {
        if failed.is_empty() || self.left_to_the_build.contains(&index) {
            return Ok(());
        }
        (self.emit)(Event::step("Confirming with the whole suite, in the build's order"));
        let ids: Vec<String> = self.ids_in(index).into_iter().map(String::from).collect();
        let whole = InsideRun { ids: &ids, is_whole: true, ..InsideRun::default() };
        let (mut passed, mut failed_again) = (BTreeSet::new(), BTreeSet::new());
        let launch = &self.inventory.suites[index].launch;
        let _ = self.run.builder.run_tests(launch, whole, self.run.cancel, &mut |result| {
            match result.status {
                Status::Failed => failed_again.insert(result.key),
                Status::Passed | Status::Flaky => passed.insert(result.key),
                Status::Skipped => false,
            };
            ControlFlow::Continue(())
        })?;
        let writer = self.run.store.writer()?;
        for key in failed.iter().map(|&test| self.inventory.key(test)) {
            if passed.contains(&key) && !failed_again.contains(&key) {
                writer.mark_flaky(&key, KeepOrder::Suite)?;
                for mut result in self.results.failures_of(&key) {
                    result.note = Some("it passes with the whole suite, in the build's order".into());
                    result.status = Status::Flaky;
                    self.replace(result);
                }
            }
        }
        writer.commit()
    }

    fn ids_in(&self, suite: usize) -> Vec<&'a str> {
        let tests = self.inventory.tests.iter().filter(|test| test.suite == suite);
        tests.map(|test| test.id.as_str()).collect()
    }

    /// None on a first run, which has nothing to order by, or if a test needs the build's order.
    fn worth_going_first(&self, tests: &[usize]) -> usize {
        let stored = || tests.iter().map(|&test| &self.inventory.tests[test].stored);
        if stored().all(|test| test.seconds.is_none())
            || stored().any(|test| test.keep_order == KeepOrder::Suite)
        {
            return 0;
        }
        let seconds = || tests.iter().map(|&test| self.plan.slots[test].seconds);
        let mut left = FIRST_SHARE * seconds().sum::<f64>();
        let fits = |seconds: &f64| {
            left -= seconds;
            left >= 0.0
        };
        seconds().take_while(fits).count().max(1)
    }

    /// A test with no result passed under another name, or is one that the build does not run.
    fn settle_unreported(
        &mut self,
        tests: &[usize],
        traces: &Traces,
        finished: &mut BTreeMap<usize, Finished>,
    ) {
        let (tool_ran_tests, mut left_out) = (!finished.is_empty(), Vec::new());
        for &test in tests {
            let id = &self.inventory.tests[test].id;
            let is_seen = traces.ran.contains(id);
            if !finished.contains_key(&test) && (is_seen || tool_ran_tests) {
                finished.insert(test, ended(if is_seen { Outcome::Passed } else { Outcome::Disabled }, 0.0));
                left_out.extend((!is_seen).then_some(id));
            }
        }
        if let Some(id) = left_out.first() {
            let count = left_out.len();
            self.recorder
                .note(format!("The build did not run {count} of the tests that were found, such as {id}."));
        }
    }

    /// Such a test depends on everything. The methods that its code can reach only give the order.
    fn unrecorded(&self, test: usize) -> Trace {
        let test = &self.inventory.tests[test];
        let reached = BTreeSet::from_iter(self.inventory.suites[test.suite].reachable_from(test));
        let mut trace = Trace::of_everything();
        trace.inputs.extend(reached.into_iter().map(|method| (Arc::new(method), 1)));
        trace
    }
}

fn ended(outcome: Outcome, seconds: f64) -> Finished {
    Finished { outcome, seconds, setup_seconds: 0.0, trace: None }
}

fn outcome_of(status: Status) -> Outcome {
    match status {
        Status::Passed | Status::Flaky => Outcome::Passed,
        Status::Failed => Outcome::Failed,
        // A report does not tell a disabled test from one that gave up.
        Status::Skipped => Outcome::AssumptionFailed,
    }
}
