//! Checks the promise that green can be trusted, by planting faults and running every test.

mod auditor;
mod figures;
mod journal;
mod trial;

use std::time::Duration;

use foretest_core::{Cancel, Error, Event, Result};
use foretest_orchestrator::Workspace;

use crate::FaultKind;
use crate::faults::Catalogue;
use auditor::Auditor;
pub(crate) use auditor::roots;
pub use figures::{Figures, Spread};
use journal::Journal;
pub use trial::{Attempt, Cost, Discard, Trial};

/// How many faults in a row may be discarded before the audit gives up.
const MOST_DISCARDS_IN_A_ROW: usize = 50;

/// What to audit.
#[derive(Clone, Debug)]
pub struct AuditOptions {
    /// How many faults to try, those of an earlier, unfinished audit included.
    pub faults: usize,
    /// Decides which faults are drawn.
    pub seed: u64,
    /// The kinds of fault to draw.
    pub kinds: Vec<FaultKind>,
    /// Plant faults only in these modules, unless there are none. Every module's tests run.
    pub modules: Vec<String>,
    /// Run no test that takes longer. A miss among those tests goes unseen.
    pub skip_slower_than: Option<Duration>,
    /// The limit for each test. The default follows from the slowest one.
    pub timeout: Option<Duration>,
    /// Forget an earlier audit, and its records.
    pub restart: bool,
}

/// What an audit is doing.
#[derive(Clone, Copy, Debug)]
pub enum AuditProgress<'a> {
    /// An event of the runs before the first fault.
    Preparing(&'a Event),
    /// The faults are about to start, after this many from an earlier audit.
    Ready(usize),
    /// A fault, in words, is being tried.
    Planted(&'a str),
    /// A fault was tried or discarded.
    Ended(&'a Attempt),
}

/// All that an audit found.
#[derive(Clone, Debug)]
pub struct Audit {
    /// The faults, in the order in which they were drawn.
    pub attempts: Vec<Attempt>,
    /// The tests that pass without a fault. Shares are of these.
    pub suite: Cost,
    /// Those of them that were too slow to run.
    pub skipped_as_slow: usize,
    /// The tests that fail without a fault, and so can tell nothing.
    pub already_failing: usize,
    /// Whether it was stopped. The same options carry on from there.
    pub was_interrupted: bool,
}

impl Audit {
    /// The faults that were tried.
    pub fn trials(&self) -> impl Iterator<Item = (&Attempt, &Trial)> + Clone {
        self.attempts.iter().filter_map(|attempt| Some((attempt, attempt.outcome.as_ref().ok()?)))
    }
}

/// Audits a private copy of a project, which has a state folder of its own. Its files are edited.
pub fn audit(
    copy: Workspace,
    options: &AuditOptions,
    cancel: &Cancel,
    on: &mut dyn FnMut(AuditProgress<'_>),
) -> Result<Audit> {
    audit_some(copy, options, std::convert::identity, cancel, on)
}

/// The same with only the faults in the bodies of methods whose results may end up in static state.
#[doc(hidden)]
pub fn audit_shared_state(
    copy: Workspace,
    options: &AuditOptions,
    cancel: &Cancel,
    on: &mut dyn FnMut(AuditProgress<'_>),
) -> Result<Audit> {
    audit_some(copy, options, Catalogue::beneath_shared_state, cancel, on)
}

fn audit_some(
    copy: Workspace,
    options: &AuditOptions,
    choose: fn(Catalogue) -> Catalogue,
    cancel: &Cancel,
    on: &mut dyn FnMut(AuditProgress<'_>),
) -> Result<Audit> {
    let journal_path = copy.state_dir.join("faults.jsonl");
    let (mut auditor, catalogue) =
        Auditor::prepare(copy, options, cancel, &mut |event| on(AuditProgress::Preparing(&event)))?;
    let catalogue = choose(catalogue);
    let (mut journal, earlier) = Journal::open(&journal_path, auditor.key(&catalogue), options.restart)?;
    let mut audit = auditor.empty_audit();
    let mut faults = catalogue.draw(options.seed, &options.kinds);
    for attempt in earlier {
        if audit.trials().count() < options.faults {
            faults.next();
            audit.attempts.push(attempt);
        }
    }
    on(AuditProgress::Ready(audit.trials().count()));

    while audit.trials().count() < options.faults && !is_hopeless(&audit) {
        let Some(fault) = faults.next() else { break };
        let description = fault.to_string();
        on(AuditProgress::Planted(&description));
        let outcome = auditor.try_fault(&fault);
        if cancel.is_requested() {
            audit.was_interrupted = true;
            break;
        }
        let attempt =
            Attempt { kind: fault.kind(), fault: description, patch: fault.patch(), outcome: outcome? };
        journal.add(&attempt)?;
        on(AuditProgress::Ended(&attempt));
        audit.attempts.push(attempt);
    }
    if audit.trials().next().is_none() {
        cancel.check()?;
        return Err(Error::usage("no fault could be planted, so nothing was checked")
            .with_hint("faults go into Java sources and text resources; try without --kind and --module"));
    }
    Ok(audit)
}

fn is_hopeless(audit: &Audit) -> bool {
    audit.attempts.iter().rev().take_while(|attempt| attempt.outcome.is_err()).count()
        >= MOST_DISCARDS_IN_A_ROW
}
