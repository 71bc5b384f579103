//! An initialiser runs once, so it can matter which test sets it off.

use crate::harness::Compiled;

const SOURCE: &str = r#"package made;
import java.util.*;
final class Rates {
  static final Map<String, Integer> BY_NAME = new HashMap<>();
  static class Snapshot { static final int VAT = BY_NAME.getOrDefault("vat", 0); }
  static int first() { return Snapshot.VAT; }
  static int second() { return Snapshot.VAT; }
  static int change() { BY_NAME.put("vat", 20); return 0; }
  static int third() { return Snapshot.VAT; }
}"#;

#[test]
fn a_copy_of_state_needs_its_maker_only_once_that_state_has_changed() {
    let Some(compiled) = Compiled::new(8, &[("Rates.java".into(), SOURCE.into())]) else { return };
    let tests = ["first", "second", "change", "third"].map(|test| format!("made.Rates#{test}"));
    let ran = compiled.run(&tests, &[]);
    let needs_the_first = |test: usize| !ran[test].reads().is_disjoint(&ran[0].writes());
    assert!(!needs_the_first(1), "{:?}", ran[1].reads());
    assert!(needs_the_first(3), "{:?}", ran[3].reads());
}

const CURSORS: &str = r#"package made;
import java.util.*;
final class Rates {
  static final Map<String, Integer> BY_NAME = new HashMap<>();
  static final class Cursor {
    Integer next;
    Integer peek() { if (next == null) next = BY_NAME.getOrDefault("vat", 0); return next; }
  }
  static final Cursor SHARED = new Cursor();
  static int fills() { return SHARED.peek(); }
  static int hasItsOwn() { return new Cursor().peek(); }
  static int change() { BY_NAME.put("vat", 20); return 0; }
  static int uses() { return SHARED.peek(); }
}"#;

#[test]
fn a_fill_of_an_object_that_is_not_shared_makes_no_writer() {
    let Some(compiled) = Compiled::new(8, &[("Rates.java".into(), CURSORS.into())]) else { return };
    let tests =
        ["fills", "hasItsOwn", "change", "hasItsOwn", "uses"].map(|test| format!("made.Rates#{test}"));
    let ran = compiled.run(&tests, &[]);
    let is_needed = |test: usize| !ran[4].reads().is_disjoint(&ran[test].writes());
    assert_eq!([0, 1, 3].map(is_needed), [true, false, false], "{:?}", ran[4].reads());
}
