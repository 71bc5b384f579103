//! Red is real: a failure is run again in the build's order.

use crate::run::{CART, recorded_cart};
use crate::support::Project;

fn add_test(project: &Project, class: &str, body: &str) {
    let source = format!("package shop; import org.junit.jupiter.api.*; class {class} {{ {body} }}");
    project.write(&format!("src/test/java/shop/{class}.java"), source);
}

#[test]
fn a_test_that_needs_an_earlier_class_is_flaky_once_and_then_keeps_its_order() {
    let (project, outside) = (Project::fixture("cart"), Project::empty());
    // What lies outside the project is not tracked. Each JVM has a file of its own there.
    let folder = outside.root.display().to_string().replace('\\', "/");
    let jvm = "java.lang.management.ManagementFactory.getRuntimeMXBean().getName()";
    let ready = format!(r#"new java.io.File("{folder}", {jvm})"#);
    add_test(&project, "ASetsTest", &format!("@Test void sets() {{ {ready}.mkdir(); }}"));
    let needs = format!("@Test void needs() {{ Cart.unused(); Assertions.assertTrue({ready}.exists()); }}");
    add_test(&project, "BNeedsTest", &needs);
    project.run().exits(0);

    project.edit(CART, "return 1;", "return 2;");
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).failed(), ["BNeedsTest#needs"]);
    let confirmed = project.run().exits(0).says("order is the likely cause");
    let statuses: Vec<_> = confirmed.events("test").iter().map(|line| line["status"].clone()).collect();
    assert_eq!(statuses, ["failed", "flaky"]);

    assert_eq!(project.run().exits(0).with_status("passed"), ["ASetsTest#sets", "BNeedsTest#needs"]);
    assert!(project.run().exits(0).ran().is_empty());
}

#[test]
fn a_test_that_the_build_order_breaks_is_red_although_it_passes_alone() {
    let project = Project::fixture("cart");
    add_test(&project, "ASpoilsTest", r#"@Test void spoils() { System.setProperty("spoilt", "true"); }"#);
    add_test(
        &project,
        "BVictimTest",
        r#"@Test void suffers() { Assertions.assertFalse(Boolean.getBoolean("spoilt")); }"#,
    );
    assert_eq!(project.run().exits(1).failed(), ["BVictimTest#suffers"]);
}

#[test]
fn a_chance_failure_is_not_blamed_on_order_and_may_fail_the_run() {
    let project = recorded_cart();
    let fails_once = r#"@Test void once() throws Exception {
        Assertions.assertFalse(new java.io.File("target/ran").createNewFile()); }"#;
    add_test(&project, "OnceTest", fails_once);
    project.write("pipeline.toml", "flaky = \"fail\"");
    let flaky = project.run().exits(1).says("order is not the likely cause");
    assert_eq!(flaky.with_status("flaky"), ["OnceTest#once"]);
    assert_eq!(project.run().exits(0).ran(), ["OnceTest#once"], "a confirmation lifts nothing");
}

#[test]
fn a_stack_overflow_that_only_recording_causes_is_not_flaky() {
    let project = recorded_cart();
    // A real overflow depends on the JIT, so the test looks for the agent.
    let overflows = r#"@Test void deep() {
        String arguments = java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments().toString();
        if (arguments.contains("-javaagent")) throw new StackOverflowError(); }"#;
    add_test(&project, "DeepTest", overflows);
    project.write("pipeline.toml", "flaky = \"fail\"");
    let passed = project.run().exits(0).says("it passes unrecorded");
    assert_eq!(passed.summary()["flaky"], 0);

    project.edit("src/test/java/shop/DeepTest.java", r#"arguments.contains("-javaagent")"#, "true");
    assert_eq!(project.run().exits(1).failed(), ["DeepTest#deep"]);
}

#[test]
fn verify_names_a_failure_that_selection_could_not_see() {
    let (project, outside) = (Project::fixture("cart"), Project::empty());
    let marker = outside.root.join("down").display().to_string().replace('\\', "/");
    add_test(
        &project,
        "OutsideTest",
        &format!(r#"@Test void up() {{ Assertions.assertFalse(new java.io.File("{marker}").exists()); }}"#),
    );
    project.run().exits(0);
    assert_eq!(project.foretest(&["run", "--verify"]).exits(0).says("Verified").ran().len(), 5);
    outside.write("down", "");
    assert_eq!(
        project.foretest(&["run", "--verify"]).exits(1).events("miss")[0]["id"],
        "shop.OutsideTest#up"
    );
}

#[test]
fn a_test_that_overran_its_own_time_limit_is_not_blamed_on_order() {
    let project = recorded_cart();
    // It is slow in every JVM but the second, so that repeating this run would fail it again.
    let slow = r#"@Test @Timeout(1) void waits() throws Exception {
        boolean isFirst = new java.io.File("target/first").createNewFile();
        if (isFirst || !new java.io.File("target/second").createNewFile()) { Thread.sleep(5000); } }"#;
    add_test(&project, "ABusyTest", slow);
    let outcome = project.run().exits(0).says("it ran out of time");
    assert_eq!(outcome.with_status("flaky"), ["ABusyTest#waits"]);
    assert!(!outcome.stdout.contains("order is the likely cause"), "{outcome:?}");
}
