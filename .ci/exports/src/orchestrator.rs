// What `foretest_orchestrator` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::ClassSnapshot> };

const _: fn(foretest_orchestrator::Config) -> (Option<foretest_orchestrator::config::Strategy>, Vec<String>, Option<foretest_orchestrator::config::LaunchMode>, Vec<String>, Option<NonZeroU16>, Option<foretest_orchestrator::config::Span>, Option<bool>, Option<foretest_orchestrator::config::FlakyPolicy>, Vec<foretest_orchestrator::config::TestGlob>, Vec<foretest_orchestrator::config::PathGlob>, Vec<foretest_orchestrator::config::DeclaredInputs>, Option<foretest_orchestrator::config::TraceSource>, Option<PathBuf>, foretest_orchestrator::config::HookSettings, foretest_orchestrator::config::Cutoff, foretest_orchestrator::config::Bn, foretest_orchestrator::config::Sbrm, foretest_orchestrator::config::Cutoff) = |foretest_orchestrator::Config { strategy, build_args, launch, integration_tests, jobs, timeout, confirm, flaky, always, ignore, inputs, trace_source, daikon_jar, hook, risk, bn, sbrm, history, .. }| (strategy, build_args, launch, integration_tests, jobs, timeout, confirm, flaky, always, ignore, inputs, trace_source, daikon_jar, hook, risk, bn, sbrm, history);
const _: fn(&Path) -> foretest_core::Result<foretest_orchestrator::config::Config> = foretest_orchestrator::Config::load;
const _: &str = foretest_orchestrator::Config::FILE;
const _: &str = foretest_orchestrator::Config::LOCAL_FILE;
const _: &str = foretest_orchestrator::Config::TEMPLATE;
const _: fn() -> serde_json::Value = foretest_orchestrator::Config::schema;
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::config::Config> };

const _: fn(foretest_orchestrator::Difference) -> (foretest_core::TestKey, foretest_orchestrator::Tally, foretest_orchestrator::Tally) = |foretest_orchestrator::Difference { key, build, foretest }| (key, build, foretest);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Send + Sync>() {} has::<foretest_orchestrator::Difference> };

const _: fn(foretest_orchestrator::Emit<'static>) -> &'static mut dyn FnMut(foretest_core::event::Event) = |same| same;

const _: fn(foretest_orchestrator::Explanation) -> (foretest_core::event::Rank, Option<usize>, Vec<(String, f64)>, Vec<String>, u32, u32) = |foretest_orchestrator::Explanation { rank, place, contributions, depends_on, failures, flakes }| (rank, place, contributions, depends_on, failures, flakes);
const _: fn() = { fn has<T: serde::Serialize + Clone + Debug + Send + Sync>() {} has::<foretest_orchestrator::Explanation> };

const _: fn(foretest_orchestrator::InspectedTest) -> (foretest_core::TestKey, f64, f64, bool, bool) = |foretest_orchestrator::InspectedTest { key, seconds, setup_seconds, is_red, is_pending }| (key, seconds, setup_seconds, is_red, is_pending);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_orchestrator::InspectedTest> };

const _: () = { fn names<'this>() { let _: fn(&'this foretest_orchestrator::Inspection<'static>) -> &'this [foretest_jvm::Module] = foretest_orchestrator::Inspection::modules; } };
const _: fn(&foretest_orchestrator::Inspection<'static>) -> foretest_core::Fingerprint = foretest_orchestrator::Inspection::launches;
const _: fn(&foretest_orchestrator::Inspection<'static>) -> Vec<foretest_orchestrator::InspectedTest> = foretest_orchestrator::Inspection::tests;
const _: fn(&foretest_orchestrator::Inspection<'static>) -> Vec<foretest_core::Input> = foretest_orchestrator::Inspection::changes;
const _: fn(&foretest_orchestrator::Inspection<'static>) -> foretest_orchestrator::ClassSnapshot = foretest_orchestrator::Inspection::classes;
const _: fn(&foretest_orchestrator::Inspection<'static>, &foretest_orchestrator::ClassSnapshot) -> foretest_core::Result<BTreeSet<foretest_core::TestKey>> = foretest_orchestrator::Inspection::selection_by_class;
const _: fn(&foretest_orchestrator::Inspection<'static>, &dyn Fn(&foretest_core::TestKey) -> bool, Option<Duration>, &mut dyn FnMut(foretest_core::event::TestResult) -> ControlFlow<()>) -> foretest_core::Result<ControlFlow<()>> = foretest_orchestrator::Inspection::run_in_order;
const _: fn(&foretest_orchestrator::Inspection<'static>) -> foretest_core::Result<foretest_orchestrator::Profile> = foretest_orchestrator::Inspection::profile;

const _: fn(foretest_orchestrator::Parity) -> (foretest_orchestrator::Tally, foretest_orchestrator::Tally, usize, Vec<foretest_orchestrator::Difference>) = |foretest_orchestrator::Parity { build, foretest, named_differently, differences }| (build, foretest, named_differently, differences);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::Parity> };

const _: fn(&mut foretest_orchestrator::Pipeline, &foretest_orchestrator::Selection, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<()> = foretest_orchestrator::Pipeline::rank;
const _: fn(&mut foretest_orchestrator::Pipeline, &foretest_orchestrator::config::TestGlob, &foretest_orchestrator::Selection, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<Vec<foretest_orchestrator::Explanation>> = foretest_orchestrator::Pipeline::explain;
const _: () = { fn calls<T>(this: &mut foretest_orchestrator::Pipeline, cancel: &foretest_core::Cancel, emit: foretest_orchestrator::Emit<'_>, look: impl FnOnce(&foretest_orchestrator::Inspection<'_>) -> foretest_core::Result<T>) -> foretest_core::Result<T> { foretest_orchestrator::Pipeline::inspect(this, cancel, emit, look) } };
const _: fn(&mut foretest_orchestrator::Pipeline, Option<PathBuf>, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<foretest_bn::ClassNetwork> = foretest_orchestrator::Pipeline::network;
const _: fn(&mut foretest_orchestrator::Pipeline, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<foretest_orchestrator::Parity> = foretest_orchestrator::Pipeline::parity;
const _: fn(foretest_orchestrator::Workspace) -> foretest_core::Result<foretest_orchestrator::Pipeline> = foretest_orchestrator::Pipeline::open;
const _: fn(&mut foretest_orchestrator::Pipeline) = foretest_orchestrator::Pipeline::keep_warm;
const _: () = { fn calls(this: &mut foretest_orchestrator::Pipeline, listener: impl Fn(PathBuf) + Send + Sync + 'static) { foretest_orchestrator::Pipeline::on_test_write(this, listener) } };
const _: () = { fn names<'this>() { let _: fn(&'this foretest_orchestrator::Pipeline) -> &'this foretest_orchestrator::Workspace = foretest_orchestrator::Pipeline::workspace; } };
const _: () = { fn names<'this>() { let _: fn(&'this foretest_orchestrator::Pipeline) -> &'this foretest_orchestrator::Watched = foretest_orchestrator::Pipeline::watched; } };
const _: fn(&mut foretest_orchestrator::Pipeline, &foretest_orchestrator::RunOptions, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::event::Summary = foretest_orchestrator::Pipeline::run;
const _: fn() = { fn has<T: Send + Sync>() {} has::<foretest_orchestrator::Pipeline> };

const _: fn(foretest_orchestrator::Profile) -> (BTreeMap<String, BTreeSet<String>>, BTreeMap<foretest_core::Input, u32>, Vec<Vec<(foretest_core::Input, u32)>>) = |foretest_orchestrator::Profile { classes, methods, calls }| (classes, methods, calls);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::Profile> };

const _: fn(foretest_orchestrator::RunOptions) -> (foretest_orchestrator::Selection, bool, bool, Option<NonZeroU16>, Option<foretest_orchestrator::config::Span>, bool, bool, bool) = |foretest_orchestrator::RunOptions { selection, fail_fast, fail_on_pending, jobs, timeout, no_confirm, verify, mark_known }| (selection, fail_fast, fail_on_pending, jobs, timeout, no_confirm, verify, mark_known);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::RunOptions> };

const _: fn(foretest_orchestrator::Selection) -> (Option<foretest_orchestrator::config::Strategy>, Option<foretest_orchestrator::config::Probability>, Option<foretest_orchestrator::config::Span>, bool, Vec<String>, Vec<foretest_orchestrator::config::TestGlob>, Vec<String>, Option<foretest_select::Shard>, bool, Option<PathBuf>, Option<Duration>) = |foretest_orchestrator::Selection { strategy, threshold, budget, all, modules, tests, exclude_tags, shard, failed_only, previous, skip_slower_than }| (strategy, threshold, budget, all, modules, tests, exclude_tags, shard, failed_only, previous, skip_slower_than);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::Selection> };

const _: fn(foretest_orchestrator::Shard) -> foretest_select::Shard = |same| same;

const _: fn(foretest_orchestrator::Tally) -> (usize, usize, usize) = |foretest_orchestrator::Tally { passed, failed, skipped }| (passed, failed, skipped);
const _: fn() = { fn has<T: Clone + Eq + Ord + PartialEq + PartialOrd + Default + Debug + Display + Copy + Send + Sync>() {} has::<foretest_orchestrator::Tally> };

const _: fn(foretest_orchestrator::Watched) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>, BTreeSet<PathBuf>, BTreeSet<String>, BTreeSet<PathBuf>, bool) = |foretest_orchestrator::Watched { folders, files, listings, globs, outputs, is_complete }| (folders, files, listings, globs, outputs, is_complete);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::Watched> };

const _: fn(foretest_orchestrator::Workspace) -> (PathBuf, PathBuf, foretest_orchestrator::config::Config, Vec<String>) = |foretest_orchestrator::Workspace { root, state_dir, config, extra_build_args }| (root, state_dir, config, extra_build_args);
const _: fn(PathBuf, PathBuf, &[String]) -> foretest_core::Result<foretest_orchestrator::Workspace> = foretest_orchestrator::Workspace::open;
const _: fn(&foretest_orchestrator::Workspace, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<foretest_store::Store> = foretest_orchestrator::Workspace::store;
const _: fn(&foretest_orchestrator::Workspace) -> PathBuf = foretest_orchestrator::Workspace::last_run;
const _: fn(&foretest_orchestrator::Workspace) -> PathBuf = foretest_orchestrator::Workspace::work_dir;
const _: fn(&foretest_orchestrator::Workspace, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<()> = foretest_orchestrator::Workspace::wait_until_free;
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_orchestrator::Workspace> };

const _: fn(foretest_orchestrator::config::Bn) -> (Option<foretest_orchestrator::config::Probability>, Option<foretest_orchestrator::config::Probability>, Option<foretest_orchestrator::config::Probability>, Option<foretest_orchestrator::config::Probability>, Option<foretest_orchestrator::config::Probability>, Option<usize>, Option<PathBuf>, Vec<PathBuf>, Option<PathBuf>, Option<PathBuf>) = |foretest_orchestrator::config::Bn { threshold, alpha, beta, delta1, delta2, fresh_jvm_up_to, javap, ckjm_jars, jacoco_agent_jar, jacoco_cli_jar, .. }| (threshold, alpha, beta, delta1, delta2, fresh_jvm_up_to, javap, ckjm_jars, jacoco_agent_jar, jacoco_cli_jar);
const _: fn(&foretest_orchestrator::config::Bn) -> foretest_core::Result<foretest_bn::Parameters> = foretest_orchestrator::config::Bn::parameters;
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::config::Bn> };

const _: fn(foretest_orchestrator::config::Config) -> (Option<foretest_orchestrator::config::Strategy>, Vec<String>, Option<foretest_orchestrator::config::LaunchMode>, Vec<String>, Option<NonZeroU16>, Option<foretest_orchestrator::config::Span>, Option<bool>, Option<foretest_orchestrator::config::FlakyPolicy>, Vec<foretest_orchestrator::config::TestGlob>, Vec<foretest_orchestrator::config::PathGlob>, Vec<foretest_orchestrator::config::DeclaredInputs>, Option<foretest_orchestrator::config::TraceSource>, Option<PathBuf>, foretest_orchestrator::config::HookSettings, foretest_orchestrator::config::Cutoff, foretest_orchestrator::config::Bn, foretest_orchestrator::config::Sbrm, foretest_orchestrator::config::Cutoff) = |foretest_orchestrator::config::Config { strategy, build_args, launch, integration_tests, jobs, timeout, confirm, flaky, always, ignore, inputs, trace_source, daikon_jar, hook, risk, bn, sbrm, history, .. }| (strategy, build_args, launch, integration_tests, jobs, timeout, confirm, flaky, always, ignore, inputs, trace_source, daikon_jar, hook, risk, bn, sbrm, history);
const _: fn(&Path) -> foretest_core::Result<foretest_orchestrator::config::Config> = foretest_orchestrator::config::Config::load;
const _: &str = foretest_orchestrator::config::Config::FILE;
const _: &str = foretest_orchestrator::config::Config::LOCAL_FILE;
const _: &str = foretest_orchestrator::config::Config::TEMPLATE;
const _: fn() -> serde_json::Value = foretest_orchestrator::config::Config::schema;
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::config::Config> };

const _: fn(foretest_orchestrator::config::Cutoff) -> (Option<foretest_orchestrator::config::Probability>,) = |foretest_orchestrator::config::Cutoff { threshold, .. }| (threshold,);
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::config::Cutoff> };

const _: fn(foretest_orchestrator::config::DeclaredInputs) -> (foretest_orchestrator::config::TestGlob, Vec<foretest_orchestrator::config::PathGlob>) = |foretest_orchestrator::config::DeclaredInputs { tests, files }| (tests, files);
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Debug + Send + Sync>() {} has::<foretest_orchestrator::config::DeclaredInputs> };

const _: fn(foretest_orchestrator::config::FlakyPolicy) = |value| {
    use foretest_orchestrator::config::FlakyPolicy as Enum;
    use Enum::Pass as _;
    match value {
        Enum::Pass => {}
        Enum::Fail => {}
    }
};
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_orchestrator::config::FlakyPolicy> };

const _: fn(foretest_orchestrator::config::HookSettings) -> (Vec<foretest_orchestrator::config::PathGlob>, Option<bool>, Option<String>) = |foretest_orchestrator::config::HookSettings { copy, notify, on_finish, .. }| (copy, notify, on_finish);
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::config::HookSettings> };

const _: fn(foretest_orchestrator::config::LaunchMode) = |value| {
    use foretest_orchestrator::config::LaunchMode as Enum;
    use Enum::Direct as _;
    match value {
        Enum::Direct => {}
        Enum::BuildTool => {}
    }
};
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_orchestrator::config::LaunchMode> };

const _: fn(&foretest_orchestrator::config::PathGlob, &str) -> bool = foretest_orchestrator::config::PathGlob::matches;
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + TryFrom<String, Error = String> + Debug + Display + Send + Sync>() {} has::<foretest_orchestrator::config::PathGlob> };

const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + PartialEq + TryFrom<f64, Error = String> + Debug + Display + Copy + Send + Sync + FromStr<Err = String>>() {} has::<foretest_orchestrator::config::Probability> };
const _: fn() = { fn has<T: From<foretest_orchestrator::config::Probability>>() {} has::<f64> };

const _: fn(foretest_orchestrator::config::Sbrm) -> (Option<foretest_orchestrator::config::Probability>, Option<foretest_orchestrator::config::Similarity>, Option<foretest_orchestrator::config::TraceSource>, Option<PathBuf>) = |foretest_orchestrator::config::Sbrm { threshold, similarity, trace_source, daikon_jar, .. }| (threshold, similarity, trace_source, daikon_jar);
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Default + Debug + Send + Sync>() {} has::<foretest_orchestrator::config::Sbrm> };

const _: fn(foretest_orchestrator::config::Similarity) = |value| {
    use foretest_orchestrator::config::Similarity as Enum;
    use Enum::Calls as _;
    match value {
        Enum::Calls => {}
        Enum::Pairs => {}
    }
};
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_orchestrator::config::Similarity> };

const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + PartialEq + From<Duration> + TryFrom<String, Error = String> + Debug + Display + Copy + Send + Sync + FromStr<Err = String>>() {} has::<foretest_orchestrator::config::Span> };
const _: fn() = { fn has<T: From<foretest_orchestrator::config::Span>>() {} has::<Duration> };

const _: fn(foretest_orchestrator::config::Strategy) = |value| {
    use foretest_orchestrator::config::Strategy as Enum;
    use Enum::Risk as _;
    match value {
        Enum::Risk => {}
        Enum::Bn => {}
        Enum::Sbrm => {}
        Enum::History => {}
    }
};
const _: [foretest_orchestrator::config::Strategy; 4] = foretest_orchestrator::config::Strategy::ALL;
const _: fn(foretest_orchestrator::config::Strategy) -> &'static str = foretest_orchestrator::config::Strategy::name;
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Default + Debug + Display + Copy + Send + Sync + FromStr<Err = String>>() {} has::<foretest_orchestrator::config::Strategy> };

const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + TryFrom<String, Error = String> + Debug + Display + Send + Sync + FromStr<Err = String>>() {} has::<foretest_orchestrator::config::TestGlob> };

const _: fn(foretest_orchestrator::config::TraceSource) = |value| {
    use foretest_orchestrator::config::TraceSource as Enum;
    use Enum::Agent as _;
    match value {
        Enum::Agent => {}
        Enum::Daikon => {}
    }
};
const _: fn() = { fn has<T: schemars::JsonSchema + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_orchestrator::config::TraceSource> };
