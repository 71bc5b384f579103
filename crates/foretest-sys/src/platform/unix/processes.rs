//! Process groups, and processes that outlive foretest.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// Linux takes 128 KiB in one argument.
pub const LONGEST_COMMAND_LINE: usize = 100_000;
/// A group with a folder has a child that needs a moment to end its own strays.
const GUARD: &str = r#"trap '' HUP INT TERM; read -r line
[ -z "$1" ] || { command -p rm -rf -- "$1"; command -p sleep 1; }; kill -s KILL 0"#;

/// Led by a shell that waits on a pipe from foretest. However foretest ends, the pipe closes and the
/// shell kills the group. Until it is reaped, it also keeps the group's id from being reused.
#[derive(Debug)]
pub(crate) struct Group {
    leader: Child,
    strays: BTreeSet<i32>,
    has_ended: bool,
}

impl Group {
    pub(crate) fn new(folder: Option<&Path>) -> io::Result<Self> {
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
        Ok(Self { leader, strays: BTreeSet::new(), has_ended: false })
    }

    pub(crate) fn id(&self) -> u32 {
        self.leader.id()
    }

    /// The kernel keeps the list of members.
    pub(crate) fn track(&mut self, _pid: u32) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn adopt_strays(&mut self) {
        self.strays.extend(super::strays::of_group(self.id().cast_signed()));
    }

    pub(crate) fn kill(&mut self) {
        if self.has_ended {
            return;
        }
        self.has_ended = true;
        if let Err(error) = kill_process_group(Pid::from_child(&self.leader), Signal::KILL) {
            tracing::debug!("cannot kill process group {}: {error}", self.id());
        }
        for stray in self.strays.iter().copied().filter_map(Pid::from_raw) {
            let _ = kill_process(stray, Signal::KILL);
        }
        let _ = self.leader.wait();
    }

    pub(crate) fn release(&mut self) {
        self.has_ended = true;
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}

pub(crate) fn join_group(command: &mut Command, group: u32) {
    command.process_group(group.cast_signed());
}

/// Starts a command that outlives the terminal, and that Ctrl-C there does not reach.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    // SAFETY: `setsid` is async-signal-safe, and the closure touches no memory.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command.spawn().map(drop)
}

/// Makes a detached process, and all that it starts, yield to the user's own work.
pub fn lower_priority() {
    const NICENESS: i32 = 10;
    let _ = rustix::process::nice(NICENESS);
    // Linux desktops share the processor between sessions first, and this process leads its own.
    if rustix::process::getsid(None) == Ok(rustix::process::getpid()) {
        let _ = std::fs::write("/proc/self/autogroup", NICENESS.to_string());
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
