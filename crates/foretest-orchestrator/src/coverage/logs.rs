//! From the probe logs of a suite's JVMs, and from its new records, to each test's coverage.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foretest_core::{Fingerprint, Input, Result};
use foretest_select::FactSet;
use foretest_store::ClassCoverage;
use foretest_tools::probe_log::{self, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribution::TestNames;
use super::log_folder;
use super::measurement::{ByTest, Measurement};
use super::merged::Merged;
use super::stored::MeasuredSuite;

/// By class.
type Sharing = BTreeMap<String, Shares>;

/// See the fields of [`ClassCoverage`].
#[derive(Default)]
struct Shares {
    inherits: bool,
    shares_state: bool,
}

impl Measurement<'_> {
    /// The coverage of those of the suite's tests that have `ended`. It uses the logs up.
    pub(super) fn read_logs(&self, suite: &MeasuredSuite, ended: &FxHashSet<usize>) -> Result<ByTest> {
        let launch = &self.inventory.suites[suite.index].launch;
        let mut logs = take_logs(&log_folder(&self.run, launch))?;
        let ended: BTreeSet<usize> =
            suite.tests.iter().copied().filter(|test| ended.contains(test)).collect();
        if logs.is_empty() || ended.is_empty() {
            return Ok(ByTest::default());
        }
        // A JVM with no listener only confirmed a failure, unless the suite runs in no other way.
        if logs.iter().any(|(_, scopes)| scopes.len() > 1) {
            logs.retain(|(_, scopes)| scopes.len() > 1);
        }
        let has_one_jvm = launch.classes_per_jvm == 0 && launch.forks == 1;
        let names =
            TestNames::new(suite.tests.iter().map(|&test| (test, self.inventory.tests[test].id.as_str())));
        let mut found: FxHashMap<usize, (Fingerprint, Merged)> =
            ended.iter().map(|&test| (test, (logs[0].0, Merged::default()))).collect();
        for (jvm, scopes) in &logs {
            for (scope, owners) in scopes.iter().zip(names.owners(scopes)) {
                let hits = covered_in(scope, suite);
                for test in if owners.is_empty() { &ended } else { &owners } {
                    let Some((origin, merged)) = found.get_mut(test) else { continue };
                    merged.add(&hits);
                    if has_one_jvm {
                        *origin = *jvm;
                    }
                }
            }
        }
        let mut shared = self.shared_work(suite, &ended)?;
        let finish = |(test, (origin, merged)): (usize, (Fingerprint, Merged))| {
            let mut classes: Vec<ClassCoverage> = merged.classes().cloned().collect();
            for (name, Shares { inherits, shares_state }) in shared.remove(&test).unwrap_or_default() {
                let Some(&content) = suite.contents.get(&name) else { continue };
                if merged.versions(&name).is_empty() {
                    classes.push(ClassCoverage { class: name.clone(), content, ..ClassCoverage::default() });
                }
                for class in classes.iter_mut().filter(|class| class.class == name) {
                    (class.inherits, class.shares_state) = (inherits, shares_state);
                }
            }
            classes.iter_mut().for_each(|class| class.origin = origin);
            (test, classes)
        };
        Ok(found.into_iter().map(finish).collect())
    }

    /// By each test's latest record, the classes of main code in which it inherits work or shares state.
    fn shared_work(
        &self,
        suite: &MeasuredSuite,
        tests: &BTreeSet<usize>,
    ) -> Result<FxHashMap<usize, Sharing>> {
        let (store, suite) = (self.run.store, &self.inventory.suites[suite.index]);
        let stored = store.suite(&suite.launch.suite)?;
        let mut facts = store.facts(&stored.facts)?;
        facts.retain(|fact| match &fact.input {
            Input::Method { class, .. } => suite.current.is_main_code(class),
            Input::Field { class, field } => {
                let summary = suite.current.classes.summary(class);
                suite.current.is_main_code(class)
                    && summary.is_some_and(|class| class.is_mutable_static(field))
            }
            _ => false,
        });
        let facts: FxHashMap<_, _> = facts.iter().map(|fact| (fact.id, fact)).collect();
        let mut shared: FxHashMap<usize, Sharing> = FxHashMap::default();
        for &test in tests {
            let Some(stored) = stored.tests.get(&self.inventory.tests[test].id) else { continue };
            let Some(latest) = stored.records.first() else { continue };
            let called: FactSet =
                store.calls([stored.row])?.concat().into_iter().map(|(input, _)| input).collect();
            let classes = shared.entry(test).or_default();
            for fact in latest.facts.iter().filter_map(|id| facts.get(&id)) {
                match &fact.input {
                    Input::Field { class, .. } => {
                        classes.entry(class.clone()).or_default().shares_state = true
                    }
                    Input::Method { class, .. } if !called.contains(fact.input_id) => {
                        classes.entry(class.clone()).or_default().inherits = true;
                    }
                    _ => {}
                }
            }
        }
        Ok(shared)
    }
}

/// Each log, with what tells its JVM from all others.
fn take_logs(folder: &Path) -> Result<Vec<(Fingerprint, Vec<Scope>)>> {
    let mut logs = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "probes") {
            let scopes = probe_log::read(&fs_err::read(&path)?);
            logs.extend(scopes.map(|scopes| (Fingerprint::of(path.as_os_str().as_encoded_bytes()), scopes)));
            fs_err::remove_file(path)?;
        }
    }
    Ok(logs)
}

fn covered_in(scope: &Scope, suite: &MeasuredSuite) -> Vec<ClassCoverage> {
    let covered = scope.hits.iter().filter_map(|hit| {
        Some(ClassCoverage {
            class: hit.name.clone(),
            content: *suite.contents.get(&hit.name)?,
            id: hit.id,
            probe_count: hit.count,
            probes: hit.bits.clone(),
            ..ClassCoverage::default()
        })
    });
    covered.collect()
}
