//! The facts by which a record says what shared state its test used, and what it found there.
//!
//! All are an [`Input::LeftBehind`], whose fingerprint never changes.

use std::sync::Arc;

use foretest_core::{Fingerprint, Fingerprinter, Input, Trace};
use foretest_java::Launch;
use foretest_select::{BuildOrder, FactSet, Outcome, Record, Stamp, Standing, StateId, StateUse};
use foretest_store::{Fact, FactId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inventory::{Inventory, Suite, Test};

const STAMP: &str = "the state that earlier tests left, ";
const IN_BUILD_TOOL: &str = "running inside the build tool";

#[derive(Clone, Copy)]
enum StateFact {
    Read(StateId),
    Wrote(StateId),
    Added(StateId),
    Met(Stamp),
    /// The test only passes when the build tool runs it.
    NeedsBuildTool,
}

/// A suite's stored facts of this kind.
#[derive(Default)]
pub(crate) struct StateFacts {
    pub(crate) ids: FactSet,
    by_id: FxHashMap<FactId, StateFact>,
    /// The reads of each state that no record changes. Most reads are such, and tie no test to another.
    idle_reads: FxHashMap<StateId, FactSet>,
    /// All the facts but those.
    active: FactSet,
}

/// What a test does with shared state, by the record that says most about the build.
pub(crate) struct RecordedUse {
    /// It has no reads of state that no record changes.
    pub(crate) uses: StateUse,
    /// All the facts of that record.
    pub(crate) facts: Arc<FactSet>,
}

/// What one record says.
#[derive(Default)]
struct RecordedState {
    uses: StateUse,
    stamp: Option<Stamp>,
    needs_build_tool: bool,
}

impl StateFacts {
    pub(crate) fn among(facts: &[Fact]) -> Self {
        let by_id: FxHashMap<_, _> =
            facts.iter().filter_map(|fact| Some((fact.id, StateFact::of(&fact.input)?))).collect();
        let changed: FxHashSet<StateId> = by_id.values().filter_map(StateFact::changed).collect();
        let (mut idle_reads, mut active) = (FxHashMap::<StateId, FactSet>::default(), FactSet::new());
        for (&id, fact) in &by_id {
            match fact {
                StateFact::Read(state) if !changed.contains(state) => {
                    idle_reads.entry(*state).or_default().insert(id)
                }
                _ => active.insert(id),
            };
        }
        Self { ids: by_id.keys().collect(), by_id, idle_reads, active }
    }

    /// The facts that say that a test reads this state, if [`Test::state_use`] leaves those out.
    pub(crate) fn idle_reads_of(&self, state: StateId) -> Option<&FactSet> {
        self.idle_reads.get(&state)
    }

    fn describe(&self, record: &Record) -> RecordedState {
        RecordedState::of((&*record.facts & &self.active).iter().map(|id| self.by_id[&id]))
    }

    /// Fills in each test's use of shared state. A clean test is at risk if it passed in another state
    /// than the build now gives it, as when a test before it is new or gone, or ran on another machine.
    pub(crate) fn judge(&self, suite: &Suite, tests: &mut [Test]) {
        if self.ids.is_empty() {
            return;
        }
        let mut order = BuildOrder::default();
        for test in tests {
            let place = order.push(name_of(test), build_jvm(suite, test));
            // A failure with no stamp met some other state, and says nothing about the build's.
            let mut records: Vec<(&Record, RecordedState)> =
                test.stored.records.iter().map(|record| (record, self.describe(record))).collect();
            test.needs_build_tool |= records.iter().any(|(_, state)| state.needs_build_tool);
            records.retain(|(record, state)| record.outcome != Outcome::Failed || state.stamp.is_some());

            let mut counting = None;
            if !test.standing.is_pending() {
                records.retain(|(record, _)| record.facts.is_disjoint(&suite.stale));
                counting = records.iter().position(|(_, state)| {
                    state.stamp.unwrap_or_default() == order.stamp_for(place, &state.uses.reads)
                });
                if counting.is_none() {
                    test.standing = Standing::Changed(FactSet::new());
                    test.passed_in_other_state = true;
                }
            }
            if let Some((record, state)) = records.into_iter().nth(counting.unwrap_or(0)) {
                order.set_uses(place, state.uses.clone());
                test.state_use = Some(RecordedUse { uses: state.uses, facts: Arc::clone(&record.facts) });
            }
        }
    }
}

/// Every test in the build's order, with the shared state that its records say it uses.
pub(crate) fn build_order(inventory: &Inventory) -> BuildOrder {
    let (mut order, mut jvms) = (BuildOrder::default(), FxHashMap::default());
    for test in &inventory.tests {
        let next = jvms.len();
        let jvm = build_jvm(&inventory.suites[test.suite], test);
        let place = order.push(name_of(test), *jvms.entry((test.suite, jvm)).or_insert(next));
        if let Some(recorded) = &test.state_use {
            order.set_uses(place, recorded.uses.clone());
        }
    }
    order
}

fn name_of(test: &Test) -> u64 {
    Fingerprint::of(&test.id).0
}

/// The first root of the JVM in which the build runs the test.
fn build_jvm(suite: &Suite, test: &Test) -> usize {
    let Launch { classes_per_jvm, forks, .. } = suite.launch;
    match classes_per_jvm {
        // Several forks may get the classes in any way. All in one shows the most that they can do to each other.
        0 => 0,
        2.. if forks > 1 => 0,
        _ => test.roots[0] - test.roots[0] % classes_per_jvm,
    }
}

pub(crate) fn state_use(trace: &Trace) -> StateUse {
    RecordedState::of(trace.inputs.iter().filter_map(|(input, _)| StateFact::of(input))).uses
}

/// The state that the test changed, each with its class and field.
pub(crate) fn changed_state(trace: &Trace) -> impl Iterator<Item = (StateId, &str, &str)> {
    trace.inputs.iter().filter_map(|(input, _)| match &**input {
        Input::LeftBehind { class, field, times: 1.. } => Some((state_id(class, field), &**class, &**field)),
        _ => None,
    })
}

pub(crate) fn state_id(class: &str, field: &str) -> StateId {
    Fingerprinter::default().add(class).add(field).finish().0
}

pub(crate) fn forget_state_use(trace: &mut Trace) {
    trace.inputs.retain(|(input, _)| StateFact::of(input).is_none());
}

pub(crate) fn stamp_input(stamp: Stamp) -> Input {
    Input::LeftBehind { class: String::new(), field: format!("{STAMP}{:016x}", stamp.0), times: 0 }
}

pub(crate) fn build_tool_input() -> Input {
    Input::LeftBehind { class: String::new(), field: IN_BUILD_TOOL.into(), times: 0 }
}

impl StateFact {
    fn changed(&self) -> Option<StateId> {
        match *self {
            Self::Wrote(state) | Self::Added(state) => Some(state),
            _ => None,
        }
    }

    fn of(input: &Input) -> Option<Self> {
        let Input::LeftBehind { class, field, times } = input else { return None };
        if class.is_empty() {
            return match field.strip_prefix(STAMP) {
                Some(digits) => u64::from_str_radix(digits, 16).ok().map(|stamp| Self::Met(Stamp(stamp))),
                None => (field == IN_BUILD_TOOL).then_some(Self::NeedsBuildTool),
            };
        }
        let state = state_id(class, field);
        Some(match times {
            0 => Self::Read(state),
            255 => Self::Added(state),
            _ => Self::Wrote(state),
        })
    }
}

impl RecordedState {
    fn of(facts: impl Iterator<Item = StateFact>) -> Self {
        let mut state = Self::default();
        for fact in facts {
            match fact {
                StateFact::Read(id) => state.uses.reads.push(id),
                StateFact::Wrote(id) => state.uses.writes.push(id),
                StateFact::Added(id) => state.uses.adds.push(id),
                StateFact::Met(stamp) => state.stamp = Some(stamp),
                StateFact::NeedsBuildTool => state.needs_build_tool = true,
            }
        }
        for states in [&mut state.uses.reads, &mut state.uses.writes, &mut state.uses.adds] {
            states.sort_unstable();
            states.dedup();
        }
        state
    }
}
