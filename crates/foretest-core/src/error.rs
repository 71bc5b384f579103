//! Trouble that ends a command, and the exit code that each kind gives.

use std::panic::Location;

use serde::{Deserialize, Serialize};

/// The exit codes that scripts depend on.
pub mod exit_code {
    /// Nothing failed.
    pub const OK: u8 = 0;
    /// A test failed.
    pub const TEST_FAILED: u8 = 1;
    /// A mistake in the arguments or the configuration.
    pub const USAGE: u8 = 2;
    /// The build failed.
    pub const BUILD: u8 = 3;
    /// No tests were found.
    pub const NO_TESTS: u8 = 4;
    /// There is no verdict.
    pub const NO_VERDICT: u8 = 5;
    /// foretest, or a tool that it needs, failed.
    pub const TOOL: u8 = 70;
    /// The user interrupted the command.
    pub const INTERRUPTED: u8 = 130;
}

/// A result whose error is foretest's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Whose trouble an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The arguments, the configuration, or a file that the user handed in.
    Usage,
    /// The project does not build.
    Build,
    /// The project, or the chosen part of it, has no tests.
    NoTests,
    /// There is no finished run to report on.
    NoVerdict,
    /// foretest itself, the machine, or a tool that foretest needs.
    Tool,
    /// The command was asked to stop.
    Interrupted,
}

impl ErrorKind {
    /// The exit code of a command that ends this way.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Usage => exit_code::USAGE,
            Self::Build => exit_code::BUILD,
            Self::NoTests => exit_code::NO_TESTS,
            Self::NoVerdict => exit_code::NO_VERDICT,
            Self::Tool => exit_code::TOOL,
            Self::Interrupted => exit_code::INTERRUPTED,
        }
    }
}

/// What went wrong, worded for the user. A failing test is a result, never an `Error`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Whose trouble it is.
    pub kind: ErrorKind,
    /// What happened.
    pub message: String,
    /// The next step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Error {
    /// An error with no hint yet.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    /// A mistake in what the user typed or handed in.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// A project that does not build.
    pub fn build(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Build, message)
    }

    /// A failure of foretest, the machine or a tool.
    pub fn tool(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Tool, message)
    }

    /// A failure that nothing foresees, in the words of its cause.
    #[doc(hidden)]
    #[track_caller]
    pub fn unexpected(cause: &(dyn std::error::Error + 'static)) -> Self {
        Self::tool(cause.to_string()).caused_by(cause)
    }

    /// Logs the chain of causes, and the place in foretest's source, for `-v` to show.
    ///
    /// The log holds them because an `Error` is plain data, which is compared, stored and sent as JSON.
    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub fn caused_by(self, cause: &(dyn std::error::Error + 'static)) -> Self {
        let place = Location::caller();
        tracing::debug!("error at {place}: {}{}", self.message, chain_of_causes(cause));
        self
    }

    /// Adds the next step.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

fn chain_of_causes(first: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(first), |cause| cause.source());
    causes.map(|cause| format!("\n  caused by: {cause}")).collect()
}

impl From<std::io::Error> for Error {
    #[track_caller]
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let reported = Self::unexpected(&error);
        match error.kind() {
            StorageFull | QuotaExceeded => reported.with_hint("free some disk space, then try again"),
            PermissionDenied | ReadOnlyFilesystem => {
                reported.with_hint("check that you may read and write that path")
            }
            _ => reported,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, thiserror::Error)]
    #[error("cannot unpack")]
    struct Unpacking(#[source] std::io::Error);

    #[test]
    fn every_cause_is_named_down_to_the_first() {
        let error = Unpacking(std::io::Error::other("a bad checksum"));
        assert_eq!(chain_of_causes(&error), "\n  caused by: cannot unpack\n  caused by: a bad checksum");
    }
}
