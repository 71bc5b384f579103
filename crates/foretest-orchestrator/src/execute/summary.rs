//! What a run came to.

use foretest_core::event::{Status, Summary, Verdict};
use foretest_core::exit_code;

use super::Execution;
use crate::config::FlakyPolicy;

impl Execution<'_> {
    pub(crate) fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        for (status, known) in self.results.statuses() {
            *match status {
                Status::Passed => &mut summary.passed,
                Status::Failed if known => &mut summary.known,
                Status::Failed => &mut summary.failed,
                Status::Skipped => &mut summary.skipped,
                Status::Flaky => &mut summary.flaky,
            } += 1;
        }
        let mut ended = vec![false; self.inventory.tests.len()];
        self.recorder.ended().iter().for_each(|&(test, _)| ended[test] = true);
        for (index, test) in self.inventory.tests.iter().enumerate().filter(|&(index, _)| !ended[index]) {
            if !test.is_pending() {
                summary.clean += 1;
                summary.saved_seconds += test.stored.seconds.unwrap_or(0.0);
            } else if !self.plan.elsewhere.contains(&index) {
                summary.pending += 1;
            }
        }
        for cache in &self.inventory.cached_clean {
            summary.clean += cache.tests;
            summary.saved_seconds += cache.seconds;
        }
        let flaky_fails = self.run.workspace.config.flaky == Some(FlakyPolicy::Fail);
        (summary.verdict, summary.exit_code) = match summary {
            Summary { failed: 1.., .. } => (Verdict::Failed, exit_code::TEST_FAILED),
            Summary { flaky: 1.., .. } if flaky_fails => (Verdict::Failed, exit_code::TEST_FAILED),
            Summary { pending: 0, .. } => (Verdict::Passed, exit_code::OK),
            _ if self.options.fail_on_pending => (Verdict::Incomplete, exit_code::NO_VERDICT),
            _ => (Verdict::Incomplete, exit_code::OK),
        };
        summary
    }

    /// The tests that have ended, each with whether it failed.
    pub(crate) fn ended(&self) -> &[(usize, bool)] {
        self.recorder.ended()
    }

    /// The suites in which tests ran, and every one that was at risk passed.
    pub(crate) fn green_suites(&self) -> Vec<usize> {
        let tests = &self.inventory.tests;
        let mut at_risk: Vec<bool> = tests.iter().map(|test| test.is_pending()).collect();
        let mut green = vec![false; self.inventory.suites.len()];
        for &(test, failed) in self.recorder.ended() {
            at_risk[test] = failed;
            green[tests[test].suite] = true;
        }
        tests.iter().zip(at_risk).for_each(|(test, at_risk)| green[test.suite] &= !at_risk);
        (0..green.len()).filter(|&suite| green[suite]).collect()
    }
}
