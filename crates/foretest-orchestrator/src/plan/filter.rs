//! Applies `--module`, `--test` and `--exclude-tag`.

use std::collections::BTreeSet;

use foretest_core::{Error, ErrorKind, Event, Result};

use crate::config::{Strategy, TestGlob};
use crate::inventory::{Inventory, Scope, Test};
use crate::options::Selection;
use crate::{Config, Emit};

impl Selection {
    pub(crate) fn strategy_under(&self, config: &Config) -> Strategy {
        self.strategy.or(config.strategy).unwrap_or_default()
    }

    /// Whether clean tests may be run or named, so that all of them have to be read.
    pub(crate) fn concerns_clean_tests(&self, config: &Config) -> bool {
        let strategy = self.strategy_under(config);
        let has_threshold = self.threshold.or(config.threshold(strategy)).is_some();
        self.all
            || config.coverage
            || has_threshold
            || strategy == Strategy::Bn
            || !self.tests.is_empty()
            || !self.modules.is_empty()
    }

    pub(crate) fn excludes_by_tag(&self, test: &Test) -> bool {
        self.exclude_tags.iter().any(|excluded| test.tags.iter().any(|tag| names_tag(excluded, tag)))
    }
}

/// A JUnit 4 category may be named without its package.
pub(super) fn names_tag(typed: &str, tag: &str) -> bool {
    tag == typed || tag.rsplit(['.', '$']).next() == Some(typed)
}

/// For each test, whether the flags let it run.
pub(crate) fn allowed(inventory: &Inventory, selection: &Selection, emit: Emit<'_>) -> Result<Vec<bool>> {
    let modules = chosen_modules(inventory, selection)?;
    if let Some(glob) =
        selection.tests.iter().find(|glob| !inventory.tests.iter().any(|test| glob.0.matches(&test.id)))
    {
        return Err(no_match(inventory, glob));
    }
    let allows = |test: &Test| {
        (modules.is_empty() || modules.contains(inventory.suites[test.suite].launch.suite.module.as_str()))
            && (selection.tests.is_empty() || selection.tests.iter().any(|glob| glob.0.matches(&test.id)))
            && (!selection.failed_only || test.standing.is_red())
            && selection.skip_slower_than.is_none_or(|limit| test.stored.seconds <= Some(limit.as_secs_f64()))
            && !selection.excludes_by_tag(test)
    };
    let is_named = |test: usize| inventory.is_named.as_ref().is_none_or(|is_named| is_named[test]);
    let allowed: Vec<bool> =
        inventory.tests.iter().zip(0..).map(|(test, index)| is_named(index) && allows(test)).collect();
    let any_at_risk =
        inventory.tests.iter().zip(&allowed).any(|(test, &allowed)| allowed && test.is_at_risk());
    if !selection.tests.is_empty() && !selection.all && !any_at_risk && inventory.scope == Scope::WholeRun {
        emit(Event::notice("No test that --test names is at risk. Add --all to run them anyway."));
    }
    Ok(allowed)
}

/// Those that `--module` names. With none, every module counts.
pub(crate) fn chosen_modules<'a>(
    inventory: &'a Inventory,
    selection: &Selection,
) -> Result<BTreeSet<&'a str>> {
    let mut modules = BTreeSet::new();
    for name in &selection.modules {
        modules.extend(modules_named(inventory, name)?);
    }
    Ok(modules)
}

/// A module is named by its folder from the root, or by the last part of that.
fn modules_named<'a>(inventory: &'a Inventory, name: &str) -> Result<Vec<&'a str>> {
    let all: BTreeSet<&str> =
        inventory.suites.iter().map(|suite| suite.launch.suite.module.as_str()).collect();
    let slashed = name.replace(['\\', ':'], "/");
    let wanted = match slashed.trim_start_matches("./").trim_matches('/') {
        "" => ".",
        wanted => wanted,
    };
    if let Some(&exact) = all.get(wanted) {
        return Ok(vec![exact]);
    }
    let by_name: Vec<&str> =
        all.iter().copied().filter(|module| module.rsplit('/').next() == Some(wanted)).collect();
    if by_name.is_empty() {
        let nearest = nearest(wanted, all.iter().copied());
        return Err(Error::usage(format!("no module with tests is named `{name}`"))
            .with_hint(format!("name its folder from the project's root, such as `{nearest}`")));
    }
    Ok(by_name)
}

pub(crate) fn no_match(inventory: &Inventory, glob: &TestGlob) -> Error {
    let typed = glob.to_string();
    let as_typed = inventory.tests.iter().map(|test| {
        let class = test.class_and_method().0;
        let name = if typed.contains('#') { &test.id } else { class };
        if typed.contains('.') { name } else { &name[class.rfind('.').map_or(0, |dot| dot + 1)..] }
    });
    let with_that_method = inventory.tests.iter().find(|test| test.id.ends_with(&format!("#{typed}")));
    let nearest =
        with_that_method.map_or_else(|| nearest(&typed, as_typed.collect::<BTreeSet<_>>()), |test| &test.id);
    Error::new(ErrorKind::NoTests, format!("no test matches `{typed}`"))
        .with_hint(format!("did you mean `{nearest}`? `foretest rank --all` lists every test"))
}

pub(super) fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> &'a str {
    let typed = typed.to_lowercase();
    names.into_iter().min_by_key(|name| strsim::levenshtein(&typed, &name.to_lowercase())).unwrap_or_default()
}
