//! The watcher's thread: it waits for quiet, looks, and reports what differs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use foretest_core::Result;
use notify::EventKind;
use notify::event::ModifyKind;

use super::Changes;
use super::scope::{Scope, Snapshot};
use super::subscriptions::Subscriptions;
use crate::git::head::Head;
use crate::{GitDirs, git_dirs};

/// The quiet that ends one save. It is part of every round's time.
const AFTER_SAVE: Duration = Duration::from_millis(15);
/// The quiet that ends a burst, such as a refactoring or a switch of branch.
const AFTER_BURST: Duration = Duration::from_millis(250);
/// The quiet that a save gets when it looks half done.
const MID_SAVE: Duration = Duration::from_millis(150);
const PATHS_IN_A_SAVE: usize = 3;
/// Writes that never pause are reported this often.
const LONGEST_BURST: Duration = Duration::from_secs(5);

pub(super) enum Message {
    Notification(notify::Result<notify::Event>),
    Update { scope: Box<Scope>, since: SystemTime, reply: Sender<Result<Changes>> },
    End,
}

/// The notifications since the last look.
struct Notifications {
    paths: BTreeSet<PathBuf>,
    from_git: bool,
    overflowed: bool,
    is_mid_save: bool,
    first: Instant,
    last: Instant,
}

impl Notifications {
    fn new() -> Self {
        let now = Instant::now();
        Self {
            paths: BTreeSet::new(),
            from_git: false,
            overflowed: false,
            is_mid_save: false,
            first: now,
            last: now,
        }
    }

    fn ends_at(&self) -> Instant {
        let is_burst = self.overflowed || self.from_git || self.paths.len() > PATHS_IN_A_SAVE;
        let after_save = if self.is_mid_save { MID_SAVE } else { AFTER_SAVE };
        (self.last + if is_burst { AFTER_BURST } else { after_save }).min(self.first + LONGEST_BURST)
    }
}

pub(super) struct Debouncer {
    scope: Arc<Scope>,
    git: Option<GitDirs>,
    poll: Option<Duration>,
    subscriptions: Option<Subscriptions>,
    snapshot: Snapshot,
    head: Head,
    notifications: Option<Notifications>,
}

impl Debouncer {
    pub(super) fn new(scope: Scope, poll: Option<Duration>, messages: Sender<Message>) -> Result<Self> {
        let mut debouncer = Self {
            git: git_dirs(&scope.root),
            scope: Arc::new(scope),
            poll,
            subscriptions: poll.is_none().then(|| Subscriptions::new(messages)).transpose()?,
            snapshot: Snapshot::new(),
            head: Head::default(),
            notifications: None,
        };
        debouncer.look_everywhere()?;
        Ok(debouncer)
    }

    pub(super) fn run(mut self, inbox: &Receiver<Message>, mut on_change: impl FnMut(Result<Changes>)) {
        loop {
            let quiet = self
                .notifications
                .as_ref()
                .map(|notifications| notifications.ends_at().saturating_duration_since(Instant::now()));
            let message = match quiet.or(self.poll) {
                Some(wait) => inbox.recv_timeout(wait),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            match message {
                Ok(Message::Notification(event)) => self.hear(event),
                Ok(Message::Update { scope, since, reply }) => {
                    drop(reply.send(self.change_scope(*scope, since)))
                }
                Ok(Message::End) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if self.waits_for_the_rest() => {}
                Err(RecvTimeoutError::Timeout) => match self.look() {
                    Ok(changes) if changes == Changes::default() => {}
                    news => on_change(news),
                },
            }
        }
    }

    fn hear(&mut self, event: notify::Result<notify::Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            if let Some(subscriptions) = &mut self.subscriptions {
                subscriptions.doubt_all();
            }
            return self.noise_now().overflowed = true;
        };
        let may_end_a_watch =
            matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        // Windows also reports the folder around a file that has come or gone.
        let is_echo = |path: &PathBuf| event.kind == EventKind::Modify(ModifyKind::Any) && path.is_dir();
        for path in event.paths.into_iter().filter(|path| !is_echo(path)) {
            if may_end_a_watch && let Some(subscriptions) = &mut self.subscriptions {
                subscriptions.doubt(&path);
            }
            if self.may_move_head(&path) {
                self.noise_now().from_git = true;
            } else if self.scope.concerns(&path) {
                // A switch of branch writes files under git's lock, and moves `HEAD` after them.
                let is_locked = self.git.as_ref().is_some_and(|git| git.git_dir.join("index.lock").exists());
                let notifications = self.noise_now();
                notifications.from_git |= is_locked;
                notifications.paths.insert(path);
            }
        }
    }

    fn noise_now(&mut self) -> &mut Notifications {
        let notifications = self.notifications.get_or_insert_with(Notifications::new);
        (notifications.last, notifications.is_mid_save) = (Instant::now(), false);
        notifications
    }

    /// A new file may be about to replace another, and one that is gone or empty to be written.
    fn waits_for_the_rest(&mut self) -> bool {
        let Some(notifications) =
            self.notifications.as_mut().filter(|notifications| !notifications.is_mid_save)
        else {
            return false;
        };
        notifications.is_mid_save = notifications.paths.iter().any(|path| match path.metadata() {
            Ok(file) => file.len() == 0 || !self.snapshot.contains_key(path),
            Err(_) => self.snapshot.contains_key(path),
        });
        notifications.is_mid_save
    }

    fn may_move_head(&self, path: &Path) -> bool {
        let Some(git) = &self.git else { return false };
        path == git.git_dir.join("HEAD")
            || path.starts_with(git.common_dir.join("refs"))
            || (path.starts_with(&git.common_dir) && path.ends_with("reftable/tables.list"))
    }

    /// The folders whose files say where `HEAD` is.
    fn git_folders(&self) -> Vec<PathBuf> {
        let Some(git) = &self.git else { return Vec::new() };
        let mut folders =
            vec![git.git_dir.clone(), git.git_dir.join("reftable"), git.common_dir.join("reftable")];
        let around_branch = self.head.branch.iter().flat_map(|branch| Path::new(branch).ancestors().skip(1));
        folders.extend(around_branch.map(|folder| git.common_dir.join(folder).components().collect()));
        folders.retain(|folder| folder.is_dir());
        folders
    }

    fn look(&mut self) -> Result<Changes> {
        match self.notifications.take() {
            Some(notifications)
                if !notifications.overflowed
                    && !notifications.from_git
                    && self.are_known_files(&notifications.paths) =>
            {
                Ok(self.look_at_files(notifications.paths))
            }
            Some(_) => self.look_everywhere(),
            None => self.poll_until_quiet(),
        }
    }

    fn are_known_files(&self, paths: &BTreeSet<PathBuf>) -> bool {
        paths.iter().all(|path| self.snapshot.contains_key(path) && path.is_file())
    }

    /// The usual save, whose cost does not grow with the project.
    fn look_at_files(&mut self, mut paths: BTreeSet<PathBuf>) -> Changes {
        paths.retain(|path| match self.scope.look_at(path) {
            Some(state) => self.snapshot.insert(path.clone(), state) != Some(state),
            None => self.snapshot.remove(path).is_some(),
        });
        Changes { paths, head_moved: false }
    }

    fn poll_until_quiet(&mut self) -> Result<Changes> {
        let (mut all, started) = (Changes::default(), Instant::now());
        loop {
            let changes = self.look_everywhere()?;
            if changes == Changes::default() {
                return Ok(all);
            }
            all.head_moved |= changes.head_moved;
            all.paths.extend(changes.paths);
            if started.elapsed() > LONGEST_BURST {
                return Ok(all);
            }
            std::thread::sleep(AFTER_BURST);
        }
    }

    fn look_everywhere(&mut self) -> Result<Changes> {
        let old_head = self.head.clone();
        // What was made in a folder before its watch began is found by going round again.
        let folders = loop {
            self.head = self.git.as_ref().map(Head::read).unwrap_or_default();
            let folders = self.scope.folders();
            let wanted = folders.iter().cloned().chain(self.git_folders()).collect();
            if let Some(subscriptions) = &mut self.subscriptions
                && subscriptions.set(&wanted, &self.scope.root)?
            {
                continue;
            }
            break folders;
        };
        let old = std::mem::replace(&mut self.snapshot, self.scope.snapshot(&folders));
        let differs = |path: &&PathBuf| old.get(*path) != self.snapshot.get(*path);
        let paths = old.keys().chain(self.snapshot.keys()).filter(differs).cloned().collect();
        Ok(Changes { paths, head_moved: self.head != old_head })
    }

    fn change_scope(&mut self, scope: Scope, since: SystemTime) -> Result<Changes> {
        let old_scope = std::mem::replace(&mut self.scope, Arc::new(scope));
        let old = self.snapshot.clone();
        let mut changes = self.look_everywhere()?;
        // An editor may have emptied a file that it is about to write.
        let is_emptied = |path: &PathBuf| match (old.get(path), self.snapshot.get(path)) {
            (Some(Some(before)), Some(Some(now))) => before.size > 0 && now.size == 0,
            _ => false,
        };
        if changes.paths.iter().any(is_emptied) {
            std::thread::sleep(MID_SAVE);
            let later = self.look_everywhere()?;
            changes.head_moved |= later.head_moved;
            changes.paths.extend(later.paths);
        }
        changes.paths.retain(|path| match (old.get(path), self.snapshot.get(path)) {
            (Some(Some(_)), Some(Some(_))) => true,
            (_, Some(Some(stamp))) => stamp.changed_at >= since,
            (Some(_), None) => self.scope.covers(path) && !path.exists(),
            (None, Some(None)) => old_scope.look_at(path).is_some(),
            _ => false,
        });
        Ok(changes)
    }
}
