//! Keeps a run's events and output for `report`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use foretest_core::Event;
use foretest_core::event::Printed;
use foretest_sys::write_cache;

use crate::{Update, Workspace, failure_details};

/// The file only appears once the run has ended. Without it nothing is lost but the report.
pub(crate) struct Journal {
    path: PathBuf,
    file: Option<BufWriter<fs_err::File>>,
    output_path: PathBuf,
    output: Vec<Printed>,
}

impl Journal {
    /// The caller holds the workspace's lock.
    pub(crate) fn begin(workspace: &Workspace) -> Self {
        let path = workspace.last_run();
        let file = fs_err::File::create(path.with_extension("part")).map(BufWriter::new);
        let file = file.inspect_err(|error| tracing::warn!("{error}")).ok();
        Self { path, file, output_path: workspace.output_file(), output: Vec::new() }
    }

    pub(crate) fn add(&mut self, update: &Update) {
        let written = match update {
            Update::Event(Event::Start(_)) => Ok(()),
            Update::Event(Event::Test(result)) if result.failure.is_some() => {
                let mut result = result.clone();
                if let Some(failure) = &mut result.failure {
                    failure.rerun = failure_details::without_values(&failure.rerun);
                }
                self.write(&Event::Test(result))
            }
            Update::Event(event) => self.write(event),
            Update::Printed(printed) if !printed.kept.is_empty() => {
                self.keep(printed);
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(error) = written {
            tracing::warn!("cannot keep this run for the report: {error}");
            self.file = None;
        }
    }

    fn keep(&mut self, printed: &Printed) {
        match self.output.last_mut().filter(|last| last.key == printed.key) {
            Some(last) => last.kept += &printed.kept,
            None => self.output.push(Printed { shown: String::new(), ..printed.clone() }),
        }
    }

    fn write(&mut self, event: &Event) -> std::io::Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        serde_json::to_writer(&mut *file, event)?;
        file.write_all(b"\n")?;
        if matches!(event, Event::Summary(_)) {
            file.flush()?;
            self.file = None;
            if !self.output.is_empty() {
                write_cache(&self.output_path, &self.output)?;
            } else if self.output_path.exists() {
                fs_err::remove_file(&self.output_path)?;
            }
            fs_err::rename(self.path.with_extension("part"), &self.path)?;
        }
        Ok(())
    }
}
