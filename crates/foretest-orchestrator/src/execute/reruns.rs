//! The queue of tests that have to run again before the run may end green.
//!
//! There is one rule: **a pass counts only if the test met the state that the build would give it.**
//! A test for which there is a sign that it did not runs again in a new JVM, in the build's order: after
//! its writers, and if that does not settle it, after all that the build runs before it.

use std::collections::BTreeMap;

use foretest_core::{Input, Result, Trace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Tests};
use super::results::Results;
use super::shared_state::SharedState;
use super::tasks::{self, Task};

/// A round may show that tests read more than was known. After this many, the whole suite settles it.
const ROUNDS_WITH_WRITERS: usize = 2;
/// A run that is red anyway spends no more than this on a round, since that cannot change its verdict.
const ROUND_SECONDS_WHEN_RED: f64 = 3.0;
/// A round that takes this long, and this share of its suite's time, runs the whole suite instead.
/// That settles everything, where a second and a third round would cost more.
const LONG_ROUND_SECONDS: f64 = 5.0;
const LONG_ROUND_SHARE: f64 = 0.4;

/// What shows that a test's pass was not made in the build's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RerunReason {
    /// Other tests than in the build had changed the shared state that it reads.
    OtherState,
    /// It once called a changed method, and now reached none of its changes. Up to its first change a
    /// test takes the same path as on record, so some state that is not tracked must have differed.
    MissedItsChange,
    /// Another test has since rewritten a file that it reads.
    RewrittenFile,
}

/// What runs before a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Predecessors {
    Writers,
    Class,
    WholeOrder,
}

#[derive(Default)]
pub(super) struct RerunQueue {
    waiting: BTreeMap<usize, RerunReason>,
    tried: FxHashMap<usize, Predecessors>,
    /// By suite.
    rounds: FxHashMap<usize, usize>,
}

/// The reruns of one suite.
pub(super) struct Round {
    pub(super) reason: String,
    pub(super) tasks: Vec<Task>,
}

impl RerunQueue {
    pub(super) fn add(&mut self, test: usize, reason: RerunReason) {
        self.waiting.entry(test).or_insert(reason);
    }

    /// The test has a result that counts.
    pub(super) fn remove(&mut self, test: usize) {
        self.waiting.remove(&test);
    }

    pub(super) fn contains(&self, test: usize) -> bool {
        self.waiting.contains_key(&test)
    }

    /// The next suite's reruns. Tests that the flags, the budget or a failure rule out go on waiting.
    pub(super) fn next_round(
        &mut self,
        context: &Context<'_>,
        state: &SharedState,
        results: &Results<'_>,
    ) -> Option<Round> {
        let waiting = Vec::from_iter(self.waiting.keys().copied());
        let suite_of = |test: usize| context.inventory.tests[test].suite;
        let mut suites = waiting.chunk_by(|&a, &b| suite_of(a) == suite_of(b));
        suites.find_map(|tests| self.round_for(context, state, results, tests))
    }

    fn round_for(
        &mut self,
        context: &Context<'_>,
        state: &SharedState,
        results: &Results<'_>,
        waiting: &[usize],
    ) -> Option<Round> {
        let suite = context.inventory.tests[waiting[0]].suite;
        let mut due: Vec<(usize, Predecessors)> =
            waiting.iter().filter_map(|&test| Some((test, self.predecessors_for(suite, test)?))).collect();
        // The whole order can take minutes, which a run that is red anyway does not spend.
        due.retain(|&(_, predecessors)| predecessors != Predecessors::WholeOrder || !results.any_failed());
        let due = keep_runnable(&due, &|due| may_run(context, state, results, due));
        let (due, tests) = widened(context, state, results, due);
        let &(first, predecessors) = due.first()?;
        let limits = [context.seconds_left(), results.any_failed().then_some(ROUND_SECONDS_WHEN_RED)];
        if limits.into_iter().flatten().any(|limit| context.seconds(&tests) > limit) {
            return None;
        }
        *self.rounds.entry(suite).or_default() += 1;
        self.tried.extend(due.iter().copied());
        let how = match predecessors {
            Predecessors::Writers => "after the tests that it shares state with",
            Predecessors::Class => "with the rest of its class",
            Predecessors::WholeOrder => "after the tests that the build runs before it",
        };
        let mut reason = format!("{}, so it runs {how}", self.describe(context, state, first));
        if due.len() > 1 {
            reason.push_str(&format!(", as do {} more", due.len() - 1));
        }
        Some(Round { reason, tasks: tasks::fresh(context, state, suite, &tests) })
    }

    /// `None` once there is nothing more to try.
    fn predecessors_for(&self, suite: usize, test: usize) -> Option<Predecessors> {
        let rounds = self.rounds.get(&suite).copied().unwrap_or(0);
        match (self.waiting[&test], self.tried.get(&test)) {
            (_, Some(Predecessors::WholeOrder)) => None,
            (RerunReason::MissedItsChange, None | Some(Predecessors::Writers)) => Some(Predecessors::Class),
            (RerunReason::OtherState | RerunReason::RewrittenFile, _) if rounds < ROUNDS_WITH_WRITERS => {
                Some(Predecessors::Writers)
            }
            (RerunReason::RewrittenFile, None) => Some(Predecessors::Writers),
            _ => Some(Predecessors::WholeOrder),
        }
    }

    /// Says why the tests that still wait stay at risk.
    pub(super) fn notice(&self, context: &Context<'_>, state: &SharedState) -> Option<String> {
        let (&first, _) = self.waiting.first_key_value()?;
        let others = match self.waiting.len() - 1 {
            0 => String::new(),
            more => format!(", as do {more} more"),
        };
        Some(format!("{}, so it stays at risk{others}.", self.describe(context, state, first)))
    }

    fn describe(&self, context: &Context<'_>, state: &SharedState, test: usize) -> String {
        let id = &context.inventory.tests[test].id;
        match self.waiting[&test] {
            RerunReason::OtherState => match state.new_pollution(context, test) {
                Some(pollution) => format!("{pollution}. {id} reads that"),
                None => format!("{id} has not passed in the shared state that the build gives it"),
            },
            RerunReason::MissedItsChange => format!("{id} passed without reaching its change"),
            RerunReason::RewrittenFile => format!("{id} reads a file that another test has just written"),
        }
    }
}

/// The tests of a round, which are those of the whole suite if it is a long one.
fn widened(
    context: &Context<'_>,
    state: &SharedState,
    results: &Results<'_>,
    due: Vec<(usize, Predecessors)>,
) -> (Vec<(usize, Predecessors)>, Tests) {
    let tests = with_predecessors(context, state, &due);
    let Some(&first) = tests.first() else { return (due, tests) };
    let suite: Tests = context.tests_of(context.inventory.tests[first].suite).collect();
    let is_long =
        context.seconds(&tests) > LONG_ROUND_SECONDS.max(LONG_ROUND_SHARE * context.seconds(&suite));
    let may_run = |&test: &usize| context.plan.allowed[test] && !results.bars_rerun(test);
    let is_unlimited = context.seconds_left().is_none() && context.plan.elsewhere.is_empty();
    if !is_long || !is_unlimited || !suite.iter().all(may_run) {
        return (due, tests);
    }
    (due.into_iter().map(|(test, _)| (test, Predecessors::WholeOrder)).collect(), suite)
}

fn with_predecessors(context: &Context<'_>, state: &SharedState, due: &[(usize, Predecessors)]) -> Tests {
    let needing =
        |least: Predecessors| due.iter().filter(|due| due.1 >= least).map(|due| due.0).collect::<Tests>();
    let mut tests = needing(Predecessors::Writers);
    tests.extend(context.with_classes(&needing(Predecessors::Class)));
    tests.extend(state.with_whole_order(context, &needing(Predecessors::WholeOrder)));
    state.with_writers(context, &tests)
}

/// The flags must allow each test, or another of a group that only runs whole.
fn may_run(
    context: &Context<'_>,
    state: &SharedState,
    results: &Results<'_>,
    due: &[(usize, Predecessors)],
) -> bool {
    let tests = with_predecessors(context, state, due);
    let allowed: Tests = tests.iter().copied().filter(|&test| context.plan.allowed[test]).collect();
    tests.is_subset(&context.with_whole_groups(&allowed))
        && !tests.iter().any(|&test| results.bars_rerun(test))
}

/// Halves the list until each part can run or is one test. Mostly all of it can.
fn keep_runnable<T: Copy>(due: &[T], may_run: &impl Fn(&[T]) -> bool) -> Vec<T> {
    if may_run(due) {
        return due.to_vec();
    }
    if due.len() <= 1 {
        return Vec::new();
    }
    let (front, back) = due.split_at(due.len() / 2);
    [keep_runnable(front, may_run), keep_runnable(back, may_run)].concat()
}

/// Whether a pass shows [`RerunReason::MissedItsChange`].
pub(super) fn missed_its_change(context: &Context<'_>, index: usize, trace: &Trace) -> Result<bool> {
    let test = &context.inventory.tests[index];
    let changes = || context.suite_of(index).changes_of(test);
    let changed: FxHashSet<&Input> = changes().map(|fact| &fact.input).collect();
    if changed.is_empty() || trace.inputs.iter().any(|(input, _)| changed.contains(&**input)) {
        return Ok(false);
    }
    let calls = context.run.store.calls([test.stored.row])?.concat();
    Ok(changes().any(|fact| calls.binary_search_by_key(&fact.input_id, |call| call.0).is_ok()))
}
