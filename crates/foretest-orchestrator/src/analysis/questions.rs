//! What `rank` and `explain` ask.

use std::path::{Path, PathBuf};

use foretest_core::event::{self, Rank};
use foretest_core::{Error, ErrorKind, Input, Result};
use serde::{Deserialize, Serialize};

use super::{MethodReach, View};
use crate::sources::without_source_extension;
use crate::{Chance, Explanation, targets, unreached};

/// A question about a built project.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Question {
    /// What would run, in what order?
    Ranks,
    /// Why are the tests of this name at risk or clean? Or else, which tests reach this method or class?
    Name(String),
    /// Which tests reach the methods of this source file?
    File(PathBuf),
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    /// The plan, and every test in running order with its chance of failure.
    Ranks(event::Plan, Vec<(Rank, f64)>),
    /// The tests that were named.
    Tests(Vec<(Explanation, Chance)>),
    /// The methods that were named.
    Methods(Vec<MethodReach>),
}

impl View<'_> {
    pub(crate) fn answer(&self, question: &Question) -> Result<Answer> {
        match question {
            Question::Ranks => self.ranks(),
            Question::File(file) => self.methods_in(file),
            Question::Name(name) => match targets::glob_for(self.inventory, name) {
                Ok(glob) => self.plan.explain(self.store, self.inventory, &glob).map(Answer::Tests),
                Err(no_test) => match self.methods_named(name)? {
                    methods if methods.is_empty() => Err(no_test),
                    methods => Ok(Answer::Methods(methods)),
                },
            },
        }
    }

    fn ranks(&self) -> Result<Answer> {
        let Self { store, sources, inventory, plan, changed_methods } = *self;
        let rank = |(test, selected): (usize, bool)| {
            let probability = if inventory.tests[test].is_at_risk() { plan.probability(test) } else { 0.0 };
            (plan.rank(inventory, test, selected), probability)
        };
        let unreached = unreached::among(store, sources, inventory, plan, changed_methods)?;
        Ok(Answer::Ranks(
            plan.event(inventory, unreached, &|_| false),
            plan.running_order(inventory).into_iter().map(rank).collect(),
        ))
    }

    fn methods_in(&self, file: &Path) -> Result<Answer> {
        let classes = self.sources.classes_in(file);
        if classes.is_empty() {
            return Err(Error::new(
                ErrorKind::NoTests,
                format!("no test's class path has a class from {}", file.display()),
            )
            .with_hint("name a source file of a module that has tests, or that one with tests uses"));
        }
        Ok(Answer::Methods(self.reach(&classes, usize::MAX)?.methods))
    }

    /// Takes `Cart`, `Cart.total`, `shop.Cart#total` and `Cart.total(int, int)`.
    fn methods_named(&self, typed: &str) -> Result<Vec<MethodReach>> {
        let typed: String = without_source_extension(typed).split_whitespace().collect();
        let (path, parameters) = typed.split_at(typed.find('(').unwrap_or(typed.len()));
        let whole_classes = self.sources.classes_named(path);
        if !whole_classes.is_empty() && parameters.is_empty() {
            return Ok(self.reach(&whole_classes, usize::MAX)?.methods);
        }
        let (classes, name) = match path.rsplit_once(['.', '#']) {
            Some((class, name)) if whole_classes.is_empty() => (self.sources.classes_named(class), name),
            _ => (whole_classes, "<init>"),
        };
        let mut methods = self.reach(&classes, usize::MAX)?.methods;
        methods.retain(|reach| {
            let has_name = matches!(&reach.method, Input::Method { method, .. } if method.split('(').next() == Some(name));
            has_name && reach.method.to_string().replace(' ', "").ends_with(parameters)
        });
        Ok(methods)
    }
}
