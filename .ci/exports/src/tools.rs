// What `foretest_tools` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(foretest_tools::ClassFile) -> (String, Vec<u8>) = |foretest_tools::ClassFile { name, bytes }| (name, bytes);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Debug + Send + Sync>() {} has::<foretest_tools::ClassFile> };

const _: fn(foretest_tools::Tools<'static>) -> (PathBuf, PathBuf, PathBuf, &'static (dyn Fn(&duct::Expression) -> foretest_core::Result<Output> + Sync)) = |foretest_tools::Tools { java, javap, scratch, run }| (java, javap, scratch, run);
const _: fn() = { fn has<T: Send + Sync>() {} has::<foretest_tools::Tools<'static>> };

const _: fn(foretest_tools::chicory::Calls) -> (Vec<(String, u32)>, HashMap<(usize, usize), u32>) = |foretest_tools::chicory::Calls { methods, pairs }| (methods, pairs);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_tools::chicory::Calls> };

const _: () = { fn calls<'a>(daikon_jar: &Path, classes: impl IntoIterator<Item = &'a str>, trace: &Path) -> [String; 2] { foretest_tools::chicory::agent_arguments(daikon_jar, classes, trace) } };

const _: fn(&str) -> Option<(&str, String)> = foretest_tools::chicory::class_and_method;

const _: () = { fn calls(trace: impl std::io::BufRead, source: &str, is_wanted: impl Fn(&str) -> bool) -> foretest_core::Result<foretest_tools::chicory::Calls> { foretest_tools::chicory::read(trace, source, is_wanted) } };

const _: () = { fn calls(path: &Path, is_wanted: impl Fn(&str) -> bool) -> foretest_core::Result<foretest_tools::chicory::Calls> { foretest_tools::chicory::read_file(path, is_wanted) } };

const _: fn(foretest_tools::ckjm::Coupling) -> (u32, u32) = |foretest_tools::ckjm::Coupling { cbo, fan_out }| (cbo, fan_out);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_tools::ckjm::Coupling> };

const _: &[&str] = foretest_tools::ckjm::JARS;

const _: fn(&foretest_tools::Tools<'_>, &[PathBuf], &[foretest_tools::ClassFile]) -> foretest_core::Result<BTreeMap<String, foretest_tools::ckjm::Coupling>> = foretest_tools::ckjm::measure;

const _: fn(&str) -> foretest_core::Result<BTreeMap<String, foretest_tools::ckjm::Coupling>> = foretest_tools::ckjm::read;

const _: &str = foretest_tools::jacoco::AGENT_JAR;

const _: &str = foretest_tools::jacoco::CLI_JAR;

const _: fn(foretest_tools::jacoco::Instructions) -> (u32, u32) = |foretest_tools::jacoco::Instructions { covered, missed }| (covered, missed);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_tools::jacoco::Instructions> };

const _: fn(foretest_tools::jacoco::Measured) = |value| {
    use foretest_tools::jacoco::Measured as Enum;
    use Enum::Whole as _;
    match value {
        Enum::Whole(field0) => { let _: (foretest_tools::jacoco::Report,) = (field0,); }
        Enum::Rewritten(field0) => { let _: (String,) = (field0,); }
    }
};
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Send + Sync>() {} has::<foretest_tools::jacoco::Measured> };

const _: (&str, &str) = foretest_tools::jacoco::REPORTER_SOURCE;

const _: fn(foretest_tools::jacoco::Report) -> BTreeMap<String, foretest_tools::jacoco::Instructions> = |same| same;

const _: () = { fn calls<'a>(agent: &Path, classes: impl IntoIterator<Item = &'a str>) -> String { foretest_tools::jacoco::agent_argument(agent, classes) } };

const _: fn(&str) -> bool = foretest_tools::jacoco::is_agent_argument;

const _: fn(&str, &str) -> foretest_core::Result<foretest_tools::jacoco::Report> = foretest_tools::jacoco::read;

const _: fn(&foretest_tools::Tools<'_>, &[PathBuf], &[foretest_tools::ClassFile], &[Vec<u8>]) -> foretest_core::Result<Vec<foretest_tools::jacoco::Measured>> = foretest_tools::jacoco::report;

const _: &str = foretest_tools::javap::KIND;

const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_tools::javap::Listing> };

const _: fn(&[String], &[String]) -> f64 = foretest_tools::javap::changed_share;

const _: () = { fn calls(name: &str, exists: impl Fn(&str) -> bool) -> &str { foretest_tools::javap::holder(name, exists) } };

const _: fn(&BTreeMap<&str, &foretest_tools::javap::Listing>) -> BTreeMap<String, Vec<String>> = foretest_tools::javap::lines_by_class;

const _: fn(&foretest_tools::Tools<'_>, &[foretest_tools::ClassFile]) -> foretest_core::Result<Vec<foretest_tools::javap::Listing>> = foretest_tools::javap::list;

const _: fn(&str) -> foretest_core::Result<Vec<foretest_tools::javap::Listing>> = foretest_tools::javap::read;
