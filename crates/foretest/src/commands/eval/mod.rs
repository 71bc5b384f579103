//! `foretest eval`.

mod commits;
mod dataset;
mod private_copy;
mod record;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, ValueEnum};
use foretest_core::{Error, Result, exit_code};
use foretest_eval::dataset::Strategy;
use foretest_orchestrator::config::{Confidence, Probability, Span};
use serde::Serialize;

use crate::context::Context;
use crate::flags::BuildFlags;

/// Score the strategies on recorded bugs, or on this project's own history
#[derive(Debug, Args)]
#[command(
    group = ArgGroup::new("source").required(true),
    after_help = "Examples:\n  foretest eval --commits HEAD~20..HEAD\n  foretest eval --dataset bugs --strategy risk"
)]
pub(crate) struct EvalArgs {
    /// Replay the bugs in this folder of .json.xz files
    #[arg(long, value_name = "DIR", group = "source", conflicts_with = "build_args")]
    dataset: Option<PathBuf>,
    /// Replay these commits in a private checkout
    #[arg(long, value_name = "A..B", group = "source")]
    commits: Option<String>,
    /// Make a data set of this project: write its traces and some seeded faults to this .json.xz file
    #[arg(long, value_name = "FILE", group = "source", conflicts_with = "strategies")]
    record: Option<PathBuf>,
    /// What to score; repeat it for several. The default is history, sbrm, bn and risk
    #[arg(long = "strategy", value_name = "NAME", value_delimiter = ',', ignore_case = true, value_parser = strategy_parser())]
    strategies: Vec<Strategy>,

    /// Which methods count as changed [default: noisy]
    #[arg(long, value_enum, ignore_case = true, conflicts_with_all = ["commits", "record"], help_heading = "Data sets")]
    changes: Option<Changes>,
    /// Score the seeded faults in place of the real bugs
    #[arg(long, conflicts_with_all = ["commits", "record"], help_heading = "Data sets")]
    seeded: bool,
    /// Keep to the seeded faults that at most N tests catch, as with most real bugs
    #[arg(long, value_name = "N", requires = "seeded", help_heading = "Data sets")]
    caught_by: Option<NonZeroUsize>,
    /// Score where `run --confidence C` would stop
    #[arg(long, value_name = "C", conflicts_with_all = ["commits", "record"], help_heading = "Data sets")]
    confidence: Option<Confidence>,
    /// Let each case learn from those before it, as a project does from its runs
    #[arg(long, conflicts_with_all = ["commits", "record"], help_heading = "Data sets")]
    learn: bool,
    /// Tell `risk` only which tests are at risk, as after a library's upgrade
    #[arg(long, conflicts_with_all = ["commits", "record"], help_heading = "Data sets")]
    as_library: bool,
    /// Print only the table of predicted and real failures
    #[arg(long, conflicts_with_all = ["commits", "record", "strategies", "confidence"], help_heading = "Data sets")]
    reliability: bool,
    /// Print the similarity paper's Table II beside the ranks that foretest finds
    #[arg(long, conflicts_with_all = ["commits", "record", "strategies", "changes", "seeded", "confidence", "learn", "as_library", "reliability"], help_heading = "Data sets")]
    similarity_table: bool,

    /// Plan as `run --threshold P` does
    #[arg(
        long,
        value_name = "P",
        allow_negative_numbers = true,
        conflicts_with_all = ["dataset", "record"],
        help_heading = "Commits"
    )]
    threshold: Option<Probability>,
    /// Plan as `run --budget TIME` does
    #[arg(long, value_name = "TIME", conflicts_with_all = ["dataset", "record"], help_heading = "Commits")]
    budget: Option<Span>,

    /// How many faults that a test catches to record [default: 50]
    #[arg(long, value_name = "N", conflicts_with_all = ["dataset", "commits"], help_heading = "Recording")]
    faults: Option<usize>,
    /// Decides which faults are drawn [default: 1]
    #[arg(long, value_name = "S", conflicts_with_all = ["dataset", "commits"], help_heading = "Recording")]
    seed: Option<u64>,
    #[command(flatten)]
    build: BuildFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Changes {
    /// Only those that hold the fault
    Isolated,
    /// Ten harmless ones as well
    Noisy,
}

pub(crate) fn eval(args: &EvalArgs, context: &Context) -> Result<u8> {
    if let Some(folder) = &args.dataset {
        dataset::eval(&context.path(folder), args, context)?;
    }
    if let Some(range) = &args.commits {
        commits::eval(range, args, context)?;
    }
    if let Some(file) = &args.record {
        record::record(&context.path(file), args, context)?;
    }
    Ok(exit_code::OK)
}

impl EvalArgs {
    /// Each once, in the order given.
    fn strategies(&self) -> Vec<Strategy> {
        let named = if self.strategies.is_empty() { &Strategy::PRODUCT[..] } else { &self.strategies };
        let is_first = |&(place, strategy): &(usize, &Strategy)| !named[..place].contains(strategy);
        named.iter().enumerate().filter(is_first).map(|(_, &strategy)| strategy).collect()
    }
}

fn strategy_parser() -> impl TypedValueParser<Value = Strategy> {
    let all = || Strategy::PRODUCT.into_iter().chain(Strategy::VARIANTS).chain(Strategy::BASELINES);
    PossibleValuesParser::new(all().map(Strategy::name)).try_map(move |name| {
        all().find(|strategy| strategy.name().eq_ignore_ascii_case(&name)).ok_or("no such order")
    })
}

fn print_json(line: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string(line).map_err(|error| Error::unexpected(&error))?;
    foretest_report::print(&mut std::io::stdout(), &(text + "\n"))
}
