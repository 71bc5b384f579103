//! Asking Maven or Gradle how a project is built and tested, and compiling it.
//!
//! The build tool is asked once. Its answer, a [`BuildModel`], is kept until one of its inputs changes,
//! and in between edits are compiled directly into foretest's own folders.
//!
//! It must not know how foretest's own test JVMs run tests, or what is stored about them. Only what
//! `foretest-jvm` re-exports stays compatible; the rest is internal to foretest.

mod asking;
mod build_input;
mod cached_model;
mod channel;
mod class_filter;
mod compile;
mod fetch;
mod file_set;
mod gradle;
mod inside;
mod jacoco;
mod javac;
mod kotlinc;
mod maven;
mod model;
mod observer;
mod resources;
mod root;
mod rules;
mod secrets;
mod suite;
mod test_classes;
mod tool;
mod tool_steps;
mod watch_list;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foretest_core::{Cancel, Error, ErrorKind, Event, Fingerprint, Result, SuiteKey};

use asking::Reason;
use cached_model::CachedBuildModel;
#[doc(hidden)]
pub use compile::mirror::MirrorGuard;
use compile::{Compiled, Compiler};
use foretest_agent::Agent;
use foretest_java::{Build, Jdk, Launch};
use foretest_sys::create_private_dir;
use foretest_sys::{FileHashes, read_cache, write_cache};
pub use inside::{BuildTestListener, InsideRun, Traces};
pub use maven::count_maven_suites;
use model::BuildModel;
use observer::Observer;
pub use root::find_root;
#[doc(hidden)]
pub use rules::SuiteRules;
use rustc_hash::FxHashSet;
use suite::Suite;
use tool::Tool;
#[doc(hidden)]
pub use watch_list::WatchList;

/// What a [`Builder`] builds, and where.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// The folder that [`find_root`] gave.
    pub root: PathBuf,
    /// A private folder, one for each working tree. The caller holds its lock.
    pub work_dir: PathBuf,
    /// A folder that names the project: builders with the same one share a warm compiler.
    pub shared_dir: PathBuf,
    /// Arguments for the build tool.
    pub build_args: Vec<String>,
    /// Whether every suite runs inside the build tool.
    pub force_build_tool: bool,
    /// The modules whose integration tests are switched on.
    pub integration_tests: Vec<String>,
}

impl BuildOptions {
    /// Whether the user wants Gradle's daemon even where foretest would start a JVM that it can observe.
    fn insists_on_daemon(&self) -> bool {
        self.build_args.iter().any(|arg| arg == "--daemon")
    }

    fn allows_daemon(&self) -> bool {
        !self.build_args.iter().any(|arg| arg == "--no-daemon")
    }

    /// Where the build tool writes class folders during a capture.
    fn staging_dir(&self) -> PathBuf {
        self.work_dir.join("staged")
    }

    /// What the folders that the build tool compiled were compiled against.
    fn bases_file(&self) -> PathBuf {
        self.staging_dir().join("bases")
    }

    /// Where the class folders that tests use are.
    fn output_dir(&self) -> PathBuf {
        self.work_dir.join("out")
    }

    /// Tells the build tool's side which modules have their integration tests switched on.
    fn integration_request(&self) -> (&'static str, String) {
        let dirs = self
            .integration_tests
            .iter()
            .filter_map(|name| foretest_sys::os::real_path(self.root.join(name)).ok());
        ("integration", dirs.map(|dir| text(&dir)).collect::<Vec<_>>().join("\n"))
    }

    /// A tool's message, with its paths given from the root.
    fn shorten(&self, message: &str) -> String {
        message.replace(&format!("{}{}", text(&self.root), std::path::MAIN_SEPARATOR), "")
    }

    /// A module's name: its folder from the root.
    fn module_name(&self, dir: &Path) -> String {
        let common = self.root.ancestors().find(|ancestor| dir.starts_with(ancestor)).unwrap_or(&self.root);
        let up = "../".repeat(self.root.components().count() - common.components().count());
        let name = up + &foretest_sys::relative_name(common, dir);
        if name.is_empty() { ".".into() } else { name.trim_end_matches('/').into() }
    }
}

/// A build, or the part of it that does not wait for the build tool.
#[doc(hidden)]
pub struct BuiltPart {
    /// What is ready.
    pub build: Build,
    /// The suites that were left out, if the build tool has yet to be asked.
    pub waiting: Option<Vec<SuiteKey>>,
}

/// Builds one working tree, again and again.
pub struct Builder {
    options: BuildOptions,
    jdk: Jdk,
    hashes: FileHashes,
    cached: Option<CachedBuildModel>,
    /// The saved capture as this builder last saw it.
    saved: Fingerprint,
    compiler: Compiler,
    observer: Option<Observer>,
    /// When the last build began.
    built_at: SystemTime,
    /// The class folders that the last build could not compile.
    broken: FxHashSet<PathBuf>,
}

impl Builder {
    /// Checks that there is a JDK, and reads the cached model. It starts nothing.
    pub fn new(mut options: BuildOptions) -> Result<Self> {
        create_private_dir(&options.work_dir)?;
        options.root = foretest_sys::os::real_path(&options.root)?;
        options.work_dir = foretest_sys::os::real_path(&options.work_dir)?;
        foretest_sys::os::check_working_folder(&options.root)?;
        let jdk = Jdk::find()?;
        let hashes = FileHashes::load(options.work_dir.join("build-hashes"));
        Ok(Self {
            saved: hashes.hash(&CachedBuildModel::path(&options))?,
            hashes,
            cached: CachedBuildModel::load(&options, &jdk),
            compiler: Compiler::new(&options),
            observer: None,
            built_at: SystemTime::now(),
            broken: FxHashSet::default(),
            jdk,
            options,
        })
    }

    /// Lets the compiler's JVM outlive a build, and other builders use it.
    pub fn keep_warm(&mut self) {
        self.compiler.keep_warm();
    }

    /// The launches of the cached model, so that a JVM can start beside the compiler.
    ///
    /// They have no `test_classes` yet, and a build that asks the build tool again may replace them.
    pub fn last_launches(&self) -> Vec<Launch> {
        let suites = self.cached.iter().flat_map(|cached| &cached.model.suites);
        suites.filter(|suite| suite.can_start_early()).map(|suite| suite.launch(&self.options)).collect()
    }

    /// Brings every module up to date. With no change it starts no process.
    pub fn build(&mut self, cancel: &Cancel, emit: &mut dyn FnMut(Event)) -> Result<Build> {
        let build = self.build_without_mirror(cancel, emit)?;
        self.mirror_classes()?;
        Ok(build)
    }

    /// The same, for a caller that calls [`Self::mirror_classes`] once it knows that a test may run.
    #[doc(hidden)]
    pub fn build_without_mirror(&mut self, cancel: &Cancel, emit: &mut dyn FnMut(Event)) -> Result<Build> {
        Ok(self.build_part(false, cancel, emit)?.build)
    }

    /// The same, but if an edit calls for the build tool and `may_leave_out` is set, it only builds the suites
    /// that the tool cannot change. The next build then asks the tool.
    #[doc(hidden)]
    pub fn build_part(
        &mut self,
        may_leave_out: bool,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<BuiltPart> {
        self.built_at = SystemTime::now();
        self.follow_other_runs()?;
        let mut reason = self.reason_to_ask_again()?;
        let mut must_ask = self.cached.is_none() || reason.is_some();
        loop {
            let waiting =
                reason.as_ref().filter(|_| may_leave_out).and_then(|reason| self.waiting_for(reason));
            if let Some(waiting) = waiting {
                let compiled = self.compile(&waiting.class_folders, cancel, emit)?;
                let build = self.describe(compiled, &waiting.suites, cancel)?;
                if !build.launches.is_empty() || !build.failures.is_empty() {
                    return Ok(BuiltPart { build, waiting: Some(waiting.suites) });
                }
            }
            if must_ask {
                self.capture_again(reason.take(), cancel, emit)?;
            }
            let compiled = self.compile(&FxHashSet::default(), cancel, emit)?;
            if must_ask {
                write_cache(&self.options.bases_file(), &compiled.bases)?;
            }
            let bases: Vec<(PathBuf, u64)> = read_cache(&self.options.bases_file()).unwrap_or_default();
            if must_ask || compiled.bases.iter().all(|basis| bases.contains(basis)) {
                return Ok(BuiltPart { build: self.describe(compiled, &[], cancel)?, waiting: None });
            }
            (must_ask, reason) =
                (true, Some(Reason::of_edit("it compiles against a signature that changed")));
        }
    }

    fn compile(
        &mut self,
        left_out: &FxHashSet<PathBuf>,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<Compiled> {
        if self.units().iter().any(model::Unit::is_observed) {
            let observer = self.observer(cancel)?;
            self.compiler.observe_with(observer);
        }
        let units = self.cached.as_ref().map_or(&[][..], |cached| &cached.model.units);
        let compiled = self.compiler.update(units, left_out, &self.hashes, cancel, emit)?;
        self.hashes.save()?;
        self.broken.clone_from(&compiled.broken);
        Ok(compiled)
    }

    /// Copies the last build's classes to the build tool's own class folders, if a test names those.
    #[doc(hidden)]
    pub fn mirror_classes(&self) -> Result<()> {
        compile::mirror::update_all(self.units(), &self.broken, &self.hashes)?;
        Ok(self.hashes.save()?)
    }

    /// Undoes [`Self::mirror_classes`] when it is dropped.
    #[doc(hidden)]
    pub fn mirror_guard(&self) -> MirrorGuard {
        MirrorGuard::of(self.units())
    }

    fn units(&self) -> &[model::Unit] {
        self.cached.as_ref().map_or(&[], |cached| &cached.model.units)
    }

    /// What the build demands of one of the last build's suites.
    #[doc(hidden)]
    pub fn suite_rules(&self, key: &SuiteKey) -> SuiteRules {
        let mut suites = self.cached.iter().flat_map(|cached| &cached.model.suites);
        suites.find(|suite| suite.launch.suite == *key).map(|suite| suite.rules.clone()).unwrap_or_default()
    }

    /// The error for a suite that has no test, although the build demands one.
    #[doc(hidden)]
    pub fn missing_tests(&self, key: &SuiteKey) -> Error {
        let module = describe_module(&key.module);
        let message = format!("{} in {module} has no test to run, which fails the build", key.execution);
        Error::new(ErrorKind::NoTests, message).with_hint("check the build's test patterns and filters")
    }

    /// Resolves `group:artifact:version[:classifier]` through the project's build tool.
    pub fn fetch(&self, coordinates: &[&str], transitive: bool, cancel: &Cancel) -> Result<Vec<PathBuf>> {
        fetch::remembered(coordinates, transitive, || {
            self.tool().fetch(&self.options, &self.jdk, coordinates, transitive, cancel)
        })
    }

    /// Where a person could change what the last build depended on, besides its sources and resources.
    #[doc(hidden)]
    pub fn watch_list(&self) -> WatchList {
        let Some(CachedBuildModel { model, .. }) = &self.cached else { return WatchList::default() };
        let of_processors = compile::processor_inputs(&model.units);
        WatchList::of(model.inputs.iter().chain(&of_processors), &self.options.root)
    }

    fn observer(&mut self, cancel: &Cancel) -> Result<Observer> {
        let observer = match self.observer.take() {
            Some(observer) => observer,
            None => Observer::prepare(&self.jdk, &self.fetch(Agent::JARS, false, cancel)?)?,
        };
        Ok(self.observer.insert(observer).clone())
    }

    fn tool(&self) -> Tool {
        Tool::of(&self.options)
    }

    /// Another run, perhaps with other arguments, may have replaced the capture and its staged files.
    fn follow_other_runs(&mut self) -> Result<()> {
        let saved = self.hashes.hash(&CachedBuildModel::path(&self.options))?;
        if saved != self.saved {
            (self.saved, self.cached) = (saved, CachedBuildModel::load(&self.options, &self.jdk));
            self.compiler.stop();
        }
        Ok(())
    }

    fn build_files(&self, model: &BuildModel) -> Vec<PathBuf> {
        let WatchList { files, folders, .. } = WatchList::of(model.inputs.iter(), &self.options.root);
        let is_edited = |path: &PathBuf| !path.starts_with(&self.options.work_dir) && path.exists();
        files.into_iter().chain(folders).filter(is_edited).collect()
    }

    fn describe(&self, compiled: Compiled, left_out: &[SuiteKey], cancel: &Cancel) -> Result<Build> {
        let Some(CachedBuildModel { model, .. }) = &self.cached else { return Ok(Build::default()) };
        let is_compiled = |suite: &&Suite| {
            !left_out.contains(&suite.launch.suite)
                && suite.launch.outputs.iter().all(|output| !compiled.broken.contains(&output.path))
        };
        let suites: Vec<&Suite> = model.suites.iter().filter(is_compiled).collect();
        let classes = test_classes::of_suites(&suites, &self.options, &self.jdk, &self.hashes, cancel)?;
        let mut build = Build {
            modules: model.modules.clone(),
            build_files: self.build_files(model),
            not_covered: model.not_covered.clone(),
            ..Build::default()
        };
        for (suite, classes) in suites.into_iter().zip(classes) {
            if !classes.names.is_empty() {
                suite.create_folders()?;
                build.launches.push(suite.launch_with(classes, &self.options));
            } else if suite.rules.fails_without_classes {
                build.failures.push(self.missing_tests(&suite.launch.suite));
            }
        }
        build.failures.extend(model.failures.iter().cloned().chain(compiled.failures));
        Ok(build)
    }
}

/// A module's name as a message gives it.
#[doc(hidden)]
pub fn describe_module(name: &str) -> String {
    if name == "." { "the project".into() } else { format!("the module {name}") }
}

/// Removes a file or folder that may not be there.
fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs_err::remove_dir_all(path) } else { fs_err::remove_file(path) };
    match removed {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

/// A path as it is written in options and properties.
fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Paths as one option's value.
fn path_list<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|path| text(path)).collect::<Vec<_>>().join(foretest_sys::os::PATH_LIST_SEPARATOR)
}

/// Runs a build tool's start script. A wrapper often loses its executable bit in a zip or on Windows.
fn script(program: &Path, args: Vec<String>) -> duct::Expression {
    if foretest_sys::os::is_executable(program) {
        return duct::cmd(program, args);
    }
    duct::cmd("sh", [text(program)].into_iter().chain(args))
}
