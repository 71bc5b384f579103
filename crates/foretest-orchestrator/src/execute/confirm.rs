//! Runs failures again in a fresh JVM and in the build's order, to tell the real from the flaky.
//!
//! The build's order is the whole suite up to the failed test, which can take minutes. So the test's
//! own class goes first, and a failure there that a change explains is real. A test is only ever
//! called flaky after passing in the whole order: its class alone may hide what the build would show.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use foretest_core::event::Status;
use foretest_core::{Event, Input, Result};
use foretest_jvm::{Outcome, Progress};
use foretest_store::KeepOrder;

use super::Execution;
use super::batches::batches;
use crate::jvms::Purpose;

/// The longest that is spent on repeating this run's own order, to see whether order was the cause.
const REPLAY_SECONDS: f64 = 10.0;

type Tests = BTreeSet<usize>;

impl Execution<'_> {
    pub(super) fn confirm(&mut self) -> Result<()> {
        let failed = std::mem::take(&mut self.unconfirmed);
        if self.options.mark_known {
            let writer = self.run.store.writer()?;
            failed.iter().try_for_each(|&test| writer.mark_known(&self.inventory.key(test)))?;
            return writer.commit();
        }
        if self.options.no_confirm || self.run.workspace.config.confirm == Some(false) {
            return Ok(());
        }
        for (index, suite) in self.inventory.suites.iter().enumerate() {
            let is_open = |&test: &usize| {
                let found = &self.inventory.tests[test];
                found.suite == index
                    && !found.stored.known
                    && self.results.is_failed(&self.inventory.key(test))
            };
            let open: Tests = failed.iter().copied().filter(is_open).collect();
            if suite.launch.through_build_tool.is_some() {
                let doubtful: Vec<_> = open.into_iter().filter(|&test| !self.is_explained(test)).collect();
                self.confirm_inside_build_tool(index, &doubtful)?;
            } else if !open.is_empty() {
                let plural = if open.len() == 1 { "" } else { "s" };
                (self.emit)(Event::step(format!(
                    "Confirming {} failure{plural} in the build's order",
                    open.len()
                )));
                self.confirm_suite(index, &open)?;
                self.run.clock.lap("confirm");
            }
        }
        Ok(())
    }

    fn confirm_suite(&mut self, suite: usize, failed: &Tests) -> Result<()> {
        let groups: Tests = failed.iter().map(|&test| self.plan.slots[test].group).collect();
        let classes = self.tests_in(suite, |group| groups.contains(&group));
        let pass_alone = self.passing(suite, &[&classes], failed)?;
        let doubtful: Tests = failed
            .iter()
            .copied()
            .filter(|test| pass_alone.contains(test) || !self.is_explained(*test))
            .collect();
        let Some(last) = doubtful.iter().map(|&test| self.plan.slots[test].group).max() else {
            return Ok(());
        };
        let prefix = self.tests_in(suite, |group| group <= last);
        let is_isolated = self.inventory.suites[suite].launch.classes_per_jvm == 1;
        let flaky = match is_isolated || classes.starts_with(&prefix) {
            true => pass_alone.clone(),
            false => self.passing(suite, &[&prefix], &doubtful)?,
        };
        if flaky.is_empty() {
            return Ok(());
        }
        let pass_again = self.replay(suite, &flaky)?;
        let writer = self.run.store.writer()?;
        for &test in &flaky {
            let (order, note) = match pass_again.as_ref().map(|passed| passed.contains(&test)) {
                Some(true) => {
                    (KeepOrder::Class, "order is not the likely cause: it passed when this run was repeated")
                }
                _ if pass_alone.contains(&test) => {
                    (KeepOrder::Class, "order is the likely cause: it passes in the build's order")
                }
                _ => (
                    KeepOrder::Suite,
                    "order is the likely cause: it needs the classes that the build runs before it",
                ),
            };
            let key = self.inventory.key(test);
            writer.mark_flaky(&key, order)?;
            for mut result in self.results.failures_of(&key) {
                (result.status, result.note) = (Status::Flaky, Some(note.to_owned()));
                self.replace(result);
            }
        }
        writer.commit()
    }

    /// Whether there is a likelier reason for the failure than the order of this run.
    fn is_explained(&self, index: usize) -> bool {
        let test = &self.inventory.tests[index];
        let suite = &self.inventory.suites[test.suite];
        let is_specific = |input: &Input| !matches!(input, Input::Launch | Input::Everything);
        let ran_in_order = || {
            let before = self.begun.iter().take_while(|job| !job.tests.contains(&index));
            let before =
                before.filter(|job| job.suite == test.suite).flat_map(|job| job.tests.iter().copied());
            before.eq(self.tests_in(test.suite, |group| group < self.plan.slots[index].group))
        };
        let has_cause = test.is_new
            || (test.standing.is_red() && test.stored.keep_order == KeepOrder::No)
            || suite.changes_of(test).any(|fact| is_specific(&fact.input));
        (has_cause && !self.is_cheap_to_run_in_order(index)) || ran_in_order()
    }

    /// Whether the whole order is so quick that there is no need to guess.
    fn is_cheap_to_run_in_order(&self, index: usize) -> bool {
        const CHEAP_SECONDS: f64 = 2.0;
        let prefix =
            self.tests_in(self.inventory.tests[index].suite, |group| group <= self.plan.slots[index].group);
        prefix.iter().map(|&test| self.plan.slots[test].seconds).sum::<f64>() < CHEAP_SECONDS
    }

    /// Which of `tests` pass when this run's own requests are repeated; `None` if that takes too long.
    fn replay(&self, suite: usize, tests: &Tests) -> Result<Option<Tests>> {
        let jobs: Vec<_> = self.begun.iter().filter(|job| job.suite == suite).collect();
        let end = jobs.iter().rposition(|job| job.tests.iter().any(|test| tests.contains(test)));
        let jobs = &jobs[..end.map_or(0, |end| end + 1)];
        if jobs.iter().map(|job| job.seconds).sum::<f64>() > REPLAY_SECONDS {
            return Ok(None);
        }
        self.passing(suite, &jobs.iter().map(|job| &job.tests[..]).collect::<Vec<_>>(), tests).map(Some)
    }

    /// Runs the jobs in a fresh JVM, recording nothing, and returns which of `asked` passed.
    fn passing(&self, index: usize, jobs: &[&[usize]], asked: &Tests) -> Result<Tests> {
        let suite = &self.inventory.suites[index];
        let mut jvm =
            self.jvms.take(self.run.launch_as_built(&suite.launch), &suite.current, Purpose::Confirmation)?;
        let (mut passed, mut failed) = (Tests::new(), Tests::new());
        for (_, batch) in jobs.iter().flat_map(|tests| batches(self.inventory, tests, self.run.timeout)) {
            let mut flow = ControlFlow::Continue(());
            jvm.runner.run(&batch, self.run.cancel, &mut |progress| {
                let (id, set) = match &progress {
                    Progress::Finished { id, outcome: Outcome::Passed, .. } => (id, &mut passed),
                    Progress::Finished { id, .. } => (id, &mut failed),
                    Progress::Result(result) if result.status == Status::Failed => {
                        (&result.key.id, &mut failed)
                    }
                    _ => return flow,
                };
                set.extend(self.places.get(&(index, id.as_str())).filter(|test| asked.contains(test)));
                if failed.len() == asked.len() {
                    flow = ControlFlow::Break(());
                }
                flow
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(&passed - &failed)
    }

    /// A suite's tests in the groups that are asked for, in the build's order.
    pub(super) fn tests_in(&self, suite: usize, is_asked: impl Fn(usize) -> bool) -> Vec<usize> {
        let slots = self.plan.slots.iter().filter(|slot| slot.suite == suite && is_asked(slot.group));
        slots
            .map(|slot| slot.test)
            .filter(|&test| !self.options.selection.excludes_by_tag(&self.inventory.tests[test]))
            .collect()
    }
}
