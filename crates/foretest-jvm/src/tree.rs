//! The containers and cases of one request, and how their events become outcomes. No I/O.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use foretest_core::event::Failure;
use foretest_core::{Error, Result};

use crate::output::Output;
use crate::protocol::{DISCOVERY, ROOT};

/// How one case of a test ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    Passed,
    Failed(Box<Failure>),
    Disabled(String),
    AssumptionFailed(String),
}

/// An outcome. A later one with the same id and slot replaces it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Case {
    pub(crate) id: String,
    /// Its place among the test's nodes. Unlike a case's name, that is the same in every JVM.
    pub(crate) slot: usize,
    pub(crate) invocation: String,
    pub(crate) ending: Ending,
    pub(crate) seconds: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Node {
    pub(crate) parent: usize,
    pub(crate) is_case: bool,
    pub(crate) class: String,
    /// The test that it is, or is a part of; empty for a container of tests.
    pub(crate) id: String,
    pub(crate) invocation: String,
    /// When it, or something in it, last started or ended.
    pub(crate) active_at: Duration,
    slot: usize,
    children: Vec<usize>,
    started_nanos: Option<i64>,
    seconds: f64,
    /// What it threw, until that is settled.
    thrown: Option<Ending>,
    /// Whether it has an outcome, and if so which kind.
    reported: Option<Reported>,
    output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reported {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug)]
pub(crate) struct Tree {
    /// Indexed by foretest's own numbers. The first three are the JVM, the discovery and the root.
    pub(crate) nodes: Vec<Node>,
    /// The nodes of each wanted test.
    pub(crate) tests: HashMap<String, Vec<usize>>,
    pub(crate) open: BTreeSet<usize>,
    /// Outcomes that the caller has not taken yet.
    pub(crate) cases: Vec<Case>,
    /// Whether every test was asked for, so that a failure under an unknown id still counts.
    pub(crate) whole: bool,
}

impl Tree {
    pub(crate) fn new(root: &str, wanted: &[String], whole: bool) -> Self {
        let node = || Node { class: root.to_owned(), ..Node::default() };
        let tests = wanted.iter().map(|id| (id.clone(), Vec::new())).collect();
        Self { nodes: vec![node(), node(), node()], tests, open: BTreeSet::new(), cases: Vec::new(), whole }
    }

    pub(crate) fn declare(&mut self, parent: usize, is_case: bool, names: [String; 3]) -> usize {
        let [class, id, invocation] = names;
        let number = self.nodes.len();
        let slot = self.tests.get_mut(&id).map_or(0, |nodes| {
            nodes.push(number);
            nodes.len() - 1
        });
        self.nodes[parent].children.push(number);
        self.nodes.push(Node { parent, is_case, class, id, invocation, slot, ..Node::default() });
        number
    }

    /// Returns whether the node was not started before.
    pub(crate) fn start(&mut self, node: usize, nanos: i64, now: Duration) -> bool {
        let is_first = self.nodes[node].started_nanos.is_none();
        if is_first {
            self.nodes[node].started_nanos = Some(nanos);
            self.open.insert(node);
            self.touch(node, now);
        }
        is_first
    }

    /// Returns the id of the test that printed, or else its class.
    pub(crate) fn print(&mut self, node: usize, bytes: &[u8]) -> &str {
        let printers = if self.open.contains(&node) { vec![node] } else { self.innermost() };
        for &printer in &printers {
            self.nodes[printer].output.push(bytes);
        }
        let printer = &self.nodes[if let [only] = printers[..] { only } else { ROOT }];
        if printer.id.is_empty() { &printer.class } else { &printer.id }
    }

    /// A failure beats an assumption. A second failure, as from a tear-down, joins the first.
    pub(crate) fn throw(&mut self, node: usize, ending: Ending) {
        match (&mut self.nodes[node].thrown, ending) {
            (Some(Ending::Failed(first)), Ending::Failed(next)) if first.stack_trace.len() < 1 << 18 => {
                first.stack_trace.push_str(&format!("\nAlso: {}", next.stack_trace));
            }
            (Some(Ending::Failed(_)), _) => {}
            (thrown, ending) => *thrown = Some(ending),
        }
    }

    pub(crate) fn skip(&mut self, node: usize, reason: String) {
        self.throw(node, Ending::Disabled(reason));
        self.settle(node);
    }

    /// Returns whether the node was open.
    pub(crate) fn end(&mut self, node: usize, nanos: i64, now: Duration) -> bool {
        if !self.open.remove(&node) {
            return false;
        }
        let ended = &mut self.nodes[node];
        ended.seconds = nanos.saturating_sub(ended.started_nanos.unwrap_or(nanos)).max(0) as f64 / 1e9;
        self.touch(node, now);
        if self.nodes[node].thrown.is_some() {
            self.settle(node);
        } else if self.nodes[node].is_case && self.nodes[node].reported.is_none() {
            self.report(node, Ending::Passed);
        }
        if self.nodes[node].is_case {
            self.nodes[node].output = Output::default();
        }
        true
    }

    /// Settles what was thrown outside a start and an end, as JUnit 4 does for a class.
    pub(crate) fn settle_all(&mut self) {
        (DISCOVERY..self.nodes.len()).rev().for_each(|node| self.settle(node));
    }

    /// Fails an open node that will never end.
    pub(crate) fn cut_short(&mut self, node: usize, failure: Box<Failure>, now: Duration) {
        if let Some(Ending::Failed(earlier)) = self.nodes[node].thrown.replace(Ending::Failed(failure)) {
            self.throw(node, Ending::Failed(earlier));
        }
        self.nodes[node].seconds = now.saturating_sub(self.nodes[node].active_at).as_secs_f64();
        // A test that nobody asked for can still take the JVM down, and someone has to answer for that.
        self.whole = true;
        self.settle(node);
    }

    /// The open nodes with nothing open inside them.
    pub(crate) fn innermost(&self) -> Vec<usize> {
        let outer: BTreeSet<usize> = self.open.iter().flat_map(|&node| self.ancestors(node)).collect();
        self.open.difference(&outer).copied().collect()
    }

    /// From the parent outwards.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let parent = |&node: &usize| Some(self.nodes[node].parent).filter(|&parent| parent != 0);
        std::iter::successors(parent(&node), parent)
    }

    pub(crate) fn has_started(&self, id: &str) -> bool {
        self.tests[id].iter().any(|&node| self.nodes[node].started_nanos.is_some())
    }

    /// Whether the test started, or has an outcome all the same.
    pub(crate) fn was_reached(&self, id: &str) -> bool {
        self.has_started(id) || self.tests[id].iter().any(|&node| self.nodes[node].reported.is_some())
    }

    /// Whether the test has nodes, and all of them are over.
    pub(crate) fn has_ended(&self, id: &str) -> bool {
        let is_over = |&number: &usize| {
            let node = &self.nodes[number];
            !self.open.contains(&number) && (node.started_nanos.is_some() || node.reported.is_some())
        };
        !self.tests[id].is_empty() && self.tests[id].iter().all(is_over)
    }

    /// The time of the test's outermost nodes.
    pub(crate) fn seconds_of(&self, id: &str) -> f64 {
        let nodes = self.tests[id].iter().map(|&node| &self.nodes[node]);
        nodes.filter(|node| self.nodes[node.parent].id != id).map(|node| node.seconds).sum()
    }

    /// The time of each container without its parts, added up from the outermost to it.
    pub(crate) fn set_up_seconds(&self) -> Vec<f64> {
        let mut spent: Vec<f64> = self.nodes.iter().map(|node| node.seconds).collect();
        let mut inside = vec![0.0; self.nodes.len()];
        for (number, node) in self.nodes.iter().enumerate().skip(ROOT).rev() {
            spent[number] = spent[number].max(inside[number]);
            inside[node.parent] += spent[number];
        }
        let mut total = vec![0.0; self.nodes.len()];
        for (number, node) in self.nodes.iter().enumerate().skip(ROOT) {
            total[number] =
                total[node.parent] + if node.id.is_empty() { spent[number] - inside[number] } else { 0.0 };
        }
        total
    }

    fn touch(&mut self, mut node: usize, now: Duration) {
        loop {
            self.nodes[node].active_at = now;
            if node == 0 {
                return;
            }
            node = self.nodes[node].parent;
        }
    }

    /// Turns what a node threw into outcomes: its own, or those of the tests that it contains.
    fn settle(&mut self, node: usize) {
        let Some(mut ending) = self.nodes[node].thrown.take() else { return };
        if let Ending::Failed(failure) = &mut ending {
            failure.output.insert_str(0, &self.nodes[node].output.text());
        }
        let settled = &self.nodes[node];
        if self.tests.contains_key(&settled.id) {
            return self.report(node, ending);
        }
        let is_unrequested = settled.is_case && settled.started_nanos.is_some() && !self.whole;
        if is_unrequested {
            return;
        }
        if !matches!(ending, Ending::Failed(_)) {
            for test in self.tests_in(node) {
                if self.nodes[test].reported.is_none() && self.nodes[test].started_nanos.is_none() {
                    self.report(test, ending.clone());
                }
            }
            return;
        }
        let mut containers =
            std::iter::once(node).chain(self.ancestors(node)).chain([ROOT]).collect::<Vec<_>>();
        containers.dedup();
        for container in containers {
            if self.blame(container, &ending) {
                return;
            }
        }
    }

    /// Fails the tests in a container, and says whether there were any. Skipped ones are spared
    /// unless the failure would be lost otherwise.
    fn blame(&mut self, container: usize, ending: &Ending) -> bool {
        if container == ROOT {
            let mut unseen: Vec<String> =
                self.tests.iter().filter(|(_, nodes)| nodes.is_empty()).map(|(id, _)| id.clone()).collect();
            unseen.sort();
            for id in unseen {
                self.declare(ROOT, true, [self.nodes[ROOT].class.clone(), id, String::new()]);
            }
        }
        let tests = self.tests_in(container);
        let all_skipped = tests.iter().all(|&test| self.nodes[test].reported == Some(Reported::Skipped));
        for &test in &tests {
            if all_skipped || matches!(self.nodes[test].reported, None | Some(Reported::Passed)) {
                self.report(test, ending.clone());
            }
        }
        !tests.is_empty()
    }

    /// The nodes that stand for wanted tests: their cases, or the test itself while it has none.
    fn tests_in(&self, container: usize) -> Vec<usize> {
        let (mut found, mut unvisited) = (Vec::new(), vec![container]);
        while let Some(number) = unvisited.pop() {
            let node = &self.nodes[number];
            if (node.is_case || node.children.is_empty()) && self.tests.contains_key(&node.id) {
                found.push(number);
            }
            unvisited.extend(node.children.iter().rev());
        }
        found
    }

    fn report(&mut self, node: usize, ending: Ending) {
        let node = &mut self.nodes[node];
        if node.reported == Some(Reported::Failed) && !matches!(ending, Ending::Failed(_)) {
            return;
        }
        node.reported = Some(match ending {
            Ending::Passed => Reported::Passed,
            Ending::Failed(_) => Reported::Failed,
            Ending::Disabled(_) | Ending::AssumptionFailed(_) => Reported::Skipped,
        });
        if self.tests.contains_key(&node.id) {
            let (id, invocation) = (node.id.clone(), node.invocation.clone());
            self.cases.push(Case { id, slot: node.slot, invocation, ending, seconds: node.seconds });
        }
    }
}

/// Translates the JVM's numbers for nodes, which go on from one request to the next.
#[derive(Debug, Default)]
pub(crate) struct Numbering(HashMap<usize, usize>);

impl Numbering {
    pub(crate) fn add(&mut self, theirs: usize, ours: usize) {
        self.0.insert(theirs, ours);
    }

    pub(crate) fn theirs(&self, ours: usize) -> usize {
        self.0.iter().find(|(_, known)| **known == ours).map_or(ours, |(&theirs, _)| theirs)
    }

    pub(crate) fn get(&self, theirs: usize) -> Result<usize> {
        let ours =
            if matches!(theirs, DISCOVERY | ROOT) { Some(theirs) } else { self.0.get(&theirs).copied() };
        ours.ok_or_else(|| Error::tool("the test JVM reported on a test that it never announced"))
    }
}

#[cfg(test)]
mod tests;
