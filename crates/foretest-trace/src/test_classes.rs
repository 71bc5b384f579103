//! Spares a test the new tests of the classes whose state it reads.
//!
//! A runner looks at all members of a test class, and a reader inherits that from its writers. A new test
//! there only matters to the reader if it writes too, and its own first run shows that.

use std::sync::Arc;

use foretest_core::{Input, Narrowed};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, Key, NodeId};
use crate::recording::Scope;

/// The test classes of one JVM, with their supertypes.
#[derive(Default)]
pub(crate) struct TestClasses {
    /// Each one's `Touched` node, and the input that stands for its set-up.
    by_name: FxHashMap<String, (NodeId, Arc<Input>)>,
    reflected_by_project: FxHashSet<String>,
}

impl TestClasses {
    /// Takes `Touched` nodes.
    pub(crate) fn add(&mut self, graph: &Graph, classes: &[NodeId]) {
        for &touched in classes {
            if let Key::Touched(name) = &graph[touched].key
                && !self.by_name.contains_key(name)
            {
                self.by_name.insert(name.clone(), (touched, Narrowed::BesideTests(name).input().into()));
            }
        }
    }

    pub(crate) fn note_reflection_by_project(&mut self, class: &str) {
        self.reflected_by_project.insert(class.to_owned());
    }

    /// Narrows the members of each test class that is not in `family`, and that `own_work` never named.
    pub(crate) fn narrow<'a>(
        &self,
        graph: &Graph,
        inputs: &mut Vec<(Arc<Input>, u32)>,
        family: &[NodeId],
        own_work: impl Iterator<Item = &'a Scope> + Clone,
    ) {
        let mut named: Option<FxHashSet<NodeId>> = None;
        let mut narrowed = FxHashSet::default();
        inputs.retain_mut(|(input, _)| {
            let Some((touched, set_up)) = self.reflected_in(input) else { return true };
            if family.contains(touched) {
                return true;
            }
            let named = named.get_or_insert_with(|| {
                let seen = own_work.clone().flat_map(|scope| &scope.seen);
                seen.flat_map(|id| graph[id].edges.iter().map(|&(target, _)| target)).collect()
            });
            if named.contains(touched) {
                return true;
            }
            *input = Arc::clone(set_up);
            narrowed.insert(*touched)
        });
    }

    fn reflected_in(&self, input: &Input) -> Option<&(NodeId, Arc<Input>)> {
        let class = match (input, Narrowed::of(input)) {
            (Input::Members(class), _) => class.as_str(),
            (_, Some(Narrowed::Annotated(class))) => class,
            _ => return None,
        };
        self.by_name.get(class).filter(|_| !self.reflected_by_project.contains(class))
    }
}
