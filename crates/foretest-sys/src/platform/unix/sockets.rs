//! Connections to other foretest processes, and to children.

use std::fs::File;
use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use crate::POLL;

/// One end of a connection. A read times out after [`POLL`].
pub(crate) type Stream = UnixStream;

/// Holds an address until it is dropped.
#[derive(Debug)]
pub(crate) struct Binding(PathBuf);

impl Drop for Binding {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

/// Gives the connections as they come.
pub(crate) fn listen(address: &Path) -> io::Result<(Binding, impl Iterator<Item = Stream> + use<>)> {
    let socket = UnixListener::bind(address)?;
    let accepted = std::iter::from_fn(move || socket.accept().ok());
    Ok((Binding(address.to_owned()), accepted.flat_map(|(stream, _)| with_timeout(stream))))
}

pub(crate) fn connect(address: &Path) -> io::Result<Stream> {
    with_timeout(UnixStream::connect(address)?)
}

pub(crate) fn hang_up(stream: &Stream) {
    let _ = stream.shutdown(std::net::Shutdown::Both);
}

fn with_timeout(stream: UnixStream) -> io::Result<Stream> {
    stream.set_read_timeout(Some(POLL))?;
    Ok(stream)
}

/// Where a child process connects to foretest: two named pipes in a private folder. They need no network.
#[derive(Debug)]
pub struct Rendezvous {
    commands: PathBuf,
    messages: PathBuf,
}

impl Rendezvous {
    /// Prepares for one child, which is told the folder.
    pub fn new(private_folder: &Path) -> io::Result<Self> {
        let (commands, messages) = (private_folder.join("commands"), private_folder.join("messages"));
        // rustix has no `mkfifo` on macOS. A hook may run with a bare PATH.
        let program =
            which::which_in("mkfifo", Some("/usr/bin:/bin"), "/").unwrap_or_else(|_| "mkfifo".into());
        duct::cmd!(program, "-m", "600", &commands, &messages).stdin_null().run()?;
        Ok(Self { commands, messages })
    }

    /// Waits for the child, or for [`Self::abandon`].
    pub fn accept(&self) -> io::Result<(File, File)> {
        let commands = File::options().write(true).open(&self.commands)?;
        let messages = File::open(&self.messages)?;
        Ok((messages, commands))
    }

    /// Releases a waiting [`Self::accept`], and makes a later one fail.
    pub fn abandon(&self) {
        let pipes = [&self.commands, &self.messages];
        let _held = pipes.map(|pipe| File::options().read(true).write(true).open(pipe));
        for pipe in pipes {
            let _ = std::fs::remove_file(pipe);
        }
    }
}
