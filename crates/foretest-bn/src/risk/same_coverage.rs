//! Tests at risk that call the very same methods, and so tend to pass and fail together.

use rustc_hash::FxHashMap;

use crate::{Candidate, Standing};

#[derive(Clone, Debug)]
pub(crate) struct SameCoverageGroups {
    /// For each test, the first of its group, under which the group is counted.
    first: Vec<usize>,
    counts: Vec<u32>,
    passes: Vec<u32>,
}

impl SameCoverageGroups {
    pub(crate) fn among(tests: &[Candidate]) -> Self {
        let mut seen: FxHashMap<Vec<u32>, usize> = FxHashMap::default();
        let first_of_group = |(index, test): (usize, &Candidate)| match test.standing == Standing::Clean
            || test.calls.is_empty()
        {
            true => index,
            false => *seen.entry(test.calls.iter().map(|&(node, _)| node).collect()).or_insert(index),
        };
        let first: Vec<usize> = tests.iter().enumerate().map(first_of_group).collect();
        let mut counts = vec![0; tests.len()];
        first.iter().for_each(|&first| counts[first] += 1);
        Self { first, counts, passes: vec![0; tests.len()] }
    }

    /// The size of a test's group.
    pub(crate) fn count(&self, test: usize) -> f64 {
        f64::from(self.counts[self.first[test]])
    }

    /// How many of them have passed.
    pub(super) fn passes(&self, test: usize) -> f64 {
        f64::from(self.passes[self.first[test]])
    }

    pub(super) fn note_pass(&mut self, test: usize) {
        self.passes[self.first[test]] += 1;
    }
}
