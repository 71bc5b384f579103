//! A run in two parts: first the suites that do not wait for the build tool, and then all that is left.
//!
//! The second part judges every test again on the whole build, so the verdict does not rest on the split.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foretest_build::{Builder, BuiltPart};
use foretest_core::event::{Plan, TestResult};
use foretest_core::{Cancel, ErrorKind, Event, Fingerprint, Result, SuiteKey, TestKey};
use foretest_java::Launch;
use foretest_select::Standing;
use rustc_hash::FxHashSet;

use super::Request;
use crate::config::{AtConfidence, Strategy};
use crate::inventory::{Inventory, Suite};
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
            Self::Whole => {}
            Self::First(first) => first.borrow_mut().note_suites(inventory),
            Self::Second(first) => first.borrow().carry_over(inventory),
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
    let ran = run_part(&Request { part: Part::Second(&first), ..request }, &mut |mut event| {
        first.borrow_mut().join(&mut event);
        emit(event);
    });
    ran.map(drop)
}

/// What the first part has done and said.
#[derive(Default)]
pub(super) struct FirstPart {
    /// Whether its build left suites out.
    is_partial: bool,
    plan: Option<Plan>,
    results: BTreeMap<(TestKey, Option<String>), TestResult>,
    /// Each suite's launch, and what its class folders held.
    built: BTreeMap<SuiteKey, (Launch, Vec<Fingerprint>)>,
    /// For each change in the second part's plan, its place in the joined plan.
    places_of_changes: Vec<usize>,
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
                self.results.insert((result.key.clone(), result.invocation.clone()), (**result).clone());
            }
            _ => {}
        }
    }

    /// Marks the tests whose results hold on the whole build too.
    fn carry_over(&self, inventory: &mut Inventory) {
        let ended: FxHashSet<&TestKey> = self.results.keys().map(|(key, _)| key).collect();
        let is_as_before = |suite: &Suite| self.built.get(&suite.launch.suite) == Some(&built(suite));
        let unchanged: Vec<bool> = inventory.suites.iter().map(is_as_before).collect();
        for index in 0..inventory.tests.len() {
            let has_ended = unchanged[inventory.tests[index].suite] && ended.contains(&inventory.key(index));
            let test = &mut inventory.tests[index];
            test.has_run = has_ended && !matches!(test.standing, Standing::Changed(_));
        }
        inventory.earlier_results = self.results.values().cloned().collect();
    }

    /// Makes one of the second part's events speak of the whole run.
    fn join(&mut self, event: &mut Event) {
        match (event, &self.plan) {
            (Event::Plan(plan), Some(first)) => self.places_of_changes = add_plan(plan, first),
            (Event::Rank(rank), Some(_)) => {
                rank.changes.iter_mut().for_each(|change| *change = self.places_of_changes[*change]);
            }
            _ => {}
        }
    }
}

fn built(suite: &Suite) -> (Launch, Vec<Fingerprint>) {
    (suite.launch.clone(), suite.current.trees().iter().map(|tree| tree.digest).collect())
}

/// The first plan's changes keep their places, since its ranks name them by those. Returns the places of the others.
fn add_plan(plan: &mut Plan, first: &Plan) -> Vec<usize> {
    let ran = first.at_risk.min(first.selected);
    plan.selected += first.selected;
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
        let mut second = Event::Plan(plan(2, &[("C.c()", 2), ("B.b()", 1)]));
        let mut rank = Event::Rank(Rank { changes: vec![0, 1], ..Rank::default() });
        first.join(&mut second);
        first.join(&mut rank);
        assert_eq!(second, Event::Plan(plan(5, &[("A.a()", 3), ("B.b()", 2), ("C.c()", 2)])));
        assert_eq!(rank, Event::Rank(Rank { changes: vec![2, 1], ..Rank::default() }));
    }
}
