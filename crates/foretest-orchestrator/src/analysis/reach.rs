//! Which tests reach a method, going by their records.

use foretest_core::{Input, Result, TestKey};
use foretest_select::{FactSet, Standing};
use foretest_store::FactId;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::View;
use crate::inventory::Test;
use crate::sources::Class;

/// Where a test stands. What needs an eye most comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestState {
    /// It failed when it last ran.
    Failed,
    /// It has no pass that still holds.
    AtRisk,
    /// It passed, and is clean.
    Passed,
    /// It is disabled, or its assumption did not hold.
    Skipped,
}

impl TestState {
    /// As people read it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Failed => "failing",
            Self::AtRisk => "at risk",
            Self::Passed => "passing",
            Self::Skipped => "skipped",
        }
    }

    pub(super) fn of(test: &Test) -> Self {
        match &test.standing {
            standing if standing.is_red() => Self::Failed,
            Standing::Clean => Self::Passed,
            Standing::Disabled | Standing::Assumed => Self::Skipped,
            _ => Self::AtRisk,
        }
    }
}

/// A test, and why it stands where it does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestInfo {
    /// The test.
    #[serde(flatten)]
    pub key: TestKey,
    /// Where it stands.
    pub state: TestState,
    /// Why.
    pub reasons: Vec<String>,
}

/// A method, and the tests that reach it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MethodReach {
    /// The method.
    pub method: Input,
    /// How many tests reach it.
    pub reaching: usize,
    /// How many of those failed when they last ran.
    pub failing: usize,
    /// How many more are at risk.
    pub at_risk: usize,
    /// How many tests have no record of what they reach, and so might reach it too.
    pub unrecorded: usize,
    /// The first of the tests that reach it, in the order of their states.
    pub tests: Vec<TestInfo>,
}

/// A test whose method is in a given class, which may be a superclass of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeclaredTest {
    /// The internal name of the class with the method.
    pub class: String,
    /// The test.
    pub test: TestInfo,
}

/// The methods and tests of some classes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileReach {
    /// The methods that have a body.
    pub methods: Vec<MethodReach>,
    /// The tests.
    pub tests: Vec<DeclaredTest>,
}

impl View<'_> {
    pub(super) fn reach(&self, classes: &[Class<'_>], most_named: usize) -> Result<FileReach> {
        let methods: Vec<(&Class<'_>, Input)> = classes
            .iter()
            .flat_map(|class| class.methods().into_iter().map(move |method| (class, method)))
            .collect();
        let mut method_of: FxHashMap<FactId, usize> = FxHashMap::default();
        for (place, (_, method)) in methods.iter().enumerate() {
            method_of.extend(self.store.facts_about(method)?.iter().map(|fact| (fact, place)));
        }
        let wanted: FactSet = method_of.keys().copied().collect();
        let everything = self.store.facts_about(&Input::Everything)?;
        let binary_names: FxHashSet<String> =
            classes.iter().map(|class| class.name.replace('/', ".")).collect();
        let suites = self.inventory.suites.iter();
        let loads_them: Vec<bool> =
            suites.map(|suite| classes.iter().any(|class| class.is_on_path_of(&suite.launch))).collect();

        let (mut reaching, mut unrecorded) = (vec![Vec::new(); methods.len()], 0);
        let mut declared = Vec::new();
        for (index, test) in
            self.inventory.tests.iter().enumerate().filter(|(_, test)| loads_them[test.suite])
        {
            if test.recent_facts().all(|facts| !facts.is_disjoint(&everything)) {
                unrecorded += 1;
            }
            let (test_class, test_name) = test.class_and_method();
            let mut declarer = binary_names.get(test_class).map(|name| name.replace('.', "/"));
            for facts in test.recent_facts().filter(|facts| !facts.is_disjoint(&wanted)) {
                for place in (facts & &wanted).iter().map(|fact| method_of[&fact]) {
                    if reaching[place].last() != Some(&index) {
                        reaching[place].push(index);
                    }
                    let (class, method) = &methods[place];
                    if declarer.is_none() && is_named(method, test_name) && self.inherits(test, &class.name) {
                        declarer = Some(class.name.clone());
                    }
                }
            }
            declared.extend(declarer.map(|class| DeclaredTest { class, test: self.info(index) }));
        }
        let describe = |((_, method), tests)| self.describe(method, tests, unrecorded, most_named);
        Ok(FileReach { methods: methods.into_iter().zip(reaching).map(describe).collect(), tests: declared })
    }

    fn inherits(&self, test: &Test, class: &String) -> bool {
        let own = test.class_and_method().0.replace('.', "/");
        self.inventory.suites[test.suite].current.classes.supertypes(&own).contains(class)
    }

    fn describe(
        &self,
        method: Input,
        tests: Vec<usize>,
        unrecorded: usize,
        most_named: usize,
    ) -> MethodReach {
        let state_of = |test: usize| TestState::of(&self.inventory.tests[test]);
        let mut tests: Vec<(TestState, usize)> =
            tests.into_iter().map(|test| (state_of(test), test)).collect();
        tests.sort_unstable();
        let count = |wanted: TestState| tests.iter().filter(|&&(state, _)| state == wanted).count();
        MethodReach {
            method,
            reaching: tests.len(),
            failing: count(TestState::Failed),
            at_risk: count(TestState::AtRisk),
            unrecorded,
            tests: tests.iter().take(most_named).map(|&(_, test)| self.info(test)).collect(),
        }
    }

    fn info(&self, test: usize) -> TestInfo {
        let rank = self.plan.rank(self.inventory, test, false);
        TestInfo { key: rank.key, state: TestState::of(&self.inventory.tests[test]), reasons: rank.reasons }
    }
}

fn is_named(input: &Input, name: &str) -> bool {
    matches!(input, Input::Method { method, .. } if method.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
}
