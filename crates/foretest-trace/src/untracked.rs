//! Turns off kinds of tracking, so that an audit can be shown to find the misses that follow.

use foretest_core::Input;

use super::wire::Kind;

const VARIABLE: &str = "FORETEST_UNTRACKED";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Untracked {
    pub(super) initialisers: bool,
    pub(super) state: bool,
    pub(super) dispatch: bool,
    reflection: bool,
    files: bool,
}

impl Untracked {
    /// What the environment turns off, and what the user should be told about it.
    pub(super) fn from_environment() -> (Self, Vec<String>) {
        let mut untracked = Self::default();
        let mut notices = Vec::new();
        let kinds = std::env::var(VARIABLE).unwrap_or_default();
        for kind in kinds.split(',').map(str::trim).filter(|kind| !kind.is_empty()) {
            let switch = match kind {
                "initialisers" => &mut untracked.initialisers,
                "state" => &mut untracked.state,
                "dispatch" => &mut untracked.dispatch,
                "reflection" => &mut untracked.reflection,
                "files" => &mut untracked.files,
                _ => {
                    let known = "initialisers, state, dispatch, reflection and files";
                    notices.push(format!("{VARIABLE} names `{kind}`, but the kinds are {known}"));
                    continue;
                }
            };
            *switch = true;
            notices.push(format!("{VARIABLE} turns off tracking of {kind}, so failures can be missed"));
        }
        (untracked, notices)
    }

    /// Makes a record with gaps worthless once the variable has changed.
    pub(super) fn input(self) -> Option<Input> {
        (self != Self::default()).then(|| Input::Environment(VARIABLE.into()))
    }

    pub(super) fn hides(self, kind: Kind) -> bool {
        use Kind::*;
        match kind {
            Reflection | LibraryReflection | ClassMetadata | ClassFile => self.reflection,
            Resource | ResourceListing | File | Listing | Presence | LeftoverFile => self.files,
            _ => false,
        }
    }
}
