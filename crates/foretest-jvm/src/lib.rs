//! Maven, Gradle, the Java compiler and test JVMs, as foretest drives them.

mod build;
pub mod coverage;
mod files;
mod java_side;
mod jdk;
mod launch;
mod listing;
pub mod platform;
mod recording;
mod run;

pub use build::{BuildOptions, Builder, InsideRun, Onlooker, Traces, count_maven_suites, find_root};
pub use files::{FileHashes, changed_at, read_cache, relative_name, write_cache};
pub use java_side::cache_dir;
pub use jdk::Jdk;
pub use launch::{Build, Framework, Inside, Jar, Launch, Module, Output};
pub use recording::Agent;
use recording::{Recording, ScopeId, ScopeKind};
pub use run::{
    Batch, Discovery, FoundTest, Outcome, Progress, RunnerOptions, SuiteRunner, Timeouts,
    count_runner_messages,
};
