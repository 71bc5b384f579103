//! Git hooks, commit checkouts and file watching for foretest. Nothing here knows Java.

mod background;
mod checkout;
mod files;
mod git;
mod install;
mod stage;
mod watch;

pub use background::{Finished, Job, Queue, Run, State, notify_desktop, run_user_command};
pub use checkout::{Checkout, Content};
pub use git::{Commit, GitDirs, HOOK_VARIABLES, Location, commits_in, find_commit, git_dirs};
pub use install::{Hook, Installed, Refusal};
pub use stage::{Stage, pushed_commits};
pub use watch::{Changes, WatchSet, Watcher};
