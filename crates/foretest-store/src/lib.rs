//! The SQLite store of foretest's records. It knows nothing of Java, git or ranking.
//!
//! A *fact* is an input with one fingerprint of it, and is stored once. A record of a test is a
//! set of facts, so records from any branch or machine merge by plain union.

mod archive;
mod codec;
mod coverage;
mod database;
mod facts;
mod history;
mod journal_mode;
mod lessons;
mod read;
mod upkeep;
mod write;

pub use archive::Imported;
#[doc(hidden)]
pub use coverage::{ClassCoverage, TestCoverage};
pub use database::Store;
pub use facts::{Fact, FactId, InputId};
pub use history::{PastRun, TestSummary};
pub use read::{Calls, KeepOrder, Listed, ListedTest, StoredSuite, StoredTest};
pub use upkeep::Info;
pub use write::{TestRun, Writer};
