//! Child processes that never outlive foretest, and folders and sockets closed to other users.
//!
//! `unix/` and `windows/` have the same functions, and no other code asks which system it is on.

mod connection;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
pub(crate) mod system;
#[cfg(any(windows, test))]
mod verbatim_paths;

use std::path::Path;
use std::process::{Child, Command, Output};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

pub use connection::{Connection, Listener};
use foretest_core::{Cancel, Result};
pub use system::Rendezvous;

/// How often a long wait looks at its [`Cancel`].
pub const POLL: Duration = Duration::from_millis(20);

/// What git exports to hooks. A build or a test that ran git with these set would act on the
/// user's own repository, whatever folder it ran in.
pub const GIT_HOOK_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_AUTHOR_DATE",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_EDITOR",
    "GIT_EXEC_PATH",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REFLOG_ACTION",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Which file a path names, and when that was last written, renamed or given other attributes.
pub(crate) struct FileVersion {
    pub(crate) file_id: u64,
    pub(crate) changed_at: SystemTime,
}

/// Processes that end together with their descendants: on drop, and also if foretest is killed.
///
/// They get none of git's hook variables, and no Ctrl-C from the terminal, which they must not read.
#[derive(Debug)]
pub struct ProcessGroup(system::Group);

impl ProcessGroup {
    /// An empty group.
    pub fn new() -> Result<Self> {
        Ok(Self(system::Group::new(None)?))
    }

    /// An empty group, which on Unix removes a temporary folder if foretest is killed.
    #[doc(hidden)]
    pub fn with_folder(folder: &tempfile::TempDir) -> Result<Self> {
        Ok(Self(system::Group::new(Some(folder.path()))?))
    }

    /// Starts a command in this group. The caller waits for the child, after dropping the group at the latest.
    pub fn spawn(&mut self, command: &mut Command) -> std::io::Result<Child> {
        enrol(command, self.0.id());
        let mut child = command.spawn()?;
        self.0.track(child.id()).inspect_err(|_| drop(child.kill()))?;
        Ok(child)
    }

    /// Starts a duct expression in this group.
    pub fn start(&mut self, expression: &duct::Expression) -> std::io::Result<duct::Handle> {
        let id = self.0.id();
        let enrolled = expression.before_spawn(move |command| {
            enrol(command, id);
            Ok(())
        });
        let handle = enrolled.start()?;
        for pid in handle.pids() {
            self.0.track(pid).inspect_err(|_| drop(handle.kill()))?;
        }
        Ok(handle)
    }

    /// Has the descendants that have left the group so far end with it.
    #[doc(hidden)]
    pub fn adopt_strays(&mut self) {
        self.0.adopt_strays();
    }

    /// Lets what is left of the group live on, such as a daemon that is the user's.
    #[doc(hidden)]
    pub fn release(mut self) {
        self.0.release();
    }

    /// Kills every process of the group at once.
    pub fn kill(&mut self) {
        self.0.kill();
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

fn enrol(command: &mut Command, group: u32) {
    system::join_group(command, group);
    for name in GIT_HOOK_VARIABLES {
        command.env_remove(name);
    }
}

static SHUTDOWN: OnceLock<Cancel> = OnceLock::new();

/// Names the request that ends foretest. It also stops work that outlives any one run, such as
/// compiling foretest's own Java code.
pub fn shut_down_on(cancel: &Cancel) {
    SHUTDOWN.get_or_init(|| cancel.clone());
}

/// The request that [`shut_down_on`] named.
pub fn shutdown() -> Cancel {
    SHUTDOWN.get().cloned().unwrap_or_default()
}

/// Runs a command in a group of its own, with no input. A status other than 0 is not an error.
///
/// The caller chooses what to capture, as with `stderr_to_stdout().stdout_capture()`.
pub fn run_to_end(expression: &duct::Expression, cancel: &Cancel) -> Result<Output> {
    let mut group = ProcessGroup::new()?;
    let handle = group.start(&expression.stdin_null().unchecked())?;
    while handle.wait_timeout(POLL)?.is_none() {
        if let Err(interrupted) = cancel.check() {
            group.kill();
            // Only to reap it: a daemon that left the group may hold the pipes open.
            handle.wait_timeout(POLL)?;
            return Err(interrupted);
        }
    }
    Ok(handle.into_output()?)
}

/// Creates a folder, and any missing parents, that only this user can enter.
pub fn create_private_dir(path: &Path) -> Result<()> {
    system::create_private_dir(path).map_err(|error| {
        let message = format!("cannot create the folder {}: {error}", path.display());
        std::io::Error::new(error.kind(), message).into()
    })
}

/// A new private folder in `parent`, which is removed on drop.
pub fn private_temp_dir(parent: &Path, prefix: &str) -> Result<tempfile::TempDir> {
    create_private_dir(parent)?;
    let mut builder = tempfile::Builder::new();
    system::make_private(builder.prefix(prefix));
    Ok(builder.tempdir_in(parent)?)
}
