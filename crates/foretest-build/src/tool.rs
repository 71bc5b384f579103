//! The project's build tool, behind the few things that foretest asks of it.

use std::path::PathBuf;

use foretest_core::{Cancel, Fingerprinter, Result};
use serde::{Deserialize, Serialize};

use crate::channel::Channel;
use crate::inside::{Case, TestRun};
use crate::model::BuildModel;
use crate::observer::Observer;
use crate::{BuildOptions, gradle, maven};
use foretest_java::Jdk;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Tool {
    Maven,
    Gradle,
}

/// Where the build tool runs.
#[derive(Clone, Copy)]
pub(crate) enum Jvm<'a> {
    /// In a JVM that ends with it, observed if there is an observer.
    New(Option<&'a Observer>),
    /// As the user's own builds do.
    Daemon,
}

impl Tool {
    /// A project with both kinds of build file counts as a Maven project.
    pub(crate) fn of(options: &BuildOptions) -> Self {
        if options.root.join("pom.xml").is_file() { Self::Maven } else { Self::Gradle }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
        }
    }

    pub(crate) fn has_daemon(self, options: &BuildOptions) -> bool {
        match self {
            Self::Maven => maven::daemon_client(options).is_some(),
            Self::Gradle => options.allows_daemon(),
        }
    }

    /// Adds what tells one installation from another.
    pub(crate) fn identify(self, options: &BuildOptions, key: &mut Fingerprinter) {
        match self {
            Self::Maven => maven::identify(options, key),
            Self::Gradle => gradle::identify(options, key),
        }
    }

    pub(crate) fn capture(
        self,
        options: &BuildOptions,
        jdk: &Jdk,
        jvm: Jvm<'_>,
        cancel: &Cancel,
    ) -> Result<BuildModel> {
        Channel::sweep(options)?;

        match self {
            Self::Maven => maven::capture(options, jdk, jvm, cancel),
            Self::Gradle => gradle::capture(options, jvm, cancel),
        }
    }

    pub(crate) fn fetch(
        self,
        options: &BuildOptions,
        jdk: &Jdk,
        coordinates: &[&str],
        transitive: bool,
        cancel: &Cancel,
    ) -> Result<Vec<PathBuf>> {
        match self {
            Self::Maven => maven::fetch(options, jdk, coordinates, transitive, cancel),
            Self::Gradle => gradle::fetch(options, coordinates, transitive, cancel),
        }
    }

    pub(crate) fn run_tests(
        self,
        options: &BuildOptions,
        jdk: &Jdk,
        run: &TestRun<'_>,
        cancel: &Cancel,
        on_case: &mut dyn FnMut(Case) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Maven => maven::run_tests(options, jdk, run, cancel, on_case),
            Self::Gradle => gradle::run_tests(options, run, cancel, on_case),
        }
    }
}
