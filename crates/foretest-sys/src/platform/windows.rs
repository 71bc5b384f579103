//! Process trees and permissions on Windows.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

#[derive(Debug)]
pub(super) struct Group {
    members: Vec<u32>,
}

impl Group {
    pub(super) fn new(_folder: Option<&Path>) -> io::Result<Self> {
        Ok(Self { members: Vec::new() })
    }

    /// Windows has no group to join: each member leads its own tree.
    pub(super) fn id(&self) -> u32 {
        0
    }

    pub(super) fn track(&mut self, pid: u32) {
        self.members.push(pid);
    }

    /// Nothing leaves a tree.
    pub(super) fn adopt_strays(&mut self) {}

    pub(super) fn kill(&mut self) {
        for pid in self.members.drain(..) {
            let taskkill = duct::cmd!("taskkill", "/T", "/F", "/PID", pid.to_string());
            if let Err(error) = taskkill.stdout_null().stderr_null().run() {
                tracing::debug!("cannot kill process {pid}: {error}");
            }
        }
    }
}

pub(super) fn join_group(command: &mut Command, _group: u32) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// A folder inherits its parent's access list, and a user's own folders are closed to others.
pub(super) fn create_private_dir(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub(super) fn make_private(_builder: &mut tempfile::Builder<'_, '_>) {}

/// The standard library has no private socket here, so there are no lines between processes.
pub(super) type Stream = TcpStream;

pub(super) fn listen(_address: &Path) -> io::Result<TcpListener> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn connect(_address: &Path) -> io::Result<Stream> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Where a child process connects to foretest: a loopback socket, whose key lies in a private folder.
#[derive(Debug)]
pub struct Rendezvous {
    listener: TcpListener,
    token: Vec<u8>,
    abandoned: AtomicBool,
}

impl Rendezvous {
    /// Prepares for one child, which is told the folder.
    pub fn new(private_folder: &Path) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        // The hasher's keys come from the system's secure source of randomness.
        let token: Vec<u8> =
            (0..4).flat_map(|part| RandomState::new().hash_one(part).to_be_bytes()).collect();
        let port = listener.local_addr()?.port().to_be_bytes();
        std::fs::write(private_folder.join("socket"), [&port[..], &token].concat())?;
        Ok(Self { listener, token, abandoned: AtomicBool::new(false) })
    }

    /// Waits for the child, or for [`Self::abandon`].
    pub fn accept(&self) -> io::Result<(TcpStream, TcpStream)> {
        loop {
            let (mut stream, _) = self.listener.accept()?;
            if self.abandoned.load(Ordering::SeqCst) {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            let mut offered = vec![0; self.token.len()];
            stream.set_read_timeout(Some(Duration::from_secs(5)))?;
            if stream.read_exact(&mut offered).is_ok() && offered == self.token {
                stream.set_read_timeout(None)?;
                stream.set_nodelay(true)?;
                return Ok((stream.try_clone()?, stream));
            }
        }
    }

    /// Releases a waiting [`Self::accept`], and makes a later one fail.
    pub fn abandon(&self) {
        self.abandoned.store(true, Ordering::SeqCst);
        let _ = self.listener.local_addr().and_then(TcpStream::connect);
    }
}
