//! The two papers' own tools: javap, ckjm and JaCoCo for `bn`, and Daikon's Chicory for `sbrm`.
//!
//! [`PaperTools`] is the only way in, and an ordinary run has none.

mod change;
mod chicory;
mod coupling;
mod coverage;
mod previous;
mod program;
mod ranking;
mod stored_measurement;
mod test_class;
mod toolbox;

use std::path::PathBuf;

use foretest_core::{Error, Result};
use foretest_java::Launch;

pub(crate) use ranking::ClassRanking;

use crate::config::Strategy;
use crate::inventory::Inventory;
use crate::run::Run;
use crate::{Emit, Selection};
use program::Version;

/// What the papers' tools have to do in one run.
pub(crate) enum PaperTools {
    /// Measures coverage, coupling and change for `bn`, against the folder of a previous version if there is one.
    BayesianNetwork { previous: Option<PathBuf> },
    /// Traces calls for `sbrm` with the Chicory in this jar.
    Chicory { daikon_jar: PathBuf },
    /// An earlier run used `bn`, which needs to know the version that each test class last passed on.
    VersionsOnly,
}

impl PaperTools {
    /// `None` for an ordinary run. A mistake in what a tool was given is refused here, before any test runs.
    pub(crate) fn needed_by(run: &Run<'_>, selection: &Selection) -> Result<Option<Self>> {
        let strategy = selection.strategy_under(&run.workspace.config);
        if strategy == Strategy::Bn {
            return Ok(Some(Self::BayesianNetwork { previous: selection.previous.clone() }));
        }
        if selection.previous.is_some() {
            return Err(Error::usage("only the bn strategy compares with a previous version")
                .with_hint("add --strategy bn; the others compare each test with its own last pass"));
        }
        if strategy == Strategy::Sbrm
            && let Some(daikon_jar) = chicory::daikon_jar(run.workspace)?
        {
            return Ok(Some(Self::Chicory { daikon_jar }));
        }
        Ok(Version::any_is_stored(run.store)?.then_some(Self::VersionsOnly))
    }

    /// The build's launches, with the agent that measures the tests.
    pub(crate) fn launches(&self, run: &Run<'_>) -> Result<Vec<Launch>> {
        match self {
            Self::BayesianNetwork { .. } => coverage::add_jacoco(run),
            Self::Chicory { .. } | Self::VersionsOnly => Ok(run.build.launches.clone()),
        }
    }

    /// The network of test classes, under `bn`.
    pub(crate) fn rank_classes(
        &self,
        run: &Run<'_>,
        inventory: &Inventory,
        emit: Emit<'_>,
    ) -> Result<Option<ClassRanking>> {
        let Self::BayesianNetwork { previous } = self else { return Ok(None) };
        ClassRanking::measure(run, inventory, previous.as_deref(), emit).map(Some)
    }

    /// Stores what the tools measure of the tests that `ended`, each given with whether it failed.
    pub(crate) fn record(
        &self,
        run: &Run<'_>,
        inventory: &Inventory,
        ended: &[(usize, bool)],
        emit: Emit<'_>,
    ) -> Result<()> {
        if ended.is_empty() {
            return Ok(());
        }
        coverage::record(run, inventory, ended, emit)?;
        if let Self::Chicory { daikon_jar } = self {
            chicory::trace(run, daikon_jar, inventory, ended, emit)?;
        }
        Ok(())
    }
}
