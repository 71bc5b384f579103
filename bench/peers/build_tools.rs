//! The peers: Maven as it comes, Maven and Gradle at their best, Ekstazi and STARTS.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use quick_xml::events::Event;

use crate::edits::Edit;
use crate::timed::{Line, Measurement, Running};
use crate::{BuildTool, Contender, Result};

pub(crate) const MAVEN_TEST: &str = "mvn test";
const WHOLE_SUITE: Duration = Duration::from_secs(1800);
const ONE_CLASS: Duration = Duration::from_secs(60);

pub(crate) struct MavenTest {
    pub(crate) root: PathBuf,
    pub(crate) to_the_end: bool,
}

impl Contender for MavenTest {
    fn name(&self) -> &'static str {
        MAVEN_TEST
    }

    fn prepare(&mut self) -> Result<Option<Measurement>> {
        follow_maven(maven(&self.root).arg("test"), &self.root, WHOLE_SUITE, true).map(Some)
    }

    /// After an edit that breaks nothing it does what it did the first time, so that is not repeated.
    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>> {
        let run = || {
            follow_maven(
                maven(&self.root).args(["--offline", "test"]),
                &self.root,
                WHOLE_SUITE,
                self.to_the_end,
            )
        };
        edit.answer.as_ref().map(|_| while_edited(edit, &self.root, run)).transpose()
    }
}

/// Offline, stale files only, the first JIT tier, only the goals that a test needs, and told the test.
pub(crate) struct TunedMaven {
    pub(crate) root: PathBuf,
    pub(crate) goals: Vec<String>,
}

impl TunedMaven {
    fn run_with(&self, edit: &Edit, flags: &[&str]) -> Result<Measurement> {
        let mut command = maven(&self.root);
        command.env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        command.args(flags).arg("-Dmaven.compiler.useIncrementalCompilation=false");
        command.args(["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]);
        command.args(["--projects", &edit.module, "--also-make"]);
        command.arg(format!("-Dtest={}", edit.answer.as_deref().unwrap_or_default()));
        command.args(&self.goals);
        follow_maven(&mut command, &self.root, ONE_CLASS, true)
    }
}

impl BuildTool for TunedMaven {
    fn run_told(&self, edit: &Edit) -> Result<Measurement> {
        self.run_with(edit, &["--offline"])
    }

    /// Not offline, since Surefire fetches its provider only when it first runs a test.
    fn first_broken_test(&self, edit: &Edit) -> Result<Option<String>> {
        let run = || Ok(self.run_with(edit, &[]).unwrap_or_default());
        let failed = while_edited(edit, &self.root, run)?.failed;
        // A class that fails to set up names no test that a peer could be told to run.
        Ok(failed.into_iter().find(|id| !id.ends_with('#') && !id.ends_with("#initializationError")))
    }
}

impl Contender for TunedMaven {
    fn name(&self) -> &'static str {
        "tuned Maven, told the test"
    }

    fn prepare(&mut self) -> Result<Option<Measurement>> {
        succeed(maven(&self.root).args(["test", "-DskipTests"])).map(|()| None)
    }

    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>> {
        edit.answer.as_ref().map(|_| while_edited(edit, &self.root, || self.run_told(edit))).transpose()
    }
}

/// A Maven plugin that selects test classes.
pub(crate) struct Selector {
    name: &'static str,
    goal: &'static str,
    root: PathBuf,
}

impl Selector {
    pub(crate) fn ekstazi(root: PathBuf) -> Self {
        Self { name: "Ekstazi", goal: "org.ekstazi:ekstazi-maven-plugin:5.3.0:ekstazi", root }
    }

    pub(crate) fn starts(root: PathBuf) -> Self {
        Self { name: "STARTS", goal: "edu.illinois:starts-maven-plugin:1.4:starts", root }
    }

    fn run(&self, flags: &[&str]) -> Result<Measurement> {
        let mut command = maven(&self.root);
        command
            .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djdk.attach.allowAttachSelf=true");
        command.args(flags).args(["-Dmaven.compiler.useIncrementalCompilation=false", self.goal]);
        follow_maven(&mut command, &self.root, WHOLE_SUITE, true)
    }
}

impl Contender for Selector {
    fn name(&self) -> &'static str {
        self.name
    }

    fn prepare(&mut self) -> Result<Option<Measurement>> {
        let first = self.run(&[])?;
        self.run(&["--offline"])?;
        match reports(&self.root).count() {
            0 => Ok(Some(first)),
            classes => Err(format!("it ran {classes} test classes again with no change").into()),
        }
    }

    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>> {
        let measured = while_edited(edit, &self.root, || self.run(&["--offline"]))?;
        self.run(&["--offline"])?;
        Ok(Some(measured))
    }
}

/// A warm daemon with the configuration cache, on the project's script or one made from Maven's class path.
pub(crate) struct Gradle {
    pub(crate) root: PathBuf,
}

impl Gradle {
    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("gradle");
        command.args(["--console=plain", "--configuration-cache"]).args(args);
        command.current_dir(&self.root).env("GRADLE_USER_HOME", self.home());
        command
    }

    fn run(&self, args: &[&str]) -> Result<Measurement> {
        let daemons = self.daemons();
        let began = Instant::now();
        let mut running = Running::start(&mut self.command(args))?;
        running.daemons = daemons;
        let is_failure = |line: &str| line.contains(" > ") && line.ends_with(" FAILED");
        let measured = running
            .follow(began, WHOLE_SUITE, |line| if is_failure(line) { Line::Failure } else { Line::Other })?;
        let has_run = running.succeeded()? || measured.first_failure.is_some();
        if has_run { Ok(measured) } else { Err(format!("gradle {} failed", args.join(" ")).into()) }
    }

    /// Each daemon names its log after its process.
    fn daemons(&self) -> Vec<u32> {
        let logs = walkdir::WalkDir::new(self.home().join("daemon")).into_iter().flatten();
        let process = |name: &str| name.strip_prefix("daemon-")?.strip_suffix(".out.log")?.parse().ok();
        logs.filter_map(|log| process(log.file_name().to_str()?)).collect()
    }

    fn derive_script(&self) -> Result<()> {
        if !self.root.join("src/main").is_dir() {
            return Err("the benchmark can only derive a Gradle build from a single module".into());
        }
        succeed(maven(&self.root).arg("compile"))?;
        let launch = crate::floor::first_launch(&self.root)?;
        fs_err::write(self.root.join("launch.json"), serde_json::to_vec(&launch)?)?;
        fs_err::write(self.root.join("settings.gradle"), "")?;
        Ok(fs_err::write(self.root.join("build.gradle"), include_str!("build.gradle"))?)
    }

    fn home(&self) -> PathBuf {
        self.root.with_file_name("gradle-home")
    }
}

impl Contender for Gradle {
    fn name(&self) -> &'static str {
        "warm Gradle, told the test"
    }

    fn prepare(&mut self) -> Result<Option<Measurement>> {
        if self.root.join("pom.xml").is_file() {
            self.derive_script()?;
        }
        // Not in a group of ours, since the daemon has to outlive this command.
        let has_built = self.command(&["testClasses"]).output()?.status.success();
        if has_built { Ok(None) } else { Err("gradle testClasses failed".into()) }
    }

    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>> {
        if edit.answer.is_none() {
            return Ok(None);
        }
        // This compiles the last edit's undoing, and fills the configuration cache for these arguments.
        self.run_told(edit)?;
        while_edited(edit, &self.root, || self.run_told(edit)).map(Some)
    }
}

impl BuildTool for Gradle {
    fn run_told(&self, edit: &Edit) -> Result<Measurement> {
        let test = edit.answer.as_deref().unwrap_or_default().replace('#', ".");
        self.run(&["--offline", "test", "--tests", &format!("{test}*")])
    }

    fn first_broken_test(&self, edit: &Edit) -> Result<Option<String>> {
        while_edited(edit, &self.root, || Ok(self.run(&["test"]).unwrap_or_default()))?;
        let reports =
            fs_err::read_dir(self.root.join("build/test-results/test"))?.flatten().map(|entry| entry.path());
        let mut failed = BTreeSet::new();
        for report in reports.filter(|path| path.is_file()) {
            failed.extend(failures_in(&report)?);
        }
        Ok(failed.pop_first())
    }
}

impl Drop for Gradle {
    fn drop(&mut self) {
        let _ = duct::cmd!("gradle", "--stop").env("GRADLE_USER_HOME", self.home()).stdout_null().run();
    }
}

pub(crate) fn while_edited(
    edit: &Edit,
    root: &Path,
    run: impl FnOnce() -> Result<Measurement>,
) -> Result<Measurement> {
    edit.apply(root)?;
    let measured = run();
    edit.undo(root)?;
    measured
}

fn maven(root: &Path) -> Command {
    let mut command = Command::new("mvn");
    command.current_dir(root).env_remove("MAVEN_OPTS").args(["--batch-mode", "-Dmaven.test.failure.ignore"]);
    command
}

fn succeed(command: &mut Command) -> Result<()> {
    let mut running = Running::start(command)?;
    running.follow(Instant::now(), WHOLE_SUITE, |_| Line::Other)?;
    if running.succeeded()? { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn follow_maven(
    command: &mut Command,
    root: &Path,
    limit: Duration,
    to_the_end: bool,
) -> Result<Measurement> {
    reports(root).try_for_each(fs_err::remove_file)?;
    let judge = |line: &str| match line.contains("<<< FAILURE!") || line.contains("<<< ERROR!") {
        true if to_the_end => Line::Failure,
        true => Line::LastFailure,
        false => Line::Other,
    };
    let mut measurement = Running::start(command)?.follow(Instant::now(), limit, judge)?;
    for report in reports(root).filter(|_| to_the_end) {
        measurement.failed.extend(failures_in(&report)?);
    }
    Ok(measurement)
}

fn reports(root: &Path) -> impl Iterator<Item = PathBuf> {
    let files = walkdir::WalkDir::new(root).into_iter().flatten().map(walkdir::DirEntry::into_path);
    files.filter(|path| {
        path.parent().is_some_and(|folder| folder.ends_with("surefire-reports"))
            && path.extension().is_some_and(|ending| ending == "xml")
    })
}

fn failures_in(report: &Path) -> Result<BTreeSet<String>> {
    let mut reader = quick_xml::Reader::from_file(report)?;
    let (mut failed, mut test, mut buffer) = (BTreeSet::new(), String::new(), Vec::new());
    loop {
        let element = match reader.read_event_into(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Ok(failed),
            _ => continue,
        };
        let attribute =
            |name: &str| element.try_get_attribute(name).ok().flatten().map(|found| found.value.into_owned());
        match element.name().as_ref() {
            "testcase" => {
                let (class, name) =
                    (attribute("classname").unwrap_or_default(), attribute("name").unwrap_or_default());
                test = format!("{class}#{}", name.split(['(', '[', '{']).next().unwrap_or_default());
            }
            "failure" | "error" => drop(failed.insert(test.clone())),
            _ => {}
        }
    }
}
