//! The thread that owns the pipeline. Its JVMs are tied to this thread, so it lasts as long as they must.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use foretest_core::event::{Status, Summary};
use foretest_core::{Cancel, Event, Result};
use foretest_orchestrator::{Config, Pipeline, RunRequest, Snapshot, Update, Watched, Workspace};
use foretest_trigger::WatchSet;

use crate::Notification;
use crate::rounds::Message;
use crate::shared::{Phase, Shared};

/// Where sources and build files usually are. These serve until the build has said where they are.
/// The `?` leaves out `.gradle`, where Gradle writes while it is being asked.
const USUAL_PLACES: [&str; 6] =
    ["**/src", "**/pom.xml", "**/?*.gradle", "**/*.gradle.kts", "gradle", "gradle.properties"];

/// One run: a round, or a client's own.
pub(crate) struct Job {
    pub(crate) request: RunRequest,
    pub(crate) cancel: Cancel,
    /// Where its notifications go, if it is a client's.
    pub(crate) client: Option<Sender<Notification>>,
}

/// The pipeline, and the text of the configuration that it was opened with.
type Opened = (Pipeline, [Option<Vec<u8>>; 2]);

pub(crate) struct Worker {
    /// The workspace as the host first opened it.
    pub(crate) first: Workspace,
    pub(crate) configure: Arc<dyn Fn(Workspace) -> Workspace + Send + Sync>,
    pub(crate) shared: Arc<Shared>,
    /// The snapshots to analyse for editors.
    pub(crate) snapshots: Sender<Arc<Snapshot>>,
}

impl Worker {
    pub(crate) fn serve(&self, queue: &Receiver<Option<Job>>) {
        let mut opened = None;
        while let Ok(Some(mut job)) = queue.recv() {
            job.request.wants_snapshot = true;
            *self.shared.phase() = Phase::Building;
            let mut snapshot = None;
            let mut take = |update| self.take(update, &job, &mut snapshot);
            match self.refresh(&mut opened) {
                Ok(pipeline) => _ = pipeline.run_request(&job.request, &job.cancel, &mut take),
                Err(error) => {
                    let mut summary = Summary::default();
                    summary.end_with(error.kind);
                    take(Update::Event(Event::Error(error)));
                    take(Update::Event(Event::Summary(summary)));
                }
            }
            if job.client.is_none() {
                let watched =
                    opened.as_ref().map(|(pipeline, _)| pipeline.watched().clone()).unwrap_or_default();
                let _ =
                    self.shared.rounds.send(Message::RoundEnded(Box::new(watch_set(&self.first, watched))));
            }
        }
    }

    /// `latest` is the job's snapshot, once it has one.
    fn take(&self, update: Update, job: &Job, latest: &mut Option<Arc<Snapshot>>) {
        let shared = &self.shared;
        let notification = match update {
            Update::Snapshot(snapshot) => return self.publish(latest.insert(snapshot)),
            Update::Event(Event::Rank(_)) => return,
            Update::Event(event) => {
                self.note(&event, job, latest.as_ref());
                Notification::Event(event)
            }
            Update::Printed(printed) if job.client.is_none() && printed.shown.is_empty() => return,
            Update::Printed(printed) => Notification::Printed(printed),
            Update::Early(result) => Notification::Early(result),
            Update::DebuggerAwaited { port } => Notification::DebuggerAwaited { port },
        };
        let is_last = matches!(notification, Notification::Event(Event::Summary(_)));
        match &job.client {
            Some(client) => {
                shared.tell_editors(&notification);
                let _ = client.send(notification);
            }
            None => shared.tell_all(notification),
        }
        if let Some(snapshot) = latest.take_if(|_| is_last && shared.has_editors()) {
            let _ = self.snapshots.send(snapshot);
        }
    }

    fn publish(&self, snapshot: &Arc<Snapshot>) {
        let mut phase = self.shared.phase();
        if !matches!(*phase, Phase::Behind) {
            *phase = Phase::Testing(Arc::clone(snapshot));
        }
        // Later analyses wait for the run's end, so that they take no time from its first failure.
        if self.shared.has_editors() && self.shared.analysis().is_none() {
            let _ = self.snapshots.send(Arc::clone(snapshot));
        }
    }

    fn note(&self, event: &Event, job: &Job, snapshot: Option<&Arc<Snapshot>>) {
        match event {
            Event::Plan(_) if job.client.is_none() => drop(self.shared.rounds.send(Message::TestsBegan)),
            Event::Test(result) if result.status == Status::Failed && self.shared.has_editors() => {
                let places = snapshot.map(|snapshot| snapshot.places(result)).unwrap_or_default();
                self.shared.tell_editors(&Notification::Failure(result.clone(), places));
            }
            Event::Summary(_) => *self.shared.phase() = Phase::Behind,
            _ => {}
        }
    }

    /// Opens the pipeline, and again whenever the configuration has changed.
    fn refresh<'a>(&self, opened: &'a mut Option<Opened>) -> Result<&'a mut Pipeline> {
        let Workspace { root, state_dir, extra_build_args, .. } = &self.first;
        let texts = [Config::FILE, Config::LOCAL_FILE].map(|name| std::fs::read(root.join(name)).ok());
        let current = match opened.take().filter(|(_, earlier)| *earlier == texts) {
            Some(current) => current,
            None => {
                let workspace = Workspace::open(root.clone(), state_dir.clone(), extra_build_args)?;
                let mut pipeline = Pipeline::open((self.configure)(workspace))?;
                pipeline.keep_warm();
                let rounds = self.shared.rounds.clone();
                pipeline.on_test_write(move |path| drop(rounds.send(Message::TestWrote(path))));
                (pipeline, texts)
            }
        };
        Ok(&mut opened.insert(current).0)
    }
}

pub(crate) fn watch_set(workspace: &Workspace, watched: Watched) -> WatchSet {
    let Watched { folders, mut files, listings, mut globs, outputs, is_complete } = watched;
    files.extend([Config::FILE, Config::LOCAL_FILE].map(|name| workspace.root.join(name)));
    if !is_complete {
        globs.extend(USUAL_PLACES.map(String::from));
    }
    WatchSet { folders, files, listings, globs, excluded: outputs }
}
