//! Turns what the agent sees in one JVM into the dependencies of each test.
//!
//! Everything seen belongs to a *scope* (the JVM, a discovery, a container or a test) and to the
//! *regions* that were open: initialisers, fills and Spring contexts. A test depends on its own scope, on
//! those around it, and on the scopes and regions that wrote the shared state which any of them read.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foretest_bytecode::ClassIndex;
use foretest_core::{Input, Remark, Result, Trace};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::graph::{Author, Graph, Key, NodeId, Role, Time};
use crate::graph_builder::GraphBuilder;
use crate::preload::Preload;
use crate::state_use::{StateFacts, StateUse, StateUses};
use crate::untracked::Untracked;
use crate::walk::Walk;
use crate::wire::{self, Kind, Message, ObservationId, damaged};

/// The scope of what happens while no other is open.
const JVM: usize = 0;

/// What a scope covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// Finding the tests of a class or suite.
    Discovery,
    /// A class, a suite or a parameterized test, with its set-up and tear-down.
    Container,
    /// One invocation of a test.
    Test,
}

/// Names a scope of one [`Recording`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub(crate) parents: Vec<usize>,
    /// The scopes around it, with the JVM's.
    pub(crate) ancestors: Vec<usize>,
    /// The `Touched` nodes of the supertypes of its class and of its ancestors' classes, and of those.
    pub(crate) family: Vec<NodeId>,
    /// The `Touched` node of the innermost of those classes.
    class: Option<NodeId>,
    pub(crate) opened: Time,
    pub(crate) closed: Option<Time>,
    pub(crate) is_discovery: bool,
    pub(crate) seen: RoaringBitmap,
    /// The same in parts: what is for all the tests inside it, and what is part of discovering one class.
    pub(crate) seen_for_all: RoaringBitmap,
    pub(crate) seen_by_test_class: FxHashMap<NodeId, Vec<NodeId>>,
    /// The `suite()` methods among those.
    pub(crate) suites: Vec<NodeId>,
    state_uses: StateUses,
    /// How long Spring contexts took to start in it.
    context_millis: u32,
    /// Entries into methods, by `Input` node. Only tests have them.
    pub(crate) counts: Option<Vec<(NodeId, u32)>>,
    /// The same for pairs of consecutive entries.
    pub(crate) pairs: Vec<([NodeId; 2], u32)>,
}

impl Scope {
    fn see(&mut self, graph: &Graph, id: NodeId) {
        if !self.seen.insert(id) {
            return;
        }
        match graph[id].test_class {
            Some(class) => self.seen_by_test_class.entry(class).or_default().push(id),
            None => drop(self.seen_for_all.insert(id)),
        }
        if let Role::Suite = graph[id].role {
            self.suites.push(id);
        }
    }
}

/// What one JVM has been seen to do.
pub struct Recording {
    builder: GraphBuilder,
    observations: FxHashMap<ObservationId, NodeId>,
    /// For each of the agent's contexts but the outermost, its parent and its innermost region.
    contexts: FxHashMap<u32, (u32, NodeId)>,
    scopes: Vec<Scope>,
    open: Vec<usize>,
    /// From when on every test inherits from a scope, as from one that loaded an uninstrumented class.
    shared_scopes: Vec<(Time, usize)>,
    /// The scope that last wrote each state.
    last_writers: FxHashMap<NodeId, usize>,
    /// The latest `PartWriters` node of each state.
    part_writers: FxHashMap<NodeId, NodeId>,
    state_facts: StateFacts,
    preload: Preload,
    has_heard_agent: bool,
    is_broken: bool,
    notices: Vec<String>,
    written: Vec<PathBuf>,
}

impl Recording {
    /// A recording of a JVM that has run nothing yet.
    ///
    /// `untracked` is the value of [`UNTRACKED_VARIABLE`](crate::UNTRACKED_VARIABLE).
    pub fn new(classes: Arc<ClassIndex>, untracked: &str) -> Self {
        let (untracked, notices) = Untracked::parse(untracked);
        Self {
            builder: GraphBuilder::new(classes, untracked),
            observations: FxHashMap::default(),
            contexts: FxHashMap::default(),
            scopes: vec![Scope::default()],
            open: Vec::new(),
            shared_scopes: Vec::new(),
            last_writers: FxHashMap::default(),
            part_writers: FxHashMap::default(),
            state_facts: StateFacts::default(),
            preload: Preload::default(),
            has_heard_agent: false,
            is_broken: false,
            notices,
            written: Vec::new(),
        }
    }

    /// Goes on with newer classes. The methods that have run so far must be the same in those.
    pub fn use_classes(&mut self, classes: Arc<ClassIndex>) {
        self.builder.classes = classes;
    }

    /// Takes one drain. It goes to every open scope with no open child, or else to the JVM's.
    /// Every drain of the JVM must be fed, in order.
    pub fn feed(&mut self, drained: &[u8]) -> Result<()> {
        self.builder.graph.now += 1;
        self.has_heard_agent |= !drained.is_empty();
        let has_open_child =
            |scope: &usize| self.open.iter().any(|&o| self.scopes[o].parents.contains(scope));
        let mut owners: Vec<_> = self.open.iter().copied().filter(|scope| !has_open_child(scope)).collect();
        if owners.is_empty() {
            owners.push(JVM);
        }
        let applied = wire::read(drained).and_then(|messages| {
            messages.into_iter().try_for_each(|message| self.apply(message, &owners).ok_or_else(damaged))
        });
        self.preload.end_drain();
        self.is_broken |= applied.is_err();
        applied
    }

    /// Opens a scope inside `parents`. `class` is the binary name of its test class, if it has one.
    pub fn open(&mut self, kind: ScopeKind, parents: &[ScopeId], class: Option<&str>) -> ScopeId {
        let mut scope = Scope {
            parents: parents.iter().map(|parent| parent.0).collect(),
            opened: self.builder.graph.now,
            is_discovery: kind == ScopeKind::Discovery,
            counts: (kind == ScopeKind::Test).then(Vec::new),
            ..Scope::default()
        };
        scope.ancestors.push(JVM);
        for &parent in &scope.parents {
            let outer = &self.scopes[parent];
            scope.ancestors.extend(outer.ancestors.iter().chain([&parent]));
            scope.family.extend(&outer.family);
            scope.class = scope.class.or(outer.class);
        }
        if let Some(class) = class.map(|class| class.replace('.', "/")) {
            for id in self.builder.test_class(&class) {
                scope.see(&self.builder.graph, id);
            }
            let lineage = self.builder.lineage(&class);
            scope.class = lineage.last().copied();
            self.builder.test_classes.add(&self.builder.graph, &lineage);
            scope.family.extend(lineage);
        }
        scope.ancestors.sort_unstable();
        scope.ancestors.dedup();
        scope.family.sort_unstable();
        scope.family.dedup();
        self.open.push(self.scopes.len());
        self.scopes.push(scope);
        ScopeId(self.scopes.len() - 1)
    }

    /// Has every later test depend on all that happens in this scope itself.
    pub fn share_with_later_tests(&mut self, scope: ScopeId) {
        self.shared_scopes.push((self.builder.graph.now, scope.0));
    }

    /// Ends a scope. Feed the drain that was made at its end first.
    pub fn close(&mut self, scope: ScopeId) {
        self.open.retain(|&open| open != scope.0);
        self.scopes[scope.0].closed.get_or_insert(self.builder.graph.now);
    }

    /// All that these scopes depend on. There is no answer if one of them never ended, or if the
    /// agent could not record.
    pub fn trace(&mut self, scopes: &[ScopeId]) -> Option<Trace> {
        if self.is_broken || !self.has_heard_agent {
            return None;
        }
        let own: Vec<_> = scopes.iter().map(|scope| &self.scopes[scope.0]).collect();
        let start = own.iter().map(|scope| scope.opened).min()?;
        let end = own.iter().try_fold(start, |end, scope| Some(end.max(scope.closed?)))?;
        let outer: BTreeSet<usize> = own.iter().flat_map(|scope| &scope.ancestors).copied().collect();
        let around = || outer.iter().map(|&index| &self.scopes[index]);
        let family: BTreeSet<NodeId> = own.iter().flat_map(|scope| &scope.family).copied().collect();
        let family = Vec::from_iter(family);

        let graph = &self.builder.graph;
        let mut walk = Walk::new(graph, &self.scopes);
        outer.iter().copied().chain(scopes.iter().map(|scope| scope.0)).for_each(|index| walk.exempt(index));
        // A node is followed once, so the scopes that saw the most of the graph have to go first.
        let last = around().filter_map(|scope| scope.closed).fold(end, Time::max);
        outer.iter().for_each(|&index| walk.add_outer(index, &family));
        walk.follow((start, last));
        own.iter().for_each(|scope| walk.add_own(scope));
        walk.reach(graph.find(&Key::Always)?);
        for &(_, scope) in self.shared_scopes.iter().filter(|(time, _)| *time <= end) {
            walk.inherit_from(Author::Scope(scope));
        }
        walk.follow((start, end));
        own.iter().for_each(|scope| walk.adopt_orphans(scope));

        let mut counts = FxHashMap::<NodeId, u32>::default();
        for &(input, count) in own.iter().flat_map(|scope| scope.counts.iter().flatten()) {
            let total = counts.entry(input).or_default();
            *total = total.saturating_add(count);
        }
        let inherited_reads =
            walk.inherited_reads.iter().map(|&state| (state, StateUse::INHERITED)).collect();
        let mut trace = Trace { pairs: self.pairs_of(&own), ..walk.finish(&counts) };
        let containers = outer.iter().filter(|&&index| index != JVM).map(|&index| &self.scopes[index]);
        let set_up = containers.clone().filter(|scope| !scope.is_discovery);
        let own_work = own.iter().copied().chain(set_up);
        self.builder.test_classes.narrow(graph, &mut trace.inputs, &family, own_work);
        let state_facts = self.state_facts.of(
            graph,
            own.iter().map(|scope| &scope.state_uses).chain([&inherited_reads]),
            containers.filter(|scope| !scope.is_discovery).map(|scope| &scope.state_uses),
            own[0].class,
        );
        trace.inputs.extend(state_facts.into_iter().map(|fact| (fact, 0)));
        if self.preload.was_too_early {
            trace.inputs.push((Remark::LoadedTooEarly.input().into(), 0));
        }
        Some(trace)
    }

    /// The seconds for which Spring contexts were starting in these scopes, and in those around them.
    pub fn context_seconds(&self, scopes: &[ScopeId]) -> [f64; 2] {
        let own: BTreeSet<usize> = scopes.iter().map(|scope| scope.0).collect();
        let around = own.iter().flat_map(|&scope| &self.scopes[scope].ancestors).copied().collect();
        [own, around].map(|scopes| {
            scopes.iter().map(|&scope| f64::from(self.scopes[scope].context_millis) / 1000.0).sum()
        })
    }

    /// Says that this scope loaded contexts ahead of the tests that use them.
    pub fn note_preload(&mut self, scope: ScopeId) {
        let scope = &self.scopes[scope.0];
        let contexts =
            scope.seen.iter().filter(|&id| matches!(self.builder.graph[id].key, Key::SpringContext(_)));
        let reads = scope.state_uses.iter().filter(|(_, ways)| ways.is_read()).map(|(&state, _)| state);
        self.preload.add(contexts, reads);
    }

    fn pairs_of(&self, scopes: &[&Scope]) -> Vec<([Arc<Input>; 2], u32)> {
        let mut totals = FxHashMap::<[NodeId; 2], u32>::default();
        for &(pair, count) in scopes.iter().flat_map(|scope| &scope.pairs) {
            let total = totals.entry(pair).or_default();
            *total = total.saturating_add(count);
        }
        let input = |id: NodeId| match &self.builder.graph[id].key {
            Key::Input(input) => Some(Arc::clone(input)),
            _ => None,
        };
        totals
            .into_iter()
            .filter_map(|([first, second], count)| Some(([input(first)?, input(second)?], count)))
            .collect()
    }

    /// What the user should be told, once each.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// The files and folders that the JVM wrote, made or removed, once each.
    pub fn take_written(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.written)
    }

    /// There is no answer if the message names something that the agent never described.
    fn apply(&mut self, message: Message, owners: &[usize]) -> Option<()> {
        let node = |observation: ObservationId| self.observations.get(&observation).copied();
        let graph = &mut self.builder.graph;
        match message {
            Message::Describe(id, observation) => {
                if observation.kind == Kind::Uninstrumented {
                    self.shared_scopes.extend(owners.iter().map(|&owner| (graph.now, owner)));
                    self.notices.push(format!(
                        "{} cannot be instrumented ({}), so all of it counts for every later test of this JVM",
                        observation.name.replace('/', "."),
                        observation.detail
                    ));
                }
                if observation.kind == Kind::ContextStart {
                    for &owner in owners {
                        self.scopes[owner].context_millis += observation.context_start().millis;
                    }
                }
                if observation.kind == Kind::WrittenFile {
                    self.written.push(PathBuf::from(&observation.name));
                }
                let node = self.builder.of(id, &observation);
                if observation.kind == Kind::Scopes {
                    for &owner in owners {
                        self.builder.graph.add_write(node, Author::Scope(owner), false);
                    }
                }
                self.observations.insert(id, node);
            }
            Message::Hit(observation, count) => self.hit(node(observation)?, count, owners),
            Message::Pair([first, second], count) => {
                let pair = graph[node(first)?].counts_for.zip(graph[node(second)?].counts_for);
                for &owner in owners {
                    self.scopes[owner].pairs.extend(pair.map(|pair| (pair.into(), count)));
                }
            }
            Message::Context { id, parent, region } => {
                let region = graph.node(Key::Region(node(region)?));
                self.contexts.insert(id, (parent, region));
            }
            Message::Mark { context, observation } => self.mark(context, node(observation)?),
            Message::MarkWriters { context, state } => {
                if let Some(&writers) = self.part_writers.get(&node(state)?) {
                    self.mark(context, writers);
                }
            }
            Message::Nested { context, region } => {
                let region = graph.node(Key::Region(node(region)?));
                self.mark(context, region);
            }
            Message::Used(state, ways) => self.used(node(state)?, ways, owners),
            Message::Wrote { .. } if self.builder.untracked.state => {}
            Message::Wrote { state, replaces, initialiser: Some(initialiser) } => {
                graph.add_write(node(state)?, Author::Node(node(initialiser)?), replaces);
            }
            Message::Wrote { state, replaces, initialiser: None } => {
                for (index, &owner) in owners.iter().enumerate() {
                    graph.add_write(node(state)?, Author::Scope(owner), replaces && index == 0);
                }
            }
            Message::Remembered { package, observation } => {
                let observation = node(observation)?;
                let (named, _) = self.builder.package(package);
                self.builder.graph.link(named, observation);
            }
            Message::Defines { jar, package } => self.builder.jar_defines(node(jar)?, package),
            Message::Mentions { jar, package } => self.builder.jar_mentions(node(jar)?, package),
            Message::Implies(cause, effect) => drop(graph.link(node(cause)?, node(effect)?)),
            Message::ForAllLaterTests(observation) => {
                let always = graph.node(Key::Always);
                graph.link(always, node(observation)?);
            }
            Message::Broken(reason) => {
                self.is_broken = true;
                self.notices.push(format!("{reason}, so these tests run unrecorded and stay at risk"));
            }
        }
        Some(())
    }

    fn used(&mut self, state: NodeId, ways: StateUse, owners: &[usize]) {
        let graph = &mut self.builder.graph;
        let earlier = self.part_writers.get(&state).copied();
        if ways.is_write() {
            self.preload.note_write(state);
        }
        for &owner in owners {
            let wrote_last = self.last_writers.get(&state) == Some(&owner);
            let so_far = self.scopes[owner].state_uses.entry(state).or_default();
            *so_far = so_far.then(ways, wrote_last);
            if let Some(earlier) = earlier.filter(|_| so_far.is_read()) {
                self.scopes[owner].see(graph, earlier);
            }
            if ways.is_write() {
                self.last_writers.insert(state, owner);
            }
        }
        if ways.writes_a_part() && !self.builder.untracked.state {
            let writers = graph.node(Key::PartWriters(state, graph.now));
            graph.define(writers, earlier);
            owners.iter().for_each(|&owner| graph.add_write(writers, Author::Scope(owner), false));
            self.part_writers.insert(state, writers);
        }
    }

    fn mark(&mut self, mut context: u32, id: NodeId) {
        let graph = &mut self.builder.graph;
        while let Some(&(parent, region)) = self.contexts.get(&context).filter(|c| c.0 < context) {
            if let (true, Role::Constructor(class)) = (graph.link(region, id), graph[id].role) {
                graph.add_write(class, Author::Node(region), false);
            }
            context = parent;
        }
    }

    fn hit(&mut self, id: NodeId, count: u32, owners: &[usize]) {
        self.preload.note_hit(id);
        let graph = &mut self.builder.graph;
        for &owner in owners {
            let scope = &mut self.scopes[owner];
            scope.see(graph, id);
            if let (Some(counts), Some(input)) = (&mut scope.counts, graph[id].counts_for) {
                counts.push((input, count));
            }
            if let (Role::Constructor(class), false) = (graph[id].role, self.builder.untracked.state) {
                graph.add_write(class, Author::Scope(owner), false);
            }
        }
    }
}
