//! Where `HEAD` is, and whether git is in the middle of moving it.

use super::command::{git, text};
use super::{Git2Result, GitDirs, find_commit, git2_or_command};

/// The branch and the commit. Either is absent when `HEAD` is detached or unborn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Head {
    /// The full name, such as `refs/heads/main`.
    pub(crate) branch: Option<String>,
    commit: Option<String>,
}

impl Head {
    pub(crate) fn read(dirs: &GitDirs) -> Self {
        Self { branch: branch(dirs), commit: find_commit(dirs, "HEAD").ok().map(|commit| commit.id) }
    }
}

fn branch(dirs: &GitDirs) -> Option<String> {
    let ask_command = || text(&git(&dirs.work_tree, ["symbolic-ref", "--quiet", "HEAD"])).map(Some);
    git2_or_command(branch_from_git2(dirs), ask_command).ok()?
}

fn branch_from_git2(dirs: &GitDirs) -> Git2Result<Option<String>> {
    let repository = git2::Repository::open(&dirs.git_dir)?;
    let head = repository.find_reference("HEAD")?;
    Ok(head.symbolic_target_bytes().map(|name| String::from_utf8_lossy(name).into_owned()))
}

/// Whether a rebase, or a cherry-pick or revert of several commits, is under way.
pub(crate) fn in_series(dirs: &GitDirs) -> bool {
    ["rebase-merge", "rebase-apply", "sequencer"].iter().any(|state| dirs.git_dir.join(state).is_dir())
}

/// The reference that will name the outcome of the series under way.
pub(crate) fn series_target(dirs: &GitDirs) -> String {
    let name_in = |state: &str| std::fs::read_to_string(dirs.git_dir.join(state).join("head-name")).ok();
    let rebased = name_in("rebase-merge").or_else(|| name_in("rebase-apply"));
    let rebased = rebased.map(|name| name.trim().to_owned()).filter(|name| name.starts_with("refs/"));
    rebased.or_else(|| branch(dirs)).unwrap_or_else(|| "HEAD".into())
}
