//! The project's tests, and where each stands with its records.

mod clean_suite_cache;
mod records;
mod remarks;
mod setting_matches;
mod suite;

use std::collections::BTreeSet;
use std::sync::Arc;

use foretest_core::event::TestResult;
use foretest_core::{Error, ErrorKind, Event, Result, TestKey};
use foretest_java::Launch;
use foretest_select::{FactSet, Outcome, Standing};
use foretest_store::{Store, StoredTest};
use rayon::prelude::*;

pub(crate) use clean_suite_cache::CleanSuiteCache;
pub(crate) use records::Records;
pub(crate) use setting_matches::SettingMatches;
pub(crate) use suite::Suite;

use crate::coverage::StoredCoverage;
use crate::diff::CurrentFingerprints;
use crate::jvms::Jvms;
use crate::run::Run;
use crate::state_facts::RecordedUse;
use crate::{Config, Emit};

/// Every test of the suites that need a look, in the build's order.
#[derive(Default)]
pub(crate) struct Inventory {
    pub(crate) suites: Vec<Suite>,
    pub(crate) tests: Vec<Test>,
    /// The suites that are known to be all clean, and were not read.
    pub(crate) cached_clean: Vec<CleanSuiteCache>,
    /// Under `--coverage`, what the tests are known to cover.
    pub(crate) coverage: Option<StoredCoverage>,
    /// For each test, whether it is among those that the run was given by name, if it was given any.
    pub(crate) is_named: Option<Vec<bool>>,
    pub(crate) scope: Scope,
    /// In a second part, the first one's results, each with its test.
    pub(crate) earlier_results: Vec<(Option<usize>, TestResult)>,
}

/// How much of a run an inventory is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Scope {
    #[default]
    WholeRun,
    /// It lacks the suites that wait for the build tool.
    FirstPart,
    SecondPart,
}

/// One test method.
pub(crate) struct Test {
    /// An index into [`Inventory::suites`].
    pub(crate) suite: usize,
    pub(crate) id: String,
    /// Indexes into its suite's root classes. A class that is also in a JUnit 4 suite has two.
    pub(crate) roots: Vec<usize>,
    pub(crate) tags: Vec<String>,
    pub(crate) keep_whole: bool,
    /// Whether it appeared after its suite was first seen.
    pub(crate) is_new: bool,
    /// Whether the configuration has it run every time.
    pub(crate) always: bool,
    pub(crate) stored: StoredTest,
    pub(crate) standing: Standing,
    /// What its records say that it does with shared state.
    pub(crate) state_use: Option<RecordedUse>,
    /// Whether it is at risk because the build now gives it other shared state than it passed in.
    pub(crate) passed_in_other_state: bool,
    /// Whether it only runs as in the build when the build tool starts it.
    pub(crate) needs_build_tool: bool,
    /// The Spring contexts that it needs, as indexes into its suite's.
    pub(crate) contexts: Vec<usize>,
    /// Whether it has an effect outside its JVM, and so may only run when it is due.
    pub(crate) has_outside_effect: bool,
    /// Whether the first part of this run has given its result.
    pub(crate) has_run: bool,
}

impl Test {
    pub(crate) fn is_at_risk(&self) -> bool {
        self.always || self.standing.is_pending()
    }

    /// What it depended on when it last ran and, if it failed then, when it last did not.
    pub(crate) fn recent_facts(&self) -> impl Iterator<Item = &FactSet> {
        let records = &self.stored.records;
        let last_pass = records.iter().position(|record| record.outcome != Outcome::Failed);
        records
            .first()
            .into_iter()
            .chain(last_pass.filter(|&at| at > 0).map(|at| &records[at]))
            .map(|record| &*record.facts)
    }

    /// The class's binary name, and the method's name without parameters.
    pub(crate) fn class_and_method(&self) -> (&str, &str) {
        let (class, method) = self.id.split_once('#').unwrap_or((&self.id, ""));
        (class, method.split('(').next().unwrap_or(method))
    }
}

impl Inventory {
    /// Judges every test. Unless `every_test` is asked for, a module that was all clean and has
    /// seen no change is only counted.
    pub(crate) fn take(
        run: &Run<'_>,
        launches: Vec<(Launch, CurrentFingerprints)>,
        mut read_ahead: Option<Records>,
        every_test: bool,
        jvms: &Jvms,
        emit: Emit<'_>,
    ) -> Result<Self> {
        let mut caches = Vec::new();
        for (launch, _) in &launches {
            caches.push(CleanSuiteCache::load(run, launch)?);
        }
        // Mirroring may copy every class, so a run with nothing to do goes without it if it can.
        let mirrors_first = launches.iter().zip(&caches).any(|((_, current), cache)| {
            cache.as_ref().is_some_and(|cache| current.may_look_at_build_folders(&cache.basis))
        });
        if mirrors_first {
            run.builder.mirror_classes()?;
        }
        for ((_, current), cache) in launches.iter().zip(&mut caches) {
            cache.take_if(|cache| !current.shares(&cache.basis));
        }
        let uncached = launches.iter().zip(&caches).filter(|(_, cache)| cache.is_none());
        let modules: BTreeSet<String> =
            uncached.map(|((launch, _), _)| launch.suite.module.clone()).collect();
        let (mut inventory, mut unread) = (Self::default(), Vec::new());
        for ((launch, current), cache) in launches.into_iter().zip(caches) {
            match cache {
                Some(cache) if !every_test && !modules.contains(&launch.suite.module) => {
                    inventory.cached_clean.push(cache);
                }
                cache => {
                    let records = read_ahead.take_if(|records| records.suite == launch.suite);
                    unread.push(Unread { launch, current, cache, records });
                }
            }
        }
        if !mirrors_first && !unread.is_empty() {
            run.builder.mirror_classes()?;
        }
        for suite in read_all(run, unread)? {
            run.cancel.check()?;
            inventory.add(run, suite, jvms, emit)?;
        }
        if run.workspace.config.coverage {
            inventory.coverage = Some(StoredCoverage::load(run, &inventory)?);
        }
        Ok(inventory)
    }

    /// Judges the tests that the store lists. It starts no JVM, and writes nothing.
    pub(crate) fn as_stored(
        store: &Store,
        config: &Config,
        suites: &[(Launch, Arc<CurrentFingerprints>)],
    ) -> Result<Self> {
        let mut inventory = Self::default();
        for (launch, current) in suites {
            let mut suite =
                Suite::new(Records::read(store, &launch.suite)?, launch.clone(), Arc::clone(current));
            inventory.tests.extend(suite.judge(inventory.suites.len(), config));
            inventory.suites.push(suite);
        }
        Ok(inventory)
    }

    pub(crate) fn tests_where<'a>(&'a self, mut is_wanted: impl FnMut(&'a Test) -> bool) -> Vec<usize> {
        (0..self.tests.len()).filter(|&test| is_wanted(&self.tests[test])).collect()
    }

    /// Whether the test has to run for `--coverage`, at risk or not.
    pub(crate) fn lacks_coverage(&self, test: usize) -> bool {
        self.coverage.as_ref().is_some_and(|coverage| coverage.is_missing(test))
    }

    pub(crate) fn key(&self, test: usize) -> TestKey {
        let test = &self.tests[test];
        self.suites[test.suite].launch.suite.test(&test.id)
    }

    pub(crate) fn total(&self) -> usize {
        self.tests.len() + self.cached_clean.iter().map(|cache| cache.tests).sum::<usize>()
    }

    pub(crate) fn no_tests() -> Error {
        Error::new(ErrorKind::NoTests, "no tests were found").with_hint(
            "check that the build itself runs some: that they match its naming rules, and that no flag skips them",
        )
    }

    fn add(&mut self, run: &Run<'_>, mut suite: Suite, jvms: &Jvms, emit: Emit<'_>) -> Result<()> {
        let unlisted = suite.unlisted_roots();
        if !unlisted.is_empty() {
            let place = match suite.launch.suite.module.as_str() {
                "." => String::new(),
                module => format!(" of {module}"),
            };
            let plural = if unlisted.len() == 1 { "" } else { "es" };
            emit(Event::step(format!("Finding the tests in {} class{plural}{place}", unlisted.len())));
            suite.discover(run, &unlisted, jvms)?;
        }
        let tests = suite.judge(self.suites.len(), &run.workspace.config);
        if suite.is_first_seen {
            let writer = run.store.writer()?;
            writer.introduce(&suite.launch.suite, tests.iter().map(|test| test.id.as_str()))?;
            writer.commit()?;
        }
        CleanSuiteCache::save_if_clean(run, &suite, &tests)?;
        self.tests.extend(tests);
        self.suites.push(suite);
        Ok(())
    }
}

/// A suite that needs a look, with what is known of it already.
struct Unread {
    launch: Launch,
    current: CurrentFingerprints,
    cache: Option<CleanSuiteCache>,
    records: Option<Records>,
}

/// Reads the suites on all cores, each with its own connection to the store.
fn read_all(run: &Run<'_>, suites: Vec<Unread>) -> Result<Vec<Suite>> {
    let (open, cancel) = (run.store.opener(), run.cancel);
    let read = |store: &mut Option<Store>, Unread { launch, current, cache, records }| {
        cancel.check()?;
        let records = match records {
            Some(records) => records,
            None => {
                let opened = store.take().map_or_else(&open, Ok)?;
                Records::read_unless_cached(store.insert(opened), &launch.suite, cache.as_ref())?
            }
        };
        Ok(Suite::new(records, launch, current))
    };
    suites.into_par_iter().map_init(|| None, read).collect()
}
