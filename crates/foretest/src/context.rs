//! What every command starts from: a folder, an output format and a way to be stopped.

use std::path::{Path, PathBuf};

use foretest_build::find_root;
use foretest_core::{Cancel, Error, ErrorKind, Event, Fingerprint, Result};
use foretest_orchestrator::Workspace;
use foretest_report::{JsonLines, Reporter, Table, Terminal, TerminalOptions};
use foretest_sys::relative_name;
use foretest_trigger::git_dirs;

use crate::cli::{Format, Global};

pub(crate) struct Context {
    /// The folder of `-C`. Paths on the command line start here.
    pub(crate) directory: PathBuf,
    pub(crate) format: Format,
    pub(crate) cancel: Cancel,
}

impl Context {
    pub(crate) fn new(global: &Global) -> Self {
        let directory = global.directory.clone().unwrap_or_else(|| ".".into());
        let directory = foretest_sys::os::real_path(&directory).unwrap_or(directory);
        Self { directory, format: global.format, cancel: Cancel::default() }
    }

    pub(crate) fn check(&self, prints_a_table: bool) -> Result<()> {
        if !self.directory.is_dir() {
            let message = format!("{} is not a folder", self.directory.display());
            return Err(Error::usage(message).with_hint("give -C the folder of a Maven or Gradle project"));
        }
        if self.format == Format::Csv && !prints_a_table {
            return Err(
                Error::usage("this command prints no table, so it has no CSV").with_hint("use --format json")
            );
        }
        Ok(())
    }

    /// A path from the command line.
    pub(crate) fn path(&self, typed: &Path) -> PathBuf {
        self.directory.join(typed)
    }

    /// The project that the folder is in.
    pub(crate) fn workspace(&self, build_args: &[String]) -> Result<Workspace> {
        workspace_around(&self.directory, build_args)
    }

    /// The file that a word on the command line names, if it names one.
    pub(crate) fn file_named(&self, word: &str) -> Option<PathBuf> {
        foretest_sys::os::real_path(self.directory.join(word)).ok().filter(|path| path.is_file())
    }

    /// The terminal, or JSON lines.
    pub(crate) fn reporter(&self, options: TerminalOptions) -> Box<dyn Reporter> {
        match self.format {
            Format::Json => Box::new(JsonLines::new(std::io::stdout())),
            Format::Human | Format::Csv => Box::new(Terminal::new(options)),
        }
    }

    /// Shows one event that is not part of a run.
    pub(crate) fn show(&self, event: &Event) {
        let _ = self.reporter(TerminalOptions::detect()).event(event);
    }

    pub(crate) fn print(&self, table: &Table) -> Result<()> {
        let format = match self.format {
            Format::Human => foretest_report::Format::Human,
            Format::Json => foretest_report::Format::Json,
            Format::Csv => foretest_report::Format::Csv,
        };
        table.write(format, &mut std::io::stdout())
    }

    /// Shows the error that ended a command, and returns its exit code.
    pub(crate) fn report(&self, error: Error) -> u8 {
        let kind = error.kind;
        if kind != ErrorKind::Interrupted {
            let event = Event::Error(error);
            self.show(&event);
            if self.format == Format::Json {
                let _ = Terminal::new(TerminalOptions::detect()).event(&event);
            }
        }
        kind.exit_code()
    }
}

/// The project that a folder is in.
pub(crate) fn workspace_around(folder: &Path, build_args: &[String]) -> Result<Workspace> {
    let root = find_root(folder)?;
    let state_dir = state_dir(&root);
    Workspace::open(root, state_dir, build_args)
}

/// Where a project's records are. Projects in different folders of one repository are kept apart.
pub(crate) fn state_dir(root: &Path) -> PathBuf {
    let Some(git) = git_dirs(root) else { return root.join(".foretest") };
    let shared = git.common_dir.join("foretest");
    match relative_name(&git.work_tree, root).as_str() {
        "" => shared,
        folder => shared.join("projects").join(Fingerprint::of(folder).to_string()),
    }
}
