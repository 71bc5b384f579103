//! Runs one list of tasks, in foretest's JVMs and in the build tool, and decides which results count.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use foretest_core::event::Status;
use foretest_core::{Event, Result};
use foretest_jvm::Progress;
use foretest_select::{Job, Outcome, Stamp};
use foretest_store::KeepOrder;

use super::Execution;
use super::build_tool::ToolRequest;
use super::context::Context;
use super::failures::WRONG_STATE;
use super::recorder::Finished;
use super::reruns::{RerunReason, missed_its_change};
use super::shared_state::JvmId;
use super::start_reads;
use super::tasks::{Task, TaskKind};
use super::workers::{Report, WorkerPool};
use crate::Update;
use crate::state_facts::{build_tool_input, forget_state_use, stamp_input};

/// How long `--fail-fast` waits for the failed test's class to end, so that its trace is kept.
const GRACE: Duration = Duration::from_millis(300);
/// Ranking again costs time, and after this many failures the order hardly matters.
const MOST_REORDERINGS: usize = 8;

impl Execution<'_> {
    /// Gives a `Break` if `--fail-fast` stopped the tasks.
    pub(super) fn run_tasks(&mut self, tasks: Vec<Task>) -> Result<ControlFlow<()>> {
        let (mut direct, mut inside) = (Vec::new(), Vec::new());
        for task in tasks.into_iter().filter(|task| !task.job.tests.is_empty()) {
            match self.tool.reason_for(&self.context, &task) {
                Some(reason) => inside.push((task, reason)),
                None => direct.push(task),
            }
        }
        let flow = self.run_in_own_jvms(direct)?;
        self.close_jvms()?;
        while let Some((first, reason)) = inside.first().cloned() {
            if flow.is_break() || self.must_stop() {
                return Ok(ControlFlow::Break(()));
            }
            let suite = first.job.suite;
            let tasks: Vec<_> = inside.extract_if(.., |(task, _)| task.job.suite == suite).collect();
            let tasks: Vec<&Task> =
                tasks.iter().map(|(task, _)| task).filter(|task| self.fits_budget(&task.job)).collect();
            if tasks.is_empty() {
                continue;
            }
            (self.results.emit)(Event::notice(reason));
            if self.run_in_build_tool(&ToolRequest::of(&self.context, suite, &tasks))?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(flow)
    }

    fn run_in_own_jvms(&mut self, tasks: Vec<Task>) -> Result<ControlFlow<()>> {
        let Context { run, inventory, plan, .. } = self.context;
        let pool = WorkerPool::new(&self.context, tasks);
        let (mut failed_at, mut failures_seen, mut reorderings) = (None, 0, 0);
        pool.work(run.cancel, |reports| {
            self.early.show(&self.context, &self.results);
            for report in reports {
                self.take(report)?;
            }
            self.recorder.flush()?;
            pool.retain(|job| self.fits_budget(job) && !self.must_stop());
            if self.must_stop() {
                let since = *failed_at.get_or_insert_with(Instant::now);
                if since.elapsed() > GRACE {
                    pool.stop();
                }
            }
            let failures = self.recorder.ended().iter().filter(|&&(_, failed)| failed).count();
            if failures > failures_seen && reorderings < MOST_REORDERINGS {
                reorderings += 1;
                pool.reorder(|waiting| plan.jobs(inventory, waiting, self.recorder.ended()));
            }
            failures_seen = failures;
            Ok(())
        })?;
        self.early.stop();
        Ok(if failed_at.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn take(&mut self, report: Report) -> Result<()> {
        match report {
            Report::Begun(task) => {
                for test in task.job.tests {
                    self.tool.ran.remove(&test);
                    // It may be stopped before it is known what it met.
                    if task.kind == TaskKind::EarlyTry {
                        self.results.note_state(test, false);
                    }
                }
            }
            Report::FirstStart { suite, seconds } => _ = self.first_starts.entry(suite).or_insert(seconds),
            Report::Printed(printed) => (self.context.run.tell)(Update::Printed(printed)),
            Report::Progress { suite, root, progress } => self.take_progress(suite, root, progress),
            Report::Finished { suite, root, jvm, tests } => {
                let place = |(id, finished): (String, _)| Some((self.context.place(suite, &id)?, finished));
                let mut tests: Vec<(usize, Finished)> = tests.into_iter().filter_map(place).collect();
                tests.sort_by_key(|&(test, _)| test);
                self.state.note_request(JvmId::Own(jvm), tests.iter().map(|&(test, _)| test).collect());
                for (test, finished) in tests {
                    let finished = self.observe(test, root, JvmId::Own(jvm), finished);
                    if let Some(whole) = self.recorder.join_roots(test, root, finished) {
                        self.conclude(test, whole)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn take_progress(&mut self, suite: usize, root: usize, progress: Progress) {
        let context = &self.context;
        match progress {
            Progress::Started(id) => {
                if let Some(test) = context.place(suite, &id) {
                    self.files.start(test);
                }
                (self.results.emit)(Event::Start(context.inventory.suites[suite].launch.suite.test(id)));
            }
            Progress::Notice(message) => self.recorder.note(message),
            Progress::Wrote(path) => {
                self.files.write(&path);
                context.jvms.note_written(path);
            }
            Progress::Result(result) => {
                self.results.report(
                    context,
                    &self.state,
                    context.place(suite, &result.key.id),
                    root,
                    *result,
                );
            }
            Progress::Finished { .. } => {}
        }
    }

    /// What a framework throws as it closes its resources fails the build, and so the test that left them.
    fn close_jvms(&mut self) -> Result<()> {
        let context = &self.context;
        for failure in context.jvms.close_all() {
            let key = &failure.result.key;
            let suite = context.inventory.suites.iter().position(|suite| suite.launch.suite == key.suite());
            let Some(test) = suite.and_then(|suite| context.place(suite, &key.id)) else { continue };
            self.results.report(
                context,
                &self.state,
                Some(test),
                context.inventory.tests[test].roots[0],
                failure.result,
            );
            self.reruns.remove(test);
            self.recorder.add(test, Finished::untraced(Outcome::Failed, 0.0));
        }
        self.recorder.flush()
    }

    fn run_in_build_tool(&mut self, request: &ToolRequest) -> Result<ControlFlow<()>> {
        let Self { context, results, state, .. } = self;
        let ran = request.run(context, &mut |test, result| {
            let root = test.map_or(0, |test| context.inventory.tests[test].roots[0]);
            results.report(context, state, test, root, result);
            let must_stop = context.options.fail_fast && results.any_failed();
            if must_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let was_whole = ran.as_ref().is_some_and(|ran| ran.was_whole);
        self.tool.ran.extend(request.tests.iter().map(|&test| (test, was_whole)));
        let Some(ran) = ran else { return Ok(ControlFlow::Break(())) };
        if ran.was_empty && self.context.rules[request.suite].fails_without_tests {
            self.tool.empty_suites.insert(request.suite);
            return Ok(ControlFlow::Continue(()));
        }
        for notice in ran.notices {
            self.recorder.note(notice);
        }
        self.tool.runs += 1;
        for (test, finished) in ran.finished {
            let root = self.context.inventory.tests[test].roots[0];
            // Out of the build's order it is not known which classes shared a JVM.
            let jvm = if request.first == 0 || ran.was_whole { self.state.order().jvm(test) } else { root };
            let finished = self.observe(test, root, JvmId::BuildTool(self.tool.runs, jvm), finished);
            self.conclude(test, finished)?;
        }
        self.recorder.flush()?;
        Ok(ControlFlow::Continue(()))
    }

    /// Notes what state one run of a test met, in its trace too. A test in two roots is judged by the first.
    pub(super) fn observe(
        &mut self,
        test: usize,
        root: usize,
        jvm: JvmId,
        mut finished: Finished,
    ) -> Finished {
        let context = &self.context;
        if let Some(trace) = &mut finished.trace {
            start_reads::settle(context, &self.state, jvm, test, trace);
        }
        let mut stamp = None;
        if root == context.inventory.tests[test].roots[0] {
            stamp = self.state.note_run(context, jvm, test, finished.trace.as_ref()).build_state;
        }
        let Some(trace) = &mut finished.trace else { return finished };
        self.files.finish(test, trace, &context.run.workspace.root);
        match stamp {
            None => forget_state_use(trace),
            Some(Stamp::UNTOUCHED) if finished.outcome != Outcome::Failed => {}
            Some(stamp) => trace.inputs.push((stamp_input(stamp).into(), 0)),
        }
        finished
    }

    /// Stores a test's run, unless it is a pass that does not count.
    pub(super) fn conclude(&mut self, test: usize, mut finished: Finished) -> Result<()> {
        let context = &self.context;
        let observed = self.state.latest_run(test);
        let is_build_state = observed.is_none_or(|observed| observed.build_state.is_some());
        if finished.outcome == Outcome::Failed {
            self.results.note_state(test, is_build_state);
        } else if let Some(reason) = self.rerun_reason(test, &finished)? {
            let has_a_pass = !context.inventory.tests[test].is_at_risk() || self.recorder.has_passed(test);
            if !has_a_pass && !self.results.is_failed(test) {
                self.reruns.remove(test);
                self.reruns.add(test, reason);
            }
            return Ok(());
        }
        self.reruns.remove(test);
        if let Some(trace) = &mut finished.trace
            && (context.inventory.tests[test].needs_build_tool || self.tool.moved.contains(&test))
        {
            trace.inputs.push((build_tool_input().into(), 0));
        }
        let counts_flakes = context.rules[context.inventory.tests[test].suite].fail_on_flakes > 0;
        let overturns = finished.outcome != Outcome::Failed && self.results.is_failed(test);
        if counts_flakes && self.results.build_flakes().any(|flaky| flaky == test) {
            // It counts towards the build's limit, so it has to run again each time.
            finished.outcome = Outcome::Failed;
        }
        self.recorder.add(test, finished);
        if !overturns {
            Ok(())
        } else if self.results.failed_in_wrong_state(test) {
            self.overturn(test, Status::Passed, KeepOrder::Class, WRONG_STATE)
        } else {
            self.overturn(
                test,
                Status::Flaky,
                KeepOrder::Class,
                "it passed when run again in the build's order",
            )
        }
    }

    /// What shows that a run which did not fail met other state than the build would give it.
    fn rerun_reason(&self, test: usize, finished: &Finished) -> Result<Option<RerunReason>> {
        let Some(observed) = self.state.latest_run(test) else { return Ok(None) };
        if observed.build_state.is_none() {
            return Ok(Some(RerunReason::OtherState));
        }
        let Some(trace) = &finished.trace else { return Ok(None) };
        let is_own_jvm = matches!(observed.jvm, JvmId::Own(_));
        let may_differ = finished.outcome == Outcome::Passed && is_own_jvm && !observed.is_whole_order;
        let missed = may_differ && missed_its_change(&self.context, test, trace)?;
        Ok(missed.then_some(RerunReason::MissedItsChange))
    }

    /// The plan went by estimates. This goes by the clock.
    fn fits_budget(&self, job: &Job) -> bool {
        job.required || self.context.seconds_left().is_none_or(|left| left > 0.0)
    }
}
