//! Follows the graph from one test's scopes to everything that it depends on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foretest_core::Trace;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Author, Graph, Key, NodeId, Role, Time};
use crate::recording::Scope;

pub(crate) struct Walk<'a> {
    graph: &'a Graph,
    scopes: &'a [Scope],
    /// When the scope at hand began and ended. Later state cannot have reached it.
    period: (Time, Time),
    reached: Vec<bool>,
    waiting: Vec<NodeId>,
    /// `Constructed` nodes of the classes that may have objects older than the test.
    has_old_objects: Vec<bool>,
    /// Instance fields, with their `Constructed` nodes, that have no old object so far.
    parked: Vec<(NodeId, NodeId)>,
    inherited_scopes: FxHashSet<usize>,
    inputs: Vec<NodeId>,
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
            has_old_objects: vec![false; graph.nodes.len()],
            parked: Vec::new(),
            inherited_scopes: FxHashSet::default(),
            inputs: Vec::new(),
            leftovers: Vec::new(),
            unseen: BTreeSet::new(),
        }
    }

    /// Adds a scope around the test. `family` holds the `Touched` nodes of the test's own classes:
    /// what discovering a suite did for its other classes is left out.
    pub(crate) fn add_outer(&mut self, scope: &Scope, family: &[NodeId]) {
        for id in &scope.seen {
            let node = &self.graph[id];
            let is_foreign = node.test_class.is_some_and(|class| !family.contains(&class));
            if scope.is_discovery && matches!(node.key, Key::Loaded(_)) {
                // The verifier loads classes for all of a class's methods at once.
                continue;
            }
            if let Role::Suite = node.role {
                // It names every class of its suite, and matters only to those that it names.
                let matters = !is_foreign || node.edges.iter().any(|(named, _)| family.contains(named));
                if let (true, Some(input)) = (matters, node.counts_for) {
                    self.reach(input);
                }
            } else if !is_foreign {
                self.inherit(id);
            }
        }
    }

    /// Adds what the test did itself.
    pub(crate) fn add_own(&mut self, scope: &Scope) {
        scope.seen.iter().for_each(|id| self.reach(id));
    }

    /// Follows what has been added, as the graph was when `period` ended.
    pub(crate) fn follow(&mut self, period: (Time, Time)) {
        self.period = period;
        while !self.waiting.is_empty() {
            while let Some(id) = self.waiting.pop() {
                self.expand(id);
            }
            let (waiting, has_old_objects) = (&mut self.waiting, &self.has_old_objects);
            let freed = self.parked.extract_if(.., |(_, class)| has_old_objects[*class as usize]);
            waiting.extend(freed.map(|(field, _)| field));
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
        Trace { inputs: inputs.collect(), unseen, leftovers: self.leftovers, pairs: Vec::new() }
    }

    pub(crate) fn reach(&mut self, id: NodeId) {
        if !self.reached[id as usize] {
            self.reached[id as usize] = true;
            self.waiting.push(id);
        }
    }

    /// Reaches something that may have happened before the test.
    fn inherit(&mut self, id: NodeId) {
        if let Role::Constructor(class) = self.graph[id].role {
            self.has_old_objects[class as usize] = true;
        }
        self.reach(id);
    }

    pub(crate) fn inherit_from(&mut self, author: Author) {
        match author {
            Author::Node(id) => self.reach(id),
            Author::Scope(index) if self.inherited_scopes.insert(index) => {
                let scopes = self.scopes;
                scopes[index].seen.iter().for_each(|id| self.inherit(id));
            }
            Author::Scope(_) => {}
        }
    }

    /// Keeps a scope that is added in some other way from being inherited whole.
    pub(crate) fn exempt(&mut self, scope: usize) {
        self.inherited_scopes.insert(scope);
    }

    fn expand(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let (start, end) = self.period;
        match (node.role, &node.key) {
            (Role::InstanceField(class), _) if !self.has_old_objects[class as usize] => {
                if !node.edges.is_empty() {
                    self.parked.push((id, class));
                }
                return;
            }
            (_, Key::Constructed(_)) => return,
            (_, Key::Leftover(path)) => self.leftovers.push(path.into()),
            (Role::Input, _) => self.inputs.push(id),
            (Role::Unseen, Key::Unseen(reason)) => drop(self.unseen.insert(reason)),
            _ => {}
        }
        for &(target, _) in node.edges.iter().take_while(|(_, time)| *time <= end) {
            if let Role::Region = node.role { self.inherit(target) } else { self.reach(target) }
        }
        for write in node.writes.iter().rev().skip_while(|write| write.time > end) {
            self.inherit_from(write.author);
            if write.replaces && write.time <= start {
                break;
            }
        }
    }
}
