//! Runs a command, and notes when it first reports a failure and how much memory its tree takes.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use foretest_sys::ProcessGroup;

use crate::Result;

const MEMORY_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default)]
pub(crate) struct Measurement {
    pub(crate) first_failure: Option<f64>,
    /// `None` if the command was stopped at its first failure.
    pub(crate) end: Option<f64>,
    pub(crate) peak_megabytes: Option<f64>,
    /// The failed test methods, as `com.acme.CartTest#addsTax`.
    pub(crate) failed: BTreeSet<String>,
    pub(crate) share_selected: Option<f64>,
}

pub(crate) enum Line {
    Other,
    Failure,
    /// A failure after which nothing more is wanted.
    LastFailure,
    End,
}

/// A running command. Its whole tree ends when this is dropped.
pub(crate) struct Running {
    _group: ProcessGroup,
    child: Child,
    lines: Receiver<(Instant, String)>,
    /// Processes outside its tree that work for it, and count in its memory.
    pub(crate) daemons: Vec<u32>,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let (output, writer) = std::io::pipe()?;
        let mut group = ProcessGroup::new()?;
        let child = group.spawn(command.stdin(Stdio::null()).stderr(writer.try_clone()?).stdout(writer))?;
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut read = BufReader::new(output).split(b'\n').map_while(std::io::Result::ok);
            read.try_for_each(|line| {
                sender.send((Instant::now(), String::from_utf8_lossy(&line).into_owned()))
            })
        });
        Ok(Self { _group: group, child, lines, daemons: Vec::new() })
    }

    /// Reads until the output ends, or `judge` says so. Times count from `began`.
    pub(crate) fn follow(
        &mut self,
        began: Instant,
        limit: Duration,
        mut judge: impl FnMut(&str) -> Line,
    ) -> Result<Measurement> {
        let (mut measurement, mut sampled) = (Measurement::default(), began);
        while began.elapsed() < limit {
            if sampled.elapsed() >= MEMORY_INTERVAL {
                sampled = Instant::now();
                let now = resident_megabytes(&[&self.daemons[..], &[self.child.id()]].concat());
                measurement.peak_megabytes =
                    now.into_iter().chain(measurement.peak_megabytes).reduce(f64::max);
            }
            let (at, line) = match self.lines.recv_timeout(MEMORY_INTERVAL) {
                Ok((at, line)) => (at, judge(&line)),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => (Instant::now(), Line::End),
            };
            let seconds = at.saturating_duration_since(began).as_secs_f64();
            match line {
                Line::Other => {}
                Line::Failure => measurement.first_failure = measurement.first_failure.or(Some(seconds)),
                Line::LastFailure => return Ok(Measurement { first_failure: Some(seconds), ..measurement }),
                Line::End => return Ok(Measurement { end: Some(seconds), ..measurement }),
            }
        }
        Err(format!("no end after {} s", limit.as_secs()).into())
    }

    pub(crate) fn succeeded(mut self) -> Result<bool> {
        Ok(self.child.wait()?.success())
    }
}

/// The memory of these processes and all below them.
#[cfg(target_os = "linux")]
fn resident_megabytes(roots: &[u32]) -> Option<f64> {
    let all = procfs::process::all_processes().ok()?;
    let all: Vec<_> = all.filter_map(|process| process.ok()?.stat().ok()).collect();
    let mut tree: Vec<_> = roots.iter().map(|root| root.cast_signed()).collect();
    let mut pages = 0;
    while let Some(next) = tree.pop() {
        pages += all.iter().find(|stat| stat.pid == next).map_or(0, |stat| stat.rss);
        tree.extend(all.iter().filter(|stat| stat.ppid == next).map(|stat| stat.pid));
    }
    Some((pages * procfs::page_size()) as f64 / 1e6)
}

#[cfg(not(target_os = "linux"))]
fn resident_megabytes(_roots: &[u32]) -> Option<f64> {
    None
}
