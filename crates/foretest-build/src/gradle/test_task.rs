//! From a `Test` task's settings to a launch that does what Gradle would.

use std::path::Path;
use std::time::Duration;

use foretest_core::{Result, SuiteKey};

use super::answer::TestTask;
use super::projects::Folders;
use crate::class_filter::ClassFilter;
use crate::file_set::FileSet;
use crate::rules::{SHORT_TIME_LIMIT, SuiteRules};
use crate::suite::Suite;
use crate::tool::Tool;
use crate::{BuildOptions, text};
use foretest_java::{Inside, Jdk, Launch};

pub(super) fn suite(task: TestTask, folders: &Folders, options: &BuildOptions) -> Result<Suite> {
    let jdk = Jdk::of(&task.java)?;
    let class_dirs = folders.relocate(&task.class_dirs);
    let is_modular = task.infers_modules && class_dirs.iter().any(|dir| folders.is_module(dir));
    let class_path = folders.relocate_for_release(&task.class_path, jdk.version);
    let jvm_args = jvm_args(&task, folders, &jdk);
    let rules = rules(&task);
    let through_build_tool = obstacle(&task, &rules, is_modular);
    Ok(Suite {
        scanned: class_dirs.into_iter().map(FileSet::all_of).collect(),
        class_filter: class_filter(&task),
        rules,
        jar_names: class_path.iter().filter_map(|jar| Some((jar.clone(), cached_name(jar)?))).collect(),
        folders: vec![task.temporary_dir, task.working_dir.clone()],
        launch: Launch {
            suite: SuiteKey { module: options.module_name(&task.dir), execution: task.execution },
            java: jdk.tool("java"),
            java_version: jdk.version,
            jvm_args,
            class_path,
            working_dir: task.working_dir,
            environment: task.environment,
            framework: task.framework,
            include_tests: task.include_tests.iter().map(|pattern| glob(pattern)).collect(),
            exclude_tests: task.exclude_tests.iter().map(|pattern| glob(pattern)).collect(),
            include_tags: task.include_tags,
            exclude_tags: task.exclude_tags,
            include_engines: task.include_engines,
            exclude_engines: task.exclude_engines,
            forks: task.forks.max(1),
            classes_per_jvm: task.classes_per_jvm,
            reruns: task.reruns,
            through_build_tool,
            inside: Inside {
                is_recorded: true,
                copies: folders.copies(&task.class_path),
                ..Inside::default()
            },
            ..Launch::default()
        },
        ..Suite::default()
    })
}

/// The task's own arguments, and those that Gradle adds as it starts a worker.
fn jvm_args(task: &TestTask, folders: &Folders, jdk: &Jdk) -> Vec<String> {
    let relocated = |arg: &String| absolute_agent(&folders.relocate_text(arg), &task.working_dir);
    let mut args: Vec<String> = task.jvm_args.iter().map(relocated).collect();
    if !args.iter().any(|arg| arg.starts_with("-Xmx")) {
        args.push("-Xmx512m".into());
    }
    if task.opens_java_base && jdk.version > 8 {
        args.extend(["util", "lang"].map(|name| format!("--add-opens=java.base/java.{name}=ALL-UNNAMED")));
    }
    args.push("-Dorg.gradle.test.worker=1".into());
    args
}

fn class_filter(task: &TestTask) -> Option<ClassFilter> {
    if task.includes.is_empty() && task.excludes.is_empty() {
        return None;
    }
    Some(ClassFilter {
        tool: Tool::Gradle,
        class_path: vec![task.gradle_home.join("lib").join("*")],
        includes: task.includes.clone(),
        excludes: task.excludes.clone(),
    })
}

fn rules(task: &TestTask) -> SuiteRules {
    SuiteRules {
        fail_on_flakes: task.fails_on_flakes.into(),
        fails_without_tests: task.fails_without_tests,
        time_limit: task.time_limit.map(Duration::from_millis),
        has_coverage_gate: task.has_coverage_gate,
        ..SuiteRules::default()
    }
}

/// Why this suite cannot be replayed.
fn obstacle(task: &TestTask, rules: &SuiteRules, is_modular: bool) -> Option<String> {
    if task.obstacle.is_some() {
        task.obstacle.clone()
    } else if task.is_quarkus {
        Some("Quarkus builds its application from Gradle's model".into())
    } else if is_modular {
        Some("its tests are a Java module of their own".into())
    } else if rules.time_limit.is_some_and(|limit| limit < SHORT_TIME_LIMIT) {
        Some("Gradle gives the whole task less than a minute".into())
    } else {
        None
    }
}

/// Older versions name JaCoCo's agent from the working folder.
fn absolute_agent(arg: &str, working_dir: &Path) -> String {
    match arg.strip_prefix("-javaagent:") {
        Some(agent) if Path::new(agent).is_relative() => {
            format!("-javaagent:{}", text(&working_dir.join(agent)))
        }
        _ => arg.to_owned(),
    }
}

/// Gradle keeps a jar at `files-2.1/GROUP/ARTIFACT/VERSION/HASH/ARTIFACT-VERSION[-CLASSIFIER].jar`.
fn cached_name(jar: &Path) -> Option<String> {
    let parts: Vec<_> = jar.iter().rev().take(6).map(|part| part.to_string_lossy()).collect();
    let [file, _, version, artifact, group, cache] = &parts[..] else { return None };
    let rest = file.strip_suffix(".jar")?.strip_prefix(&format!("{artifact}-{version}")).unwrap_or_default();
    cache.starts_with("files-").then(|| format!("{group}:{artifact}{}", rest.replacen('-', ":", 1)))
}

/// Only `*` is special in one of Gradle's patterns for tests.
fn glob(pattern: &str) -> String {
    pattern.split('*').map(globset::escape).collect::<Vec<_>>().join("*")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cached_jar_is_named_as_maven_would_name_it() {
        let name = |file: &str| cached_name(&Path::new("/h/files-2.1/org.x/lib/1.2/abc").join(file));
        assert_eq!(name("lib-1.2.jar").unwrap(), "org.x:lib");
        assert_eq!(name("lib-1.2-tests.jar").unwrap(), "org.x:lib:tests");
        assert_eq!(cached_name(Path::new("libs/lib.jar")), None);
    }
}
