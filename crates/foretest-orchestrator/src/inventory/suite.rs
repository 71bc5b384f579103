//! One suite's records, held against the current fingerprints.

use std::sync::Arc;

use foretest_core::{Input, Result, Trace};
use foretest_java::Launch;
use foretest_jvm::NEEDS_BUILD_TOOL;
use foretest_select::{FactSet, judge};
use foretest_store::{Fact, FactId, Listed, ListedTest, StoredSuite};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::remarks::Remarks;
use super::{Records, Test};
use crate::Config;
use crate::diff::CurrentFingerprints;
use crate::facts::FactCache;
use crate::jvms::{Jvms, Purpose};
use crate::run::Run;
use crate::state_facts::StateFacts;

pub(crate) struct Suite {
    pub(crate) launch: Launch,
    pub(crate) current: Arc<CurrentFingerprints>,
    /// The stored facts that do not hold today.
    pub(crate) stale: FactSet,
    /// What those facts are about.
    pub(crate) stale_facts: FxHashMap<FactId, Fact>,
    /// Whether `current` was asked about them all. Only then does its basis cover the records.
    pub(super) saw_every_fact: bool,
    pub(crate) state_facts: StateFacts,
    pub(crate) remarks: Remarks,
    pub(crate) is_first_seen: bool,
    pub(crate) revision: i64,
    /// How many tests each root class has.
    pub(crate) root_sizes: Vec<usize>,
    /// The longest that one of its classes has taken to set up, with a start of Spring.
    pub(crate) slowest_setup: f64,
    stored: StoredSuite,
    /// Lists that were made in this run, by root class.
    found: FxHashMap<String, Listed>,
}

impl Suite {
    pub(crate) fn new(
        records: Records,
        launch: Launch,
        current: impl Into<Arc<CurrentFingerprints>>,
    ) -> Self {
        let (Records { stored, facts, holding: vouched_for, .. }, current) = (records, current.into());
        let (state_facts, remarks) = (StateFacts::among(&facts), Remarks::among(&facts));
        let (holding, changed): (Vec<Fact>, Vec<Fact>) =
            facts.into_par_iter().partition(|fact| current.fingerprint(&fact.input) == fact.fingerprint);
        Self {
            stale: &stored.facts - &vouched_for - holding.iter().map(|fact| fact.id).collect::<FactSet>(),
            stale_facts: changed.into_iter().map(|fact| (fact.id, fact)).collect(),
            saw_every_fact: vouched_for.is_empty(),
            state_facts,
            is_first_seen: stored.tests.is_empty(),
            revision: stored.revision,
            root_sizes: Vec::new(),
            slowest_setup: stored.tests.values().map(|test| test.setup_seconds).fold(0.0, f64::max)
                + remarks.first_start_seconds,
            remarks,
            launch,
            current,
            stored,
            found: FxHashMap::default(),
        }
    }

    /// The root classes whose tests have to be found again.
    pub(crate) fn unlisted_roots(&self) -> Vec<String> {
        self.launch.test_classes.iter().filter(|root| self.listed(root).is_none()).cloned().collect()
    }

    pub(crate) fn discover(&mut self, run: &Run<'_>, roots: &[String], jvms: &Jvms) -> Result<()> {
        let purpose = if self.is_first_seen { Purpose::LongRun } else { Purpose::ShortRun };
        let mut jvm = jvms.take(run.launch_as_built(&self.launch), &self.current, purpose)?;
        let discoveries = jvm.runner.discover(roots, run.timeout, run.cancel)?;
        jvms.put_back(jvm);
        let writer = run.store.writer()?;
        let mut fact_cache = FactCache::default();
        for discovery in discoveries {
            let mut trace = discovery.trace.unwrap_or_else(Trace::of_everything);
            trace.inputs.push((Arc::new(Input::Members(discovery.root.replace('.', "/"))), 0));
            let facts = Arc::new(fact_cache.enter(&writer, &self.current, &trace)?.facts);
            let tests = discovery.tests.into_iter().map(|test| ListedTest { id: test.id, tags: test.tags });
            let listed = Listed { facts, keep_whole: discovery.keep_whole, tests: tests.collect() };
            writer.list(&self.launch.suite, &discovery.root, &listed)?;
            self.found.insert(discovery.root, listed);
        }
        writer.commit()
    }

    /// The suite's tests, in the build's order. This uses up the stored records.
    pub(crate) fn judge(&mut self, suite: usize, config: &Config) -> Vec<Test> {
        let mut stored = std::mem::take(&mut self.stored.tests);
        let mut tests: Vec<Test> = Vec::new();
        let mut places: FxHashMap<&str, usize> = FxHashMap::default();
        for (root, name) in self.launch.test_classes.iter().enumerate() {
            let Some(listed) = self.listed(name) else { continue };
            for ListedTest { id, tags } in &listed.tests {
                let place = *places.entry(id).or_insert(tests.len());
                if let Some(test) = tests.get_mut(place) {
                    test.roots.extend((!test.roots.contains(&root)).then_some(root));
                    continue;
                }
                let known = stored.remove(id);
                tests.push(Test {
                    suite,
                    id: id.clone(),
                    roots: vec![root],
                    tags: tags.clone(),
                    keep_whole: listed.keep_whole,
                    is_new: known.is_none() && !self.is_first_seen,
                    always: config.always.iter().any(|glob| glob.0.matches(id)),
                    standing: judge(known.as_ref().map_or(&[], |known| &known.records), &self.stale),
                    stored: known.unwrap_or_default(),
                    state_use: None,
                    passed_in_other_state: false,
                    needs_build_tool: tags.iter().any(|tag| tag == NEEDS_BUILD_TOOL),
                    contexts: Vec::new(),
                    has_outside_effect: false,
                    has_run: false,
                });
            }
        }
        self.state_facts.judge(self, &mut tests);
        self.remarks.describe(&mut tests);
        self.root_sizes = vec![0; self.launch.test_classes.len()];
        tests.iter().flat_map(|test| &test.roots).for_each(|&root| self.root_sizes[root] += 1);
        self.stored = StoredSuite::default();
        tests
    }

    /// What changed for this test since its nearest pass.
    pub(crate) fn changes_of<'a>(&'a self, test: &'a Test) -> impl Iterator<Item = &'a Fact> {
        test.standing.stale_facts().filter_map(|id| self.stale_facts.get(&id))
    }

    /// Whether the test's own method has changed.
    pub(crate) fn was_edited(&self, test: &Test) -> bool {
        let (test_class, name) = test.class_and_method();
        self.changes_of(test).any(|fact| match &fact.input {
            Input::Method { class, method } => {
                method.split('(').next() == Some(name) && {
                    let test_class = test_class.replace('.', "/");
                    *class == test_class || self.current.classes.supertypes(&test_class).contains(class)
                }
            }
            _ => false,
        })
    }

    /// The methods that the test's bytecode can reach, as far as its call graph shows.
    pub(crate) fn reachable_from(&self, test: &Test) -> Vec<Input> {
        let (class, name) = test.class_and_method();
        let (class, classes) = (class.replace('.', "/"), &self.current.classes);
        let methods =
            classes.supertypes(&class).into_iter().chain([class]).flat_map(|class| classes.methods(&class));
        let is_the_test = |input: &Input| matches!(input, Input::Method { method, .. } if method.split('(').next() == Some(name));
        methods.filter(is_the_test).flat_map(|method| classes.reachable(&method)).collect()
    }

    fn listed(&self, root: &str) -> Option<&Listed> {
        let stored =
            || self.stored.listings.get(root)?.iter().find(|listed| listed.facts.is_disjoint(&self.stale));
        self.found.get(root).or_else(stored)
    }
}
