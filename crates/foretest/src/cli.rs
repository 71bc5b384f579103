//! The commands, and the flags that all of them take.

use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use foretest_core::event::Summary;
use foretest_core::{Error, Event};
use foretest_report::{JsonLines, Reporter};

use crate::commands;

/// Runs the JUnit tests that a change puts at risk, riskiest first.
#[derive(Debug, Parser)]
#[command(name = "foretest", version, after_help = "Example:\n  foretest run --fail-fast")]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) global: Global,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// Work as if started in this folder
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub(crate) directory: Option<PathBuf>,
    /// Text for people, JSON lines, or CSV where the output is a table
    #[arg(long, value_enum, default_value_t, global = true, ignore_case = true)]
    pub(crate) format: Format,
    /// Log what foretest does; twice for more. FORETEST_LOG takes a filter instead
    #[arg(short, long, action = ArgAction::Count, global = true)]
    pub(crate) verbose: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Human,
    Json,
    Csv,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Run(commands::run::RunArgs),
    Watch(commands::watch::WatchArgs),
    Lsp(commands::lsp::LspArgs),
    Hook(commands::hook::HookArgs),
    Status(commands::status::StatusArgs),
    Stop(commands::status::StopArgs),
    Rank(commands::rank::RankArgs),
    Explain(commands::explain::ExplainArgs),
    Baseline(commands::baseline::BaselineArgs),
    Audit(commands::audit::AuditArgs),
    Eval(commands::eval::EvalArgs),
    Sweep(commands::sweep::SweepArgs),
    Network(commands::network::NetworkArgs),
    Report(commands::report::ReportArgs),
    Store(commands::store::StoreArgs),
    Init(commands::init::InitArgs),
    Completions(commands::manual::CompletionsArgs),
    Man(commands::manual::ManArgs),
    Doctor(commands::doctor::DoctorArgs),
}

impl Command {
    /// Whether git's hook variables are meant for this command, and must not be cleared.
    pub(crate) fn is_for_git(&self) -> bool {
        matches!(self, Self::Hook(_))
    }

    /// Whether `--format csv` applies.
    pub(crate) fn prints_a_table(&self) -> bool {
        !matches!(self, Self::Run(_) | Self::Explain(_) | Self::Baseline(_) | Self::Report(_) | Self::Init(_))
            && !matches!(self, Self::Watch(_) | Self::Hook(_) | Self::Status(_) | Self::Stop(_))
            && !matches!(self, Self::Completions(_) | Self::Man(_) | Self::Lsp(_))
    }
}

/// Prints help or a mistake in the arguments. A script that asked for JSON gets that too.
pub(crate) fn exit_with(mistake: &clap::Error) -> ! {
    let words: Vec<_> = std::env::args_os().take_while(|word| word != "--").collect();
    let wants_json = words.iter().any(|word| word == "--format=json")
        || words.windows(2).any(|pair| pair == ["--format", "json"]);
    if wants_json && mistake.use_stderr() {
        let text = mistake.to_string();
        let error = Error::usage(text.lines().next().unwrap_or_default().trim_start_matches("error: "));
        let mut summary = Summary::default();
        summary.end_with(error.kind);
        let mut out = JsonLines::new(std::io::stdout());
        let _ = out.event(&Event::Error(error));
        if words.iter().any(|word| word == "run") {
            let _ = out.event(&Event::Summary(summary));
        }
    }
    mistake.exit()
}
