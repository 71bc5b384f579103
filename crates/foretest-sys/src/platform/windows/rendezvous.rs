//! Connections to children.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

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
