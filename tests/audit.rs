//! `foretest audit` passes while all tracking is on, and finds the miss when some is off.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Outcome, Project, has_tool};

const RATE_TEST: &str = r#"package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ResourceBundle;
import org.junit.jupiter.api.Test;

class RateTest {
  @Test
  void isTwenty() {
    assertEquals("20", ResourceBundle.getBundle("rates").getString("tax"));
  }
}
"#;

/// The cart, with a resource that one test reads.
fn project() -> Project {
    let project = Project::fixture("cart");
    project.write("src/main/resources/rates.properties", "tax=20\n");
    project.write("src/test/java/shop/RateTest.java", RATE_TEST);
    project.committed()
}

#[test]
fn an_audit_checks_each_fault_carries_on_and_leaves_the_project_alone() {
    if !has_tool("mvn") {
        return;
    }
    let project = project();
    let audit = |faults| project.foretest(&["audit", "--kind", "body,resource", "--faults", faults]).exits(0);

    let first = audit("2").events("fault");
    let resumed = audit("4").says("Carrying on after 2 faults").says("No miss: 4 faults");
    let faults = resumed.events("fault");
    assert_eq!(faults[..2], first[..]);
    let trial_at = |place: &str| {
        let fault = faults.iter().find(|fault| fault["fault"].as_str().unwrap().contains(place));
        fault.unwrap_or_else(|| panic!("no fault at {place} in {faults:?}"))["trial"].clone()
    };
    let rate = trial_at("rates.properties");
    assert_eq!(rate["failing"][0]["id"], "shop.RateTest#isTwenty");
    assert_eq!((&rate["selected"]["tests"], &rate["by_class"]["tests"]), (&1.into(), &1.into()));
    // Two tests reach `tax`, and the classes of four use `Cart`.
    let tax = trial_at("Cart.java:11");
    assert_eq!(tax["changes"][0], "Cart.tax(int)");
    assert_eq!((&tax["selected"]["tests"], &tax["by_class"]["tests"]), (&2.into(), &4.into()));
    assert!(tax["seconds_to_first_failure"].is_f64());

    project.foretest(&["audit", "--module", "shop"]).exits(2).says("no module is named `shop`");
    project.foretest(&["audit", "--faults", "0"]).exits(2);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    assert_eq!(project.foretest(&["store", "info"]).events("store")[0]["failures"], 0);
}

#[test]
fn an_audit_finds_the_miss_when_files_are_not_tracked() {
    if !has_tool("mvn") {
        return;
    }
    let project = project();
    let arguments = ["audit", "--kind", "resource", "--faults", "1"];
    let audit = Outcome::of(project.command().args(arguments).env("FORETEST_UNTRACKED", "files"))
        .exits(1)
        .says("shop.RateTest#isTwenty fails in the whole suite")
        .says("foretest missed 1 of 1 failing test");

    let patch = &audit.stderr[audit.stderr.find("--- a/").unwrap()..];
    project.write("miss.patch", &patch[..=patch.find("\n\n").unwrap()]);
    project.git(&["apply", "miss.patch"]);
    assert_eq!(project.git(&["diff", "--name-only"]), "src/main/resources/rates.properties");
}

#[test]
fn a_fault_beneath_shared_state_is_missed_only_when_state_is_not_tracked() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("cart");
    project.write(
        "src/main/java/shop/Rates.java",
        "package shop;\npublic class Rates {\n  static final java.util.List<Integer> ALL = new java.util.ArrayList<>();\n\
         static boolean load() { return ALL.add(standard()); }\n  static int standard() { return 20; }\n}\n",
    );
    let test = |name: &str, body: &str| {
        let source =
            format!("package shop;\nclass {name} {{ @org.junit.jupiter.api.Test void it() {{ {body} }} }}\n");
        project.write(&format!("src/test/java/shop/{name}.java"), &source);
    };
    test("RatesATest", "Rates.load();");
    test("RatesBTest", "for (int rate : Rates.ALL) org.junit.jupiter.api.Assertions.assertEquals(20, rate);");
    let project = project.committed();
    let arguments = ["audit", "--kind", "state", "--faults", "1", "--restart"];

    let fault = &project.foretest(&arguments).exits(0).events("fault")[0];
    assert_eq!(fault["fault"], "change a literal at src/main/java/shop/Rates.java:5");
    assert_eq!(fault["trial"]["failing"][0]["id"], "shop.RatesBTest#it");
    Outcome::of(project.command().args(arguments).env("FORETEST_UNTRACKED", "state"))
        .exits(1)
        .says("shop.RatesBTest#it fails in the whole suite");
    project.foretest(&["audit", "--kind", "state,body"]).exits(2).says("cannot be combined");
}

#[test]
fn a_fault_that_slows_every_test_down_is_not_waited_for() {
    let project = Project::fixture("cart");
    project.write("src/main/resources/pace.txt", "quick");
    project.write(
        "src/test/java/shop/PaceTest.java",
        "package shop;\nclass PaceTest { @org.junit.jupiter.api.RepeatedTest(200) void it() throws Exception {\n\
         java.io.InputStream in = getClass().getResourceAsStream(\"/pace.txt\");\n\
         if (in == null || !\"quick\".equals(new java.util.Scanner(in).findInLine(\".+\"))) Thread.sleep(1000); } }\n",
    );
    let project = project.committed();
    let mut audit = project.command();
    audit.args(["audit", "--kind", "resource", "--faults", "1", "--timeout", "3s"]).stderr(Stdio::piped());
    let mut audit = audit.spawn().unwrap();
    let mut said = BufReader::new(audit.stderr.take().unwrap()).lines().map_while(Result::ok);
    let first_fault = said.find(|line| line.contains("pace.txt"));
    audit.kill().unwrap();
    audit.wait().unwrap();
    assert!(first_fault.as_ref().is_some_and(|line| line.contains("discarded")), "{first_fault:?}");
}
