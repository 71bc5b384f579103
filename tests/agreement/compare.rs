//! Running a build of drawn modules under foretest and under its own tool.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::draw::{BuildTool, Change, Draw, Setting};
use super::sample;
use crate::support::{Outcome, Project};

/// One module's result.
#[derive(Debug, Default, PartialEq)]
struct Verdict {
    /// Whether each test that ran has passed.
    tests: BTreeMap<String, bool>,
    has_failed: bool,
}

/// foretest runs after each edit, so that no edit can cover for another. The tool runs once, last.
pub(super) fn differences(tool: &BuildTool, draws: &[Draw]) -> Vec<String> {
    let project = Project::empty();
    let modules: Vec<String> = (0..draws.len()).map(|index| format!("m{index}")).collect();
    let write_build_file = |module: &str, settings: &[&Setting]| {
        let (name, text) = (tool.build_file)(module, settings);
        project.write(&format!("{module}/{name}"), text);
    };
    let (name, text) = (tool.root_file)(&modules);
    project.write(name, text);
    for (module, draw) in modules.iter().zip(draws) {
        sample::write_module(&project, module);
        write_build_file(module, &draw.settings);
    }
    let first = project.foretest(&["run", "--no-confirm"]);
    assert!(!first.events("test").is_empty(), "{}", first.stdout);

    let (mut differences, mut ours) = (Vec::new(), Vec::new());
    for (module, draw) in modules.iter().zip(draws) {
        match &draw.change {
            Change::Settings(others) => write_build_file(module, others),
            Change::File(edit) => match edit.content {
                Some(content) => project.write(&format!("{module}/{}", edit.file), content),
                None => project.remove(&format!("{module}/{}", edit.file)),
            },
        }
        let second = project.foretest(&["run", "--no-confirm", "--module", module]);
        if matches!(draw.change, Change::File(edit) if edit.is_ordinary) && second.stdout.contains("Asking ")
        {
            differences.push(format!(
                "{}: the tool was asked, {}",
                draw.describe(),
                second.events("step")[0]
            ));
        }
        ours.push(our_verdict(module, &first, &second, &project.foretest(&["rank", "--module", module])));
    }

    let log = Outcome::of(project.program(tool.program).args(tool.args)).stdout;
    for ((module, draw), ours) in modules.iter().zip(draws).zip(ours) {
        let tests = reported_tests(&project.root.join(module).join(tool.reports));
        let theirs = Verdict { tests, has_failed: (tool.has_failed)(&log, module) };
        if ours != theirs {
            differences.push(format!("{}: {}", draw.describe(), describe(&ours, &theirs)));
        }
    }
    differences
}

/// A test that the second run finds clean keeps its outcome from the first.
fn our_verdict(module: &str, first: &Outcome, second: &Outcome, ranked: &Outcome) -> Verdict {
    let lines = |outcome: &Outcome, event: &str| -> Vec<Value> {
        outcome.events(event).into_iter().filter(|line| line["module"] == module).collect()
    };
    let id = |line: &Value| line["id"].as_str().unwrap().to_owned();
    let known: BTreeSet<String> = lines(ranked, "rank").iter().map(id).collect();
    let mut statuses: BTreeMap<String, Value> = BTreeMap::new();
    for run in [first, second] {
        for line in lines(run, "rank").iter().filter(|line| line["selected"] == true) {
            statuses.remove(&id(line));
        }
        statuses.extend(lines(run, "test").iter().map(|line| (id(line), line["status"].clone())));
    }
    statuses.retain(|id, status| known.contains(id) && status != "skipped");
    let names_module =
        |error: &Value| error["message"].as_str().unwrap().contains(&format!("module {module} "));
    Verdict {
        tests: statuses.into_iter().map(|(id, status)| (id, status == "passed")).collect(),
        has_failed: !second.failed().is_empty() || second.events("error").iter().any(names_module),
    }
}

#[derive(Deserialize)]
struct Report {
    #[serde(default)]
    testcase: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    #[serde(rename = "@classname")]
    class: String,
    #[serde(rename = "@name")]
    name: String,
    #[serde(alias = "error")]
    failure: Option<serde::de::IgnoredAny>,
}

fn reported_tests(folder: &Path) -> BTreeMap<String, bool> {
    let mut tests = BTreeMap::new();
    for file in std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "xml") {
            let report: Report = quick_xml::de::from_str(&fs_err::read_to_string(file).unwrap()).unwrap();
            for case in report.testcase {
                tests.insert(
                    format!("{}#{}", case.class, case.name.trim_end_matches("()")),
                    case.failure.is_none(),
                );
            }
        }
    }
    tests
}

fn describe(ours: &Verdict, theirs: &Verdict) -> String {
    let ids: BTreeSet<&String> = ours.tests.keys().chain(theirs.tests.keys()).collect();
    let mut parts = vec![format!("failed: foretest {}, the tool {}", ours.has_failed, theirs.has_failed)];
    for id in ids.into_iter().filter(|id| ours.tests.get(*id) != theirs.tests.get(*id)) {
        parts.push(format!(
            "{id} passed: foretest {:?}, the tool {:?}",
            ours.tests.get(id),
            theirs.tests.get(id)
        ));
    }
    parts.join("\n    ")
}
