// What `foretest_select` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(foretest_select::Cohesion) = |value| {
    use foretest_select::Cohesion as Enum;
    use Enum::Free as _;
    match value {
        Enum::Free => {}
        Enum::Loose => {}
        Enum::Whole => {}
    }
};
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_select::Cohesion> };

const _: fn(foretest_select::FactSet) -> roaring::RoaringBitmap = |same| same;

const _: fn(foretest_select::Job) -> (usize, Vec<usize>, f64, bool) = |foretest_select::Job { suite, tests, seconds, required }| (suite, tests, seconds, required);
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_select::Job> };

const _: fn(foretest_select::Outcome) = |value| {
    use foretest_select::Outcome as Enum;
    use Enum::Passed as _;
    match value {
        Enum::Passed => {}
        Enum::Disabled => {}
        Enum::AssumptionFailed => {}
        Enum::Failed => {}
    }
};
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_select::Outcome> };

const _: fn(foretest_select::Record) -> (foretest_select::Outcome, Arc<foretest_select::FactSet>) = |foretest_select::Record { outcome, facts }| (outcome, facts);
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_select::Record> };

const _: fn(foretest_select::Shard, &[foretest_select::Slot]) -> Vec<foretest_select::Slot> = foretest_select::Shard::part_of;
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Display + Copy + Send + Sync + FromStr<Err = String>>() {} has::<foretest_select::Shard> };

const _: fn(foretest_select::Slot) -> (usize, usize, usize, foretest_select::Cohesion, f64, f64, bool) = |foretest_select::Slot { test, suite, group, cohesion, seconds, setup_seconds, required }| (test, suite, group, cohesion, seconds, setup_seconds, required);
const _: fn() = { fn has<T: Clone + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_select::Slot> };

const _: fn(foretest_select::Standing) = |value| {
    use foretest_select::Standing as Enum;
    use Enum::Clean as _;
    match value {
        Enum::Clean => {}
        Enum::Disabled => {}
        Enum::Assumed => {}
        Enum::Unrecorded => {}
        Enum::FailedLast(field0) => { let _: (foretest_select::FactSet,) = (field0,); }
        Enum::Vetoed(field0) => { let _: (foretest_select::FactSet,) = (field0,); }
        Enum::Changed(field0) => { let _: (foretest_select::FactSet,) = (field0,); }
    }
};
const _: fn(&foretest_select::Standing) -> bool = foretest_select::Standing::is_pending;
const _: fn(&foretest_select::Standing) -> bool = foretest_select::Standing::is_red;
const _: () = { fn calls(this: &foretest_select::Standing) -> impl Iterator<Item = u32> { foretest_select::Standing::stale_facts(this) } };
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_select::Standing> };

const _: fn(&foretest_select::TestPattern, &str) -> bool = foretest_select::TestPattern::matches;
const _: fn() = { fn has<T: Clone + Debug + Display + Send + Sync + FromStr<Err = String>>() {} has::<foretest_select::TestPattern> };

const _: fn(Vec<foretest_select::Job>, usize) -> Vec<foretest_select::Job> = foretest_select::balance;

const _: fn(&[foretest_select::Record], &foretest_select::FactSet) -> foretest_select::Standing = foretest_select::judge;

const _: fn(&[foretest_select::Slot]) -> Vec<foretest_select::Job> = foretest_select::schedule;

const _: fn(&[foretest_select::Slot], f64) -> Vec<foretest_select::Slot> = foretest_select::within_budget;
