//! Which tests have to run before a test, for it to meet the shared state that the build gives it.
//!
//! A test meets that state if, for each piece that it reads, the last test to change it is the one that
//! the build runs last before it, and that test met the build's state too. A [`Stamp`] sums this up.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

/// A hash of the name of something that outlives a test, such as a static field.
pub type StateId = u64;

/// What one run of a test did with shared state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateUse {
    /// What it used as it found it.
    pub reads: Vec<StateId>,
    /// What it may have left changed. Unless it also read that, nothing is left of earlier changes.
    pub writes: Vec<StateId>,
    /// What it added to without looking at the rest, as one key of a map.
    pub adds: Vec<StateId>,
}

/// Stands for the tests, in order, that made the state which a test read. It is the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(pub u64);

impl Stamp {
    /// No earlier test had changed anything that the test read.
    pub const UNTOUCHED: Self = Self(0);

    fn of(versions: impl Iterator<Item = u64>) -> Self {
        Self(versions.collect::<BTreeSet<_>>().into_iter().fold(0, mix))
    }
}

/// The shared state of one JVM, as the tests so far have left it.
#[derive(Debug, Default)]
pub struct JvmState {
    versions: FxHashMap<StateId, u64>,
}

impl JvmState {
    /// Notes that the test with this hash of its name ran next, and says what state it met.
    pub fn run(&mut self, name: u64, uses: &StateUse) -> Stamp {
        let stamp = Stamp::of(uses.reads.iter().filter_map(|state| self.versions.get(state).copied()));
        for (state, is_addition) in uses.changes() {
            let version = self.versions.entry(state).or_default();
            *version = next_version(*version, is_addition, name, stamp);
        }
        stamp
    }
}

/// Every test in the build's order, with what is known of its use of shared state.
#[derive(Debug, Default)]
pub struct BuildOrder {
    tests: Vec<Entry>,
    /// By JVM and state: the tests that change it.
    changes: FxHashMap<(usize, StateId), BTreeMap<usize, Change>>,
    /// The versions in `changes` are up to date for the tests before this one.
    versioned: usize,
}

#[derive(Debug)]
struct Entry {
    name: u64,
    jvm: usize,
    uses: StateUse,
}

#[derive(Debug)]
struct Change {
    is_addition: bool,
    version: u64,
}

impl BuildOrder {
    /// Appends a test that is not known to use any state. Tests with one `jvm` share a JVM in the build.
    pub fn push(&mut self, name: u64, jvm: usize) -> usize {
        self.tests.push(Entry { name, jvm, uses: StateUse::default() });
        self.tests.len() - 1
    }

    /// What is known of the test.
    pub fn uses(&self, test: usize) -> &StateUse {
        &self.tests[test].uses
    }

    /// The number of its JVM in the build.
    pub fn jvm(&self, test: usize) -> usize {
        self.tests[test].jvm
    }

    /// The hash of its name.
    pub fn name(&self, test: usize) -> u64 {
        self.tests[test].name
    }

    /// Replaces what is known of the test.
    pub fn set_uses(&mut self, test: usize, uses: StateUse) {
        let entry = &mut self.tests[test];
        if entry.uses == uses {
            return;
        }
        for (state, _) in entry.uses.changes() {
            self.changes.entry((entry.jvm, state)).or_default().remove(&test);
        }
        for (state, is_addition) in uses.changes() {
            self.changes
                .entry((entry.jvm, state))
                .or_default()
                .insert(test, Change { is_addition, version: 0 });
        }
        entry.uses = uses;
        self.versioned = self.versioned.min(test);
    }

    /// The state that the build gives the test, if it reads these.
    pub fn stamp_for(&mut self, test: usize, reads: &[StateId]) -> Stamp {
        self.version_up_to(test);
        self.versioned_stamp(test, reads)
    }

    /// The state that the build gives the test.
    pub fn stamp(&mut self, test: usize) -> Stamp {
        self.version_up_to(test);
        self.versioned_stamp(test, &self.tests[test].uses.reads)
    }

    /// The tests and all that must run before them. `more_reads` gives what else a test may read.
    pub fn with_writers<'a>(
        &self,
        tests: impl IntoIterator<Item = usize>,
        more_reads: impl Fn(usize) -> &'a [StateId],
    ) -> BTreeSet<usize> {
        let mut found: BTreeSet<usize> = tests.into_iter().collect();
        let mut waiting = Vec::from_iter(found.iter().copied());
        let mut followed = FxHashSet::default();
        while let Some(test) = waiting.pop() {
            for &state in self.tests[test].uses.reads.iter().chain(more_reads(test)) {
                for (&writer, change) in self.changes_before(test, state) {
                    if !followed.insert((writer, state)) {
                        break;
                    }
                    if found.insert(writer) {
                        waiting.push(writer);
                    }
                    if !change.is_addition {
                        break;
                    }
                }
            }
        }
        found
    }

    /// The changes that the test finds in the build, each as the test that made it and the state.
    pub fn changes_read_by(&self, test: usize) -> Vec<(usize, StateId)> {
        let mut found = Vec::new();
        for &state in &self.tests[test].uses.reads {
            for (&writer, change) in self.changes_before(test, state) {
                found.push((writer, state));
                if !change.is_addition {
                    break;
                }
            }
        }
        found
    }

    /// Sorts batches of tests into sets that must keep their order in one JVM, since one changes what
    /// another uses. Each set holds indexes into `batches`. A batch that is in no set may run anywhere.
    pub fn tied_sets(&self, batches: &[&[usize]]) -> Vec<Vec<usize>> {
        let mut users: BTreeMap<(usize, StateId), [Vec<usize>; 2]> = BTreeMap::new();
        for (batch, tests) in batches.iter().enumerate() {
            for Entry { jvm, uses, .. } in tests.iter().map(|&test| &self.tests[test]) {
                // A test that writes the value which is there already is not seen to write, so its order matters too.
                for &state in uses.reads.iter().chain(&uses.writes) {
                    users.entry((*jvm, state)).or_default()[0].push(batch);
                }
                for (state, _) in uses.changes() {
                    users.entry((*jvm, state)).or_default()[1].push(batch);
                }
            }
        }
        let mut leaders: Vec<usize> = (0..batches.len()).collect();
        for [readers, writers] in users.values().filter(|[r, w]| !r.is_empty() && !w.is_empty()) {
            let first = leader(&mut leaders, readers[0]);
            for &batch in readers.iter().chain(writers) {
                let other = leader(&mut leaders, batch);
                leaders[other] = first;
            }
        }
        let mut sets: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for batch in 0..batches.len() {
            sets.entry(leader(&mut leaders, batch)).or_default().push(batch);
        }
        sets.into_values().filter(|set| set.len() > 1).collect()
    }

    /// The latest first.
    fn changes_before(&self, test: usize, state: StateId) -> impl Iterator<Item = (&usize, &Change)> {
        let changes = self.changes.get(&(self.tests[test].jvm, state));
        changes.into_iter().flat_map(move |changes| changes.range(..test).rev())
    }

    fn version_before(&self, test: usize, state: StateId) -> Option<u64> {
        self.changes_before(test, state).next().map(|(_, change)| change.version)
    }

    fn versioned_stamp(&self, test: usize, reads: &[StateId]) -> Stamp {
        Stamp::of(reads.iter().filter_map(|&state| self.version_before(test, state)))
    }

    fn version_up_to(&mut self, end: usize) {
        for test in self.versioned..end {
            let Entry { name, jvm, uses } = &self.tests[test];
            let stamp = self.versioned_stamp(test, &uses.reads);
            for (state, is_addition) in uses.changes() {
                let before = self.version_before(test, state).unwrap_or(0);
                let version = next_version(before, is_addition, *name, stamp);
                self.changes.entry((*jvm, state)).or_default().insert(test, Change { is_addition, version });
            }
        }
        self.versioned = self.versioned.max(end);
    }
}

impl StateUse {
    /// Each state that it changes, once, with whether it adds to it.
    fn changes(&self) -> impl Iterator<Item = (StateId, bool)> {
        let adds: BTreeSet<StateId> = self.adds.iter().copied().collect();
        let all: BTreeSet<StateId> = self.writes.iter().chain(&self.adds).copied().collect();
        all.into_iter().map(move |state| (state, adds.contains(&state)))
    }
}

fn next_version(before: u64, is_addition: bool, name: u64, stamp: Stamp) -> u64 {
    mix(mix(if is_addition { before } else { 0 }, name), stamp.0)
}

/// Stores hold what this gives, so it must never change. It is never 0.
fn mix(so_far: u64, next: u64) -> u64 {
    let product = u128::from(so_far ^ 0x9e37_79b9_7f4a_7c15) * u128::from(next ^ 0xd1b5_4a32_d192_ed03);
    ((product >> 64) as u64 ^ product as u64).max(1)
}

fn leader(leaders: &mut [usize], mut batch: usize) -> usize {
    while leaders[batch] != batch {
        leaders[batch] = leaders[leaders[batch]];
        batch = leaders[batch];
    }
    batch
}

#[cfg(test)]
mod tests;
