//! Runs the pipeline on the hooks' private checkout.

use std::path::PathBuf;

use foretest_core::event::{Summary, TestResult};
use foretest_core::{Cancel, Error, ErrorKind, Event, Result};
use foretest_orchestrator::config::AtConfidence;
use foretest_orchestrator::{Config, Emit, Pipeline, RunRequest, Update, Workspace};
use foretest_trigger::{Checkout, Content, Location, Queue};

use super::Flags;
use crate::context::{Context, state_dir};

/// Tests `content`. Whatever goes wrong, the events end with the summary.
pub(super) fn test(
    location: &Location,
    content: Content<'_>,
    flags: &Flags,
    cancel: &Cancel,
    emit: Emit<'_>,
    on_early: &mut dyn FnMut(&TestResult),
) -> Summary {
    let (checkout, mut pipeline) = match prepare(location, content, flags, cancel, emit) {
        Ok(prepared) => prepared,
        Err(error) => return give_up(error, emit),
    };
    let [copy, original] =
        [checkout.project_root(), location.project_root()].map(|root| root.display().to_string());
    let request = RunRequest { options: flags.running.options(&flags.selection), ..RunRequest::default() };
    pipeline.run_request(&request, cancel, &mut |update| match update {
        Update::Event(Event::Rank(_) | Event::Timings { .. }) => {}
        // The user's own file is the one to open.
        Update::Event(Event::Error(error)) => {
            emit(Event::Error(Error { message: error.message.replace(&copy, &original), ..error }))
        }
        Update::Event(event) => emit(event),
        Update::Early(result) => on_early(&result),
        _ => {}
    })
}

/// Ends the events of a run that never reached the pipeline.
pub(super) fn give_up(error: Error, emit: Emit<'_>) -> Summary {
    let mut summary = Summary::default();
    summary.end_with(error.kind);
    if error.kind != ErrorKind::Interrupted {
        emit(Event::Error(error));
    }
    emit(Event::Summary(summary.clone()));
    summary
}

fn prepare(
    location: &Location,
    content: Content<'_>,
    flags: &Flags,
    cancel: &Cancel,
    emit: Emit<'_>,
) -> Result<(Checkout, Pipeline)> {
    let original = location.project_root();
    let checkout = Checkout::open(&original, &folder(location), cancel)?;
    let to_copy = |config: &Config| config.hook.copy.iter().map(ToString::to_string).collect::<Vec<_>>();
    let mut also = vec![Config::FILE.to_owned(), Config::LOCAL_FILE.to_owned()];
    also.extend(Config::load(&original).iter().flat_map(to_copy));
    checkout.update(content, &also, cancel)?.into_iter().map(Event::notice).for_each(&mut *emit);

    let root = checkout.project_root();
    if !foretest_build::find_root(&root).is_ok_and(|found| found == root) {
        return Err(Error::new(
            ErrorKind::NoTests,
            format!("this commit has no build in {}", location.folder),
        ));
    }
    let workspace = Workspace::open(root, state_dir(&original), &flags.build.build_args)?;
    // The user may have switched to a branch with a shorter list.
    if to_copy(&workspace.config).iter().any(|glob| !also.contains(glob)) {
        also.extend(to_copy(&workspace.config));
        checkout.update(content, &also, cancel)?;
    }
    Ok((checkout, Pipeline::open(flags.selection.configure(workspace, AtConfidence::Announce))?))
}

fn folder(location: &Location) -> PathBuf {
    location.hook_folder().join("checkout")
}

/// Stops the background run, and frees the disk space of the checkout and its classes.
pub(super) fn discard(location: &Location, context: &Context) -> Result<()> {
    let queue = Queue::of(location);
    if let Some(run) = queue.latest() {
        queue.stop(&run)?;
        queue.wait(&context.cancel)?;
    }
    let original = location.project_root();
    let root = Checkout::open(&original, &folder(location), &context.cancel)?.project_root();
    let workspace = Workspace {
        root,
        state_dir: state_dir(&original),
        config: Config::default(),
        extra_build_args: Vec::new(),
    };
    for folder in [workspace.work_dir(), location.hook_folder()].iter().filter(|folder| folder.exists()) {
        fs_err::remove_dir_all(folder)?;
    }
    Ok(())
}
