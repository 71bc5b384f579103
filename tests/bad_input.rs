//! Each mistake gets a short message, its exit code, and an unharmed store.

use crate::run::{CART, NONE, recorded_cart};
use crate::support::{Outcome, Project};

#[test]
fn mistakes_in_a_recorded_project_leave_its_records_whole() {
    let project = recorded_cart();
    project.edit(CART, "total / 10", "totl / 10");
    let broken = project.run().exits(3).says("Cart.java:11").says("cannot find symbol");
    assert_eq!(broken.events("error")[0]["kind"], "build");
    assert_eq!(broken.summary()["verdict"], "error");
    project.git(&["checkout", "-q", "."]);

    project.foretest(&["run", "--test", "CartTst"]).exits(4).says("did you mean `CartTest`?");
    project.foretest(&["run", "--module", "web"]).exits(2).says("no module with tests is named `web`");
    project.write("pipeline.toml", "\nstratgy = \"bn\"\n");
    assert_eq!(project.run().exits(2).says("line 2").says("`strategy`").summary()["exit_code"], 2);
    project.remove("pipeline.toml");

    project.edit("pom.xml", "<artifactId>junit-jupiter<", "<artifactId>no-such-artifact<");
    project.foretest(&["run", "--", "--offline"]).exits(3).says("no-such-artifact");
    project.git(&["checkout", "-q", "."]);
    assert_eq!(project.run().exits(0).ran(), NONE);

    fs_err::remove_dir_all(project.root.join("src/test")).unwrap();
    project.run().exits(4).says("no tests were found");
}

#[test]
fn flags_out_of_range_are_usage_errors() {
    let project = Project::fixture("cart");
    for flag in [
        ["--threshold", "1.5"],
        ["--budget", "soon"],
        ["--jobs", "0"],
        ["--shard", "0/2"],
        ["--strategy", "x"],
    ] {
        let refused = project.foretest(&[&["run"], &flag[..]].concat()).exits(2).says(flag[0]);
        assert_eq!(refused.summary()["verdict"], "error");
    }
    project.foretest(&["-C", "nowhere", "rank"]).exits(2).says("is not a folder");
}

#[test]
fn a_missing_build_file_jdk_or_maven_is_named() {
    Project::empty().run().exits(2).says("pom.xml");

    let project = Project::fixture("cart");
    let with_only = |java_home: &std::path::Path| {
        Outcome::of(project.command().arg("run").env("PATH", &project.root).env("JAVA_HOME", java_home))
    };
    with_only("".as_ref()).exits(70).says("no JDK");
    project.write("jre/bin/java", "");
    project.write("jre/release", "JAVA_VERSION=\"17\"");
    with_only(&project.root.join("jre")).exits(70).says("only a JRE");
    with_only(&foretest_java::Jdk::find().unwrap().home).exits(70).says("Maven");
}

#[test]
fn the_causes_of_an_error_are_shown_only_on_request() {
    let project = Project::fixture("cart").committed();
    let refused = |flags: &[&str]| {
        let args = [&["eval", "--commits", "nowhere..HEAD"], flags].concat();
        project.foretest_human(&args).exits(2).says("nowhere is not a commit")
    };
    assert!(!refused(&[]).stderr.contains("caused by"));
    refused(&["-v"]).says("caused by: git failed: fatal:");
}
