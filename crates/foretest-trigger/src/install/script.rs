//! The hook's text: `hooks/post-commit`, with the binary and the projects filled in.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use foretest_core::{Error, Result};

/// A copy, since a published crate holds only its own folder. A test keeps the two the same.
const TEMPLATE: &str = include_str!("hook.sh");
const MARK: &str = "# Managed by foretest:";
const BINARY: &str = "binary=";
const PROJECT: &str = "test_project ";

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Script {
    pub(super) binary: String,
    /// The arguments for each project's folder.
    projects: BTreeMap<String, Vec<String>>,
}

impl Script {
    /// Reads a hook that bears our mark.
    pub(super) fn parse(text: &str) -> Option<Self> {
        text.lines().nth(1).filter(|line| line.starts_with(MARK))?;
        let words_after = |start| {
            let lines = text.lines().filter_map(move |line| line.strip_prefix(start));
            lines.filter_map(|rest| shell_words::split(rest).ok())
        };
        let project = |words: Vec<String>| Some((words.first()?.clone(), words[1..].to_vec()));
        Some(Self {
            binary: words_after(BINARY).flatten().next().unwrap_or_default(),
            projects: words_after(PROJECT).filter_map(project).collect(),
        })
    }

    pub(super) fn set(&mut self, binary: &Path, folder: &str, args: &[String]) -> Result<()> {
        let binary = binary.to_string_lossy();
        let mut words = args.iter().map(String::as_str).chain([folder, &binary]);
        if let Some(word) = words.find(|word| word.contains(['\n', '\r'])) {
            return Err(Error::usage(format!("a hook cannot hold the line break in {word:?}"))
                .with_hint("put build arguments under `build_args` in pipeline.toml"));
        }
        self.binary = binary.to_string();
        self.projects.insert(folder.to_owned(), args.to_vec());
        Ok(())
    }

    pub(super) fn has(&self, folder: &str) -> bool {
        self.projects.contains_key(folder)
    }

    pub(super) fn remove(&mut self, folder: &str) {
        self.projects.remove(folder);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.projects.is_empty()
    }
}

impl fmt::Display for Script {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in TEMPLATE.lines() {
            if line.starts_with(BINARY) {
                writeln!(out, "{BINARY}{}", quote(&self.binary))?;
            } else if line.starts_with(PROJECT) {
                for (folder, args) in &self.projects {
                    let words: Vec<_> = [folder].into_iter().chain(args).map(|word| quote(word)).collect();
                    writeln!(out, "{PROJECT}{}", words.join(" "))?;
                }
            } else {
                writeln!(out, "{line}")?;
            }
        }
        Ok(())
    }
}

/// `shell_words` leaves braces bare, and bash expands `{a,b}` even when it is called as `sh`.
pub(super) fn quote(word: &str) -> String {
    match shell_words::quote(word) {
        bare if bare == word && word.contains('{') => format!("'{word}'"),
        quoted => quoted.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_words_survive_the_script() {
        let mut script = Script::default();
        let args = ["--test", "{A,B}*", "--", "-Dx=it's $(here)", ""].map(String::from);
        script.set(Path::new("/my tools/foretest"), "sub folder", &args).unwrap();
        script.set(Path::new("/my tools/foretest"), ".", &[]).unwrap();
        assert_eq!(Script::parse(&script.to_string()), Some(script));
        assert_eq!(Script::parse("#!/bin/sh\nforetest run\n"), None);
    }
}
