//! Makes a data set from any project: its tests' traces, and seeded faults with the tests that catch them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use foretest_core::event::{Status, TestResult};
use foretest_core::{Cancel, Error, ErrorKind, Event, Input, Result, TestKey};
use foretest_orchestrator::{Emit, InspectedTest, Inspection, Pipeline, Profile, RunOptions, Workspace};

use super::file::{self, Before, Changed, Class, File, Method, Mutant, OutcomeInFile, Test};
use crate::FaultKind;
use crate::faults::{Catalogue, Fault};
use crate::whole_run::WholeRun;

/// A fault that makes a test this much slower than the slowest one has probably made it endless.
const TIMEOUT_OVER_SLOWEST: f64 = 3.0;
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(2);

/// A data set in the making. It edits the files of the private copy that it is given.
pub struct Recording {
    pipeline: Pipeline,
    faults: Box<dyn Iterator<Item = Fault>>,
    file: File,
    methods: BTreeMap<Input, u32>,
    /// The tests that pass without a fault, with their indexes in the file.
    passing: BTreeMap<TestKey, u32>,
    timeout: Duration,
}

impl Recording {
    /// Runs the suite twice: once for the traces and the times that orders may know, and once for
    /// the times that they are scored by.
    pub fn start(copy: Workspace, project: &str, seed: u64, cancel: &Cancel, emit: Emit<'_>) -> Result<Self> {
        let root = copy.root.clone();
        let mut pipeline = Pipeline::open(copy)?;
        pipeline.keep_warm();
        WholeRun::of(&mut pipeline, &RunOptions { no_confirm: true, ..RunOptions::default() }, cancel, emit)?;
        emit(Event::step("Timing the tests again"));
        let (roots, profile, tests, seconds) = pipeline.inspect(cancel, &mut drop, |project| {
            let with_dependencies = |(index, test)| Ok((test, project.dependencies(index)?));
            Ok((
                crate::audit::roots(project.modules(), &root, &[])?,
                project.profile()?,
                project.tests().into_iter().enumerate().map(with_dependencies).collect::<Result<Vec<_>>>()?,
                passing_times(project)?,
            ))
        })?;
        let faults = Box::new(Catalogue::read(&root, &roots)?.draw(seed, &[FaultKind::Body]));

        let (mut file, methods) = describe_code(project, &profile);
        let mut passing = BTreeMap::new();
        let mut slowest: f64 = 0.0;
        for ((test, dependencies), calls) in tests.into_iter().zip(&profile.calls) {
            if let Some(&seconds) = seconds.get(&test.key).filter(|_| !test.is_pending) {
                slowest = slowest.max(test.seconds + test.setup_seconds);
                file.tests.push(describe_test(&test, seconds, calls, &dependencies, &methods));
                passing.insert(test.key, passing.len() as u32);
            }
        }
        if passing.is_empty() {
            return Err(Error::new(
                ErrorKind::NoTests,
                "no test passes with a record, so no fault can be caught",
            )
            .with_hint("see what `foretest run` says"));
        }
        let timeout = Duration::try_from_secs_f64(slowest * TIMEOUT_OVER_SLOWEST).unwrap_or_default();
        Ok(Self { pipeline, faults, file, methods, passing, timeout: timeout.max(SHORTEST_TIMEOUT) })
    }

    /// Plants the next fault and runs the tests at risk. It is kept if it builds, changes one method,
    /// hangs nothing and fails a test. Returns the fault in words, or `None` if there are no more.
    pub fn try_fault(&mut self, cancel: &Cancel) -> Result<Option<String>> {
        let Self { pipeline, faults, file, methods, passing, timeout } = self;
        let Some(fault) = faults.next() else { return Ok(None) };
        let caught = |project: &Inspection<'_>| {
            let changed: Vec<u32> =
                project.changes().iter().filter_map(|input| methods.get(input).copied()).collect();
            let [method] = changed[..] else { return Ok(None) };
            let failing = failing_tests(project, passing, *timeout)?;
            Ok((!failing.is_empty()).then(|| Mutant { method, kind: fault.to_string(), failing }))
        };
        match fault.while_planted(|| pipeline.inspect(cancel, &mut drop, caught)) {
            Ok(mutant) => file.mutants.extend(mutant),
            Err(error) if matches!(error.kind, ErrorKind::Build | ErrorKind::NoTests) => {}
            Err(error) => return Err(error),
        }
        Ok(Some(fault.to_string()))
    }

    /// How many faults have been kept.
    pub fn faults(&self) -> usize {
        self.file.mutants.len()
    }

    /// How many tests the data set has.
    pub fn tests(&self) -> usize {
        self.file.tests.len()
    }

    /// Writes what there is so far.
    pub fn save(&self, path: &Path) -> Result<()> {
        file::write(path, &self.file)
    }
}

/// The time of each test of which some case passes and none fails.
fn passing_times(project: &Inspection<'_>) -> Result<BTreeMap<TestKey, f64>> {
    let (mut seconds, mut failed) = (BTreeMap::new(), BTreeSet::new());
    _ = project.run_in_order(&|_| true, None, &mut |result| {
        match result.status {
            Status::Passed => *seconds.entry(result.key).or_default() += result.seconds,
            Status::Failed | Status::Flaky => _ = failed.insert(result.key),
            Status::Skipped => {}
        }
        ControlFlow::Continue(())
    })?;
    seconds.retain(|key, _| !failed.contains(key));
    Ok(seconds)
}

/// None at all if a test hangs or ends its JVM.
fn failing_tests(
    project: &Inspection<'_>,
    passing: &BTreeMap<TestKey, u32>,
    timeout: Duration,
) -> Result<Vec<u32>> {
    let at_risk =
        project.tests().into_iter().filter(|test| test.is_pending && passing.contains_key(&test.key));
    let at_risk: BTreeSet<TestKey> = at_risk.map(|test| test.key).collect();
    let mut failing = BTreeSet::new();
    let mut take = |result: TestResult| {
        if result.status == Status::Failed {
            failing.extend(passing.get(&result.key));
        }
        let has_hung = result.failure.is_some_and(|failure| failure.exception.is_empty());
        if has_hung { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let flow = project.run_in_order(&|key| at_risk.contains(key), Some(timeout), &mut take)?;
    Ok(if flow.is_continue() { failing.into_iter().collect() } else { Vec::new() })
}

/// A file with no tests yet, and the index that each method has in it.
fn describe_code(project: &str, profile: &Profile) -> (File, BTreeMap<Input, u32>) {
    let places: BTreeMap<&String, u32> = profile.classes.keys().zip(0..).collect();
    let class = |(name, named): (&String, &BTreeSet<String>)| Class {
        name: name.replace('/', "."),
        references: named.iter().filter_map(|other| places.get(other).copied()).collect(),
    };
    let (mut methods, mut indexes) = (Vec::new(), BTreeMap::new());
    for (input, &instructions) in &profile.methods {
        if let Input::Method { class, method } = input
            && let Some(&class) = places.get(class)
        {
            indexes.insert(input.clone(), methods.len() as u32);
            methods.push(Method { class, name: method.clone(), instructions, added: false });
        }
    }
    let file = File {
        format: file::FORMAT,
        project: project.to_owned(),
        bug: 0,
        sequence: None,
        reproduced: false,
        classes: profile.classes.iter().map(class).collect(),
        methods,
        changed: Changed::default(),
        tests: Vec::new(),
        mutants: Vec::new(),
    };
    (file, indexes)
}

fn describe_test(
    test: &InspectedTest,
    seconds: f64,
    counted: &[(Input, u32)],
    dependencies: &[Input],
    methods: &BTreeMap<Input, u32>,
) -> Test {
    let index = |method: &Input| methods.get(method).map(|&index| u64::from(index));
    let (mut calls, mut pairs) = (BTreeSet::new(), BTreeSet::new());
    for (input, count) in counted {
        calls.extend(index(input).map(|method| [method, u64::from(*count)]));
        let pair = input.paired_methods().and_then(|[first, second]| index(&first).zip(index(&second)));
        pairs.extend(pair.map(|(first, second)| [first, second, u64::from(*count)]));
    }
    let called: BTreeSet<u32> = counted.iter().filter_map(|(input, _)| methods.get(input).copied()).collect();
    let needed: BTreeSet<u32> = dependencies.iter().filter_map(|input| methods.get(input).copied()).collect();
    Test {
        class: test.key.class().to_owned(),
        name: test.key.method().to_owned(),
        outcome: OutcomeInFile::Pass,
        seconds,
        calls: calls.into_iter().flatten().collect(),
        pairs: pairs.into_iter().flatten().collect(),
        inherits: needed.difference(&called).copied().collect(),
        noise: false,
        before: Some(Before { outcome: OutcomeInFile::Pass, seconds: test.seconds, calls: None }),
        alone: None,
    }
}
