//! A run as a person follows it.

mod progress;
mod wording;

use std::io::{IsTerminal, Write};

use foretest_core::event::{Printed, Rank, TestResult};
use foretest_core::{Event, Result, TestKey};

use crate::Reporter;
use crate::results::{ResultKind, Results};
use progress::Progress;
pub use wording::Wording;

/// What a [`Terminal`] shows. The default is plain lines of a run.
#[derive(Clone, Copy, Debug, Default)]
pub struct TerminalOptions {
    /// Use colours.
    pub color: bool,
    /// Draw a progress bar on standard error, in place of lines that say how far the run is.
    pub progress_bar: bool,
    /// List the tests that are selected or at risk, as `rank` does.
    pub ranks: bool,
    /// Say where the time went.
    pub timings: bool,
    /// The lines go to a CI log, whose runner must not find commands in the tests' text.
    pub ci_log: bool,
}

impl TerminalOptions {
    /// What suits standard error, going by `NO_COLOR`, `CLICOLOR_FORCE` and `TERM`.
    pub fn detect() -> Self {
        let stderr = std::io::stderr();
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self {
            color: anstream::AutoStream::choice(&stderr) != anstream::ColorChoice::Never,
            progress_bar: stderr.is_terminal() && !is_dumb,
            ci_log: crate::github::is_workflow(),
            ..Self::default()
        }
    }
}

/// Prints the plan at once, each failure as it happens, and one closing line.
pub struct Terminal {
    out: Box<dyn Write + Send>,
    options: TerminalOptions,
    wording: Wording,
    progress: Progress,
    results: Results,
    ranked: usize,
    has_plan: bool,
    /// The test whose output the last lines are.
    printer: Option<TestKey>,
}

impl Terminal {
    /// Prints to standard error.
    pub fn new(options: TerminalOptions) -> Self {
        // This stream turns colour codes into console calls where Windows needs that.
        Self::writing_to(anstream::AutoStream::always(std::io::stderr()), options)
    }

    /// Prints to `out`.
    pub fn writing_to(out: impl Write + Send + 'static, options: TerminalOptions) -> Self {
        Self {
            out: Box::new(out),
            options,
            wording: Wording { color: options.color },
            progress: Progress::new(options.progress_bar),
            results: Results::of_trouble(),
            ranked: 0,
            has_plan: false,
            printer: None,
        }
    }

    fn lines_for(&mut self, event: &Event) -> String {
        match event {
            Event::Step { message, .. } => {
                self.progress.wait();
                self.wording.step(message)
            }
            Event::Notice { message } => self.wording.notice(message),
            Event::Miss(key) => {
                self.wording.notice(&format!("Missed: {} counted as clean, and fails.", key.id))
            }
            Event::Plan(plan) => {
                self.progress.expect(plan.selected);
                // A second plan only adds to the first, and a step says how much.
                if std::mem::replace(&mut self.has_plan, true) {
                    self.wording.unreached(plan)
                } else {
                    self.wording.plan(plan)
                }
            }
            Event::Rank(rank) if self.options.ranks => self.rank(rank, None),
            Event::Start(key) => {
                self.progress.started(key);
                String::new()
            }
            Event::Test(result) => self.test(result),
            Event::Error(error) => {
                self.progress.clear();
                self.wording.error(error)
            }
            Event::Timings { steps } if self.options.timings => self.wording.timings(steps),
            Event::Summary(summary) => {
                self.progress = Progress::new(self.options.progress_bar);
                (self.ranked, self.has_plan) = (0, false);
                self.wording.recap(&std::mem::replace(&mut self.results, Results::of_trouble()))
                    + &self.wording.left_out(summary)
                    + &self.wording.summary(summary)
            }
            _ => String::new(),
        }
    }

    fn rank(&mut self, rank: &Rank, probability: Option<f64>) -> String {
        if !rank.selected && !rank.pending {
            return String::new();
        }
        self.ranked += 1;
        self.wording.rank(self.ranked, rank, probability)
    }

    fn test(&mut self, result: &TestResult) -> String {
        let before = self.results.add(result);
        let outcome = ResultKind::of(result);
        let progress = self.progress.ended(result, before);
        let lines = match outcome {
            _ if before == Some(outcome) => String::new(),
            ResultKind::Failed => self.wording.failure(result),
            ResultKind::Flaky if before != Some(ResultKind::Failed) => self.wording.failure(result),
            ResultKind::Flaky => self.wording.result(result),
            _ if before == Some(ResultKind::Failed) || self.progress.lists_tests() => {
                self.wording.result(result)
            }
            _ => String::new(),
        };
        lines + &progress.unwrap_or_default()
    }

    fn print(&mut self, mut lines: String) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        self.printer = None;
        if self.options.ci_log {
            lines = lines.replace("##[", "## [");
        }
        self.progress.above(|| crate::print(&mut self.out, &lines))
    }
}

impl Reporter for Terminal {
    fn event(&mut self, event: &Event) -> Result<()> {
        let lines = self.lines_for(event);
        self.print(lines)
    }

    fn rank_with_probability(&mut self, rank: Rank, probability: f64) -> Result<()> {
        let lines = if self.options.ranks { self.rank(&rank, Some(probability)) } else { String::new() };
        self.print(lines)
    }

    fn early(&mut self, result: &TestResult) -> Result<()> {
        if ResultKind::of(result) != ResultKind::Failed {
            return Ok(());
        }
        self.print(self.wording.early_failure(result))
    }

    fn printed(&mut self, printed: &Printed) -> Result<()> {
        if printed.shown.is_empty() {
            return Ok(());
        }
        self.print(self.wording.printed(printed, self.printer.as_ref() != Some(&printed.key)))?;
        self.printer = Some(printed.key.clone());
        Ok(())
    }
}
