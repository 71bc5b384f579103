//! The current fingerprint of anything that a test can depend on.

mod current_fingerprints;
mod ignored_resources;
mod jar_entries;
mod library_classes;
mod narrowed;
mod outputs;
mod project_files;

pub(crate) use current_fingerprints::{Basis, CurrentFingerprints};
pub(crate) use jar_entries::JarEntries;
pub(crate) use outputs::{OutputTree, Outputs};
pub(crate) use project_files::ProjectFiles;
