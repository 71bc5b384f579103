//! The messages that the init scripts write.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::file_set::FileSet;
use foretest_java::Framework;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Message {
    Hello {},
    /// `included` are the builds whose tests are not covered.
    Build {
        dir: PathBuf,
        user_home: PathBuf,
        included: Vec<PathBuf>,
    },
    Project(Project),
    SourceSet(SourceSet),
    Javac(JavacMessage),
    /// A task that foretest does not know, and so lets run.
    UnknownTask {
        dir: PathBuf,
        reads: Vec<PathBuf>,
        writes: Vec<PathBuf>,
    },
    /// A compile task was passed or ran. These come upstream first.
    Finished {
        id: String,
        class_path: Vec<PathBuf>,
    },
    Failed {
        dir: PathBuf,
        task: String,
        message: String,
    },
    Suite(Box<TestTask>),
    Fetched {
        file: PathBuf,
    },
    /// `names` go from the method down to the case.
    Result {
        dir: PathBuf,
        execution: String,
        class: String,
        names: Vec<String>,
        status: String,
        seconds: f64,
        trace: String,
    },
}

#[derive(Debug, Deserialize)]
pub(super) struct Project {
    pub(super) dir: PathBuf,
    pub(super) build_dir: PathBuf,
    pub(super) script: PathBuf,
    /// The `Test` tasks that do not run.
    pub(super) uncovered: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct SourceSet {
    /// The path of its Java compile task.
    pub(super) id: String,
    pub(super) dir: PathBuf,
    pub(super) name: String,
    /// The task that keeps foretest from compiling it.
    pub(super) built_by_gradle: Option<String>,
    /// In every language.
    pub(super) source_dirs: Vec<PathBuf>,
    pub(super) java: Vec<FileSet>,
    pub(super) resources: Vec<FileSet>,
    pub(super) resources_are_plain: bool,
    /// Resources from outside the source set's folders.
    pub(super) resource_files: Vec<PathBuf>,
    pub(super) class_dirs: Vec<PathBuf>,
    /// Its processed resources, and any other output.
    pub(super) other_dirs: Vec<PathBuf>,
    /// The jars that hold nothing but source sets, this one among them.
    pub(super) jars: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(super) struct JavacMessage {
    pub(super) id: String,
    pub(super) args: Vec<String>,
    pub(super) class_path: Vec<PathBuf>,
    pub(super) infers_modules: bool,
    pub(super) java_home: PathBuf,
}

#[derive(Debug, Deserialize)]
pub(super) struct TestTask {
    pub(super) dir: PathBuf,
    pub(super) execution: String,
    pub(super) java: PathBuf,
    pub(super) jvm_args: Vec<String>,
    /// Whether this version of Gradle opens `java.lang` and `java.util` to the tests.
    pub(super) opens_java_base: bool,
    pub(super) gradle_home: PathBuf,
    pub(super) environment: BTreeMap<String, String>,
    pub(super) working_dir: PathBuf,
    pub(super) temporary_dir: PathBuf,
    pub(super) class_path: Vec<PathBuf>,
    pub(super) class_dirs: Vec<PathBuf>,
    pub(super) includes: Vec<String>,
    pub(super) excludes: Vec<String>,
    pub(super) include_tests: Vec<String>,
    pub(super) exclude_tests: Vec<String>,
    pub(super) framework: Framework,
    pub(super) include_tags: Vec<String>,
    pub(super) exclude_tags: Vec<String>,
    pub(super) include_engines: Vec<String>,
    pub(super) exclude_engines: Vec<String>,
    pub(super) forks: usize,
    pub(super) classes_per_jvm: usize,
    pub(super) reruns: u32,
    pub(super) fails_on_flakes: bool,
    pub(super) fails_without_tests: bool,
    /// In milliseconds.
    pub(super) time_limit: Option<u64>,
    pub(super) has_coverage_gate: bool,
    pub(super) infers_modules: bool,
    /// Whether the build added `doFirst` or `doLast` actions.
    pub(super) has_own_actions: bool,
    pub(super) is_quarkus: bool,
    pub(super) obstacle: Option<String>,
}
