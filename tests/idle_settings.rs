//! A setting that does nothing says so.

use crate::support::Project;

const SETTINGS: &str = r#"
integration_tests = ["servce", "."]
always = ["*SmokeTset"]
[[inputs]]
tests = ["CartTest", "*ScriptTest"]
files = ["pom.xml", "scirpts/**"]
"#;

#[test]
fn each_entry_that_matches_nothing_is_named_also_when_the_suite_is_not_read() {
    let project = Project::fixture("cart");
    project.write("pipeline.toml", SETTINGS);
    project.edit(
        "src/test/java/shop/LabelTest.java",
        "class LabelTest",
        "@org.junit.jupiter.api.Tag(\"db\") class LabelTest",
    );
    let expected = [
        "`*SmokeTset` in `always` matches no test.",
        "`*ScriptTest` in `inputs.tests` matches no test.",
        "--exclude-tag `dbs` matches no test. Did you mean `db`?",
        "`scirpts/**` in `inputs.files` matches no file.",
        "`servce` in `integration_tests` matches no module.",
        "`.` in `integration_tests` matches no test",
    ];
    let assert_named = |flags: &[&str]| {
        let notices =
            project.foretest(&[&["run", "--exclude-tag", "dbs"], flags].concat()).exits(0).events("notice");
        assert_eq!(notices.len(), expected.len(), "{notices:?}");
        for (notice, start) in notices.iter().zip(expected) {
            assert!(notice["message"].as_str().unwrap().starts_with(start), "{notice}");
        }
    };
    assert_named(&[]);
    assert_named(&["--exclude-tag", "db"]);

    project.foretest(&["run", "--timeout", "0s"]).exits(2).says("would fail every test");
    project.write("pipeline.local.toml", "timeout = '0s'");
    project.run().exits(2).says("would fail every test");
}
