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
