//! From the init script's messages to a [`BuildModel`].

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Result, SuiteKey};
use rustc_hash::FxHashSet;

use super::answer::{Answer, FailedTask, JavacMessage, KotlincMessage, Project, SourceSet, TestTask};
use super::{failure, inputs, test_task};
use crate::build_input::{BuildInput, edited_files};
use crate::file_set::{DEFAULT_EXCLUDES, FileSet, join};
use crate::javac::Javac;
use crate::kotlinc::Kotlinc;
use crate::model::{BuildModel, Unit};
use crate::resources::Resources;
use crate::tool_steps::ToolStep;
use crate::{BuildOptions, path_list, text};
use foretest_java::{Jdk, Module};
use foretest_sys::relative_name;

/// Gradle leaves these out too.
const MORE_DEFAULT_EXCLUDES: [&str; 3] = ["**/.gitattributes", "**/.gitignore", "**/.gitmodules"];

/// Gradle's folders and jars, and foretest's folders that stand for them.
#[derive(Default)]
pub(super) struct Folders {
    own: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// For each multi-release jar, the folders for later releases of Java.
    releases: BTreeMap<PathBuf, BTreeMap<u32, PathBuf>>,
    /// Those of foretest's folders that hold a module descriptor.
    modules: FxHashSet<PathBuf>,
}

impl Folders {
    fn of(sets: &[SourceSet], options: &BuildOptions) -> Self {
        let mut folders = Self::default();
        for set in sets {
            let output = options.output_dir().join(place(set));
            for path in set.class_dirs.iter().chain(&set.other_dirs).chain(&set.jars) {
                folders.own.entry(path.clone()).or_default().push(output.clone());
            }
            for (jar, release) in &set.multi_release_jars {
                folders.releases.entry(jar.clone()).or_default().insert(*release, output.clone());
            }
            if set.java.iter().any(|java| java.dir.join("module-info.java").is_file()) {
                folders.modules.insert(output);
            }
        }
        folders
    }

    pub(super) fn relocate(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let mut seen = FxHashSet::default();
        let own = paths
            .iter()
            .flat_map(|path| self.own.get(path).map_or(std::slice::from_ref(path), Vec::as_slice));
        own.filter(|path| seen.insert(*path)).cloned().collect()
    }

    /// The same for a JVM, which prefers the classes that a multi-release jar has for its release.
    pub(super) fn relocate_for_release(&self, paths: &[PathBuf], release: u32) -> Vec<PathBuf> {
        let with_preferred = paths.iter().flat_map(|path| {
            let preferred =
                self.releases.get(path).into_iter().flat_map(|later| later.range(..=release).rev());
            preferred.map(|(_, folder)| folder.clone()).chain([path.clone()])
        });
        self.relocate(&Vec::from_iter(with_preferred))
    }

    /// Those of these paths that Gradle makes from source sets.
    pub(super) fn copies(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        paths.iter().filter(|path| self.own.contains_key(*path)).cloned().collect()
    }

    pub(super) fn relocate_text(&self, value: &str) -> String {
        // In reverse order `…/test` comes after `…/testFixtures`.
        let named = self.own.iter().rev().filter(|(path, _)| value.contains(&*path.to_string_lossy()));
        named.fold(value.to_owned(), |value, (path, own)| value.replace(&text(path), &path_list(own)))
    }

    /// Gradle's rule for the module path: a descriptor, or a name in the manifest.
    pub(super) fn is_module(&self, path: &Path) -> bool {
        let Some(mut jar) = std::fs::File::open(path).ok().and_then(|file| zip::ZipArchive::new(file).ok())
        else {
            return self.modules.contains(path) || path.join("module-info.class").is_file();
        };
        let has_descriptor = jar.file_names().flatten().any(|name| name.ends_with("module-info.class"));
        let manifest =
            jar.by_name("META-INF/MANIFEST.MF").ok().and_then(|file| std::io::read_to_string(file).ok());
        has_descriptor || manifest.is_some_and(|manifest| manifest.contains("Automatic-Module-Name"))
    }
}

pub(super) fn assemble(mut answer: Answer, log: &str, options: &BuildOptions) -> Result<BuildModel> {
    let mut model = BuildModel { may_ask_daemon: true, ..BuildModel::default() };
    model.failures.extend(answer.failed_tasks.iter().map(|task| task_failure(task, log, options)));
    let folders = Folders::of(&answer.sets, options);
    for (id, class_path) in &answer.finished {
        if let Some(set) = answer.sets.iter().find(|set| set.id == *id) {
            add_unit(set, class_path, &answer, &folders, options, &mut model)?;
        }
    }
    for task in std::mem::take(&mut answer.test_tasks) {
        add_suite(task, &folders, options, &mut model)?;
    }
    for project in &answer.projects {
        let module = describe(project, &answer.sets, options);
        let key = |task: &String| SuiteKey { module: module.name.clone(), execution: task.clone() };
        model.not_covered.extend(project.uncovered.iter().map(key));
        model.modules.push(module);
    }
    sort_upstream_first(&mut model);
    inputs::add_all(&answer, options, &mut model)?;
    Ok(model)
}

/// A compiler's messages are only in the log.
pub(super) fn task_failure(failed: &FailedTask, log: &str, options: &BuildOptions) -> Error {
    let printed = super::log::of_task(log, &failed.task).map(|task| task.printed).unwrap_or_default();
    let printed = printed.trim();
    let module = crate::describe_module(&options.module_name(&failed.dir));
    failure(
        &format!("Gradle cannot build {module}"),
        &options.shorten(&format!("{printed}\n{}", failed.message)),
    )
}

/// A source set's folder among foretest's own. It ends as Gradle's does, which some libraries look for.
pub(super) fn place(set: &SourceSet) -> PathBuf {
    let project = set.id.rsplit_once(':').unwrap_or_default().0.replace(':', ".");
    [&format!("project{project}"), "build", "classes", "java", &set.name].iter().collect()
}

fn add_unit(
    set: &SourceSet,
    class_path: &[PathBuf],
    answer: &Answer,
    folders: &Folders,
    options: &BuildOptions,
    model: &mut BuildModel,
) -> Result<()> {
    let is_run = |task: &TestTask| task.class_dirs.iter().any(|dir| set.class_dirs.contains(dir));
    let build_folders = set.class_dirs.first().zip(set.other_dirs.first());
    let mut unit = Unit {
        module: options.module_name(&set.dir),
        is_test: set.name.to_lowercase().contains("test") || answer.test_tasks.iter().any(is_run),
        output: options.output_dir().join(place(set)),
        staged: options.staging_dir().join(place(set)),
        build_folders: build_folders.map(|(classes, resources)| [classes.clone(), resources.clone()]),
        ..Unit::default()
    };
    let mut made_by_gradle = set.other_dirs.clone();
    let mut read_by_gradle = Vec::new();
    if let Some(task) = &set.built_by_gradle {
        made_by_gradle.extend(set.class_dirs.iter().cloned());
        unit.compiled_against = folders.relocate(class_path);
        let edited = set.source_dirs.iter().filter(|dir| !answer.is_generated(dir));
        read_by_gradle.extend(edited.map(|dir| BuildInput::Files(edited_files(dir))));
        let module = crate::describe_module(&unit.module);
        unit.is_built_by_tool = true;
        model
            .compiled_by_tool
            .push(format!("the {} sources of {module}, because of the task {task}", set.name));
    } else if let Some(javac) = answer.javacs.get(&set.id) {
        for dir in set.java.iter().map(|java| &java.dir) {
            if answer.is_generated(dir) {
                model.inputs.push(BuildInput::Generated(dir.clone()));
            }
            model.inputs.push(BuildInput::Presence(dir.join("module-info.java")));
        }
        unit.javac = Some(direct_javac(javac, set, folders, folders.modules.contains(&unit.output))?);
    }
    for files in set.resources.iter().filter(|files| !answer.is_generated(&files.dir)) {
        let files = resource_files(files, set);
        if set.resources_are_plain {
            unit.resources.push(Resources { files, prefix: String::new() });
        } else {
            read_by_gradle.push(BuildInput::Files(files));
        }
    }
    model.inputs.extend(read_by_gradle.iter().cloned());
    model.tool_steps.push(ToolStep {
        inputs: read_by_gradle,
        class_folders: vec![unit.output.clone()],
        suites: Vec::new(),
    });
    stage(&made_by_gradle, &unit.staged)?;
    if let Some(message) = answer.kotlincs.iter().find(|kotlinc| kotlinc.id == set.id) {
        let generated = message.sources.iter().map(|files| &files.dir).filter(|dir| answer.is_generated(dir));
        model.inputs.extend(generated.cloned().map(BuildInput::Generated));
        model.units.push(Unit {
            kotlinc: Some(direct_kotlinc(message, folders)?),
            ..unit.merged_part("kotlin", String::new())
        });
    }
    model.units.push(unit);
    Ok(())
}

/// A Java file is a resource like any other, unless its folder is also a source folder.
fn resource_files(declared: &FileSet, set: &SourceSet) -> FileSet {
    let mut files = declared.clone();
    files
        .excludes
        .extend(DEFAULT_EXCLUDES.iter().chain(&MORE_DEFAULT_EXCLUDES).map(|pattern| pattern.to_string()));
    for java in set.java.iter().filter(|java| java.dir.starts_with(&declared.dir)) {
        let folder = relative_name(&declared.dir, &java.dir);
        files.excludes.push(format!("{folder}/**/*.java"));
    }
    files
}

/// Copies Gradle's folders, so that a clean or a build beside foretest cannot take them away. The first wins.
fn stage(dirs: &[PathBuf], staged: &Path) -> Result<()> {
    for dir in dirs.iter().rev() {
        for name in FileSet::all_of(dir).names()? {
            let copy = join(staged, &name);
            fs_err::create_dir_all(copy.parent().unwrap_or(staged))?;
            crate::remove(&copy)?;
            fs_err::copy(join(dir, &name), copy)?;
        }
    }
    Ok(())
}

fn add_suite(
    task: TestTask,
    folders: &Folders,
    options: &BuildOptions,
    model: &mut BuildModel,
) -> Result<()> {
    if task.has_own_actions && task.obstacle.is_none() {
        let module = crate::describe_module(&options.module_name(&task.dir));
        model.notices.push(format!(
            "the task {} of {module} has doFirst or doLast actions, which do not run around a direct launch; \
             set launch = \"build-tool\" if its tests need them",
            task.execution
        ));
    }
    model.suites.push(test_task::suite(task, folders, options)?);
    Ok(())
}

fn sort_upstream_first(model: &mut BuildModel) {
    model.modules.sort_by_cached_key(|module| model.units.iter().position(|unit| unit.module == module.name));
    model.suites.sort_by_cached_key(|suite| {
        let key = &suite.launch.suite;
        (
            model.modules.iter().position(|module| module.name == key.module),
            key.execution != "test",
            key.clone(),
        )
    });
}

fn describe(project: &Project, sets: &[SourceSet], options: &BuildOptions) -> Module {
    let sets = || sets.iter().filter(|set| set.dir == project.dir);
    let is_edited = |dir: &&PathBuf| !dir.starts_with(&project.build_dir);
    Module {
        name: options.module_name(&project.dir),
        source_roots: sets().flat_map(|set| &set.source_dirs).filter(is_edited).cloned().collect(),
        resource_roots: sets()
            .flat_map(|set| &set.resources)
            .map(|files| &files.dir)
            .filter(is_edited)
            .cloned()
            .collect(),
        build_dir: project.build_dir.clone(),
    }
}

fn direct_kotlinc(message: &KotlincMessage, folders: &Folders) -> Result<Kotlinc> {
    let jdk = Jdk::of(&message.java_home.join("bin").join(format!("java{EXE_SUFFIX}")))?;
    Ok(Kotlinc {
        java: jdk.tool("java"),
        compiler: message.compiler.clone(),
        options: message.args.clone(),
        plugins: message.plugins.clone(),
        class_path: folders.relocate(&message.class_path),
        friends: folders.relocate(&message.friends),
        sources: message.sources.clone(),
        fragments: message.fragments.clone(),
        gradle_task: Some((message.task.clone(), message.destination.clone())),
        ..Kotlinc::default()
    })
}

fn direct_javac(
    message: &JavacMessage,
    set: &SourceSet,
    folders: &Folders,
    is_module: bool,
) -> Result<Javac> {
    let jdk = Jdk::of(&message.java_home.join("bin").join(format!("java{EXE_SUFFIX}")))?;
    let mut args: Vec<_> = message.args.iter().map(|arg| folders.relocate_text(arg)).collect();
    let on_module_path = |path: &PathBuf| is_module && message.infers_modules && folders.is_module(path);
    let (modules, others): (Vec<_>, _) =
        folders.relocate(&message.class_path).into_iter().partition(on_module_path);
    for (option, paths) in [("--module-path", modules), ("-classpath", others)] {
        if !paths.is_empty() {
            args.extend([option.into(), path_list(&paths)]);
        }
    }
    Ok(Javac { uses_source_path: false, ..Javac::new(&jdk, args, set.java.clone()) })
}
