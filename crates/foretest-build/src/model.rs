//! The build tool's answer, in a form that is the same for Maven and Gradle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foretest_core::{Error, Fingerprint, Fingerprinter, Result, SuiteKey};
use foretest_java::Module;
use foretest_sys::FileHashes;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::BuildOptions;
use crate::build_input::BuildInput;
use crate::file_set::{FileSet, join};
use crate::javac::{self, Javac, PROCESSOR_SERVICE, paths_in};
use crate::kotlinc::Kotlinc;
use crate::observer::Places;
use crate::resources::{self, Resources};
use crate::suite::Suite;
use crate::tool_steps::{IndexedStep, ToolStep};

/// They give the build tool's JVM more arguments, and so its plugins more properties.
const JVM_OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// The place of each unit in the model, by its class folder.
pub(crate) type UnitsByOutput = FxHashMap<PathBuf, usize>;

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
    /// Those of them that only an observer could see. A daemon has none, so its answer keeps the last ones.
    pub(crate) observed: Vec<BuildInput>,
    /// The steps behind those of them that are sources, where it is known what follows each.
    #[serde(skip)]
    pub(crate) tool_steps: Vec<ToolStep>,
    /// The same, once the model is finished.
    pub(crate) indexed_steps: Vec<IndexedStep>,
    /// Whether the tool's daemon can answer after an edit, since `observed` is complete.
    pub(crate) may_ask_daemon: bool,
    /// For each folder that the tool has to compile, the words that say which and why.
    #[serde(skip)]
    pub(crate) compiled_by_tool: Vec<String>,
    /// The user's settings files, whose values are kept out of the saved model.
    pub(crate) settings: Vec<PathBuf>,
    /// Folders that differ between machines, besides the project's own.
    pub(crate) local_folders: Vec<PathBuf>,
    /// The arguments of the build tool's own JVM, in which it runs annotation processors.
    #[serde(skip)]
    pub(crate) tool_jvm_args: Vec<String>,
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
    pub(crate) kotlinc: Option<Kotlinc>,
    /// Whether the build tool compiles it.
    pub(crate) is_built_by_tool: bool,
    /// Where its classes belong, if it is one of several compilations that fill a folder.
    pub(crate) merge: Option<Merge>,
    /// The folders of the units that are merged into this one.
    pub(crate) merged_from: Vec<PathBuf>,
    /// Copied straight from the sources.
    pub(crate) resources: Vec<Resources>,
    /// The folder of the files that the build tool made. They beat resources of the same name.
    pub(crate) staged: PathBuf,
    /// Where the build itself puts the classes, and the resources.
    pub(crate) build_folders: Option<[PathBuf; 2]>,
    /// The class path, if the build tool compiles it.
    #[serde(skip)]
    pub(crate) compiled_against: Vec<PathBuf>,
    /// The units that its compiler sees, as indexes.
    pub(crate) upstream: Vec<usize>,
}

/// A place in another unit's class folder.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Merge {
    pub(crate) folder: PathBuf,
    /// Empty, or ending in `/`.
    pub(crate) prefix: String,
}

impl BuildModel {
    /// The folders whose files the model follows without being told by the observer.
    pub(crate) fn places(&self, options: &BuildOptions) -> Result<Places> {
        let mut places = Places::of(options)?;
        for module in &self.modules {
            places.ignored.push(module.build_dir.clone());
            places.sources.extend(module.source_roots.iter().chain(&module.resource_roots).cloned());
        }
        Ok(places)
    }

    /// Works out what follows from the tool's answer, whichever tool it was.
    pub(crate) fn finish(&mut self, options: &BuildOptions, hashes: &FileHashes) -> Result<()> {
        let outputs: UnitsByOutput =
            self.units.iter().enumerate().map(|(i, unit)| (unit.output.clone(), i)).collect();
        self.prepare_for_processors();
        self.inputs.extend(self.observed.iter().cloned());
        self.connect_units();
        for unit in &mut self.units {
            self.inputs.extend(resources::take_over(unit, hashes)?);
            if unit.staged.is_dir() {
                self.inputs.push(BuildInput::Presence(unit.staged.clone()));
            }
            if let Some(kotlinc) = &mut unit.kotlinc {
                self.inputs.extend(kotlinc.finish(&outputs, hashes)?);
            }
            if let Some(javac) = &mut unit.javac {
                self.inputs.extend(javac.finish(&outputs, options, hashes)?);
            }
        }
        self.add_sources_seen_by_tool();
        let build_logic = self.build_logic(options, hashes)?;
        for suite in &mut self.suites {
            suite.build_logic = build_logic;
            suite.finish(&self.units, &outputs, &self.local_folders, options, hashes)?;
            suite.look_for_build_folders(options)?;
            self.inputs.extend(suite.inputs());
        }
        self.inputs.extend(JVM_OPTION_VARIABLES.map(|name| BuildInput::Environment(name.into())));
        let mut seen = FxHashSet::default();
        self.inputs.retain(|input| seen.insert(input.clone()));
        self.index_tool_steps();
        Ok(())
    }

    fn connect_units(&mut self) {
        let mut fillers: FxHashMap<PathBuf, Vec<usize>> = FxHashMap::default();
        for (index, unit) in self.units.iter().enumerate() {
            fillers.entry(unit.class_folder().to_owned()).or_default().push(index);
        }
        let outputs: Vec<PathBuf> = self.units.iter().map(|unit| unit.output.clone()).collect();
        for (index, unit) in self.units.iter_mut().enumerate() {
            let of = |folder: &PathBuf| fillers.get(folder).into_iter().flatten().copied();
            let upstream: BTreeSet<usize> =
                unit.folders_seen().iter().flat_map(of).filter(|&other| other < index).collect();
            unit.upstream = upstream.into_iter().collect();
            // Gradle ends its tasks in another order each time, which must not count as a change.
            unit.upstream.sort_by_key(|&other| &outputs[other]);
            unit.merged_from = of(&unit.output)
                .filter(|&other| other != index)
                .map(|other| outputs[other].clone())
                .collect();
        }
    }

    /// If one unit has processors, all get a compiler that is fit for them, so that one JVM still serves all.
    fn prepare_for_processors(&mut self) {
        let resources = self.units.iter().filter(|unit| !unit.is_test).flat_map(|unit| &unit.resources);
        let own_processors: Vec<PathBuf> =
            resources.map(|set| join(&set.files.dir, PROCESSOR_SERVICE)).collect();
        let has_processors = own_processors.iter().any(|file| file.is_file())
            || javac::any_runs_processors(self.units.iter().filter_map(|unit| unit.javac.as_ref()));
        if !has_processors {
            self.inputs.extend(own_processors.into_iter().map(BuildInput::Presence));
            return;
        }
        for javac in self.units.iter_mut().filter_map(|unit| unit.javac.as_mut()) {
            javac.expect_processors(&self.tool_jvm_args);
        }
    }

    fn add_sources_seen_by_tool(&mut self) {
        let upstream = self.units.iter().filter(|unit| unit.is_built_by_tool).flat_map(|unit| &unit.upstream);
        let sources = upstream.flat_map(|&index| self.units[index].sources());
        let is_edited =
            |set: &&FileSet| !self.modules.iter().any(|module| set.dir.starts_with(&module.build_dir));
        self.inputs.extend(sources.filter(is_edited).cloned().map(BuildInput::Untouched));
    }

    /// The same wherever the project lies, and in whatever order its files were read.
    fn build_logic(&self, options: &BuildOptions, hashes: &FileHashes) -> Result<Fingerprint> {
        let logic = self.inputs.iter().filter(|input| input.is_build_logic(&options.root));
        let contents: BTreeSet<u64> =
            logic.map(|input| Ok(input.fingerprint(hashes)?.0)).collect::<Result<_>>()?;
        let mut all = Fingerprinter::default();
        for content in contents {
            all.add_number(content);
        }
        Ok(all.finish())
    }
}

impl Unit {
    pub(crate) fn is_observed(&self) -> bool {
        self.javac.as_ref().is_some_and(|javac| javac.is_observed)
    }

    /// Each resource's name in the class folder, and its source.
    pub(crate) fn resource_sources(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut sources = BTreeMap::new();
        for set in &self.resources {
            sources.extend(set.sources()?);
        }
        Ok(sources)
    }

    /// The folder that tests and other units find its classes in.
    pub(crate) fn class_folder(&self) -> &Path {
        self.merge.as_ref().map_or(&self.output, |merge| &merge.folder)
    }

    /// The sources that foretest compiles for it.
    pub(crate) fn sources(&self) -> &[FileSet] {
        let of_kotlinc = || self.kotlinc.as_ref().map_or(&[][..], |kotlinc| &kotlinc.sources);
        self.javac.as_ref().map_or_else(of_kotlinc, |javac| &javac.sources)
    }

    /// Another compilation into this unit's folder, which works in a folder of its own with this `name`.
    pub(crate) fn merged_part(&self, name: &str, prefix: String) -> Self {
        let own_name = self.output.file_name().unwrap_or_default().to_string_lossy();
        let output = self.output.with_file_name(format!("{own_name}-{name}"));
        Self {
            module: self.module.clone(),
            is_test: self.is_test,
            staged: output.with_extension("staged"),
            output,
            merge: Some(Merge { folder: self.output.clone(), prefix }),
            ..Self::default()
        }
    }

    fn folders_seen(&self) -> Vec<PathBuf> {
        let mut seen = self.compiled_against.clone();
        seen.push(self.class_folder().to_owned());
        seen.extend(self.javac.iter().flat_map(|javac| paths_in(&javac.options)));
        seen.extend(self.kotlinc.iter().flat_map(|kotlinc| &kotlinc.class_path).cloned());
        seen
    }
}
