//! What the threads of a session share: its users, its queues, and what is known of the latest build.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foretest_orchestrator::{Analysis, Snapshot};

use crate::Notification;
use crate::rounds::Message;
use crate::worker::Job;

/// The tests that an editor is told of for each method.
pub(crate) const MOST_NAMED: usize = 15;

pub(crate) struct Shared {
    pub(crate) rounds: Sender<Message>,
    /// `None` ends the worker.
    pub(crate) jobs: Sender<Option<Job>>,
    /// The terminal that hosts the session, if one does.
    terminal: Option<Box<dyn Fn(Notification) + Send + Sync>>,
    editors: Mutex<Vec<Sender<Notification>>>,
    phase: Mutex<Phase>,
    analysis: Mutex<Option<Arc<Analysis>>>,
}

/// How far the worker is with the sources as they are now.
#[derive(Clone)]
pub(crate) enum Phase {
    /// It is idle, or the sources have changed since it began.
    Behind,
    Building,
    Testing(Arc<Snapshot>),
}

impl Shared {
    pub(crate) fn new(
        rounds: Sender<Message>,
        jobs: Sender<Option<Job>>,
        terminal: Option<Box<dyn Fn(Notification) + Send + Sync>>,
    ) -> Self {
        Self {
            rounds,
            jobs,
            terminal,
            editors: Mutex::default(),
            phase: Mutex::new(Phase::Behind),
            analysis: Mutex::default(),
        }
    }

    pub(crate) fn is_hosted_by_terminal(&self) -> bool {
        self.terminal.is_some()
    }

    /// Adds an editor, until it drops the receiver.
    pub(crate) fn add_editor(&self) -> Receiver<Notification> {
        let (sender, receiver) = channel();
        locked(&self.editors).push(sender);
        receiver
    }

    pub(crate) fn has_editors(&self) -> bool {
        !locked(&self.editors).is_empty()
    }

    pub(crate) fn tell_all(&self, notification: Notification) {
        self.tell_editors(&notification);
        if let Some(terminal) = &self.terminal {
            terminal(notification);
        }
    }

    pub(crate) fn tell_editors(&self, notification: &Notification) {
        locked(&self.editors).retain(|editor| editor.send(notification.clone()).is_ok());
    }

    pub(crate) fn phase(&self) -> MutexGuard<'_, Phase> {
        locked(&self.phase)
    }

    pub(crate) fn analysis(&self) -> Option<Arc<Analysis>> {
        locked(&self.analysis).clone()
    }

    /// Analyses the latest of the snapshots, again and again. The last analysis answers meanwhile.
    pub(crate) fn analyse(&self, snapshots: &Receiver<Arc<Snapshot>>) {
        while let Ok(first) = snapshots.recv() {
            let mut latest = snapshots.try_iter().last().unwrap_or(first);
            if let Some(earlier) = self.analysis() {
                latest = latest.completed_by(&earlier);
            }
            match latest.analyse() {
                Ok(analysis) => {
                    // Freeing a large one takes time, which must not be under the lock.
                    let _earlier = locked(&self.analysis).replace(Arc::new(analysis));
                    self.tell_editors(&Notification::Analysed);
                }
                Err(error) => {
                    self.tell_editors(&Notification::Warning(format!("Cannot read the records: {error}")))
                }
            }
        }
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
