//! `foretest hook run`: what happens while git waits.

use std::cell::RefCell;
use std::io::{IsTerminal, Read};
use std::process::Command;

use foretest_core::event::TestResult;
use foretest_core::{Event, Result, exit_code};
use foretest_report::{TerminalOptions, print};
use foretest_trigger::{Commit, Content, Location, Queue, Stage, State, find_commit, pushed_commits};

use super::{Flags, StageArgs, environment, outcome, test_copy};
use crate::context::Context;

pub(super) fn run(args: &StageArgs, context: &Context) -> Result<u8> {
    let root = foretest_build::find_root(&context.directory);
    let location = Location::of(root.as_ref().unwrap_or(&context.directory))?;
    // `git commit -a` and `git commit FILE` stage into an index of their own.
    let index = std::env::var_os("GIT_INDEX_FILE").map(|index| location.dirs.work_tree.join(index));
    // SAFETY: no other thread has been started yet.
    unsafe { environment::restore(&location.dirs) };
    match args.stage {
        // This branch has no such project.
        Stage::PostCommit if root.is_err() => Ok(exit_code::OK),
        Stage::PostCommit => start_in_background(&location, &args.flags),
        Stage::PreCommit => {
            say("testing what is staged");
            let code = block_on_red(&location, Content::Staged(index.as_deref()), &args.flags, context);
            Ok(explain_refusal(code, "commit"))
        }
        Stage::PrePush => {
            for commit in being_pushed(&location)? {
                say(&format!("testing {commit}"));
                let code = block_on_red(&location, Content::Commit(&commit.id), &args.flags, context);
                if code != exit_code::OK {
                    return Ok(explain_refusal(code, "push"));
                }
            }
            Ok(exit_code::OK)
        }
    }
}

fn start_in_background(location: &Location, flags: &Flags) -> Result<u8> {
    let (queue, binary) = (Queue::of(location), std::env::current_exe()?);
    if let Some(news) = queue.take_news() {
        let more = if news.is_red() { "; `foretest run` shows more" } else { "" };
        say(&format!("{} {}{more}", news.commit, outcome::verdict_and_cause(&news)));
    }
    let run = queue.submit(|id| {
        let mut command = Command::new(binary);
        command.current_dir(location.project_root()).args(["hook", "work", "--id", id]).args(flags.words());
        command
    })?;
    if queue.state(&run) != State::Waiting {
        say(&format!("testing {} in the background", run.commit.short_id()));
    }
    Ok(exit_code::OK)
}

fn being_pushed(location: &Location) -> Result<Vec<Commit>> {
    // The pre-commit framework reads git's lines itself, and passes on one tip.
    let tip =
        ["PRE_COMMIT_TO_REF", "PRE_COMMIT_LOCAL_BRANCH"].iter().find_map(|name| std::env::var(name).ok());
    if tip.is_some() || std::io::stdin().is_terminal() {
        return Ok(vec![find_commit(&location.dirs, tip.as_deref().unwrap_or("HEAD"))?]);
    }
    let mut lines = Vec::new();
    std::io::stdin().read_to_end(&mut lines)?;
    Ok(pushed_commits(&location.dirs, &String::from_utf8_lossy(&lines)))
}

fn block_on_red(location: &Location, content: Content<'_>, flags: &Flags, context: &Context) -> u8 {
    let reporter = RefCell::new(context.reporter(TerminalOptions::detect()));
    let mut emit = |event: Event| drop(reporter.borrow_mut().event(&event));
    let mut on_early = |result: &TestResult| drop(reporter.borrow_mut().early(result));
    if Queue::of(location).latest().is_some_and(|run| Queue::of(location).state(&run) == State::Running) {
        emit(Event::step(
            "Waiting for the last commit's run, whose results count here (`foretest stop` ends it)",
        ));
    }
    match test_copy::test(location, content, flags, &context.cancel, &mut emit, &mut on_early).exit_code {
        exit_code::NO_TESTS => exit_code::OK,
        code => code,
    }
}

fn explain_refusal(code: u8, action: &str) -> u8 {
    if code != exit_code::OK {
        say(&format!("the {action} is refused; `git {action} --no-verify` goes ahead anyway"));
    }
    code
}

fn say(text: &str) {
    let _ = print(&mut std::io::stderr(), &format!("foretest: {}\n", foretest_report::one_line(text)));
}
