//! What the end-to-end tests share.

// Only Linux runs all the tests that use it.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

pub(crate) mod editor;
mod outcome;
pub(crate) mod processes;
mod project;
#[cfg(target_os = "linux")]
pub(crate) mod terminal;
mod waiting;
pub(crate) mod watching;

pub(crate) use outcome::Outcome;
pub(crate) use project::Project;
pub(crate) use waiting::eventually;

/// Whether `tool` is installed. If not, the caller's test is reported as skipped.
pub(crate) fn has_tool(tool: &str) -> bool {
    let found = which::which(tool).is_ok();
    if !found {
        skip(&format!("{tool} is not installed"));
    }
    found
}

/// Says that this test was skipped, past the harness's capture of `eprintln!`.
pub(crate) fn skip(reason: &str) {
    use std::io::Write;
    let thread = std::thread::current();
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}
