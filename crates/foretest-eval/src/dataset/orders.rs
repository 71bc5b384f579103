//! The strategies and baselines, each built from a [`PreRunFeatures`] and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use foretest_bn::{
    Candidate, ClassMetrics, ClassNetwork, Forecast, Parameters, Ranker, RiskModel, Standing, TestCoverage,
};
use rand::seq::SliceRandom;

use super::pre_run_features::PreRunFeatures;
use super::seeded::random_for;

/// An order that can be scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strategy {
    /// The build's own order.
    Build,
    /// A shuffle, the same on every run.
    Random,
    /// The test classes that touch a changed class, in the build's order, and then the rest.
    ClassSelection,
    /// The tests that call a changed method, the fastest first, and then the rest.
    MethodSelection,
    /// The product's `history`.
    History,
    /// The product's `sbrm`.
    Sbrm,
    /// `sbrm` over pairs of consecutive calls.
    SbrmPairs,
    /// The product's `bn`, on metrics worked out from the traces.
    Bn,
    /// `bn` with a node for each test method, where the paper has one for each test class.
    BnMethods,
    /// `risk` without its refinements.
    RiskPlain,
    /// The product's `risk`.
    Risk,
}

impl Strategy {
    /// The orders that a strategy is shown beside.
    pub const BASELINES: [Self; 4] = [Self::Build, Self::Random, Self::ClassSelection, Self::MethodSelection];
    /// The strategies that `run` has.
    pub const PRODUCT: [Self; 4] = [Self::History, Self::Sbrm, Self::Bn, Self::Risk];
    /// Variations on those.
    pub const VARIANTS: [Self; 3] = [Self::SbrmPairs, Self::BnMethods, Self::RiskPlain];

    /// Its name on the command line and in the output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Build => "build-order",
            Self::Random => "random",
            Self::ClassSelection => "class-selection",
            Self::MethodSelection => "method-selection",
            Self::History => "history",
            Self::Sbrm => "sbrm",
            Self::SbrmPairs => "sbrm-pairs",
            Self::Bn => "bn",
            Self::BnMethods => "bn-methods",
            Self::RiskPlain => "risk-plain",
            Self::Risk => "risk",
        }
    }

    pub(super) fn order(self, features: &PreRunFeatures, forecast: &Forecast) -> Order {
        let evidence = &features.evidence;
        let ranked = |ranker| Order::ranked(ranker, features.known_failures());
        let mut tests: Vec<usize> = (0..evidence.tests.len()).collect();
        match self {
            Self::Risk => return ranked(features.risk_network().following(forecast)),
            Self::RiskPlain => {
                return ranked(Ranker::risk_against(evidence, &features.background, &RiskModel::PLAIN));
            }
            Self::Bn => {
                return ranked(Ranker::fixed(evidence, bn_priorities(features, |_, test| &test.class)));
            }
            Self::BnMethods => {
                return ranked(Ranker::fixed(evidence, bn_priorities(features, |index, _| index)));
            }
            Self::Sbrm => return ranked(Ranker::sbrm(evidence)),
            Self::SbrmPairs => return ranked(Ranker::sbrm(&features.evidence_of_pairs())),
            Self::History => return ranked(Ranker::history(evidence)),
            Self::Build => {}
            Self::Random => tests.shuffle(&mut random_for(features.name)),
            Self::ClassSelection => {
                let selected = test_classes_that_touch_a_change(features);
                tests.sort_by_key(|&test| !selected.contains(evidence.tests[test].class.as_str()));
            }
            Self::MethodSelection => {
                let selected = tests_that_call_a_change(features);
                let seconds = |test: usize| evidence.tests[test].seconds;
                tests.sort_by(|&a, &b| selected[b].cmp(&selected[a]).then(seconds(a).total_cmp(&seconds(b))));
            }
        }
        Order { ranker: None, rest: tests.into_iter() }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// An order under way. It owns its data, so it can hold no reference to the outcomes.
pub(super) struct Order {
    ranker: Option<Ranker>,
    /// The tests that follow the ranker's, and whose results it is not told.
    rest: std::vec::IntoIter<usize>,
}

impl Order {
    /// As in a run, known failures come last.
    pub(super) fn ranked(mut ranker: Ranker, known: Vec<usize>) -> Self {
        for &test in &known {
            ranker.place(test);
        }
        Self { ranker: Some(ranker), rest: known.into_iter() }
    }

    pub(super) fn next(&mut self) -> Option<usize> {
        let ranked = self.ranker.as_mut().and_then(Ranker::next);
        if ranked.is_none() {
            self.ranker = None;
        }
        ranked.or_else(|| self.rest.next())
    }

    pub(super) fn observe(&mut self, test: usize, failed: bool) {
        if let Some(ranker) = &mut self.ranker {
            ranker.observe(test, failed);
        }
    }

    pub(super) fn while_all_pass(mut self) -> Vec<usize> {
        let mut order = Vec::new();
        while let Some(test) = self.next() {
            self.observe(test, false);
            order.push(test);
        }
        order
    }
}

fn tests_that_call_a_change(features: &PreRunFeatures) -> Vec<bool> {
    let PreRunFeatures { suite, evidence, .. } = features;
    let mut changed = vec![false; suite.methods.len()];
    features.changed.iter().for_each(|&method| changed[method as usize] = true);
    let selected = |test: &Candidate| {
        test.standing == Standing::Urgent || test.calls.iter().any(|&(method, _)| changed[method as usize])
    };
    evidence.tests.iter().map(selected).collect()
}

fn test_classes_that_touch_a_change<'a>(features: &'a PreRunFeatures) -> BTreeSet<&'a str> {
    let PreRunFeatures { suite, evidence, .. } = features;
    let mut changed = vec![false; suite.classes.len()];
    features.changed.iter().for_each(|&method| changed[suite.class_of(method)] = true);
    let touching = evidence.tests.iter().filter(|test| {
        test.standing == Standing::Urgent
            || test.calls.iter().any(|&(method, _)| changed[suite.class_of(method)])
    });
    touching.map(|test| test.class.as_str()).collect()
}

/// A data set has no lines or branches, so a method counts as changed, or as covered, in whole.
/// Tests with the same `node_of` share a node of the network.
fn bn_priorities<'a, Node: Ord>(
    features: &'a PreRunFeatures,
    node_of: fn(usize, &'a Candidate) -> Node,
) -> Vec<f64> {
    let PreRunFeatures { suite, evidence, .. } = features;
    let mut sizes = vec![0.0; suite.classes.len()];
    suite.methods.iter().for_each(|method| sizes[method.class as usize] += f64::from(method.instructions));
    let shares = |methods: &mut dyn Iterator<Item = u32>| {
        let mut shares: BTreeMap<usize, f64> = BTreeMap::new();
        for method in methods.map(|method| &suite.methods[method as usize]) {
            *shares.entry(method.class as usize).or_default() += f64::from(method.instructions);
        }
        shares
            .into_iter()
            .map(|(class, part)| (class, part / f64::max(sizes[class], 1.0)))
            .collect::<Vec<_>>()
    };

    let mut classes = coupling(features);
    for (class, share) in shares(&mut features.changed.iter().copied()) {
        classes[class].changed = share;
    }
    let nodes = || evidence.tests.iter().enumerate().map(|(index, test)| node_of(index, test));
    let mut covered: BTreeMap<Node, BTreeSet<u32>> = BTreeMap::new();
    for (node, test) in nodes().zip(&evidence.tests) {
        covered.entry(node).or_default().extend(test.calls.iter().map(|&(method, _)| method));
    }
    let coverage = |methods: &BTreeSet<u32>| TestCoverage {
        name: String::new(),
        coverage: shares(&mut methods.iter().copied()),
    };
    let network = ClassNetwork::new(Parameters::default(), classes, covered.values().map(coverage).collect())
        .expect("each share is a part of its class's size");
    let priorities: BTreeMap<Node, f64> = covered.into_keys().zip(network.priorities()).collect();
    nodes().map(|node| priorities[&node]).collect()
}

fn coupling(features: &PreRunFeatures) -> Vec<ClassMetrics> {
    let classes = &features.suite.classes;
    let mut coupled = vec![BTreeSet::new(); classes.len()];
    for (index, class) in classes.iter().enumerate() {
        for &other in &class.references {
            coupled[index].insert(other as usize);
            coupled[other as usize].insert(index);
        }
    }
    let metrics = classes.iter().zip(coupled).map(|(class, coupled)| ClassMetrics {
        name: class.name.clone(),
        changed: 0.0,
        cbo: coupled.len() as u32,
        fan_out: class.references.len() as u32,
    });
    metrics.collect()
}
