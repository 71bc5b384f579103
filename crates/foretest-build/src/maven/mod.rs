//! Starting Maven with foretest's extension.

mod answer;
mod compilations;
mod inputs;
mod module;
mod reactor;
mod reports;
mod surefire;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foretest_core::{Cancel, Error, Fingerprinter, Result, SuiteKey};

use crate::channel::{Channel, Reply};
use crate::inside::{Case, TestRun};
use crate::model::BuildModel;
use crate::observer::{Start, java_tool_options, quoted_options};
use crate::tool::Jvm;
use crate::{BuildOptions, path_list, text};
use answer::Message;
use foretest_java::Jdk;
use foretest_java::{JavaPart, java_files};
use foretest_sys::run_to_end;

const EXTENSION: JavaPart = JavaPart {
    name: "maven",
    files: java_files!(
        "maven",
        [
            "META-INF/sisu/javax.inject.Named",
            "foretest/maven/Capture.java",
            "foretest/maven/Channel.java",
            "foretest/maven/Components.java",
            "foretest/maven/Extension.java",
            "foretest/maven/Fetch.java",
            "foretest/maven/Javac.java",
            "foretest/maven/Kotlinc.java",
            "foretest/maven/Mojos.java",
            "foretest/maven/Observation.java",
            "foretest/maven/Reflect.java",
            "foretest/maven/Role.java",
            "foretest/maven/Staging.java",
            "foretest/maven/Suites.java",
            "foretest/maven/TestRun.java",
            "foretest/maven/Updates.java",
            "foretest/maven/Written.java",
        ]
    ),
};
const EXTENSION_PROPERTY: &str = "-Dmaven.ext.class.path=";
/// A build cache would save a narrowed or skipped Surefire as a passed one, and hide modules from foretest.
const CACHES_OFF: [(&str, &str); 6] = [
    ("maven.build.cache.enabled", "false"),
    ("develocity.cache.local.enabled", "false"),
    ("develocity.cache.remote.enabled", "false"),
    ("gradle.cache.local.enabled", "false"),
    ("gradle.cache.remote.enabled", "false"),
    ("gib.disable", "true"),
];

/// Whether foretest gives Maven this property, so that the user's tests must not get it.
fn is_own_property(name: &str) -> bool {
    name == "maven.ext.class.path" || CACHES_OFF.iter().any(|(own, _)| *own == name)
}

/// Adds what tells one Maven, and one version of the extension, from another.
pub(crate) fn identify(options: &BuildOptions, key: &mut Fingerprinter) {
    for (_, source) in EXTENSION.files {
        key.add(source);
    }
    key.add(
        program(options)
            .and_then(|path| Ok(foretest_sys::os::real_path(path)?))
            .map(|path| text(&path))
            .unwrap_or_default(),
    );
}

pub(crate) fn capture(
    options: &BuildOptions,
    jdk: &Jdk,
    jvm: Jvm<'_>,
    cancel: &Cancel,
) -> Result<BuildModel> {
    let request =
        [("job", "capture".into()), ("staging", text(&options.staging_dir())), options.integration_request()];
    let arguments = arguments(options, jdk, &["--fail-at-end", "test"], cancel)?;
    let reply = match jvm {
        Jvm::Daemon => ask_daemon(options, arguments, &request, cancel)?,
        Jvm::New(observer) => {
            let mut maven = command(options, arguments)?;
            if let Some(observer) = observer {
                maven = maven.env(
                    "JAVA_TOOL_OPTIONS",
                    java_tool_options(&[&observer.tool_options(Start::WithTheJvm)]),
                );
            }
            run(&maven, &Channel::open(options, &request)?, cancel, &mut || Ok(()))?
        }
    };
    let mut model = reactor::assemble(reply.messages()?, options)?;
    model.tool_jvm_args.retain(|arg| {
        !arg.split('=').next().is_some_and(|name| is_own_property(name.trim_start_matches("-D")))
    });
    if !reply.succeeded && model.failures.is_empty() {
        return Err(failure("Maven cannot read the project", &errors(&reply)));
    }
    Ok(model)
}

/// `mvnd`, if it is installed and this user or this project uses it.
pub(crate) fn daemon_client(options: &BuildOptions) -> Option<PathBuf> {
    let has_run = dirs::home_dir().is_some_and(|home| home.join(".m2/mvnd").is_dir());
    which::which("mvnd").ok().filter(|_| has_run || options.root.join(".mvn/mvnd.properties").is_file())
}

/// A daemon that does not load the extension only costs its time, since plain Maven then answers.
fn ask_daemon(
    options: &BuildOptions,
    arguments: Vec<String>,
    request: &[(&str, String)],
    cancel: &Cancel,
) -> Result<Reply> {
    if let Some(client) = daemon_client(options) {
        let mvnd = crate::script(&client, [vec!["--serial".to_owned()], arguments.clone()].concat())
            .dir(&options.root);
        let reply =
            Channel::open(options, request)?.keeping_daemon(true).run(&mvnd, cancel, &mut || Ok(()))?;
        if !reply.answer.is_empty() {
            return Ok(reply);
        }
    }
    run(&command(options, arguments)?, &Channel::open(options, request)?, cancel, &mut || Ok(()))
}

/// Reads text as the Maven extension's answer, and counts the suites in it. For fuzzing.
#[doc(hidden)]
pub fn count_maven_suites(answer: &str, options: &BuildOptions) -> Result<usize> {
    Ok(reactor::assemble(crate::channel::parse(answer)?, options)?.suites.len())
}

pub(crate) fn fetch(
    options: &BuildOptions,
    jdk: &Jdk,
    coordinates: &[&str],
    transitive: bool,
    cancel: &Cancel,
) -> Result<Vec<PathBuf>> {
    let request = [
        ("job", "fetch".into()),
        ("coordinates", coordinates.join("\n")),
        ("transitive", transitive.to_string()),
    ];
    let maven = with_extension(options, jdk, &["validate"], cancel)?;
    let reply = run(&maven, &Channel::open(options, &request)?, cancel, &mut || Ok(()))?;
    if !reply.succeeded {
        let message = format!("Maven cannot fetch {}:\n{}", coordinates.join(", "), errors(&reply));
        return Err(Error::tool(message).with_hint(
            "foretest needs these jars once: connect to your Maven repository, and leave out -o",
        ));
    }
    let files = reply.messages()?.into_iter().filter_map(|message| match message {
        Message::Fetched { file } => Some(file),
        _ => None,
    });
    Ok(files.collect())
}

/// With failures ignored, Surefire only logs that a JVM died, could not start its tests, or ran out of time.
const FORK_FAILURES: [&str; 4] = [
    "SurefireBooterForkException",
    "The forked VM terminated without",
    "There was an error in the forked process",
    "There was a timeout",
];

pub(crate) fn run_tests(
    options: &BuildOptions,
    jdk: &Jdk,
    tests: &TestRun<'_>,
    cancel: &Cancel,
    on_case: &mut dyn FnMut(Case) -> Result<()>,
) -> Result<()> {
    let mut request = tests.request(options);
    request.push(("job", "run".into()));
    let channel = Channel::open(options, &request)?;
    let mut goals = vec!["--fail-at-end", "test"];
    if let Some(suite) = tests.suite.as_ref().filter(|suite| suite.module != ".") {
        goals.extend(["--also-make", "--projects", &suite.module]);
    }
    let (mut read, mut folders, mut seen) = (0, Vec::new(), BTreeSet::new());
    let mut maven = with_extension(options, jdk, &goals, cancel)?;
    if let Some(arguments) = tests.arguments_for_unforked_tests() {
        maven = maven.env("JAVA_TOOL_OPTIONS", java_tool_options(&[&quoted_options(&arguments)]));
    }
    let reply = run(&maven, &channel, cancel, &mut || {
        for message in channel.new_messages(&mut read)? {
            if let Message::Reports { dir, execution, folder } = message {
                folders.push((SuiteKey { module: options.module_name(&dir), execution }, folder));
            }
        }
        for (suite, folder) in &folders {
            for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                let is_report =
                    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"TEST-"));
                // A report grows when a nested class or a rerun ends.
                let is_new = seen.insert((path.clone(), path.metadata()?.len()));
                if is_report && is_new {
                    let xml = fs_err::read(&path)?;
                    let cases = reports::cases(&String::from_utf8_lossy(&xml), suite).unwrap_or_default();
                    for (index, case) in cases.into_iter().enumerate() {
                        on_case(Case { origin: Some((path.clone(), index)), ..case })?;
                    }
                }
            }
        }
        Ok(())
    })?;
    if !reply.succeeded || FORK_FAILURES.iter().any(|words| reply.log.contains(words)) {
        return Err(failure("Maven could not run the tests", &errors(&reply)));
    }
    Ok(())
}

/// The command that starts Maven with foretest's extension.
fn with_extension(
    options: &BuildOptions,
    jdk: &Jdk,
    goals: &[&str],
    cancel: &Cancel,
) -> Result<duct::Expression> {
    command(options, arguments(options, jdk, goals, cancel)?)
}

fn arguments(options: &BuildOptions, jdk: &Jdk, goals: &[&str], cancel: &Cancel) -> Result<Vec<String>> {
    let mut extensions = vec![EXTENSION.jar(jdk, &libraries(options, cancel)?, &[])?];
    let mut args = vec!["--batch-mode".to_owned()];
    for arg in &options.build_args {
        match arg.strip_prefix(EXTENSION_PROPERTY) {
            Some(own) => extensions.push(own.into()),
            None => args.push(arg.clone()),
        }
    }
    args.push(format!("{EXTENSION_PROPERTY}{}", path_list(&extensions)));
    args.extend(CACHES_OFF.map(|(name, value)| format!("-D{name}={value}")));
    args.extend(goals.iter().map(|goal| goal.to_string()));
    tracing::debug!("running Maven with {goals:?}");
    Ok(args)
}

fn run(
    maven: &duct::Expression,
    channel: &Channel,
    cancel: &Cancel,
    poll: &mut dyn FnMut() -> Result<()>,
) -> Result<Reply> {
    let reply = channel.run(maven, cancel, poll)?;
    // Maven says nothing about an extension that it cannot load.
    match (reply.answer.is_empty(), reply.succeeded) {
        (true, true) => Err(Error::tool("Maven did not load foretest's extension")
            .with_hint("foretest needs Maven 3.6 or later")),
        (true, false) => Err(failure("Maven cannot read the project", &errors(&reply))),
        (false, _) => Ok(reply),
    }
}

fn program(options: &BuildOptions) -> Result<PathBuf> {
    let wrapper = options.root.join(foretest_sys::os::script_name("mvnw", "mvnw.cmd"));
    if wrapper.is_file() {
        return Ok(wrapper);
    }
    which::which("mvn").map_err(|_| {
        Error::tool("Maven was not found: the project has no mvnw, and mvn is not on PATH")
            .with_hint("install Maven (such as `apt install maven` or `brew install maven`)")
    })
}

fn command(options: &BuildOptions, args: Vec<String>) -> Result<duct::Expression> {
    let mut command = crate::script(&program(options)?, args).dir(&options.root);
    if std::env::var_os("MAVEN_OPTS").is_none() {
        command = command.env("MAVEN_OPTS", foretest_java::QUICK_START.join(" "));
    }
    Ok(command)
}

/// Maven's own jars, to compile the extension against.
fn libraries(options: &BuildOptions, cancel: &Cancel) -> Result<Vec<PathBuf>> {
    let installed = foretest_sys::os::real_path(program(options)?)?;
    if let Some(jars) = installed
        .ancestors()
        .nth(2)
        .and_then(jars_of_home)
        .filter(|_| installed.parent() != Some(&options.root))
    {
        return Ok(jars);
    }
    // A wrapper or a version manager's shim has to be asked.
    let version = command(options, vec!["--batch-mode".into(), "--version".into()])?;
    let output = run_to_end(&version.stderr_to_stdout().stdout_capture(), cancel)?;
    let said = foretest_sys::os::printed_text(&output.stdout);
    let home = said.lines().find_map(|line| line.strip_prefix("Maven home: "));
    home.and_then(|home| jars_of_home(Path::new(home.trim()))).ok_or_else(|| {
        Error::tool(format!("{} does not start Maven:\n{}", installed.display(), said.trim()))
            .with_hint("run it with --version, and fix what it reports")
    })
}

fn jars_of_home(home: &Path) -> Option<Vec<PathBuf>> {
    let files =
        ["lib", "boot"].iter().filter_map(|dir| std::fs::read_dir(home.join(dir)).ok()).flatten().flatten();
    let mut jars: Vec<_> =
        files.map(|file| file.path()).filter(|path| text(path).ends_with(".jar")).collect();
    jars.sort();
    jars.iter().any(|jar| text(jar).contains("maven-core")).then_some(jars)
}

/// Maven's error lines, without its advice on getting more of them.
fn errors(reply: &Reply) -> String {
    let lines = reply
        .log
        .lines()
        .filter_map(|line| line.strip_prefix("[ERROR]").or_else(|| line.strip_prefix("[FATAL]")));
    let lines = lines.take_while(|line| !line.contains("To see the full stack trace"));
    let lines: Vec<_> = lines
        .map(|line| line.split(" -> [Help").next().unwrap_or(line).trim())
        .filter(|line| !line.is_empty())
        .collect();
    if lines.is_empty() { reply.tail() } else { lines.join("\n") }
}

fn failure(what: &str, details: &str) -> Error {
    let unresolved =
        ["Could not resolve", "could not be resolved", "Non-resolvable", "Could not find artifact"];
    let hint = if unresolved.iter().any(|words| details.contains(words)) {
        "check its name and version in the pom, and that your Maven repository can be reached"
    } else {
        "`mvn test` should fail in the same way, and says more"
    };
    Error::build(format!("{what}:\n{}", details.trim())).with_hint(hint)
}
