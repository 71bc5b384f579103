//! One Maven module: where its classes and resources come from, and what its capture depends on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foretest_core::Result;
use rustc_hash::FxHashMap;

use super::answer::{ModuleMessage, Parameters, ResourceFolder, SuiteMessage};
use super::compilations::Compilations;
use super::reactor::Relocation;
use crate::build_input::{BuildInput, edited_files};
use crate::file_set::{DEFAULT_EXCLUDES, FileSet};

use crate::model::Unit;
use crate::resources::Resources;
use crate::{BuildOptions, remove};
use foretest_java::{Jdk, Module};
use foretest_sys::relative_name;

/// The messages of one module. Arrays hold main code first, then test code.
#[derive(Default)]
pub(super) struct MavenModule {
    pub(super) module: ModuleMessage,
    pub(super) is_done: bool,
    /// The executions that should run tests.
    pub(super) planned_suites: Vec<String>,
    /// The paths in the parameters of the generators that start other programs, if there are any.
    pub(super) named_to_programs: Option<Vec<PathBuf>>,
    pub(super) generator_outputs: Vec<PathBuf>,
    pub(super) resources: Vec<(Parameters, Vec<ResourceFolder>)>,
    pub(super) compilations: [Compilations; 2],
    /// What the compilers wrote, if Maven ran them for another step's sake.
    pub(super) compiled: Vec<PathBuf>,
    pub(super) suites: Vec<SuiteMessage>,
}

impl MavenModule {
    /// Whether Maven went through all its steps, so that every suite is known.
    pub(super) fn is_described(&self) -> bool {
        let is_seen = |execution: &String| self.suites.iter().any(|suite| suite.execution == *execution);
        self.is_done && self.planned_suites.iter().all(is_seen)
    }

    pub(super) fn as_module(&self, options: &BuildOptions) -> Module {
        let module = &self.module;
        let is_edited = |dir: &PathBuf| {
            !dir.starts_with(&module.build_dir)
                && !dir.starts_with(&options.work_dir)
                && !module.dir.starts_with(dir)
        };
        let resources = self
            .resources
            .iter()
            .flat_map(|(_, folders)| folders)
            .map(|folder| module.dir.join(&folder.directory));
        Module {
            name: options.module_name(&module.dir),
            source_roots: self
                .all_sources()
                .map(|set| set.dir)
                .filter(is_edited)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            resource_roots: resources.filter(is_edited).collect(),
            build_dir: module.build_dir.clone(),
        }
    }

    fn all_sources(&self) -> impl Iterator<Item = FileSet> {
        self.compilations.iter().flat_map(Compilations::sources)
    }

    /// The units of the main or the test code.
    pub(super) fn units(
        &self,
        is_test: bool,
        jdk: &Jdk,
        relocation: &Relocation,
        options: &BuildOptions,
        inputs: &mut Vec<BuildInput>,
    ) -> Result<Vec<Unit>> {
        let staged = if is_test { &self.module.test_output } else { &self.module.main_output };
        let mut unit = Unit {
            module: options.module_name(&self.module.dir),
            is_test,
            output: relocation.path(staged),
            staged: staged.clone(),
            build_folders: self
                .module
                .usual_outputs
                .get(usize::from(is_test))
                .map(|dir| [dir.clone(), dir.clone()]),
            ..Unit::default()
        };
        for (parameters, folders) in &self.resources {
            if parameters.is_on("skip") || parameters.text("skip") == Some("true") {
                continue;
            }
            for folder in folders {
                unit.resources.extend(self.resource_set(parameters, folder, is_test, inputs));
            }
        }
        if self.module.built_by_maven[usize::from(is_test)].is_some() {
            return Ok(vec![Unit { is_built_by_tool: true, ..unit }]);
        }
        for file in self.compiled.iter().filter(|file| file.starts_with(staged)) {
            remove(file)?;
        }
        self.compilations[usize::from(is_test)].units(unit, jdk, relocation, inputs)
    }

    /// The files of a resource folder that foretest copies itself.
    fn resource_set(
        &self,
        parameters: &Parameters,
        folder: &ResourceFolder,
        is_test: bool,
        inputs: &mut Vec<BuildInput>,
    ) -> Option<Resources> {
        let module = &self.module;
        let target = parameters.path("outputDirectory")?.join(folder.target.as_deref().unwrap_or_default());
        let mut files = FileSet {
            dir: module.dir.join(&folder.directory),
            includes: folder.includes.clone(),
            excludes: folder.excludes.clone(),
        };
        if parameters.flag("addDefaultExcludes") != Some(false) {
            files.excludes.extend(DEFAULT_EXCLUDES.iter().map(|pattern| pattern.to_string()));
        }
        if files.dir.starts_with(&module.build_dir) {
            return None;
        }
        let is_within = |output: &Path| {
            target.starts_with(output) && !target.components().any(|part| part.as_os_str() == "..")
        };
        let has_own_marks = parameters.list("delimiters").iter().any(|mark| !mark.starts_with(['$', '@']));
        if !is_within(&module.main_output) && !is_within(&module.test_output)
            || folder.filtered && (has_own_marks || parameters.is_on("fileNameFiltering"))
        {
            inputs.push(BuildInput::Files(files));
            return None;
        }
        if folder.filtered {
            let filters = parameters.list("buildFilters").into_iter().chain(parameters.list("filters"));
            inputs.extend(filters.map(|filter| BuildInput::Data(module.dir.join(filter))));
            inputs.push(BuildInput::Filtered(files.clone()));
        }
        let output = if is_test { &module.test_output } else { &module.main_output };
        let prefix = relative_name(output, &target.components().collect::<PathBuf>());
        let prefix = if prefix.is_empty() { prefix } else { prefix + "/" };
        is_within(output).then_some(Resources { files, prefix })
    }

    pub(super) fn add_inputs(
        &self,
        reactor: &FxHashMap<PathBuf, Self>,
        options: &BuildOptions,
        inputs: &mut Vec<BuildInput>,
    ) {
        let module = &self.module;
        inputs.extend(module.poms.iter().cloned().map(BuildInput::File));
        inputs.extend(self.generator_outputs.iter().cloned().map(BuildInput::Presence));
        let generated = self.all_sources().filter(|set| set.dir.starts_with(&module.build_dir));
        inputs.extend(generated.map(|set| BuildInput::Generated(set.dir)));
        for is_test in [false, true] {
            if module.built_by_maven[usize::from(is_test)].is_some() {
                inputs.extend(
                    self.edited_folders(is_test).iter().map(|dir| BuildInput::Files(edited_files(dir))),
                );
            }
        }
        if module.reads_upstream {
            for upstream in module.upstream.iter().filter_map(|dir| reactor.get(dir)) {
                upstream.add_all_sources(options, inputs);
            }
        }
        for path in self.named_to_programs.iter().flatten() {
            inputs.extend(self.program_input(path, reactor, options));
        }
        // Another language's compiler may have folders of its own.
        if self.named_to_programs.is_some() || module.built_by_maven != [None, None] {
            let Module { source_roots, resource_roots, .. } = self.as_module(options);
            inputs.push(BuildInput::other_sources(&module.dir, &source_roots, &resource_roots));
        }
    }

    /// The folders of the main or the test code's sources and resources.
    fn edited_folders(&self, is_test: bool) -> Vec<PathBuf> {
        let module = &self.module;
        let mut dirs: Vec<PathBuf> =
            self.compilations[usize::from(is_test)].sources().into_iter().map(|set| set.dir).collect();
        for (parameters, folders) in &self.resources {
            if (parameters.path("outputDirectory").as_ref() == Some(&module.test_output)) == is_test {
                dirs.extend(folders.iter().map(|folder| module.dir.join(&folder.directory)));
            }
        }
        dirs.retain(|dir| !dir.starts_with(&module.build_dir) && !module.dir.starts_with(dir));
        dirs
    }

    /// The input for a path that is named to a program which foretest cannot observe.
    fn program_input(
        &self,
        path: &Path,
        reactor: &FxHashMap<PathBuf, Self>,
        options: &BuildOptions,
    ) -> Option<BuildInput> {
        let module = &self.module;
        if path.starts_with(&module.build_dir) && path != module.build_dir {
            return Some(BuildInput::Presence(path.into()));
        }
        let is_edited = path.starts_with(&options.root)
            && !path.starts_with(options.root.join(".git"))
            && !path.starts_with(&options.work_dir)
            && !module.dir.starts_with(path)
            && !reactor.values().any(|other| path.starts_with(&other.module.build_dir));
        // Schemas and grammars import their neighbours.
        let dir = path.parent().filter(|dir| path.is_file() && !module.dir.starts_with(dir)).unwrap_or(path);
        let input =
            if dir.is_dir() { BuildInput::Files(edited_files(dir)) } else { BuildInput::Data(path.into()) };
        is_edited.then_some(input)
    }

    fn add_all_sources(&self, options: &BuildOptions, inputs: &mut Vec<BuildInput>) {
        let src = self.module.dir.join("src");
        let Module { source_roots, resource_roots, .. } = self.as_module(options);
        let elsewhere = source_roots.iter().chain(&resource_roots).filter(|root| !root.starts_with(&src));
        inputs.extend(elsewhere.chain([&src]).map(|dir| BuildInput::Files(edited_files(dir))));
    }
}
