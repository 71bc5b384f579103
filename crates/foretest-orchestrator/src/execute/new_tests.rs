//! Guesses what a test with no record does with shared state, so that its first run can already count.
//!
//! A wrong guess only costs time, since every run is judged by what it was seen to do.

use foretest_select::{StateId, StateUse};

use crate::inventory::Test;

/// With fewer tests, what they all change may as well be their own doing as that of their set-up.
const LEAST_FOR_A_SET_UP: usize = 3;

/// For each such test in a class that has records: it reads what any other test of the class reads, and
/// changes what all of them change, which is mostly the class's set-up.
pub(super) fn guess_state_uses(tests: &[Test]) -> Vec<(usize, StateUse)> {
    let (mut guesses, mut start) = (Vec::new(), 0);
    for class in tests.chunk_by(|a, b| (a.suite, a.roots[0]) == (b.suite, b.roots[0])) {
        let places = start..start + class.len();
        start = places.end;
        let unrecorded = Vec::from_iter(places.filter(|&test| tests[test].stored.records.is_empty()));
        if unrecorded.is_empty() {
            continue;
        }
        let known: Vec<&StateUse> =
            class.iter().filter_map(|test| Some(&test.state_use.as_ref()?.uses)).collect();
        let Some(first) = known.first() else { continue };
        let common = |part: fn(&StateUse) -> &Vec<StateId>| {
            let is_common = |state: &StateId| {
                known.len() >= LEAST_FOR_A_SET_UP && known.iter().all(|uses| part(uses).contains(state))
            };
            part(first).iter().copied().filter(is_common).collect()
        };
        let mut reads: Vec<StateId> = known.iter().flat_map(|uses| &uses.reads).copied().collect();
        reads.sort_unstable();
        reads.dedup();
        let guess = StateUse { reads, writes: common(|uses| &uses.writes), adds: common(|uses| &uses.adds) };
        guesses.extend(unrecorded.into_iter().map(|test| (test, guess.clone())));
    }
    guesses
}
