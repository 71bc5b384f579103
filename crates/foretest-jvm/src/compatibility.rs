//! What this crate exported before other crates took it over, at its old paths.

pub use foretest_agent::Agent;
pub use foretest_build::{BuildOptions, Builder, InsideRun, Traces, count_maven_suites, find_root};
pub use foretest_java::{Build, Framework, Inside, Jar, Jdk, Launch, Module, Output};
pub use foretest_sys::{FileHashes, cache_dir, changed_at, read_cache, relative_name, write_cache};

pub use crate::runner::TestOutcome as Outcome;

/// What records one run inside the build tool.
#[deprecated(note = "it is `foretest_build::BuildTestListener` now")]
pub type Onlooker = foretest_build::BuildTestListener;

impl crate::SuiteRunner {
    /// Has the JVM go on warming up.
    #[deprecated(note = "it is `warm_up_fully` now")]
    pub fn rehearse(&mut self) {
        self.warm_up_fully();
    }
}

/// Child processes that never outlive foretest, and folders and sockets closed to other users.
pub mod platform {
    pub use foretest_sys::{
        Listener, ProcessGroup, create_private_dir, private_temp_dir, run_to_end, shut_down_on,
    };

    /// One end of a connection between two foretest processes.
    #[deprecated(note = "it is `foretest_sys::Connection` now")]
    pub type Line = foretest_sys::Connection;
}
