//! Gives a checkout a repository of its own, which shares the user's objects.
//!
//! A build that runs `git describe` then sees the commit under test, and a test that runs
//! `git commit` cannot reach the user's branches.

use std::path::Path;

use foretest_core::Result;

use super::command::{git, output};
use crate::{Commit, GitDirs, files};

const SHA1_DIGITS: usize = 40;

pub(crate) fn write(user: &GitDirs, head: &Commit, top: &Path) -> Result<()> {
    let own = top.join(".git");
    fs_err::create_dir_all(own.join("objects/info"))?;
    fs_err::create_dir_all(own.join("refs"))?;
    let config = match head.id.len() {
        SHA1_DIGITS => "[core]\n\tlongpaths = true\n\trepositoryformatversion = 0\n",
        _ => {
            "[core]\n\tlongpaths = true\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
        }
    };
    fs_err::write(own.join("config"), config)?;
    let objects = user.common_dir.join("objects");
    fs_err::write(
        own.join("objects/info/alternates"),
        [objects.as_os_str().as_encoded_bytes(), b"\n"].concat(),
    )?;
    fs_err::write(own.join("HEAD"), format!("{}\n", head.id))?;
    let tags = git(&user.work_tree, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]);
    fs_err::write(own.join("packed-refs"), output(&tags)?)?;
    for name in ["shallow", "info/exclude"] {
        files::remove(&own.join(name))?;
        if let Ok(content) = std::fs::read(user.common_dir.join(name)) {
            fs_err::create_dir_all(own.join("info"))?;
            fs_err::write(own.join(name), content)?;
        }
    }
    files::remove(&own.join("index.lock"))?;
    output(&git(top, ["-c", "core.fsmonitor=", "read-tree", "HEAD"])).map(drop)
}
