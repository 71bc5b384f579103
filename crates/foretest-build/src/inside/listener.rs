//! Recording tests in JVMs that the build tool starts: the agent, and a listener that only watches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foretest_bytecode::ClassIndex;
use foretest_core::{Result, Trace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::log::{Log, Name};
use crate::text;
use foretest_agent::Agent;
use foretest_java::{Files, JavaPart, java_files, security_policy_args};
use foretest_java::{Framework, Jdk, Launch};
use foretest_sys::private_temp_dir;

const PLATFORM: Files = java_files!(
    "listener",
    [
        "META-INF/services/org.junit.platform.launcher.TestExecutionListener",
        "foretest/listener/Log.java",
        "foretest/listener/PlatformListener.java",
    ]
);
const JUNIT3: Files =
    java_files!("listener", ["foretest/listener/Log.java", "foretest/listener/JUnit3Listener.java"]);
const JUNIT4: Files =
    java_files!("listener", ["foretest/listener/Log.java", "foretest/listener/JUnit4Listener.java"]);
const TESTNG: Files = java_files!(
    "listener",
    [
        "META-INF/services/org.testng.ITestNGListener",
        "foretest/listener/Log.java",
        "foretest/listener/TestNgListener.java",
    ]
);

/// What records one run inside the build tool.
#[derive(Debug)]
pub struct BuildTestListener {
    /// Each JVM leaves its log here. The agent takes no notice of this folder.
    folder: tempfile::TempDir,
    jar: PathBuf,
    pub(super) jvm_args: Vec<String>,
    /// Whether the suite starts an application in one class's set-up, for all later classes.
    shares_set_up: bool,
}

/// What the tests of a run depended on.
#[derive(Debug, Default)]
pub struct Traces {
    /// By id. It is empty if a JVM's recording cannot be trusted.
    pub by_test: FxHashMap<String, Trace>,
    /// The tests that were seen to run, whatever the build's report calls them.
    pub ran: FxHashSet<String>,
    /// What the user should be told.
    pub notices: Vec<String>,
}

impl BuildTestListener {
    /// `None` if this suite cannot be recorded there.
    pub fn prepare(launch: &Launch, agent: &Agent, project_root: &Path) -> Result<Option<Self>> {
        let files = match launch.framework {
            _ if !launch.inside.is_recorded => return Ok(None),
            Framework::Platform => PLATFORM,
            Framework::JUnit4 => JUNIT4,
            Framework::TestNg => TESTNG,
            Framework::JUnit3 => JUNIT3,
        };
        let jars = launch.jars.iter().map(|jar| jar.path.clone());
        let jars: Vec<_> = jars.filter(|jar| launch.framework.owns(jar)).collect();
        let part = JavaPart { name: "listener", files };
        // A framework that is too old for the listener still runs, unrecorded.
        let jar =
            part.jar(&Jdk::of(&launch.java)?, &jars, &[]).inspect_err(|error| tracing::debug!("{error}"));
        let Ok(jar) = jar else { return Ok(None) };
        let folder = private_temp_dir(&std::env::temp_dir(), "foretest-")?;
        let mut jvm_args = agent.jvm_args(launch, project_root, folder.path())?;
        jvm_args.extend(security_policy_args(launch, &jar, project_root)?);
        jvm_args.push(format!("-Dforetest.logs={}", text(folder.path())));
        // These two look for no services, so the agent adds the listener wherever the build tool adds its own.
        match launch.framework {
            Framework::JUnit3 => jvm_args.push("-Dforetest.listener=foretest.listener.JUnit3Listener".into()),
            Framework::JUnit4 => jvm_args.push("-Dforetest.listener=foretest.listener.JUnit4Listener".into()),
            Framework::Platform | Framework::TestNg => {}
        }
        let shares_set_up = launch.jars.iter().any(|jar| jar.name.contains("quarkus-junit"));
        Ok(Some(Self { folder, jar, jvm_args, shares_set_up }))
    }

    pub(super) fn request(&self) -> [(&'static str, String); 3] {
        [
            ("jvm_args", self.jvm_args.join("\n")),
            ("jar", text(&self.jar)),
            ("unwatched", text(self.folder.path())),
        ]
    }

    /// Reads the logs once the tool has ended. `known` are the ids of all the suite's tests.
    pub fn traces(&self, classes: &Arc<ClassIndex>, known: &[&str], wanted: &[String]) -> Result<Traces> {
        let (mut traces, mut logs) = (Traces::default(), Vec::new());
        for entry in fs_err::read_dir(self.folder.path())? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "log") {
                let Some(mut log) = Log::read(&fs_err::read(path)?, classes, self.shares_set_up) else {
                    return Ok(traces);
                };
                traces.notices.extend(log.take_notices());
                logs.push(log);
            }
        }
        // Work that fits no test counts for all the tests of its class, or else for all tests.
        let names: FxHashSet<Name> = known.iter().flat_map(|id| Name::of(id).and_wider()).collect();
        let mut by_name: FxHashMap<Name, Trace> = FxHashMap::default();
        for log in &mut logs {
            let Some(found) =
                log.traces(|name| name.and_wider().into_iter().find(|name| names.contains(name)))
            else {
                return Ok(traces);
            };
            for (name, trace) in found {
                let earlier = by_name.remove(&name).unwrap_or_default();
                by_name.insert(name, earlier.join(trace));
            }
        }
        for id in wanted {
            let names = Name::of(id).and_wider();
            let own = if names[..2].iter().any(|name| by_name.contains_key(name)) {
                traces.ran.insert(id.clone());
                Some(Trace::default())
            } else {
                logs.first_mut().and_then(|log| log.trace_of_leaving_out(&names[0].class))
            };
            let parts = names.iter().filter_map(|name| by_name.get(name)).cloned();
            if let Some(own) = own {
                traces.by_test.insert(id.clone(), parts.fold(own, Trace::join));
            }
        }
        Ok(traces)
    }
}
