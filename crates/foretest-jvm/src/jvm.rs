//! One test JVM: its process, and the threads that talk to it.

use std::io::{BufReader, ErrorKind, PipeReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use foretest_core::event::Failure;
use foretest_core::{Cancel, Error, Result};

use crate::output::Output;
use crate::protocol::{Command, Message};
use crate::{RunnerOptions, command_line};
use foretest_java::Launch;
use foretest_sys::{POLL, ProcessGroup, Rendezvous, private_temp_dir};

/// A JVM that says more than this before foretest listens has to wait.
const BACKLOG: usize = 256;
/// How long the resources in a framework's store get to close, such as a container that has to stop.
const TIME_TO_CLOSE: Duration = Duration::from_secs(60);
/// How long shutdown hooks get to delete temporary files and write their reports.
const TIME_TO_QUIT: Duration = Duration::from_secs(5);
/// A process that left the group can hold the output pipe open for ever.
const TIME_FOR_LAST_OUTPUT: Duration = Duration::from_millis(200);

/// What comes from a JVM, in order.
#[derive(Debug)]
pub(crate) enum JvmEvent {
    Message(Message),
    Exited(ExitStatus),
    /// It could not be started, or what it said made no sense.
    Broken(Error),
}

/// Dropping it kills the JVM and what it started.
#[derive(Debug)]
pub(crate) struct Jvm {
    commands: Sender<Command>,
    event: Receiver<JvmEvent>,
    shared: Arc<Shared>,
    /// In the system's temporary folder, since the project's may be on a disk without named pipes.
    _folder: tempfile::TempDir,
}

#[derive(Debug)]
struct Shared {
    /// `None` once the JVM is not wanted any more.
    group: Mutex<Option<ProcessGroup>>,
    folder: PathBuf,
    rendezvous: Rendezvous,
    /// What went to the process's own standard output and error, past `System.out`.
    native_output: Mutex<Output>,
}

impl Jvm {
    /// Returns at once. The runner is compiled, if need be, and the JVM started on another thread.
    pub(crate) fn start(launch: &Arc<Launch>, options: &Arc<RunnerOptions>) -> Result<Self> {
        let folder = private_temp_dir(&std::env::temp_dir(), "foretest-")?;
        let shared = Arc::new(Shared {
            group: Mutex::new(Some(ProcessGroup::with_folder(&folder)?)),
            folder: folder.path().to_owned(),
            rendezvous: Rendezvous::new(folder.path())?,
            native_output: Mutex::default(),
        });
        let (commands, unsent) = mpsc::channel();
        let (events, event) = mpsc::sync_channel(BACKLOG);
        let jvm = Self { commands, event, shared: Arc::clone(&shared), _folder: folder };
        jvm.send(command_line::settings(launch)?);
        let (launch, options) = (Arc::clone(launch), Arc::clone(options));
        thread::Builder::new().name("test-jvm".into()).spawn(move || {
            let last = match shared.spawn(&launch, &options) {
                Ok((child, output)) => shared.supervise(child, output, unsent, &events),
                Err(error) => JvmEvent::Broken(error),
            };
            let _ = events.send(last);
        })?;
        Ok(jvm)
    }

    /// A command to a dead JVM is dropped, and its death is the next event.
    pub(crate) fn send(&self, command: Command) {
        let _ = self.commands.send(command);
    }

    /// The next event, or `None` after a short wait.
    pub(crate) fn poll(&self) -> Option<JvmEvent> {
        match self.event.recv_timeout(POLL) {
            Ok(event) => Some(event),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(JvmEvent::Broken(Error::tool("lost touch with a test JVM")))
            }
        }
    }

    pub(crate) fn take_native_output(&self) -> String {
        std::mem::take(&mut *lock(&self.shared.native_output)).text()
    }

    /// Lets an idle JVM close its framework and run its shutdown hooks. Returns what closing threw.
    pub(crate) fn quit(&self, cancel: &Cancel) -> Option<Box<Failure>> {
        if let Some(group) = lock(&self.shared.group).as_mut() {
            group.adopt_strays();
        }
        self.send(Command::quit());
        let mut deadline = Instant::now() + TIME_TO_CLOSE;
        while Instant::now() < deadline && !cancel.is_requested() {
            match self.poll() {
                Some(JvmEvent::Message(Message::Done { .. })) => deadline = Instant::now() + TIME_TO_QUIT,
                Some(JvmEvent::Message(Message::Dying(cause))) if !cause.exception.is_empty() => {
                    return Some(cause);
                }
                Some(JvmEvent::Message(Message::Dying(_))) => deadline = Instant::now() + TIME_TO_QUIT,
                Some(JvmEvent::Exited(_) | JvmEvent::Broken(_)) => break,
                _ => {}
            }
        }
        None
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        self.shared.end();
    }
}

impl Shared {
    fn spawn(&self, launch: &Launch, options: &RunnerOptions) -> Result<(Child, PipeReader)> {
        let mut command = command_line::java_command(launch, options, &self.folder)?;
        let (output, writer) = std::io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let mut group = lock(&self.group);
        let group = group.as_mut().ok_or_else(|| Error::tool("the test JVM was stopped"))?;
        let child = group.spawn(&mut command).map_err(|error| {
            Error::tool(format!("cannot start {}: {error}", launch.java.display()))
                .with_hint("run `foretest doctor` to check the JDK")
        })?;
        tracing::debug!("started test JVM {} for {}", child.id(), launch.suite.module);
        Ok((child, output))
    }

    /// Carries commands, messages and output until the JVM has ended, and returns the last event.
    fn supervise(
        self: &Arc<Self>,
        mut child: Child,
        output: PipeReader,
        unsent: Receiver<Command>,
        events: &SyncSender<JvmEvent>,
    ) -> JvmEvent {
        let (reading_output, output_ended) = mpsc::channel::<()>();
        let shared = Arc::clone(self);
        thread::spawn(move || {
            shared.keep_output(output);
            drop(reading_output);
        });
        let status = thread::scope(|scope| {
            scope.spawn(|| self.exchange_messages(unsent, events));
            let status = child.wait();
            self.end();
            status
        });
        let _ = output_ended.recv_timeout(TIME_FOR_LAST_OUTPUT);
        status.map_or_else(|error| JvmEvent::Broken(error.into()), JvmEvent::Exited)
    }

    fn exchange_messages(&self, unsent: Receiver<Command>, events: &SyncSender<JvmEvent>) {
        let Ok((messages, mut commands)) = self.rendezvous.accept() else { return };
        self.clear_folder();
        thread::spawn(move || unsent.iter().try_for_each(|command| commands.write_all(&command.0)));
        let mut messages = BufReader::with_capacity(1 << 16, messages);
        loop {
            let event = match Message::read(&mut messages) {
                Ok(message) => JvmEvent::Message(message),
                Err(error) if error.kind() == ErrorKind::Other => {
                    JvmEvent::Broken(Error::tool(format!("cannot understand the test JVM: {error}")))
                }
                Err(_ended) => return,
            };
            if events.send(event).is_err() {
                return;
            }
        }
    }

    /// The arguments may hold secrets, so they stay on disk no longer than they must.
    fn clear_folder(&self) {
        for entry in std::fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name() != command_line::CLASS_PATH_JAR {
                let _ = std::fs::remove_file(entry.path());
            }
        }
        let _ = std::fs::remove_dir(&self.folder);
    }

    fn keep_output(&self, mut pipe: PipeReader) {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match pipe.read(&mut buffer) {
                Ok(length @ 1..) => lock(&self.native_output).push(&buffer[..length]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    }

    fn end(&self) {
        if let Some(mut group) = lock(&self.group).take() {
            group.adopt_strays();
        }
        self.rendezvous.abandon();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
