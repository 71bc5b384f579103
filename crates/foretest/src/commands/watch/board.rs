//! What the screen says: the state of the tests now, in place of a log of how it came about.

use std::collections::VecDeque;

use foretest_core::event::{Plan, Printed, Status, Summary, TestResult, Verdict};
use foretest_core::{Error, Event, TestKey};
use foretest_report::{Wording, counted, one_line};

/// With more failures than this, the first has its details and the rest a line each.
const MOST_IN_FULL: usize = 5;
/// The latest pieces of output that stay on the screen, each a line or a few.
const MOST_OUTPUT: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Board {
    /// Failed and flaky tests, each with whether this round has seen it so.
    troubled: Vec<(TestResult, bool)>,
    /// Failures in the warm JVM whose tests have no result yet.
    early: Vec<TestResult>,
    errors: Vec<Error>,
    notices: Vec<String>,
    plan: Option<Plan>,
    summary: Option<Summary>,
    activity: String,
    started: usize,
    output: VecDeque<Printed>,
    /// Whether the round keeps to tests that were named, so that the others stay as they were.
    has_targets: bool,
}

impl Board {
    /// The failures stay up until the new round has something to say about them.
    pub(super) fn begin_round(&mut self, has_targets: bool) {
        let troubled = self.troubled.drain(..).map(|(result, _)| (result, false)).collect();
        *self = Self { troubled, has_targets, activity: "compiling".into(), ..Self::default() };
    }

    pub(super) fn event(&mut self, event: &Event) {
        match event {
            Event::Step { message, .. } => self.activity = one_line(message),
            Event::Notice { message } => self.notices.push(message.clone()),
            Event::Plan(plan) => self.plan = Some(plan.clone()),
            Event::Start(key) => {
                self.started += 1;
                let selected = self.plan.as_ref().map_or(0, |plan| plan.selected);
                self.activity = format!("{}/{selected} {}", self.started.min(selected), one_line(&key.id));
            }
            Event::Test(result) => self.test(result),
            Event::Error(error) if error.kind != foretest_core::ErrorKind::Interrupted => {
                self.errors.push(error.clone())
            }
            Event::Summary(summary) => {
                if !self.has_targets && !matches!(summary.verdict, Verdict::Cancelled | Verdict::Error) {
                    self.troubled.retain(|&(_, is_current)| is_current);
                }
                self.early.clear();
                self.summary = Some(summary.clone());
            }
            _ => {}
        }
    }

    pub(super) fn early(&mut self, result: TestResult) {
        self.early.extend(Some(result).filter(is_failure));
    }

    pub(super) fn printed(&mut self, printed: Printed) {
        if self.output.len() == MOST_OUTPUT {
            self.output.pop_front();
        }
        self.output.push_back(printed);
    }

    pub(super) fn await_debugger(&mut self, port: u16) {
        self.activity = format!("waiting for a debugger on 127.0.0.1:{port} (r gives up)");
    }

    /// As [`Self::body`] orders them.
    pub(super) fn first_failure(&self) -> Option<&TestKey> {
        let troubled = self.troubled.iter().map(|(result, _)| result);
        troubled.min_by_key(|result| !is_failure(result)).map(|result| &result.key)
    }

    fn test(&mut self, result: &TestResult) {
        let is_same = |(other, _): &(TestResult, bool)| {
            other.key == result.key && other.invocation == result.invocation
        };
        self.early.retain(|early| early.key != result.key || early.invocation != result.invocation);
        let is_troubled = matches!(result.status, Status::Failed | Status::Flaky);
        match (self.troubled.iter().position(is_same), is_troubled) {
            (Some(place), true) => self.troubled[place] = (result.clone(), true),
            (Some(place), false) => _ = self.troubled.remove(place),
            (None, true) => self.troubled.push((result.clone(), true)),
            (None, false) => {}
        }
    }

    /// The verdict, or what the round is doing.
    pub(super) fn headline(&self, wording: Wording) -> String {
        if let Some(summary) = &self.summary {
            return wording.summary(summary).trim_end().to_owned();
        }
        match self.troubled.iter().filter(|(result, is_current)| *is_current && is_failure(result)).count() {
            0 if !self.early.is_empty() => {
                format!("RUNNING ({}) {}", counted(self.early.len(), "early failure"), self.activity)
            }
            0 => format!("RUNNING {}", self.activity),
            failures => format!("RUNNING ({}) {}", counted(failures, "failure"), self.activity),
        }
    }

    /// What needs the user's eye most comes first.
    pub(super) fn body(&self, wording: Wording) -> String {
        let mut text: String = self.errors.iter().map(|error| wording.error(error) + "\n").collect();
        text.extend(self.early.iter().take(MOST_IN_FULL).map(|result| wording.early_failure(result)));
        let shown = self.troubled.iter().filter(|(_, is_current)| *is_current || self.errors.is_empty());
        let (failures, others): (Vec<_>, Vec<_>) =
            shown.map(|(result, _)| result).partition(|result| is_failure(result));
        for (place, failure) in failures.iter().enumerate() {
            let in_full = place == 0 || failures.len() <= MOST_IN_FULL;
            text += &if in_full { wording.failure(failure) } else { wording.result(failure) };
        }
        text.extend(others.iter().map(|result| wording.result(result)));
        if !text.is_empty() && !text.ends_with("\n\n") {
            text += "\n";
        }
        text.extend(self.plan.iter().map(|plan| wording.plan(plan)));
        text.extend(self.notices.iter().map(|notice| wording.notice(notice)));
        let mut printer = None;
        for printed in &self.output {
            text += &wording.printed(printed, printer != Some(&printed.key));
            printer = Some(&printed.key);
        }
        text
    }
}

fn is_failure(result: &TestResult) -> bool {
    result.status == Status::Failed && !result.known
}
