//! `watch` as a server, and `run` as its client: the watcher does the whole run, on its warm JVMs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use clap::Parser;
use foretest_core::event::{Summary, Verdict};
use foretest_core::{Cancel, Event, Fingerprint};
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
        let request = connection.receive::<Request>(|| closed.is_requested());
        let asked =
            request.filter(|(theirs, _)| *theirs == ours).map(|(_, words)| Cli::try_parse_from(words));
        let (Some(Ok(Cli { command: Command::Run(args), .. })), Ok(mut back)) =
            (asked, connection.try_clone())
        else {
            return;
        };
        let (cancel, (sender, events)) = (Cancel::default(), channel());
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
    let binary = std::env::current_exe().and_then(|path| Ok((path.metadata()?.modified()?, path))).ok();
    let mut variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    variables.retain(|name, _| {
        name != "_"
            && !OF_THE_WINDOW.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
    });
    Fingerprint::of(format!("{:?}", (binary, &workspace.extra_build_args, variables)))
}
