//! Checks that a context which was loaded ahead of need is the one that its tests would have got.
//!
//! It is not if, before a test first asks for it, some set-up changes state that the loading has read.

use rustc_hash::FxHashSet;

use crate::graph::NodeId;

#[derive(Default)]
pub(crate) struct Preload {
    /// The contexts that no test has asked for yet, each with the state that its loading read.
    waiting: Vec<(NodeId, FxHashSet<NodeId>)>,
    written: FxHashSet<NodeId>,
    /// The order within a drain is not known, so its writes count as coming first.
    asked_in_drain: Vec<NodeId>,
    pub(crate) was_too_early: bool,
}

impl Preload {
    pub(crate) fn add(&mut self, contexts: impl Iterator<Item = NodeId>, read: impl Iterator<Item = NodeId>) {
        let read: FxHashSet<NodeId> = read.collect();
        self.waiting.extend(contexts.map(|context| (context, read.clone())));
        self.written.clear();
    }

    pub(crate) fn note_write(&mut self, state: NodeId) {
        if !self.waiting.is_empty() {
            self.written.insert(state);
        }
    }

    pub(crate) fn note_hit(&mut self, id: NodeId) {
        if self.waiting.iter().any(|(context, _)| *context == id) {
            self.asked_in_drain.push(id);
        }
    }

    pub(crate) fn end_drain(&mut self) {
        let asked = std::mem::take(&mut self.asked_in_drain);
        for (_, read) in self.waiting.extract_if(.., |(context, _)| asked.contains(context)) {
            self.was_too_early |= !read.is_disjoint(&self.written);
        }
    }
}
