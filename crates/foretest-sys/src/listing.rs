//! Listing the files under a folder.

use std::io;
use std::path::{MAIN_SEPARATOR, Path};

use walkdir::WalkDir;

/// The files down to `depth` as `/`-separated paths from `folder`, sorted. Links are followed.
pub fn files_under(
    folder: &Path,
    depth: usize,
    skips_folder: impl Fn(&str) -> bool,
) -> io::Result<Vec<String>> {
    let start = folder.to_string_lossy().len();
    let mut names = Vec::new();
    // The guard against looping links opens every folder above this one, so it waits for a link to show up.
    'walks: for follows_links in [false, true] {
        names.clear();
        let mut walk =
            WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(follows_links).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) if entry.file_type().is_symlink() && !follows_links => continue 'walks,
                Ok(entry) => entry,
                // A link that dangles or loops, or a file that went away during the walk.
                Err(error) if error.io_error().is_none_or(is_absence) => continue,
                Err(error) => return Err(error.into()),
            };
            let path = entry.path().to_string_lossy();
            let name = path[start..].trim_start_matches(MAIN_SEPARATOR).replace(MAIN_SEPARATOR, "/");
            if entry.file_type().is_file() {
                names.push(name);
            } else if entry.file_type().is_dir() && skips_folder(&name) {
                walk.skip_current_dir();
            }
        }
        break;
    }
    names.sort_unstable();
    Ok(names)
}

pub(crate) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_unless_they_dangle_or_loop() {
        let folder = tempfile::tempdir().unwrap();
        let (root, outside) = (folder.path().join("é root"), folder.path().join("outside"));
        for file in [root.join("a/x"), root.join("z"), outside.join("y")] {
            fs_err::create_dir_all(file.parent().unwrap()).unwrap();
            fs_err::write(file, "").unwrap();
        }
        let listed = |folder: &Path| files_under(folder, usize::MAX, |_| false).unwrap();
        assert_eq!(listed(&root), ["a/x", "z"]);
        assert_eq!(listed(&root.join("")), ["a/x", "z"]);

        symlink(&outside, root.join("linked")).unwrap();
        symlink(&root, root.join("a/loop")).unwrap();
        symlink("nowhere", root.join("dangling")).unwrap();
        assert_eq!(listed(&root), ["a/x", "linked/y", "z"]);
        assert_eq!(listed(&root.join("linked")), ["y"]);
        assert_eq!(files_under(&root, usize::MAX, |name| name == "a").unwrap(), ["linked/y", "z"]);
        assert_eq!(files_under(&root, 1, |_| false).unwrap(), ["z"]);
    }
}
