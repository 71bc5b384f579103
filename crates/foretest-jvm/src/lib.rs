//! Test JVMs: starting them, warming them up, and talking to them.
//!
//! It must not know any build tool, or the store. Only `compatibility.rs` names the former.

mod attempts;
mod batch;
mod busy;
mod clock;
mod command_line;
mod compatibility;
pub mod coverage;
mod filters;
mod frames;
mod jvm;
mod output;
mod protocol;
mod root_store;
mod runner;
mod session;
mod tree;
mod waiting;

#[doc(hidden)]
pub use busy::was_timed_out;
pub use compatibility::*;
pub use runner::{
    Batch, Discovery, FoundTest, Progress, RunnerOptions, SuiteRunner, TestOutcome, Timeouts,
    count_runner_messages,
};
#[doc(hidden)]
pub use runner::{CloseFailure, NEEDS_BUILD_TOOL};
#[doc(hidden)]
pub use waiting::{can_be_warmed, redefinition_argument};
