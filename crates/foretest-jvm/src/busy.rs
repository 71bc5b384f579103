//! Tells an endless loop from a wait, so that the loop can be ended long before a test's time limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use foretest_core::event::Failure;

use crate::tree::Tree;

const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// A test that sleeps and polls is running for some of the looks.
const LOOKS: u32 = 3;
/// How the message of each failure begins that a time limit of foretest's has caused.
pub(crate) const TIMED_OUT: &str = "timed out";
const MESSAGE: &str = "it is still computing long after it usually ends, and seems to loop for ever. \
                       If it is only slow, run it again without saving, or set `timeout`";

/// Whether foretest itself ended the test for taking too long. A test's own failure has an exception.
pub fn was_timed_out(failure: &Failure) -> bool {
    failure.exception.is_empty() && failure.message.starts_with(TIMED_OUT)
}

#[derive(Default)]
pub(crate) struct BusyCheck {
    limits: Arc<HashMap<String, Duration>>,
    /// The node that is past its limit, and for how many looks in a row its thread was running.
    suspect: Option<(usize, u32)>,
    next_look: Duration,
}

impl BusyCheck {
    pub(crate) fn new(limits: Arc<HashMap<String, Duration>>) -> Self {
        Self { limits, ..Self::default() }
    }

    /// The node whose thread should be looked at now.
    pub(crate) fn due(&mut self, tree: &Tree, now: Duration) -> Option<usize> {
        if self.limits.is_empty() || now < self.next_look {
            return None;
        }
        self.next_look = now + BETWEEN_LOOKS;
        let is_late = |&number: &usize| {
            let node = &tree.nodes[number];
            node.is_case
                && self.limits.get(&node.id).is_some_and(|&limit| now.saturating_sub(node.active_at) > limit)
        };
        let late = tree.innermost().into_iter().find(is_late);
        self.suspect = late.map(|node| self.suspect.filter(|suspect| suspect.0 == node).unwrap_or((node, 0)));
        late
    }

    /// Takes the threads' stacks, which begin with the suspect's. Gives the node and its failure if it loops.
    pub(crate) fn judge(&mut self, mut threads: Box<Failure>) -> Option<(usize, Box<Failure>)> {
        let (node, looks) = self.suspect.as_mut()?;
        *looks = if is_computing(&threads.stack_trace) { *looks + 1 } else { 0 };
        threads.message = format!("{TIMED_OUT}: {MESSAGE}");
        (*looks >= LOOKS).then_some((*node, threads))
    }
}

/// The JVM calls a thread runnable also while it waits for input in native code.
fn is_computing(dump: &str) -> bool {
    let mut lines = dump.lines();
    lines.next().is_some_and(|thread| thread.ends_with(" RUNNABLE"))
        && lines.next().is_some_and(|frame| !frame.ends_with("(Native Method)"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_thread_in_java_code_is_computing() {
        assert!(is_computing("\"main\" RUNNABLE\n\tat com.acme.Cart.total(Cart.java:7)\n"));
        assert!(!is_computing("\"main\" RUNNABLE\n\tat sun.nio.ch.Net.poll(Native Method)\n"));
        assert!(!is_computing("\"main\" TIMED_WAITING\n\tat java.lang.Thread.sleep(Thread.java:1)\n"));
    }
}
