//! What is known about one class folder, in files beside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foretest_core::{Fingerprint, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::api::{Exposed, Name};
use super::merge;
use crate::file_set::{FileSet, join};
use crate::model::Unit;
use crate::remove;

/// The little that an idle build reads. It exists only while the folder is complete.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Stamp {
    /// The options, the sources and what upstream folders expose.
    pub(super) inputs: Fingerprint,
    /// The names of the class files, in case something removes one.
    pub(super) listing: Fingerprint,
    pub(super) api: Fingerprint,
    /// The files that annotation processors wrote.
    pub(super) generated: Vec<String>,
}

/// Which source made which files. A source that is not listed has to be compiled.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) setup: Fingerprint,
    pub(super) sources: BTreeMap<PathBuf, Products>,
    /// All that annotation processors made, which is only ever replaced as a whole.
    pub(super) generated: Products,
    /// The sources that they made it from.
    pub(super) origins: FxHashSet<PathBuf>,
}

/// The result of compiling one source.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Products {
    /// Of the source.
    pub(super) fingerprint: Fingerprint,
    /// Names in the class folder.
    pub(super) files: Vec<String>,
    pub(super) exposed: Vec<Exposed>,
    pub(super) mentions: Vec<Name>,
    /// What the mentioned names stood for.
    pub(super) seen: u64,
    /// Whether `seen` has yet to be worked out.
    #[serde(skip)]
    pub(super) is_fresh: bool,
}

impl Products {
    pub(super) fn absorb(&mut self, more: Self) {
        self.is_fresh = !more.files.is_empty();
        self.files.extend(more.files);
        self.files.sort_unstable();
        self.files.dedup();
        self.exposed.extend(more.exposed);
        self.mentions.extend(more.mentions);
    }
}

impl State {
    pub(super) fn all_products(&self) -> impl Iterator<Item = &Products> {
        self.sources.values().chain([&self.generated])
    }

    pub(super) fn exposed(&self) -> impl Iterator<Item = &Exposed> {
        self.all_products().flat_map(|products| &products.exposed)
    }

    /// Makes the folder agree with this state, after a kill or a stranger's hand.
    pub(super) fn reconcile(&mut self, output: &Path, is_copy: impl Fn(&str) -> bool) -> Result<()> {
        let present: FxHashSet<_> = FileSet::all_of(output).names()?.into_iter().collect();
        let is_whole = |products: &Products| products.files.iter().all(|file| present.contains(file));
        self.sources.retain(|_, products| is_whole(products));
        if !is_whole(&self.generated) {
            self.generated = Products::default();
        }
        let owned: FxHashSet<_> = self.all_products().flat_map(|products| &products.files).collect();
        let strays = present.iter().filter(|file| !owned.contains(file) && !is_copy(file));
        strays.into_iter().try_for_each(|file| remove_output(output, file))
    }
}

/// Removes a file and the folders that this empties, which a class loader could otherwise list.
pub(super) fn remove_output(output: &Path, name: &str) -> Result<()> {
    let path = join(output, name);
    remove(&path)?;
    for folder in path.ancestors().skip(1).take_while(|folder| *folder != output) {
        if std::fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

pub(super) fn class_listing(unit: &Unit) -> Result<Fingerprint> {
    let (names, foreign) = (FileSet::all_of(&unit.output).names()?, merge::foreign_files(unit));
    let classes: Vec<_> =
        names.into_iter().filter(|name| name.ends_with(".class") && !foreign.contains(name)).collect();
    Ok(Fingerprint::of(classes.join("\n")))
}
