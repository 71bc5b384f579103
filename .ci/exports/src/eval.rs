// What `foretest_eval` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(foretest_eval::FaultKind) = |value| {
    use foretest_eval::FaultKind as Enum;
    use Enum::Body as _;
    match value {
        Enum::Body => {}
        Enum::Initialiser => {}
        Enum::Constant => {}
        Enum::Override => {}
        Enum::Annotation => {}
        Enum::Member => {}
        Enum::Resource => {}
    }
};
const _: [foretest_eval::FaultKind; 7] = foretest_eval::FaultKind::ALL;
const _: fn(foretest_eval::FaultKind) -> &'static str = foretest_eval::FaultKind::name;
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + Ord + PartialEq + PartialOrd + Debug + Copy + Send + Sync>() {} has::<foretest_eval::FaultKind> };

const _: fn(foretest_eval::audit::Attempt) -> (foretest_eval::FaultKind, String, String, Result<foretest_eval::audit::Trial, foretest_eval::audit::Discard>) = |foretest_eval::audit::Attempt { kind, fault, patch, outcome }| (kind, fault, patch, outcome);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_eval::audit::Attempt> };

const _: fn(foretest_eval::audit::Audit) -> (Vec<foretest_eval::audit::Attempt>, foretest_eval::audit::Cost, usize, usize, bool) = |foretest_eval::audit::Audit { attempts, suite, skipped_as_slow, already_failing, was_interrupted }| (attempts, suite, skipped_as_slow, already_failing, was_interrupted);
const _: () = { fn calls<'this>(this: &'this foretest_eval::audit::Audit) -> impl Iterator<Item = (&'this foretest_eval::audit::Attempt, &'this foretest_eval::audit::Trial)> + Clone { foretest_eval::audit::Audit::trials(this) } };
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_eval::audit::Audit> };

const _: fn(foretest_eval::audit::AuditOptions) -> (usize, u64, Vec<foretest_eval::FaultKind>, Vec<String>, Option<Duration>, Option<Duration>, bool) = |foretest_eval::audit::AuditOptions { faults, seed, kinds, modules, skip_slower_than, timeout, restart }| (faults, seed, kinds, modules, skip_slower_than, timeout, restart);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_eval::audit::AuditOptions> };

const _: fn(foretest_eval::audit::AuditProgress<'static>) = |value| {
    use foretest_eval::audit::AuditProgress as Enum;
    use Enum::Preparing as _;
    match value {
        Enum::Preparing(field0) => { let _: (&'static foretest_core::event::Event,) = (field0,); }
        Enum::Ready(field0) => { let _: (usize,) = (field0,); }
        Enum::Planted(field0) => { let _: (&'static str,) = (field0,); }
        Enum::Ended(field0) => { let _: (&'static foretest_eval::audit::Attempt,) = (field0,); }
    }
};
const _: fn() = { fn has<T: Clone + Debug + Copy + Send + Sync>() {} has::<foretest_eval::audit::AuditProgress<'static>> };

const _: fn(foretest_eval::audit::Cost) -> (usize, f64) = |foretest_eval::audit::Cost { tests, seconds }| (tests, seconds);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_eval::audit::Cost> };

const _: fn(foretest_eval::audit::Discard) = |value| {
    use foretest_eval::audit::Discard as Enum;
    use Enum::DoesNotBuild as _;
    match value {
        Enum::DoesNotBuild => {}
        Enum::Hangs => {}
    }
};
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_eval::audit::Discard> };

const _: fn(foretest_eval::audit::Figures) -> (usize, usize, usize, usize, usize, Option<foretest_eval::audit::Spread>, Option<foretest_eval::audit::Spread>, Option<foretest_eval::audit::Spread>, Option<foretest_eval::audit::Spread>, Option<foretest_eval::audit::Spread>) = |foretest_eval::audit::Figures { faults, faults_with_failures, failing_tests, missed_tests, selected_everything, share_of_tests, share_of_time, by_class_share_of_tests, by_class_share_of_time, seconds_to_first_failure }| (faults, faults_with_failures, failing_tests, missed_tests, selected_everything, share_of_tests, share_of_time, by_class_share_of_tests, by_class_share_of_time, seconds_to_first_failure);
const _: () = { fn calls<'a>(trials: impl IntoIterator<Item = &'a foretest_eval::audit::Trial>, suite: foretest_eval::audit::Cost) -> foretest_eval::audit::Figures { foretest_eval::audit::Figures::of(trials, suite) } };
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_eval::audit::Figures> };

const _: fn(foretest_eval::audit::Spread) -> (f64, f64) = |foretest_eval::audit::Spread { median, p90 }| (median, p90);
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_eval::audit::Spread> };

const _: fn(foretest_eval::audit::Trial) -> (Vec<foretest_core::Input>, Vec<foretest_core::TestKey>, Vec<foretest_core::TestKey>, Vec<foretest_core::TestKey>, foretest_eval::audit::Cost, foretest_eval::audit::Cost, Option<f64>) = |foretest_eval::audit::Trial { changes, failing, missed, flaky, selected, by_class, seconds_to_first_failure }| (changes, failing, missed, flaky, selected, by_class, seconds_to_first_failure);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_eval::audit::Trial> };

const _: fn(foretest_orchestrator::Workspace, &foretest_eval::audit::AuditOptions, &foretest_core::Cancel, &mut dyn FnMut(foretest_eval::audit::AuditProgress<'_>)) -> foretest_core::Result<foretest_eval::audit::Audit> = foretest_eval::audit::audit;

const _: fn(foretest_orchestrator::Workspace, Vec<foretest_orchestrator::config::Strategy>, foretest_orchestrator::Selection) -> foretest_eval::commits::History = foretest_eval::commits::History::new;
const _: fn(&mut foretest_eval::commits::History, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<foretest_eval::commits::Replayed> = foretest_eval::commits::History::replay;
const _: fn() = { fn has<T: Send + Sync>() {} has::<foretest_eval::commits::History> };

const _: fn(foretest_eval::commits::Judgement) -> (&'static str, usize, usize, f64, f64, usize, Vec<foretest_core::TestKey>, Option<usize>, Option<f64>) = |foretest_eval::commits::Judgement { strategy, total, selected, total_seconds, saved_seconds, new_failures, missed, first_failure_rank, seconds_to_first_failure }| (strategy, total, selected, total_seconds, saved_seconds, new_failures, missed, first_failure_rank, seconds_to_first_failure);
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_eval::commits::Judgement> };

const _: fn(foretest_eval::commits::Replayed) = |value| {
    use foretest_eval::commits::Replayed as Enum;
    use Enum::Recorded as _;
    match value {
        Enum::Recorded => {}
        Enum::Skipped(field0) => { let _: (foretest_core::Error,) = (field0,); }
        Enum::Judged(field0) => { let _: (Vec<foretest_eval::commits::Judgement>,) = (field0,); }
    }
};
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_eval::commits::Replayed> };

const _: fn(foretest_eval::commits::Totals) -> (usize, usize, usize, f64, f64, usize, usize) = |foretest_eval::commits::Totals { commits, total, selected, total_seconds, saved_seconds, new_failures, missed, .. }| (commits, total, selected, total_seconds, saved_seconds, new_failures, missed);
const _: fn(&mut foretest_eval::commits::Totals, &foretest_eval::commits::Judgement) = foretest_eval::commits::Totals::add;
const _: fn(&foretest_eval::commits::Totals) -> Option<f64> = foretest_eval::commits::Totals::median_rank;
const _: fn() = { fn has<T: Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_eval::commits::Totals> };

const _: fn(foretest_eval::dataset::Case) -> (String, String, Vec<foretest_eval::dataset::Replay>) = |foretest_eval::dataset::Case { name, project, replays }| (name, project, replays);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_eval::dataset::Case> };

const _: fn(foretest_eval::dataset::Changes) = |value| {
    use foretest_eval::dataset::Changes as Enum;
    use Enum::Isolated as _;
    match value {
        Enum::Isolated => {}
        Enum::Noisy => {}
    }
};
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_eval::dataset::Changes> };

const _: fn(&foretest_eval::dataset::Dataset) -> foretest_core::Result<foretest_eval::dataset::SimilarityTable> = foretest_eval::dataset::Dataset::similarity_table;
const _: fn(&Path, &foretest_core::Cancel) -> foretest_core::Result<foretest_eval::dataset::Dataset> = foretest_eval::dataset::Dataset::load;
const _: fn(&foretest_eval::dataset::Dataset, &foretest_eval::dataset::Options, &foretest_core::Cancel, &mut dyn FnMut(foretest_eval::dataset::Case) -> foretest_core::Result<()>) -> foretest_core::Result<()> = foretest_eval::dataset::Dataset::evaluate;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_eval::dataset::Dataset> };

const _: fn(foretest_eval::dataset::Lead) -> (f64, f64) = |foretest_eval::dataset::Lead { rank, time }| (rank, time);
const _: fn(foretest_eval::dataset::Lead) -> f64 = foretest_eval::dataset::Lead::overall;
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_eval::dataset::Lead> };

const _: fn(foretest_eval::dataset::Options) -> (foretest_eval::dataset::Changes, Vec<foretest_eval::dataset::Strategy>, Option<usize>, bool) = |foretest_eval::dataset::Options { changes, strategies, seeded, whole_orders }| (changes, strategies, seeded, whole_orders);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_eval::dataset::Options> };

const _: fn(foretest_eval::dataset::Ranks) -> (usize, Option<usize>, Option<usize>) = |foretest_eval::dataset::Ranks { tests, sbrm, history }| (tests, sbrm, history);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_eval::dataset::Ranks> };

const _: fn(foretest_orchestrator::Workspace, &str, u64, &foretest_core::Cancel, foretest_orchestrator::Emit<'_>) -> foretest_core::Result<foretest_eval::dataset::Recording> = foretest_eval::dataset::Recording::start;
const _: fn(&mut foretest_eval::dataset::Recording, &foretest_core::Cancel) -> foretest_core::Result<Option<String>> = foretest_eval::dataset::Recording::try_fault;
const _: fn(&foretest_eval::dataset::Recording) -> usize = foretest_eval::dataset::Recording::faults;
const _: fn(&foretest_eval::dataset::Recording) -> usize = foretest_eval::dataset::Recording::tests;
const _: fn(&foretest_eval::dataset::Recording, &Path) -> foretest_core::Result<()> = foretest_eval::dataset::Recording::save;

const _: fn(foretest_eval::dataset::Replay) -> (foretest_eval::dataset::Strategy, Vec<usize>, Option<foretest_eval::dataset::Score>) = |foretest_eval::dataset::Replay { strategy, order, score }| (strategy, order, score);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_eval::dataset::Replay> };

const _: fn(foretest_eval::dataset::Score) -> (usize, f64, f64, f64) = |foretest_eval::dataset::Score { rank, time_share, apfd, apfdc }| (rank, time_share, apfd, apfdc);
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_eval::dataset::Score> };

const _: fn(foretest_eval::dataset::SimilarityRow) -> (&'static str, i64, String, foretest_eval::dataset::Ranks, Option<foretest_eval::dataset::Ranks>) = |foretest_eval::dataset::SimilarityRow { project, bug, test, found, printed }| (project, bug, test, found, printed);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_eval::dataset::SimilarityRow> };

const _: fn(foretest_eval::dataset::SimilarityTable) -> (Vec<foretest_eval::dataset::SimilarityRow>,) = |foretest_eval::dataset::SimilarityTable { rows }| (rows,);
const _: fn(&foretest_eval::dataset::SimilarityTable, usize) -> usize = foretest_eval::dataset::SimilarityTable::rows_within;
const _: fn(&foretest_eval::dataset::SimilarityTable) -> usize = foretest_eval::dataset::SimilarityTable::printed_rows;
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_eval::dataset::SimilarityTable> };

const _: fn(foretest_eval::dataset::Spread) -> (f64, f64, f64) = |foretest_eval::dataset::Spread { median, p90, worst }| (median, p90, worst);
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_eval::dataset::Spread> };

const _: fn(foretest_eval::dataset::Strategy) = |value| {
    use foretest_eval::dataset::Strategy as Enum;
    use Enum::Build as _;
    match value {
        Enum::Build => {}
        Enum::Random => {}
        Enum::ClassSelection => {}
        Enum::MethodSelection => {}
        Enum::History => {}
        Enum::Sbrm => {}
        Enum::SbrmPairs => {}
        Enum::Bn => {}
        Enum::BnMethods => {}
        Enum::RiskPlain => {}
        Enum::Risk => {}
    }
};
const _: [foretest_eval::dataset::Strategy; 4] = foretest_eval::dataset::Strategy::BASELINES;
const _: [foretest_eval::dataset::Strategy; 4] = foretest_eval::dataset::Strategy::PRODUCT;
const _: [foretest_eval::dataset::Strategy; 3] = foretest_eval::dataset::Strategy::VARIANTS;
const _: fn(foretest_eval::dataset::Strategy) -> &'static str = foretest_eval::dataset::Strategy::name;
const _: fn() = { fn has<T: Clone + Eq + Ord + PartialEq + PartialOrd + Debug + Display + Copy + Send + Sync>() {} has::<foretest_eval::dataset::Strategy> };

const _: fn(foretest_eval::dataset::StrategySummary) -> (String, foretest_eval::dataset::Strategy, usize, foretest_eval::dataset::Spread, foretest_eval::dataset::Spread, f64, f64, Option<foretest_eval::dataset::Lead>) = |foretest_eval::dataset::StrategySummary { project, strategy, cases, rank, time_share, apfd, apfdc, lead }| (project, strategy, cases, rank, time_share, apfd, apfdc, lead);
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_eval::dataset::StrategySummary> };

const _: fn(&[foretest_eval::dataset::Case]) -> Vec<foretest_eval::dataset::StrategySummary> = foretest_eval::dataset::summarise;
