//! A view of a built project for those who check the selection from outside. It records nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::time::Duration;

use foretest_build::InsideRun;
use foretest_core::event::TestResult;
use foretest_core::{Fingerprint, Fingerprinter, Input, Result, SuiteKey, TestKey};
use foretest_java::Module;
use foretest_jvm::Progress;
use foretest_select::FactSet;

use crate::execute::{Limits, batches};
use crate::inventory::{Inventory, Suite};
use crate::jvms::{Jvms, Purpose};
use crate::plan::Plan;
use crate::run::Run;

/// The current project, held against its records.
pub struct Inspection<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) jvms: &'a Jvms,
    pub(crate) inventory: &'a Inventory,
    pub(crate) plan: &'a Plan,
}

/// One test of an [`Inspection`].
#[derive(Clone, Debug)]
pub struct InspectedTest {
    /// The test.
    pub key: TestKey,
    /// Its recorded time.
    pub seconds: f64,
    /// The recorded time of its class's set-up.
    pub setup_seconds: f64,
    /// Whether it failed when it last ran.
    pub is_red: bool,
    /// Whether it is at risk.
    pub is_pending: bool,
}

/// Each suite's classes at one time: the fingerprint of the file, and of what it means.
#[derive(Clone, Debug, Default)]
pub struct ClassSnapshot(BTreeMap<SuiteKey, BTreeMap<String, (Fingerprint, Fingerprint)>>);

impl Inspection<'_> {
    /// The project's modules.
    pub fn modules(&self) -> &[Module] {
        &self.run.build.modules
    }

    /// Stands for how the suites are launched, with their jars and the recorder's version.
    pub fn launches(&self) -> Fingerprint {
        let mut all = Fingerprinter::default();
        for suite in &self.inventory.suites {
            all.add_number(suite.current.fingerprint(&Input::Launch).0);
            for jar in &suite.launch.jars {
                all.add_number(jar.fingerprint.0);
            }
        }
        all.finish()
    }

    /// Every test, in the build's order.
    pub fn tests(&self) -> Vec<InspectedTest> {
        let tests = self.inventory.tests.iter().zip(0..).map(|(test, index)| InspectedTest {
            key: self.inventory.key(index),
            seconds: test.stored.seconds.unwrap_or_default(),
            setup_seconds: test.stored.setup_seconds,
            is_red: test.standing.is_red(),
            is_pending: test.is_at_risk(),
        });
        tests.collect()
    }

    /// The longest that a class may have to wait for its set-up, with the start of a Spring context.
    #[doc(hidden)]
    pub fn slowest_setup(&self) -> f64 {
        self.inventory.suites.iter().map(|suite| suite.slowest_setup).fold(0.0, f64::max)
    }

    /// The inputs that tests depend on and that have changed, the widest reach first.
    pub fn changes(&self) -> Vec<Input> {
        self.plan.grounds.changed.iter().map(|(input, _)| input.clone()).collect()
    }

    /// The classes as they are now.
    pub fn classes(&self) -> ClassSnapshot {
        let of_suite = |suite: &Suite| {
            let classes = suite
                .current
                .class_files()
                .map(|(class, file)| (class.to_owned(), (file, normalised(suite, class))));
            (suite.launch.suite.clone(), classes.collect())
        };
        ClassSnapshot(self.inventory.suites.iter().map(of_suite).collect())
    }

    /// What selection by class would run, going by the same records: each top-level test class with
    /// a test that is at risk, or that used any part of a class that has changed `since`.
    pub fn selection_by_class(&self, since: &ClassSnapshot) -> Result<BTreeSet<TestKey>> {
        let mut selected = BTreeSet::new();
        for (index, suite) in self.inventory.suites.iter().enumerate() {
            let tests = || self.inventory.tests.iter().filter(|test| test.suite == index);
            let changed = since.changed_in(suite);
            let used = tests()
                .filter_map(|test| test.stored.records.first())
                .fold(FactSet::new(), |all, record| all | &*record.facts);
            let facts = self.run.store.facts(&used)?.into_iter();
            let in_changed =
                facts.filter(|fact| fact.input.class().is_some_and(|class| changed.contains(class)));
            let in_changed: FactSet = in_changed.map(|fact| fact.id).collect();
            let affected = tests().filter(|test| {
                test.is_at_risk()
                    || test
                        .stored
                        .records
                        .first()
                        .is_some_and(|record| !record.facts.is_disjoint(&in_changed))
            });
            let classes: BTreeSet<&str> = affected.map(|test| top_level_class(&test.id)).collect();
            let whole = tests().filter(|test| classes.contains(top_level_class(&test.id)));
            selected.extend(whole.map(|test| suite.launch.suite.test(&test.id)));
        }
        Ok(selected)
    }

    /// Runs the wanted tests as the build would: in its order, in fresh JVMs, without the agent.
    pub fn run_in_order(
        &self,
        is_wanted: &dyn Fn(&TestKey) -> bool,
        timeout: Option<Duration>,
        on: &mut dyn FnMut(TestResult) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        for (index, suite) in self.inventory.suites.iter().enumerate() {
            let belongs = |&test: &usize| {
                self.inventory.tests[test].suite == index && is_wanted(&self.inventory.key(test))
            };
            let tests: Vec<usize> = (0..self.inventory.tests.len()).filter(belongs).collect();
            if !tests.is_empty() && self.run_suite(suite, &tests, timeout, on)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn run_suite(
        &self,
        suite: &Suite,
        tests: &[usize],
        timeout: Option<Duration>,
        on: &mut dyn FnMut(TestResult) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let mut flow = ControlFlow::Continue(());
        if suite.launch.through_build_tool.is_some() {
            let ids: Vec<String> = tests.iter().map(|&test| self.inventory.tests[test].id.clone()).collect();
            let run = InsideRun { ids: &ids, ..InsideRun::default() };
            return self.run.builder.run_tests(&suite.launch, run, self.run.cancel, on);
        }
        let mut jvm = self.jvms.take(&suite.launch, &suite.current, Purpose::Confirmation)?;
        for (_, batch) in batches(self.inventory, tests, Limits { test: timeout, suite: None }) {
            jvm.runner.run(&batch, self.run.cancel, &mut |progress| {
                if let Progress::Result(result) = progress
                    && flow.is_continue()
                {
                    flow = on(*result);
                }
                flow
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(flow)
    }
}

impl ClassSnapshot {
    /// Changes to debug tables do not count, as with Ekstazi.
    fn changed_in(&self, suite: &Suite) -> BTreeSet<String> {
        let Some(then) = self.0.get(&suite.launch.suite) else { return BTreeSet::new() };
        let now: BTreeMap<&str, Fingerprint> = suite.current.class_files().collect();
        let rewritten = then.iter().filter(|(class, (file, _))| now.get(class.as_str()) != Some(file));
        let changed = rewritten.filter(|(class, (_, earlier))| normalised(suite, class) != *earlier);
        changed.map(|(class, _)| suite.current.classes.fold_class(class)).collect()
    }
}

fn normalised(suite: &Suite, class: &str) -> Fingerprint {
    suite.current.fingerprint(&Input::WholeClass(suite.current.classes.fold_class(class)))
}

fn top_level_class(id: &str) -> &str {
    id.split(['$', '#']).next().unwrap_or(id)
}
