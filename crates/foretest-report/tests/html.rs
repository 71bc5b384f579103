//! The HTML report of a large run, in a real browser.

use std::io::Write;
use std::path::Path;

use foretest_core::event::{Change, Failure, Plan, Rank, Status, Summary, TestResult, Verdict};
use foretest_core::{Event, TestKey};
use foretest_report::{HtmlReport, PastRun, TestPast};

const TESTS: usize = 20_000;
const AT_RISK: usize = 5_000;
const CHANGES: usize = 40;
const FAILING: [usize; 3] = [7, 300, 4_000];
const MARKUP: &str = "</script><!--<img src=x onerror=\"document.title='markup ran'\">&amp;";

fn key(place: usize) -> TestKey {
    let method = if place == FAILING[0] { MARKUP.to_owned() } else { format!("case{place}") };
    let id = format!("shop.cart.Part{}Test#{method}", place % 211);
    TestKey { module: ".".into(), execution: "default-test".into(), id }
}

fn change(place: usize) -> String {
    format!("Part{place}.total(List<T>)")
}

fn rank(place: usize) -> Rank {
    let pending = place < AT_RISK;
    let changes = if pending { vec![place % 211 % CHANGES, CHANGES - 1 - place % 3] } else { Vec::new() };
    Rank {
        key: key(place),
        priority: if pending { 0.25 / (1 + place) as f64 } else { 0.0 },
        selected: pending,
        pending,
        reasons: changes.iter().map(|&index| format!("calls {}, changed", change(index))).collect(),
        estimated_seconds: (place % 97) as f64 / 5000.0,
        changes,
    }
}

fn result(place: usize) -> TestResult {
    let failure = FAILING.contains(&place).then(|| Failure {
        message: format!("expected: <{place}> but was: {MARKUP}"),
        output: MARKUP.into(),
        reached: vec![change(place % CHANGES)],
        ..Failure::default()
    });
    let status = if failure.is_some() { Status::Failed } else { Status::Passed };
    let (seconds, ended_at) = (rank(place).estimated_seconds, 0.5 + place as f64 / 100.0);
    TestResult { key: key(place), status, seconds, ended_at, failure, ..TestResult::default() }
}

fn large_run() -> HtmlReport {
    let changes =
        (0..CHANGES).map(|place| Change { name: change(place), tests: AT_RISK / CHANGES }).collect();
    let plan = Plan { total: TESTS, changes, unreached: vec!["Cart.clear()".into()], ..Plan::default() };
    let summary = Summary {
        verdict: Verdict::Failed,
        failed: FAILING.len(),
        passed: AT_RISK - FAILING.len(),
        clean: TESTS - AT_RISK,
        seconds: 51.0,
        saved_seconds: 150.0,
        ..Summary::default()
    };
    let mut events = vec![Event::Plan(plan)];
    events.extend((0..AT_RISK).map(|place| Event::Rank(rank(place))));
    events.extend((0..AT_RISK).map(|place| Event::Test(Box::new(result(place)))));
    events.push(Event::Summary(summary.clone()));
    let runs = (0..30).map(|day| PastRun { ended_at: day * 86_400, summary: summary.clone() }).collect();
    let past = |place| TestPast {
        key: key(place),
        seconds: rank(place).estimated_seconds,
        flakes: (place == 9).into(),
    };
    HtmlReport { project: MARKUP.into(), events, runs, tests: (0..TESTS).map(past).collect() }
}

/// Opens the report with `steps` added to it, and returns the lines that they `say`.
fn browse(name: &str, report: &HtmlReport, steps: &str) -> Option<String> {
    let page = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.html"));
    let chances: Vec<_> = (0..AT_RISK).map(|place| (key(place), 0.25 / (place + 1) as f64)).collect();
    report.write_with_probabilities(&page, &chances).unwrap();
    let Some(browser) =
        ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| which::which(name).ok())
    else {
        // Past the harness's capture of `eprintln!`.
        std::io::stderr()
            .write_all(format!("SKIPPED {name}: Chromium is not installed\n").as_bytes())
            .unwrap();
        return None;
    };
    let folder = tempfile::tempdir().unwrap();
    let driven = folder.path().join("driven.html");
    let harness = include_str!("browser/harness.html").replace("/* steps */", steps);
    let with_harness = fs_err::read_to_string(page).unwrap().replace("<body>", &format!("<body>{harness}"));
    fs_err::write(&driven, with_harness).unwrap();
    let flags = "--no-sandbox --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                 --disable-background-networking --disable-component-update --dump-dom";
    let profile = format!("--user-data-dir={}", folder.path().join("profile").display());
    let arguments =
        flags.split_whitespace().map(String::from).chain([profile, format!("file://{}", driven.display())]);
    let dump = duct::cmd(browser, arguments).stdin_null().stderr_null().read().unwrap();
    let said = dump.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>")).unwrap().0;
    Some(quick_xml::escape::unescape(said).unwrap().into_owned())
}

#[test]
fn a_large_run_can_be_searched_sorted_and_explored() {
    if let Some(said) = browse("large-run", &large_run(), include_str!("browser/explore.js")) {
        insta::assert_snapshot!(said);
    }
}

#[test]
fn a_run_with_no_events_still_gives_a_page() {
    let steps = "say('timeline', '#timeline-chart'); say('rows', '#tests-pager'); say('verdict', 'h1');";
    if let Some(said) = browse("empty-run", &HtmlReport::default(), steps) {
        assert_eq!(said, "timeline: No test ran.\nrows: ‹ › none\nverdict: cancelled\n");
    }
}
