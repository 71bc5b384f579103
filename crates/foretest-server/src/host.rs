//! Answers clients, each on a thread of its own.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use foretest_core::{Cancel, Event};
use foretest_orchestrator::{RunRequest, Snapshot, Workspace};
use foretest_sys::{Connection, Listener, POLL};

use crate::protocol::{Request, TOPIC, receive_request};
use crate::rounds::Message;
use crate::shared::{MOST_NAMED, Phase, Shared};
use crate::worker::Job;
use crate::{Notification, environment};

/// How often an idle connection to an editor looks whether the session has ended.
const IDLE_POLL: Duration = Duration::from_millis(200);

/// Takes clients for as long as the listener lives. A request that is declined gets no answer.
pub(crate) fn listen(workspace: &Workspace, shared: &Arc<Shared>) -> Option<Listener> {
    let (ours, shared) = (environment::fingerprint(workspace), Arc::clone(shared));
    Listener::open(TOPIC, &workspace.root, move |mut client, closed| {
        let Some(request) = receive_request(&mut client) else { return };
        let analysis = || shared.analysis();
        let served = match request {
            Request::Run { environment, .. } | Request::Ask { environment, .. } if environment != ours => {
                Ok(())
            }
            Request::Run { request, .. } => run_for(client, request, &shared, &closed),
            Request::Ask { question, selection, .. } => {
                let answer = current_snapshot(&shared, &closed)
                    .and_then(|snapshot| snapshot.answer(&question, &selection));
                client.send(&answer)
            }
            Request::Follow => keep_told(client, &shared, &closed),
            Request::Command(command) => client.send(&shared.rounds.send(Message::Command(command)).is_ok()),
            Request::File(file) => {
                client.send(&analysis().and_then(|analysis| analysis.file(&file, MOST_NAMED).ok()))
            }
            Request::Tests => client.send(&analysis().map(|analysis| analysis.tests())),
            Request::Failing => client.send(&analysis().map(|analysis| analysis.failing())),
            Request::HandOver => {
                let gives_way = !shared.is_hosted_by_terminal();
                if gives_way {
                    let _ = shared.rounds.send(Message::End);
                }
                client.send(&gives_way)
            }
        };
        if let Err(error) = served {
            tracing::debug!("lost a client: {error}");
        }
    })
}

fn run_for(mut client: Connection, request: RunRequest, shared: &Shared, closed: &Cancel) -> io::Result<()> {
    let mut back = client.try_clone()?;
    let cancel = Cancel::default();
    let (sender, notifications) = channel();
    let host = if shared.is_hosted_by_terminal() { "watch" } else { "lsp" };
    let _ = sender.send(Notification::Event(Event::step(format!("Borrowing the JVMs of `foretest {host}`"))));
    let _ = shared.jobs.send(Some(Job { request, cancel: cancel.clone(), client: Some(sender) }));
    // A client that reads slowly holds up only this thread.
    std::thread::spawn(move || {
        let _ = notifications.iter().try_for_each(|notification| back.send(&notification));
        back.hang_up();
    });
    // A message from the client stops the run, and so does its end or the session's.
    client.receive::<()>(|| closed.is_requested());
    cancel.request();
    Ok(())
}

/// The build whose tests are running, unless the sources have changed since. It waits for the compiler.
fn current_snapshot(shared: &Shared, closed: &Cancel) -> Option<Arc<Snapshot>> {
    while !closed.is_requested() {
        let phase = shared.phase().clone();
        match phase {
            Phase::Behind => return None,
            Phase::Building => std::thread::sleep(POLL),
            Phase::Testing(snapshot) => return Some(snapshot),
        }
    }
    None
}

fn keep_told(mut editor: Connection, shared: &Shared, closed: &Cancel) -> io::Result<()> {
    let notifications = shared.add_editor();
    let _ = shared.rounds.send(Message::EditorJoined);
    while !closed.is_requested() {
        match notifications.recv_timeout(IDLE_POLL) {
            Ok(notification) => editor.send(&notification)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}
