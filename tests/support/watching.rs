//! A `foretest watch` that runs beside the test.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use super::waiting::PATIENCE;
use super::{Outcome, Project, eventually};

const HELD: &str = "target/held";
/// A Java statement for a class named `Prices`. An early answer is only shown if it comes first, and on a
/// quick machine the clean JVM could overtake it.
pub(crate) const HOLD_CLEAN_JVM: &str = r#"
    while (Prices.class.getClassLoader() == ClassLoader.getSystemClassLoader()
        && new java.io.File("target/held").exists()) {
      java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
    }"#;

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

    /// Makes the edit, and holds up the code at `HOLD_CLEAN_JVM` until a test has failed early.
    #[track_caller]
    pub(crate) fn round_with_early_failure(&self, project: &Project, edit: impl FnOnce()) -> Outcome {
        project.write(HELD, "");
        edit();
        let mut is_held = true;
        self.next_round_with(|so_far| {
            if is_held && !so_far.failed_early().is_empty() {
                project.remove(HELD);
                is_held = false;
            }
        })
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
