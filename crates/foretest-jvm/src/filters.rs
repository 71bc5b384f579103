//! The build's filters that the frameworks do not apply themselves: name patterns and categories.

use std::iter::Peekable;

use foretest_core::{Error, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::FoundTest;
use foretest_java::{Framework, Launch};

#[derive(Debug)]
pub(crate) struct Filters {
    include_tests: GlobSet,
    exclude_tests: GlobSet,
    include_categories: Vec<String>,
    exclude_categories: Vec<String>,
}

impl Filters {
    pub(crate) fn of(launch: &Launch) -> Result<Self> {
        let has_categories = launch.framework == Framework::JUnit4;
        let categories = |tags: &[String]| if has_categories { tags.to_vec() } else { Vec::new() };
        Ok(Self {
            include_tests: glob_set(&launch.include_tests)?,
            exclude_tests: glob_set(&launch.exclude_tests)?,
            include_categories: categories(&launch.include_tags),
            exclude_categories: categories(&launch.exclude_tags),
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.include_tests.is_empty()
            && self.exclude_tests.is_empty()
            && self.include_categories.is_empty()
            && self.exclude_categories.is_empty()
    }

    /// Including a class brings all that runs within it. Excluding one only reaches that far if it is the root.
    pub(crate) fn admit(&self, root: &str, test: &FoundTest) -> bool {
        let without_parameters = test.id.split('(').next().unwrap_or_default();
        let (class, method) = without_parameters.split_once('#').unwrap_or((without_parameters, ""));
        let names_class = |globs: &GlobSet, class: &str, suffix: &str| {
            let simple_name = class.rsplit('.').next().unwrap_or(class);
            [class, simple_name].iter().any(|name| globs.is_match(format!("{name}{suffix}")))
        };
        let names_in = |globs: &GlobSet, class: &str| {
            names_class(globs, class, "") || names_class(globs, class, &format!(".{method}"))
        };
        let named = |globs: &GlobSet| {
            globs.is_match(&test.id) || globs.is_match(without_parameters) || names_in(globs, class)
        };
        let mut around = enclosing_within(root, class).chain([root]);
        let is_included = self.include_tests.is_empty()
            || named(&self.include_tests)
            || around.any(|outer| names_in(&self.include_tests, outer));
        let in_any = |expressions: &[String]| expressions.iter().any(|text| holds(text, &test.tags));
        is_included
            && !named(&self.exclude_tests)
            && !names_class(&self.exclude_tests, root, "")
            && (self.include_categories.is_empty() || in_any(&self.include_categories))
            && !in_any(&self.exclude_categories)
    }
}

/// The classes around this one that run as parts of the root. A static nested class is a root of its own.
fn enclosing_within<'a>(root: &str, class: &'a str) -> impl Iterator<Item = &'a str> {
    let enclosing = class.match_indices('$').map(|(end, _)| &class[..end]);
    enclosing.filter(move |outer| outer.starts_with(root))
}

fn glob_set(patterns: &[String]) -> Result<GlobSet> {
    let refuse =
        |error| Error::usage(format!("the build filters tests by a pattern that is not valid: {error}"));
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(GlobBuilder::new(pattern).backslash_escape(true).build().map_err(refuse)?);
    }
    set.build().map_err(refuse)
}

/// Evaluates an expression such as `com.acme.Fast AND NOT (Slow, Flaky)`, as Surefire takes them.
fn holds(expression: &str, categories: &[String]) -> bool {
    let mut spaced = expression.replace("&&", "&").replace("||", "|");
    for operator in ['&', '|', ',', '!', '(', ')'] {
        spaced = spaced.replace(operator, &format!(" {operator} "));
    }
    Evaluation { words: spaced.split_whitespace().peekable(), categories, depth: 0 }.any()
}

struct Evaluation<'a> {
    words: Peekable<std::str::SplitWhitespace<'a>>,
    categories: &'a [String],
    depth: u32,
}

impl Evaluation<'_> {
    const DEEPEST: u32 = 100;

    fn any(&mut self) -> bool {
        let mut value = self.all();
        while self.take(&["|", ",", "OR"]) {
            value |= self.all();
        }
        value
    }

    fn all(&mut self) -> bool {
        let mut value = self.one();
        while self.take(&["&", "AND"]) {
            value &= self.one();
        }
        value
    }

    fn one(&mut self) -> bool {
        let mut is_negated = false;
        while self.take(&["!", "NOT"]) {
            is_negated = !is_negated;
        }
        if self.depth < Self::DEEPEST && self.take(&["("]) {
            self.depth += 1;
            let value = self.any();
            self.depth -= 1;
            self.take(&[")"]);
            return value != is_negated;
        }
        let name = self.words.next().map(|word| word.strip_suffix(".class").unwrap_or(word));
        name.is_some_and(|name| self.categories.iter().any(|category| category.ends_with(name))) != is_negated
    }

    fn take(&mut self, spellings: &[&str]) -> bool {
        self.words
            .next_if(|word| spellings.iter().any(|spelling| word.eq_ignore_ascii_case(spelling)))
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_as_gradle_s_do() {
        let matches = |glob: &str| {
            let filters =
                Filters::of(&Launch { include_tests: vec![glob.into()], ..Launch::default() }).unwrap();
            let test = FoundTest { id: "com.acme.CartTest#addsTax".into(), tags: Vec::new() };
            filters.admit("com.acme.CartTest", &test)
        };
        for pattern in
            ["*Test", "CartTest", "CartTest.addsTax", "com.acme.*", "*.adds*", "com.acme.CartTest", "*Tax"]
        {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["Cart", "*IT", "acme.CartTest", "CartTest.adds"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }

    /// The expected lists are what Gradle 9.3 runs.
    #[test]
    fn names_reach_the_classes_within_a_root_and_no_other_root() {
        let tests = [
            ("p.Demo", "p.Demo#top(int)"),
            ("p.Demo", "p.Demo$Inner#inner"),
            ("p.Demo", "p.Demo$Inner$Deep#deep"),
            ("p.Demo", "p.Base$Inherited#inherited"),
            ("p.Demo$Static", "p.Demo$Static#alone"),
            ("p.All", "p.Member#member"),
        ];
        for (include, exclude, expected) in [
            ("*Demo", "", "top inner deep inherited"),
            ("Demo", "", "top inner deep inherited"),
            ("p.Demo.top", "", "top"),
            ("*Demo.inner", "", "inner"),
            ("Demo$Inner", "", "inner deep"),
            ("Inner", "", ""),
            ("*Static", "", "alone"),
            ("*All", "", "member"),
            ("*Base", "", ""),
            ("", "*Demo", "alone member"),
            ("", "*Inner", "top deep inherited alone member"),
            ("", "*Demo.inner", "top inner deep inherited alone member"),
            ("", "*Base", "top inner deep inherited alone member"),
        ] {
            let globs = |glob: &str| glob.split_whitespace().map(String::from).collect();
            let launch =
                Launch { include_tests: globs(include), exclude_tests: globs(exclude), ..Launch::default() };
            let filters = Filters::of(&launch).unwrap();
            let admitted = tests.iter().filter(|(root, id)| {
                filters.admit(root, &FoundTest { id: id.to_string(), tags: Vec::new() })
            });
            let methods: Vec<_> = admitted.map(|(_, id)| id.split(['#', '(']).nth(1).unwrap()).collect();
            assert_eq!(methods.join(" "), expected, "+{include} -{exclude}");
        }
    }

    #[test]
    fn category_expressions_follow_the_usual_precedence() {
        let categories = ["com.acme.Fast".to_owned(), "com.acme.Db".to_owned()];
        for (expression, expected) in [
            ("com.acme.Fast.class", true),
            ("Slow, Fast", true),
            ("Fast && !Db", false),
            ("Slow AND Db OR Fast", true),
            ("Fast AND NOT (Slow || Db)", false),
            ("", false),
        ] {
            assert_eq!(holds(expression, &categories), expected, "{expression}");
        }
    }
}
