//! What the page's script draws, as compact JSON.

use std::collections::{HashMap, HashSet};

use foretest_core::event::{Rank, TestResult, Verdict};
use foretest_core::{Error, Result, TestKey};
use serde::Serialize;

use super::{PastRun, Run, TestPast, date};
use crate::results::ResultKind;
use crate::text::{one_line, test_name};

/// Links from changes to tests, in all. Past it each test keeps an equal share.
const MOST_LINKS: usize = 1_000_000;
const MOST_RUNS: usize = 60;

#[derive(Serialize)]
struct Data<'a> {
    /// Class names and reasons, which the tests refer to by index.
    words: Vec<String>,
    changes: Vec<(String, usize)>,
    tests: Vec<Test<'a>>,
    /// One for each of the first tests, which are those that were ranked. It is empty if none is known.
    probabilities: Vec<f32>,
    runs: Vec<(String, Verdict, f64, f64)>,
}

/// Class, method, state, priority, seconds, when it ended, reasons and changes.
#[derive(Serialize)]
struct Test<'a>(usize, String, State, f32, f32, Option<f32>, Vec<usize>, &'a [usize]);

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Clean,
    Pending,
    #[serde(untagged)]
    Ran(ResultKind),
}

#[derive(Default)]
struct Words(HashMap<String, usize>);

impl Words {
    fn index(&mut self, word: String) -> usize {
        let next = self.0.len();
        *self.0.entry(word).or_insert(next)
    }

    fn in_order(self) -> Vec<String> {
        let mut words: Vec<_> = self.0.into_iter().collect();
        words.sort_by_key(|&(_, index)| index);
        words.into_iter().map(|(word, _)| word).collect()
    }
}

/// JSON that is safe inside a `<script>` element.
pub(super) fn json(
    run: &Run,
    runs: &[PastRun],
    known: &[TestPast],
    probabilities: &[(TestKey, f64)],
) -> Result<String> {
    let mut cases = HashMap::<&TestKey, Vec<&TestResult>>::new();
    run.results.iter().for_each(|result| cases.entry(&result.key).or_default().push(result));
    let links_each = MOST_LINKS / run.ranks.iter().filter(|rank| !rank.changes.is_empty()).count().max(1);
    let mut words = Words::default();
    let mut tests = Vec::new();
    for rank in &run.ranks {
        let changes = &rank.changes[..rank.changes.len().min(links_each)];
        tests.push(test(rank, &cases.remove(&rank.key).unwrap_or_default(), changes, &mut words));
    }
    // A test that nobody planned, such as one that stands for a crash, still belongs in the table.
    for result in run.results.iter() {
        if let Some(cases) = cases.remove(&result.key) {
            let rank = Rank { key: result.key.clone(), priority: result.priority, ..Rank::default() };
            tests.push(test(&rank, &cases, &[], &mut words));
        }
    }
    // A run ranks only the tests that concern it. The clean ones are known from earlier runs.
    let listed: HashSet<_> =
        run.ranks.iter().map(|rank| &rank.key).chain(run.results.iter().map(|result| &result.key)).collect();
    for past in known.iter().filter(|past| run.summary.clean > 0 && !listed.contains(&past.key)) {
        let rank = Rank { key: past.key.clone(), estimated_seconds: past.seconds, ..Rank::default() };
        tests.push(test(&rank, &[], &[], &mut words));
    }
    let changes = run.plan.changes.iter().map(|change| (one_line(&change.name), change.tests)).collect();
    let past = |PastRun { ended_at, summary }: &PastRun| {
        (date(*ended_at), summary.verdict, summary.seconds, summary.saved_seconds)
    };
    let runs = runs[runs.len().saturating_sub(MOST_RUNS)..].iter().map(past).collect();
    let by_key: HashMap<&TestKey, f64> = probabilities.iter().map(|(key, chance)| (key, *chance)).collect();
    let chance =
        |rank: &&Rank| by_key.get(&rank.key).filter(|_| rank.pending).map_or(0.0, |&chance| chance as f32);
    let probabilities = if by_key.is_empty() { Vec::new() } else { run.ranks.iter().map(chance).collect() };
    let json = serde_json::to_string(&Data { words: words.in_order(), changes, tests, probabilities, runs });
    Ok(json.map_err(|error| Error::unexpected(&error))?.replace('<', "\\u003c"))
}

fn test<'a>(rank: &Rank, cases: &[&TestResult], changes: &'a [usize], words: &mut Words) -> Test<'a> {
    let class = test_name(&rank.key.suite().test(rank.key.class()));
    let worst_first =
        [ResultKind::Failed, ResultKind::Flaky, ResultKind::Known, ResultKind::Passed, ResultKind::Skipped];
    let outcome = worst_first.into_iter().find(|&kind| cases.iter().any(|case| ResultKind::of(case) == kind));
    let idle = if rank.pending { State::Pending } else { State::Clean };
    let seconds =
        if cases.is_empty() { rank.estimated_seconds } else { cases.iter().map(|case| case.seconds).sum() };
    let first_failure = cases.iter().find(|case| ResultKind::of(case) == ResultKind::Failed);
    Test(
        words.index(class),
        one_line(rank.key.method()),
        outcome.map_or(idle, State::Ran),
        rank.priority as f32,
        seconds as f32,
        first_failure.or(cases.last()).map(|case| case.ended_at as f32),
        rank.reasons.iter().map(|reason| words.index(one_line(reason))).collect(),
        changes,
    )
}
