//! `run --coverage`, held against JaCoCo's reports of the build's own whole run.

use crate::run::NONE;
use crate::support::{Outcome, Project, has_tool};

const LABEL: &str = "shop/src/main/java/shop/Label.java";
const MODULES: [&str; 2] = ["rates", "shop"];

fn project_without(build_files: &[&str]) -> Project {
    let project = Project::fixture("covered");
    for file in build_files {
        project.remove(file);
    }
    project
}

fn maven_project() -> Project {
    project_without(&["build.gradle", "settings.gradle"])
}

fn covered(project: &Project, flags: &[&str]) -> Vec<String> {
    let outcome = project.foretest(&[&["run", "--coverage"], flags].concat());
    outcome.exits(0).says("Wrote the coverage of every test").ran()
}

/// Every counter and line of each module's XML report, after running a build.
fn reports(project: &Project, build: &str, report: &str) -> Vec<String> {
    let mut words = build.split(' ');
    Outcome::of(project.program(words.next().unwrap()).args(words)).exits(0);
    let without_sessions = |module| {
        let xml = project.read(&format!("{module}/{report}"));
        xml[xml.find("<package").unwrap()..].to_owned()
    };
    MODULES.map(without_sessions).into()
}

fn assert_maven_agrees(project: &Project) {
    let report = "target/site/jacoco/jacoco.xml";
    let ours = reports(project, "mvn -q compile jacoco:report jacoco:check", report);
    assert_eq!(ours, reports(project, "mvn -q test jacoco:report", report));
}

/// Takes away the test that ran an initialiser, moves a class's lines, and adds a second user of a lazy getter.
fn edit(project: &Project) -> [Vec<String>; 3] {
    project.remove("rates/src/test/java/shop/BooksTest.java");
    let after_removal = covered(project, &[]);
    project.edit(LABEL, "public class", "// Moved down.\npublic class");
    let after_comment = covered(project, &[]);
    let copy = project.read("rates/src/test/java/shop/ClockTest.java").replace("ClockTest", "TickTest");
    project.write("rates/src/test/java/shop/TickTest.java", copy);
    [after_removal, after_comment, covered(project, &[])]
}

const RUN_AFTER_EDITS: [&[&str]; 3] = [
    &["OtherTest#isFree"],
    &["LabelTest#isLoud", "LabelTest#isQuiet"],
    &["ClockTest#exists", "TickTest#exists"],
];

#[test]
fn merged_shards_and_edits_give_the_counters_of_maven_s_whole_run() {
    let project = maven_project();
    let mut exports = Vec::new();
    for shard in ["1/2", "2/2"] {
        project.foretest(&["run", "--coverage", "--shard", shard]).exits(0).says("Wrote incomplete coverage");
        exports.push(format!("{}.foretest", &shard[..1]));
        project.foretest(&["store", "export", exports.last().unwrap()]).exits(0);
        project.remove(".foretest/store.sqlite");
    }
    project.foretest(&["store", "import", &exports[0], &exports[1]]).exits(0);
    assert_eq!(covered(&project, &[]), NONE);
    project.run().exits(0).says("The build has a coverage gate");

    assert_eq!(edit(&project), RUN_AFTER_EDITS);
    assert_maven_agrees(&project);

    project.remove("shop/src/test/java/shop/LabelTest.java");
    assert_eq!(covered(&project, &[]), NONE);
    let gate = Outcome::of(project.program("mvn").args(["compile", "jacoco:check"]));
    gate.exits(1).says("Coverage checks have not been met");
}

#[test]
#[ignore = "slow: starts Gradle many times"]
fn tests_that_run_inside_gradle_give_the_counters_of_its_whole_run() {
    if !has_tool("gradle") {
        return;
    }
    let project = project_without(&["pom.xml", "rates/pom.xml", "shop/pom.xml"]);
    project.write("pipeline.toml", "launch = 'build-tool'");
    assert_eq!(covered(&project, &[]).len(), 6);
    project.edit(LABEL, "public class", "// Moved down.\npublic class");
    assert_eq!(covered(&project, &[]), RUN_AFTER_EDITS[1]);
    let report = "build/reports/jacoco/test/jacocoTestReport.xml";
    let ours = reports(&project, "gradle jacocoTestReport -x test", report);
    assert_eq!(ours, reports(&project, "gradle cleanTest test jacocoTestReport", report));
}
