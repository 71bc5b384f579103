//! foretest runs the JUnit tests that a change puts at risk, riskiest first.
//!
//! This crate has the arguments, the wiring and the exit codes. It must not know how any step works.

mod cli;
mod commands;
mod context;
mod flags;
mod panic;
mod previous;
#[cfg(test)]
mod reference_tests;
mod signals;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use cli::{Cli, Command};
use context::Context;

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| cli::exit_with(&error));
    if !cli.command.is_for_git() {
        for name in foretest_trigger::HOOK_VARIABLES {
            // SAFETY: no other thread has been started yet.
            unsafe { std::env::remove_var(name) };
        }
    }
    panic::exit_on_panic(cli.global.format == cli::Format::Json);
    start_logging(cli.global.verbose);
    let context = Context::new(&cli.global);
    let outcome = signals::cancel_on_signals(&context.cancel).and_then(|()| dispatch(cli.command, &context));
    ExitCode::from(outcome.unwrap_or_else(|error| context.report(error)))
}

fn dispatch(command: Command, context: &Context) -> foretest_core::Result<u8> {
    context.check(command.prints_a_table())?;
    match command {
        Command::Run(args) => commands::run::run(&args, context),
        Command::Watch(args) => commands::watch::watch(&args, context),
        Command::Lsp(args) => commands::lsp::lsp(&args, context),
        Command::Hook(args) => commands::hook::hook(&args, context),
        Command::Status(args) => commands::status::status(&args, context),
        Command::Stop(args) => commands::status::stop(&args, context),
        Command::Completions(args) => commands::manual::completions(&args),
        Command::Man(args) => commands::manual::man(&args, context),
        Command::Rank(args) => commands::rank::rank(&args, context),
        Command::Explain(args) => commands::explain::explain(&args, context),
        Command::Baseline(args) => commands::baseline::baseline(&args, context),
        Command::Audit(args) => commands::audit::audit(&args, context),
        Command::Eval(args) => commands::eval::eval(&args, context),
        Command::Sweep(args) => commands::sweep::sweep(&args, context),
        Command::Network(args) => commands::network::network(&args, context),
        Command::Report(args) => commands::report::report(&args, context),
        Command::Store(args) => commands::store::store(&args, context),
        Command::Doctor(args) => commands::doctor::doctor(&args, context),
        Command::Init(args) => commands::init::init(&args, context),
    }
}

fn start_logging(verbosity: u8) {
    let level = ["warn", "warn,foretest=debug", "debug,foretest=trace"][usize::from(verbosity.min(2))];
    let filter = EnvFilter::try_from_env("FORETEST_LOG").unwrap_or_else(|_| EnvFilter::new(level));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_ansi(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .init();
}
