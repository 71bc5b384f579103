//! Maven's extra compiler executions, and what the user is told when a step does force Maven.

use crate::support::{Project, has_tool};

const SIZES: &str = "src/main/java/com/acme/Sizes.java";
const MODERN: &str = "src/main/java11/com/acme/Modern.java";

#[test]
fn extra_executions_are_compiled_without_maven() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-executions");
    assert_eq!(project.run().exits(0).ran().len(), 3);
    let run = || {
        let outcome = project.foretest(&["run", "--no-confirm"]);
        assert!(!outcome.mentions("Maven"), "{}", outcome.stdout);
        outcome
    };
    project.edit(SIZES, "return 3", "return 4");
    assert_eq!(run().exits(1).ran(), ["MoreTest#large"]);
    project.edit("src/test/more/com/acme/MoreTest.java", "\"###\"", "\"####\"");
    assert_eq!(run().exits(0).ran(), ["MoreTest#large"]);

    project.edit(MODERN, "Integer.parseInt(\"3\")", "Sizes.small()");
    run().exits(0);
    project.edit(SIZES, "int small()", "long small()");
    run().exits(3).says("Modern.java");
    project.edit(SIZES, "long small()", "int small()");
    project.remove(MODERN);
    assert_eq!(run().exits(1).failed(), ["SizesTest#hasTheOverlay"]);
}

#[cfg(unix)]
#[test]
fn a_step_that_forces_maven_is_named_and_goes_to_mvnd() {
    use std::os::unix::fs::PermissionsExt;

    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-executions");
    project.edit("pom.xml", "<id>overlay</id>", "<id>generate</id>");
    project.edit(
        "pom.xml",
        "<multiReleaseOutput>true</multiReleaseOutput>",
        "<proc>only</proc><skipMain>true</skipMain>",
    );
    project.write(".mvn/mvnd.properties", "");
    let first = project.foretest(&["run", "--test", "MoreTest"]).exits(0);
    for words in ["the execution generate of maven-compiler-plugin", "took", "build_args"] {
        assert!(first.mentions(words), "{}", first.stdout);
    }

    // No registry has mvnd, so a script that notes its call and starts Maven stands in for it.

    project.write("../bin/mvnd", "#!/bin/sh\nshift\ntouch \"$0.called\"\nexec mvn \"$@\"\n");
    let bin = project.root.with_file_name("bin");
    fs_err::set_permissions(bin.join("mvnd"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    project.edit(SIZES, "return 3", "return 4");
    let arguments = ["run", "--test", "MoreTest", "--no-confirm", "--format", "json"];
    let outcome = crate::support::Outcome::of(project.command().env("PATH", path).args(arguments)).exits(1);
    assert_eq!(outcome.failed(), ["MoreTest#large"]);
    assert!(bin.join("mvnd.called").exists());
}
