//! Tests that meet their changes only in state that other tests leave behind.
//!
//! State that a change spoils is only there once the tests that build it have run, so an heir waits
//! for every test that calls one of its changes.

use std::sync::Arc;

use crate::{Background, Candidate, Evidence, Standing};

#[derive(Clone, Debug)]
pub(crate) struct Heirs {
    roles: Arc<[Role]>,
    /// For each change, how many of the tests that call it have no place yet.
    callers_left: Vec<u32>,
}

/// Each holds indexes into the changes.
#[derive(Debug)]
enum Role {
    Calls(Vec<u32>),
    Inherits(Vec<u32>),
}

impl Heirs {
    pub(crate) fn among(evidence: &Evidence, background: &Background) -> Self {
        let mut callers_left = vec![0; evidence.changes.len()];
        let called = |test: &Candidate| -> Vec<u32> {
            let calls = |&change: &u32| test.calls_to(evidence.changes[change as usize].node) > 0;
            test.changes.iter().copied().filter(calls).collect()
        };
        let called: Vec<Vec<u32>> = evidence.tests.iter().map(called).collect();
        for &change in called.iter().flatten() {
            callers_left[change as usize] += 1;
        }
        let role = |(test, called): (&Candidate, Vec<u32>)| {
            let is_inherited = |&change: &u32| {
                let initialised_by = &background.initialised_by[change as usize];
                callers_left[change as usize] > 0
                    && initialised_by.iter().all(|&node| test.calls_to(node) == 0)
            };
            if called.is_empty()
                && test.standing == Standing::Pending
                && test.changes.iter().all(is_inherited)
            {
                Role::Inherits(test.changes.clone())
            } else {
                Role::Calls(called)
            }
        };
        Self { roles: evidence.tests.iter().zip(called).map(role).collect(), callers_left }
    }

    /// Each test may be placed once.
    pub(crate) fn note_placed(&mut self, test: usize) {
        if let Role::Calls(changes) = &self.roles[test] {
            for &change in changes {
                self.callers_left[change as usize] -= 1;
            }
        }
    }

    pub(crate) fn waits(&self, test: usize) -> bool {
        match &self.roles[test] {
            Role::Inherits(changes) => changes.iter().any(|&change| self.callers_left[change as usize] > 0),
            Role::Calls(_) => false,
        }
    }
}
