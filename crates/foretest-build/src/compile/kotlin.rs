//! Bringing a folder of Kotlin's classes up to date.
//!
//! Kotlin's own incremental compiler knows what an edit affects, such as the callers of an inline function.
//! It is only quick in a warm JVM, so a run that has none leaves the work to Gradle's daemon.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foretest_bytecode::{SUMMARY_VERSION, summarise};
use foretest_core::{Error, Fingerprint, Fingerprinter, Result};
use foretest_sys::{cache_dir, read_cache, write_cache};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::api::{self, Exposed};
use super::kotlin_request::KotlinRequest;
use super::mirror;
use super::scan::FolderScan;
use super::state::{Stamp, class_listing};
use super::unit::{Update, Updated};
use crate::build_input::BuildInput;
use crate::file_set::{FileSet, join};
use crate::gradle::TaskOutcome;
use crate::kotlinc::Kotlinc;
use crate::remove;

type Sources = BTreeMap<PathBuf, Fingerprint>;

/// What the incremental compiler was last given. There is none if the classes came from Gradle.
#[derive(Serialize, Deserialize)]
struct State {
    setup: Fingerprint,
    sources: Sources,
}

impl Update<'_> {
    pub(super) fn run_kotlinc(mut self, kotlinc: &Kotlinc, scan: FolderScan) -> Result<Updated> {
        let (output, FolderScan { sources, listing, .. }) = (&self.unit.output, scan);
        let has_kotlin = sources.keys().any(|path| is_kotlin(path));
        let content = self.kotlin_content(kotlinc, has_kotlin.then_some(&sources));
        let stamp_file = output.with_extension("stamp");
        let mut stamp: Stamp = read_cache(&stamp_file).unwrap_or_default();
        // A session makes its own start now, so that its first edit is not the one to compile everything.
        let lacks_state = has_kotlin && self.services.is_warm() && !state_file(output).exists();
        if stamp.listing != listing || stamp.inputs != content || lacks_state {
            let is_intact = stamp.listing == listing || stamp.inputs == Fingerprint::ABSENT;
            remove(&stamp_file)?;
            if !has_kotlin {
                start_over(output)?;
            } else if !self.take_from_gradle(kotlinc, &sources)? {
                self.compile_kotlin(kotlinc, &sources, is_intact)?;
            }
            let exposed = self.exposed_by_kotlin()?;
            write_cache(&output.with_extension("api"), &exposed)?;
            let is_current =
                sources.iter().all(|(path, then)| self.hashes.hash(path).is_ok_and(|now| now == *then));
            stamp = Stamp {
                inputs: if is_current { content } else { Fingerprint::ABSENT },
                listing: class_listing(self.unit)?,
                api: api::fingerprint(&exposed),
                generated: Vec::new(),
            };
            write_cache(&stamp_file, &stamp)?;
        }
        Ok(Updated::of_kotlin(self.unit, stamp.api, content))
    }

    fn kotlin_content(&self, kotlinc: &Kotlinc, sources: Option<&Sources>) -> Fingerprint {
        let mut content = Fingerprinter::default();
        content.add_number(kotlinc.fingerprint.0).add_number(SUMMARY_VERSION.into());
        if let Some(sources) = sources {
            for (path, fingerprint) in sources {
                content.add(path.as_os_str().as_encoded_bytes()).add_number(fingerprint.0);
            }
            for upstream in &self.upstream {
                content.add_number(upstream.content.0);
            }
        }
        content.finish()
    }

    /// Says whether Gradle has compiled it.
    fn take_from_gradle(&mut self, kotlinc: &Kotlinc, sources: &Sources) -> Result<bool> {
        let Some((task, destination)) = &kotlinc.gradle_task else { return Ok(false) };
        match self.services.compile_in_gradle(task, self.cancel, self.emit)? {
            None => return Ok(false),
            Some(TaskOutcome::Failed(messages)) => return Err(self.kotlin_error(&messages)),
            Some(TaskOutcome::Compiled) => {}
        }
        let output = &self.unit.output;
        start_over(output)?;
        for name in FileSet::all_of(destination).names()? {
            let copy = join(output, &name);
            fs_err::create_dir_all(copy.parent().unwrap_or(output))?;
            fs_err::copy(join(destination, &name), copy)?;
        }
        self.look_for_mentions(sources.keys())?;
        Ok(true)
    }

    fn compile_kotlin(&mut self, kotlinc: &Kotlinc, sources: &Sources, is_intact: bool) -> Result<()> {
        let (output, setup) = (&self.unit.output, kotlinc.fingerprint);
        let earlier =
            read_cache::<State>(&state_file(output)).filter(|state| is_intact && state.setup == setup);
        let mut known = match earlier {
            Some(state) => state.sources,
            None => start_over(output).map(|()| Sources::new())?,
        };
        let is_first = known.is_empty();
        let modified: Vec<PathBuf> = sources
            .iter()
            .filter(|(path, now)| known.get(*path) != Some(now))
            .map(|(path, _)| path.clone())
            .collect();
        let removed: Vec<PathBuf> =
            known.keys().filter(|path| !sources.contains_key(*path)).cloned().collect();
        if !is_first {
            // Saved first, so that after an error or a kill these count as changed whatever they then hold.
            known.extend(modified.iter().chain(&removed).map(|path| (path.clone(), Fingerprint::ABSENT)));
            write_cache(&state_file(output), &State { setup, sources: known })?;
        }
        if !modified.is_empty() {
            self.announce(modified.len());
        }
        self.look_for_mentions(modified.iter())?;
        let request = KotlinRequest {
            caches: output.with_extension("caches"),
            destination: output.clone(),
            changes: (!is_first).then_some((modified, removed)),
            snapshots: kotlinc
                .class_path
                .iter()
                .map(|entry| self.snapshot_of(entry))
                .collect::<Result<_>>()?,
            warm_up_against: None,
        };
        let files: BTreeSet<PathBuf> = sources.keys().cloned().collect();
        if let Some(messages) = self.services.compile_kotlin(kotlinc, &request, &files, self.cancel)?.failure
        {
            return Err(self.kotlin_error(&messages));
        }
        Ok(write_cache(&state_file(output), &State { setup, sources: sources.clone() })?)
    }

    /// The compiler names a source by its URL.
    fn kotlin_error(&self, messages: &str) -> Error {
        let with_path = |line: &str| {
            let (url, rest) = line.strip_prefix("e: file://")?.split_once(".kt:")?;
            let path = percent_decode_str(url).decode_utf8_lossy();
            // On Windows a slash stands before the drive.
            let path = path.strip_prefix('/').filter(|path| Path::new(path).is_absolute()).unwrap_or(&path);
            Some(format!("e: {}.kt:{rest}", path.replace('/', std::path::MAIN_SEPARATOR_STR)))
        };
        let lines = messages.lines().map(|line| with_path(line).unwrap_or_else(|| line.to_owned()));
        self.compile_error(&Vec::from_iter(lines).join("\n"))
    }

    /// Where the compiler keeps what it has read of a class-path entry. The name changes with the content.
    fn snapshot_of(&self, entry: &Path) -> Result<PathBuf> {
        let compiler =
            self.unit.kotlinc.iter().flat_map(|kotlinc| &kotlinc.compiler).filter_map(|jar| jar.file_name());
        let mut name = Fingerprinter::default();
        compiler.fold(&mut name, |name, jar| name.add(jar.as_encoded_bytes()));
        let fillers: Vec<_> =
            self.upstream.iter().filter(|upstream| upstream.class_folder == entry).collect();
        if fillers.is_empty() {
            name.add_number(BuildInput::Generated(entry.to_owned()).fingerprint(self.hashes)?.0);
            return Ok(cache_dir()?.join("kotlin").join(name.finish().to_string()));
        }
        let name =
            fillers.iter().fold(&mut name, |name, upstream| name.add_number(upstream.content.0)).finish();
        let snapshot = entry.with_extension("snapshots").join(name.to_string());
        if !snapshot.exists() {
            remove(&entry.with_extension("snapshots"))?;
        }
        Ok(snapshot)
    }

    fn look_for_mentions<'p>(&self, mut sources: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        sources.try_for_each(|path| {
            mirror::look_for_mention(&std::fs::read(path).unwrap_or_default(), self.unit.class_folder())
        })
    }

    /// What Java's sources can see of the classes. Only those that have changed are read again.
    fn exposed_by_kotlin(&self) -> Result<Vec<Exposed>> {
        let (output, cache) = (&self.unit.output, self.unit.output.with_extension("exposed"));
        let mut known: BTreeMap<Fingerprint, Option<Exposed>> = read_cache(&cache).unwrap_or_default();
        let mut all = BTreeMap::new();
        for file in FileSet::all_of(output)
            .paths()?
            .iter()
            .filter(|file| file.extension().is_some_and(|end| end == "class"))
        {
            let hash = self.hashes.hash(file)?;
            let read = || Ok::<_, Error>(Exposed::of(&summarise(&fs_err::read(file)?)?));
            all.insert(hash, known.remove(&hash).map_or_else(read, Ok)?);
        }
        write_cache(&cache, &all)?;
        Ok(all.into_values().flatten().collect())
    }
}

pub(super) fn is_kotlin(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "kt")
}

fn state_file(output: &Path) -> PathBuf {
    output.with_extension("state")
}

fn start_over(output: &Path) -> Result<()> {
    [&state_file(output), &output.with_extension("caches"), output].into_iter().try_for_each(remove)?;
    Ok(fs_err::create_dir_all(output)?)
}
