//! What differs between operating systems, behind the same names on each.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use crate::platform::system;
pub use system::{
    LOCKS_OPEN_FILES, LONGEST_COMMAND_LINE, MORE_WATCHES, PATH_LIST_SEPARATOR, WATCHES_TREES,
    check_working_folder, copy_link, is_executable, is_network_folder, lower_priority, make_executable,
    native_encoding, notification, path_from_git, real_path, script_name, shell, spawn_detached,
};

/// When the file or folder with this metadata was last written, renamed or touched.
pub fn changed_at(path: &Path, metadata: &Metadata) -> Option<SystemTime> {
    let version = system::file_version(path, metadata);
    version.map(|version| version.changed_at).or_else(|| metadata.modified().ok())
}

/// What a program printed, with `\n` at the end of each line.
pub fn printed_text(bytes: &[u8]) -> String {
    native_encoding().decode(bytes).0.replace("\r\n", "\n")
}
