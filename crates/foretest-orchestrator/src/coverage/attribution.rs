//! Says which tests each scope of a probe log counts for.

use std::collections::BTreeSet;

use foretest_tools::probe_log::Scope;
use rustc_hash::FxHashMap;

/// The tests of a suite, under their ids, their ids without parameters, and their classes.
pub(super) struct TestNames<'a>(FxHashMap<&'a str, Vec<usize>>);

impl<'a> TestNames<'a> {
    pub(super) fn new(tests: impl IntoIterator<Item = (usize, &'a str)>) -> Self {
        let mut names: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (test, id) in tests {
            for name in BTreeSet::from([id, without_case(id), class_of(id)]) {
                names.entry(name).or_default().push(test);
            }
        }
        Self(names)
    }

    /// A test's scope counts for that test, and a container for the tests that ran in it. What fits no
    /// test counts for its class, or else for all that the scope around it counts for.
    pub(super) fn owners(&self, scopes: &[Scope]) -> Vec<BTreeSet<usize>> {
        let mut owners = vec![BTreeSet::new(); scopes.len()];
        for (place, scope) in scopes.iter().enumerate().skip(1) {
            // A dynamic test may claim any name.
            owners[place] = match owners[scope.parent].is_empty() {
                true => self.tests_named(&scope.name),
                false => owners[scope.parent].clone(),
            };
        }
        for (place, scope) in scopes.iter().enumerate().skip(1).rev() {
            if owners[place].is_empty() {
                owners[place].extend(self.0.get(class_of(&scope.name)).into_iter().flatten());
            }
            let own = owners[place].clone();
            owners[scope.parent].extend(own);
        }
        for (place, scope) in scopes.iter().enumerate().skip(1) {
            if owners[place].is_empty() {
                owners[place] = owners[scope.parent].clone();
            }
        }
        owners
    }

    fn tests_named(&self, name: &str) -> BTreeSet<usize> {
        let tests = self.0.get(name).or_else(|| self.0.get(without_case(name)));
        tests.filter(|_| name.contains('#')).into_iter().flatten().copied().collect()
    }
}

fn without_case(name: &str) -> &str {
    name.split(['(', '[']).next().unwrap_or(name).trim_end()
}

fn class_of(name: &str) -> &str {
    name.split('#').next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_counts_for_the_tests_that_ran_in_it() {
        let names =
            TestNames::new(["a.T#x(int)", "a.T#x(long)", "a.T#y", "a.U#z", "a.V#v"].into_iter().enumerate());
        let scopes = [
            (0, "", vec![0, 2, 3]),
            (0, "a.T", vec![0, 2]),
            (1, "a.T#x(int)", vec![0]),
            (2, "a.V#v", vec![0]),
            (1, "a.T#y[2]", vec![2]),
            (0, "a.U#initializationError", vec![3]),
            (0, "", vec![0, 2, 3]),
        ];
        let log =
            scopes.clone().map(|(parent, name, _)| Scope { parent, name: name.into(), hits: Vec::new() });
        assert_eq!(names.owners(&log), scopes.map(|(.., tests)| BTreeSet::from_iter(tests)));
    }
}
