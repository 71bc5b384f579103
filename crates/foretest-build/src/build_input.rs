//! The things whose change means asking the build tool again.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::file_set::{DEFAULT_EXCLUDES, FileSet, join};
use foretest_sys::FileHashes;

/// A larger file counts as filtered without being read on every run.
const LARGEST_SEARCHED: u64 = 64 << 10;

/// One input of the build model.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum BuildInput {
    /// A file that people edit.
    File(PathBuf),
    /// Files that people edit.
    Files(FileSet),
    /// The same, for scripts, settings and plugins' sources.
    Logic(FileSet),
    /// A file or folder that the build downloads or generates.
    Generated(PathBuf),
    /// Whether a path exists.
    Presence(PathBuf),
    /// Those of some filtered resources that filtering could change. The others are simply copied.
    Filtered(FileSet),
    /// Sources whose API the build tool compiled against. Only an edit during the capture counts here.
    Untouched(FileSet),
    /// An environment variable.
    Environment(String),
    /// Stands for a failure, which may not happen next time.
    Failure,
}

impl BuildInput {
    /// What is in a module's `src` besides Java and resources. A generator may read it without saying so.
    pub(crate) fn other_sources(module: &Path, source_roots: &[PathBuf], resource_roots: &[PathBuf]) -> Self {
        let mut others = edited_files(&module.join("src"));
        let known = source_roots
            .iter()
            .map(|root| (root, "**/*.java"))
            .chain(resource_roots.iter().map(|root| (root, "**")));
        let known: Vec<_> = known
            .map(|(root, files)| format!("{}/{files}", foretest_sys::relative_name(&others.dir, root)))
            .collect();
        // First, since nearly every file fits one of these.
        others.excludes.splice(0..0, known.into_iter().chain(["site/**".into(), "changes/**".into()]));
        Self::Files(others)
    }

    pub(crate) fn fingerprint(&self, hashes: &FileHashes) -> Result<Fingerprint> {
        let of_files = |set: &FileSet, counts: &dyn Fn(&Path) -> bool| -> Result<Fingerprint> {
            let mut all = Fingerprinter::default();
            for name in set.names()? {
                let path = join(&set.dir, &name);
                if counts(&path) {
                    all.add(name).add_number(hashes.hash(&path)?.0);
                }
            }
            Ok(all.finish())
        };
        Ok(match self {
            Self::Generated(path) if path.is_dir() => of_files(&FileSet::all_of(path), &|_| true)?,
            Self::File(path) | Self::Generated(path) => hashes.hash(path)?,
            Self::Files(set) | Self::Logic(set) => of_files(set, &|_| true)?,
            Self::Filtered(set) => of_files(set, &may_be_filtered)?,
            Self::Presence(path) => Fingerprint(path.exists().into()),
            Self::Environment(name) => std::env::var_os(name)
                .map_or(Fingerprint::ABSENT, |value| Fingerprint::of(value.as_encoded_bytes())),
            Self::Untouched(_) | Self::Failure => Fingerprint::ABSENT,
        })
    }

    /// Whether it may have changed after the build tool read it.
    pub(crate) fn touched_since(&self, start: SystemTime) -> Result<bool> {
        let now = SystemTime::now();
        let touched = |path: &Path| {
            path.metadata().and_then(|found| found.modified()).is_ok_and(|time| (start..=now).contains(&time))
        };
        Ok(match self {
            Self::File(path) => touched(path),
            Self::Files(set) | Self::Logic(set) | Self::Filtered(set) | Self::Untouched(set) => {
                set.paths()?.iter().any(|path| touched(path))
            }
            _ => false,
        })
    }

    /// Whether it is part of the build's own definition, as against a source or a generator's input.
    pub(crate) fn is_build_logic(&self, root: &Path) -> bool {
        match self {
            Self::File(path) => path.starts_with(root),
            Self::Logic(set) => set.dir.starts_with(root),
            _ => false,
        }
    }

    /// Where a person would change it.
    pub(crate) fn edited_path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Files(set) | Self::Logic(set) if set.includes.is_empty() => Some(&set.dir),
            _ => None,
        }
    }

    /// Says that it changed.
    pub(crate) fn describe(&self, root: &Path) -> String {
        let shown = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
        match self {
            Self::File(path) | Self::Generated(path) | Self::Presence(path) => {
                format!("{} changed", shown(path))
            }
            Self::Logic(set) if !set.includes.is_empty() => "a build file changed".into(),
            Self::Files(set) | Self::Logic(set) | Self::Filtered(set) | Self::Untouched(set) => {
                format!("a file in {} changed", shown(&set.dir))
            }
            Self::Environment(name) => format!("${name} changed"),
            Self::Failure => "it failed last time".into(),
        }
    }
}

/// A folder's files, without those of editors and package managers.
pub(crate) fn edited_files(dir: &Path) -> FileSet {
    let excludes = DEFAULT_EXCLUDES.iter().chain(&["**/node_modules/**", "**/*.swp"]);
    FileSet { excludes: excludes.map(|pattern| pattern.to_string()).collect(), ..FileSet::all_of(dir) }
}

/// Filtering also converts the encoding, so only plain ASCII is safe.
fn may_be_filtered(path: &Path) -> bool {
    let is_plain = |bytes: Vec<u8>| bytes.is_ascii() && !bytes.iter().any(|byte| b"$@".contains(byte));
    !(path.metadata().is_ok_and(|found| found.len() <= LARGEST_SEARCHED)
        && std::fs::read(path).is_ok_and(is_plain))
}

/// The environment variables that these build files name.
pub(crate) fn named_variables(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<BuildInput> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let maven = r"(?:\$\{|@|>!?)env\.";
        let gradle = r#"(?:getenv|environmentVariable|getenv\(\)\.(?:get|containsKey|getOrDefault))\(\s*['"]|(?:getenv\(\)|System\.env)(?:\.|\[['"])"#;
        Regex::new(&format!(r"(?-u)(?:{maven}|{gradle})(\w+)")).expect("a valid pattern")
    });
    let mut names = Vec::new();
    for content in files.into_iter().filter_map(|file| std::fs::read(file).ok()) {
        names.extend(
            NAMED
                .captures_iter(&content)
                .map(|found| BuildInput::Environment(String::from_utf8_lossy(&found[1]).into())),
        );
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_found_in_poms_and_gradle_scripts() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = r#"${env.A} <name>!env.B</name> getenv("C") environmentVariable('D') System.env.E getenv()["F"] dev.env.x"#;
        fs_err::write(&file, text).unwrap();
        let expected = ["A", "B", "C", "D", "E", "F"].map(|name| BuildInput::Environment(name.into()));
        assert_eq!(named_variables([&file]), expected);
    }
}
