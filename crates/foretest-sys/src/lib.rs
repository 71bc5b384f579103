//! Processes, sockets, file hashes and caches, behind the same few functions on each operating system.
//!
//! It must not know Java. Only what `foretest-jvm` re-exports stays compatible; the rest is internal to foretest.

mod cache_dir;
mod files;
mod listing;
mod names;
#[doc(hidden)]
pub mod os;
mod platform;

pub use cache_dir::cache_dir;
#[doc(hidden)]
pub use files::FILES_A_TASK;
pub use files::{FileHashes, changed_at, read_cache, relative_name, write_cache};
#[doc(hidden)]
pub use listing::files_under;
#[doc(hidden)]
pub use names::folded_name;
pub use platform::{
    Connection, Listener, ProcessGroup, create_private_dir, private_temp_dir, run_to_end, shut_down_on,
};
#[doc(hidden)]
pub use platform::{GIT_HOOK_VARIABLES, POLL, Rendezvous, shutdown};
