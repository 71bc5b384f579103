//! Runs a plan: hands out its tasks, and reports and records each result as it comes.
//!
//! This file has the steps in order. `rounds.rs` runs one list of tasks, and `failures.rs` follows up
//! on what failed in it. Every index is one into the inventory's tests.

mod batches;
mod build_tool;
mod confirm;
mod context;
mod early;
mod failures;
mod first_failures;
mod new_tests;
mod recorder;
mod reruns;
mod results;
mod rounds;
mod shared_files;
mod shared_state;
mod start_reads;
mod summary;
mod tasks;
mod warming;
mod workers;

use std::ops::ControlFlow;

use foretest_core::{Event, Result};
use rustc_hash::FxHashMap;

use crate::inventory::{Inventory, Scope};
use crate::jvms::Jvms;
use crate::plan::Plan;
use crate::run::Run;
use crate::{Emit, RunRequest};
pub(crate) use batches::{Limits, batches};
use build_tool::ToolHistory;
use context::{Context, Tests};
use early::EarlyAnswers;
use recorder::Recorder;
use reruns::{RerunQueue, RerunReason};
use results::Results;
use shared_files::SharedFiles;
use shared_state::SharedState;
use tasks::Task;

/// One run of a plan.
pub(crate) struct Execution<'a> {
    context: Context<'a>,
    results: Results<'a>,
    recorder: Recorder<'a>,
    state: SharedState,
    files: SharedFiles,
    reruns: RerunQueue,
    tool: ToolHistory,
    early: EarlyAnswers,
    /// By suite, the seconds from a JVM's first request to its first test.
    first_starts: FxHashMap<usize, f64>,
}

impl<'a> Execution<'a> {
    pub(crate) fn new(
        run: Run<'a>,
        inventory: &'a Inventory,
        plan: &'a Plan,
        jvms: &'a Jvms,
        request: &'a RunRequest,
        emit: Emit<'a>,
    ) -> Self {
        let context = Context::new(run, inventory, plan, jvms, request);
        Self {
            results: Results::new(&context, emit),
            recorder: Recorder::new(run, inventory),
            state: SharedState::new(&context),
            files: SharedFiles::default(),
            reruns: RerunQueue::default(),
            tool: ToolHistory::default(),
            early: EarlyAnswers::ask(&context),
            first_starts: FxHashMap::default(),
            context,
        }
    }

    pub(crate) fn run(&mut self) -> Result<()> {
        let selected = self.context.plan.order.iter().map(|slot| slot.test).collect();
        self.run_selected(&selected)?;
        self.run_set_aside()?;
        self.run_reruns()?;
        self.judge_early_answers();
        if self.context.options.verify && !self.must_stop() {
            self.verify()?;
        }
        // The first part's tests are those that the next save reaches first.
        if self.context.inventory.scope != Scope::SecondPart {
            self.plan_warming();
        }
        let mut notices = self.recorder.notices();
        notices.extend(self.reruns.notice(&self.context, &self.state));
        notices.extend(self.flake_limit_notice());
        notices.extend(self.other_shards_notice());
        notices.extend(self.context.jvms.warm.take_notices());
        for notice in notices {
            (self.results.emit)(Event::notice(notice));
        }
        self.require_tests()
    }

    /// Runs these tests of a suite again in one new JVM, unless the run is red, or flags or budget rule it out.
    pub(crate) fn run_together(&mut self, suite: usize, tests: &[usize], reason: String) -> Result<()> {
        let context = &self.context;
        let tests = self.state.with_writers(context, &tests.iter().copied().collect());
        let fits = context.seconds_left().is_none_or(|left| context.seconds(&tests) <= left);
        if self.results.any_failed() || !fits || !tests.iter().all(|&test| context.plan.allowed[test]) {
            return Ok(());
        }
        let tasks = tasks::fresh(context, &self.state, suite, &tests);
        (self.results.emit)(Event::step(&reason));
        self.run_round(tasks, &reason).map(drop)
    }

    /// Goes on after a stop by `--fail-fast`, if the failure turns out to be none.
    fn run_selected(&mut self, selected: &Tests) -> Result<()> {
        let Context { inventory, plan, .. } = self.context;
        let mut waiting = vec![false; inventory.tests.len()];
        for &test in selected {
            waiting[test] = true;
        }
        loop {
            let jobs = plan.jobs(inventory, &waiting, self.recorder.ended());
            let readers = self.readers_of_new_tests();
            let tasks = tasks::arrange(&self.context, &self.state, jobs, &readers);
            self.say_which_clean_tests_run(&tasks);
            let reason = match readers.is_empty() {
                true => "changes shared state that a test at risk reads",
                false => "shares state with a new test, or with another that is at risk",
            };
            let flow = self.run_round(tasks, reason)?;
            if flow.is_continue() || self.results.any_failed() {
                return Ok(());
            }
            for &(test, _) in self.recorder.ended() {
                waiting[test] = false;
            }
        }
    }

    fn say_which_clean_tests_run(&mut self, tasks: &[Task]) {
        let planned: Tests = self.context.plan.order.iter().map(|slot| slot.test).collect();
        let all = tasks.iter().flat_map(|task| &task.job.tests).copied();
        let added: Tests =
            all.filter(|test| !planned.contains(test) && self.recorder.is_clean(*test)).collect();
        let Some(&first) = added.first() else { return };
        let id = &self.context.inventory.tests[first].id;
        let step = match added.len() - 1 {
            0 => format!("Also running {id}, which shares state with a test at risk"),
            more => format!("Also running {id} and {more} more, which share state with tests at risk"),
        };
        (self.results.emit)(Event::step(step));
    }

    /// The clean tests that will meet other state once the new tests have run. Running them in the same
    /// round spares a second run of all their writers.
    fn readers_of_new_tests(&mut self) -> Tests {
        let selection = &self.context.options.selection;
        if selection.budget.is_some() || selection.shard.is_some() || !self.recorder.ended().is_empty() {
            return Tests::new();
        }
        self.state.victims().into_iter().filter(|&test| self.recorder.is_clean(test)).collect()
    }

    /// Renews the passes of the tests whose contexts came out as on record, and runs the others.
    fn run_set_aside(&mut self) -> Result<()> {
        let ended: Tests = self.recorder.ended().iter().map(|&(test, _)| test).collect();
        let waiting = self.context.plan.set_aside.iter().copied().filter(|test| !ended.contains(test));
        let (same, other): (Tests, Tests) = waiting.partition(|&test| self.recorder.saw_contexts_of(test));
        self.recorder.renew(&same)?;
        if other.is_empty() || self.must_stop() {
            return Ok(());
        }
        let step = format!("A Spring context came out differently, so {} more of its tests run", other.len());
        (self.results.emit)(Event::step(step));
        self.run_selected(&other)
    }

    /// Works off the queue of tests whose passes do not count. `reruns.rs` has the rule.
    fn run_reruns(&mut self) -> Result<()> {
        loop {
            self.queue_reruns()?;
            if self.must_stop() {
                return Ok(());
            }
            let Some(round) = self.reruns.next_round(&self.context, &self.state, &self.results) else {
                return Ok(());
            };
            (self.results.emit)(Event::step(&round.reason));
            let _ = self.run_round(round.tasks, &round.reason)?;
        }
    }

    /// Adds the tests whose passes were overtaken by what other tests have done since.
    fn queue_reruns(&mut self) -> Result<()> {
        let context = &self.context;
        let ended: Tests = self.recorder.ended().iter().map(|&(test, _)| test).collect();
        // A test that another shard runs cannot know of a writer that showed itself here.
        let counts_as_passed = |test: usize| {
            ended.contains(&test) || self.recorder.is_clean(test) || context.plan.elsewhere.contains(&test)
        };
        for victim in self.state.victims() {
            if counts_as_passed(victim) && !self.results.is_failed(victim) {
                self.reruns.add(victim, RerunReason::OtherState);
            }
        }
        for reader in self.files.take_outdated_readers(context, &ended)? {
            if !self.results.is_failed(reader) {
                self.reruns.add(reader, RerunReason::RewrittenFile);
            }
        }
        Ok(())
    }

    /// Runs every test as the build does, and names each that fails although it counted as passed.
    fn verify(&mut self) -> Result<()> {
        let tests = &self.context.inventory.tests;
        let mut trusted: Tests = (0..tests.len()).filter(|&test| self.recorder.is_clean(test)).collect();
        trusted.extend(self.recorder.ended().iter().map(|&(test, _)| test));
        trusted.retain(|&test| !self.results.is_failed(test) && !self.reruns.contains(test));

        let mut tasks: Vec<Task> = tasks::whole_build(&self.context, &self.state);
        let count: usize = tasks.iter().map(|task| task.job.tests.len()).sum();
        let step = format!("Verifying the selection: running all {count} tests in the build's order");
        (self.results.emit)(Event::step(step));
        loop {
            let ended_before = self.recorder.ended().len();
            let flow = self.run_round(tasks.clone(), "runs to verify the selection")?;
            if flow.is_continue() || self.results.any_failed() {
                break;
            }
            // `--fail-fast` stopped at a flaky test. The order of what is left cannot be the build's any more.
            let ended: Tests = self.recorder.ended()[ended_before..].iter().map(|&(test, _)| test).collect();
            for task in &mut tasks {
                task.job.tests.retain(|test| !ended.contains(test));
            }
        }
        trusted.retain(|&test| self.results.is_failed(test));
        if trusted.is_empty() && !self.must_stop() {
            (self.results.emit)(Event::notice("Verified: no test that was left out fails."));
        }
        for test in trusted {
            (self.results.emit)(Event::Miss(self.context.inventory.key(test)));
        }
        Ok(())
    }

    /// Runs the tasks, ends their JVMs, stores what they found, and follows up on each failure.
    /// A `Break` means that `--fail-fast` stopped them. `reason` is for the clean tests among them.
    fn run_round(&mut self, tasks: Vec<Task>, reason: &str) -> Result<ControlFlow<()>> {
        let tests = tasks.iter().flat_map(|task| &task.job.tests).copied();
        self.results.announce(&self.context, tests, reason);
        let ran = self.run_tasks(tasks);
        // A failure whose class was cut off has no trace, but must still be remembered.
        self.recorder.end_round(&self.results.unconfirmed);
        self.recorder.flush()?;
        let flow = ran?;
        self.context.run.clock.lap("run");
        self.follow_up_failures()?;
        Ok(flow)
    }

    /// After a save, one endless loop is enough: each further test that reaches it would cost as much.
    pub(crate) fn must_stop(&self) -> bool {
        let stops_for_loop = self.context.follows_a_save && self.results.any_timed_out();
        (self.context.options.fail_fast || stops_for_loop) && self.results.any_failed()
    }

    /// Fails as the build does if it demands tests of a suite that has none.
    fn require_tests(&self) -> Result<()> {
        let Context { run, inventory, rules, options, .. } = &self.context;
        let modules = crate::plan::chosen_modules(inventory, &options.selection)?;
        for (index, suite) in inventory.suites.iter().enumerate() {
            let is_chosen = modules.is_empty() || modules.contains(suite.launch.suite.module.as_str());
            let is_empty =
                suite.root_sizes.iter().all(|&size| size == 0) || self.tool.empty_suites.contains(&index);
            if is_chosen && is_empty && rules[index].fails_without_tests {
                return Err(run.builder.missing_tests(&suite.launch.suite));
            }
        }
        Ok(())
    }
}
