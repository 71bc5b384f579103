//! Runs that are stopped, killed, overtaken by an edit, or started at the same time.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use rustix::io::ioctl_fionread;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::processes::{wait_until_none_in, working_in};
use crate::support::{Outcome, Project, eventually};

const CART: &str = "src/main/java/com/acme/Cart.java";

fn piped_run(project: &Project) -> Command {
    let mut command = project.command();
    command.args(["run", "--format", "json"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Starts a run, and returns once it is inside `GateTest`.
fn until_gate(project: &Project, mut command: Command) -> Child {
    project.write("../gate", "");
    let mut run = command.spawn().unwrap();
    eventually("the run came to the gate", || {
        assert_eq!(run.try_wait().unwrap(), None, "the run ended before the gate");
        project.root.join("../arrived").exists()
    });
    project.remove("../arrived");
    run
}

fn pending(project: &Project) -> Vec<String> {
    let ranks = project.foretest(&["rank"]).exits(0).events("rank");
    let pending = ranks.iter().filter(|line| line["pending"] == true);
    let mut ids: Vec<_> = pending.map(|line| line["id"].as_str().unwrap().replace("com.acme.", "")).collect();
    ids.sort();
    ids
}

#[test]
fn a_signal_ends_the_whole_tree_and_keeps_what_had_finished() {
    let project = Project::fixture("interrupted");
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let run = until_gate(&project, piped_run(&project));
        kill_process(Pid::from_child(&run), signal).unwrap();
        let stopped = Outcome::of_child(run);
        if signal != Signal::KILL {
            assert_eq!(stopped.exits(130).summary()["verdict"], "cancelled");
        }
        wait_until_none_in(&project);
        assert_eq!(pending(&project), ["GateTest#waits"], "after {signal:?}");
    }
    if cfg!(target_os = "linux") {
        a_second_signal_does_not_wait(&project);
    }
}

/// The first signal's summary is stuck behind a reader that has stopped reading.
fn a_second_signal_does_not_wait(project: &Project) {
    let (unread, mut writer) = std::io::pipe().unwrap();
    let mut command = piped_run(project);
    command.stdout(writer.try_clone().unwrap());
    let mut run = until_gate(project, command);
    let said = ioctl_fionread(&unread).unwrap();
    std::thread::spawn(move || writer.write_all(&vec![0; 1 << 24]));
    eventually("the pipe was filled", || ioctl_fionread(&unread).unwrap() > said);

    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    let own_id = run.id().to_string();
    eventually("the first signal ended the test JVM", || {
        working_in(project).all(|process| process.file_name() == *own_id)
    });
    assert_eq!(run.try_wait().unwrap(), None, "the summary was not stuck");
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    let written = std::io::read_to_string(unread).unwrap();
    assert!(!written.contains(r#""event":"summary""#), "the second signal waited for the summary");
    wait_until_none_in(project);
}

#[test]
fn a_second_run_waits_and_an_edit_during_a_run_gets_no_credit() {
    let project = Project::fixture("interrupted").committed();
    let first = until_gate(&project, piped_run(&project));

    // Another worktree shares the records, and need not wait.
    let worktree = project.root.join("../elsewhere/tree");
    project.git(&["worktree", "add", "-q", worktree.to_str().unwrap()]);
    let beside = project.foretest(&["-C", worktree.to_str().unwrap(), "run"]).exits(0);
    assert_eq!(beside.ran(), ["GateTest#waits"]);

    project.edit(CART, "count * 2", "count * 3");
    let mut second = piped_run(&project).spawn().unwrap();
    let mut lines = BufReader::new(second.stdout.take().unwrap());
    let mut notice = String::new();
    lines.read_line(&mut notice).unwrap();
    assert!(notice.contains("Waiting for another foretest run"), "{notice}");

    project.remove("../gate");
    Outcome::of_child(first).exits(0);
    let rest = std::io::read_to_string(lines).unwrap();
    let second = Outcome { stdout: rest, ..Outcome::of_child(second) }.exits(1);
    assert_eq!(second.failed(), ["CartTest#doubles", "GateTest#waits"]);
    wait_until_none_in(&project);
}
