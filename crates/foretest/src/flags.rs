//! Flags that several commands share.

use std::num::NonZeroU16;

use clap::Args;
use foretest_orchestrator::config::{AtConfidence, Confidence, Probability, Span, Strategy, TestGlob};
use foretest_orchestrator::{RunOptions, Selection, Shard, Workspace};

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Selection")]
pub(crate) struct SelectionFlags {
    /// What orders the tests: risk (the default), bn, sbrm or history
    #[arg(long, value_name = "NAME")]
    pub(crate) strategy: Option<Strategy>,
    /// Run the tests above this priority (0 to 1) in place of those at risk
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub(crate) threshold: Option<Probability>,
    /// Stop once a broken test would have failed with this chance, such as 95%
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    pub(crate) confidence: Option<Confidence>,
    /// Run only what fits into this time, such as 30s
    #[arg(long, value_name = "TIME")]
    pub(crate) budget: Option<Span>,
    /// Run clean tests too
    #[arg(long)]
    pub(crate) all: bool,
    /// Keep to this module, named by its folder
    #[arg(long = "module", value_name = "NAME")]
    pub(crate) modules: Vec<String>,
    /// Keep to these tests, such as CartTest or 'CartTest#adds*'
    #[arg(long = "test", value_name = "GLOB")]
    pub(crate) tests: Vec<TestGlob>,
    /// Leave out tests with this tag, category or group
    #[arg(long = "exclude-tag", value_name = "TAG")]
    pub(crate) exclude_tags: Vec<String>,
    /// Run part I of N of the selected tests, with I from 1
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<Shard>,
}

impl SelectionFlags {
    /// The flags as they could be typed.
    pub(crate) fn words(&self) -> Vec<String> {
        let Self { strategy, threshold, confidence, budget, all, modules, tests, exclude_tags, shard } = self;
        let flags = [
            with_values("strategy", strategy),
            with_values("threshold", threshold),
            with_values("confidence", confidence),
            with_values("budget", budget),
            switch("all", *all),
            with_values("module", modules),
            with_values("test", tests),
            with_values("exclude-tag", exclude_tags),
            with_values("shard", shard),
        ];
        flags.concat()
    }

    /// Puts in the configuration what a [`Selection`] does not hold.
    pub(crate) fn configure(&self, mut workspace: Workspace, at_confidence: AtConfidence) -> Workspace {
        workspace.config.confidence = self.confidence.or(workspace.config.confidence);
        workspace.config.at_confidence = at_confidence;
        workspace
    }

    pub(crate) fn selection(&self) -> Selection {
        let Self { strategy, threshold, budget, all, modules, tests, exclude_tags, shard, confidence: _ } =
            self.clone();
        Selection {
            strategy,
            threshold,
            budget,
            all,
            modules,
            tests,
            exclude_tags,
            shard,
            ..Selection::default()
        }
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunningFlags {
    /// Stop at the first real failure
    #[arg(long)]
    pub(crate) fail_fast: bool,
    /// JVMs at once. The default is the build's own number
    #[arg(long, short, value_name = "N")]
    pub(crate) jobs: Option<NonZeroU16>,
    /// Fail a test that takes longer, such as 60s. The default comes from its past times
    #[arg(long, value_name = "TIME", value_parser = timeout)]
    pub(crate) timeout: Option<Span>,
    /// Do not run a failure again to see whether it is flaky
    #[arg(long)]
    pub(crate) no_confirm: bool,
}

impl RunningFlags {
    /// The flags as they could be typed.
    pub(crate) fn words(&self) -> Vec<String> {
        let Self { fail_fast, jobs, timeout, no_confirm } = self;
        let values = [with_values("jobs", jobs), with_values("timeout", timeout)];
        [values, [switch("fail-fast", *fail_fast), switch("no-confirm", *no_confirm)]].concat().concat()
    }

    pub(crate) fn options(&self, selection: &SelectionFlags) -> RunOptions {
        let Self { fail_fast, jobs, timeout, no_confirm } = *self;
        RunOptions {
            selection: selection.selection(),
            fail_fast,
            jobs,
            timeout,
            no_confirm,
            ..RunOptions::default()
        }
    }
}

#[derive(Clone, Debug, Default, Args)]
pub(crate) struct BuildFlags {
    /// Arguments for Maven or Gradle, such as -Pfast -Dx=1
    #[arg(last = true, value_name = "BUILD_ARGS", help_heading = "Arguments")]
    pub(crate) build_args: Vec<String>,
}

impl BuildFlags {
    /// The arguments as they could be typed.
    pub(crate) fn words(&self) -> Vec<String> {
        let dashes = (!self.build_args.is_empty()).then(|| "--".to_owned());
        dashes.into_iter().chain(self.build_args.clone()).collect()
    }
}

/// Reads the limit for each test.
pub(crate) fn timeout(text: &str) -> Result<Span, String> {
    text.parse::<Span>()?.as_timeout()
}

fn with_values(name: &str, values: impl IntoIterator<Item = impl std::fmt::Display>) -> Vec<String> {
    values.into_iter().map(|value| format!("--{name}={value}")).collect()
}

fn switch(name: &str, is_on: bool) -> Vec<String> {
    is_on.then(|| format!("--{name}")).into_iter().collect()
}
