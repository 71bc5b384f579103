//! What one run of the binary printed, and how it ended.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Child, Command, Output};

use serde_json::Value;

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        Self::of_output(command.output().unwrap())
    }

    /// Waits for a run that was started with pipes.
    pub(crate) fn of_child(child: Child) -> Self {
        Self::of_output(child.wait_with_output().unwrap())
    }

    fn of_output(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no {text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    pub(crate) fn events(&self, name: &str) -> Vec<Value> {
        let lines = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| line["event"] == name).collect()
    }

    pub(crate) fn summary(&self) -> Value {
        self.events("summary").pop().expect("a summary line")
    }

    /// The tests that ran, sorted, as `CartTest#addsTax`.
    pub(crate) fn ran(&self) -> Vec<String> {
        self.events("test").iter().map(short_id).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The tests with a case whose last line has this status, sorted, as `CartTest#addsTax`.
    pub(crate) fn with_status(&self, status: &str) -> Vec<String> {
        let key = |line: &Value| ["module", "execution", "id", "invocation"].map(|f| line[f].to_string());
        let last: BTreeMap<_, _> = self.events("test").into_iter().map(|line| (key(&line), line)).collect();
        let ids = last.values().filter(|line| line["status"] == status).map(short_id);
        ids.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The tests that failed in a warm JVM.
    pub(crate) fn failed_early(&self) -> Vec<String> {
        self.events("early").iter().filter(|line| line["status"] == "failed").map(short_id).collect()
    }

    /// Whether a step or a notice has this text.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        let lines = [self.events("step"), self.events("notice")].concat();
        lines.iter().any(|line| line["message"].as_str().unwrap().contains(text))
    }

    pub(crate) fn failed(&self) -> Vec<String> {
        self.with_status("failed")
    }
}

fn short_id(line: &Value) -> String {
    let id = line["id"].as_str().unwrap();
    let class_end = id.find('#').unwrap_or(id.len());
    id[id[..class_end].rfind('.').map_or(0, |dot| dot + 1)..].to_owned()
}
