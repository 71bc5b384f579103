//! Reads the project's lessons for a plan's forecast, and adds to them.

use std::path::Path;

use foretest_bn::{Experience, Lesson};
use foretest_core::{Error, Fingerprint, Fingerprinter, Result, TestKey};
use foretest_store::Store;
use foretest_sys::create_private_dir;
use rustc_hash::FxHashMap;

use super::Plan;
use crate::inventory::{Inventory, Test};
use crate::{Emit, Inspection, Workspace};

pub(super) fn experience(store: &Store, inventory: &Inventory) -> Result<Experience> {
    let mut experience = Experience::default();
    if inventory.tests.iter().any(Test::is_at_risk) {
        // One that cannot be read may be from a later foretest, and only teaches nothing.
        for lesson in store.lessons()?.iter().filter_map(|(_, content)| postcard::from_bytes(content).ok()) {
            experience.learn(&lesson);
        }
    }
    Ok(experience)
}

impl Plan {
    /// Keeps the predictions for the tests that `ended` beside their outcomes.
    pub(crate) fn keep_lesson(&self, store: &Store, ended: &[(usize, bool)]) -> Result<()> {
        let mut failed: FxHashMap<usize, bool> = FxHashMap::default();
        for &(test, has_failed) in ended {
            *failed.entry(test).or_default() |= has_failed;
        }
        let mut lesson = self.lesson(|test| failed.get(&test).copied());
        if !self.elsewhere.is_empty() {
            lesson = lesson.of_shard();
        }
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let id = Fingerprint::of(format!("{now} {}", std::process::id()));
        keep(store, id, false, &lesson)
    }

    /// `outcome` says whether a test failed, if it ran.
    fn lesson(&self, outcome: impl Fn(usize) -> Option<bool>) -> Lesson {
        let outcomes = self.order.iter().filter_map(|slot| Some((slot.test, outcome(slot.test)?)));
        self.forecast.lesson(&self.grounds.evidence, &outcomes.collect::<Vec<_>>())
    }
}

impl Inspection<'_> {
    /// Notes what a planted fault showed, for [`Workspace::learn_from_audit`]. `outcome` says whether a
    /// test failed with it, if the test ran.
    #[doc(hidden)]
    pub fn note_planted_fault(&self, outcome: impl Fn(&TestKey) -> Option<bool>) -> Result<()> {
        let lesson = self.plan.lesson(|test| outcome(&self.inventory.key(test))).of_planted_fault();
        // The same fault, planted again, is not new evidence.
        let mut id = Fingerprinter::default();
        for suite in &self.inventory.suites {
            for (input, _) in &self.plan.grounds.changed {
                id.add(input.to_string()).add_number(suite.current.fingerprint(input).0);
            }
        }
        keep(&planted_lessons(&self.run.workspace.state_dir)?, id.finish(), true, &lesson)
    }
}

impl Workspace {
    /// Takes over what the faults showed that were planted in a copy with this state folder. Only the
    /// forecast learns from them: no test's history does.
    #[doc(hidden)]
    pub fn learn_from_audit(&self, copy_s_state_dir: &Path, emit: Emit<'_>) -> Result<()> {
        let (lessons, store) = (planted_lessons(copy_s_state_dir)?.lessons()?, self.store(emit)?);
        let writer = store.writer()?;
        for (id, content) in &lessons {
            writer.keep_lesson(*id, true, content)?;
        }
        writer.commit()?;
        Store::replace(&copy_s_state_dir.join(PLANTED), None)
    }
}

/// An audit puts its own store back after each fault, so the lessons wait in another, in this folder.
const PLANTED: &str = "lessons";

fn planted_lessons(state_dir: &Path) -> Result<Store> {
    create_private_dir(&state_dir.join(PLANTED))?;
    Store::open(&state_dir.join(PLANTED))
}

fn keep(store: &Store, id: Fingerprint, is_planted: bool, lesson: &Lesson) -> Result<()> {
    if lesson.is_empty() {
        return Ok(());
    }
    let content = postcard::to_stdvec(lesson).map_err(|error| Error::unexpected(&error))?;
    let writer = store.writer()?;
    writer.keep_lesson(id, is_planted, &content)?;
    writer.commit()
}
