//! What the build tools, the agent and the test JVMs share: JDKs, compiling foretest's embedded Java code,
//! and the description of a launch.
//!
//! It must not know how a launch comes about, or how it is run. Only what `foretest-jvm` re-exports stays
//! compatible; the rest is internal to foretest.

mod embedded;
mod jdk;
mod launch;
mod open_jars;
mod probe_log;
mod security_policy;
mod testng;

#[doc(hidden)]
pub use embedded::{Files, JavaPart, write_jar};
pub use jdk::Jdk;
#[doc(hidden)]
pub use jdk::QUICK_START;
pub use launch::{Build, Framework, Inside, Jar, Launch, Module, Output};
#[doc(hidden)]
pub use open_jars::would_lock_built_jars;
#[doc(hidden)]
pub use probe_log::{probe_log_args, probe_log_args_of};
#[doc(hidden)]
pub use security_policy::security_policy_args;
#[doc(hidden)]
pub use testng::TestNgSuiteDependencies;
