//! Files chosen by Ant-style patterns, as both Maven and Gradle choose them.

use std::path::{Path, PathBuf};

use foretest_core::{Error, Result};
use regex::RegexSet;
use serde::{Deserialize, Serialize};

use foretest_sys::files_under;

/// What both tools leave out unless told otherwise: the files of editors and version control.
pub(crate) const DEFAULT_EXCLUDES: &[&str] = &[
    "**/*~",
    "**/#*#",
    "**/.#*",
    "**/%*%",
    "**/._*",
    "**/.DS_Store",
    "**/CVS/**",
    "**/.cvsignore",
    "**/.svn/**",
    "**/.git/**",
    "**/.hg/**",
    "**/.bzr/**",
];

/// Some of the files under a folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FileSet {
    pub(crate) dir: PathBuf,
    /// Every file if empty.
    pub(crate) includes: Vec<String>,
    pub(crate) excludes: Vec<String>,
}

impl FileSet {
    pub(crate) fn all_of(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), ..Self::default() }
    }

    /// The `/`-separated paths from the folder, sorted.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let (includes, excludes) = (Patterns::new(&self.includes)?, Patterns::new(&self.excludes)?);
        // A set such as `LICENSE` in the project's root must not cost a walk of the whole project.
        let depth = |pattern: &String| {
            let is_open =
                pattern.contains("**") || pattern.ends_with(['/', '\\']) || pattern.starts_with('%');
            if is_open { usize::MAX } else { pattern.split(['/', '\\']).count() }
        };
        let depth = self.includes.iter().map(depth).max().unwrap_or(usize::MAX);
        let whole_folders = self.excludes.iter().filter(|pattern| pattern.ends_with("/**")).cloned();
        let whole_folders = Patterns::new(&whole_folders.collect::<Vec<_>>())?;
        let mut names = files_under(&self.dir, depth, |folder| whole_folders.matches(folder))?;
        names.retain(|name| (self.includes.is_empty() || includes.matches(name)) && !excludes.matches(name));
        Ok(names)
    }

    pub(crate) fn paths(&self) -> Result<Vec<PathBuf>> {
        Ok(self.names()?.iter().map(|name| join(&self.dir, name)).collect())
    }
}

/// Joins a `/`-separated name, with this system's separator.
pub(crate) fn join(dir: &Path, name: &str) -> PathBuf {
    dir.join(name.replace('/', std::path::MAIN_SEPARATOR_STR))
}

/// Ant patterns, or regular expressions written as `%regex[…]`.
pub(crate) struct Patterns(Vec<Pattern>);

enum Pattern {
    Ant(Vec<String>),
    Regex(RegexSet),
}

impl Patterns {
    pub(crate) fn new(patterns: &[String]) -> Result<Self> {
        let parse = |pattern: &String| {
            let pattern = pattern.trim();
            if let Some(regex) = pattern.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']')) {
                let compiled = RegexSet::new([format!("^(?:{regex})$")]);
                return compiled.map(Pattern::Regex).map_err(|error| {
                    Error::build(format!("cannot read the build's pattern {pattern}: {error}"))
                });
            }
            let mut pattern = pattern.replace('\\', "/");
            if pattern.ends_with('/') {
                pattern.push_str("**");
            }
            Ok(Pattern::Ant(segments(&pattern).map(String::from).collect()))
        };
        Ok(Self(patterns.iter().map(parse).collect::<Result<_>>()?))
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let path: Vec<&str> = segments(name).collect();
        self.0.iter().any(|pattern| match pattern {
            Pattern::Regex(regex) => regex.is_match(name),
            Pattern::Ant(pattern) => wildcard_match(
                pattern,
                &path,
                |segment| segment == "**",
                |wanted, segment| segment_fits(wanted, segment),
            ),
        })
    }
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn segment_fits(pattern: &str, segment: &str) -> bool {
    if pattern.contains('?') {
        let [pattern, segment] = [pattern, segment].map(|text| text.chars().collect::<Vec<_>>());
        return wildcard_match(&pattern, &segment, |&c| c == '*', |&wanted, &c| wanted == '?' || wanted == c);
    }
    wildcard_match(pattern.as_bytes(), segment.as_bytes(), |&byte| byte == b'*', u8::eq)
}

/// Matches directly: compiling a regular expression for each set would cost more than a whole idle run.
fn wildcard_match<P, T>(
    pattern: &[P],
    items: &[T],
    is_star: impl Fn(&P) -> bool,
    fits: impl Fn(&P, &T) -> bool,
) -> bool {
    let (mut at, mut item, mut last_star) = (0, 0, None);
    while item < items.len() {
        if pattern.get(at).is_some_and(&is_star) {
            at += 1;
            last_star = Some((at, item));
        } else if pattern.get(at).is_some_and(|wanted| fits(wanted, &items[item])) {
            (at, item) = (at + 1, item + 1);
        } else if let Some((after_star, swallowed)) = last_star {
            (at, item) = (after_star, swallowed + 1);
            last_star = Some((at, item));
        } else {
            return false;
        }
    }
    pattern[at..].iter().all(is_star)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_ant_s_do() {
        for (pattern, name, expected) in [
            ("**/*.java", "A.java", true),
            ("**/*.java", "a/b/É.java", true),
            ("*.java", "a/A.java", false),
            ("a/", "a/b/c", true),
            ("a/**/c/*", "a/c/c/d", true),
            ("a\\?.txt", "a/b.txt", true),
            ("?.txt", "é.txt", true),
            ("**/*$*", "a/B$C.class", true),
            ("**/[a].txt", "a.txt", false),
            ("%regex[.*(Cat|Dog).*]", "a/CatTest.class", true),
            ("%regex[Cat]", "CatTest", false),
        ] {
            assert_eq!(Patterns::new(&[pattern.into()]).unwrap().matches(name), expected, "{pattern} {name}");
        }
    }

    #[test]
    fn a_set_lists_what_is_included_and_not_excluded() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a/x.txt", "a/y.xml", "b/x.txt", "x.txt"] {
            fs_err::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs_err::write(folder.path().join(name), "").unwrap();
        }
        let set = FileSet {
            dir: folder.path().into(),
            includes: vec!["**/*.txt".into()],
            excludes: vec!["b/**".into()],
        };
        assert_eq!(set.names().unwrap(), ["a/x.txt", "x.txt"]);
        assert!(FileSet::all_of(folder.path().join("none")).names().unwrap().is_empty());
    }
}
