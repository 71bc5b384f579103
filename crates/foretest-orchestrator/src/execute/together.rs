//! Running some tests of a suite again in one JVM, for their coverage.

use foretest_core::Result;

use super::Execution;

impl Execution<'_> {
    /// Does nothing if the run is red or has no time left. All JVMs have ended when it returns.
    pub(crate) fn run_together(&mut self, suite: usize, tests: &[usize], reason: String) -> Result<()> {
        let Some(job) = self.job_in_order(suite, tests).filter(|job| job.tests.len() == tests.len()) else {
            return Ok(());
        };
        if self.inventory.suites[suite].launch.through_build_tool.is_some() {
            self.announce_more(tests.iter().copied(), reason);
            let ran = self.run_inside_build_tool(suite, &[job]).map(|flow| flow.is_break());
            self.end_jobs(ran)?;
        } else {
            self.run_in_order(job, reason)?;
        }
        self.jvms.end_run();
        Ok(())
    }
}
