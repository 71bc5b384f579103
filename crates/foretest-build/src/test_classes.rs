//! The classes that each suite hands to its test framework.

use std::collections::BTreeSet;
use std::path::Path;

use foretest_bytecode::summarise;
use foretest_core::{Cancel, ErrorKind, Fingerprint, Result};
use foretest_java::Jdk;
use foretest_sys::{FileHashes, read_cache, write_cache};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::BuildOptions;
use crate::class_filter::ClassFilter;
use crate::file_set::{Patterns, join};
use crate::suite::Suite;

/// What the build's patterns choose among a suite's class files today.
pub(crate) struct TestClasses {
    /// Binary names, in the build's order. An inner class is left to the class around it.
    pub(crate) names: Vec<String>,
    /// False if the tool's code could not be asked, so that these are all the classes.
    pub(crate) is_filtered: bool,
}

/// The classes of each of the suites. Suites with the same patterns share one question to the tool's code.
pub(crate) fn of_suites(
    suites: &[&Suite],
    options: &BuildOptions,
    jdk: &Jdk,
    hashes: &FileHashes,
    cancel: &Cancel,
) -> Result<Vec<TestClasses>> {
    let candidates: Vec<Vec<String>> =
        suites.par_iter().map(|suite| class_files(suite)).collect::<Result<_>>()?;
    let mut questions: FxHashMap<&ClassFilter, BTreeSet<&str>> = FxHashMap::default();
    for (suite, files) in suites.iter().zip(&candidates) {
        if let Some(filter) = &suite.class_filter {
            questions.entry(filter).or_default().extend(files.iter().map(String::as_str));
        }
    }
    let mut answers = FxHashMap::default();
    for (filter, files) in questions {
        match filter.matching(&files, options, jdk, cancel) {
            Ok(matching) => {
                answers.insert(filter, matching);
            }
            Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
            Err(error) => tracing::debug!("{error}"),
        }
    }
    let choose = |(suite, mut files): (&&Suite, Vec<String>)| {
        let answer = suite.class_filter.as_ref().map(|filter| answers.get(filter));
        if let Some(Some(matching)) = answer {
            files.retain(|file| matching.contains(file));
        }
        Ok(TestClasses { names: outermost(suite, &files, hashes)?, is_filtered: answer != Some(None) })
    };
    suites.par_iter().zip(candidates).map(choose).collect()
}

/// The class files of a suite's folders and scanned jars that fit the patterns of its file sets.
fn class_files(suite: &Suite) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for set in &suite.scanned {
        files.extend(set.names()?);
    }
    if let Some(set) = suite.scanned.first() {
        let (includes, excludes) = (Patterns::new(&set.includes)?, Patterns::new(&set.excludes)?);
        let fits =
            |name: &str| (set.includes.is_empty() || includes.matches(name)) && !excludes.matches(name);
        for jar in &suite.scanned_jars {
            let archive = zip::ZipArchive::new(fs_err::File::open(jar)?).map_err(std::io::Error::from)?;
            files.extend(archive.file_names().flatten().filter(|name| fits(name)).map(String::from));
        }
    }
    files.retain(|file| file.ends_with(".class") && !file.contains('-'));
    if suite.class_filter.is_some() {
        // Edits add these all the time, and no framework runs one.
        files.retain(|file| !is_anonymous(file));
    }
    Ok(files)
}

fn is_anonymous(class_file: &str) -> bool {
    let name = class_file.trim_end_matches(".class");
    name.rsplit_once('$').is_some_and(|(_, last)| last.parse::<u32>().is_ok())
}

/// The binary names, without the inner classes of those among them.
fn outermost(suite: &Suite, class_files: &[String], hashes: &FileHashes) -> Result<Vec<String>> {
    let names = class_files.iter().filter_map(|file| file.strip_suffix(".class"));
    let mut classes: Vec<String> = names.map(|name| name.replace('/', ".")).collect();
    classes.sort_unstable();
    classes.dedup();
    if let Some(set) = suite.scanned.first() {
        let inner = inner_classes(&classes, &set.dir, hashes)?;
        classes.retain(|class| !inner.contains(class));
    }
    if suite.reverse_order {
        classes.reverse();
    }
    Ok(classes)
}

/// `classes` are sorted. Whether a class file is an inner class is cached by its content.
fn inner_classes(classes: &[String], dir: &Path, hashes: &FileHashes) -> Result<FxHashSet<String>> {
    let is_listed = |name: &str| classes.binary_search_by(|class| class.as_str().cmp(name)).is_ok();
    let is_nested = |class: &&String| class.rsplit_once('$').is_some_and(|(outer, _)| is_listed(outer));
    let nested: Vec<&String> = classes.iter().filter(is_nested).collect();
    let mut inner = FxHashSet::default();
    if nested.is_empty() {
        return Ok(inner);
    }
    let cache = dir.with_extension("inner");
    let mut known: FxHashMap<Fingerprint, bool> = read_cache(&cache).unwrap_or_default();
    let known_before = known.len();
    for class in nested {
        let file = join(dir, &format!("{}.class", class.replace('.', "/")));
        if *known.entry(hashes.hash(&file)?).or_insert_with(|| is_inner(&file)) {
            inner.insert(class.clone());
        }
    }
    let is_own_folder = dir.with_extension("stamp").is_file();
    if known.len() > known_before && is_own_folder {
        // Entries for old versions of the classes are dropped once they outnumber the rest.
        if known.len() > 2 * classes.len() {
            known.clear();
        }
        write_cache(&cache, &known)?;
    }
    Ok(inner)
}

fn is_inner(class_file: &Path) -> bool {
    let Ok(bytes) = std::fs::read(class_file) else { return false };
    summarise(&bytes).is_ok_and(|class| class.is_inner() || class.is_local())
}
