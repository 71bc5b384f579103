//! Names as Windows and macOS compare them.

use unicode_normalization::UnicodeNormalization;

/// The same text for all spellings that may name one file: any letter case, and accents composed or not.
///
/// It is used on every system, since a Linux machine may work on another system's disk.
pub fn folded_name(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfd().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_the_form_of_accents_do_not_count() {
        assert_eq!(folded_name("Data/CAF\u{c9}.json"), folded_name("data/cafe\u{301}.JSON"));
        assert_eq!(folded_name("ΟΔΟΣ"), folded_name("οδος"));
        assert!(folded_name("Data/é").starts_with(&folded_name("DATA/")));
        assert_ne!(folded_name("caf\u{e9}"), folded_name("cafe"));
    }
}
