//! Fingerprints of the files and folders in the working tree.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foretest_core::{Fingerprint, Fingerprinter, Input};
use foretest_java::Module;
use foretest_sys::{FileHashes, os, relative_name};
use rustc_hash::FxHashMap;

use super::outputs::digest;
use crate::Config;
use crate::config::PathGlob;

/// Folders that tools keep for themselves, wherever they are.
const TOOL_FOLDERS: [&str; 4] = [".git", ".foretest", ".gradle", ".idea"];

/// The working tree during one run.
pub(crate) struct ProjectFiles {
    root: PathBuf,
    modules: Vec<Module>,
    ignored: Vec<PathGlob>,
    hashes: Arc<FileHashes>,
    began: SystemTime,
    /// What was in the root and in each module's folder when the run began.
    at_start: FxHashMap<PathBuf, Vec<PathBuf>>,
}

impl ProjectFiles {
    pub(crate) fn new(root: &Path, modules: &[Module], config: &Config, hashes: Arc<FileHashes>) -> Self {
        let (modules, ignored) = (modules.to_vec(), config.ignore.clone());
        let began = SystemTime::now();
        let with_entries = |folder: PathBuf| {
            let entries = std::fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.path()).collect();
            Some((folder, entries))
        };
        let folders = modules.iter().map(|module| root.join(&module.name)).chain([root.to_owned()]);
        let at_start = folders.filter_map(with_entries).collect();
        Self { root: root.to_owned(), modules, ignored, hashes, began, at_start }
    }

    /// The fingerprint of a file, folder or glob.
    pub(crate) fn fingerprint(&self, input: &Input) -> Fingerprint {
        let found = match input {
            Input::File(name) | Input::Listing(name) | Input::Presence(name) if self.is_ignored(name) => {
                return Fingerprint::of("ignored");
            }
            Input::File(name) => self.hashes.hash(&self.root.join(name)),
            Input::Listing(name) => self.listing(&self.root.join(name)),
            Input::Presence(name) => Ok(presence(&self.root.join(name))),
            Input::Glob(glob) => return self.digest_of(&self.matching(glob)),
            _ => return Fingerprint::ABSENT,
        };
        found.unwrap_or_else(|error| Fingerprint::of(error.kind().to_string()))
    }

    /// Whether the input was written to since the run began, so that no test can be credited with it.
    pub(crate) fn moved(&self, input: &Input) -> bool {
        match input {
            Input::File(name) | Input::Listing(name) | Input::Presence(name) if self.is_ignored(name) => {
                false
            }
            Input::Presence(name) if self.root.join(name).exists() => {
                let created = std::fs::metadata(self.root.join(name)).and_then(|metadata| metadata.created());
                created.is_ok_and(|time| self.is_during_run(time)) && !self.is_built(&self.root.join(name))
            }
            Input::File(name) | Input::Listing(name) | Input::Presence(name) => {
                self.was_written(&self.root.join(name))
            }
            Input::Glob(glob) => self.matching(glob).iter().any(|path| self.was_written(path)),
            _ => false,
        }
    }

    /// The files of these modules that git does not ignore, apart from sources and build output.
    pub(crate) fn of_modules(&self, names: &[&str]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for module in self.modules.iter().filter(|module| names.contains(&module.name.as_str())) {
            let folder = self.root.join(&module.name);
            let others = self.modules.iter().filter(|other| other.name != module.name && other.name != ".");
            let mut skipped: Vec<PathBuf> = others.map(|other| self.root.join(&other.name)).collect();
            skipped.extend(module.source_roots.iter().chain([&module.build_dir]).cloned());
            let mut walk = ignore::WalkBuilder::new(folder.components().collect::<PathBuf>());
            walk.hidden(false).require_git(false).git_global(false).ignore(false).parents(false);
            walk.filter_entry(move |entry| {
                !is_tool_folder(entry.path()) && !skipped.iter().any(|s| s == entry.path())
            });
            let found =
                walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
            files.extend(found.map(ignore::DirEntry::into_path));
        }
        files.retain(|path| {
            let name = relative_name(&self.root, path);
            !self.is_ignored(&name) && name != Config::FILE && name != Config::LOCAL_FILE
        });
        files
    }

    pub(crate) fn digest_of(&self, files: &[PathBuf]) -> Fingerprint {
        let hash =
            |path: &PathBuf| (relative_name(&self.root, path), self.hashes.hash(path).unwrap_or_default());
        let mut hashed: Vec<_> = files.iter().map(hash).collect();
        hashed.sort_unstable();
        digest(&hashed)
    }

    /// For a file that is not there, this asks about the folder that it could have been removed from.
    pub(crate) fn was_written(&self, path: &Path) -> bool {
        let nearest = path.ancestors().find_map(|path| os::changed_at(path, &path.metadata().ok()?));
        !self.is_built(path) && !self.stayed_absent(path) && nearest.is_some_and(|at| self.is_during_run(at))
    }

    /// Tests run in their module's folder and leave scratch files there, so its own time says little.
    fn stayed_absent(&self, path: &Path) -> bool {
        let Some(first_missing) = path.ancestors().take_while(|path| !path.exists()).last() else {
            return false;
        };
        let before = first_missing.parent().and_then(|folder| self.at_start.get(folder));
        before.is_some_and(|entries| !entries.iter().any(|entry| entry == first_missing))
    }

    /// Whether the input's fingerprint may depend on a folder that the build writes.
    pub(crate) fn may_be_built(&self, input: &Input) -> bool {
        match input {
            Input::File(name) | Input::Listing(name) | Input::Presence(name) => {
                self.is_built(&self.root.join(name))
            }
            Input::Glob(_) => true,
            _ => false,
        }
    }

    /// Tests use the build's folder for scratch files, and people do not edit there.
    fn is_built(&self, path: &Path) -> bool {
        self.modules.iter().any(|module| path.starts_with(&module.build_dir))
    }

    fn is_during_run(&self, time: SystemTime) -> bool {
        self.began <= time && time <= SystemTime::now() + Duration::from_secs(2)
    }

    fn is_ignored(&self, name: &str) -> bool {
        self.ignored.iter().any(|glob| glob.matches(name))
    }

    fn listing(&self, folder: &Path) -> io::Result<Fingerprint> {
        let mut names = Vec::new();
        for entry in std::fs::read_dir(folder)? {
            let path = entry?.path();
            let name = relative_name(&self.root, &path);
            if !is_tool_folder(&path) && !self.is_ignored(&name) {
                names.push(name);
            }
        }
        names.sort_unstable();
        Ok(names.iter().fold(&mut Fingerprinter::default(), Fingerprinter::add).finish())
    }

    fn matching(&self, glob: &str) -> Vec<PathBuf> {
        let Ok(glob) = PathGlob::try_from(glob.to_owned()) else { return Vec::new() };
        let walk = walkdir::WalkDir::new(self.root.join(glob.base()).components().collect::<PathBuf>());
        let entries = walk.into_iter().filter_entry(|entry| !is_tool_folder(entry.path())).flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path);
        files.filter(|path| glob.matches(&relative_name(&self.root, path))).collect()
    }
}

fn is_tool_folder(path: &Path) -> bool {
    TOOL_FOLDERS.iter().any(|name| path.ends_with(name))
}

fn presence(path: &Path) -> Fingerprint {
    std::fs::metadata(path).map_or(Fingerprint::ABSENT, |found| Fingerprint::of([u8::from(found.is_dir())]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_written_or_removed_during_the_run_has_moved() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["kept", "edited", "removed"] {
            fs_err::write(path(name), "").unwrap();
        }
        let hashes = Arc::new(FileHashes::load(path("hashes")));
        let files = ProjectFiles::new(folder.path(), &[], &Config::default(), hashes);
        // File times come from a coarser clock.
        std::thread::sleep(Duration::from_millis(50));
        fs_err::write(path("edited"), "").unwrap();
        fs_err::write(path("added"), "").unwrap();
        fs_err::remove_file(path("removed")).unwrap();
        let names = ["kept", "edited", "added", "removed", "never", "config/never"];
        let moved: Vec<_> =
            names.into_iter().filter(|name| files.moved(&Input::File((*name).into()))).collect();
        assert_eq!(moved, ["edited", "added", "removed"]);
    }
}
