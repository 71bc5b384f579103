//! How far a run is: a bar on a terminal, and a line now and then elsewhere.

use std::collections::HashSet;
use std::time::Duration;

use foretest_core::TestKey;
use foretest_core::event::TestResult;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::results::ResultKind;
use crate::text::{counted, duration, number, one_line};

/// With no bar, a run of up to this many tests gets a line for each.
const MOST_LISTED: usize = 20;
const SECONDS_BETWEEN_LINES: f64 = 5.0;

pub(super) struct Progress {
    draws: bool,
    bar: Option<ProgressBar>,
    selected: usize,
    ended: HashSet<TestKey>,
    failed: usize,
    last_line_at: f64,
}

impl Progress {
    pub(super) fn new(draws: bool) -> Self {
        Self { draws, bar: None, selected: 0, ended: HashSet::new(), failed: 0, last_line_at: 0.0 }
    }

    /// Shows that a slow step before the tests is still going.
    pub(super) fn wait(&mut self) {
        if self.draws && self.selected == 0 {
            self.clear();
            self.bar = Some(ticking("{spinner} {elapsed}", 0));
        }
    }

    pub(super) fn expect(&mut self, selected: usize) {
        self.clear();
        self.selected = selected;
    }

    pub(super) fn lists_tests(&self) -> bool {
        !self.draws && self.selected <= MOST_LISTED
    }

    pub(super) fn started(&mut self, key: &TestKey) {
        if let Some(bar) = self.tests_bar() {
            let class = key.class().rsplit('.').next().unwrap_or_default();
            bar.set_message(one_line(&format!("{class}#{}", key.method())));
        }
    }

    /// Counts a result that replaces `before`, and returns a line if one is due.
    pub(super) fn ended(&mut self, result: &TestResult, before: Option<ResultKind>) -> Option<String> {
        self.ended.insert(result.key.clone());
        self.failed += usize::from(ResultKind::of(result) == ResultKind::Failed);
        self.failed -= usize::from(before == Some(ResultKind::Failed));
        let failed =
            if self.failed == 0 { String::new() } else { format!(", {} failed", number(self.failed)) };
        let ended = self.ended.len();
        if let Some(bar) = self.tests_bar() {
            bar.set_position(ended as u64);
            bar.set_prefix(failed);
            return None;
        }
        if self.lists_tests() || result.ended_at < self.last_line_at + SECONDS_BETWEEN_LINES {
            return None;
        }
        self.last_line_at = result.ended_at;
        let (all, time) = (counted(self.selected.max(ended), "test"), duration(result.ended_at));
        Some(format!("{} of {all} after {time}{failed}\n", number(ended)))
    }

    /// Prints with the bar out of the way.
    pub(super) fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.bar = None;
    }

    /// The bar appears with the first test, so that `rank` draws none.
    fn tests_bar(&mut self) -> Option<&ProgressBar> {
        if self.draws && self.bar.is_none() {
            let template = "[{bar:24}] {human_pos}/{human_len}{prefix} {elapsed} {wide_msg}";
            self.bar = Some(ticking(template, self.selected));
        }
        self.bar.as_ref()
    }
}

fn ticking(template: &str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ");
    let bar = ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
