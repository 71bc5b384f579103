//! What the names of a test and of a changed method say about each other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Change;

/// Shorter words, such as "is" and "to", turn up inside names by chance.
const SHORTEST_WORD: usize = 3;

/// The names that a test of one change is likely to have in its own.
pub(crate) struct Subject<'a> {
    class: &'a str,
    words: Vec<String>,
}

impl<'a> Subject<'a> {
    pub(crate) fn of(change: &'a Change) -> Self {
        let method = match change.name.split('(').next() {
            Some("<init>") => "constructor",
            Some(name) if change.instructions.is_some() => name,
            _ => "",
        };
        let mut words = words_of(method);
        words.retain(|word| word.len() >= SHORTEST_WORD && word != "get" && word != "set");
        Self { class: top_level_name(&change.class), words }
    }

    pub(crate) fn names_class(&self, simple_test_class: &str) -> bool {
        !self.class.is_empty() && simple_test_class.contains(self.class)
    }

    /// The share of the method's words that are in a test's lower-case name.
    pub(crate) fn share_of_words_in(&self, test_name: &str) -> f64 {
        let found = self.words.iter().filter(|word| test_name.contains(word.as_str())).count();
        found as f64 / self.words.len().max(1) as f64
    }
}

/// Finds the test classes that are named after any changed class.
pub(super) struct ChangedClasses<'a> {
    names: FxHashSet<&'a str>,
    answers: FxHashMap<&'a str, bool>,
}

impl<'a> ChangedClasses<'a> {
    pub(super) fn new(changes: &'a [Change]) -> Self {
        let names =
            changes.iter().map(|change| top_level_name(&change.class)).filter(|name| !name.is_empty());
        Self { names: names.collect(), answers: FxHashMap::default() }
    }

    pub(super) fn has_namesake_of(&mut self, test_class: &'a str) -> bool {
        let simple = simple_name(test_class);
        *self.answers.entry(simple).or_insert_with(|| self.names.iter().any(|name| simple.contains(name)))
    }
}

pub(crate) fn simple_name(class: &str) -> &str {
    class.rsplit(['.', '/']).next().unwrap_or(class)
}

pub(crate) fn top_level_class(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

fn top_level_name(class: &str) -> &str {
    top_level_class(simple_name(class))
}

fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower_case = false;
    for letter in name.chars() {
        if !letter.is_alphanumeric() || letter.is_uppercase() && after_lower_case {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
        after_lower_case = letter.is_lowercase();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn method(class: &str, name: &str) -> Change {
        Change { class: class.into(), name: name.into(), instructions: Some(1), node: 0 }
    }

    #[test]
    fn a_method_is_known_by_the_words_that_say_something() {
        let words = |name| Subject::of(&method("Cart", name)).words;
        assert_eq!(words("getTotalInUSD(Lacme/Rate;)J"), ["total", "usd"]);
        assert_eq!(words("añadir_artículo"), ["añadir", "artículo"]);
        assert_eq!(words("<init>()V"), ["constructor"]);
        assert_eq!(Subject::of(&method("Cart", "addItem()V")).share_of_words_in("testadd"), 0.5);
        assert_eq!(Subject::of(&method("Cart", "of()V")).share_of_words_in("testof"), 0.0);
    }

    #[test]
    fn a_nested_class_goes_by_the_class_that_holds_it() {
        assert!(Subject::of(&method("com/acme/Cart$Line", "add")).names_class("TestCart"));
        assert!(!Subject::of(&method("com.acme.Cart$Line", "add")).names_class("LineTest"));
        assert!(!Subject::of(&method("", "add")).names_class("CartTest"));
    }
}
