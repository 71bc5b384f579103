//! Windows.

use std::fs::Metadata;
use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

/// The path that git printed as these bytes.
pub(crate) fn path_from_git(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// When the file was last written or replaced.
pub(crate) fn changed_at(metadata: &Metadata) -> SystemTime {
    metadata.modified().ok().max(metadata.created().ok()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// Git for Windows runs any hook that starts with `#!`.
pub(crate) fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Making a link takes a privilege, so this copies what it points to.
pub(crate) fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    fs_err::copy(link, copy).map(drop)
}

/// Lets the command outlive the console, at low priority.
pub(crate) fn detach(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x0000_4000;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | BELOW_NORMAL_PRIORITY_CLASS | CREATE_NO_WINDOW);
}

/// [`detach`] has set the priority already.
pub(crate) fn lower_priority() {}

/// The command that shows a desktop notification.
pub(crate) fn notification(title: &str, body: &str) -> duct::Expression {
    let script = "Add-Type -AssemblyName System.Windows.Forms; \
        $icon = New-Object System.Windows.Forms.NotifyIcon; \
        $icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true; \
        $icon.ShowBalloonTip(4000, $env:FORETEST_TITLE, $env:FORETEST_BODY, 'None'); \
        Start-Sleep 4; $icon.Dispose()";
    let command = duct::cmd("powershell", ["-NoProfile", "-Command", script]);
    command.env("FORETEST_TITLE", title).env("FORETEST_BODY", body)
}

/// The command that runs a line of the user's own.
pub(crate) fn shell(line: &str) -> duct::Expression {
    let line = line.to_owned();
    duct::cmd("cmd", ["/C"]).before_spawn(move |command| {
        command.raw_arg(&line);
        Ok(())
    })
}

/// [`kill_group`] follows parents here, and needs no group.
pub(crate) fn in_own_group(command: &duct::Expression) -> duct::Expression {
    command.clone()
}

/// Kills a command, with all that it started.
pub(crate) fn kill_group(child: &duct::Handle) -> io::Result<()> {
    let kill = |id: u32| duct::cmd!("taskkill", "/T", "/F", "/PID", id.to_string()).run().map(drop);
    child.pids().into_iter().try_for_each(kill)
}
