//! Reads what the agent drains. `Wire.java` and `Observation.java` write it.

use foretest_core::{ContextStart, Error, Result};

use crate::state_use::StateUse;

/// The agent's number for an [`Observation`].
pub(crate) type ObservationId = u32;

/// The hash of a package's internal name, by which code names a library.
pub(crate) type Package = u32;

/// What an [`Observation`] is about. The order is that of `Observation.Kind` in the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Method,
    State,
    Scopes,
    Fills,
    Group,
    LoadedClass,
    WantedClass,
    Reflection,
    LibraryReflection,
    ClassMetadata,
    ClassFile,
    Uninstrumented,
    Resource,
    ResourceListing,
    Bundle,
    File,
    Listing,
    Presence,
    WrittenFile,
    LeftoverFile,
    Jar,
    LibraryPackage,
    Environment,
    WholeEnvironment,
    SpringContext,
    Unseen,
    Scan,
    Properties,
    ContextStart,
    OutsideEffect,
}

const KINDS: [Kind; 30] = [
    Kind::Method,
    Kind::State,
    Kind::Scopes,
    Kind::Fills,
    Kind::Group,
    Kind::LoadedClass,
    Kind::WantedClass,
    Kind::Reflection,
    Kind::LibraryReflection,
    Kind::ClassMetadata,
    Kind::ClassFile,
    Kind::Uninstrumented,
    Kind::Resource,
    Kind::ResourceListing,
    Kind::Bundle,
    Kind::File,
    Kind::Listing,
    Kind::Presence,
    Kind::WrittenFile,
    Kind::LeftoverFile,
    Kind::Jar,
    Kind::LibraryPackage,
    Kind::Environment,
    Kind::WholeEnvironment,
    Kind::SpringContext,
    Kind::Unseen,
    Kind::Scan,
    Kind::Properties,
    Kind::ContextStart,
    Kind::OutsideEffect,
];

/// The names that the agent must give the kinds, in their order, without underscores.
pub fn kind_names() -> Vec<String> {
    KINDS.iter().map(|kind| format!("{kind:?}").to_uppercase()).collect()
}

/// Something that the agent can see happen. It is described once, and then goes by its number.
#[derive(Debug)]
pub(crate) struct Observation {
    pub(crate) kind: Kind,
    flags: u8,
    pub(crate) name: String,
    pub(crate) detail: String,
    /// The packages that a method's code, or a class's header, names.
    pub(crate) packages: Vec<Package>,
}

impl Observation {
    /// For [`Kind::ContextStart`], whose detail has the milliseconds and the test class.
    pub(crate) fn context_start(&self) -> ContextStart {
        let (millis, class) = self.detail.split_once(' ').unwrap_or_default();
        ContextStart {
            outcome: self.name.clone(),
            class: class.to_owned(),
            millis: millis.parse().unwrap_or(0),
        }
    }

    /// Whether it is a method that needs an object which one of its class's constructors made.
    pub(crate) fn needs_instance(&self) -> bool {
        self.flags & 1 != 0
    }

    /// Whether it is a class that holds tests, or the set-up that discovery runs for one.
    pub(crate) fn belongs_to_tests(&self) -> bool {
        self.flags & 2 != 0
    }

    /// Whether what happens beneath it is recorded only in its region, and not in the open scopes.
    pub(crate) fn is_detached(&self) -> bool {
        self.flags & 4 != 0
    }
}

#[derive(Debug)]
pub(crate) enum Message {
    Describe(ObservationId, Observation),
    /// The observation was seen so many times since the last drain.
    Hit(ObservationId, u32),
    /// The second method was entered right after the first so many times since the last drain.
    Pair([ObservationId; 2], u32),
    /// Numbers the state of a thread that has entered `region` from the context `parent`.
    Context {
        id: u32,
        parent: u32,
        region: ObservationId,
    },
    /// The observation was seen for the first time in that context.
    Mark {
        context: u32,
        observation: ObservationId,
    },
    /// Code in that context read state which a test had changed.
    MarkWriters {
        context: u32,
        state: ObservationId,
    },
    /// All that is ever seen in the region counts as seen in the context.
    Nested {
        context: u32,
        region: ObservationId,
    },
    /// Since the last drain, shared state of that name was used in these ways.
    Used(ObservationId, StateUse),
    /// A file holds what an initialiser, or else the open scopes, put there.
    Wrote {
        state: ObservationId,
        replaces: bool,
        initialiser: Option<ObservationId>,
    },
    /// A library that has this package read the observation for itself, and may remember it.
    Remembered {
        package: Package,
        observation: ObservationId,
    },
    /// A class of the package was loaded from the jar.
    Defines {
        jar: ObservationId,
        package: Package,
    },
    /// A class from the jar names the package.
    Mentions {
        jar: ObservationId,
        package: Package,
    },
    /// From now on, a test that depends on the first depends on the second.
    Implies(ObservationId, ObservationId),
    /// Every later test depends on the observation.
    ForAllLaterTests(ObservationId),
    /// Nothing that this JVM messages can be trusted, for this reason.
    Broken(String),
}

/// The messages of one drain.
pub(crate) fn read(drained: &[u8]) -> Result<Vec<Message>> {
    let mut reader = Reader(drained);
    let mut messages = Vec::new();
    while !reader.0.is_empty() {
        messages.push(reader.message().ok_or_else(damaged)?);
    }
    Ok(messages)
}

pub(crate) fn damaged() -> Error {
    Error::tool("the recording agent sent something that foretest cannot read")
        .with_hint("run again with -v, and report this with the output")
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn message(&mut self) -> Option<Message> {
        Some(match self.byte()? {
            0 => Message::Describe(self.number()?, self.observation()?),
            1 => Message::Hit(self.number()?, self.number()?),
            2 => Message::Context { id: self.number()?, parent: self.number()?, region: self.number()? },
            3 => Message::Mark { context: self.number()?, observation: self.number()? },
            4 => Message::Used(self.number()?, StateUse(self.number()?)),
            5 => Message::Wrote {
                state: self.number()?,
                replaces: self.number()? != 0,
                initialiser: Some(self.number()?).filter(|&observation| observation != u32::MAX),
            },
            6 => Message::Remembered { package: self.number()?, observation: self.number()? },
            7 => Message::Defines { jar: self.number()?, package: self.number()? },
            8 => Message::Mentions { jar: self.number()?, package: self.number()? },
            9 => Message::ForAllLaterTests(self.number()?),
            10 => Message::Broken(self.text()?),
            11 => Message::Nested { context: self.number()?, region: self.number()? },
            12 => Message::Implies(self.number()?, self.number()?),
            13 => Message::Pair([self.number()?, self.number()?], self.number()?),
            14 => Message::MarkWriters { context: self.number()?, state: self.number()? },
            _ => return None,
        })
    }

    fn observation(&mut self) -> Option<Observation> {
        Some(Observation {
            kind: *KINDS.get(usize::from(self.byte()?))?,
            flags: self.byte()?,
            name: self.text()?,
            detail: self.text()?,
            packages: (0..self.number()?).map(|_| self.number()).collect::<Option<_>>()?,
        })
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn text(&mut self) -> Option<String> {
        let length = self.number()? as usize;
        Some(String::from_utf8_lossy(self.0.split_off(..length)?).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_is_cut_short_is_an_error() {
        let hit = [1, 0, 0, 0, 7, 0, 0, 0, 2];
        assert!(matches!(read(&hit).unwrap()[..], [Message::Hit(7, 2)]));
        assert!((1..hit.len()).all(|length| read(&hit[..length]).is_err()));
    }
}
