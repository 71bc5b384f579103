//! Asking the build tool again: whether, through which JVM, and what the user is told.
//!
//! Only a JVM that foretest starts can be observed. So the tool's daemon answers after edits to sources,
//! which leave what the build itself reads as it was, and a new JVM answers after any other change.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use foretest_core::{Cancel, ErrorKind, Event, Fingerprint, Result, SuiteKey};
use foretest_java::would_lock_built_jars;

use crate::build_input::BuildInput;
use crate::cached_model::CachedBuildModel;
use crate::model::BuildModel;
use crate::suite::Suite;
use crate::tool::{Jvm, Tool};
use crate::tool_steps::Waiting;
use crate::{Builder, remove};

pub(crate) struct Reason {
    words: String,
    /// Whether only sources and resources have changed.
    is_edit: bool,
    /// Indexes into the cached model's inputs.
    stale: Vec<usize>,
}

impl Reason {
    pub(crate) fn of_edit(words: &str) -> Self {
        Self { words: words.to_owned(), is_edit: true, stale: Vec::new() }
    }
}

impl Builder {
    /// None if the cached model still holds, or if the build tool was never asked.
    pub(crate) fn reason_to_ask_again(&self) -> Result<Option<Reason>> {
        let Some(cached) = &self.cached else {
            let words = "an argument, a variable or a tool changed".into();
            let reason = Reason { words, is_edit: false, stale: Vec::new() };
            return Ok((self.saved != Fingerprint::ABSENT).then_some(reason));
        };
        let (stale, inputs) = (cached.stale_inputs(&self.hashes)?, &cached.model.inputs);
        let is_edit = stale.iter().all(|&input| inputs[input].is_edit());
        let words = stale.first().map(|&input| inputs[input].describe(&self.options.root));
        Ok(words.map(|words| Reason { words, is_edit, stale }))
    }

    /// What waits for the build tool, if some suites do not.
    pub(crate) fn waiting_for(&self, reason: &Reason) -> Option<Waiting> {
        let model = &self.cached.as_ref().filter(|_| reason.is_edit)?.model;
        let waiting = model.waiting_after(&reason.stale)?;
        tracing::debug!(suites = ?waiting.suites, "these wait for the build tool");
        (waiting.suites.len() < model.suites.len()).then_some(waiting)
    }

    /// A newer save often interrupts this, and must then find the earlier answer, or it would start from nothing.
    pub(crate) fn capture_again(
        &mut self,
        reason: Option<Reason>,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<()> {
        let (previous, staged) = (self.cached.take(), self.options.staging_dir());
        let set_aside = staged.with_extension("earlier");
        // The cached model is nothing without its staged files.
        CachedBuildModel::forget(&self.options)?;
        remove(&set_aside)?;
        fs_err::create_dir_all(&staged)?;
        fs_err::rename(&staged, &set_aside)?;
        let captured = self.capture(previous.as_ref(), reason.as_ref(), cancel, emit);
        let cached = match (captured, previous.zip(reason)) {
            (Err(error), Some((mut previous, reason)))
                if error.kind == ErrorKind::Interrupted && reason.is_edit =>
            {
                remove(&staged)?;
                fs_err::rename(&set_aside, &staged)?;
                // The tool may have acted on the edit, so undoing that does not bring its old files back.
                previous.keep_stale(&reason.stale);
                remove(&self.options.bases_file())?;
                self.keep(previous)?;
                return Err(error);
            }
            (captured, _) => captured?,
        };
        remove(&set_aside)?;
        self.keep(cached)
    }

    fn keep(&mut self, cached: CachedBuildModel) -> Result<()> {
        cached.save(&self.options, &self.jdk)?;
        self.saved = self.hashes.hash(&CachedBuildModel::path(&self.options))?;
        self.cached = Some(cached);
        Ok(())
    }

    fn capture(
        &mut self,
        previous: Option<&CachedBuildModel>,
        reason: Option<&Reason>,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<CachedBuildModel> {
        let tool = self.tool();
        let before_edit =
            previous.map(|cached| &cached.model).filter(|_| reason.is_some_and(|reason| reason.is_edit));
        let inherited = before_edit.filter(|model| model.may_ask_daemon && tool.has_daemon(&self.options));
        if before_edit.is_none_or(BuildModel::has_jars_that_compilers_lock) {
            self.compiler.stop();
        }
        let reason = reason.map(|reason| format!(" ({})", reason.words)).unwrap_or_default();
        emit(Event::step(format!("Asking {} how it builds and tests{reason}", tool.name())));
        // If the observer's jars cannot be fetched, the build most likely has a fault of its own to report.
        let observer = self.observer(cancel);
        let started = SystemTime::now();
        let jvm = if inherited.is_some() { Jvm::Daemon } else { Jvm::New(observer.as_ref().ok()) };
        let mut model = tool.capture(&self.options, &self.jdk, jvm, cancel)?;
        if model.failures.is_empty() {
            observer?;
        }
        match inherited {
            Some(earlier) => model.inherit_observations(earlier),
            None => model.may_ask_daemon &= model.failures.is_empty(),
        }
        model.finish(&self.options, &self.hashes)?;
        if before_edit.is_some_and(|earlier| earlier.compiler_setups() != model.compiler_setups()) {
            self.compiler.stop();
        }
        let took = started.elapsed().unwrap_or_default();
        let notices = [tool_compiles_notice(tool, &model, took), self.not_covered_notice(&model)];
        model.notices.extend(notices.into_iter().flatten());
        for notice in model.notices.iter().filter(|_| inherited.is_none()) {
            emit(Event::notice(notice));
        }
        CachedBuildModel::new(model, started, previous, &self.hashes)
    }

    fn not_covered_notice(&self, model: &BuildModel) -> Option<String> {
        let describe =
            |suite: &SuiteKey| format!("{} in {}", suite.execution, crate::describe_module(&suite.module));
        let names: Vec<String> = model.not_covered.iter().map(describe).collect();
        (!names.is_empty())
            .then(|| format!("These tests do not run: {}. If they are for the JVM, integration_tests in pipeline.toml turns them on.", names.join(", ")))
    }
}

impl BuildModel {
    /// A warm compiler holds its jars open as they were, so it only serves while these stay the same.
    fn compiler_setups(&self) -> BTreeSet<Fingerprint> {
        let of_javac = self.units.iter().filter_map(|unit| Some(unit.javac.as_ref()?.fingerprint));
        of_javac
            .chain(self.units.iter().filter_map(|unit| Some(unit.kotlinc.as_ref()?.fingerprint)))
            .collect()
    }

    fn has_jars_that_compilers_lock(&self) -> bool {
        would_lock_built_jars(self.inputs.iter().filter_map(|input| match input {
            BuildInput::Generated(path) if path.extension().is_some_and(|end| end == "jar") => Some(path),
            _ => None,
        }))
    }

    /// Takes over what only an observer can tell.
    fn inherit_observations(&mut self, earlier: &Self) {
        self.observed.clone_from(&earlier.observed);
        for launch in self
            .suites
            .iter_mut()
            .map(|suite| &mut suite.launch)
            .filter(|launch| launch.through_build_tool.is_none())
        {
            let same = earlier.suites.iter().find(|suite| suite.launch.suite == launch.suite);
            launch.through_build_tool = same.and_then(|suite| suite.launch.through_build_tool.clone());
        }
        // A suite that a failure has kept out of this answer would lose what is known of it.
        let has_suite =
            |known: &Suite| self.suites.iter().any(|suite| suite.launch.suite == known.launch.suite);
        self.may_ask_daemon =
            earlier.suites.iter().all(|known| known.launch.through_build_tool.is_none() || has_suite(known));
    }
}

fn tool_compiles_notice(tool: Tool, model: &BuildModel, took: Duration) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let mut named = model.compiled_by_tool.iter().take(MOST_NAMED).cloned().collect::<Vec<_>>();
    named.extend(
        model.compiled_by_tool.len().checked_sub(MOST_NAMED + 1).map(|more| format!("{} more", more + 1)),
    );
    let (cost, way_out) = match tool {
        Tool::Maven => ("", "its skip property, or by turning its profile off"),
        Tool::Gradle => (", and takes less in Gradle's daemon", "-x and the task's name"),
    };
    (!named.is_empty()).then(|| {
        format!(
            "After each edit, {} has to compile {}. Asking it took {:.0} s this time{cost}. If your tests do not need that step, \
             leave it out under build_args in pipeline.toml, with {way_out}.",
            tool.name(),
            named.join("; "),
            took.as_secs_f64().max(1.0)
        )
    })
}
