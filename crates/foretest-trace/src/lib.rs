//! From the agent's messages to what each test depends on: scopes, shared state, and who inherits what.
//!
//! It must not know any I/O, or any build tool. All of it is internal to foretest, and may change in any release.

#![doc(hidden)]

mod graph;
mod graph_builder;
mod preload;
mod recording;
mod state_use;
mod test_classes;
mod untracked;
mod walk;
mod wire;

pub use recording::{Recording, ScopeId, ScopeKind};
pub use untracked::UNTRACKED_VARIABLE;
pub use wire::kind_names;

/// The JVM reads these as it starts, for more arguments, its time zone and its locale.
pub const READ_BY_THE_JVM: [&str; 8] = [
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "_JAVA_OPTIONS",
    "TZ",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LC_MESSAGES",
];
