//! Chooses the failures that get one try in the build tool.
//!
//! foretest's launch differs from the build's in small ways, such as where the classes lie. A test that has
//! passed here does not mind. One that never has may, and only the build tool can tell.

use foretest_core::Result;
use foretest_select::Outcome;

use super::context::{Context, Tests};
use super::results::Results;

/// The kind of measurement that holds how a test failed here, when the build tool last did not pass it.
const TRIED: &str = "failure in the build tool";
/// The kind of measurement that marks a failed test as one that has passed before.
const PASSED: &str = "pass before a failure";

/// Those of `failed` that have never passed here, and have not been tried in the build tool with this failure.
pub(super) fn untried(context: &Context<'_>, results: &Results<'_>, failed: &Tests) -> Result<Tests> {
    let mut untried = Tests::new();
    for &test in failed {
        let tried = context.run.store.measurement(TRIED, &key(context, test))?;
        if !has_passed(context, test)? && tried != Some(signature(results, test).into_bytes()) {
            untried.insert(test);
        }
    }
    Ok(untried)
}

pub(super) fn remember_tries(context: &Context<'_>, results: &Results<'_>, tried: &Tests) -> Result<()> {
    let writer = context.run.store.writer()?;
    for &test in tried {
        writer.measure(TRIED, &key(context, test), signature(results, test).as_bytes())?;
    }
    writer.commit()
}

/// A failure takes the passes that it contradicts off the record, which may be all of them.
pub(super) fn remember_passes(context: &Context<'_>, failed: &Tests) -> Result<()> {
    let writer = context.run.store.writer()?;
    for &test in failed.iter().filter(|&&test| has_pass_on_record(context, test)) {
        writer.measure(PASSED, &key(context, test), &[])?;
    }
    writer.commit()
}

/// Whether the test had ever passed when this run began.
pub(super) fn has_passed(context: &Context<'_>, test: usize) -> Result<bool> {
    Ok(has_pass_on_record(context, test)
        || context.run.store.measurement(PASSED, &key(context, test))?.is_some())
}

fn has_pass_on_record(context: &Context<'_>, test: usize) -> bool {
    context.inventory.tests[test].stored.records.iter().any(|record| record.outcome == Outcome::Passed)
}

fn key(context: &Context<'_>, test: usize) -> String {
    let key = context.inventory.key(test);
    format!("{}\n{}\n{}", key.module, key.execution, key.id)
}

/// A test that now fails at another of its lines has got further, and may have met such a difference.
/// Messages are no part of it, since they can hold times or secrets.
fn signature(results: &Results<'_>, test: usize) -> String {
    let failure = results.failures_of(test).first().and_then(|result| result.failure.as_ref());
    let line = failure.and_then(|failure| failure.frames.last()).map_or(0, |frame| frame.line);
    format!("{} {line}", failure.map_or("", |failure| &failure.exception))
}
