//! The stored coverage that still holds.

use std::path::PathBuf;

use foretest_core::{Fingerprint, Result};
use foretest_store::ClassCoverage;
use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage_file;
use super::merged::Merged;
use crate::inventory::Inventory;
use crate::run::Run;

/// Every index here is one into the inventory's suites or tests.
#[derive(Default)]
pub(crate) struct StoredCoverage {
    pub(super) suites: Vec<MeasuredSuite>,
    pub(super) by_test: FxHashMap<usize, Vec<ClassCoverage>>,
    missing: FxHashSet<usize>,
}

/// A suite that the build measures.
pub(super) struct MeasuredSuite {
    pub(super) index: usize,
    pub(super) file: PathBuf,
    pub(super) tests: Vec<usize>,
    /// Today's class files.
    pub(super) contents: FxHashMap<String, Fingerprint>,
    /// What its tests covered together before this run.
    pub(super) before: Merged,
}

impl StoredCoverage {
    /// A measurement holds while the test's record does, and each class in it has the same bytes.
    pub(crate) fn load(run: &Run<'_>, inventory: &Inventory) -> Result<Self> {
        let mut kept = Self::default();
        for (index, suite) in inventory.suites.iter().enumerate() {
            let Some(file) = coverage_file(run, &suite.launch) else { continue };
            let tests: Vec<usize> =
                (0..inventory.tests.len()).filter(|&test| inventory.tests[test].suite == index).collect();
            let places: FxHashMap<&str, usize> =
                tests.iter().map(|&test| (inventory.tests[test].id.as_str(), test)).collect();
            let mut contents = FxHashMap::default();
            for (class, content) in suite.current.class_files() {
                contents.entry(class.to_owned()).or_insert(content);
            }
            let total = run.store.suite_coverage(&suite.launch.suite)?;
            let mut before = Merged::of(total.iter().flatten());
            let is_current = |class: &ClassCoverage| contents.get(&class.class) == Some(&class.content);
            run.store.each_coverage(&suite.launch.suite, |stored| {
                // Shards that were never merged leave no total.
                if total.is_none() {
                    before.add(stored.classes.iter().filter(|class| is_current(class)));
                }
                if let Some(&test) = places.get(stored.test.as_str())
                    && !inventory.tests[test].standing.is_pending()
                    && stored.facts.is_disjoint(&suite.stale)
                    && stored.classes.iter().all(is_current)
                {
                    kept.by_test.entry(test).or_insert(stored.classes);
                }
            })?;
            kept.missing.extend(tests.iter().filter(|test| !kept.by_test.contains_key(test)));
            kept.suites.push(MeasuredSuite { index, file, tests, contents, before });
        }
        Ok(kept)
    }

    /// Whether the test has to run for its coverage to be known.
    pub(crate) fn is_missing(&self, test: usize) -> bool {
        self.missing.contains(&test)
    }
}
