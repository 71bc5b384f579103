//! `foretest watch`. Each round names its cause, so a round that nobody asked for fails the next step.
#![cfg(target_os = "linux")]

use std::process::Command;

use rustix::process::{Pid, Signal};

use crate::support::processes::working_in;
use crate::support::terminal::OnTerminal;
use crate::support::watching::Piped;
use crate::support::{Outcome, Project, eventually, has_tool};

const PRICE: &str = "src/main/java/shop/Price.java";

fn watch(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command();
    command.env("GATE", project.root.with_file_name("gate")).args(["watch", "--no-confirm"]).args(args);
    command
}

/// As most editors do: to another name first.
fn save(project: &Project, path: &str, content: &str) {
    project.write("../draft", content);
    fs_err::rename(project.root.with_file_name("draft"), project.root.join(path)).unwrap();
}

fn edit(project: &Project, old: &str, new: &str) {
    assert!(project.read(PRICE).contains(old));
    save(project, PRICE, &project.read(PRICE).replace(old, new));
}

#[track_caller]
fn round_for(watcher: &Piped, cause: &str) -> Outcome {
    let round = watcher.next_round();
    assert_eq!(round.events("round")[0]["cause"], cause, "{}", round.stdout);
    round
}

/// One project for all the steps, since each new one costs a start of Maven.
#[test]
fn a_day_of_saves() {
    let project = Project::fixture("triggers").committed();
    let mut watcher = Piped::start(&mut watch(&project, &["--format", "json"]));
    let first = round_for(&watcher, "start").exits(0);
    assert_eq!((first.ran().len(), first.summary()["round"].as_u64()), (3, Some(1)));
    it_reacts_to_what_matters(&project, &watcher);
    a_save_cancels_the_round(&project, &watcher);
    a_save_during_the_compile_is_not_lost(&project, &watcher);
    a_burst_that_overflows_the_queue_is_one_round(&project, &watcher);

    eventually("a compiler and a spare JVM were waiting", || working_in(&project).count() >= 3);
    watcher.process.signal(Signal::KILL);
    watcher.process.exit_code();
    eventually("the JVMs had ended", || working_in(&project).count() == 0);

    polling_works_too(&project);
    keys_work_on_a_terminal(&project);
}

#[test]
fn a_jvm_that_waited_through_other_rounds_runs_today_s_code() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-reactor").committed();
    project.write("pipeline.toml", "warm_memory_mb = 0");
    let watcher = Piped::start(&mut watch(&project, &["--format", "json"]));
    round_for(&watcher, "start").exits(0);
    let runners = || {
        let command = |process: std::fs::DirEntry| fs_err::read(process.path().join("cmdline")).ok();
        let commands = working_in(&project).filter_map(command);
        commands.filter(|command| String::from_utf8_lossy(command).contains("runner.Main")).count()
    };
    eventually("each module had a spare JVM", || runners() == 3);

    let (stock, tax) = ("island/src/main/java/shop/Stock.java", "core/src/main/java/shop/Tax.java");
    save(&project, stock, &project.read(stock).replace('3', "4"));
    let round = round_for(&watcher, "Stock.java");
    assert_eq!(round.failed(), ["StockTest#counts"]);
    assert_eq!(round.events("step")[0]["module"], "island");
    save(&project, tax, &project.read(tax).replace("any", "some"));
    assert_eq!(round_for(&watcher, "Tax.java").failed(), ["CartTest#labels", "StockTest#counts"]);
}

fn it_reacts_to_what_matters(project: &Project, watcher: &Piped) {
    project.write("target/classes/Stray.class", "");
    project.write("notes.md", "");
    edit(project, "cents * 2", "cents * 3");
    let red = round_for(watcher, "Price.java").exits(1);
    assert_eq!((red.ran(), red.summary()["round"].as_u64()), (vec!["PriceTest#doubles".to_owned()], Some(2)));
    edit(project, "cents * 3", "cents *");
    round_for(watcher, "Price.java").exits(3).says("Price.java:7");
    edit(project, "cents *", "2 * cents");
    round_for(watcher, "Price.java").exits(0);

    save(project, "data/rate.txt", "21\n");
    assert_eq!(round_for(watcher, "rate.txt").exits(1).ran(), ["PriceTest#readsAndWrites"]);
    save(project, "data/rate.txt", "20\n\n");
    round_for(watcher, "rate.txt").exits(0);

    save(project, "pipeline.toml", "no_such_key = 1");
    round_for(watcher, "pipeline.toml").exits(2).says("no_such_key");
    save(project, "pipeline.toml", "strategy = 'history'\nwarm_memory_mb = 0");
    assert_eq!(round_for(watcher, "pipeline.toml").exits(0).events("plan")[0]["strategy"], "history");

    project.commit("Tested");
    assert_eq!(round_for(watcher, "a commit or a switch of branch").exits(0).ran(), [""; 0]);
}

fn a_save_cancels_the_round(project: &Project, watcher: &Piped) {
    project.write("../gate", "");
    edit(project, "cents / 2", "cents >> 1");
    eventually("the gated test began", || project.root.with_file_name("gate.reached").exists());
    edit(project, "cents >> 1", "cents / 1");
    round_for(watcher, "Price.java").exits(130);
    project.remove("../gate");
    assert_eq!(round_for(watcher, "Price.java").exits(1).failed(), ["PriceTest#halves"]);
}

fn a_save_during_the_compile_is_not_lost(project: &Project, watcher: &Piped) {
    let is_compiler = |process: &std::fs::DirEntry| {
        std::fs::read_to_string(process.path().join("cmdline"))
            .is_ok_and(|line| line.contains("compiler.Service"))
    };
    let compiler = working_in(project).find(is_compiler).unwrap().file_name();
    let compiler = Pid::from_raw(compiler.to_str().unwrap().parse().unwrap()).unwrap();
    rustix::process::kill_process(compiler, Signal::STOP).unwrap();
    edit(project, "2 * cents", "cents + cents");
    watcher.skip_past("Compiling");
    edit(project, "cents + cents", "7 * cents");
    watcher.next_round().exits(130);
    assert_eq!(round_for(watcher, "Price.java").exits(1).failed(), ["PriceTest#doubles", "PriceTest#halves"]);
    edit(project, "7 * cents", "2 * cents");
    assert_eq!(round_for(watcher, "Price.java").exits(1).failed(), ["PriceTest#halves"]);
}

fn a_burst_that_overflows_the_queue_is_one_round(project: &Project, watcher: &Piped) {
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap_or_default();
    let events = limit.trim().parse().unwrap_or(0).clamp(1000, 100_000);
    watcher.process.signal(Signal::STOP);
    (0..=events).for_each(|event| project.write(&format!("src/main/java/shop/{}.txt", event % 1000), "x"));
    edit(project, "cents / 1", "cents >>> 1");
    watcher.process.signal(Signal::CONT);
    assert_eq!(round_for(watcher, "0.txt and 1000 more").exits(0).ran(), ["PriceTest#halves"]);
}

fn polling_works_too(project: &Project) {
    let mut watcher = Piped::start(&mut watch(project, &["--format", "json", "--poll", "50ms"]));
    round_for(&watcher, "start").exits(0);
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", watcher.process.id())).unwrap().flatten();
    let mut kinds = descriptors.filter_map(|descriptor| std::fs::read_link(descriptor.path()).ok());
    assert!(!kinds.any(|kind| kind.to_string_lossy().contains("inotify")));
    edit(project, "2 * cents", "5 * cents");
    assert_eq!(round_for(&watcher, "Price.java").exits(1).failed(), ["PriceTest#doubles"]);
    watcher.process.signal(Signal::TERM);
    assert_eq!(watcher.process.exit_code(), Some(130));
}

fn keys_work_on_a_terminal(project: &Project) {
    let mut terminal = OnTerminal::start(watch(project, &[]));
    terminal.shows(&["FAILED", "PriceTest#doubles", "expected: <4> but was: <10>", "q quit"]);
    terminal.press("a");
    terminal.shows(&["Round 2", "2 passed, 1 failed"]);
    terminal.press("f");
    terminal.shows(&["[failed only] Round 3", "0 passed, 1 failed"]);
    terminal.press("f");
    terminal.shows(&["Round 4", "FAILED"]);
    terminal.press("/halves\r");
    terminal.shows(&["[filter *halves*] Round 5", "INCOMPLETE"]);
    terminal.press("/\r");
    terminal.shows(&["Round 6", "FAILED"]);

    terminal.press("p");
    terminal.shows(&["[paused]"]);
    edit(project, "5 * cents", "2 * cents");
    terminal.shows(&["[paused, with changes waiting] Round 6"]);
    terminal.press("p");
    assert!(!terminal.shows(&["Round 7", "PASSED"]).contains("expected:"));
    terminal.press("r");
    terminal.shows(&["Round 8", "PASSED"]);

    edit(project, "2 * cents", "6 * cents");
    terminal.shows(&["Round 9", "FAILED"]);
    terminal.press("d");
    terminal.shows(&["Round 10: debugging", "waiting for a debugger on 127.0.0.1:", "jdb -attach"]);
    terminal.press("r");
    terminal.shows(&["Round 11", "FAILED"]);

    assert!(!terminal.is_cooked());
    terminal.press("q");
    assert_eq!(terminal.process.exit_code(), Some(0));
    assert!(terminal.is_cooked());
    eventually("the alternate screen was left", || terminal.output().contains("\x1b[?1049l"));
    eventually("the JVMs had ended", || working_in(project).count() == 0);
}

#[test]
fn one_endless_loop_ends_a_round_within_its_own_short_limit() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::fixture("maven-executions").committed();
    let watcher = Piped::start(project.command().args(["watch", "--format", "json"]));
    watcher.next_round().exits(0);
    let sizes = "src/main/java/com/acme/Sizes.java";
    let looping = project.read(sizes).replace("return ", "while (spin != 0.5) { spin++; } return ");
    save(&project, sizes, &looping.replace("class Sizes {", "class Sizes { static int spin;"));
    let round = watcher.next_round().exits(1).says("seems to loop for ever");
    assert_eq!((round.failed().len(), round.summary()["pending"].as_u64()), (1, Some(1)), "{}", round.stdout);
}
