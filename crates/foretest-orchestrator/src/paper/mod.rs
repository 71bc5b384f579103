//! The two papers' own tools: javap, ckjm and JaCoCo for `bn`, and Daikon's Chicory for `sbrm`.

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

use foretest_core::{Error, Result};
use foretest_java::Launch;

pub(crate) use coverage::without_jacoco;
pub(crate) use ranking::ClassRanking;

use crate::config::Strategy;
use crate::inventory::Inventory;
use crate::run::Run;
use crate::{Emit, Selection};

/// The launches that the strategy needs. A mistake in what it was given is refused before any test runs.
pub(crate) fn launches(run: &Run<'_>, selection: &Selection, will_run: bool) -> Result<Vec<Launch>> {
    match selection.strategy_under(&run.workspace.config) {
        Strategy::Bn if will_run => return coverage::add_jacoco(run),
        Strategy::Bn => {}
        _ if selection.previous.is_some() => {
            return Err(Error::usage("only the bn strategy compares with a previous version")
                .with_hint("add --strategy bn; the others compare each test with its own last pass"));
        }
        Strategy::Sbrm => _ = chicory::daikon_jar(run.workspace)?,
        Strategy::Risk | Strategy::History => {}
    }
    Ok(run.build.launches.clone())
}

/// Keeps what the tools measure of the tests that `ended`, each given with whether it failed.
pub(crate) fn record(
    run: &Run<'_>,
    inventory: &Inventory,
    strategy: Strategy,
    ended: &[(usize, bool)],
    emit: Emit<'_>,
) -> Result<()> {
    coverage::record(run, inventory, ended, emit)?;
    if strategy == Strategy::Sbrm {
        chicory::trace(run, inventory, ended, emit)?;
    }
    Ok(())
}
