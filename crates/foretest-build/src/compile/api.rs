//! Deciding which sources a change to another class can affect.
//!
//! Classes are known by the simple name of their top-level class. A source depends on every name that
//! its text or its class files mention. The text matters: an unused import, a constant in a `case`
//! label and a new class that shadows an imported one all leave no trace in the bytecode.

use std::hash::BuildHasher;

use foretest_bytecode::ClassSummary;
use foretest_core::{Fingerprint, Fingerprinter};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// A hashed simple name. A collision only recompiles more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Name(u32);

impl Name {
    pub(super) fn of_class(internal_name: &str) -> Self {
        Self::of_word(internal_name.rsplit('/').next().unwrap_or(internal_name).as_bytes())
    }

    fn of_word(word: &[u8]) -> Self {
        let outer = word.iter().skip(1).position(|&byte| byte == b'$').map_or(word.len(), |at| at + 1);
        // Only ASCII counts, so that the source's encoding does not matter.
        let ascii: Vec<u8> = word[..outer].iter().copied().filter(u8::is_ascii).collect();
        Self(FxBuildHasher.hash_one(ascii) as u32)
    }
}

/// What other sources can see of one class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Exposed {
    name: Name,
    fingerprint: Fingerprint,
    supertypes: Vec<Name>,
}

impl Exposed {
    pub(super) fn of(class: &ClassSummary) -> Option<Self> {
        let fingerprint = Fingerprinter::default()
            .add(class.name())
            .add_number(class.api().0)
            .add_number(class.constants().0)
            .finish();
        let supertypes = class.supertypes().iter().map(|name| Name::of_class(name)).collect();
        (!class.is_local()).then(|| Self { name: Name::of_class(class.name()), fingerprint, supertypes })
    }
}

/// What each name stands for on one class path.
pub(super) struct Api(FxHashMap<Name, u64>);

impl Api {
    pub(super) fn new<'a>(classes: impl Iterator<Item = &'a Exposed>) -> Self {
        let mut own: FxHashMap<Name, (u64, Vec<Name>)> = FxHashMap::default();
        for class in classes {
            let (sum, supertypes) = own.entry(class.name).or_default();
            *sum = sum.wrapping_add(class.fingerprint.0);
            supertypes.extend(&class.supertypes);
        }
        let with_inherited = |&name: &Name| {
            let (mut sum, mut seen, mut open) = (0u64, FxHashSet::default(), vec![name]);
            while let Some(next) = open.pop() {
                let is_new = seen.insert(next);
                if is_new && let Some((fingerprint, supertypes)) = own.get(&next) {
                    sum = sum.wrapping_add(*fingerprint);
                    open.extend(supertypes);
                }
            }
            (name, sum)
        };
        Self(own.keys().map(with_inherited).collect())
    }

    /// Changes whenever what one of these names stands for does.
    pub(super) fn seen_through(&self, names: &[Name]) -> u64 {
        names
            .iter()
            .filter_map(|name| self.0.get(name))
            .fold(0, |sum, &meaning| sum.wrapping_mul(31).wrapping_add(meaning))
    }
}

pub(super) fn fingerprint(classes: &[Exposed]) -> Fingerprint {
    Fingerprint(classes.iter().fold(0, |sum: u64, class| sum.wrapping_add(class.fingerprint.0)))
}

/// The words of a source outside its comments. Words in strings count too, which does no harm.
pub(super) fn names_in(source: &[u8]) -> Vec<Name> {
    let is_letter =
        |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii();
    let mut names = Vec::new();
    let mut quote: &[u8] = b"";
    let mut rest = source;
    while let Some(&byte) = rest.first() {
        let until = |end: &[u8]| {
            rest[2..]
                .windows(end.len())
                .position(|window| window == end)
                .map_or(rest.len(), |at| at + 2 + end.len())
        };
        let length = if is_letter(byte) {
            let length = rest.iter().position(|&byte| !is_letter(byte)).unwrap_or(rest.len());
            names.push(Name::of_word(&rest[..length]));
            length
        } else if !quote.is_empty() && rest.starts_with(quote) {
            let length = quote.len();
            quote = b"";
            length
        } else if !quote.is_empty() {
            if byte == b'\\' { 2 } else { 1 }
        } else if rest.starts_with(b"//") {
            rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len())
        } else if rest.starts_with(b"/*") {
            until(b"*/")
        } else {
            quote = [&b"\"\"\""[..], b"\"", b"'"]
                .into_iter()
                .find(|mark| rest.starts_with(mark))
                .unwrap_or_default();
            quote.len().max(1)
        };
        rest = &rest[length.min(rest.len())..];
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_code_and_not_in_comments() {
        let source = r#"import a.Used; /* Block */ class A { // Line
            String url = "http://x\"/*"; char c = '"'; Café$Inner after; String t = """
            " // """; Last last; }"#;
        let names = names_in(source.as_bytes());
        let has = |class| names.contains(&Name::of_class(class));
        assert!(has("a/Used$Nested") && has("Café") && has("Last"));
        assert!(!has("Block") && !has("Line"));
    }

    #[test]
    fn a_change_to_a_supertype_shows_through_its_subtypes() {
        let class = |name, fingerprint, parent| Exposed {
            name: Name::of_class(name),
            fingerprint: Fingerprint(fingerprint),
            supertypes: vec![Name::of_class(parent)],
        };
        let seen = |top, name| {
            let classes = [
                class("Top", top, "Object"),
                class("Mid", 10, "Top"),
                class("Low", 20, "Mid"),
                class("Other", 30, "Object"),
            ];
            Api::new(classes.iter()).seen_through(&[Name::of_class(name)])
        };
        assert_ne!(seen(1, "Low"), seen(2, "Low"));
        assert_eq!(seen(1, "Other"), seen(2, "Other"));
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn no_text_yields_more_names_than_it_has_bytes(source in r#"[a/*"'\\\n ]{0,40}"#) {
            assert!(names_in(source.as_bytes()).len() <= source.len());
        }
    }
}
