//! From the names and files that a run was given to its tests.

use std::path::Path;

use foretest_core::{Error, ErrorKind, Input, Result};
use foretest_select::FactSet;
use foretest_store::Store;
use rustc_hash::FxHashMap;

use crate::Target;
use crate::config::TestGlob;
use crate::inventory::{Inventory, Test};
use crate::plan::no_match;
use crate::run::Run;
use crate::sources::{Sources, without_source_extension};

/// For each test, whether a target names it. A target with no test is an error.
pub(crate) fn resolve(run: &Run<'_>, inventory: &Inventory, targets: &[Target]) -> Result<Vec<bool>> {
    let mut is_named = vec![false; inventory.tests.len()];
    let mut places = FxHashMap::default();
    for target in targets {
        let tests = match target {
            Target::Name(name) => {
                let glob = glob_for(inventory, name)?;
                inventory.tests_where(|test| glob.0.matches(&test.id))
            }
            Target::File(file) => in_file(run.sources, inventory, file),
            Target::Test(key) => {
                if places.is_empty() {
                    places = (0..inventory.tests.len()).map(|test| (inventory.key(test), test)).collect();
                }
                places.get(key).copied().into_iter().collect()
            }
            Target::Reaching(methods) => reaching(run.store, inventory, methods)?,
        };
        if tests.is_empty() {
            return Err(without_tests(target, &run.workspace.root));
        }
        for test in tests {
            is_named[test] = true;
        }
    }
    Ok(is_named)
}

/// The first reading of a typed name that matches a test.
pub(crate) fn glob_for(inventory: &Inventory, name: &str) -> Result<TestGlob> {
    let parse = |text: &str| text.parse::<TestGlob>().map_err(Error::usage);
    for reading in readings(name) {
        let glob = parse(&reading)?;
        if inventory.tests.iter().any(|test| glob.0.matches(&test.id)) {
            return Ok(glob);
        }
    }
    let as_method = readings(name).into_iter().find(|reading| reading.contains('#'));
    let ends_in_a_method = |reading: &String| {
        reading.rsplit('#').next().is_some_and(|last| last.starts_with(char::is_lowercase))
    };
    Err(no_match(inventory, &parse(as_method.filter(ends_in_a_method).as_deref().unwrap_or(name))?))
}

/// In source, a dot also stands before a method and before a nested class. Ids have `#` and `$` there.
fn readings(name: &str) -> Vec<String> {
    let name = name.trim().trim_end_matches("()");
    let name = without_source_extension(name);
    let (path, parameters) = name.split_at(name.find('(').unwrap_or(name.len()));
    let (class, method) = path.split_at(path.find('#').unwrap_or(path.len()));
    let mut splits = vec![(class, method.to_owned())];
    if let Some((class, method)) = path.rsplit_once('.').filter(|_| !path.contains('#')) {
        splits.push((class, format!("#{method}")));
    }
    let mut readings = Vec::new();
    for (class, method) in splits {
        let mut class = class.to_owned();
        readings.push(format!("{class}{method}{parameters}"));
        while let Some(dot) = class.rfind('.') {
            class.replace_range(dot..=dot, "$");
            readings.push(format!("{class}{method}{parameters}"));
        }
    }
    readings
}

fn in_file(sources: &Sources, inventory: &Inventory, file: &Path) -> Vec<usize> {
    let classes = sources.classes_in(file);
    let mut is_from_file: FxHashMap<(usize, &str), bool> = FxHashMap::default();
    inventory.tests_where(|test| {
        let (class, _) = test.class_and_method();
        *is_from_file.entry((test.suite, class)).or_insert_with(|| {
            let (suite, class) = (&inventory.suites[test.suite], class.replace('.', "/"));
            let mut lineage = suite.current.classes.supertypes(&class);
            lineage.push(class);
            classes
                .iter()
                .any(|declared| declared.is_on_path_of(&suite.launch) && lineage.contains(&declared.name))
        })
    })
}

fn reaching(store: &Store, inventory: &Inventory, methods: &[Input]) -> Result<Vec<usize>> {
    let mut facts = FactSet::new();
    for method in methods {
        facts |= store.facts_about(method)?;
    }
    Ok(inventory.tests_where(|test: &Test| test.recent_facts().any(|recent| !recent.is_disjoint(&facts))))
}

fn without_tests(target: &Target, root: &Path) -> Error {
    let no_tests = |message: String| Error::new(ErrorKind::NoTests, message);
    match target {
        Target::Name(name) => no_tests(format!("no test matches `{name}`")),
        Target::Test(key) => no_tests(format!("there is no test {} any more", key.id)),
        Target::Reaching(_) => no_tests("no test is recorded as reaching that method".to_owned()),
        Target::File(file) => {
            let file = file.strip_prefix(root).unwrap_or(file).display();
            no_tests(format!("{file} has no test that the build runs"))
                .with_hint("`foretest explain` with that file lists the tests that reach it")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_as_in_source_has_its_id_among_its_readings() {
        for (typed, id) in [
            ("CartTest", "CartTest"),
            ("CartTest.java", "CartTest"),
            ("CartTest.addsTax()", "CartTest#addsTax"),
            ("shop.CartTest.Empty", "shop.CartTest$Empty"),
            ("shop.CartTest.Empty.adds", "shop.CartTest$Empty#adds"),
            ("CartTest.Empty#adds", "CartTest$Empty#adds"),
            ("CartTest.same(java.lang.String)", "CartTest#same(java.lang.String)"),
        ] {
            assert!(readings(typed).contains(&id.to_owned()), "{typed}: {:?}", readings(typed));
        }
    }
}
