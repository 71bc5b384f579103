//! What the evidence says about each change and each of its tests, before any constant weighs it.

use rustc_hash::FxHashMap;

use super::Constants;
use crate::risk::{SameCoverageGroups, Subject, median_seconds, simple_name, top_level_class};
use crate::{Background, Candidate, Change, Evidence, Past, Standing};

/// No test counts as quicker when a slow test is taken to use more of a jar or a file.
const SHORTEST_SECONDS: f64 = 0.001;

#[derive(Debug)]
pub(super) struct Clues {
    /// One for each change.
    pub(super) parts: Vec<PartClues>,
    pub(super) tests: Vec<TestClues>,
    /// Those of each test lie together.
    pub(super) links: Vec<LinkClues>,
    pub(super) median_seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Method,
    /// Another part of a class, such as its fields or annotations.
    Declaration,
    /// A jar, a file, a setting or the JDK.
    BesideCode,
}

#[derive(Debug)]
pub(super) struct PartClues {
    pub(super) kind: Kind,
    pub(super) tests: f64,
    size: f64,
    classmates: f64,
}

#[derive(Debug)]
pub(super) struct TestClues {
    /// `None` for a clean test, and for one that is at risk only through its links.
    pub(super) own_risk: Option<Past>,
    pub(super) links: std::ops::Range<usize>,
    pub(super) seconds: f64,
}

/// The counts are logarithms.
#[derive(Debug)]
pub(super) struct LinkClues {
    pub(super) test: usize,
    pub(super) part: usize,
    calls: f64,
    all_calls: f64,
    namesake: f64,
    name_words: f64,
    same_coverage: f64,
    same_count: f64,
}

impl Clues {
    pub(super) fn of(evidence: &Evidence, background: &Background) -> Self {
        assert_eq!(background.pasts.len(), evidence.tests.len(), "each test needs its past");
        let mut parts = parts(&evidence.changes);
        let subjects: Vec<Subject> = evidence.changes.iter().map(Subject::of).collect();
        let same_coverage = SameCoverageGroups::among(&evidence.tests);
        let (mut tests, mut links, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for (index, test) in evidence.tests.iter().enumerate() {
            let (own_risk, first) = (own_risk(test, background.pasts[index]), links.len());
            // A test that runs in any case must not make the run surer about the others.
            if own_risk.is_none() && test.standing != Standing::Clean {
                let all_calls = test.calls.iter().map(|&(_, count)| f64::from(count)).sum::<f64>();
                let (class, name) = (simple_name(&test.class), test.name.to_lowercase());
                for part in test.changes.iter().map(|&change| change as usize) {
                    let calls = test.calls_to(evidence.changes[part].node);
                    parts[part].tests += 1.0;
                    counts.push((part, calls));
                    links.push(LinkClues {
                        test: index,
                        part,
                        calls: f64::from(calls.max(1)).ln(),
                        all_calls: all_calls.max(1.0).ln(),
                        namesake: f64::from(subjects[part].names_class(class)),
                        name_words: subjects[part].share_of_words_in(&name),
                        same_coverage: same_coverage.count(index).ln(),
                        same_count: 0.0,
                    });
                }
            }
            tests.push(TestClues { own_risk, links: first..links.len(), seconds: test.seconds.max(0.0) });
        }
        for (link, alike) in links.iter_mut().zip(occurrences(&counts)) {
            link.same_count = alike.ln();
        }
        Self { parts, tests, links, median_seconds: median_seconds(&evidence.tests) }
    }

    /// How much of a change's risk falls to this test, against the change's other tests.
    pub(super) fn weight(&self, link: &LinkClues, constants: &Constants) -> f64 {
        if self.parts[link.part].kind == Kind::BesideCode {
            return self.tests[link.test].seconds.max(SHORTEST_SECONDS).sqrt();
        }
        let logarithm = constants.calls * link.calls
            + constants.all_calls * link.all_calls
            + constants.namesake * link.namesake
            + constants.name_words * link.name_words
            + constants.same_coverage * link.same_coverage
            + constants.same_count * link.same_count;
        logarithm.exp()
    }
}

impl PartClues {
    /// How much it is suspected against the other changes in code, given its tests' summed weights.
    pub(super) fn suspicion(&self, weight: f64, constants: &Constants) -> f64 {
        self.size.powf(constants.size)
            * self.tests.powf(constants.tests)
            * weight.powf(constants.weight)
            * self.classmates.powf(constants.classmates)
    }
}

fn own_risk(test: &Candidate, past: Past) -> Option<Past> {
    match past {
        _ if test.standing == Standing::Clean => None,
        Past::Passed if test.changes.is_empty() => Some(Past::Untried),
        Past::Passed => None,
        other => Some(other),
    }
}

/// With no tests counted yet.
fn parts(changes: &[Change]) -> Vec<PartClues> {
    let mut sizes: Vec<u32> = changes.iter().filter_map(|change| change.instructions).collect();
    sizes.sort_unstable();
    let median = sizes.get(sizes.len() / 2).copied().unwrap_or(1);
    let classes: Vec<&str> = changes.iter().map(|change| top_level_class(&change.class)).collect();
    let part = |(change, classmates): (&Change, f64)| PartClues {
        kind: match change.instructions {
            _ if change.class.is_empty() => Kind::BesideCode,
            Some(_) => Kind::Method,
            None => Kind::Declaration,
        },
        tests: 0.0,
        size: f64::from(change.instructions.unwrap_or(median).max(1)),
        classmates,
    };
    changes.iter().zip(occurrences(&classes)).map(part).collect()
}

/// For each item, how many are equal to it.
fn occurrences<T: Eq + std::hash::Hash>(items: &[T]) -> Vec<f64> {
    let mut counts: FxHashMap<&T, f64> = FxHashMap::default();
    for item in items {
        *counts.entry(item).or_default() += 1.0;
    }
    items.iter().map(|item| counts[item]).collect()
}
