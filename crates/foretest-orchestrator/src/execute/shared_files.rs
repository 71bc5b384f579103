//! Finds the tests that read a file which another test has rewritten.
//!
//! The agent ties a reader to its writer only within one JVM. Across JVMs the reader depends on the
//! file's content, and that changes only once the writer has run.

use std::path::{Path, PathBuf};

use foretest_core::{Input, Result, Trace};
use foretest_select::FactSet;
use foretest_sys::folded_name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Tests};

/// Who read and wrote what in this run. Time is counted in tests that have started.
#[derive(Default)]
pub(super) struct SharedFiles {
    now: usize,
    started: FxHashMap<usize, usize>,
    /// By [`folded`] path, since two JVMs may spell one file in two ways.
    written: FxHashMap<String, usize>,
    read: Vec<(usize, Vec<PathBuf>)>,
    named: Tests,
}

impl SharedFiles {
    pub(super) fn start(&mut self, test: usize) {
        self.now += 1;
        self.started.insert(test, self.now);
    }

    pub(super) fn write(&mut self, path: &Path) {
        self.written.insert(folded(path), self.now);
    }

    pub(super) fn finish(&mut self, test: usize, trace: &Trace, root: &Path) {
        let in_project = trace.inputs.iter().filter_map(|(input, _)| match &**input {
            Input::File(name) => Some(root.join(name)),
            _ => None,
        });
        let files: Vec<_> = in_project.chain(trace.leftovers.iter().cloned()).collect();
        if !files.is_empty() {
            self.read.push((test, files));
        }
    }

    /// The tests that had started before a file that they read was written.
    fn early_readers(&self) -> impl Iterator<Item = usize> {
        let is_early = |(test, files): &&(usize, Vec<PathBuf>)| {
            let start = self.started.get(test).copied().unwrap_or_default();
            files.iter().any(|file| {
                self.written.get(&folded(file)).is_some_and(|&time| time >= start) && file.is_file()
            })
        };
        self.read.iter().filter(is_early).map(|&(test, _)| test)
    }

    /// The tests whose passes rest on a file's earlier content. Each is named once in a run, since a
    /// writer that runs again would keep its readers going for ever.
    pub(super) fn take_outdated_readers(&mut self, context: &Context<'_>, ended: &Tests) -> Result<Tests> {
        let mut readers = &self.clean_readers(context)? - ended;
        readers.extend(self.early_readers());
        readers.retain(|test| !self.named.contains(test));
        self.named.extend(&readers);
        Ok(readers)
    }

    /// The tests that were clean by the content that a rewritten file had when the run began.
    fn clean_readers(&self, context: &Context<'_>) -> Result<Tests> {
        if self.written.is_empty() {
            return Ok(Tests::new());
        }
        let root = &context.run.workspace.root;
        let was_written = |name: &str| self.written.contains_key(&folded(&root.join(name)));
        let mut readers = Tests::new();
        for (index, suite) in context.inventory.suites.iter().enumerate() {
            let rewritten: FxHashSet<Input> = suite.current.outdated_files(was_written);
            if rewritten.is_empty() {
                continue;
            }
            let clean = || {
                let tests = context.inventory.tests.iter().zip(0..);
                tests.filter(|(test, _)| test.suite == index && !test.is_at_risk()).filter_map(
                    |(test, place)| {
                        let record = test
                            .stored
                            .records
                            .iter()
                            .find(|record| record.facts.is_disjoint(&suite.stale))?;
                        Some((place, &*record.facts))
                    },
                )
            };
            let facts =
                context.run.store.facts(&clean().fold(FactSet::new(), |all, (_, facts)| all | facts))?;
            let outdated: FactSet =
                facts.iter().filter(|fact| rewritten.contains(&fact.input)).map(|fact| fact.id).collect();
            readers.extend(clean().filter(|(_, facts)| !facts.is_disjoint(&outdated)).map(|(test, _)| test));
        }
        Ok(readers)
    }
}

fn folded(path: &Path) -> String {
    folded_name(&path.components().collect::<PathBuf>().to_string_lossy())
}
