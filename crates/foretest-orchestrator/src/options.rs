//! What a command asks of the pipeline. Whatever is not set comes from the configuration.

use std::num::NonZeroU16;
use std::path::PathBuf;

use foretest_select::Shard;

use crate::config::{Probability, Span, Strategy, TestGlob};

/// Which tests to run. None of this invalidates a record.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// What orders the tests.
    pub strategy: Option<Strategy>,
    /// Run the tests above this priority in place of those at risk.
    pub threshold: Option<Probability>,
    /// Run only what fits into this time.
    pub budget: Option<Span>,
    /// Run clean tests too.
    pub all: bool,
    /// Keep to these modules.
    pub modules: Vec<String>,
    /// Keep to these tests.
    pub tests: Vec<TestGlob>,
    /// Leave out tests with these tags.
    pub exclude_tags: Vec<String>,
    /// Keep to this part.
    pub shard: Option<Shard>,
    /// Keep to the tests that failed when they last ran.
    pub failed_only: bool,
    /// The project or classes that `bn` compares with, in place of what each test class last passed on.
    pub previous: Option<PathBuf>,
    /// Leave out the tests that took longer than this when they last ran.
    pub skip_slower_than: Option<std::time::Duration>,
}

/// How to run the selected tests.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Which tests to run.
    pub selection: Selection,
    /// Stop at the first real failure.
    pub fail_fast: bool,
    /// Exit with an error if tests at risk did not run.
    pub fail_on_pending: bool,
    /// JVMs at once.
    pub jobs: Option<NonZeroU16>,
    /// The limit for each test.
    pub timeout: Option<Span>,
    /// Take each failure as it comes, without running it again.
    pub no_confirm: bool,
    /// After the selected tests, run the clean ones too and name any that fails.
    pub verify: bool,
    /// Add every failure to the baseline.
    pub mark_known: bool,
}
