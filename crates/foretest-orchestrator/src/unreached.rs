//! Finds the changed methods that no test is known to reach.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foretest_core::{Fingerprint, Input, Result};
use foretest_store::Store;
use foretest_sys::{read_cache, write_cache};

use crate::Workspace;
use crate::inventory::Inventory;
use crate::plan::Plan;
use crate::sources::Sources;

/// After a change this large, such as a branch switch, the list says nothing about anyone's edit.
const MOST_CHANGED_METHODS: usize = 500;

/// Adds to the methods that have changed since the last run that was seen through.
pub(crate) fn note_changes(workspace: &Workspace, changed: BTreeSet<Input>) -> Result<BTreeSet<Input>> {
    let mut all: BTreeSet<Input> = read_cache(&path(workspace)).unwrap_or_default();
    if !changed.is_empty() {
        all.extend(changed);
        write_cache(&path(workspace), &all)?;
    }
    Ok(all)
}

pub(crate) fn forget_changes(workspace: &Workspace) {
    let _ = std::fs::remove_file(path(workspace));
}

/// Those of `changed` that still exist, that no record names, and that no changed code with a test can call.
pub(crate) fn among(
    store: &Store,
    sources: &Sources,
    inventory: &Inventory,
    plan: &Plan,
    changed: &BTreeSet<Input>,
) -> Result<Vec<String>> {
    let mut unreached = BTreeSet::new();
    for method in changed.iter().filter(|_| changed.len() <= MOST_CHANGED_METHODS) {
        if store.input_id(method)?.is_none() && sources.has(method) {
            unreached.insert(method);
        }
    }
    if unreached.is_empty()
        || inventory.tests.iter().any(|test| test.stored.seconds.is_none() && !test.is_new)
    {
        return Ok(Vec::new());
    }
    for suite in &inventory.suites {
        let roots = plan.grounds.changed.iter().map(|(input, _)| input);
        let roots = roots.filter(|input| suite.current.classes.fingerprint(input) != Fingerprint::ABSENT);
        for method in roots.flat_map(|root| suite.current.classes.reachable(root)) {
            unreached.remove(&method);
        }
    }
    for test in inventory.tests.iter().filter(|test| test.is_new) {
        for method in inventory.suites[test.suite].reachable_from(test) {
            unreached.remove(&method);
        }
    }
    Ok(unreached.into_iter().map(Input::to_string).collect())
}

fn path(workspace: &Workspace) -> PathBuf {
    workspace.work_dir().join("changed-methods")
}
