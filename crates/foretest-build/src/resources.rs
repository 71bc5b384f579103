//! The resources that foretest copies itself, checked against those that the build tool copied.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foretest_core::Result;
use foretest_sys::FileHashes;
use serde::{Deserialize, Serialize};

use crate::build_input::{BuildInput, edited_files};
use crate::file_set::{FileSet, join};
use crate::model::Unit;
use crate::remove;

/// Files that the build copies to a class folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Resources {
    pub(crate) files: FileSet,
    /// Where they go in the class folder: empty, or ending in `/`.
    pub(crate) prefix: String,
}

impl Resources {
    /// Each one's name in the class folder, and its source.
    pub(crate) fn sources(&self) -> Result<Vec<(String, PathBuf)>> {
        let names = self.files.names()?.into_iter();
        Ok(names.map(|name| (format!("{}{name}", self.prefix), join(&self.files.dir, &name))).collect())
    }
}

/// The names that have several sources, with those sources.
pub(crate) fn overlaid(sets: &[Resources]) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut sources: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for set in sets {
        for (name, source) in set.sources()? {
            let known = sources.entry(name).or_default();
            if !known.contains(&source) {
                known.push(source);
            }
        }
    }
    sources.retain(|_, sources| sources.len() > 1);
    Ok(sources)
}

/// Leaves in a unit's staged folder only what foretest cannot copy itself, and returns the inputs behind that.
pub(crate) fn take_over(unit: &mut Unit, hashes: &FileHashes) -> Result<Vec<BuildInput>> {
    let mut inputs = Vec::new();
    let overlaid = overlaid(&unit.resources)?;
    if unit.resources.len() > 1 {
        inputs.push(BuildInput::Overlaid(unit.resources.clone()));
    }
    let mut plain_copies = Vec::new();
    for set in std::mem::take(&mut unit.resources) {
        let sources = set.sources()?;
        if sources.iter().any(|(name, _)| !join(&unit.staged, name).is_file()) {
            // The build leaves out or renames a file, by a rule that foretest does not know.
            inputs.push(BuildInput::Files(edited_files_of(set.files)));
            continue;
        }
        for (name, source) in sources.into_iter().filter(|(name, _)| !overlaid.contains_key(name)) {
            let copy = join(&unit.staged, &name);
            if hashes.hash(&copy)? == hashes.hash(&source)? {
                plain_copies.push(copy);
            } else {
                inputs.push(BuildInput::Data(source));
            }
        }
        unit.resources.push(set);
    }
    for copy in plain_copies {
        remove(&copy)?;
    }
    inputs.extend(unexpected_copies(unit)?.into_iter().map(BuildInput::Data));
    Ok(inputs)
}

fn edited_files_of(mut files: FileSet) -> FileSet {
    files.excludes.extend(edited_files(&files.dir).excludes);
    files
}

/// The files of the resource folders that the build copied although foretest's patterns leave them out.
fn unexpected_copies(unit: &Unit) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for name in FileSet::all_of(&unit.staged).names()? {
        let candidates = unit
            .resources
            .iter()
            .filter_map(|set| Some(join(&set.files.dir, name.strip_prefix(&set.prefix)?)));
        sources.extend(candidates.filter(|source| source.is_file()));
    }
    Ok(sources)
}
