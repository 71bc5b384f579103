//! Who counts as having read a shared database while a Spring context started.
//!
//! In the build that is the first class to need the context. Another class only starts it in a run that
//! leaves the first one out, and must not wait for the database's writers because of that.

use foretest_core::{Input, Remark, Trace};

use super::context::Context;
use super::shared_state::{JvmId, SharedState};
use crate::state_facts::state_id;

/// `Databases.java` ends the name of such a read with this.
const AT_A_START: &str = ", as a context starts";

/// Turns each such read in the trace into an ordinary one, or drops it.
pub(super) fn settle(context: &Context<'_>, state: &SharedState, jvm: JvmId, test: usize, trace: &mut Trace) {
    let is_at_a_start =
        |input: &Input| matches!(input, Input::LeftBehind { field, .. } if field.ends_with(AT_A_START));
    let taken = Vec::from_iter(trace.inputs.extract_if(.., |(input, _)| is_at_a_start(input)));
    for (input, _) in taken {
        let Input::LeftBehind { class, field, .. } = &*input else { continue };
        let (class, field) = (class.clone(), field.trim_end_matches(AT_A_START).to_owned());
        // A context that was closed starts again for a later class, which only the whole order shows.
        let counts = state.is_next_in_whole_order(context, jvm, test)
            || state.order().uses(test).reads.contains(&state_id(&class, &field))
            || !has_earlier_starter(context, state, test, trace);
        if counts {
            trace.inputs.push((Input::LeftBehind { class, field, times: 0 }.into(), 0));
        }
    }
}

/// Whether the records show each of the test's contexts in a class that the build runs before it.
fn has_earlier_starter(context: &Context<'_>, state: &SharedState, test: usize, trace: &Trace) -> bool {
    let (tests, on_record) = (&context.inventory.tests, &context.suite_of(test).remarks.contexts);
    let is_earlier = |&other: &usize| {
        tests[other].roots[0] < tests[test].roots[0] && state.order().jvm(other) == state.order().jvm(test)
    };
    let starts = Vec::from_iter(trace.inputs.iter().filter_map(|(input, _)| match Remark::of(input)? {
        Remark::Context(start) => Some(start),
        _ => None,
    }));
    // A context that failed to start has left no remark.
    !starts.is_empty()
        && starts.iter().all(|start| {
            let earlier = context.tests_of(tests[test].suite).filter(is_earlier);
            earlier.flat_map(|other| &tests[other].contexts).any(|&at| on_record[at].outcome == start.outcome)
        })
}
