//! Sets aside the tests that are only at risk because their Spring context may come out differently.
//!
//! One test of each context runs. If it gets the same beans and proxies as on record, the others stay clean.

use foretest_core::Narrowed;
use foretest_select::{Cohesion, Outcome, Slot, Standing};
use rustc_hash::FxHashSet;

use crate::inventory::{Inventory, Test};

/// Takes those tests out of `chosen`, and returns them.
pub(super) fn set_aside(inventory: &Inventory, slots: &[Slot], chosen: &mut [bool]) -> Vec<usize> {
    let tests = &inventory.tests;
    let contexts_of =
        |test: usize| tests[test].contexts.iter().map(move |&context| (tests[test].suite, context));
    let may_wait = |&test: &usize| {
        slots[test].cohesion != Cohesion::Whole && only_shares_a_context(inventory, &tests[test])
    };
    let (mut waiting, running): (Vec<usize>, Vec<usize>) =
        (0..tests.len()).filter(|&test| chosen[test]).partition(may_wait);
    let mut checked: FxHashSet<(usize, usize)> = running.into_iter().flat_map(contexts_of).collect();
    // The first in the build's order has the fewest writers to wait for.
    waiting.retain(|&test| {
        let known = checked.len();
        checked.extend(contexts_of(test));
        checked.len() == known
    });
    for &test in &waiting {
        chosen[test] = false;
    }
    waiting
}

fn only_shares_a_context(inventory: &Inventory, test: &Test) -> bool {
    let suite = &inventory.suites[test.suite];
    let (Standing::Changed(changes), Some(latest)) = (&test.standing, test.stored.records.first()) else {
        return false;
    };
    let is_for_context = |id| {
        let part = suite.stale_facts.get(&id).and_then(|fact| Narrowed::of(&fact.input));
        matches!(part, Some(Narrowed::MembersForContext(_)))
    };
    !test.always
        && !test.contexts.is_empty()
        && !changes.is_empty()
        && changes.iter().all(is_for_context)
        && latest.outcome == Outcome::Passed
        && &*latest.facts & &suite.stale == *changes
}
