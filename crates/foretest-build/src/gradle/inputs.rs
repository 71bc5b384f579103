//! What a Gradle build reads, besides the sources that foretest compiles.

use std::path::{Path, PathBuf};

use foretest_core::Result;
use regex::bytes::Regex;

use super::answer::{Project, SourceSet};
use crate::BuildOptions;
use crate::build_input::{BuildInput, edited_files, named_variables};
use crate::file_set::FileSet;
use crate::model::BuildModel;

const SCRIPTS: [&str; 2] = ["*.gradle", "*.gradle.kts"];
const SETTINGS: [&str; 3] = ["gradle.properties", "*.lockfile", "*.versions.toml"];

/// The user's settings, and the builds that this one includes.
pub(super) fn watch_build(root: &Path, user_home: &Path, included: &[PathBuf], model: &mut BuildModel) {
    let properties = user_home.join("gradle.properties");
    model.inputs.extend([
        BuildInput::File(properties.clone()),
        BuildInput::Logic(build_files(user_home)),
        BuildInput::Files(edited_files(&user_home.join("init.d"))),
    ]);
    model.settings.push(properties);
    model.local_folders = [user_home.to_owned()].into_iter().chain(dirs::home_dir()).collect();
    let own = ["buildSrc", "gradle"].map(|name| root.join(name));
    for dir in included.iter().chain(&own).filter(|dir| !root.starts_with(dir)) {
        let mut files = edited_files(dir);
        let outputs = [
            "build/**",
            "*/build/**",
            "**/.gradle/**",
            "**/.kotlin/**",
            "**/.idea/**",
            "**/.foretest/**",
            "bin/**",
            "out/**",
        ];
        files.excludes.extend(outputs.map(String::from));
        model.inputs.push(BuildInput::Logic(files));
    }
}

/// Each project's scripts, and the files and variables that those name.
pub(super) fn watch_scripts(
    projects: &[Project],
    options: &BuildOptions,
    model: &mut BuildModel,
) -> Result<()> {
    let mut scripts = Vec::new();
    for dir in projects.iter().map(|project| &project.dir).chain([&options.root]) {
        let files = build_files(dir);
        scripts.extend(files.paths()?);
        model.inputs.push(BuildInput::Logic(files));
    }
    scripts.extend(projects.iter().map(|project| project.script.clone()));
    model.inputs.extend(scripts.iter().cloned().map(BuildInput::File));
    for input in &model.inputs {
        if let BuildInput::Logic(set) = input
            && set.includes.is_empty()
        {
            let includes =
                ["**/*.gradle", "**/*.kts", "**/*.kt", "**/*.groovy", "**/*.java"].map(String::from).into();
            scripts.extend(FileSet { includes, ..set.clone() }.paths()?);
        }
    }
    let quoted = Regex::new(r#"(?-u)['"](?:\$\{?[\w.]+\}?/)?([\w./-]+)['"]"#).expect("a valid pattern");
    let mut next = 0;
    while let Some(script) = scripts.get(next).cloned() {
        next += 1;
        let content = std::fs::read(&script).unwrap_or_default();
        for name in
            quoted.captures_iter(&content).map(|found| String::from_utf8_lossy(&found[1]).into_owned())
        {
            let places =
                script.parent().into_iter().chain([options.root.as_path()]).map(|dir| dir.join(&name));
            let is_edited = |path: &PathBuf| {
                path.starts_with(&options.root)
                    && !projects.iter().any(|project| path.starts_with(&project.build_dir))
            };
            for path in places
                .filter_map(|path| dunce::canonicalize(path).ok())
                .filter(|path| path.is_file() && is_edited(path))
            {
                if name.contains(".gradle") && !scripts.contains(&path) {
                    scripts.push(path.clone());
                }
                model.inputs.push(BuildInput::File(path));
            }
        }
    }
    model.inputs.extend(named_variables(scripts));
    Ok(())
}

fn build_files(dir: &Path) -> FileSet {
    FileSet {
        includes: SCRIPTS.iter().chain(&SETTINGS).map(|pattern| pattern.to_string()).collect(),
        ..FileSet::all_of(dir)
    }
}

/// A task that foretest does not know runs again when its inputs change or its outputs go.
pub(super) fn watch_task(
    dir: &Path,
    reads: &[PathBuf],
    writes: &[PathBuf],
    projects: &[Project],
    sets: &[SourceSet],
    inputs: &mut Vec<BuildInput>,
) {
    let is_made = |path: &Path| {
        projects.iter().any(|project| path.starts_with(&project.build_dir))
            || path.iter().any(|part| part == ".gradle" || part == ".git")
    };
    // Such as a generator that an included build compiles.
    let is_read = |set: &&SourceSet| {
        set.jars.iter().chain(&set.class_dirs).any(|made| reads.iter().any(|file| file.starts_with(made)))
    };
    for set in sets.iter().filter(|set| set.built_by_gradle.is_none()).filter(is_read) {
        let dirs = set.source_dirs.iter().chain(set.resources.iter().map(|files| &files.dir));
        inputs.extend(dirs.filter(|dir| !is_made(dir)).map(|dir| BuildInput::Files(edited_files(dir))));
    }
    let mut folders: Vec<&Path> = Vec::new();
    for file in reads.iter().filter(|file| !is_made(file)) {
        // The folder, so that a new file beside it counts too.
        let folder = if file.is_dir() { Some(file.as_path()) } else { file.parent() };
        match folder.filter(|folder| !projects.iter().any(|project| project.dir.starts_with(folder))) {
            Some(folder) => folders.push(folder),
            None => inputs.push(BuildInput::File(file.clone())),
        }
    }
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    inputs.extend(folders.into_iter().map(|folder| BuildInput::Files(edited_files(folder))));
    let is_staged = |path: &&PathBuf| {
        sets.iter().any(|set| set.class_dirs.contains(path) || set.other_dirs.contains(path))
    };
    if !writes.iter().any(|path| is_staged(&path)) {
        inputs.extend(writes.iter().cloned().map(BuildInput::Presence));
    }
    let sets = || sets.iter().filter(|set| set.dir == dir);
    let sources: Vec<_> = sets().flat_map(|set| &set.source_dirs).cloned().collect();
    let resources: Vec<_> = sets().flat_map(|set| &set.resources).map(|files| files.dir.clone()).collect();
    inputs.push(BuildInput::other_sources(dir, &sources, &resources));
}
