//! Turns the noise of a file system into one message for each save.
//!
//! Notifications only say when to look. What changed is decided by comparing the files' stamps with
//! the last look, so a save by rename, a lost notification and polling all give the same answer.

mod debouncer;
mod scope;
mod subscriptions;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, SystemTime};

use foretest_core::{Error, Result};

use debouncer::{Debouncer, Message};
use scope::Scope;

/// What to watch. Paths are absolute and need not exist yet. Nothing in an ignored folder counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WatchSet {
    /// Folders, with everything below them.
    pub folders: BTreeSet<PathBuf>,
    /// Single files. For a folder here, only its coming and going counts.
    pub files: BTreeSet<PathBuf>,
    /// Folders in which names count, but not content.
    pub listings: BTreeSet<PathBuf>,
    /// Patterns from the root.
    pub globs: BTreeSet<String>,
    /// Files and folders that never count, such as build output.
    pub excluded: BTreeSet<PathBuf>,
}

/// What a save, or a burst of them, changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The files that were written, created or removed.
    pub paths: BTreeSet<PathBuf>,
    /// Whether there was a commit or a switch of branch.
    pub head_moved: bool,
}

/// Watches on a thread of its own until it is dropped.
#[derive(Debug)]
pub struct Watcher {
    root: PathBuf,
    messages: Sender<Message>,
}

impl Watcher {
    /// Every change from now on reaches `on_change`, as does an error after which some could be missed.
    /// With `poll`, it looks at that interval and asks the system for nothing.
    pub fn start(
        root: &Path,
        set: WatchSet,
        poll: Option<Duration>,
        on_change: impl FnMut(Result<Changes>) + Send + 'static,
    ) -> Result<Self> {
        let (messages, inbox) = channel();
        let debouncer = Debouncer::new(Scope::new(root, set)?, poll, messages.clone())?;
        std::thread::spawn(move || debouncer.run(&inbox, on_change));
        Ok(Self { root: root.to_owned(), messages })
    }

    /// Watches `set` from now on. This gives the changes not yet reported, among which are the
    /// files that are new to the set and were written after `since`.
    pub fn update(&self, set: WatchSet, since: SystemTime) -> Result<Changes> {
        let (reply, answer) = channel();
        let scope = Box::new(Scope::new(&self.root, set)?);
        let _ = self.messages.send(Message::Update { scope, since, reply });
        answer.recv().map_err(|_| Error::tool("the file watcher has stopped"))?
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::End);
    }
}
