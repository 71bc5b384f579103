//! What the observer reports. The other end is `Accesses.java`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// What one step used. Paths are absolute.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Accesses {
    pub(crate) reads: Vec<PathBuf>,
    /// Paths that were looked for, or asked for their kind or time.
    pub(crate) probes: Vec<PathBuf>,
    pub(crate) listings: Vec<PathBuf>,
    pub(crate) writes: Vec<PathBuf>,
    pub(crate) creations: Vec<PathBuf>,
    /// `*` stands for all of them.
    pub(crate) variables: Vec<String>,
    pub(crate) commands: Vec<Vec<String>>,
    /// Whether a hook could not be added.
    pub(crate) is_incomplete: bool,
}

impl Accesses {
    /// Adds one entry, by the name of its field. A command's words are joined by NUL.
    pub(crate) fn add(&mut self, field: &str, value: String) {
        match field {
            "reads" => self.reads.push(value.into()),
            "probes" => self.probes.push(value.into()),
            "listings" => self.listings.push(value.into()),
            "writes" => self.writes.push(value.into()),
            "creations" => self.creations.push(value.into()),
            "variables" => self.variables.push(value),
            "commands" => self.commands.push(value.split('\0').map(String::from).collect()),
            _ => self.is_incomplete = true,
        }
    }

    /// The commands that may read the project's files unobserved.
    pub(crate) fn opaque_commands(&self) -> impl Iterator<Item = &Vec<String>> {
        self.commands.iter().filter(|command| !reads_no_project_file(command))
    }
}

/// Git's answers are not followed, and the rest ask about the machine or a JDK.
fn reads_no_project_file(command: &[String]) -> bool {
    const PROGRAMS: [&str; 8] = ["git", "uname", "hostname", "whoami", "stty", "tty", "getconf", "java_home"];
    const JDK_PROBES: [&str; 3] = ["JavaProbe", "-version", "--version"];
    let is_shell_flag = |word: &String| word == "-c" || word == "/c" || word == "/C";
    // Maven's utilities wrap a command as `sh -c "cd DIR && 'git' 'status'"`.
    let program = match command.iter().position(is_shell_flag).filter(|&at| at <= 2) {
        Some(at) => {
            let script = command[at + 1..].join(" ");
            let script = match script.split_once(" && ") {
                Some((first, rest)) if first.starts_with("cd ") => rest.to_owned(),
                _ => script,
            };
            if script.contains([';', '&', '|']) {
                return false;
            }
            script.split(' ').next().unwrap_or_default().replace(['\'', '"'], "")
        }
        None => command.first().cloned().unwrap_or_default(),
    };
    let name = Path::new(&program).file_stem().unwrap_or_default();
    PROGRAMS.iter().any(|known| name == *known)
        || command.last().is_some_and(|last| JDK_PROBES.contains(&last.as_str()))
}

/// Who used something, which decides what a change to it means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reader {
    /// The build tool's core, a compiler, or another step whose use of the sources foretest follows itself.
    #[default]
    Tool,
    /// A build script, or a plugin while it sets the build up.
    Script,
    /// Any other step.
    Generator,
}

/// One step of a build.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Step {
    pub(crate) reader: Reader,
    /// Whether it is known what the programs that it starts may read, so that they need no wider rule.
    #[serde(default)]
    pub(crate) has_known_inputs: bool,
    pub(crate) accesses: Accesses,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_few_programs_are_known_to_read_nothing() {
        let known = |words: &[&str]| {
            reads_no_project_file(&words.iter().map(|word| word.to_string()).collect::<Vec<_>>())
        };
        assert!(known(&["/usr/bin/git", "describe"]));
        assert!(known(&["/bin/sh", "-c", "cd '/a b' && 'git' 'rev-parse'"]));
        assert!(known(&["java", "-cp", ".", "JavaProbe"]));
        assert!(!known(&["sh", "-c", "git describe; cat version.txt"]));
        assert!(!known(&["python3", "generate.py"]) && !known(&["sh", "-c"]) && !known(&[]));
    }
}
