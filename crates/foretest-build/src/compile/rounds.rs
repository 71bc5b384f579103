//! Running javac on what changed, and then on what that affects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foretest_bytecode::summarise;
use foretest_core::{ErrorKind, Fingerprint, Result};
use rayon::prelude::*;

use super::api::{self, Api, Exposed, Name};
use super::processor_inputs::ProcessorInputs;
use super::service::Answer;
use super::state::{Products, State, remove_output};
use super::unit::{Inputs, Update};
use super::{merge, mirror};
use crate::file_set::join;
use crate::javac::Javac;
use crate::model::Unit;
use crate::{path_list, remove, text};
use foretest_sys::{read_cache, relative_name, write_cache};

/// After this many rounds of recompiling dependants, compiling everything is the quicker way out.
const MOST_ROUNDS: usize = 5;

impl Update<'_> {
    /// Compiles what changed, then whatever that affects, until nothing is left.
    pub(super) fn compile(&mut self, inputs: &Inputs, setup: Fingerprint, is_intact: bool) -> Result<State> {
        let output = &self.unit.output;
        let state_file = output.with_extension("state");
        let kept = read_cache::<State>(&state_file).filter(|state| state.setup == setup);
        let is_intact = is_intact && kept.is_some();
        let mut state = kept.unwrap_or(State { setup, ..State::default() });
        let foreign = merge::foreign_files(self.unit);
        let is_not_compiled = |name: &str| inputs.copies.contains(name) || foreign.contains(name);
        if !is_intact {
            state.reconcile(output, is_not_compiled)?;
        }
        let resources = inputs.copies.fingerprint(|_| true);
        let known = state.sources.keys().chain(&state.origins).chain(inputs.sources.keys());
        let mut stale: BTreeSet<_> = known
            .filter(|path| {
                state.sources.get(*path).map(|products| &products.fingerprint) != inputs.sources.get(*path)
                    || !inputs.sources.contains_key(*path)
            })
            .cloned()
            .collect();
        let mut regenerate = !state.origins.is_empty() && state.generated.fingerprint != resources;
        let mut retries = false;
        for round in 0.. {
            if (round > 0 && !retries) || (stale.is_empty() && !regenerate) {
                let api = self.api(&state);
                let is_affected = |products: &Products| api.seen_through(&products.mentions) != products.seen;
                stale.extend(
                    state
                        .sources
                        .iter()
                        .filter(|(_, products)| is_affected(products))
                        .map(|(path, _)| path.clone()),
                );
                regenerate |= is_affected(&state.generated);
            }
            if stale.is_empty() && !regenerate {
                break;
            }
            if round >= MOST_ROUNDS || (regenerate && state.origins.is_empty()) {
                stale.extend(inputs.sources.keys().cloned());
            }
            regenerate |= stale.iter().any(|path| state.origins.contains(path))
                || inputs.sources.keys().all(|path| stale.contains(path));
            let mut outdated: Vec<Products> = Vec::new();
            if regenerate {
                stale.extend(state.origins.iter().cloned());
                outdated.push(std::mem::take(&mut state.generated));
            }
            outdated.extend(stale.iter().filter_map(|path| state.sources.remove(path)));
            // Saved first, so that after a kill nothing that javac was writing is trusted.
            write_cache(&state_file, &state)?;
            for file in outdated.iter().flat_map(|products| &products.files) {
                remove_output(output, file)?;
                // The joined folder is on the class path, where an outdated class would hide an error.
                self.unit
                    .merge
                    .iter()
                    .try_for_each(|merge| remove_output(&merge.folder, &format!("{}{file}", merge.prefix)))?;
            }
            stale.retain(|path| inputs.sources.contains_key(path));
            let is_everything = state.sources.is_empty();
            let new_origins = match self.compile_round(inputs, &stale, regenerate, &mut state) {
                // The error may be a use of something that the processors have yet to generate.
                Err(error) if error.kind == ErrorKind::Build && !regenerate && !state.origins.is_empty() => {
                    state.reconcile(output, is_not_compiled)?;
                    (regenerate, retries) = (true, true);
                    continue;
                }
                other => other?,
            };
            retries = false;
            // A processor that saw only some of its sources may have written an incomplete index.
            regenerate = !regenerate && new_origins;
            if is_everything {
                break;
            }
            stale.clear();
        }
        inputs.copies.apply(output, &state.generated.files, self.hashes)?;
        state.generated.fingerprint = resources;
        write_cache(&state_file, &state)?;
        Ok(state)
    }

    /// One run of javac. Returns whether processors generated anything.
    fn compile_round(
        &mut self,
        inputs: &Inputs,
        paths: &BTreeSet<PathBuf>,
        regenerate: bool,
        state: &mut State,
    ) -> Result<bool> {
        let output = &self.unit.output;
        let generated_sources = output.with_extension("generated");
        if regenerate {
            remove(&generated_sources)?;
            state.origins.clear();
        }
        fs_err::create_dir_all(&generated_sources)?;
        inputs.copies.apply(output, &state.generated.files, self.hashes)?;
        if paths.is_empty() {
            return Ok(false);
        }
        self.announce(paths.len());
        tracing::debug!("compiling {paths:?}");
        let modified = |path: &Path| path.metadata().and_then(|found| found.modified()).ok();
        let times: Vec<Option<SystemTime>> = paths.iter().map(|path| modified(path)).collect();
        let options = command_line(inputs.javac, output, output, &generated_sources);
        let started = SystemTime::now();
        let mut answer = self.services.compile(inputs.javac, &options, paths, self.cancel)?;
        if let Some(accesses) = answer.accesses.take() {
            ProcessorInputs::load(output).add(accesses, inputs.javac, started, self.options, self.hashes)?;
        }
        if let Some(messages) = &answer.failure {
            return Err(self.compile_error(messages));
        }
        let generated = self.note_results(&answer, inputs, paths, state)?;
        for (path, time) in paths.iter().zip(times) {
            // javac may have read either version of a file that was saved meanwhile.
            if modified(path) != time || self.hashes.hash(path)? != inputs.sources[path] {
                state.sources.entry(path.clone()).or_default().fingerprint = Fingerprint::ABSENT;
            }
        }
        Ok(generated)
    }

    fn note_results(
        &self,
        answer: &Answer,
        inputs: &Inputs,
        paths: &BTreeSet<PathBuf>,
        state: &mut State,
    ) -> Result<bool> {
        let output = &self.unit.output;
        let mut files: BTreeMap<Option<&PathBuf>, Vec<String>> =
            paths.iter().map(|path| (Some(path), Vec::new())).collect();
        // javac may spell a path differently, such as with its links resolved.
        let real: BTreeMap<_, _> =
            paths.iter().filter_map(|path| Some((foretest_sys::os::real_path(path).ok()?, path))).collect();
        for (file, source) in
            answer.outputs.iter().filter(|(file, _)| file.starts_with(output) && file.is_file())
        {
            let source =
                paths.get(source).or_else(|| real.get(&foretest_sys::os::real_path(source).ok()?).copied());
            files.entry(source).or_default().push(relative_name(output, file));
        }
        // Processors also ask for an output in order to read it.
        let is_mere_read = |name: &String| inputs.copies.is_unchanged(name, output, self.hashes);
        files.entry(None).or_default().retain(|name| {
            !is_mere_read(name) && !state.sources.values().any(|products| products.files.contains(name))
        });
        let unit = self.unit;
        let described =
            files.into_par_iter().map(|(source, files)| Ok((source, describe(source, files, unit)?)));
        let mut generated = false;
        for (source, products) in described.collect::<Result<Vec<_>>>()? {
            if let Some(path) = source {
                state
                    .sources
                    .insert(path.clone(), Products { fingerprint: inputs.sources[path], ..products });
            } else {
                generated = !products.files.is_empty() && !answer.origins.is_empty();
                state.generated.absorb(products);
            }
        }
        if generated {
            let is_origin = |products: &Products| {
                answer.origins.iter().any(|class| {
                    class == "*" || products.files.contains(&format!("{}.class", class.replace('.', "/")))
                })
            };
            state.origins.extend(
                state
                    .sources
                    .iter()
                    .filter(|(_, products)| is_origin(products))
                    .map(|(path, _)| path.clone()),
            );
        }
        let api = self.api(state);
        let compiled =
            state.sources.iter_mut().filter(|(path, _)| paths.contains(*path)).map(|(_, products)| products);
        for products in compiled {
            products.seen = api.seen_through(&products.mentions);
        }
        if state.generated.is_fresh {
            state.generated.is_fresh = false;
            state.generated.seen = api.seen_through(&state.generated.mentions);
        }
        Ok(generated)
    }

    fn api(&self, state: &State) -> Api {
        Api::new(self.upstream.iter().flat_map(|upstream| upstream.exposed()).chain(state.exposed()))
    }
}

fn describe(source: Option<&PathBuf>, files: Vec<String>, unit: &Unit) -> Result<Products> {
    let text = source.and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    mirror::look_for_mention(&text, unit.class_folder())?;
    let mut products = Products { mentions: api::names_in(&text), ..Products::default() };
    for file in files.iter().filter(|file| file.ends_with(".class")) {
        let class = summarise(&fs_err::read(join(&unit.output, file))?)?;
        products.mentions.extend(class.referenced_classes().map(Name::of_class));
        products.exposed.extend(Exposed::of(&class));
    }
    products.mentions.sort_unstable();
    products.mentions.dedup();
    Ok(Products { files, ..products })
}

/// The build's options, with foretest's folders.
pub(super) fn command_line(
    javac: &Javac,
    output: &Path,
    destination: &Path,
    generated_sources: &Path,
) -> Vec<String> {
    let mut options = javac.options.clone();
    match options.iter().position(|option| ["-classpath", "-cp", "--class-path"].contains(&option.as_str())) {
        Some(at) if at + 1 < options.len() => {
            options[at + 1] = path_list(&[output.into(), options[at + 1].clone().into()])
        }
        _ => options.extend(["-classpath".into(), text(output)]),
    }
    options.extend(["-d".into(), text(destination), "-s".into(), text(generated_sources)]);
    let is_modular = javac.sources.iter().any(|set| set.dir.join("module-info.java").is_file())
        || options.iter().any(|option| option.starts_with("--patch-module"));
    if !is_modular {
        // With no source path at all, javac would look for sources in the jars.
        let narrowed = javac.narrowed_sources().map(|set| &set.dir);
        options.extend([
            "-sourcepath".into(),
            path_list(narrowed.chain([&output.with_extension("no-sources")])),
        ]);
    }
    options
}
