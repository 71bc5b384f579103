//! Runs tests inside Maven or Gradle: a suite whose launch cannot be replayed, or tests that need it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use foretest_build::{BuildTestListener, InsideRun, Traces};
use foretest_core::event::{Status, TestResult};
use foretest_core::{Input, Result, Trace};
use foretest_java::Launch;
use foretest_select::Outcome;
use foretest_store::KeepOrder;
use foretest_sys::relative_name;

use super::context::{Context, Tests};
use super::recorder::Finished;
use super::tasks::{Task, TaskKind};

/// The share of the expected time that goes to the tests that run first, in a JVM of their own.
const FIRST_SHARE: f64 = 0.1;

/// Hears of each result, with its test unless discovery did not find that.
type OnResult<'a> = &'a mut dyn FnMut(Option<usize>, TestResult) -> ControlFlow<()>;

/// Tests of one suite for the build tool.
pub(super) struct ToolRequest {
    pub(super) suite: usize,
    /// The riskiest first.
    pub(super) tests: Vec<usize>,
    /// How many of them go ahead of the build's order.
    pub(super) first: usize,
}

/// What a run of the build tool found.
#[derive(Default)]
pub(super) struct ToolRun {
    pub(super) finished: BTreeMap<usize, Finished>,
    pub(super) notices: Vec<String>,
    /// Whether the tool ran the whole suite in its own order, which leaves nothing to confirm.
    pub(super) was_whole: bool,
    /// Whether it ran the whole suite and found no test at all.
    pub(super) was_empty: bool,
}

/// What the build tool has done during one execution.
#[derive(Default)]
pub(super) struct ToolHistory {
    pub(super) runs: usize,
    /// The tests whose latest result is the tool's, each with [`ToolRun::was_whole`].
    pub(super) ran: BTreeMap<usize, bool>,
    /// The tests that were found to pass only there.
    pub(super) moved: Tests,
    /// The suites of which it ran nothing.
    pub(super) empty_suites: BTreeSet<usize>,
}

impl ToolHistory {
    /// Why the task has to go to the build tool, if it does.
    pub(super) fn reason_for(&self, context: &Context<'_>, task: &Task) -> Option<String> {
        let launch = &context.inventory.suites[task.job.suite].launch;
        let (module, tests) =
            (foretest_build::describe_module(&launch.suite.module), &context.inventory.tests);
        if let Some(why) = &launch.through_build_tool {
            return Some(format!("The tests of {module} run inside the build tool: {why}."));
        }
        let is_moved = |&&test: &&usize| tests[test].needs_build_tool || self.moved.contains(&test);
        if let Some(&test) = task.job.tests.iter().find(is_moved) {
            return Some(format!(
                "{} runs inside the build tool: only there does it run as in the build.",
                tests[test].id
            ));
        }
        let keeps_order = matches!(task.kind, TaskKind::InOrder | TaskKind::Fresh);
        (keeps_order && context.cannot_share_a_jvm(&task.job.tests)).then(|| {
            format!("Tests of {module} run inside the build tool: they need one TestNG suite in one JVM.")
        })
    }
}

impl ToolRequest {
    /// The order is the build's on a first run, which has nothing to order by, or if a test needs it.
    pub(super) fn of(context: &Context<'_>, suite: usize, tasks: &[&Task]) -> Self {
        let mut seen = Tests::new();
        let all = tasks.iter().flat_map(|task| &task.job.tests).copied();
        let tests: Vec<usize> = all.filter(|&test| seen.insert(test)).collect();
        let stored = || tests.iter().map(|&test| &context.inventory.tests[test].stored);
        if stored().all(|test| test.seconds.is_none())
            || stored().any(|test| test.keep_order == KeepOrder::Suite)
            || tasks.iter().any(|task| task.kind != TaskKind::Free)
        {
            return Self { suite, tests, first: 0 };
        }
        let seconds = || tests.iter().map(|&test| context.plan.slots[test].seconds);
        let mut left = FIRST_SHARE * seconds().sum::<f64>();
        let fits = |seconds: &f64| {
            left -= seconds;
            left >= 0.0
        };
        Self { suite, first: seconds().take_while(fits).count().max(1), tests }
    }

    /// Runs and records the tests. There is no answer if `on_result` stopped the tool.
    pub(super) fn run(&self, context: &Context<'_>, on_result: OnResult<'_>) -> Result<Option<ToolRun>> {
        let is_whole = self.tests.len() == known_ids(context, self.suite).len();
        let ran = self.run_once(context, is_whole, self.first, on_result)?;
        match ran {
            // The build may leave these tests out, or have misunderstood their names. Its own run tells which.
            Some(ran) if ran.finished.is_empty() && !ran.was_whole => {
                self.run_once(context, true, 0, on_result)
            }
            ran => Ok(ran),
        }
    }

    fn run_once(
        &self,
        context: &Context<'_>,
        is_whole: bool,
        first: usize,
        on_result: OnResult<'_>,
    ) -> Result<Option<ToolRun>> {
        let (inventory, run) = (context.inventory, context.run);
        let suite = &inventory.suites[self.suite];
        let why = suite.launch.through_build_tool.clone().unwrap_or_default();
        let launch = Launch { through_build_tool: Some(why), ..suite.launch.clone() };
        let ids = ids_of(context, &self.tests);
        let listener =
            BuildTestListener::prepare(&launch, &context.jvms.agent(&launch)?, &run.workspace.root)?;
        // With no record of shared state, only the build's order is known to give each test the right one.
        let first = if listener.is_some() { first } else { 0 };
        let inside = InsideRun { ids: &ids, is_whole, first, onlooker: listener.as_ref() };

        let mut ran =
            ToolRun { was_whole: is_whole && first == 0 || launch.inside.runs_whole, ..ToolRun::default() };
        let mut cases: BTreeMap<(usize, Option<String>), Finished> = BTreeMap::new();
        let mut has_stray_failure = false;
        let flow = run.builder.run_tests(&launch, inside, run.cancel, &mut |result| {
            let test = context.place(self.suite, &result.key.id);
            match test {
                Some(test) => {
                    let case = Finished::untraced(outcome_of(result.status), result.seconds);
                    cases.insert((test, result.invocation.clone()), case);
                }
                None => has_stray_failure = true,
            }
            on_result(test, result)
        })?;
        if flow.is_break() {
            return Ok(None);
        }
        for ((test, _), case) in cases {
            let merged = match ran.finished.remove(&test) {
                Some(earlier) => earlier.merge(case),
                None => case,
            };
            ran.finished.insert(test, merged);
        }

        let known = known_ids(context, self.suite);
        let traces = listener.map(|listener| listener.traces(&suite.current.classes, &known, &ids));
        let mut traces = traces.transpose()?.unwrap_or_default();
        ran.notices.append(&mut traces.notices);
        // A failure that fits no test may be that of any test which has no result.
        if has_stray_failure {
            ran.was_whole |= ran.finished.is_empty();
        } else {
            self.settle_unreported(context, &traces, &mut ran);
        }
        // The tool compiles for itself, so it may have tested an edit that came after the fingerprints.
        if !run.builder.was_edited_since_build()? {
            for (&test, finished) in &mut ran.finished {
                let recorded = traces.by_test.remove(&inventory.tests[test].id);
                let mut trace = recorded.unwrap_or_else(|| unrecorded(context, test));
                if finished.outcome == Outcome::Disabled {
                    trace = trace.join(build_files(context));
                }
                finished.trace = Some(trace);
            }
        }
        Ok(Some(ran))
    }

    /// A test with no result passed under another name, or is one that the build does not run.
    fn settle_unreported(&self, context: &Context<'_>, traces: &Traces, ran: &mut ToolRun) {
        let ran_nothing = ran.finished.is_empty() && traces.ran.is_empty();
        ran.was_empty =
            ran_nothing && ran.was_whole && self.tests.len() == known_ids(context, self.suite).len();
        if ran_nothing && !ran.was_whole {
            return;
        }
        let mut left_out = Vec::new();
        for &test in &self.tests {
            let id = &context.inventory.tests[test].id;
            if ran.finished.contains_key(&test) {
                continue;
            }
            if traces.ran.contains(id) {
                ran.finished.insert(test, Finished::untraced(Outcome::Passed, 0.0));
            } else {
                ran.finished.insert(test, Finished::untraced(Outcome::Disabled, 0.0));
                left_out.push(id);
            }
        }
        if let Some(id) = left_out.first() {
            let count = left_out.len();
            ran.notices
                .push(format!("The build did not run {count} of the tests that were found, such as {id}."));
        }
    }
}

/// Runs the tests in the build's order, recording nothing, and returns those that passed.
pub(super) fn passing_in_build_tool(context: &Context<'_>, suite: usize, tests: &Tests) -> Result<Tests> {
    let ids = ids_of(context, tests);
    let is_whole = tests.len() == context.tests_of(suite).count();
    let inside = InsideRun { ids: &ids, is_whole, ..InsideRun::default() };
    let launch = context.run.launch_as_built(&context.inventory.suites[suite].launch);
    let mut statuses = BTreeMap::new();
    let _ = context.run.builder.run_tests(launch, inside, context.run.cancel, &mut |result| {
        if let Some(test) = context.place(suite, &result.key.id) {
            statuses.insert((test, result.invocation), result.status);
        }
        ControlFlow::Continue(())
    })?;
    let with = |outcome: Outcome| -> Tests {
        statuses
            .iter()
            .filter(|(_, status)| outcome_of(**status) == outcome)
            .map(|(case, _)| case.0)
            .collect()
    };
    Ok(&with(Outcome::Passed) - &with(Outcome::Failed))
}

fn ids_of<'t>(context: &Context<'_>, tests: impl IntoIterator<Item = &'t usize>) -> Vec<String> {
    tests.into_iter().map(|&test| context.inventory.tests[test].id.clone()).collect()
}

fn known_ids<'a>(context: &Context<'a>, suite: usize) -> Vec<&'a str> {
    let tests = context.inventory.tests.iter().filter(|test| test.suite == suite);
    tests.map(|test| test.id.as_str()).collect()
}

/// Such a test depends on everything. The methods that its code can reach only give the order.
fn unrecorded(context: &Context<'_>, test: usize) -> Trace {
    let reached = BTreeSet::from_iter(context.suite_of(test).reachable_from(&context.inventory.tests[test]));
    let mut trace = Trace::of_everything();
    trace.inputs.extend(reached.into_iter().map(|method| (Arc::new(method), 1)));
    trace
}

/// What left a test out may be any code in a build file, which the launch does not show.
fn build_files(context: &Context<'_>) -> Trace {
    let root = &context.run.workspace.root;
    let in_project =
        context.run.build.build_files.iter().filter(|file| file.starts_with(root) && file.is_file());
    let inputs = in_project.map(|file| (Arc::new(Input::File(relative_name(root, file))), 0));
    Trace { inputs: inputs.collect(), ..Trace::default() }
}

fn outcome_of(status: Status) -> Outcome {
    match status {
        Status::Passed | Status::Flaky => Outcome::Passed,
        Status::Failed => Outcome::Failed,
        // A report does not tell a disabled test from one that gave up.
        Status::Skipped => Outcome::AssumptionFailed,
    }
}
