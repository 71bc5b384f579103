//! The messages that the Maven extension writes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::observer::Step;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Message {
    Hello {},
    Session(Session),
    Module(ModuleMessage),
    /// The executions that run tests.
    Planned {
        dir: PathBuf,
        covered: Vec<String>,
        uncovered: Vec<String>,
    },
    /// Jars of the reactor, and the class folders that stand for them.
    Aliases {
        paths: BTreeMap<String, String>,
    },
    Step(Step),
    /// When Maven would look for newer versions again.
    Expiry {
        at: u64,
    },
    /// A step that foretest does not reproduce has run.
    Generator {
        dir: PathBuf,
        /// The paths in its parameters.
        named: Vec<PathBuf>,
        starts_programs: bool,
        /// The entries of the build's folder that it wrote to.
        outputs: Vec<PathBuf>,
    },
    Resources {
        dir: PathBuf,
        parameters: Parameters,
        folders: Vec<ResourceFolder>,
    },
    Sources {
        dir: PathBuf,
        is_test: bool,
        parameters: Parameters,
    },
    Javac(JavacMessage),
    Kotlinc(KotlincMessage),
    Kapt {
        dir: PathBuf,
        step: String,
        names_processors: bool,
        class_path: Vec<PathBuf>,
    },
    Compiled {
        dir: PathBuf,
        files: Vec<PathBuf>,
    },
    Suite(Box<SuiteMessage>),
    Reports {
        dir: PathBuf,
        execution: String,
        folder: PathBuf,
    },
    Done {
        dir: PathBuf,
    },
    Failed {
        dir: PathBuf,
        message: String,
    },
    Fetched {
        file: PathBuf,
    },
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    /// Maven's installation.
    pub(super) home: PathBuf,
    /// The folder whose `.mvn` counts.
    pub(super) base_dir: PathBuf,
    pub(super) jvm_args: Vec<String>,
    pub(super) java_home: PathBuf,
    pub(super) repository: PathBuf,
    pub(super) settings: Vec<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct ModuleMessage {
    pub(super) dir: PathBuf,
    pub(super) build_dir: PathBuf,
    pub(super) main_output: PathBuf,
    pub(super) test_output: PathBuf,
    /// Where the main and test classes go when foretest is not there.
    pub(super) usual_outputs: Vec<PathBuf>,
    pub(super) poms: Vec<PathBuf>,
    /// For the main code and the test code, the step that keeps foretest from compiling it.
    pub(super) built_by_maven: [Option<String>; 2],
    pub(super) reads_upstream: bool,
    pub(super) upstream: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(super) struct JavacMessage {
    pub(super) dir: PathBuf,
    pub(super) is_test: bool,
    pub(super) args: Vec<String>,
    /// The `javac` to start, if the compiler does not run in Maven's JVM.
    pub(super) program: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(super) struct KotlincMessage {
    pub(super) dir: PathBuf,
    pub(super) is_test: bool,
    pub(super) compiler: Vec<PathBuf>,
    pub(super) args: Vec<String>,
    pub(super) plugins: Vec<PathBuf>,
    pub(super) class_path: Vec<PathBuf>,
    pub(super) friends: Vec<PathBuf>,
    pub(super) source_dirs: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(super) struct ResourceFolder {
    pub(super) directory: PathBuf,
    pub(super) target: Option<String>,
    pub(super) filtered: bool,
    pub(super) includes: Vec<String>,
    pub(super) excludes: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct SuiteMessage {
    pub(super) dir: PathBuf,
    pub(super) execution: String,
    pub(super) version: String,
    pub(super) parameters: Parameters,
    /// The parameters that the user moved from their defaults.
    pub(super) configured: Vec<String>,
    pub(super) user_properties: BTreeMap<String, String>,
    pub(super) jars: Vec<Dependency>,
    /// The plugin's own dependencies, as `group:artifact:version`.
    pub(super) plugin_jars: Vec<String>,
    pub(super) platform: bool,
    pub(super) toolchain_java: Option<PathBuf>,
    pub(super) module_path: Option<ModulePath>,
    /// Whether Surefire turns assertions on.
    pub(super) assertions: bool,
    /// None if the execution is skipped.
    pub(super) selection: Option<Selection>,
    pub(super) has_coverage_gate: bool,
}

/// Surefire's patterns, as it has gathered them itself.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Selection {
    pub(super) includes: Vec<String>,
    pub(super) excludes: Vec<String>,
    /// The filter that its JVM applies; empty if no pattern names a method.
    pub(super) methods: String,
    /// Surefire's own jars.
    pub(super) class_path: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Dependency {
    /// `group:artifact[:classifier]`.
    pub(super) name: String,
    pub(super) version: String,
    pub(super) scope: String,
    pub(super) file: PathBuf,
}

#[derive(Debug, Deserialize)]
pub(super) struct ModulePath {
    pub(super) name: String,
    pub(super) entries: Vec<PathBuf>,
}

/// A mojo's parameters. One that a version does not have reads as unset.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Parameters(BTreeMap<String, Value>);

impl Parameters {
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    pub(super) fn path(&self, name: &str) -> Option<PathBuf> {
        self.text(name).map(PathBuf::from)
    }

    pub(super) fn flag(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub(super) fn list(&self, name: &str) -> Vec<String> {
        let items = self.0.get(name).and_then(Value::as_array).into_iter().flatten();
        items
            .filter_map(Value::as_str)
            .map(|item| item.trim().to_owned())
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// An empty element has no value.
    pub(super) fn map(&self, name: &str) -> impl Iterator<Item = (String, Option<String>)> {
        let entries = self.0.get(name).and_then(Value::as_object).into_iter().flatten();
        entries.map(|(key, value)| (key.clone(), value.as_str().map(String::from)))
    }

    pub(super) fn number<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    /// Whether some text in one of the values has this part.
    pub(super) fn mention(&self, part: &str) -> bool {
        self.0.values().any(|value| mentions(value, part))
    }
}

fn mentions(value: &Value, part: &str) -> bool {
    match value {
        Value::String(text) => text.contains(part),
        Value::Array(items) => items.iter().any(|item| mentions(item, part)),
        Value::Object(entries) => entries.values().any(|item| mentions(item, part)),
        _ => false,
    }
}
