//! Tells the user about a run that they are not looking at.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use foretest_core::{Error, Result};
use foretest_sys::{ProcessGroup, os};

/// Shows a desktop notification, where there is a desktop.
pub fn notify_desktop(title: &str, body: &str) -> Result<()> {
    run_for_at_most(Duration::from_secs(10), &os::notification(title, body), "the desktop notification")
}

/// Runs a line of the user's own in `dir`. Results reach it as `variables`, never as shell text.
pub fn run_user_command(line: &str, dir: &Path, variables: &[(&str, OsString)]) -> Result<()> {
    let command = os::shell(line).dir(dir);
    let command = variables.iter().fold(command, |command, (name, value)| command.env(name, value));
    run_for_at_most(Duration::from_secs(60), &command, &format!("`{line}`"))
}

fn run_for_at_most(limit: Duration, command: &duct::Expression, name: &str) -> Result<()> {
    let failed = |why: String| Error::tool(format!("{name} failed: {why}"));
    let mut group = ProcessGroup::new()?;
    let child = group.start(&command.stdin_null().unchecked()).map_err(|error| failed(error.to_string()))?;
    let Some(output) = child.wait_timeout(limit)? else {
        return Err(failed(format!("it was stopped after {} s", limit.as_secs())));
    };
    // It may have opened a browser, say.
    group.release();
    if output.status.success() { Ok(()) } else { Err(failed(output.status.to_string())) }
}
