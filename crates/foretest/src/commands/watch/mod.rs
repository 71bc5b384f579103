//! `foretest watch`.
//!
//! The file watcher, the keyboard and the pipeline each have a thread, and all report to one loop.

mod board;
mod keys;
mod rounds;
mod screen;
mod session;
mod triage;
mod view;

use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use clap::Args;
use crossterm::event::{Event as TerminalEvent, KeyEvent};
use foretest_core::{Event, Result};
use foretest_orchestrator::Watched;
use foretest_orchestrator::config::Span;
use foretest_trigger::{Changes, WatchSet, Watcher};

use crate::context::Context;
use crate::flags::{BuildFlags, RunningFlags, SelectionFlags};
use crate::server;
use rounds::RoundRequest;
use session::Session;
use view::View;

/// Run the tests at risk on every save
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest watch --test 'Cart*'")]
pub(crate) struct WatchArgs {
    /// Look for changes at an interval, for network mounts and containers that report none
    #[arg(long, value_name = "TIME", num_args = 0..=1, default_missing_value = "500ms")]
    poll: Option<Span>,
    #[command(flatten)]
    running: RunningFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    build: BuildFlags,
}

enum Message {
    Changed(Result<Changes>),
    Event(Event),
    TestWrote(PathBuf),
    /// This is what to watch from now on.
    RoundEnded(Box<WatchSet>),
    /// All changes made during the round have been told.
    Settled,
    Key(KeyEvent),
    Resized,
    TerminalGone,
}

pub(crate) fn watch(args: &WatchArgs, context: &Context) -> Result<u8> {
    const SHORTEST_POLL: Duration = Duration::from_millis(10);
    let workspace = context.workspace(&args.build.build_args)?;
    let (messages, inbox) = channel();
    let (requests, request_inbox) = channel();

    let poll = args.poll.map(|interval| Duration::from(interval).max(SHORTEST_POLL));
    let (set, sender) = (rounds::watch_set(&workspace, Watched::default()), messages.clone());
    let watcher = Watcher::start(&workspace.root, set, poll, move |changes| {
        drop(sender.send(Message::Changed(changes)))
    })?;
    let view = View::open(context.format)?;
    if view.takes_keys() {
        let sender = messages.clone();
        std::thread::spawn(move || read_keys(&sender));
    }
    let options = args.running.options(&args.selection);
    let queue = requests.clone();
    let listener = server::serve(&workspace, move |options, cancel, events| {
        drop(queue.send(RoundRequest { options, cancel, client: Some(events) }))
    });
    let session = Session::new(workspace.root.clone(), options, watcher, view, (requests, messages.clone()));
    // The queue of requests closes with the session and the server. The scope then waits for the pipeline to stop its JVMs.
    std::thread::scope(|scope| {
        scope.spawn(move || rounds::serve(&workspace, &args.selection, &request_inbox, &messages));
        let _listener = listener;
        session.run(&inbox, &context.cancel)
    })
}

fn read_keys(messages: &Sender<Message>) {
    while let Ok(event) = crossterm::event::read() {
        let _ = match event {
            TerminalEvent::Key(key) if !key.is_release() => messages.send(Message::Key(key)),
            TerminalEvent::Resize(..) => messages.send(Message::Resized),
            _ => Ok(()),
        };
    }
    let _ = messages.send(Message::TerminalGone);
}
