//! Joins what several compilations make in one class folder, as the build does by letting them all write there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foretest_core::Result;
use foretest_sys::{FileHashes, read_cache, write_cache};

use super::state::remove_output;
use crate::file_set::{FileSet, join};
use crate::model::{Merge, Unit};
use crate::remove;

/// The files of the unit's folder that other units have put there.
pub(super) fn foreign_files(unit: &Unit) -> BTreeSet<String> {
    unit.merged_from.iter().flat_map(|output| merged_files(output)).collect()
}

/// Copies what differs from `output` to its place, and removes what `output` no longer has.
pub(super) fn apply(output: &Path, merge: &Merge, hashes: &FileHashes) -> Result<()> {
    let (names, before) = (FileSet::all_of(output).names()?, merged_files(output));
    let now: BTreeSet<String> = names.iter().map(|name| format!("{}{name}", merge.prefix)).collect();
    for gone in before.difference(&now) {
        remove_output(&merge.folder, gone)?;
        // The folder's own compilation may have made a file of that name too.
        remove(&merge.folder.with_extension("stamp"))?;
    }
    if now != before {
        write_cache(&list_of(output), &now)?;
    }
    for name in names {
        let (file, copy) = (join(output, &name), join(&merge.folder, &format!("{}{name}", merge.prefix)));
        if hashes.hash(&copy)? != hashes.hash(&file)? {
            remove(&copy)?;
            fs_err::create_dir_all(copy.parent().unwrap_or(&merge.folder))?;
            fs_err::copy(file, copy)?;
        }
    }
    Ok(())
}

fn merged_files(output: &Path) -> BTreeSet<String> {
    read_cache(&list_of(output)).unwrap_or_default()
}

fn list_of(output: &Path) -> PathBuf {
    output.with_extension("merged")
}
