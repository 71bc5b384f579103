//! An editor's side of `foretest lsp`.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::{Message, Notification, Request};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::waiting::PATIENCE;
use super::watching::Running;

pub(crate) struct Editor {
    pub(crate) process: Running,
    pub(crate) root: PathBuf,
    inbox: Receiver<Value>,
    requests: i32,
    /// All that the server has sent, oldest first.
    pub(crate) heard: Vec<Value>,
    /// By the file's name.
    diagnostics: BTreeMap<String, Vec<Value>>,
}

impl Editor {
    /// Starts the server in the command's folder, and shakes hands.
    pub(crate) fn start(command: Command) -> Self {
        Self::start_with(command, Value::Null)
    }

    pub(crate) fn start_with(mut command: Command, options: Value) -> Self {
        let mut child = command
            .arg("lsp")
            .arg("--no-confirm")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, inbox) = channel();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut stdout) {
                let _ = sender.send(json!(message));
            }
        });
        let root = command.get_current_dir().unwrap().to_owned();
        let mut editor = Self {
            process: Running(child),
            root,
            inbox,
            requests: 0,
            heard: Vec::new(),
            diagnostics: BTreeMap::new(),
        };
        let capabilities = json!({
            "window": {"workDoneProgress": true, "showDocument": {"support": true}},
            "workspace": {"codeLens": {"refreshSupport": true}},
        });
        editor.ask("initialize", json!({"rootUri": editor.uri(""), "capabilities": capabilities, "initializationOptions": options}));
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn uri(&self, path: &str) -> String {
        let path = self.root.join(path).to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/");
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), NON_ALPHANUMERIC))
            .replace("%2F", "/")
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) {
        self.process.0.stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    /// The whole reply, with its `result` or `error`.
    #[track_caller]
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.send(Request::new(id.into(), method.into(), params).into());
        self.until(method, |message| message["id"] == id && message.get("method").is_none())
    }

    /// The next message of this kind.
    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.inbox.recv_timeout(PATIENCE);
            let message = message.unwrap_or_else(|_| panic!("no {what} after {:#}", json!(self.heard)));
            if message["method"] == "textDocument/publishDiagnostics" {
                let name = message["params"]["uri"].as_str().unwrap().rsplit('/').next().unwrap();
                self.diagnostics
                    .insert(name.into(), message["params"]["diagnostics"].as_array().unwrap().clone());
                self.diagnostics.retain(|_, diagnostics| !diagnostics.is_empty());
            }
            self.heard.push(message.clone());
            if is_it(&message) {
                return message;
            }
        }
    }

    /// Waits until just these files have diagnostics, and returns them in the same order.
    #[track_caller]
    pub(crate) fn diagnostics_in<const N: usize>(&mut self, names: [&str; N]) -> [Vec<Value>; N] {
        while self.diagnostics.len() != N || !names.iter().all(|&name| self.diagnostics.contains_key(name)) {
            self.until(&format!("diagnostics in {names:?}"), |_| true);
        }
        names.map(|name| self.diagnostics[name].clone())
    }

    /// Waits until the file's lenses have these titles, and returns them.
    #[track_caller]
    pub(crate) fn lenses(&mut self, path: &str, titles: &[&str]) -> Vec<Value> {
        let is_refresh = |message: &Value| message["method"] == "workspace/codeLens/refresh";
        loop {
            let asked_at = self.heard.len();
            let reply = self.ask("textDocument/codeLens", json!({"textDocument": {"uri": self.uri(path)}}));
            let lenses = reply["result"].as_array().unwrap();
            if lenses.iter().map(|lens| lens["command"]["title"].as_str().unwrap()).eq(titles.iter().copied())
            {
                return lenses.clone();
            }
            if !self.heard[asked_at..].iter().any(is_refresh) {
                self.until(&format!("lenses {titles:?}"), is_refresh);
            }
        }
    }

    /// As when the editor dies.
    pub(crate) fn hang_up(&mut self) {
        self.process.0.stdin = None;
    }

    fn send(&mut self, message: Message) {
        message.write(self.process.0.stdin.as_mut().unwrap()).unwrap();
    }
}
