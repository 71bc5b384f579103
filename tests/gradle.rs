//! Gradle builds. Each start of Gradle is slow, so a project goes through many edits.

use crate::support::{Project, has_tool};

const FINES: &str = "loans/src/main/java/lending/loans/Fines.java";

#[test]
fn a_build_is_captured_once_and_replayed_without_gradle() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::example("lending");
    let first = project.foretest(&["-C", "loans", "run"]).exits(0);
    assert_eq!(first.summary()["passed"], 8);
    assert_eq!(first.events("test").iter().filter(|line| line["execution"] == "slowTest").count(), 1);
    let replayed = || {
        let outcome = project.foretest(&["run", "--no-confirm"]);
        assert!(!outcome.stdout.contains("Asking Gradle"), "{}", outcome.stdout);
        outcome
    };

    fs_err::remove_dir_all(project.root.join("loans/build")).unwrap();
    project.edit(FINES, "CENTS_A_DAY = 20", "CENTS_A_DAY = 25");
    assert_eq!(replayed().exits(1).ran(), ["FinesTest#growUpToALimit", "FinesTest#reminderNamesTheCurrency"]);
    project.edit(FINES, "CENTS_A_DAY = 25", "CENTS_A_DAY = 20");

    // Gradle hands the other project these as jars.
    project.edit("catalogue/src/testFixtures/java/lending/catalogue/Books.java", "true", "false");
    project.edit("loans/src/main/resources/lending/loans/messages.properties", "You owe", "Pay");
    let expected = [
        "BookTest$InDemand#goesOutForAWeek",
        "FinesTest#reminderNamesTheCurrency",
        "LoanTest#bestsellerIsDueAfterAWeek",
    ];
    assert_eq!(replayed().exits(1).failed(), expected);

    project.write("pipeline.toml", "launch = \"build-tool\"\n");
    let inside = project.foretest(&["run", "--module", "catalogue"]).exits(1).says("inside the build tool");
    assert_eq!(inside.failed(), expected[..1]);

    project.edit("gradle/libs.versions.toml", "5.10.2", "0.0.0");
    let unresolved = project.foretest(&["run", "--", "--offline"]).exits(3);
    unresolved.says("junit-jupiter:0.0.0").says("check its name and version");
}

#[test]
fn java_is_compiled_directly_among_generators_groovy_and_an_included_build() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::fixture("gradle-mixed");
    let first = project.run().exits(0).says("These tests do not run: integrationTest");
    assert_eq!(first.ran(), ["BoxTest#hasTwoSpare", "BoxTest#knowsItsVersion"]);

    project.edit("src/main/java/demo/Box.java", "size() - ", "size() + ");
    let edited = project.foretest(&["run", "--no-confirm"]).exits(1);
    assert_eq!(edited.ran(), ["BoxTest#hasTwoSpare"]);
    assert!(!edited.stdout.contains("Asking Gradle"), "{}", edited.stdout);
}

#[test]
#[ignore = "slow: starts Gradle many times"]
fn a_composite_build_with_caches_build_logic_and_a_suite_file_is_followed() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::fixture("gradle-composite");
    let first = project.run().exits(0).says("module listed run inside the build tool");
    assert_eq!(first.summary()["passed"], 5);

    // The suite that ran inside Gradle was recorded there, so it is left out.
    project.edit("units/src/main/java/demo/Dozen.java", "12", "13");
    let edited = project.foretest(&["run", "--no-confirm"]).exits(1);
    assert_eq!(edited.ran(), ["AppTest#countsInDozens", "DozenTest#isTwelve"]);
    assert!(!edited.stdout.contains("Asking Gradle"), "{}", edited.stdout);
    project.edit("units/src/main/java/demo/Dozen.java", "13", "12");

    project.edit("release/src/java11/java/demo/Release.java", "eleven", "twelve");
    let edited = project.foretest(&["run", "--no-confirm", "--module", "app"]).exits(1);
    assert_eq!(edited.failed(), ["AppTest#getsTheNewestRelease"]);
    assert!(!edited.stdout.contains("Asking Gradle"), "{}", edited.stdout);

    project.edit("buildSrc/src/main/java/Flavour.java", "mild", "hot");
    let failed = project.foretest(&["run", "--no-confirm", "--module", "app"]).exits(1).failed();
    assert_eq!(failed, ["AppTest#getsTheFlavour", "AppTest#getsTheNewestRelease"]);
}
