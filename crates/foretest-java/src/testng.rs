//! What ties the classes of a TestNG suite together, found without loading any.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::bytes::Regex;

use crate::{Framework, Launch};

const SUITE_WIDE: &str = "Lorg/testng/annotations/((Before|After)(Suite|Test|Groups)|Listeners);";
const DEPENDENCY: &str = "dependsOn(Groups|Methods)";

/// What the tests of one TestNG class may need of the others. It is empty for other frameworks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestNgSuiteDependencies {
    /// Test classes that have or inherit set-up or listeners for the whole suite. Of those that
    /// inherit the same ones, it holds one.
    pub set_up_classes: Vec<String>,
    /// Whether any test depends on a group or a method, which may be in any class.
    pub has_dependent_tests: bool,
}

impl TestNgSuiteDependencies {
    /// Reads the launch's test code.
    pub fn of(launch: &Launch) -> Self {
        if launch.framework != Framework::TestNg {
            return Self::default();
        }
        let folders = launch.outputs.iter().filter(|output| output.is_test);
        let files: Vec<Vec<u8>> = folders.flat_map(|output| class_files(&output.path)).collect();
        let pattern = |text: &str| Regex::new(text).expect("the pattern is valid");
        let (suite_wide, dependency) = (pattern(SUITE_WIDE), pattern(DEPENDENCY));
        let has_dependent_tests = files.iter().any(|bytes| dependency.is_match(bytes));
        if !files.iter().any(|bytes| suite_wide.is_match(bytes)) {
            return Self { set_up_classes: Vec::new(), has_dependent_tests };
        }

        let (mut supertypes, mut declaring) = (BTreeMap::new(), Vec::new());
        for bytes in &files {
            let Ok(class) = foretest_bytecode::summarise(bytes) else { continue };
            let binary = |name: &str| name.replace('/', ".");
            supertypes.insert(binary(class.name()), class.supertypes().iter().map(|s| binary(s)).collect());
            if suite_wide.is_match(bytes) {
                declaring.push(binary(class.name()));
            }
        }
        Self { set_up_classes: providers(&declaring, &launch.test_classes, &supertypes), has_dependent_tests }
    }

    /// Whether each class stands alone.
    pub fn is_empty(&self) -> bool {
        self.set_up_classes.is_empty() && !self.has_dependent_tests
    }
}

fn class_files(folder: &Path) -> impl Iterator<Item = Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let classes = entries.filter(|entry| entry.path().extension().is_some_and(|found| found == "class"));
    classes.filter_map(|entry| std::fs::read(entry.path()).ok())
}

/// For each declaring class: the test class that it is or lies in, and the first that extends it and
/// has no subclass, since the others may be abstract.
fn providers(
    declaring: &[String],
    test_classes: &[String],
    supertypes: &BTreeMap<String, Vec<String>>,
) -> Vec<String> {
    let extended: BTreeSet<&String> = supertypes.values().flatten().collect();
    let mut chosen = BTreeSet::new();
    for base in declaring {
        let holds = |class: &&String| *class == base || base.starts_with(&format!("{class}$"));
        let inherits = |class: &&String| !extended.contains(class) && extends(class, base, supertypes);
        chosen.extend(test_classes.iter().find(holds));
        chosen.extend(test_classes.iter().find(inherits));
    }
    test_classes.iter().filter(|class| chosen.contains(class)).cloned().collect()
}

fn extends(class: &String, base: &String, supertypes: &BTreeMap<String, Vec<String>>) -> bool {
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![class]);
    while let Some(class) = waiting.pop() {
        if seen.insert(class) {
            waiting.extend(supertypes.get(class).into_iter().flatten());
        }
    }
    seen.contains(base)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_concrete_subclass_stands_for_a_base_class_s_set_up() {
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect::<Vec<_>>();
        let supertypes = [("MiddleTest", "Base"), ("OneTest", "MiddleTest"), ("TwoTest", "Base")]
            .map(|(class, parent)| (class.to_owned(), names(&[parent])))
            .into();
        let tests = names(&["MiddleTest", "OneTest", "OuterTest", "PlainTest", "TwoTest"]);
        let found = providers(&names(&["Base", "OuterTest$Inner"]), &tests, &supertypes);
        assert_eq!(found, ["OneTest", "OuterTest"]);
    }
}
