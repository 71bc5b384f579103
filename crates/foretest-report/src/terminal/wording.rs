//! The lines that stand for each event.

use anstyle::{AnsiColor, Style};
use foretest_core::Error;
use foretest_core::event::{Failure, Frame, Plan, Printed, Rank, Summary, TestResult, Timing, Verdict};

use crate::results::{ResultKind, Results, headline};
use crate::text::{case_name, clip, counted, duration, many_lines, number, one_line, percent, test_name};

const RED: Style = AnsiColor::Red.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

const MOST_NAMES: usize = 5;
const MOST_FRAMES: usize = 8;
const MOST_RECAPPED: usize = 20;
const MOST_QUOTED_LINES: usize = 30;
const LONGEST_QUOTED_LINE: usize = 500;

/// Words events as whole lines, each with its line end. Colour codes are the only escapes in them.
#[derive(Clone, Copy, Debug)]
pub struct Wording {
    /// Whether to use colours.
    pub color: bool,
}

impl Wording {
    /// No colours.
    pub const PLAIN: Self = Self { color: false };

    /// What changed, how many tests are at risk and why, and how long they should take.
    pub fn plan(self, plan: &Plan) -> String {
        if plan.first_run {
            let share = if plan.selected < plan.total {
                format!("{} of ", number(plan.selected))
            } else {
                String::new()
            };
            let recording = format!("First run: recording {share}{}.", counted(plan.total, "test"));
            return format!(
                "{} Later runs will be short: only the tests at risk.\n",
                self.paint(BOLD, &recording)
            );
        }
        let changes = plan.changes.iter().map(|change| {
            format!(
                "{} {}",
                one_line(&change.name),
                self.paint(DIM, &format!("({})", counted(change.tests, "test")))
            )
        });

        list("Changed:", changes, MOST_NAMES)
            + &self.unreached(plan)
            + &self.paint(BOLD, &selection(plan))
            + "\n"
    }

    pub(super) fn unreached(self, plan: &Plan) -> String {
        let names = plan.unreached.iter().map(|name| one_line(name));
        list(&self.paint(YELLOW, "Changed, and no test reaches:"), names, MOST_NAMES)
    }

    /// All about one failed or flaky test.
    pub fn failure(self, result: &TestResult) -> String {
        let details = result.failure.as_ref().map(|failure| self.details(failure)).unwrap_or_default();
        format!("{}{details}\n", self.result(result))
    }

    /// A failure in a warm JVM, which a fresh one has yet to confirm.
    #[doc(hidden)]
    pub fn early_failure(self, result: &TestResult) -> String {
        let details = result.failure.as_ref().map(|failure| self.details(failure)).unwrap_or_default();
        let (label, note) =
            (self.paint(RED, "EARLY FAIL"), self.paint(DIM, "(in a warm JVM, not confirmed yet)"));
        format!("{label} {} {note}\n{details}\n", case_name(result))
    }

    /// One line with a test's outcome.
    pub fn result(self, result: &TestResult) -> String {
        let label = match ResultKind::of(result) {
            ResultKind::Passed => self.paint(GREEN, "PASS"),
            ResultKind::Failed => self.paint(RED, "FAIL"),
            ResultKind::Known => self.paint(YELLOW, "KNOWN"),
            ResultKind::Flaky => self.paint(YELLOW, "FLAKY"),
            ResultKind::Skipped => self.paint(YELLOW, "SKIP"),
        };
        let time = self.paint(DIM, &format!("({})", duration(result.seconds)));
        let note =
            result.note.as_ref().map(|note| format!(": {}", clip(&one_line(note), LONGEST_QUOTED_LINE)));
        format!("{label} {} {time}{}\n", case_name(result), note.unwrap_or_default())
    }

    /// An error and its next step.
    pub fn error(self, error: &Error) -> String {
        let hint = error.hint.as_ref().map(|hint| self.labelled(BOLD, "hint:", hint));
        self.labelled(RED, "error:", &error.message) + &hint.unwrap_or_default()
    }

    /// Something that the user should know.
    pub fn notice(self, message: &str) -> String {
        self.labelled(YELLOW, "note:", message)
    }

    /// The closing line.
    pub fn summary(self, summary: &Summary) -> String {
        let verdict = match summary.verdict {
            Verdict::Passed => self.paint(GREEN, "PASSED"),
            Verdict::Failed => self.paint(RED, "FAILED"),
            Verdict::Incomplete => self.paint(YELLOW, "INCOMPLETE"),
            Verdict::Cancelled => self.paint(YELLOW, "CANCELLED"),
            Verdict::Error => self.paint(RED, "ERROR"),
        };
        let counts = [
            (summary.passed, "passed", true),
            (summary.failed, "failed", true),
            (summary.known, "known to fail", false),
            (summary.flaky, "flaky", false),
            (summary.skipped, "skipped", false),
            (summary.clean, "clean", true),
            (summary.pending, "still at risk", true),
        ];
        let time = duration(summary.seconds);
        if summary.verdict != Verdict::Passed && counts.iter().all(|&(count, ..)| count == 0) {
            return format!("{verdict} after {time}: no test ran\n");
        }
        let shown = counts.iter().filter(|&&(count, _, always)| always || count > 0);
        let counts: Vec<_> = shown.map(|&(count, word, _)| format!("{} {word}", number(count))).collect();
        let saved = if summary.saved_seconds >= 0.001 {
            format!("; saved {} against the whole suite", duration(summary.saved_seconds))
        } else {
            String::new()
        };
        format!("{verdict} in {time}: {}{saved}\n", counts.join(", "))
    }

    pub(super) fn step(self, message: &str) -> String {
        self.paint(DIM, &one_line(message)) + "\n"
    }

    pub(super) fn timings(self, steps: &[Timing]) -> String {
        let steps: Vec<_> =
            steps.iter().map(|step| format!("{} {}", step.step, duration(step.seconds))).collect();
        self.step(&format!("Time: {}", steps.join(", ")))
    }

    /// A row of the order, after the heading if it is the first.
    pub(super) fn rank(self, place: usize, rank: &Rank, probability: Option<f64>) -> String {
        let row = |cells: [&str; 6]| {
            let [place, priority, chance, time, runs, test] = cells;
            let chance = if probability.is_some() { format!("  {chance:>11}") } else { String::new() };
            format!("{place:>5}  {priority:>8}{chance}  {time:>8}  {runs:<4}  {test}")
        };
        let heading = match place {
            1 => format!(
                "\n{}\n",
                self.paint(BOLD, &row(["#", "priority", "probability", "time", "runs", "test and reasons"]))
            ),
            _ => String::new(),
        };
        let is_tiny = rank.priority > 0.0 && rank.priority < 0.0001;
        let priority =
            if is_tiny { format!("{:.1e}", rank.priority) } else { format!("{:.4}", rank.priority) };
        let chance = percent(probability.unwrap_or_default());
        let runs = if rank.selected { "yes" } else { "no" };
        let time = duration(rank.estimated_seconds);
        let cells = row([&place.to_string(), &priority, &chance, &time, runs, &test_name(&rank.key)]);
        let reasons = self.paint(DIM, &one_line(&rank.reasons.join("; ")));
        format!("{heading}{}\n", format!("{cells}  {reasons}").trim_end())
    }

    /// A test's output behind a bar, under its name if `is_first`.
    #[doc(hidden)]
    pub fn printed(self, printed: &Printed, is_first: bool) -> String {
        let heading =
            if is_first { format!("Output of {}:\n", test_name(&printed.key)) } else { String::new() };
        let (text, bar) = (many_lines(&printed.shown), self.paint(DIM, "|"));
        text.lines().fold(heading, |lines, line| lines + format!("  {bar} {line}").trim_end() + "\n")
    }

    /// How many tests at risk did not run, if any.
    pub(super) fn left_out(self, summary: &Summary) -> String {
        match summary.pending {
            0 => String::new(),
            count => self.notice(&format!(
                "Left out {} at risk, which a later run will take.",
                counted(count, "test")
            )),
        }
    }

    /// The names that may have scrolled away, by kind.
    pub(super) fn recap(self, results: &Results) -> String {
        let kinds = [
            (ResultKind::Known, YELLOW, "Known failures:"),
            (ResultKind::Flaky, YELLOW, "Flaky:"),
            (ResultKind::Failed, RED, "Failed:"),
        ];
        let section = |(outcome, style, heading)| {
            let names: Vec<_> = results.with(outcome).map(case_name).collect();
            list(&self.paint(style, heading), names.into_iter(), MOST_RECAPPED)
        };
        kinds.map(section).concat()
    }

    fn details(self, failure: &Failure) -> String {
        let mut lines = self.quote(&headline(failure));
        for frame in failure.frames.iter().take(MOST_FRAMES) {
            lines += &self.frame(frame);
        }
        if failure.frames.is_empty() && !failure.stack_trace.trim().is_empty() {
            lines += &format!("  stack:\n{}", self.quote(&failure.stack_trace));
        } else if let Some(cause) = failure.stack_trace.lines().rfind(|line| line.starts_with("Caused by: "))
        {
            lines += &self.quote(cause);
        }
        if !failure.output.trim().is_empty() {
            lines += &format!("  output:\n{}", self.quote(&failure.output));
        }
        for name in first_few(failure.reached.iter().map(|name| one_line(name)), MOST_NAMES) {
            lines += &format!("  reached: {name}\n");
        }
        if !failure.rerun.is_empty() {
            lines += &format!("  run again: {}\n", one_line(&failure.rerun));
        }
        lines
    }

    fn frame(self, frame: &Frame) -> String {
        let line = if frame.line == 0 { String::new() } else { format!(":{}", frame.line) };
        let class = frame.class.rsplit('.').next().unwrap_or_default();
        let method = self.paint(DIM, &one_line(&format!("{class}.{}", frame.method)));
        format!("  at {}{line} {method}\n", one_line(&frame.file))
    }

    /// The start and end of a test's text, behind a bar so that no line passes for one of ours.
    fn quote(self, text: &str) -> String {
        let text = many_lines(text.trim_end());
        let mut lines: Vec<_> = text.lines().map(|line| clip(line, LONGEST_QUOTED_LINE)).collect();
        if lines.len() > MOST_QUOTED_LINES {
            let middle = MOST_QUOTED_LINES / 2..lines.len() - MOST_QUOTED_LINES / 2;
            let gap = format!("… {} …", counted(middle.len(), "more line"));
            lines.splice(middle, [gap]);
        }
        lines
            .iter()
            .map(|line| format!("{}\n", format!("  {} {line}", self.paint(DIM, "|")).trim_end()))
            .collect()
    }

    /// Later lines are indented, so that none starts like a workflow command.
    fn labelled(self, style: Style, label: &str, text: &str) -> String {
        let text = many_lines(text.trim_end()).replace('\n', &format!("\n  {} ", self.paint(DIM, "|")));
        format!("{} {text}\n", self.paint(style, label))
    }

    fn paint(self, style: Style, text: &str) -> String {
        if self.color && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

fn selection(plan: &Plan) -> String {
    let all = counted(plan.total, "test");
    let causes = [(plan.new, "new"), (plan.failed_before, "failed last time")];
    let causes: Vec<_> = causes
        .iter()
        .filter(|cause| cause.0 > 0)
        .map(|&(count, cause)| format!("{} {cause}", number(count)))
        .collect();
    let causes = if causes.is_empty() { String::new() } else { format!(" ({})", causes.join(", ")) };
    let at_risk = match plan.at_risk {
        0 => format!("Nothing at risk among {all}"),
        count => format!("{} of {all} at risk{causes}", number(count)),
    };
    let selected = if plan.selected == plan.at_risk {
        String::new()
    } else {
        format!("; {} selected", number(plan.selected))
    };
    // The time of a test that has never run is only a guess.
    let is_mostly_known = 2 * plan.new < plan.selected;
    let time = if is_mostly_known && plan.estimated_seconds > 0.0 {
        format!(", about {}", duration(plan.estimated_seconds.max(0.001)))
    } else {
        String::new()
    };
    format!("{at_risk}{selected}{time}.")
}

/// A heading over its items, or nothing if there are none.
fn list(heading: &str, items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let items: String = first_few(items, limit).map(|item| format!("  - {item}\n")).collect();
    if items.is_empty() { items } else { format!("{heading}\n{items}") }
}

fn first_few(items: impl ExactSizeIterator<Item = String>, limit: usize) -> impl Iterator<Item = String> {
    let more = (items.len() > limit).then(|| format!("and {} more", number(items.len() - limit)));
    items.take(limit).chain(more)
}
