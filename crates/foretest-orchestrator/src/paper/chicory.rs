//! Call traces from Daikon's Chicory, made as in the similarity paper: each test alone.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foretest_core::{Error, ErrorKind, Event, Input, Result};
use foretest_jvm::{Batch, Progress, RunnerOptions, SuiteRunner, Timeouts};
use foretest_sys::private_temp_dir;
use foretest_tools::{chicory, jacoco};

use super::program::Program;
use super::toolbox::configured;
use crate::config::TraceSource;
use crate::inventory::{Inventory, Suite, Test};
use crate::run::Run;
use crate::{Emit, Workspace};

/// Chicory slows a test down many times over.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// Daikon's jar, if the configuration asks for Chicory's traces.
pub(super) fn daikon_jar(workspace: &Workspace) -> Result<Option<PathBuf>> {
    let config = &workspace.config;
    if config.sbrm.trace_source.or(config.trace_source) != Some(TraceSource::Daikon) {
        return Ok(None);
    }
    let jar = config.sbrm.daikon_jar.as_ref().or(config.daikon_jar.as_ref()).ok_or_else(|| {
        Error::usage("trace_source is \"daikon\", and daikon_jar is not set").with_hint(
            "no registry has Daikon: download it, and set daikon_jar to the path of its daikon.jar",
        )
    })?;
    configured(workspace, "daikon_jar", jar).map(Some)
}

/// Runs each test that `ended` once more under Chicory, and keeps those calls in place of the agent's.
pub(super) fn trace(
    run: &Run<'_>,
    jar: &Path,
    inventory: &Inventory,
    ended: &[(usize, bool)],
    emit: Emit<'_>,
) -> Result<()> {
    emit(Event::step(format!("Tracing with Chicory, in a JVM for each test ({} in all)", ended.len())));
    let program = Program::of(&run.build.launches, run.hashes)?;
    let tracer = Tracer { run, jar, main_classes: program.names().collect() };
    let mut untraced = BTreeSet::new();
    for &(index, failed) in ended {
        let test = &inventory.tests[index];
        let suite = &inventory.suites[test.suite];
        if suite.launch.through_build_tool.is_some() {
            untraced.insert("Chicory cannot trace tests that run inside the build tool.".to_owned());
            continue;
        }
        match tracer.calls(suite, test) {
            Ok(calls) => keep(run, suite, test, &calls, failed)?,
            // A test that crashes or hangs leaves no whole trace, and its failure is the news.
            Err(error) if failed && error.kind != ErrorKind::Interrupted => {
                _ = untraced.insert(error.message)
            }
            Err(error) => return Err(error),
        }
    }
    untraced.into_iter().map(Event::notice).for_each(emit);
    run.clock.lap("Chicory");
    Ok(())
}

struct Tracer<'a> {
    run: &'a Run<'a>,
    jar: &'a Path,
    main_classes: BTreeSet<&'a str>,
}

impl Tracer<'_> {
    fn calls(&self, suite: &Suite, test: &Test) -> Result<chicory::Calls> {
        let folder = private_temp_dir(&self.run.workspace.work_dir(), "chicory-")?;
        let trace = folder.path().join("calls.dtrace.gz");
        let arguments = chicory::agent_arguments(self.jar, self.main_classes.iter().copied(), &trace);
        let traced = self.run_alone(suite, test, &arguments);
        let read = |last_words: Option<String>| {
            chicory::read_file(&trace, |class| self.main_classes.contains(class)).map_err(|error| Error {
                message: [Some(error.message), last_words]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("\n"),
                ..error
            })
        };
        traced.and_then(read).map_err(|error| {
            let command = shell_words::join([
                suite.launch.java.to_string_lossy().as_ref(),
                &arguments[0],
                &arguments[1],
            ]);
            let message = format!("Chicory failed on {}: {error}\ncommand: {command} …", test.id);
            let hint = "check that daikon_jar names a daikon.jar that suits this JDK, or remove trace_source";
            if error.kind == ErrorKind::Interrupted { error } else { Error::tool(message).with_hint(hint) }
        })
    }

    /// Returns once the JVM has ended, with the message of any failure.
    fn run_alone(&self, suite: &Suite, test: &Test, arguments: &[String]) -> Result<Option<String>> {
        let mut launch = suite.launch.clone();
        launch.jvm_args.retain(|argument| !jacoco::is_agent_argument(argument));
        let options = RunnerOptions {
            project_root: self.run.workspace.root.clone(),
            extra_jvm_args: arguments.to_vec(),
            short_lived: true,
            ..RunnerOptions::default()
        };
        let batch = Batch {
            root: launch.test_classes[test.roots[0]].clone(),
            tests: vec![test.id.clone()],
            whole: suite.root_sizes[test.roots[0]] == 1,
            timeouts: Timeouts { other: Some(TIME_LIMIT), ..Timeouts::default() },
        };
        let mut last_words = None;
        SuiteRunner::start(&launch, options)?.run(&batch, self.run.cancel, &mut |progress| {
            if let Progress::Result(result) = progress {
                last_words = result.failure.map(|failure| failure.message).or(last_words.take());
            }
            ControlFlow::Continue(())
        })?;
        Ok(last_words)
    }
}

fn keep(run: &Run<'_>, suite: &Suite, test: &Test, calls: &chicory::Calls, failed: bool) -> Result<()> {
    let methods: Vec<_> = calls.methods.iter().map(|(name, _)| method_named(suite, name)).collect();
    let counts =
        methods.iter().zip(&calls.methods).filter_map(|(method, (_, count))| Some((method.clone()?, *count)));
    let pairs = calls.pairs.iter().filter(|_| run.workspace.config.sbrm.compares_pairs()).filter_map(
        |(&(first, second), &count)| {
            Some((Input::call_pair(methods[first].as_ref()?, methods[second].as_ref()?)?, count))
        },
    );
    let writer = run.store.writer()?;
    writer.replace_calls(&suite.launch.suite.test(&test.id), counts.chain(pairs), failed)?;
    writer.commit()
}

/// Chicory's names have no return type. A method of an anonymous class keeps the name that it has there.
fn method_named(suite: &Suite, name: &str) -> Option<Input> {
    let (class, start) = chicory::class_and_method(name)?;
    let (class, classes) = (class.replace('.', "/"), &suite.current.classes);
    let is_named =
        |input: &Input| matches!(input, Input::Method { method, .. } if method.starts_with(&start));
    let declared = if classes.fold_class(&class) == class { classes.methods(&class) } else { Vec::new() };
    declared.into_iter().find(is_named).or_else(|| Some(Input::method(class, start)))
}
