//! Turns a trace into the facts that a record keeps.

use std::sync::Arc;

use foretest_core::{Fingerprint, Input, Result, Trace};
use foretest_select::FactSet;
use foretest_store::{Calls, FactId, InputId, Writer};
use rustc_hash::FxHashMap;

use crate::diff::CurrentFingerprints;

/// No input ever has this fingerprint, so a record with it never holds.
const UNKNOWN: Fingerprint = Fingerprint(u64::MAX);

/// The facts of one suite in one run, each looked up once.
#[derive(Default)]
pub(crate) struct FactCache {
    entries: FxHashMap<Arc<Input>, Entry>,
    moved: FxHashMap<Arc<Input>, bool>,
}

#[derive(Default)]
pub(crate) struct Entered {
    pub(crate) facts: FactSet,
    pub(crate) calls: Calls,
    /// Inputs that were written to during the run.
    pub(crate) moved: Vec<Arc<Input>>,
}

#[derive(Clone, Copy)]
struct Entry {
    input: InputId,
    fact: FactId,
    is_main_code: bool,
}

impl FactCache {
    /// A look at the files holds only for the tests that had ended before it.
    pub(crate) fn look_again(&mut self) {
        self.moved.clear();
    }

    pub(crate) fn enter(
        &mut self,
        writer: &Writer<'_>,
        current: &CurrentFingerprints,
        trace: &Trace,
    ) -> Result<Entered> {
        let mut entered = Entered::default();
        let mut facts = Vec::with_capacity(trace.inputs.len() + 1);
        for (input, count) in trace.inputs.iter().chain([&(Arc::new(Input::Launch), 0)]) {
            if input.class().is_none()
                && *self.moved.entry(Arc::clone(input)).or_insert_with(|| current.moved(input))
            {
                facts.push(writer.fact(input, UNKNOWN)?.1);
                entered.moved.push(Arc::clone(input));
                continue;
            }
            let entry = self.entry(writer, current, input)?;
            facts.push(entry.fact);
            if *count > 0 && entry.is_main_code {
                entered.calls.push((entry.input, *count));
            }
        }
        for ([first, second], count) in &trace.pairs {
            let is_main_code = self.entry(writer, current, first)?.is_main_code
                && self.entry(writer, current, second)?.is_main_code;
            if is_main_code && let Some(pair) = Input::call_pair(first, second) {
                entered.calls.push((writer.input(&pair)?, *count));
            }
        }
        facts.sort_unstable();
        entered.facts = facts.into_iter().collect();
        entered.calls.sort_unstable();
        Ok(entered)
    }

    fn entry(
        &mut self,
        writer: &Writer<'_>,
        current: &CurrentFingerprints,
        input: &Arc<Input>,
    ) -> Result<Entry> {
        if let Some(entry) = self.entries.get(input) {
            return Ok(*entry);
        }
        let (id, fact) = writer.fact(input, current.fingerprint(input))?;
        let entry = Entry {
            input: id,
            fact,
            is_main_code: input.class().is_some_and(|class| current.is_main_code(class)),
        };
        self.entries.insert(Arc::clone(input), entry);
        Ok(entry)
    }
}
