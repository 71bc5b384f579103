//! What the store holds on one suite. None of it depends on the build, so it can be read beside that.

use foretest_core::{Result, SuiteKey};
use foretest_select::FactSet;
use foretest_store::{Fact, Store, StoredSuite};

use super::CleanSuiteCache;

pub(crate) struct Records {
    pub(super) suite: SuiteKey,
    pub(super) stored: StoredSuite,
    /// The facts that have to be held against the current fingerprints.
    pub(super) facts: Vec<Fact>,
    /// The others, which are known to hold.
    pub(super) holding: FactSet,
}

impl Records {
    pub(crate) fn read(store: &Store, suite: &SuiteKey) -> Result<Self> {
        Self::read_unless_cached(store, suite, None)
    }

    /// Leaves out the facts that `cache` vouches for, unless another run has written to the suite since.
    pub(super) fn read_unless_cached(
        store: &Store,
        suite: &SuiteKey,
        cache: Option<&CleanSuiteCache>,
    ) -> Result<Self> {
        let stored = store.suite(suite)?;
        let cache = cache.filter(|cache| cache.revision == stored.revision);
        let holding = cache.map(|cache| &stored.facts - &cache.stale).unwrap_or_default();
        let facts = store.facts(&(&stored.facts - &holding))?;
        Ok(Self { suite: suite.clone(), stored, facts, holding })
    }
}
