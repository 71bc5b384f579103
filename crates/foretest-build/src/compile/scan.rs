//! What is on disk for one class folder. This is most of an idle build's work, and needs no other folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foretest_core::{Fingerprint, Result};
use rayon::prelude::*;

use super::copies::Copies;
use super::state::class_listing;
use crate::file_set::{FileSet, join};
use crate::model::Unit;
use foretest_sys::FILES_A_TASK;
use foretest_sys::FileHashes;

pub(super) struct FolderScan {
    pub(super) sources: BTreeMap<PathBuf, Fingerprint>,
    pub(super) copies: Copies,
    /// The names of its class files.
    pub(super) listing: Fingerprint,
}

impl FolderScan {
    /// Outdated copies go first, since a compiler may be about to make files of their names.
    pub(super) fn of(unit: &Unit, hashes: &FileHashes) -> Result<Self> {
        let copies = Copies::of(unit, hashes)?;
        copies.remove_outdated(&unit.output)?;
        Ok(Self {
            sources: files_in(
                unit.sources(),
                if unit.kotlinc.is_some() { &[".kt", ".java"] } else { &[".java"] },
                hashes,
            )?,
            copies,
            listing: class_listing(unit)?,
        })
    }
}

pub(super) fn sources_in(sets: &[FileSet], hashes: &FileHashes) -> Result<BTreeMap<PathBuf, Fingerprint>> {
    files_in(sets, &[".java"], hashes)
}

fn files_in(
    sets: &[FileSet],
    endings: &[&str],
    hashes: &FileHashes,
) -> Result<BTreeMap<PathBuf, Fingerprint>> {
    let is_source = |name: &&String| {
        endings.iter().any(|ending| name.ends_with(ending))
            && !name.rsplit('/').next().is_some_and(|file| file.starts_with('.'))
    };
    let mut paths = Vec::new();
    for set in sets {
        paths.extend(set.names()?.iter().filter(is_source).map(|name| join(&set.dir, name)));
    }
    let hashed = paths
        .into_par_iter()
        .with_min_len(FILES_A_TASK)
        .map(|path| hashes.hash(&path).map(|hash| (path, hash)));
    Ok(hashed.collect::<std::io::Result<Vec<_>>>()?.into_iter().collect())
}
