//! What a run came to.

use foretest_core::event::{Status, Summary, Verdict};
use foretest_core::exit_code;

use super::Execution;
use super::context::{Context, Tests};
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
        let ended: Tests = self.recorder.ended().iter().map(|&(test, _)| test).collect();
        for (index, test) in self.context.inventory.tests.iter().enumerate() {
            if self.reruns.contains(index) {
                summary.pending += 1;
            } else if ended.contains(&index) || test.has_run {
                continue;
            } else if self.recorder.is_clean(index) {
                summary.clean += 1;
                summary.saved_seconds += test.stored.seconds.unwrap_or(0.0);
            } else if !self.context.plan.elsewhere.contains(&index) {
                summary.pending += 1;
            }
        }
        for cache in &self.context.inventory.cached_clean {
            summary.clean += cache.tests;
            summary.saved_seconds += cache.seconds;
        }
        let flaky_fails = self.context.run.workspace.config.flaky == Some(FlakyPolicy::Fail)
            || self.flake_limit_notice().is_some();
        (summary.verdict, summary.exit_code) = match summary {
            Summary { failed: 1.., .. } => (Verdict::Failed, exit_code::TEST_FAILED),
            Summary { flaky: 1.., .. } if flaky_fails => (Verdict::Failed, exit_code::TEST_FAILED),
            Summary { pending: 0, .. } => (Verdict::Passed, exit_code::OK),
            _ if self.context.options.fail_on_pending => (Verdict::Incomplete, exit_code::NO_VERDICT),
            _ => (Verdict::Incomplete, exit_code::OK),
        };
        summary
    }

    /// Says so if more tests of a suite passed only on one of the build's reruns than the build accepts.
    pub(super) fn flake_limit_notice(&self) -> Option<String> {
        let inventory = self.context.inventory;
        self.context.rules.iter().enumerate().find_map(|(suite, rules)| {
            let count = self.results.build_flakes().filter(|&test| inventory.tests[test].suite == suite).count();
            let limit = rules.fail_on_flakes as usize;
            (limit > 0 && count >= limit).then(|| {
                let module = foretest_build::describe_module(&inventory.suites[suite].launch.suite.module);
                format!("In {module}, {count} of the tests passed only when run again. The build fails from {limit} on, and so does this run.")
            })
        })
    }

    /// No shard can tell that a test with no record pollutes, or is polluted by, one in another shard.
    pub(super) fn other_shards_notice(&self) -> Option<String> {
        let Context { inventory, plan, .. } = self.context;
        plan.elsewhere.iter().any(|&test| inventory.tests[test].stored.records.is_empty()).then(|| {
            "Other shards have tests with no record, which may share state with these. For the final verdict, \
             import the records of all shards and run `foretest run` once more."
                .to_owned()
        })
    }

    /// The tests that have ended, each with whether it failed.
    pub(crate) fn ended(&self) -> &[(usize, bool)] {
        self.recorder.ended()
    }

    /// The suites in which tests ran, and every one that was at risk passed.
    pub(crate) fn green_suites(&self) -> Vec<usize> {
        let tests = &self.context.inventory.tests;
        let mut at_risk: Vec<bool> = (0..tests.len()).map(|test| !self.recorder.is_clean(test)).collect();
        let mut green = vec![false; self.context.inventory.suites.len()];
        for &(test, failed) in self.recorder.ended() {
            at_risk[test] = failed;
            green[tests[test].suite] = true;
        }
        for (index, test) in tests.iter().enumerate() {
            green[test.suite] &= !at_risk[index] && !self.reruns.contains(index);
        }
        (0..green.len()).filter(|&suite| green[suite]).collect()
    }
}
