//! The Java agent that records what tests do: its source, how it is built, and how a JVM is given it.
//!
//! It must not know how any test framework or build tool runs tests, and links to none. It has only the
//! names of some of their classes, to tell their work from the tests'. Only what `foretest-jvm` re-exports
//! stays compatible; the rest is internal to foretest.

mod agent;
mod bundle;

use std::sync::Arc;

pub use agent::Agent;
use foretest_bytecode::ClassIndex;
use foretest_trace::{Recording, UNTRACKED_VARIABLE};

/// An empty recording, to be fed with the messages of one JVM's agent.
#[doc(hidden)]
pub fn start_recording(classes: Arc<ClassIndex>) -> Recording {
    Recording::new(classes, &std::env::var(UNTRACKED_VARIABLE).unwrap_or_default())
}
