//! Where a repository keeps its files.

use std::path::{Path, PathBuf};

use foretest_core::{Error, Result};

use super::command::{git, text};
use super::{Git2Result, git2_or_command};

/// The folders of one working tree, all absolute and free of symbolic links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitDirs {
    /// What all worktrees of the repository share: `.git` of the main one.
    pub common_dir: PathBuf,
    /// This worktree's own `HEAD` and index. In the main worktree it is `common_dir`.
    pub git_dir: PathBuf,
    /// The top of the working tree.
    pub work_tree: PathBuf,
}

/// The repository whose working tree holds `dir`, if there is one. Hook variables play no part.
pub fn git_dirs(dir: &Path) -> Option<GitDirs> {
    let dir = foretest_sys::os::real_path(dir).ok()?;
    let top = dir.ancestors().find(|folder| folder.join(".git").exists())?;
    git2_or_command(read_with_git2(top), || ask_command(top)).ok()?
}

fn read_with_git2(top: &Path) -> Git2Result<Option<GitDirs>> {
    let repository = git2::Repository::open(top)?;
    let Some(work_tree) = repository.workdir() else { return Ok(None) };
    Ok(GitDirs::resolved(repository.commondir(), repository.path(), work_tree))
}

fn ask_command(top: &Path) -> Result<Option<GitDirs>> {
    let answer = text(&git(top, ["rev-parse", "--git-common-dir", "--git-dir", "--show-toplevel"]))?;
    let paths: Vec<_> = answer.lines().map(|line| top.join(line)).collect();
    let [common_dir, git_dir, work_tree] = &paths[..] else { return Ok(None) };
    Ok(GitDirs::resolved(common_dir, git_dir, work_tree))
}

/// Where git looks for hooks, which `core.hooksPath` may have moved.
pub(crate) fn hooks_folder(dirs: &GitDirs) -> Result<PathBuf> {
    let answer = text(&git(&dirs.work_tree, ["rev-parse", "--git-path", "hooks"]))?;
    Ok(dirs.work_tree.join(answer))
}

impl GitDirs {
    fn resolved(common_dir: &Path, git_dir: &Path, work_tree: &Path) -> Option<Self> {
        Some(Self {
            common_dir: foretest_sys::os::real_path(common_dir).ok()?,
            git_dir: foretest_sys::os::real_path(git_dir).ok()?,
            work_tree: foretest_sys::os::real_path(work_tree).ok()?,
        })
    }
}

pub(crate) fn not_a_repository(dir: &Path) -> Error {
    Error::usage(format!("{} is not in a git repository", dir.display()))
        .with_hint("run `git init` first, or use `foretest run` or `foretest watch`, which need none")
}
