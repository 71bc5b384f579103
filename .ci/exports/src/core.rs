// What `foretest_core` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(&foretest_core::Cancel) = foretest_core::Cancel::request;
const _: fn(&foretest_core::Cancel) -> bool = foretest_core::Cancel::is_requested;
const _: fn(&foretest_core::Cancel) -> foretest_core::Result<()> = foretest_core::Cancel::check;
const _: fn(&foretest_core::Cancel) -> Arc<AtomicBool> = foretest_core::Cancel::flag;
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_core::Cancel> };

const _: fn(foretest_core::Error) -> (foretest_core::ErrorKind, String, Option<String>) = |foretest_core::Error { kind, message, hint }| (kind, message, hint);
const _: () = { fn calls(kind: foretest_core::ErrorKind, message: impl Into<String>) -> foretest_core::Error { foretest_core::Error::new(kind, message) } };
const _: () = { fn calls(message: impl Into<String>) -> foretest_core::Error { foretest_core::Error::usage(message) } };
const _: () = { fn calls(message: impl Into<String>) -> foretest_core::Error { foretest_core::Error::build(message) } };
const _: () = { fn calls(message: impl Into<String>) -> foretest_core::Error { foretest_core::Error::tool(message) } };
const _: () = { fn calls(this: foretest_core::Error, hint: impl Into<String>) -> foretest_core::Error { foretest_core::Error::with_hint(this, hint) } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + From<std::io::Error> + std::error::Error + Debug + Display + Send + Sync>() {} has::<foretest_core::Error> };

const _: fn(foretest_core::ErrorKind) = |value| {
    use foretest_core::ErrorKind as Enum;
    use Enum::Usage as _;
    match value {
        Enum::Usage => {}
        Enum::Build => {}
        Enum::NoTests => {}
        Enum::NoVerdict => {}
        Enum::Tool => {}
        Enum::Interrupted => {}
    }
};
const _: fn(foretest_core::ErrorKind) -> u8 = foretest_core::ErrorKind::exit_code;
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_core::ErrorKind> };

const _: fn(foretest_core::Event) = |value| {
    use foretest_core::Event as Enum;
    use Enum::Step as _;
    match value {
        Enum::Step { message, module } => { let _: (String, Option<String>) = (message, module); }
        Enum::Notice { message } => { let _: (String,) = (message,); }
        Enum::Plan(field0) => { let _: (foretest_core::event::Plan,) = (field0,); }
        Enum::Rank(field0) => { let _: (foretest_core::event::Rank,) = (field0,); }
        Enum::Start(field0) => { let _: (foretest_core::TestKey,) = (field0,); }
        Enum::Test(field0) => { let _: (Box<foretest_core::event::TestResult>,) = (field0,); }
        Enum::Miss(field0) => { let _: (foretest_core::TestKey,) = (field0,); }
        Enum::Error(field0) => { let _: (foretest_core::Error,) = (field0,); }
        Enum::Timings { steps } => { let _: (Vec<foretest_core::event::Timing>,) = (steps,); }
        Enum::Summary(field0) => { let _: (foretest_core::event::Summary,) = (field0,); }
    }
};
const _: () = { fn calls(message: impl Into<String>) -> foretest_core::event::Event { foretest_core::Event::step(message) } };
const _: () = { fn calls(message: impl Into<String>) -> foretest_core::event::Event { foretest_core::Event::notice(message) } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_core::event::Event> };

const _: fn(foretest_core::Fingerprint) -> (u64,) = |foretest_core::Fingerprint(field0)| (field0,);
const _: foretest_core::Fingerprint = foretest_core::Fingerprint::ABSENT;
const _: () = { fn calls(bytes: impl AsRef<[u8]>) -> foretest_core::Fingerprint { foretest_core::Fingerprint::of(bytes) } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + Ord + PartialEq + PartialOrd + Default + Debug + Display + Hash + Copy + Send + Sync>() {} has::<foretest_core::Fingerprint> };

const _: () = { fn calls<'this>(this: &'this mut foretest_core::Fingerprinter, part: impl AsRef<[u8]>) -> &'this mut foretest_core::Fingerprinter { foretest_core::Fingerprinter::add(this, part) } };
const _: () = { fn names<'this>() { let _: fn(&'this mut foretest_core::Fingerprinter, u64) -> &'this mut foretest_core::Fingerprinter = foretest_core::Fingerprinter::add_number; } };
const _: fn(&foretest_core::Fingerprinter) -> foretest_core::Fingerprint = foretest_core::Fingerprinter::finish;
const _: fn() = { fn has<T: Clone + Default + Debug + std::io::Write + Send + Sync>() {} has::<foretest_core::Fingerprinter> };

const _: fn(foretest_core::Input) = |value| {
    use foretest_core::Input as Enum;
    use Enum::Method as _;
    match value {
        Enum::Method { class, method } => { let _: (String, String) = (class, method); }
        Enum::Field { class, field } => { let _: (String, String) = (class, field); }
        Enum::Class(field0) => { let _: (String,) = (field0,); }
        Enum::Members(field0) => { let _: (String,) = (field0,); }
        Enum::WholeClass(field0) => { let _: (String,) = (field0,); }
        Enum::Resource(field0) => { let _: (String,) = (field0,); }
        Enum::ResourceListing(field0) => { let _: (String,) = (field0,); }
        Enum::File(field0) => { let _: (String,) = (field0,); }
        Enum::Listing(field0) => { let _: (String,) = (field0,); }
        Enum::Presence(field0) => { let _: (String,) = (field0,); }
        Enum::Glob(field0) => { let _: (String,) = (field0,); }
        Enum::Jar(field0) => { let _: (String,) = (field0,); }
        Enum::Environment(field0) => { let _: (String,) = (field0,); }
        Enum::Launch => {}
        Enum::Everything => {}
        Enum::CallPair(field0) => { let _: (Box<[[String; 2]; 2]>,) = (field0,); }
        Enum::WholeEnvironment => {}
        Enum::LeftBehind { class, field, times } => { let _: (String, String, u8) = (class, field, times); }
    }
};
const _: () = { fn calls(class: impl Into<String>, method: impl Into<String>) -> foretest_core::Input { foretest_core::Input::method(class, method) } };
const _: fn(&foretest_core::Input, &foretest_core::Input) -> Option<foretest_core::Input> = foretest_core::Input::call_pair;
const _: fn(&foretest_core::Input) -> Option<[foretest_core::Input; 2]> = foretest_core::Input::paired_methods;
const _: () = { fn names<'this>() { let _: fn(&'this foretest_core::Input) -> Option<&'this str> = foretest_core::Input::class; } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + Ord + PartialEq + PartialOrd + Debug + Display + Hash + Send + Sync>() {} has::<foretest_core::Input> };

const _: fn(foretest_core::Result<usize>) -> Result<usize, foretest_core::Error> = |same| same;

const _: fn(foretest_core::SuiteKey) -> (String, String) = |foretest_core::SuiteKey { module, execution }| (module, execution);
const _: () = { fn calls(this: &foretest_core::SuiteKey, id: impl Into<String>) -> foretest_core::TestKey { foretest_core::SuiteKey::test(this, id) } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + Ord + PartialEq + PartialOrd + Default + Debug + Hash + Send + Sync>() {} has::<foretest_core::SuiteKey> };

const _: fn(foretest_core::TestKey) -> (String, String, String) = |foretest_core::TestKey { module, execution, id }| (module, execution, id);
const _: fn(&foretest_core::TestKey) -> foretest_core::SuiteKey = foretest_core::TestKey::suite;
const _: () = { fn names<'this>() { let _: fn(&'this foretest_core::TestKey) -> &'this str = foretest_core::TestKey::class; } };
const _: () = { fn names<'this>() { let _: fn(&'this foretest_core::TestKey) -> &'this str = foretest_core::TestKey::method; } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + Ord + PartialEq + PartialOrd + Default + Debug + Hash + Send + Sync>() {} has::<foretest_core::TestKey> };

const _: fn(foretest_core::Trace) -> (Vec<(Arc<foretest_core::Input>, u32)>, Option<String>, Vec<PathBuf>, Vec<([Arc<foretest_core::Input>; 2], u32)>) = |foretest_core::Trace { inputs, unseen, leftovers, pairs }| (inputs, unseen, leftovers, pairs);
const _: fn() -> foretest_core::Trace = foretest_core::Trace::of_everything;
const _: fn(foretest_core::Trace, foretest_core::Trace) -> foretest_core::Trace = foretest_core::Trace::join;
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::Trace> };

const _: fn(foretest_core::event::Change) -> (String, usize) = |foretest_core::event::Change { name, tests }| (name, tests);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::event::Change> };

const _: fn(foretest_core::event::Event) = |value| {
    use foretest_core::event::Event as Enum;
    use Enum::Step as _;
    match value {
        Enum::Step { message, module } => { let _: (String, Option<String>) = (message, module); }
        Enum::Notice { message } => { let _: (String,) = (message,); }
        Enum::Plan(field0) => { let _: (foretest_core::event::Plan,) = (field0,); }
        Enum::Rank(field0) => { let _: (foretest_core::event::Rank,) = (field0,); }
        Enum::Start(field0) => { let _: (foretest_core::TestKey,) = (field0,); }
        Enum::Test(field0) => { let _: (Box<foretest_core::event::TestResult>,) = (field0,); }
        Enum::Miss(field0) => { let _: (foretest_core::TestKey,) = (field0,); }
        Enum::Error(field0) => { let _: (foretest_core::Error,) = (field0,); }
        Enum::Timings { steps } => { let _: (Vec<foretest_core::event::Timing>,) = (steps,); }
        Enum::Summary(field0) => { let _: (foretest_core::event::Summary,) = (field0,); }
    }
};
const _: () = { fn calls(message: impl Into<String>) -> foretest_core::event::Event { foretest_core::event::Event::step(message) } };
const _: () = { fn calls(message: impl Into<String>) -> foretest_core::event::Event { foretest_core::event::Event::notice(message) } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_core::event::Event> };

const _: u32 = foretest_core::event::FORMAT_VERSION;

const _: fn(foretest_core::event::Failure) -> (String, String, String, Vec<foretest_core::event::Frame>, String, Vec<String>, String) = |foretest_core::event::Failure { exception, message, stack_trace, frames, output, reached, rerun }| (exception, message, stack_trace, frames, output, reached, rerun);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::event::Failure> };

const _: fn(foretest_core::event::Frame) -> (String, String, String, u32) = |foretest_core::event::Frame { class, method, file, line }| (class, method, file, line);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::event::Frame> };

const _: fn(foretest_core::event::Plan) -> (u32, usize, usize, f64, usize, usize, usize, bool, String, Vec<foretest_core::event::Change>, Vec<String>) = |foretest_core::event::Plan { version, total, selected, estimated_seconds, at_risk, new, failed_before, first_run, strategy, changes, unreached }| (version, total, selected, estimated_seconds, at_risk, new, failed_before, first_run, strategy, changes, unreached);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::event::Plan> };

const _: fn(foretest_core::event::Rank) -> (foretest_core::TestKey, f64, bool, Vec<String>, bool, f64, Vec<usize>) = |foretest_core::event::Rank { key, priority, selected, reasons, pending, estimated_seconds, changes }| (key, priority, selected, reasons, pending, estimated_seconds, changes);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::event::Rank> };

const _: fn(foretest_core::event::Status) = |value| {
    use foretest_core::event::Status as Enum;
    use Enum::Passed as _;
    match value {
        Enum::Passed => {}
        Enum::Failed => {}
        Enum::Skipped => {}
        Enum::Flaky => {}
    }
};
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_core::event::Status> };

const _: fn(foretest_core::event::Summary) -> (foretest_core::event::Verdict, usize, usize, usize, usize, usize, usize, usize, u8, f64, f64) = |foretest_core::event::Summary { verdict, passed, failed, skipped, flaky, known, clean, pending, exit_code, seconds, saved_seconds }| (verdict, passed, failed, skipped, flaky, known, clean, pending, exit_code, seconds, saved_seconds);
const _: fn(&mut foretest_core::event::Summary, foretest_core::ErrorKind) = foretest_core::event::Summary::end_with;
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::event::Summary> };

const _: fn(foretest_core::event::TestResult) -> (foretest_core::TestKey, Option<String>, foretest_core::event::Status, f64, f64, f64, bool, Option<String>, Option<foretest_core::event::Failure>) = |foretest_core::event::TestResult { key, invocation, status, seconds, priority, ended_at, known, note, failure }| (key, invocation, status, seconds, priority, ended_at, known, note, failure);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_core::event::TestResult> };

const _: fn(foretest_core::event::Timing) -> (String, f64) = |foretest_core::event::Timing { step, seconds }| (step, seconds);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_core::event::Timing> };

const _: fn(foretest_core::event::Verdict) = |value| {
    use foretest_core::event::Verdict as Enum;
    use Enum::Passed as _;
    match value {
        Enum::Passed => {}
        Enum::Failed => {}
        Enum::Incomplete => {}
        Enum::Cancelled => {}
        Enum::Error => {}
    }
};
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_core::event::Verdict> };

const _: u8 = foretest_core::exit_code::BUILD;

const _: u8 = foretest_core::exit_code::INTERRUPTED;

const _: u8 = foretest_core::exit_code::NO_TESTS;

const _: u8 = foretest_core::exit_code::NO_VERDICT;

const _: u8 = foretest_core::exit_code::OK;

const _: u8 = foretest_core::exit_code::TEST_FAILED;

const _: u8 = foretest_core::exit_code::TOOL;

const _: u8 = foretest_core::exit_code::USAGE;
