//! Stops a plan, or gives an early verdict, once the tests so far make a run sure enough.

use foretest_bn::Progress;
use foretest_core::event::{Status, TestResult};
use foretest_core::{Event, TestKey};
use rustc_hash::FxHashMap;

use super::Plan;
use crate::config::AtConfidence;
use crate::inventory::Inventory;
use crate::{Config, Selection};

impl Selection {
    /// The confidence at which a run does this. Whoever asks for every test, or for coverage, gets that.
    pub(crate) fn confidence_to(&self, action: AtConfidence, config: &Config) -> Option<f64> {
        let applies = config.at_confidence == action && !self.all && !config.coverage;
        config.confidence.filter(|_| applies).map(f64::from)
    }
}

impl Plan {
    /// Keeps the start of the order that gives this confidence, and the tests that run in any case.
    pub(super) fn stop_at(&mut self, confidence: f64, inventory: &Inventory, selection: &Selection) {
        let tests: Vec<usize> = self.order.iter().map(|slot| slot.test).collect();
        let needed = self.forecast.tests_needed(&tests, confidence);
        let mut kept = vec![false; inventory.tests.len()];
        for (place, slot) in self.order.iter().enumerate() {
            // A test that is not at risk is there for another reason, such as an assumption to try again.
            let runs_anyway = slot.required
                || self.forecast.must_run(slot.test)
                || !inventory.tests[slot.test].is_at_risk();
            kept[slot.test] = place < needed || runs_anyway;
        }
        self.complete_groups(inventory, selection, &mut kept);
        self.order.retain(|slot| kept[slot.test]);
    }

    /// How sure a run is in which these tests have `ended` and none has failed. Other shards count as passed.
    pub(crate) fn how_sure(&self, inventory: &Inventory, ended: &[(usize, bool)]) -> Option<String> {
        let mut progress = self.forecast.progress();
        let mut is_left: Vec<bool> = inventory.tests.iter().map(|test| test.is_at_risk()).collect();
        for test in ended.iter().map(|&(test, _)| test).chain(self.elsewhere.iter().copied()) {
            progress.pass(test);
            is_left[test] = false;
        }
        let words = self.in_words(&progress, &is_left)?;
        Some(match self.elsewhere.is_empty() {
            true => format!("No test failed. {words}"),
            false => format!("No test failed, and the other shards are taken to pass too. {words}"),
        })
    }

    fn in_words(&self, progress: &Progress, is_left: &[bool]) -> Option<String> {
        let left: Vec<f64> =
            self.slots.iter().filter(|slot| is_left[slot.test]).map(|slot| slot.seconds).collect();
        let tests = match left.len() {
            0 => return None,
            1 => "1 test at risk has".to_owned(),
            count => format!("{count} tests at risk have"),
        };
        let seconds: f64 = left.iter().sum();
        let time = if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.1} s") };
        // Rounded down, so that it never claims more than it has.
        let percent = (progress.confidence() * 1000.0).floor() / 10.0;
        let caveat = match self.forecast.has_unmeasured_changes() {
            true => " Not all that changed is a method's code, so this figure rests on cautious assumptions.",
            false => "",
        };
        Some(format!(
            "If the change broke any test, the chance that one would have failed by now is {percent}%. \
             {tests} not run (about {time}).{caveat}"
        ))
    }
}

/// Follows a run's events, for `watch` and the hooks.
pub(crate) struct EarlyVerdict<'a> {
    plan: &'a Plan,
    confidence: f64,
    progress: Progress,
    places: FxHashMap<TestKey, usize>,
    is_left: Vec<bool>,
    /// A test with several cases, which has ended once another starts.
    under_way: Option<usize>,
    is_over: bool,
}

impl<'a> EarlyVerdict<'a> {
    pub(crate) fn new(plan: &'a Plan, inventory: &Inventory, confidence: f64) -> Self {
        Self {
            plan,
            confidence,
            progress: plan.forecast.progress(),
            places: plan.order.iter().map(|slot| (inventory.key(slot.test), slot.test)).collect(),
            is_left: inventory.tests.iter().map(|test| test.is_at_risk()).collect(),
            under_way: None,
            is_over: false,
        }
    }

    /// The verdict, if it is due after this event. There is at most one, and none after a failure.
    pub(crate) fn after(&mut self, event: &Event) -> Option<Event> {
        let passed = match event {
            _ if self.is_over => return None,
            Event::Start(key) => self.under_way.take_if(|test| self.places.get(key) != Some(test))?,
            Event::Test(result) => self.passed_in(result)?,
            _ => return None,
        };
        self.progress.pass(passed);
        self.is_left[passed] = false;
        if self.progress.confidence() < self.confidence {
            return None;
        }
        self.is_over = true;
        let words = self.plan.in_words(&self.progress, &self.is_left)?;
        Some(Event::notice(format!(
            "Early verdict: incomplete, and no test has failed. {words} The run goes on."
        )))
    }

    fn passed_in(&mut self, result: &TestResult) -> Option<usize> {
        if result.status == Status::Failed && !result.known {
            self.is_over = true;
            return None;
        }
        let test = *self.places.get(&result.key)?;
        if result.invocation.is_none() {
            return Some(test);
        }
        self.under_way = Some(test);
        None
    }
}
