//! The nouns that foretest's crates share.
//!
//! It must not know any other crate of foretest, and touches no file, process or socket.

mod cancel;
mod error;
pub mod event;
mod fingerprint;
mod input;
mod narrowed;
mod remark;
mod test_key;
mod trace;

pub use cancel::Cancel;
pub use error::{Error, ErrorKind, Result, exit_code};
pub use event::Event;
pub use fingerprint::{Fingerprint, Fingerprinter};
pub use input::Input;
#[doc(hidden)]
pub use narrowed::{Narrowed, ScanFilter};
#[doc(hidden)]
pub use remark::{ContextStart, Remark};
pub use test_key::{SuiteKey, TestKey};
pub use trace::Trace;
