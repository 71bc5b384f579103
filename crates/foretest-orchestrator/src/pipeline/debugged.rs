//! Runs a plan under a debugger: without the recording agent, time limits or reruns, and storing no result.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use foretest_core::event::{Status, Summary, Verdict};
use foretest_core::{Event, Result, TestKey, exit_code};
use foretest_jvm::{Progress, RunnerOptions, SuiteRunner};

use super::Planned;
use crate::debugger::announced_port;
use crate::execute::{Limits, batches};
use crate::test_output::{OutputLines, OutputPolicy};
use crate::{Debugger, Emit, Update, failure_details};

/// The latest status of each case of a test.
type Statuses = BTreeMap<(TestKey, Option<String>), Status>;

impl Planned<'_> {
    pub(super) fn debug(&self, debugger: &Debugger, summary: &mut Summary, emit: Emit<'_>) -> Result<()> {
        let mut by_suite: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for slot in &self.plan.order {
            by_suite.entry(slot.suite).or_default().push(slot.test);
        }
        if by_suite.is_empty() {
            emit(Event::notice(
                "No test is selected, so there is nothing to debug. Name one, as in `foretest run --debug CartTest`.",
            ));
        }
        let mut statuses = Statuses::new();
        let outcome = by_suite
            .iter()
            .try_for_each(|(&suite, tests)| self.debug_suite(suite, tests, debugger, &mut statuses, emit));
        *summary = self.summary_of(&statuses);
        outcome
    }

    fn debug_suite(
        &self,
        suite: usize,
        tests: &[usize],
        debugger: &Debugger,
        statuses: &mut Statuses,
        emit: Emit<'_>,
    ) -> Result<()> {
        let Self { run, inventory, plan, .. } = self;
        let mut launch = run.launch_as_built(&inventory.suites[suite].launch).clone();
        if let Some(reason) = &launch.through_build_tool {
            emit(Event::notice(format!(
                "These tests usually run inside the build tool ({reason}). Under a debugger they do not, and may behave otherwise."
            )));
        }
        debugger.add_to(&mut launch)?;
        (launch.classes_per_jvm, launch.reruns) = (0, 0);
        launch.configuration.insert("junit.jupiter.execution.timeout.mode".into(), "disabled".into());
        emit(Event::step("Starting a test JVM for the debugger"));
        let options = RunnerOptions { project_root: run.workspace.root.clone(), ..RunnerOptions::default() };
        let mut runner = SuiteRunner::start(&launch, options)?;

        let policy = OutputPolicy::new(true);
        let lines = OutputLines::new(&policy, &launch.suite, |printed| (run.tell)(Update::Printed(printed)));
        let mut on_progress = |_, progress| {
            lines.flush();
            match progress {
                Progress::Started(id) => emit(Event::Start(launch.suite.test(id))),
                Progress::Notice(line) => self.pass_on_notice(line, emit),
                Progress::Result(mut result) => {
                    let test = tests.iter().copied().find(|&test| inventory.tests[test].id == result.key.id);
                    result.ended_at = run.clock.seconds();
                    failure_details::complete(run, plan, test, &[], &mut result);
                    statuses.insert((result.key.clone(), result.invocation.clone()), result.status);
                    emit(Event::Test(result));
                }
                Progress::Wrote(_) | Progress::Finished { .. } => {}
            }
            ControlFlow::Continue(())
        };
        for (_, batch) in batches(inventory, tests, Limits::default()) {
            runner
                .run_in_jvms(&batch, run.cancel, &mut on_progress, &mut |id, bytes| lines.push(id, bytes))?;
            lines.flush();
        }
        Ok(())
    }

    fn pass_on_notice(&self, line: String, emit: Emit<'_>) {
        let Some(port) = announced_port(&line) else { return emit(Event::notice(line)) };
        emit(Event::notice(format!(
            "Waiting for a debugger on 127.0.0.1:{port}. Attach your editor's Java debugger there, or run `jdb -attach 127.0.0.1:{port}`."
        )));
        (self.run.tell)(Update::DebuggerAwaited { port });
    }

    fn summary_of(&self, statuses: &Statuses) -> Summary {
        let inventory = self.inventory;
        let count = |wanted: Status| statuses.values().filter(|&&status| status == wanted).count();
        let ran: BTreeSet<&TestKey> = statuses.keys().map(|(key, _)| key).collect();
        let at_risk = inventory.tests_where(|test| test.is_at_risk());
        let pending = at_risk.into_iter().filter(|&test| !ran.contains(&inventory.key(test))).count();
        let (verdict, exit_code) = match (count(Status::Failed), pending) {
            (0, 0) => (Verdict::Passed, exit_code::OK),
            (0, _) => (Verdict::Incomplete, exit_code::OK),
            _ => (Verdict::Failed, exit_code::TEST_FAILED),
        };
        Summary {
            verdict,
            exit_code,
            passed: count(Status::Passed),
            failed: count(Status::Failed),
            skipped: count(Status::Skipped),
            clean: inventory.total().saturating_sub(ran.len() + pending),
            pending,
            ..Summary::default()
        }
    }
}
