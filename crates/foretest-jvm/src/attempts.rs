//! The outcomes of a batch over all its attempts: what to tell the caller, and when.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::discriminant;

use foretest_core::SuiteKey;
use foretest_core::event::{Status, TestResult};

use crate::TestOutcome;
use crate::tree::{Case, Ending};

#[derive(Debug)]
pub(crate) struct Attempts {
    suite: SuiteKey,
    tests: HashMap<String, Test>,
}

#[derive(Debug, Default)]
struct Test {
    slots: BTreeMap<usize, Slot>,
    names: HashSet<String>,
    reruns: u32,
}

#[derive(Debug)]
struct Slot {
    case: Case,
    is_flaky: bool,
    /// A failure that a rerun may still turn into a flaky pass, so nobody has been told.
    is_held: bool,
    /// The rerun that gave `case`.
    rerun: u32,
}

impl Attempts {
    pub(crate) fn new(suite: SuiteKey) -> Self {
        Self { suite, tests: HashMap::new() }
    }

    /// Notes an outcome, and returns the result to report if it is new.
    pub(crate) fn enter(&mut self, mut case: Case, allowed_reruns: u32) -> Option<TestResult> {
        let test = self.tests.entry(case.id.clone()).or_default();
        let fails = matches!(case.ending, Ending::Failed(_));
        let is_held = fails && test.reruns < allowed_reruns;
        let mut is_flaky = false;
        match test.slots.get(&case.slot) {
            None => case.invocation = test.unique_name(&case.invocation),
            Some(earlier) => {
                case.invocation.clone_from(&earlier.case.invocation);
                let is_same =
                    !earlier.is_flaky && discriminant(&earlier.case.ending) == discriminant(&case.ending);
                // The build reruns only the cases that failed, so the others keep their outcome.
                if !earlier.is_held && (is_same || earlier.rerun < test.reruns) {
                    return None;
                }
                if earlier.is_held && !fails {
                    if case.ending != Ending::Passed {
                        return None;
                    }
                    is_flaky = true;
                    case.ending = earlier.case.ending.clone();
                }
            }
        }
        let slot = Slot { case, is_flaky, is_held, rerun: test.reruns };
        let result = (!is_held).then(|| slot.result(&self.suite));
        test.slots.insert(slot.case.slot, slot);
        result
    }

    /// Whether the test has a failure that deserves another run. If so, that run is counted.
    pub(crate) fn begin_rerun(&mut self, id: &str, allowed_reruns: u32) -> bool {
        let Some(test) = self.tests.get_mut(id) else { return false };
        test.mark_set_up_flaky();
        let is_due =
            test.reruns < allowed_reruns && test.slots.values().any(|slot| slot.is_held && slot.fails());
        test.reruns += u32::from(is_due);
        is_due
    }

    pub(crate) fn has_failed(&self, id: &str) -> bool {
        self.slots(id).any(Slot::fails)
    }

    /// Ends a test, with the results that were held back. The outcome is `None` if it has no case.
    pub(crate) fn close(&mut self, id: &str) -> (Vec<TestResult>, Option<TestOutcome>) {
        if let Some(test) = self.tests.get_mut(id) {
            test.mark_set_up_flaky();
        }
        let has = |matches: fn(&Slot) -> bool| self.slots(id).any(matches);
        let outcome = if has(Slot::fails) {
            Some(TestOutcome::Failed)
        } else if has(|slot| matches!(slot.case.ending, Ending::AssumptionFailed(_))) {
            Some(TestOutcome::AssumptionFailed)
        } else if has(|slot| slot.is_flaky || slot.case.ending == Ending::Passed) {
            Some(TestOutcome::Passed)
        } else {
            has(|_| true).then_some(TestOutcome::Disabled)
        };
        let held = self.slots(id).filter(|slot| slot.is_held).map(|slot| slot.result(&self.suite)).collect();
        self.tests.remove(id);
        (held, outcome)
    }

    fn slots(&self, id: &str) -> impl Iterator<Item = &Slot> {
        self.tests.get(id).into_iter().flat_map(|test| test.slots.values())
    }
}

impl Test {
    /// A parameterized test whose set-up failed has a failure of its own, in the first slot. No pass
    /// ever replaces that, so it counts as flaky once a rerun has got as far as the cases.
    fn mark_set_up_flaky(&mut self) {
        let has_cases = self.slots.values().any(|slot| slot.rerun == self.reruns && slot.case.slot > 0);
        if let Some(first) = self.slots.get_mut(&0).filter(|first| first.is_held && first.rerun < self.reruns)
        {
            first.is_flaky |= has_cases;
        }
    }

    fn unique_name(&mut self, label: &str) -> String {
        let mut name = label.to_owned();
        let mut number = self.names.len();
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{label} [{number}]").trim_start().to_owned();
        }
        name
    }
}

impl Slot {
    fn fails(&self) -> bool {
        !self.is_flaky && matches!(self.case.ending, Ending::Failed(_))
    }

    fn result(&self, suite: &SuiteKey) -> TestResult {
        let (status, note, failure) = match self.case.ending.clone() {
            Ending::Passed => (Status::Passed, None, None),
            Ending::Failed(failure) if self.is_flaky => {
                (Status::Flaky, Some("passed when the build's settings ran it again".into()), Some(*failure))
            }
            Ending::Failed(failure) => (Status::Failed, None, Some(*failure)),
            Ending::Disabled(why) | Ending::AssumptionFailed(why) => (Status::Skipped, Some(why), None),
        };
        TestResult {
            key: suite.test(&self.case.id),
            invocation: Some(self.case.invocation.clone()).filter(|name| !name.is_empty()),
            status,
            seconds: self.case.seconds,
            note: note.filter(|note| !note.is_empty()),
            failure,
            ..TestResult::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn enter(attempts: &mut Attempts, slot: usize, passes: bool, reruns: u32) -> Option<Status> {
        let ending = if passes { Ending::Passed } else { Ending::Failed(Box::default()) };
        let case = Case { id: "A#a".into(), slot, invocation: String::new(), ending, seconds: 0.0 };
        attempts.enter(case, reruns).map(|result| result.status)
    }

    #[test]
    fn a_failure_is_held_back_until_its_reruns_are_spent() {
        let mut attempts = Attempts::new(SuiteKey::default());
        assert_eq!(enter(&mut attempts, 0, false, 1), None);
        assert!(attempts.begin_rerun("A#a", 1));
        assert_eq!(enter(&mut attempts, 0, false, 1), Some(Status::Failed));
        assert!(!attempts.begin_rerun("A#a", 1));
        assert_eq!(attempts.close("A#a"), (Vec::new(), Some(TestOutcome::Failed)));
    }

    #[test]
    fn a_rerun_changes_only_the_cases_that_failed() {
        let mut attempts = Attempts::new(SuiteKey::default());
        assert_eq!(enter(&mut attempts, 0, true, 2), Some(Status::Passed));
        assert_eq!(enter(&mut attempts, 1, false, 2), None);
        assert!(attempts.begin_rerun("A#a", 2));
        assert_eq!(enter(&mut attempts, 0, false, 2), None);
        assert_eq!(enter(&mut attempts, 1, true, 2), Some(Status::Flaky));
        assert_eq!(attempts.close("A#a"), (Vec::new(), Some(TestOutcome::Passed)));
    }

    #[test]
    fn a_tear_down_that_fails_in_a_rerun_takes_the_flaky_pass_back() {
        let mut attempts = Attempts::new(SuiteKey::default());
        enter(&mut attempts, 0, false, 1);
        assert!(attempts.begin_rerun("A#a", 1));
        assert_eq!(enter(&mut attempts, 0, true, 1), Some(Status::Flaky));
        assert_eq!(enter(&mut attempts, 0, false, 1), Some(Status::Failed));
    }

    #[test]
    fn a_set_up_that_fails_once_is_flaky_although_its_cases_only_appear_in_the_rerun() {
        let mut attempts = Attempts::new(SuiteKey::default());
        enter(&mut attempts, 0, false, 1);
        assert!(attempts.begin_rerun("A#a", 1));
        enter(&mut attempts, 1, true, 1);
        let (held, outcome) = attempts.close("A#a");
        assert_eq!((held[0].status, outcome), (Status::Flaky, Some(TestOutcome::Passed)));
    }
}
