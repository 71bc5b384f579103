//! Where foretest's own launch could differ from the build's, the build's verdict stands.

use crate::run::{CART, NONE};
use crate::support::{Project, has_tool};

const TRIED: &str = "in the build tool, having never passed here";
const MOVED: &str = "so it runs there from now on";

fn add_test(project: &Project, class: &str, body: &str) {
    let source = format!("package shop; import org.junit.jupiter.api.*; class {class} {{ {body} }}");
    project.write(&format!("src/test/java/shop/{class}.java"), source);
}

fn cart_with(surefire_settings: &str) -> Project {
    let project = Project::fixture("cart");
    project.edit("pom.xml", "<runOrder>", &format!("{surefire_settings}<runOrder>"));
    project
}

#[test]
fn a_test_that_minds_where_its_classes_lie_moves_to_the_build_tool() {
    let project = Project::fixture("cart");
    let finds_the_pom = r#"@Test void findsThePom() throws Exception {
        java.io.File classes = new java.io.File(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
        Assertions.assertTrue(new java.io.File(classes.getParentFile().getParentFile(), "pom.xml").exists());
        Assertions.assertEquals(1, Cart.unused()); }"#;
    add_test(&project, "RootTest", finds_the_pom);
    add_test(&project, "WrongTest", "@Test void fails() { Assertions.fail(); }");
    let first = project.run().exits(1).says(TRIED).says(MOVED);
    assert_eq!((first.failed(), &first.summary()["passed"]), (vec!["WrongTest#fails".into()], &5.into()));

    let second = project.run().exits(1);
    assert_eq!(second.ran(), ["WrongTest#fails"]);
    assert!(!second.stdout.contains(TRIED), "a failure is tried there once: {second:?}");

    project.remove("src/test/java/shop/WrongTest.java");
    project.edit(CART, "return 1;", "return \"x\".length();");
    let edited = project.run().exits(0).says("runs inside the build tool");
    assert_eq!((edited.ran(), edited.events("test").len()), (vec!["RootTest#findsThePom".into()], 1));
    assert_eq!(project.run().exits(0).ran(), NONE);
}

#[test]
fn a_test_that_needs_its_sibling_as_a_jar_moves_to_gradle() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::fixture("gradle-sibling");
    assert_eq!(project.run().exits(0).says(MOVED).with_status("passed"), ["PackagingTest#siblingIsAJar"]);
    assert_eq!(project.run().exits(0).ran(), NONE);

    project.edit("lib/src/main/java/com/acme/Library.java", ".jar", ".zip");
    let ranks = project.foretest(&["rank"]).exits(0).events("rank");
    assert_eq!(ranks[0]["pending"], true, "what it did in the jar was recorded");
}

#[test]
fn a_security_policy_binds_the_project_s_code_and_not_foretest_s() {
    let project = cart_with(
        "<argLine>-Djava.security.manager -Djava.security.policy=test.policy \
         \"-Drepository=${settings.localRepository}\"</argLine>",
    );
    let policy = r#"
        grant codeBase "file:${repository}/-" { permission java.security.AllPermission; };
        grant codeBase "file:${user.dir}/target/-" { permission java.util.PropertyPermission "granted", "read"; };"#;
    project.write("test.policy", policy);
    let guarded = r#"@Test void isGuarded() {
        Assertions.assertNull(System.getProperty("granted"));
        Assertions.assertThrows(SecurityException.class, () -> System.getProperty("user.home")); }"#;
    add_test(&project, "PolicyTest", guarded);
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(0).summary()["passed"], 5);

    project.edit(CART, "\"cart\"", "\"basket\"");
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).ran(), ["LabelTest#isNamed"]);

    project.write("pipeline.toml", "launch = \"build-tool\"\n");
    let inside = project.foretest(&["run", "--all", "--no-confirm"]).exits(1);
    assert_eq!((inside.failed(), &inside.summary()["passed"]), (vec!["LabelTest#isNamed".into()], &4.into()));
}

#[test]
fn the_build_s_limit_on_flaky_tests_fails_every_run_that_reaches_it() {
    let project =
        cart_with("<rerunFailingTestsCount>1</rerunFailingTestsCount><failOnFlakeCount>2</failOnFlakeCount>");
    let flaky = "static int tries; @Test void passesLater() { Assertions.assertEquals(2, ++tries); }";
    add_test(&project, "OneTest", flaky);
    assert_eq!(project.run().exits(0).with_status("flaky"), ["OneTest#passesLater"]);

    add_test(&project, "TwoTest", flaky);
    for _ in 0..2 {
        let outcome = project.run().exits(1).says("The build fails from 2 on");
        assert_eq!(outcome.with_status("flaky"), ["OneTest#passesLater", "TwoTest#passesLater"]);
    }
}

#[test]
fn a_suite_with_no_test_fails_if_the_build_demands_one() {
    let project = Project::fixture("cart");
    let empty = "<executions><execution><id>tagged</id><goals><goal>test</goal></goals><configuration>\
                 <groups>absent</groups><failIfNoTests>true</failIfNoTests></configuration></execution></executions>";
    project.edit("pom.xml", "<version>3.2.5</version>", &format!("<version>3.2.5</version>{empty}"));
    for _ in 0..2 {
        project.run().exits(4).says("has no test to run, which fails the build");
    }
}

#[test]
fn a_suite_that_cannot_be_built_stays_red_when_an_old_surefire_only_logs_that() {
    let project = Project::fixture("one-big-suite");
    project.edit("pom.xml", "<version>3.2.5</version>", "<version>2.22.2</version>");
    project.edit("pom.xml", "<version>4.13.2</version>", "<version>3.8.2</version>");
    fs_err::remove_dir_all(project.root.join("src/test/java")).unwrap();
    let suite = "package com.acme; public class BrokenTest { \
                 public static junit.framework.Test suite() { throw new ExceptionInInitializerError(); } }";
    project.write("src/test/java/com/acme/BrokenTest.java", suite);
    let outcome = project.run().exits(1).says(TRIED).says("The build tool could not try");
    assert_eq!(outcome.failed(), ["BrokenTest#initializationError"]);
}

#[test]
fn a_build_that_excludes_the_platform_s_engine_gets_it_from_the_launcher() {
    let project = Project::fixture("cart");
    let exclusion = "<exclusions><exclusion><groupId>org.junit.platform</groupId>\
                     <artifactId>junit-platform-engine</artifactId></exclusion></exclusions>";
    project.edit("pom.xml", "<scope>test</scope>", &format!("<scope>test</scope>{exclusion}"));
    assert_eq!(project.run().exits(0).summary()["passed"], 4);
}
