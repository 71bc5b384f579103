//! Each test framework's features give the outcomes that the build gives.

use crate::support::{Outcome, Project};

/// Each case's last status, as `KindsTest#odd [1]: failed`, sorted.
fn cases(outcome: &Outcome) -> Vec<String> {
    let mut last = std::collections::BTreeMap::new();
    for line in outcome.events("test") {
        let id = line["id"].as_str().unwrap().trim_start_matches("com.acme.");
        let case = format!("{id} {}", line["invocation"].as_str().unwrap_or_default());
        last.insert(case.trim().to_owned(), line["status"].as_str().unwrap().to_owned());
    }
    last.iter().map(|(case, status)| format!("{case}: {status}")).collect()
}

fn without_confirmation(fixture: &str) -> Project {
    let project = Project::fixture(fixture);
    project.write("pipeline.toml", "confirm = false\n");
    project
}

#[test]
fn jupiter_cases_containers_and_tags() {
    let project = without_confirmation("jupiter-features");
    let first = project.run().exits(1);
    let expected = [
        "AbortedTest#only: skipped",
        "DerivedTest#inherited: passed",
        "DisabledTest#only: skipped",
        "KindsTest#assumes: skipped",
        "KindsTest#disabled: skipped",
        "KindsTest#fails: failed",
        "KindsTest#made a: passed",
        "KindsTest#made b: passed",
        "KindsTest#odd same name: passed",
        "KindsTest#odd same name [2]: failed",
        "KindsTest#odd same name [3]: passed",
        "KindsTest#overloaded(): passed",
        "KindsTest#overloaded(org.junit.jupiter.api.TestInfo): passed",
        "KindsTest#passes: passed",
        "KindsTest#withoutCases: failed",
        "KindsTest$Inner#passes: passed",
        "SetUpTest#first: failed",
        "SetUpTest#second: failed",
        "TearDownTest#only: failed",
    ];
    assert_eq!(cases(&first), expected);

    let alone = project.foretest(&["run", "--test", "*#fails"]).exits(1);
    assert_eq!(cases(&alone), ["KindsTest#fails: failed"]);
    let failure = &alone.events("test")[0]["failure"];
    assert_eq!(failure["output"], "about to compare\n");
    assert_eq!(failure["frames"][0]["file"], "src/test/java/com/acme/KindsTest.java");
}

#[test]
fn junit_4_runners_categories_and_old_suites() {
    let project = without_confirmation("junit4-features");
    // A class path longer than any command line.
    let element = |number| format!("<element>/no such/{}/{number}</element>", "long é".repeat(30));
    let elements: String = (0..1000).map(element).collect();
    let setting =
        format!("<configuration><additionalClasspathElements>{elements}</additionalClasspathElements>");
    project.edit("pom.xml", "<configuration>", &setting);
    let expected = [
        "KindsTest#assumes: skipped",
        "KindsTest#disabled: skipped",
        "KindsTest#fails: failed",
        "KindsTest#passes: passed",
        "MalformedTest#initializationError: failed",
        "OldSuiteTest$Adapted#inherited: passed",
        "OldSuiteTest$Decorated#testFirst: passed",
        "OldSuiteTest$Decorated#testSecond: passed",
        "OldSuiteTest$Plain#testFails: failed",
        "OldSuiteTest$Plain#testPasses: passed",
        "ParametersTest#odd [0]: passed",
        "ParametersTest#odd [1]: failed",
        "ParametersTest#positive [0]: passed",
        "ParametersTest#positive [1]: passed",
        "SetUpTest#only: failed",
        "SuiteTest$Leaking#only: failed",
        "SuiteTest$Member#inherited: passed",
    ];
    assert_eq!(cases(&project.run().exits(1)), expected);

    let decorated = project.foretest(&["run", "--all", "--test", "*#testSecond"]).exits(0);
    assert_eq!(cases(&decorated), ["OldSuiteTest$Decorated#testSecond: passed"]);
}

#[test]
fn testng_groups_providers_and_suite_set_up() {
    let project = without_confirmation("testng-features");
    let expected = [
        "KindsTest#assumes: skipped",
        "KindsTest#fails: failed",
        "KindsTest#odd [1]: passed",
        "KindsTest#odd [2]: failed",
        "KindsTest#passes: passed",
        "LaterTest#follows: passed",
        "LaterTest$Nested#passes: passed",
        "ServerTest#passes: passed",
        "StepsTest#close: passed",
        "StepsTest#open: passed",
    ];
    assert_eq!(cases(&project.run().exits(1)), expected);

    let needs_server = project.foretest(&["run", "--all", "--test", "*KindsTest#passes"]).exits(0);
    assert_eq!(cases(&needs_server), ["KindsTest#passes: passed"]);
}

#[test]
fn the_build_s_reruns_and_fresh_jvms_are_kept() {
    let project = without_confirmation("interrupted");
    let settings =
        "<reuseForks>false</reuseForks><rerunFailingTestsCount>1</rerunFailingTestsCount><runOrder>";
    project.edit("pom.xml", "<runOrder>", settings);
    for class in ["FirstTest", "SecondTest"] {
        let source = format!(
            r#"package com.acme;
               public class {class} {{
                 static int tries;
                 @org.junit.Test public void isAlone() {{ assert System.setProperty("taken", "yes") == null; }}
                 @org.junit.Test public void passesLater() {{ assert ++tries == 2; }}
               }}"#
        );
        project.write(&format!("src/test/java/com/acme/{class}.java"), source);
    }
    let run = project.run().exits(0);
    assert_eq!(run.with_status("flaky"), ["FirstTest#passesLater", "SecondTest#passesLater"]);
    assert_eq!(run.summary()["passed"], 6);
}

#[test]
fn jupiter_s_root_store_lasts_for_the_jvm_and_is_closed_at_its_end() {
    let (project, server) = (without_confirmation("root-store"), "src/main/java/com/acme/Server.java");
    assert_eq!(cases(&project.run().exits(0)), ["AFirstTest#starts: passed", "BLaterTest#greets: passed"]);

    // Only the first class ran this method, and only the later one minds.
    project.edit(server, "\"hello\"", "\"goodbye\"");
    assert_eq!(project.run().exits(1).failed(), ["BLaterTest#greets"]);
    project.edit(server, "\"goodbye\"", "\"hello\"");
    project.run().exits(0);

    let add = |class: &str, step: &str| {
        let source = format!(
            r#"package com.acme; import org.junit.jupiter.api.extension.*;
               class {class} {{
                 @RegisterExtension BeforeEachCallback step = context -> {{
                   ExtensionContext.Store store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
                   {step};
                 }};
                 @org.junit.jupiter.api.Test void runs() {{}}
               }}"#
        );
        project.write(&format!("src/test/java/com/acme/{class}.java"), source);
    };
    add("DGetsTest", r#"assert store.get("mode") == null"#);
    assert_eq!(project.run().exits(0).ran(), ["DGetsTest#runs"]);
    add("CPutsTest", r#"store.put("mode", "strict")"#);
    assert_eq!(project.run().exits(1).failed(), ["DGetsTest#runs"]);
    project.remove("src/test/java/com/acme/CPutsTest.java");

    project.edit(server, "isOpen = false;", "throw new IllegalStateException(\"cannot stop\");");
    for _ in 0..2 {
        project.run().exits(1).says("cannot stop");
    }
}

#[test]
fn testng_dependencies_and_set_up_across_classes() {
    let project = without_confirmation("testng-features");
    for class in ["Kinds", "Later", "Server", "Steps"] {
        project.remove(&format!("src/test/java/com/acme/{class}Test.java"));
    }
    let add = |class: &str, source: &str| {
        let source = format!("package com.acme; import org.testng.annotations.*; {source}");
        project.write(&format!("src/test/java/com/acme/{class}.java"), source);
    };
    let pays = r#"@Test(dependsOnMethods = "com.acme.CartTest.fills") public void pays() { assert CartTest.isFull; }"#;
    add("APayTest", &format!("public class APayTest {{ {pays} }}"));
    let fills = r#"@Test(dependsOnGroups = "log.*") public void fills() { assert LoginTest.count == 1; isFull = true; }"#;
    add("CartTest", &format!("public class CartTest {{ static boolean isFull; {fills} }}"));
    add("Base", r#"@Test(groups = "login") public abstract class Base {}"#);
    add(
        "LoginTest",
        "public class LoginTest extends Base { static int count; @Test public void logsIn() { count++; } }",
    );
    let expected = ["APayTest#pays: passed", "CartTest#fills: passed", "LoginTest#logsIn: passed"];
    assert_eq!(cases(&project.run().exits(0)), expected);
    assert_eq!(cases(&project.run().exits(0)), [""; 0]);

    // One instance serves both tests.
    let counts =
        "int count; @Test public void first() { count++; } @Test public void second() { assert count == 1; }";
    add("OwnStateTest", &format!("public class OwnStateTest {{ {counts} }}"));
    project.run().exits(0);
    let second = project.foretest(&["run", "--all", "--test", "*#second"]).exits(0);
    assert_eq!(second.with_status("passed"), ["OwnStateTest#first", "OwnStateTest#second"]);

    // What depends on a test that fails is skipped.
    project.edit("src/test/java/com/acme/LoginTest.java", "count++;", "assert count > 0;");
    let expected = ["APayTest#pays: skipped", "CartTest#fills: skipped", "LoginTest#logsIn: failed"];
    assert_eq!(cases(&project.run().exits(1)), expected);
}
