//! Cuts what tests print into lines, and marks the bounded part of it that files keep.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use foretest_core::SuiteKey;
use foretest_core::event::Printed;
use rustc_hash::FxHashMap;

/// The bytes that are kept of one test, and of a run.
const KEPT_OF_A_TEST: usize = 16 * 1024;
const KEPT_OF_A_RUN: usize = 4 * 1024 * 1024;
/// Text with no line end is passed on at this length.
const LONGEST_LINE: usize = 8 * 1024;

/// What one run does with its tests' output.
#[derive(Debug, Default)]
pub(crate) struct OutputPolicy {
    is_shown: bool,
    kept: AtomicUsize,
}

impl OutputPolicy {
    pub(crate) fn new(is_shown: bool) -> Self {
        Self { is_shown, kept: AtomicUsize::new(0) }
    }
}

/// The output of one request to a JVM. Both its output and its progress move this, so it is shared.
pub(crate) struct OutputLines<'a, F> {
    policy: &'a OutputPolicy,
    suite: &'a SuiteKey,
    send: F,
    printer: RefCell<Printer>,
    /// The bytes that are still kept of each test that has printed.
    room: RefCell<FxHashMap<String, usize>>,
}

/// The test that printed last, and its line so far.
#[derive(Default)]
struct Printer {
    id: String,
    unfinished: Vec<u8>,
}

impl<'a, F: Fn(Printed)> OutputLines<'a, F> {
    pub(crate) fn new(policy: &'a OutputPolicy, suite: &'a SuiteKey, send: F) -> Self {
        Self { policy, suite, send, printer: RefCell::default(), room: RefCell::default() }
    }

    pub(crate) fn push(&self, id: &str, bytes: &[u8]) {
        if id != self.printer.borrow().id {
            self.flush();
            self.printer.borrow_mut().id = id.to_owned();
        }
        if !self.policy.is_shown && self.room.borrow().get(id) == Some(&0) {
            return;
        }
        let unfinished = &mut self.printer.borrow_mut().unfinished;
        unfinished.extend(bytes);
        let end = match bytes.iter().rposition(|&byte| byte == b'\n') {
            Some(line_end) => unfinished.len() - bytes.len() + line_end + 1,
            None if unfinished.len() > LONGEST_LINE => start_of_last_character(unfinished),
            None => return,
        };
        self.pass_on(id, unfinished.drain(..end).as_slice());
    }

    /// Passes on a line that has no end.
    pub(crate) fn flush(&self) {
        let Printer { id, unfinished } = &mut *self.printer.borrow_mut();
        if !unfinished.is_empty() {
            self.pass_on(id, &std::mem::take(unfinished));
        }
    }

    fn pass_on(&self, id: &str, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes).into_owned();
        let mut rooms = self.room.borrow_mut();
        let room = rooms.entry(id.to_owned()).or_insert(KEPT_OF_A_TEST);
        let had_room = *room > 0;
        let left_in_run = KEPT_OF_A_RUN.saturating_sub(self.policy.kept.load(Ordering::Relaxed));
        let length = text.floor_char_boundary(left_in_run.min(*room));
        self.policy.kept.fetch_add(length, Ordering::Relaxed);
        let mut kept = text[..length].to_owned();
        if length < text.len() {
            *room = 0;
            if had_room {
                kept.push_str("\n[the rest was left out]\n");
            }
        } else {
            // Never 0 yet, so that a cut after this is still marked.
            *room = (*room - length).max(1);
        }
        let shown = if self.policy.is_shown { text } else { String::new() };
        if !shown.is_empty() || !kept.is_empty() {
            (self.send)(Printed { key: self.suite.test(id), shown, kept });
        }
    }
}

fn start_of_last_character(bytes: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0b1100_0000 == 0b1000_0000;
    bytes.iter().rposition(|&byte| !is_continuation(byte)).filter(|&start| start > 0).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(is_shown: bool, pieces: &[(&str, &[u8])]) -> Vec<Printed> {
        let (policy, suite, all) =
            (OutputPolicy::new(is_shown), SuiteKey::default(), RefCell::new(Vec::new()));
        let lines = OutputLines::new(&policy, &suite, |printed| all.borrow_mut().push(printed));
        for (id, bytes) in pieces {
            lines.push(id, bytes);
        }
        lines.flush();
        all.take()
    }

    #[test]
    fn pieces_become_lines_of_their_own_test() {
        let all = printed(true, &[("a", b"caf\xc3"), ("a", b"\xa9\nno end"), ("b", b"x")]);
        let texts: Vec<_> = all.iter().map(|printed| (&*printed.key.id, &*printed.shown)).collect();
        assert_eq!(texts, [("a", "café\n"), ("a", "no end"), ("b", "x")]);
    }

    #[test]
    fn a_flood_is_shown_whole_and_kept_in_part() {
        let flood = "é".repeat(100_000);
        let pieces: Vec<_> = flood.as_bytes().chunks(999).map(|bytes| ("a", bytes)).collect();
        for is_shown in [true, false] {
            let all = printed(is_shown, &pieces);
            let shown: String = all.iter().map(|printed| &*printed.shown).collect();
            let kept: String = all.iter().map(|printed| &*printed.kept).collect();
            assert_eq!(shown, if is_shown { &*flood } else { "" });
            assert_eq!(kept, format!("{}\n[the rest was left out]\n", &flood[..KEPT_OF_A_TEST]));
        }
    }
}
