//! The recipes in `examples/ci/`, with shallow clones as the machines.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::support::{Outcome, Project, has_tool};

const SHARDS: usize = 2;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A recipe's shell lines that call foretest: three for a shard, then three for the merge.
fn steps(recipe: &str) -> Vec<String> {
    let text = fs_err::read_to_string(in_repository("examples/ci").join(recipe)).unwrap();
    let calls = text.lines().filter(|line| line.contains("foretest run") || line.contains("foretest store"));
    let bare = |line: &str| {
        let line = line.trim().trim_start_matches("- ").trim_start_matches("run: ").trim_start_matches("sh ");
        line.trim_matches('\'').to_owned()
    };
    calls.map(bare).collect()
}

#[test]
fn the_three_recipes_have_the_same_steps() {
    assert_eq!(steps("github-actions.yml").len(), 6);
    assert_eq!(steps("gitlab-ci.yml"), steps("github-actions.yml"));
    assert_eq!(steps("Jenkinsfile"), steps("github-actions.yml"));
}

#[test]
fn the_workflows_pass_actionlint() {
    if has_tool("actionlint") {
        let workflows =
            ["examples/ci/github-actions.yml", ".github/workflows/release.yml", ".github/workflows/test.yml"]
                .map(in_repository);
        Outcome::of(std::process::Command::new("actionlint").args(workflows)).exits(0);
    }
}

/// A fresh machine, with these files under `records/`.
fn machine(origin: &Project, records: &[PathBuf]) -> Project {
    let clone = Project::empty();
    clone.git(&["clone", "-q", "--depth", "1", &format!("file://{}", origin.root.display()), "."]);
    for file in records {
        clone.write(&format!("records/{}", file.file_name().unwrap().display()), fs_err::read(file).unwrap());
    }
    clone
}

fn step(machine: &Project, line: &str, shard: usize) -> Outcome {
    let mut shell = machine.program("sh");
    shell.env("SHARD", shard.to_string()).env("SHARDS", SHARDS.to_string()).env("GITHUB_ACTIONS", "true");
    shell
        .env("GITHUB_WORKSPACE", &machine.root)
        .env("GITHUB_STEP_SUMMARY", machine.root.with_file_name("summary.md"));
    Outcome::of(shell.args(["-ec", line]))
}

/// The cases in a shard's JUnit XML that were run.
fn reported(machine: &Project, shard: usize) -> Vec<String> {
    let xml = machine.read(&format!("reports/shard-{shard}.xml"));
    let cases = xml.split("<testcase ").skip(1).filter(|case| !case.contains("<skipped"));
    cases.map(|case| case[..case.find(" time=").unwrap()].to_owned()).collect()
}

/// Runs the shards and the merge. This gives the merging machine, each shard's run and then the merge's,
/// and the shards' cases.
fn pipeline(origin: &Project, records: &[PathBuf]) -> (Project, Vec<Outcome>, Vec<String>) {
    let steps = steps("github-actions.yml");
    let (mut runs, mut cases, mut exports, mut machines) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for shard in 1..=SHARDS {
        let machine = machine(origin, records);
        step(&machine, &steps[0], shard).exits(0);
        runs.push(step(&machine, &steps[1], shard));
        step(&machine, &steps[2], shard).exits(0);
        assert_ne!(machine.read("../summary.md"), "");
        cases.extend(reported(&machine, shard));
        exports.push(machine.root.join(format!("records/shard-{shard}.foretest")));
        machines.push(machine);
    }
    let merger = machine(origin, &exports);
    step(&merger, &steps[3], 0).exits(0);
    runs.push(step(&merger, &steps[4], 0));
    step(&merger, &steps[5], 0).exits(0);
    (merger, runs, cases)
}

#[test]
fn shards_share_the_work_and_the_next_build_runs_only_what_its_change_puts_at_risk() {
    let origin = Project::fixture("triggers").committed();
    let (merger, runs, cases) = pipeline(&origin, &[]);
    runs.into_iter().for_each(|run| _ = run.exits(0));
    assert_eq!((cases.len(), cases.iter().collect::<BTreeSet<_>>().len()), (3, 3), "{cases:?}");

    origin.edit("src/main/java/shop/Price.java", "cents * 2", "cents * 3");
    origin.commit("Break it");
    let (_, mut runs, cases) = pipeline(&origin, &[merger.root.join("records/all.foretest")]);
    assert!(cases.len() == 1 && cases[0].contains("doubles"), "{cases:?}");
    runs.pop().unwrap().exits(1);
    runs.sort_by_key(|run| run.code);
    runs.pop().unwrap().exits(1).says("::error file=src/test/java/shop/PriceTest.java");
    runs.pop().unwrap().exits(0);
}

#[test]
fn the_merge_finds_a_new_test_that_pollutes_one_in_another_shard() {
    let origin = Project::fixture("writers-first");
    origin.remove("src/test/java/com/acme/BOtherTest.java");
    origin.remove("src/test/java/com/acme/DNeedsTest.java");
    origin.edit("src/main/java/com/acme/Rates.java", "return 10;", "return 11;");
    let (_, mut runs, _) = pipeline(&origin.committed(), &[]);
    runs.pop().unwrap().exits(1).says("CReaderTest#reads");
    runs.into_iter().for_each(|shard| _ = shard.exits(0).says("import the records of all shards"));
}
