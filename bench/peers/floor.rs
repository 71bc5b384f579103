//! The floor: a warm compile of the edit, and the one failing test in a warmed JVM with no agent.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use foretest_build::{BuildOptions, Builder};
use foretest_core::Cancel;
use foretest_core::event::Status;
use foretest_java::Launch;
use foretest_jvm::{Batch, Progress, RunnerOptions, SuiteRunner};

use crate::build_tools::while_edited;
use crate::edits::Edit;
use crate::timed::Measurement;
use crate::{Contender, Result};

/// Nobody saves twice in less time. It is when the spare JVM warms up.
const PAUSE: std::time::Duration = std::time::Duration::from_secs(3);
pub(crate) struct Floor {
    root: PathBuf,
    builder: Builder,
}

impl Floor {
    pub(crate) fn new(root: PathBuf) -> Result<Self> {
        let mut builder = builder(&root)?;
        builder.keep_warm();
        Ok(Self { root, builder })
    }
}

impl Contender for Floor {
    fn name(&self) -> &'static str {
        "floor"
    }

    fn prepare(&mut self) -> Result<Option<Measurement>> {
        self.builder.build(&Cancel::default(), &mut drop)?;
        Ok(None)
    }

    fn measure(&mut self, edit: &Edit) -> Result<Option<Measurement>> {
        let (Some(answer), cancel) = (&edit.answer, Cancel::default()) else { return Ok(None) };
        let launches = self.builder.build(&cancel, &mut drop)?.launches;
        let root = answer.split(['#', '$']).next().unwrap_or_default().to_owned();
        let launch = launches
            .iter()
            .find(|launch| launch.suite.module == edit.module)
            .ok_or("the edited module has no tests")?;
        let options =
            RunnerOptions { project_root: self.root.clone(), short_lived: true, ..RunnerOptions::default() };
        let mut runner = SuiteRunner::start(launch, options)?;
        runner.warm_up();
        runner.warm_up_fully();
        std::thread::sleep(PAUSE);
        let batch = Batch { root, tests: vec![answer.clone()], ..Batch::default() };
        let run = || {
            let (began, mut first_failure) = (Instant::now(), None);
            self.builder.build(&cancel, &mut drop)?;
            runner.run(&batch, &cancel, &mut |progress| match progress {
                Progress::Result(result) if result.status == Status::Failed => {
                    first_failure = Some(began.elapsed().as_secs_f64());
                    ControlFlow::Break(())
                }
                _ => ControlFlow::Continue(()),
            })?;
            Ok(Measurement { first_failure, ..Measurement::default() })
        };
        while_edited(edit, &self.root, run).map(Some)
    }
}

/// How Maven launches the project's first suite.
pub(crate) fn first_launch(root: &Path) -> Result<Launch> {
    let launches = builder(root)?.build(&Cancel::default(), &mut drop)?.launches;
    Ok(launches.into_iter().next().ok_or("the project has no tests")?)
}

fn builder(root: &Path) -> Result<Builder> {
    Ok(Builder::new(BuildOptions {
        root: root.to_owned(),
        work_dir: root.join(".git/build"),
        ..BuildOptions::default()
    })?)
}
