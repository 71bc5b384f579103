//! `foretest watch`: a terminal as the host of the working tree's session.
//!
//! The session and the keyboard each have a thread, and both report to one loop.

mod board;
mod keys;
mod screen;
mod view;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use clap::Args;
use crossterm::event::{Event as TerminalEvent, KeyEvent};
use foretest_core::{Cancel, Result, exit_code};
use foretest_orchestrator::config::{AtConfidence, Span};
use foretest_orchestrator::{RunRequest, Target};
use foretest_server::{Command, Notification, Session, Settings};

use crate::context::Context;
use crate::flags::{BuildFlags, RunningFlags, SelectionFlags};
use keys::{Action, Keyboard};
use view::View;

/// A signal can only set a flag, so the loop looks up this often.
const SIGNAL_POLL: Duration = Duration::from_millis(200);
const FRAME: Duration = Duration::from_millis(40);

/// Run the tests at risk on every save
#[derive(Debug, Args)]
#[command(after_help = "Example:\n  foretest watch --test 'Cart*'")]
pub(crate) struct WatchArgs {
    /// Show what tests print
    #[arg(long)]
    show_output: bool,
    #[command(flatten)]
    rounds: RoundFlags,
}

/// The flags of a command that hosts a session.
#[derive(Debug, Args)]
pub(crate) struct RoundFlags {
    /// Look for changes at an interval, for network mounts and containers that report none
    #[arg(long, value_name = "TIME", num_args = 0..=1, default_missing_value = "500ms")]
    poll: Option<Span>,
    #[command(flatten)]
    running: RunningFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    pub(crate) build: BuildFlags,
}

impl RoundFlags {
    pub(crate) fn settings(&self) -> Settings {
        let selection = self.selection.clone();
        Settings {
            request: RunRequest { options: self.running.options(&self.selection), ..RunRequest::default() },
            poll: self.poll.map(Duration::from),
            configure: Arc::new(move |workspace| selection.configure(workspace, AtConfidence::Announce)),
        }
    }
}

enum Message {
    Session(Notification),
    Key(KeyEvent),
    Resized,
    TerminalGone,
}

pub(crate) fn watch(args: &WatchArgs, context: &Context) -> Result<u8> {
    let workspace = context.workspace(&args.rounds.build.build_args)?;
    let mut settings = args.rounds.settings();
    settings.request.show_output = args.show_output;
    let (messages, inbox) = channel();
    let (root, sender) = (workspace.root.clone(), messages.clone());
    let session =
        Session::for_terminal(workspace, settings, move |told| drop(sender.send(Message::Session(told))))?;
    let mut view = View::open(context.format, root)?;
    if view.takes_keys() {
        std::thread::spawn(move || read_keys(&messages));
        return follow(&session, &mut view, &inbox, &context.cancel);
    }
    let code = follow(&session, &mut view, &inbox, &context.cancel)?;
    // A reader of the lines gets to see the summary of a round that was under way.
    drop(session);
    for message in inbox.try_iter() {
        if let Message::Session(notification) = message {
            view.show(notification)?;
        }
    }
    Ok(code)
}

/// Watches until the user quits or `interrupt` is requested, and gives the exit code.
fn follow(session: &Session, view: &mut View, inbox: &Receiver<Message>, interrupt: &Cancel) -> Result<u8> {
    let mut keyboard = Keyboard::default();
    let (mut is_stale, mut drawn) = (true, Instant::now());
    while !interrupt.is_requested() {
        if is_stale && drawn.elapsed() >= FRAME {
            view.draw(&keyboard.footer())?;
            (is_stale, drawn) = (false, Instant::now());
        }
        let wait = if is_stale { FRAME.saturating_sub(drawn.elapsed()) } else { SIGNAL_POLL };
        let Ok(message) = inbox.recv_timeout(wait) else { continue };
        is_stale = view.takes_keys();
        match message {
            Message::Session(Notification::Ended(Some(error))) => return Err(error),
            Message::Session(notification) => view.show(notification)?,
            Message::Key(key) => match keyboard.press(key) {
                Some(Action::Command(command)) => session.command(command),
                Some(Action::Debug) => match view.shown_failure() {
                    Some(test) => session.command(Command::Debug(vec![Target::Test(test)])),
                    None => view.notice("No failure is shown, so there is nothing to debug.")?,
                },
                Some(Action::Scroll(lines)) => view.scroll(lines),
                Some(Action::Quit) => return Ok(exit_code::OK),
                Some(Action::Interrupt) => break,
                None => {}
            },
            Message::Resized => {}
            Message::TerminalGone => break,
        }
    }
    Ok(exit_code::INTERRUPTED)
}

fn read_keys(messages: &Sender<Message>) {
    while let Ok(event) = crossterm::event::read() {
        let _ = match event {
            TerminalEvent::Key(key) if !key.is_release() => messages.send(Message::Key(key)),
            TerminalEvent::Resize(..) => messages.send(Message::Resized),
            _ => Ok(()),
        };
    }
    let _ = messages.send(Message::TerminalGone);
}
