//! Starting Gradle with one of foretest's init scripts.

mod answer;
mod compile;
mod inputs;
mod log;
mod projects;
mod test_task;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use foretest_core::event::Status;
use foretest_core::{Cancel, Error, Fingerprint, Fingerprinter, Result, SuiteKey};

use crate::channel::{Channel, Reply};
use crate::inside::{Case, TestRun};
use crate::model::BuildModel;
use crate::observer::{Start, java_tool_options};
use crate::tool::Jvm;
use crate::{BuildOptions, text};
use answer::{Answer, Message};
pub(crate) use compile::{TaskOutcome, compile};
use foretest_java::QUICK_START;
use foretest_sys::cache_dir;

const COMMON: &str =
    concat!(include_str!("../../java/gradle/common.gradle"), include_str!("../../java/gradle/checks.gradle"));
const CAPTURE: &str = concat!(
    include_str!("../../java/gradle/observe.gradle"),
    include_str!("../../java/gradle/launch.gradle"),
    include_str!("../../java/gradle/source_set.gradle"),
    include_str!("../../java/gradle/kotlin.gradle"),
    include_str!("../../java/gradle/capture.gradle")
);

const FETCH: &str = include_str!("../../java/gradle/fetch.gradle");
const RUN: &str = include_str!("../../java/gradle/run.gradle");

/// Adds what tells one Gradle, and one version of the script, from another.
pub(crate) fn identify(options: &BuildOptions, key: &mut Fingerprinter) {
    key.add(COMMON).add(CAPTURE);
    key.add(
        program(options)
            .and_then(|path| Ok(foretest_sys::os::real_path(path)?))
            .map(|path| text(&path))
            .unwrap_or_default(),
    );
    let variables: BTreeMap<_, _> = std::env::vars_os().collect();
    for (name, value) in variables {
        if name.as_encoded_bytes().starts_with(b"ORG_GRADLE_PROJECT_") {
            key.add(name.as_encoded_bytes()).add(value.as_encoded_bytes());
        }
    }
}

pub(crate) fn capture(options: &BuildOptions, jvm: Jvm<'_>, cancel: &Cancel) -> Result<BuildModel> {
    let jvm = if options.insists_on_daemon() { Jvm::Daemon } else { jvm };
    let uses_daemon = matches!(jvm, Jvm::Daemon);
    let channel = Channel::open(options, &[options.integration_request()])?.keeping_daemon(uses_daemon);
    let mut gradle = command(options, CAPTURE, uses_daemon)?;
    if let Jvm::New(Some(observer)) = jvm {
        let own = [&*QUICK_START.join(" "), &observer.tool_options(Start::OnRequest)];
        gradle = gradle.env("JAVA_TOOL_OPTIONS", java_tool_options(&own));
    }
    let reply = channel.run(&gradle, cancel, &mut || Ok(()))?;
    let model = projects::assemble(Answer::of(reply.messages()?), &reply.log, options)?;
    if !reply.succeeded && model.failures.is_empty() {
        return Err(failure("Gradle cannot read the project", &errors(&reply)));
    }
    if reply.answer.is_empty() {
        return Err(Error::tool(format!("Gradle did not run foretest's init script:\n{}", reply.tail())));
    }
    Ok(model)
}

pub(crate) fn fetch(
    options: &BuildOptions,
    coordinates: &[&str],
    transitive: bool,
    cancel: &Cancel,
) -> Result<Vec<PathBuf>> {
    let channel = Channel::open(
        options,
        &[("coordinates", coordinates.join("\n")), ("transitive", transitive.to_string())],
    )?
    .keeping_daemon(options.allows_daemon());
    let reply = channel.run(&command(options, FETCH, options.allows_daemon())?, cancel, &mut || Ok(()))?;
    let files = reply.messages()?.into_iter().filter_map(|message| match message {
        Message::Fetched { file } => Some(file),
        _ => None,
    });
    let files: Vec<_> = files.collect();
    if files.is_empty() {
        let message = format!("Gradle cannot fetch {}:\n{}", coordinates.join(", "), errors(&reply));
        return Err(Error::tool(message).with_hint("foretest needs these jars once: connect to one of the build's repositories, and leave out --offline"));
    }
    Ok(files)
}

pub(crate) fn run_tests(
    options: &BuildOptions,
    run: &TestRun<'_>,
    cancel: &Cancel,
    on_case: &mut dyn FnMut(Case) -> Result<()>,
) -> Result<()> {
    let channel = Channel::open(options, &run.request(options))?.keeping_daemon(options.allows_daemon());
    let mut read = 0;
    let reply = channel.run(&command(options, RUN, options.allows_daemon())?, cancel, &mut || {
        for message in channel.new_messages(&mut read)? {
            let Message::Result { dir, execution, class, names, status, seconds, trace } = message else {
                continue;
            };
            let status = match status.as_str() {
                "SUCCESS" => Status::Passed,
                "SKIPPED" => Status::Skipped,
                _ => Status::Failed,
            };
            let suite = SuiteKey { module: options.module_name(&dir), execution };
            on_case(Case {
                suite,
                class,
                name: case_name(&names),
                status,
                seconds,
                trace,
                ..Case::default()
            })?;
        }
        Ok(())
    })?;
    if reply.succeeded { Ok(()) } else { Err(failure("Gradle could not run the tests", &errors(&reply))) }
}

/// A Spock feature has no brackets to tell its name from that of its iteration.
fn case_name(names: &[String]) -> String {
    match names {
        [method, cases @ ..] if !cases.is_empty() && !method.contains('(') => {
            format!("{method}[{}]", cases.join(" "))
        }
        _ => names.join(" "),
    }
}

fn program(options: &BuildOptions) -> Result<PathBuf> {
    let wrapper = options.root.join(foretest_sys::os::script_name("gradlew", "gradlew.bat"));
    if wrapper.is_file() {
        return Ok(wrapper);
    }
    which::which("gradle").map_err(|_| {
        Error::tool("Gradle was not found: the project has no gradlew, and gradle is not on PATH")
            .with_hint("install Gradle (such as `sdk install gradle` or `brew install gradle`)")
    })
}

fn command(options: &BuildOptions, job: &str, uses_daemon: bool) -> Result<duct::Expression> {
    let mut args = vec!["--init-script".to_owned(), text(&init_script(&format!("{COMMON}\n{job}"))?)];
    // The script works on live tasks, which a cached or isolated configuration does not have.
    args.extend(
        ["--console=plain", "--continue", "--no-configuration-cache", "--no-configure-on-demand"]
            .map(String::from),
    );
    // A build may fail on deprecation warnings, and the script's must not count.
    args.extend(["-Dorg.gradle.unsafe.isolated-projects=false", "--warning-mode=none"].map(String::from));
    if !uses_daemon {
        args.extend(["--no-daemon", "-Pkotlin.compiler.execution.strategy=in-process"].map(String::from));
    }
    args.extend(
        options
            .build_args
            .iter()
            .filter(|arg| !["--configuration-cache", "--no-daemon"].contains(&arg.as_str()))
            .cloned(),
    );
    args.push("foretest".into());
    Ok(crate::script(&program(options)?, args).dir(&options.root))
}

/// It stays in one place, because Gradle then compiles it only once.
fn init_script(script: &str) -> Result<PathBuf> {
    let folder = cache_dir()?;
    let path = folder.join(format!("{}.gradle", Fingerprint::of(script)));
    if !path.is_file() {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(script.as_bytes())?;
        file.persist(&path).map_err(std::io::Error::from)?;
    }
    Ok(path)
}

/// What Gradle says went wrong, without its advice on getting more.
fn errors(reply: &Reply) -> String {
    let start = reply.log.find("* Where:").or_else(|| reply.log.find("* What went wrong:"));
    let report = start.and_then(|start| reply.log[start..].split("* Try:").next());
    report.map_or_else(|| reply.tail(), |report| report.trim().to_owned())
}

fn failure(what: &str, details: &str) -> Error {
    let hint = if ["Could not resolve", "Could not find"].iter().any(|words| details.contains(words)) {
        "check its name and version in the build script, and that the build's repositories can be reached"
    } else {
        "`gradle test` should fail in the same way, and says more"
    };
    Error::build(format!("{what}:\n{}", details.trim())).with_hint(hint)
}
