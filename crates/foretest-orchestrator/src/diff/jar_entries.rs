//! Which jars hold a name. A test that looked for it in vain never opened the jar that now has it.

use std::io::BufReader;
use std::path::Path;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_java::{Jar, Launch};
use foretest_sys::{read_cache, write_cache};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The entries of all the jars of a build.
#[derive(Serialize, Deserialize)]
pub(crate) struct JarEntries {
    /// The content of each jar, sorted.
    jars: Vec<Fingerprint>,
    /// Each entry's [`key`] with an index into `jars`, sorted.
    entries: Vec<(Fingerprint, usize)>,
}

impl JarEntries {
    /// Reads the jars, unless they are those that `cache` was made from.
    pub(crate) fn load(launches: &[Launch], cache: &Path) -> Result<Self> {
        let mut all: Vec<&Jar> = launches.iter().flat_map(|launch| &launch.jars).collect();
        all.sort_unstable_by_key(|jar| jar.fingerprint);
        all.dedup_by_key(|jar| jar.fingerprint);
        let jars: Vec<Fingerprint> = all.iter().map(|jar| jar.fingerprint).collect();
        if let Some(kept) = read_cache(cache).filter(|kept: &Self| kept.jars == jars) {
            return Ok(kept);
        }
        let numbered =
            |(index, jar): (usize, &&Jar)| keys_in(&jar.path).into_iter().map(move |key| (key, index));
        let mut entries: Vec<_> = all.par_iter().enumerate().flat_map_iter(numbered).collect();
        entries.sort_unstable();
        let found = Self { jars, entries };
        write_cache(cache, &found)?;
        Ok(found)
    }

    /// Those of `jars` that may hold the resource or class file.
    pub(super) fn holders<'a>(
        &'a self,
        name: &str,
        jars: &'a [Jar],
    ) -> impl Iterator<Item = &'a Jar> + use<'a> {
        let key = Fingerprint::of(key(name));
        let from = &self.entries[self.entries.partition_point(|&(other, _)| other < key)..];
        let holders = &from[..from.partition_point(|&(other, _)| other == key)];
        jars.iter().filter(move |jar| holders.iter().any(|&(_, index)| self.jars[index] == jar.fingerprint))
    }

    /// Adds those jars to `hash`.
    pub(crate) fn add_holders(&self, name: &str, jars: &[Jar], hash: &mut Fingerprinter) {
        for jar in self.holders(name, jars) {
            hash.add(&jar.name);
            if name.ends_with(".class") {
                hash.add_number(jar.fingerprint.0);
            }
        }
    }
}

/// There are too many classes to list, so any change to a jar that has a class's package counts.
fn key(name: &str) -> &str {
    if name.ends_with(".class") { &name[..name.rfind('/').map_or(0, |slash| slash + 1)] } else { name }
}

/// A class path may also name a folder, or a file that is no jar. Those have no entries.
fn keys_in(jar: &Path) -> Vec<Fingerprint> {
    let archive =
        std::fs::File::open(jar).ok().and_then(|file| zip::ZipArchive::new(BufReader::new(file)).ok());
    let names: Vec<_> = archive.iter().flat_map(zip::ZipArchive::file_names).flatten().collect();
    let mut keys: Vec<&str> =
        names.iter().filter(|name| !name.ends_with('/')).map(|name| key(name)).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.into_iter().map(Fingerprint::of).collect()
}
