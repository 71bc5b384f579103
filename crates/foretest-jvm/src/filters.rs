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

    pub(crate) fn admit(&self, test: &FoundTest) -> bool {
        let without_parameters = test.id.split('(').next().unwrap_or_default();
        let named = |globs: &GlobSet| globs.is_match(&test.id) || globs.is_match(without_parameters);
        let in_any = |expressions: &[String]| expressions.iter().any(|text| holds(text, &test.tags));
        (self.include_tests.is_empty() || named(&self.include_tests))
            && !named(&self.exclude_tests)
            && (self.include_categories.is_empty() || in_any(&self.include_categories))
            && !in_any(&self.exclude_categories)
    }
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
