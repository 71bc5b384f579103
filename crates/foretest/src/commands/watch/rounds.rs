//! The thread that owns the pipeline. Its JVMs are tied to this thread, so it lasts as long as they must.

use std::sync::mpsc::{Receiver, Sender};

use foretest_core::event::Summary;
use foretest_core::{Cancel, Event, Result};
use foretest_orchestrator::config::AtConfidence;
use foretest_orchestrator::{Config, Pipeline, RunOptions, Watched, Workspace};
use foretest_trigger::WatchSet;

use super::Message;
use crate::flags::SelectionFlags;

/// Where sources and build files usually are. These serve until the build has said where they are.
const USUAL_PLACES: [&str; 6] =
    ["**/src", "**/pom.xml", "**/*.gradle", "**/*.gradle.kts", "gradle", "gradle.properties"];

pub(super) struct RoundRequest {
    pub(super) options: RunOptions,
    pub(super) cancel: Cancel,
    /// Where the events go, if this is no round but another process's run.
    pub(super) client: Option<Sender<Event>>,
}

/// The pipeline, and the text of the configuration that it was opened with.
type Opened = (Pipeline, [Option<Vec<u8>>; 2]);

pub(super) fn serve(
    first: &Workspace,
    flags: &SelectionFlags,
    requests: &Receiver<RoundRequest>,
    messages: &Sender<Message>,
) {
    let mut opened = None;
    for request in requests {
        let mut emit = |event| match &request.client {
            Some(client) => drop(client.send(event)),
            None => drop(messages.send(Message::Event(event))),
        };
        match refresh(&mut opened, first, flags, messages) {
            Ok(pipeline) => _ = pipeline.run(&request.options, &request.cancel, &mut emit),
            Err(error) => {
                let mut summary = Summary::default();
                summary.end_with(error.kind);
                emit(Event::Error(error));
                emit(Event::Summary(summary));
            }
        }
        if request.client.is_none() {
            let watched = opened.as_ref().map(|(pipeline, _)| pipeline.watched().clone()).unwrap_or_default();
            let _ = messages.send(Message::RoundEnded(Box::new(watch_set(first, watched))));
        }
    }
}

/// Opens the pipeline, and again whenever the configuration has changed.
fn refresh<'a>(
    opened: &'a mut Option<Opened>,
    first: &Workspace,
    flags: &SelectionFlags,
    messages: &Sender<Message>,
) -> Result<&'a mut Pipeline> {
    let texts = [Config::FILE, Config::LOCAL_FILE].map(|name| std::fs::read(first.root.join(name)).ok());
    let current = match opened.take().filter(|(_, earlier)| *earlier == texts) {
        Some(current) => current,
        None => {
            let workspace =
                Workspace::open(first.root.clone(), first.state_dir.clone(), &first.extra_build_args)?;
            let mut pipeline = Pipeline::open(flags.configure(workspace, AtConfidence::Announce))?;
            pipeline.keep_warm();
            let messages = messages.clone();
            pipeline.on_test_write(move |path| drop(messages.send(Message::TestWrote(path))));
            (pipeline, texts)
        }
    };
    Ok(&mut opened.insert(current).0)
}

pub(super) fn watch_set(workspace: &Workspace, watched: Watched) -> WatchSet {
    let Watched { folders, mut files, listings, mut globs, outputs, is_complete } = watched;
    files.extend([Config::FILE, Config::LOCAL_FILE].map(|name| workspace.root.join(name)));
    if !is_complete {
        globs.extend(USUAL_PLACES.map(String::from));
    }
    WatchSet { folders, files, listings, globs, excluded: outputs }
}
