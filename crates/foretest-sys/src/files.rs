//! Fingerprints of files, which are read again only when their metadata changed.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, SystemTime};

use foretest_core::{Fingerprint, Fingerprinter};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::listing::{files_under, is_absence};
use crate::platform::{FileVersion, system};

/// A file this fresh could be written again within one tick of the file system's clock.
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// Looking at fewer files than this costs less than handing them to another thread.
pub const FILES_A_TASK: usize = 64;

/// A cache of content fingerprints that is kept between runs.
#[derive(Debug)]
pub struct FileHashes {
    saved_at: PathBuf,
    known: RwLock<FxHashMap<OsString, (Stamp, Fingerprint)>>,
    unsaved: AtomicBool,
}

impl FileHashes {
    /// Opens the cache saved at this path. A missing or damaged one is empty.
    pub fn load(saved_at: PathBuf) -> Self {
        let known = read_cache(&saved_at).unwrap_or_default();
        Self { saved_at, known: RwLock::new(known), unsaved: AtomicBool::new(false) }
    }

    /// The fingerprint of a file's content; [`Fingerprint::ABSENT`] if no regular file is there.
    pub fn hash(&self, path: &Path) -> io::Result<Fingerprint> {
        match self.hash_existing(path) {
            Err(error) if is_absence(&error) => Ok(Fingerprint::ABSENT),
            hashed => hashed,
        }
    }

    /// Every file under `folder` with its `/`-separated path from there, sorted by that path.
    pub fn hash_tree(&self, folder: &Path) -> io::Result<Vec<(String, Fingerprint)>> {
        let with_hash = |name: String| self.hash(&folder.join(&name)).map(|hash| (name, hash));
        let names = files_under(folder, usize::MAX, |_| false)?;
        let mut hashed = names
            .into_par_iter()
            .with_min_len(FILES_A_TASK)
            .map(with_hash)
            .collect::<io::Result<Vec<_>>>()?;
        hashed.retain(|(_, fingerprint)| *fingerprint != Fingerprint::ABSENT);
        Ok(hashed)
    }

    /// Writes the cache, if it has learnt anything.
    pub fn save(&self) -> io::Result<()> {
        if !self.unsaved.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        write_cache(&self.saved_at, &*self.known.read().unwrap_or_else(PoisonError::into_inner))
    }

    fn hash_existing(&self, path: &Path) -> io::Result<Fingerprint> {
        let metadata = fs_err::metadata(path)?;
        if !metadata.is_file() {
            return Ok(Fingerprint::ABSENT);
        }
        let stamp = Stamp::of(path, &metadata);
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner).get(path.as_os_str()).copied();
        if let Some((known_stamp, fingerprint)) = known
            && Some(known_stamp) == stamp
        {
            return Ok(fingerprint);
        }
        let settled = stamp.filter(Stamp::is_settled);
        let mut hasher = Fingerprinter::default();
        io::copy(&mut fs_err::File::open(path)?, &mut hasher)?;
        let fingerprint = hasher.finish();
        if let Some(stamp) = settled {
            let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
            known.insert(path.as_os_str().to_owned(), (stamp, fingerprint));
            self.unsaved.store(true, Ordering::Relaxed);
        }
        Ok(fingerprint)
    }
}

/// The path of `path` from `folder`, with `/` on every system.
pub fn relative_name(folder: &Path, path: &Path) -> String {
    let relative = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    relative.replace(std::path::MAIN_SEPARATOR, "/")
}

/// When a file or folder was last written to, renamed or touched, as far as its metadata alone tells.
pub fn changed_at(metadata: &std::fs::Metadata) -> Option<SystemTime> {
    // With no path to open, Windows gives the modification time.
    crate::os::changed_at(Path::new(""), metadata)
}

/// Reads what [`write_cache`] wrote. Whatever is wrong with the file, it can be worked out again.
pub fn read_cache<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = std::fs::read(path).ok()?;
    let (checksum, content) = bytes.split_first_chunk::<8>()?;
    let intact = Fingerprint::of(content).0 == u64::from_le_bytes(*checksum);
    intact.then(|| postcard::from_bytes(content).ok()).flatten()
}

/// Replaces a cache file in one step, so that a reader sees the old content or the new.
pub fn write_cache<T: Serialize>(path: &Path, value: &T) -> io::Result<()> {
    let content = postcard::to_stdvec(value).map_err(io::Error::other)?;
    let folder = path.parent().unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&Fingerprint::of(&content).0.to_le_bytes())?;
    file.write_all(&content)?;
    file.persist(path)?;
    Ok(())
}

/// Metadata that changes whenever a file's content does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stamp {
    size: u64,
    file_id: u64,
    changed_at: SystemTime,
}

impl Stamp {
    fn of(path: &Path, metadata: &std::fs::Metadata) -> Option<Self> {
        let FileVersion { file_id, changed_at } = system::file_version(path, metadata)?;
        Some(Self { size: metadata.len(), file_id, changed_at })
    }

    fn is_settled(&self) -> bool {
        self.changed_at.elapsed().unwrap_or_else(|ahead| ahead.duration()) > SETTLING_TIME
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_keeps_size_and_modification_time_is_seen() {
        let folder = tempfile::tempdir().unwrap();
        let (path, cache) = (folder.path().join("A.java"), folder.path().join("cache"));
        fs_err::write(&path, "one").unwrap();
        std::thread::sleep(SETTLING_TIME + Duration::from_secs(1));
        let hashes = FileHashes::load(cache.clone());
        let before = hashes.hash(&path).unwrap();
        hashes.save().unwrap();
        assert!(cache.is_file(), "a small file is cached too");

        let modified = fs_err::metadata(&path).unwrap().modified().unwrap();
        fs_err::write(&path, "two").unwrap();
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        assert_ne!(FileHashes::load(cache).hash(&path).unwrap(), before);
    }

    #[test]
    fn a_tree_lists_its_files_in_order_and_a_missing_one_is_empty() {
        let folder = tempfile::tempdir().unwrap();
        fs_err::create_dir(folder.path().join("a")).unwrap();
        fs_err::write(folder.path().join("b"), "").unwrap();
        fs_err::write(folder.path().join("a/é"), "").unwrap();
        let hashes = FileHashes::load(folder.path().join("cache"));
        let names: Vec<_> = hashes.hash_tree(folder.path()).unwrap().into_iter().map(|file| file.0).collect();
        assert_eq!(names, ["a/é", "b"]);
        assert_eq!(hashes.hash_tree(&folder.path().join("none")).unwrap(), []);
        assert_eq!(hashes.hash(&folder.path().join("b/c")).unwrap(), Fingerprint::ABSENT);
    }

    #[test]
    fn a_damaged_cache_reads_as_none() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("cache");
        write_cache(&path, &vec![1u8, 2, 3]).unwrap();
        assert_eq!(read_cache(&path), Some(vec![1u8, 2, 3]));
        let mut bytes = fs_err::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs_err::write(&path, bytes).unwrap();
        assert_eq!(read_cache::<Vec<u8>>(&path), None);
    }
}
