//! `foretest rank`.

use clap::Args;
use foretest_core::event::Rank;
use foretest_core::{Event, Result, exit_code};
use foretest_orchestrator::config::AtConfidence;
use foretest_orchestrator::{Answer, Pipeline, Question, Selection};
use foretest_report::{Cell, Table, TerminalOptions};
use foretest_server::ask_session;

use crate::cli::Format;
use crate::commands::run::may_use_session;
use crate::context::Context;
use crate::flags::{BuildFlags, SelectionFlags};
use crate::previous::PreviousFlags;

/// Show the plan, with reasons and estimated time, and run no test
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest rank --strategy bn --format csv")]
pub(crate) struct RankArgs {
    /// Show where the time went
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    previous: PreviousFlags,
    #[command(flatten)]
    build: BuildFlags,
}

pub(crate) fn rank(args: &RankArgs, context: &Context) -> Result<u8> {
    let previous = args.previous.open(context)?;
    let selection = Selection { previous: previous.folder.clone(), ..args.selection.selection() };
    let workspace = context.workspace(&args.build.build_args)?;
    let workspace = args.selection.configure(workspace, AtConfidence::Stop);
    let mut reporter = context.reporter(TerminalOptions {
        ranks: true,
        progress_bar: false,
        timings: true,
        ..TerminalOptions::detect()
    });
    let columns =
        ["module", "execution", "id", "priority", "selected", "estimated_seconds", "reasons", "probability"];
    let mut table = Table::new("rank", columns);
    let mut shown = Ok(());
    let mut show = |event, probability: Option<f64>| match event {
        Event::Rank(rank) if context.format == Format::Csv => table.row(cells(rank, probability)),
        Event::Rank(rank) if shown.is_ok() => {
            shown = reporter.rank_with_probability(rank, probability.unwrap_or_default())
        }
        Event::Timings { .. } if !args.timings => {}
        event if shown.is_ok() => shown = reporter.event(&event),
        _ => {}
    };
    let ask = || {
        ask_session(&workspace, &Question::Ranks, &selection, &context.cancel, &mut |event| show(event, None))
    };
    let ranked = match may_use_session(&workspace).then(ask).flatten().transpose()? {
        Some(Answer::Ranks(plan, ranks)) => {
            show(Event::Plan(plan), None);
            for (rank, probability) in ranks {
                show(Event::Rank(rank), Some(probability));
            }
            Ok(())
        }
        _ => Pipeline::open(workspace)?.rank_with_probabilities(&selection, &context.cancel, &mut show),
    };
    ranked.and(shown)?;
    if context.format == Format::Csv {
        context.print(&table)?;
    }
    Ok(exit_code::OK)
}

fn cells(rank: Rank, probability: Option<f64>) -> [Cell; 8] {
    [
        Cell::Text(rank.key.module),
        Cell::Text(rank.key.execution),
        Cell::Text(rank.key.id),
        Cell::Number(rank.priority, 4),
        Cell::Flag(rank.selected),
        Cell::Number(rank.estimated_seconds, 3),
        Cell::Text(rank.reasons.join("; ")),
        Cell::Number(probability.unwrap_or_default(), 6),
    ]
}
