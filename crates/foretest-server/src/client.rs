//! A command that has a session do its work, if there is one that can.

use std::time::{Duration, Instant};

use foretest_core::event::{Summary, Verdict};
use foretest_core::{Cancel, Event, Result};
use foretest_orchestrator::{Answer, Emit, Question, RunRequest, Selection, Update, Workspace};
use foretest_sys::Connection;

use crate::protocol::{Found, Request, find_session};
use crate::{Notification, environment};

/// How long an interrupted client waits for the summary.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

/// Has the session do a run on its warm JVMs. `None` if there is none that can, or it ended first.
pub fn borrow_run(
    workspace: &Workspace,
    request: &RunRequest,
    cancel: &Cancel,
    tell: &mut dyn FnMut(Update),
) -> Option<Summary> {
    let emit: Emit<'_> = &mut |event| tell(Update::Event(event));
    connect(workspace, emit)?;
    workspace.wait_until_free(cancel, emit).ok()?;
    let mut connection = connect(workspace, emit)?;
    let mut out = connection.try_clone().ok()?;
    out.send(&Request::Run { environment: environment::fingerprint(workspace), request: request.clone() })
        .ok()?;
    let mut stopped_at = None;
    let mut gives_up = || {
        let stop = || {
            let _ = out.send(&());
            Instant::now()
        };
        cancel.is_requested() && stopped_at.get_or_insert_with(stop).elapsed() > TIME_TO_STOP
    };
    while !gives_up() {
        match connection.receive(&mut gives_up)? {
            Notification::Event(Event::Summary(summary)) => {
                if summary.verdict == Verdict::Cancelled && !cancel.is_requested() {
                    break;
                }
                tell(Update::Event(Event::Summary(summary.clone())));
                return Some(summary);
            }
            Notification::Event(event) => tell(Update::Event(event)),
            Notification::Early(result) => tell(Update::Early(result)),
            Notification::Printed(printed) => tell(Update::Printed(printed)),
            _ => {}
        }
    }
    None
}

/// The answer from the snapshot of a session that is running tests, for which the client would have to wait.
pub fn ask_session(
    workspace: &Workspace,
    question: &Question,
    selection: &Selection,
    cancel: &Cancel,
    emit: Emit<'_>,
) -> Option<Result<Answer>> {
    let mut connection = connect(workspace, emit)?;
    let (question, selection) = (question.clone(), selection.clone());
    connection
        .send(&Request::Ask { environment: environment::fingerprint(workspace), question, selection })
        .ok()?;
    let answer = connection.receive::<Option<Result<Answer>>>(|| cancel.is_requested())??;
    emit(Event::step("Answering from the build whose tests are running"));
    Some(answer)
}

fn connect(workspace: &Workspace, emit: Emit<'_>) -> Option<Connection> {
    match find_session(&workspace.root) {
        Found::Session(connection) => return Some(connection),
        Found::OtherVersion(words) => emit(Event::notice(words)),
        Found::Nobody => {}
    }
    None
}
