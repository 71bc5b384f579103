//! Tries one fault: first as a user would meet it, then against the whole suite.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use foretest_core::event::{Status, TestResult};
use foretest_core::{Cancel, Error, ErrorKind, Event, Fingerprint, Fingerprinter, Result, TestKey};
use foretest_java::Module;
use foretest_orchestrator::{
    ClassSnapshot, Config, Emit, InspectedTest, Inspection, Pipeline, RunOptions, Selection, Workspace,
};
use foretest_store::Store;

use super::{Audit, AuditOptions, Cost, Discard, Trial};
use crate::faults::{Catalogue, Fault, Roots};

/// Faults often make loops endless, so the limit for a test is tighter than in an ordinary run.
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT_OVER_SLOWEST: f64 = 5.0;
/// After this many tests have timed out or ended their JVM, a fault is discarded.
const MOST_HANGS: usize = 3;
/// So is one that keeps each test within its limit, but makes the whole suite this many times as slow.
const MOST_SLOWDOWN: f64 = 10.0;
const POLL: Duration = Duration::from_millis(20);

type Tests = BTreeSet<TestKey>;

pub(super) struct Auditor<'a> {
    pipeline: Pipeline,
    options: &'a AuditOptions,
    cancel: &'a Cancel,
    baseline: Baseline,
}

/// The project without a fault.
struct Baseline {
    /// The tests that pass.
    tests: Vec<InspectedTest>,
    already_failing: Tests,
    slow: Tests,
    timeout: Duration,
    /// How long all tests together may take.
    most_seconds: f64,
    classes: ClassSnapshot,
    launches: Fingerprint,
}

/// What `foretest run --fail-fast` did.
#[derive(Default)]
struct Answer {
    selected: Tests,
    ran: Tests,
    /// When each test that failed first did.
    failed_at: BTreeMap<TestKey, f64>,
    /// The time of the tests that ran.
    seconds: f64,
    error: Option<Error>,
}

impl<'a> Auditor<'a> {
    /// Records the tests, finds those that fail anyway, and lists the possible faults.
    pub(super) fn prepare(
        copy: Workspace,
        options: &'a AuditOptions,
        cancel: &'a Cancel,
        emit: Emit<'_>,
    ) -> Result<(Self, Catalogue)> {
        let saved = saved_records(&copy);
        if options.restart && saved.exists() {
            fs_err::remove_file(&saved)?;
        }
        Store::replace(&copy.state_dir, saved.exists().then_some(&saved))?;
        let root = copy.root.clone();
        let mut pipeline = Pipeline::open(copy)?;
        pipeline.keep_warm();
        // A mistyped module should not have to wait for the whole suite.
        let roots =
            pipeline.inspect(cancel, emit, |project| roots(project.modules(), &root, &options.modules))?;
        let catalogue = Catalogue::read(&root, &roots)?;

        let recording = RunOptions { mark_known: true, ..ordinary_run(options, options.timeout) };
        let recorded = Answer::of(&mut pipeline, &recording, f64::INFINITY, cancel, emit);
        // What an interrupted recording got through is kept too.
        pipeline.workspace().store(emit)?.save_copy(&saved)?;
        recorded.error.map_or(cancel.check(), Err)?;

        emit(Event::step("Running the whole suite without a fault"));
        let baseline = pipeline.inspect(cancel, emit, |project| Baseline::of(project, options))?;
        Ok((Self { pipeline, options, cancel, baseline }, catalogue))
    }

    /// Trials can be carried over from an audit with the same key.
    pub(super) fn key(&self, catalogue: &Catalogue) -> Fingerprint {
        let AuditOptions { seed, kinds, skip_slower_than, timeout, .. } = self.options;
        let mut key = Fingerprinter::default();
        key.add(env!("CARGO_PKG_VERSION")).add_number(*seed);
        key.add(kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(","));
        for limit in [skip_slower_than, timeout] {
            key.add(limit.map_or(String::new(), |limit| limit.as_nanos().to_string()));
        }
        // Someone who has mended a miss in the settings must not be shown the old result.
        for name in [Config::FILE, Config::LOCAL_FILE] {
            key.add(std::fs::read(self.pipeline.workspace().root.join(name)).unwrap_or_default());
        }
        key.add(std::env::var_os("FORETEST_UNTRACKED").unwrap_or_default().as_encoded_bytes());
        key.add_number(catalogue.fingerprint.0).add_number(self.baseline.launches.0).finish()
    }

    pub(super) fn empty_audit(&self) -> Audit {
        Audit {
            attempts: Vec::new(),
            suite: Cost::of(&self.baseline.tests),
            skipped_as_slow: self.baseline.slow.len(),
            already_failing: self.baseline.already_failing.len(),
            was_interrupted: false,
        }
    }

    pub(super) fn try_fault(&mut self, fault: &Fault) -> Result<std::result::Result<Trial, Discard>> {
        let mut outcome = fault.while_planted(|| self.compare())?;
        if let Ok(trial) = &mut outcome
            && !trial.missed.is_empty()
        {
            let baseline = &self.baseline;
            let failing =
                self.pipeline.inspect(self.cancel, &mut drop, |project| baseline.failing(project))?;
            trial.keep_misses(|test| failing.as_ref().is_none_or(|failing| !failing.contains(test)));
        }
        Ok(outcome)
    }

    fn compare(&mut self) -> Result<std::result::Result<Trial, Discard>> {
        let options =
            RunOptions { fail_fast: true, ..ordinary_run(self.options, Some(self.baseline.timeout)) };
        let most_seconds = self.baseline.most_seconds;
        let mut answer = Answer::of(&mut self.pipeline, &options, most_seconds, self.cancel, &mut drop);
        // A failure on record would keep its test selected, and so hide a miss of the next fault.
        let workspace = self.pipeline.workspace();
        Store::replace(&workspace.state_dir, Some(&saved_records(workspace)))?;
        self.cancel.check()?;
        match answer.error.take() {
            Some(error) if matches!(error.kind, ErrorKind::Build | ErrorKind::NoTests) => {
                Ok(Err(Discard::DoesNotBuild))
            }
            Some(error) => Err(error),
            None if answer.seconds > most_seconds => Ok(Err(Discard::Hangs)),
            None => {
                self.pipeline.inspect(self.cancel, &mut drop, |project| self.baseline.judge(&answer, project))
            }
        }
    }
}

impl Baseline {
    fn of(project: &Inspection<'_>, options: &AuditOptions) -> Result<Self> {
        let (red, tests): (Vec<_>, Vec<_>) = project.tests().into_iter().partition(|test| test.is_red);
        let is_slow = |test: &&InspectedTest| {
            options.skip_slower_than.is_some_and(|limit| test.seconds > limit.as_secs_f64())
        };
        let kept = tests.iter().filter(|test| !is_slow(test));
        let slowest = kept.map(|test| test.seconds).fold(0.0, f64::max) + project.slowest_setup();
        let timeout = Duration::try_from_secs_f64(slowest * TIMEOUT_OVER_SLOWEST).unwrap_or_default();
        let timeout = options.timeout.unwrap_or(timeout.max(SHORTEST_TIMEOUT));
        let seconds: f64 = tests.iter().filter(|test| !is_slow(test)).map(|test| test.seconds).sum();
        let mut baseline = Self {
            slow: tests.iter().chain(&red).filter(is_slow).map(|test| test.key.clone()).collect(),
            already_failing: red.into_iter().map(|test| test.key).collect(),
            timeout,
            most_seconds: seconds * MOST_SLOWDOWN + timeout.as_secs_f64() * MOST_HANGS as f64,
            classes: project.classes(),
            launches: project.launches(),
            tests,
        };
        let failing = baseline.failing(project)?.ok_or_else(|| {
            Error::usage("tests time out even without a fault").with_hint("give them longer with --timeout")
        })?;
        baseline.already_failing.extend(failing);
        baseline.tests.retain(|test| !baseline.already_failing.contains(&test.key));
        if baseline.tests.iter().all(|test| baseline.slow.contains(&test.key)) {
            let message = "no test is left to audit: each one fails or is too slow";
            let hint = "see `foretest run`, raise --skip-slower-than, \
                        or name the ignored files that tests need under `copy` in [hook]";
            return Err(Error::new(ErrorKind::NoTests, message).with_hint(hint));
        }
        Ok(baseline)
    }

    fn judge(
        &self,
        answer: &Answer,
        project: &Inspection<'_>,
    ) -> Result<std::result::Result<Trial, Discard>> {
        let Some(failing) = self.failing(project)? else { return Ok(Err(Discard::Hangs)) };
        let is_judged = |test: &TestKey| !self.slow.contains(test) && !self.already_failing.contains(test);
        project.note_planted_fault(|test| is_judged(test).then(|| failing.contains(test)))?;
        let failures = answer.failed_at.iter().filter(|(test, _)| !self.already_failing.contains(test));
        let seconds_to_first_failure = failures.map(|(_, &seconds)| seconds).reduce(f64::min);
        let is_missed = |test: &&TestKey| {
            !answer.selected.contains(test)
                || (answer.ran.contains(test) && seconds_to_first_failure.is_none())
        };
        let cost = |chosen: &Tests| Cost::of(self.tests.iter().filter(|test| chosen.contains(&test.key)));
        let mut trial = Trial {
            changes: project.changes(),
            missed: failing.iter().filter(is_missed).cloned().collect(),
            failing: failing.into_iter().collect(),
            flaky: Vec::new(),
            selected: cost(&answer.selected),
            by_class: cost(&project.selection_by_class(&self.classes)?),
            seconds_to_first_failure,
        };
        if !trial.missed.is_empty()
            && let Some(again) = self.failing(project)?
        {
            trial.keep_misses(|test| again.contains(test));
        }
        Ok(Ok(trial))
    }

    /// The tests that newly fail in the whole suite; `None` if too many hang to wait for it.
    fn failing(&self, project: &Inspection<'_>) -> Result<Option<Tests>> {
        let (mut failing, mut hung, mut seconds) = (Tests::new(), Tests::new(), 0.0);
        let mut take = |result: TestResult| {
            seconds += result.seconds;
            if result.status == Status::Failed && !self.already_failing.contains(&result.key) {
                if result.failure.is_some_and(|failure| failure.exception.is_empty()) {
                    hung.insert(result.key.clone());
                }
                failing.insert(result.key);
            }
            let goes_on = hung.len() < MOST_HANGS && seconds <= self.most_seconds;
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let flow = project.run_in_order(&|test| !self.slow.contains(test), Some(self.timeout), &mut take)?;
        Ok(flow.is_continue().then_some(failing))
    }
}

impl Answer {
    /// Stops the run once its tests have taken `most_seconds`.
    fn of(
        pipeline: &mut Pipeline,
        options: &RunOptions,
        most_seconds: f64,
        cancel: &Cancel,
        emit: Emit<'_>,
    ) -> Self {
        let (mut answer, stop) = (Self::default(), Cancel::default());
        let (running, ended) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let stop = &stop;
            scope.spawn(move || {
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    if cancel.is_requested() {
                        stop.request();
                    }
                }
            });
            let _running = running;
            pipeline.run(options, stop, &mut |event| {
                answer.take(event, emit);
                if answer.seconds > most_seconds {
                    stop.request();
                }
            });
        });
        answer
    }

    fn take(&mut self, event: Event, emit: Emit<'_>) {
        match &event {
            // A test that is at risk but held back is not called green, so it is no miss.
            Event::Rank(rank) if rank.selected || rank.pending => _ = self.selected.insert(rank.key.clone()),
            Event::Test(result) => {
                // A test that only runs with its class may join the run without a rank.
                self.selected.insert(result.key.clone());
                self.ran.insert(result.key.clone());
                self.seconds += result.seconds;
                if result.status == Status::Failed {
                    self.failed_at.entry(result.key.clone()).or_insert(result.ended_at);
                }
            }
            Event::Error(error) => return self.error = Some(error.clone()),
            _ => {}
        }
        emit(event);
    }
}

fn ordinary_run(options: &AuditOptions, timeout: Option<Duration>) -> RunOptions {
    RunOptions {
        selection: Selection { skip_slower_than: options.skip_slower_than, ..Selection::default() },
        timeout: timeout.map(Into::into),
        no_confirm: true,
        ..RunOptions::default()
    }
}

fn saved_records(copy: &Workspace) -> PathBuf {
    copy.state_dir.join("without-faults.sqlite")
}

/// The folders of the chosen modules, without those that the build generates.
pub(crate) fn roots(modules: &[Module], project_root: &Path, chosen: &[String]) -> Result<Roots> {
    let is_named = |module: &Module, name: &str| {
        let name = name.trim_start_matches("./").trim_end_matches('/');
        module.name == name || module.name.rsplit('/').next() == Some(name)
    };
    if let Some(unknown) = chosen.iter().find(|name| !modules.iter().any(|module| is_named(module, name))) {
        let names: Vec<&str> = modules.iter().map(|module| module.name.as_str()).collect();
        return Err(Error::usage(format!("no module is named `{unknown}`"))
            .with_hint(format!("choose from {}", names.join(", "))));
    }
    let mut roots = Roots::default();
    for module in
        modules.iter().filter(|module| chosen.is_empty() || chosen.iter().any(|name| is_named(module, name)))
    {
        let is_written = |folder: &&PathBuf| !folder.starts_with(&module.build_dir);
        let home = project_root.join(&module.name);
        for folder in module.source_roots.iter().filter(is_written) {
            let is_test = folder
                .strip_prefix(&home)
                .is_ok_and(|rest| rest.to_string_lossy().to_lowercase().contains("test"));
            if is_test { &mut roots.test_sources } else { &mut roots.main_sources }.push(folder.clone());
        }
        // A build may name its whole folder as a resource root, to pick a licence file from it.
        let resources = module.resource_roots.iter().filter(is_written);
        roots.resources.extend(resources.filter(|folder| !module.build_dir.starts_with(folder)).cloned());
    }
    Ok(roots)
}
