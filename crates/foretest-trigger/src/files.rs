//! Small file chores that the checkout, the queue and the watcher share.

use std::fs::{Metadata, TryLockError};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foretest_core::{Cancel, Error, Fingerprint, Fingerprinter, Result};
use foretest_sys::{POLL, os};
use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

/// Tells that a file changed, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(crate) size: u64,
    pub(crate) changed_at: SystemTime,
}

impl Stamp {
    pub(crate) fn of(path: &Path, metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            changed_at: os::changed_at(path, metadata).unwrap_or(SystemTime::UNIX_EPOCH),
        }
    }

    /// The stamp of `path` itself, even if it is a link.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().map(|metadata| Self::of(path, &metadata))
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        let since_epoch = self.changed_at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Fingerprinter::default().add_number(self.size).add(since_epoch.as_nanos().to_le_bytes()).finish()
    }
}

/// A pattern for paths below a root, in which `*` stays within a folder and `**` does not.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    root: PathBuf,
    matcher: GlobMatcher,
    /// The deepest path that holds every match.
    pub(crate) base: PathBuf,
}

impl Pattern {
    pub(crate) fn new(root: &Path, glob: &str) -> Result<Self> {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        if glob.is_empty() || glob.starts_with('/') || glob.split('/').any(|part| part == "..") {
            return Err(Error::usage(format!("the pattern {glob:?} is not inside the project"))
                .with_hint("give a path from the project's root, such as config/*.properties"));
        }
        let parsed = GlobBuilder::new(glob).literal_separator(true).build();
        let matcher =
            parsed.map_err(|error| Error::usage(error.to_string()).caused_by(&error))?.compile_matcher();
        let literal = glob.split('/').take_while(|part| !part.contains(['*', '?', '[', '{', '\\']));
        let base = literal.fold(root.to_owned(), |base, part| base.join(part));
        Ok(Self { root: root.to_owned(), matcher, base })
    }

    /// Whether the pattern names `path`, or a folder that holds it.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        let relative = path.strip_prefix(&self.root);
        relative.is_ok_and(|path| path.ancestors().any(|path| self.matcher.is_match(path)))
    }
}

/// Replaces a file in one step, so that no reader sees half of it.
pub(crate) fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    fs_err::write(&draft, content)?;
    Ok(fs_err::rename(draft, path)?)
}

/// Removes a file, a link or a whole folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs_err::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => Ok(fs_err::remove_dir_all(path)?),
        Ok(_) => Ok(fs_err::remove_file(path)?),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Waits for the lock on `path`. It lasts until the file is dropped or the process ends.
pub(crate) fn lock(path: &Path, cancel: &Cancel) -> Result<std::fs::File> {
    let file = fs_err::OpenOptions::new().create(true).truncate(false).write(true).open(path)?.into_parts().0;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => cancel.check()?,
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        std::thread::sleep(POLL);
    }
}
