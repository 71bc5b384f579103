// What `foretest_store` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(foretest_store::Calls) -> Vec<(foretest_store::InputId, u32)> = |same| same;

const _: fn(foretest_store::Fact) -> (foretest_store::FactId, foretest_store::InputId, foretest_core::Input, foretest_core::Fingerprint) = |foretest_store::Fact { id, input_id, input, fingerprint }| (id, input_id, input, fingerprint);
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_store::Fact> };

const _: fn(foretest_store::FactId) -> u32 = |same| same;

const _: fn(foretest_store::Imported) -> (usize, usize, i64) = |foretest_store::Imported { files, records, added }| (files, records, added);
const _: fn() = { fn has<T: serde::Serialize + Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_store::Imported> };

const _: fn(foretest_store::Info) -> (PathBuf, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) = |foretest_store::Info { path, format, bytes, suites, tests, records, dependency_sets, facts, failures, known_failures, runs }| (path, format, bytes, suites, tests, records, dependency_sets, facts, failures, known_failures, runs);
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_store::Info> };

const _: fn(foretest_store::InputId) -> u32 = |same| same;

const _: fn(foretest_store::KeepOrder) = |value| {
    use foretest_store::KeepOrder as Enum;
    use Enum::No as _;
    match value {
        Enum::No => {}
        Enum::Class => {}
        Enum::Suite => {}
    }
};
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_store::KeepOrder> };

const _: fn(foretest_store::Listed) -> (Arc<foretest_select::FactSet>, bool, Vec<foretest_store::ListedTest>) = |foretest_store::Listed { facts, keep_whole, tests }| (facts, keep_whole, tests);
const _: fn() = { fn has<T: Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_store::Listed> };

const _: fn(foretest_store::ListedTest) -> (String, Vec<String>) = |foretest_store::ListedTest { id, tags }| (id, tags);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_store::ListedTest> };

const _: fn(foretest_store::PastRun) -> (i64, foretest_core::event::Summary) = |foretest_store::PastRun { ended_at, summary }| (ended_at, summary);
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_store::PastRun> };

const _: fn(&foretest_store::Store, &Path) -> foretest_core::Result<()> = foretest_store::Store::export;
const _: fn(&foretest_store::Store, &[PathBuf]) -> foretest_core::Result<foretest_store::Imported> = foretest_store::Store::import;
const _: fn(&Path) -> foretest_core::Result<foretest_store::Store> = foretest_store::Store::open;
const _: () = { fn calls(this: &foretest_store::Store) -> impl Fn() -> foretest_core::Result<foretest_store::Store> + Sync + use<> { foretest_store::Store::opener(this) } };
const _: fn(&foretest_store::Store, &Path) -> foretest_core::Result<()> = foretest_store::Store::save_copy;
const _: fn(&Path, Option<&Path>) -> foretest_core::Result<()> = foretest_store::Store::replace;
const _: fn(&mut foretest_store::Store) -> Option<PathBuf> = foretest_store::Store::take_set_aside;
const _: fn(&foretest_store::Store, &foretest_select::FactSet) -> foretest_core::Result<Vec<foretest_store::Fact>> = foretest_store::Store::facts;
const _: fn(&foretest_store::Store, &foretest_core::Input) -> foretest_core::Result<Option<foretest_store::InputId>> = foretest_store::Store::input_id;
const _: fn(&foretest_store::Store) -> foretest_core::Result<foretest_select::FactSet> = foretest_store::Store::call_pair_ids;
const _: fn(&foretest_store::Store, foretest_store::InputId) -> foretest_core::Result<Option<foretest_core::Input>> = foretest_store::Store::input;
const _: fn(&foretest_store::Store) -> foretest_core::Result<Vec<foretest_store::PastRun>> = foretest_store::Store::runs;
const _: fn(&foretest_store::Store) -> foretest_core::Result<Vec<foretest_store::TestSummary>> = foretest_store::Store::test_summaries;
const _: fn(&foretest_store::Store) -> foretest_core::Result<Vec<foretest_store::Calls>> = foretest_store::Store::failing_calls;
const _: fn(&foretest_store::Store, &str, &str) -> foretest_core::Result<Option<Vec<u8>>> = foretest_store::Store::measurement;
const _: fn(&foretest_store::Store, &foretest_core::SuiteKey) -> foretest_core::Result<i64> = foretest_store::Store::revision;
const _: fn(&foretest_store::Store, &foretest_core::SuiteKey) -> foretest_core::Result<foretest_store::StoredSuite> = foretest_store::Store::suite;
const _: () = { fn calls(this: &foretest_store::Store, rows: impl IntoIterator<Item = i64>) -> foretest_core::Result<Vec<foretest_store::Calls>> { foretest_store::Store::calls(this, rows) } };
const _: fn(&foretest_store::Store) -> foretest_core::Result<foretest_store::Info> = foretest_store::Store::info;
const _: fn(&foretest_store::Store) -> foretest_core::Result<()> = foretest_store::Store::check;
const _: fn(&foretest_store::Store) -> foretest_core::Result<()> = foretest_store::Store::prune_when_due;
const _: fn(&foretest_store::Store) -> foretest_core::Result<()> = foretest_store::Store::prune;
const _: () = { fn names<'this>() { let _: fn(&'this foretest_store::Store) -> foretest_core::Result<foretest_store::Writer<'this>> = foretest_store::Store::writer; } };
const _: fn() = { fn has<T: Debug + Send>() {} has::<foretest_store::Store> };

const _: fn(foretest_store::StoredSuite) -> (i64, rustc_hash::FxHashMap<String, foretest_store::StoredTest>, rustc_hash::FxHashMap<String, Vec<foretest_store::Listed>>, foretest_select::FactSet) = |foretest_store::StoredSuite { revision, tests, listings, facts }| (revision, tests, listings, facts);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_store::StoredSuite> };

const _: fn(foretest_store::StoredTest) -> (i64, Vec<foretest_select::Record>, Option<f64>, f64, Option<String>, bool, foretest_store::KeepOrder, u32, u32) = |foretest_store::StoredTest { row, records, seconds, setup_seconds, unseen, known, keep_order, failures, flakes }| (row, records, seconds, setup_seconds, unseen, known, keep_order, failures, flakes);
const _: fn() = { fn has<T: Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_store::StoredTest> };

const _: fn(foretest_store::TestRun) -> (foretest_select::Outcome, Option<foretest_select::FactSet>, foretest_store::Calls, f64, f64, Option<String>) = |foretest_store::TestRun { outcome, facts, calls, seconds, setup_seconds, unseen }| (outcome, facts, calls, seconds, setup_seconds, unseen);
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_store::TestRun> };

const _: fn(foretest_store::TestSummary) -> (foretest_core::TestKey, f64, u32, u32) = |foretest_store::TestSummary { key, seconds, failures, flakes }| (key, seconds, failures, flakes);
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_store::TestSummary> };

const _: fn(&foretest_store::Writer<'static>, &foretest_core::event::Summary) -> foretest_core::Result<()> = foretest_store::Writer::finish_run;
const _: fn(&foretest_store::Writer<'static>, &str, &str, &[u8]) -> foretest_core::Result<()> = foretest_store::Writer::measure;
const _: fn(foretest_store::Writer<'static>) -> foretest_core::Result<()> = foretest_store::Writer::commit;
const _: fn(&foretest_store::Writer<'static>, &foretest_core::Input, foretest_core::Fingerprint) -> foretest_core::Result<(foretest_store::InputId, foretest_store::FactId)> = foretest_store::Writer::fact;
const _: () = { fn calls<'a>(this: &foretest_store::Writer<'static>, suite: &foretest_core::SuiteKey, ids: impl IntoIterator<Item = &'a str>) -> foretest_core::Result<()> { foretest_store::Writer::introduce(this, suite, ids) } };
const _: fn(&foretest_store::Writer<'static>, &foretest_core::SuiteKey, &str, &foretest_store::Listed) -> foretest_core::Result<()> = foretest_store::Writer::list;
const _: fn(&foretest_store::Writer<'static>, &foretest_core::TestKey, &foretest_store::TestRun, &foretest_select::FactSet) -> foretest_core::Result<()> = foretest_store::Writer::record;
const _: () = { fn calls(this: &foretest_store::Writer<'static>, key: &foretest_core::TestKey, calls: impl Iterator<Item = (foretest_core::Input, u32)>, failed: bool) -> foretest_core::Result<()> { foretest_store::Writer::replace_calls(this, key, calls, failed) } };
const _: fn(&foretest_store::Writer<'static>, &foretest_core::Input) -> foretest_core::Result<foretest_store::InputId> = foretest_store::Writer::input;
const _: fn(&foretest_store::Writer<'static>, &foretest_core::TestKey, foretest_store::KeepOrder) -> foretest_core::Result<()> = foretest_store::Writer::mark_flaky;
const _: fn(&foretest_store::Writer<'static>, &foretest_core::TestKey) -> foretest_core::Result<()> = foretest_store::Writer::mark_known;
const _: fn(&foretest_store::Writer<'static>) -> foretest_core::Result<usize> = foretest_store::Writer::clear_known;
const _: fn() = { fn has<T: Debug>() {} has::<foretest_store::Writer<'static>> };
