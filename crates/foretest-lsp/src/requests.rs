//! Answers the editor's requests, and follows its documents.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foretest_orchestrator::FileReach;
use foretest_server::Command;
use lsp_server::{ErrorCode, Notification};
use lsp_types::{
    CodeActionParams, CodeLensParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, Hover, HoverContents, HoverParams, MarkupContent, MarkupKind,
    TextDocumentIdentifier, Uri,
};
use serde_json::{Value, from_value, json};

use crate::annotations::{Annotation, annotate};
use crate::commands;
use crate::documents::path_of;
use crate::server::Server;
use crate::transport::Refusal;

impl Server {
    pub(crate) fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        match method {
            "textDocument/codeLens" => Ok(self.lenses(&from_value(params)?)),
            "textDocument/hover" => Ok(self.hover(&from_value(params)?)),
            "textDocument/codeAction" => Ok(self.actions(&from_value(params)?)),
            "workspace/executeCommand" => self.execute(from_value(params)?),
            "foretest/tests" => Ok(self.all_tests()),
            "foretest/marks" => Ok(self.marks(&file_of(&from_value::<TextDocumentIdentifier>(params)?.uri))),
            "initialize" => {
                Err(Refusal(ErrorCode::InvalidRequest, "the server is initialized already".into()))
            }
            _ => Err(Refusal(ErrorCode::MethodNotFound, format!("foretest does not answer {method}"))),
        }
    }

    /// A save needs no notice: the session watches the files.
    pub(crate) fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        let (uri, text) = match method.as_str() {
            "textDocument/didOpen" => {
                let document = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                let file = file_of(&document.uri);
                self.documents.set_open(file.clone(), Some(document.text));
                // The editor will ask for lenses in a moment.
                self.documents.as_shown(&file);
                return Ok(());
            }
            "textDocument/didChange" => {
                let mut changed: DidChangeTextDocumentParams = from_value(params)?;
                (changed.text_document.uri, changed.content_changes.pop().map(|change| change.text))
            }
            "textDocument/didClose" => {
                (from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri, None)
            }
            "window/workDoneProgress/cancel" => {
                self.editor.command(Command::Stop);
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.documents.set_open(file_of(&uri), text);
        Ok(())
    }

    /// The session's answer for a file, which holds until the next analysis.
    pub(crate) fn reach(&mut self, file: &Path) -> Rc<FileReach> {
        if !self.reaches.contains_key(file)
            && let Some(reach) = self.editor.file(file)
        {
            self.reaches.insert(file.to_owned(), Rc::new(reach));
        }
        self.reaches.get(file).cloned().unwrap_or_default()
    }

    fn lenses(&mut self, params: &CodeLensParams) -> Value {
        self.with_annotations(&params.text_document.uri, |server, annotations| {
            json!(
                annotations
                    .iter()
                    .flat_map(|annotation| annotation.lenses(&server.problems))
                    .collect::<Vec<_>>()
            )
        })
    }

    fn hover(&mut self, params: &HoverParams) -> Value {
        let at = &params.text_document_position_params;
        self.with_annotations(&at.text_document.uri, |server, annotations| {
            let hover =
                annotations.iter().find(|annotation| annotation.has_name_at(at.position)).map(|annotation| {
                    Hover {
                        contents: HoverContents::Markup(MarkupContent {
                            kind: MarkupKind::Markdown,
                            value: annotation.hover(&server.problems),
                        }),
                        range: Some(annotation.declaration.name_range),
                    }
                });
            json!(hover)
        })
    }

    /// Those of the innermost declaration around the cursor.
    fn actions(&mut self, params: &CodeActionParams) -> Value {
        // An editor that wants fixes or refactorings, as on a save, must not get these.
        if params.context.only.as_ref().is_some_and(|kinds| !kinds.is_empty()) {
            return json!([]);
        }
        self.with_annotations(&params.text_document.uri, |server, annotations| {
            let around = annotations.iter().rfind(|annotation| {
                let range = annotation.declaration.whole_range;
                (range.start.line..=range.end.line).contains(&params.range.start.line)
            });
            let mut actions =
                around.map(|annotation| annotation.actions(&server.problems)).unwrap_or_default();
            // Saves wait for a debugged run, and not every editor can cancel progress.
            if server.is_debugging {
                actions
                    .insert(0, lsp_types::Command::new("Stop debugging".into(), commands::STOP.into(), None));
            }
            json!(actions)
        })
    }

    fn with_annotations(&mut self, uri: &Uri, then: impl FnOnce(&Self, &[Annotation<'_>]) -> Value) -> Value {
        let file = file_of(uri);
        let source = self.documents.as_shown(&file);
        let reach = if source.declarations.is_empty() { Rc::default() } else { self.reach(&file) };
        then(self, &annotate(&source.declarations, &reach))
    }
}

/// A document that is no file has an empty path, of which nothing is known.
fn file_of(uri: &Uri) -> PathBuf {
    path_of(uri.as_str()).unwrap_or_default()
}
