//! Running tests inside the build tool: which classes, in what order, and with what recorded.

mod listener;
mod log;
mod naming;

use std::ops::ControlFlow;

use foretest_core::event::TestResult;
use foretest_core::{Cancel, Error, ErrorKind, Result, SuiteKey, TestKey};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build_input::{BuildInput, edited_files};
use crate::{BuildOptions, Builder, text};
use foretest_java::Launch;
use foretest_java::{TestNgSuiteDependencies, probe_log_args_of};
pub use listener::{BuildTestListener, Traces};
pub(crate) use naming::Case;
use naming::Naming;

/// A longer list of classes than this runs the whole suite instead.
const MOST_NAMED_CLASSES: usize = 2000;

/// Tests of one suite for the build tool to run, with the rest of their classes.
#[derive(Clone, Copy, Debug, Default)]
pub struct InsideRun<'a> {
    /// The tests, the riskiest first.
    pub ids: &'a [String],
    /// Whether these are all the tests of the suite.
    pub is_whole: bool,
    /// How many of them are worth a JVM of their own, to go first. With 0 the order is the build's.
    pub first: usize,
    /// The listener that records what the tests depend on. The field has its released name.
    pub onlooker: Option<&'a BuildTestListener>,
}

impl Builder {
    /// Runs tests inside the build tool, which compiles into its own folders. A `Break` stops it.
    ///
    /// A failure that fits none of the ids is reported too.
    pub fn run_tests(
        &self,
        launch: &Launch,
        run: InsideRun<'_>,
        cancel: &Cancel,
        on_result: &mut dyn FnMut(TestResult) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let (mut naming, mut flow) = (Naming::of_only(run.ids), ControlFlow::Continue(()));
        let is_unforked = self.suite_rules(&launch.suite).is_unforked;
        // One JVM has one recording, which cannot serve a second class loader with the same classes.
        let run = InsideRun { first: if is_unforked { 0 } else { run.first }, ..run };
        let tests = TestRun { is_unforked, ..TestRun::of(launch, run) };
        let ended = self.tool().run_tests(&self.options, &self.jdk, &tests, cancel, &mut |case| {
            flow = naming.results(&case).into_iter().try_for_each(&mut *on_result);
            flow.is_continue().then_some(()).ok_or_else(|| Error::new(ErrorKind::Interrupted, "stopped"))
        });
        if flow.is_break() { Ok(flow) } else { ended.map(|()| flow) }
    }

    /// Whether a source or resource was saved after the last build began.
    pub fn was_edited_since_build(&self) -> Result<bool> {
        let modules = self.cached.iter().flat_map(|cached| &cached.model.modules);
        for root in modules.flat_map(|module| module.source_roots.iter().chain(&module.resource_roots)) {
            if BuildInput::Files(edited_files(root)).touched_since(self.built_at)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Runs every covered suite as the build does by itself, and reports every result.
    ///
    /// A result gets the id of one of these tests if it fits.
    pub fn run_own_suites(
        &self,
        tests: &[TestKey],
        cancel: &Cancel,
        on_result: &mut dyn FnMut(TestResult),
    ) -> Result<()> {
        let mut namings: FxHashMap<SuiteKey, Naming<'_>> = FxHashMap::default();
        self.tool().run_tests(&self.options, &self.jdk, &TestRun::default(), cancel, &mut |case| {
            let ids = tests.iter().filter(|test| test.suite() == case.suite).map(|test| &test.id);
            let naming = namings.entry(case.suite.clone()).or_insert_with(|| Naming::of_all(ids));
            naming.results(&case).into_iter().for_each(&mut *on_result);
            Ok(())
        })
    }
}

/// What the build tool is told.
#[derive(Debug, Default)]
pub(crate) struct TestRun<'a> {
    /// Every suite if none.
    pub(crate) suite: Option<SuiteKey>,
    /// The riskiest first. Every class if empty.
    classes: Vec<String>,
    /// How many of the classes go first.
    first: usize,
    listener: Option<&'a BuildTestListener>,
    probe_log_args: Vec<String>,
    is_unforked: bool,
}

impl<'a> TestRun<'a> {
    fn of(launch: &Launch, run: InsideRun<'a>) -> Self {
        let all = Self {
            suite: Some(launch.suite.clone()),
            listener: run.onlooker,
            probe_log_args: probe_log_args_of(launch).to_vec(),
            ..Self::default()
        };
        let known: FxHashSet<&str> = launch.test_classes.iter().map(String::as_str).collect();
        let root_of = |id: &String| {
            let class = id.split('#').next().unwrap_or(id);
            let outer = class.rmatch_indices('$').map(|(at, _)| &class[..at]);
            [class].into_iter().chain(outer).find(|class| known.contains(class)).map(String::from)
        };
        // A test that is reached through a suite class has no root of its own name.
        let Some(mut classes) = run.ids.iter().map(root_of).collect::<Option<Vec<_>>>() else { return all };
        let dependencies = TestNgSuiteDependencies::of(launch);
        let leading: FxHashSet<_> = classes.iter().take(run.first).collect();
        // Suite-wide set-up must be in the same JVM as every test.
        // So must all tests, for their coverage to be that of the build's own run.
        let first = if dependencies.is_empty() && all.probe_log_args.is_empty() { leading.len() } else { 0 };
        let mut seen = FxHashSet::default();
        classes.extend(dependencies.set_up_classes);
        classes.retain(|class| seen.insert(class.clone()));
        let runs_whole = launch.inside.runs_whole || dependencies.has_dependent_tests;
        if runs_whole || classes.len() > MOST_NAMED_CLASSES || (run.is_whole && first == 0) {
            return all;
        }
        Self { classes, first, ..all }
    }

    /// What the build tool's own JVM needs for recording, if the tests run there.
    pub(crate) fn arguments_for_unforked_tests(&self) -> Option<Vec<String>> {
        let listener = self.listener.filter(|_| self.is_unforked)?;
        Some([listener.jvm_args.as_slice(), &["-Dforetest.startsOnRequest=true".to_owned()]].concat())
    }

    pub(crate) fn request(&self, options: &BuildOptions) -> Vec<(&'static str, String)> {
        let mut request = vec![
            options.integration_request(),
            ("classes", self.classes.join("\n")),
            ("first", self.first.to_string()),
            ("probe_log_args", self.probe_log_args.join("\n")),
        ];
        if let Some(SuiteKey { module, execution }) = &self.suite {
            let dir = options.root.join(module);
            request.extend([
                ("module", text(&foretest_sys::os::real_path(&dir).unwrap_or(dir))),
                ("execution", execution.clone()),
            ]);
        }
        if let Some(listener) = self.listener {
            request.extend(listener.request());
        }
        request
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes_for(ids: &[&str], is_whole: bool, first: usize) -> (Vec<String>, usize) {
        let launch =
            Launch { test_classes: ["a.All", "a.T", "a.U"].map(String::from).into(), ..Launch::default() };
        let ids: Vec<_> = ids.iter().map(|id| id.to_string()).collect();
        let run = TestRun::of(&launch, InsideRun { ids: &ids, is_whole, first, onlooker: None });
        (run.classes, run.first)
    }

    #[test]
    fn classes_come_in_the_order_of_their_riskiest_tests() {
        let ids = ["a.U#x", "a.U#y", "a.T$In#x", "a.U#z"];
        assert_eq!(classes_for(&ids, false, 2), (vec!["a.U".into(), "a.T".into()], 1));
    }

    #[test]
    fn a_whole_suite_with_no_order_is_left_to_the_build() {
        assert!(classes_for(&["a.U#x", "a.T#x"], true, 0).0.is_empty());
    }

    #[test]
    fn a_test_reached_through_a_suite_runs_everything() {
        assert!(classes_for(&["a.T#x", "a.Member#x"], false, 1).0.is_empty());
    }
}
