//! Linux and macOS.

use std::ffi::OsStr;
use std::fs::{Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

/// The path that git printed as these bytes.
pub(crate) fn path_from_git(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// When the file was last written, renamed or replaced. No program can set this time back.
pub(crate) fn changed_at(metadata: &Metadata) -> SystemTime {
    let seconds = metadata.ctime().try_into().unwrap_or(0);
    SystemTime::UNIX_EPOCH + Duration::new(seconds, metadata.ctime_nsec().try_into().unwrap_or(0))
}

pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    fs_err::set_permissions(path, Permissions::from_mode(0o755))
}

pub(crate) fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(fs_err::read_link(link)?, copy)
}

/// Lets the command outlive the terminal, and keeps Ctrl-C there from reaching it.
pub(crate) fn detach(command: &mut Command) {
    // SAFETY: `setsid` is async-signal-safe, and the closure touches no memory.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// Makes a detached process, and all that it starts, yield to the user's own work.
pub(crate) fn lower_priority() {
    const NICENESS: i32 = 10;
    let _ = rustix::process::nice(NICENESS);
    // Linux desktops share the processor between sessions first, and this process leads its own.
    if rustix::process::getsid(None) == Ok(rustix::process::getpid()) {
        let _ = std::fs::write("/proc/self/autogroup", NICENESS.to_string());
    }
}

/// The command that shows a desktop notification.
pub(crate) fn notification(title: &str, body: &str) -> duct::Expression {
    if cfg!(target_os = "macos") {
        let script =
            "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
        return duct::cmd("osascript", ["-e", script, "--", title, body]);
    }
    // Notification servers read the body as markup, and notify-send expands backslashes in it.
    let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', "\\\\");
    duct::cmd("notify-send", ["--app-name=foretest", "--", title, &body])
}

/// The command that runs a line of the user's own.
pub(crate) fn shell(line: &str) -> duct::Expression {
    duct::cmd("/bin/sh", ["-c", line])
}

pub(crate) fn in_own_group(command: &duct::Expression) -> duct::Expression {
    command.before_spawn(|command| {
        command.process_group(0);
        Ok(())
    })
}

/// Kills a command that was started [`in_own_group`], with all that it started.
pub(crate) fn kill_group(child: &duct::Handle) -> io::Result<()> {
    let mut leaders =
        child.pids().into_iter().filter_map(|id| rustix::process::Pid::from_raw(id.cast_signed()));
    Ok(leaders
        .try_for_each(|leader| rustix::process::kill_process_group(leader, rustix::process::Signal::KILL))?)
}
