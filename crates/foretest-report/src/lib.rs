//! Readers of a run's events: the terminal, JSON, JUnit XML, GitHub, HTML, and tables.
//!
//! Names, messages and output come from the user's tests, so each format keeps them as text.
//!
//! It must not know where events come from.

mod github;
mod html;
mod json_lines;
mod junit;
pub mod network;
mod results;
mod table;
mod terminal;
mod text;

use foretest_core::event::{Printed, Rank, TestResult};
use foretest_core::{Event, Result};

pub use github::Github;
pub use html::{HtmlReport, PastRun, TestPast};
pub use json_lines::JsonLines;
pub use junit::JunitFile;
#[doc(hidden)]
pub use results::headline as failure_headline;
pub use table::{Cell, Format, Table};
pub use terminal::{Terminal, TerminalOptions, Wording};
pub use text::{counted, duration, one_line, percent};

/// One reader of the stream of events.
pub trait Reporter {
    /// Takes the next event.
    fn event(&mut self, event: &Event) -> Result<()>;

    /// Takes a rank in place of its event, with the test's chance of failure.
    fn rank_with_probability(&mut self, rank: Rank, _probability: f64) -> Result<()> {
        self.event(&Event::Rank(rank))
    }

    /// Takes what a test did in a warm JVM, which is no result yet.
    #[doc(hidden)]
    fn early(&mut self, _result: &TestResult) -> Result<()> {
        Ok(())
    }

    /// Takes text that a test printed.
    #[doc(hidden)]
    fn printed(&mut self, _printed: &Printed) -> Result<()> {
        Ok(())
    }
}

/// Every reporter gets the event, even after one of them has failed.
impl Reporter for Vec<Box<dyn Reporter + '_>> {
    fn event(&mut self, event: &Event) -> Result<()> {
        let outcomes: Vec<_> = self.iter_mut().map(|reporter| reporter.event(event)).collect();
        outcomes.into_iter().collect()
    }

    fn early(&mut self, result: &TestResult) -> Result<()> {
        let outcomes: Vec<_> = self.iter_mut().map(|reporter| reporter.early(result)).collect();
        outcomes.into_iter().collect()
    }

    fn printed(&mut self, printed: &Printed) -> Result<()> {
        let outcomes: Vec<_> = self.iter_mut().map(|reporter| reporter.printed(printed)).collect();
        outcomes.into_iter().collect()
    }
}

/// Writes and flushes. A reader that has gone, as after `| head`, is no error.
pub fn print(out: &mut dyn std::io::Write, text: &str) -> Result<()> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes a file that the user named, with any missing folders.
pub fn write_file(path: &std::path::Path, content: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs_err::create_dir_all);
    folder.and_then(|()| fs_err::write(path, content)).map_err(|error| {
        foretest_core::Error::usage(error.to_string()).with_hint("name a file that you may write")
    })
}
