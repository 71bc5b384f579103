//! An editor's part in a session: it follows the host that there is, and is the host while there is none.

use std::path::{Path, PathBuf};
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use foretest_core::{Cancel, Result, TestKey};
use foretest_orchestrator::{FileReach, TestState, Workspace};
use foretest_sys::{Connection, POLL};
use serde::de::DeserializeOwned;

use crate::protocol::{Found, Request, find_session, soon};
use crate::rounds::Message;
use crate::session::{Seat, TIME_TO_SIT_DOWN};
use crate::shared::{MOST_NAMED, Shared, locked};
use crate::{Command, Notification, Session, Settings};

/// A terminal that asked for the seat gets this long to take it.
const AFTER_A_HOST: Duration = Duration::from_millis(200);
/// The wait before trying again, as after a mistake in the configuration.
const AFTER_AN_ERROR: Duration = Duration::from_secs(2);
const IDLE_POLL: Duration = Duration::from_millis(200);

/// Where commands and questions go at the moment.
#[derive(Clone, Default)]
enum Route {
    #[default]
    Nowhere,
    Own(Arc<Shared>),
    /// To the host of the working tree at this root.
    Remote(PathBuf),
}

/// One editor. Dropping it ends the session that it hosts, if any.
pub struct Editor {
    route: Arc<Mutex<Route>>,
    stop: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Editor {
    /// Joins or starts the session of the workspace that `open` gives. Returns at once.
    pub fn join(
        open: impl Fn() -> Result<Workspace> + Send + 'static,
        settings: Settings,
        tell: impl Fn(Notification) + Send + 'static,
    ) -> Self {
        let (route, stop) = (Arc::default(), Cancel::default());
        let member = Member { route: Arc::clone(&route), stop: stop.clone(), settings, tell: Box::new(tell) };
        Self { route, stop, thread: Some(std::thread::spawn(move || member.take_part(open))) }
    }

    /// Whether a session took the command. It waits a moment for one that is starting or changing hosts.
    pub fn command(&self, command: Command) -> bool {
        let asked = Instant::now();
        while matches!(self.route(), Route::Nowhere) && asked.elapsed() < TIME_TO_SIT_DOWN {
            std::thread::sleep(POLL);
        }
        match self.route() {
            Route::Nowhere => false,
            Route::Own(shared) => shared.rounds.send(Message::Command(command)).is_ok(),
            Route::Remote(root) => ask(&root, &Request::Command(command)) == Some(true),
        }
    }

    /// The methods and tests of a source file. Like the next two, `None` until there is an analysis.
    pub fn file(&self, file: &Path) -> Option<FileReach> {
        self.look(&Request::File(file.to_owned()), |shared| shared.analysis()?.file(file, MOST_NAMED).ok())
    }

    /// Every test, with the file of its class.
    pub fn tests(&self) -> Option<Vec<(TestKey, TestState, Option<PathBuf>)>> {
        self.look(&Request::Tests, |shared| Some(shared.analysis()?.tests()))
    }

    /// The tests that failed when they last ran.
    pub fn failing(&self) -> Option<Vec<TestKey>> {
        self.look(&Request::Failing, |shared| Some(shared.analysis()?.failing()))
    }

    fn look<T: DeserializeOwned>(
        &self,
        request: &Request,
        own: impl FnOnce(&Shared) -> Option<T>,
    ) -> Option<T> {
        match self.route() {
            Route::Nowhere => None,
            Route::Own(shared) => own(&shared),
            Route::Remote(root) => ask(&root, request)?,
        }
    }

    fn route(&self) -> Route {
        locked(&self.route).clone()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.stop.request();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn ask<T: DeserializeOwned>(root: &Path, request: &Request) -> Option<T> {
    let Found::Session(mut host) = find_session(root) else { return None };
    host.send(request).ok()?;
    soon(&mut host)
}

/// The thread behind an [`Editor`].
struct Member {
    route: Arc<Mutex<Route>>,
    stop: Cancel,
    settings: Settings,
    tell: Box<dyn Fn(Notification) + Send>,
}

impl Member {
    fn take_part(&self, open: impl Fn() -> Result<Workspace>) {
        while !self.stop.is_requested() {
            let outcome = open().and_then(|workspace| self.host_or_follow(workspace));
            *locked(&self.route) = Route::Nowhere;
            let wait = if outcome.is_ok() { AFTER_A_HOST } else { AFTER_AN_ERROR };
            (self.tell)(Notification::Ended(outcome.err()));
            let ended = Instant::now();
            while ended.elapsed() < wait && !self.stop.is_requested() {
                std::thread::sleep(POLL);
            }
        }
    }

    /// Returns when the session has ended.
    fn host_or_follow(&self, workspace: Workspace) -> Result<()> {
        let began = Instant::now();
        while began.elapsed() < TIME_TO_SIT_DOWN {
            if self.stop.is_requested() {
                return Ok(());
            }
            match find_session(&workspace.root) {
                Found::Session(host) => {
                    self.follow(host, workspace.root);
                    return Ok(());
                }
                Found::OtherVersion(words) => {
                    (self.tell)(Notification::Warning(words));
                    break;
                }
                Found::Nobody => match Seat::take(&workspace) {
                    Some(seat) => return self.host(workspace, Some(seat)),
                    None => std::thread::sleep(POLL),
                },
            }
        }
        self.host(workspace, None)
    }

    fn follow(&self, mut host: Connection, root: PathBuf) {
        if host.send(&Request::Follow).is_err() {
            return;
        }
        *locked(&self.route) = Route::Remote(root);
        while !self.stop.is_requested() {
            match host.receive(|| self.stop.is_requested()) {
                None | Some(Notification::Ended(_)) => return,
                Some(notification) => (self.tell)(notification),
            }
        }
    }

    fn host(&self, workspace: Workspace, seat: Option<Seat>) -> Result<()> {
        let (session, notifications) = Session::for_editor(workspace, self.settings.clone(), seat)?;
        *locked(&self.route) = Route::Own(Arc::clone(&session.shared));
        while !self.stop.is_requested() {
            match notifications.recv_timeout(IDLE_POLL) {
                Ok(Notification::Ended(error)) => return error.map_or(Ok(()), Err),
                Ok(notification) => (self.tell)(notification),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(())
    }
}
