//! `foretest explain`.

use clap::Args;
use foretest_core::{Event, Result, exit_code};
use foretest_orchestrator::config::{AtConfidence, TestGlob};
use foretest_orchestrator::{Chance, Explanation, Pipeline, Selection};
use foretest_report::{JsonLines, counted, duration, one_line, percent};
use serde::Serialize;

use crate::cli::Format;
use crate::context::Context;
use crate::flags::{BuildFlags, SelectionFlags};
use crate::previous::PreviousFlags;

/// Dependencies that are listed without `--dependencies`.
const DEPENDENCIES_SHOWN: usize = 8;

/// Say why a test is at risk or clean, and what makes up its priority
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest explain 'CartTest#addsTax'")]
pub(crate) struct ExplainArgs {
    /// A test's id, a class, or a glob
    #[arg(value_name = "TEST")]
    name: TestGlob,
    /// List all that the test depends on
    #[arg(long)]
    dependencies: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    previous: PreviousFlags,
    #[command(flatten)]
    build: BuildFlags,
}

#[derive(Serialize)]
#[serde(tag = "event", rename = "explain")]
struct Line<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation,
    #[serde(flatten)]
    chance: &'a Chance,
}

pub(crate) fn explain(args: &ExplainArgs, context: &Context) -> Result<u8> {
    let previous = args.previous.open(context)?;
    let selection = Selection { previous: previous.folder.clone(), ..args.selection.selection() };
    let workspace = context.workspace(&args.build.build_args)?;
    let mut pipeline = Pipeline::open(args.selection.configure(workspace, AtConfidence::Stop))?;
    let explanations =
        pipeline.explain_with_chances(&args.name, &selection, &context.cancel, &mut |event| {
            if !matches!(event, Event::Timings { .. }) {
                context.show(&event);
            }
        })?;
    for (explanation, chance) in &explanations {
        match context.format {
            Format::Json => JsonLines::new(std::io::stdout()).write(&Line { explanation, chance })?,
            _ => foretest_report::print(
                &mut std::io::stderr(),
                &describe(explanation, chance, args.dependencies),
            )?,
        }
    }
    Ok(exit_code::OK)
}

fn describe(explanation: &Explanation, chance: &Chance, every_dependency: bool) -> String {
    let Explanation { rank, depends_on, failures, flakes, .. } = explanation;
    let module = if rank.key.module == "." { String::new() } else { format!(" in {}", rank.key.module) };
    let mut lines = vec![format!(
        "{}{module} is {}. It:",
        rank.key.id,
        if rank.pending { "at risk, and its run is pending" } else { "clean" }
    )];
    lines.extend(rank.reasons.iter().map(|reason| format!("  - {reason}")));
    let place = explanation.place.map_or("not selected".to_owned(), |place| format!("number {place} to run"));
    lines.push(format!(
        "  Priority {:.4}, about {}, {place}.",
        rank.priority,
        duration(rank.estimated_seconds)
    ));
    lines.extend(
        explanation.contributions.iter().map(|(change, chance)| format!("    {chance:.4} from {change}")),
    );
    lines.push(format!("  Probability of failure {}.", percent(chance.probability)));
    lines.extend(chance.probability_reasons.iter().map(|reason| format!("    {reason}")));
    if *failures > 0 {
        lines.push(format!(
            "  It has turned red {}, {flakes} of them flaky.",
            counted(*failures as usize, "time")
        ));
    }
    if !depends_on.is_empty() {
        let shown =
            if every_dependency { depends_on.len() } else { DEPENDENCIES_SHOWN.min(depends_on.len()) };
        lines.push(format!("  Its latest record depends on {}:", counted(depends_on.len(), "thing")));
        lines.extend(depends_on[..shown].iter().map(|input| format!("    {input}")));
        lines.extend((shown < depends_on.len()).then(|| "    (--dependencies lists the rest)".to_owned()));
    }
    lines.iter().map(|line| format!("{}\n", one_line(line))).collect()
}
