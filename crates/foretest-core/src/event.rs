//! The one stream that feeds the terminal, JSON, JUnit XML and the HTML report.

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, TestKey, exit_code};

/// The `version` of a [`Plan`].
pub const FORMAT_VERSION: u32 = 1;

/// Something that happened in a run. Serialised, it is one line of the JSON output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A slow step began, such as asking Maven how it builds.
    Step {
        /// What is going on.
        message: String,
        /// The module that is being compiled.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        module: Option<String>,
    },
    /// Something that the user should know, and that does not end the run.
    Notice {
        /// The text.
        message: String,
    },
    /// The tests were chosen.
    Plan(Plan),
    /// One test's place in the order.
    Rank(Rank),
    /// A test is about to run.
    Start(TestKey),
    /// A test ended. A later one with the same key and invocation replaces it.
    Test(Box<TestResult>),
    /// `run --verify` found that a test which counted as clean fails.
    Miss(TestKey),
    /// Trouble that ends the run, or the part of it in one module.
    Error(Error),
    /// Where the run's time went.
    Timings {
        /// The steps, in order.
        steps: Vec<Timing>,
    },
    /// The run ended.
    Summary(Summary),
}

impl Event {
    /// An [`Event::Step`].
    pub fn step(message: impl Into<String>) -> Self {
        Self::Step { message: message.into(), module: None }
    }

    /// An [`Event::Notice`].
    pub fn notice(message: impl Into<String>) -> Self {
        Self::Notice { message: message.into() }
    }
}

/// What a run is going to do. It counts test methods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// Always [`FORMAT_VERSION`].
    pub version: u32,
    /// The tests that the filters leave.
    pub total: usize,
    /// The tests that will run.
    pub selected: usize,
    /// Their time, going by earlier runs.
    pub estimated_seconds: f64,
    /// The tests at risk, selected or not.
    pub at_risk: usize,
    /// The tests that have never run.
    pub new: usize,
    /// The tests that failed when they last ran.
    pub failed_before: usize,
    /// Whether nothing was recorded before this run.
    pub first_run: bool,
    /// The strategy's name.
    pub strategy: String,
    /// What changed since the tests at risk last passed, the widest reach first.
    pub changes: Vec<Change>,
    /// Changed methods that no test is known to reach.
    pub unreached: Vec<String>,
}

/// One changed input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// The input, worded for people.
    pub name: String,
    /// How many tests depend on it.
    pub tests: usize,
}

/// One test's priority, and the reasons for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rank {
    /// The test.
    #[serde(flatten)]
    pub key: TestKey,
    /// From 0 to 1.
    pub priority: f64,
    /// Whether it runs.
    pub selected: bool,
    /// Why it is at risk or clean.
    pub reasons: Vec<String>,
    /// Whether it is at risk.
    pub pending: bool,
    /// Its time when it last ran.
    pub estimated_seconds: f64,
    /// The changes that it depends on, as indexes into [`Plan::changes`].
    pub changes: Vec<usize>,
}

/// How a test ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It passed.
    #[default]
    Passed,
    /// It failed, or its class or JVM did.
    Failed,
    /// It is disabled, or an assumption did not hold.
    Skipped,
    /// It failed, then passed when run again.
    Flaky,
}

/// The outcome of a test, or of one case of a parameterized or dynamic test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestResult {
    /// The test.
    #[serde(flatten)]
    pub key: TestKey,
    /// Which case, unique within the test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invocation: Option<String>,
    /// How it ended.
    pub status: Status,
    /// How long it took.
    pub seconds: f64,
    /// The priority that it had in the plan.
    pub priority: f64,
    /// Seconds from the start of the run to the test's end.
    pub ended_at: f64,
    /// Whether this is a failure that `baseline` marked as known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    /// Why it was skipped, or the likely cause of its flakiness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What went wrong, for a failed or flaky test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// All that is known about why a test failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// The exception's class; empty when the JVM died or the test timed out.
    pub exception: String,
    /// The assertion's message.
    pub message: String,
    /// The whole stack trace with its causes, or a thread dump.
    pub stack_trace: String,
    /// The frames in the project's own code, innermost first.
    pub frames: Vec<Frame>,
    /// The start and end of what the test printed.
    pub output: String,
    /// The changed inputs that the test depends on.
    pub reached: Vec<String>,
    /// A shell command that runs the test again.
    pub rerun: String,
}

/// Text that a test printed: whole lines, unless the test left one without its end.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Printed {
    /// The test. What a class prints outside its tests has only the class as its id.
    pub key: TestKey,
    /// All of the text if the run shows output, and else nothing.
    pub shown: String,
    /// What files keep of the text, which is bounded for each test and for the run.
    pub kept: String,
}

/// A line of the project's code on a failure's stack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    /// The class's binary name.
    pub class: String,
    /// The method's name.
    pub method: String,
    /// The source file: its path from the project's root where it was found, or else its name.
    pub file: String,
    /// The line, or 0 if unknown.
    pub line: u32,
}

/// The time of one step of the pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The step.
    pub step: String,
    /// Its wall time.
    pub seconds: f64,
}

/// What a run came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every test passed or is clean.
    #[default]
    Passed,
    /// A test failed.
    Failed,
    /// Nothing failed, but tests at risk did not run.
    Incomplete,
    /// The run was stopped.
    Cancelled,
    /// The run could not be carried out.
    Error,
}

impl Verdict {
    /// Its name in JSON.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Incomplete => "incomplete",
            Self::Cancelled => "cancelled",
            Self::Error => "error",
        }
    }
}

/// The last event of a run. Outcomes count invocations; `clean` and `pending` count methods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// What the run came to.
    pub verdict: Verdict,
    /// Invocations that passed.
    pub passed: usize,
    /// Invocations that failed, apart from the known ones.
    pub failed: usize,
    /// Invocations that were skipped.
    pub skipped: usize,
    /// Invocations that failed and then passed.
    pub flaky: usize,
    /// Invocations that failed and are in the baseline.
    pub known: usize,
    /// Tests that did not need to run.
    pub clean: usize,
    /// Tests at risk that did not run.
    pub pending: usize,
    /// The process's exit code.
    pub exit_code: u8,
    /// The run's wall time.
    pub seconds: f64,
    /// The recorded time of the clean tests that did not run.
    pub saved_seconds: f64,
}

impl Summary {
    /// Sets the verdict and the exit code of a run that this kind of trouble ended.
    pub fn end_with(&mut self, kind: ErrorKind) {
        self.exit_code = kind.exit_code();
        self.verdict = match self.exit_code {
            exit_code::INTERRUPTED => Verdict::Cancelled,
            _ => Verdict::Error,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_line_has_the_key_fields_at_the_top_level() {
        let key = TestKey { module: ".".into(), execution: "default-test".into(), id: "A#b".into() };
        let event = Event::Test(Box::new(TestResult { key, ..TestResult::default() }));
        let line = serde_json::to_value(&event).unwrap();
        assert_eq!(line["event"], "test");
        assert_eq!(line["id"], "A#b");
        assert_eq!(line["status"], "passed");
        assert_eq!(serde_json::from_value::<Event>(line).unwrap(), event);
    }
}
