//! The configuration and pipeline of foretest: build, diff, rank, run, record.
//!
//! It knows nothing of git, of the command line, or of how events are shown.

mod analysis;
pub mod config;
mod coverage;
mod debugger;
mod diff;
mod execute;
mod facts;
mod failure_details;
mod inspection;
mod inventory;
mod journal;
mod jvms;
mod options;
mod paper;
mod parity;
mod pipeline;
mod plan;
mod profile;
mod request;
mod run;
mod sources;
mod state_facts;
mod targets;
mod test_output;
mod unreached;
mod warm;
mod watched;
mod workspace;

#[doc(hidden)]
pub use analysis::{
    Analysis, Answer, DeclaredTest, FailurePlaces, FileReach, MethodReach, Question, Snapshot, TestInfo,
    TestState,
};
pub use config::Config;
#[doc(hidden)]
pub use debugger::Debugger;
pub use foretest_select::Shard;
pub use inspection::{ClassSnapshot, InspectedTest, Inspection};
pub use options::{RunOptions, Selection};
pub use parity::{Difference, Parity, Tally};
pub use pipeline::Pipeline;
pub use plan::{Chance, Explanation};
pub use profile::Profile;
#[doc(hidden)]
pub use request::{RunRequest, Target, Update};
pub use watched::Watched;
pub use workspace::Workspace;

/// Where a command's events go.
pub type Emit<'a> = &'a mut dyn FnMut(foretest_core::Event);
