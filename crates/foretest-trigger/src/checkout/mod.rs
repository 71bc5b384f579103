//! A private copy of a project, kept between uses so that its builds stay warm.

mod sources;
mod sync;

use std::path::{Path, PathBuf};

use foretest_core::{Cancel, Result};

use crate::files::{self, Pattern};
use crate::git::{own_repository, trees};
use crate::{GitDirs, find_commit, git_dirs};
use sources::Sources;

/// What a [`Checkout`] can hold.
#[derive(Clone, Copy, Debug)]
pub enum Content<'a> {
    /// The commit that this revision names.
    Commit(&'a str),
    /// What is staged in the worktree's index, or in the index file that git gave to a hook.
    Staged(Option<&'a Path>),
    /// The files as they are now, without the ignored ones. This works outside git too.
    WorkingTree,
}

/// A copy of the whole repository that holds a project. Only one process has it open at a time.
///
/// It never changes the user's index, configuration or list of worktrees.
#[derive(Debug)]
pub struct Checkout {
    dirs: Option<GitDirs>,
    /// The top of the user's files.
    original: PathBuf,
    /// The project's folder, from the top.
    prefix: PathBuf,
    folder: PathBuf,
    _lock: std::fs::File,
}

impl Checkout {
    /// Opens or creates the copy in `folder`, and waits if another process is using it.
    pub fn open(project_root: &Path, folder: &Path, cancel: &Cancel) -> Result<Self> {
        let project_root = foretest_sys::os::real_path(project_root)?;
        let dirs = git_dirs(&project_root);
        let original = dirs.as_ref().map_or(&project_root, |dirs| &dirs.work_tree).clone();
        let prefix = project_root.strip_prefix(&original).unwrap_or(Path::new("")).to_owned();
        foretest_sys::create_private_dir(folder)?;
        let folder = foretest_sys::os::real_path(folder)?;
        let lock = files::lock(&folder.join("lock"), cancel)?;
        Ok(Self { dirs, original, prefix, folder, _lock: lock })
    }

    /// The project's root inside the copy.
    pub fn project_root(&self) -> PathBuf {
        self.top().components().chain(self.prefix.components()).collect()
    }

    /// Makes the copy hold `content`, and the user's files that match the globs in `also`, which
    /// start at the project's root.
    ///
    /// Only files that differ are written, and that includes any that were edited in the copy.
    /// What a build added stays, as it would in a working tree. The result is a list of warnings.
    pub fn update(&self, content: Content<'_>, also: &[String], cancel: &Cancel) -> Result<Vec<String>> {
        let mut sources = Sources::default();
        let head = match content {
            Content::Commit(revision) => {
                let commit = find_commit(self.repository()?, revision)?;
                sources.add_tree(self.repository()?, &commit.id)?;
                Some(commit)
            }
            Content::Staged(index) => {
                let dirs = self.repository()?;
                let index = index.map_or_else(|| dirs.git_dir.join("index"), Path::to_owned);
                sources.add_tree(dirs, &trees::staged_tree(&dirs.work_tree, &index, &self.folder)?)?;
                find_commit(dirs, "HEAD").ok()
            }
            Content::WorkingTree => {
                sources.add_working_tree(&self.original, self.dirs.is_some(), &self.folder)?;
                self.dirs.as_ref().and_then(|dirs| find_commit(dirs, "HEAD").ok())
            }
        };
        for glob in also {
            sources.add_matches(&self.original, &Pattern::new(&self.original.join(&self.prefix), glob)?);
        }
        sync::sync(&sources, &self.folder, &self.top(), cancel)?;
        if let (Some(dirs), Some(head)) = (&self.dirs, head) {
            own_repository::write(dirs, &head, &self.top())?;
        }
        Ok(sources.warnings)
    }

    /// The copy has the original's name, since builds name things after their folder.
    fn top(&self) -> PathBuf {
        self.folder.join("files").join(self.original.file_name().unwrap_or("project".as_ref()))
    }

    fn repository(&self) -> Result<&GitDirs> {
        self.dirs.as_ref().ok_or_else(|| crate::git::not_a_repository(&self.original))
    }
}
