//! `foretest run`.

use std::path::PathBuf;

use clap::Args;
use foretest_core::event::Summary;
use foretest_core::{Event, Result, exit_code};
use foretest_orchestrator::config::AtConfidence;
use foretest_orchestrator::{Debugger, Pipeline, RunOptions, RunRequest, Target, Update, Workspace};
use foretest_report::{Github, JunitFile, Reporter, Terminal, TerminalOptions};
use foretest_server::borrow_run;

use crate::cli::Format;
use crate::context::Context;
use crate::flags::{BuildFlags, RunningFlags, SelectionFlags};
use crate::previous::PreviousFlags;

/// Build, and run the tests at risk, riskiest first
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  foretest run --fail-fast --budget 30s -- -Pfast\n  foretest run CartTest.addsTax --debug"
)]
pub(crate) struct RunArgs {
    /// Run these tests, clean or not: a class, a class and method, a glob, or a test's source file
    #[arg(value_name = "TEST")]
    names: Vec<String>,
    /// Show what tests print. This is on when a single test is named
    #[arg(long)]
    show_output: bool,
    /// Have the tests' JVM wait for a debugger on 127.0.0.1, at port 5005 by default. No result is stored
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, conflicts_with_all = ["coverage", "verify"])]
    debug: Option<Option<u16>>,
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
    fn request(&self, context: &Context) -> RunRequest {
        let target =
            |name: &String| context.file_named(name).map_or_else(|| Target::Name(name.clone()), Target::File);
        RunRequest {
            options: RunOptions {
                fail_on_pending: self.fail_on_pending,
                verify: self.verify,
                ..self.running.options(&self.selection)
            },
            targets: self.names.iter().map(target).collect(),
            show_output: self.show_output,
            debugger: self.debug.map(|port| port.map_or(Debugger::AnyPort, Debugger::Port)),
            ..RunRequest::default()
        }
    }
}

pub(crate) fn run(args: &RunArgs, context: &Context) -> Result<u8> {
    let mut reporters =
        vec![context.reporter(TerminalOptions { timings: args.timings, ..TerminalOptions::detect() })];
    if let Some(path) = &args.junit {
        reporters.push(Box::new(JunitFile::new(context.path(path))));
    }
    report_run(&args.build, reporters, args.timings, context, |workspace, tell| {
        let mut workspace = args.selection.configure(workspace, AtConfidence::Stop);
        workspace.config.coverage = args.coverage;
        let (mut request, previous) = (args.request(context), args.previous.open(context)?);
        request.options.selection.previous.clone_from(&previous.folder);
        if previous.folder.is_none()
            && may_use_session(&workspace)
            && let Some(summary) = borrow_run(&workspace, &request, &context.cancel, tell)
        {
            return Ok(summary);
        }
        Ok(Pipeline::open(workspace)?.run_request(&request, &context.cancel, tell))
    })
}

/// In a session, the log and the configuration are those of its host.
pub(crate) fn may_use_session(workspace: &Workspace) -> bool {
    !workspace.config.coverage
        && workspace.config.confidence.is_none()
        && !tracing::enabled!(tracing::Level::DEBUG)
}

/// Shows the events of one run. Whatever goes wrong, the reporters get a summary last.
pub(crate) fn report_run(
    build: &BuildFlags,
    mut reporters: Vec<Box<dyn Reporter>>,
    timings: bool,
    context: &Context,
    run: impl FnOnce(Workspace, &mut dyn FnMut(Update)) -> Result<Summary>,
) -> Result<u8> {
    let workspace = context.workspace(&build.build_args);
    if let Some(github) = workspace.as_ref().ok().and_then(|open| Github::from_environment(&open.root)) {
        reporters.push(Box::new(github));
    }
    let mut trouble = Ok(());
    let mut tell = |update: Update| {
        let shown = match update {
            Update::Event(Event::Rank(_)) => Ok(()),
            Update::Event(Event::Timings { .. }) if !timings => Ok(()),
            Update::Event(event) => {
                if matches!(event, Event::Error(_)) && context.format == Format::Json {
                    let _ = Terminal::new(TerminalOptions::detect()).event(&event);
                }
                reporters.event(&event)
            }
            Update::Early(result) => reporters.early(&result),
            Update::Printed(printed) => reporters.printed(&printed),
            Update::DebuggerAwaited { .. } | Update::Snapshot(_) => Ok(()),
        };
        if shown.is_err() {
            trouble = shown;
        }
    };
    let summary = match workspace.and_then(|workspace| run(workspace, &mut tell)) {
        Ok(summary) => summary,
        Err(error) => {
            let mut summary = Summary::default();
            summary.end_with(error.kind);
            tell(Update::Event(Event::Error(error)));
            tell(Update::Event(Event::Summary(summary.clone())));
            summary
        }
    };
    let Err(error) = trouble else { return Ok(summary.exit_code) };
    // Not through JSON, which has had its last line. A red run stays red.
    let code = if summary.exit_code == exit_code::OK { error.kind.exit_code() } else { summary.exit_code };
    let _ = Terminal::new(TerminalOptions::detect()).event(&Event::Error(error));
    Ok(code)
}
