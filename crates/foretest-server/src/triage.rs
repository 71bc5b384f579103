//! Tells the user's saves from what a round writes itself.
//!
//! Between rounds every change is the user's. During one, so is a change to code. Any other file may
//! be a test's doing, which the recorder tells once that test has ended.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foretest_core::Fingerprint;

/// How long a round may go on after a change that could be a test's, for the recorder to say so.
const GRACE: Duration = Duration::from_secs(2);

/// After this many rounds in a row that each changed files for the next, the writer is a process
/// that the recorder cannot see.
const MOST_ECHOES: usize = 3;

const CODE_EXTENSIONS: [&str; 6] = ["java", "kt", "kts", "groovy", "scala", "gradle"];
const CODE_NAMES: [&str; 3] = ["pom.xml", "pipeline.toml", "pipeline.local.toml"];

#[derive(Debug, Default)]
pub(crate) struct Triage {
    /// What tests have been seen to write.
    written: BTreeSet<PathBuf>,
    /// The content that each file last had when it changed. A build may rewrite a file as it was.
    contents: BTreeMap<PathBuf, Fingerprint>,
    doubtful: BTreeSet<PathBuf>,
    deadline: Option<Instant>,
    /// Whether the last round was cut short over a doubt. The next is not, or it might never end.
    was_cut: bool,
    echoes: usize,
}

/// What is left of a round's doubts at its end.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Leftover {
    Nothing,
    Saves(BTreeSet<PathBuf>),
    /// Something in every round writes to this file, which no longer starts another.
    Echo(PathBuf),
}

impl Triage {
    pub(crate) fn between_rounds(&mut self, paths: &BTreeSet<PathBuf>) {
        self.contents.retain(|path, _| !paths.contains(path));
        (self.echoes, self.was_cut) = (0, false);
    }

    /// The changes that are surely saves. The others are kept for [`Self::round_ended`].
    pub(crate) fn during_round(&mut self, paths: BTreeSet<PathBuf>, tests_began: bool) -> BTreeSet<PathBuf> {
        let mut saves = BTreeSet::new();
        for path in paths {
            if self.is_as_before(&path) || (tests_began && self.written.contains(&path)) {
                continue;
            }
            if is_code(&path) {
                (self.echoes, self.was_cut) = (0, false);
                saves.insert(path);
                continue;
            }
            if !self.was_cut {
                let wait = if tests_began { GRACE } else { Duration::ZERO };
                self.deadline.get_or_insert(Instant::now() + wait);
            }
            self.doubtful.insert(path);
        }
        saves
    }

    /// Whether the round should now give way to the changes in doubt.
    pub(crate) fn should_cut(&mut self) -> bool {
        let is_due = self.deadline.take_if(|deadline| *deadline <= Instant::now()).is_some();
        self.was_cut |= is_due;
        is_due
    }

    pub(crate) fn test_wrote(&mut self, path: PathBuf) {
        self.doubtful.remove(&path);
        self.deadline = self.deadline.filter(|_| !self.doubtful.is_empty());
        self.written.insert(path);
    }

    pub(crate) fn round_ended(&mut self) -> Leftover {
        let saves = std::mem::take(&mut self.doubtful);
        // Scratch files have a new name each time, and would pile up.
        self.contents.retain(|path, _| path.exists());
        self.written.retain(|path| path.exists());
        self.deadline = None;
        self.echoes = if saves.is_empty() { 0 } else { self.echoes + 1 };
        match saves.first() {
            None => Leftover::Nothing,
            Some(path) if self.echoes > MOST_ECHOES => Leftover::Echo(path.clone()),
            Some(_) => Leftover::Saves(saves),
        }
    }

    fn is_as_before(&mut self, path: &Path) -> bool {
        const LARGEST_COMPARED: u64 = 1 << 20;
        let is_small = path.metadata().is_ok_and(|file| file.len() <= LARGEST_COMPARED);
        let Some(now) = is_small.then(|| std::fs::read(path).ok()).flatten().map(Fingerprint::of) else {
            self.contents.remove(path);
            return false;
        };
        self.contents.insert(path.to_owned(), now) == Some(now)
    }
}

fn is_code(path: &Path) -> bool {
    CODE_NAMES.iter().any(|name| path.ends_with(name))
        || path.extension().is_some_and(|extension| CODE_EXTENSIONS.iter().any(|code| extension == *code))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(names: &[&str]) -> BTreeSet<PathBuf> {
        names.iter().map(PathBuf::from).collect()
    }

    #[test]
    fn code_is_a_save_at_once_and_data_if_no_test_wrote_it() {
        let mut triage = Triage::default();
        assert_eq!(triage.during_round(paths(&["A.java", "saved.csv", "out.txt"]), true), paths(&["A.java"]));
        triage.test_wrote("out.txt".into());
        assert_eq!(triage.round_ended(), Leftover::Saves(paths(&["saved.csv"])));
    }

    #[test]
    fn an_unseen_writer_cannot_keep_rounds_going() {
        let mut triage = Triage::default();
        let mut round = |name| {
            triage.during_round(paths(&[name]), false);
            (triage.should_cut(), triage.round_ended())
        };
        assert_eq!(round("1.log"), (true, Leftover::Saves(paths(&["1.log"]))));
        assert_eq!(round("2.log"), (false, Leftover::Saves(paths(&["2.log"]))));
        round("3.log");
        assert_eq!(round("4.log"), (false, Leftover::Echo("4.log".into())));
    }
}
