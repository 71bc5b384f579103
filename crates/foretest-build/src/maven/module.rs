//! One Maven module: where its classes and resources come from, and what its capture depends on.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use foretest_core::Result;
use rustc_hash::FxHashMap;

use super::answer::{ModuleMessage, Parameters, ResourceFolder, SuiteMessage};
use super::reactor::Relocation;
use crate::build_input::{BuildInput, edited_files};
use crate::file_set::{DEFAULT_EXCLUDES, FileSet};
use crate::model::{Javac, Resources, Unit};
use crate::{BuildOptions, remove, text};
use foretest_java::{Jdk, Module};
use foretest_sys::relative_name;

/// The messages of one module. Arrays hold main code first, then test code.
#[derive(Default)]
pub(super) struct MavenModule {
    pub(super) module: ModuleMessage,
    pub(super) is_done: bool,
    /// The executions that should run tests.
    pub(super) planned_suites: Vec<String>,
    pub(super) generator_inputs: Option<Vec<PathBuf>>,
    pub(super) resources: Vec<(Parameters, Vec<ResourceFolder>)>,
    pub(super) sources: [Vec<FileSet>; 2],
    pub(super) javac: [Option<(Vec<String>, Option<PathBuf>)>; 2],
    /// What javac wrote, if Maven ran it for another step's sake.
    pub(super) compiled: Vec<PathBuf>,
    pub(super) suites: Vec<SuiteMessage>,
}

impl MavenModule {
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
                .sources
                .iter()
                .flatten()
                .map(|set| set.dir.clone())
                .filter(is_edited)
                .collect(),
            resource_roots: resources.filter(is_edited).collect(),
            build_dir: module.build_dir.clone(),
        }
    }

    pub(super) fn unit(
        &self,
        is_test: bool,
        jdk: &Jdk,
        relocation: &Relocation,
        options: &BuildOptions,
        inputs: &mut Vec<BuildInput>,
    ) -> Result<Unit> {
        let staged = if is_test { &self.module.test_output } else { &self.module.main_output };
        let mut unit = Unit {
            module: options.module_name(&self.module.dir),
            is_test,
            output: relocation.path(staged),
            staged: vec![staged.clone()],
            build_folders: self
                .module
                .usual_outputs
                .get(usize::from(is_test))
                .map(|dir| [dir.clone(), dir.clone()]),
            ..Unit::default()
        };
        for (parameters, folders) in &self.resources {
            for folder in folders
                .iter()
                .filter(|_| !parameters.is_on("skip") && parameters.text("skip") != Some("true"))
            {
                unit.resources.extend(self.resource_set(parameters, folder, is_test, inputs));
            }
        }
        let sources = &self.sources[usize::from(is_test)];
        match &self.javac[usize::from(is_test)] {
            Some((args, program)) if self.module.built_by_maven[usize::from(is_test)].is_none() => {
                let toolchain = program
                    .as_ref()
                    .filter(|path| path.is_absolute())
                    .map(|javac| Jdk::of(&javac.with_file_name(format!("java{EXE_SUFFIX}"))));
                let args = args.iter().map(|arg| relocation.text(arg)).collect();
                unit.javac =
                    Some(Javac::new(toolchain.transpose()?.as_ref().unwrap_or(jdk), args, sources.clone()));
                self.compiled
                    .iter()
                    .filter(|file| file.starts_with(staged))
                    .try_for_each(|file| remove(file))?;
                let descriptors =
                    sources.iter().map(|set| BuildInput::File(set.dir.join("module-info.java")));
                inputs.extend(descriptors);
            }
            // With no sources there were no options to see, so the first source means asking again.
            _ => inputs.extend(
                sources
                    .iter()
                    .filter(|set| !set.dir.starts_with(&self.module.build_dir))
                    .cloned()
                    .map(BuildInput::Files),
            ),
        }
        Ok(unit)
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
            inputs.extend(filters.map(|filter| BuildInput::File(module.dir.join(filter))));
            inputs.push(BuildInput::Filtered(files.clone()));
        }
        let output = if is_test { &module.test_output } else { &module.main_output };
        let prefix = relative_name(output, &target.components().collect::<PathBuf>());
        is_within(output)
            .then(|| Resources { files, prefix: if prefix.is_empty() { prefix } else { prefix + "/" } })
    }

    pub(super) fn watch(
        &self,
        drafts: &FxHashMap<PathBuf, Self>,
        options: &BuildOptions,
        inputs: &mut Vec<BuildInput>,
    ) {
        let module = &self.module;
        inputs.extend(module.poms.iter().cloned().map(BuildInput::File));
        for path in &module.probed {
            let path = path
                .replace("${project.basedir}", &text(&module.dir))
                .replace("${basedir}", &text(&module.dir));
            inputs.push(BuildInput::Presence(module.dir.join(path)));
        }
        let generated = self.sources.iter().flatten().filter(|set| set.dir.starts_with(&module.build_dir));
        inputs.extend(generated.map(|set| BuildInput::Generated(set.dir.clone())));
        for (code, _) in module.built_by_maven.iter().enumerate().filter(|(_, step)| step.is_some()) {
            let roots = self.sources[code].iter().map(|set| set.dir.clone());
            let resources = self.resources.iter().filter(|(parameters, _)| {
                (parameters.path("outputDirectory").as_ref() == Some(&module.test_output)) == (code == 1)
            });
            let resources =
                resources.flat_map(|(_, folders)| folders).map(|folder| module.dir.join(&folder.directory));
            let edited = roots
                .chain(resources)
                .filter(|dir| !dir.starts_with(&module.build_dir) && !module.dir.starts_with(dir));
            inputs.extend(edited.map(|dir| BuildInput::Files(edited_files(&dir))));
        }
        for upstream in
            module.upstream.iter().filter(|_| module.reads_upstream).filter_map(|dir| drafts.get(dir))
        {
            upstream.watch_everything(options, inputs);
        }
        if self.generator_inputs.is_none() && module.built_by_maven == [None, None] {
            return;
        }
        let named = self.generator_inputs.as_deref().unwrap_or_default();
        let is_made = |path: &Path| {
            drafts.values().any(|draft| path.starts_with(&draft.module.build_dir))
                || path.starts_with(&options.work_dir)
        };
        for path in named
            .iter()
            .filter(|path| path.starts_with(&options.root) && !path.starts_with(options.root.join(".git")))
        {
            // Schemas and grammars import their neighbours.
            let dir =
                path.parent().filter(|dir| path.is_file() && !module.dir.starts_with(dir)).unwrap_or(path);
            if path.starts_with(&module.build_dir) && *path != module.build_dir {
                inputs.push(BuildInput::Presence(path.clone()));
            } else if !is_made(path) && !module.dir.starts_with(path) {
                inputs.push(if dir.is_dir() {
                    BuildInput::Files(edited_files(dir))
                } else {
                    BuildInput::File(path.clone())
                });
            }
        }
        let Module { source_roots, resource_roots, .. } = self.as_module(options);
        inputs.push(BuildInput::other_sources(&module.dir, &source_roots, &resource_roots));
    }

    fn watch_everything(&self, options: &BuildOptions, inputs: &mut Vec<BuildInput>) {
        let src = self.module.dir.join("src");
        let Module { source_roots, resource_roots, .. } = self.as_module(options);
        let elsewhere = source_roots.iter().chain(&resource_roots).filter(|root| !root.starts_with(&src));
        inputs.extend(elsewhere.chain([&src]).map(|dir| BuildInput::Files(edited_files(dir))));
    }
}
