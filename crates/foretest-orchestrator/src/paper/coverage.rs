//! What each test class covers, by JaCoCo, and the version that it last passed on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foretest_core::{Event, Fingerprint, Result};
use foretest_java::Launch;
use foretest_jvm::coverage;
use foretest_sys::create_private_dir;
use foretest_tools::jacoco::{self, Instructions, Measured, Report};
use rustc_hash::FxHashMap;

use super::program::{Program, Version};
use super::stored_measurement::StoredMeasurement;
use super::test_class::{ClassMeasurement, TestClass, test_classes};
use super::toolbox::{jars, jdk, with_tools};
use crate::Emit;
use crate::inventory::Inventory;
use crate::run::Run;

/// The default of `bn.fresh_jvm_up_to`.
const FRESH_JVM_UP_TO: usize = 20;

type Shares = BTreeMap<String, f64>;

/// The build's launches, with foretest's JaCoCo agent in place of any that the build has.
pub(super) fn add_jacoco(run: &Run<'_>) -> Result<Vec<Launch>> {
    let config = &run.workspace.config.bn;
    let agent = jars(run, "bn.jacoco_agent_jar", config.jacoco_agent_jar.as_slice(), &[jacoco::AGENT_JAR])?;
    let program = Program::of(&run.build.launches, run.hashes)?;
    let mut launches = run.build.launches.clone();
    for launch in launches.iter_mut().filter(|launch| launch.through_build_tool.is_none()) {
        let folder = data_folder(run, launch);
        if folder.exists() {
            fs_err::remove_dir_all(&folder)?;
        }
        create_private_dir(&folder)?;
        launch.jvm_args.retain(|argument| !jacoco::is_agent_argument(argument));
        let ours = [jacoco::agent_argument(&agent[0], program.names()), coverage::argument(&folder)];
        launch.jvm_args.splice(..0, ours);
        // A static initialiser runs once in a JVM, and so counts only for the first class to need it.
        if launch.test_classes.len() <= config.fresh_jvm_up_to.unwrap_or(FRESH_JVM_UP_TO) {
            launch.classes_per_jvm = 1;
        }
    }
    Ok(launches)
}

/// Keeps the coverage of the test classes that ran with JaCoCo. Once there is any, a run under
/// any strategy also notes the version that each class passed on.
pub(super) fn record(
    run: &Run<'_>,
    inventory: &Inventory,
    ended: &[(usize, bool)],
    emit: Emit<'_>,
) -> Result<()> {
    let was_measured = inventory.suites.iter().any(|suite| has_jacoco(&suite.launch));
    if !was_measured && !Version::any_is_stored(run.store)? {
        return Ok(());
    }
    let failed: FxHashMap<usize, bool> = ended.iter().copied().collect();
    let mut classes = test_classes(inventory);
    classes.retain(|class| class.tests.iter().any(|test| failed.contains_key(test)));
    let program = Program::of(&run.build.launches, run.hashes)?;
    let mut measured = measure(run, inventory, &program, &classes, emit)?;

    let current = program.version.id();
    let earlier: Vec<_> =
        classes.iter().map(|class| ClassMeasurement::load(run.store, &class.key)).collect::<Result<_>>()?;
    program.save(run.store)?;
    let writer = run.store.writer()?;
    for (class, earlier) in classes.iter().zip(earlier) {
        let is_green =
            |test: &usize| failed.get(test).map_or(!inventory.tests[*test].is_at_risk(), |failed| !failed);
        let ran_whole = class.tests.iter().all(|test| failed.contains_key(test));
        let ending = Ending { current, ran_whole, passed: class.tests.iter().all(is_green) };
        if let Some(record) = ending.update(earlier, measured.remove(&class.key)) {
            record.save(&writer, &class.key)?;
        }
    }
    writer.commit()
}

/// How a test class's part in a run ended.
struct Ending {
    current: Fingerprint,
    ran_whole: bool,
    passed: bool,
}

impl Ending {
    /// A class that failed or ran in part covers less than it can, so that only adds to what is known.
    fn update(
        &self,
        earlier: Option<ClassMeasurement>,
        measured: Option<Shares>,
    ) -> Option<ClassMeasurement> {
        let Some(mut record) = earlier else {
            return measured
                .filter(|_| self.ran_whole)
                .map(|coverage| ClassMeasurement { coverage, passed_on: self.current });
        };
        if self.ran_whole && self.passed && measured.is_some() {
            record.coverage.clear();
        }
        for (class, share) in measured.into_iter().flatten() {
            let known = record.coverage.entry(class).or_default();
            *known = known.max(share);
        }
        if self.passed {
            record.passed_on = self.current;
        }
        Some(record)
    }
}

/// Each class's coverage, by the key of its record.
fn measure(
    run: &Run<'_>,
    inventory: &Inventory,
    program: &Program,
    classes: &[TestClass<'_>],
    emit: Emit<'_>,
) -> Result<BTreeMap<String, Shares>> {
    let mut by_suite = Vec::new();
    for launch in inventory.suites.iter().map(|suite| &suite.launch) {
        by_suite.push(if has_jacoco(launch) {
            coverage::read(&data_folder(run, launch))?
        } else {
            BTreeMap::new()
        });
    }
    // A class whose tests are all disabled leaves no data, and truly covers nothing.
    let classes: Vec<_> =
        classes.iter().filter(|class| has_jacoco(&inventory.suites[class.suite].launch)).collect();
    let data: Vec<_> =
        classes.iter().map(|class| by_suite[class.suite].remove(class.class).unwrap_or_default()).collect();
    if data.is_empty() {
        return Ok(BTreeMap::new());
    }
    emit(Event::step("Reading coverage with JaCoCo"));
    let configured = run.workspace.config.bn.jacoco_cli_jar.as_slice();
    let mut class_path = jars(run, "bn.jacoco_cli_jar", configured, &[jacoco::CLI_JAR])?;
    class_path.push(coverage::compile_reporter(jacoco::REPORTER_SOURCE, &class_path, &jdk(run)?)?);
    let reports = with_tools(run, |tools| jacoco::report(tools, &class_path, &program.read_all()?, &data))?;
    run.clock.lap("JaCoCo report");
    let mut measured = BTreeMap::new();
    for (class, report) in classes.into_iter().zip(reports) {
        match report {
            Measured::Whole(report) => _ = measured.insert(class.key.clone(), shares(program, &report)),
            Measured::Rewritten(other) => emit(Event::notice(format!(
                "JaCoCo cannot measure {}: it ran {other} with other bytes than the class file has.",
                class.label
            ))),
        }
    }
    Ok(measured)
}

fn shares(program: &Program, report: &Report) -> Shares {
    let mut sums = BTreeMap::<&str, (f64, f64)>::new();
    for (class, &Instructions { covered, missed }) in report {
        let (sum_covered, sum_missed) = sums.entry(program.holder(class)).or_default();
        *sum_covered += f64::from(covered);
        *sum_missed += f64::from(missed);
    }
    let touched = sums.into_iter().filter(|(_, (covered, _))| *covered > 0.0);
    touched.map(|(class, (covered, missed))| (class.to_owned(), covered / (covered + missed))).collect()
}

fn has_jacoco(launch: &Launch) -> bool {
    launch.jvm_args.iter().any(|argument| coverage::is_argument(argument))
}

fn data_folder(run: &Run<'_>, launch: &Launch) -> PathBuf {
    run.workspace.cache_file("coverage", &Path::new(&launch.suite.module).join(&launch.suite.execution))
}

#[cfg(test)]
mod tests {
    use super::*;

    const THEN: Fingerprint = Fingerprint(1);
    const CURRENT: Fingerprint = Fingerprint(2);

    fn after(ran_whole: bool, passed: bool, was_measured: bool) -> Option<(Vec<f64>, Fingerprint)> {
        let coverage = Shares::from([("A".into(), 0.5), ("B".into(), 0.5)]);
        let earlier = was_measured.then_some(ClassMeasurement { coverage, passed_on: THEN });
        let measured = Shares::from([("A".into(), 0.25), ("C".into(), 1.0)]);
        let record = Ending { current: CURRENT, ran_whole, passed }.update(earlier, Some(measured))?;
        Some((record.coverage.into_values().collect(), record.passed_on))
    }

    #[test]
    fn only_a_whole_pass_replaces_coverage_and_only_a_pass_moves_the_version() {
        assert_eq!(after(true, true, true), Some((vec![0.25, 1.0], CURRENT)));
        assert_eq!(after(false, true, true), Some((vec![0.5, 0.5, 1.0], CURRENT)));
        assert_eq!(after(true, false, true), Some((vec![0.5, 0.5, 1.0], THEN)));
        assert_eq!(after(false, true, false), None);
    }
}
