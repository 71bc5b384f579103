//! From the extension's messages to a [`BuildModel`].

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Result, SuiteKey};
use foretest_java::Jdk;
use rustc_hash::FxHashMap;

use super::answer::{Message, Parameters, Session};
use super::compilations::Execution;
use super::module::MavenModule;
use super::{failure, inputs, surefire};
use crate::build_input::BuildInput;
use crate::file_set::FileSet;
use crate::javac::provides_processor;
use crate::model::BuildModel;
use crate::observer::Step;
use crate::tool_steps::ToolStep;
use crate::{BuildOptions, text};

/// Turns the paths that Maven used during the capture into those that tests use.
#[derive(Default)]
pub(super) struct Relocation {
    staging: String,
    output: String,
    aliases: BTreeMap<String, String>,
    /// Where the classes are when Maven runs the tests itself.
    pub(super) copies: Vec<PathBuf>,
}

impl Relocation {
    pub(super) fn text(&self, value: &str) -> String {
        let value = self.aliases.iter().fold(value.to_owned(), |value, (jar, dir)| value.replace(jar, dir));
        value.replace(&self.staging, &self.output)
    }

    pub(super) fn path(&self, path: &Path) -> PathBuf {
        self.text(&text(path)).into()
    }
}

pub(super) fn assemble(messages: Vec<Message>, options: &BuildOptions) -> Result<BuildModel> {
    let mut model = BuildModel { may_ask_daemon: true, ..BuildModel::default() };
    let reactor = Reactor::read(messages, options, &mut model);
    if reactor.order.is_empty() {
        return Ok(model);
    }
    let jdk = Jdk::of(&reactor.session.java_home.join("bin").join(format!("java{EXE_SUFFIX}")))?;
    let has_failed = !model.failures.is_empty();
    for module in reactor.order.iter().map(|dir| &reactor.modules[dir]) {
        model.modules.push(module.as_module(options));
        let of_earlier_modules = model.inputs.len();
        module.add_inputs(&reactor.modules, options, &mut model.inputs);
        if module.is_done {
            reactor.add_units(module, &jdk, options, &mut model)?;
            reactor.add_suites(module, &jdk, options, &mut model)?;
        }
        model.tool_steps.extend(reactor.step_of(module, &model.inputs[of_earlier_modules..]));
        // Maven skips the modules that depend on one that failed.
        if !module.is_described() && (module.is_done || !has_failed) {
            model.failures.push(not_described(module, options));
        }
    }
    inputs::add_session(&reactor.session, &reactor.steps, &jdk, options, &mut model)?;
    Ok(model)
}

/// The messages, sorted by what they are about.
#[derive(Default)]
struct Reactor {
    session: Session,
    relocation: Relocation,
    modules: FxHashMap<PathBuf, MavenModule>,
    /// The modules' folders, upstream ones first.
    order: Vec<PathBuf>,
    steps: Vec<Step>,
}

impl Reactor {
    /// What concerns no one module's units or suites goes straight into the model.
    fn read(messages: Vec<Message>, options: &BuildOptions, model: &mut BuildModel) -> Self {
        let mut reactor = Self::default();
        reactor.relocation.staging = text(&options.staging_dir());
        reactor.relocation.output = text(&options.output_dir());
        for message in messages {
            reactor.take(message, options, model);
        }
        reactor
    }

    fn take(&mut self, message: Message, options: &BuildOptions, model: &mut BuildModel) {
        match message {
            Message::Session(session) => self.session = session,
            Message::Step(step) => self.steps.push(step),
            Message::Expiry { at } => model.inputs.push(BuildInput::Expiry(at)),
            Message::Module(module) => {
                self.relocation.copies.extend(module.usual_outputs.iter().cloned());
                self.order.push(module.dir.clone());
                self.modules.insert(module.dir.clone(), MavenModule { module, ..MavenModule::default() });
            }
            Message::Aliases { paths } => {
                let new = paths.keys().filter(|jar| !self.relocation.aliases.contains_key(*jar));
                self.relocation.copies.extend(new.map(PathBuf::from));
                self.relocation.aliases.extend(paths);
            }
            Message::Planned { dir, covered, uncovered } => {
                let key = |execution| SuiteKey { module: options.module_name(&dir), execution };
                model.not_covered.extend(uncovered.into_iter().map(key));
                self.module(dir).planned_suites = covered;
            }
            Message::Generator { dir, named, starts_programs, outputs } => {
                // Only an observer can tell what a generator reads and writes.
                model.may_ask_daemon = false;
                let module = self.module(dir);
                module.generator_outputs.extend(outputs);
                if starts_programs {
                    module.named_to_programs.get_or_insert_default().extend(named);
                }
            }
            Message::Resources { dir, parameters, folders } => {
                self.module(dir).resources.push((parameters, folders))
            }
            Message::Sources { dir, is_test, parameters } => {
                let execution =
                    Execution { sources: source_sets(&parameters, is_test, options), javac: None };
                self.module(dir).compilations[usize::from(is_test)].executions.push(execution);
            }
            Message::Javac(javac) => {
                let compilations =
                    &mut self.module(javac.dir.clone()).compilations[usize::from(javac.is_test)];
                if let Some(execution) = compilations.executions.last_mut() {
                    execution.javac = Some(javac);
                }
            }
            Message::Kotlinc(kotlinc) => {
                let compilations =
                    &mut self.module(kotlinc.dir.clone()).compilations[usize::from(kotlinc.is_test)];
                compilations.kotlinc = Some(kotlinc);
            }
            Message::Kapt { dir, step, names_processors, class_path } => {
                if names_processors || class_path.iter().any(|entry| provides_processor(entry)) {
                    self.module(dir).module.built_by_maven = [Some(step.clone()), Some(step)];
                }
            }
            Message::Compiled { dir, files } => self.module(dir).compiled.extend(files),
            Message::Suite(suite) => self.module(suite.dir.clone()).suites.push(*suite),
            Message::Done { dir } => self.module(dir).is_done = true,
            Message::Failed { dir, message } => {
                let module = crate::describe_module(&options.module_name(&dir));
                model
                    .failures
                    .push(failure(&format!("Maven cannot build {module}"), &options.shorten(&message)));
            }
            Message::Hello {} | Message::Reports { .. } | Message::Fetched { .. } => {}
        }
    }

    fn module(&mut self, dir: PathBuf) -> &mut MavenModule {
        self.modules.entry(dir).or_default()
    }

    fn add_units(
        &self,
        module: &MavenModule,
        jdk: &Jdk,
        options: &BuildOptions,
        model: &mut BuildModel,
    ) -> Result<()> {
        for (is_test, code) in [(false, "main"), (true, "test")] {
            for mut unit in module.units(is_test, jdk, &self.relocation, options, &mut model.inputs)? {
                if let Some(step) = &module.module.built_by_maven[usize::from(is_test)] {
                    unit.compiled_against = self.class_folders_seen_by(module, is_test);
                    let module = crate::describe_module(&unit.module);
                    model.compiled_by_tool.push(format!("the {code} sources of {module}, because of {step}"));
                }
                model.units.push(unit);
            }
        }
        Ok(())
    }

    /// All that Maven does in a module counts as one step.
    fn step_of(&self, module: &MavenModule, inputs: &[BuildInput]) -> Option<ToolStep> {
        let inputs = Vec::from_iter(inputs.iter().filter(|input| input.is_edit()).cloned());
        if inputs.is_empty() {
            return None;
        }
        let dir = &module.module.dir;
        let later = self
            .modules
            .values()
            .map(|other| &other.module)
            .filter(|other| other.dir == *dir || other.upstream.contains(dir));
        let outputs = later.flat_map(|other| [&other.main_output, &other.test_output]);
        let class_folders = outputs.map(|output| self.relocation.path(output)).collect();
        Some(ToolStep { inputs, class_folders, suites: Vec::new() })
    }

    fn class_folders_seen_by(&self, module: &MavenModule, is_test: bool) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for upstream in module.module.upstream.iter().filter_map(|dir| self.modules.get(dir)) {
            folders.push(self.relocation.path(&upstream.module.main_output));
            if is_test {
                folders.push(self.relocation.path(&upstream.module.test_output));
            }
        }
        folders.push(self.relocation.path(&module.module.main_output));
        folders
    }

    fn add_suites(
        &self,
        module: &MavenModule,
        jdk: &Jdk,
        options: &BuildOptions,
        model: &mut BuildModel,
    ) -> Result<()> {
        let context = surefire::Context {
            module: &module.module,
            session: &self.session,
            jdk,
            relocation: &self.relocation,
            options,
        };
        module.suites.iter().try_for_each(|suite| surefire::add_suite(suite, &context, model))
    }
}

fn not_described(module: &MavenModule, options: &BuildOptions) -> Error {
    let module = crate::describe_module(&options.module_name(&module.module.dir));
    Error::build(format!("Maven passed over the steps of {module}, so foretest cannot learn about its tests"))
        .with_hint("if an extension caches or skips modules, turn it off with build_args in pipeline.toml")
}

fn source_sets(parameters: &Parameters, is_test: bool, options: &BuildOptions) -> Vec<FileSet> {
    let [skip, includes, excludes] =
        if is_test { ["skip", "testIncludes", "testExcludes"] } else { ["skipMain", "includes", "excludes"] };
    let mut includes = parameters.list(includes);
    if includes.is_empty() {
        includes.push("**/*.java".into());
    }
    let roots = parameters.list("compileSourceRoots").into_iter().map(PathBuf::from);
    let roots = roots.filter(|root| !parameters.is_on(skip) && !root.starts_with(&options.work_dir));
    let annotations =
        parameters.path(if is_test { "generatedTestSourcesDirectory" } else { "generatedSourcesDirectory" });
    let roots = roots.filter(|root| Some(root) != annotations.as_ref());
    roots
        .map(|dir| FileSet { dir, includes: includes.clone(), excludes: parameters.list(excludes) })
        .collect()
}
