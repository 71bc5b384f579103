//! A project's main code and its tests' recorded calls, for those who study orders offline.

use std::collections::{BTreeMap, BTreeSet};

use foretest_core::{Input, Result};

use crate::Inspection;

/// The main code, and what each test did in it.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Each main class, with the classes that its bytecode names.
    pub classes: BTreeMap<String, BTreeSet<String>>,
    /// Each of their methods, with its number of instructions.
    pub methods: BTreeMap<Input, u32>,
    /// The calls and call pairs that were counted for each of [`Inspection::tests`].
    pub calls: Vec<Vec<(Input, u32)>>,
}

impl Inspection<'_> {
    /// Reads all the main code, and every test's latest record.
    pub fn profile(&self) -> Result<Profile> {
        let mut profile = Profile::default();
        for current in self.inventory.suites.iter().map(|suite| &suite.current) {
            let index = &current.classes;
            for (raw, _) in current.class_files().filter(|(class, _)| current.is_main_code(class)) {
                let Some(summary) = index.summary(raw) else { continue };
                let class = index.fold_class(raw);
                for method in index.methods(&class) {
                    profile.methods.extend(index.instructions(&method).map(|size| (method, size)));
                }
                let named = summary.referenced_classes().map(|other| index.fold_class(other));
                profile
                    .classes
                    .entry(class.clone())
                    .or_default()
                    .extend(named.filter(|other| *other != class));
            }
        }
        let store = self.run.store;
        let calls = store.calls(self.inventory.tests.iter().map(|test| test.stored.row))?;
        let mut inputs = BTreeMap::new();
        for id in calls.iter().flatten().map(|&(id, _)| id).collect::<BTreeSet<_>>() {
            inputs.extend(store.input(id)?.map(|input| (id, input)));
        }
        let named = |calls: &Vec<_>| {
            calls.iter().filter_map(|(id, count)| Some((inputs.get(id)?.clone(), *count))).collect()
        };
        profile.calls = calls.iter().map(named).collect();
        Ok(profile)
    }

    /// All that the latest record of one of [`Inspection::tests`] depends on.
    #[doc(hidden)]
    pub fn dependencies(&self, test: usize) -> Result<Vec<Input>> {
        let Some(record) = self.inventory.tests[test].stored.records.first() else { return Ok(Vec::new()) };
        Ok(self.run.store.facts(&record.facts)?.into_iter().map(|fact| fact.input).collect())
    }
}
