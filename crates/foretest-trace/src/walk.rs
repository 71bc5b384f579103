//! Follows the graph from one test's scopes to everything that it depends on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foretest_core::{Input, Trace};
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Author, Graph, Key, NodeId, Role, Time};
use crate::recording::Scope;

/// A test that inherits from more scopes than this depends on everything, which bounds the work.
const MOST_INHERITED_SCOPES: usize = 1000;

pub(crate) struct Walk<'a> {
    graph: &'a Graph,
    scopes: &'a [Scope],
    /// When the scope at hand began and ended. Later state cannot have reached it.
    period: (Time, Time),
    reached: Vec<bool>,
    waiting: Vec<NodeId>,
    /// The test's own scopes, one for each invocation, and those around them.
    exempt_scopes: FxHashSet<usize>,
    inherited_scopes: FxHashSet<usize>,
    seen_by_inherited_scopes: RoaringBitmap,
    /// The scopes that were added as being around another, and each class that they were added for.
    outer_scopes: FxHashSet<(usize, Option<NodeId>)>,
    inputs: Vec<NodeId>,
    /// The results of initialisers and fills that the test uses, and that were made from shared state.
    pub(crate) inherited_reads: Vec<NodeId>,
    leftovers: Vec<PathBuf>,
    unseen: BTreeSet<&'a str>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(graph: &'a Graph, scopes: &'a [Scope]) -> Self {
        Self {
            graph,
            scopes,
            period: (0, graph.now),
            reached: vec![false; graph.nodes.len()],
            waiting: Vec::new(),
            outer_scopes: FxHashSet::default(),
            exempt_scopes: FxHashSet::default(),
            inherited_scopes: FxHashSet::default(),
            seen_by_inherited_scopes: RoaringBitmap::new(),
            inputs: Vec::new(),
            inherited_reads: Vec::new(),
            leftovers: Vec::new(),
            unseen: BTreeSet::new(),
        }
    }

    /// Adds a scope around a test. `family` holds the `Touched` nodes of the test's own classes: what
    /// discovering a suite did for its other classes is left out.
    pub(crate) fn add_outer(&mut self, index: usize, family: &[NodeId]) {
        let scope = &self.scopes[index];
        let is_new = self.outer_scopes.insert((index, None));
        if is_new {
            for id in &scope.seen_for_all {
                self.add_from_outer(scope, id);
            }
        }
        for &class in family {
            if !self.outer_scopes.insert((index, Some(class))) {
                continue;
            }
            for &id in scope.seen_by_test_class.get(&class).into_iter().flatten() {
                self.add_from_outer(scope, id);
            }
            // A suite of another class matters only to the classes that it names.
            for &suite in &scope.suites {
                if self.graph[suite].edges.iter().any(|&(named, _)| named == class) {
                    self.add_from_outer(scope, suite);
                }
            }
        }
    }

    fn add_from_outer(&mut self, scope: &Scope, id: NodeId) {
        let node = &self.graph[id];
        match (node.role, &node.key, node.counts_for) {
            // The verifier loads classes for all of a class's methods at once.
            (_, Key::Loaded(_), _) if scope.is_discovery => {}
            // Its code counts, but not the classes of the suite that it names.
            (Role::Suite, _, Some(input)) => self.reach(input),
            (Role::Suite, _, None) => {}
            _ => self.reach(id),
        }
    }

    /// Adds what the test did itself.
    pub(crate) fn add_own(&mut self, scope: &Scope) {
        scope.seen.iter().for_each(|id| self.reach(id));
    }

    /// Follows what has been added, as the graph was when `period` ended.
    pub(crate) fn follow(&mut self, period: (Time, Time)) {
        self.period = period;
        while let Some(id) = self.waiting.pop() {
            self.expand(id);
        }
    }

    /// An object that no scope so far has made came by some way that was not seen, such as a
    /// library's own cache. Then the test inherits from the first and the last to make such a one.
    pub(crate) fn adopt_orphans(&mut self, scope: &Scope) {
        for id in &scope.seen {
            let Role::InstanceMethod(class) = self.graph[id].role else { continue };
            if !self.reached[class as usize] {
                let makers = &self.graph[class].writes;
                let earlier = &makers[..makers.partition_point(|maker| maker.time <= self.period.1)];
                for maker in earlier.first().into_iter().chain(earlier.last()) {
                    self.inherit_from(maker.author);
                }
                self.follow(self.period);
            }
        }
    }

    /// `counts` is by `Input` node.
    pub(crate) fn finish(mut self, counts: &FxHashMap<NodeId, u32>) -> Trace {
        self.inputs.sort_unstable();
        let inputs = self.inputs.iter().filter_map(|id| match &self.graph[*id].key {
            Key::Input(input) => Some((input.clone(), counts.get(id).copied().unwrap_or(0))),
            _ => None,
        });
        let unseen = (!self.unseen.is_empty()).then(|| Vec::from_iter(self.unseen).join(" and "));
        let mut inputs: Vec<_> = inputs.collect();
        let has_everything = inputs.iter().any(|(input, _)| **input == Input::Everything);
        if self.inherited_scopes.len() > MOST_INHERITED_SCOPES && !has_everything {
            inputs.push((Input::Everything.into(), 0));
        }
        Trace { inputs, unseen, leftovers: self.leftovers, pairs: Vec::new() }
    }

    pub(crate) fn reach(&mut self, id: NodeId) {
        if !self.reached[id as usize] {
            self.reached[id as usize] = true;
            self.waiting.push(id);
        }
    }

    /// A scope's work may rest on its class's set-up, so that comes with it.
    pub(crate) fn inherit_from(&mut self, author: Author) {
        let scopes = self.scopes;
        match author {
            Author::Node(id) => self.reach(id),
            Author::Scope(index) if self.exempt_scopes.contains(&index) => {}
            Author::Scope(_) if self.inherited_scopes.len() > MOST_INHERITED_SCOPES => {}
            Author::Scope(index) if self.inherited_scopes.insert(index) => {
                // Tests have most of their dependencies in common, and bitmaps leave those out quickly.
                let unseen = &scopes[index].seen - &self.seen_by_inherited_scopes;
                unseen.iter().for_each(|id| self.reach(id));
                self.seen_by_inherited_scopes |= unseen;
                for &outer in &scopes[index].ancestors {
                    self.add_outer(outer, &scopes[index].family);
                }
            }
            Author::Scope(_) => {}
        }
    }

    /// Keeps a scope that is added in some other way from being inherited whole.
    pub(crate) fn exempt(&mut self, scope: usize) {
        self.exempt_scopes.insert(scope);
    }

    fn expand(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let (start, end) = self.period;
        match (node.role, &node.key) {
            (_, Key::Constructed(_) | Key::Hidden) => return,
            (_, Key::Leftover(path)) => self.leftovers.push(path.into()),
            (_, Key::State(..)) => self.inherited_reads.push(id),
            (Role::Input, _) => self.inputs.push(id),
            (Role::Unseen, Key::Unseen(reason)) => drop(self.unseen.insert(reason)),
            _ => {}
        }
        for &(target, _) in node.edges.iter().take_while(|(_, time)| *time <= end) {
            self.reach(target);
        }
        for write in node.writes.iter().rev().skip_while(|write| write.time > end) {
            self.inherit_from(write.author);
            if write.replaces && write.time <= start {
                break;
            }
        }
    }
}
