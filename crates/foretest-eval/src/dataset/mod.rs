//! Scores orders on recorded bugs, without running any Java.
//!
//! A file holds both sides of a bug. Loading splits it into a [`pre_run_features::PreRunFeatures`], which is all
//! that an order is built from, and [`outcomes::Outcomes`], which reveal a test only once it is placed.

mod file;
#[doc(hidden)]
pub mod fit;
mod forecasts;
mod history;
mod orders;
mod outcomes;
mod pre_run_features;
mod recording;
mod replay;
mod seeded;
mod similarity_table;
mod summary;
mod version;

use std::path::{Path, PathBuf};

use foretest_bn::Experience;
use foretest_core::{Cancel, Error, Result};
use rayon::prelude::*;

pub use forecasts::{Assessment, Bin, Calibration, ForecastOptions, ForecastSummary, Stop};
pub use orders::Strategy;
pub use outcomes::Score;
pub use recording::Recording;
pub use similarity_table::{Ranks, SimilarityRow, SimilarityTable};
pub use summary::{Lead, Spread, StrategySummary, summarise};

use history::History;
use pre_run_features::PreRunFeatures;
use replay::CaseReplay;
use version::Version;

const MOST_FILES: usize = 2_000;

/// Which methods count as changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    /// Those that hold the fault.
    Isolated,
    /// Ten harmless ones as well.
    Noisy,
}

/// What to replay.
#[derive(Clone, Debug)]
pub struct Options {
    /// Which methods count as changed.
    pub changes: Changes,
    /// The orders to score.
    pub strategies: Vec<Strategy>,
    /// Takes the files' seeded faults in place of their real bugs: those that at most this many tests catch.
    pub seeded: Option<usize>,
    /// Whether an order goes on after its first failure.
    pub whole_orders: bool,
}

/// One fault, under each of the chosen orders.
#[derive(Clone, Debug)]
pub struct Case {
    /// The file's name without `.json.xz`, and `#N` for its Nth seeded fault.
    pub name: String,
    /// The project that the file names.
    pub project: String,
    /// One for each of [`Options::strategies`].
    pub replays: Vec<Replay>,
}

/// One order of one case.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The order's name.
    pub strategy: Strategy,
    /// Indexes into the file's tests.
    pub order: Vec<usize>,
    /// `None` if the bug was not reproduced, or no test finds it.
    pub score: Option<Score>,
}

/// A folder of `*.json.xz` files.
#[derive(Debug)]
pub struct Dataset {
    versions: Vec<Version>,
}

impl Dataset {
    /// Reads and checks every file.
    pub fn load(folder: &Path, cancel: &Cancel) -> Result<Self> {
        let budget = file::Budget::default();
        let load = |(name, path): (String, PathBuf)| {
            cancel.check()?;
            Ok(Version::new(name, file::read(&path, &budget)?))
        };
        Ok(Self { versions: files_in(folder)?.into_par_iter().map(load).collect::<Result<_>>()? })
    }

    /// Replays each case, in the order of the files' names.
    pub fn evaluate(
        &self,
        options: &Options,
        cancel: &Cancel,
        on_case: &mut dyn FnMut(Case) -> Result<()>,
    ) -> Result<()> {
        self.assess(options, ForecastOptions::default(), cancel, &mut |case, _| on_case(case))
    }

    /// [`Dataset::evaluate`], with how the forecast did on each case.
    pub fn assess(
        &self,
        options: &Options,
        wanted: ForecastOptions,
        cancel: &Cancel,
        on_case: &mut dyn FnMut(Case, Assessment) -> Result<()>,
    ) -> Result<()> {
        self.check_that_it_supports(options)?;
        let mut lessons = Vec::new();
        if wanted.learns && options.seeded.is_none() {
            for version in &self.versions {
                cancel.check()?;
                let bug = self.real_bug(version, options.changes).seen(wanted);
                lessons.push((version, bug.lesson(&bug.forecast(&Experience::default()))));
            }
        }
        for version in &self.versions {
            cancel.check()?;
            let mut experience = Experience::default();
            let Some(most_failures) = options.seeded else {
                for (_, lesson) in lessons.iter().filter(|(past, _)| past.is_older_than(version)) {
                    experience.learn(lesson);
                }
                let bug = self.real_bug(version, options.changes).seen(wanted);
                let (case, assessment) = bug.score(&bug.forecast(&experience), options, wanted);
                on_case(case, assessment)?;
                continue;
            };
            for fault in seeded::faults(version, options.changes, most_failures) {
                cancel.check()?;
                let features =
                    PreRunFeatures::new(&fault.name, &version.suite, &fault.changed, fault.history);
                let fault = CaseReplay { project: &version.project, features, outcomes: &fault.outcomes }
                    .seen(wanted);
                let forecast = fault.forecast(&experience);
                let (case, assessment) = fault.score(&forecast, options, wanted);
                on_case(case, assessment)?;
                if wanted.learns {
                    experience.learn(&fault.lesson(&forecast).of_planted_fault());
                }
            }
        }
        Ok(())
    }

    fn real_bug<'a>(&'a self, version: &'a Version, changes: Changes) -> CaseReplay<'a> {
        let changed = match changes {
            Changes::Isolated => &version.changed.isolated,
            Changes::Noisy => &version.changed.noisy,
        };
        let history = History::of(&version.suite, self.before(version).flat_map(|past| &past.failures));
        let features = PreRunFeatures::new(&version.name, &version.suite, changed, history);
        CaseReplay { project: &version.project, features, outcomes: &version.outcomes }
    }

    /// The same project's older bugs.
    fn before<'a>(&'a self, version: &'a Version) -> impl Iterator<Item = &'a Version> {
        self.versions.iter().filter(|past| past.is_older_than(version))
    }

    fn check_that_it_supports(&self, options: &Options) -> Result<()> {
        let seeded = |most| {
            self.versions.iter().flat_map(|version| &version.mutants).any(|fault| fault.failing.len() <= most)
        };
        if options.seeded.is_some_and(|most| !seeded(most)) {
            return Err(Error::usage("the data set has no such seeded faults")
                .with_hint("they are in a file's `mutants`; leave out --seeded to score its real bugs"));
        }
        let lacks_pairs = |version: &&Version| version.suite.tests.iter().all(|test| test.pairs.is_empty());
        match self.versions.iter().find(lacks_pairs) {
            Some(version) if options.strategies.contains(&Strategy::SbrmPairs) => {
                Err(Error::usage(format!("{} has no call pairs, which sbrm-pairs needs", version.name))
                    .with_hint(
                        "`foretest eval --record FILE` records them if [sbrm] has similarity = \"pairs\"",
                    ))
            }
            _ => Ok(()),
        }
    }
}

fn files_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let refuse = |problem: String| {
        Error::usage(problem).with_hint("--dataset takes a folder with one `.json.xz` file for each bug")
    };
    let mut files = Vec::new();
    for entry in fs_err::read_dir(folder).map_err(|error| refuse(error.to_string()))? {
        let entry = entry?;
        let file_name = entry.file_name();
        // macOS leaves a hidden `._NAME` beside each file that it copies.
        if let Some(name) =
            file_name.to_string_lossy().strip_suffix(".json.xz").filter(|name| !name.starts_with('.'))
        {
            files.push((name.to_owned(), entry.path()));
        }
        if files.len() > MOST_FILES {
            return Err(refuse(format!("{} has more than {MOST_FILES} data files", folder.display())));
        }
    }
    if files.is_empty() {
        return Err(refuse(format!("{} has no data files", folder.display())));
    }
    files.sort();
    Ok(files)
}
