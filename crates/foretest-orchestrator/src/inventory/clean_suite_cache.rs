//! Remembers that a suite was all clean, so that it need not be read until something changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_java::Launch;
use foretest_select::FactSet;
use foretest_sys::{read_cache, write_cache};
use serde::{Deserialize, Serialize};

use super::{Records, SettingMatches, Suite, Test};
use crate::diff::Basis;
use crate::run::Run;

#[derive(Serialize, Deserialize)]
pub(crate) struct CleanSuiteCache {
    key: Fingerprint,
    pub(crate) basis: Basis,
    pub(crate) tests: usize,
    pub(crate) seconds: f64,
    pub(super) revision: i64,
    /// The facts of older records that did not hold, and the remarks and those about shared state, which are always read.
    pub(super) stale: FactSet,
    pub(crate) matches: SettingMatches,
}

impl CleanSuiteCache {
    /// The cache of this suite, if its records have not changed. It holds while its `basis` does.
    pub(crate) fn load(run: &Run<'_>, launch: &Launch) -> Result<Option<Self>> {
        let key = key(run, launch, run.store.revision(&launch.suite)?);
        Ok(read_cache(&path(run, launch)).filter(|cache: &Self| cache.key == key))
    }

    pub(crate) fn save_if_clean(run: &Run<'_>, suite: &Suite, tests: &[Test]) -> Result<()> {
        // A suite with no test may fail the build, which each run has to say.
        let lacks_tests =
            tests.is_empty() && run.builder.suite_rules(&suite.launch.suite).fails_without_tests;
        if lacks_tests || !suite.saw_every_fact || tests.iter().any(Test::is_at_risk) {
            return Ok(());
        }
        let cache = Self {
            key: key(run, &suite.launch, suite.revision),
            basis: suite.current.basis(),
            tests: tests.len(),
            seconds: tests.iter().filter_map(|test| test.stored.seconds).sum(),
            revision: suite.revision,
            stale: &suite.stale | &suite.state_facts.ids | &suite.remarks.ids,
            matches: SettingMatches::among(tests, &run.workspace.config),
        };
        Ok(write_cache(&path(run, &suite.launch), &cache)?)
    }

    /// Judges a suite again after its tests have run, so that the next run finds it cached as clean.
    pub(crate) fn save_after_run(run: &Run<'_>, suite: &Suite) -> Result<()> {
        let records = Records::read(run.store, &suite.launch.suite)?;
        let mut again = Suite::new(records, suite.launch.clone(), Arc::clone(&suite.current));
        if !again.unlisted_roots().is_empty() {
            return Ok(());
        }
        let tests = again.judge(0, &run.workspace.config);
        Self::save_if_clean(run, &again, &tests)
    }
}

fn path(run: &Run<'_>, launch: &Launch) -> PathBuf {
    run.workspace.cache_file("clean-suites", &Path::new(&launch.suite.module).join(&launch.suite.execution))
}

fn key(run: &Run<'_>, launch: &Launch, revision: i64) -> Fingerprint {
    let mut key = Fingerprinter::default();
    key.add(env!("CARGO_PKG_VERSION")).add_number(revision.cast_unsigned());
    for glob in &run.workspace.config.always {
        key.add(glob.to_string());
    }
    launch.test_classes.iter().fold(key.add(""), Fingerprinter::add).finish()
}
