//! One HTML file about a run, which needs no network.

mod data;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use askama::Template;
use foretest_core::event::{Failure, Plan, Printed, Rank, Summary, TestResult, Timing, Verdict};
use foretest_core::{Error, Event, Result, TestKey};

use crate::results::{ResultKind, Results, headline};
use crate::text::{case_name, clip, counted, duration, many_lines, number, one_line, test_name};

/// More failures than this are in the table of tests only, so that the page still opens at once.
const MOST_FAILURES: usize = 200;
const MOST_IN_A_TREND: usize = 10;
const LONGEST_TEXT: usize = 20_000;

const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = concat!(
    include_str!("../../templates/script/page.js"),
    include_str!("../../templates/script/charts.js"),
    include_str!("../../templates/script/network.js"),
    include_str!("../../templates/script/table.js"),
);

/// A run, and the history behind it.
#[derive(Clone, Debug, Default)]
pub struct HtmlReport {
    /// The project's name.
    pub project: String,
    /// Every event of the run, with the ranks of the tests that were selected or at risk.
    pub events: Vec<Event>,
    /// Finished runs, oldest first.
    pub runs: Vec<PastRun>,
    /// Every test that has ever run.
    pub tests: Vec<TestPast>,
}

/// A finished run.
#[derive(Clone, Debug)]
pub struct PastRun {
    /// When it ended, in seconds since 1970.
    pub ended_at: u64,
    /// How it ended.
    pub summary: Summary,
}

/// A test's past.
#[derive(Clone, Debug)]
pub struct TestPast {
    /// The test.
    pub key: TestKey,
    /// Its latest time.
    pub seconds: f64,
    /// How often it failed and then passed when run again.
    pub flakes: u32,
}

impl HtmlReport {
    /// Writes the page.
    pub fn write(&self, path: &Path) -> Result<()> {
        self.write_with_probabilities(path, &[])
    }

    /// Writes the page, with the chance of failure that these tests had before the run.
    pub fn write_with_probabilities(&self, path: &Path, probabilities: &[(TestKey, f64)]) -> Result<()> {
        self.write_with_output(path, probabilities, &[])
    }

    /// The same, with what the tests printed.
    #[doc(hidden)]
    pub fn write_with_output(
        &self,
        path: &Path,
        probabilities: &[(TestKey, f64)],
        output: &[Printed],
    ) -> Result<()> {
        let run = Run::of(&self.events);
        let mut by_test: BTreeMap<String, String> = BTreeMap::new();
        for printed in output {
            *by_test.entry(test_name(&printed.key)).or_default() += &printed.kept;
        }
        let page = Page {
            project: one_line(&self.project),
            failures: failures(&run.results),
            flaky: self.top(|test| f64::from(test.flakes), |test| counted(test.flakes as usize, "time")),
            slow: self.top(|test| test.seconds, |test| duration(test.seconds)),
            data: data::json(&run, &self.runs, &self.tests, probabilities)?,
            runs: &self.runs,
            output: by_test,
            run,
        };
        crate::write_file(path, &page.render().map_err(|error| Error::unexpected(&error))?)
    }

    fn top(&self, measure: fn(&TestPast) -> f64, words: fn(&TestPast) -> String) -> Vec<(String, String)> {
        let mut tests: Vec<_> = self.tests.iter().filter(|test| measure(test) > 0.0).collect();
        tests.sort_by(|a, b| measure(b).total_cmp(&measure(a)));
        tests.iter().take(MOST_IN_A_TREND).map(|test| (test_name(&test.key), words(test))).collect()
    }
}

/// The events of a run, by kind.
#[derive(Default)]
struct Run<'a> {
    plan: Plan,
    ranks: Vec<&'a Rank>,
    results: Results,
    errors: Vec<String>,
    notices: Vec<String>,
    timings: &'a [Timing],
    summary: Summary,
}

impl<'a> Run<'a> {
    fn of(events: &'a [Event]) -> Self {
        let unfinished = Summary { verdict: Verdict::Cancelled, ..Summary::default() };
        let mut run = Self { summary: unfinished, ..Self::default() };
        for event in events {
            match event {
                Event::Plan(plan) => run.plan = plan.clone(),
                Event::Rank(rank) => run.ranks.push(rank),
                Event::Test(result) => _ = run.results.add(result),
                Event::Error(error) => run.errors.push(long_text(&error.message)),
                Event::Notice { message } => run.notices.push(long_text(message)),
                Event::Miss(key) => run.notices.push(format!("Selection missed {}.", test_name(key))),
                Event::Timings { steps } => run.timings = steps,
                Event::Summary(summary) => run.summary = summary.clone(),
                _ => {}
            }
        }
        run
    }
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    project: String,
    run: Run<'a>,
    runs: &'a [PastRun],
    failures: Vec<ShownFailure>,
    flaky: Vec<(String, String)>,
    slow: Vec<(String, String)>,
    /// What each test printed, by its name.
    output: BTreeMap<String, String>,
    data: String,
}

impl Page<'_> {
    fn verdict(&self) -> String {
        self.run.summary.verdict.name().to_owned()
    }

    /// A class for colour, a figure and its label.
    fn figures(&self) -> Vec<(&str, String, &str)> {
        let summary = &self.run.summary;
        let counts = [
            ("failed", summary.failed, "failed", true),
            ("passed", summary.passed, "passed", true),
            ("known", summary.known, "known to fail", false),
            ("flaky", summary.flaky, "flaky", false),
            ("skipped", summary.skipped, "skipped", false),
            ("pending", summary.pending, "still at risk", true),
            ("clean", summary.clean, "clean", true),
        ];
        let shown = counts.into_iter().filter(|&(_, count, _, always)| always || count > 0);
        let counts =
            shown.map(|(class, count, label, _)| (if count > 0 { class } else { "" }, number(count), label));
        counts
            .chain([("", duration(summary.seconds), "taken"), ("", duration(summary.saved_seconds), "saved")])
            .collect()
    }

    fn unlisted_failures(&self) -> usize {
        let summary = &self.run.summary;
        (summary.failed + summary.flaky + summary.known).saturating_sub(MOST_FAILURES)
    }

    fn total_saved(&self) -> String {
        let saved = self.runs.iter().map(|run| run.summary.saved_seconds).sum();
        format!("{} saved in {}", duration(saved), counted(self.runs.len(), "run"))
    }
}

struct ShownFailure {
    name: String,
    outcome: &'static str,
    note: String,
    message: String,
    details: Failure,
}

fn failures(results: &Results) -> Vec<ShownFailure> {
    let kinds = [(ResultKind::Failed, "failed"), (ResultKind::Flaky, "flaky"), (ResultKind::Known, "known")];
    let in_order =
        kinds.into_iter().flat_map(|(kind, word)| results.with(kind).map(move |result| (result, word)));
    let show = |(result, outcome): (&TestResult, _)| {
        let details = result.failure.clone().unwrap_or_default();
        let note = one_line(result.note.as_deref().unwrap_or_default());
        ShownFailure {
            name: case_name(result),
            outcome,
            note,
            message: long_text(&headline(&details)),
            details,
        }
    };
    in_order.take(MOST_FAILURES).map(show).collect()
}

fn long_text(text: &str) -> String {
    many_lines(&clip(text.trim_end(), LONGEST_TEXT))
}

fn date(seconds: u64) -> String {
    // The last second of the year 9999, beyond which the formatter fails.
    let time = UNIX_EPOCH + Duration::from_secs(seconds.min(253_402_300_799));
    humantime::format_rfc3339_seconds(time).to_string().replace('T', " ").replace('Z', " UTC")
}
