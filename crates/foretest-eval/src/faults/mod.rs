//! Small, seeded edits to a project's sources and resources that may break a test.

mod code;
mod declarations;
mod draw;
mod java;
mod resources;
mod shared_state;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foretest_core::Result;
use serde::{Deserialize, Serialize};

pub(crate) use draw::{Catalogue, Roots};

/// What a fault changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// A condition, operator, literal or call in a method or constructor.
    Body,
    /// The same in a field's or a class's initialiser, or the order of enum constants.
    Initialiser,
    /// The value of a constant, which the compiler copies into its users.
    Constant,
    /// An override that is added or removed.
    Override,
    /// An annotation that is removed or given another value, in main or test code.
    Annotation,
    /// A new field and getter, which only reflection can see.
    Member,
    /// A line of a resource, or the whole file.
    Resource,
}

impl FaultKind {
    /// Every kind.
    pub const ALL: [Self; 7] = [
        Self::Body,
        Self::Initialiser,
        Self::Constant,
        Self::Override,
        Self::Annotation,
        Self::Member,
        Self::Resource,
    ];

    /// The name that the command line and the reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Body => "body",
            Self::Initialiser => "initialiser",
            Self::Constant => "constant",
            Self::Override => "override",
            Self::Annotation => "annotation",
            Self::Member => "member",
            Self::Resource => "resource",
        }
    }
}

/// A file that faults can be planted in.
#[derive(Debug)]
struct Original {
    path: PathBuf,
    /// Its path from the project's root, with `/`.
    name: String,
    content: Vec<u8>,
}

/// One change to a file's bytes, which leaves its encoding and line endings alone.
#[derive(Clone, Debug)]
struct Edit {
    kind: FaultKind,
    /// What it does, such as "negate a condition".
    action: &'static str,
    range: Range<usize>,
    /// With none, the file is deleted.
    replacement: Option<Vec<u8>>,
}

impl Edit {
    fn new(
        kind: FaultKind,
        action: &'static str,
        range: Range<usize>,
        replacement: impl Into<Vec<u8>>,
    ) -> Self {
        Self { kind, action, range, replacement: Some(replacement.into()) }
    }

    fn applied_to(&self, content: &[u8]) -> Option<Vec<u8>> {
        Some([&content[..self.range.start], self.replacement.as_ref()?, &content[self.range.end..]].concat())
    }
}

/// One fault. It may turn out not to compile.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    file: Arc<Original>,
    edit: Edit,
}

impl Fault {
    pub(crate) fn kind(&self) -> FaultKind {
        self.edit.kind
    }

    /// The fault as a patch for `git apply`, from the project's root.
    pub(crate) fn patch(&self) -> String {
        let faulty = self.edit.applied_to(&self.file.content);
        let target = if faulty.is_some() { format!("b/{}", self.file.name) } else { "/dev/null".into() };
        let before = String::from_utf8_lossy(&self.file.content);
        let after = String::from_utf8_lossy(faulty.as_deref().unwrap_or_default());
        let diff = similar::TextDiff::from_lines(&*before, &*after);
        diff.unified_diff().header(&format!("a/{}", self.file.name), &target).to_string()
    }

    /// Runs `work` with the fault in its file, and takes it out again.
    pub(crate) fn while_planted<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        write_or_delete(&self.file.path, self.edit.applied_to(&self.file.content))?;
        let outcome = work();
        fs_err::write(&self.file.path, &self.file.content)?;
        outcome
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.file.content[..self.edit.range.start].split(|&byte| byte == b'\n').count();
        write!(out, "{} at {}:{line}", self.edit.action, self.file.name)
    }
}

fn write_or_delete(path: &Path, content: Option<Vec<u8>>) -> std::io::Result<()> {
    match content {
        Some(content) => fs_err::write(path, content),
        None => fs_err::remove_file(path),
    }
}
