// What `foretest_trigger` exported at 50c573c. Written by `.ci/exports/generate`.

use crate::*;

const _: fn(foretest_trigger::Changes) -> (BTreeSet<PathBuf>, bool) = |foretest_trigger::Changes { paths, head_moved }| (paths, head_moved);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_trigger::Changes> };

const _: fn(&Path, &Path, &foretest_core::Cancel) -> foretest_core::Result<foretest_trigger::Checkout> = foretest_trigger::Checkout::open;
const _: fn(&foretest_trigger::Checkout) -> PathBuf = foretest_trigger::Checkout::project_root;
const _: fn(&foretest_trigger::Checkout, foretest_trigger::Content<'_>, &[String], &foretest_core::Cancel) -> foretest_core::Result<Vec<String>> = foretest_trigger::Checkout::update;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_trigger::Checkout> };

const _: fn(foretest_trigger::Commit) -> (String, String) = |foretest_trigger::Commit { id, subject }| (id, subject);
const _: () = { fn names<'this>() { let _: fn(&'this foretest_trigger::Commit) -> &'this str = foretest_trigger::Commit::short_id; } };
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + Eq + PartialEq + Debug + Display + Send + Sync>() {} has::<foretest_trigger::Commit> };

const _: fn(foretest_trigger::Content<'static>) = |value| {
    use foretest_trigger::Content as Enum;
    use Enum::Commit as _;
    match value {
        Enum::Commit(field0) => { let _: (&'static str,) = (field0,); }
        Enum::Staged(field0) => { let _: (Option<&'static Path>,) = (field0,); }
        Enum::WorkingTree => {}
    }
};
const _: fn() = { fn has<T: Clone + Debug + Copy + Send + Sync>() {} has::<foretest_trigger::Content<'static>> };

const _: fn(foretest_trigger::Finished) -> (foretest_trigger::Commit, foretest_core::event::Summary, Option<String>) = |foretest_trigger::Finished { commit, summary, cause }| (commit, summary, cause);
const _: fn(&foretest_trigger::Finished) -> bool = foretest_trigger::Finished::is_red;
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_trigger::Finished> };

const _: fn(foretest_trigger::GitDirs) -> (PathBuf, PathBuf, PathBuf) = |foretest_trigger::GitDirs { common_dir, git_dir, work_tree }| (common_dir, git_dir, work_tree);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Send + Sync>() {} has::<foretest_trigger::GitDirs> };

const _: &[&str] = foretest_trigger::HOOK_VARIABLES;

const _: () = { fn names<'a>() { let _: fn(&'a foretest_trigger::Location, foretest_trigger::Stage) -> foretest_core::Result<foretest_trigger::Hook<'a>> = foretest_trigger::Hook::find; } };
const _: () = { fn names<'a>() { let _: fn(&foretest_trigger::Hook<'a>) -> PathBuf = foretest_trigger::Hook::path; } };
const _: () = { fn names<'a>() { let _: fn(&foretest_trigger::Hook<'a>) -> bool = foretest_trigger::Hook::is_installed; } };
const _: () = { fn names<'a>() { let _: fn(&foretest_trigger::Hook<'a>, &[String]) -> foretest_core::Result<Option<foretest_trigger::Refusal>> = foretest_trigger::Hook::refusal; } };
const _: () = { fn names<'a>() { let _: fn(&foretest_trigger::Hook<'a>) -> Option<PathBuf> = foretest_trigger::Hook::binary; } };
const _: () = { fn names<'a>() { let _: fn(&foretest_trigger::Hook<'a>, &Path, &[String]) -> foretest_core::Result<foretest_trigger::Installed> = foretest_trigger::Hook::install; } };
const _: () = { fn names<'a>() { let _: fn(&foretest_trigger::Hook<'a>) -> foretest_core::Result<bool> = foretest_trigger::Hook::uninstall; } };
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_trigger::Hook<'static>> };

const _: fn(foretest_trigger::Installed) -> (bool, Option<PathBuf>) = |foretest_trigger::Installed { changed, earlier }| (changed, earlier);
const _: fn() = { fn has<T: Eq + PartialEq + Debug + Send + Sync>() {} has::<foretest_trigger::Installed> };

const _: () = { fn names<'this>() { let _: fn(&'this foretest_trigger::Job) -> &'this foretest_trigger::Run = foretest_trigger::Job::run; } };
const _: fn(&mut foretest_trigger::Job, &foretest_core::Cancel) -> foretest_core::Result<()> = foretest_trigger::Job::await_turn;
const _: fn(&mut foretest_trigger::Job, &foretest_core::event::Event) -> foretest_core::Result<()> = foretest_trigger::Job::record;
const _: fn(&mut foretest_trigger::Job, foretest_core::event::Summary) -> foretest_core::Result<Option<(foretest_trigger::Finished, Option<foretest_trigger::Finished>)>> = foretest_trigger::Job::finish;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_trigger::Job> };

const _: fn(foretest_trigger::Location) -> (foretest_trigger::GitDirs, String) = |foretest_trigger::Location { dirs, folder }| (dirs, folder);
const _: fn(&Path) -> foretest_core::Result<foretest_trigger::Location> = foretest_trigger::Location::of;
const _: fn(&foretest_trigger::Location) -> PathBuf = foretest_trigger::Location::project_root;
const _: fn(&foretest_trigger::Location) -> PathBuf = foretest_trigger::Location::hook_folder;
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_trigger::Location> };

const _: fn(&foretest_trigger::Queue, &str, &foretest_core::Cancel) -> foretest_core::Result<foretest_trigger::Job> = foretest_trigger::Queue::take;
const _: fn(&foretest_trigger::Location) -> foretest_trigger::Queue = foretest_trigger::Queue::of;
const _: fn(&Path) -> foretest_core::Result<foretest_trigger::Queue> = foretest_trigger::Queue::near;
const _: () = { fn names<'this>() { let _: fn(&'this foretest_trigger::Queue) -> &'this foretest_trigger::Location = foretest_trigger::Queue::location; } };
const _: () = { fn calls(this: &foretest_trigger::Queue, worker: impl FnOnce(&str) -> Command) -> foretest_core::Result<foretest_trigger::Run> { foretest_trigger::Queue::submit(this, worker) } };
const _: fn(&foretest_trigger::Queue) -> Option<foretest_trigger::Run> = foretest_trigger::Queue::latest;
const _: fn(&foretest_trigger::Queue, &foretest_trigger::Run) -> foretest_trigger::State = foretest_trigger::Queue::state;
const _: fn(&foretest_trigger::Queue, &foretest_core::Cancel) -> foretest_core::Result<Option<foretest_trigger::Run>> = foretest_trigger::Queue::wait;
const _: fn(&foretest_trigger::Queue, &foretest_trigger::Run) -> foretest_core::Result<()> = foretest_trigger::Queue::stop;
const _: () = { fn calls(this: &foretest_trigger::Queue, run: &foretest_trigger::Run) -> impl Iterator<Item = foretest_core::event::Event> + use<> { foretest_trigger::Queue::events(this, run) } };
const _: fn(&foretest_trigger::Queue, &foretest_trigger::Run) -> PathBuf = foretest_trigger::Queue::events_file;
const _: fn(&foretest_trigger::Queue, &foretest_trigger::Run) -> PathBuf = foretest_trigger::Queue::log;
const _: fn(&foretest_trigger::Queue) -> Option<foretest_trigger::Finished> = foretest_trigger::Queue::take_news;
const _: fn() = { fn has<T: Clone + Debug + Send + Sync>() {} has::<foretest_trigger::Queue> };

const _: fn(foretest_trigger::Refusal) -> (foretest_core::Error, String) = |foretest_trigger::Refusal { error, lines }| (error, lines);
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_trigger::Refusal> };

const _: fn(foretest_trigger::Run) -> (foretest_trigger::Commit,) = |foretest_trigger::Run { commit, .. }| (commit,);
const _: fn() = { fn has<T: serde::Serialize + serde::de::DeserializeOwned + Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_trigger::Run> };

const _: fn(foretest_trigger::Stage) = |value| {
    use foretest_trigger::Stage as Enum;
    use Enum::PostCommit as _;
    match value {
        Enum::PostCommit => {}
        Enum::PreCommit => {}
        Enum::PrePush => {}
    }
};
const _: [foretest_trigger::Stage; 3] = foretest_trigger::Stage::ALL;
const _: fn(foretest_trigger::Stage) -> &'static str = foretest_trigger::Stage::name;
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Debug + Display + Copy + Send + Sync>() {} has::<foretest_trigger::Stage> };

const _: fn(foretest_trigger::State) = |value| {
    use foretest_trigger::State as Enum;
    use Enum::Waiting as _;
    match value {
        Enum::Waiting => {}
        Enum::Running => {}
        Enum::Finished(field0) => { let _: (foretest_trigger::Finished,) = (field0,); }
        Enum::Lost => {}
    }
};
const _: fn() = { fn has<T: Clone + PartialEq + Debug + Send + Sync>() {} has::<foretest_trigger::State> };

const _: fn(foretest_trigger::WatchSet) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>, BTreeSet<PathBuf>, BTreeSet<String>, BTreeSet<PathBuf>) = |foretest_trigger::WatchSet { folders, files, listings, globs, excluded }| (folders, files, listings, globs, excluded);
const _: fn() = { fn has<T: Clone + Eq + PartialEq + Default + Debug + Send + Sync>() {} has::<foretest_trigger::WatchSet> };

const _: () = { fn calls(root: &Path, set: foretest_trigger::WatchSet, poll: Option<Duration>, on_change: impl FnMut(foretest_core::Result<foretest_trigger::Changes>) + Send + 'static) -> foretest_core::Result<foretest_trigger::Watcher> { foretest_trigger::Watcher::start(root, set, poll, on_change) } };
const _: fn(&foretest_trigger::Watcher, foretest_trigger::WatchSet, SystemTime) -> foretest_core::Result<foretest_trigger::Changes> = foretest_trigger::Watcher::update;
const _: fn() = { fn has<T: Debug + Send + Sync>() {} has::<foretest_trigger::Watcher> };

const _: fn(&foretest_trigger::GitDirs, &str) -> foretest_core::Result<Vec<foretest_trigger::Commit>> = foretest_trigger::commits_in;

const _: fn(&foretest_trigger::GitDirs, &str) -> foretest_core::Result<foretest_trigger::Commit> = foretest_trigger::find_commit;

const _: fn(&Path) -> Option<foretest_trigger::GitDirs> = foretest_trigger::git_dirs;

const _: fn(&str, &str) -> foretest_core::Result<()> = foretest_trigger::notify_desktop;

const _: fn(&foretest_trigger::GitDirs, &str) -> Vec<foretest_trigger::Commit> = foretest_trigger::pushed_commits;

const _: fn(&str, &Path, &[(&str, OsString)]) -> foretest_core::Result<()> = foretest_trigger::run_user_command;
