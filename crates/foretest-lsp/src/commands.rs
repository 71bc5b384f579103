//! The commands that lenses, actions and extensions send.

use foretest_core::TestKey;
use foretest_orchestrator::Target;
use foretest_server::Command;
use foretest_sys::create_private_dir;
use lsp_server::ErrorCode;
use lsp_types::{ExecuteCommandParams, MessageType};
use serde::Serialize;
use serde_json::{Value, json};

use crate::documents::path_of;
use crate::server::Server;
use crate::transport::Refusal;

pub(crate) const RUN: &str = "foretest.run";
pub(crate) const DEBUG: &str = "foretest.debug";
pub(crate) const SHOW_OUTPUT: &str = "foretest.showOutput";
const RUN_ALL: &str = "foretest.runAll";
pub(crate) const STOP: &str = "foretest.stop";
pub(crate) const ALL: [&str; 5] = [RUN, DEBUG, SHOW_OUTPUT, RUN_ALL, STOP];

pub(crate) fn with_arguments(name: &str, title: String, arguments: &[impl Serialize]) -> lsp_types::Command {
    lsp_types::Command::new(
        title,
        name.to_owned(),
        Some(arguments.iter().map(|argument| json!(argument)).collect()),
    )
}

impl Server {
    /// It is answered as soon as the session has the command. Results come as those of any round do.
    pub(crate) fn execute(&mut self, params: ExecuteCommandParams) -> Result<Value, Refusal> {
        let ExecuteCommandParams { command, mut arguments, .. } = params;
        let command = match command.as_str() {
            RUN if arguments.is_empty() => Command::RunAgain,
            RUN => Command::Run(targets(arguments)?),
            DEBUG => Command::Debug(targets(arguments)?),
            RUN_ALL => Command::RunAll,
            STOP => Command::Stop,
            SHOW_OUTPUT => {
                return self.show_output(&serde_json::from_value(arguments.pop().unwrap_or_default())?);
            }
            _ => return Err(Refusal(ErrorCode::InvalidParams, format!("there is no command {command}"))),
        };
        self.has_asked_to_debug = matches!(command, Command::Debug(_));
        if self.editor.command(command) {
            Ok(Value::Null)
        } else {
            Err(Refusal(ErrorCode::RequestFailed, "foretest has no session in this folder".into()))
        }
    }

    /// Also answers with the text.
    fn show_output(&mut self, test: &TestKey) -> Result<Value, Refusal> {
        let failed = |why: String| Refusal(ErrorCode::RequestFailed, why);
        let mut text = String::new();
        for problem in self.problems.of(test) {
            let Some(failure) = &problem.result.failure else { continue };
            let output = if failure.output.is_empty() { "It printed nothing.\n" } else { &failure.output };
            text += &format!("{}\n\n{output}\n{}\n", problem.message(), failure.stack_trace);
        }
        if text.is_empty() {
            return Err(failed(format!("{} is not failing", test.id)));
        }
        match self.project().filter(|_| self.abilities.shows_documents) {
            Some(project) => {
                let file = project.work_dir.join("test-output.txt");
                let written =
                    create_private_dir(&project.work_dir).and_then(|()| Ok(fs_err::write(&file, &text)?));
                written.map_err(|error| failed(error.message))?;
                self.out.request(
                    "window/showDocument",
                    json!({"uri": self.documents.uri(&file), "takeFocus": true}),
                );
            }
            None => self.show(MessageType::INFO, &text),
        }
        Ok(text.into())
    }
}

/// A string is a test's name or a file's URI.
fn targets(arguments: Vec<Value>) -> serde_json::Result<Vec<Target>> {
    let target = |argument| match argument {
        Value::String(text) => Ok(path_of(&text).map_or(Target::Name(text), Target::File)),
        other => serde_json::from_value(other),
    };
    arguments.into_iter().map(target).collect()
}
