//! Puts the three measurements together as the Bayesian paper's network.

use std::collections::BTreeMap;
use std::path::Path;

use foretest_bn::{ClassMetrics, ClassNetwork, TestCoverage};
use foretest_core::{Error, Event, Fingerprint, Result};
use foretest_tools::ckjm::Coupling;

use super::change::Changes;
use super::program::{Program, Version};
use super::stored_measurement::StoredMeasurement;
use super::test_class::{ClassMeasurement, TestClass, test_classes};
use super::{coupling, previous};
use crate::inventory::Inventory;
use crate::run::Run;
use crate::{Emit, RunOptions, Selection};

const CLASSES_NAMED: usize = 3;

/// The network, and each test's place in it.
#[derive(Clone)]
pub(crate) struct ClassRanking {
    pub(crate) network: ClassNetwork,
    /// The test classes with no coverage that a run under `bn` would measure.
    unmeasured: Vec<String>,
    /// For each of the inventory's tests, its class's node.
    nodes: Vec<Option<usize>>,
}

impl ClassRanking {
    /// `previous` names the version that every test class is compared with.
    pub(super) fn measure(
        run: &Run<'_>,
        inventory: &Inventory,
        previous: Option<&Path>,
        emit: Emit<'_>,
    ) -> Result<Self> {
        let parameters = run.workspace.config.bn.parameters()?;
        let program = Program::of(&run.build.launches, run.hashes)?;
        let previous = previous.map(|folder| previous::load(run, folder, &program, emit)).transpose()?;
        run.clock.lap(if previous.is_some() { "previous version" } else { "rank" });
        let couplings = coupling::measure(run, &program, emit)?;
        run.clock.lap("ckjm");

        let (mut measured, mut unmeasured) = (Vec::new(), Vec::new());
        for class in test_classes(inventory) {
            match ClassMeasurement::load(run.store, &class.key)? {
                Some(record) => measured.push((class, record)),
                None => unmeasured.push(class),
            }
        }
        let past = Past::load(run, &program, previous.as_ref(), &measured)?;
        let covered = measured.iter().flat_map(|(_, record)| {
            record.coverage.keys().map(|class| (class.as_str(), past.version(record.passed_on)))
        });
        let all = couplings.keys().map(|class| (class.as_str(), past.version(past.usual)));
        let changes = Changes::prepare(run, &program, previous.as_ref(), covered.chain(all), emit)?;

        let mut layers = ClassLayers {
            couplings: &couplings,
            changes,
            past: &past,
            nodes: Vec::new(),
            known: BTreeMap::new(),
        };
        let tests = measured.iter().map(|(class, record)| layers.link(class, record)).collect();
        let network = ClassNetwork::new(parameters, layers.finish(), tests)?;
        run.clock.lap("javap");

        let mut nodes = vec![None; inventory.tests.len()];
        for (node, (class, _)) in measured.iter().enumerate() {
            class.tests.iter().for_each(|&test| nodes[test] = Some(node));
        }
        Ok(Self { network, nodes, unmeasured: measurable(inventory, &unmeasured, emit) })
    }

    /// The run that measures the test classes with no coverage, if there are any.
    pub(crate) fn run_to_measure(&self, selection: &Selection, emit: Emit<'_>) -> Result<Option<RunOptions>> {
        if self.unmeasured.is_empty() {
            return Ok(None);
        }
        emit(Event::step(format!(
            "Running the test classes that have no coverage yet ({})",
            self.unmeasured.len()
        )));
        if selection.previous.is_none() {
            emit(Event::notice(
                "For those this is the first version, so nothing counts as changed. --base names an earlier one.",
            ));
        }
        let tests =
            self.unmeasured.iter().map(|class| class.parse().map_err(Error::tool)).collect::<Result<_>>()?;
        let selection = Selection { all: true, tests, previous: None, ..selection.clone() };
        Ok(Some(RunOptions { selection, no_confirm: true, ..RunOptions::default() }))
    }

    /// The network, with a word on any test class that it still lacks.
    pub(crate) fn whole_network(self, emit: Emit<'_>) -> ClassNetwork {
        if !self.unmeasured.is_empty() {
            emit(Event::notice(format!("Left out for want of coverage: {}.", self.unmeasured.join(", "))));
        }
        self.network
    }

    /// Each test's priority: its class's, or 1 while that has no coverage.
    pub(crate) fn priorities(&self) -> Vec<f64> {
        let of_classes = self.network.priorities();
        self.nodes.iter().map(|node| node.map_or(1.0, |node| of_classes[node])).collect()
    }

    /// The classes that a test's class covers, each with the chance that it alone makes a test fail.
    pub(crate) fn contributions(&self, test: usize) -> Vec<(String, f64)> {
        let shares = self.nodes[test].map(|node| self.network.contributions(node)).unwrap_or_default();
        shares
            .into_iter()
            .map(|(class, chance)| (self.network.classes()[class].metrics.name.clone(), chance))
            .collect()
    }

    pub(crate) fn reasons(&self, test: usize) -> Vec<String> {
        let Some(node) = self.nodes[test] else {
            return vec!["its class has no JaCoCo coverage yet".to_owned()];
        };
        let coverage = &self.network.tests()[node].coverage;
        let links = coverage.iter().map(|&(class, share)| (&self.network.classes()[class].metrics, share));
        let mut changed: Vec<_> = links.filter(|(class, _)| class.changed > 0.0).collect();
        changed.sort_by(|a, b| (b.0.changed * b.1).total_cmp(&(a.0.changed * a.1)));
        let word = |&(class, share): &(&ClassMetrics, f64)| {
            format!(
                "its class covers {:.0}% of {}, {:.1}% changed",
                share * 100.0,
                class.name.rsplit('.').next().unwrap_or_default(),
                class.changed * 100.0
            )
        };
        match changed.len() {
            0 => vec!["its class covers no changed class".to_owned()],
            _ => changed.iter().take(CLASSES_NAMED).map(word).collect(),
        }
    }
}

/// The names of the classes that can be measured. The user hears of those that cannot.
fn measurable(inventory: &Inventory, unmeasured: &[TestClass<'_>], emit: Emit<'_>) -> Vec<String> {
    let is_direct =
        |class: &&TestClass<'_>| inventory.suites[class.suite].launch.through_build_tool.is_none();
    let (direct, others): (Vec<_>, Vec<_>) = unmeasured.iter().partition(is_direct);
    if !others.is_empty() {
        emit(Event::notice(
            "JaCoCo cannot measure tests that run inside the build tool, so those have priority 1.",
        ));
    }
    direct.iter().map(|class| class.class.to_owned()).collect()
}

/// The versions that the test classes are compared with.
struct Past {
    versions: BTreeMap<Fingerprint, Version>,
    /// The one that most test classes have. Classes that no test covers are compared with it.
    usual: Fingerprint,
}

impl Past {
    fn load(
        run: &Run<'_>,
        current: &Program,
        named: Option<&Program>,
        measured: &[(TestClass<'_>, ClassMeasurement)],
    ) -> Result<Self> {
        if let Some(only) = named.or(measured.is_empty().then_some(current)) {
            let usual = only.version.id();
            return Ok(Self { versions: BTreeMap::from([(usual, only.version.clone())]), usual });
        }
        let mut uses = BTreeMap::<Fingerprint, usize>::new();
        measured.iter().for_each(|(_, record)| *uses.entry(record.passed_on).or_default() += 1);
        let usual = uses.iter().max_by_key(|&(_, count)| count).map_or(Fingerprint::ABSENT, |(&id, _)| id);
        // Against a version that is no longer kept, every class is new.
        let load = |id: Fingerprint| Ok((id, Version::load(run.store, id)?.unwrap_or_default()));
        Ok(Self { versions: uses.into_keys().map(load).collect::<Result<_>>()?, usual })
    }

    fn version(&self, passed_on: Fingerprint) -> &Version {
        self.versions.get(&passed_on).unwrap_or_else(|| &self.versions[&self.usual])
    }
}

/// Makes the nodes of main classes: one for each amount by which a class changed for some test.
struct ClassLayers<'a> {
    couplings: &'a BTreeMap<String, Coupling>,
    changes: Changes<'a>,
    past: &'a Past,
    nodes: Vec<ClassMetrics>,
    /// For each class, its node under each version.
    known: BTreeMap<&'a str, BTreeMap<Fingerprint, usize>>,
}

impl ClassLayers<'_> {
    fn link(&mut self, class: &TestClass<'_>, record: &ClassMeasurement) -> TestCoverage {
        let links = record
            .coverage
            .iter()
            .filter_map(|(covered, &share)| Some((self.node(covered, record.passed_on)?, share)));
        TestCoverage { name: class.label.clone(), coverage: links.collect() }
    }

    /// Nothing, for a class that is gone.
    fn node(&mut self, class: &str, passed_on: Fingerprint) -> Option<usize> {
        let (class, &Coupling { cbo, fan_out }) = self.couplings.get_key_value(class)?;
        let known = self.known.entry(class).or_default();
        if let Some(&node) = known.get(&passed_on) {
            return Some(node);
        }
        let changed = self.changes.share(class, self.past.version(passed_on));
        let same = known.values().copied().find(|&node| self.nodes[node].changed == changed);
        let node = same.unwrap_or_else(|| {
            let name = if known.is_empty() {
                class.clone()
            } else {
                format!("{class} (since version {})", known.len() + 1)
            };
            self.nodes.push(ClassMetrics { name, changed, cbo, fan_out });
            self.nodes.len() - 1
        });
        known.insert(passed_on, node);
        Some(node)
    }

    /// Adds the classes that no test covers, since the greatest coupling is taken over them all.
    fn finish(mut self) -> Vec<ClassMetrics> {
        for class in self.couplings.keys() {
            if !self.known.contains_key(class.as_str()) {
                self.node(class, self.past.usual);
            }
        }
        self.nodes
    }
}
