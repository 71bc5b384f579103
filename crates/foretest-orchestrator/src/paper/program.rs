//! The project's main classes: as they are now, and as they were when a test passed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_java::Launch;
use foretest_store::Store;
use foretest_sys::FileHashes;
use foretest_tools::{ClassFile, javap};
use serde::{Deserialize, Serialize};

use super::stored_measurement::StoredMeasurement;

/// The key of the version that was saved last.
const LATEST: &str = "latest";

/// Main classes on disk. A *family* is a top-level class with all the classes inside it.
pub(super) struct Program {
    /// By binary name. Of two classes with one name, the first counts.
    files: BTreeMap<String, PathBuf>,
    pub(super) version: Version,
}

/// The content of each family, by its top-level class.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Version(pub(super) BTreeMap<String, Fingerprint>);

/// The class files of one family.
#[derive(Serialize, Deserialize)]
pub(super) struct Family(pub(super) Vec<ClassFile>);

impl StoredMeasurement for Version {
    const KIND: &str = "version";
}

impl StoredMeasurement for Family {
    const KIND: &str = "class files";
}

pub(super) fn top_level(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

impl Program {
    pub(super) fn of(launches: &[Launch], hashes: &FileHashes) -> Result<Self> {
        let outputs = launches.iter().flat_map(|launch| &launch.outputs).filter(|output| !output.is_test);
        let mut folders: Vec<&Path> = outputs.map(|output| output.path.as_path()).collect();
        folders.sort_unstable();
        folders.dedup();
        Self::in_folders(&folders, hashes)
    }

    pub(super) fn in_folders(folders: &[&Path], hashes: &FileHashes) -> Result<Self> {
        let mut found = BTreeMap::new();
        for folder in folders {
            for (file, content) in hashes.hash_tree(folder)? {
                // No class has a hyphen in its name: this leaves out module-info, package-info and META-INF.
                if let Some(name) = file.strip_suffix(".class").filter(|name| !name.contains('-')) {
                    found.entry(name.replace('/', ".")).or_insert((folder.join(&file), content));
                }
            }
        }
        let mut families = BTreeMap::<&str, Fingerprinter>::new();
        for (name, (_, content)) in &found {
            families.entry(top_level(name)).or_default().add(name).add_number(content.0);
        }
        let version =
            Version(families.into_iter().map(|(name, family)| (name.to_owned(), family.finish())).collect());
        Ok(Self { files: found.into_iter().map(|(name, (path, _))| (name, path)).collect(), version })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The node of the network that a class counts towards.
    pub(super) fn holder<'a>(&self, class: &'a str) -> &'a str {
        javap::holder(class, |outer| self.files.contains_key(outer))
    }

    pub(super) fn read_all(&self) -> Result<Vec<ClassFile>> {
        self.files.iter().map(read).collect()
    }

    pub(super) fn read_family(&self, top: &str) -> Result<Family> {
        let near = self.files.range(top.to_owned()..).take_while(|(name, _)| name.starts_with(top));
        near.filter(|(name, _)| top_level(name) == top).map(read).collect::<Result<_>>().map(Family)
    }

    /// Keeps this version, with the families that the one before it lacks.
    pub(super) fn save(&self, store: &Store) -> Result<()> {
        let latest = Version::load(store, LATEST)?.unwrap_or_default();
        let writer = store.writer()?;
        for (top, content) in
            self.version.0.iter().filter(|(top, content)| latest.0.get(*top) != Some(content))
        {
            self.read_family(top)?.save(&writer, content)?;
        }
        self.version.save(&writer, self.version.id())?;
        self.version.save(&writer, LATEST)?;
        writer.commit()
    }
}

impl Version {
    pub(super) fn any_is_stored(store: &Store) -> Result<bool> {
        Ok(store.measurement(Self::KIND, LATEST)?.is_some())
    }

    pub(super) fn id(&self) -> Fingerprint {
        let mut id = Fingerprinter::default();
        self.0.values().for_each(|content| _ = id.add_number(content.0));
        id.finish()
    }
}

fn read((name, path): (&String, &PathBuf)) -> Result<ClassFile> {
    Ok(ClassFile { name: name.clone(), bytes: fs_err::read(path)? })
}
