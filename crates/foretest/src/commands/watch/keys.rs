//! What the keys do.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use foretest_server::Command;

/// The help line, with the keys of [`Keyboard::press`].
const HELP: &str = "r run again  a run all  f failed only  d debug  / filter  p pause  ↑↓ scroll  q quit";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Command(Command),
    /// Debug the failure that is shown.
    Debug,
    Scroll(isize),
    Quit,
    Interrupt,
}

#[derive(Debug, Default)]
pub(super) struct Keyboard {
    /// The filter, while it is being typed.
    typing: Option<String>,
}

impl Keyboard {
    /// The help line, or the prompt for a filter.
    pub(super) fn footer(&self) -> String {
        match &self.typing {
            Some(text) => format!("Filter (Enter to apply, empty for none): {text}█"),
            None => HELP.to_owned(),
        }
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Action> {
        const PAGE: isize = 15;
        if key.modifiers == KeyModifiers::CONTROL && key.code != KeyCode::Char('j') {
            return matches!(key.code, KeyCode::Char('c')).then_some(Action::Interrupt);
        }
        // A line feed, as from a paste, arrives as Ctrl-J.
        let code = if key.modifiers == KeyModifiers::CONTROL { KeyCode::Enter } else { key.code };
        if let Some(text) = &mut self.typing {
            match code {
                KeyCode::Enter => return self.typing.take().map(Command::Filter).map(Action::Command),
                KeyCode::Esc => self.typing = None,
                KeyCode::Backspace => _ = text.pop(),
                KeyCode::Char(letter) => text.push(letter),
                _ => {}
            }
            return None;
        }
        match code {
            KeyCode::Char('r') | KeyCode::Enter => Some(Action::Command(Command::RunAgain)),
            KeyCode::Char('a') => Some(Action::Command(Command::RunAll)),
            KeyCode::Char('f') => Some(Action::Command(Command::ToggleFailedOnly)),
            KeyCode::Char('p' | ' ') => Some(Action::Command(Command::TogglePause)),
            KeyCode::Char('d') => Some(Action::Debug),
            KeyCode::Char('q') => Some(Action::Quit),
            KeyCode::Up | KeyCode::Char('k') => Some(Action::Scroll(-1)),
            KeyCode::Down | KeyCode::Char('j') => Some(Action::Scroll(1)),
            KeyCode::PageUp => Some(Action::Scroll(-PAGE)),
            KeyCode::PageDown => Some(Action::Scroll(PAGE)),
            KeyCode::Char('/') => {
                self.typing = Some(String::new());
                None
            }
            _ => None,
        }
    }
}
