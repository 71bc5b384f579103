// What `foretest_jvm` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: &[&str] = foretest_jvm::Agent::JARS;
const _: u32 = foretest_jvm::Agent::VERSION;
const _: fn(&foretest_jvm::Jdk, &[PathBuf]) -> foretest_core::Result<foretest_jvm::Agent> = foretest_jvm::Agent::prepare;
const _: fn(foretest_jvm::Agent, bool) -> foretest_jvm::Agent = foretest_jvm::Agent::with_call_pairs;
const _: fn(&foretest_jvm::Agent, &foretest_jvm::Launch, &Path, &Path) -> foretest_core::Result<Vec<String>> = foretest_jvm::Agent::jvm_args;
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_jvm::Agent> };

const _: fn(foretest_jvm::Batch) -> (String, Vec<String>, bool, foretest_jvm::Timeouts) = |foretest_jvm::Batch { root, tests, whole, timeouts }| (root, tests, whole, timeouts);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Batch> };

const _: fn(foretest_jvm::Build) -> (Vec<foretest_jvm::Module>, Vec<foretest_jvm::Launch>, Vec<foretest_core::Error>, Vec<PathBuf>, Vec<foretest_core::SuiteKey>) = |foretest_jvm::Build { modules, launches, failures, build_files, not_covered }| (modules, launches, failures, build_files, not_covered);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Build> };

const _: fn(foretest_jvm::BuildOptions) -> (PathBuf, PathBuf, PathBuf, Vec<String>, bool, Vec<String>) = |foretest_jvm::BuildOptions { root, work_dir, shared_dir, build_args, force_build_tool, integration_tests }| (root, work_dir, shared_dir, build_args, force_build_tool, integration_tests);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_jvm::BuildOptions> };

const _: fn(&foretest_jvm::Builder, &foretest_jvm::Launch, foretest_jvm::InsideRun<'_>, &foretest_core::Cancel, &mut dyn FnMut(foretest_core::event::TestResult) -> ControlFlow<()>) -> foretest_core::Result<ControlFlow<()>> = foretest_jvm::Builder::run_tests;
const _: fn(&foretest_jvm::Builder) -> foretest_core::Result<bool> = foretest_jvm::Builder::was_edited_since_build;
const _: fn(&foretest_jvm::Builder, &[foretest_core::TestKey], &foretest_core::Cancel, &mut dyn FnMut(foretest_core::event::TestResult)) -> foretest_core::Result<()> = foretest_jvm::Builder::run_own_suites;
const _: fn(foretest_jvm::BuildOptions) -> foretest_core::Result<foretest_jvm::Builder> = foretest_jvm::Builder::new;
const _: fn(&mut foretest_jvm::Builder) = foretest_jvm::Builder::keep_warm;
const _: fn(&foretest_jvm::Builder) -> Vec<foretest_jvm::Launch> = foretest_jvm::Builder::last_launches;
const _: fn(&mut foretest_jvm::Builder, &foretest_core::Cancel, &mut dyn FnMut(foretest_core::event::Event)) -> foretest_core::Result<foretest_jvm::Build> = foretest_jvm::Builder::build;
const _: fn(&foretest_jvm::Builder, &[&str], bool, &foretest_core::Cancel) -> foretest_core::Result<Vec<PathBuf>> = foretest_jvm::Builder::fetch;
const _: fn() = { fn has<T: Send + Sync>() {} has::<foretest_jvm::Builder> };

const _: fn(foretest_jvm::Discovery) -> (String, Vec<foretest_jvm::FoundTest>, bool, Option<foretest_core::Trace>) = |foretest_jvm::Discovery { root, tests, keep_whole, trace }| (root, tests, keep_whole, trace);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Discovery> };

const _: fn(PathBuf) -> foretest_jvm::FileHashes = foretest_jvm::FileHashes::load;
const _: fn(&foretest_jvm::FileHashes, &Path) -> std::io::Result<foretest_core::Fingerprint> = foretest_jvm::FileHashes::hash;
const _: fn(&foretest_jvm::FileHashes, &Path) -> std::io::Result<Vec<(String, foretest_core::Fingerprint)>> = foretest_jvm::FileHashes::hash_tree;
const _: fn(&foretest_jvm::FileHashes) -> std::io::Result<()> = foretest_jvm::FileHashes::save;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_jvm::FileHashes> };

const _: fn(foretest_jvm::FoundTest) -> (String, Vec<String>) = |foretest_jvm::FoundTest { id, tags }| (id, tags);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_jvm::FoundTest> };

const _: fn(foretest_jvm::Framework) = |value| {
    use foretest_jvm::Framework as Enum;
    use Enum::Platform as _;
    match value {
        Enum::Platform => {}
        Enum::JUnit4 => {}
        Enum::JUnit3 => {}
        Enum::TestNg => {}
    }
};
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Default + Debug + Copy + Send + Sync>() {} has::<foretest_jvm::Framework> };

const _: fn(foretest_jvm::Inside) -> (bool, bool, Vec<PathBuf>) = |foretest_jvm::Inside { is_recorded, runs_whole, copies }| (is_recorded, runs_whole, copies);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Inside> };

const _: fn(foretest_jvm::InsideRun<'static>) -> (&'static [String], bool, usize, Option<&'static foretest_jvm::Onlooker>) = |foretest_jvm::InsideRun { ids, is_whole, first, onlooker }| (ids, is_whole, first, onlooker);
const _: fn() = { fn has<T: Clone + Default + Debug + Copy + Send + Sync>() {} has::<foretest_jvm::InsideRun<'static>> };

const _: fn(foretest_jvm::Jar) -> (PathBuf, String, foretest_core::Fingerprint) = |foretest_jvm::Jar { path, name, fingerprint }| (path, name, fingerprint);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Jar> };

const _: fn(foretest_jvm::Jdk) -> (PathBuf, u32, String) = |foretest_jvm::Jdk { home, version, full_version }| (home, version, full_version);
const _: fn() -> foretest_core::Result<foretest_jvm::Jdk> = foretest_jvm::Jdk::find;
const _: fn(&Path) -> foretest_core::Result<foretest_jvm::Jdk> = foretest_jvm::Jdk::of;
const _: fn(&foretest_jvm::Jdk, &str) -> PathBuf = foretest_jvm::Jdk::tool;
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Send + Sync>() {} has::<foretest_jvm::Jdk> };

const _: fn(foretest_jvm::Launch) -> (foretest_core::SuiteKey, foretest_core::Fingerprint, PathBuf, u32, Vec<String>, Vec<PathBuf>, Vec<foretest_jvm::Output>, Vec<foretest_jvm::Jar>, PathBuf, BTreeMap<String, String>, BTreeMap<String, String>, foretest_jvm::Framework, Vec<String>, Vec<String>, Vec<String>, Vec<String>, Vec<String>, Vec<String>, Vec<String>, BTreeMap<String, String>, usize, usize, u32, Option<String>, foretest_jvm::Inside) = |foretest_jvm::Launch { suite, fingerprint, java, java_version, jvm_args, class_path, outputs, jars, working_dir, environment, system_properties, framework, test_classes, include_tests, exclude_tests, include_tags, exclude_tags, include_engines, exclude_engines, configuration, forks, classes_per_jvm, reruns, through_build_tool, inside }| (suite, fingerprint, java, java_version, jvm_args, class_path, outputs, jars, working_dir, environment, system_properties, framework, test_classes, include_tests, exclude_tests, include_tags, exclude_tags, include_engines, exclude_engines, configuration, forks, classes_per_jvm, reruns, through_build_tool, inside);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Launch> };

const _: fn(foretest_jvm::Module) -> (String, Vec<PathBuf>, Vec<PathBuf>, PathBuf) = |foretest_jvm::Module { name, source_roots, resource_roots, build_dir }| (name, source_roots, resource_roots, build_dir);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Module> };

const _: fn(&foretest_jvm::Launch, &foretest_jvm::Agent, &Path) -> foretest_core::Result<Option<foretest_jvm::Onlooker>> = foretest_jvm::Onlooker::prepare;
const _: fn(&foretest_jvm::Onlooker, &Arc<foretest_bytecode::ClassIndex>, &[&str], &[String]) -> foretest_core::Result<foretest_jvm::Traces> = foretest_jvm::Onlooker::traces;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_jvm::Onlooker> };

const _: fn(foretest_jvm::Outcome) = |value| {
    use foretest_jvm::Outcome as Enum;
    use Enum::Passed as _;
    match value {
        Enum::Passed => {}
        Enum::Failed => {}
        Enum::Disabled => {}
        Enum::AssumptionFailed => {}
    }
};
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Copy + Send + Sync>() {} has::<foretest_jvm::Outcome> };

const _: fn(foretest_jvm::Output) -> (PathBuf, String, bool) = |foretest_jvm::Output { path, module, is_test }| (path, module, is_test);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Output> };

const _: fn(foretest_jvm::Progress) = |value| {
    use foretest_jvm::Progress as Enum;
    use Enum::Started as _;
    match value {
        Enum::Started(field0) => { let _: (String,) = (field0,); }
        Enum::Result(field0) => { let _: (Box<foretest_core::event::TestResult>,) = (field0,); }
        Enum::Notice(field0) => { let _: (String,) = (field0,); }
        Enum::Wrote(field0) => { let _: (PathBuf,) = (field0,); }
        Enum::Finished { id, outcome, seconds, setup_seconds, trace } => { let _: (String, foretest_jvm::Outcome, f64, f64, Option<foretest_core::Trace>) = (id, outcome, seconds, setup_seconds, trace); }
    }
};
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_jvm::Progress> };

const _: fn(foretest_jvm::RunnerOptions) -> (PathBuf, Option<foretest_jvm::Agent>, Vec<String>, bool) = |foretest_jvm::RunnerOptions { project_root, agent, extra_jvm_args, short_lived }| (project_root, agent, extra_jvm_args, short_lived);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_jvm::RunnerOptions> };

const _: fn(&foretest_jvm::Launch, foretest_jvm::RunnerOptions) -> foretest_core::Result<foretest_jvm::SuiteRunner> = foretest_jvm::SuiteRunner::start;
const _: fn(&mut foretest_jvm::SuiteRunner) = foretest_jvm::SuiteRunner::warm_up;
const _: fn(&mut foretest_jvm::SuiteRunner) = foretest_jvm::SuiteRunner::rehearse;
const _: fn(&mut foretest_jvm::SuiteRunner, Arc<foretest_bytecode::ClassIndex>) = foretest_jvm::SuiteRunner::use_classes;
const _: fn(&mut foretest_jvm::SuiteRunner, &[String], Option<Duration>, &foretest_core::Cancel) -> foretest_core::Result<Vec<foretest_jvm::Discovery>> = foretest_jvm::SuiteRunner::discover;
const _: fn(&mut foretest_jvm::SuiteRunner, &foretest_jvm::Batch, &foretest_core::Cancel, &mut dyn FnMut(foretest_jvm::Progress) -> ControlFlow<()>) -> foretest_core::Result<()> = foretest_jvm::SuiteRunner::run;
const _: fn() = { fn has<T: Send>() {} has::<foretest_jvm::SuiteRunner> };

const _: fn(foretest_jvm::Timeouts) -> (HashMap<String, Duration>, Option<Duration>) = |foretest_jvm::Timeouts { tests, other }| (tests, other);
const _: fn() = { fn has<T: Clone + Default + Debug + Send + Sync>() {} has::<foretest_jvm::Timeouts> };

const _: fn(foretest_jvm::Traces) -> (rustc_hash::FxHashMap<String, foretest_core::Trace>, rustc_hash::FxHashSet<String>, Vec<String>) = |foretest_jvm::Traces { by_test, ran, notices }| (by_test, ran, notices);
const _: fn() = { fn has<T: Default + Debug + Send + Sync>() {} has::<foretest_jvm::Traces> };

const _: fn() -> foretest_core::Result<PathBuf> = foretest_jvm::cache_dir;

const _: fn(&std::fs::Metadata) -> Option<SystemTime> = foretest_jvm::changed_at;

const _: fn(&str, &foretest_jvm::BuildOptions) -> foretest_core::Result<usize> = foretest_jvm::count_maven_suites;

const _: fn(&[u8]) -> usize = foretest_jvm::count_runner_messages;

const _: fn(&Path) -> String = foretest_jvm::coverage::argument;

const _: fn((&str, &str), &[PathBuf], &foretest_jvm::Jdk) -> foretest_core::Result<PathBuf> = foretest_jvm::coverage::compile_reporter;

const _: fn(&str) -> bool = foretest_jvm::coverage::is_argument;

const _: fn(&Path) -> foretest_core::Result<BTreeMap<String, Vec<u8>>> = foretest_jvm::coverage::read;

const _: fn(&Path) -> foretest_core::Result<PathBuf> = foretest_jvm::find_root;

const _: fn(&str, &Path) -> Option<foretest_jvm::platform::Line> = foretest_jvm::platform::Line::to;
const _: fn(&foretest_jvm::platform::Line) -> std::io::Result<foretest_jvm::platform::Line> = foretest_jvm::platform::Line::try_clone;
const _: () = { fn calls(this: &mut foretest_jvm::platform::Line, value: &impl serde::Serialize) -> std::io::Result<()> { foretest_jvm::platform::Line::send(this, value) } };
const _: () = { fn calls<T: serde::de::DeserializeOwned>(this: &mut foretest_jvm::platform::Line, gives_up: impl FnMut() -> bool) -> Option<T> { foretest_jvm::platform::Line::receive(this, gives_up) } };
const _: fn(&foretest_jvm::platform::Line) = foretest_jvm::platform::Line::hang_up;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_jvm::platform::Line> };

const _: () = { fn calls(topic: &str, folder: &Path, serve: impl FnOnce(foretest_jvm::platform::Line, foretest_core::Cancel) + Clone + Send + Sync + 'static) -> Option<foretest_jvm::platform::Listener> { foretest_jvm::platform::Listener::open(topic, folder, serve) } };
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_jvm::platform::Listener> };

const _: fn() -> foretest_core::Result<foretest_jvm::platform::ProcessGroup> = foretest_jvm::platform::ProcessGroup::new;
const _: fn(&mut foretest_jvm::platform::ProcessGroup, &mut Command) -> std::io::Result<Child> = foretest_jvm::platform::ProcessGroup::spawn;
const _: fn(&mut foretest_jvm::platform::ProcessGroup, &duct::Expression) -> std::io::Result<duct::Handle> = foretest_jvm::platform::ProcessGroup::start;
const _: fn(&mut foretest_jvm::platform::ProcessGroup) = foretest_jvm::platform::ProcessGroup::kill;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_jvm::platform::ProcessGroup> };

const _: fn(&Path) -> foretest_core::Result<()> = foretest_jvm::platform::create_private_dir;

const _: fn(&Path, &str) -> foretest_core::Result<tempfile::TempDir> = foretest_jvm::platform::private_temp_dir;

const _: fn(&duct::Expression, &foretest_core::Cancel) -> foretest_core::Result<Output> = foretest_jvm::platform::run_to_end;

const _: fn(&foretest_core::Cancel) = foretest_jvm::platform::shut_down_on;

const _: () = { fn names<T: serde::de::DeserializeOwned>() { let _: fn(&Path) -> Option<T> = foretest_jvm::read_cache; } };

const _: fn(&Path, &Path) -> String = foretest_jvm::relative_name;

const _: () = { fn names<T: serde::Serialize>() { let _: fn(&Path, &T) -> std::io::Result<()> = foretest_jvm::write_cache; } };
