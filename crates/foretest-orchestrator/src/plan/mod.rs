//! Which tests run, and in what order.

mod chance;
mod confidence;
mod context_check;
mod evidence;
mod filter;
mod groups;
mod idle_settings;
mod learning;
mod reasons;
mod starts;

use std::time::Duration;

use foretest_bn::{Forecast, Ranker, RiskModel};
use foretest_core::Result;
use foretest_select::{Cohesion, Job, SharedStarts, Slot, Standing, schedule, within_budget_with};
use foretest_store::Store;
use rustc_hash::FxHashSet;

pub use chance::Chance;
pub(crate) use confidence::EarlyVerdict;
pub(crate) use evidence::EvidenceWithInputs;
pub(crate) use filter::chosen_modules;
pub(crate) use filter::no_match;
pub(crate) use idle_settings::name_idle_settings;
pub use reasons::Explanation;

use crate::config::{AtConfidence, Strategy};
use crate::inventory::Inventory;
use crate::options::Selection;
use crate::paper::{ClassRanking, PaperTools};
use crate::run::Run;
use crate::{Config, Emit};

/// The strategy's verdict on an [`Inventory`]. Every index here is one into its tests.
pub(crate) struct Plan {
    pub(crate) strategy: Strategy,
    /// The tests that will run, the best first.
    pub(crate) order: Vec<Slot>,
    /// Tests that another machine runs, so that they are not this run's to answer for.
    pub(crate) elsewhere: FxHashSet<usize>,
    /// For each test, whether the flags let it run.
    pub(crate) allowed: Vec<bool>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) starts: SharedStarts,
    /// Tests at risk that only run if their Spring context does not come out as it did before.
    pub(crate) set_aside: Vec<usize>,
    pub(crate) grounds: EvidenceWithInputs,
    /// The network of `bn`, under that strategy.
    pub(crate) classes: Option<ClassRanking>,
    ranker: Ranker,
    forecast: Forecast,
}

impl Plan {
    /// With `every_test`, clean tests get their place and priority too.
    pub(crate) fn make(
        run: &Run<'_>,
        inventory: &Inventory,
        selection: &Selection,
        paper_tools: Option<&PaperTools>,
        every_test: bool,
        emit: Emit<'_>,
    ) -> Result<Self> {
        let rank_classes = &mut |emit: Emit<'_>| match paper_tools {
            Some(tools) => tools.rank_classes(run, inventory, emit),
            None => Ok(None),
        };
        Self::from_records(
            run.store,
            &run.workspace.config,
            inventory,
            selection,
            every_test,
            rank_classes,
            emit,
        )
    }

    /// As [`Self::make`], which needs no more of a run than this, unless the papers' tools rank the classes.
    pub(crate) fn from_records(
        store: &Store,
        config: &Config,
        inventory: &Inventory,
        selection: &Selection,
        every_test: bool,
        rank_classes: &mut dyn FnMut(Emit<'_>) -> Result<Option<ClassRanking>>,
        emit: Emit<'_>,
    ) -> Result<Self> {
        let strategy = selection.strategy_under(config);
        let threshold = selection.threshold.or(config.threshold(strategy)).map(f64::from);
        let allowed = filter::allowed(inventory, selection, emit)?;
        let starts = starts::shared_starts(inventory);
        let grounds =
            EvidenceWithInputs::gather(store, inventory, &starts, strategy, every_test || selection.all)?
                .keep_calls(store, strategy == Strategy::Sbrm && config.sbrm.compares_pairs())?;
        let mut slots = groups::slots(inventory);
        let classes = rank_classes(emit)?;
        let background = grounds.background(store, inventory)?;
        let forecast = Forecast::new(&grounds.evidence, &background, learning::experience(store, inventory)?);
        let ranker = match (&classes, strategy) {
            (Some(classes), _) => {
                groups::keep_classes_together(&mut slots);
                Ranker::fixed(&grounds.evidence, classes.priorities())
            }
            (None, Strategy::Sbrm) => Ranker::sbrm(&grounds.evidence),
            (None, Strategy::History) => Ranker::history(&grounds.evidence),
            (None, _) => {
                Ranker::risk_against(&grounds.evidence, &background, &RiskModel::TUNED).following(&forecast)
            }
        };
        let mut plan = Self {
            strategy,
            order: Vec::new(),
            elsewhere: FxHashSet::default(),
            allowed,
            slots,
            starts,
            set_aside: Vec::new(),
            forecast,
            grounds,
            classes,
            ranker,
        };

        let wanted = |test: usize| match threshold {
            _ if inventory.tests[test].has_run => false,
            _ if selection.all || plan.slots[test].required || inventory.lacks_coverage(test) => true,
            Some(threshold) => {
                plan.priority(test) > threshold || inventory.tests[test].standing == Standing::Unrecorded
            }
            None => inventory.tests[test].is_at_risk(),
        };
        let mut chosen: Vec<bool> =
            (0..plan.allowed.len()).map(|test| plan.allowed[test] && wanted(test)).collect();
        plan.add_assumed_tests(inventory, selection, &mut chosen);
        let is_cut = selection.shard.is_some()
            || selection.budget.is_some()
            || selection.confidence_to(AtConfidence::Stop, config).is_some();
        if !is_cut
            && !selection.all
            && threshold.is_none()
            && inventory.coverage.is_none()
            && plan.classes.is_none()
        {
            plan.set_aside = context_check::set_aside(inventory, &plan.slots, &mut chosen);
        }
        plan.order = plan.in_order(inventory, &chosen, &[]);
        if let Some(confidence) = selection.confidence_to(AtConfidence::Stop, config) {
            plan.stop_at(confidence, inventory, selection);
        }
        if let Some(shard) = selection.shard {
            let ours = shard.part_with(&plan.order, &plan.starts);
            plan.elsewhere = &tests_of(&plan.order) - &tests_of(&ours);
            plan.order = ours;
        }
        if let Some(budget) = selection.budget {
            plan.order = within_budget_with(&plan.order, Duration::from(budget).as_secs_f64(), &plan.starts);
        }
        Ok(plan)
    }

    /// Keeps the best tests that fit into this time. Unlike a budget, it makes no exception, since the others run later.
    pub(crate) fn keep_within(&mut self, seconds: f64) {
        let optional = Vec::from_iter(self.order.iter().map(|&slot| Slot { required: false, ..slot }));
        let kept = within_budget_with(&optional, seconds, &self.starts);
        if kept.len() < self.order.len() {
            // They only run after the tests that start their contexts.
            self.set_aside.clear();
        }
        self.order = kept;
    }

    pub(crate) fn priority(&self, test: usize) -> f64 {
        self.ranker.priority(test)
    }

    /// The requests that run the `waiting` tests, given how the tests before them ended.
    pub(crate) fn jobs(&self, inventory: &Inventory, waiting: &[bool], ended: &[(usize, bool)]) -> Vec<Job> {
        schedule(&self.in_order(inventory, waiting, ended))
    }

    /// Adds the module's tests whose assumption failed, and completes the groups.
    fn add_assumed_tests(&self, inventory: &Inventory, selection: &Selection, chosen: &mut [bool]) {
        let module = |test: usize| inventory.suites[inventory.tests[test].suite].launch.suite.module.as_str();
        let modules: FxHashSet<&str> = (0..chosen.len()).filter(|&test| chosen[test]).map(module).collect();
        for (index, test) in inventory.tests.iter().enumerate() {
            chosen[index] |= self.allowed[index]
                && !test.has_run
                && test.standing == Standing::Assumed
                && modules.contains(module(index));
        }
        self.complete_groups(inventory, selection, chosen);
    }

    /// Adds the rest of each group that only runs whole.
    pub(crate) fn complete_groups(&self, inventory: &Inventory, selection: &Selection, chosen: &mut [bool]) {
        let begun = self.slots.iter().filter(|slot| chosen[slot.test] && slot.cohesion == Cohesion::Whole);
        let groups: FxHashSet<usize> = begun.map(|slot| slot.group).collect();
        for (slot, test) in self.slots.iter().zip(&inventory.tests) {
            chosen[slot.test] |= groups.contains(&slot.group) && !selection.excludes_by_tag(test);
        }
    }

    /// The order in which the strategy takes the chosen tests while each of them passes.
    fn in_order(&self, inventory: &Inventory, chosen: &[bool], ended: &[(usize, bool)]) -> Vec<Slot> {
        let mut ranker = self.ranker.clone();
        (0..chosen.len()).filter(|&test| !chosen[test]).for_each(|test| ranker.place(test));
        ended.iter().for_each(|&(test, failed)| ranker.observe(test, failed));
        let mut order = Vec::new();
        while let Some(test) = ranker.next() {
            ranker.observe(test, false);
            order.push(self.slots[test]);
        }
        self.starts.keep_together(&mut order);
        // Nothing is known of a test that has never run but the build's order, which is the safest.
        order.sort_by_key(|slot| {
            let test = &inventory.tests[slot.test];
            match test.stored.seconds {
                _ if test.stored.known => (3, 0),
                None if !test.is_new => (1, slot.test),
                _ if self.strategy != Strategy::Risk => (0, 0),
                _ if test.is_at_risk() => (0, 0),
                _ => (2, 0),
            }
        });
        order
    }
}

fn tests_of(slots: &[Slot]) -> FxHashSet<usize> {
    slots.iter().map(|slot| slot.test).collect()
}
