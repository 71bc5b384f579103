//! `foretest doctor`.

mod machine;
mod parity;
mod project;

use clap::Args;
use foretest_core::{Error, ErrorKind, Result, exit_code};
use foretest_report::{Cell, Table, counted, one_line};

use crate::cli::Format;
use crate::context::Context;
use crate::flags::BuildFlags;

/// Check the JDK, the build tool, the hooks, the store and the optional tools
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest doctor --format json")]
pub(crate) struct DoctorArgs {
    /// Run every test under foretest and under the build tool, and list those that end differently
    #[arg(long)]
    parity: bool,
    #[command(flatten)]
    build: BuildFlags,
}

/// What one check found.
enum Finding {
    Fine(String),
    /// Something optional is missing, and this adds it.
    Absent {
        detail: String,
        fix: String,
    },
    Problem(Error),
}

impl Finding {
    fn absent(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Absent { detail: detail.into(), fix: fix.into() }
    }

    /// Its status, detail and fix.
    fn columns(&self) -> (&str, &str, Option<&str>) {
        match self {
            Self::Fine(detail) => ("ok", detail, None),
            Self::Absent { detail, fix } => ("optional", detail, Some(fix)),
            Self::Problem(error) => ("problem", &error.message, error.hint.as_deref()),
        }
    }
}

/// Exits as the first problem would make a run exit.
pub(crate) fn doctor(args: &DoctorArgs, context: &Context) -> Result<u8> {
    if args.parity {
        return parity::parity(&args.build, context);
    }
    let mut findings = Vec::new();
    let mut add = |check: &'static str, found: Result<Finding>| {
        findings.push((check, found.unwrap_or_else(Finding::Problem)));
    };
    add("foretest", Ok(machine::foretest()));
    add("jdk", machine::jdk(&context.cancel));
    add("cache", machine::cache());
    add("temporary folder", machine::temporary_folder());
    match foretest_build::find_root(&context.directory) {
        Ok(root) => {
            add("project", Ok(Finding::Fine(root.display().to_string())));
            add("build tool", project::build_tool(&root, &context.cancel));
            add("configuration", project::configuration(&root));
            add("daikon", project::daikon(&root));
            add("store", project::store(&root));
            add("hooks", project::hooks(&root));
            add("file watches", project::watches(&root));
        }
        Err(error) => add("project", Err(error)),
    }
    for (check, found) in machine::optional_tools() {
        add(check, Ok(found));
    }
    context.cancel.check()?;

    let problems: Vec<ErrorKind> = findings
        .iter()
        .filter_map(|(_, found)| if let Finding::Problem(error) = found { Some(error.kind) } else { None })
        .collect();
    if context.format == Format::Human {
        foretest_report::print(&mut std::io::stdout(), &text(&findings, problems.len()))?;
    } else {
        context.print(&table(&findings))?;
    }
    Ok(problems.first().map_or(exit_code::OK, |kind| kind.exit_code()))
}

fn text(findings: &[(&str, Finding)], problems: usize) -> String {
    let mut text = String::new();
    for (check, found) in findings {
        let (status, detail, fix) = found.columns();
        let mut lead = format!("{status:<9}{check:<18}");
        for line in detail.lines().map(one_line).chain(fix.map(|fix| format!("fix: {}", one_line(fix)))) {
            text.push_str(&format!("{:<27}{line}\n", std::mem::take(&mut lead)));
        }
    }
    let count = if problems == 0 { "No problems".into() } else { counted(problems, "problem") };
    format!("{text}{count} found.\n")
}

fn table(findings: &[(&str, Finding)]) -> Table {
    let mut table = Table::new("check", ["check", "status", "detail", "fix"]);
    for (check, found) in findings {
        let (status, detail, fix) = found.columns();
        let cells = [Some(*check), Some(status), Some(detail), fix];
        table.row(cells.map(|text| text.map_or(Cell::Empty, |text| Cell::Text(text.into()))));
    }
    table
}
