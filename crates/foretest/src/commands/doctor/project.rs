//! The checks of one project.

use std::path::Path;

use foretest_core::{Cancel, Error, Result};
use foretest_orchestrator::Config;
use foretest_report::counted;
use foretest_store::Store;
use foretest_sys::os;
use foretest_trigger::{Hook, Location, Stage};

use super::Finding;
use super::machine::{answer, try_writing};
use crate::context::state_dir;

struct BuildTool {
    name: &'static str,
    program: &'static str,
    wrapper: &'static str,
    /// What precedes the version in the output of `--version`.
    banner: &'static str,
    oldest: (u32, u32),
    install: &'static str,
    upgrade: &'static str,
}

const MAVEN: BuildTool = BuildTool {
    name: "Maven",
    program: "mvn",
    wrapper: os::script_name("mvnw", "mvnw.cmd"),
    banner: "Apache Maven ",
    oldest: (3, 6),
    install: "apt install maven (or brew install maven)",
    upgrade: "mvn wrapper:wrapper -Dmaven=3.9.9",
};

const GRADLE: BuildTool = BuildTool {
    name: "Gradle",
    program: "gradle",
    wrapper: os::script_name("gradlew", "gradlew.bat"),
    banner: "\nGradle ",
    oldest: (7, 6),
    install: "sdk install gradle (or brew install gradle)",
    upgrade: "gradle wrapper --gradle-version 8.14",
};

pub(super) fn build_tool(root: &Path, cancel: &Cancel) -> Result<Finding> {
    let BuildTool { name, program, wrapper, banner, oldest, install, upgrade } =
        if root.join("pom.xml").is_file() { MAVEN } else { GRADLE };
    let program = Some(root.join(wrapper))
        .filter(|path| path.is_file())
        .or_else(|| which::which(program).ok())
        .ok_or_else(|| {
            Error::tool(format!("the project has no {wrapper}, and {program} is not on PATH"))
                .with_hint(install)
        })?;
    // A wrapper that has lost its permission to run still serves a build.
    let version = match which::which(&program) {
        Ok(_) => duct::cmd!(&program, "--version"),
        Err(_) => duct::cmd!("sh", &program, "--version"),
    };
    let see_why = format!("run {} --version, and do as it says", quoted(&program));
    let said = answer(&version.dir(root), name, cancel).map_err(|error| error.with_hint(&see_why))?;
    let version = said
        .split(banner)
        .nth(1)
        .and_then(|rest| rest.split(|c: char| c.is_whitespace() || c.is_control()).next());
    let version =
        version.ok_or_else(|| Error::tool(format!("{name} did not give its version")).with_hint(see_why))?;
    let mut numbers = version.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) < oldest {
        let message = format!("{name} {version} is older than {}.{}", oldest.0, oldest.1);
        return Err(Error::tool(message).with_hint(upgrade));
    }
    Ok(Finding::Fine(format!("{name} {version}, as {}", program.display())))
}

pub(super) fn configuration(root: &Path) -> Result<Finding> {
    Config::load(root)?;
    let files: Vec<_> =
        [Config::FILE, Config::LOCAL_FILE].into_iter().filter(|name| root.join(name).is_file()).collect();
    Ok(Finding::Fine(if files.is_empty() { "the defaults".into() } else { files.join(" and ") }))
}

pub(super) fn daikon(root: &Path) -> Result<Finding> {
    let config = Config::load(root).unwrap_or_default();
    let fix = "download Daikon, and set daikon_jar in pipeline.toml to the path of its daikon.jar";
    match config.sbrm.daikon_jar.or(config.daikon_jar).map(|jar| root.join(jar)) {
        None => Ok(Finding::absent("not set up; only `trace_source = \"daikon\"` needs it", fix)),
        Some(jar) if jar.is_file() => Ok(Finding::Fine(jar.display().to_string())),
        Some(jar) => {
            Err(Error::usage(format!("daikon_jar is {}, which is no file", jar.display())).with_hint(fix))
        }
    }
}

pub(super) fn store(root: &Path) -> Result<Finding> {
    let folder = state_dir(root);
    let nearest = folder.ancestors().find(|folder| folder.is_dir()).unwrap_or(root);
    try_writing(nearest).map_err(|error| {
        error.with_hint(format!("chmod u+w {0}, and see `df {0}` for space", quoted(nearest)))
    })?;
    if nearest != folder {
        return Ok(Finding::absent("nothing is recorded yet", "foretest run"));
    }
    let mut store = Store::open(&folder)?;
    if let Some(kept) = store.take_set_aside() {
        let message = format!("the store was damaged, and is kept as {}", kept.display());
        return Err(Error::tool(message).with_hint("foretest run"));
    }
    store.check()?;
    let info = store.info()?;
    let tests = counted(info.tests as usize, "test");
    Ok(Finding::Fine(format!("{tests} in {} kB, at {}", info.bytes / 1000, info.path.display())))
}

pub(super) fn hooks(root: &Path) -> Result<Finding> {
    let Ok(location) = Location::of(root) else {
        return Ok(Finding::absent(
            "the project is not in a git repository",
            "git init && foretest hook install",
        ));
    };
    let mut installed = Vec::new();
    for stage in Stage::ALL {
        let hook = Hook::find(&location, stage)?;
        if !hook.is_installed() {
            continue;
        }
        if !os::is_executable(&hook.path()) {
            let message = format!("git skips the {stage} hook, because it is not executable");
            return Err(Error::usage(message).with_hint(format!("chmod +x {}", quoted(&hook.path()))));
        }
        if hook.binary().into_iter().chain(["foretest".into()]).all(|binary| which::which(binary).is_err()) {
            let message = format!("the {stage} hook calls a foretest that is gone");
            return Err(Error::usage(message).with_hint(format!("foretest hook install --stage {stage}")));
        }
        installed.push(stage.name());
    }
    if installed.is_empty() {
        return Ok(Finding::absent("none is installed", "foretest hook install"));
    }
    Ok(Finding::Fine(installed.join(", ")))
}

/// `watch` takes one of Linux's watches for each folder that git does not ignore.
pub(super) fn watches(root: &Path) -> Result<Finding> {
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok();
    let Some(limit) = limit.and_then(|text| text.trim().parse::<usize>().ok()) else {
        return Ok(Finding::Fine("this system sets no limit".into()));
    };
    let entries = ignore::WalkBuilder::new(root).require_git(false).build().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir())).count();
    let detail = format!("{}, and a limit of {limit} watches", counted(folders, "folder"));
    // An IDE on the same project takes as many again.
    if 2 * folders > limit {
        return Err(Error::tool(detail).with_hint("sudo sysctl fs.inotify.max_user_watches=524288"));
    }
    Ok(Finding::Fine(detail))
}

fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
