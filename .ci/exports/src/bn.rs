// What `foretest_bn` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(foretest_bn::Calls) -> Vec<(u32, u32)> = |same| same;

const _: fn(foretest_bn::Candidate) -> (String, String, f64, foretest_bn::Standing, u32, foretest_bn::Calls, Vec<u32>) = |foretest_bn::Candidate { class, name, seconds, standing, times_failed, calls, changes }| (class, name, seconds, standing, times_failed, calls, changes);
const _: fn() = { fn has<T: Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_bn::Candidate> };

const _: fn(foretest_bn::Change) -> (u32, String, String, Option<u32>) = |foretest_bn::Change { node, class, name, instructions }| (node, class, name, instructions);
const _: fn() = { fn has<T: Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_bn::Change> };

const _: fn(foretest_bn::ClassMetrics) -> (String, f64, u32, u32) = |foretest_bn::ClassMetrics { name, changed, cbo, fan_out }| (name, changed, cbo, fan_out);
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_bn::ClassMetrics> };

const _: fn(foretest_bn::Parameters, Vec<foretest_bn::ClassMetrics>, Vec<foretest_bn::TestCoverage>) -> foretest_core::Result<foretest_bn::ClassNetwork> = foretest_bn::ClassNetwork::new;
const _: fn(&foretest_bn::ClassNetwork, foretest_bn::Parameters) -> foretest_bn::ClassNetwork = foretest_bn::ClassNetwork::with_parameters;
const _: fn(&foretest_bn::ClassNetwork) -> foretest_bn::Parameters = foretest_bn::ClassNetwork::parameters;
const _: () = { fn names<'this>() { let _: fn(&'this foretest_bn::ClassNetwork) -> &'this [foretest_bn::ClassNode] = foretest_bn::ClassNetwork::classes; } };
const _: () = { fn names<'this>() { let _: fn(&'this foretest_bn::ClassNetwork) -> &'this [foretest_bn::TestCoverage] = foretest_bn::ClassNetwork::tests; } };
const _: fn(&foretest_bn::ClassNetwork, usize) -> f64 = foretest_bn::ClassNetwork::priority;
const _: fn(&foretest_bn::ClassNetwork) -> Vec<f64> = foretest_bn::ClassNetwork::priorities;
const _: fn(&foretest_bn::ClassNetwork, usize) -> Vec<(usize, f64)> = foretest_bn::ClassNetwork::contributions;
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_bn::ClassNetwork> };

const _: fn(foretest_bn::ClassNode) -> (foretest_bn::ClassMetrics, f64, f64, f64) = |foretest_bn::ClassNode { metrics, faulty_if_changed, faulty_if_unchanged, faulty }| (metrics, faulty_if_changed, faulty_if_unchanged, faulty);
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_bn::ClassNode> };

const _: fn(foretest_bn::Evidence) -> (Vec<foretest_bn::Change>, Vec<foretest_bn::Candidate>, Vec<foretest_bn::Calls>) = |foretest_bn::Evidence { changes, tests, failures }| (changes, tests, failures);
const _: fn() = { fn has<T: Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_bn::Evidence> };

const _: fn(foretest_bn::Parameter) = |value| {
    use foretest_bn::Parameter as Enum;
    use Enum::Alpha as _;
    match value {
        Enum::Alpha => {}
        Enum::Beta => {}
        Enum::Delta1 => {}
        Enum::Delta2 => {}
    }
};
const _: [foretest_bn::Parameter; 4] = foretest_bn::Parameter::ALL;
const _: fn(foretest_bn::Parameter) -> &'static str = foretest_bn::Parameter::name;
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Display + Copy + Send + Sync + FromStr<Err = foretest_core::Error>>() {} has::<foretest_bn::Parameter> };

const _: fn(f64, f64, f64, f64) -> foretest_core::Result<foretest_bn::Parameters> = foretest_bn::Parameters::new;
const _: fn(&foretest_bn::Parameters, foretest_bn::Parameter) -> f64 = foretest_bn::Parameters::get;
const _: fn(&foretest_bn::Parameters, foretest_bn::Parameter, f64) -> foretest_core::Result<foretest_bn::Parameters> = foretest_bn::Parameters::with;
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_bn::Parameters> };

const _: fn(&foretest_bn::Evidence) -> foretest_bn::Ranker = foretest_bn::Ranker::risk;
const _: fn(&foretest_bn::Evidence, &foretest_bn::RiskModel) -> foretest_bn::Ranker = foretest_bn::Ranker::risk_with;
const _: fn(&foretest_bn::Evidence) -> foretest_bn::Ranker = foretest_bn::Ranker::sbrm;
const _: fn(&foretest_bn::Evidence) -> foretest_bn::Ranker = foretest_bn::Ranker::history;
const _: fn(&foretest_bn::Evidence, Vec<f64>) -> foretest_bn::Ranker = foretest_bn::Ranker::fixed;
const _: fn(&foretest_bn::Ranker, usize) -> f64 = foretest_bn::Ranker::priority;
const _: fn(&foretest_bn::Ranker, usize) -> Vec<(usize, f64)> = foretest_bn::Ranker::contributions;
const _: fn(&mut foretest_bn::Ranker) -> Option<usize> = foretest_bn::Ranker::next;
const _: fn(&mut foretest_bn::Ranker, usize) = foretest_bn::Ranker::place;
const _: fn(&mut foretest_bn::Ranker, usize, bool) = foretest_bn::Ranker::observe;
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_bn::Ranker> };

const _: foretest_bn::RiskModel = foretest_bn::RiskModel::TUNED;
const _: foretest_bn::RiskModel = foretest_bn::RiskModel::PLAIN;
const _: fn() = { fn has<T: Clone + Debug + Copy + Send + Sync>() {} has::<foretest_bn::RiskModel> };

const _: fn(foretest_bn::Standing) = |value| {
    use foretest_bn::Standing as Enum;
    use Enum::Urgent as _;
    match value {
        Enum::Urgent => {}
        Enum::Pending => {}
        Enum::Clean => {}
    }
};
const _: fn() = { fn has<T: Clone + Eq + Ord + PartialEq + PartialOrd + Default + Debug + Copy + Send + Sync>() {} has::<foretest_bn::Standing> };

const _: fn(foretest_bn::TestCoverage) -> (String, Vec<(usize, f64)>) = |foretest_bn::TestCoverage { name, coverage }| (name, coverage);
const _: fn() = { fn has<T: serde::Serialize + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_bn::TestCoverage> };

const _: () = { fn calls<'a>(failures: impl IntoIterator<Item = &'a foretest_bn::Calls>) -> foretest_bn::similarity::FailureHistory { foretest_bn::similarity::FailureHistory::new(failures) } };
const _: fn(&foretest_bn::similarity::FailureHistory, &[(u32, u32)]) -> f64 = foretest_bn::similarity::FailureHistory::similarity;
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_bn::similarity::FailureHistory> };
