//! What the build tool said about a project: its modules, and how it launches each suite.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Fingerprint, SuiteKey};
use serde::{Deserialize, Serialize};

/// A project whose classes and resources are up to date.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// Every module, upstream ones first.
    pub modules: Vec<Module>,
    /// The suites that can run, in the build's order.
    pub launches: Vec<Launch>,
    /// The modules that did not compile. They and their dependants have no launch.
    pub failures: Vec<Error>,
    /// The build files: a change to one means asking the build tool again.
    pub build_files: Vec<PathBuf>,
    /// Suites that are switched off, such as integration tests.
    pub not_covered: Vec<SuiteKey>,
}

/// One Maven module or Gradle project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// Its folder from the project's root, with `/`; `.` for the root.
    pub name: String,
    /// The folders of its main and test sources.
    pub source_roots: Vec<PathBuf>,
    /// The folders of its main and test resources.
    pub resource_roots: Vec<PathBuf>,
    /// The build tool's own output folder: `target` or `build`.
    pub build_dir: PathBuf,
}

/// A folder of the project's own classes or resources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// The folder, as it stands on the class path or module path.
    pub path: PathBuf,
    /// The module that makes it.
    pub module: String,
    /// Whether it holds test code.
    pub is_test: bool,
}

/// A jar from outside the project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Jar {
    /// Where it is.
    pub path: PathBuf,
    /// Its name without a version, unique in its launch and the same on every machine.
    pub name: String,
    /// Its content.
    pub fingerprint: Fingerprint,
}

/// The library through which the build runs a suite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Framework {
    /// The JUnit Platform. The class path has a launcher that matches its engines.
    #[default]
    Platform,
    /// JUnit 4's own runners, which also run JUnit 3 tests.
    JUnit4,
    /// JUnit 3.8, with no JUnit 4 on the class path.
    JUnit3,
    /// TestNG.
    TestNg,
}

impl Framework {
    /// Whether this is one of the jars that code needs in order to compile against the framework.
    #[doc(hidden)]
    pub fn owns(self, jar: &Path) -> bool {
        let prefixes: &[&str] = match self {
            Self::Platform => {
                &["junit-platform", "junit-jupiter-api", "opentest4j", "apiguardian", "jspecify"]
            }
            Self::JUnit4 | Self::JUnit3 => &["junit"],
            Self::TestNg => &["testng"],
        };
        let name = jar.file_name().unwrap_or_default().to_string_lossy();
        prefixes.iter().any(|prefix| name.starts_with(prefix))
    }
}

/// How to start a JVM that runs one suite as the build would.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// The suite.
    pub suite: SuiteKey,
    /// Stands for [`Input::Launch`](foretest_core::Input::Launch): every setting that can change an
    /// outcome, and the names of the jars in order. Free of this machine's paths.
    pub fingerprint: Fingerprint,
    /// The `java` program.
    pub java: PathBuf,
    /// Its feature release, such as 17.
    pub java_version: u32,
    /// The JVM's arguments, with `-ea` and any module options, and without the class path.
    pub jvm_args: Vec<String>,
    /// The class path, in order.
    pub class_path: Vec<PathBuf>,
    /// The project's own folders on the class path and module path, in order.
    pub outputs: Vec<Output>,
    /// The other entries of the class path and module path.
    pub jars: Vec<Jar>,
    /// The folder that tests run in.
    pub working_dir: PathBuf,
    /// What the build adds to the environment.
    pub environment: BTreeMap<String, String>,
    /// Properties that the build sets after the JVM has started, before any test class loads.
    pub system_properties: BTreeMap<String, String>,
    /// What runs the tests.
    pub framework: Framework,
    /// Binary names of the classes that the build hands to the framework, in the build's order.
    pub test_classes: Vec<String>,
    /// Globs over `com.acme.CartTest#addsTax`; if there are any, a test must match one. As in Gradle, a glob
    /// with no `#` may also match `com.acme.CartTest` or `com.acme.CartTest.addsTax`, with or without the package.
    pub include_tests: Vec<String>,
    /// Globs of the same form that a test must not match.
    pub exclude_tests: Vec<String>,
    /// Tag expressions, JUnit 4 category classes or TestNG groups to run.
    pub include_tags: Vec<String>,
    /// The same, to leave out.
    pub exclude_tags: Vec<String>,
    /// Ids of the Platform engines to use; all of them if empty.
    pub include_engines: Vec<String>,
    /// Ids of the Platform engines to leave out.
    pub exclude_engines: Vec<String>,
    /// The Platform's configuration parameters.
    pub configuration: BTreeMap<String, String>,
    /// How many JVMs the build runs at once; at least 1.
    pub forks: usize,
    /// After how many classes the build starts a new JVM; never if 0.
    pub classes_per_jvm: usize,
    /// How often the build runs a failed test again before it counts as failed.
    pub reruns: u32,
    /// Why this suite cannot be replayed, and so runs inside the build tool.
    pub through_build_tool: Option<String>,
    /// What can be done with it there.
    pub inside: Inside,
}

/// How a suite runs when the build tool launches it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inside {
    /// Whether the agent can follow its tests.
    pub is_recorded: bool,
    /// Whether naming classes would override the build's own choice of tests.
    pub runs_whole: bool,
    /// The tool's own folders and jars, which hold what the launch's outputs hold.
    pub copies: Vec<PathBuf>,
}
