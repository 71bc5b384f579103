//! What implies what, in one JVM. A test depends on every input that its scopes lead to.

use std::sync::Arc;

use foretest_core::Input;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::wire::Package;

pub(crate) type NodeId = u32;

/// The number of drains so far. An edge counts only for tests that ended after it was made.
pub(crate) type Time = u32;

/// What a node stands for. Classes have their raw names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// What every test depends on.
    Always,
    /// What is not tracked, for the sake of an audit. Nothing follows from it.
    Hidden,
    Input(Arc<Input>),
    /// A raw method was entered.
    Method(String, String),
    Loaded(String),
    /// The class was looked up by its name.
    Wanted(String),
    /// Code named the class, or ran in it.
    Touched(String),
    /// The class may have had to be initialised.
    Initialised(String),
    Reflected(String),
    /// Reflection that only saw the part of the class which this `Input` node stands for.
    PartlyReflected(NodeId),
    /// An object of the class was made.
    Constructed(String),
    /// The name of some shared state: mostly a class, and a field.
    State(String, String),
    /// The tests that had by then changed some part of what this `State` node stands for.
    PartWriters(NodeId, Time),
    /// Work that left some state behind, by the agent's number for it.
    Author(u32),
    /// What a file holds that a test wrote.
    WrittenFile(String),
    /// A file in a build's or the temporary folder, which this JVM did not write.
    Leftover(String),
    /// All that was seen beneath another node, in any test.
    Region(NodeId),
    /// Code named the package, or the jar, and so may use what its library has remembered.
    NamedPackage(Package),
    NamedJar(String),
    /// The package's, or the jar's, classes may have run.
    UsedPackage(Package),
    UsedJar(String),
    Bundle(String),
    SpringContext(String),
    Unseen(String),
}

/// Who left some state behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    Scope(usize),
    Node(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Write {
    pub(crate) time: Time,
    pub(crate) author: Author,
    /// Whether nothing is left of earlier writes.
    pub(crate) replaces: bool,
}

/// What a walk must know about a node, beyond its edges.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Role {
    #[default]
    Plain,
    Input,
    Unseen,
    /// It leads to this `Constructed` node.
    Constructor(NodeId),
    /// It needs an object, which a constructor that leads to this `Constructed` node made.
    InstanceMethod(NodeId),
    /// A JUnit 3 `suite()` method.
    Suite,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) key: Key,
    pub(crate) role: Role,
    /// Oldest first.
    pub(crate) edges: Vec<(NodeId, Time)>,
    /// Oldest first. For a `Constructed` node, who made such objects.
    pub(crate) writes: Vec<Write>,
    /// For a method, the `Input` node that its calls count for.
    pub(crate) counts_for: Option<NodeId>,
    /// The `Touched` node of the test class whose discovery this is part of.
    pub(crate) test_class: Option<NodeId>,
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) now: Time,
    ids: FxHashMap<Key, NodeId>,
    edges: FxHashSet<(NodeId, NodeId)>,
}

impl Graph {
    /// The node for `key`, and whether it is new.
    pub(crate) fn intern(&mut self, key: Key) -> (NodeId, bool) {
        if let Some(id) = self.find(&key) {
            return (id, false);
        }
        let id = self.nodes.len() as NodeId;
        let role = match key {
            Key::Input(_) => Role::Input,
            Key::Unseen(_) => Role::Unseen,
            _ => Role::Plain,
        };
        self.ids.insert(key.clone(), id);
        let (edges, writes) = Default::default();
        self.nodes.push(Node { key, role, edges, writes, counts_for: None, test_class: None });
        (id, true)
    }

    pub(crate) fn node(&mut self, key: Key) -> NodeId {
        self.intern(key).0
    }

    pub(crate) fn input(&mut self, input: Input) -> NodeId {
        self.node(Key::Input(input.into()))
    }

    pub(crate) fn find(&self, key: &Key) -> Option<NodeId> {
        self.ids.get(key).copied()
    }

    /// Says that from now on, `from` implies `to`. Returns whether that is news.
    pub(crate) fn link(&mut self, from: NodeId, to: NodeId) -> bool {
        let (is_new, now) = (self.edges.insert((from, to)), self.now);
        if is_new {
            self[from].edges.push((to, now));
        }
        is_new
    }

    /// Gives a new node the edges that follow from its code alone, and so have always held.
    pub(crate) fn define(&mut self, from: NodeId, targets: impl IntoIterator<Item = NodeId>) {
        self[from].edges.splice(0..0, targets.into_iter().map(|to| (to, 0)));
    }

    pub(crate) fn add_write(&mut self, state: NodeId, author: Author, replaces: bool) {
        let time = self.now;
        let writes = &mut self[state].writes;
        if replaces || writes.last().is_none_or(|last| last.author != author) {
            writes.push(Write { time, author, replaces });
        }
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl std::ops::IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}
