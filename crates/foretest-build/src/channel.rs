//! One conversation with foretest's code inside the build tool, through a private folder.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use foretest_core::{Cancel, Error, Result};
use serde::de::DeserializeOwned;

use crate::{BuildOptions, remove};
use foretest_sys::{POLL, ProcessGroup, os, private_temp_dir};

const ANSWER: &str = "answer.jsonl";
const SHOWN_LINES: usize = 30;

/// The folder may hold passwords from the build's properties, so it goes as soon as it is read.
pub(crate) struct Channel {
    folder: tempfile::TempDir,
    keeps_daemon: bool,
}

/// How the build tool ended.
pub(crate) struct Reply {
    pub(crate) succeeded: bool,
    /// One JSON message a line.
    pub(crate) answer: String,
    /// What the tool printed.
    pub(crate) log: String,
}

impl Channel {
    pub(crate) fn open(options: &BuildOptions, request: &[(&str, String)]) -> Result<Self> {
        let folder = private_temp_dir(&options.work_dir.join("channels"), "")?;
        let lines: String =
            request.iter().map(|(name, value)| format!("{name}={}\n", escaped(value))).collect();
        fs_err::write(folder.path().join("request.properties"), lines)?;
        Ok(Self { folder, keeps_daemon: false })
    }

    /// Has a daemon that the tool starts outlive it, since that is the user's.
    pub(crate) fn keeping_daemon(self, keeps_daemon: bool) -> Self {
        Self { keeps_daemon, ..self }
    }

    /// Removes what a killed foretest left.
    pub(crate) fn sweep(options: &BuildOptions) -> Result<()> {
        remove(&options.work_dir.join("channels"))
    }

    pub(crate) fn dir(&self) -> &Path {
        self.folder.path()
    }

    /// Runs the tool. `poll` is called now and then while it works, and once after it has ended.
    pub(crate) fn run(
        &self,
        tool: &duct::Expression,
        cancel: &Cancel,
        poll: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Reply> {
        // A file, since a process that the build leaves behind would hold a pipe open.
        let log = self.dir().join("log");
        // The second variable lets the observer tell a copy of the whole environment from a look-up.
        let tool = tool.env("FORETEST_CHANNEL", self.dir()).env("FORETEST_UNREAD", "1");
        let tool = tool.stderr_to_stdout().stdout_path(&log);
        let mut group = ProcessGroup::new()?;
        let handle = group.start(&tool.stdin_null().unchecked())?;
        while handle.wait_timeout(POLL * 3)?.is_none() {
            if let Err(error) = cancel.check().and_then(|()| poll()) {
                group.kill();
                handle.wait()?;
                return Err(error);
            }
        }
        if self.keeps_daemon {
            group.release();
        }
        poll()?;
        let read = |path: PathBuf| std::fs::read(path).unwrap_or_default();
        Ok(Reply {
            succeeded: handle.wait()?.status.success(),
            answer: String::from_utf8_lossy(&read(self.dir().join(ANSWER))).into_owned(),
            log: os::printed_text(&read(log)),
        })
    }

    /// The whole messages after the first `read` bytes of the answer, which then moves past them.
    pub(crate) fn new_messages<T: DeserializeOwned>(&self, read: &mut u64) -> Result<Vec<T>> {
        let Ok(mut file) = std::fs::File::open(self.dir().join(ANSWER)) else { return Ok(Vec::new()) };
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(*read))?;
        file.read_to_end(&mut bytes)?;
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        *read += bytes.len() as u64;
        parse(&String::from_utf8_lossy(&bytes))
    }
}

pub(crate) fn parse<T: DeserializeOwned>(lines: &str) -> Result<Vec<T>> {
    let unreadable = |error| Error::tool(format!("cannot read the build tool's answer: {error}"));
    lines.lines().map(|line| serde_json::from_str(line).map_err(unreadable)).collect()
}

impl Reply {
    pub(crate) fn messages<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        parse(&self.answer)
    }

    /// The last lines that the tool printed.
    pub(crate) fn tail(&self) -> String {
        let lines: Vec<_> = self.log.trim().lines().collect();
        lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
    }
}

/// Spells out every unusual character as UTF-16, which is what `Properties.load` reads.
fn escaped(value: &str) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    value.encode_utf16().map(spell).collect()
}
