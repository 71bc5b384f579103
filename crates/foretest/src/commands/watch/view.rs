//! Shows rounds: on a screen that is redrawn, as plain lines, or as JSON.

use std::io::IsTerminal;
use std::path::PathBuf;

use foretest_core::{Event, Result, TestKey};
use foretest_report::{JsonLines, Reporter, Terminal, TerminalOptions, Wording, one_line, print};
use foretest_server::{Cause, Modes, Notification};
use serde_json::json;

use super::board::Board;
use super::screen::Screen;
use crate::cli::Format;

pub(super) struct View {
    medium: Medium,
    root: PathBuf,
    rounds: u64,
    title: String,
    modes: Modes,
}

enum Medium {
    Screen { screen: Screen, board: Box<Board>, wording: Wording },
    Lines(Box<Terminal>),
    Json(JsonLines<std::io::Stdout>),
}

impl View {
    pub(super) fn open(format: Format, root: PathBuf) -> Result<Self> {
        let options = TerminalOptions::detect();
        // `progress_bar` says that standard error is a terminal that can be drawn on.
        let has_terminal =
            options.progress_bar && std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
        let medium = match format {
            Format::Json => Medium::Json(JsonLines::new(std::io::stdout())),
            _ if has_terminal => Medium::Screen {
                screen: Screen::open()?,
                board: Box::default(),
                wording: Wording { color: options.color },
            },
            _ => Medium::Lines(Box::new(Terminal::new(options))),
        };
        Ok(Self { medium, root, rounds: 0, title: String::new(), modes: Modes::default() })
    }

    pub(super) fn takes_keys(&self) -> bool {
        matches!(self.medium, Medium::Screen { .. })
    }

    pub(super) fn show(&mut self, notification: Notification) -> Result<()> {
        match (notification, &mut self.medium) {
            (Notification::RoundBegan(cause), _) => return self.begin_round(&cause),
            (Notification::Modes(modes), _) => self.modes = modes,
            (Notification::Event(Event::Timings { .. }), _) => {}
            (Notification::Event(event), Medium::Screen { board, .. }) => board.event(&event),
            (Notification::Event(event), Medium::Lines(terminal)) => terminal.event(&event)?,
            (Notification::Event(event), Medium::Json(lines)) => lines.event(&event)?,
            (Notification::Early(result), Medium::Screen { board, .. }) => board.early(*result),
            (Notification::Early(result), Medium::Lines(terminal)) => terminal.early(&result)?,
            (Notification::Early(result), Medium::Json(lines)) => lines.early(&result)?,
            (Notification::Printed(printed), Medium::Screen { board, .. }) => board.printed(printed),
            (Notification::Printed(printed), Medium::Lines(terminal)) => terminal.printed(&printed)?,
            (Notification::Printed(printed), Medium::Json(lines)) => lines.printed(&printed)?,
            (Notification::DebuggerAwaited { port }, Medium::Screen { board, .. }) => {
                board.await_debugger(port)
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn notice(&mut self, words: &str) -> Result<()> {
        self.show(Notification::Event(Event::notice(words)))
    }

    /// The test of the first failure on the screen.
    pub(super) fn shown_failure(&self) -> Option<TestKey> {
        let Medium::Screen { board, .. } = &self.medium else { return None };
        board.first_failure().cloned()
    }

    pub(super) fn scroll(&mut self, lines: isize) {
        if let Medium::Screen { screen, .. } = &mut self.medium {
            screen.scroll(lines);
        }
    }

    pub(super) fn draw(&mut self, footer: &str) -> Result<()> {
        let Medium::Screen { screen, board, wording } = &mut self.medium else { return Ok(()) };
        let Modes { is_paused, are_changes_waiting, is_failed_only, filter } = &self.modes;
        let pause = if *are_changes_waiting { "paused, with changes waiting" } else { "paused" };
        let modes = [
            is_paused.then(|| pause.to_owned()),
            is_failed_only.then(|| "failed only".to_owned()),
            filter.as_ref().map(|filter| format!("filter {filter}")),
        ];
        let modes: String = modes.into_iter().flatten().map(|mode| format!("[{mode}] ")).collect();
        let heading = [board.headline(*wording), format!("{modes}{}", self.title)];
        Ok(screen.draw([&heading[0], &heading[1]], &board.body(*wording), footer)?)
    }

    fn begin_round(&mut self, cause: &Cause) -> Result<()> {
        const MOST_NAMES: usize = 20;
        self.rounds += 1;
        self.title = format!("Round {}: {}", self.rounds, in_words(cause));
        match &mut self.medium {
            Medium::Screen { screen, board, .. } => {
                screen.scroll(isize::MIN);
                board.begin_round(cause.has_targets);
                Ok(())
            }
            Medium::Lines(_) => {
                let gap = if self.rounds > 1 { "\n" } else { "" };
                print(&mut std::io::stderr(), &format!("{gap}{}\n", self.title))
            }
            Medium::Json(lines) => {
                *lines = JsonLines::new(std::io::stdout()).with_round(self.rounds);
                let names =
                    cause.paths.iter().map(|path| path.strip_prefix(&self.root).unwrap_or(path).display());
                let changed: Vec<_> = names.take(MOST_NAMES).map(|name| name.to_string()).collect();
                lines.write(&json!({"event": "round", "cause": in_words(cause), "changed": changed}))
            }
        }
    }
}

fn in_words(cause: &Cause) -> String {
    let name =
        cause.paths.first().and_then(|path| path.file_name()).map(|name| one_line(&name.to_string_lossy()));
    match (name, cause.paths.len()) {
        (None, _) => cause.otherwise.clone(),
        (Some(name), 1) => name,
        (Some(name), count) => format!("{name} and {} more", count - 1),
    }
}
