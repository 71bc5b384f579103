//! `foretest init`.

use std::io::{ErrorKind, Write};

use clap::Args;
use foretest_core::{Error, Event, Result, exit_code};
use foretest_orchestrator::Config;

use crate::context::Context;

/// Write a pipeline.toml with the defaults and their explanation
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest init --schema > pipeline.schema.json")]
pub(crate) struct InitArgs {
    /// Print the file instead of writing it
    #[arg(long)]
    print: bool,
    /// Print the file's JSON schema, for editors
    #[arg(long, conflicts_with = "print")]
    schema: bool,
}

pub(crate) fn init(args: &InitArgs, context: &Context) -> Result<u8> {
    if args.print || args.schema {
        let text =
            if args.schema { format!("{:#}\n", Config::schema()) } else { Config::TEMPLATE.to_owned() };
        foretest_report::print(&mut std::io::stdout(), &text)?;
        return Ok(exit_code::OK);
    }
    let path = foretest_build::find_root(&context.directory)?.join(Config::FILE);
    match fs_err::File::create_new(&path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            return Err(Error::usage(format!("{} exists already, and was left as it is", path.display()))
                .with_hint("`foretest init --print` shows the defaults"));
        }
        file => file?.write_all(Config::TEMPLATE.as_bytes())?,
    }
    context.show(&Event::notice(format!("Wrote {}.", path.display())));
    Ok(exit_code::OK)
}
