//! `run` and the hooks are clients of a running `foretest watch`.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::processes::wait_until_none_in;
use crate::support::terminal::OnTerminal;
use crate::support::{Outcome, Project, eventually};

const PRICE: &str = "src/main/java/shop/Price.java";
const BORROWING: &str = "Borrowing the JVMs";

fn foretest(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command();
    command.env("GATE", project.root.with_file_name("gate")).envs([("TERM", "xterm"), ("NO_COLOR", "1")]);
    command.args(args).args((args != ["watch"]).then_some("--format=json"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// It is paused, so that every edit is left to a client.
fn idle_watcher(project: &Project) -> OnTerminal {
    let watcher = OnTerminal::start(foretest(project, &["watch"]));
    watcher.shows(&["PASSED"]);
    watcher.press("p");
    watcher.shows(&["[paused"]);
    watcher
}

#[test]
fn a_watcher_lends_its_jvms() {
    let project = Project::fixture("triggers").committed();
    let mut watcher = idle_watcher(&project);
    run_gets_its_own_results(&project);
    another_environment_borrows_only_the_compiler(&project);
    a_hook_compiles_its_own_checkout(&project);

    let run = gated_run(&project);
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    Outcome::of_child(run).exits(130).says(BORROWING);

    watcher.process.signal(Signal::STOP);
    project.remove("../gate");
    assert!(!Outcome::of(&mut foretest(&project, &["run"])).exits(0).stdout.contains(BORROWING));
    watcher.process.signal(Signal::CONT);

    let run = gated_run(&project);
    watcher.press("q");
    assert_eq!(watcher.process.exit_code(), Some(0));
    project.remove("../gate");
    let alone = Outcome::of_child(run).exits(0).says(BORROWING);
    assert_eq!((alone.events("summary").len(), alone.summary()["passed"].as_u64()), (1, Some(3)));
    wait_until_none_in(&project);
}

fn run_gets_its_own_results(project: &Project) {
    project.edit(PRICE, "cents * 2", "cents * 3");
    let mut from_make = foretest(project, &["run", "--junit", "../results.xml"]);
    let red = Outcome::of(from_make.env("MAKELEVEL", "1")).exits(1).says(BORROWING);
    assert_eq!((red.ran(), red.failed()), (red.failed(), vec!["PriceTest#doubles".to_owned()]));
    assert!(project.read("../results.xml").contains("<failure"));

    project.edit(PRICE, "cents * 3", "cents *");
    Outcome::of(&mut foretest(project, &["run"])).exits(3).says(BORROWING).says("Price.java:7");
    project.edit(PRICE, "cents *", "2 * cents");
    let filtered =
        Outcome::of(&mut foretest(project, &["run", "--all", "--test", "*halves"])).says(BORROWING);
    assert_eq!(filtered.ran(), ["PriceTest#halves"]);
}

fn another_environment_borrows_only_the_compiler(project: &Project) {
    project.edit(PRICE, "2 * cents", "4 * cents");
    let mut other = foretest(project, &["run"]);
    let red = Outcome::of(other.env("FORETEST_LOG", "foretest_build=debug")).exits(1);
    assert!(!red.stdout.contains(BORROWING));
    assert_eq!(red.says("borrowed a watcher's compiler").failed(), ["PriceTest#doubles"]);
}

fn a_hook_compiles_its_own_checkout(project: &Project) {
    project.git(&["add", "-A"]);
    project.edit(PRICE, "4 * cents", "2 * cents");
    let hook = || Outcome::of(&mut foretest(project, &["hook", "run", "--stage", "pre-commit", "-v"]));
    assert_eq!(hook().exits(1).says("borrowed a watcher's compiler").failed(), ["PriceTest#doubles"]);
    project.git(&["add", "-A"]);
    hook().exits(0).says("borrowed a watcher's compiler");
}

/// A client's run whose test has begun, and waits for the gate to go.
fn gated_run(project: &Project) -> std::process::Child {
    project.write("../gate", "");
    let run = foretest(project, &["run", "--all"]).spawn().unwrap();
    eventually("the gated test began", || project.root.with_file_name("gate.reached").exists());
    project.remove("../gate.reached");
    run
}

#[test]
fn a_compile_with_a_processor_on_its_class_path_is_not_lent() {
    let project = Project::fixture("triggers").committed();
    let lombok =
        "<groupId>org.projectlombok</groupId><artifactId>lombok</artifactId><version>1.18.42</version>";
    project.edit("pom.xml", "<dependencies>", &format!("<dependencies><dependency>{lombok}</dependency>"));
    let _watcher = idle_watcher(&project);
    project.edit(PRICE, "cents * 2", "cents * 3");
    let run = Outcome::of(&mut foretest(&project, &["run", "-v"])).exits(1);
    assert_eq!(run.says("declined to compile with processors").failed(), ["PriceTest#doubles"]);
}
