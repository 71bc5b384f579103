//! Past failures, carried from one version of a project to a later one by name.

use std::collections::HashMap;

use foretest_bn::Calls;

use super::pre_run_features::{Pairs, Suite};

/// One failure of one test, with its trace.
#[derive(Debug)]
pub(super) struct Failure {
    test: (String, String),
    calls: Vec<(String, u32)>,
    pairs: Vec<([String; 2], u32)>,
}

impl Failure {
    pub(super) fn new(suite: &Suite, test: usize, calls: &[(u32, u32)]) -> Self {
        let test = &suite.tests[test];
        let key = |method| suite.method_key(method);
        Self {
            test: (test.class.clone(), test.name.clone()),
            calls: calls.iter().map(|&(method, count)| (key(method), count)).collect(),
            pairs: test.pairs.iter().map(|&(pair, count)| (pair.map(key), count)).collect(),
        }
    }
}

/// Past failures in one suite's own indexes.
#[derive(Debug)]
pub(super) struct History {
    pub(super) times_failed: Vec<u32>,
    pub(super) calls: Vec<Calls>,
    pub(super) pairs: Vec<Pairs>,
}

impl History {
    /// Methods that the suite no longer has are dropped.
    pub(super) fn of<'a>(suite: &Suite, failures: impl IntoIterator<Item = &'a Failure>) -> Self {
        let methods: HashMap<String, u32> =
            (0..suite.methods.len() as u32).map(|method| (suite.method_key(method), method)).collect();
        let index = |key: &String| methods.get(key).copied();
        let mut counts: HashMap<(&str, &str), u32> = HashMap::new();
        let (mut calls, mut pairs) = (Vec::new(), Vec::new());
        for failure in failures {
            *counts.entry((&failure.test.0, &failure.test.1)).or_default() += 1;
            calls.push(sorted(failure.calls.iter().filter_map(|(key, count)| Some((index(key)?, *count)))));
            pairs.push(sorted(
                failure.pairs.iter().filter_map(|([a, b], count)| Some(([index(a)?, index(b)?], *count))),
            ));
        }
        let times_failed =
            suite.tests.iter().map(|test| counts.get(&(&test.class, &test.name)).copied().unwrap_or(0));
        Self { times_failed: times_failed.collect(), calls, pairs }
    }

    /// Failures of the suite's own tests, each with the trace of its last run.
    pub(super) fn within(suite: &Suite, failed: impl IntoIterator<Item = usize>) -> Self {
        let mut history =
            Self { times_failed: vec![0; suite.tests.len()], calls: Vec::new(), pairs: Vec::new() };
        for test in failed {
            history.times_failed[test] += 1;
            history.calls.push(suite.tests[test].calls().to_vec());
            history.pairs.push(suite.tests[test].pairs.clone());
        }
        history
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}
