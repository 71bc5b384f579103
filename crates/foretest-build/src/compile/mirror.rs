//! Tests that open `target/test-classes/…` by name, and not through the class path.
//!
//! For their sake the build's own class folders are kept equal to foretest's. Other projects' are left alone.

use std::path::Path;
use std::sync::LazyLock;

use foretest_core::Result;
use regex::bytes::Regex;

use super::state::remove_output;
use crate::file_set::{FileSet, join};
use crate::model::Unit;
use crate::remove;
use foretest_sys::{FileHashes, read_cache, write_cache};

/// Notes whether a source, resource or setting of this class folder names one of the build's.
pub(crate) fn look_for_mention(text: &[u8], output: &Path) -> Result<()> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)\btest-classes\b|\b(target|build)([/\\]+|",\s*")(classes|resources)\b"#)
            .expect("a valid pattern")
    });
    if NAMED.is_match(text) {
        fs_err::create_dir_all(output)?;
        fs_err::write(output.with_extension("mirrored"), "")?;
    }
    Ok(())
}

pub(super) fn is_wanted_by(unit: &Unit) -> bool {
    unit.output.with_extension("mirrored").exists()
}

/// Removes only files that it put there itself.
pub(super) fn update(unit: &Unit, hashes: &FileHashes) -> Result<()> {
    let Some([classes, resources]) = &unit.build_folders else { return Ok(()) };
    let folder_of = |name: &str| if name.ends_with(".class") { classes } else { resources };
    let names = FileSet::all_of(&unit.output).names()?;
    let list = unit.output.with_extension("mirror");
    let before: Vec<String> = read_cache(&list).unwrap_or_default();
    if before != names {
        let gone = before.iter().filter(|name| names.binary_search(name).is_err());
        gone.into_iter().try_for_each(|name| remove_output(folder_of(name), name))?;
        write_cache(&list, &names)?;
    }
    for name in &names {
        let (source, copy) = (join(&unit.output, name), join(folder_of(name), name));
        if hashes.hash(&copy)? != hashes.hash(&source)? {
            remove(&copy)?;
            fs_err::create_dir_all(copy.parent().unwrap_or(resources))?;
            fs_err::copy(source, copy)?;
        }
    }
    Ok(())
}
