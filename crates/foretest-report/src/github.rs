//! Annotations and a step summary for GitHub Actions.

use std::io::Write;
use std::path::{Path, PathBuf};

use foretest_core::event::{Summary, TestResult};
use foretest_core::{Error, Event, Result};

use crate::results::{ResultKind, Results, headline};
use crate::text::{case_name, clip, many_lines, number, one_line};
use crate::{Reporter, Wording};

/// GitHub drops a summary over 1 MiB, and shows only the first annotations of a step.
const MOST_LISTED: usize = 50;
const LONGEST_MESSAGE: usize = 1000;

/// Reports at the end of a run, since until then a failure may turn out to be flaky.
pub struct Github {
    log: Box<dyn Write + Send>,
    summary_file: Option<PathBuf>,
    project_folder: PathBuf,
    results: Results,
    errors: Vec<Error>,
}

impl Github {
    /// A reporter, if this is a step of a GitHub workflow. Annotations go to standard error.
    pub fn from_environment(project_root: &Path) -> Option<Self> {
        let checkout = std::env::var_os("GITHUB_WORKSPACE").and_then(|path| fs_err::canonicalize(path).ok());
        let root = fs_err::canonicalize(project_root).unwrap_or_default();
        let folder = checkout.and_then(|checkout| root.strip_prefix(checkout).ok()).unwrap_or(Path::new(""));
        let summary_file = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from);
        is_workflow().then(|| Self::new(std::io::stderr(), summary_file, folder))
    }

    /// `project_folder` leads from the repository's root to the project's.
    pub fn new(
        log: impl Write + Send + 'static,
        summary_file: Option<PathBuf>,
        project_folder: &Path,
    ) -> Self {
        let project_folder = project_folder.to_owned();
        Self {
            log: Box::new(log),
            summary_file,
            project_folder,
            results: Results::of_trouble(),
            errors: Vec::new(),
        }
    }

    fn annotations(&self) -> String {
        let errors =
            self.errors.iter().map(|error| format!("::error title=foretest::{}\n", data(&error.message)));
        let failed = self.results.with(ResultKind::Failed).map(|result| self.annotation("error", result));
        let flaky = self.results.with(ResultKind::Flaky).map(|result| self.annotation("warning", result));
        errors.chain(failed).chain(flaky).take(MOST_LISTED).collect()
    }

    fn annotation(&self, level: &str, result: &TestResult) -> String {
        let frame = result.failure.iter().flat_map(|failure| &failure.frames).find(|frame| frame.line > 0);
        let place = frame.map_or(String::new(), |frame| {
            let file = self
                .project_folder
                .join(&frame.file)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            format!("file={},line={},", property(&file), frame.line)
        });
        let flaky = if ResultKind::of(result) == ResultKind::Flaky { "Flaky: " } else { "" };
        let title = property(&format!("{flaky}{}", case_name(result)));
        format!("::{level} {place}title={title}::{}\n", data(&message(result)))
    }

    fn step_summary(&self, summary: &Summary) -> String {
        let mut page = format!("### foretest\n\n{}\n", Wording::PLAIN.summary(summary));
        for error in &self.errors {
            page += &format!("{}\n\n", html_block(&error.message));
        }
        for (outcome, heading) in [
            (ResultKind::Failed, "Failed"),
            (ResultKind::Flaky, "Flaky"),
            (ResultKind::Known, "Known failures"),
        ] {
            let results: Vec<_> = self.results.with(outcome).collect();
            if !results.is_empty() {
                page += &format!("#### {heading}\n\n");
            }
            for result in results.iter().take(MOST_LISTED) {
                let name = html(&clip(&case_name(result), 200));
                page += &format!(
                    "<details><summary>{name}</summary>{}</details>\n\n",
                    html_block(&message(result))
                );
            }
            if results.len() > MOST_LISTED {
                page += &format!("And {} more.\n\n", number(results.len() - MOST_LISTED));
            }
        }
        page
    }
}

impl Reporter for Github {
    fn event(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::Test(result) => _ = self.results.add(result),
            Event::Error(error) => self.errors.push(error.clone()),
            Event::Summary(summary) => {
                let (annotations, page) = (self.annotations(), self.step_summary(summary));
                (self.results, self.errors) = (Results::of_trouble(), Vec::new());
                crate::print(&mut self.log, &annotations)?;
                if let Some(path) = &self.summary_file {
                    fs_err::OpenOptions::new()
                        .create(true)
                        .append(true)
                        .open(path)?
                        .write_all(page.as_bytes())?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

pub(crate) fn is_workflow() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

fn message(result: &TestResult) -> String {
    result.failure.as_ref().map_or_else(|| "failed".to_owned(), headline)
}

fn data(text: &str) -> String {
    many_lines(&clip(text, LONGEST_MESSAGE)).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&one_line(text)).replace(':', "%3A").replace(',', "%2C")
}

/// On one line, because Markdown starts again after a blank one.
fn html(text: &str) -> String {
    quick_xml::escape::escape(text).replace('\n', "&#10;")
}

fn html_block(text: &str) -> String {
    format!("<pre>{}</pre>", html(&many_lines(&clip(text, LONGEST_MESSAGE))))
}
