//! What tests depend on, given small lists of the agent's messages.

use std::sync::Arc;

use foretest_bytecode::ClassSummary;
use foretest_core::{Input, Remark, Trace};
use foretest_trace::{Recording, ScopeId, ScopeKind, kind_names};
use proptest::prelude::*;

/// Plays the agent. Files stand for work, since they need no class.
struct Jvm {
    recording: Recording,
    described: Vec<(String, String, String)>,
    waiting: Vec<u8>,
}

impl Jvm {
    fn new() -> Self {
        let classes = Arc::new(Vec::<ClassSummary>::new().into_iter().collect());
        Self { recording: Recording::new(classes, ""), described: Vec::new(), waiting: Vec::new() }
    }

    fn describe(&mut self, kind: &str, name: &str, detail: &str) -> u32 {
        let key = (kind.to_owned(), name.to_owned(), detail.to_owned());
        if let Some(id) = self.described.iter().position(|known| *known == key) {
            return id as u32;
        }
        let id = self.described.len() as u32;
        self.described.push(key);
        self.send(0, &[id]);
        self.waiting.extend([kind_names().iter().position(|known| known == kind).unwrap() as u8, 0]);
        self.text(name);
        self.text(detail);
        self.waiting.extend(0_u32.to_be_bytes());
        id
    }

    fn send(&mut self, tag: u8, numbers: &[u32]) {
        self.waiting.push(tag);
        self.waiting.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
    }

    fn text(&mut self, text: &str) {
        self.waiting.extend((text.len() as u32).to_be_bytes());
        self.waiting.extend(text.as_bytes());
    }

    fn see(&mut self, kind: &str, name: &str) -> u32 {
        let id = self.describe(kind, name, "");
        self.send(HIT, &[id, 1]);
        id
    }

    fn read(&mut self, file: &str) -> u32 {
        self.see("FILE", file)
    }

    fn drain(&mut self) {
        self.recording.feed(&std::mem::take(&mut self.waiting)).unwrap();
    }

    fn open(&mut self, kind: ScopeKind, parents: &[ScopeId]) -> ScopeId {
        self.drain();
        self.recording.open(kind, parents, None)
    }

    fn close(&mut self, scope: ScopeId) -> Option<Trace> {
        self.drain();
        self.recording.close(scope);
        self.recording.trace(&[scope])
    }

    /// Runs a test, and gives the files that it depends on.
    fn test(&mut self, parents: &[ScopeId], body: impl FnOnce(&mut Self)) -> Vec<String> {
        let scope = self.open(ScopeKind::Test, parents);
        body(self);
        files(&self.close(scope).unwrap())
    }
}

const HIT: u8 = 1;
const CONTEXT: u8 = 2;
const MARK: u8 = 3;
const USED: u8 = 4;
const WROTE: u8 = 5;
const FOR_ALL_LATER_TESTS: u8 = 9;
const BROKEN: u8 = 10;

fn files(trace: &Trace) -> Vec<String> {
    let mut files = Vec::new();
    for (input, _) in &trace.inputs {
        if let Input::File(name) = &**input {
            files.push(name.clone());
        }
    }
    files.sort();
    files
}

fn reading(file: &str) -> impl FnOnce(&mut Jvm) {
    move |jvm| {
        jvm.read(file);
    }
}

#[test]
fn a_test_depends_on_its_own_scope_and_those_around_it() {
    let mut jvm = Jvm::new();
    jvm.read("start");
    let class = jvm.open(ScopeKind::Container, &[]);
    jvm.read("set-up");
    assert_eq!(jvm.test(&[class], reading("a")), ["a", "set-up", "start"]);
    assert_eq!(jvm.test(&[class], reading("b")), ["b", "set-up", "start"]);
    jvm.close(class);
    assert_eq!(jvm.test(&[], reading("c")), ["c", "start"]);
}

#[test]
fn tests_that_run_at_once_share_what_is_seen() {
    let mut jvm = Jvm::new();
    let [left, right] = [(); 2].map(|()| jvm.open(ScopeKind::Test, &[]));
    jvm.read("both");
    assert_eq!(files(&jvm.close(left).unwrap()), ["both"]);
    jvm.read("right");
    assert_eq!(files(&jvm.close(right).unwrap()), ["both", "right"]);
}

#[test]
fn a_region_is_inherited_without_the_rest_of_the_test_that_ran_it() {
    let mut jvm = Jvm::new();
    jvm.test(&[], |jvm| {
        jvm.read("outside");
        let (context, inside) = (jvm.see("SPRINGCONTEXT", "1"), jvm.read("inside"));
        jvm.send(CONTEXT, &[1, 0, context]);
        jvm.send(MARK, &[1, inside]);
    });
    let getting = |name| move |jvm: &mut Jvm| _ = jvm.see("SPRINGCONTEXT", name);
    assert_eq!(jvm.test(&[], getting("1")), ["inside"]);
    assert_eq!(jvm.test(&[], getting("2")), [""; 0]);
}

#[test]
fn the_reader_of_a_file_inherits_from_those_who_wrote_it_since_it_was_last_replaced() {
    let mut jvm = Jvm::new();
    for (source, replaces) in [("overwritten", 1), ("written", 1), ("appended", 0)] {
        jvm.test(&[], |jvm| {
            jvm.read(source);
            let file = jvm.describe("WRITTENFILE", "/out", "");
            jvm.send(WROTE, &[file, replaces, u32::MAX]);
        });
    }
    assert_eq!(jvm.test(&[], |jvm| _ = jvm.see("WRITTENFILE", "/out")), ["appended", "written"]);
}

#[test]
fn what_counts_for_all_later_tests_spares_the_earlier_ones() {
    let mut jvm = Jvm::new();
    let earlier = jvm.open(ScopeKind::Test, &[]);
    jvm.read("own");
    jvm.close(earlier);
    jvm.test(&[], |jvm| {
        let services = jvm.read("services");
        jvm.send(FOR_ALL_LATER_TESTS, &[services]);
    });
    assert_eq!(jvm.test(&[], |_| {}), ["services"]);
    assert_eq!(files(&jvm.recording.trace(&[earlier]).unwrap()), ["own"]);
}

#[test]
fn a_test_with_thousands_of_invocations_keeps_its_own_narrow_dependencies() {
    let mut jvm = Jvm::new();
    jvm.test(&[], |jvm| {
        jvm.read("source");
        let file = jvm.describe("WRITTENFILE", "/out", "");
        jvm.send(WROTE, &[file, 1, u32::MAX]);
    });
    let mut invocations = Vec::new();
    for _ in 0..2000 {
        let invocation = jvm.open(ScopeKind::Test, &[]);
        jvm.see("WRITTENFILE", "/out");
        jvm.close(invocation);
        invocations.push(invocation);
    }
    let trace = jvm.recording.trace(&invocations).unwrap();
    assert_eq!(files(&trace), ["source"]);
    assert!(trace.inputs.iter().all(|(input, _)| **input != Input::Everything));
}

#[test]
fn a_broken_agent_gives_a_notice_and_no_trace() {
    let mut jvm = Jvm::new();
    let scope = jvm.open(ScopeKind::Test, &[]);
    jvm.send(BROKEN, &[]);
    jvm.text("it failed");
    assert!(jvm.close(scope).is_none());
    assert!(jvm.recording.take_notices()[0].starts_with("it failed"));
}

#[test]
fn a_message_about_something_never_described_is_an_error() {
    let mut jvm = Jvm::new();
    let scope = jvm.open(ScopeKind::Test, &[]);
    jvm.send(HIT, &[7, 1]);
    assert!(jvm.recording.feed(&std::mem::take(&mut jvm.waiting)).is_err());
    assert!(jvm.close(scope).is_none());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_reader_inherits_from_just_the_earlier_tests_that_added_to_the_state(
        adds in proptest::collection::vec(any::<bool>(), 1..12),
    ) {
        const READ: u32 = 1;
        const ADDED_TO: u32 = 8;
        let (mut jvm, mut writers) = (Jvm::new(), Vec::new());
        for (index, adds) in adds.into_iter().enumerate() {
            let own = format!("{index:02}");
            let files = jvm.test(&[], |jvm| {
                jvm.read(&own);
                let state = jvm.describe("STATE", "a/B", "field");
                jvm.send(USED, &[state, if adds { ADDED_TO } else { READ }]);
            });
            if adds {
                prop_assert_eq!(files, [own.clone()]);
                writers.push(own);
            } else {
                prop_assert_eq!(files, [writers.clone(), vec![own]].concat());
            }
        }
    }

    #[test]
    fn any_bytes_give_messages_or_an_error(bytes in proptest::collection::vec(0_u8..16, 0..64)) {
        let mut jvm = Jvm::new();
        let scope = jvm.open(ScopeKind::Test, &[]);
        let fed = jvm.recording.feed(&bytes);
        jvm.recording.close(scope);
        prop_assert!(fed.is_ok() || jvm.recording.trace(&[scope]).is_none());
    }
}

#[test]
fn a_context_was_loaded_too_early_only_if_it_read_what_a_set_up_then_changed() {
    const READ: u32 = 1;
    const ADDED_TO: u32 = 8;
    let was_too_early = |ways_of_loading: u32| {
        let mut jvm = Jvm::new();
        let state = jvm.describe("STATE", "Shop", "stock");
        let loading = jvm.open(ScopeKind::Container, &[]);
        jvm.see("SPRINGCONTEXT", "1");
        jvm.send(USED, &[state, ways_of_loading]);
        jvm.close(loading);
        jvm.recording.note_preload(loading);

        let test = jvm.open(ScopeKind::Test, &[]);
        jvm.send(USED, &[state, ADDED_TO]);
        jvm.see("SPRINGCONTEXT", "1");
        jvm.close(test)
            .unwrap()
            .inputs
            .iter()
            .any(|(input, _)| Remark::of(input) == Some(Remark::LoadedTooEarly))
    };
    assert!(was_too_early(READ));
    assert!(!was_too_early(ADDED_TO));
}
