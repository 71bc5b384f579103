//! Tests that open `target/test-classes/…` by name, and not through the class path.
//!
//! For their sake the build's own class folders equal foretest's during a run. They are restored afterwards,
//! since the build would never clean up a class that it did not compile.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use foretest_core::Result;
use rayon::prelude::*;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::state::remove_output;
use crate::file_set::{FileSet, join};
use crate::model::Unit;
use crate::remove;
use foretest_sys::{FileHashes, read_cache, write_cache};

/// Restores the build's class folders when it is dropped.
#[must_use]
pub struct MirrorGuard {
    outputs: Vec<PathBuf>,
}

impl MirrorGuard {
    pub(crate) fn of(units: &[Unit]) -> Self {
        Self { outputs: units.iter().map(|unit| unit.output.clone()).collect() }
    }
}

impl Drop for MirrorGuard {
    fn drop(&mut self) {
        for output in self.outputs.iter().filter(|output| replacement_list(output).exists()) {
            if let Err(error) = restore(output) {
                tracing::warn!("the build's class folder was not restored: {error}");
            }
        }
    }
}

/// A file that foretest has put in one of the build's folders.
#[derive(Serialize, Deserialize)]
struct Replacement {
    folder: PathBuf,
    name: String,
    modified: SystemTime,
}

/// Notes whether a source, resource or setting of this class folder names one of the build's.
pub(crate) fn look_for_mention(text: &[u8], output: &Path) -> Result<()> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)\btest-classes\b|\b(target|build)([/\\]+|",\s*")(classes|resources)\b"#)
            .expect("a valid pattern")
    });
    if NAMED.is_match(text) {
        fs_err::create_dir_all(output)?;
        fs_err::write(output.with_extension("mirrored"), "")?;
    }
    Ok(())
}

/// The units that name one of the build's folders, with the rest of their modules and what they use.
fn mirrored(units: &[Unit]) -> impl Iterator<Item = &Unit> {
    let mut indexes = BTreeSet::new();
    for naming in units.iter().filter(|unit| unit.output.with_extension("mirrored").exists()) {
        indexes.extend((0..units.len()).filter(|&index| units[index].module == naming.module));
        indexes.extend(&naming.upstream);
    }
    indexes.into_iter().map(|index| &units[index])
}

/// `broken` holds the class folders that did not compile, which are left out.
pub(crate) fn update_all(units: &[Unit], broken: &FxHashSet<PathBuf>, hashes: &FileHashes) -> Result<()> {
    mirrored(units).filter(|unit| !broken.contains(&unit.output)).try_for_each(|unit| update(unit, hashes))
}

/// Makes the build's folders hold what the unit's own does, until [`restore`].
fn update(unit: &Unit, hashes: &FileHashes) -> Result<()> {
    let Some([classes, resources]) = &unit.build_folders else { return Ok(()) };
    // A run that was killed has not done so.
    restore(&unit.output)?;
    let mut replacements = Vec::new();
    for name in FileSet::all_of(&unit.output).names()? {
        let folder = if name.ends_with(".class") { classes } else { resources };
        let (source, copy) = (join(&unit.output, &name), join(folder, &name));
        if hashes.hash(&copy)? != hashes.hash(&source)? {
            if copy.is_file() {
                copy_with_time(&copy, &join(&originals(&unit.output), &name))?;
            }
            let modified = fs_err::metadata(source)?.modified()?;
            replacements.push(Replacement { folder: folder.clone(), name, modified });
        }
    }
    if !replacements.is_empty() {
        write_cache(&replacement_list(&unit.output), &replacements)?;
    }
    replacements.par_iter().try_for_each(|Replacement { folder, name, .. }| {
        copy_with_time(&join(&unit.output, name), &join(folder, name))
    })
}

/// Undoes [`update`], except for the files that the build has written since.
fn restore(output: &Path) -> Result<()> {
    let replacements: Vec<Replacement> = read_cache(&replacement_list(output)).unwrap_or_default();
    for Replacement { folder, name, modified } in &replacements {
        let (copy, original) = (join(folder, name), join(&originals(output), name));
        if copy.metadata().and_then(|file| file.modified()).ok() != Some(*modified) {
            continue;
        }
        if original.is_file() {
            copy_with_time(&original, &copy)?;
        } else {
            remove_output(folder, name)?;
        }
    }
    remove(&replacement_list(output))?;
    remove(&originals(output))
}

fn replacement_list(output: &Path) -> PathBuf {
    output.with_extension("replacements")
}

fn originals(output: &Path) -> PathBuf {
    output.with_extension("originals")
}

/// The build tools tell by its time whether a class is stale.
fn copy_with_time(from: &Path, to: &Path) -> Result<()> {
    remove(to)?;
    if let Some(folder) = to.parent() {
        fs_err::create_dir_all(folder)?;
    }
    let (mut source, mut copy) = (fs_err::File::open(from)?, fs_err::File::create(to)?);
    std::io::copy(&mut source, &mut copy)?;
    copy.file().set_modified(source.metadata()?.modified()?)?;
    Ok(copy.set_permissions(source.metadata()?.permissions())?)
}
