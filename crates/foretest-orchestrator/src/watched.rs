//! The paths whose change can alter a run's result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foretest_build::WatchList;
use foretest_core::Input;
use foretest_java::Build;

use crate::inventory::Inventory;
use crate::{Config, Workspace};

/// What a watcher has to look at, as far as the runs so far have shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Watched {
    /// Folders whose whole content matters: sources, resources and the build's own code.
    pub folders: BTreeSet<PathBuf>,
    /// Build files, the configuration, and files that tests read or looked for.
    pub files: BTreeSet<PathBuf>,
    /// Folders that tests listed.
    pub listings: BTreeSet<PathBuf>,
    /// Globs from the project's root that the configuration declares as inputs.
    pub globs: BTreeSet<String>,
    /// Folders that the build and foretest write to, which never matter.
    pub outputs: BTreeSet<PathBuf>,
    /// Whether the build has said where its files are. It cannot while a build file is broken.
    pub is_complete: bool,
}

impl Watched {
    pub(crate) fn add_workspace(&mut self, workspace: &Workspace) {
        self.files.extend([Config::FILE, Config::LOCAL_FILE].map(|name| workspace.root.join(name)));
        self.folders.extend([".mvn", "buildSrc/src", "gradle"].map(|name| workspace.root.join(name)));
        self.outputs.insert(workspace.state_dir.clone());
    }

    pub(crate) fn add_build(&mut self, build: &Build, inputs: WatchList) {
        self.is_complete = true;
        self.files.extend(inputs.files);
        self.folders.extend(inputs.folders);
        self.listings.extend(inputs.listings);
        for module in &build.modules {
            let roots = module.source_roots.iter().chain(&module.resource_roots);
            self.folders.extend(roots.filter(|root| !root.starts_with(&module.build_dir)).cloned());
            self.outputs.insert(module.build_dir.clone());
        }
    }

    pub(crate) fn add_inventory(&mut self, root: &Path, inventory: &Inventory) {
        let bases: Vec<_> = inventory.suites.iter().map(|suite| suite.current.basis()).collect();
        let bases = bases.iter().chain(inventory.cached_clean.iter().map(|cache| &cache.basis));
        for input in bases.flat_map(|basis| basis.others()) {
            match input {
                Input::File(name) | Input::Presence(name) => self.files.insert(root.join(name)),
                Input::Listing(name) => self.listings.insert(root.join(name)),
                Input::Glob(glob) => self.globs.insert(glob.clone()),
                _ => false,
            };
        }
    }
}
