//! How far a session still relies on its warm JVMs, and what the user should hear about that.

use std::sync::Mutex;

use super::locked;

#[derive(Default)]
pub(super) struct Trust(Mutex<State>);

#[derive(Default)]
struct State {
    level: Level,
    is_too_large: bool,
    has_said_none_is_safe: bool,
    notices: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Level {
    /// New method bodies may go into classes that tests have used.
    #[default]
    Redefines,
    /// Tests leave state that matters, so each question gets new classes and a new context.
    Reloads,
    None,
}

impl Trust {
    pub(super) fn gives_answers(&self) -> bool {
        locked(&self.0).level != Level::None
    }

    pub(super) fn may_redefine(&self) -> bool {
        locked(&self.0).level == Level::Redefines
    }

    pub(super) fn fits_memory(&self) -> bool {
        !locked(&self.0).is_too_large
    }

    pub(super) fn lower(&self, reason: String) {
        if self.may_redefine() {
            tracing::debug!("early answers get new classes from now on: {reason}");
            locked(&self.0).level = Level::Reloads;
        } else {
            self.stop(reason);
        }
    }

    pub(super) fn stop(&self, reason: String) {
        let mut state = locked(&self.0);
        if std::mem::replace(&mut state.level, Level::None) != Level::None {
            state.notices.push(format!("There are no more early answers in this session: {reason}."));
        }
    }

    pub(super) fn note_too_large(&self, megabytes: u32) {
        let mut state = locked(&self.0);
        state.is_too_large = true;
        state.notices.push(format!("No context is loaded ahead in this session: {}.", too_large(megabytes)));
    }

    pub(super) fn note_none_is_safe(&self) {
        let mut state = locked(&self.0);
        if !std::mem::replace(&mut state.has_said_none_is_safe, true) {
            state.notices.push(
                "No Spring context is kept warm: every test that needs one has an effect outside its JVM, \
                 such as using a server or writing a file. So each save waits for Spring to start."
                    .to_owned(),
            );
        }
    }

    pub(super) fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.0).notices)
    }
}

pub(super) fn too_large(megabytes: u32) -> String {
    format!("its JVM takes {megabytes} MB, which is over half of warm_memory_mb in pipeline.toml")
}
