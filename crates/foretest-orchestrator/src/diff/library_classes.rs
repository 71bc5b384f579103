//! Reads the classes of the JDK and of the jars that the project's classes extend or are annotated with.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foretest_bytecode::{LibraryClass, SUMMARY_VERSION, summarise};
use foretest_core::{Fingerprint, Fingerprinter};
use foretest_java::{Jar, Jdk, Launch};
use foretest_sys::{read_cache, write_cache};
use jimage_rs::JImage;
use rustc_hash::FxHashMap;

use super::JarEntries;
use crate::Workspace;

type Known = FxHashMap<String, Option<Arc<LibraryClass>>>;

/// The library classes of one launch. Those that were read are kept for later runs.
pub(crate) struct LibraryClasses {
    java: PathBuf,
    jars: Vec<Jar>,
    entries: Arc<JarEntries>,
    cache: PathBuf,
    /// Stands for the JDK and the jars.
    key: Fingerprint,
    /// Read on first use, with how many of them the cache holds.
    known: Mutex<Option<(Known, usize)>>,
}

impl LibraryClasses {
    pub(crate) fn of(launch: &Launch, entries: Arc<JarEntries>, workspace: &Workspace) -> Self {
        let mut key = Fingerprinter::default();
        key.add_number(launch.fingerprint.0).add_number(SUMMARY_VERSION.into());
        for jar in &launch.jars {
            key.add_number(jar.fingerprint.0);
        }
        let suite = Path::new(&launch.suite.module).join(&launch.suite.execution);
        Self {
            java: launch.java.clone(),
            jars: launch.jars.clone(),
            entries,
            cache: workspace.cache_file("library-classes", &suite),
            key: key.finish(),
            known: Mutex::default(),
        }
    }

    pub(super) fn find(&self, name: &str) -> Option<Arc<LibraryClass>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (known, _) = known.get_or_insert_with(|| {
            let cached = read_cache::<(Fingerprint, Known)>(&self.cache).filter(|(key, _)| *key == self.key);
            let (_, known) = cached.unwrap_or_default();
            let count = known.len();
            (known, count)
        });
        known.entry(name.to_owned()).or_insert_with(|| self.read(name).map(Arc::new)).clone()
    }

    fn read(&self, name: &str) -> Option<LibraryClass> {
        let file = format!("{name}.class");
        let in_jars = || self.entries.holders(&file, &self.jars).find_map(|jar| read_entry(&jar.path, &file));
        let bytes = read_from_jdk(&Jdk::of(&self.java).ok()?, &file).or_else(in_jars)?;
        Some(LibraryClass::from(&summarise(&bytes).ok()?))
    }
}

impl Drop for LibraryClasses {
    fn drop(&mut self) {
        if let Ok(Some((known, cached))) = self.known.get_mut()
            && known.len() > *cached
            && let Err(error) = write_cache(&self.cache, &(self.key, known))
        {
            tracing::warn!("cannot keep what was read of the libraries: {error}");
        }
    }
}

fn read_from_jdk(jdk: &Jdk, file: &str) -> Option<Vec<u8>> {
    if jdk.version == 8 {
        return ["jre/lib/rt.jar", "lib/rt.jar"].iter().find_map(|jar| read_entry(&jdk.home.join(jar), file));
    }
    let image = JImage::open(jdk.home.join("lib/modules")).ok()?;
    let find = |module: &str| Some(image.find_resource(&format!("/{module}/{file}")).ok()??.into_owned());
    let release = fs_err::read_to_string(jdk.home.join("release")).ok()?;
    let modules = release.lines().find_map(|line| line.strip_prefix("MODULES=")).unwrap_or("java.base");
    modules.trim_matches('"').split(' ').find_map(find)
}

fn read_entry(jar: &Path, file: &str) -> Option<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(BufReader::new(std::fs::File::open(jar).ok()?)).ok()?;
    let mut bytes = Vec::new();
    archive.by_name(file).ok()?.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
