//! Follows the shared state of each JVM in this run, and compares it with what the build would give.

use foretest_core::{Input, Remark, Trace};
use foretest_select::{BuildOrder, JvmState, Stamp, StateId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Tests};
use super::new_tests::guess_state_uses;
use crate::state_facts::{RecordedUse, build_order, changed_state, state_use};

/// Names a JVM of this run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum JvmId {
    Own(u64),
    /// The number of a run of the build tool, and of a JVM in it.
    BuildTool(usize, usize),
}

/// What a test met in one of its runs.
#[derive(Clone, Copy)]
pub(super) struct ObservedRun {
    pub(super) jvm: JvmId,
    /// What it found, if that is the state that the build would give it.
    pub(super) build_state: Option<Stamp>,
    /// Whether its JVM had run just what the build runs before it, so that untracked state is right too.
    pub(super) is_whole_order: bool,
}

pub(super) struct SharedState {
    order: BuildOrder,
    /// The tests whose uses in `order` are from this run, and not from a record.
    relearned: FxHashSet<usize>,
    /// The tests whose uses were at first taken from the rest of their class.
    guessed: FxHashSet<usize>,
    /// What tests have read in runs that did not count. It may call for more writers.
    more_reads: FxHashMap<usize, Vec<StateId>>,
    /// For each test, the state that it was expected to meet when it last passed or when the run began.
    settled: Vec<Stamp>,
    jvms: FxHashMap<JvmId, JvmLog>,
    latest: FxHashMap<usize, ObservedRun>,
    /// The state that tests have changed in this run, by suite.
    changed: FxHashMap<(usize, StateId), Input>,
    /// The tests that changed a piece of state in this run, and not on record.
    new_changes: FxHashSet<(usize, StateId)>,
    has_loaded_too_early: bool,
}

#[derive(Default)]
struct JvmLog {
    state: JvmState,
    /// The tests of each request, in order.
    requests: Vec<Vec<usize>>,
    last: Option<usize>,
    has_left_the_order: bool,
}

impl SharedState {
    pub(super) fn new(context: &Context<'_>) -> Self {
        let tests = &context.inventory.tests;
        let mut order = build_order(context.inventory);
        let settled: Vec<Stamp> = (0..tests.len()).map(|test| order.stamp(test)).collect();
        let guesses = guess_state_uses(tests).into_iter().filter(|(test, _)| context.plan.allowed[*test]);
        let mut guessed = FxHashSet::default();
        for (test, uses) in guesses {
            order.set_uses(test, uses);
            guessed.insert(test);
        }
        Self {
            settled,
            relearned: FxHashSet::default(),
            guessed,
            order,
            more_reads: FxHashMap::default(),
            jvms: FxHashMap::default(),
            latest: FxHashMap::default(),
            changed: FxHashMap::default(),
            new_changes: FxHashSet::default(),
            has_loaded_too_early: false,
        }
    }

    pub(super) fn note_request(&mut self, jvm: JvmId, tests: Vec<usize>) {
        self.jvms.entry(jvm).or_default().requests.push(tests);
    }

    /// Whether this JVM has run just what the build runs before the test.
    pub(super) fn is_next_in_whole_order(&self, context: &Context<'_>, jvm: JvmId, test: usize) -> bool {
        let mut earlier = (0..test).rev().take_while(|&other| self.order.jvm(other) == self.order.jvm(test));
        let previous = earlier.find(|&other| !context.is_excluded(other));
        self.jvms.get(&jvm).map_or(previous.is_none(), |log| !log.has_left_the_order && log.last == previous)
    }

    /// Notes that the test ran next in this JVM. With no trace, it is taken to have done as before.
    pub(super) fn note_run(
        &mut self,
        context: &Context<'_>,
        jvm: JvmId,
        test: usize,
        trace: Option<&Trace>,
    ) -> ObservedRun {
        let uses = trace.map_or_else(|| self.order.uses(test).clone(), state_use);
        let is_whole_order = self.is_next_in_whole_order(context, jvm, test);
        let log = self.jvms.entry(jvm).or_default();
        log.has_left_the_order = !is_whole_order;
        log.last = Some(test);
        let stamp = log.state.run(self.order.name(test), &uses);
        let is_too_early =
            |(input, _): &(std::sync::Arc<Input>, u32)| Remark::of(input) == Some(Remark::LoadedTooEarly);
        let was_too_early = trace.is_some_and(|trace| trace.inputs.iter().any(is_too_early));
        if was_too_early && !std::mem::replace(&mut self.has_loaded_too_early, true) {
            context.jvms.warm.preload_less();
        }
        let is_build_state = !was_too_early && stamp == self.order.stamp_for(test, &uses.reads);
        let observed = ObservedRun { jvm, build_state: is_build_state.then_some(stamp), is_whole_order };
        self.latest.insert(test, observed);
        let Some(trace) = trace else { return observed };
        self.note_changes(context, test, trace);
        // In another state a test may fill a cache that the build has filled, so what it wrote is no guide.
        let is_known = self.relearned.contains(&test)
            || self.guessed.contains(&test)
            || context.inventory.tests[test].state_use.is_some();
        if is_build_state || !is_known {
            self.relearned.insert(test);
            self.order.set_uses(test, uses);
        } else {
            self.more_reads.entry(test).or_default().extend(uses.reads);
        }
        if is_build_state {
            self.settled[test] = stamp;
        }
        observed
    }

    fn note_changes(&mut self, context: &Context<'_>, test: usize, trace: &Trace) {
        let found = &context.inventory.tests[test];
        for (id, class, field) in changed_state(trace) {
            let state = Input::Field { class: class.into(), field: field.into() };
            if self.changed.insert((found.suite, id), state).is_none() {
                self.add_recorded_reads(context, found.suite, id);
            }
            let is_new = match &found.state_use {
                Some(RecordedUse { uses, .. }) => !uses.writes.contains(&id) && !uses.adds.contains(&id),
                None => found.is_new,
            };
            if is_new {
                self.new_changes.insert((test, id));
            }
        }
    }

    /// Reads of a state that no test was known to change only matter from now on.
    fn add_recorded_reads(&mut self, context: &Context<'_>, suite: usize, state: StateId) {
        let Some(reads) = context.inventory.suites[suite].state_facts.idle_reads_of(state) else { return };
        for test in context.tests_of(suite).filter(|test| !self.relearned.contains(test)) {
            let recorded = context.inventory.tests[test].state_use.as_ref();
            if recorded.is_some_and(|recorded| !recorded.facts.is_disjoint(reads)) {
                let mut uses = self.order.uses(test).clone();
                uses.reads.push(state);
                self.order.set_uses(test, uses);
            }
        }
    }

    /// State that the test reads, and that an earlier one has begun to leave changed in this run.
    pub(super) fn new_pollution(&self, context: &Context<'_>, victim: usize) -> Option<String> {
        let changes = self.order.changes_read_by(victim);
        self.describe(context, *changes.iter().find(|change| self.new_changes.contains(change))?)
    }

    /// The one change by an earlier test that this test reads, if there is just one.
    pub(super) fn only_pollution(&self, context: &Context<'_>, victim: usize) -> Option<String> {
        match self.order.changes_read_by(victim)[..] {
            [only] => self.describe(context, only),
            _ => None,
        }
    }

    fn describe(&self, context: &Context<'_>, (polluter, state): (usize, StateId)) -> Option<String> {
        let polluter = &context.inventory.tests[polluter];
        Some(format!("{} now leaves {} changed", polluter.id, self.changed.get(&(polluter.suite, state))?))
    }

    /// What the test met when it last ran to its end.
    pub(super) fn latest_run(&self, test: usize) -> Option<ObservedRun> {
        self.latest.get(&test).copied()
    }

    /// The requests of the test's JVM, up to its own.
    pub(super) fn requests_up_to(&self, test: usize) -> Option<&[Vec<usize>]> {
        let requests = &self.jvms.get(&self.latest_run(test)?.jvm)?.requests;
        Some(&requests[..=requests.iter().rposition(|request| request.contains(&test))?])
    }

    /// The tests whose writers have turned out to be others, since they passed or since the run began.
    pub(super) fn victims(&mut self) -> Tests {
        (0..self.settled.len()).filter(|&test| self.order.stamp(test) != self.settled[test]).collect()
    }

    /// The tests of one suite, with all that must run before or beside them.
    pub(super) fn with_writers(&self, context: &Context<'_>, tests: &Tests) -> Tests {
        let more_reads = |test| self.more_reads.get(&test).map_or(&[][..], Vec::as_slice);
        let mut all = context.with_whole_groups(tests);
        loop {
            let with_writers = self.order.with_writers(all.iter().copied(), more_reads);
            if with_writers.len() == all.len() {
                return all;
            }
            all = context.with_whole_groups(&with_writers);
        }
    }

    /// The tests of one suite, with their classes and all that the build runs before them in their JVMs.
    pub(super) fn with_whole_order(&self, context: &Context<'_>, tests: &Tests) -> Tests {
        let classes = context.with_classes(tests);
        let last: FxHashMap<usize, usize> =
            classes.iter().map(|&test| (self.order.jvm(test), test)).collect();
        let Some(&first) = tests.first() else { return classes };
        let in_suite = context.tests_of(context.inventory.tests[first].suite);
        in_suite.filter(|test| last.get(&self.order.jvm(*test)).is_some_and(|last| test <= last)).collect()
    }

    /// Splits tests by the JVM that the build gives them.
    pub(super) fn by_build_jvm(&self, tests: &Tests) -> Vec<Tests> {
        let tests = Vec::from_iter(tests.iter().copied());
        let parts = tests.chunk_by(|&a, &b| self.order.jvm(a) == self.order.jvm(b));
        parts.map(|part| part.iter().copied().collect()).collect()
    }

    pub(super) fn order(&self) -> &BuildOrder {
        &self.order
    }
}
