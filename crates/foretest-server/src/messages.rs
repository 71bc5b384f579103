//! What a session is told to do, and what it tells its users.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foretest_core::event::{Printed, TestResult};
use foretest_core::{Error, Event};
use foretest_orchestrator::{FailurePlaces, Target};
use serde::{Deserialize, Serialize};

/// What a key or an editor asks of the rounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Start a round now.
    RunAgain,
    /// Start a round with the clean tests too.
    RunAll,
    /// Run these tests, clean or not.
    Run(Vec<Target>),
    /// Run these tests under a debugger. Saves wait until that has ended.
    Debug(Vec<Target>),
    /// End the round that is under way.
    Stop,
    /// Keep to the tests that failed, or no longer.
    ToggleFailedOnly,
    /// Keep to the tests whose id has this text or matches this glob. An empty one ends that.
    Filter(String),
    /// Collect saves without testing them, or go on.
    TogglePause,
}

/// Why a round runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cause {
    /// The files that were saved.
    pub paths: BTreeSet<PathBuf>,
    /// What stands in for the paths when there are none.
    pub otherwise: String,
    /// Whether the round keeps to tests that were named, and so says nothing about the others.
    pub has_targets: bool,
}

/// What commands have set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    /// Whether saves start no round.
    pub is_paused: bool,
    /// Whether a pause holds up a round.
    pub are_changes_waiting: bool,
    /// Whether rounds keep to the tests that failed.
    pub is_failed_only: bool,
    /// The glob that rounds keep to.
    pub filter: Option<String>,
}

/// What a session has to tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Notification {
    /// A round began. It ends with its summary.
    RoundBegan(Cause),
    /// The next event of a run.
    Event(Event),
    /// What a test did in a warm JVM, ahead of its result.
    Early(Box<TestResult>),
    /// Text from a test.
    Printed(Printed),
    /// A test JVM waits for a debugger.
    DebuggerAwaited {
        /// Where it listens.
        port: u16,
    },
    /// The modes changed.
    Modes(Modes),
    /// For editors: a failure with its places, just before its event.
    Failure(Box<TestResult>, FailurePlaces),
    /// For editors: questions have new answers.
    Analysed,
    /// For editors: why there is no session to share, or none at all.
    Warning(String),
    /// The session is over, because of this error if there is one.
    Ended(Option<Error>),
}
