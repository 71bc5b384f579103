//! `foretest hook install` and `uninstall`.

use std::path::PathBuf;

use foretest_core::{Event, Result, exit_code};
use foretest_report::{JsonLines, print};
use foretest_trigger::{Hook, Location, Queue, Stage};
use serde_json::json;

use super::{StageArgs, environment};
use crate::cli::Format;
use crate::context::Context;

pub(super) fn install(args: &StageArgs, context: &Context) -> Result<u8> {
    let location = Location::of(&context.workspace(&[])?.root)?;
    let (hook, words) = (Hook::find(&location, args.stage)?, args.flags.words());
    // Saved for lines that are added by hand too.
    environment::save(&location.dirs)?;
    if let Some(refusal) = hook.refusal(&words)? {
        let code = context.report(refusal.error);
        match context.format {
            Format::Json => {
                tell(context, &hook, args.stage, "refused", &refusal.lines)?;
            }
            _ => print(&mut std::io::stdout(), &format!("{}\n", refusal.lines))?,
        }
        return Ok(code);
    }
    let installed = hook.install(&own_path()?, &words)?;
    let (state, done) =
        if installed.changed { ("installed", "Installed") } else { ("unchanged", "Already installed:") };
    let effect = match args.stage {
        Stage::PostCommit => "Each commit is tested in the background; `foretest status` shows the result.",
        Stage::PreCommit => {
            "What is staged is tested before each commit; `git commit --no-verify` skips that."
        }
        Stage::PrePush => "What is pushed is tested first; `git push --no-verify` skips that.",
    };
    tell(context, &hook, args.stage, state, &format!("{done} {}\n{effect}", hook.path().display()))?;
    if let Some(earlier) = installed.earlier {
        context
            .show(&Event::notice(format!("The hook that was there runs first, as {}.", earlier.display())));
    }
    Ok(exit_code::OK)
}

pub(super) fn uninstall(only: Option<Stage>, context: &Context) -> Result<u8> {
    let location = match foretest_build::find_root(&context.directory) {
        Ok(root) => Location::of(&root)?,
        Err(_) => Queue::near(&context.directory)?.location().clone(),
    };
    let (mut removed_any, mut any_left) = (false, false);
    for stage in Stage::ALL {
        let hook = Hook::find(&location, stage)?;
        if only.is_none_or(|only| only == stage) && hook.uninstall()? {
            removed_any = true;
            let path = hook.path();
            tell(context, &hook, stage, "removed", &format!("Removed foretest from {}", path.display()))?;
        }
        any_left |= hook.is_installed();
    }
    if !removed_any {
        context.show(&Event::notice("No such hook of foretest's is installed for this project."));
    } else if !any_left {
        super::test_copy::discard(&location, context)?;
    }
    Ok(exit_code::OK)
}

fn tell(context: &Context, hook: &Hook<'_>, stage: Stage, state: &str, text: &str) -> Result<()> {
    if context.format != Format::Json {
        return print(&mut std::io::stderr(), &format!("{text}\n"));
    }
    let path = hook.path().display().to_string();
    let line = json!({"event": "hook", "stage": stage.name(), "path": path, "state": state, "text": text});
    JsonLines::new(std::io::stdout()).write(&line)
}

/// The name on the `PATH` if that leads here, since a package manager's link outlives an upgrade.
fn own_path() -> Result<PathBuf> {
    let binary = std::env::current_exe()?;
    let real = foretest_sys::os::real_path(&binary)?;
    let on_path = which::which("foretest").ok().filter(|found| found.is_absolute());
    Ok(on_path
        .filter(|found| foretest_sys::os::real_path(found).is_ok_and(|found| found == real))
        .unwrap_or(binary))
}
