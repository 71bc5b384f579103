//! Which jars a JVM may keep open while it waits.

use std::path::Path;

use foretest_sys::os::LOCKS_OPEN_FILES;

/// Whether a JVM that holds these open could make the user's `mvn install` or `gradle clean` fail.
pub fn would_lock_built_jars(class_path: impl IntoIterator<Item = impl AsRef<Path>>) -> bool {
    LOCKS_OPEN_FILES
        && class_path.into_iter().any(|entry| entry.as_ref().is_file() && !is_downloaded(entry.as_ref()))
}

/// No build writes over a release that its tool has downloaded.
fn is_downloaded(jar: &Path) -> bool {
    if jar.ancestors().any(|folder| folder.ends_with("modules-2/files-2.1")) {
        return true;
    }
    // Maven notes `name>repository=` for each file, with no repository for one that was installed.
    let origins = std::fs::read_to_string(jar.with_file_name("_remote.repositories")).unwrap_or_default();
    let name = jar.file_name().unwrap_or_default().to_string_lossy();
    let repositories: Vec<_> =
        origins.lines().filter_map(|line| line.strip_prefix(&*name)?.strip_prefix('>')).collect();
    !name.contains("SNAPSHOT") && !repositories.is_empty() && !repositories.contains(&"=")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_release_from_a_repository_counts_as_downloaded() {
        let folder = tempfile::tempdir().unwrap();
        let origins =
            "#NOTE\r\na-1.jar>central=\r\nb-1.jar>=\r\nb-1.jar>central=\r\nc-1-SNAPSHOT.jar>central=\r\n";
        fs_err::write(folder.path().join("_remote.repositories"), origins).unwrap();
        let names = ["a-1.jar", "b-1.jar", "c-1-SNAPSHOT.jar", "d-1.jar", "modules-2/files-2.1/e/e-1.jar"];
        assert_eq!(
            names.map(|name| is_downloaded(&folder.path().join(name))),
            [true, false, false, false, true]
        );
    }
}
