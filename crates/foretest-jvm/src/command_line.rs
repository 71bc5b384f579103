//! From a launch to the command that starts its JVM, and to what the JVM is told first.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use foretest_core::{Error, Result};

use crate::RunnerOptions;
use crate::protocol::Command;
use foretest_java::{Files, JavaPart, java_files, security_policy_args, write_jar};
use foretest_java::{Framework, Jdk, Launch};
use foretest_sys::os::{LONGEST_COMMAND_LINE, native_encoding};

/// The one file of a JVM's private folder that it may still read once it has connected.
pub(crate) const CLASS_PATH_JAR: &str = "class-path.jar";

const COMMON: Files = java_files!(
    "runner",
    [
        "foretest/runner/Capture.java",
        "foretest/runner/Channel.java",
        "foretest/runner/Coverage.java",
        "foretest/runner/Driver.java",
        "foretest/runner/Events.java",
        "foretest/runner/Main.java",
        "foretest/runner/MemoryDatabases.java",
        "foretest/runner/Message.java",
        "foretest/runner/ProjectLoader.java",
        "foretest/runner/Redefinition.java",
        "foretest/runner/Reflection.java",
        "foretest/runner/Request.java",
        "foretest/runner/ScratchLoader.java",
        "foretest/runner/Settings.java",
        "foretest/runner/Shutdown.java",
        "foretest/runner/SpringTests.java",
        "foretest/runner/Stacks.java",
        "foretest/runner/TestName.java",
    ]
);
const PLATFORM: Files = java_files!(
    "runner",
    [
        "foretest/runner/JupiterRoot.java",
        "foretest/runner/PlanListeners.java",
        "foretest/runner/PlatformDriver.java",
        "foretest/runner/PlatformListener.java",
        "foretest/runner/PlatformSelection.java",
        "foretest/runner/RootStore.java",
    ]
);
const JUPITER: Files = java_files!("runner", ["foretest/runner/JupiterSample.java"]);
const JUNIT3: Files = java_files!(
    "runner",
    [
        "foretest/runner/JUnit3Driver.java",
        "foretest/runner/JUnit3Run.java",
        "foretest/runner/JUnit3Tree.java"
    ]
);
const JUNIT4: Files = java_files!(
    "runner",
    [
        "foretest/runner/JUnit4Class.java",
        "foretest/runner/JUnit4Driver.java",
        "foretest/runner/JUnit4Listener.java",
    ]
);
const TESTNG: Files = java_files!(
    "runner",
    [
        "foretest/runner/TestNgClass.java",
        "foretest/runner/TestNgDriver.java",
        "foretest/runner/TestNgListener.java",
        "foretest/runner/TestNgSuiteDependencies.java"
    ]
);

/// The command that starts a JVM, which then connects through `private_folder`.
pub(crate) fn java_command(
    launch: &Launch,
    options: &RunnerOptions,
    private_folder: &Path,
) -> Result<std::process::Command> {
    // A JVM drops a folder from its class path if it is not there at the start.
    for output in &launch.outputs {
        fs_err::create_dir_all(&output.path)?;
    }
    fs_err::create_dir_all(&launch.working_dir)?;
    let mut args: Vec<OsString> = Vec::new();
    if options.short_lived {
        args.extend(foretest_java::QUICK_START.map(OsString::from));
    }
    args.extend(launch.jvm_args.iter().chain(&options.extra_jvm_args).map(OsString::from));
    if let Some(agent) = &options.agent {
        args.extend(
            agent.jvm_args(launch, &options.project_root, private_folder)?.into_iter().map(OsString::from),
        );
    }
    let runner = runner_jar(launch)?;
    args.extend(
        security_policy_args(launch, &runner, &options.project_root)?.into_iter().map(OsString::from),
    );
    // Last, as the build's own runner is, so that it hides nothing.
    let class_path: Vec<PathBuf> = launch.class_path.iter().cloned().chain([runner]).collect();
    args.extend(["-cp".into(), joined(&class_path)?]);
    if args.iter().map(|arg| arg.len() + 1).sum::<usize>() > LONGEST_COMMAND_LINE {
        args = shortened(args, &class_path, launch.java_version, private_folder)?;
    }
    let mut command = std::process::Command::new(&launch.java);
    command.args(args).arg("foretest.runner.Main").arg(private_folder);
    command.current_dir(&launch.working_dir).envs(&launch.environment);
    Ok(command)
}

/// What `Settings.java` reads. It holds secrets, which is why it is no file and no argument.
pub(crate) fn settings(launch: &Launch) -> Result<Command> {
    let driver = match launch.framework {
        Framework::Platform => "foretest.runner.PlatformDriver",
        Framework::JUnit4 => "foretest.runner.JUnit4Driver",
        Framework::JUnit3 => "foretest.runner.JUnit3Driver",
        Framework::TestNg => "foretest.runner.TestNgDriver",
    };
    let mut properties = launch.system_properties.clone();
    let class_path = joined(&launch.class_path)?.to_string_lossy().into_owned();
    properties.entry("java.class.path".into()).or_insert(class_path);
    let command = Command::default().text(driver).map(&properties).map(&launch.configuration);
    let lists =
        [&launch.include_tags, &launch.exclude_tags, &launch.include_engines, &launch.exclude_engines];
    Ok(lists.into_iter().fold(command, |command, list| command.list(list)))
}

/// Whether the JVM reads the project's output as it boots, and so must wait for the compiler.
pub(crate) fn reads_project_at_start(launch: &Launch) -> bool {
    let options = ["--module-path", "--patch-module", "-Djava.system.class.loader", "-Djava.util.logging."];
    let is_early = |arg: &String| arg == "-p" || options.iter().any(|option| arg.starts_with(option));
    launch.jvm_args.iter().any(is_early)
        || launch.system_properties.keys().any(|name| name.starts_with("java.util.logging."))
}

/// Whether a debugger may hold the JVM still for as long as it likes.
pub(crate) fn is_debugged(launch: &Launch, options: &RunnerOptions) -> bool {
    let variables = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"]
        .map(|name| launch.environment.get(name).cloned().or_else(|| std::env::var(name).ok()));
    let mut args = launch.jvm_args.iter().chain(&options.extra_jvm_args).chain(variables.iter().flatten());
    args.any(|arg| arg.contains("-agentlib:jdwp") || arg.contains("-Xrunjdwp"))
}

/// The runner, compiled against the project's own version of its framework.
fn runner_jar(launch: &Launch) -> Result<PathBuf> {
    let mut jars: Vec<PathBuf> = launch.class_path.iter().filter(|entry| entry.is_file()).cloned().collect();
    let modules: Vec<_> = launch.jars.iter().filter(|jar| !jars.contains(&jar.path)).collect();
    jars.extend(modules.into_iter().map(|jar| jar.path.clone()));
    let is_jupiter = |name: &OsStr| name.as_encoded_bytes().starts_with(b"junit-jupiter-api");
    let has_jupiter = jars.iter().filter_map(|jar| jar.file_name()).any(is_jupiter);
    let parts: &[Files] = match launch.framework {
        Framework::Platform if has_jupiter => &[COMMON, PLATFORM, JUPITER],
        Framework::Platform => &[COMMON, PLATFORM],
        Framework::JUnit4 => &[COMMON, JUNIT3, JUNIT4],
        Framework::JUnit3 => &[COMMON, JUNIT3],
        Framework::TestNg => &[COMMON, TESTNG],
    };
    let part = JavaPart { name: "runner", files: &parts.concat() };
    // The tests may run on a bare JRE.
    let jdk = Jdk::of(&launch.java).or_else(|_| Jdk::find())?;
    // Few jars make a key that many projects share. All of them find a repackaged framework.
    let framework: Vec<PathBuf> = jars.iter().filter(|jar| launch.framework.owns(jar)).cloned().collect();
    part.jar(&jdk, if framework.is_empty() { &jars } else { &framework }, &[]).map_err(|error| {
        error.with_hint("set `launch = \"build-tool\"` in pipeline.toml to run these tests inside the build")
    })
}

pub(crate) fn joined(class_path: &[PathBuf]) -> Result<OsString> {
    std::env::join_paths(class_path).map_err(|_| {
        Error::usage("a path on the class path holds the character that separates its entries")
            .with_hint("move the project to a folder without `:` or `;` in its path")
    })
}

/// Moves the arguments to a file. Java 8 reads none, and gets its class path from a manifest.
fn shortened(
    mut args: Vec<OsString>,
    class_path: &[PathBuf],
    version: u32,
    folder: &Path,
) -> Result<Vec<OsString>> {
    if version == 8 {
        let jar = folder.join(CLASS_PATH_JAR);
        let urls: Vec<String> = class_path.iter().map(|entry| file_url(entry)).collect();
        write_jar(&jar, None, &[("Class-Path", &urls.join(" "))])?;
        args.pop();
        args.push(jar.into());
        return Ok(args);
    }
    let file = folder.join("arguments");
    // The launcher reads it as it does the command line, which on Windows is seldom UTF-8.
    let line = |arg: &OsString| quoted(&native_encoding().encode(&arg.to_string_lossy()).0);
    fs_err::write(&file, args.iter().flat_map(line).collect::<Vec<u8>>())?;
    let mut reference = OsString::from("@");
    reference.push(file);
    Ok(vec![reference])
}

/// Byte by byte, since the launcher takes the second byte of a Japanese character for a backslash too.
fn quoted(arg: &[u8]) -> Vec<u8> {
    let mut line = vec![b'"'];
    for &byte in arg {
        match byte {
            b'\\' | b'"' => line.extend([b'\\', byte]),
            b'\n' => line.extend(br"\n"),
            b'\r' => line.extend(br"\r"),
            _ => line.push(byte),
        }
    }
    line.extend(b"\"\n");
    line
}

fn file_url(path: &Path) -> String {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut url = String::from("file:/");
    for byte in text.trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/:._-".contains(&byte) {
            url.push(byte.into());
        } else {
            url.push_str(&format!("%{byte:02X}"));
        }
    }
    url + if path.is_dir() { "/" } else { "" }
}
