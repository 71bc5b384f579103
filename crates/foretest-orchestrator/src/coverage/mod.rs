//! `run --coverage`: JaCoCo's file for the whole suite, from what each test covered when it last ran.

mod attribution;
mod logs;
mod measurement;
mod merged;
mod shared_work;
mod stored;

use std::path::{Path, PathBuf};

use foretest_core::{Error, Event, Result};
use foretest_java::{JavaPart, Jdk, Launch};
use foretest_sys::create_private_dir;
use foretest_tools::probe_log;

pub(crate) use measurement::Measurement;
pub(crate) use stored::StoredCoverage;

use crate::config::Strategy;
use crate::run::Run;
use crate::{Emit, Selection};

/// Adds the agent that logs the probes to each launch that has the build's own JaCoCo agent.
pub(crate) fn add_probe_log(run: &Run<'_>, selection: &Selection, launches: &mut [Launch]) -> Result<()> {
    if selection.strategy_under(&run.workspace.config) == Strategy::Bn {
        return Err(Error::usage(
            "--coverage does not go with the bn strategy, which runs JaCoCo for itself",
        )
        .with_hint("add --strategy risk"));
    }
    if launches.iter().all(|launch| coverage_file(run, launch).is_none()) {
        return Err(Error::usage("--coverage needs JaCoCo's agent, and the build gives it to no suite").with_hint(
            "add jacoco:prepare-agent or Gradle's jacoco plugin, or name the profile that has it, as in `-- -Pcoverage`",
        ));
    }
    for launch in launches.iter_mut().filter(|launch| coverage_file(run, launch).is_some()) {
        let folder = log_folder(run, launch);
        if folder.exists() {
            fs_err::remove_dir_all(&folder)?;
        }
        create_private_dir(&folder)?;
        let jdk = Jdk::of(&launch.java).or_else(|_| Jdk::find())?;
        let part = JavaPart { name: "probes", files: &[probe_log::AGENT_SOURCE] };
        let jar = part.jar(&jdk, &[], &probe_log::AGENT_MANIFEST)?;
        launch.jvm_args.extend(foretest_java::probe_log_args(&jar, &folder));
    }
    Ok(())
}

/// A gate with no data passes in silence, and one with old data judges old code.
pub(crate) fn warn_of_gate(run: &Run<'_>, emit: Emit<'_>) {
    if run.build.launches.iter().any(|launch| run.builder.suite_rules(&launch.suite).has_coverage_gate) {
        emit(Event::notice(
            "The build has a coverage gate, and this run writes no coverage for it. Use `foretest run --coverage` before the gate.",
        ));
    }
}

fn coverage_file(run: &Run<'_>, launch: &Launch) -> Option<PathBuf> {
    run.builder.suite_rules(&launch.suite).coverage_file
}

fn log_folder(run: &Run<'_>, launch: &Launch) -> PathBuf {
    run.workspace.cache_file("probes", &Path::new(&launch.suite.module).join(&launch.suite.execution))
}
