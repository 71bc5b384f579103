//! Decides when a round starts and when it gives way, from saves, commands and the rounds themselves.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, SystemTime};

use foretest_core::{Cancel, Event, Result};
use foretest_orchestrator::config::TestGlob;
use foretest_orchestrator::{Debugger, RunRequest, Selection, Target};
use foretest_trigger::{Changes, WatchSet, Watcher};

use crate::shared::{Phase, Shared};
use crate::triage::{Leftover, Triage};
use crate::worker::Job;
use crate::{Cause, Command, Modes, Notification};

/// How often a round's doubtful changes are looked at.
const TICK: Duration = Duration::from_millis(200);

pub(crate) enum Message {
    Changed(Result<Changes>),
    Command(Command),
    EditorJoined,
    TestsBegan,
    TestWrote(PathBuf),
    /// This is what to watch from now on.
    RoundEnded(Box<WatchSet>),
    /// All changes made during the round have been told.
    CaughtUp,
    End,
}

struct Round {
    cancel: Cancel,
    began: SystemTime,
    tests_began: bool,
    /// What it runs, if it was asked for by name.
    named: Option<NamedRun>,
    /// Whether a command ended it, so that the rest of it is not wanted.
    was_stopped: bool,
}

#[derive(Clone)]
struct NamedRun {
    targets: Vec<Target>,
    is_debugged: bool,
}

pub(crate) struct Rounds {
    root: PathBuf,
    /// What the host's flags ask of every round.
    request: RunRequest,
    watcher: Watcher,
    shared: Arc<Shared>,
    first_notice: Option<Event>,
    triage: Triage,
    modes: Modes,
    /// For the next round that runs to its end.
    wants_all: bool,
    current: Option<Round>,
    next: Option<Cause>,
    /// It goes before `next`.
    next_named: Option<NamedRun>,
    /// A command asked for the next round, so it runs even in a pause.
    is_asked_for: bool,
}

impl Rounds {
    pub(crate) fn new(
        root: PathBuf,
        request: RunRequest,
        watcher: Watcher,
        shared: Arc<Shared>,
        first_notice: Option<Event>,
    ) -> Self {
        Self {
            root,
            request,
            watcher,
            shared,
            first_notice,
            triage: Triage::default(),
            modes: Modes::default(),
            wants_all: false,
            current: None,
            next: Some(because("start")),
            next_named: None,
            is_asked_for: false,
        }
    }

    pub(crate) fn run(mut self, inbox: &Receiver<Message>) {
        let outcome = self.follow(inbox);
        self.cancel_round();
        self.shared.tell_all(Notification::Ended(outcome.err()));
    }

    fn follow(&mut self, inbox: &Receiver<Message>) -> Result<()> {
        let mut told = Modes::default();
        loop {
            if self.gives_way_to_saves() && self.triage.should_cut() {
                self.cancel_round();
            }
            self.start_round_if_due();
            self.modes.are_changes_waiting = self.modes.is_paused && self.next.is_some();
            if self.modes != told {
                told = self.modes.clone();
                self.shared.tell_all(Notification::Modes(told.clone()));
            }
            let message =
                if self.current.is_some() { inbox.recv_timeout(TICK).ok() } else { inbox.recv().ok() };
            match message {
                Some(Message::Changed(changes)) => self.changed(changes?),
                Some(Message::Command(command)) => self.obey(command),
                // A round runs the failing tests again, which tells the editor of them.
                Some(Message::EditorJoined) => _ = self.next.get_or_insert_with(|| because("an editor")),
                Some(Message::TestsBegan) => self.note_tests_began(),
                Some(Message::TestWrote(path)) => self.triage.test_wrote(path),
                Some(Message::RoundEnded(set)) => self.learn(*set)?,
                Some(Message::CaughtUp) => self.close_round(),
                Some(Message::End) => return Ok(()),
                None => {}
            }
        }
    }

    fn gives_way_to_saves(&self) -> bool {
        let is_debugged = |round: &Round| round.named.as_ref().is_some_and(|named| named.is_debugged);
        !self.modes.is_paused && self.current.as_ref().is_some_and(|round| !is_debugged(round))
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
            self.next.get_or_insert_default().otherwise = "a commit or a switch of branch".into();
        }
        if !saves.is_empty() {
            *self.shared.phase() = Phase::Behind;
            if self.gives_way_to_saves() {
                self.cancel_round();
            }
        }
        self.queue(saves);
    }

    fn queue(&mut self, saves: BTreeSet<PathBuf>) {
        if !saves.is_empty() {
            self.next.get_or_insert_default().paths.extend(saves);
        }
    }

    fn note_tests_began(&mut self) {
        if let Some(round) = &mut self.current {
            round.tests_began = true;
        }
    }

    /// The round stays current until every change made during it has come through the inbox.
    fn learn(&mut self, set: WatchSet) -> Result<()> {
        let began = self.current.as_ref().map_or_else(SystemTime::now, |round| round.began);
        let changes = self.watcher.update(set, began)?;
        for message in [Message::Changed(Ok(changes)), Message::CaughtUp] {
            let _ = self.shared.rounds.send(message);
        }
        Ok(())
    }

    fn close_round(&mut self) {
        let Some(round) = self.current.take() else { return };
        let is_unfinished = round.cancel.is_requested() && !round.was_stopped;
        match round.named {
            Some(named) if is_unfinished => _ = self.next_named.get_or_insert(named),
            Some(_) => {}
            None if is_unfinished => {
                _ = self.next.get_or_insert_with(|| because("the rest of the last round"))
            }
            // A command that came after the round's end is for the next one.
            None => self.wants_all &= self.is_asked_for,
        }
        match self.triage.round_ended() {
            Leftover::Nothing => {}
            Leftover::Saves(saves) => self.queue(saves),
            Leftover::Echo(path) => self.notice(format!(
                "Something writes to {} in every round, so that starts no further one. If it was you, save again.",
                path.strip_prefix(&self.root).unwrap_or(&path).display()
            )),
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::RunAgain => {}
            Command::RunAll => (self.wants_all, self.modes.is_failed_only) = (true, false),
            Command::ToggleFailedOnly => self.modes.is_failed_only ^= true,
            Command::Filter(text) => match as_glob(text.trim()) {
                Ok(filter) => self.modes.filter = filter,
                Err(why) => return self.notice(format!("That is no filter: {why}")),
            },
            Command::Run(targets) => return self.run_named(NamedRun { targets, is_debugged: false }),
            Command::Debug(targets) => return self.run_named(NamedRun { targets, is_debugged: true }),
            Command::Stop => return self.stop_round(),
            Command::TogglePause => {
                self.modes.is_paused ^= true;
                if self.gives_way_to_saves() && self.next.is_some() {
                    self.cancel_round();
                }
                return;
            }
        }
        self.next.get_or_insert_default().otherwise =
            if self.wants_all { "all tests" } else { "a key" }.into();
        self.is_asked_for = true;
        self.make_way();
    }

    fn run_named(&mut self, named: NamedRun) {
        self.make_way();
        self.next_named = Some(named);
    }

    /// Ends the round for a command. An ordinary one goes on later, and one by name does not.
    fn make_way(&mut self) {
        if self.current.as_ref().is_some_and(|round| round.named.is_some()) {
            self.stop_round();
        }
        self.cancel_round();
    }

    fn stop_round(&mut self) {
        if let Some(round) = &mut self.current {
            round.was_stopped = true;
        }
        self.next_named = None;
        self.cancel_round();
    }

    fn cancel_round(&self) {
        if let Some(round) = &self.current {
            round.cancel.request();
        }
    }

    fn start_round_if_due(&mut self) {
        if self.current.is_some() {
            return;
        }
        let (named, may_start) = (self.next_named.take(), self.is_asked_for || !self.modes.is_paused);
        let (cause, request) = if let Some(named) = &named {
            let words = if named.is_debugged { "debugging" } else { "the tests that were asked for" };
            (Cause { has_targets: true, ..because(words) }, self.request_for(named))
        } else if let Some(cause) = self.next.take_if(|_| may_start) {
            self.is_asked_for = false;
            let request = RunRequest { follows_a_save: !cause.paths.is_empty(), ..self.usual_request() };
            (cause, request)
        } else {
            return;
        };
        self.shared.tell_all(Notification::RoundBegan(cause));
        if let Some(notice) = self.first_notice.take() {
            self.shared.tell_all(Notification::Event(notice));
        }
        let cancel = Cancel::default();
        let round = Round {
            cancel: cancel.clone(),
            began: SystemTime::now(),
            tests_began: false,
            named,
            was_stopped: false,
        };
        self.current = Some(round);
        let _ = self.shared.jobs.send(Some(Job { request, cancel, client: None }));
    }

    fn usual_request(&self) -> RunRequest {
        let mut request = self.request.clone();
        let selection = &mut request.options.selection;
        selection.all |= self.wants_all;
        selection.failed_only = self.modes.is_failed_only;
        if let Some(filter) = &self.modes.filter {
            selection.tests = filter.parse().into_iter().collect();
        }
        request
    }

    fn request_for(&self, named: &NamedRun) -> RunRequest {
        let mut request = self.request.clone();
        request.options.selection =
            Selection { strategy: request.options.selection.strategy, ..Selection::default() };
        request.targets = named.targets.clone();
        request.debugger = named.is_debugged.then_some(Debugger::AnyPort);
        request
    }

    fn notice(&self, words: String) {
        self.shared.tell_all(Notification::Event(Event::notice(words)));
    }
}

fn because(words: &str) -> Cause {
    Cause { otherwise: words.to_owned(), ..Cause::default() }
}

/// Plain text matches anywhere in a test's id.
fn as_glob(text: &str) -> std::result::Result<Option<String>, String> {
    if text.is_empty() {
        return Ok(None);
    }
    let glob = if text.contains(['*', '?']) { text.to_owned() } else { format!("*{text}*") };
    glob.parse::<TestGlob>()?;
    Ok(Some(glob))
}
