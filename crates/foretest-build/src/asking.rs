//! Asking the build tool again: whether, through which JVM, and what the user is told.
//!
//! Only a JVM that foretest starts can be observed. So the tool's daemon answers after edits to sources,
//! which leave what the build itself reads as it was, and a new JVM answers after any other change.

use std::time::{Duration, SystemTime};

use foretest_core::{Cancel, Event, Fingerprint, Result, SuiteKey};

use crate::Builder;
use crate::build_input::BuildInput;
use crate::cached_model::CachedBuildModel;
use crate::model::BuildModel;
use crate::suite::Suite;
use crate::tool::{Jvm, Tool};

pub(crate) struct Reason {
    words: String,
    /// Whether only sources and resources have changed.
    is_edit: bool,
}

impl Reason {
    pub(crate) fn of_edit(words: &str) -> Self {
        Self { words: words.to_owned(), is_edit: true }
    }
}

impl Builder {
    /// None if the cached model still holds, or if the build tool was never asked.
    pub(crate) fn reason_to_ask_again(&self) -> Result<Option<Reason>> {
        let Some(cached) = &self.cached else {
            let reason = Reason { words: "an argument, a variable or a tool changed".into(), is_edit: false };
            return Ok((self.saved != Fingerprint::ABSENT).then_some(reason));
        };
        let stale = cached.stale_inputs(&self.hashes)?;
        let is_edit = stale.iter().all(|input| is_edit(input));
        Ok(stale.first().map(|input| Reason { words: input.describe(&self.options.root), is_edit }))
    }

    pub(crate) fn capture_again(
        &mut self,
        reason: Option<Reason>,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<()> {
        let (previous, tool) = (self.cached.take(), self.tool());
        let is_edit = reason.as_ref().is_some_and(|reason| reason.is_edit);
        let inherited = previous
            .as_ref()
            .map(|cached| &cached.model)
            .filter(|model| is_edit && model.may_ask_daemon && tool.has_daemon(&self.options));
        // The staged files are about to go, and the cached model is nothing without them.
        CachedBuildModel::forget(&self.options)?;
        self.compiler.stop();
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
        let took = started.elapsed().unwrap_or_default();
        let notices = [tool_compiles_notice(tool, &model, took), self.not_covered_notice(&model)];
        model.notices.extend(notices.into_iter().flatten());
        for notice in model.notices.iter().filter(|_| inherited.is_none()) {
            emit(Event::notice(notice));
        }
        let cached = CachedBuildModel::new(model, started, previous.as_ref(), &self.hashes)?;
        cached.save(&self.options, &self.jdk)?;
        self.saved = self.hashes.hash(&CachedBuildModel::path(&self.options))?;
        self.cached = Some(cached);
        Ok(())
    }

    fn not_covered_notice(&self, model: &BuildModel) -> Option<String> {
        let describe = |suite: &SuiteKey| {
            format!("{} in {}", suite.execution, self.options.describe_module(&suite.module))
        };
        let names: Vec<String> = model.not_covered.iter().map(describe).collect();
        (!names.is_empty())
            .then(|| format!("Not covered: {}. See integration_tests in pipeline.toml.", names.join(", ")))
    }
}

impl BuildModel {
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

/// Gradle is told the inputs of a generator, and would itself miss any other.
fn is_edit(input: &BuildInput) -> bool {
    use BuildInput::{Data, Failure, Files, Filtered, Listing, Overlaid, Untouched};
    matches!(input, Files(_) | Data(_) | Listing { .. } | Filtered(_) | Overlaid(_) | Untouched(_) | Failure)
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
