//! Questions about a built project. They change nothing, so any thread may ask while tests run.

mod questions;
mod reach;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foretest_core::event::TestResult;
use foretest_core::{Input, Result, TestKey};
use foretest_java::Launch;
use foretest_store::Store;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use questions::{Answer, Question};
pub use reach::{DeclaredTest, FileReach, MethodReach, TestInfo, TestState};

use crate::config::Strategy;
use crate::diff::CurrentFingerprints;
use crate::inventory::Inventory;
use crate::plan::Plan;
use crate::sources::Sources;
use crate::{Selection, Workspace};

/// The changed methods that are located for one failure.
const MOST_LOCATED: usize = 10;

/// One build of a project. It stays as it is when the next build replaces the class files.
pub struct Snapshot {
    pub(crate) workspace: Workspace,
    pub(crate) sources: Arc<Sources>,
    pub(crate) suites: Vec<(Launch, Arc<CurrentFingerprints>)>,
    pub(crate) changed_methods: BTreeSet<Input>,
    /// The changes that tests depend on, the widest reach first.
    pub(crate) changes: Vec<Input>,
    /// Whether every module compiled, and none waits for the build tool.
    pub(crate) is_whole: bool,
}

/// Where in the sources a failure belongs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FailurePlaces {
    /// The file of the test's class.
    pub test_file: Option<PathBuf>,
    /// The changed methods that the test reached, each with its file.
    pub reached: Vec<(Input, PathBuf)>,
}

impl Snapshot {
    /// The answer by the records as they are now. `None` if it takes the pipeline to give one.
    pub fn answer(self: &Arc<Self>, question: &Question, selection: &Selection) -> Option<Result<Answer>> {
        let needs_tools =
            selection.strategy_under(&self.workspace.config) == Strategy::Bn || selection.previous.is_some();
        if needs_tools || !self.is_whole {
            return None;
        }
        let analysis = Analysis::of(self, selection, true);
        Some(analysis.and_then(|analysis| analysis.look(|view| view.answer(question))))
    }

    /// Holds the records, as they are now, against this build.
    pub fn analyse(self: &Arc<Self>) -> Result<Analysis> {
        Analysis::of(self, &Selection { strategy: Some(Strategy::Risk), ..Selection::default() }, false)
    }

    /// This build, and the suites that it left out as they were in an earlier one.
    /// An editor then keeps their failures and lenses while they wait or do not compile.
    pub fn completed_by(self: &Arc<Self>, earlier: &Analysis) -> Arc<Self> {
        if self.is_whole {
            return Arc::clone(self);
        }
        let is_built = |launch: &Launch| self.suites.iter().any(|(built, _)| built.suite == launch.suite);
        let left_out = earlier.snapshot.suites.iter().filter(|(launch, _)| !is_built(launch));
        Arc::new(Self {
            workspace: self.workspace.clone(),
            sources: Arc::new(self.sources.completed_by(&earlier.snapshot.sources)),
            suites: self.suites.iter().chain(left_out).cloned().collect(),
            changed_methods: self.changed_methods.clone(),
            changes: self.changes.clone(),
            is_whole: false,
        })
    }

    /// Finds the files behind a failure of this build's run.
    pub fn places(&self, result: &TestResult) -> FailurePlaces {
        let suite = result.key.suite();
        let found = self.suites.iter().find(|(launch, _)| launch.suite == suite);
        let (Some((launch, _)), Some(failure)) = (found, &result.failure) else {
            return FailurePlaces::default();
        };
        let names: BTreeSet<&String> = failure.reached.iter().collect();
        let methods = self.changes.iter().rev().filter(|input| matches!(input, Input::Method { .. }));
        let reached = methods.filter(|method| names.contains(&method.to_string())).take(MOST_LOCATED);
        let with_file =
            |method: &Input| Some((method.clone(), self.sources.file_of(method.class()?, launch)?));
        FailurePlaces {
            test_file: self.sources.file_of(&result.key.class().replace('.', "/"), launch),
            reached: reached.filter_map(with_file).collect(),
        }
    }
}

/// Every test of a [`Snapshot`], with where it stood at one moment.
pub struct Analysis {
    snapshot: Arc<Snapshot>,
    inventory: Inventory,
    plan: Plan,
    store: Mutex<Store>,
}

impl Analysis {
    /// The methods and tests of a source file. Each method names up to `most_named` of its tests.
    pub fn file(&self, file: &Path, most_named: usize) -> Result<FileReach> {
        self.look(|view| view.reach(&view.sources.classes_in(file), most_named))
    }

    /// Every test, with the file of its class.
    pub fn tests(&self) -> Vec<(TestKey, TestState, Option<PathBuf>)> {
        let mut files = FxHashMap::default();
        let mut tests = Vec::new();
        for (index, test) in self.inventory.tests.iter().enumerate() {
            let (class, _) = test.class_and_method();
            let file = files.entry((test.suite, class)).or_insert_with(|| {
                self.snapshot
                    .sources
                    .file_of(&class.replace('.', "/"), &self.inventory.suites[test.suite].launch)
            });
            tests.push((self.inventory.key(index), TestState::of(test), file.clone()));
        }
        tests
    }

    /// The tests that failed when they last ran.
    pub fn failing(&self) -> Vec<TestKey> {
        let failing = self.inventory.tests_where(|test| TestState::of(test) == TestState::Failed);
        failing.into_iter().map(|test| self.inventory.key(test)).collect()
    }

    fn of(snapshot: &Arc<Snapshot>, selection: &Selection, every_test: bool) -> Result<Self> {
        let (store, config) = (snapshot.workspace.store(&mut drop)?, &snapshot.workspace.config);
        let inventory = Inventory::as_stored(&store, config, &snapshot.suites)?;
        let plan = Plan::from_records(
            &store,
            config,
            &inventory,
            selection,
            every_test,
            &mut |_| Ok(None),
            &mut drop,
        )?;
        Ok(Self { snapshot: Arc::clone(snapshot), inventory, plan, store: Mutex::new(store) })
    }

    fn look<T>(&self, at: impl FnOnce(&View<'_>) -> T) -> T {
        let store = &self.store.lock().unwrap_or_else(PoisonError::into_inner);
        let Snapshot { sources, changed_methods, .. } = &*self.snapshot;
        at(&View { store, sources, inventory: &self.inventory, plan: &self.plan, changed_methods })
    }
}

/// What an answer is drawn from, whether the pipeline or an [`Analysis`] holds it.
pub(crate) struct View<'a> {
    pub(crate) store: &'a Store,
    pub(crate) sources: &'a Sources,
    pub(crate) inventory: &'a Inventory,
    pub(crate) plan: &'a Plan,
    pub(crate) changed_methods: &'a BTreeSet<Input>,
}
