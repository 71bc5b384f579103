//! `foretest run`.

use std::path::PathBuf;

use clap::Args;
use foretest_core::event::Summary;
use foretest_core::{Event, Result, exit_code};
use foretest_orchestrator::config::AtConfidence;
use foretest_orchestrator::{Emit, Pipeline, RunOptions, Workspace};
use foretest_report::{Github, JunitFile, Reporter, Terminal, TerminalOptions};

use crate::cli::Format;
use crate::context::Context;
use crate::flags::{BuildFlags, RunningFlags, SelectionFlags};
use crate::previous::PreviousFlags;
use crate::server;

/// Build, and run the tests at risk, riskiest first
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest run --fail-fast --budget 30s -- -Pfast")]
pub(crate) struct RunArgs {
    /// Exit with 5 if tests at risk did not run
    #[arg(long)]
    fail_on_pending: bool,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
    /// Write JaCoCo's coverage of all tests where the build expects it, running only what is not known
    #[arg(long)]
    coverage: bool,
    /// Then run the clean tests too, and name any failure that selection missed
    #[arg(long)]
    verify: bool,
    /// Show where the time went
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    running: RunningFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    previous: PreviousFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl RunArgs {
    pub(crate) fn options(&self) -> RunOptions {
        RunOptions {
            fail_on_pending: self.fail_on_pending,
            verify: self.verify,
            ..self.running.options(&self.selection)
        }
    }
}

pub(crate) fn run(args: &RunArgs, context: &Context) -> Result<u8> {
    let mut reporters =
        vec![context.reporter(TerminalOptions { timings: args.timings, ..TerminalOptions::detect() })];
    if let Some(path) = &args.junit {
        reporters.push(Box::new(JunitFile::new(context.path(path))));
    }
    report_run(&args.build, reporters, args.timings, context, |workspace, emit| {
        let mut workspace = args.selection.configure(workspace, AtConfidence::Stop);
        workspace.config.coverage = args.coverage;
        let (mut options, previous) = (args.options(), args.previous.open(context)?);
        options.selection.previous.clone_from(&previous.folder);
        // On the server, the log and the configuration would be the watcher's.
        if previous.folder.is_none()
            && !args.coverage
            && workspace.config.confidence.is_none()
            && !tracing::enabled!(tracing::Level::DEBUG)
            && let Some(summary) = server::run_as_client(&workspace, &context.cancel, emit)
        {
            return Ok(summary);
        }
        Ok(Pipeline::open(workspace)?.run(&options, &context.cancel, emit))
    })
}

/// Shows the events of one run. Whatever goes wrong, the reporters get a summary last.
pub(crate) fn report_run(
    build: &BuildFlags,
    mut reporters: Vec<Box<dyn Reporter>>,
    timings: bool,
    context: &Context,
    run: impl FnOnce(Workspace, Emit<'_>) -> Result<Summary>,
) -> Result<u8> {
    let workspace = context.workspace(&build.build_args);
    if let Some(github) = workspace.as_ref().ok().and_then(|open| Github::from_environment(&open.root)) {
        reporters.push(Box::new(github));
    }
    let mut trouble = Ok(());
    let mut emit = |event: Event| {
        if matches!(event, Event::Error(_)) && context.format == Format::Json {
            let _ = Terminal::new(TerminalOptions::detect()).event(&event);
        }
        let is_wanted =
            !matches!(event, Event::Rank(_)) && (timings || !matches!(event, Event::Timings { .. }));
        if is_wanted && let Err(error) = reporters.event(&event) {
            trouble = Err(error);
        }
    };
    let summary = match workspace.and_then(|workspace| run(workspace, &mut emit)) {
        Ok(summary) => summary,
        Err(error) => {
            let mut summary = Summary::default();
            summary.end_with(error.kind);
            emit(Event::Error(error));
            emit(Event::Summary(summary.clone()));
            summary
        }
    };
    let Err(error) = trouble else { return Ok(summary.exit_code) };
    // Not through JSON, which has had its last line. A red run stays red.
    let code = if summary.exit_code == exit_code::OK { error.kind.exit_code() } else { summary.exit_code };
    let _ = Terminal::new(TerminalOptions::detect()).event(&Event::Error(error));
    Ok(code)
}
