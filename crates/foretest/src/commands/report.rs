//! `foretest report`.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use clap::Args;
use foretest_core::{Error, ErrorKind, Event, Result, exit_code};
use foretest_report::{HtmlReport, JsonLines, PastRun, TestPast};

use crate::cli::Format;
use crate::context::Context;

/// Write one HTML file about the last run, which needs no network
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest report --output target/foretest.html")]
pub(crate) struct ReportArgs {
    /// The file to write
    #[arg(long, short, value_name = "FILE", default_value = "foretest-report.html")]
    output: PathBuf,
}

pub(crate) fn report(args: &ReportArgs, context: &Context) -> Result<u8> {
    let workspace = context.workspace(&[])?;
    let events = read_events(&workspace.last_run())?;
    let store = workspace.store(&mut |event| context.show(&event))?;
    let runs = store.runs()?.into_iter().map(|run| PastRun {
        ended_at: u64::try_from(run.ended_at / 1000).unwrap_or_default(),
        summary: run.summary,
    });
    let tests = store.test_summaries()?.into_iter();
    let report = HtmlReport {
        project: workspace.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        events,
        runs: runs.collect(),
        tests: tests
            .map(|test| TestPast { key: test.key, seconds: test.seconds, flakes: test.flakes })
            .collect(),
    };
    let path = context.path(&args.output);
    report.write_with_output(&path, &workspace.last_probabilities(), &workspace.last_output())?;
    if context.format == Format::Json {
        let line = serde_json::json!({ "event": "report", "path": path.to_string_lossy() });
        JsonLines::new(std::io::stdout()).write(&line)?;
    } else {
        context.show(&Event::step(format!("Wrote {}", path.display())));
    }
    Ok(exit_code::OK)
}

fn read_events(path: &Path) -> Result<Vec<Event>> {
    let no_run =
        |message: String| Error::new(ErrorKind::NoVerdict, message).with_hint("run `foretest run` first");
    if !path.exists() {
        return Err(no_run("there is no run to report on in this working tree".to_owned()));
    }
    let lines = serde_json::Deserializer::from_reader(BufReader::new(fs_err::File::open(path)?));
    let events = lines.into_iter().collect::<serde_json::Result<_>>();
    events
        .map_err(|error| no_run(format!("the last run's events in {} are damaged: {error}", path.display())))
}
