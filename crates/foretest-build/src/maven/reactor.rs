//! From the extension's messages to a [`BuildModel`].

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use foretest_core::{Result, SuiteKey};
use rustc_hash::FxHashMap;

use super::answer::{Message, Parameters, Session};
use super::module::MavenModule;
use super::{failure, surefire};
use crate::build_input::{BuildInput, named_variables};
use crate::file_set::FileSet;
use crate::model::BuildModel;
use crate::{BuildOptions, text};
use foretest_java::Jdk;

/// Turns the paths that Maven used during the capture into those that tests use.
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
    let mut model = BuildModel::default();
    let mut session = Session::default();
    let mut relocation = Relocation {
        staging: text(&options.staging_dir()),
        output: text(&options.output_dir()),
        aliases: BTreeMap::new(),
        copies: Vec::new(),
    };
    let mut drafts: FxHashMap<PathBuf, MavenModule> = FxHashMap::default();
    let mut order = Vec::new();
    for message in messages {
        match message {
            Message::Session(found) => session = found,
            Message::Module(module) => {
                relocation.copies.extend(module.usual_outputs.iter().cloned());
                order.push(module.dir.clone());
                drafts.insert(module.dir.clone(), MavenModule { module, ..MavenModule::default() });
            }
            Message::Aliases { paths } => {
                let new = paths.keys().filter(|jar| !relocation.aliases.contains_key(*jar));
                relocation.copies.extend(new.map(PathBuf::from));
                relocation.aliases.extend(paths);
            }
            Message::Planned { dir, covered, uncovered } => {
                let key = |execution| SuiteKey { module: options.module_name(&dir), execution };
                model.not_covered.extend(uncovered.into_iter().map(key));
                drafts.entry(dir).or_default().planned_suites = covered;
            }
            Message::Generator { dir, reads } => {
                drafts.entry(dir).or_default().generator_inputs.get_or_insert_default().extend(reads)
            }
            Message::Resources { dir, parameters, folders } => {
                drafts.entry(dir).or_default().resources.push((parameters, folders))
            }
            Message::Sources { dir, is_test, parameters } => {
                drafts.entry(dir).or_default().sources[usize::from(is_test)].extend(source_sets(
                    &parameters,
                    is_test,
                    options,
                ));
            }
            Message::Javac { dir, is_test, args, program } => {
                drafts.entry(dir).or_default().javac[usize::from(is_test)] = Some((args, program))
            }
            Message::Compiled { dir, files } => drafts.entry(dir).or_default().compiled.extend(files),
            Message::Suite(suite) => drafts.entry(suite.dir.clone()).or_default().suites.push(*suite),
            Message::Done { dir } => drafts.entry(dir).or_default().is_done = true,
            Message::Failed { dir, message } => {
                let message = options.shorten(&message);
                model.failures.push(failure(
                    &format!("Maven cannot build {}", options.describe_module(&options.module_name(&dir))),
                    &message,
                ));
            }
            _ => {}
        }
    }
    if order.is_empty() {
        return Ok(model);
    }
    let jdk = Jdk::of(&session.java_home.join("bin").join(format!("java{EXE_SUFFIX}")))?;
    for draft in order.iter().map(|dir| &drafts[dir]) {
        model.modules.push(draft.as_module(options));
        draft.watch(&drafts, options, &mut model.inputs);
        if !draft.is_done {
            continue;
        }
        for is_test in [false, true] {
            let mut unit = draft.unit(is_test, &jdk, &relocation, options, &mut model.inputs)?;
            if draft.module.built_by_maven[usize::from(is_test)].is_some() {
                let upstream = draft.module.upstream.iter().filter_map(|dir| drafts.get(dir));
                let outputs = upstream.flat_map(|other| {
                    [&other.module.main_output, &other.module.test_output]
                        .into_iter()
                        .take(1 + usize::from(is_test))
                });
                unit.compiled_against =
                    outputs.chain([&draft.module.main_output]).map(|path| relocation.path(path)).collect();
            }
            model.units.push(unit);
        }
        for message in &draft.suites {
            let context = surefire::Context {
                module: &draft.module,
                session: &session,
                jdk: &jdk,
                relocation: &relocation,
                options,
            };
            surefire::add_suite(message, &context, &mut model)?;
        }
        for (code, step) in ["main", "test"].iter().zip(&draft.module.built_by_maven) {
            let module = options.describe_module(&options.module_name(&draft.module.dir));
            let notice = |step| {
                format!("Maven compiles the {code} sources of {module} after each edit, because of {step}")
            };
            model.notices.extend(step.as_ref().map(notice));
        }
    }
    watch_session(session, options, &mut model)?;
    Ok(model)
}

fn watch_session(session: Session, options: &BuildOptions, model: &mut BuildModel) -> Result<()> {
    let dot_mvn = FileSet {
        excludes: vec!["**/*.jar".into(), "**/*.class".into(), ".*/**".into()],
        ..FileSet::all_of(options.root.join(".mvn"))
    };
    model.inputs.extend(session.settings.iter().cloned().map(BuildInput::File));
    let files = model.inputs.iter().filter_map(|input| match input {
        BuildInput::File(path) => Some(path.clone()),
        _ => None,
    });
    let mut files: Vec<_> = files.chain(dot_mvn.paths()?).collect();
    files.sort();
    files.dedup();
    for input in &mut model.inputs {
        // A parent pom may have been downloaded just now.
        if let BuildInput::File(path) = input
            && path.starts_with(&session.repository)
        {
            *input = BuildInput::Generated(path.clone());
        }
    }
    model.inputs.extend(named_variables(files));
    model.inputs.push(BuildInput::Logic(dot_mvn));
    model.settings = session.settings;
    model.local_folders = [session.repository].into_iter().chain(dirs::home_dir()).collect();
    Ok(())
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
