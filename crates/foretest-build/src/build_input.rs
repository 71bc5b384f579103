//! The things whose change means asking the build tool again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_sys::{FileHashes, relative_name};
use serde::{Deserialize, Serialize};

use crate::file_set::{DEFAULT_EXCLUDES, FileSet, Patterns, join};
use crate::resources::{self, Resources};

/// A larger file counts as filtered without being read on every run.
const LARGEST_SEARCHED: u64 = 64 << 10;
/// The fingerprint of a folder where a file may be.
const FOLDER: Fingerprint = Fingerprint(1);
/// They differ from one shell or terminal to the next.
const VOLATILE_VARIABLES: [&str; 9] =
    ["_", "COLORTERM", "COLUMNS", "LINES", "OLDPWD", "PWD", "SHLVL", "TERM", "TERM_PROGRAM"];

/// One input of the build model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum BuildInput {
    /// A file that defines the build. It may be missing.
    File(PathBuf),
    /// A file that a generator uses. It may be missing.
    Data(PathBuf),
    /// Files that people edit.
    Files(FileSet),
    /// The same, for scripts, settings and plugins' sources.
    Logic(FileSet),
    /// A file or folder that the build downloads or generates.
    Generated(PathBuf),
    /// Whether a path exists.
    Presence(PathBuf),
    /// The names in a folder.
    Listing { dir: PathBuf, except: Vec<String> },
    /// Every file that git does not ignore, for a step that could not be observed.
    Project { root: PathBuf, except: Vec<PathBuf> },
    /// Those of some filtered resources that filtering could change. The others are simply copied.
    Filtered(FileSet),
    /// The resources that share a name with another, among which only the build tool can choose.
    Overlaid(Vec<Resources>),
    /// Sources whose API the build tool compiled against. Only an edit during the capture counts here.
    Untouched(FileSet),
    /// An environment variable.
    Environment(String),
    /// The whole environment.
    AllVariables,
    /// When the build would look for newer versions again, in milliseconds since 1970.
    Expiry(u64),
    /// Stands for a failure, which may not happen next time.
    Failure,
}

impl BuildInput {
    /// What is in a module's `src` besides Java and resources. A generator's own program may read it.
    pub(crate) fn other_sources(module: &Path, source_roots: &[PathBuf], resource_roots: &[PathBuf]) -> Self {
        let mut others = edited_files(&module.join("src"));
        let sources =
            source_roots.iter().map(|root| format!("{}/**/*.java", relative_name(&others.dir, root)));
        let resources = resource_roots.iter().map(|root| format!("{}/**", relative_name(&others.dir, root)));
        // First, since nearly every file fits one of these.
        let known: Vec<String> =
            sources.chain(resources).chain(["site/**".into(), "changes/**".into()]).collect();
        others.excludes.splice(0..0, known);
        Self::Files(others)
    }

    /// The files directly in a folder. Local settings lie there, and git ignores them.
    pub(crate) fn top_files(dir: &Path) -> Self {
        Self::Files(FileSet { includes: vec!["*".into()], ..edited_files(dir) })
    }

    pub(crate) fn fingerprint(&self, hashes: &FileHashes) -> Result<Fingerprint> {
        let of_files = |dir: &Path, paths: &[PathBuf]| -> Result<Fingerprint> {
            let mut all = Fingerprinter::default();
            for path in paths {
                all.add(relative_name(dir, path)).add_number(hashes.hash(path)?.0);
            }
            Ok(all.finish())
        };
        Ok(match self {
            Self::File(path) | Self::Data(path) => match hashes.hash(path) {
                Ok(Fingerprint::ABSENT) if path.is_dir() => FOLDER,
                // The build may look at a file that it has no right to read.
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => FOLDER,
                hashed => hashed?,
            },
            Self::Generated(path) if path.is_dir() => of_files(path, &FileSet::all_of(path).paths()?)?,
            Self::Generated(path) => hashes.hash(path)?,
            Self::Files(set) | Self::Logic(set) => of_files(&set.dir, &set.paths()?)?,
            Self::Filtered(set) => {
                let mut paths = set.paths()?;
                paths.retain(|path| may_be_filtered(path));
                of_files(&set.dir, &paths)?
            }
            Self::Project { root, .. } => of_files(root, &self.edited_paths()?)?,
            Self::Overlaid(_) => of_files(Path::new(""), &self.edited_paths()?)?,
            Self::Presence(path) => Fingerprint(path.exists().into()),
            Self::Listing { dir, except } => Fingerprint::of(names_in(dir, except)?.join("\0")),
            Self::Environment(name) => std::env::var_os(name)
                .map_or(Fingerprint::ABSENT, |value| Fingerprint::of(value.as_encoded_bytes())),
            Self::AllVariables => all_variables(),
            Self::Untouched(_) | Self::Expiry(_) | Self::Failure => Fingerprint::ABSENT,
        })
    }

    /// Whether it counts as changed whatever its fingerprint.
    pub(crate) fn has_expired(&self) -> bool {
        match self {
            Self::Expiry(millis) => {
                SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now.as_millis() >= u128::from(*millis))
            }
            _ => *self == Self::Failure,
        }
    }

    /// Whether it may have changed after the build tool read it.
    pub(crate) fn touched_since(&self, start: SystemTime) -> Result<bool> {
        let now = SystemTime::now();
        let is_touched = |path: &PathBuf| {
            let Ok(file) = path.metadata() else { return false };
            file.is_file() && file.modified().is_ok_and(|time| (start..=now).contains(&time))
        };
        Ok(self.edited_paths()?.iter().any(is_touched))
    }

    /// The files behind it that people edit.
    fn edited_paths(&self) -> Result<Vec<PathBuf>> {
        Ok(match self {
            Self::File(path) | Self::Data(path) => vec![path.clone()],
            Self::Files(set) | Self::Logic(set) | Self::Filtered(set) | Self::Untouched(set) => {
                set.paths()?
            }
            Self::Listing { dir, except } => {
                names_in(dir, except)?.iter().map(|name| join(dir, name)).collect()
            }
            Self::Project { root, except } => project_files(root, except)?,
            Self::Overlaid(sets) => resources::overlaid(sets)?.into_values().flatten().collect(),
            _ => Vec::new(),
        })
    }

    /// Whether it is part of the build's own definition, as against a source or a generator's input.
    pub(crate) fn is_build_logic(&self, root: &Path) -> bool {
        match self {
            Self::File(path) => path.starts_with(root) && path.is_file(),
            Self::Logic(set) => set.dir.starts_with(root),
            _ => false,
        }
    }

    /// Whether its change leaves the build's own reading as it was. Gradle is told the inputs of a generator,
    /// and would itself miss any other.
    pub(crate) fn is_edit(&self) -> bool {
        use BuildInput::{Data, Failure, Files, Filtered, Listing, Overlaid, Untouched};
        matches!(
            self,
            Files(_) | Data(_) | Listing { .. } | Filtered(_) | Overlaid(_) | Untouched(_) | Failure
        )
    }

    /// Says that it changed.
    pub(crate) fn describe(&self, root: &Path) -> String {
        let shown = |path: &Path| match path.strip_prefix(root) {
            Ok(inside) if inside.as_os_str().is_empty() => "the project".to_owned(),
            inside => inside.unwrap_or(path).display().to_string(),
        };
        match self {
            Self::File(path) | Self::Data(path) | Self::Generated(path) | Self::Presence(path) => {
                format!("{} changed", shown(path))
            }
            Self::Logic(set) if !set.includes.is_empty() => "a build file changed".into(),
            Self::Files(set) | Self::Logic(set) | Self::Filtered(set) | Self::Untouched(set) => {
                format!("a file in {} changed", shown(&set.dir))
            }
            Self::Listing { dir, .. } => format!("a file in {} came or went", shown(dir)),
            Self::Project { .. } => "a file changed, and foretest cannot see all that the build reads".into(),
            Self::Overlaid(_) => "a resource that has the name of another changed".into(),
            Self::Environment(name) => format!("${name} changed"),
            Self::AllVariables => "the environment changed".into(),
            Self::Expiry(_) => "it is time to look for newer snapshots and versions".into(),
            Self::Failure => "it failed last time".into(),
        }
    }
}

/// A folder's files, without those of editors and package managers.
pub(crate) fn edited_files(dir: &Path) -> FileSet {
    FileSet { excludes: scratch_patterns(), ..FileSet::all_of(dir) }
}

fn scratch_patterns() -> Vec<String> {
    DEFAULT_EXCLUDES
        .iter()
        .chain(&["**/node_modules/**", "**/*.swp"])
        .map(|pattern| pattern.to_string())
        .collect()
}

pub(crate) fn is_volatile_variable(name: &str) -> bool {
    VOLATILE_VARIABLES.contains(&name) || name.starts_with("FORETEST_")
}

fn all_variables() -> Fingerprint {
    let variables: BTreeMap<_, _> = std::env::vars_os().collect();
    let mut all = Fingerprinter::default();
    for (name, value) in variables.iter().filter(|(name, _)| !is_volatile_variable(&name.to_string_lossy())) {
        all.add(name.as_encoded_bytes()).add(value.as_encoded_bytes());
    }
    all.finish()
}

/// Sorted. A folder that cannot be listed has none, for the build too.
fn names_in(dir: &Path, except: &[String]) -> Result<Vec<String>> {
    let scratch = Patterns::new(&scratch_patterns())?;
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !except.contains(name) && !scratch.matches(name));
    names.sort_unstable();
    Ok(names)
}

fn project_files(root: &Path, except: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (except, scratch) = (except.to_vec(), Patterns::new(&scratch_patterns())?);
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).parents(false).require_git(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| {
        let name = entry.file_name().to_string_lossy();
        !except.iter().any(|folder| folder == entry.path())
            && !scratch.matches(&name)
            && ![".foretest", ".gradle", ".idea", ".kotlin"].contains(&&*name)
    });
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    Ok(files.map(ignore::DirEntry::into_path).collect())
}

/// Filtering also converts the encoding, so only plain ASCII is safe.
fn may_be_filtered(path: &Path) -> bool {
    let is_plain = |bytes: Vec<u8>| bytes.is_ascii() && !bytes.iter().any(|byte| b"$@".contains(byte));
    !(path.metadata().is_ok_and(|found| found.len() <= LARGEST_SEARCHED)
        && std::fs::read(path).is_ok_and(is_plain))
}
