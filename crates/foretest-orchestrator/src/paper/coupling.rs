//! The coupling of every main class, by ckjm.

use std::collections::{BTreeMap, BTreeSet};

use foretest_core::{Event, Fingerprinter, Result};
use foretest_tools::ckjm::{self, Coupling};
use serde::{Deserialize, Serialize};

use super::program::Program;
use super::stored_measurement::StoredMeasurement;
use super::toolbox::{jars, with_tools};
use crate::Emit;
use crate::run::Run;

#[derive(Serialize, Deserialize)]
struct Couplings(BTreeMap<String, Coupling>);

impl StoredMeasurement for Couplings {
    const KIND: &str = "ckjm";
}

/// The coupling of each class that is a node of the network. ckjm runs once for a version.
pub(super) fn measure(
    run: &Run<'_>,
    program: &Program,
    emit: Emit<'_>,
) -> Result<BTreeMap<String, Coupling>> {
    let configured = &run.workspace.config.bn.ckjm_jars;
    let mut key = Fingerprinter::default();
    for jar in configured {
        key.add(jar.as_os_str().as_encoded_bytes());
    }
    let key = key.add_number(program.version.id().0).finish();
    if let Some(kept) = Couplings::load(run.store, key)? {
        return Ok(kept.0);
    }
    emit(Event::step("Measuring coupling with ckjm"));
    let mut class_path = jars(run, "bn.ckjm_jars", configured, ckjm::JARS)?;
    class_path.extend(
        run.build.launches.iter().flat_map(|launch| &launch.class_path).cloned().collect::<BTreeSet<_>>(),
    );
    let mut measured =
        Couplings(with_tools(run, |tools| ckjm::measure(tools, &class_path, &program.read_all()?))?);
    measured.0.retain(|class, _| program.holder(class) == class);
    let writer = run.store.writer()?;
    measured.save(&writer, key)?;
    writer.commit()?;
    Ok(measured.0)
}
