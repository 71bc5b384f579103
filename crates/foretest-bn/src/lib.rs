//! The Bayesian networks, similarity measures and test orders of foretest.
//!
//! It must not know any I/O, or any outcome that it was not told.

mod background;
mod class_network;
mod evidence;
mod forecast;
mod heirs;
mod parameters;
mod ranker;
mod risk;
pub mod similarity;

#[doc(hidden)]
pub use background::{Background, Past};
pub use class_network::{ClassMetrics, ClassNetwork, ClassNode, TestCoverage};
pub use evidence::{Calls, Candidate, Change, Evidence, Standing};
#[doc(hidden)]
pub use forecast::{Constants, Experience, Forecast, Lesson, Progress};
pub use parameters::{Parameter, Parameters};
pub use ranker::Ranker;
pub use risk::RiskModel;
