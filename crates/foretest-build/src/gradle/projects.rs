//! From the init script's messages to a [`BuildModel`].

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use foretest_core::{Result, SuiteKey};
use rustc_hash::FxHashSet;

use super::answer::{JavacMessage, Message, Project, SourceSet};
use super::{failure, inputs, test_task};
use crate::build_input::{BuildInput, edited_files};
use crate::file_set::{FileSet, join};
use crate::model::{BuildModel, Javac, Resources, Unit};
use crate::{BuildOptions, path_list, text};
use foretest_java::{Jdk, Module};

/// Gradle's folders and jars, and foretest's folders that stand for them.
#[derive(Default)]
pub(super) struct Folders {
    own: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Those of foretest's folders that hold a module descriptor.
    modules: FxHashSet<PathBuf>,
}

impl Folders {
    pub(super) fn relocate(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let mut seen = FxHashSet::default();
        let own = paths
            .iter()
            .flat_map(|path| self.own.get(path).map_or(std::slice::from_ref(path), Vec::as_slice));
        own.filter(|path| seen.insert(*path)).cloned().collect()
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

pub(super) fn assemble(messages: Vec<Message>, log: &str, options: &BuildOptions) -> Result<BuildModel> {
    let mut model = BuildModel::default();
    let (mut projects, mut sets, mut tasks, mut finished) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut javacs = BTreeMap::new();
    for message in messages {
        match message {
            Message::Build { dir, user_home, included } => {
                inputs::watch_build(&dir, &user_home, &included, &mut model)
            }
            Message::Project(project) => projects.push(project),
            Message::SourceSet(set) => sets.push(set),
            Message::Javac(javac) => drop(javacs.insert(javac.id.clone(), javac)),
            Message::UnknownTask { dir, reads, writes } => {
                inputs::watch_task(&dir, &reads, &writes, &projects, &sets, &mut model.inputs)
            }
            Message::Finished { id, class_path } => finished.push((id, class_path)),
            Message::Failed { dir, task, message } => {
                let printed = log
                    .split("> Task ")
                    .filter_map(|part| part.strip_prefix(&format!("{task} FAILED\n")))
                    .next();
                let printed =
                    printed.and_then(|printed| printed.split("\nFAILURE: ").next()).unwrap_or_default();
                let module = options.describe_module(&options.module_name(&dir));
                model.failures.push(failure(
                    &format!("Gradle cannot build {module}"),
                    &options.shorten(&format!("{}\n{message}", printed.trim())),
                ));
            }
            Message::Suite(task) => tasks.push(*task),
            _ => {}
        }
    }
    let place = |set: &SourceSet| {
        Path::new(&format!("project{}", set.id.rsplit_once(':').unwrap_or_default().0.replace(':', ".")))
            .join("build")
            .join("classes")
            .join("java")
            .join(&set.name)
    };
    let mut folders = Folders::default();
    for set in &sets {
        let output = options.output_dir().join(place(set));
        for path in set.class_dirs.iter().chain(&set.other_dirs).chain(&set.jars) {
            folders.own.entry(path.clone()).or_default().push(output.clone());
        }
        folders.modules.extend(
            set.java.iter().any(|java| java.dir.join("module-info.java").is_file()).then_some(output),
        );
    }
    for (id, class_path) in &finished {
        let Some(set) = sets.iter().find(|set| set.id == *id) else { continue };
        let mut unit = Unit {
            module: options.module_name(&set.dir),
            is_test: set.name.to_lowercase().contains("test")
                || tasks.iter().any(|task| task.class_dirs.iter().any(|dir| set.class_dirs.contains(dir))),
            output: options.output_dir().join(place(set)),
            staged: vec![options.staging_dir().join(place(set))],
            compiled_against: if set.built_by_gradle.is_some() {
                folders.relocate(class_path)
            } else {
                Vec::new()
            },
            build_folders: set
                .class_dirs
                .first()
                .zip(set.other_dirs.first())
                .map(|(classes, resources)| [classes.clone(), resources.clone()]),
            ..Unit::default()
        };
        let is_made = |path: &Path| projects.iter().any(|project| path.starts_with(&project.build_dir));
        fill(&mut unit, set, javacs.remove(&set.id), &folders, &is_made, &mut model.inputs)?;
        model.units.push(unit);
        model.notices.extend(set.built_by_gradle.as_ref().map(|task| {
            let module = options.describe_module(&options.module_name(&set.dir));
            format!("Gradle compiles the {} sources of {module} after each edit, because of {task}", set.name)
        }));
    }
    for task in tasks {
        if task.has_own_actions {
            let module = options.describe_module(&options.module_name(&task.dir));
            model.notices.push(format!(
                "the task {} of {module} has doFirst or doLast actions, which do not run around a direct launch; \
                 set launch = \"build-tool\" if its tests need them",
                task.execution
            ));
        }
        model.suites.push(test_task::suite(task, &folders, options)?);
    }
    for project in &projects {
        let module = describe(project, &sets, options);
        model.not_covered.extend(
            project
                .uncovered
                .iter()
                .map(|task| SuiteKey { module: module.name.clone(), execution: task.clone() }),
        );
        model.modules.push(module);
    }
    let first_unit = |module: &Module| model.units.iter().position(|unit| unit.module == module.name);
    model.modules.sort_by_cached_key(first_unit);
    model.suites.sort_by_cached_key(|suite| {
        (
            model.modules.iter().position(|module| module.name == suite.launch.suite.module),
            suite.launch.suite.execution != "test",
            suite.launch.suite.clone(),
        )
    });
    inputs::watch_scripts(&projects, options, &mut model)?;
    Ok(model)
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

/// Says where a source set's classes and resources come from.
fn fill(
    unit: &mut Unit,
    set: &SourceSet,
    javac: Option<JavacMessage>,
    folders: &Folders,
    is_made: &dyn Fn(&Path) -> bool,
    inputs: &mut Vec<BuildInput>,
) -> Result<()> {
    let watch_folder = |dir: &PathBuf| {
        if is_made(dir) { BuildInput::Generated(dir.clone()) } else { BuildInput::Files(edited_files(dir)) }
    };
    let mut made_by_gradle = set.other_dirs.clone();
    if set.built_by_gradle.is_some() {
        made_by_gradle.extend(set.class_dirs.iter().cloned());
        inputs.extend(set.source_dirs.iter().filter(|dir| !is_made(dir)).map(watch_folder));
    } else if let Some(message) = javac {
        inputs.extend(set.java.iter().map(|java| &java.dir).filter(|dir| is_made(dir)).map(watch_folder));
        inputs.extend(set.java.iter().map(|java| BuildInput::Presence(java.dir.join("module-info.java"))));
        unit.javac = Some(direct_javac(message, set, folders, folders.modules.contains(&unit.output))?);
    }
    for files in set.resources.iter().filter(|files| !is_made(&files.dir)) {
        let mut files = files.clone();
        files.excludes.extend(edited_files(&files.dir).excludes);
        files.excludes.push("**/*.java".into());
        if set.resources_are_plain {
            unit.resources.push(Resources { files, prefix: String::new() });
        } else {
            inputs.push(BuildInput::Files(files));
        }
    }
    inputs.extend(set.resource_files.iter().filter(|file| !is_made(file)).cloned().map(BuildInput::File));
    // Copied, so that a clean or a build beside foretest cannot take them away.
    for (dir, staged) in made_by_gradle.iter().rev().zip(unit.staged.iter().cycle()) {
        for name in FileSet::all_of(dir).names()? {
            let copy = join(staged, &name);
            fs_err::create_dir_all(copy.parent().unwrap_or(staged))?;
            crate::remove(&copy)?;
            fs_err::copy(join(dir, &name), copy)?;
        }
    }
    Ok(())
}

fn direct_javac(message: JavacMessage, set: &SourceSet, folders: &Folders, is_module: bool) -> Result<Javac> {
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
