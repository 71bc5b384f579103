//! Maven builds: what is captured, what is compiled directly, and what goes through Maven.

use crate::support::{Outcome, Project, has_tool};

const TAX: &str = "core/src/main/java/shop/Tax.java";

fn asked_maven(outcome: &Outcome) -> bool {
    outcome.stdout.contains("Asking Maven")
}

/// Runs after an edit that must not need Maven, and returns the failures.
#[track_caller]
fn failures_without_maven(project: &Project, args: &[&str]) -> Vec<String> {
    let outcome = project.foretest(args);
    assert!(!asked_maven(&outcome) && outcome.events("error").is_empty(), "{}", outcome.stdout);
    outcome.failed()
}

#[test]
fn a_reactor_is_compiled_directly_through_every_kind_of_edit() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-reactor");
    let failures = || failures_without_maven(&project, &["run", "--no-confirm"]);
    assert_eq!(project.foretest(&["-C", "app/src", "run"]).exits(0).ran().len(), 5);

    // What a clean or an IDE does to target/ makes no difference.
    fs_err::remove_dir_all(project.root.join("core/target")).unwrap();
    project.write("app/target/classes/shop/Cart.class", "half written");
    assert_eq!(project.run().exits(0).ran(), [""; 0]);

    // The callers' bytecode does not name Tax's constant, nor the overload that is new.
    project.edit(TAX, "PERCENT = 20;", "PERCENT = 21; public static String describe(String s) { return s; }");
    assert_eq!(failures(), ["CartTest#knowsTheRate", "CartTest#labels"]);
    project.edit(TAX, "PERCENT = 21; public static String describe(String s) { return s; }", "PERCENT = 20;");

    project.write("core/src/main/resources/greeting.txt", "goodbye");
    project.edit("core/src/test/java/shop/Samples.java", "100", "99");
    let new_test = project.read("island/src/test/java/shop/StockTest.java").replace("StockTest", "TestMore");
    project.write("island/src/test/java/shop/TestMore.java", new_test.replace('3', "4"));
    assert_eq!(failures(), ["CartTest#usesSamples", "GreetingTest#greets", "TestMore#counts"]);

    // A test may open the build's own folder by name.
    let by_name = "new java.io.FileInputStream(\"target/classes/greeting.txt\")";
    let greeting_test = "core/src/test/java/shop/GreetingTest.java";
    project.edit(greeting_test, "getClass().getResourceAsStream(\"/greeting.txt\")", by_name);
    project.edit(greeting_test, "greets()", "greets() throws Exception");
    project.write("core/src/main/resources/greeting.txt", "hello");
    assert_eq!(failures(), ["CartTest#usesSamples", "TestMore#counts"]);

    // A deleted source takes its class along, and the independent module still runs.
    project.remove(TAX);
    project.remove("island/src/test/java/shop/TestMore.java");
    project.edit("island/src/main/java/shop/Stock.java", "3", "1 + Integer.parseInt(\"2\")");
    let broken = project.run().says("app/src/main/java/shop/Cart.java:").says("cannot find symbol").exits(3);
    assert_eq!(broken.with_status("passed"), ["StockTest#counts"]);
    assert!(!broken.ran().contains(&"TestMore#counts".into()));
}

#[test]
fn records_hold_in_a_copy_of_the_project_in_another_folder() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-reactor");
    let island = ["run", "--", "--projects", "island"];
    assert_eq!(project.foretest(&island).exits(0).ran(), ["StockTest#counts"]);
    let moved = Project::empty();
    fs_err::rename(&project.root, moved.root.join("elsewhere")).unwrap();
    let again = moved.foretest(&[&["-C", "elsewhere"], &island[..]].concat()).exits(0);
    assert!(asked_maven(&again) && again.ran().is_empty(), "{}", again.stdout);
}

#[test]
fn the_build_s_settings_are_reproduced() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-settings");
    let run = ["run", "--no-confirm", "--", "-Pspicy", "-Dpassword=hunter22"];
    project.write("target/jacoco.exec", "the project's own");
    let first = project.foretest(&run).exits(0).says("failsafe:default");
    assert_eq!(first.with_status("passed").len(), 10);
    assert_eq!(first.events("test").iter().filter(|line| line["execution"] == "apart").count(), 1);
    for file in walkdir::WalkDir::new(&project.root).into_iter().flatten() {
        let content = fs_err::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains("hunter22"), "{}", file.path().display());
    }

    // Filtering would not change this file, so Maven is not needed for it.
    project.write("src/main/resources/plain.txt", "rewritten");
    assert_eq!(failures_without_maven(&project, &run), ["SettingsTest#plainResource"]);

    project.write("src/main/resources/plain.txt", "as written");
    project.edit("src/main/resources/app.properties", "version}", "artifactId}");
    project.edit("src/main/java-templates/demo/Version.java", "version}", "groupId}");
    let failed = project.foretest(&run).exits(1).failed();
    assert_eq!(failed, ["SettingsTest#filteredResource", "SettingsTest#generatedSource"]);

    project.write("pipeline.toml", "integration_tests = [\".\"]\n");
    let parity = project.foretest(&["doctor", "--parity", "--", "-Pspicy"]).exits(0).events("parity");
    assert_eq!((&parity[0]["passed"], &parity[0]["failed"]), (&8.into(), &3.into()));
    assert_eq!(project.read("target/jacoco.exec"), "the project's own");
}

#[test]
fn lombok_and_mapstruct_run_again_when_their_sources_change() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-processors");
    let failures = || failures_without_maven(&project, &["run", "--no-confirm"]);
    assert_eq!(project.run().exits(0).ran().len(), 2);

    project.edit("src/main/java/demo/Cards.java", "source = \"town\"", "source = \"name\"");
    assert_eq!(failures(), ["CardsTest#hasTheCity"]);
    project.edit("src/main/java/demo/Cards.java", "source = \"name\"", "source = \"town\"");

    // The mapper's own source is unchanged, but what is generated from it is not.
    project.edit("src/main/java/demo/Person.java", "String name", "String nickname");
    assert_eq!(failures(), ["CardsTest#hasTheName"]);
}

#[test]
fn java_modules_are_replayed_and_an_unforked_suite_runs_inside_maven() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-modular");
    project.edit("unforked/src/test/java/demo/InsideTest.java", "{2, 4}", "{2, 3}");
    let first = project.run().exits(1).says("inside Maven's own JVM");
    assert_eq!(first.failed(), ["InsideTest$Numbers#areEven"]);
    assert_eq!(first.summary()["passed"], 4);

    project.edit("words/src/main/java/demo/words/Words.java", "\"hello\"", "\"hi\"");
    project.edit("phrases/src/test/java/demo/phrases/PhrasesTest.java", "void greets", "void welcomes");
    let failed = failures_without_maven(&project, &["run", "--no-confirm", "--module", "phrases"]);
    assert_eq!(failed, ["PhrasesTest#welcomes"]);
}

#[test]
fn tests_that_run_inside_maven_are_recorded_and_selected_by_class() {
    if !has_tool("mvn") {
        return;
    }
    let (project, cart) = (Project::fixture("cart"), "src/main/java/shop/Cart.java");
    project.write("pipeline.toml", "launch = \"build-tool\"\n");
    assert_eq!(project.run().exits(0).says("inside the build tool").summary()["passed"], 4);

    project.edit(cart, "return 1;", "return 2;");
    assert!(project.run().exits(0).ran().is_empty());

    project.edit(cart, "\"cart\"", "\"basket\"");
    let edited = project.run().exits(1).says("Confirming with the whole suite");
    assert_eq!(edited.ran(), ["LabelTest#isNamed"]);
}

#[test]
fn a_dependency_that_cannot_be_resolved_is_named() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-reactor");
    project.edit("island/pom.xml", "4.13.2", "0.0.0");
    let outcome = project.foretest(&["run", "--", "--projects", "island"]);
    outcome.exits(3).says("junit:junit:jar:0.0.0").says("check its name and version");
}

#[cfg(unix)]
#[test]
fn the_wrapper_is_preferred_and_a_missing_maven_is_named() {
    if !has_tool("javac") {
        return;
    }
    let project = Project::fixture("maven-reactor");
    let jdk = foretest_java::Jdk::find().unwrap();
    let without_maven = Outcome::of(project.command().arg("run").env("JAVA_HOME", jdk.home).env("PATH", ""));
    without_maven.exits(70).says("install Maven");

    project.write("mvnw", "echo the wrapper ran; exit 1\n");
    project.run().exits(70).says("the wrapper ran");
}
