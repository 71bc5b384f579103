//! A connection between two foretest processes of one user, with a JSON value on each line of text.
//!
//! Its address is in the user's private cache folder, and nobody else can connect.

use std::any::Any;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foretest_core::{Cancel, Fingerprinter, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{create_private_dir, system};
use crate::cache_dir;

/// The system accepts connections for a process that is suspended, so a listener has to greet within this time.
const TIME_TO_GREET: Duration = Duration::from_millis(500);

/// One end of a connection.
#[derive(Debug)]
pub struct Connection(BufReader<system::Stream>);

impl Connection {
    /// Connects to whoever listens for this topic and folder.
    pub fn to(topic: &str, folder: &Path) -> Option<Self> {
        let mut connection = Self::over(system::connect(&address(topic, folder).ok()?).ok()?);
        let connected = Instant::now();
        connection.receive::<()>(|| connected.elapsed() > TIME_TO_GREET).map(|()| connection)
    }

    /// The same end, for another thread to send on.
    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::over(self.0.get_ref().try_clone()?))
    }

    /// Sends one value.
    pub fn send(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(value)?;
        bytes.push(b'\n');
        self.0.get_mut().write_all(&bytes)
    }

    /// The next value; `None` if the other end closed, or was silent until `gives_up` held.
    pub fn receive<T: DeserializeOwned>(&mut self, mut gives_up: impl FnMut() -> bool) -> Option<T> {
        let mut bytes = Vec::new();
        while let Err(error) = self.0.read_until(b'\n', &mut bytes) {
            if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) || gives_up() {
                return None;
            }
        }
        serde_json::from_slice(&bytes).ok()
    }

    /// Closes the connection, on every clone.
    pub fn hang_up(&self) {
        system::hang_up(self.0.get_ref());
    }

    fn over(stream: system::Stream) -> Self {
        Self(BufReader::new(stream))
    }
}

/// Accepts connections until it is dropped.
#[derive(Debug)]
pub struct Listener {
    address: PathBuf,
    _binding: system::Binding,
    closed: Cancel,
    /// Held here, so that it ends with the listener even if the waiting thread cannot be woken.
    _serve: Arc<dyn Any + Send + Sync>,
}

impl Listener {
    /// Has `serve` answer each connection on a thread of its own, with a request that comes when the listener
    /// is dropped. `None` if another process listens already, or if there can be no such socket.
    pub fn open(
        topic: &str,
        folder: &Path,
        serve: impl FnOnce(Connection, Cancel) + Clone + Send + Sync + 'static,
    ) -> Option<Self> {
        let address = address(topic, folder).ok()?;
        if system::connect(&address).is_ok() {
            return None;
        }
        // A process that was killed left it behind.
        let _ = std::fs::remove_file(&address);
        let (binding, streams) = system::listen(&address)
            .inspect_err(|error| tracing::debug!("cannot listen at {}: {error}", address.display()))
            .ok()?;
        let (serve, closed) = (Arc::new(serve), Cancel::default());
        let listener = Self { address, _binding: binding, closed: closed.clone(), _serve: serve.clone() };
        let serve = Arc::downgrade(&serve);
        std::thread::spawn(move || {
            for mut connection in streams.take_while(|_| !closed.is_requested()).map(Connection::over) {
                let Some(serve) = serve.upgrade().map(Arc::unwrap_or_clone) else { return };
                let closed = closed.clone();
                std::thread::spawn(move || connection.send(&()).map(|()| serve(connection, closed)));
            }
        });
        Some(listener)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closed.request();
        // The connection wakes the thread that waits for one.
        let _ = system::connect(&self.address);
    }
}

/// Not in `folder` itself, since a socket's path has to be short.
fn address(topic: &str, folder: &Path) -> Result<PathBuf> {
    let sockets = cache_dir()?.join("lines");
    create_private_dir(&sockets)?;
    let name = Fingerprinter::default().add(topic).add(folder.as_os_str().as_encoded_bytes()).finish();
    Ok(sockets.join(name.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::POLL;

    fn echo(mut connection: Connection, closed: Cancel) {
        while let Some(text) = connection.receive::<String>(|| closed.is_requested()) {
            connection.send(&text).unwrap();
        }
    }

    #[test]
    fn one_listener_answers_until_it_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let listener = Listener::open("echo", folder.path(), echo).unwrap();
        assert!(Listener::open("echo", folder.path(), echo).is_none());
        assert!(Connection::to("another topic", folder.path()).is_none());

        let (mut connection, text) = (Connection::to("echo", folder.path()).unwrap(), "é\n".repeat(100_000));
        connection.send(&text).unwrap();
        assert_eq!(connection.receive(|| false), Some(text));
        drop(listener);
        assert_eq!(connection.receive::<String>(|| false), None);
        assert!(Connection::to("echo", folder.path()).is_none());
    }

    #[test]
    fn a_silent_socket_is_given_up_on_and_a_dead_one_is_taken_over() {
        let folder = tempfile::tempdir().unwrap();
        let address = address("echo", folder.path()).unwrap();
        let silent = system::listen(&address).unwrap();
        assert!(Connection::to("echo", folder.path()).is_none());
        drop(silent);
        std::fs::write(&address, "left behind").unwrap();
        // A child that another test is starting holds a copy of the socket for a moment.
        let mut attempts = (0..500).map(|_| {
            std::thread::sleep(POLL);
            Listener::open("echo", folder.path(), echo)
        });
        let _listener = attempts.find_map(|listener| listener).unwrap();
        assert!(Connection::to("echo", folder.path()).is_some());
    }
}
