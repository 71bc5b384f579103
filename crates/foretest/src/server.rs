//! `watch` as a server, and `run` as its client: the watcher does the whole run, on its warm JVMs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant, UNIX_EPOCH};

use clap::Parser;
use foretest_core::event::{Summary, Verdict};
use foretest_core::{Cancel, Event, Fingerprint, Fingerprinter};
use foretest_orchestrator::{Emit, RunOptions, Workspace};
use foretest_sys::{Connection, Listener};

use crate::cli::{Cli, Command};

const TOPIC: &str = "run";
/// How long an interrupted client waits for the summary.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

/// Starts of the names of variables that only tell one shell, terminal window or `make` from another.
const OF_THE_WINDOW: [&str; 20] = [
    "PWD",
    "OLDPWD",
    "SHLVL",
    "MAKEFLAGS",
    "MAKELEVEL",
    "MAKE_TERM",
    "MFLAGS",
    "TERM_SESSION_ID",
    "ITERM_SESSION_ID",
    "WINDOWID",
    "TMUX_PANE",
    "GNOME_TERMINAL_",
    "KONSOLE_DBUS_",
    "KITTY_WINDOW_ID",
    "WEZTERM_PANE",
    "GPG_TTY",
    "SSH_TTY",
    "SSH_CLIENT",
    "SSH_CONNECTION",
    "XDG_SESSION_ID",
];

/// The client's circumstances, and its command line.
type Request = (Fingerprint, Vec<OsString>);

/// Takes clients' runs for as long as the listener lives. `enqueue` queues one, with where its events go.
pub(crate) fn serve(
    workspace: &Workspace,
    enqueue: impl FnOnce(RunOptions, Cancel, Sender<Event>) + Clone + Send + Sync + 'static,
) -> Option<Listener> {
    let ours = circumstances(workspace);
    Listener::open(TOPIC, &workspace.root, move |mut connection, closed| {
        let Some((theirs, words)) = connection.receive::<Request>(|| closed.is_requested()) else { return };
        if theirs != ours {
            return;
        }
        let Ok(Cli { command: Command::Run(args), .. }) = Cli::try_parse_from(words) else { return };
        let Ok(mut back) = connection.try_clone() else { return };
        let cancel = Cancel::default();
        let (sender, events) = channel();
        let _ = sender.send(Event::step("Borrowing the JVMs of `foretest watch`"));
        enqueue(args.options(), cancel.clone(), sender);
        // A client that reads slowly holds up only this thread.
        std::thread::spawn(move || {
            let mut wanted = events.iter().filter(|event| !matches!(event, Event::Rank(_)));
            let _ = wanted.try_for_each(|event| back.send(&event));
            back.hang_up();
        });
        // A message from the client stops the run, and so does its end or the watcher's.
        connection.receive::<()>(|| closed.is_requested());
        cancel.request();
    })
}

/// Has a watcher run this process's command line. `None` if there is none that can, or it ended first.
pub(crate) fn run_as_client(workspace: &Workspace, cancel: &Cancel, emit: Emit<'_>) -> Option<Summary> {
    let mut connection = Connection::to(TOPIC, &workspace.root)?;
    workspace.wait_until_free(cancel, emit).ok()?;
    let mut out = connection.try_clone().ok()?;
    out.send(&(circumstances(workspace), std::env::args_os().collect::<Vec<_>>())).ok()?;
    let mut stopped_at = None;
    let mut gives_up = || {
        let stop = || {
            let _ = out.send(&());
            Instant::now()
        };
        cancel.is_requested() && stopped_at.get_or_insert_with(stop).elapsed() > TIME_TO_STOP
    };
    while !gives_up() {
        match connection.receive(&mut gives_up)? {
            Event::Summary(summary) if summary.verdict == Verdict::Cancelled && !cancel.is_requested() => {
                break;
            }
            Event::Summary(summary) => {
                emit(Event::Summary(summary.clone()));
                return Some(summary);
            }
            event => emit(event),
        }
    }
    None
}

/// What has to be the same for the watcher's JVMs to give this run's results.
fn circumstances(workspace: &Workspace) -> Fingerprint {
    let mut key = Fingerprinter::default();
    if let Ok(binary) = std::env::current_exe() {
        let modified = binary.metadata().and_then(|metadata| metadata.modified()).unwrap_or(UNIX_EPOCH);
        let since_epoch = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
        key.add(binary.as_os_str().as_encoded_bytes()).add(since_epoch.as_nanos().to_le_bytes());
    }
    key.add_number(workspace.extra_build_args.len() as u64);
    for argument in &workspace.extra_build_args {
        key.add(argument);
    }
    let variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    for (name, value) in &variables {
        let name = name.as_encoded_bytes();
        if name != b"_" && !OF_THE_WINDOW.iter().any(|start| name.starts_with(start.as_bytes())) {
            key.add(name).add(value.as_encoded_bytes());
        }
    }
    key.finish()
}
