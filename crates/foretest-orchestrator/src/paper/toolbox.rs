//! Finds the papers' tools: at a path from the configuration, or through the project's build tool.

use std::path::{Path, PathBuf};

use foretest_core::{Error, Result};
use foretest_java::Jdk;
use foretest_sys::{private_temp_dir, run_to_end};
use foretest_tools::Tools;

use crate::Workspace;
use crate::run::Run;

/// The newest JDK that runs tests, since an older one may not read every class.
pub(super) fn jdk(run: &Run<'_>) -> Result<Jdk> {
    let newest = run.build.launches.iter().max_by_key(|launch| launch.java_version);
    newest.and_then(|launch| Jdk::of(&launch.java).ok()).map_or_else(Jdk::find, Ok)
}

/// Calls `work` with the JDK's programs and a folder for their files.
pub(super) fn with_tools<T>(run: &Run<'_>, work: impl FnOnce(&Tools<'_>) -> Result<T>) -> Result<T> {
    let (jdk, cancel) = (jdk(run)?, run.cancel);
    let scratch = private_temp_dir(&run.workspace.work_dir(), "tools-")?;
    let javap = match &run.workspace.config.bn.javap {
        Some(path) => configured(run.workspace, "bn.javap", path)?,
        None => jdk.tool("javap"),
    };
    let run = |command: &duct::Expression| run_to_end(command, cancel);
    work(&Tools { java: jdk.tool("java"), javap, scratch: scratch.path().to_owned(), run: &run })
}

/// The `paths` that the configuration has under `key`, or else the jars at these coordinates.
pub(super) fn jars(
    run: &Run<'_>,
    key: &str,
    paths: &[PathBuf],
    coordinates: &[&str],
) -> Result<Vec<PathBuf>> {
    if !paths.is_empty() {
        return paths.iter().map(|path| configured(run.workspace, key, path)).collect();
    }
    run.builder.fetch(coordinates, false, run.cancel).map_err(|error| {
        error.with_hint(format!(
            "let the build tool download it once, or name a copy as {key} in pipeline.toml"
        ))
    })
}

pub(super) fn configured(workspace: &Workspace, key: &str, path: &Path) -> Result<PathBuf> {
    let path = workspace.root.join(path);
    if !path.is_file() {
        return Err(Error::usage(format!("{key} names {}, and there is no such file", path.display()))
            .with_hint("correct the path in pipeline.toml; a relative one starts at the project's root"));
    }
    Ok(path)
}
