//! One run of javac, as the build sets it up.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_java::Jdk;
use foretest_sys::FileHashes;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::build_input::BuildInput;
use crate::file_set::{FileSet, join};
use crate::model::UnitsByOutput;
use crate::{BuildOptions, text};

pub(crate) const PROCESSOR_SERVICE: &str = "META-INF/services/javax.annotation.processing.Processor";
/// The arguments of a JVM that its code can tell from their absence.
const VISIBLE_JVM_ARGS: [&str; 5] = ["-D", "--add-", "--enable-", "--illegal-access", "-Xss"];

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
    /// Whether its JVM is observed, since annotation processors may read anything.
    pub(crate) is_observed: bool,
    /// The JDK, the options and the content of the jars that they name.
    pub(crate) fingerprint: Fingerprint,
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

    /// Has it run in an observed JVM, which is otherwise like the build tool's own.
    pub(crate) fn expect_processors(&mut self, tool_jvm_args: &[String]) {
        self.is_observed = true;
        let knows_modules = Jdk::of(&self.java).is_ok_and(|jdk| jdk.version > 8);
        let is_inherited = |arg: &&String| {
            VISIBLE_JVM_ARGS.iter().any(|start| arg.starts_with(start))
                && (knows_modules || !arg.starts_with("--"))
        };
        self.jvm_args.splice(0..0, tool_jvm_args.iter().filter(is_inherited).cloned());
    }

    /// Works out its fingerprint, and returns the inputs behind that.
    pub(crate) fn finish(
        &mut self,
        outputs: &UnitsByOutput,
        options: &BuildOptions,
        hashes: &FileHashes,
    ) -> Result<Vec<BuildInput>> {
        let mut fingerprint = Fingerprinter::default();
        fingerprint.add(text(&self.java)).add(Jdk::of(&self.java)?.full_version);
        fingerprint.add(self.options.join("\0")).add(self.jvm_args.join("\0"));
        let searched = self.searched_paths();
        let mut inputs = Vec::new();
        for path in paths_in(&self.options).filter(|path| !outputs.contains_key(path)) {
            if path.is_file() || (searched.contains(&path) && !path.starts_with(&options.work_dir)) {
                let input = BuildInput::Generated(path);
                fingerprint.add_number(input.fingerprint(hashes)?.0);
                inputs.push(input);
            }
        }
        self.fingerprint = fingerprint.finish();
        inputs.push(BuildInput::Generated(release_file(&self.java)));
        Ok(inputs)
    }

    /// The entries of its class path, module path and processor path.
    fn searched_paths(&self) -> BTreeSet<PathBuf> {
        let path_options = self.options.windows(2).filter(|pair| pair[0].ends_with("path"));
        path_options.flat_map(|pair| std::env::split_paths(&pair[1])).collect()
    }
}

/// Whether one of them names a processor or a plugin, or would find a processor in a jar.
pub(crate) fn any_runs_processors<'a>(javacs: impl Iterator<Item = &'a Javac>) -> bool {
    let mut searched = BTreeSet::new();
    for javac in javacs {
        let has = |start: &str| javac.options.iter().any(|option| option.starts_with(start));
        let is_on = !has("-proc:none");
        if has("-Xplugin") || (is_on && (has("-processor") || has("--processor"))) {
            return true;
        } else if is_on {
            searched.extend(javac.searched_paths());
        }
    }
    searched.par_iter().any(|path| provides_processor(path))
}

pub(crate) fn provides_processor(entry: &Path) -> bool {
    let jar = std::fs::File::open(entry)
        .ok()
        .and_then(|file| zip::ZipArchive::new(std::io::BufReader::new(file)).ok());
    match jar {
        Some(jar) => jar.index_for_name(PROCESSOR_SERVICE).is_some(),
        None => join(entry, PROCESSOR_SERVICE).is_file(),
    }
}

/// The absolute paths in options such as `-cp a:b`, `--patch-module m=a:b` and `-javaagent:a=x`.
pub(crate) fn paths_in(options: &[String]) -> impl Iterator<Item = PathBuf> {
    let values = options.iter().map(|option| option.strip_prefix("-javaagent:").unwrap_or(option));
    let lists = values.flat_map(|value| {
        std::iter::once(value).chain(value.split_once('=').into_iter().flat_map(<[&str; 2]>::from))
    });
    lists.flat_map(std::env::split_paths).filter(|path| path.is_absolute())
}

/// It changes when a JDK is upgraded in place.
pub(crate) fn release_file(java: &Path) -> PathBuf {
    java.ancestors().nth(2).unwrap_or(java).join("release")
}
