//! `foretest lsp`.

use clap::Args;
use foretest_core::Result;

use crate::commands::watch::RoundFlags;
use crate::context::{Context, workspace_around};

/// Serve an editor as a language server, on standard input and output
#[derive(Debug, Args)]
#[command(after_help = "Example, as the command in an editor's settings:\n  foretest lsp -- -Pfast")]
pub(crate) struct LspArgs {
    /// Some editors add this to a server's command. There is no other way to talk to this one
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    rounds: RoundFlags,
}

pub(crate) fn lsp(args: &LspArgs, context: &Context) -> Result<u8> {
    let build_args = args.rounds.build.build_args.clone();
    let open = move |folder: &_| workspace_around(folder, &build_args);
    Ok(foretest_lsp::serve(&context.directory, open, args.rounds.settings(), &context.cancel))
}
