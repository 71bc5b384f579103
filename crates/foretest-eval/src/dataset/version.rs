//! One file, taken apart into what was known before its run and what the run showed.

use foretest_bn::Calls;

use super::file::{Changed, File, Mutant, OutcomeInFile};
use super::history::Failure;
use super::outcomes::{Ending, Outcomes};
use super::pre_run_features::{KnownTest, LastRun, Suite};

#[derive(Debug)]
pub(super) struct Version {
    pub(super) name: String,
    pub(super) project: String,
    pub(super) bug: i64,
    sequence: Option<f64>,
    pub(super) suite: Suite,
    pub(super) changed: Changed,
    pub(super) outcomes: Outcomes,
    /// What later versions remember of this one.
    pub(super) failures: Vec<Failure>,
    pub(super) mutants: Vec<Mutant>,
    pub(super) alone: Vec<AloneRun>,
}

/// A test run by itself on the buggy version, as the similarity paper runs them.
#[derive(Debug)]
pub(super) struct AloneRun {
    pub(super) test: usize,
    pub(super) finds_bug: bool,
    pub(super) calls: Calls,
}

impl Version {
    pub(super) fn new(name: String, file: File) -> Self {
        let mut suite = Suite { classes: file.classes, methods: file.methods, tests: Vec::new() };
        let (mut endings, mut failures, mut alone) = (Vec::new(), Vec::new(), Vec::new());
        for (index, test) in file.tests.into_iter().enumerate() {
            let failed = test.outcome == OutcomeInFile::Fail;
            let finds_bug = failed && !test.noise;
            endings.push(Ending { seconds: test.seconds, failed, finds_bug: finds_bug && file.reproduced });
            alone.extend(test.alone.map(|run| AloneRun { test: index, finds_bug, calls: calls(&run.calls) }));
            let last_run = test.before.map(|before| LastRun {
                failed: before.outcome == OutcomeInFile::Fail,
                seconds: before.seconds,
                calls: calls(before.calls.as_ref().unwrap_or(&test.calls)),
            });
            let pairs =
                test.pairs.chunks(3).map(|pair| ([pair[0] as u32, pair[1] as u32], count(pair[2]))).collect();
            suite.tests.push(KnownTest {
                class: test.class,
                name: test.name,
                last_run,
                pairs,
                inherits: test.inherits,
            });
            if finds_bug {
                failures.push(Failure::new(&suite, index, &calls(&test.calls)));
            }
        }
        Self {
            name,
            project: file.project,
            bug: file.bug,
            sequence: file.sequence,
            suite,
            changed: file.changed,
            outcomes: Outcomes::new(endings),
            failures,
            mutants: file.mutants,
            alone,
        }
    }

    /// Files of which only one has a `sequence` cannot be compared, so neither learns from the other.
    pub(super) fn is_older_than(&self, other: &Self) -> bool {
        self.project == other.project
            && match (self.sequence, other.sequence) {
                (Some(own), Some(others)) => own < others,
                (None, None) => self.bug > other.bug,
                _ => false,
            }
    }
}

fn calls(flat: &[u64]) -> Calls {
    flat.chunks(2).map(|call| (call[0] as u32, count(call[1]))).collect()
}

fn count(count: u64) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}
