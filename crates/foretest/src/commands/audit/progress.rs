//! Shows how far an audit is: a bar on a terminal, and a line for each fault elsewhere.

use std::time::Duration;

use foretest_core::Event;
use foretest_eval::audit::{Attempt, AuditProgress, Discard};
use foretest_report::{Reporter, TerminalOptions, counted, one_line};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::Format;
use crate::context::Context;

pub(super) struct Progress {
    /// Shows the runs before the first fault.
    preparation: Option<Box<dyn Reporter>>,
    is_json: bool,
    bar: ProgressBar,
    done: usize,
    faults: usize,
}

impl Progress {
    pub(super) fn new(context: &Context, faults: usize) -> Self {
        let preparation = Some(context.reporter(TerminalOptions::detect()));
        Self {
            preparation,
            is_json: context.format == Format::Json,
            bar: ProgressBar::hidden(),
            done: 0,
            faults,
        }
    }

    pub(super) fn show(&mut self, step: AuditProgress<'_>) {
        match step {
            AuditProgress::Preparing(Event::Timings { .. }) => {}
            // A script would take the recording's results for the audit's.
            AuditProgress::Preparing(event)
                if self.is_json && !matches!(event, Event::Step { .. } | Event::Notice { .. }) => {}
            AuditProgress::Preparing(event) => {
                if let Some(shown) = &mut self.preparation {
                    let _ = shown.event(event);
                }
            }
            AuditProgress::Ready(done) => self.begin(done),
            AuditProgress::Planted(fault) => self.bar.set_message(one_line(fault)),
            AuditProgress::Ended(attempt) => self.end(attempt),
        }
    }

    fn begin(&mut self, done: usize) {
        (self.preparation, self.done) = (None, done);
        if done > 0 {
            self.say(&format!(
                "Carrying on after {} of an earlier audit; --restart forgets them.",
                counted(done, "fault")
            ));
        }
        if TerminalOptions::detect().progress_bar {
            let style = ProgressStyle::with_template("{bar:24} {pos}/{len} faults, {eta} left  {wide_msg}");
            self.bar = ProgressBar::new(self.faults as u64)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_position(done as u64)
                .with_finish(ProgressFinish::AndClear);
            self.bar.reset_eta();
            self.bar.enable_steady_tick(Duration::from_millis(200));
        }
    }

    fn end(&mut self, attempt: &Attempt) {
        self.done += usize::from(attempt.outcome.is_ok());
        self.bar.set_position(self.done as u64);
        let (outcome, is_miss) = match &attempt.outcome {
            Err(Discard::DoesNotBuild) => ("discarded, as it does not build".to_owned(), false),
            Err(Discard::Hangs) => ("discarded, as test after test hangs".to_owned(), false),
            Ok(trial) => {
                let (selected, failing, missed) =
                    (trial.selected.tests, trial.failing.len(), trial.missed.len());
                (format!("{selected} selected, {failing} failing, {missed} missed"), missed > 0)
            }
        };
        if is_miss || self.bar.is_hidden() {
            self.say(&format!("[{}/{}] {}: {outcome}", self.done, self.faults, one_line(&attempt.fault)));
        }
    }

    fn say(&self, line: &str) {
        let _ = self.bar.suspend(|| foretest_report::print(&mut std::io::stderr(), &format!("{line}\n")));
    }
}
