//! How far a run is, for the editor's progress display.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::transport::Outgoing;

const LEAST_BETWEEN_REPORTS: Duration = Duration::from_millis(100);

pub(crate) struct Progress {
    /// Each run has a token of its own.
    token: String,
    selected: usize,
    started: usize,
    reported_at: Instant,
}

impl Progress {
    pub(crate) fn begin(out: &mut Outgoing, run: u64) -> Self {
        let progress =
            Self { token: format!("foretest/{run}"), selected: 0, started: 0, reported_at: Instant::now() };
        out.request("window/workDoneProgress/create", json!({"token": progress.token}));
        progress
            .send(out, json!({"kind": "begin", "title": "foretest", "cancellable": true, "percentage": 0}));
        progress
    }

    pub(crate) fn step(&self, out: &Outgoing, message: &str) {
        self.send(out, json!({"kind": "report", "message": message}));
    }

    pub(crate) fn expect(&mut self, selected: usize) {
        self.selected = selected;
    }

    pub(crate) fn test_started(&mut self, out: &Outgoing, name: &str) {
        self.started = self.selected.min(self.started + 1);
        if self.started == 1 || self.reported_at.elapsed() > LEAST_BETWEEN_REPORTS {
            self.reported_at = Instant::now();
            let message = format!("{}/{} {name}", self.started, self.selected);
            let percentage = 100 * self.started.saturating_sub(1) / self.selected.max(1);
            self.send(out, json!({"kind": "report", "message": message, "percentage": percentage}));
        }
    }

    pub(crate) fn end(self, out: &Outgoing, message: &str) {
        self.send(out, json!({"kind": "end", "message": message}));
    }

    fn send(&self, out: &Outgoing, value: Value) {
        out.notify("$/progress", json!({"token": self.token, "value": value}));
    }
}
