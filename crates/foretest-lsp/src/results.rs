//! Passes what the session tells on to the editor.

use std::collections::BTreeSet;

use foretest_core::event::{Status, Summary, Verdict};
use foretest_core::{Error, ErrorKind, Event};
use foretest_report::{Wording, counted};
use foretest_server::{Cause, Notification};
use lsp_types::{LogMessageParams, MessageType, PublishDiagnosticsParams};
use serde_json::json;

use crate::problems::short_name;
use crate::progress::Progress;
use crate::server::Server;

/// Saved files that are parsed while the compiler works, since a failure will point into them.
const MOST_PARSED_AHEAD: usize = 3;

impl Server {
    pub(crate) fn hear(&mut self, notification: Notification) {
        match notification {
            Notification::RoundBegan(cause) => self.begin_round(&cause),
            Notification::Event(event) => self.follow(event),
            Notification::Failure(result, places) => {
                if let Some(project) = self.project() {
                    self.problems.add_failure(*result, &places, &project.root, &mut self.documents);
                }
            }
            Notification::Printed(printed) if !printed.shown.is_empty() => {
                self.log(printed.shown.trim_end());
                self.tell_explorer("foretest/output", || json!({"test": printed.key, "text": printed.shown}));
            }
            Notification::DebuggerAwaited { port } => self.await_debugger(port),
            Notification::Analysed => self.refresh(),
            Notification::Warning(words) => self.warn_once(words),
            Notification::Ended(error) => {
                self.end_run(Verdict::Cancelled, "The session has ended.");
                if let Some(error) = error {
                    self.warn_once(in_words(&error));
                }
            }
            Notification::Early(_) | Notification::Printed(_) | Notification::Modes(_) => {}
        }
    }

    pub(crate) fn publish_diagnostics(&mut self) {
        for (file, diagnostics) in self.problems.take_changes(&self.documents) {
            let params = PublishDiagnosticsParams::new(self.documents.uri(&file), diagnostics, None);
            self.out.notify("textDocument/publishDiagnostics", params);
        }
    }

    fn await_debugger(&mut self, port: u16) {
        self.is_debugging = true;
        if !self.has_asked_to_debug {
            return;
        }
        if self.abilities.has_explorer {
            self.out.notify("foretest/debuggerAwaited", json!({"host": "127.0.0.1", "port": port}));
        } else {
            let words =
                format!("The test waits for a Java debugger on 127.0.0.1:{port}. A code action stops it.");
            self.show(MessageType::INFO, &words);
        }
    }

    fn begin_round(&mut self, cause: &Cause) {
        self.begin_run();
        if cause.has_targets {
            // Whoever asks again wants to hear again why it cannot be done.
            self.last_warning.clear();
        }
        let is_java =
            |path: &&std::path::PathBuf| path.extension().is_some_and(|extension| extension == "java");
        for file in cause.paths.iter().filter(is_java).take(MOST_PARSED_AHEAD) {
            self.documents.as_saved(file);
        }
    }

    /// Another command's run on the session's JVMs begins with no notice.
    fn begin_run(&mut self) {
        if self.is_running {
            return;
        }
        (self.is_running, self.runs) = (true, self.runs + 1);
        self.problems.begin_run();
        self.progress = self.abilities.shows_progress.then(|| Progress::begin(&mut self.out, self.runs));
        self.tell_explorer(
            "foretest/status",
            || json!({"state": "running", "text": "testing", "detail": ""}),
        );
    }

    fn follow(&mut self, event: Event) {
        if !matches!(event, Event::Notice { .. }) {
            self.begin_run();
        }
        if let Some(progress) = &mut self.progress {
            match &event {
                Event::Step { message, .. } => progress.step(&self.out, message),
                Event::Plan(plan) => progress.expect(plan.selected),
                Event::Start(test) => progress.test_started(&self.out, short_name(test)),
                _ => {}
            }
        }
        match event {
            Event::Notice { message } => self.log(&message),
            Event::Plan(_) => self.problems.drop_earlier_compile_errors(),
            Event::Test(result) => {
                if result.status != Status::Failed {
                    self.problems.forget(&result);
                }
                self.tell_result(&result);
            }
            Event::Error(error) if error.kind != ErrorKind::Interrupted => {
                self.log(&in_words(&error));
                if !self.project().is_some_and(|project| self.problems.add_error(&error, &project.root)) {
                    self.warn_once(in_words(&error));
                }
            }
            Event::Summary(summary) => self.sum_up(&summary),
            _ => {}
        }
    }

    fn sum_up(&mut self, summary: &Summary) {
        if summary.verdict != Verdict::Error {
            self.last_warning.clear();
        }
        self.end_run(summary.verdict, Wording::PLAIN.summary(summary).trim_end());
    }

    fn end_run(&mut self, verdict: Verdict, detail: &str) {
        if !self.is_running {
            return;
        }
        // The round that gives way to a debugged one ends after the editor has asked for that.
        self.has_asked_to_debug &= !self.is_debugging;
        (self.is_running, self.is_debugging) = (false, false);
        // Whoever sees the run end may look at the diagnostics at once.
        self.publish_diagnostics();
        if let Some(progress) = self.progress.take() {
            progress.end(&self.out, detail);
        }
        self.last_end = Some((verdict, detail.to_owned()));
        self.tell_status();
    }

    /// How the last run ended. Tests that it did not run may still be failing.
    fn tell_status(&self) {
        let Some((verdict, detail)) = self.last_end.as_ref().filter(|_| !self.is_running) else { return };
        let failing = self.problems.failing_tests();
        let state = match verdict {
            Verdict::Error => "error",
            Verdict::Cancelled => "stopped",
            _ if failing > 0 => "failed",
            Verdict::Incomplete => "incomplete",
            Verdict::Failed => "failed",
            Verdict::Passed => "passed",
        };
        let text = match state {
            "failed" if failing > 0 => format!("{} failing", counted(failing, "test")),
            _ => state.to_owned(),
        };
        self.tell_explorer("foretest/status", || json!({"state": state, "text": text, "detail": detail}));
    }

    fn refresh(&mut self) {
        self.reaches.clear();
        let shown = self.problems.failing_tests();
        if shown > 0
            && let Some(failing) = self.editor.failing()
        {
            self.problems.keep_only(&BTreeSet::from_iter(failing));
            if self.problems.failing_tests() != shown {
                self.tell_status();
            }
        }
        if self.abilities.refreshes_lenses {
            self.out.request("workspace/codeLens/refresh", ());
        }
        self.tell_explorer("foretest/testsChanged", || json!({}));
    }

    fn warn_once(&mut self, words: String) {
        if words != self.last_warning {
            self.show(MessageType::WARNING, &words);
            self.last_warning = words;
        }
    }

    fn log(&self, message: &str) {
        self.out
            .notify("window/logMessage", LogMessageParams { typ: MessageType::LOG, message: message.into() });
    }
}

fn in_words(error: &Error) -> String {
    let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    format!("foretest: {}{hint}", error.message)
}
