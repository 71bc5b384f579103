//! Turns off kinds of tracking, so that an audit can be shown to find the misses that follow.

use foretest_core::Input;

use crate::wire::Kind;

/// The environment variable that lists the kinds to turn off.
pub const UNTRACKED_VARIABLE: &str = "FORETEST_UNTRACKED";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Untracked {
    pub(crate) initialisers: bool,
    pub(crate) state: bool,
    pub(crate) dispatch: bool,
    reflection: bool,
    files: bool,
}

impl Untracked {
    /// What a list of kinds turns off, and what the user should be told about it.
    pub(crate) fn parse(kinds: &str) -> (Self, Vec<String>) {
        let mut untracked = Self::default();
        let mut notices = Vec::new();
        for kind in kinds.split(',').map(str::trim).filter(|kind| !kind.is_empty()) {
            let switch = match kind {
                "initialisers" => &mut untracked.initialisers,
                "state" => &mut untracked.state,
                "dispatch" => &mut untracked.dispatch,
                "reflection" => &mut untracked.reflection,
                "files" => &mut untracked.files,
                _ => {
                    let known = "initialisers, state, dispatch, reflection and files";
                    notices.push(format!("{UNTRACKED_VARIABLE} names `{kind}`, but the kinds are {known}"));
                    continue;
                }
            };
            *switch = true;
            notices.push(format!(
                "{UNTRACKED_VARIABLE} turns off tracking of {kind}, so failures can be missed"
            ));
        }
        (untracked, notices)
    }

    /// Makes a record with gaps worthless once the variable has changed.
    pub(crate) fn input(self) -> Option<Input> {
        (self != Self::default()).then(|| Input::Environment(UNTRACKED_VARIABLE.into()))
    }

    pub(crate) fn hides(self, kind: Kind) -> bool {
        use Kind::*;
        match kind {
            Reflection | LibraryReflection | ClassMetadata | ClassFile | Scan => self.reflection,
            Resource | ResourceListing | File | Listing | Presence | LeftoverFile | Properties => self.files,
            State | Scopes | Fills | Group => self.state,
            _ => false,
        }
    }
}
