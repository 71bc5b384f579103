//! All that foretest asks of git. Callers cannot tell whether git2 or the `git` command answers.
//!
//! git2 is quicker, but cannot open every repository. The command answers where git2 fails, and does
//! all that depends on the user's attributes, filters and configuration.

mod command;
mod commits;
mod dirs;
pub(crate) mod head;
mod location;
pub(crate) mod own_repository;
mod range;
pub(crate) mod tracked;
pub(crate) mod trees;

use foretest_core::Result;

pub use commits::{Commit, find_commit};
pub use dirs::{GitDirs, git_dirs};
pub(crate) use dirs::{hooks_folder, not_a_repository};
pub use location::Location;
pub use range::commits_in;

/// What git exports to hooks. A build or a test that ran git with these set would act on the
/// user's own repository, whatever folder it ran in.
pub const HOOK_VARIABLES: &[&str] = foretest_sys::GIT_HOOK_VARIABLES;

type Git2Result<T> = std::result::Result<T, git2::Error>;

/// git2's answer if it has one, or else the command's.
fn git2_or_command<T>(from_git2: Git2Result<T>, ask_command: impl FnOnce() -> Result<T>) -> Result<T> {
    from_git2.or_else(|error| {
        tracing::debug!("asking the git command, since git2 cannot answer: {error}");
        ask_command()
    })
}
