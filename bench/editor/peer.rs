//! `foretest watch` and `foretest lsp`, with the time at which each of their messages came.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::Result;

const LONGEST_SILENCE: Duration = Duration::from_secs(300);

struct Peer {
    process: Child,
    inbox: Receiver<(Instant, Value)>,
}

impl Peer {
    fn start(command: &mut Command, read: fn(&mut BufReader<ChildStdout>) -> Option<Value>) -> Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(process.stdout.take().ok_or("no output")?);
        let (sender, inbox) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output))
                .try_for_each(|value| sender.send((Instant::now(), value)))
        });
        Ok(Self { process, inbox })
    }

    fn next(&self) -> Result<(Instant, Value)> {
        Ok(self.inbox.recv_timeout(LONGEST_SILENCE)?)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub(crate) struct Watch(Peer);

impl Watch {
    /// Returns after the first round.
    pub(crate) fn start(foretest: &Path, project: &Path) -> Result<Self> {
        let mut command = Command::new(foretest);
        command.current_dir(project).args(["watch", "--format", "json"]);
        let read = |output: &mut BufReader<_>| serde_json::from_str(&output.lines().next()?.ok()?).ok();
        let mut watch = Self(Peer::start(&mut command, read)?);
        watch.end_of_round()?;
        Ok(watch)
    }

    pub(crate) fn failure(&mut self) -> Result<Instant> {
        loop {
            let (time, event) = self.0.next()?;
            if event["event"] == "test" && event["status"] == "failed" && event["known"] != true {
                return Ok(time);
            }
            if event["event"] == "summary" && event["verdict"] != "cancelled" {
                return Err("the edit made no test fail".into());
            }
        }
    }

    pub(crate) fn end_of_round(&mut self) -> Result<()> {
        loop {
            let (_, event) = self.0.next()?;
            if event["event"] == "summary" && event["verdict"] != "cancelled" {
                return Ok(());
            }
        }
    }
}

pub(crate) struct Editor {
    peer: Peer,
    requests: i32,
    pub(crate) is_running: bool,
}

impl Editor {
    /// Returns after the first round, once there are lenses.
    pub(crate) fn start(foretest: &Path, project: &Path) -> Result<Self> {
        let read = |output: &mut BufReader<_>| Some(json!(Message::read(output).ok()??));
        let peer = Peer::start(Command::new(foretest).current_dir(project).arg("lsp"), read)?;
        let mut editor = Self { peer, requests: 0, is_running: false };
        let options = json!({"testExplorer": true});
        editor.ask("initialize", json!({"capabilities": {}, "initializationOptions": options}))?;
        editor.end_of_round()?;
        Ok(editor)
    }

    /// Returns when the first test has ended.
    pub(crate) fn run_all(&mut self) -> Result<()> {
        self.ask("workspace/executeCommand", json!({"command": "foretest.runAll"}))?;
        self.until(|message| message["method"] == "foretest/result").map(drop)
    }

    /// When the first error came. Failures in the baseline are only information.
    pub(crate) fn failure(&mut self) -> Result<Instant> {
        let has_error = |message: &Value| {
            let mut diagnostics = message["params"]["diagnostics"].as_array().into_iter().flatten();
            diagnostics.any(|diagnostic| diagnostic["severity"] == 1)
        };
        Ok(self.until(has_error)?.0)
    }

    pub(crate) fn end_of_round(&mut self) -> Result<()> {
        self.until(|message| {
            let state = &message["params"]["state"];
            message["method"] == "foretest/status" && state != "running" && state != "stopped"
        })?;
        self.until(|message| message["method"] == "foretest/testsChanged").map(drop)
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(Notification::new(method.into(), params).into())
    }

    /// The result, and how long it took.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Result<(Value, Duration)> {
        self.requests += 1;
        let (id, asked) = (self.requests, Instant::now());
        self.send(Request::new(id.into(), method.into(), params).into())?;
        let (answered, mut reply) =
            self.until(|message| message["id"] == id && message.get("method").is_none())?;
        match reply.get("error") {
            Some(error) => Err(format!("{method}: {error}").into()),
            None => Ok((reply["result"].take(), answered - asked)),
        }
    }

    fn send(&mut self, message: Message) -> Result<()> {
        Ok(message.write(self.peer.process.stdin.as_mut().ok_or("no input")?)?)
    }

    fn until(&mut self, is_it: impl Fn(&Value) -> bool) -> Result<(Instant, Value)> {
        loop {
            let (time, message) = self.peer.next()?;
            if message["method"] == "foretest/status" {
                self.is_running = message["params"]["state"] == "running";
            }
            if is_it(&message) {
                return Ok((time, message));
            }
        }
    }
}

pub(crate) fn uri(file: &Path) -> String {
    format!("file://{}", utf8_percent_encode(&file.to_string_lossy(), NON_ALPHANUMERIC)).replace("%2F", "/")
}
