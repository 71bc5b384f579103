//! The build tool's answer, in a form that is the same for Maven and Gradle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Fingerprint, Fingerprinter, Result, SuiteKey};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::build_input::BuildInput;
use crate::compile::mirror;
use crate::file_set::{FileSet, join};
use crate::suite::Suite;
use crate::{BuildOptions, remove, text};
use foretest_java::{Jdk, Module};
use foretest_sys::FileHashes;

/// All that is needed to compile a project and launch its tests without its build tool.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct BuildModel {
    pub(crate) modules: Vec<Module>,
    /// Upstream ones first.
    pub(crate) units: Vec<Unit>,
    pub(crate) suites: Vec<Suite>,
    pub(crate) not_covered: Vec<SuiteKey>,
    /// What the answer depends on.
    pub(crate) inputs: Vec<BuildInput>,
    /// The user's settings files, whose values are kept out of the saved model.
    pub(crate) settings: Vec<PathBuf>,
    /// Folders that differ between machines, besides the project's own.
    pub(crate) local_folders: Vec<PathBuf>,
    pub(crate) notices: Vec<String>,
    /// The modules that the build tool could not get through.
    pub(crate) failures: Vec<Error>,
}

/// One class folder, and how to fill it: a module's main or test code.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub(crate) module: String,
    pub(crate) is_test: bool,
    pub(crate) output: PathBuf,
    /// None if there are no sources, or the build tool compiles them.
    pub(crate) javac: Option<Javac>,
    /// Copied straight from the sources.
    pub(crate) resources: Vec<Resources>,
    /// Folders of files that the build tool made. They beat resources of the same name.
    pub(crate) staged: Vec<PathBuf>,
    /// Where the build itself puts the classes, and the resources.
    pub(crate) build_folders: Option<[PathBuf; 2]>,
    /// The class path, if the build tool compiles it.
    #[serde(skip)]
    pub(crate) compiled_against: Vec<PathBuf>,
    /// The units that its compiler sees, as indexes.
    pub(crate) upstream: Vec<usize>,
}

/// A run of javac.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Javac {
    /// The `java` program of its JDK.
    pub(crate) java: PathBuf,
    pub(crate) jvm_args: Vec<String>,
    /// Without output folders and source files.
    pub(crate) options: Vec<String>,
    pub(crate) sources: Vec<FileSet>,
    /// Whether javac compiles a source that the patterns leave out, if another one needs it.
    pub(crate) uses_source_path: bool,
    /// The JDK, the options and the content of the jars that they name.
    pub(crate) fingerprint: Fingerprint,
}

/// Files that the build copies to a class folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Resources {
    pub(crate) files: FileSet,
    /// Where they go in the class folder: empty, or ending in `/`.
    pub(crate) prefix: String,
}

impl BuildModel {
    /// Works out what follows from the tool's answer, whichever tool it was.
    pub(crate) fn finish(&mut self, options: &BuildOptions, hashes: &FileHashes) -> Result<()> {
        let outputs: FxHashMap<_, _> =
            self.units.iter().enumerate().map(|(i, unit)| (unit.output.clone(), i)).collect();
        for (index, unit) in self.units.iter_mut().enumerate() {
            self.inputs.extend(unit.drop_plain_copies(hashes)?.into_iter().map(BuildInput::File));
            self.inputs
                .extend(unit.staged.iter().filter(|dir| dir.is_dir()).cloned().map(BuildInput::Presence));
            unit.upstream.extend(
                unit.compiled_against
                    .iter()
                    .filter_map(|path| outputs.get(path))
                    .filter(|&&upstream| upstream < index),
            );
            let Some(javac) = &mut unit.javac else { continue };
            let mut fingerprint = Fingerprinter::default();
            fingerprint.add(text(&javac.java)).add(Jdk::of(&javac.java)?.full_version);
            fingerprint.add(javac.options.join("\0")).add(javac.jvm_args.join("\0"));
            let path_options = javac.options.windows(2).filter(|pair| pair[0].ends_with("path"));
            let searched: FxHashSet<_> =
                path_options.flat_map(|pair| std::env::split_paths(&pair[1])).collect();
            for path in paths_in(&javac.options) {
                if let Some(&upstream) = outputs.get(&path) {
                    unit.upstream
                        .extend((upstream < index && !unit.upstream.contains(&upstream)).then_some(upstream));
                } else if path.is_file() || (searched.contains(&path) && !path.starts_with(&options.work_dir))
                {
                    let input = BuildInput::Generated(path);
                    fingerprint.add_number(input.fingerprint(hashes)?.0);
                    self.inputs.push(input);
                }
            }
            javac.fingerprint = fingerprint.finish();
            self.inputs.push(BuildInput::Generated(release_file(&javac.java)));
        }
        let read_by_tool =
            self.units.iter().filter(|unit| unit.javac.is_none()).flat_map(|unit| &unit.upstream);
        let sources = read_by_tool
            .filter_map(|&index| self.units[index].javac.as_ref())
            .flat_map(|javac| &javac.sources);
        let is_edited =
            |set: &&FileSet| !self.modules.iter().any(|module| set.dir.starts_with(&module.build_dir));
        self.inputs.extend(sources.filter(is_edited).cloned().map(BuildInput::Untouched));
        let mut logic = Fingerprinter::default();
        for input in self.inputs.iter().filter(|input| input.is_build_logic(&options.root)) {
            logic.add_number(input.fingerprint(hashes)?.0);
        }
        for suite in &mut self.suites {
            suite.build_logic = logic.finish();
            suite.finish(&self.units, &outputs, &self.local_folders, options, hashes)?;
            let launch = &suite.launch;
            let settings = launch
                .jvm_args
                .iter()
                .chain(launch.system_properties.values())
                .chain(launch.environment.values());
            let own = text(&options.output_dir());
            for setting in settings.filter(|setting| !setting.contains(&own)) {
                suite
                    .scanned
                    .iter()
                    .take(1)
                    .try_for_each(|tests| mirror::look_for_mention(setting.as_bytes(), &tests.dir))?;
            }
            self.inputs.extend(launch.jars.iter().map(|jar| BuildInput::Generated(jar.path.clone())));
            self.inputs.push(BuildInput::Generated(release_file(&launch.java)));
            // Such as an agent that the build copied to its own folder, and that a clean removes.
            self.inputs.extend(
                paths_in(&launch.jvm_args)
                    .filter(|path| is_jar(path) && path.is_file())
                    .map(BuildInput::Generated),
            );
        }
        let mut seen = FxHashSet::default();
        self.inputs.retain(|input| seen.insert(input.clone()));
        Ok(())
    }

    /// The files and folders whose change means asking again, leaving out those that tools make.
    pub(crate) fn build_files(&self, options: &BuildOptions) -> Vec<PathBuf> {
        let edited = self.inputs.iter().filter_map(BuildInput::edited_path);
        edited
            .filter(|path| !path.starts_with(&options.work_dir) && path.exists())
            .map(Path::to_owned)
            .collect()
    }
}

impl Unit {
    /// Each resource's name in the class folder, and its source.
    pub(crate) fn resource_sources(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut sources = BTreeMap::new();
        for Resources { files, prefix } in &self.resources {
            sources.extend(
                files.names()?.into_iter().map(|name| (format!("{prefix}{name}"), join(&files.dir, &name))),
            );
        }
        Ok(sources)
    }

    /// Leaves in the staged folders only what foretest cannot make itself.
    /// Returns the resources that the build changed on the way.
    fn drop_plain_copies(&self, hashes: &FileHashes) -> Result<Vec<PathBuf>> {
        let mut changed = Vec::new();
        for (name, source) in self.resource_sources()? {
            for copy in self.staged.iter().map(|dir| join(dir, &name)).filter(|copy| copy.is_file()) {
                if hashes.hash(&copy)? == hashes.hash(&source)? {
                    remove(&copy)?;
                } else {
                    changed.push(source.clone());
                }
            }
        }
        Ok(changed)
    }
}

/// The absolute paths in options such as `-cp a:b`, `--patch-module m=a:b` and `-javaagent:a=x`.
fn paths_in(options: &[String]) -> impl Iterator<Item = PathBuf> {
    let values = options.iter().map(|option| option.strip_prefix("-javaagent:").unwrap_or(option));
    let lists = values.flat_map(|value| {
        std::iter::once(value).chain(value.split_once('=').into_iter().flat_map(<[&str; 2]>::from))
    });
    lists.flat_map(std::env::split_paths).filter(|path| path.is_absolute())
}

fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jar")
}

/// It changes when a JDK is upgraded in place.
fn release_file(java: &Path) -> PathBuf {
    java.ancestors().nth(2).unwrap_or(java).join("release")
}

impl Javac {
    /// The folders in which javac may find more sources than it was given.
    pub(crate) fn narrowed_sources(&self) -> impl Iterator<Item = &FileSet> {
        let is_narrowed = |set: &FileSet| {
            !set.excludes.is_empty() || set.includes.iter().any(|pattern| pattern != "**/*.java")
        };
        self.sources.iter().filter(move |set| self.uses_source_path && is_narrowed(set))
    }

    /// From a build's whole command line. foretest supplies the output folders and the source path.
    pub(crate) fn new(jdk: &Jdk, args: Vec<String>, sources: Vec<FileSet>) -> Self {
        let mut javac = Self { java: jdk.tool("java"), sources, uses_source_path: true, ..Self::default() };
        let mut args = args.into_iter();
        while let Some(arg) = args.next() {
            if ["-d", "-s", "-h", "-sourcepath", "--source-path"].contains(&arg.as_str()) {
                args.next();
            } else if let Some(jvm_arg) = arg.strip_prefix("-J") {
                javac.jvm_args.push(jvm_arg.into());
            } else if !arg.is_empty() || javac.options.last().is_some_and(|last| last.ends_with("path")) {
                javac.options.push(arg);
            }
        }
        javac
    }
}
