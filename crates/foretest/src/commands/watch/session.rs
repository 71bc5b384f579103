//! Decides when a round starts and when it gives way, from saves, keys and the rounds themselves.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use foretest_core::{Cancel, Event, Result, exit_code};
use foretest_orchestrator::RunOptions;
use foretest_orchestrator::config::TestGlob;
use foretest_trigger::{Changes, WatchSet, Watcher};

use super::Message;
use super::keys::{Action, HELP, Keyboard};
use super::rounds::RoundRequest;
use super::triage::{Leftover, Triage};
use super::view::{Cause, View};

/// A signal can only set a flag, so the loop looks up this often.
const SIGNAL_POLL: Duration = Duration::from_millis(200);
const FRAME: Duration = Duration::from_millis(40);

struct Round {
    cancel: Cancel,
    began: SystemTime,
    tests_began: bool,
}

/// What the keys have set.
#[derive(Default)]
struct Modes {
    paused: bool,
    failed_only: bool,
    filter: Option<TestGlob>,
    /// For the next round that runs to its end.
    all: bool,
}

pub(super) struct Session {
    root: PathBuf,
    options: RunOptions,
    watcher: Watcher,
    requests: Sender<RoundRequest>,
    messages: Sender<Message>,
    view: View,
    keyboard: Keyboard,
    modes: Modes,
    triage: Triage,
    rounds: u64,
    current: Option<Round>,
    next: Option<Cause>,
    /// A key asked for the next round, so it runs even in a pause.
    is_asked_for: bool,
}

impl Session {
    pub(super) fn new(
        root: PathBuf,
        options: RunOptions,
        watcher: Watcher,
        view: View,
        (requests, messages): (Sender<RoundRequest>, Sender<Message>),
    ) -> Self {
        Self {
            root,
            options,
            watcher,
            requests,
            messages,
            view,
            keyboard: Keyboard::default(),
            modes: Modes::default(),
            triage: Triage::default(),
            rounds: 0,
            current: None,
            next: Some(Cause { otherwise: "start", ..Cause::default() }),
            is_asked_for: false,
        }
    }

    /// Watches until the user quits or `interrupt` is requested, and gives the exit code.
    pub(super) fn run(mut self, inbox: &Receiver<Message>, interrupt: &Cancel) -> Result<u8> {
        let (mut is_stale, mut drawn) = (true, Instant::now());
        while !interrupt.is_requested() {
            if self.current.is_some() && !self.modes.paused && self.triage.should_cut() {
                self.cancel_round();
            }
            self.start_round_if_due()?;
            if is_stale && drawn.elapsed() >= FRAME {
                self.draw()?;
                (is_stale, drawn) = (false, Instant::now());
            }
            let wait = if is_stale { FRAME.saturating_sub(drawn.elapsed()) } else { SIGNAL_POLL };
            let Ok(message) = inbox.recv_timeout(wait) else { continue };
            is_stale = self.view.takes_keys();
            match message {
                Message::Changed(changes) => self.changed(changes?),
                Message::Event(event) => self.event(&event)?,
                Message::TestWrote(path) => self.triage.test_wrote(path),
                Message::RoundEnded(set) => self.learn(*set)?,
                Message::Settled => self.settle()?,
                Message::Key(key) => match self.keyboard.press(key) {
                    Some(Action::Quit) => return Ok(exit_code::OK),
                    Some(Action::Interrupt) => break,
                    Some(action) => self.act(action)?,
                    None => {}
                },
                Message::Resized => {}
                Message::TerminalGone => break,
            }
        }
        self.end_round(inbox)?;
        Ok(exit_code::INTERRUPTED)
    }

    /// Lets a reader of the lines see the summary of a round that was under way.
    fn end_round(&mut self, inbox: &Receiver<Message>) -> Result<()> {
        self.cancel_round();
        while self.current.is_some() && !self.view.takes_keys() {
            match inbox.recv() {
                Ok(Message::Event(event)) => self.view.event(&event)?,
                Ok(Message::RoundEnded(_) | Message::Settled) | Err(_) => break,
                Ok(_) => {}
            }
        }
        Ok(())
    }

    fn changed(&mut self, changes: Changes) {
        let saves = match &self.current {
            Some(round) => self.triage.during_round(changes.paths, round.tests_began),
            None => {
                self.triage.between_rounds(&changes.paths);
                changes.paths
            }
        };
        // A commit alone changes no file, so the round under way still holds.
        if changes.head_moved {
            self.next.get_or_insert_default().otherwise = "a commit or a switch of branch";
        }
        if !saves.is_empty() && !self.modes.paused {
            self.cancel_round();
        }
        self.queue(saves);
    }

    fn queue(&mut self, saves: BTreeSet<PathBuf>) {
        if !saves.is_empty() {
            self.next.get_or_insert_default().paths.extend(saves);
        }
    }

    fn event(&mut self, event: &Event) -> Result<()> {
        if let (Some(round), Event::Plan(_)) = (&mut self.current, event) {
            round.tests_began = true;
        }
        self.view.event(event)
    }

    /// The round stays current until every change made during it has come through the inbox.
    fn learn(&mut self, set: WatchSet) -> Result<()> {
        let began = self.current.as_ref().map_or_else(SystemTime::now, |round| round.began);
        let changes = self.watcher.update(set, began)?;
        for message in [Message::Changed(Ok(changes)), Message::Settled] {
            let _ = self.messages.send(message);
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<()> {
        let was_cancelled = self.current.take().is_some_and(|round| round.cancel.is_requested());
        self.modes.all &= was_cancelled;
        if was_cancelled {
            self.next.get_or_insert(Cause { otherwise: "the rest of the last round", ..Cause::default() });
        }
        match self.triage.round_ended() {
            Leftover::Nothing => {}
            Leftover::Saves(saves) => self.queue(saves),
            Leftover::Echo(path) => self.view.event(&Event::notice(format!(
                "Something writes to {} in every round, so that starts no further one. If it was you, save again.",
                path.strip_prefix(&self.root).unwrap_or(&path).display()
            )))?,
        }
        Ok(())
    }

    fn act(&mut self, action: Action) -> Result<()> {
        match action {
            Action::RunAll => (self.modes.all, self.modes.failed_only) = (true, false),
            Action::ToggleFailedOnly => self.modes.failed_only ^= true,
            Action::Filter(text) => match as_glob(text.trim()) {
                Ok(filter) => self.modes.filter = filter,
                Err(why) => return self.view.event(&Event::notice(format!("That is no filter: {why}"))),
            },
            Action::TogglePause => {
                self.modes.paused ^= true;
                if !self.modes.paused && self.next.is_some() {
                    self.cancel_round();
                }
                return Ok(());
            }
            Action::Scroll(lines) => {
                self.view.scroll(lines);
                return Ok(());
            }
            Action::RunAgain | Action::Quit | Action::Interrupt => {}
        }
        self.next.get_or_insert_default().otherwise = if self.modes.all { "all tests" } else { "a key" };
        self.is_asked_for = true;
        self.cancel_round();
        Ok(())
    }

    fn cancel_round(&self) {
        if let Some(round) = &self.current {
            round.cancel.request();
        }
    }

    fn start_round_if_due(&mut self) -> Result<()> {
        let may_start = self.current.is_none() && (self.is_asked_for || !self.modes.paused);
        let Some(cause) = self.next.take_if(|_| may_start) else { return Ok(()) };
        let mut options = self.options.clone();
        options.selection.all |= self.modes.all;
        options.selection.failed_only = self.modes.failed_only;
        if let Some(filter) = &self.modes.filter {
            options.selection.tests = vec![filter.clone()];
        }
        let round = Round { cancel: Cancel::default(), began: SystemTime::now(), tests_began: false };
        let _ = self.requests.send(RoundRequest { options, cancel: round.cancel.clone(), client: None });
        (self.current, self.is_asked_for) = (Some(round), false);
        self.rounds += 1;
        self.view.begin_round(self.rounds, &cause, &self.root)
    }

    fn draw(&mut self) -> Result<()> {
        let pause = if self.next.is_some() { "paused, with changes waiting" } else { "paused" };
        let modes = [
            self.modes.paused.then(|| pause.to_owned()),
            self.modes.failed_only.then(|| "failed only".to_owned()),
            self.modes.filter.as_ref().map(|filter| format!("filter {filter}")),
        ];
        let prompt = self
            .keyboard
            .typing
            .as_ref()
            .map(|text| format!("Filter (Enter to apply, empty for none): {text}█"));
        self.view.draw(&modes.into_iter().flatten().collect::<Vec<_>>(), prompt.as_deref().unwrap_or(HELP))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.cancel_round();
    }
}

/// Plain text matches anywhere in a test's id.
fn as_glob(text: &str) -> std::result::Result<Option<TestGlob>, String> {
    let glob = if text.contains(['*', '?']) { text.to_owned() } else { format!("*{text}*") };
    (!text.is_empty()).then(|| glob.parse()).transpose()
}
