//! `foretest audit`.

mod progress;
mod summary;

use std::num::NonZeroU16;

use clap::Args;
use clap::builder::PossibleValuesParser;
use foretest_core::{Error, Event, Result, exit_code};
use foretest_eval::FaultKind;
use foretest_eval::audit::{self, AuditOptions};
use foretest_orchestrator::config::Span;
use foretest_orchestrator::{Config, Workspace};
use foretest_trigger::{Checkout, Content};

use crate::context::Context;
use crate::flags::BuildFlags;
use progress::Progress;

/// It chooses among the faults in bodies, so it is no [`FaultKind`].
const STATE: &str = "state";

/// Plant faults in a private copy, and check that no failing test is left out
#[derive(Debug, Args)]
#[command(after_help = "Run it again to carry on after an interruption, or with more --faults.\n\n\
                        Example:\n  foretest audit --faults 50 --skip-slower-than 1s")]
pub(crate) struct AuditArgs {
    /// How many faults to try. Each costs a run of the whole suite
    #[arg(long, value_name = "N", default_value = "20")]
    faults: NonZeroU16,
    /// Decides which faults are drawn
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Plant only faults of these kinds. `state` is a fault in a body beneath shared state, and stands alone
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = kind_parser())]
    kinds: Vec<String>,
    /// Plant faults only in this module. Every module's tests still run
    #[arg(long = "module", value_name = "NAME")]
    modules: Vec<String>,
    /// Once they are recorded, run no tests that take longer, such as 1s. A miss among them goes unseen
    #[arg(long, value_name = "TIME")]
    skip_slower_than: Option<Span>,
    /// Fail a test that takes longer. The default is five times the slowest test, and at least 10s
    #[arg(long, value_name = "TIME", value_parser = crate::flags::timeout)]
    timeout: Option<Span>,
    /// Forget the faults that were tried, and record the tests again
    #[arg(long)]
    restart: bool,
    #[command(flatten)]
    build: BuildFlags,
}

pub(crate) fn audit(args: &AuditArgs, context: &Context) -> Result<u8> {
    let is_for_state = args.is_for_state()?;
    let workspace = context.workspace(&args.build.build_args)?;
    workspace.store(&mut |event| context.show(&event))?;
    let folder = workspace.work_dir().join("audit");
    context.show(&Event::step("Copying the working tree"));
    let checkout = Checkout::open(&workspace.root, &folder.join("checkout"), &context.cancel)?;
    let mut ignored_but_needed = vec![Config::FILE.to_owned(), Config::LOCAL_FILE.to_owned()];
    ignored_but_needed.extend(workspace.config.hook.copy.iter().map(ToString::to_string));
    for warning in checkout.update(Content::WorkingTree, &ignored_but_needed, &context.cancel)? {
        context.show(&Event::notice(warning));
    }
    // With records of its own, the planted failures stay out of the project's history.
    let state_dir = folder.join("state");
    let copy = Workspace { root: checkout.project_root(), state_dir: state_dir.clone(), ..workspace.clone() };

    let options = args.options();
    let mut progress = Progress::new(context, options.faults);
    let run = if is_for_state { audit::audit_shared_state } else { audit::audit };
    let audit = run(copy, &options, &context.cancel, &mut |step| progress.show(step));
    drop(progress);
    let audit = audit?;
    workspace.learn_from_audit(&state_dir, &mut |event| context.show(&event))?;
    let code = if audit.trials().any(|(_, trial)| !trial.missed.is_empty()) {
        exit_code::TEST_FAILED
    } else if audit.was_interrupted {
        exit_code::INTERRUPTED
    } else {
        exit_code::OK
    };
    summary::print(&audit, &options, code, context)?;
    Ok(code)
}

impl AuditArgs {
    fn is_for_state(&self) -> Result<bool> {
        let (state, others): (Vec<_>, Vec<_>) = self.kinds.iter().partition(|kind| *kind == STATE);
        if !state.is_empty() && !others.is_empty() {
            let error = Error::usage("`--kind state` cannot be combined with another kind");
            return Err(error.with_hint("run one audit for `state`, and one for the others"));
        }
        Ok(!state.is_empty())
    }

    fn options(&self) -> AuditOptions {
        let is_named = |name: &str| self.kinds.iter().any(|kind| kind == name);
        let is_chosen = |kind: &FaultKind| {
            self.kinds.is_empty() || is_named(kind.name()) || *kind == FaultKind::Body && is_named(STATE)
        };
        AuditOptions {
            faults: self.faults.get().into(),
            seed: self.seed,
            kinds: FaultKind::ALL.into_iter().filter(is_chosen).collect(),
            modules: self.modules.clone(),
            skip_slower_than: self.skip_slower_than.map(Into::into),
            timeout: self.timeout.map(Into::into),
            restart: self.restart,
        }
    }
}

fn kind_parser() -> PossibleValuesParser {
    PossibleValuesParser::new(FaultKind::ALL.map(FaultKind::name).into_iter().chain([STATE]))
}
