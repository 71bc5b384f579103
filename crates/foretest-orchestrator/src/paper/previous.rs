//! The previous version that the user names, in place of the one that each test last passed on.

use std::path::Path;

use foretest_build::{BuildOptions, Builder, find_root};
use foretest_core::{Error, ErrorKind, Event, Result};

use super::program::Program;
use crate::Emit;
use crate::run::Run;

/// `folder` holds a project, which is built, or the packages of its compiled classes.
pub(super) fn load(run: &Run<'_>, folder: &Path, current: &Program, emit: Emit<'_>) -> Result<Program> {
    let refusal = |problem: &str| {
        Error::usage(format!("the previous version in {} {problem}", folder.display()))
            .with_hint("name the root of an older copy of this project, or a folder like target/classes")
    };
    let folder = foretest_sys::os::real_path(folder)
        .ok()
        .filter(|path| path.is_dir())
        .ok_or_else(|| refusal("is not a folder"))?;
    let program = match find_root(&folder) {
        Ok(root) if root == folder => build(run, &root, emit)?,
        _ => Program::in_folders(&[&folder], run.hashes)?,
    };
    if !program.version.0.keys().any(|class| current.version.0.contains_key(class)) {
        return Err(refusal("has none of this project's classes"));
    }
    Ok(program)
}

fn build(run: &Run<'_>, root: &Path, emit: Emit<'_>) -> Result<Program> {
    let options = BuildOptions {
        root: root.to_owned(),
        work_dir: run.workspace.cache_file("previous", root),
        ..run.workspace.build_options()
    };
    let mut announce = |event| match event {
        Event::Step { message, .. } => emit(Event::step(format!("Previous version: {message}"))),
        _ => tracing::debug!(?event, "from the previous version's build"),
    };
    let built = Builder::new(options)?.build(run.cancel, &mut announce);
    match built.and_then(|mut build| build.failures.pop().map_or(Ok(build), Err)) {
        Ok(build) => Program::of(&build.launches, run.hashes),
        Err(error) if error.kind == ErrorKind::Interrupted => Err(error),
        Err(error) => {
            Err(Error { message: format!("the previous version does not build: {error}"), ..error })
        }
    }
}
