//! Keeps a JVM ready between two edits: loading contexts ahead, and putting new code into it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foretest_core::{Cancel, Result, Trace};
use foretest_java::{JavaPart, Jdk, Launch, java_files, would_lock_built_jars};

use crate::protocol::Command;
use crate::session::{End, RequestState};
use crate::tree::Tree;
use crate::{RunnerOptions, SuiteRunner, Timeouts, command_line};

const REDEFINER: JavaPart =
    JavaPart { name: "redefiner", files: java_files!("redefiner", ["foretest/redefiner/Redefiner.java"]) };
const MANIFEST: [(&str, &str); 2] =
    [("Premain-Class", "foretest.redefiner.Redefiner"), ("Can-Redefine-Classes", "true")];
const TIME_TO_PRELOAD: Duration = Duration::from_secs(300);

/// Whether a JVM that waits with this suite's code in it can later run its tests.
pub fn can_be_warmed(launch: &Launch) -> bool {
    launch.through_build_tool.is_none()
        && launch.classes_per_jvm == 0
        && !launch
            .jvm_args
            .iter()
            .any(|arg| arg.starts_with("--module-path") || arg.starts_with("-Djava.security.manager"))
        && !command_line::is_debugged(launch, &RunnerOptions::default())
        && !would_lock_built_jars(launch.jars.iter().map(|jar| &jar.path))
}

/// The argument that a JVM needs for [`SuiteRunner::redefine`].
pub fn redefinition_argument(launch: &Launch) -> Result<String> {
    let jdk = Jdk::of(&launch.java).or_else(|_| Jdk::find())?;
    Ok(format!("-javaagent:{}", REDEFINER.jar(&jdk, &[], &MANIFEST)?.display()))
}

#[doc(hidden)]
impl SuiteRunner {
    /// Starts an unrecorded JVM that has only the jars. [`Self::reload`] gives it the project.
    pub fn start_reloadable(launch: &Launch, project_root: &Path) -> Result<Self> {
        let mut jars_only = launch.clone();
        jars_only.class_path.retain(|entry| launch.outputs.iter().all(|output| output.path != *entry));
        let whole = command_line::joined(&launch.class_path)?.to_string_lossy().into_owned();
        jars_only.system_properties.entry("java.class.path".into()).or_insert(whole);
        let extra_jvm_args = vec![redefinition_argument(launch)?];
        let options = RunnerOptions {
            project_root: project_root.to_owned(),
            agent: None,
            extra_jvm_args,
            short_lived: true,
        };
        let mut runner = Self::start(&jars_only, options)?;
        runner.session = Some(runner.take_session()?);
        Ok(runner)
    }

    /// Loads the Spring context of a test class, and gives what that depended on.
    pub fn preload(&mut self, test_class: &str, cancel: &Cancel) -> Option<Trace> {
        let timeouts = Timeouts { other: Some(TIME_TO_PRELOAD), ..Timeouts::default() };
        let mut session = self.take_session().ok()?;
        let mut request = RequestState::new(Tree::new(test_class, &[], true));
        let end = session
            .serve(Command::preload(test_class), &mut request, &timeouts, cancel, &mut |_| {
                ControlFlow::Continue(())
            })
            .ok()?;
        if !matches!(end, End::Done) || request.needs_new_jvm {
            return None;
        }
        let trace = session.end_preload(test_class);
        self.session = Some(session);
        trace
    }

    /// Puts these classes, by binary name, in place of those that are loaded. It fails unless only bodies differ.
    pub fn redefine(&mut self, classes: &[(String, Vec<u8>)], cancel: &Cancel) -> bool {
        classes.is_empty() || self.ask(Command::redefine(classes), cancel) == Some(1)
    }

    /// Closes the Spring contexts, and has a new class loader take the project's classes from these folders.
    pub fn reload(&mut self, folders: &[PathBuf], cancel: &Cancel) -> bool {
        let folders: Vec<String> =
            folders.iter().map(|folder| folder.to_string_lossy().into_owned()).collect();
        self.ask(Command::reload(&folders), cancel).is_some()
    }

    /// The memory that the JVM holds after collecting its garbage.
    pub fn megabytes(&mut self, cancel: &Cancel) -> Option<u32> {
        self.ask(Command::measure(), cancel)
    }

    /// It changes whenever the JVM has ended or was replaced.
    pub fn jvm_number(&self) -> Option<u64> {
        self.session.as_ref().map(|session| session.number)
    }

    fn ask(&mut self, command: Command, cancel: &Cancel) -> Option<u32> {
        let answer = self.session.as_mut()?.ask(command, cancel);
        self.session.take_if(|_| answer.is_none());
        answer
    }
}
