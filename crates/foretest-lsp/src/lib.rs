//! A language server that puts a session's results on the lines of an editor.
//!
//! It must not know how tests are chosen or run, or the command line. All of it is internal to foretest,
//! and may change in any release. `docs/editors.md` has what editors may rely on.

#![doc(hidden)]

mod annotations;
mod commands;
mod compile_errors;
mod documents;
mod explorer;
mod other_languages;
mod outline;
mod problems;
mod progress;
mod requests;
mod results;
mod server;
mod syntax;
mod transport;

pub use server::serve;
