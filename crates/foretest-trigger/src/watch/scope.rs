//! Which paths a [`WatchSet`] covers, and what state they are in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foretest_core::Result;

use super::WatchSet;
use crate::files::{Pattern, Stamp};

/// The covered paths that exist. There is no stamp where only the name counts.
pub(super) type Snapshot = BTreeMap<PathBuf, Option<Stamp>>;

#[derive(Debug)]
pub(super) struct Scope {
    pub(super) root: PathBuf,
    set: WatchSet,
    patterns: Vec<Pattern>,
    /// The set's paths by their [`folded`] names, since a test or a build may spell them in any way.
    folders: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
    listings: BTreeSet<PathBuf>,
    /// The folders that lead to something covered, folded too.
    approaches: BTreeSet<PathBuf>,
}

impl Scope {
    pub(super) fn new(root: &Path, set: WatchSet) -> Result<Self> {
        let patterns = set.globs.iter().map(|glob| Pattern::new(root, glob)).collect::<Result<Vec<_>>>()?;
        let folders =
            set.folders.iter().chain(&set.listings).chain(patterns.iter().map(|pattern| &pattern.base));
        let ends = folders.map(PathBuf::as_path).chain(set.files.iter().filter_map(|file| file.parent()));
        let approaches = ends.flat_map(Path::ancestors).map(folded).collect();
        let [folders, files, listings] = [&set.folders, &set.files, &set.listings]
            .map(|paths| paths.iter().map(|path| folded(path)).collect());
        Ok(Self { root: root.to_owned(), set, patterns, folders, files, listings, approaches })
    }

    /// Whether a notification about `path` is worth a look. A file may be gone by now, or a folder.
    pub(super) fn concerns(&self, path: &Path) -> bool {
        self.covers(path) || (self.enters(path) && !path.is_file()) || path.ends_with(".gitignore")
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        self.covers_content(path) || (self.is_listed(path) && !is_scratch(path) && !self.excludes(path))
    }

    fn covers_content(&self, path: &Path) -> bool {
        let in_bulk = || self.in_folder(path) || self.patterns.iter().any(|pattern| pattern.covers(path));
        (self.files.contains(&folded(path)) || (!is_scratch(path) && in_bulk())) && !self.excludes(path)
    }

    fn is_listed(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.listings.contains(&folded(folder)))
    }

    fn in_folder(&self, path: &Path) -> bool {
        folded(path).ancestors().any(|folder| self.folders.contains(folder))
    }

    fn excludes(&self, path: &Path) -> bool {
        let is_state = |path: &Path| path.ends_with(".git") || path.ends_with(".foretest");
        path.ancestors()
            .take_while(|path| *path != self.root)
            .any(|path| is_state(path) || self.set.excluded.contains(path))
    }

    fn enters(&self, folder: &Path) -> bool {
        let under_pattern = || self.patterns.iter().any(|pattern| folder.starts_with(&pattern.base));
        (self.approaches.contains(&folded(folder)) || self.in_folder(folder) || under_pattern())
            && !self.excludes(folder)
    }

    /// The folders that need a watch.
    pub(super) fn folders(self: &Arc<Self>) -> BTreeSet<PathBuf> {
        let is_outside = |path: &&PathBuf| !path.starts_with(&self.root);
        let mut walk = ignore::WalkBuilder::new(&self.root);
        for folder in self.set.folders.iter().filter(is_outside) {
            walk.add(folder);
        }
        let scope = Arc::clone(self);
        walk.hidden(false)
            .ignore(false)
            .require_git(crate::git_dirs(&self.root).is_some())
            .follow_links(true);
        walk.filter_entry(move |entry| {
            entry.file_type().is_some_and(|kind| kind.is_dir()) && scope.enters(entry.path())
        });
        let around = self.set.files.iter().filter(is_outside).filter_map(|file| file.parent());
        let around = around.filter(|folder| folder.is_dir()).map(Path::to_owned);
        walk.build().flatten().map(ignore::DirEntry::into_path).chain(around).collect()
    }

    pub(super) fn snapshot(&self, folders: &BTreeSet<PathBuf>) -> Snapshot {
        let entries = folders.iter().filter_map(|folder| std::fs::read_dir(folder).ok()).flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter_map(|path| self.look_at(&path).map(|state| (path, state)))
            .collect()
    }

    /// The entry of `path` in a snapshot, if it has one.
    pub(super) fn look_at(&self, path: &Path) -> Option<Option<Stamp>> {
        let metadata = self.covers(path).then(|| path.metadata().ok())??;
        if metadata.is_file() && self.covers_content(path) {
            return Some(Some(Stamp::of(path, &metadata)));
        }
        (self.is_listed(path) || self.files.contains(&folded(path))).then_some(None)
    }
}

fn folded(path: &Path) -> PathBuf {
    foretest_sys::folded_name(&path.to_string_lossy()).into()
}

/// The swap, backup and temporary files of Vim, Emacs, JetBrains IDEs, Kate, GNOME and Finder.
fn is_scratch(path: &Path) -> bool {
    const STARTS: [&str; 3] = [".#", "#", ".goutputstream-"];
    const ENDS: [&str; 8] =
        ["~", ".swp", ".swo", ".swx", ".kate-swp", "___jb_tmp___", "___jb_old___", ".tmp"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || ["4913", ".DS_Store"].contains(&&*name)
}
