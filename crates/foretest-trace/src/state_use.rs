//! Says in a record which shared state its test read and changed, so that a run can put readers after
//! their writers, and can tell when a test begins to write.

use std::collections::BTreeMap;
use std::sync::Arc;

use foretest_core::Input;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Key, NodeId};

/// The values of `times` in an [`Input::LeftBehind`].
const IS_READ: u8 = 0;
const IS_REPLACED: u8 = 1;
const IS_ADDED_TO: u8 = 255;

/// The ways in which a scope used some state. `StateName.java` has the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StateUse(pub(crate) u32);

impl StateUse {
    const READ: u32 = 1;
    /// By code that would not have filled it, had it been empty.
    const READ_AS_FOUND: u32 = 2;
    const REPLACED: u32 = 4;
    const ADDED_TO: u32 = 8;
    const WROTE: u32 = Self::REPLACED | Self::ADDED_TO;
    /// Code that fills it if need be made sure of it.
    const FILLED: u32 = 16;
    /// The write gave back the value from before the last one.
    const PUT_BACK: u32 = 32;
    /// The name stands for just what was added to.
    const EXACTLY: u32 = 64;

    /// How a test uses the result of an initialiser or a fill.
    pub(crate) const INHERITED: Self = Self(Self::READ);

    fn has(self, ways: u32) -> bool {
        self.0 & ways != 0
    }

    /// Adds what the same scope did later. `wrote_last` says that no other scope wrote in between.
    pub(crate) fn then(self, later: Self, wrote_last: bool) -> Self {
        let put_back = match later.has(Self::WROTE) {
            true if later.has(Self::PUT_BACK) && wrote_last && !self.has(Self::PUT_BACK) => Self::PUT_BACK,
            true => 0,
            false => self.0 & Self::PUT_BACK,
        };
        // What a scope finds after its own write is its own.
        let later = if self.has(Self::WROTE) && wrote_last { later.0 & Self::WROTE } else { later.0 };
        Self((self.0 | later) & !Self::PUT_BACK | put_back)
    }

    pub(crate) fn is_read(self) -> bool {
        self.has(Self::READ)
    }

    /// Whether an edit could make it write another part of the state, with no change in the record.
    pub(crate) fn writes_a_part(self) -> bool {
        self.has(Self::ADDED_TO) && !self.has(Self::EXACTLY)
    }

    pub(crate) fn is_write(self) -> bool {
        self.has(Self::WROTE)
    }

    fn write(self) -> Option<u8> {
        let times = if self.has(Self::ADDED_TO) { IS_ADDED_TO } else { IS_REPLACED };
        self.is_write().then_some(times)
    }
}

pub(crate) type StateUses = FxHashMap<NodeId, StateUse>;

/// Which of a state's names a fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Aspect {
    Plain,
    /// Whether it has been filled, which only matters to code that would not fill it.
    Filled,
    /// Its changes since the set-up of this class replaced it.
    InClass(NodeId),
}

/// Makes each fact once, since most tests have the same ones.
#[derive(Default)]
pub(crate) struct StateFacts(FxHashMap<(NodeId, Aspect, u8), Arc<Input>>);

impl StateFacts {
    /// The facts for a test of `class`, from its own scopes and from the containers around it.
    pub(crate) fn of<'a>(
        &mut self,
        graph: &Graph,
        own: impl Iterator<Item = &'a StateUses>,
        containers: impl Iterator<Item = &'a StateUses>,
        class: Option<NodeId>,
    ) -> Vec<Arc<Input>> {
        let mut states = BTreeMap::<NodeId, [StateUse; 2]>::new();
        for (&state, ways) in own.flatten() {
            states.entry(state).or_default()[0].0 |= ways.0;
        }
        for (&state, ways) in containers.flatten() {
            states.entry(state).or_default()[1].0 |= ways.0;
        }
        let mut facts = Vec::new();
        for (state, [test, set_up]) in states {
            facts.extend(
                uses(test, set_up, class)
                    .filter_map(|(aspect, times)| self.fact(graph, state, aspect, times)),
            );
        }
        facts
    }

    fn fact(&mut self, graph: &Graph, state: NodeId, aspect: Aspect, times: u8) -> Option<Arc<Input>> {
        let Key::State(class, name) = &graph[state].key else { return None };
        let fact = self.0.entry((state, aspect, times)).or_insert_with(|| {
            let field = match aspect {
                Aspect::Filled => format!("{name}, once filled"),
                Aspect::InClass(test_class) => match &graph[test_class].key {
                    Key::Touched(test_class) => format!("{name}, in {test_class}"),
                    _ => name.clone(),
                },
                Aspect::Plain => name.clone(),
            };
            Arc::new(Input::LeftBehind { class: class.clone(), field, times })
        });
        Some(Arc::clone(fact))
    }
}

fn uses(test: StateUse, set_up: StateUse, class: Option<NodeId>) -> impl Iterator<Item = (Aspect, u8)> {
    let both = StateUse(test.0 | set_up.0);
    // Every test of a class counts as making its set-up's writes. If they also counted as reading those,
    // each would need all that come before it.
    let is_own = set_up.has(StateUse::REPLACED) && !set_up.has(StateUse::READ | StateUse::ADDED_TO);
    let in_class = class.filter(|_| is_own).map(Aspect::InClass);
    let lasting = if set_up.has(StateUse::PUT_BACK) { test } else { both };
    let test_in_class = test.write().zip(in_class).map(|(times, aspect)| (aspect, times));
    [
        both.has(StateUse::READ).then_some((in_class.unwrap_or(Aspect::Plain), IS_READ)),
        (both.has(StateUse::READ_AS_FOUND) && !is_own).then_some((Aspect::Filled, IS_READ)),
        lasting.write().map(|times| (Aspect::Plain, times)),
        test_in_class,
        both.has(StateUse::FILLED).then_some((Aspect::Filled, IS_ADDED_TO)),
    ]
    .into_iter()
    .flatten()
}
