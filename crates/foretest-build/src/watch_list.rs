//! Where a person could change the inputs of a build.

use std::path::{Path, PathBuf};

use crate::build_input::BuildInput;

/// The paths that a watcher has to look at for the build's sake.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WatchList {
    /// Files, which may be missing.
    pub files: Vec<PathBuf>,
    /// Folders whose whole content matters.
    pub folders: Vec<PathBuf>,
    /// Folders whose names matter.
    pub listings: Vec<PathBuf>,
}

impl WatchList {
    /// Outside the project, only files that exist are worth a watch.
    pub(crate) fn of<'a>(inputs: impl Iterator<Item = &'a BuildInput>, root: &Path) -> Self {
        let mut list = Self::default();
        for input in inputs {
            match input {
                BuildInput::File(path) | BuildInput::Data(path)
                    if path.starts_with(root) || path.is_file() =>
                {
                    list.files.push(path.clone());
                }
                BuildInput::Presence(path) if path.starts_with(root) => list.files.push(path.clone()),
                BuildInput::Files(set) | BuildInput::Logic(set) if set.includes.is_empty() => {
                    list.folders.push(set.dir.clone());
                }
                BuildInput::Listing { dir, .. } if dir.starts_with(root) => list.listings.push(dir.clone()),
                BuildInput::Project { root, .. } => list.folders.push(root.clone()),
                _ => {}
            }
        }
        list
    }
}
