//! A command that runs beside the test on a pseudo-terminal.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

use super::waiting::PATIENCE;
use super::watching::Running;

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
