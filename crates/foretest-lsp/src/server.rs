//! The server's life, from `initialize` to `exit`, and the one loop that all its messages pass through.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use foretest_core::event::Verdict;
use foretest_core::{Cancel, Result, exit_code};
use foretest_orchestrator::{FileReach, Workspace};
use foretest_server::{Editor, Notification, Settings};
use lsp_server::{ErrorCode, Message, Request};
use lsp_types::{
    CodeLensOptions, ExecuteCommandOptions, MessageType, ServerCapabilities, ShowMessageParams,
    TextDocumentSyncKind,
};
use serde_json::{Value, json};

use crate::commands;
use crate::documents::{Documents, named_path};
use crate::problems::Problems;
use crate::progress::Progress;
use crate::transport::{self, Incoming, Outgoing, Refusal};

/// A signal can only set a flag, so the loop looks up this often.
const SIGNAL_POLL: Duration = Duration::from_millis(200);
/// In a burst of results, diagnostics go out after this many at the latest.
const MOST_IN_A_BURST: usize = 200;
/// The protocol's exit code for an `exit` with no `shutdown` before it.
const NOT_SHUT_DOWN: u8 = 1;

/// Opens the project that a folder is in.
type Open = Arc<dyn Fn(&Path) -> Result<Workspace> + Send + Sync>;

enum Input {
    /// `None` once the editor has gone.
    Editor(Option<Incoming>),
    Session(Notification),
}

/// Serves the editor on standard input and output until it goes, and gives the exit code.
/// `folder` is the project's, unless the editor names one.
pub fn serve(
    folder: &Path,
    open: impl Fn(&Path) -> Result<Workspace> + Send + Sync + 'static,
    settings: Settings,
    interrupt: &Cancel,
) -> u8 {
    let (inputs, inbox) = channel();
    let from_editor = inputs.clone();
    std::thread::spawn(move || {
        let mut stdin = std::io::stdin().lock();
        while let Some(incoming) = transport::read(&mut stdin) {
            let _ = from_editor.send(Input::Editor(Some(incoming)));
        }
        let _ = from_editor.send(Input::Editor(None));
    });
    let start = Start { folder: folder.to_owned(), open: Arc::new(open), settings, inputs };
    let mut life = Life::Uninitialized;
    while !interrupt.is_requested() {
        let Ok(first) = inbox.recv_timeout(SIGNAL_POLL) else { continue };
        for input in std::iter::once(first).chain(inbox.try_iter().take(MOST_IN_A_BURST)) {
            if let Some(code) = life.take(input, &start) {
                return code;
            }
        }
        if let Life::Serving(server) = &mut life {
            server.publish_diagnostics();
        }
    }
    exit_code::INTERRUPTED
}

/// What a server is started with.
struct Start {
    folder: PathBuf,
    open: Open,
    settings: Settings,
    inputs: Sender<Input>,
}

enum Life {
    Uninitialized,
    Serving(Box<Server>),
    ShutDown,
}

impl Life {
    /// Gives the exit code if this is the end.
    fn take(&mut self, input: Input, start: &Start) -> Option<u8> {
        let out = Outgoing::default();
        let message = match (input, &mut *self) {
            (Input::Editor(None), _) => return Some(exit_code::OK),
            (Input::Editor(Some(Incoming::Message(message))), _) => message,
            (Input::Editor(Some(Incoming::Malformed(reply))), _) => {
                out.reply_to_malformed(&reply);
                return None;
            }
            (Input::Session(notification), Self::Serving(server)) => {
                server.hear(notification);
                return None;
            }
            (Input::Session(_), _) => return None,
        };
        match (message, &mut *self) {
            (Message::Request(Request { id, method, params }), _) => {
                out.reply(id, self.answer(&method, params, start))
            }
            (Message::Notification(notification), life) if notification.method == "exit" => {
                return Some(if matches!(life, Self::ShutDown) { exit_code::OK } else { NOT_SHUT_DOWN });
            }
            (Message::Notification(notification), Self::Serving(server)) => {
                if let Err(error) = server.note(notification) {
                    tracing::warn!("a notification of the editor makes no sense: {error}");
                }
            }
            _ => {}
        }
        None
    }

    fn answer(&mut self, method: &str, params: Value, start: &Start) -> std::result::Result<Value, Refusal> {
        match (&mut *self, method) {
            (Self::Uninitialized, "initialize") => {
                *self = Self::Serving(Box::new(Server::new(&params, start)));
                let info = json!({"name": "foretest", "version": env!("CARGO_PKG_VERSION")});
                Ok(json!({"capabilities": capabilities(), "serverInfo": info}))
            }
            (Self::Uninitialized, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "send initialize first".into()))
            }
            (Self::ShutDown, _) => Err(Refusal(ErrorCode::InvalidRequest, "the server is shut down".into())),
            (Self::Serving(_), "shutdown") => {
                *self = Self::ShutDown;
                Ok(Value::Null)
            }
            (Self::Serving(server), _) => server.answer(method, params),
        }
    }
}

/// What the editor said that it can do.
pub(crate) struct Abilities {
    pub(crate) shows_progress: bool,
    pub(crate) shows_documents: bool,
    pub(crate) refreshes_lenses: bool,
    pub(crate) has_explorer: bool,
}

#[derive(Clone)]
pub(crate) struct Project {
    pub(crate) root: PathBuf,
    pub(crate) work_dir: PathBuf,
}

/// One editor's view of the session.
pub(crate) struct Server {
    pub(crate) out: Outgoing,
    pub(crate) abilities: Abilities,
    pub(crate) editor: Editor,
    pub(crate) documents: Documents,
    pub(crate) problems: Problems,
    pub(crate) reaches: HashMap<PathBuf, Rc<FileReach>>,
    pub(crate) progress: Option<Progress>,
    pub(crate) runs: u64,
    pub(crate) is_running: bool,
    /// Every editor hears of a JVM that waits for a debugger, and only one is to attach.
    pub(crate) has_asked_to_debug: bool,
    pub(crate) is_debugging: bool,
    /// The last run's verdict, and its summary in words.
    pub(crate) last_end: Option<(Verdict, String)>,
    pub(crate) last_warning: String,
    project: Arc<OnceLock<Project>>,
}

impl Server {
    fn new(params: &Value, start: &Start) -> Self {
        let named = |pointer: &str| named_path(params.pointer(pointer)?.as_str()?);
        let folder = named("/rootUri")
            .or_else(|| named("/workspaceFolders/0/uri"))
            .unwrap_or_else(|| start.folder.clone());
        let has = |pointer: &str| params.pointer(pointer) == Some(&Value::Bool(true));
        let (documents, project) = (Documents::new(&folder), Arc::<OnceLock<Project>>::default());
        let (open, found, inputs) = (Arc::clone(&start.open), Arc::clone(&project), start.inputs.clone());
        let open = move || {
            let workspace = open(&foretest_sys::os::real_path(&folder)?)?;
            found.get_or_init(|| Project { root: workspace.root.clone(), work_dir: workspace.work_dir() });
            Ok(workspace)
        };
        Self {
            out: Outgoing::default(),
            abilities: Abilities {
                shows_progress: has("/capabilities/window/workDoneProgress"),
                shows_documents: has("/capabilities/window/showDocument/support"),
                refreshes_lenses: has("/capabilities/workspace/codeLens/refreshSupport"),
                has_explorer: has("/initializationOptions/testExplorer"),
            },
            editor: Editor::join(open, start.settings.clone(), move |told| {
                drop(inputs.send(Input::Session(told)))
            }),
            documents,
            problems: Problems::default(),
            reaches: HashMap::new(),
            progress: None,
            runs: 0,
            is_running: false,
            has_asked_to_debug: false,
            is_debugging: false,
            last_end: None,
            last_warning: String::new(),
            project,
        }
    }

    /// `None` until one could be opened.
    pub(crate) fn project(&self) -> Option<Project> {
        self.project.get().cloned()
    }

    pub(crate) fn show(&self, typ: MessageType, message: &str) {
        self.out.notify("window/showMessage", ShowMessageParams { typ, message: message.into() });
    }
}

fn capabilities() -> ServerCapabilities {
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(true.into()),
        code_action_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::ALL.map(String::from).into(),
            ..ExecuteCommandOptions::default()
        }),
        ..ServerCapabilities::default()
    }
}
