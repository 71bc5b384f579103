//! The background process that tests one commit, and tells the user.

use foretest_core::event::{Status, TestResult, Verdict};
use foretest_core::{Event, Result};
use foretest_orchestrator::Config;
use foretest_trigger::{Content, Location, Queue, notify_desktop, run_user_command};

use super::{Flags, outcome, test_copy};
use crate::context::Context;

pub(super) fn work(id: &str, flags: &Flags, context: &Context) -> Result<u8> {
    let location = Location::of(&context.directory)?;
    let queue = Queue::of(&location);
    let mut job = queue.take(id, &context.cancel)?;
    let turn = job.await_turn(&context.cancel);
    let settings = Config::load(&location.project_root()).unwrap_or_default().hook;
    let commit = job.run().commit.id.clone();
    let mut emit = |event: Event| warn_of(job.record(&event));
    let mut may_notify_early = settings.notify.unwrap_or(true);
    let mut on_early = |result: &TestResult| {
        if result.status == Status::Failed && !result.known && std::mem::take(&mut may_notify_early) {
            warn_of(notify_desktop("foretest: an early failure, not confirmed yet", &result.key.id));
        }
    };
    let summary = match turn {
        Ok(()) => test_copy::test(
            &location,
            Content::Commit(&commit),
            flags,
            &context.cancel,
            &mut emit,
            &mut on_early,
        ),
        Err(error) => test_copy::give_up(error, &mut emit),
    };
    let code = summary.exit_code;
    let Some((finished, before)) = job.finish(summary)? else { return Ok(code) };

    let is_mended =
        finished.summary.verdict == Verdict::Passed && before.is_some_and(|before| before.is_red());
    if settings.notify.unwrap_or(true) && (finished.is_red() || is_mended) {
        let title = format!("foretest: {}", outcome::verdict_words(&finished.summary));
        let body = [Some(finished.commit.to_string()), finished.cause.clone()].into_iter().flatten();
        warn_of(notify_desktop(&title, &body.collect::<Vec<_>>().join("\n")));
    }
    if let Some(command) = &settings.on_finish {
        let mut variables = outcome::variables(&finished);
        variables.push(("FORETEST_EVENTS", queue.events_file(job.run()).into()));
        warn_of(run_user_command(command, &location.project_root(), &variables));
    }
    Ok(code)
}

/// Nobody is there to see an error, so it goes to the run's log.
fn warn_of(outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!("{error}");
    }
}
