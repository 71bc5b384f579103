//! One state of the project's classes and resources, to tell what a waiting JVM has to catch up on.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foretest_java::Launch;

use crate::diff::{CurrentFingerprints, OutputTree};

#[derive(Clone, Default)]
pub(super) struct Version {
    /// The project's folders on the class path, in order.
    pub(super) folders: Vec<PathBuf>,
    /// There are none if it is not known what the folders hold.
    trees: Vec<Arc<OutputTree>>,
}

impl Version {
    pub(super) fn of(launch: &Launch, current: &CurrentFingerprints) -> Self {
        Self {
            trees: current.trees(),
            ..Self::in_folders(launch.outputs.iter().map(|output| output.path.clone()).collect())
        }
    }

    pub(super) fn in_folders(folders: Vec<PathBuf>) -> Self {
        Self { folders, trees: Vec::new() }
    }

    /// The names of the files that differ from those of an earlier version, if the two can be compared.
    pub(super) fn changes_since<'a>(&'a self, earlier: &'a Self) -> Option<BTreeSet<&'a str>> {
        if self.folders != earlier.folders || self.trees.is_empty() || self.trees.len() != earlier.trees.len()
        {
            return None;
        }
        let mut changed = BTreeSet::new();
        for (now, then) in
            self.trees.iter().zip(&earlier.trees).filter(|(now, then)| now.digest != then.digest)
        {
            for (one, other) in [(now, then), (then, now)] {
                let differing = one.files.iter().filter(|(name, hash)| other.file(name) != Some(*hash));
                changed.extend(differing.map(|(name, _)| name.as_str()));
            }
        }
        Some(changed)
    }

    /// The binary name and the bytes of each class among these files. A class that is gone has no bytes.
    pub(super) fn classes(&self, files: &BTreeSet<&str>) -> Vec<(String, Vec<u8>)> {
        let read = |file: &str| self.folders.iter().find_map(|folder| std::fs::read(folder.join(file)).ok());
        let class = |file: &&str| {
            Some((file.strip_suffix(".class")?.replace('/', "."), read(file).unwrap_or_default()))
        };
        files.iter().filter_map(class).collect()
    }
}
