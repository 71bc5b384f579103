//! A JVM with its recording, serving one request after another.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use foretest_bytecode::ClassIndex;
use foretest_core::event::Failure;
use foretest_core::{Cancel, Error, Result, Trace};

use crate::busy::BusyCheck;
use crate::clock::Clock;
use crate::jvm::{Jvm, JvmEvent};
use crate::protocol::{Command, DISCOVERY, Message, ROOT};
use crate::root_store::{RootStore, StoreUse};
use crate::tree::{Case, Ending, Numbering, Tree};
use crate::{FoundTest, RunnerOptions, Timeouts, command_line};
use foretest_java::Launch;
use foretest_trace::{Recording, ScopeId, ScopeKind};

/// A JVM that has not said a word for this long never will.
const TIME_TO_START: Duration = Duration::from_secs(300);
/// Set-up includes loading the framework, so a short limit meant for tests must not end it.
const LEAST_TIME_TO_SET_UP: Duration = Duration::from_secs(10);
const TIME_TO_ANSWER: Duration = Duration::from_secs(60);
const TIME_TO_EXIT: Duration = Duration::from_secs(5);
const TIME_TO_DUMP_THREADS: Duration = Duration::from_secs(3);

/// What the caller hears while a request runs.
pub(crate) enum Step {
    Started(String),
    Case(Case),
    Notice(String),
    Wrote(PathBuf),
    Printed { id: String, bytes: Vec<u8> },
}

/// How a request ended.
#[derive(Debug)]
pub(crate) enum End {
    Done,
    /// The caller had heard enough.
    Stopped,
    /// The JVM is gone. One of these nodes is to blame; with none, it died between requests.
    Died {
        suspects: Vec<usize>,
        failure: Box<Failure>,
        timed_out: bool,
    },
}

/// The state of one request.
pub(crate) struct RequestState {
    pub(crate) tree: Tree,
    /// The tests that the JVM found, and whether they must stay together.
    pub(crate) listing: Option<(Vec<FoundTest>, bool)>,
    pub(crate) clock: Clock,
    /// Whether the JVM is unfit for more, as after a test has run out of memory.
    pub(crate) needs_new_jvm: bool,
    pub(crate) busy: BusyCheck,
    numbering: Numbering,
    scopes: HashMap<usize, ScopeId>,
    store_use: StoreUse,
    /// Why the JVM said that it is ending, and when.
    exit_cause: Option<(Box<Failure>, Duration)>,
}

impl RequestState {
    pub(crate) fn new(tree: Tree) -> Self {
        Self {
            tree,
            listing: None,
            clock: Clock::start(),
            needs_new_jvm: false,
            busy: BusyCheck::default(),
            numbering: Numbering::default(),
            scopes: HashMap::new(),
            store_use: StoreUse::default(),
            exit_cause: None,
        }
    }

    fn scopes_of(&self, id: &str) -> Vec<ScopeId> {
        let mut scopes: Vec<ScopeId> =
            self.tree.tests[id].iter().filter_map(|&node| self.scope_at(node)).collect();
        scopes.dedup();
        scopes
    }

    /// The scope of the node, or of the nearest one around it that has started.
    fn scope_at(&self, node: usize) -> Option<ScopeId> {
        let mut outwards = std::iter::once(node).chain(self.tree.ancestors(node));
        outwards.find_map(|node| self.scopes.get(&node)).copied()
    }
}

pub(crate) struct Session {
    pub(crate) jvm: Jvm,
    /// No other JVM of this process has it.
    pub(crate) number: u64,
    recording: Option<Recording>,
    classes: Option<Arc<ClassIndex>>,
    pub(crate) root_store: RootStore,
    /// The test that started last.
    pub(crate) last_test: Option<String>,
    /// The roots that it has loaded, each with the scopes in which it discovered them.
    pub(crate) roots: HashMap<String, Vec<ScopeId>>,
    /// What came up during discovery, which has nobody to tell. The next request passes it on.
    pub(crate) notices: Vec<String>,
    is_ready: bool,
    is_debugged: bool,
}

impl Session {
    pub(crate) fn start(launch: &Arc<Launch>, options: &Arc<RunnerOptions>) -> Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        Ok(Self {
            jvm: Jvm::start(launch, options)?,
            number: STARTED.fetch_add(1, Ordering::Relaxed),
            recording: None,
            classes: None,
            root_store: RootStore::default(),
            last_test: None,
            roots: HashMap::new(),
            notices: Vec::new(),
            is_ready: false,
            is_debugged: command_line::is_debugged(launch, options),
        })
    }

    /// Begins to record, unless it has already.
    pub(crate) fn record(&mut self, classes: &Arc<ClassIndex>) {
        match &mut self.recording {
            Some(recording) => recording.use_classes(Arc::clone(classes)),
            None => self.recording = Some(foretest_agent::start_recording(Arc::clone(classes))),
        }
        self.classes = Some(Arc::clone(classes));
    }

    /// Sends a command to a JVM that serves no request. There is no answer if the JVM has ended.
    pub(crate) fn ask(&mut self, command: Command, cancel: &Cancel) -> Option<u32> {
        self.jvm.send(command);
        let asked = Instant::now();
        while !cancel.is_requested() && asked.elapsed() < TIME_TO_ANSWER {
            match self.jvm.poll() {
                Some(JvmEvent::Message(Message::Answer(number))) => return Some(number),
                Some(JvmEvent::Message(Message::Ready)) => self.is_ready = true,
                Some(JvmEvent::Exited(_) | JvmEvent::Broken(_)) => break,
                _ => {}
            }
        }
        None
    }

    /// What loading a class's context depended on. That is no part of discovering the class.
    pub(crate) fn end_preload(&mut self, test_class: &str) -> Option<Trace> {
        let (scopes, recording) = (std::mem::take(self.roots.get_mut(test_class)?), self.recording.as_mut()?);
        scopes.iter().for_each(|&scope| recording.note_preload(scope));
        recording.trace(&scopes)
    }

    /// Sends a request and follows it. Unless it ends in [`End::Done`], the session is over.
    pub(crate) fn serve(
        &mut self,
        command: Command,
        request: &mut RequestState,
        timeouts: &Timeouts,
        cancel: &Cancel,
        on: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<End> {
        self.roots.entry(request.tree.nodes[ROOT].class.clone()).or_default();
        self.jvm.send(command);
        let mut steps: Vec<Step> = self.notices.drain(..).map(Step::Notice).collect();
        loop {
            cancel.check()?;
            let event = self.jvm.poll();
            let now = request.clock.tick();
            let is_done = matches!(event, Some(JvmEvent::Message(Message::Done { .. })));
            match event {
                Some(JvmEvent::Message(Message::Threads(threads))) => {
                    if let Some((node, failure)) =
                        request.busy.judge(threads).filter(|(node, _)| request.tree.open.contains(node))
                    {
                        return Ok(End::Died { suspects: vec![node], failure, timed_out: true });
                    }
                }
                Some(JvmEvent::Message(message)) => self.handle(message, request, &mut steps)?,
                Some(JvmEvent::Broken(error)) => return Err(error),
                Some(JvmEvent::Exited(status)) => return self.died(&status.to_string(), request),
                // The debugger's agent says here where it listens.
                None if self.is_debugged && !self.is_ready => {
                    steps.extend(self.jvm.take_native_output().lines().map(|line| Step::Notice(line.into())));
                }
                None => {}
            }
            if let Some(recording) = &mut self.recording {
                steps.extend(recording.take_notices().into_iter().map(Step::Notice));
                steps.extend(recording.take_written().into_iter().map(Step::Wrote));
            }
            steps.extend(request.tree.cases.drain(..).map(Step::Case));
            if steps.drain(..).try_for_each(&mut *on).is_break() {
                return Ok(End::Stopped);
            }
            if is_done {
                return Ok(End::Done);
            }
            if request.exit_cause.as_ref().is_some_and(|(_, said_at)| now - *said_at > TIME_TO_EXIT) {
                return self.died("a shutdown hook then hung", request);
            }
            if !self.is_debugged
                && let Some((node, limit)) = self.overdue(&request.tree, timeouts, now)
            {
                return self.time_out(node, limit, request, cancel);
            }
            if !self.is_debugged
                && let Some(node) = request.busy.due(&request.tree, now)
            {
                self.jvm.send(Command::dump_threads(request.numbering.theirs(node)));
            }
        }
    }

    /// All that a test of a finished request depended on.
    pub(crate) fn trace_of(&mut self, request: &RequestState, id: &str) -> Option<Trace> {
        let (nodes, scopes) = (&request.tree.tests[id], request.scopes_of(id));
        let recording = self.recording.as_mut()?;
        let own = recording.trace(&scopes)?;
        if request.store_use.is_empty() {
            return Some(own);
        }
        let around = nodes.iter().flat_map(|&node| request.tree.ancestors(node));
        let keys = request.store_use.keys_used_in(nodes.iter().copied().chain(around));
        Some(own.join(self.root_store.inherited(&request.store_use, recording)?).join(keys))
    }

    /// How much of a test's own time, and of its set-up's, went into starting Spring contexts.
    pub(crate) fn context_seconds(&self, request: &RequestState, id: &str) -> [f64; 2] {
        self.recording
            .as_ref()
            .map_or([0.0; 2], |recording| recording.context_seconds(&request.scopes_of(id)))
    }

    pub(crate) fn trace_of_discovery(&mut self, root: &str) -> Option<Trace> {
        self.recording.as_mut()?.trace(self.roots.get(root)?)
    }

    fn handle(&mut self, message: Message, request: &mut RequestState, steps: &mut Vec<Step>) -> Result<()> {
        let now = request.clock.elapsed;
        match message {
            Message::Ready => {
                self.is_ready = true;
                request.tree.nodes[0].active_at = now;
            }
            Message::Recorded(bytes) => {
                if let Some(recording) = &mut self.recording {
                    recording.feed(&bytes)?;
                }
            }
            Message::Output { node, bytes } => {
                let printer = request.tree.print(request.numbering.get(node).unwrap_or(0), &bytes);
                steps.push(Step::Printed { id: printer.to_owned(), bytes });
            }
            Message::Listed { keep_whole, tests } => request.listing = Some((tests, keep_whole)),
            Message::Declared { node, parent, is_case, class, id, invocation } => {
                let ours =
                    request.tree.declare(request.numbering.get(parent)?, is_case, [class, id, invocation]);
                request.numbering.add(node, ours);
            }
            Message::Started { node, nanos } => {
                let node = request.numbering.get(node)?;
                let id = &request.tree.nodes[node].id;
                if request.tree.tests.contains_key(id) && !request.tree.has_started(id) {
                    steps.push(Step::Started(id.clone()));
                    self.last_test = Some(id.clone());
                }
                if request.tree.start(node, nanos, now) {
                    self.open_scope(node, request);
                }
            }
            Message::Threw { node, is_assumption: true, failure } => {
                request.tree.throw(request.numbering.get(node)?, Ending::AssumptionFailed(failure.message));
            }
            Message::Threw { node, is_assumption: false, mut failure } => {
                request.needs_new_jvm |= failure.exception == "java.lang.OutOfMemoryError";
                failure.output = self.jvm.take_native_output();
                request.tree.throw(request.numbering.get(node)?, Ending::Failed(failure));
            }
            Message::Skipped { node, reason } => {
                let node = request.numbering.get(node)?;
                self.open_scope(node, request);
                self.close_scope(node, request);
                request.tree.skip(node, reason);
            }
            Message::Ended { node, nanos } => {
                let node = request.numbering.get(node)?;
                if request.tree.end(node, nanos, now) {
                    self.close_scope(node, request);
                    if request.tree.nodes[node].is_case {
                        self.jvm.take_native_output();
                    }
                }
            }
            Message::Done { needs_new_jvm } => {
                request.needs_new_jvm |= needs_new_jvm;
                for node in request.tree.innermost() {
                    let failure = failure_saying("the test framework started it and never ended it".into());
                    request.tree.cut_short(node, failure, now);
                }
                for &node in &request.tree.open {
                    self.close_scope(node, request);
                }
                request.tree.settle_all();
            }
            Message::UsedStore { entry, is_write: false } => {
                request.store_use.read_entries.insert(entry);
            }
            Message::UsedStore { entry, is_write: true } => {
                request.store_use.written_entries.insert(entry);
                let open = request.tree.innermost();
                self.root_store.note_write(entry, open.into_iter().filter_map(|node| request.scope_at(node)));
            }
            Message::UsedKey { name, is_write } => {
                for node in request.tree.innermost() {
                    request.store_use.note_key(node, &name, is_write);
                }
            }
            Message::StoredResource { entry, class } => {
                self.root_store.owners.extend(self.last_test.clone());
                if let Some(classes) = &self.classes {
                    self.root_store.note_resource(entry, &class, classes);
                }
            }
            Message::Threads(_) | Message::Answer(_) => {}
            Message::Dying(cause) => request.exit_cause = Some((cause, now)),
        }
        Ok(())
    }

    fn open_scope(&mut self, number: usize, request: &mut RequestState) {
        let Some(recording) = &mut self.recording else { return };
        let node = &request.tree.nodes[number];
        let discoveries = self.roots.entry(request.tree.nodes[ROOT].class.clone()).or_default();
        let scope = if number == DISCOVERY {
            let scope = recording.open(ScopeKind::Discovery, &[], Some(&node.class));
            discoveries.push(scope);
            scope
        } else {
            let kind = if node.is_case { ScopeKind::Test } else { ScopeKind::Container };
            let parent = request.scope_at(node.parent);
            recording.open(
                kind,
                if parent.is_some() { parent.as_slice() } else { discoveries },
                Some(&node.class),
            )
        };
        request.scopes.insert(number, scope);
    }

    fn close_scope(&mut self, node: usize, request: &RequestState) {
        if let (Some(recording), Some(&scope)) = (&mut self.recording, request.scopes.get(&node)) {
            recording.close(scope);
        }
    }

    /// A node that has been silent for longer than its limit. Node 0 is the JVM itself.
    fn overdue(&self, tree: &Tree, timeouts: &Timeouts, now: Duration) -> Option<(usize, Duration)> {
        let waited_for = if tree.open.is_empty() { vec![0] } else { tree.innermost() };
        waited_for.into_iter().find_map(|number| {
            let node = &tree.nodes[number];
            let limit = timeouts.tests.get(&node.id).copied().or(timeouts.other);
            let limit = match (self.is_ready, node.is_case) {
                (false, _) => TIME_TO_START,
                (true, false) => limit?.max(LEAST_TIME_TO_SET_UP),
                (true, true) => limit?,
            };
            (now.saturating_sub(node.active_at) > limit).then_some((number, limit))
        })
    }

    fn time_out(
        &mut self,
        node: usize,
        limit: Duration,
        request: &mut RequestState,
        cancel: &Cancel,
    ) -> Result<End> {
        if !self.is_ready {
            return Err(self.failed_to_start(&format!("it said nothing for {} s", limit.as_secs())));
        }
        self.jvm.send(Command::dump_threads(request.numbering.theirs(node)));
        let asked = Instant::now();
        let mut failure = Box::<Failure>::default();
        while asked.elapsed() < TIME_TO_DUMP_THREADS {
            cancel.check()?;
            match self.jvm.poll() {
                Some(JvmEvent::Message(Message::Threads(dump))) => {
                    failure = dump;
                    break;
                }
                Some(JvmEvent::Exited(_) | JvmEvent::Broken(_)) => break,
                _ => {}
            }
        }
        failure.message = format!("{} after {limit:?}", crate::busy::TIMED_OUT);
        failure.output = self.jvm.take_native_output();
        Ok(End::Died { suspects: vec![node.max(DISCOVERY)], failure, timed_out: true })
    }

    fn died(&mut self, status: &str, request: &mut RequestState) -> Result<End> {
        let exit_cause = request.exit_cause.take().map(|(cause, _)| cause);
        if !self.is_ready {
            let cause = exit_cause.map_or_else(|| status.to_owned(), |cause| cause.stack_trace);
            return Err(self.failed_to_start(&cause));
        }
        let output = self.jvm.take_native_output();
        let mut failure = exit_cause.unwrap_or_else(|| {
            let crashed = output.contains("A fatal error has been detected");
            failure_saying(if crashed { "the JVM crashed" } else { "the JVM halted or was killed" }.into())
        });
        if failure.exception.is_empty() {
            failure.message = format!("{} ({status})", failure.message);
        }
        failure.output = output;
        Ok(End::Died { suspects: request.tree.innermost(), failure, timed_out: false })
    }

    fn failed_to_start(&self, cause: &str) -> Error {
        let said = format!("the test JVM did not start: {cause}\n{}", self.jvm.take_native_output());
        Error::build(said.trim_end()).with_hint("check the JVM arguments that the build gives its tests")
    }
}

fn failure_saying(message: String) -> Box<Failure> {
    Box::new(Failure { message, ..Failure::default() })
}
