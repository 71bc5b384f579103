//! `foretest baseline`.

use clap::Args;
use foretest_core::{Event, Result, exit_code};
use foretest_orchestrator::{Pipeline, RunOptions, RunRequest};
use foretest_report::{TerminalOptions, counted};

use crate::commands::run::report_run;
use crate::context::Context;
use crate::flags::BuildFlags;

/// Run the tests at risk, and mark today's failures as known
///
/// Known failures run last, are listed apart, and do not fail a run. One that passes leaves the list.
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest baseline")]
pub(crate) struct BaselineArgs {
    /// Forget every known failure instead, and run nothing
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    build: BuildFlags,
}

pub(crate) fn baseline(args: &BaselineArgs, context: &Context) -> Result<u8> {
    if !args.clear {
        let options = RunOptions { mark_known: true, ..RunOptions::default() };
        let reporters = vec![context.reporter(TerminalOptions::detect())];
        return report_run(&args.build, reporters, false, context, |workspace, tell| {
            Ok(Pipeline::open(workspace)?.run_request(
                &RunRequest { options, ..RunRequest::default() },
                &context.cancel,
                tell,
            ))
        });
    }
    let store = context.workspace(&[])?.store(&mut |event| context.show(&event))?;
    let writer = store.writer()?;
    let cleared = writer.clear_known()?;
    writer.commit()?;
    context.show(&Event::notice(format!("Forgot {}.", counted(cleared, "known failure"))));
    Ok(exit_code::OK)
}
