//! What a forecast needs to know beyond the [`Evidence`].

use crate::{Change, Evidence, Standing};

/// Why a test may fail, apart from the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Past {
    /// It passed, as it is now.
    Passed,
    /// It has no pass as it is now: it is new, or was edited.
    Untried,
    /// It failed when it last ran.
    Failed,
    /// Its failure is known, and does not count.
    Known,
}

/// More about the tests and changes of one [`Evidence`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Background {
    /// One for each test.
    pub pasts: Vec<Past>,
    /// For each change that is a static initialiser, the nodes of its class's methods. A test that
    /// calls one of those runs the initialiser, though a trace shows it only in the first such test.
    pub initialised_by: Vec<Vec<u32>>,
}

impl Background {
    /// What the evidence alone says.
    pub fn of(evidence: &Evidence) -> Self {
        let past = |standing| if standing == Standing::Urgent { Past::Untried } else { Past::Passed };
        Self {
            pasts: evidence.tests.iter().map(|test| past(test.standing)).collect(),
            initialised_by: vec![Vec::new(); evidence.changes.len()],
        }
    }
}

impl Change {
    /// Whether it is a class's static initialiser.
    pub fn is_initialiser(&self) -> bool {
        self.name.starts_with("<clinit>")
    }
}
