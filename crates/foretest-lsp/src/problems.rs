//! The failures and compile errors that stand, as diagnostics.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foretest_core::event::{Failure, Frame, TestResult};
use foretest_core::{Error, TestKey};
use foretest_orchestrator::FailurePlaces;
use foretest_report::{counted, failure_headline};
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range};

use crate::compile_errors;
use crate::documents::{Documents, path_of, saved_text};
use crate::outline::compiled_name;

/// With more than this, one cause is behind most, and an editor only slows down.
const MOST_FAILURES: usize = 500;
const MOST_LINKS: usize = 10;
const LONGEST_MESSAGE: usize = 2_000;

#[derive(Clone, PartialEq)]
pub(crate) struct Place {
    pub(crate) file: PathBuf,
    pub(crate) range: Range,
}

/// One failing case of a test.
pub(crate) struct Problem {
    pub(crate) result: TestResult,
    pub(crate) place: Option<Place>,
    /// Where it was thrown, if that is not its own place.
    thrown_at: Option<Place>,
    /// The changed methods that the test reached.
    reached: Vec<(String, Place)>,
    /// Whether the run that is under way has seen it.
    is_current: bool,
}

impl Problem {
    pub(crate) fn message(&self) -> String {
        let separator = if self.result.invocation.is_some() { " " } else { ": " };
        format!("{}{separator}{}", short_name(&self.result.key), self.message_without_name())
    }

    /// For a place that names the test already.
    pub(crate) fn message_without_name(&self) -> String {
        let headline = self.result.failure.as_ref().map(failure_headline).unwrap_or_default();
        let case = self.result.invocation.as_ref().map(|case| format!("{case}: ")).unwrap_or_default();
        case + &headline[..headline.floor_char_boundary(LONGEST_MESSAGE)]
    }
}

#[derive(Default)]
pub(crate) struct Problems {
    failures: BTreeMap<TestKey, Vec<Problem>>,
    count: usize,
    /// Each with whether the run that is under way has seen it.
    compile_errors: Vec<(PathBuf, Diagnostic, bool)>,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
    has_changed: bool,
}

impl Problems {
    pub(crate) fn of(&self, test: &TestKey) -> &[Problem] {
        self.failures.get(test).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn failing_tests(&self) -> usize {
        self.failures.len()
    }

    pub(crate) fn add_failure(
        &mut self,
        result: TestResult,
        places: &FailurePlaces,
        root: &Path,
        documents: &mut Documents,
    ) {
        self.forget(&result);
        let Some(failure) = result.failure.as_ref().filter(|_| self.count < MOST_FAILURES) else { return };
        let place = place_of(failure, &result.key, places.test_file.as_deref(), root, documents);
        let thrown_at = failure
            .frames
            .first()
            .and_then(|frame| line_of(frame, root))
            .filter(|thrown| Some(thrown) != place.as_ref());
        let mut reached = Vec::new();
        for (method, file) in &places.reached {
            // A link from a test to itself says nothing.
            let is_own = compiled_name(method) == Some(method_name(&result.key))
                && place.as_ref().is_some_and(|place| place.file == *file);
            if !is_own && let Some(range) = documents.as_saved(file).name_of(method) {
                reached.push((method.to_string(), Place { file: file.clone(), range }));
            }
        }
        let problems = self.failures.entry(result.key.clone()).or_default();
        problems.push(Problem { result, place, thrown_at, reached, is_current: true });
        (self.count, self.has_changed) = (self.count + 1, true);
    }

    /// A result replaces that of its own case, and all that earlier runs said of its test.
    pub(crate) fn forget(&mut self, result: &TestResult) {
        let Some(problems) = self.failures.get_mut(&result.key) else { return };
        let before = problems.len();
        problems.retain(|problem| problem.is_current && problem.result.invocation != result.invocation);
        self.count -= before - problems.len();
        self.has_changed = true;
        if problems.is_empty() {
            self.failures.remove(&result.key);
        }
    }

    /// Drops the failures of earlier runs that the records do not have, such as those of a deleted test.
    pub(crate) fn keep_only(&mut self, failing: &BTreeSet<TestKey>) {
        self.failures.retain(|test, problems| {
            failing.contains(test) || problems.iter().any(|problem| problem.is_current)
        });
        (self.count, self.has_changed) = (self.failures.values().map(Vec::len).sum(), true);
    }

    /// Whether the error has a place in the sources.
    pub(crate) fn add_error(&mut self, error: &Error, root: &Path) -> bool {
        self.drop_earlier_compile_errors();
        let before = self.compile_errors.len();
        for error in compile_errors::parse(&error.message) {
            // The project's root is taken out of a message, also from a URI.
            let file = root.join(path_of(&error.file).unwrap_or_else(|| error.file.into()));
            if file.is_file() {
                let mut range = saved_text(&file).line(error.line);
                range.start.character = error
                    .column
                    .filter(|&column| column < range.end.character)
                    .unwrap_or(range.start.character);
                self.compile_errors.push((
                    file,
                    diagnostic(range, DiagnosticSeverity::ERROR, error.message),
                    true,
                ));
                self.has_changed = true;
            }
        }
        self.compile_errors.len() > before
    }

    pub(crate) fn drop_earlier_compile_errors(&mut self) {
        self.has_changed |= !self.compile_errors.is_empty();
        self.compile_errors.retain(|&(_, _, is_current)| is_current);
    }

    pub(crate) fn begin_run(&mut self) {
        for problem in self.failures.values_mut().flatten() {
            problem.is_current = false;
        }
        for (_, _, is_current) in &mut self.compile_errors {
            *is_current = false;
        }
    }

    /// The files whose diagnostics are not what the editor was last told.
    pub(crate) fn take_changes(&mut self, documents: &Documents) -> Vec<(PathBuf, Vec<Diagnostic>)> {
        if !self.has_changed {
            return Vec::new();
        }
        self.has_changed = false;
        let now = self.diagnostics(documents);
        let cleared = self
            .published
            .keys()
            .filter(|file| !now.contains_key(*file))
            .map(|file| (file.clone(), Vec::new()));
        let changed = now.iter().filter(|&(file, diagnostics)| self.published.get(file) != Some(diagnostics));
        let changes =
            cleared.chain(changed.map(|(file, diagnostics)| (file.clone(), diagnostics.clone()))).collect();
        self.published = now;
        changes
    }

    fn diagnostics(&self, documents: &Documents) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
        let link = |place: &Place, message: String| DiagnosticRelatedInformation {
            location: Location::new(documents.uri(&place.file), place.range),
            message,
        };
        let mut by_file: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
        for (file, diagnostic, _) in &self.compile_errors {
            by_file.entry(file.clone()).or_default().push(diagnostic.clone());
        }
        let mut by_method: BTreeMap<(&Path, &str), (Range, Vec<&Problem>)> = BTreeMap::new();
        for problem in self.failures.values().flatten() {
            let is_known = problem.result.known;
            for (name, place) in problem.reached.iter().filter(|_| !is_known) {
                by_method.entry((&place.file, name)).or_insert((place.range, Vec::new())).1.push(problem);
            }
            let Some(place) = &problem.place else { continue };
            let changed = problem
                .reached
                .iter()
                .map(|(name, place)| link(place, format!("It reached {name}, which changed")));
            let thrown = problem.thrown_at.iter().map(|place| link(place, "Thrown here".into()));
            let severity = if is_known { DiagnosticSeverity::INFORMATION } else { DiagnosticSeverity::ERROR };
            let mut diagnostic = diagnostic(place.range, severity, problem.message());
            diagnostic.related_information = Some(changed.chain(thrown).collect());
            by_file.entry(place.file.clone()).or_default().push(diagnostic);
        }
        for ((file, name), (range, problems)) in by_method {
            let message = match problems.len() - 1 {
                0 => format!("{name} changed, and a test that reaches it fails. {}", problems[0].message()),
                more => format!(
                    "{name} changed, and tests that reach it fail. {} (and {})",
                    problems[0].message(),
                    counted(more, "more failure")
                ),
            };
            let links =
                problems.iter().filter_map(|problem| Some(link(problem.place.as_ref()?, problem.message())));
            let mut diagnostic = diagnostic(range, DiagnosticSeverity::WARNING, message);
            diagnostic.related_information = Some(links.take(MOST_LINKS).collect());
            by_file.entry(file.to_owned()).or_default().push(diagnostic);
        }
        by_file
    }
}

/// Such as `CartTest#addsTax`.
pub(crate) fn short_name(test: &TestKey) -> &str {
    &test.id[test.class().rfind('.').map_or(0, |dot| dot + 1)..]
}

pub(crate) fn method_name(test: &TestKey) -> &str {
    test.method().split('(').next().unwrap_or_default()
}

fn diagnostic(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        source: Some("foretest".into()),
        message,
        ..Diagnostic::default()
    }
}

/// The innermost line in the file of the test's method; or else any of the project's, or the test's name.
fn place_of(
    failure: &Failure,
    test: &TestKey,
    test_file: Option<&Path>,
    root: &Path,
    documents: &mut Documents,
) -> Option<Place> {
    let (frames, method) = (&failure.frames, method_name(test));
    let own_file = frames.iter().rfind(|frame| frame.method == method).map(|frame| root.join(&frame.file));
    let own_file = own_file.as_deref().or(test_file);
    let in_own_file = frames.iter().filter(|frame| Some(root.join(&frame.file).as_path()) == own_file);
    if let Some(place) = in_own_file.chain(frames).find_map(|frame| line_of(frame, root)) {
        return Some(place);
    }
    // A test that ran inside the build tool has only the text of its stack.
    let file = test_file?.to_owned();
    let mark = format!("({}:", file.file_name()?.to_string_lossy());
    let line =
        failure.stack_trace.split_once(&mark).and_then(|(_, rest)| rest.split(')').next()?.parse().ok());
    let source = documents.as_saved(&file);
    let declared = source.declarations.iter().find(|declared| declared.method.as_deref() == Some(method));
    let range = match (line, declared.or(source.declarations.first())) {
        (None, Some(declared)) => declared.name_range,
        (line, _) => source.text.line(line.unwrap_or(1)),
    };
    Some(Place { file, range })
}

fn line_of(frame: &Frame, root: &Path) -> Option<Place> {
    let file = root.join(&frame.file);
    (frame.line > 0 && file.is_file()).then(|| Place { range: saved_text(&file).line(frame.line), file })
}
