//! Takes in what the tests of a run covered, and writes the merged files.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use foretest_core::{Event, Result};
use foretest_store::ClassCoverage;
use foretest_sys::relative_name;
use foretest_tools::exec_file;
use foretest_tools::probe_log;
use rustc_hash::{FxHashMap, FxHashSet};

use super::log_folder;
use super::merged::Merged;
use super::shared_work::{Covering, Rerun, SharedWork};
use super::stored::{MeasuredSuite, StoredCoverage};
use crate::Emit;
use crate::execute::Execution;
use crate::inventory::Inventory;
use crate::run::Run;

pub(super) type ByTest = FxHashMap<usize, Vec<ClassCoverage>>;

pub(crate) struct Measurement<'a> {
    pub(super) run: Run<'a>,
    pub(super) inventory: &'a Inventory,
    stored: &'a StoredCoverage,
    fresh: ByTest,
    began: i64,
}

impl<'a> Measurement<'a> {
    /// Must come before any test runs.
    pub(crate) fn begin(run: Run<'a>, inventory: &'a Inventory, stored: &'a StoredCoverage) -> Result<Self> {
        for suite in &stored.suites {
            let names: String = suite.contents.keys().map(|class| format!("{class}\n")).collect();
            let folder = log_folder(&run, &inventory.suites[suite.index].launch);
            fs_err::write(folder.join(probe_log::CLASS_LIST), names)?;
        }
        Ok(Self { run, inventory, stored, fresh: ByTest::default(), began: now() })
    }

    /// Stores the coverage of the tests that have run, after running any that must run together.
    pub(crate) fn complete(&mut self, execution: &mut Execution<'_>) -> Result<()> {
        let ended = tests_of(execution.ended());
        for suite in &self.stored.suites {
            let measured = self.read_logs(suite, &ended)?;
            self.keep(measured)?;
            let Some(tests) = self.all_of(suite) else { continue };
            let rerun = SharedWork::of(&tests).rerun_since(&suite.before);
            if rerun.tests.is_empty() || self.run_together(suite, &rerun, execution)? {
                self.keep_total(suite)?;
            }
        }
        Ok(())
    }

    /// Suites that share a file are merged in it.
    pub(crate) fn write_files(&self, emit: Emit<'_>) -> Result<()> {
        let mut files: BTreeMap<&Path, Merged> = BTreeMap::new();
        let mut unknown = 0;
        for suite in self.stored.suites.iter().filter(|suite| !suite.tests.is_empty()) {
            let merged = files.entry(&suite.file).or_default();
            for &test in &suite.tests {
                match self.of(test) {
                    Some(classes) => merged.add(classes),
                    None => unknown += 1,
                }
            }
        }
        for (file, merged) in &files {
            fs_err::create_dir_all(file.parent().unwrap_or(file))?;
            fs_err::write(file, exec_file::encode(self.began, now(), &merged.probes()))?;
        }
        let Some(first) = files.keys().next() else { return Ok(()) };
        let mut places = relative_name(&self.run.workspace.root, first);
        if files.len() > 1 {
            places = format!("{} files, such as {places}", files.len());
        }
        emit(Event::notice(match unknown {
            0 => format!("Wrote the coverage of every test to {places}."),
            _ => format!(
                "Wrote incomplete coverage to {places}: {unknown} of the tests did not run, or could not be measured. \
                 `foretest run --coverage` with no filter completes it, after importing any other shards."
            ),
        }));
        Ok(())
    }

    fn of(&self, test: usize) -> Option<&[ClassCoverage]> {
        self.fresh.get(&test).or_else(|| self.stored.by_test.get(&test)).map(Vec::as_slice)
    }

    /// `None` unless every test of the suite has its coverage.
    fn all_of(&self, suite: &MeasuredSuite) -> Option<Vec<Covering<'_>>> {
        let covering = |&test: &usize| {
            let (id, is_fresh) = (&self.inventory.tests[test].id, self.fresh.contains_key(&test));
            Some(Covering { test, id, classes: self.of(test)?, is_fresh })
        };
        suite.tests.iter().map(covering).collect()
    }

    /// Returns whether they all ran.
    fn run_together(
        &mut self,
        suite: &MeasuredSuite,
        rerun: &Rerun,
        execution: &mut Execution<'_>,
    ) -> Result<bool> {
        let (tests, ended_before) = (Vec::from_iter(rerun.tests.iter().copied()), execution.ended().len());
        let class = rerun.classes.first().map(|class| class.replace('/', ".")).unwrap_or_default();
        let reason =
            format!("Measuring together the tests that share work done once in a JVM, such as in {class}");
        execution.run_together(suite.index, &tests, reason)?;
        let mut measured = self.read_logs(suite, &tests_of(&execution.ended()[ended_before..]))?;
        if !tests.iter().all(|test| measured.contains_key(test)) {
            return Ok(false);
        }
        // The tests that share the other classes did not all run, so for those this only adds.
        for (&test, classes) in &mut measured {
            let others =
                self.of(test).into_iter().flatten().filter(|class| !rerun.classes.contains(&class.class));
            *classes = Merged::of(others.chain(&*classes)).classes().cloned().collect();
        }
        self.keep(measured)?;
        Ok(true)
    }

    fn keep(&mut self, measured: ByTest) -> Result<()> {
        let writer = self.run.store.writer()?;
        for (&test, classes) in &measured {
            writer.cover_test(&self.inventory.key(test), self.began, classes)?;
        }
        self.fresh.extend(measured);
        writer.commit()
    }

    fn keep_total(&self, suite: &MeasuredSuite) -> Result<()> {
        let total = SharedWork::of(&self.all_of(suite).unwrap_or_default()).total();
        if total.iter().eq(suite.before.classes()) {
            return Ok(());
        }
        let writer = self.run.store.writer()?;
        writer.cover_suite(&self.inventory.suites[suite.index].launch.suite, &total)?;
        writer.commit()
    }
}

fn tests_of(ended: &[(usize, bool)]) -> FxHashSet<usize> {
    ended.iter().map(|&(test, _)| test).collect()
}

fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64)
}
