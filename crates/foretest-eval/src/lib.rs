//! Scores foretest's strategies on data sets, history and planted faults.
//!
//! It must not know git, or the command line.

pub mod audit;
pub mod commits;
pub mod dataset;
mod faults;
mod whole_run;

pub use faults::FaultKind;
