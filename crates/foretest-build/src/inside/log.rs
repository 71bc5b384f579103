//! What the listener wrote down in one JVM. The other end is `Log.java`.

use std::sync::Arc;

use foretest_bytecode::ClassIndex;
use foretest_core::Trace;
use rustc_hash::FxHashMap;

use foretest_trace::{Recording, ScopeId, ScopeKind};

const SEEN: usize = 1;
const OPENED: usize = 2;
const CLOSED: usize = 3;
const FINISHED: usize = 4;

/// A test method; with no method, a class; with no class either, the whole suite.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Name {
    pub(super) class: String,
    method: String,
}

impl Name {
    /// From an id, or from a framework's name for a case, such as `a.T#adds[2]`.
    pub(super) fn of(id: &str) -> Self {
        let (class, method) = id.split_once('#').unwrap_or((id, ""));
        Self {
            class: class.into(),
            method: method.split(['(', '[']).next().unwrap_or_default().trim().into(),
        }
    }

    /// Itself, its class and its suite.
    pub(super) fn and_wider(self) -> [Self; 3] {
        let class = Self { class: self.class.clone(), ..Self::default() };
        [self, class, Self::default()]
    }
}

struct Scope {
    id: ScopeId,
    name: Name,
    is_test: bool,
    is_open: bool,
    has_children: bool,
}

pub(super) struct Log {
    recording: Recording,
    scopes: FxHashMap<usize, Scope>,
    shares_set_up: bool,
}

impl Log {
    /// `None` if the JVM died, or left a scope open that may have taken what belongs to others.
    pub(super) fn read(mut bytes: &[u8], classes: &Arc<ClassIndex>, shares_set_up: bool) -> Option<Self> {
        let mut log = Self {
            recording: foretest_agent::start_recording(Arc::clone(classes)),
            scopes: FxHashMap::default(),
            shares_set_up,
        };
        let mut last = SEEN;
        while !bytes.is_empty() {
            let mut number = || {
                let (head, rest) = bytes.split_first_chunk()?;
                bytes = rest;
                Some(u32::from_be_bytes(*head) as usize)
            };
            let [kind, scope, parent, flag, length] = [number()?, number()?, number()?, number()?, number()?];
            let body;
            (body, bytes) = bytes.split_at_checked(length)?;
            match kind {
                SEEN => log.recording.feed(body).ok()?,
                OPENED => log.open(scope, parent, flag == 1, Name::of(&String::from_utf8_lossy(body))),
                CLOSED => {
                    let scope = log.scopes.get_mut(&scope)?;
                    scope.is_open = false;
                    log.recording.close(scope.id);
                }
                FINISHED => {}
                _ => return None,
            }
            last = kind;
        }
        (last == FINISHED && log.scopes.values().all(|scope| !scope.is_open)).then_some(log)
    }

    fn open(&mut self, number: usize, parent: usize, is_test: bool, mut name: Name) {
        let parent = self.scopes.get_mut(&parent).map(|parent| {
            parent.has_children = true;
            // A dynamic test may claim any source, and a scenario has none that is a class.
            if name.class.is_empty() || !parent.name.method.is_empty() {
                name = parent.name.clone();
            }
            parent.id
        });
        let kind = if is_test { ScopeKind::Test } else { ScopeKind::Container };
        let class = Some(name.class.as_str()).filter(|class| !class.is_empty());
        let id = self.recording.open(kind, parent.as_slice(), class);
        if self.shares_set_up && !is_test {
            self.recording.share_with_later_tests(id);
        }
        self.scopes.insert(number, Scope { id, name, is_test, is_open: true, has_children: false });
    }

    pub(super) fn take_notices(&mut self) -> Vec<String> {
        self.recording.take_notices()
    }

    /// The traces of the innermost scopes, gathered under the names that `owner` gives them.
    pub(super) fn traces(&mut self, owner: impl Fn(Name) -> Option<Name>) -> Option<Vec<(Name, Trace)>> {
        let mut owned: FxHashMap<Name, Vec<ScopeId>> = FxHashMap::default();
        // An engine with nothing to run is a container with no class.
        let counts = |scope: &&Scope| scope.is_test || !(scope.has_children || scope.name.class.is_empty());
        for scope in self.scopes.values().filter(counts) {
            owned.entry(owner(scope.name.clone())?).or_default().push(scope.id);
        }
        owned.into_iter().map(|(name, scopes)| Some((name, self.recording.trace(&scopes)?))).collect()
    }

    /// What decided that a test of this class did not run: the class itself, and the JVM's own work.
    pub(super) fn trace_of_leaving_out(&mut self, class: &str) -> Option<Trace> {
        let scope = self.recording.open(ScopeKind::Container, &[], Some(class));
        self.recording.close(scope);
        self.recording.trace(&[scope])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_has_the_name_of_its_method() {
        for case in ["a.T#adds[2]", "a.T#adds(int)", "a.T#adds (1, 2) [0]"] {
            assert_eq!(Name::of(case), Name::of("a.T#adds"), "{case}");
        }
    }
}
