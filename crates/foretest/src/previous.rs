//! `--base` and `--previous`, which name the version that `bn` compares with.

use std::path::PathBuf;

use clap::Args;
use foretest_core::{Event, Result};
use foretest_report::{Reporter, Terminal, TerminalOptions};
use foretest_trigger::{Checkout, Content};

use crate::context::Context;

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Previous version, for the bn strategy")]
pub(crate) struct PreviousFlags {
    /// Compare with this commit, in place of the version that each test class last passed on
    #[arg(long, value_name = "REV", conflicts_with = "previous")]
    base: Option<String>,
    /// Compare with the project, or the compiled classes, in this folder
    #[arg(long, value_name = "DIR")]
    previous: Option<PathBuf>,
}

/// The named version's folder, which stays as it is while this lives.
#[derive(Debug, Default)]
pub(crate) struct Previous {
    pub(crate) folder: Option<PathBuf>,
    _checkout: Option<Checkout>,
}

impl PreviousFlags {
    pub(crate) fn open(&self, context: &Context) -> Result<Previous> {
        let Some(revision) = &self.base else {
            let folder = self.previous.as_ref().map(|typed| context.path(typed));
            return Ok(Previous { folder, _checkout: None });
        };
        let workspace = context.workspace(&[])?;
        foretest_sys::create_private_dir(&workspace.work_dir())?;
        let checkout = Checkout::open(&workspace.root, &workspace.work_dir().join("base"), &context.cancel)?;
        for warning in checkout.update(Content::Commit(revision), &[], &context.cancel)? {
            Terminal::new(TerminalOptions::detect()).event(&Event::notice(warning))?;
        }
        Ok(Previous { folder: Some(checkout.project_root()), _checkout: Some(checkout) })
    }
}
