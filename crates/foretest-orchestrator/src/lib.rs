//! The configuration and pipeline of foretest: build, diff, rank, run, record.
//!
//! It knows nothing of git, of the command line, or of how events are shown.

pub mod config;
mod coverage;
mod diff;
mod execute;
mod facts;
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
mod run;
mod state_facts;
mod unreached;
mod watched;
mod workspace;

pub use config::Config;
pub use foretest_select::Shard;
pub use inspection::{ClassSnapshot, InspectedTest, Inspection};
pub use options::{RunOptions, Selection};
pub use parity::{Difference, Parity, Tally};
pub use pipeline::Pipeline;
pub use plan::{Chance, Explanation};
pub use profile::Profile;
pub use watched::Watched;
pub use workspace::Workspace;

/// Where a command's events go.
pub type Emit<'a> = &'a mut dyn FnMut(foretest_core::Event);
