//! How a client and a host greet each other, and what a client may ask. Each connection has one request.

use std::fmt::Display;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

use foretest_core::Fingerprint;
use foretest_orchestrator::config::{Probability, Span, Strategy, TestGlob};
use foretest_orchestrator::{Debugger, Question, RunOptions, RunRequest, Selection, Shard, Target};
use foretest_sys::Connection;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Command;

pub(crate) const TOPIC: &str = "run";
/// What each end sends first, as one string in every release. The number grows when a message changes.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), ", protocol 1");
/// For what the other end answers without any work.
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Answered with the run's notifications, unless the environment is not the host's.
    Run {
        environment: Fingerprint,
        #[serde(with = "RunRequestFields")]
        request: RunRequest,
    },
    /// Answered with a `Result<Answer>`, if tests of the current sources are running.
    Ask {
        environment: Fingerprint,
        question: Question,
        #[serde(with = "SelectionFields")]
        selection: Selection,
    },
    /// Answered with every notification for editors, for as long as both ends last.
    Follow,
    /// Answered with `true`.
    Command(Command),
    /// Answered with a `FileReach`, once there is an analysis.
    File(PathBuf),
    /// Answered with what `Analysis::tests` gives.
    Tests,
    /// Answered with what `Analysis::failing` gives.
    Failing,
    /// From a terminal that wants to be the host. Answered with whether the host gives way.
    HandOver,
}

/// Who listens for a working tree.
pub(crate) enum Found {
    Nobody,
    /// A host that cannot be talked to, and what to tell the user.
    OtherVersion(String),
    Session(Connection),
}

pub(crate) fn find_session(root: &Path) -> Found {
    // A host that is just ending hangs up as the first release did, so that has to happen twice.
    let mut theirs = None;
    for _ in 0..2 {
        let Some(mut connection) = Connection::to(TOPIC, root) else { return Found::Nobody };
        theirs = connection.send(&VERSION).ok().and_then(|()| soon::<String>(&mut connection));
        match theirs.as_deref() {
            Some(VERSION) => return Found::Session(connection),
            Some(_) => break,
            None => {}
        }
    }
    let theirs = theirs.as_deref().unwrap_or("an earlier one");
    Found::OtherVersion(format!(
        "The session in this working tree is of another version of foretest ({theirs}; this is {VERSION}), so this one works alone."
    ))
}

/// The host's side of the greeting. `None` for a client of another version, which has been told so.
pub(crate) fn receive_request(connection: &mut Connection) -> Option<Request> {
    let theirs: String = soon(connection)?;
    connection.send(&VERSION).ok()?;
    if theirs != VERSION {
        return None;
    }
    soon(connection)
}

pub(crate) fn soon<T: serde::de::DeserializeOwned>(connection: &mut Connection) -> Option<T> {
    let asked = Instant::now();
    connection.receive(|| asked.elapsed() > TIME_TO_ANSWER)
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RunRequest")]
struct RunRequestFields {
    #[serde(with = "RunOptionsFields")]
    options: RunOptions,
    targets: Vec<Target>,
    show_output: bool,
    debugger: Option<Debugger>,
    wants_snapshot: bool,
    follows_a_save: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RunOptions")]
struct RunOptionsFields {
    #[serde(with = "SelectionFields")]
    selection: Selection,
    fail_fast: bool,
    fail_on_pending: bool,
    jobs: Option<NonZeroU16>,
    #[serde(serialize_with = "texts", deserialize_with = "at_most_one")]
    timeout: Option<Span>,
    no_confirm: bool,
    verify: bool,
    mark_known: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Selection")]
struct SelectionFields {
    #[serde(serialize_with = "texts", deserialize_with = "at_most_one")]
    strategy: Option<Strategy>,
    #[serde(serialize_with = "texts", deserialize_with = "at_most_one")]
    threshold: Option<Probability>,
    #[serde(serialize_with = "texts", deserialize_with = "at_most_one")]
    budget: Option<Span>,
    all: bool,
    modules: Vec<String>,
    #[serde(serialize_with = "texts", deserialize_with = "parsed")]
    tests: Vec<TestGlob>,
    exclude_tags: Vec<String>,
    #[serde(serialize_with = "texts", deserialize_with = "at_most_one")]
    shard: Option<Shard>,
    failed_only: bool,
    previous: Option<PathBuf>,
    skip_slower_than: Option<Duration>,
}

/// Values travel as they are typed.
fn texts<S: Serializer>(values: impl IntoIterator<Item: Display>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(values.into_iter().map(|value| value.to_string()))
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<Vec<T>, D::Error> {
    Vec::<String>::deserialize(from)?
        .iter()
        .map(|text| text.parse().map_err(serde::de::Error::custom))
        .collect()
}

fn at_most_one<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<Option<T>, D::Error> {
    Ok(parsed(from)?.pop())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_arrives_as_it_was_sent() {
        let mut request = RunRequest { targets: vec![Target::Name("A.b".into())], ..RunRequest::default() };
        request.options.timeout = Some("1500ms".parse().unwrap());
        request.options.selection = Selection {
            strategy: Some(Strategy::Sbrm),
            threshold: Some("0.125".parse().unwrap()),
            budget: Some("2m".parse().unwrap()),
            tests: vec!["A#b[1]*".parse().unwrap()],
            shard: Some("2/3".parse().unwrap()),
            ..Selection::default()
        };
        let sent = format!("{request:?}");
        let json = serde_json::to_string(&Request::Run { environment: Fingerprint(1), request }).unwrap();
        let Request::Run { request, .. } = serde_json::from_str(&json).unwrap() else { panic!("{json}") };
        assert_eq!(format!("{request:?}"), sent);
    }

    #[cfg(unix)]
    #[test]
    fn each_end_learns_that_the_other_is_of_another_version() {
        use foretest_sys::Listener;
        let folder = tempfile::tempdir().unwrap();
        let later_host = Listener::open(TOPIC, folder.path(), |mut connection, _| {
            soon::<String>(&mut connection);
            connection.send(&"9.0.0").unwrap();
        });
        assert!(matches!(find_session(folder.path()), Found::OtherVersion(words) if words.contains("9.0.0")));
        drop(later_host);

        let folder = tempfile::tempdir().unwrap();
        let _host = Listener::open(TOPIC, folder.path(), |mut connection, _| {
            let is_served = receive_request(&mut connection).is_some();
            connection.send(&is_served).unwrap();
        });
        let mut later_client = Connection::to(TOPIC, folder.path()).unwrap();
        later_client.send(&"9.0.0").unwrap();
        assert_eq!(soon::<String>(&mut later_client).as_deref(), Some(VERSION));
        assert_eq!(soon(&mut later_client), Some(false));
    }
}
