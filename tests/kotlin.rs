//! Kotlin, which foretest compiles itself or leaves to Gradle's daemon.

use crate::support::watching::Piped;
use crate::support::{Project, has_tool};

const LIMITS: &str = "src/main/kotlin/com/example/parking/Limits.kt";
const GARAGE: &str = "src/main/kotlin/com/example/parking/Garage.kt";

#[test]
fn under_gradle_an_edit_reaches_inline_callers_and_java() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::example("parking").committed();
    let first = project.run().exits(0);
    assert!(first.ran().len() == 7 && first.mentions("Gradle's daemon"), "{}", first.stdout);

    project.edit(LIMITS, "full > cap", "full > gap");
    assert!(!project.run().exits(3).says("Limits.kt:5:").mentions("file:"));
    project.edit(LIMITS, "full > gap", "full > cap");
    let limits = project.read(LIMITS);

    let watcher = Piped::start(project.command().args(["watch", "--format", "json", "--no-confirm"]));
    watcher.next_round().exits(0);
    project.edit(LIMITS, "full > cap", "full > 2 * cap");
    let round = watcher.next_round().exits(1);
    assert_eq!(round.failed(), ["TariffTest#aDayHasACap", "TariffTest#anAmountIsCapped"]);
    assert!(
        !round.mentions("Gradle") && round.ran().iter().all(|id| id.starts_with("TariffTest")),
        "{}",
        round.stdout
    );

    project.edit(GARAGE, "val enteredAt", "val since");
    watcher.next_round().exits(3).says("Clock.java");
    project.edit(GARAGE, "val since", "val enteredAt");
    watcher.next_round().exits(1);
    project.remove(LIMITS);
    watcher.next_round().exits(3).says("Unresolved reference");
    project.write(LIMITS, limits);
    watcher.next_round().exits(0);
}

#[test]
fn a_multiplatform_project_is_tested_on_the_jvm() {
    const GREETING: &str = "src/commonMain/kotlin/demo/Greeting.kt";
    const PLATFORM: &str = "src/jvmMain/kotlin/demo/Platform.kt";
    if !has_tool("gradle") {
        return;
    }
    let project = Project::fixture("gradle-multiplatform");
    let first = project.run().exits(0).says("These tests do not run: jsNodeTest");
    assert_eq!(first.ran(), ["GreetingTest#greets", "PlatformTest#readsCommonResources"]);
    project.edit(GREETING, "Hello", "Goodbye");
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).ran(), ["GreetingTest#greets"]);
    project.edit(GREETING, "Goodbye", "Hello");

    let watcher = Piped::start(project.command().args(["watch", "--format", "json", "--no-confirm"]));
    watcher.next_round().exits(0);
    for (file, right, wrong, test) in [
        (GREETING, "Hello", "Goodbye", "GreetingTest#greets"),
        (PLATFORM, "JVM", "VM", "GreetingTest#greets"),
        ("src/commonMain/resources/title.txt", "Shop", "Stall", "PlatformTest#readsCommonResources"),
    ] {
        project.edit(file, right, wrong);
        let round = watcher.next_round().exits(1);
        assert!(round.ran() == [test] && !round.mentions("Gradle"), "{}", round.stdout);
        project.edit(file, wrong, right);
        watcher.next_round().exits(0);
    }
    // Common code cannot see what only the JVM has.
    project.edit(GREETING, "${platform()}", "${title()}");
    watcher.next_round().exits(3).says("Unresolved reference");
}

#[test]
fn under_maven_the_compiler_plugins_apply_and_maven_is_asked_once() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-kotlin");
    assert_eq!(project.run().exits(0).ran(), ["ServiceTest#greets", "ServiceTest#isOpened"]);
    project.edit("src/main/kotlin/com/acme/Service.kt", "Hello", "Goodbye");
    let outcome = project.foretest(&["run", "--no-confirm"]).exits(1);
    assert_eq!(outcome.ran(), ["ServiceTest#greets"]);
    assert!(!outcome.mentions("Maven"), "{}", outcome.stdout);
}
