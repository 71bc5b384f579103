//! The `git` command, aimed only by its folder.

use std::ffi::OsString;
use std::path::Path;

use foretest_core::{Error, Result};

use super::HOOK_VARIABLES;

/// `git args…` in `dir`, with none of the [`HOOK_VARIABLES`].
pub(super) fn git(dir: &Path, args: impl IntoIterator<Item = impl Into<OsString>>) -> duct::Expression {
    git_with(dir, args, &[])
}

/// [`git`] with variables of our own choosing.
pub(super) fn git_with(
    dir: &Path,
    args: impl IntoIterator<Item = impl Into<OsString>>,
    variables: &[(&str, &Path)],
) -> duct::Expression {
    // A private checkout lies deeper than the user's, and git on Windows stops at 260 characters.
    let args = ["-c".into(), "core.longpaths=true".into()]
        .into_iter()
        .chain(args.into_iter().map(Into::<OsString>::into));
    // With duct the innermost setting wins, so ours come first.
    let mut command = duct::cmd("git", args).dir(dir);
    for (name, value) in variables {
        command = command.env(name, value);
    }
    for name in HOOK_VARIABLES {
        command = command.env_remove(name);
    }
    command
}

/// What a git command printed, or its own words for why it failed.
pub(super) fn output(command: &duct::Expression) -> Result<Vec<u8>> {
    let output =
        command.stdin_null().stdout_capture().stderr_capture().unchecked().run().map_err(|error| {
            Error::tool(format!("cannot run git: {error}"))
                .with_hint("install git, and put it on the PATH")
                .caused_by(&error)
        })?;
    if !output.status.success() {
        return Err(Error::tool(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    Ok(output.stdout)
}

/// The text that a git command printed, without the last line break.
pub(super) fn text(command: &duct::Expression) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(command)?).trim_end_matches(['\r', '\n']).to_owned())
}

/// The items of a list that git printed under `-z`.
pub(super) fn items(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|item| !item.is_empty())
}
