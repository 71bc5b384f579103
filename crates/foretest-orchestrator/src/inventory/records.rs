//! What the store holds on one suite. None of it depends on the build, so it can be read beside that.

use foretest_core::{Result, SuiteKey};
use foretest_select::FactSet;
use foretest_store::{Fact, Store, StoredSuite};

use super::Settled;

pub(crate) struct Records {
    pub(super) suite: SuiteKey,
    pub(super) stored: StoredSuite,
    /// The facts that have to be held against today's fingerprints.
    pub(super) facts: Vec<Fact>,
    /// The others, which are known to hold.
    pub(super) holding: FactSet,
}

impl Records {
    pub(crate) fn read(store: &Store, suite: &SuiteKey) -> Result<Self> {
        Self::read_unless_settled(store, suite, None)
    }

    /// Leaves out the facts that `settled` vouches for, unless another run has written to the suite since.
    pub(super) fn read_unless_settled(
        store: &Store,
        suite: &SuiteKey,
        settled: Option<&Settled>,
    ) -> Result<Self> {
        let stored = store.suite(suite)?;
        let settled = settled.filter(|settled| settled.revision == stored.revision);
        let holding = settled.map(|settled| &stored.facts - &settled.stale).unwrap_or_default();
        let facts = store.facts(&(&stored.facts - &holding))?;
        Ok(Self { suite: suite.clone(), stored, facts, holding })
    }
}
