//! The files that the index lists.

use std::path::{Path, PathBuf};

use foretest_core::Result;

use super::command::{git, items, output};

/// Every tracked file, also of the submodules, as a path from `top`.
pub(crate) fn files(top: &Path) -> Result<Vec<PathBuf>> {
    let listing = output(&git(top, ["ls-files", "-z", "--recurse-submodules"]))?;
    Ok(items(&listing).map(foretest_sys::os::path_from_git).collect())
}

/// Whether a file below `folder` is tracked.
pub(crate) fn any_below(top: &Path, folder: &Path) -> Result<bool> {
    let args = ["--literal-pathspecs".as_ref(), "ls-files".as_ref(), "--".as_ref(), folder.as_os_str()];
    Ok(!output(&git(top, args))?.is_empty())
}
