//! JUnit XML, which CI systems read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use foretest_core::event::{Failure, Printed, Summary, TestResult};
use foretest_core::{Error, Event, Result, TestKey};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use crate::results::{ResultKind, Results, headline, is_assertion};
use crate::text::{many_lines, one_line};
use crate::{Reporter, write_file};

/// Writes the tests that ran to a file when the summary comes, with one suite for each class.
#[derive(Debug)]
pub struct JunitFile {
    path: PathBuf,
    results: Results,
    errors: Vec<Error>,
    output: BTreeMap<TestKey, String>,
}

impl JunitFile {
    /// Nothing is written yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), results: Results::default(), errors: Vec::new(), output: BTreeMap::new() }
    }

    fn report(&self, summary: &Summary) -> Report {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for result in self.results.iter() {
            classes.entry((result.key.suite(), result.key.class())).or_default().push(result);
        }
        let mut report = Report::new("foretest");
        report.set_time(time(summary.seconds));
        for ((key, class), results) in classes {
            let mut suite = TestSuite::new(one_line(class));
            suite.add_property(("module".to_owned(), one_line(&key.module)));
            suite.add_property(("execution".to_owned(), one_line(&key.execution)));
            suite.set_time(time(results.iter().map(|result| result.seconds).sum()));
            if let Some(text) = self.output.get(&key.test(class)) {
                suite.set_system_out(body(text));
            }
            // The cases of one test share its output, so only the first gets it.
            let mut seen = BTreeSet::new();
            for result in results {
                let is_first = seen.insert(&result.key);
                suite.add_test_case(test_case(result, self.output.get(&result.key).filter(|_| is_first)));
            }
            report.add_test_suite(suite);
        }
        // Without this, a build that failed would show as a run in which nothing failed.
        if !self.errors.is_empty() {
            let mut suite = TestSuite::new("foretest");
            suite.add_test_cases(self.errors.iter().map(error_case));
            report.add_test_suite(suite);
        }
        report
    }
}

impl Reporter for JunitFile {
    fn event(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::Test(result) => _ = self.results.add(result),
            Event::Error(error) => self.errors.push(error.clone()),
            Event::Summary(summary) => {
                let xml = self.report(summary).to_string().map_err(|error| Error::unexpected(&error))?;
                *self = Self::new(&self.path);
                write_file(&self.path, &xml)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn printed(&mut self, printed: &Printed) -> Result<()> {
        if !printed.kept.is_empty() {
            *self.output.entry(printed.key.clone()).or_default() += &printed.kept;
        }
        Ok(())
    }
}

fn test_case(result: &TestResult, printed: Option<&String>) -> TestCase {
    let failure = result.failure.clone().unwrap_or_default();
    let method = if result.key.method().is_empty() { result.key.class() } else { result.key.method() };
    let name = match &result.invocation {
        Some(invocation) => format!("{method} {invocation}"),
        None => method.to_owned(),
    };
    let mut case = TestCase::new(one_line(&name), status(result, &failure));
    case.set_classname(one_line(result.key.class())).set_time(time(result.seconds));
    if let Some(output) = Some(&failure.output).filter(|output| !output.is_empty()).or(printed) {
        case.set_system_out(body(output));
    }
    case
}

fn status(result: &TestResult, failure: &Failure) -> TestCaseStatus {
    let kind = if is_assertion(failure) { NonSuccessKind::Failure } else { NonSuccessKind::Error };
    let (message, exception) = (body(&headline(failure)), one_line(&failure.exception));
    let outcome = ResultKind::of(result);
    let mut status = match outcome {
        ResultKind::Passed | ResultKind::Flaky => TestCaseStatus::success(),
        ResultKind::Failed => TestCaseStatus::non_success(kind),
        ResultKind::Known | ResultKind::Skipped => TestCaseStatus::skipped(),
    };
    match (outcome, &result.note) {
        (ResultKind::Failed, _) => {
            status.set_message(message).set_type(exception).set_description(body(&failure.stack_trace));
        }
        (ResultKind::Flaky, _) => {
            let mut first_try = TestRerun::new(kind);
            first_try.set_message(message).set_type(exception).set_stack_trace(body(&failure.stack_trace));
            status.add_rerun(first_try);
        }
        (ResultKind::Known, _) => _ = status.set_message(format!("known failure: {message}")),
        (ResultKind::Skipped, Some(note)) => _ = status.set_message(body(note)),
        _ => {}
    }
    status
}

fn error_case(error: &Error) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    let first_line = one_line(error.message.lines().next().unwrap_or_default());
    status.set_message(&first_line).set_description(body(&error.message));
    let mut case = TestCase::new(first_line, status);
    case.set_classname("foretest");
    case
}

/// quick-junit drops tabs, which indent a stack trace.
fn body(text: &str) -> String {
    many_lines(text).replace('\t', "    ")
}

fn time(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
