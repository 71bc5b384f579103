//! The messages beyond the protocol, for an extension with a tree of tests, gutter marks and a status bar.

use std::path::Path;

use foretest_core::event::{Status, TestResult};
use foretest_orchestrator::TestState;
use serde_json::{Value, json};

use crate::annotations::{Subject, annotate};
use crate::server::Server;

impl Server {
    /// Only an editor that asked for them gets these notifications.
    pub(crate) fn tell_explorer(&self, method: &str, params: impl FnOnce() -> Value) {
        if self.abilities.has_explorer {
            self.out.notify(method, params());
        }
    }

    /// The state is that of the whole test, so a case that passes does not hide one that failed.
    pub(crate) fn tell_result(&self, result: &TestResult) {
        self.tell_explorer("foretest/result", || {
            let problems = self.problems.of(&result.key);
            let state = match result.status {
                _ if !problems.is_empty() => TestState::Failed,
                Status::Failed => TestState::Failed,
                Status::Skipped => TestState::Skipped,
                Status::Passed | Status::Flaky => TestState::Passed,
            };
            let messages = problems.iter().map(|problem| {
                let place = problem.place.as_ref();
                let location = place.map(|place| json!({"uri": self.documents.uri(&place.file), "range": place.range}));
                json!({"text": problem.message_without_name(), "location": location})
            });
            json!({"test": result.key, "state": state, "seconds": result.seconds, "messages": messages.collect::<Vec<_>>()})
        });
    }

    pub(crate) fn all_tests(&self) -> Value {
        let tests = self.editor.tests().unwrap_or_default();
        let mut all = Vec::new();
        for of_file in tests.chunk_by(|a, b| a.2 == b.2) {
            let uri = of_file[0].2.as_ref().map(|file| self.documents.uri(file));
            all.extend(
                of_file.iter().map(|(test, state, _)| json!({"test": test, "state": state, "uri": uri})),
            );
        }
        all.into()
    }

    /// Where a file's tests are, and a state for each of its other methods.
    pub(crate) fn marks(&mut self, file: &Path) -> Value {
        let (source, reach) = (self.documents.as_shown(file), self.reach(file));
        let (mut tests, mut methods) = (Vec::new(), Vec::new());
        for annotation in annotate(&source.declarations, &reach) {
            let range = annotation.declaration.name_range;
            match annotation.subject {
                Subject::Test(found) => {
                    tests.extend(found.iter().map(|test| json!({"test": test.key, "range": range})))
                }
                Subject::Method(method) => {
                    let state = method.tests.first().map_or(json!("unreached"), |worst| json!(worst.state));
                    methods.push(json!({"state": state, "range": range}));
                }
                Subject::TestClass(_) => {}
            }
        }
        json!({"tests": tests, "methods": methods})
    }
}
