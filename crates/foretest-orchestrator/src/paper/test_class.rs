//! The network's third layer: top-level test classes, and what is kept of each.

use std::collections::BTreeMap;

use foretest_core::Fingerprint;
use serde::{Deserialize, Serialize};

use super::program::top_level;
use super::stored_measurement::StoredMeasurement;
use crate::inventory::Inventory;

pub(super) struct TestClass<'a> {
    /// An index into the inventory's suites.
    pub(super) suite: usize,
    pub(super) class: &'a str,
    /// Its name, with its module and execution where there are several.
    pub(super) label: String,
    /// The key of its [`Record`].
    pub(super) key: String,
    /// Indexes into the inventory's tests.
    pub(super) tests: Vec<usize>,
}

/// What was measured of a test class.
#[derive(Serialize, Deserialize)]
pub(super) struct ClassMeasurement {
    /// The share of each main class's instructions that it ran, where that is not 0.
    pub(super) coverage: BTreeMap<String, f64>,
    /// The version that it last passed on; until it passes, the one that it was first measured on.
    pub(super) passed_on: Fingerprint,
}

impl StoredMeasurement for ClassMeasurement {
    const KIND: &str = "test class";
}

pub(super) fn test_classes(inventory: &Inventory) -> Vec<TestClass<'_>> {
    let mut classes = BTreeMap::<_, Vec<usize>>::new();
    for (index, test) in inventory.tests.iter().enumerate() {
        classes.entry((test.suite, top_level(test.class_and_method().0))).or_default().push(index);
    }
    let describe = |((suite, class), tests): ((usize, _), _)| {
        let key = &inventory.suites[suite].launch.suite;
        let full_name = format!("{class} ({}, {})", key.module, key.execution);
        let label = if inventory.suites.len() > 1 { full_name.clone() } else { String::from(class) };
        TestClass { suite, class, label, key: full_name, tests }
    };
    classes.into_iter().map(describe).collect()
}
