//! A finished run in a few words.

use std::ffi::OsString;

use foretest_core::event::{Summary, Verdict};
use foretest_core::exit_code;
use foretest_trigger::Finished;

/// Such as `passed` or `2 failed`.
pub(crate) fn verdict_words(summary: &Summary) -> String {
    match summary.verdict {
        Verdict::Failed if summary.failed > 0 => format!("{} failed", summary.failed),
        Verdict::Error if summary.exit_code == exit_code::BUILD => "build failed".into(),
        verdict => verdict.name().into(),
    }
}

pub(super) fn verdict_and_cause(finished: &Finished) -> String {
    let cause = finished.cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
    format!("{}{cause}", verdict_words(&finished.summary))
}

/// What `on_finish` is told.
pub(super) fn variables(finished: &Finished) -> Vec<(&'static str, OsString)> {
    let Finished { commit, summary, .. } = finished;
    let variables = [
        ("FORETEST_VERDICT", summary.verdict.name().into()),
        ("FORETEST_EXIT_CODE", summary.exit_code.to_string()),
        ("FORETEST_COMMIT", commit.id.clone()),
        ("FORETEST_FAILED", summary.failed.to_string()),
        ("FORETEST_MESSAGE", foretest_report::one_line(&format!("{commit} {}", verdict_and_cause(finished)))),
    ];
    variables.map(|(name, value)| (name, value.into())).into()
}
