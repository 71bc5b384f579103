//! The files of a class folder that are copied: resources, and what the build tool made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foretest_core::{Fingerprint, Fingerprinter, Result};
use rayon::prelude::*;

use super::mirror;
use super::state::remove_output;
use crate::file_set::{FileSet, join};
use crate::model::Unit;
use crate::remove;
use foretest_sys::{FileHashes, read_cache, write_cache};

/// A larger resource is data, and no configuration that names a folder.
const LARGEST_SEARCHED: u64 = 64 << 10;

/// Each file's name in the class folder, with its source and content.
pub(super) struct Copies(BTreeMap<String, (PathBuf, Fingerprint)>);

impl Copies {
    pub(super) fn of(unit: &Unit, hashes: &FileHashes) -> Result<Self> {
        let mut sources = unit.resource_sources()?;
        for name in FileSet::all_of(&unit.staged).names()? {
            let staged = join(&unit.staged, &name);
            sources.insert(name, staged);
        }
        let hashed = sources.into_par_iter().map(|(name, path)| {
            let fingerprint = hashes.hash(&path)?;
            Ok((name, (path, fingerprint)))
        });
        Ok(Self(hashed.collect::<Result<_>>()?))
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Whether this file of the class folder is a copy, and still equal to its source.
    pub(super) fn is_unchanged(&self, name: &str, output: &Path, hashes: &FileHashes) -> bool {
        self.0
            .get(name)
            .is_some_and(|(_, content)| hashes.hash(&join(output, name)).is_ok_and(|copy| copy == *content))
    }

    /// Of the files whose names fit.
    pub(super) fn fingerprint(&self, fits: impl Fn(&str) -> bool) -> Fingerprint {
        let mut all = Fingerprinter::default();
        for (name, (_, content)) in self.0.iter().filter(|(name, _)| fits(name)) {
            all.add(name).add_number(content.0);
        }
        all.finish()
    }

    /// Removes the copies that have no source now.
    pub(super) fn remove_outdated(&self, output: &Path) -> Result<()> {
        let list = output.with_extension("copies");
        let before: Vec<String> = read_cache(&list).unwrap_or_default();
        if !before.iter().eq(self.0.keys()) {
            for name in before.iter().filter(|name| !self.contains(name)) {
                remove_output(output, name)?;
            }
            write_cache(&list, &self.0.keys().collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Copies what differs, apart from files that a processor added to.
    pub(super) fn apply(&self, output: &Path, generated: &[String], hashes: &FileHashes) -> Result<()> {
        fs_err::create_dir_all(output)?;
        self.0.par_iter().filter(|(name, _)| !generated.contains(name)).try_for_each(
            |(name, (source, content))| {
                let copy = join(output, name);
                if hashes.hash(&copy)? != *content {
                    remove(&copy)?;
                    fs_err::create_dir_all(copy.parent().unwrap_or(output))?;
                    match fs_err::copy(source, &copy) {
                        Err(error) if source.exists() => return Err(error.into()),
                        Ok(size) if size <= LARGEST_SEARCHED => {
                            mirror::look_for_mention(&fs_err::read(copy)?, output)?
                        }
                        _ => {}
                    }
                }
                Ok(())
            },
        )
    }
}
