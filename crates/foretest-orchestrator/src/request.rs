//! All that a command or a session can ask of a run, and all that it can hear of one.

use std::path::PathBuf;
use std::sync::Arc;

use foretest_core::event::{Printed, TestResult};
use foretest_core::{Event, Input, TestKey};
use serde::{Deserialize, Serialize};

use crate::{Debugger, RunOptions, Snapshot};

/// One run.
#[derive(Clone, Debug, Default)]
pub struct RunRequest {
    /// Which tests to run, and how.
    pub options: RunOptions,
    /// If there are any, the run keeps to their tests, and takes the clean ones too.
    pub targets: Vec<Target>,
    /// Whether what tests print is shown. It also is when a single test is named.
    pub show_output: bool,
    /// The debugger that the tests' JVM waits for.
    pub debugger: Option<Debugger>,
    /// Whether an [`Update::Snapshot`] is wanted.
    pub wants_snapshot: bool,
    /// Whether a save started it. Such a run does not sit through an endless loop.
    pub follows_a_save: bool,
}

/// Some tests, as a person or an editor names them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Such as `CartTest`, `CartTest.addsTax`, or a glob.
    Name(String),
    /// The tests that a source file declares or hands down.
    File(PathBuf),
    /// One test.
    Test(TestKey),
    /// The tests that are recorded as reaching one of these methods.
    Reaching(Vec<Input>),
}

/// What a run has to tell.
pub enum Update {
    /// The next event.
    Event(Event),
    /// Text from a test.
    Printed(Printed),
    /// What a test did in a warm JVM. It is no result: that comes later, from a fresh one.
    Early(Box<TestResult>),
    /// A test JVM waits for a debugger.
    DebuggerAwaited {
        /// Where it listens.
        port: u16,
    },
    /// The build is done, and its tests are about to run.
    Snapshot(Arc<Snapshot>),
}
