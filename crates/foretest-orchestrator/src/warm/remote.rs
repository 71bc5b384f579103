//! Lets a run in another checkout of the project, such as a hook's, get early answers from a session.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Duration;

use foretest_core::event::TestResult;
use foretest_core::{Cancel, Fingerprint, Fingerprinter};
use foretest_java::Launch;
use foretest_jvm::{Batch, Timeouts};
use foretest_sys::{Connection, Listener};
use serde::{Deserialize, Serialize};

use super::version::Version;
use super::{CatchUp, Question, SharedEarlyJvm};

const TOPIC: &str = "early answers";
/// The session's own next question waits for this one.
const TIME_FOR_A_TEST: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Request {
    root: PathBuf,
    launch: Fingerprint,
    folders: Vec<PathBuf>,
    /// Each root class with its tests.
    batches: Vec<(String, Vec<String>)>,
}

/// A run in the session's own tree that did not borrow from it has asked to be left alone.
pub(super) fn serve(shared_dir: &Path, root: &Path, early: SharedEarlyJvm) -> Option<Listener> {
    let root = root.to_owned();
    Listener::open(TOPIC, shared_dir, move |mut line, closed| {
        let Some(request) = line.receive::<Request>(|| closed.is_requested()) else { return };
        let Ok(mut early) = early.try_lock() else { return };
        if request.root == root || early.launch().map(identify) != Some(request.launch) {
            return;
        }
        let timeouts = Timeouts { other: Some(TIME_FOR_A_TEST), ..Timeouts::default() };
        let batch = |(root, tests)| Batch { root, tests, whole: false, timeouts: timeouts.clone() };
        let batches = request.batches.into_iter().map(batch).collect();
        let question = Question { batches, busy_limits: Default::default(), catch_up: CatchUp::Reload };
        let has_left = Cancel::default();
        early.answer(&Version::in_folders(request.folders), &question, &has_left, &mut |result| {
            if line.send(&result).is_err() {
                has_left.request();
            }
        });
    })
}

pub(super) fn is_served(shared_dir: &Path) -> bool {
    Connection::to(TOPIC, shared_dir).is_some()
}

pub(super) fn ask(
    shared_dir: &Path,
    root: &Path,
    launch: &Launch,
    version: &Version,
    question: &Question,
) -> Option<Connection> {
    let batches = question.batches.iter().map(|batch| (batch.root.clone(), batch.tests.clone())).collect();
    let request = Request {
        root: root.to_owned(),
        launch: identify(launch),
        folders: version.folders.clone(),
        batches,
    };
    let mut line = Connection::to(TOPIC, shared_dir)?;
    line.send(&request).ok().map(|()| line)
}

pub(super) fn receive(mut line: Connection, stop: &Cancel, answers: &Sender<TestResult>) {
    while line.receive(|| stop.is_requested()).is_some_and(|result| answers.send(result).is_ok()) {}
}

/// The same in two checkouts that launch the suite alike.
fn identify(launch: &Launch) -> Fingerprint {
    let mut all = Fingerprinter::default();
    all.add(&launch.suite.module).add(&launch.suite.execution).add_number(launch.fingerprint.0);
    launch.jars.iter().fold(&mut all, |all, jar| all.add_number(jar.fingerprint.0)).finish()
}
