//! Suites that run inside the build tool are recorded there, so an edit only runs the classes that it reaches.

use crate::support::{Project, has_tool};

fn with_two_classes(project: &Project, test: &str) {
    for (name, size) in [("Small", 1), ("Large", 3)] {
        project.write(
            &format!("src/main/java/{name}.java"),
            format!("class {name} {{ static int size() {{ return {size}; }} }}"),
        );
        project.write(
            &format!("src/test/java/{name}Test.java"),
            test.replace("NAME", name).replace("SIZE", &size.to_string()),
        );
    }
}

fn an_edit_runs_one_class(project: &Project, build_args: &[&str]) {
    let run = || project.foretest(&[&["run", "--no-confirm", "--"], build_args].concat());
    let first = run().exits(0);
    assert!(first.ran().len() == 2 && first.mentions("inside the build tool"), "{}", first.stdout);
    project.edit("src/main/java/Large.java", "3", "4");
    assert_eq!(run().exits(1).ran(), ["LargeTest#testSize"]);
}

#[test]
fn junit_3_in_maven_s_own_jvm() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::empty();
    project.write("pom.xml", Project::fixture("one-big-suite").read("pom.xml").replace("4.13.2", "3.8.2"));
    with_two_classes(
        &project,
        "public class NAMETest extends junit.framework.TestCase { public void testSize() { assertEquals(SIZE, NAME.size()); } }",
    );
    an_edit_runs_one_class(&project, &["-DforkCount=0"]);
}

#[test]
fn junit_4_in_gradle() {
    if !has_tool("gradle") {
        return;
    }
    let project = Project::empty();
    project.write("settings.gradle", "");
    project.write("build.gradle", "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n");
    project.write("pipeline.toml", "launch = \"build-tool\"");
    with_two_classes(
        &project,
        "public class NAMETest { @org.junit.Test public void testSize() { org.junit.Assert.assertEquals(SIZE, NAME.size()); } }",
    );
    an_edit_runs_one_class(&project, &[]);
}
