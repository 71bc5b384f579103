//! Lists the files that a checkout should hold, and where each comes from.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use foretest_core::{Error, Fingerprint, Fingerprinter, Result};
use walkdir::WalkDir;

use crate::files::{Pattern, Stamp};
use crate::git::tracked;
use crate::git::trees::{self, Entry};
use crate::{GitDirs, git_dirs};

/// The folders of git's and foretest's own state, which no checkout gets.
const STATE_FOLDERS: [&str; 2] = [".git", ".foretest"];

#[derive(Debug, Default)]
pub(super) struct Sources {
    /// By path from the top of the checkout.
    pub(super) files: BTreeMap<PathBuf, Source>,
    /// The repository's tree, and one for each submodule.
    pub(super) trees: Vec<Tree>,
    pub(super) warnings: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Source {
    pub(super) origin: Origin,
    /// Stays the same only while the content does.
    pub(super) version: Fingerprint,
}

#[derive(Debug)]
pub(super) enum Origin {
    /// Indexes into [`Sources::trees`], and into that tree's entries.
    Blob {
        tree: usize,
        entry: usize,
    },
    File(PathBuf),
}

#[derive(Debug)]
pub(super) struct Tree {
    pub(super) git_dir: PathBuf,
    /// Its folder, from the top of the checkout.
    pub(super) prefix: PathBuf,
    pub(super) entries: Vec<Entry>,
}

impl Sources {
    /// Adds a commit or a tree, with the submodules that the user has initialised.
    pub(super) fn add_tree(&mut self, dirs: &GitDirs, id: &str) -> Result<()> {
        self.add_entries(dirs, Path::new(""), trees::entries(&dirs.git_dir, id)?)
    }

    fn add_entries(&mut self, dirs: &GitDirs, prefix: &Path, entries: Vec<Entry>) -> Result<()> {
        // Attributes decide line endings and filters, so a change to them may change any file.
        let mut attributes = Fingerprinter::default();
        for entry in entries.iter().filter(|entry| entry.name.ends_with(b".gitattributes")) {
            attributes.add(&entry.name).add(&entry.id);
        }
        let attributes = attributes.finish().0;
        let tree = self.trees.len();
        let mut submodules = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let path = prefix.join(entry.path());
            if !is_plain(&path) {
                self.warnings.push(format!("left out {}, which is not a safe path", path.display()));
            } else if entry.is_submodule() {
                submodules.push(entry.clone());
            } else {
                let mut version = Fingerprinter::default();
                version.add(&entry.id).add(entry.mode.to_le_bytes()).add_number(attributes);
                let origin = Origin::Blob { tree, entry: index };
                self.files.insert(path, Source { origin, version: version.finish() });
            }
        }
        self.trees.push(Tree { git_dir: dirs.git_dir.clone(), prefix: prefix.to_owned(), entries });
        submodules.iter().try_for_each(|submodule| self.add_submodule(dirs, prefix, submodule))
    }

    fn add_submodule(&mut self, parent: &GitDirs, prefix: &Path, submodule: &Entry) -> Result<()> {
        let path = prefix.join(submodule.path());
        let Some(dirs) = submodule_dirs(parent, &submodule.path()) else {
            self.warnings
                .push(format!("left out the submodule {}, which is not initialised", path.display()));
            return Ok(());
        };
        let entries = trees::entries(&dirs.git_dir, &submodule.id).map_err(|cause| {
            Error::tool(format!("the submodule {} does not have commit {}", path.display(), submodule.id))
                .with_hint("run `git submodule update --init --recursive`")
                .caused_by(&cause)
        })?;
        self.add_entries(&dirs, &path, entries)
    }

    /// Adds the files below `top` that are tracked or not ignored, apart from the checkout itself.
    pub(super) fn add_working_tree(&mut self, top: &Path, in_git: bool, checkout: &Path) -> Result<()> {
        let checkout = checkout.to_owned();
        let mut walk = ignore::WalkBuilder::new(top);
        walk.hidden(false).ignore(false).require_git(in_git).parents(in_git);
        walk.filter_entry(move |entry| !is_state(entry.file_name()) && entry.path() != checkout);
        for entry in walk.build() {
            match entry {
                Ok(entry) => self.add_file(top, entry.path()),
                Err(error) => self.warnings.push(format!("left out of the copy: {error}")),
            }
        }
        if in_git {
            for path in tracked::files(top)? {
                self.add_file(top, &top.join(path));
            }
        }
        Ok(())
    }

    /// Adds the files below `top` that `pattern` covers, ignored or not.
    pub(super) fn add_matches(&mut self, top: &Path, pattern: &Pattern) {
        let walk = WalkDir::new(&pattern.base).into_iter().filter_entry(|entry| !is_state(entry.file_name()));
        for entry in walk.flatten().filter(|entry| pattern.covers(entry.path())) {
            self.add_file(top, entry.path());
        }
    }

    /// What is listed already wins, so a pattern cannot put an edit into a commit's checkout.
    fn add_file(&mut self, top: &Path, file: &Path) {
        let Ok(path) = file.strip_prefix(top) else { return };
        if path.ancestors().any(|path| self.files.contains_key(path)) {
            return;
        }
        let Ok(metadata) = file.symlink_metadata() else { return };
        if metadata.is_file() || metadata.is_symlink() {
            let version = Stamp::of(file, &metadata).fingerprint();
            self.files.insert(path.to_owned(), Source { origin: Origin::File(file.to_owned()), version });
        }
    }
}

/// The submodule's repository, which outlives its folder when the user switches branch.
fn submodule_dirs(parent: &GitDirs, path: &Path) -> Option<GitDirs> {
    let work_tree = parent.work_tree.join(path);
    if work_tree.join(".git").exists() {
        return git_dirs(&work_tree);
    }
    let git_dir = parent.git_dir.join("modules").join(path);
    git_dir.join("HEAD").exists().then(|| GitDirs { common_dir: git_dir.clone(), git_dir, work_tree })
}

fn is_state(name: &std::ffi::OsStr) -> bool {
    STATE_FOLDERS.iter().any(|folder| name.eq_ignore_ascii_case(folder))
}

fn is_plain(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}
