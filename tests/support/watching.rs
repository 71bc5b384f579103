//! A `foretest watch` that runs beside the test: piped, or on a pseudo-terminal.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

use super::waiting::PATIENCE;
use super::{Outcome, eventually};

/// Killed when dropped, so that a failed test leaves nothing behind.
pub(crate) struct Running(pub(super) Child);

impl Running {
    pub(crate) fn id(&self) -> u32 {
        self.0.id()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.0), signal).unwrap();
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
        let mut round = Outcome { code: None, stdout: String::new(), stderr: String::new() };
        while round.events("summary").is_empty() {
            let line = self.lines.recv_timeout(PATIENCE);
            round.stdout += &(line.unwrap_or_else(|_| panic!("no summary after\n{}", round.stdout)) + "\n");
        }
        round.code = round.summary()["exit_code"].as_i64().map(|code| code.try_into().unwrap());
        round
    }
}

/// A command whose controlling terminal is ours.
pub(crate) struct OnTerminal {
    pub(crate) process: Running,
    master: std::fs::File,
    output: Arc<Mutex<Vec<u8>>>,
}

impl OnTerminal {
    pub(crate) fn start(mut command: Command) -> Self {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&master).unwrap();
        pty::unlockpt(&master).unwrap();
        let name = pty::ptsname(&master, Vec::new()).unwrap();
        let terminal =
            rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
        termios::tcsetwinsize(&terminal, Winsize { ws_row: 30, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        let stream = || Stdio::from(terminal.try_clone().unwrap());
        command.stdin(stream()).stdout(stream()).stderr(stream()).env("TERM", "xterm").env("NO_COLOR", "1");
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            command.pre_exec(move || {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(&terminal)?)
            })
        };
        let process = Running(command.spawn().unwrap());
        let (master, output) = (std::fs::File::from(master), Arc::<Mutex<Vec<u8>>>::default());
        let (mut reader, collected) = (master.try_clone().unwrap(), Arc::clone(&output));
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                collected.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self { process, master, output }
    }

    pub(crate) fn press(&self, keys: &str) {
        (&self.master).write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn output(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap()).into_owned()
    }

    /// Waits for a frame with all these texts, and returns it. Each frame starts at the top left.
    #[track_caller]
    pub(crate) fn shows(&self, texts: &[&str]) -> String {
        let frame = || self.output().rsplit("\x1b[1;1H").next().unwrap().to_owned();
        let started = std::time::Instant::now();
        loop {
            let frame = frame();
            if frame.ends_with("\x1b[?7h") && texts.iter().all(|text| frame.contains(text)) {
                return frame;
            }
            assert!(started.elapsed() < PATIENCE, "no {texts:?} in {frame:?}");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    /// Whether the terminal reads whole lines and echoes them, as a shell expects to find it.
    pub(crate) fn is_cooked(&self) -> bool {
        let modes = termios::tcgetattr(&self.master).unwrap().local_modes;
        modes.contains(termios::LocalModes::ICANON | termios::LocalModes::ECHO)
    }
}
