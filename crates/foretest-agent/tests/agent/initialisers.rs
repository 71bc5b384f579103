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
