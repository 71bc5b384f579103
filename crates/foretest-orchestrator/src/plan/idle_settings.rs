//! Names the settings that do nothing, since each is more likely a typing mistake than a wish.

use std::collections::BTreeSet;
use std::path::Path;

use foretest_core::Event;
use foretest_java::Launch;
use foretest_sys::relative_name;

use super::filter::{names_tag, nearest};
use crate::config::{AtConfidence, PathGlob};
use crate::inventory::{Inventory, SettingMatches};
use crate::run::Run;
use crate::{Emit, Selection};

/// The suites that a build runs without being asked.
const UNIT_TEST_EXECUTIONS: [&str; 2] = ["default-test", "test"];

/// The inventory must have every module's tests, read or cached.
pub(crate) fn name_idle_settings(
    run: &Run<'_>,
    inventory: &Inventory,
    selection: &Selection,
    emit: Emit<'_>,
) {
    let config = &run.workspace.config;
    let mut notices = unmatched_tests(run, inventory, selection);
    let files = config.inputs.iter().flat_map(|inputs| &inputs.files).map(|glob| (glob.to_string(), glob));
    for (text, glob) in files.collect::<std::collections::BTreeMap<_, _>>() {
        if !matches_a_path(&run.workspace.root, glob) {
            notices.push(format!(
                "`{text}` in `inputs.files` matches no file. Paths start at the project's root."
            ));
        }
    }
    notices.extend(config.integration_tests.iter().filter_map(|name| idle_integration_tests(run, name)));
    if selection.all && selection.threshold.is_some() {
        notices.push("--threshold does nothing with --all, which runs every test.".into());
    }
    if config.confidence.is_some()
        && config.at_confidence == AtConfidence::Stop
        && (selection.all || config.coverage)
    {
        notices.push("The confidence does nothing with --all or --coverage, which need every result.".into());
    }
    for notice in notices {
        emit(Event::notice(notice));
    }
}

fn unmatched_tests(run: &Run<'_>, inventory: &Inventory, selection: &Selection) -> Vec<String> {
    let config = &run.workspace.config;
    if config.test_globs().next().is_none() && selection.exclude_tags.is_empty() {
        return Vec::new();
    }
    let mut found = SettingMatches::among(&inventory.tests, config);
    for cache in &inventory.cached_clean {
        found.globs.extend(cache.matches.globs.iter().cloned());
        found.tags.extend(cache.matches.tags.iter().cloned());
    }
    let mut notices = Vec::new();
    let globs: BTreeSet<_> = config.test_globs().map(|(key, glob)| (key, glob.to_string())).collect();
    for (key, glob) in globs.iter().filter(|(_, glob)| !found.globs.contains(glob)) {
        notices.push(format!("`{glob}` in `{key}` matches no test. `foretest rank --all` lists every test."));
    }
    for typed in
        selection.exclude_tags.iter().filter(|typed| !found.tags.iter().any(|tag| names_tag(typed, tag)))
    {
        let hint = match nearest(typed, found.tags.iter().map(String::as_str)) {
            "" => String::new(),
            tag => format!(" Did you mean `{tag}`?"),
        };
        notices.push(format!("--exclude-tag `{typed}` matches no test.{hint}"));
    }
    notices
}

/// It stops at the first match, so only a glob that is wrong costs a whole walk.
fn matches_a_path(root: &Path, glob: &PathGlob) -> bool {
    let mut paths = walkdir::WalkDir::new(root.join(glob.base())).into_iter().flatten();
    paths.any(|entry| glob.matches(&relative_name(root, entry.path())))
}

fn idle_integration_tests(run: &Run<'_>, name: &str) -> Option<String> {
    let folder = |name: &str| foretest_sys::os::real_path(run.workspace.root.join(name)).ok();
    let (wanted, modules) = (folder(name), &run.build.modules);
    let Some(module) = modules.iter().find(|module| wanted.is_some() && folder(&module.name) == wanted)
    else {
        let nearest = nearest(name, modules.iter().map(|module| module.name.as_str()));
        return Some(format!(
            "`{name}` in `integration_tests` matches no module. Name its folder from the project's root, such as `{nearest}`."
        ));
    };
    let has_integration_tests = |launch: &Launch| {
        launch.suite.module == module.name
            && !UNIT_TEST_EXECUTIONS.contains(&launch.suite.execution.as_str())
            && !launch.test_classes.is_empty()
    };
    let is_idle = !run.build.launches.iter().any(has_integration_tests);
    is_idle.then(|| {
        format!("`{name}` in `integration_tests` matches no test: that module has no integration tests.")
    })
}
