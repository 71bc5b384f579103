//! Who filled each entry of Jupiter's root store, which outlives a request. The other end is `RootStore.java`.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use foretest_bytecode::ClassIndex;
use foretest_core::{Fingerprint, Input, Trace};
use foretest_trace::{Recording, ScopeId};

/// The class whose fields the keys are said to be, as shared state.
const STORE: &str = "org/junit/jupiter/api/extension/ExtensionContext$Store";

/// What one request did with the store.
#[derive(Default)]
pub(crate) struct StoreUse {
    pub(crate) read_entries: BTreeSet<usize>,
    pub(crate) written_entries: BTreeSet<usize>,
    /// For each node, the keys that it looked up or gave a value, as [`Input::LeftBehind`].
    keys: HashMap<usize, BTreeSet<Input>>,
}

impl StoreUse {
    pub(crate) fn is_empty(&self) -> bool {
        self.read_entries.is_empty() && self.written_entries.is_empty() && self.keys.is_empty()
    }

    /// A key may hold anything that a test puts there, so only a hash of it is kept.
    pub(crate) fn note_key(&mut self, node: usize, name: &str, is_write: bool) {
        let field = format!("key{:08x}", Fingerprint::of(name).0 as u32);
        let input = Input::LeftBehind { class: STORE.into(), field, times: is_write.into() };
        self.keys.entry(node).or_default().insert(input);
    }

    pub(crate) fn keys_used_in(&self, nodes: impl Iterator<Item = usize>) -> Trace {
        let keys: BTreeSet<&Input> = nodes.filter_map(|node| self.keys.get(&node)).flatten().collect();
        Trace { inputs: keys.into_iter().map(|key| (Arc::new(key.clone()), 0)).collect(), ..Trace::default() }
    }
}

#[derive(Default)]
pub(crate) struct RootStore {
    writers: HashMap<usize, Vec<ScopeId>>,
    /// For each entry that will be closed, the code that closing it can run.
    closers: HashMap<usize, Vec<Input>>,
    /// One test of each request that left a resource. They answer for a failure to close it.
    pub(crate) owners: BTreeSet<String>,
}

impl RootStore {
    pub(crate) fn note_write(&mut self, entry: usize, scopes: impl Iterator<Item = ScopeId>) {
        let writers = self.writers.entry(entry).or_default();
        for scope in scopes {
            if !writers.contains(&scope) {
                writers.push(scope);
            }
        }
    }

    /// The resource is closed after the last record is made, so its code is read and not observed.
    pub(crate) fn note_resource(&mut self, entry: usize, class: &str, classes: &ClassIndex) {
        let class = class.replace('.', "/");
        let hierarchy = classes.supertypes(&class).into_iter().chain([class]);
        let close_methods = hierarchy.filter_map(|class| classes.fold_method(&class, "close()V"));
        let reached = close_methods.flat_map(|close| classes.reachable(&close).into_iter().chain([close]));
        self.closers.insert(entry, reached.collect::<BTreeSet<_>>().into_iter().collect());
    }

    /// What a request inherits from the entries that it read and wrote; `None` if a writer was not recorded.
    pub(crate) fn inherited(&self, used: &StoreUse, recording: &mut Recording) -> Option<Trace> {
        let mut inputs = BTreeSet::new();
        let mut unseen = None;
        for &scope in used.read_entries.iter().filter_map(|entry| self.writers.get(entry)).flatten() {
            let trace = recording.trace(&[scope])?;
            unseen = unseen.or(trace.unseen);
            // The shared state that the writer used is not this request's use of it.
            let inherited = trace.inputs.into_iter().map(|(input, _)| input);
            inputs.extend(inherited.filter(|input| !matches!(**input, Input::LeftBehind { .. })));
        }
        let closers = used.written_entries.iter().filter_map(|entry| self.closers.get(entry)).flatten();
        inputs.extend(closers.cloned().map(Arc::new));
        Some(Trace {
            inputs: inputs.into_iter().map(|input| (input, 0)).collect(),
            unseen,
            ..Trace::default()
        })
    }
}
