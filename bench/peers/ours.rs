//! foretest, as a command and as a watcher.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use foretest_core::Event;
use foretest_core::event::{Status, Verdict};

use crate::build_tools::while_edited;
use crate::edits::Edit;
use crate::timed::{Line, Measurement, Running};
use crate::{Contender, Result};

pub(crate) const COLD: &str = "foretest run";

const LIMIT: Duration = Duration::from_secs(1800);

pub(crate) struct Cold {
    pub(crate) name: &'static str,
    pub(crate) binary: PathBuf,
    pub(crate) root: PathBuf,
}

impl Cold {
    pub(crate) fn run(&self) -> Result<Measurement> {
        let began = Instant::now();
        let mut running = Running::start(&mut command(&self.binary, &self.root, "run"))?;
        let measurement = follow_round(&mut running, began)?;
        running.succeeded()?;
        Ok(measurement)
    }

    /// How many tests depend on each method, named as `Cart.total`.
    pub(crate) fn tests_by_method(&self) -> Result<BTreeMap<String, usize>> {
        let lines = duct::cmd!(&self.binary, "explain", "*", "--format", "json").dir(&self.root).read()?;
        let mut tests = BTreeMap::new();
        for line in lines.lines() {
            let line: serde_json::Value = serde_json::from_str(line)?;
            let inputs = line["depends_on"].as_array().into_iter().flatten();
            let methods: BTreeSet<&str> =
                inputs.filter_map(|input| Some(input.as_str()?.split_once('(')?.0)).collect();
            methods.into_iter().for_each(|method| *tests.entry(method.to_owned()).or_default() += 1);
        }
        Ok(tests)
    }
}

impl Contender for Cold {
    fn name(&self) -> &'static str {
        self.name
    }

    /// Tests that are red from the start go into the baseline, as a user would put them there.
    fn prepare(&mut self) -> Result<Option<Measurement>> {
        let first = self.run()?;
        duct::cmd!(&self.binary, "baseline").dir(&self.root).stderr_null().run()?;
        Ok(Some(first))
    }

    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>> {
        let measured = while_edited(edit, &self.root, || self.run())?;
        self.run()?;
        Ok(Some(measured))
    }
}

pub(crate) struct Watch {
    name: &'static str,
    root: PathBuf,
    running: Running,
    pause: Duration,
}

impl Watch {
    /// Starts from the cold contender's records, to spare a second recording.
    pub(crate) fn new(name: &'static str, root: PathBuf, cold: &Cold, pause: Duration) -> Result<Self> {
        let (binary, records) = (&cold.binary, root.with_extension("ftx"));
        duct::cmd!(binary, "store", "export", &records).dir(&cold.root).run()?;
        duct::cmd!(binary, "store", "import", &records).dir(&root).run()?;
        duct::cmd!(binary, "baseline").dir(&root).stderr_null().run()?;
        Ok(Self { name, running: Running::start(&mut command(binary, &root, "watch"))?, root, pause })
    }
}

impl Contender for Watch {
    fn name(&self) -> &'static str {
        self.name
    }

    fn prepare(&mut self) -> Result<Option<Measurement>> {
        follow_round(&mut self.running, Instant::now())?;
        std::thread::sleep(2 * self.pause);
        Ok(None)
    }

    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>> {
        let measured = while_edited(edit, &self.root, || follow_round(&mut self.running, Instant::now()))?;
        follow_round(&mut self.running, Instant::now())?;
        std::thread::sleep(self.pause);
        Ok(Some(measured))
    }
}

fn command(binary: &Path, root: &Path, name: &str) -> Command {
    let mut command = Command::new(binary);
    command.current_dir(root).env_remove("MAVEN_OPTS").args([name, "--format", "json"]);
    command
}

/// Reads up to the summary of the next round that was not cancelled.
fn follow_round(running: &mut Running, began: Instant) -> Result<Measurement> {
    let (mut failed, mut share_selected, mut error) = (BTreeSet::new(), None, None);
    let measurement = running.follow(began, LIMIT, |line| {
        match serde_json::from_str(line) {
            Ok(Event::Plan(plan)) => share_selected = Some(plan.selected as f64 / plan.total as f64),
            Ok(Event::Error(found)) => error = Some(found),
            Ok(Event::Summary(summary)) if summary.verdict != Verdict::Cancelled => return Line::End,
            Ok(Event::Test(test)) => {
                let id = test.key.id.split('(').next().unwrap_or_default().to_owned();
                match test.status {
                    Status::Flaky => drop(failed.remove(&id)),
                    Status::Failed if failed.insert(id) && !test.known => return Line::Failure,
                    _ => {}
                }
            }
            Err(_) if is_early_failure(line) => return Line::Failure,
            _ => {}
        }
        Line::Other
    })?;
    error.map_or(Ok(Measurement { failed, share_selected, ..measurement }), |error| Err(error.into()))
}

fn is_early_failure(line: &str) -> bool {
    let line: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
    line["event"] == "early" && line["status"] == "failed" && line["known"] != true
}
