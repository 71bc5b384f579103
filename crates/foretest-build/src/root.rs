//! Finding the top of the build that holds a folder.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foretest_core::{Error, Result};
use regex::bytes::Regex;

pub(crate) const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
pub(crate) const GRADLE_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];

/// The outermost folder of the Maven reactor or Gradle build that holds `dir`.
pub fn find_root(dir: &Path) -> Result<PathBuf> {
    let dir = foretest_sys::os::real_path(dir)
        .map_err(|error| Error::usage(format!("{}: {error}", dir.display())))?;
    let is_project =
        |dir: &&Path| has(dir, &["pom.xml"]) || has(dir, &GRADLE_SETTINGS) || has(dir, &GRADLE_SCRIPTS);
    let Some(nearest) = within_repository(&dir).find(is_project) else {
        let message = format!("there is no pom.xml or Gradle build file in {} or above it", dir.display());
        return Err(Error::usage(message)
            .with_hint("run foretest inside a Maven or Gradle project, or name one with -C DIR"));
    };
    if !has(nearest, &["pom.xml"]) {
        let is_build = |dir: &&Path| has(dir, &GRADLE_SETTINGS) && !dir.ends_with("buildSrc");
        return Ok(within_repository(nearest).find(is_build).unwrap_or(nearest).to_owned());
    }
    let mut root = nearest;
    for outer in within_repository(nearest).skip(1) {
        if aggregates(&outer.join("pom.xml"), root, 0) {
            root = outer;
        }
    }
    Ok(root.to_owned())
}

fn has(dir: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| dir.join(name).is_file())
}

/// The folder and those above it, up to the top of its git working tree.
fn within_repository(dir: &Path) -> impl Iterator<Item = &Path> {
    let top = dir.ancestors().position(|dir| dir.join(".git").exists());
    dir.ancestors().take(top.map_or(usize::MAX, |top| top + 1))
}

/// Whether a pom lists this folder as a module, in any profile, directly or through other poms.
fn aggregates(pom: &Path, module: &Path, depth: usize) -> bool {
    // Bytes, since a pom may be in any encoding and may use entities that only Maven knows.
    static LISTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s-u)<!--.*?-->|<(?:module|subproject)>([^<]*)<").expect("a valid pattern")
    });
    let (Ok(content), Some(dir)) = (std::fs::read(pom), pom.parent()) else { return false };
    let names = LISTED.captures_iter(&content).filter_map(|found| found.get(1));
    let mut listed = names.filter_map(|name| {
        foretest_sys::os::real_path(dir.join(String::from_utf8_lossy(name.as_bytes()).trim())).ok()
    });
    listed.any(|path| {
        let pom = if path.is_dir() { path.join("pom.xml") } else { path };
        pom.parent() == Some(module) || (depth < 3 && aggregates(&pom, module, depth + 1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root_of(start: &str, files: &[(&str, &str)]) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let top = foretest_sys::os::real_path(folder.path()).unwrap();
        for (name, content) in files.iter().chain(&[(".git", "")]) {
            fs_err::create_dir_all(top.join(name).parent().unwrap()).unwrap();
            fs_err::write(top.join(name), content).unwrap();
        }
        fs_err::create_dir_all(top.join(start)).unwrap();
        Ok(foretest_sys::relative_name(&top, &find_root(&top.join(start))?))
    }

    #[test]
    fn a_module_leads_to_its_outermost_reactor() {
        let files = [
            ("pom.xml", "<module>a</module>"),
            ("a/pom.xml", "<module> x/b </module>"),
            ("a/x/b/pom.xml", ""),
        ];
        assert_eq!(root_of("a/x/b/src", &files).unwrap(), "");
    }

    #[test]
    fn a_project_that_the_outer_pom_does_not_list_stands_alone() {
        let files = [("pom.xml", "<!-- <module>a</module> -->"), ("a/pom.xml", "")];
        assert_eq!(root_of("a", &files).unwrap(), "a");
    }

    #[test]
    fn a_gradle_project_leads_to_its_settings() {
        let files = [("g/settings.gradle.kts", ""), ("g/a/build.gradle.kts", "")];
        assert_eq!(root_of("g/a/src", &files).unwrap(), "g");
    }

    #[test]
    fn a_folder_with_no_build_is_refused() {
        assert!(root_of("a", &[]).unwrap_err().message.contains("no pom.xml"));
    }
}
