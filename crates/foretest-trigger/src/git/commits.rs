//! Commits by name.

use foretest_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::command::{git, text};
use super::{Git2Result, GitDirs, git2_or_command};

/// One commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// The full hash.
    pub id: String,
    /// The first line of the message.
    pub subject: String,
}

impl Commit {
    /// The hash as people quote it.
    pub fn short_id(&self) -> &str {
        self.id.get(..7).unwrap_or(&self.id)
    }
}

impl std::fmt::Display for Commit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} \"{}\"", self.short_id(), self.subject.replace(char::is_control, " "))
    }
}

/// The commit that `revision` names, such as `HEAD~2`, a branch or a tag.
pub fn find_commit(dirs: &GitDirs, revision: &str) -> Result<Commit> {
    git2_or_command(read_with_git2(dirs, revision), || ask_command(dirs, revision)).map_err(|cause| {
        Error::usage(format!("{revision} is not a commit of this repository"))
            .with_hint("check the name with `git log`; a shallow clone may need `git fetch --deepen`")
            .caused_by(&cause)
    })
}

fn read_with_git2(dirs: &GitDirs, revision: &str) -> Git2Result<Commit> {
    let repository = git2::Repository::open(&dirs.git_dir)?;
    let commit = repository.revparse_single(revision)?.peel_to_commit()?;
    let subject = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned();
    Ok(Commit { id: commit.id().to_string(), subject })
}

fn ask_command(dirs: &GitDirs, revision: &str) -> Result<Commit> {
    let commit = format!("{revision}^{{commit}}");
    let args = ["log", "-1", "--no-show-signature", "--format=%H %s", "--end-of-options", &commit, "--"];
    let answer = text(&git(&dirs.work_tree, args))?;
    let (id, subject) = answer.split_once(' ').ok_or_else(|| Error::tool("git named no commit"))?;
    Ok(Commit { id: id.into(), subject: subject.into() })
}
