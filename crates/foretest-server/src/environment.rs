//! What has to be the same for a session's JVMs to give a client's results.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::UNIX_EPOCH;

use foretest_core::{Fingerprint, Fingerprinter};
use foretest_orchestrator::Workspace;

/// Starts of the names of variables that only tell one shell, window, editor or `make` from another.
const OF_THE_WINDOW: &[&str] = &[
    "=",
    "WT_SESSION",
    "PROMPT",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "MAKEFLAGS",
    "MAKELEVEL",
    "MAKE_TERM",
    "MFLAGS",
    "TERM_SESSION_ID",
    "ITERM_SESSION_ID",
    "WINDOWID",
    "TMUX_PANE",
    "GNOME_TERMINAL_",
    "KONSOLE_DBUS_",
    "KITTY_WINDOW_ID",
    "WEZTERM_PANE",
    "GPG_TTY",
    "SSH_TTY",
    "SSH_CLIENT",
    "SSH_CONNECTION",
    "XDG_SESSION_ID",
    "NVIM",
    "MYVIMRC",
    "VIMRUNTIME",
    "VSCODE_",
    "ELECTRON_",
];

/// Stands for this process's binary, build arguments and environment variables.
pub(crate) fn fingerprint(workspace: &Workspace) -> Fingerprint {
    let mut key = Fingerprinter::default();
    if let Ok(binary) = std::env::current_exe() {
        let modified = binary.metadata().and_then(|metadata| metadata.modified()).unwrap_or(UNIX_EPOCH);
        let since_epoch = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
        key.add(binary.as_os_str().as_encoded_bytes()).add(since_epoch.as_nanos().to_le_bytes());
    }
    key.add_number(workspace.extra_build_args.len() as u64);
    for argument in &workspace.extra_build_args {
        key.add(argument);
    }
    let variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    for (name, value) in &variables {
        let name = name.as_encoded_bytes();
        if name != b"_" && !OF_THE_WINDOW.iter().any(|start| name.starts_with(start.as_bytes())) {
            key.add(name).add(value.as_encoded_bytes());
        }
    }
    key.finish()
}
