//! The messages that the init scripts write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::file_set::FileSet;
use crate::observer::Step;
use foretest_java::Framework;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Message {
    Hello {},
    Build(Build),
    Step(Step),
    /// When Gradle would look for a newer version again.
    Expiry {
        at: u64,
    },
    Project(Project),
    SourceSet(SourceSet),
    Javac(JavacMessage),
    Kotlinc(KotlincMessage),
    UnknownTask(UnknownTask),
    /// A compile task was passed or ran. These come upstream first.
    Finished {
        id: String,
        class_path: Vec<PathBuf>,
    },
    Failed(FailedTask),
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

/// The messages of a capture, sorted by their kind.
#[derive(Default)]
pub(super) struct Answer {
    pub(super) builds: Vec<Build>,
    pub(super) projects: Vec<Project>,
    pub(super) sets: Vec<SourceSet>,
    /// By the id of their source set.
    pub(super) javacs: BTreeMap<String, JavacMessage>,
    pub(super) kotlincs: Vec<KotlincMessage>,
    /// Each source set's id and class path, upstream ones first.
    pub(super) finished: Vec<(String, Vec<PathBuf>)>,
    pub(super) test_tasks: Vec<TestTask>,
    pub(super) unknown_tasks: Vec<UnknownTask>,
    pub(super) failed_tasks: Vec<FailedTask>,
    pub(super) steps: Vec<Step>,
    pub(super) expiry: Option<u64>,
}

impl Answer {
    pub(super) fn of(messages: Vec<Message>) -> Self {
        let mut answer = Self::default();
        for message in messages {
            match message {
                Message::Build(build) => answer.builds.push(build),
                Message::Project(project) => answer.projects.push(project),
                Message::SourceSet(set) => answer.sets.push(set),
                Message::Javac(javac) => {
                    answer.javacs.insert(javac.id.clone(), javac);
                }
                Message::Kotlinc(kotlinc) => answer.kotlincs.push(kotlinc),
                Message::Finished { id, class_path } => answer.finished.push((id, class_path)),
                Message::Suite(task) => answer.test_tasks.push(*task),
                Message::UnknownTask(task) => answer.unknown_tasks.push(task),
                Message::Failed(task) => answer.failed_tasks.push(task),
                Message::Step(step) => answer.steps.push(step),
                Message::Expiry { at } => {
                    answer.expiry = Some(answer.expiry.map_or(at, |other| other.min(at)))
                }
                _ => {}
            }
        }
        answer
    }

    /// Whether a path lies in the output folder of a project.
    pub(super) fn is_generated(&self, path: &Path) -> bool {
        self.projects.iter().any(|project| path.starts_with(&project.build_dir))
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Build {
    pub(super) dir: PathBuf,
    pub(super) user_home: PathBuf,
    pub(super) gradle_home: PathBuf,
    pub(super) java_home: PathBuf,
    /// The arguments of Gradle's own JVM.
    pub(super) jvm_args: Vec<String>,
    /// The included builds whose tests are not covered.
    pub(super) included: Vec<PathBuf>,
}

/// A task that foretest does not know, and so lets run, with the files that it declares.
#[derive(Debug, Deserialize)]
pub(super) struct UnknownTask {
    pub(super) dir: PathBuf,
    pub(super) reads: Vec<PathBuf>,
    pub(super) writes: Vec<PathBuf>,
    /// The source sets that it depends on, by their ids.
    pub(super) needs_classes_of: BTreeSet<String>,
    pub(super) needs_resources_of: BTreeSet<String>,
    /// The source sets that depend on it.
    pub(super) later_sets: BTreeSet<String>,
    /// The `Test` tasks that depend on it, each with its project's folder.
    pub(super) later_tests: Vec<(PathBuf, String)>,
}

#[derive(Debug, Deserialize)]
pub(super) struct FailedTask {
    pub(super) dir: PathBuf,
    pub(super) task: String,
    pub(super) message: String,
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
    pub(super) class_dirs: Vec<PathBuf>,
    /// Its processed resources, and any other output.
    pub(super) other_dirs: Vec<PathBuf>,
    /// The jars that hold nothing but source sets, this one among them.
    pub(super) jars: Vec<PathBuf>,
    /// Those that hold it for one release of Java and later ones, each with that release.
    pub(super) multi_release_jars: Vec<(PathBuf, u32)>,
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
pub(super) struct KotlincMessage {
    /// That of its source set.
    pub(super) id: String,
    pub(super) task: String,
    pub(super) destination: PathBuf,
    pub(super) compiler: Vec<PathBuf>,
    pub(super) args: Vec<String>,
    pub(super) plugins: Vec<PathBuf>,
    pub(super) class_path: Vec<PathBuf>,
    pub(super) friends: Vec<PathBuf>,
    pub(super) sources: Vec<FileSet>,
    pub(super) fragments: Vec<(String, PathBuf)>,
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
