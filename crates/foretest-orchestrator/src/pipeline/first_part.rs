//! A run in two parts: first the suites that do not wait for the build tool, and then all that is left.
//!
//! The second part judges every test again on the whole build, so the verdict does not rest on the split.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foretest_build::{Builder, BuiltPart};
use foretest_core::event::{Plan, Status, TestResult};
use foretest_core::{Cancel, ErrorKind, Event, Fingerprint, Result, SuiteKey, TestKey};
use foretest_java::Launch;

use rustc_hash::FxHashMap;

use super::Request;
use crate::config::{AtConfidence, Strategy};
use crate::inventory::{Inventory, Scope, Suite};
use crate::{Config, Emit, RunRequest};

/// The first part runs the best tests that fit into this, since those that wait may be the riskier ones.
pub(super) const MOST_SECONDS: f64 = 10.0;

/// Whether the run only has to get through its tests. Anything that measures or shares them out needs them all at once.
pub(super) fn is_allowed(request: &RunRequest, config: &Config) -> bool {
    let (options, selection) = (&request.options, &request.options.selection);
    let is_shared_out = selection.budget.is_some() || selection.shard.is_some();
    let has_confidence = [AtConfidence::Announce, AtConfidence::Stop]
        .into_iter()
        .any(|action| selection.confidence_to(action, config).is_some());
    let measures =
        config.coverage || matches!(selection.strategy_under(config), Strategy::Bn | Strategy::Sbrm);
    let is_debugged = request.debugger.is_some() || config.debugger.is_some();
    request.follows_a_save && !(is_shared_out || has_confidence || measures || is_debugged || options.verify)
}

/// Which part of a run is being planned.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Whole,
    /// It turns out to be the whole if nothing waits for the build tool.
    First(&'a RefCell<FirstPart>),
    Second(&'a RefCell<FirstPart>),
}

impl Part<'_> {
    /// Builds as much as this part needs.
    pub(super) fn build(self, builder: &mut Builder, cancel: &Cancel, emit: Emit<'_>) -> Result<BuiltPart> {
        let Self::First(first) = self else { return builder.build_part(false, cancel, emit) };
        let built = builder.build_part(true, cancel, emit)?;
        first.borrow_mut().is_partial = built.waiting.is_some();
        Ok(built)
    }

    /// Notes what the first part is about to test, or tells the second what is done.
    pub(super) fn meet(self, inventory: &mut Inventory) {
        match self {
            Self::First(first) if first.borrow().is_partial => {
                inventory.scope = Scope::FirstPart;
                first.borrow_mut().note_suites(inventory);
            }
            Self::Second(first) if first.borrow().plan.is_some() => {
                inventory.scope = Scope::SecondPart;
                first.borrow_mut().carry_over(inventory);
            }
            _ => {}
        }
    }
}

/// Calls `run_part` once, or twice if it asks to continue.
pub(super) fn run(
    may_split: bool,
    request: Request<'_>,
    emit: Emit<'_>,
    mut run_part: impl FnMut(&Request<'_>, Emit<'_>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    if !may_split {
        return run_part(&request, emit).map(drop);
    }
    let first = RefCell::new(FirstPart::default());
    let ran = run_part(&Request { part: Part::First(&first), ..request }, &mut |event| {
        first.borrow_mut().note(&event);
        emit(event);
    });
    match ran {
        Ok(ControlFlow::Continue(())) => {}
        // A filter may name tests that wait. If it does not, the second part says so.
        Err(error)
            if matches!(error.kind, ErrorKind::NoTests | ErrorKind::Usage)
                && first.borrow().is_yet_to_begin() => {}
        ended => return ended.map(drop),
    }
    let ran = run_part(&Request { part: Part::Second(&first), ..request }, &mut |event| {
        let joined = first.borrow_mut().join(event);
        joined.into_iter().for_each(&mut *emit);
    });
    ran.map(drop)
}

/// What the first part has done and said.
#[derive(Default)]
pub(super) struct FirstPart {
    /// Whether its build left suites out.
    is_partial: bool,
    plan: Option<Plan>,
    /// The latest result of each case of each test.
    results: BTreeMap<TestKey, BTreeMap<Option<String>, TestResult>>,
    /// Each suite's launch, and what its class folders held.
    built: BTreeMap<SuiteKey, (Launch, Vec<Fingerprint>)>,
    /// For each change in the second part's plan, its place in the joined plan.
    places_of_changes: Vec<usize>,
    /// How many of its tests the second part has to run again.
    repeated: usize,
}

impl FirstPart {
    fn is_yet_to_begin(&self) -> bool {
        self.is_partial && self.plan.is_none()
    }

    fn note_suites(&mut self, inventory: &Inventory) {
        self.built.extend(inventory.suites.iter().map(|suite| (suite.launch.suite.clone(), built(suite))));
    }

    /// Hears one of the first part's events.
    fn note(&mut self, event: &Event) {
        match event {
            Event::Plan(plan) => {
                // The second plan counts the tests that this part leaves.
                self.plan.insert(plan.clone()).changes.iter_mut().for_each(|change| change.tests = 0);
            }
            Event::Rank(rank) => {
                if let Some(plan) = &mut self.plan {
                    rank.changes.iter().for_each(|&change| plan.changes[change].tests += 1);
                }
            }
            Event::Test(result) => {
                self.results
                    .entry(result.key.clone())
                    .or_default()
                    .insert(result.invocation.clone(), (**result).clone());
            }
            _ => {}
        }
    }

    /// Marks the tests whose results hold on the whole build too: a pass that is on record, or a failure on the same classes.
    fn carry_over(&mut self, inventory: &mut Inventory) {
        let is_as_before = |suite: &Suite| self.built.get(&suite.launch.suite) == Some(&built(suite));
        let unchanged: Vec<bool> = inventory.suites.iter().map(is_as_before).collect();
        let indexes: FxHashMap<TestKey, usize> =
            (0..inventory.tests.len()).map(|test| (inventory.key(test), test)).collect();
        for (key, results) in &self.results {
            let (index, mut results) = (indexes.get(key).copied(), results.clone());
            if let Some(test) = index.map(|index| &mut inventory.tests[index]) {
                let has_failed = results.values().any(|result| result.status == Status::Failed);
                // An older pass of a test under `always` does not show that this one counted.
                test.has_run = if has_failed { unchanged[test.suite] } else { !test.is_at_risk() };
                if !test.has_run {
                    self.repeated += 1;
                    results.retain(|_, result| result.status != Status::Failed);
                }
            }
            inventory.earlier_results.extend(results.into_values().map(|result| (index, result)));
        }
    }

    /// Makes one of the second part's events speak of the whole run. A test keeps its first rank.
    fn join(&mut self, mut event: Event) -> Option<Event> {
        match (&mut event, &self.plan) {
            (Event::Plan(plan), Some(first)) => self.places_of_changes = add_plan(plan, first, self.repeated),
            (Event::Rank(rank), _) if self.results.contains_key(&rank.key) => return None,
            (Event::Rank(rank), Some(_)) => {
                rank.changes.iter_mut().for_each(|change| *change = self.places_of_changes[*change]);
            }
            _ => {}
        }
        Some(event)
    }
}

fn built(suite: &Suite) -> (Launch, Vec<Fingerprint>) {
    (suite.launch.clone(), suite.current.trees().iter().map(|tree| tree.digest).collect())
}

/// The first plan's changes keep their places, since its ranks name them by those. Returns the places of the others.
fn add_plan(plan: &mut Plan, first: &Plan, repeated: usize) -> Vec<usize> {
    let done = first.selected.saturating_sub(repeated);
    let ran = first.at_risk.min(done);
    plan.selected += done;
    plan.at_risk += ran;
    plan.new += first.new.min(ran);
    plan.failed_before += first.failed_before.min(ran);
    plan.estimated_seconds += first.estimated_seconds;
    let mut places = Vec::new();
    for change in std::mem::replace(&mut plan.changes, first.changes.clone()) {
        let place =
            plan.changes.iter().position(|known| known.name == change.name).unwrap_or(plan.changes.len());
        match plan.changes.get_mut(place) {
            Some(known) => known.tests += change.tests,
            None => plan.changes.push(change),
        }
        places.push(place);
    }
    places
}

#[cfg(test)]
mod tests {
    use foretest_core::event::{Change, Rank};

    use super::*;

    fn plan(selected: usize, changes: &[(&str, usize)]) -> Plan {
        let changes = changes.iter().map(|&(name, tests)| Change { name: name.into(), tests }).collect();
        Plan { selected, at_risk: selected, changes, ..Plan::default() }
    }

    #[test]
    fn the_second_plan_counts_both_parts_and_its_ranks_follow() {
        let mut first = FirstPart::default();
        first.note(&Event::Plan(plan(3, &[("A.a()", 3), ("B.b()", 1)])));
        for changes in [vec![0], vec![0], vec![0, 1]] {
            first.note(&Event::Rank(Rank { changes, ..Rank::default() }));
        }
        let second = first.join(Event::Plan(plan(2, &[("C.c()", 2), ("B.b()", 1)])));
        let rank = first.join(Event::Rank(Rank { changes: vec![0, 1], ..Rank::default() }));
        assert_eq!(second, Some(Event::Plan(plan(5, &[("A.a()", 3), ("B.b()", 2), ("C.c()", 2)]))));
        assert_eq!(rank, Some(Event::Rank(Rank { changes: vec![2, 1], ..Rank::default() })));
    }
}
