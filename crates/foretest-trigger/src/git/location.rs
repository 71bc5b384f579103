//! A project's place in its repository.

use std::path::{Path, PathBuf};

use foretest_core::{Fingerprint, Result};

use super::{GitDirs, git_dirs, not_a_repository};

/// A project's folder, which may be below the top of the working tree.
#[derive(Clone, Debug)]
pub struct Location {
    /// The repository.
    pub dirs: GitDirs,
    /// The folder from the top, with `/`; `.` for the top itself.
    pub folder: String,
}

impl Location {
    /// Where `project_root` is. Outside git this is an error.
    pub fn of(project_root: &Path) -> Result<Self> {
        let dirs = git_dirs(project_root).ok_or_else(|| not_a_repository(project_root))?;
        let root = foretest_sys::os::real_path(project_root)?;
        let below = root.strip_prefix(&dirs.work_tree).map_err(|_| not_a_repository(project_root))?;
        let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
        Ok(Self { folder: if parts.is_empty() { ".".into() } else { parts.join("/") }, dirs })
    }

    /// The project's root in the user's working tree.
    pub fn project_root(&self) -> PathBuf {
        self.dirs.work_tree.join(&self.folder).components().collect()
    }

    /// Where the hooks keep this project's checkouts and runs. It goes when the worktree does.
    pub fn hook_folder(&self) -> PathBuf {
        self.dirs.git_dir.join("foretest/hook").join(Fingerprint::of(&self.folder).to_string())
    }
}
