//! What a Gradle build reads, besides the sources that foretest compiles.

use std::path::{Path, PathBuf};

use foretest_core::{Result, SuiteKey};

use super::answer::{Answer, SourceSet, UnknownTask};
use super::projects::place;
use crate::BuildOptions;
use crate::build_input::{BuildInput, edited_files};
use crate::file_set::FileSet;
use crate::model::BuildModel;
use crate::observer::Observation;
use crate::tool_steps::ToolStep;

/// Gradle reads some of these before any script runs, and so before the observer starts.
const BUILD_FILES: [&str; 5] =
    ["*.gradle", "*.gradle.kts", "gradle.properties", "*.lockfile", "*.versions.toml"];
const START_SCRIPT_VARIABLES: [&str; 3] = ["GRADLE_OPTS", "GRADLE_USER_HOME", "JAVA_OPTS"];
/// What tools write in a build that makes plugins.
const OUTPUTS: [&str; 8] = [
    "build/**",
    "*/build/**",
    "**/.gradle/**",
    "**/.kotlin/**",
    "**/.idea/**",
    "**/.foretest/**",
    "bin/**",
    "out/**",
];

pub(super) fn add_all(answer: &Answer, options: &BuildOptions, model: &mut BuildModel) -> Result<()> {
    let mut places = model.places(options)?;
    // Gradle looks there for a jar before it downloads it.
    places.repository = dirs::home_dir().map(|home| home.join(".m2").join("repository"));
    for build in &answer.builds {
        add_user_settings(&build.user_home, model);
        model.tool_jvm_args = build.jvm_args.clone();
        places.ignored.extend([&build.user_home, &build.gradle_home, &build.java_home].map(Clone::clone));
        let own = ["buildSrc", "gradle"].map(|name| build.dir.join(name));
        for dir in build.included.iter().chain(&own).filter(|dir| !build.dir.starts_with(dir)) {
            let mut files = edited_files(dir);
            files.excludes.extend(OUTPUTS.map(String::from));
            model.inputs.push(BuildInput::Logic(files));
            places.ignored.push(dir.clone());
        }
    }
    for dir in answer.projects.iter().map(|project| &project.dir).chain([&options.root]) {
        model.inputs.push(BuildInput::Logic(build_files(dir)));
    }
    model.inputs.extend(answer.projects.iter().map(|project| BuildInput::File(project.script.clone())));
    model.inputs.extend(START_SCRIPT_VARIABLES.map(|name| BuildInput::Environment(name.into())));
    model.inputs.extend(answer.expiry.map(BuildInput::Expiry));
    for task in &answer.unknown_tasks {
        let inputs = inputs_of(task, answer);
        model.tool_steps.push(step_of(task, &inputs, answer, options));
        model.inputs.extend(inputs);
    }
    // One build's graph does not show the tasks of another that wait for it.
    if answer.builds.len() > 1 {
        model.tool_steps.clear();
    }
    model.observed = Observation::new(&answer.steps, &places).inputs();
    Ok(())
}

fn add_user_settings(user_home: &Path, model: &mut BuildModel) {
    let properties = user_home.join("gradle.properties");
    model.inputs.extend([
        BuildInput::File(properties.clone()),
        BuildInput::Logic(build_files(user_home)),
        BuildInput::Files(edited_files(&user_home.join("init.d"))),
    ]);
    model.settings.push(properties);
    model.local_folders = [user_home.to_owned()].into_iter().chain(dirs::home_dir()).collect();
}

fn build_files(dir: &Path) -> FileSet {
    FileSet { includes: BUILD_FILES.map(String::from).into(), ..FileSet::all_of(dir) }
}

fn step_of(task: &UnknownTask, inputs: &[BuildInput], answer: &Answer, options: &BuildOptions) -> ToolStep {
    let later_sets = answer.sets.iter().filter(|set| task.later_sets.contains(&set.id));
    let key = |(dir, name): &(PathBuf, String)| SuiteKey {
        module: options.module_name(dir),
        execution: name.clone(),
    };
    ToolStep {
        class_folders: later_sets.map(|set| options.output_dir().join(place(set))).collect(),
        suites: task.later_tests.iter().map(key).collect(),
        inputs: inputs.to_vec(),
    }
}

/// A task that foretest does not know runs again when its declared inputs change, or its outputs go.
fn inputs_of(task: &UnknownTask, answer: &Answer) -> Vec<BuildInput> {
    let mut inputs = Vec::new();
    // Such as a generator that an included build compiles, whose tasks are not in this build's graph.
    let is_read = |set: &SourceSet| {
        let mut made = set.jars.iter().chain(&set.class_dirs);
        set.built_by_gradle.is_none() && made.any(|made| task.reads.iter().any(|file| file.starts_with(made)))
    };
    for set in &answer.sets {
        let (is_read, mut dirs) = (is_read(set), Vec::new());
        if is_read || task.needs_classes_of.contains(&set.id) {
            dirs.extend(&set.source_dirs);
        }
        if is_read || task.needs_resources_of.contains(&set.id) {
            dirs.extend(set.resources.iter().map(|files| &files.dir));
        }
        dirs.retain(|dir| !answer.is_generated(dir));
        inputs.extend(dirs.into_iter().map(|dir| BuildInput::Files(edited_files(dir))));
    }
    let is_state = |path: &Path| {
        let mut own_part = path.ancestors().take_while(|folder| !task.dir.starts_with(folder));
        own_part.any(|folder| folder.ends_with(".gradle") || folder.ends_with(".git"))
    };
    for path in task.reads.iter().filter(|path| !answer.is_generated(path) && !is_state(path)) {
        if task.writes.iter().any(|output| path.starts_with(output)) {
            inputs.push(BuildInput::Generated(path.clone()));
        } else {
            inputs.push(BuildInput::Data(path.clone()));
        }
    }
    let is_staged = |path: &PathBuf| {
        answer.sets.iter().any(|set| set.class_dirs.contains(path) || set.other_dirs.contains(path))
    };
    if !task.writes.iter().any(is_staged) {
        inputs.extend(task.writes.iter().cloned().map(BuildInput::Presence));
    }
    inputs
}
