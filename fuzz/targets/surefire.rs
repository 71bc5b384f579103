//! Any JSON as one Surefire execution, captured in a module that is otherwise in order.
#![no_main]

use std::sync::LazyLock;

use foretest_build::{BuildOptions, count_maven_suites};
use foretest_java::{Jdk};
use serde_json::{Value, json};

/// Settings that name a file to read, which would lead out of the empty project.
const FILE_SETTINGS: [&str; 5] =
    ["systemPropertiesFile", "includesFile", "excludesFile", "\"jvm\"", "toolchain_java"];

static PROJECT: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static JDK: LazyLock<Jdk> = LazyLock::new(|| Jdk::find().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut suite @ Value::Object(_)) = serde_json::from_str(text) else { return };
    let spelt = suite.to_string();
    if FILE_SETTINGS.iter().any(|name| spelt.contains(name)) {
        return;
    }
    let dir = PROJECT.path();
    suite["dir"] = json!(dir);
    let module = json!({
        "dir": dir, "build_dir": dir.join("target"), "main_output": dir.join("main"), "test_output": dir.join("test"),
        "usual_outputs": [], "poms": [], "probed": [], "reads_upstream": false, "upstream": [],
    });
    let records = [
        json!({ "session": { "java_home": JDK.home, "repository": dir.join("repository"), "settings": [] } }),
        json!({ "module": module }),
        json!({ "suite": suite }),
        json!({ "done": { "dir": dir } }),
    ];
    let options = BuildOptions { root: dir.into(), work_dir: dir.join("work"), ..BuildOptions::default() };
    let answer = records.map(|record| record.to_string()).join("\n");
    assert!(count_maven_suites(&answer, &options).unwrap_or(0) <= 1);
});
