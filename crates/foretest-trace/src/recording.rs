//! Turns what the agent sees in one JVM into the dependencies of each test.
//!
//! Everything seen belongs to a *scope* (the JVM, a discovery, a container or a test) and to the
//! *regions* that were open: initialisers, and methods that fill shared state. A test depends on its
//! own scope, on those around it, and on the regions of the state that any of them read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foretest_bytecode::ClassIndex;
use foretest_core::{Input, Result, Trace};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use crate::graph::{Author, Key, NodeId, Role, Time};
use crate::graph_builder::GraphBuilder;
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
    /// The `Touched` nodes of its class and of that class's supertypes.
    pub(crate) lineage: Vec<NodeId>,
    pub(crate) opened: Time,
    pub(crate) closed: Option<Time>,
    pub(crate) is_discovery: bool,
    pub(crate) seen: RoaringBitmap,
    /// The state that it gave another value, once for each drain that found it so.
    pub(crate) assigned: Vec<NodeId>,
    /// Entries into methods, by `Input` node. Only tests have them.
    pub(crate) counts: Option<Vec<(NodeId, u32)>>,
    /// The same for pairs of consecutive entries.
    pub(crate) pairs: Vec<([NodeId; 2], u32)>,
}

/// What one JVM has been seen to do.
pub struct Recording {
    builder: GraphBuilder,
    observations: FxHashMap<ObservationId, NodeId>,
    /// For each of the agent's contexts but the outermost, its parent and its innermost region.
    contexts: FxHashMap<u32, (u32, NodeId)>,
    scopes: Vec<Scope>,
    open: Vec<usize>,
    /// From when on every test inherits from a scope, because it loaded an uninstrumented class.
    shared_scopes: Vec<(Time, usize)>,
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
            has_heard_agent: false,
            is_broken: false,
            notices,
            written: Vec::new(),
        }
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
        if let Some(class) = class.map(|class| class.replace('.', "/")) {
            scope.seen.extend(self.builder.test_class(&class));
            scope.lineage = self.builder.lineage(&class);
        }
        self.open.push(self.scopes.len());
        self.scopes.push(scope);
        ScopeId(self.scopes.len() - 1)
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
        let outer = self.ancestors(scopes);
        let around = || outer.iter().map(|&index| &self.scopes[index]);
        let family: Vec<_> = around().chain(own.iter().copied()).flat_map(|s| s.lineage.clone()).collect();

        let graph = &self.builder.graph;
        let mut walk = Walk::new(graph, &self.scopes);
        outer.iter().copied().chain(scopes.iter().map(|scope| scope.0)).for_each(|index| walk.exempt(index));
        // A node is followed once, so the scopes that saw the most of the graph have to go first.
        let last = around().filter_map(|scope| scope.closed).fold(end, Time::max);
        around().for_each(|scope| walk.add_outer(scope, &family));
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
        let mut trace = Trace { pairs: self.pairs_of(&own), ..walk.finish(&counts) };
        trace.inputs.extend(self.pollution(&own, &outer).map(|input| (Arc::new(input), 0)));
        Some(trace)
    }

    /// A class's set-up and tear-down are one scope, so only the count shows that a tear-down has gone.
    fn pollution(&self, own: &[&Scope], outer: &[usize]) -> impl Iterator<Item = Input> {
        let mut times: BTreeMap<NodeId, u8> =
            own.iter().flat_map(|scope| &scope.assigned).map(|&state| (state, 1)).collect();
        let containers = outer.iter().filter(|&&scope| scope != JVM && !self.scopes[scope].is_discovery);
        for &state in containers.flat_map(|&scope| &self.scopes[scope].assigned) {
            let count = times.entry(state).or_default();
            *count = count.saturating_add(1);
        }
        let graph = &self.builder.graph;
        let is_static = |id: &NodeId| matches!((&graph[*id].key, graph[*id].role), (Key::Field(class, _), Role::Plain) if !class.is_empty());
        let scopes = outer.iter().map(|&scope| &self.scopes[scope]).filter(|scope| scope.counts.is_none());
        let seen =
            scopes.filter(|scope| !scope.is_discovery).chain(own.iter().copied()).flat_map(|s| &s.seen);
        let named = seen.flat_map(|id| graph[id].edges.iter().map(|edge| edge.0).chain([id]));
        let read: BTreeMap<NodeId, u8> = named.filter(is_static).map(|state| (state, 0)).collect();
        read.into_iter().chain(times).filter_map(|(state, times)| match &self.builder.graph[state].key {
            Key::Field(class, field) => {
                Some(Input::LeftBehind { class: class.clone(), field: field.clone(), times })
            }
            _ => None,
        })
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

    fn ancestors(&self, scopes: &[ScopeId]) -> Vec<usize> {
        let mut found = vec![JVM];
        let mut waiting: Vec<_> = scopes.iter().flat_map(|s| self.scopes[s.0].parents.clone()).collect();
        while let Some(scope) = waiting.pop() {
            if !found.contains(&scope) {
                found.push(scope);
                waiting.extend(&self.scopes[scope].parents);
            }
        }
        found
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
                if observation.kind == Kind::WrittenFile {
                    self.written.push(PathBuf::from(&observation.name));
                }
                let node = self.builder.of(&observation);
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
            Message::Nested { context, region } => {
                let region = graph.node(Key::Region(node(region)?));
                self.mark(context, region);
            }
            Message::Writer { method, field, consults } => {
                self.builder.writer(node(method)?, node(field)?, consults);
            }
            Message::Wrote { .. } if self.builder.untracked.state => {}
            Message::Wrote { state, replaces, initialiser: Some(initialiser) } => {
                graph.add_write(node(state)?, Author::Node(node(initialiser)?), replaces);
            }
            Message::Wrote { state, replaces, initialiser: None } => {
                for (index, &owner) in owners.iter().enumerate() {
                    graph.add_write(node(state)?, Author::Scope(owner), replaces && index == 0);
                    self.scopes[owner].assigned.extend(node(state));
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
                self.notices.push(format!("{reason}, so these tests run unrecorded and stay pending"));
            }
        }
        Some(())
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
        let graph = &mut self.builder.graph;
        for &owner in owners {
            let scope = &mut self.scopes[owner];
            scope.seen.insert(id);
            if let (Some(counts), Some(input)) = (&mut scope.counts, graph[id].counts_for) {
                counts.push((input, count));
            }
            if let (Role::Constructor(class), false) = (graph[id].role, self.builder.untracked.state) {
                graph.add_write(class, Author::Scope(owner), false);
            }
        }
    }
}
