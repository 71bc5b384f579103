//! The system's watches.
//!
//! Linux has one for each folder, so that ignored folders get none. Windows and macOS have one for each tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use foretest_core::{Error, Result};
use foretest_sys::os::{MORE_WATCHES, WATCHES_TREES};
use notify::{EventKindMask, PathOp, RecommendedWatcher, Watcher};

use super::debouncer::Message;

/// For each watched folder, whether its watch covers all that is below it.
type Watches = BTreeMap<PathBuf, bool>;

pub(super) struct Subscriptions {
    watcher: RecommendedWatcher,
    watches: Watches,
    /// Folders whose watch may have gone, or may be on a folder that has moved away.
    doubtful: BTreeSet<PathBuf>,
}

impl Subscriptions {
    pub(super) fn new(messages: Sender<Message>) -> Result<Self> {
        // Without opens and reads, which would be mostly our own.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let forward = move |event| drop(messages.send(Message::Notification(event)));
        let watcher = RecommendedWatcher::new(forward, config)
            .map_err(|error| with_hint(format!("cannot watch files: {error}")).caused_by(&error))?;
        Ok(Self { watcher, watches: Watches::new(), doubtful: BTreeSet::new() })
    }

    /// Has the next [`Self::set`] renew the watches at and below `path`.
    pub(super) fn doubt(&mut self, path: &Path) {
        let from_path = self.watches.range(path.to_owned()..).map(|(folder, _)| folder);
        self.doubtful.extend(from_path.take_while(|folder| folder.starts_with(path)).cloned());
    }

    pub(super) fn doubt_all(&mut self) {
        self.doubtful = self.watches.keys().cloned().collect();
    }

    /// Watches the `wanted` folders of the project at `root`, and says whether that took a new watch.
    pub(super) fn set(&mut self, wanted: &BTreeSet<PathBuf>, root: &Path) -> Result<bool> {
        let wanted = match WATCHES_TREES {
            true => trees(wanted, root),
            false => wanted.iter().map(|folder| (folder.clone(), false)).collect(),
        };
        let doubtful = std::mem::take(&mut self.doubtful);
        let is_kept = |folder| self.watches.get(folder) == wanted.get(folder) && !doubtful.contains(folder);
        let mut operations: Vec<_> =
            self.watches.keys().filter(|folder| !is_kept(*folder)).map(PathOp::unwatch).collect();
        let ended = operations.len();
        operations.extend(wanted.iter().filter(|(folder, _)| !is_kept(*folder)).map(|(folder, &is_tree)| {
            if is_tree { PathOp::watch_recursive(folder) } else { PathOp::watch_non_recursive(folder) }
        }));
        let has_new_watch = operations.len() > ended;
        self.watches = wanted;
        while !operations.is_empty() {
            let Err(failure) = self.watcher.update_paths(operations) else { break };
            if let Some(error) = out_of_watches(&failure.source, self.watches.len()) {
                return Err(error);
            }
            // A folder can vanish at any moment, and its parent's watch then tells.
            tracing::debug!("could not change a watch: {}", failure.source);
            operations = failure.remaining;
        }
        Ok(has_new_watch)
    }
}

/// The fewest watches that cover the folders. A tree's watch does not follow links, and a folder
/// above the project, such as the user's home, is not watched as a tree.
fn trees(folders: &BTreeSet<PathBuf>, root: &Path) -> Watches {
    let may_be_tree =
        |folder: &Path| folders.contains(folder) && (folder == root || !root.starts_with(folder));
    let (covered, tops): (Vec<_>, Vec<_>) =
        folders.iter().partition(|folder| folder.parent().is_some_and(may_be_tree) && !folder.is_symlink());
    let parents: BTreeSet<&Path> = covered.iter().filter_map(|folder| folder.parent()).collect();
    tops.into_iter().map(|top| (top.clone(), parents.contains(top.as_path()))).collect()
}

fn out_of_watches(error: &notify::Error, watches: usize) -> Option<Error> {
    matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
        .then(|| with_hint(format!("the system has run out of file watches; this project needs {watches}")))
}

fn with_hint(message: String) -> Error {
    Error::tool(message).with_hint(format!("{MORE_WATCHES}, or use `foretest watch --poll`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_watches_names_the_setting() {
        let error = out_of_watches(&notify::Error::new(notify::ErrorKind::MaxFilesWatch), 9).unwrap();
        assert_eq!(error.hint.unwrap().contains("fs.inotify.max_user_watches"), cfg!(target_os = "linux"));
        assert!(out_of_watches(&notify::Error::path_not_found(), 9).is_none());
    }

    #[test]
    fn a_project_needs_one_watch_however_many_folders_it_has() {
        let mut folders = BTreeSet::from(["/h", "/h/shop", "/h/.m2", "/lib", "/lib/src"].map(PathBuf::from));
        folders.extend((0..500).map(|number| PathBuf::from(format!("/h/shop/{number}"))));
        let expected = [("/h", false), ("/h/.m2", false), ("/h/shop", true), ("/lib", true)];
        assert_eq!(
            trees(&folders, Path::new("/h/shop")),
            expected.map(|(top, is_tree)| (top.into(), is_tree)).into()
        );
    }
}
