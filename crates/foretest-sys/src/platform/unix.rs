//! Process groups and permissions on Linux and macOS.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::net::UnixListener;
pub(super) use std::os::unix::net::UnixStream as Stream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

const OWNER_ONLY: u32 = 0o700;
/// A group with a folder has a child that needs a moment to end its own strays.
const GUARD: &str = r#"trap '' HUP INT TERM; read -r line
[ -z "$1" ] || { command -p rm -rf -- "$1"; command -p sleep 1; }; kill -s KILL 0"#;

/// Led by a shell that waits on a pipe from foretest. However foretest ends, the pipe closes and the
/// shell kills the group. Until it is reaped, it also keeps the group's id from being reused.
#[derive(Debug)]
pub(super) struct Group {
    leader: Child,
    strays: BTreeSet<i32>,
    killed: bool,
}

impl Group {
    pub(super) fn new(folder: Option<&Path>) -> io::Result<Self> {
        let leader = Command::new("/bin/sh")
            .args(["-c", GUARD, "foretest-guard"])
            .args(folder)
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { leader, strays: BTreeSet::new(), killed: false })
    }

    pub(super) fn id(&self) -> u32 {
        self.leader.id()
    }

    /// The kernel keeps the list of members.
    pub(super) fn track(&mut self, _pid: u32) {}

    pub(super) fn adopt_strays(&mut self) {
        self.strays.extend(super::strays::of_group(self.id().cast_signed()));
    }

    pub(super) fn kill(&mut self) {
        if self.killed {
            return;
        }
        self.killed = true;
        if let Err(error) = kill_process_group(Pid::from_child(&self.leader), Signal::KILL) {
            tracing::debug!("cannot kill process group {}: {error}", self.id());
        }
        for stray in self.strays.iter().copied().filter_map(Pid::from_raw) {
            let _ = kill_process(stray, Signal::KILL);
        }
        let _ = self.leader.wait();
    }
}

pub(super) fn join_group(command: &mut Command, group: u32) {
    command.process_group(group.cast_signed());
}

pub(super) fn create_private_dir(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)
}

pub(super) fn make_private(builder: &mut tempfile::Builder<'_, '_>) {
    builder.permissions(std::fs::Permissions::from_mode(OWNER_ONLY));
}

pub(super) fn listen(address: &Path) -> io::Result<UnixListener> {
    UnixListener::bind(address)
}

pub(super) fn connect(address: &Path) -> io::Result<Stream> {
    Stream::connect(address)
}

/// Where a child process connects to foretest: two named pipes in a private folder. They need no network.
#[derive(Debug)]
pub struct Rendezvous {
    commands: PathBuf,
    messages: PathBuf,
}

impl Rendezvous {
    /// Prepares for one child, which is told the folder.
    pub fn new(private_folder: &Path) -> io::Result<Self> {
        let (commands, messages) = (private_folder.join("commands"), private_folder.join("messages"));
        // rustix has no `mkfifo` on macOS. A hook may run with a bare PATH.
        let program =
            which::which_in("mkfifo", Some("/usr/bin:/bin"), "/").unwrap_or_else(|_| "mkfifo".into());
        duct::cmd!(program, "-m", "600", &commands, &messages).stdin_null().run()?;
        Ok(Self { commands, messages })
    }

    /// Waits for the child, or for [`Self::abandon`].
    pub fn accept(&self) -> io::Result<(File, File)> {
        let commands = File::options().write(true).open(&self.commands)?;
        let messages = File::open(&self.messages)?;
        Ok((messages, commands))
    }

    /// Releases a waiting [`Self::accept`], and makes a later one fail.
    pub fn abandon(&self) {
        let pipes = [&self.commands, &self.messages];
        let _held = pipes.map(|pipe| File::options().read(true).write(true).open(pipe));
        for pipe in pipes {
            let _ = std::fs::remove_file(pipe);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// Returns once the shell and its child have both let go of the pipe.
    fn ends_whole_tree(end: impl FnOnce(&mut Group)) {
        let mut group = Group::new(None).unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", "(sleep 30; echo survived) & echo; wait"]).stdout(Stdio::piped());
        join_group(&mut command, group.id());
        let mut child = command.spawn().unwrap();
        let mut output = child.stdout.take().unwrap();
        output.read_exact(&mut [0]).unwrap();
        end(&mut group);
        assert_eq!(io::read_to_string(output).unwrap(), "");
        assert!(!child.wait().unwrap().success());
    }

    #[test]
    fn a_group_that_loses_its_owner_removes_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        Group::new(Some(folder.path())).unwrap().leader.wait().unwrap();
        assert!(!folder.path().exists());
    }

    #[test]
    fn killing_a_group_ends_grandchildren() {
        ends_whole_tree(Group::kill);
    }

    #[test]
    fn a_group_ends_when_its_owner_lets_go_of_the_pipe() {
        ends_whole_tree(|group| drop(group.leader.stdin.take()));
    }
}
