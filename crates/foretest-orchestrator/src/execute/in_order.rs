//! Running some tests again in one fresh JVM, in the build's order, before a run may end green.

use std::time::Duration;

use foretest_core::Result;
use foretest_select::Job;

use super::Execution;

impl Execution<'_> {
    /// The job for those of `tests` that the flags allow; `None` if the run is red, or has no time for it.
    pub(super) fn job_in_order(&self, suite: usize, tests: &[usize]) -> Option<Job> {
        let tests: Vec<usize> = tests.iter().copied().filter(|&test| self.plan.allowed[test]).collect();
        let seconds = tests.iter().map(|&test| self.plan.slots[test].seconds).sum();
        let fits = |budget: Duration| seconds <= budget.saturating_sub(self.began.elapsed()).as_secs_f64();
        let is_due =
            !self.results.any_failed() && self.options.selection.budget.map(Into::into).is_none_or(fits);
        is_due.then_some(Job { suite, tests, seconds, required: true })
    }

    pub(super) fn run_in_order(&mut self, job: Job, reason: String) -> Result<()> {
        self.announce_more(job.tests.iter().copied(), reason);
        self.jvms.end_run();
        let ran = self.run_directly(vec![job]);
        self.end_jobs(ran).map(drop)
    }
}
