//! All that an order may know before the run. No value from the run itself has a place here.

use std::collections::{BTreeMap, BTreeSet};

use foretest_bn::{Background, Calls, Candidate, Change, Evidence, Past, Ranker, RiskModel, Standing};

use super::file::{Class, Method};
use super::history::History;

/// How often one method was entered right after another.
pub(super) type Pairs = Vec<([u32; 2], u32)>;

/// The code, and the tests as they last ran.
#[derive(Debug)]
pub(super) struct Suite {
    pub(super) classes: Vec<Class>,
    pub(super) methods: Vec<Method>,
    pub(super) tests: Vec<KnownTest>,
}

#[derive(Debug)]
pub(super) struct KnownTest {
    pub(super) class: String,
    pub(super) name: String,
    /// `None` for a new test.
    pub(super) last_run: Option<LastRun>,
    pub(super) pairs: Pairs,
    /// The methods that it depends on without calling them.
    pub(super) inherits: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct LastRun {
    pub(super) failed: bool,
    pub(super) seconds: f64,
    pub(super) calls: Calls,
}

impl KnownTest {
    pub(super) fn calls(&self) -> &[(u32, u32)] {
        self.last_run.as_ref().map_or(&[], |run| &run.calls)
    }
}

impl Suite {
    pub(super) fn class_of(&self, method: u32) -> usize {
        self.methods[method as usize].class as usize
    }

    /// A name that holds from one file to the next.
    pub(super) fn method_key(&self, method: u32) -> String {
        format!("{}.{}", self.classes[self.class_of(method)].name, self.methods[method as usize].name)
    }
}

pub(super) struct PreRunFeatures<'a> {
    pub(super) name: &'a str,
    pub(super) suite: &'a Suite,
    pub(super) evidence: Evidence,
    pub(super) background: Background,
    /// The changed methods, sorted.
    pub(super) changed: Vec<u32>,
    failing_pairs: Vec<Pairs>,
}

impl<'a> PreRunFeatures<'a> {
    pub(super) fn new(name: &'a str, suite: &'a Suite, changed: &[u32], history: History) -> Self {
        // Sorted, so that a file's way of listing the changes cannot hint at the faulty one.
        let changed: Vec<u32> = changed.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
        let change = |&node: &u32| {
            let method = &suite.methods[node as usize];
            let class = suite.classes[method.class as usize].name.clone();
            Change { node, class, name: method.name.clone(), instructions: Some(method.instructions) }
        };
        let reach = reach(suite, &changed);
        let candidate = |(test, &times_failed): (&KnownTest, &u32)| {
            let reached = test.calls().iter().flat_map(|&(method, _)| &reach[method as usize]);
            let inherited = test.inherits.iter().filter_map(|method| changed.binary_search(method).ok());
            let changes = reached.copied().chain(inherited.map(|change| change as u32));
            let changes: Vec<u32> = changes.collect::<BTreeSet<_>>().into_iter().collect();
            let standing = match &test.last_run {
                None => Standing::Urgent,
                Some(_) if changes.is_empty() => Standing::Clean,
                Some(_) => Standing::Pending,
            };
            let seconds = test.last_run.as_ref().map_or(0.0, |run| run.seconds);
            let (class, name) = (test.class.clone(), test.name.clone());
            Candidate { class, name, seconds, standing, times_failed, calls: test.calls().to_vec(), changes }
        };
        let evidence = Evidence {
            changes: changed.iter().map(change).collect(),
            tests: suite.tests.iter().zip(&history.times_failed).map(candidate).collect(),
            failures: history.calls,
        };
        Self {
            name,
            suite,
            background: background(suite, &evidence),
            evidence,
            changed,
            failing_pairs: history.pairs,
        }
    }

    /// The evidence with pairs of calls in the place of calls.
    pub(super) fn evidence_of_pairs(&self) -> Evidence {
        let mut nodes = BTreeMap::new();
        for &(pair, _) in self.failing_pairs.iter().flatten() {
            nodes.insert(pair, 0);
        }
        nodes.values_mut().zip(0..).for_each(|(node, number)| *node = number);
        let as_calls = |pairs: &Pairs| {
            pairs.iter().filter_map(|(pair, count)| Some((*nodes.get(pair)?, *count))).collect()
        };
        let candidate = |(test, candidate): (&KnownTest, &Candidate)| Candidate {
            standing: candidate.standing,
            calls: as_calls(&test.pairs),
            ..Candidate::default()
        };
        let tests = self.suite.tests.iter().zip(&self.evidence.tests).map(candidate).collect();
        Evidence { changes: Vec::new(), tests, failures: self.failing_pairs.iter().map(as_calls).collect() }
    }

    /// The same tests at risk, as if all that changed were in one jar.
    pub(super) fn hide_the_changes(&mut self) {
        self.evidence.changes = vec![Change { node: u32::MAX, ..Change::default() }];
        self.background.initialised_by = vec![Vec::new()];
        for test in self.evidence.tests.iter_mut().filter(|test| !test.changes.is_empty()) {
            test.changes = vec![0];
        }
    }

    pub(super) fn risk_network(&self) -> Ranker {
        Ranker::risk_against(&self.evidence, &self.background, &RiskModel::TUNED)
    }

    pub(super) fn known_failures(&self) -> Vec<usize> {
        let pasts = &self.background.pasts;
        (0..pasts.len()).filter(|&test| pasts[test] == Past::Known).collect()
    }
}

fn background(suite: &Suite, evidence: &Evidence) -> Background {
    let mut background = Background::of(evidence);
    // A test that was failing already is a known failure: its result says nothing about the change.
    for (past, test) in background.pasts.iter_mut().zip(&suite.tests) {
        if test.last_run.as_ref().is_some_and(|run| run.failed) {
            *past = Past::Known;
        }
    }
    for (methods, change) in background.initialised_by.iter_mut().zip(&evidence.changes) {
        if change.is_initialiser() {
            let is_classmate = |&method: &u32| suite.class_of(method) == suite.class_of(change.node);
            methods.extend((0..suite.methods.len() as u32).filter(is_classmate));
        }
    }
    background
}

/// For each method, the changes that a call to it depends on.
///
/// A trace shows an initialiser only in the first test to need it, and an added method in none. As
/// with foretest's own records, either reaches every test that uses the class.
fn reach(suite: &Suite, changed: &[u32]) -> Vec<Vec<u32>> {
    let mut by_method = vec![Vec::new(); suite.methods.len()];
    let mut by_class = vec![Vec::new(); suite.classes.len()];
    for (&index, change) in changed.iter().zip(0..) {
        let method = &suite.methods[index as usize];
        match method.added || method.name.starts_with("<clinit>") {
            true => by_class[method.class as usize].push(change),
            false => by_method[index as usize].push(change),
        }
    }
    for (changes, method) in by_method.iter_mut().zip(&suite.methods) {
        changes.extend(&by_class[method.class as usize]);
    }
    by_method
}
