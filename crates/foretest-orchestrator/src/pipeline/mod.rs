//! The steps of a run, in order.

mod building;
mod debugged;
mod first_part;
mod planned;
mod queries;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use foretest_build::{Builder, BuiltPart};
use foretest_core::event::{Summary, Verdict};
use foretest_core::{Cancel, Error, ErrorKind, Event, Input, Result};
use foretest_java::{Build, Launch};
use foretest_store::Store;
use foretest_sys::FileHashes;

use crate::config::Span;
use crate::coverage;
use crate::diff::{CurrentFingerprints, JarEntries, Outputs, ProjectFiles};
use crate::inventory::Inventory;
use crate::journal::Journal;
use crate::jvms::Jvms;
use crate::paper::PaperTools;
use crate::plan::{Plan, name_idle_settings};
use crate::run::{Clock, Run};
use crate::sources::Sources;
use crate::test_output::OutputPolicy;
use crate::{
    Debugger, Emit, RunOptions, RunRequest, Selection, Snapshot, Target, Update, Watched, Workspace, targets,
    unreached,
};
use first_part::Part;
use planned::Planned;

/// Runs the tests of one working tree, once or again and again.
pub struct Pipeline {
    workspace: Workspace,
    builder: Builder,
    hashes: Arc<FileHashes>,
    outputs: Outputs,
    jvms: Jvms,
    watched: Watched,
    is_warm: bool,
    /// The suites as the last run built them, for warming up after it.
    to_warm: Suites,
}

type Suites = Vec<(Launch, Arc<CurrentFingerprints>)>;

impl Pipeline {
    /// Prepares to work on a workspace. Nothing is built or started yet.
    pub fn open(workspace: Workspace) -> Result<Self> {
        let builder = Builder::new(workspace.build_options())?;
        let hashes = Arc::new(FileHashes::load(workspace.work_dir().join("hashes")));
        let (jvms, mut watched) = (Jvms::new(&workspace), Watched::default());
        watched.add_workspace(&workspace);
        Ok(Self {
            workspace,
            builder,
            hashes,
            outputs: Outputs::default(),
            jvms,
            watched,
            is_warm: false,
            to_warm: Vec::new(),
        })
    }

    /// Keeps a compiler and spare, warmed test JVMs between runs. They end with the pipeline.
    pub fn keep_warm(&mut self) {
        self.builder.keep_warm();
        self.is_warm = true;
        self.jvms.warm.switch_on();
    }

    /// Has `listener` hear of each path in the project that a test wrote, once that test has ended.
    pub fn on_test_write(&mut self, listener: impl Fn(std::path::PathBuf) + Send + Sync + 'static) {
        self.jvms.on_write = Some(Box::new(listener));
    }

    /// The workspace, with the configuration as it was when the pipeline was opened.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The paths whose change can alter the next run's result.
    pub fn watched(&self) -> &Watched {
        &self.watched
    }

    /// Builds, and runs the selected tests. The events always end with the summary.
    pub fn run(&mut self, options: &RunOptions, cancel: &Cancel, emit: Emit<'_>) -> Summary {
        let request = RunRequest { options: options.clone(), ..RunRequest::default() };
        self.run_request(&request, cancel, &mut |update| {
            if let Update::Event(event) = update {
                emit(event);
            }
        })
    }

    /// As [`Self::run`], with all that a run can be asked and can tell.
    #[doc(hidden)]
    pub fn run_request(
        &mut self,
        wanted: &RunRequest,
        cancel: &Cancel,
        take: &mut dyn FnMut(Update),
    ) -> Summary {
        let mut wanted = wanted.clone();
        wanted.options.selection.all |= !wanted.targets.is_empty();
        let (clock, options) = (Clock::start(), &wanted.options);
        let mut summary = Summary::default();
        self.jvms.warm.give_way();
        let mut opened = self.open_store(cancel, &clock, &mut |event| take(Update::Event(event)));
        let journal = RefCell::new(opened.is_ok().then(|| Journal::begin(&self.workspace)));
        let take = RefCell::new(take);
        let keep = |update: &Update| {
            if let Some(journal) = &mut *journal.borrow_mut() {
                journal.add(update);
            }
        };
        let tell = |update: Update| {
            keep(&update);
            take.borrow_mut()(update);
        };
        let emit: Emit<'_> = &mut |event| tell(Update::Event(event));
        let request = Request {
            selection: &options.selection,
            targets: &wanted.targets,
            every_test: options.verify || options.selection.concerns_clean_tests(&self.workspace.config),
            will_run: true,
            follows_a_save: wanted.follows_a_save,
            timeout: options.timeout,
            wants_snapshot: wanted.wants_snapshot,
            tell: &tell,
            part: Part::Whole,
        };
        let may_split = first_part::is_allowed(&wanted, &self.workspace.config);
        let outcome = opened.as_mut().map_err(|error| error.clone()).and_then(|(store, _lock)| {
            first_part::run(may_split, request, emit, |request, emit| {
                self.planned(request, store, cancel, &clock, emit, |planned, emit| {
                    let asked_for =
                        [&wanted.debugger, &planned.run.workspace.config.debugger, &planned.debugger];
                    let debugger = asked_for.into_iter().flatten().next();
                    if planned.waiting.is_some()
                        && planned.is_compiled
                        && (planned.plan.order.is_empty() || debugger.is_some())
                    {
                        return Ok(ControlFlow::Continue(()));
                    }
                    planned.announce(false, emit)?;
                    let Some(debugger) = debugger else {
                        return planned.execute(&wanted, &mut summary, emit);
                    };
                    // The last run stays the one to report on.
                    journal.take();
                    planned.debug(debugger, &mut summary, emit).map(ControlFlow::Break)
                })
            })
        });
        if let Err(error) = outcome {
            summary.end_with(error.kind);
            if error.kind != ErrorKind::Interrupted {
                emit(Event::Error(error));
            }
        }
        summary.seconds = clock.seconds();
        emit(Event::Timings { steps: clock.steps() });
        let last = Update::Event(Event::Summary(summary.clone()));
        keep(&last);
        // Whoever sees the summary may start the next run at once.
        let _store = opened.map(|(store, _lock)| store);
        take.borrow_mut()(last);
        if self.is_warm
            && let Err(error) = self.jvms.keep_spares(&self.likely_launches(&Cancel::default()))
        {
            tracing::warn!("no spare JVM was started: {error}");
        }
        let built = std::mem::take(&mut self.to_warm);
        let has_ended = !matches!(summary.verdict, Verdict::Cancelled | Verdict::Error);
        if has_ended
            && !built.is_empty()
            && let Err(error) = self.jvms.warm.refill(&self.jvms, &built)
        {
            tracing::warn!("no JVM was warmed up: {error}");
        }
        summary
    }

    fn open_store(&self, cancel: &Cancel, clock: &Clock, emit: Emit<'_>) -> Result<(Store, std::fs::File)> {
        let opened = (self.workspace.store(emit)?, self.workspace.lock(cancel, emit)?);
        clock.lap("start");
        Ok(opened)
    }

    /// Builds, diffs and ranks, and hands the result to `then`. A module that did not compile fails
    /// the whole, but only after the others have had their turn.
    fn planned<T>(
        &mut self,
        request: &Request<'_>,
        store: &mut Store,
        cancel: &Cancel,
        clock: &Clock,
        emit: Emit<'_>,
        then: impl FnOnce(&Planned<'_>, Emit<'_>) -> Result<T>,
    ) -> Result<T> {
        let timeout = request.timeout.or(self.workspace.config.timeout);
        if let Some(timeout) = timeout.filter(|_| request.will_run) {
            timeout
                .as_timeout()
                .map_err(|why| Error::usage(why).with_hint("change `timeout` in pipeline.toml"))?;
        }
        let (BuiltPart { mut build, waiting }, records) = self.build(request, store, cancel, emit)?;
        let _mirrored_classes = self.builder.mirror_guard();
        clock.lap("build");
        let debugger = Debugger::take_from_launches(&mut build.launches);
        let last_failure = build.failures.pop();
        for failure in build.failures.drain(..) {
            emit(Event::Error(failure));
        }
        if build.launches.is_empty() {
            return Err(last_failure.unwrap_or_else(Inventory::no_tests));
        }

        let Diff { fingerprints, for_snapshot, sources, changed_methods } =
            self.diff(&build, request.wants_snapshot)?;
        clock.lap("diff");

        let Self { workspace, builder, hashes, jvms, watched, .. } = self;
        let timeout = timeout.map(Into::into);
        let (output, tell) = (&OutputPolicy::default(), request.tell);
        let run = Run {
            workspace,
            store,
            builder,
            build: &build,
            sources: &sources,
            hashes,
            cancel,
            timeout,
            clock,
            output,
            tell,
        };
        let _used_jvms = EndUsedJvms(jvms);
        let paper_tools = PaperTools::needed_by(&run, request.selection)?;
        let paper_tools = paper_tools.as_ref();
        let mut launches = match paper_tools {
            Some(tools) if request.will_run => tools.launches(&run)?,
            _ => build.launches.clone(),
        };
        if request.will_run && workspace.config.coverage {
            coverage::add_probe_log(&run, request.selection, &mut launches)?;
        } else if request.will_run && !request.follows_a_save {
            coverage::warn_of_gate(&run, emit);
        }
        let suites = launches.into_iter().zip(fingerprints).collect();
        let mut inventory = Inventory::take(&run, suites, records, request.every_test, jvms, emit)?;
        clock.lap("select");
        if inventory.total() == 0 {
            return Err(last_failure.unwrap_or_else(Inventory::no_tests));
        }
        if !request.targets.is_empty() {
            let named = targets::resolve(&run, &inventory, request.targets);
            inventory.is_named = Some(named.map_err(|no_test| last_failure.clone().unwrap_or(no_test))?);
        }
        request.part.meet(&mut inventory);
        let (inventory, is_whole) = (&inventory, waiting.is_none() && last_failure.is_none());
        if is_whole {
            name_idle_settings(&run, inventory, request.selection, emit);
        }

        let plan = Plan::make(&run, inventory, request.selection, paper_tools, !request.will_run, emit);
        // A filter may name the very module that did not build.
        let mut plan = plan.map_err(|error| match &last_failure {
            Some(failure) if error.kind == ErrorKind::Usage => failure.clone(),
            _ => error,
        })?;
        if waiting.is_some() && last_failure.is_none() {
            plan.keep_within(first_part::MOST_SECONDS);
        }
        let plan = &plan;
        clock.lap("rank");

        if let Some(suites) = for_snapshot {
            sources.load();
            tell(Update::Snapshot(Arc::new(Snapshot {
                workspace: workspace.clone(),
                sources: Arc::clone(&sources),
                suites,
                changed_methods: changed_methods.clone(),
                changes: plan.grounds.changed.iter().map(|(input, _)| input.clone()).collect(),
                is_whole,
            })));
        }

        let planned = Planned {
            run,
            jvms,
            inventory,
            plan,
            paper_tools,
            changed_methods: &changed_methods,
            debugger,
            waiting: waiting.as_deref(),
            is_compiled: last_failure.is_none(),
        };
        let outcome = then(&planned, emit);
        // Also after an error, since a change to one of these paths may mend it.
        watched.add_inventory(&workspace.root, inventory);
        let found = outcome?;
        hashes.save()?;
        match last_failure {
            Some(failure) => Err(failure),
            None => Ok(found),
        }
    }

    fn diff(&mut self, build: &Build, wants_snapshot: bool) -> Result<Diff> {
        let Self { workspace, hashes, outputs, .. } = self;
        let Workspace { root, config, .. } = &*workspace;
        let newly_changed = outputs.refresh(build, hashes, workspace)?;
        let changed_methods = unreached::note_changes(workspace, newly_changed)?;
        let files = Arc::new(ProjectFiles::new(root, &build.modules, config, Arc::clone(hashes)));
        let jar_entries =
            Arc::new(JarEntries::load(&build.launches, &workspace.work_dir().join("jar-entries"))?);
        let fingerprints_of = |launch| {
            CurrentFingerprints::new(launch, outputs, Arc::clone(&files), Arc::clone(&jar_entries), workspace)
        };
        let suites = || {
            build.launches.iter().map(|launch| (launch.clone(), Arc::new(fingerprints_of(launch)))).collect()
        };
        if self.jvms.warm.is_on() {
            self.to_warm = suites();
        }
        Ok(Diff {
            fingerprints: build.launches.iter().map(fingerprints_of).collect(),
            for_snapshot: wants_snapshot.then(suites),
            sources: Arc::new(Sources::new(root, &build.modules, outputs.trees())),
            changed_methods,
        })
    }
}

#[derive(Clone, Copy)]
struct Request<'a> {
    selection: &'a Selection,
    targets: &'a [Target],
    every_test: bool,
    will_run: bool,
    follows_a_save: bool,
    timeout: Option<Span>,
    wants_snapshot: bool,
    tell: &'a dyn Fn(Update),
    part: Part<'a>,
}

struct Diff {
    /// One for each of the build's launches.
    fingerprints: Vec<CurrentFingerprints>,
    /// A snapshot has its own, since these remember what they were asked, and the records rest on that.
    for_snapshot: Option<Suites>,
    sources: Arc<Sources>,
    /// The methods of main code that changed since the last whole run.
    changed_methods: BTreeSet<Input>,
}

/// Ends the JVMs that have seen the project, however the run ends.
struct EndUsedJvms<'a>(&'a Jvms);

impl Drop for EndUsedJvms<'_> {
    fn drop(&mut self) {
        self.0.end_run();
    }
}
