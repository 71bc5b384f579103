//! Who filled each entry of Jupiter's root store, which outlives a request. The other end is `RootStore.java`.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use foretest_bytecode::ClassIndex;
use foretest_core::{Input, Trace};
use foretest_trace::{Recording, ScopeId};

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
    pub(crate) fn inherited(
        &self,
        read: &BTreeSet<usize>,
        written: &BTreeSet<usize>,
        recording: &mut Recording,
    ) -> Option<Trace> {
        let mut inputs = BTreeSet::new();
        let mut unseen = None;
        for &scope in read.iter().filter_map(|entry| self.writers.get(entry)).flatten() {
            let trace = recording.trace(&[scope])?;
            unseen = unseen.or(trace.unseen);
            // The shared state that the writer used is not this request's use of it.
            let inherited = trace.inputs.into_iter().map(|(input, _)| input);
            inputs.extend(inherited.filter(|input| !matches!(**input, Input::LeftBehind { .. })));
        }
        let closers = written.iter().filter_map(|entry| self.closers.get(entry)).flatten();
        inputs.extend(closers.cloned().map(Arc::new));
        Some(Trace {
            inputs: inputs.into_iter().map(|input| (input, 0)).collect(),
            unseen,
            ..Trace::default()
        })
    }
}
