//! What JaCoCo's probes showed in one test JVM, scope by scope. The other end is `ProbeLog.java`.

use std::collections::HashMap;

use crate::exec_file::ClassProbes;

/// The path and text of the agent that writes the log.
pub const AGENT_SOURCE: (&str, &str) =
    ("foretest/coverage/ProbeLog.java", include_str!("../java/foretest/coverage/ProbeLog.java"));
/// Its manifest.
pub const AGENT_MANIFEST: [(&str, &str); 1] = [("Premain-Class", "foretest.coverage.ProbeLog")];
/// The file in the logs' folder that names the classes to log, one a line.
pub const CLASS_LIST: &str = "classes";

const DECLARED: u8 = 1;
const STARTED: u8 = 2;
const ENDED: u8 = 3;
const PROBES: u8 = 4;
const EXITED: u8 = 5;

/// A test, a container of tests, or the whole JVM.
#[derive(Debug, Default)]
pub struct Scope {
    /// The place of the scope around it, which is an earlier one. The JVM is first, and its own parent.
    pub parent: usize,
    /// A test's id, a class, or nothing.
    pub name: String,
    /// What was hit while it was open and no scope inside it was.
    pub hits: Vec<ClassProbes>,
}

/// The scopes of a log. `None` if JaCoCo could not be asked, or if the JVM died before it said anything.
pub fn read(mut bytes: &[u8]) -> Option<Vec<Scope>> {
    let mut log = Log { scopes: vec![Scope::default()], places: HashMap::new(), open: Vec::new() };
    let mut has_entry = false;
    while let Some((&kind, rest)) = bytes.split_first() {
        bytes = rest;
        let whole = match kind {
            PROBES => log.read_probes(&mut bytes),
            DECLARED | STARTED | ENDED | EXITED => log.read_event(kind, &mut bytes),
            _ => return None,
        };
        // An entry is cut off only if its JVM died, and then its test did not end.
        if whole.is_none() {
            break;
        }
        has_entry = true;
    }
    has_entry.then_some(log.scopes)
}

struct Log {
    scopes: Vec<Scope>,
    /// The JVM uses a number again once its scope is over.
    places: HashMap<u32, usize>,
    open: Vec<usize>,
}

impl Log {
    fn read_event(&mut self, kind: u8, bytes: &mut &[u8]) -> Option<()> {
        let (number, parent, name) = (number(bytes)?, number(bytes)?, text(bytes)?);
        let place = self.places.get(&number).copied();
        match kind {
            DECLARED => {
                let parent = self.places.get(&parent).copied().unwrap_or(0);
                self.places.insert(number, self.scopes.len());
                self.scopes.push(Scope { parent, name, hits: Vec::new() });
            }
            STARTED => self.open.extend(place),
            _ => self.open.retain(|&open| Some(open) != place),
        }
        Some(())
    }

    fn read_probes(&mut self, bytes: &mut &[u8]) -> Option<()> {
        let (id, name, count) = (u64::from_be_bytes(take(bytes)?), text(bytes)?, number(bytes)?);
        let bits = bytes.split_off(..count.div_ceil(8) as usize)?.to_vec();
        let has_open_child = |scope: usize| self.open.iter().any(|&open| self.scopes[open].parent == scope);
        let mut owners: Vec<usize> =
            self.open.iter().copied().filter(|&scope| !has_open_child(scope)).collect();
        if owners.is_empty() {
            owners.push(0);
        }
        let probes = ClassProbes { id, name, count, bits };
        for owner in owners {
            self.scopes[owner].hits.push(probes.clone());
        }
        Some(())
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn number(bytes: &mut &[u8]) -> Option<u32> {
    take(bytes).map(u32::from_be_bytes)
}

fn text(bytes: &mut &[u8]) -> Option<String> {
    let length = u16::from_be_bytes(take(bytes)?);
    let encoded = bytes.split_off(..usize::from(length))?;
    Some(cesu8::from_java_cesu8(encoded).unwrap_or_else(|_| String::from_utf8_lossy(encoded)).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(kind: u8, scope: u8, parent: u8) -> Vec<u8> {
        vec![kind, 0, 0, 0, scope, 0, 0, 0, parent, 0, 0]
    }

    fn hit(id: u8) -> Vec<u8> {
        vec![PROBES, 0, 0, 0, 0, 0, 0, 0, id, 0, 1, b'A', 0, 0, 0, 1, 1]
    }

    fn log() -> Vec<u8> {
        let start = |scope, parent| [event(DECLARED, scope, parent), event(STARTED, scope, 0)].concat();
        let ends = [event(ENDED, 6, 0), event(ENDED, 7, 0)].concat();
        [hit(1), start(5, 0), hit(2), start(6, 5), start(7, 5), hit(3), ends, hit(4)].concat()
    }

    #[test]
    fn a_hit_goes_to_each_innermost_open_scope() {
        let ids = |scope: &Scope| scope.hits.iter().map(|hit| hit.id).collect::<Vec<_>>();
        let found: Vec<_> = read(&log()).unwrap().iter().map(ids).collect();
        assert_eq!(found, [vec![1], vec![2, 4], vec![3], vec![3]]);
    }

    #[test]
    fn a_log_that_is_cut_off_keeps_its_whole_entries() {
        let log = log();
        assert!((0..log.len()).all(|end| read(&log[..end]).is_some() == (end >= hit(1).len())));
    }
}
