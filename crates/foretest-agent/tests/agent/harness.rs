//! Compiles sources, runs their static methods as tests under the agent, and gives each one's trace.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foretest_agent::Agent;
use foretest_bytecode::{ClassIndex, summarise};
use foretest_core::{Input, Trace};
use foretest_java::{JavaPart, Jdk, Launch, Output};
use foretest_trace::{Recording, ScopeKind};

/// It plays the test runner and the libraries, so it is no part of the project.
const HARNESS: JavaPart<'static> = JavaPart {
    name: "harness",
    files: &[
        ("harness/Container.java", include_str!("../java/harness/Container.java")),
        ("harness/Driver.java", include_str!("../java/harness/Driver.java")),
        ("harness/Shelf.java", include_str!("../java/harness/Shelf.java")),
        ("harness/late/Dial.java", include_str!("../java/harness/late/Dial.java")),
    ],
};

pub(crate) struct Compiled {
    jdk: Jdk,
    agent: Agent,
    harness: PathBuf,
    folder: tempfile::TempDir,
    classes: Arc<ClassIndex>,
}

/// One test of one run.
pub(crate) struct Ran {
    /// What it returned or threw.
    pub(crate) result: String,
    pub(crate) trace: Option<Trace>,
    pub(crate) notices: Vec<String>,
}

impl Compiled {
    /// Compiles files, given by name and text. There is no answer, and a note, if a tool is missing.
    pub(crate) fn new(least_java: u32, sources: &[(String, String)]) -> Option<Self> {
        let Some(jdk) = Jdk::find().ok().filter(|jdk| jdk.version >= least_java) else {
            return skip(&format!("JDK {least_java} or later is not installed"));
        };
        let Some(asm) = Agent::JARS.iter().map(|jar| in_maven_repository(jar)).collect::<Option<Vec<_>>>()
        else {
            return skip("ASM is not in the local Maven repository; .ci/lint-java fetches it");
        };
        let agent = Agent::prepare(&jdk, &asm).unwrap();
        let harness = HARNESS.classes(&jdk, &[]).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("classes");
        fs_err::create_dir(&output).unwrap();
        for (name, text) in sources {
            fs_err::write(folder.path().join(name), text).unwrap();
        }
        let names: Vec<_> = sources.iter().map(|(name, _)| name.as_str()).collect();
        fs_err::write(folder.path().join("sources"), names.join("\n")).unwrap();
        let quick = "-J-XX:TieredStopAtLevel=1";
        let javac = duct::cmd!(jdk.tool("javac"), quick, "-g", "-cp", &harness, "-d", &output, "@sources");
        succeed(&javac.dir(folder.path()));
        let files = walkdir::WalkDir::new(&output).into_iter().flatten().filter(|f| f.file_type().is_file());
        let classes = files.map(|file| summarise(&fs_err::read(file.path()).unwrap()).unwrap()).collect();
        Some(Self { jdk, agent, harness, folder, classes: Arc::new(classes) })
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    /// Runs the tests, each named as `package.Class#method`, in one JVM and in this order.
    pub(crate) fn run(&self, tests: &[String], jvm_args: &[String]) -> Vec<Ran> {
        let root = self.root();
        let (classes, list, log) = (root.join("classes"), root.join("own/tests"), root.join("own/log"));
        let launch = Launch {
            outputs: vec![Output { path: classes.clone(), ..Output::default() }],
            ..Launch::default()
        };
        let mut args = self.agent.jvm_args(&launch, root, &root.join("own")).unwrap();
        fs_err::write(&list, tests.join("\n")).unwrap();
        let class_path = std::env::join_paths([&classes, &self.harness]).unwrap();
        args.extend(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"].map(String::from));
        args.push(class_path.to_string_lossy().into_owned());
        args.extend_from_slice(jvm_args);
        args.push("harness.Driver".into());
        args.extend([&list, &log].map(|path| path.to_string_lossy().into_owned()));
        succeed(&duct::cmd(self.jdk.tool("java"), args).dir(root));

        let log = fs_err::read(log).unwrap();
        let mut rest = log.as_slice();
        let mut next = || {
            let length = u32::from_be_bytes(rest.split_off(..4).unwrap().try_into().unwrap());
            rest.split_off(..length as usize).unwrap()
        };
        let untracked = std::env::var(foretest_trace::UNTRACKED_VARIABLE).unwrap_or_default();
        let mut recording = Recording::new(Arc::clone(&self.classes), &untracked);
        let mut ran = Vec::new();
        for _ in tests {
            // What finding the test did belongs to no other test.
            let container = recording.open(ScopeKind::Container, &[], None);
            recording.feed(next()).unwrap();
            let scope = recording.open(ScopeKind::Test, &[container], None);
            recording.feed(next()).unwrap();
            recording.close(scope);
            recording.close(container);
            let result = String::from_utf8_lossy(next()).into_owned();
            ran.push(Ran { result, trace: recording.trace(&[scope]), notices: recording.take_notices() });
        }
        ran
    }
}

impl Ran {
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Input> {
        let trace = self.trace.as_ref().unwrap_or_else(|| panic!("not recorded: {:?}", self.notices));
        trace.inputs.iter().map(|(input, _)| &**input)
    }

    /// Whether it depends on a method of this name.
    pub(crate) fn depends_on(&self, name: &str) -> bool {
        let prefix = format!("{name}(");
        self.inputs()
            .any(|input| matches!(input, Input::Method { method, .. } if method.starts_with(&prefix)))
    }

    /// The names of the shared state that it read.
    pub(crate) fn reads(&self) -> BTreeSet<String> {
        self.state(|times| times == 0)
    }

    /// The names of the shared state that it left changed.
    pub(crate) fn writes(&self) -> BTreeSet<String> {
        self.state(|times| times > 0)
    }

    fn state(&self, is_wanted: impl Fn(u8) -> bool) -> BTreeSet<String> {
        let name = |input: &Input| match input {
            Input::LeftBehind { class, field, times } if is_wanted(*times) => {
                Some(format!("{class}.{field}"))
            }
            _ => None,
        };
        self.inputs().filter_map(name).collect()
    }
}

fn in_maven_repository(coordinates: &str) -> Option<PathBuf> {
    let [group, artifact, version] = coordinates.split(':').collect::<Vec<_>>().try_into().ok()?;
    let folder = std::env::home_dir()?.join(".m2/repository").join(group.replace('.', "/"));
    let jar = folder.join(format!("{artifact}/{version}/{artifact}-{version}.jar"));
    jar.is_file().then_some(jar)
}

fn succeed(command: &duct::Expression) {
    let output = command.stdin_null().stderr_to_stdout().stdout_capture().unchecked().run().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

/// Says that this test was skipped, past the capture of `eprintln!`.
fn skip<T>(reason: &str) -> Option<T> {
    let thread = std::thread::current();
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
    None
}
