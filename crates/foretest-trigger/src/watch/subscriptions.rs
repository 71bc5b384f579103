//! The system's watches: one for each folder, so that ignored folders get none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use foretest_core::{Error, Result};
use notify::{EventKindMask, PathOp, RecommendedWatcher, Watcher};

use super::debouncer::Message;

const OR_POLL: &str = "or use `foretest watch --poll`";

pub(super) struct Subscriptions {
    watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    /// Folders whose watch may have gone, or may be on a folder that has moved away.
    doubtful: BTreeSet<PathBuf>,
}

impl Subscriptions {
    pub(super) fn new(messages: Sender<Message>) -> Result<Self> {
        // Without opens and reads, which would be mostly our own.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let forward = move |event| drop(messages.send(Message::Notification(event)));
        let watcher = RecommendedWatcher::new(forward, config).map_err(|error| {
            Error::tool(format!("cannot watch files: {error}")).with_hint(format!(
                "on Linux raise the limit with `sudo sysctl fs.inotify.max_user_instances=1024`, {OR_POLL}"
            )).caused_by(&error)
        })?;
        Ok(Self { watcher, folders: BTreeSet::new(), doubtful: BTreeSet::new() })
    }

    /// Has the next [`Self::set`] renew the watches at and below `path`.
    pub(super) fn doubt(&mut self, path: &Path) {
        let below = self.folders.range(path.to_owned()..).take_while(|folder| folder.starts_with(path));
        self.doubtful.extend(below.cloned());
    }

    pub(super) fn doubt_all(&mut self) {
        self.doubtful.clone_from(&self.folders);
    }

    /// Watches exactly `wanted`, and says whether that took a new watch.
    pub(super) fn set(&mut self, wanted: &BTreeSet<PathBuf>) -> Result<bool> {
        let kept = &(&self.folders & wanted) - &std::mem::take(&mut self.doubtful);
        let mut operations: Vec<_> = self.folders.difference(&kept).map(PathOp::unwatch).collect();
        operations.extend(wanted.difference(&kept).map(PathOp::watch_non_recursive));
        self.folders.clone_from(wanted);
        while !operations.is_empty() {
            let Err(failure) = self.watcher.update_paths(operations) else { break };
            if let Some(error) = out_of_watches(&failure.source, wanted.len()) {
                return Err(error);
            }
            // A folder can vanish at any moment, and its parent's watch then tells.
            tracing::debug!("could not change a watch: {}", failure.source);
            operations = failure.remaining;
        }
        Ok(kept.len() < wanted.len())
    }
}

fn out_of_watches(error: &notify::Error, folders: usize) -> Option<Error> {
    matches!(error.kind, notify::ErrorKind::MaxFilesWatch).then(|| {
        Error::tool(format!("the system has run out of file watches; this project needs {folders}"))
            .with_hint(format!(
                "raise the limit with `sudo sysctl fs.inotify.max_user_watches=524288`, {OR_POLL}"
            ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_watches_names_the_setting() {
        let error = out_of_watches(&notify::Error::new(notify::ErrorKind::MaxFilesWatch), 9).unwrap();
        assert!(error.hint.unwrap().contains("fs.inotify.max_user_watches"));
        assert!(out_of_watches(&notify::Error::path_not_found(), 9).is_none());
    }
}
