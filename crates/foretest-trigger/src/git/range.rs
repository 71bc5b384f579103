//! The commits of a range such as `v1.0..main`.

use foretest_core::{Error, Result};

use super::command::{git, text};
use super::{Commit, GitDirs, find_commit};

/// For `A..B`, the first-parent line that leads to `B` and is not part of `A`, the oldest first.
/// The commit that the line grew from comes before them. As in git, a missing end is `HEAD`.
pub fn commits_in(dirs: &GitDirs, range: &str) -> Result<Vec<Commit>> {
    let refuse = |problem: &str| {
        Error::usage(format!("`{range}` {problem}"))
            .with_hint("name an older commit and a newer one, as in HEAD~20..HEAD")
    };
    let (from, to) = range
        .split_once("..")
        .filter(|(_, to)| !to.starts_with('.'))
        .ok_or_else(|| refuse("is not a range A..B"))?;
    let end = |name: &str| find_commit(dirs, if name.is_empty() { "HEAD" } else { name });
    let between = format!("{}..{}", end(from)?.id, end(to)?.id);
    let ids = text(&git(&dirs.work_tree, ["rev-list", "--first-parent", "--reverse", &between, "--"]))?;
    let oldest = ids.lines().next().ok_or_else(|| refuse("holds no commits"))?;
    let start = find_commit(dirs, &format!("{oldest}^"))
        .map_err(|cause| refuse("has ends with no common history").caused_by(&cause))?;
    std::iter::once(Ok(start)).chain(ids.lines().map(|id| find_commit(dirs, id))).collect()
}
