//! A `foretest watch` that runs beside the test.

use std::borrow::Borrow;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use tempfile::NamedTempFile;

use super::waiting::PATIENCE;
use super::{Outcome, Project, eventually};

/// Holds up the fresh JVM. An early answer is only shown if it comes first, which is otherwise a race.
pub(crate) struct Hold(PathBuf);

impl Hold {
    pub(crate) fn new(project: &Project) -> Self {
        Self(project.root.with_file_name("held"))
    }

    /// Waits in any JVM but the early one, which has the classes in a loader of their own.
    pub(crate) fn statement_in(&self, class: &str) -> String {
        format!(
            "while ({class}.class.getClassLoader() == ClassLoader.getSystemClassLoader()
                && new java.io.File({:?}).exists()) {{
              java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
            }}",
            self.0
        )
    }

    /// The next round of what `start` gives, which is held up until a test has failed early.
    #[track_caller]
    pub(crate) fn until_early_failure<P: Borrow<Piped>>(&self, start: impl FnOnce() -> P) -> Outcome {
        self.until(|so_far| !so_far.failed_early().is_empty(), start)
    }

    #[track_caller]
    pub(crate) fn until<P: Borrow<Piped>>(
        &self,
        is_over: impl Fn(&Outcome) -> bool,
        start: impl FnOnce() -> P,
    ) -> Outcome {
        fs_err::write(&self.0, "").unwrap();
        start().borrow().next_round_with(|so_far| {
            if self.0.exists() && is_over(so_far) {
                fs_err::remove_file(&self.0).unwrap();
            }
        })
    }
}

/// Killed when dropped, so that a failed test leaves nothing behind.
pub(crate) struct Running(pub(super) Child);

impl Running {
    pub(crate) fn id(&self) -> u32 {
        self.0.id()
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        eventually("the process ended", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A command that prints JSON lines with a `round`.
pub(crate) struct Piped {
    pub(crate) process: Running,
    lines: Receiver<String>,
}

impl Piped {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { process: Running(child), lines }
    }

    /// Drops the lines up to the first with this text.
    #[track_caller]
    pub(crate) fn skip_past(&self, text: &str) {
        while !self.lines.recv_timeout(PATIENCE).expect(text).contains(text) {}
    }

    /// The lines up to the next summary, with that summary's exit code.
    #[track_caller]
    pub(crate) fn next_round(&self) -> Outcome {
        self.next_round_with(|_| {})
    }

    #[track_caller]
    fn next_round_with(&self, mut on_line: impl FnMut(&Outcome)) -> Outcome {
        let mut round = Outcome { code: None, stdout: String::new(), stderr: String::new() };
        while round.events("summary").is_empty() {
            let line = self.lines.recv_timeout(PATIENCE);
            round.stdout += &(line.unwrap_or_else(|_| panic!("no summary after\n{}", round.stdout)) + "\n");
            on_line(&round);
        }
        round.code = round.summary()["exit_code"].as_i64().map(|code| code.try_into().unwrap());
        round
    }
}

/// A watcher after its first round, with the log of its warm JVMs.
pub(crate) struct WarmWatcher {
    pub(crate) rounds: Piped,
    log: NamedTempFile,
}

impl WarmWatcher {
    /// Returns once this many JVMs are warm.
    #[track_caller]
    pub(crate) fn start(project: &Project, jvms: usize) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut command = project.command();
        command.args(["watch", "--format", "json"]).env("FORETEST_LOG", "foretest_orchestrator::warm=debug");
        let watcher = Self { rounds: Piped::start(command.stderr(Stdio::from(log.reopen().unwrap()))), log };
        watcher.rounds.next_round().exits(0);
        eventually("the JVMs are warm", || watcher.times_logged("is warm") == jvms);
        watcher
    }

    pub(crate) fn times_logged(&self, text: &str) -> usize {
        fs_err::read_to_string(self.log.path()).unwrap().matches(text).count()
    }
}
