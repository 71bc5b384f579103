//! Starts and ends a session's threads, and settles who is its host.

use std::fs::File;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use foretest_core::{Event, Result};
use foretest_orchestrator::{RunRequest, Watched, Workspace};
use foretest_sys::{Listener, POLL, create_private_dir};
use foretest_trigger::Watcher;

use crate::protocol::{Found, Request, find_session, soon};
use crate::rounds::{Message, Rounds};
use crate::shared::Shared;
use crate::worker::{self, Worker};
use crate::{Command, Notification, host};

/// How long a seat may be taken by a host that does not answer, as one does that is just starting or ending.
pub(crate) const TIME_TO_SIT_DOWN: Duration = Duration::from_secs(3);
const SHORTEST_POLL: Duration = Duration::from_millis(10);

/// How a host wants its rounds.
#[derive(Clone)]
pub struct Settings {
    /// What each round runs.
    pub request: RunRequest,
    /// Look for changes at this interval, where the system reports none.
    pub poll: Option<Duration>,
    /// Applies the host's flags to the configuration, each time that it is read.
    pub configure: Arc<dyn Fn(Workspace) -> Workspace + Send + Sync>,
}

/// The right to be a working tree's host: a lock that ends with its process.
pub(crate) struct Seat(#[expect(dead_code, reason = "it is held for its lock")] File);

impl Seat {
    pub(crate) fn take(workspace: &Workspace) -> Option<Self> {
        create_private_dir(&workspace.work_dir()).ok()?;
        let file = File::create(workspace.work_dir().join("session-lock")).ok()?;
        file.try_lock().ok().map(|()| Self(file))
    }
}

/// A session, as its host holds it. Dropping it ends the round, the JVMs and every client's connection.
pub struct Session {
    pub(crate) shared: Arc<Shared>,
    listening: Option<(Listener, Seat)>,
    rounds: Option<JoinHandle<()>>,
    worker: Option<JoinHandle<()>>,
}

impl Session {
    /// Starts the session of a terminal. It takes over from an editor, so that tests have the terminal's
    /// flags and environment.
    pub fn for_terminal(
        workspace: Workspace,
        settings: Settings,
        tell: impl Fn(Notification) + Send + Sync + 'static,
    ) -> Result<Self> {
        let (seat, why_alone) = match claim_seat(&workspace) {
            Ok(seat) => (Some(seat), None),
            Err(why) => (None, why),
        };
        let notice = why_alone.map(Event::notice);
        Ok(Self::start(workspace, settings, seat, Some(Box::new(tell)), notice)?.0)
    }

    /// With no seat it takes no clients.
    pub(crate) fn for_editor(
        workspace: Workspace,
        settings: Settings,
        seat: Option<Seat>,
    ) -> Result<(Self, Receiver<Notification>)> {
        let (session, notifications) = Self::start(workspace, settings, seat, None, None)?;
        Ok((session, notifications.expect("a session with no terminal has an editor")))
    }

    /// Passes a command to the rounds.
    pub fn command(&self, command: Command) {
        let _ = self.shared.rounds.send(Message::Command(command));
    }

    fn start(
        workspace: Workspace,
        settings: Settings,
        seat: Option<Seat>,
        terminal: Option<Box<dyn Fn(Notification) + Send + Sync>>,
        first_notice: Option<Event>,
    ) -> Result<(Self, Option<Receiver<Notification>>)> {
        let (messages, inbox) = channel();
        let (jobs, queue) = channel();
        let (snapshots, unanalysed) = channel();
        let poll = settings.poll.map(|interval| interval.max(SHORTEST_POLL));
        let (set, sender) = (worker::watch_set(&workspace, Watched::default()), messages.clone());
        let watcher = Watcher::start(&workspace.root, set, poll, move |changes| {
            drop(sender.send(Message::Changed(changes)))
        })?;

        let shared = Arc::new(Shared::new(messages, jobs, terminal));
        let own_editor = (!shared.is_hosted_by_terminal()).then(|| shared.add_editor());
        let listening = seat.and_then(|seat| Some((host::listen(&workspace, &shared)?, seat)));
        let rounds =
            Rounds::new(workspace.root.clone(), settings.request, watcher, Arc::clone(&shared), first_notice);
        let worker = Worker {
            first: workspace,
            configure: settings.configure,
            shared: Arc::clone(&shared),
            snapshots,
        };
        let analyst = Arc::clone(&shared);
        std::thread::spawn(move || analyst.analyse(&unanalysed));
        let session = Self {
            shared,
            listening,
            rounds: Some(std::thread::spawn(move || rounds.run(&inbox))),
            worker: Some(std::thread::spawn(move || worker.serve(&queue))),
        };
        Ok((session, own_editor))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // This also stops the runs of clients, and frees the address before the seat.
        self.listening = None;
        let _ = self.shared.rounds.send(Message::End);
        if let Some(rounds) = self.rounds.take() {
            let _ = rounds.join();
        }
        let _ = self.shared.jobs.send(None);
        if let Some(worker) = self.worker.take() {
            let _ = worker.join();
        }
    }
}

/// The error is what to tell the user about working alone.
fn claim_seat(workspace: &Workspace) -> std::result::Result<Seat, Option<String>> {
    let began = Instant::now();
    while began.elapsed() < TIME_TO_SIT_DOWN {
        match find_session(&workspace.root) {
            Found::OtherVersion(words) => return Err(Some(words)),
            Found::Session(mut host) => {
                if host.send(&Request::HandOver).is_ok() && soon(&mut host) == Some(false) {
                    return Err(Some(
                        "Another `foretest watch` has this working tree's session, so this one works alone."
                            .into(),
                    ));
                }
            }
            Found::Nobody => {
                if let Some(seat) = Seat::take(workspace) {
                    return Ok(seat);
                }
            }
        }
        std::thread::sleep(POLL);
    }
    Err(None)
}
