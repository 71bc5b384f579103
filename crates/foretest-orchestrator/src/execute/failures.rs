//! Follows up on failures: confirms them, and asks the build tool about those that have never passed here.

use std::ops::ControlFlow;

use foretest_core::event::Status;
use foretest_core::{ErrorKind, Event, Result};
use foretest_select::Outcome;
use foretest_store::KeepOrder;

use super::build_tool::ToolRequest;
use super::confirm::{Confirmation, Finding};
use super::context::Tests;
use super::recorder::Finished;
use super::reruns::RerunReason;
use super::shared_state::JvmId;
use super::{Execution, first_failures};

pub(super) const WRONG_STATE: &str =
    "it had failed in shared state that the build does not give it, and passes in the build's";
const DEEP_RECURSION: &str = "recording needs more stack than it had left, and it passes unrecorded";

impl Execution<'_> {
    pub(super) fn follow_up_failures(&mut self) -> Result<()> {
        let inventory = self.context.inventory;
        let mut failed = std::mem::take(&mut self.results.unconfirmed);
        failed.retain(|&test| self.results.is_failed(test));
        if self.context.options.mark_known {
            let writer = self.context.run.store.writer()?;
            for &test in &failed {
                writer.mark_known(&inventory.key(test))?;
            }
            return writer.commit();
        }
        failed.retain(|&test| !inventory.tests[test].stored.known);
        if failed.is_empty() {
            return Ok(());
        }
        first_failures::remember_passes(&self.context, &failed)?;
        // A writer may have shown itself only after the failure, in another JVM.
        for &test in self.state.victims().intersection(&failed) {
            self.results.note_state(test, false);
        }
        if self.context.confirms() {
            self.confirm(&failed)?;
        }
        self.name_pollution(&failed)
    }

    fn confirm(&mut self, failed: &Tests) -> Result<()> {
        let inventory = self.context.inventory;
        let open = Vec::from_iter(failed.iter().copied());
        for in_suite in open.chunk_by(|&a, &b| inventory.tests[a].suite == inventory.tests[b].suite) {
            let suite = inventory.tests[in_suite[0]].suite;
            let (inside, direct): (Tests, Tests) =
                in_suite.iter().partition(|test| self.tool.ran.contains_key(test));
            self.confirm_direct(suite, &direct)?;
            self.confirm_inside(suite, inside)?;
            self.context.run.clock.lap("confirm");
        }
        Ok(())
    }

    /// A test that has passed, and fails although nothing that it depends on has changed, is likely a victim.
    fn name_pollution(&mut self, failed: &Tests) -> Result<()> {
        let context = &self.context;
        for &victim in failed.iter().filter(|&&test| self.results.is_failed(test)) {
            let test = &context.inventory.tests[victim];
            let is_unchanged = context.suite_of(victim).changes_of(test).next().is_none();
            let pollution = self
                .state
                .new_pollution(context, victim)
                .or_else(|| self.state.only_pollution(context, victim));
            if let Some(pollution) = pollution
                && is_unchanged
                && first_failures::has_passed(context, victim)?
            {
                self.recorder.note(format!("{pollution}, and {} reads that.", test.id));
                break;
            }
        }
        Ok(())
    }

    fn confirm_direct(&mut self, suite: usize, failed: &Tests) -> Result<()> {
        if failed.is_empty() {
            return Ok(());
        }
        let plural = if failed.len() == 1 { "" } else { "s" };
        let step = format!("Confirming {} failure{plural} in the build's order", failed.len());
        (self.results.emit)(Event::step(step));
        let Self { context, state, results, early, .. } = self;
        let findings = Confirmation { context, state, results, suite }.in_own_jvms(failed, early)?;

        let real = findings.iter().filter(|(_, finding)| matches!(finding, Finding::Real(_)));
        let untried = first_failures::untried(context, results, &real.map(|(&test, _)| test).collect())?;
        let (mut asked, mut to_run) = (Tests::new(), Tests::new());
        for (test, finding) in findings {
            match finding {
                Finding::Real(reproducing) if untried.contains(&test) => {
                    asked.insert(test);
                    to_run.extend(reproducing.iter());
                }
                finding => self.accept(test, &finding)?,
            }
        }
        self.try_in_build_tool(suite, asked, to_run)
    }

    fn confirm_inside(&mut self, suite: usize, mut failed: Tests) -> Result<()> {
        let Self { context, state, results, tool, .. } = &*self;
        let confirmation = Confirmation { context, state, results, suite };
        failed.retain(|&test| {
            let was_whole = tool.ran[&test];
            !was_whole && (results.failed_in_wrong_state(test) || !confirmation.is_explained(test))
        });
        if failed.is_empty() {
            return Ok(());
        }
        (self.results.emit)(Event::step("Confirming with the whole suite, in the build's order"));
        let Self { context, state, results, .. } = self;
        for (test, finding) in (Confirmation { context, state, results, suite }).in_build_tool(&failed)? {
            self.accept(test, &finding)?;
        }
        Ok(())
    }

    fn accept(&mut self, test: usize, finding: &Finding) -> Result<()> {
        match *finding {
            Finding::Real(_) => Ok(()),
            // A larger stack for recorded JVMs would hide the overflows that the build has.
            Finding::Flaky(..) if self.results.overflowed_its_stack(test) => {
                self.overturn(test, Status::Passed, KeepOrder::No, DEEP_RECURSION)
            }
            Finding::Flaky(order, note) => self.overturn(test, Status::Flaky, order, note),
            Finding::WrongState => {
                // The confirmation recorded nothing, so the test still needs a pass.
                self.reruns.add(test, RerunReason::OtherState);
                self.overturn(test, Status::Passed, KeepOrder::Class, WRONG_STATE)
            }
        }
    }

    /// Takes a failure back, and has the test keep this much of the build's order from now on.
    pub(super) fn overturn(
        &mut self,
        test: usize,
        status: Status,
        order: KeepOrder,
        note: &str,
    ) -> Result<()> {
        self.results.overturn(test, status, note);
        self.recorder.flush()?;
        let writer = self.context.run.store.writer()?;
        writer.mark_flaky(&self.context.inventory.key(test), order)?;
        writer.commit()
    }

    /// Gives the build tool the tests with which `asked` failed here. Those that pass stay there.
    fn try_in_build_tool(&mut self, suite: usize, mut asked: Tests, mut to_run: Tests) -> Result<()> {
        let (context, results) = (&self.context, &mut self.results);
        // The tool has no time limit, and runs whole classes.
        let dying = context
            .with_classes(&to_run.iter().copied().filter(|&test| results.ended_its_jvm(test)).collect());
        asked.retain(|&test| self.state.with_writers(context, &Tests::from([test])).is_disjoint(&dying));
        to_run.retain(|test| !dying.contains(test));
        let Some(&first) = asked.first() else { return Ok(()) };
        let others = if asked.len() == 1 { String::new() } else { format!(" and {} more", asked.len() - 1) };
        let id = &context.inventory.tests[first].id;
        (results.emit)(Event::step(format!(
            "Trying {id}{others} in the build tool, having never passed here"
        )));

        let tests = context.with_classes(&to_run).into_iter().collect();
        let request = ToolRequest { suite, tests, first: 0 };
        let finished = match request.run(context, &mut |_, _| ControlFlow::Continue(())) {
            // A tool that ran no test at all has not shown that this one passes.
            Ok(ran) => ran.filter(|ran| !ran.was_empty).unwrap_or_default().finished,
            Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
            Err(error) => {
                self.recorder.note(format!("The build tool could not try {id}: {error}"));
                Default::default()
            }
        };
        self.tool.runs += 1;
        for (test, finished) in finished {
            let jvm = JvmId::BuildTool(self.tool.runs, self.state.order().jvm(test));
            if finished.outcome != Outcome::Failed && asked.contains(&test) {
                asked.remove(&test);
                self.move_to_build_tool(test, jvm, finished)?;
            } else {
                self.state.note_run(&self.context, jvm, test, None);
            }
        }
        self.recorder.flush()?;
        first_failures::remember_tries(&self.context, &self.results, &asked)
    }

    /// Takes back a failure that the build tool does not have, and stores what the test did there.
    fn move_to_build_tool(&mut self, test: usize, jvm: JvmId, finished: Finished) -> Result<()> {
        let found = &self.context.inventory.tests[test];
        self.recorder.note(format!(
            "{} fails in foretest's own JVM but not in the build tool, so it runs there from now on.",
            found.id
        ));
        self.tool.moved.insert(test);
        let status = if finished.outcome == Outcome::Passed { Status::Passed } else { Status::Skipped };
        self.overturn(test, status, KeepOrder::No, "it only fails outside the build tool")?;
        // It leaves the queue again if this run of it counts.
        self.reruns.add(test, RerunReason::OtherState);
        let finished = self.observe(test, found.roots[0], jvm, finished);
        self.conclude(test, finished)
    }
}
