//! The long-lived session of one working tree: its rounds, its clients and its snapshots.
//!
//! A session lives in the process of one of its users, its host: `watch` if that runs, or else an editor.
//! Other editors, `run`, `rank` and `explain` are its clients. When the host goes, an editor takes over.
//!
//! It must not know any terminal, or the command line. All of it is internal to foretest, and may change
//! in any release.

#![doc(hidden)]

mod client;
mod editor;
mod environment;
mod host;
mod messages;
mod protocol;
mod rounds;
mod session;
mod shared;
mod triage;
mod worker;

pub use client::{ask_session, borrow_run};
pub use editor::Editor;
pub use messages::{Cause, Command, Modes, Notification};
pub use session::{Session, Settings};
