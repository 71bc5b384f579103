//! Applies `ignore` to class-path resources, which people may name in any of their places.

use std::path::Path;

use foretest_java::{Module, Output};
use foretest_sys::relative_name;

use crate::config::PathGlob;

/// The resources of one output folder that never put a test at risk.
pub(super) struct IgnoredResources<'a> {
    globs: &'a [PathGlob],
    /// The folders that its resources come from or go to in the build, from the project's root.
    folders: Vec<String>,
}

impl<'a> IgnoredResources<'a> {
    pub(super) fn of(output: &Output, modules: &[Module], root: &Path, globs: &'a [PathGlob]) -> Self {
        let built =
            if output.is_test { ["test-classes", "resources/test"] } else { ["classes", "resources/main"] };
        let mut folders = Vec::new();
        for module in modules.iter().filter(|module| module.name == output.module) {
            folders.extend(module.resource_roots.iter().map(|folder| relative_name(root, folder)));
            folders.extend(built.map(|folder| relative_name(root, &module.build_dir.join(folder))));
        }
        Self { globs, folders }
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        let matches = |glob: &PathGlob| {
            glob.matches(name) || self.folders.iter().any(|folder| glob.matches(&format!("{folder}/{name}")))
        };
        !name.ends_with(".class") && self.globs.iter().any(matches)
    }
}
