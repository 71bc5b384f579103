//! The watcher. A marker file, saved last, shows that nothing else was reported before it.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use foretest_trigger::{Changes, WatchSet, Watcher};

use crate::repository::Repository;

struct Watched {
    repository: Repository,
    set: WatchSet,
    watcher: Watcher,
    changes: Receiver<Changes>,
}

impl Watched {
    fn new(poll: Option<Duration>) -> Self {
        let repository = Repository::new();
        let files =
            ["src/a/One", "src/marker", "src/ignored/file", "src/output/file", "data/read", "data/other"];
        files.iter().for_each(|path| repository.write(path, "1"));
        repository.commit(&[(".gitignore", "ignored/"), ("listed/name", "1")]);
        let paths = |paths: &[&str]| paths.iter().map(|path| repository.root.join(path)).collect();
        let set = WatchSet {
            folders: paths(&["src", "later/src"]),
            files: paths(&["data/read", "absent/settings"]),
            listings: paths(&["listed"]),
            globs: ["data/*.csv".to_owned()].into(),
            excluded: paths(&["src/output"]),
        };
        let (sender, changes) = channel();
        let forward = move |changes: foretest_core::Result<_>| drop(sender.send(changes.unwrap()));
        let watcher = Watcher::start(&repository.root, set.clone(), poll, forward).unwrap();
        Self { repository, set, watcher, changes }
    }

    fn names(&self, changes: &Changes) -> Vec<String> {
        let paths = changes.paths.iter().map(|path| path.strip_prefix(&self.repository.root).unwrap());
        let head = changes.head_moved.then(|| "HEAD".to_owned());
        paths.map(|path| path.display().to_string()).chain(head).collect()
    }

    /// A slow machine may split one burst, so this reads until it has as many names as expected.
    #[track_caller]
    fn reports(&self, expected: &[&str]) {
        let mut all = Changes::default();
        while self.names(&all).len() < expected.len() {
            let changes = self.changes.recv_timeout(Duration::from_secs(30)).unwrap();
            all.paths.extend(changes.paths);
            all.head_moved |= changes.head_moved;
        }
        assert_eq!(self.names(&all), expected);
    }

    /// Saves in one step, so that even a slow machine reports it once.
    fn save(&self, path: &str, content: &str) {
        let (draft, path) = (self.repository.outside.join("draft"), self.repository.root.join(path));
        fs_err::write(&draft, content).unwrap();
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::rename(draft, path).unwrap();
    }

    #[track_caller]
    fn reports_nothing(&self) {
        self.save("src/marker", "again");
        self.reports(&["src/marker"]);
    }
}

fn follows_a_days_edits(watched: &Watched) {
    let (repository, root) = (&watched.repository, &watched.repository.root);
    for path in ["src/a/One", "data/read", "absent/settings", "later/src/b/Two", "data/new.csv", "listed/new"]
    {
        watched.save(path, "2");
        watched.reports(&[path]);
    }

    fs_err::read(root.join("src/a/One")).unwrap();
    for path in ["src/ignored/file", "src/output/file", "data/other", "listed/name", "src/a/.One.swp", "log"]
    {
        repository.write(path, "2");
    }
    repository.git(&["status"]);
    watched.reports_nothing();

    fs_err::rename(root.join("src/a"), root.join("src/c")).unwrap();
    watched.reports(&["src/a/One", "src/c/One"]);
    watched.save("src/c/One", "3");
    watched.reports(&["src/c/One"]);
    fs_err::remove_dir_all(root.join("src/c")).unwrap();
    watched.reports(&["src/c/One"]);
    watched.save("src/c/One", "4");
    watched.reports(&["src/c/One"]);

    repository.commit(&[]);
    watched.reports(&["HEAD"]);
    repository.git(&["switch", "-qc", "topic/one"]);
    watched.reports(&["HEAD"]);
    repository.commit(&[]);
    watched.reports(&["HEAD"]);
    watched.reports_nothing();
}

#[test]
fn it_reports_saves_and_commits_and_nothing_else() {
    follows_a_days_edits(&Watched::new(None));
}

#[test]
fn polling_reports_the_same() {
    follows_a_days_edits(&Watched::new(Some(Duration::from_millis(20))));
}

#[test]
fn a_file_saved_before_it_was_known_to_matter_is_not_lost() {
    let watched = Watched::new(None);
    watched.repository.write("data/old", "1");
    let since = SystemTime::now();
    std::thread::sleep(Duration::from_millis(20));
    watched.repository.write("data/other", "2");
    let mut set = watched.set.clone();
    set.files.extend(["data/old", "data/other"].map(|path| watched.repository.root.join(path)));
    assert_eq!(watched.names(&watched.watcher.update(set, since).unwrap()), ["data/other"]);
}

#[test]
#[cfg(target_os = "linux")]
fn ignored_folders_get_no_watch() {
    use std::os::unix::fs::MetadataExt;
    let watched = Watched::new(None);
    let descriptors = std::fs::read_dir("/proc/self/fdinfo").unwrap().flatten();
    let watches: String =
        descriptors.filter_map(|entry| std::fs::read_to_string(entry.path()).ok()).collect();
    let is_watched = |path| {
        let inode = watched.repository.root.join(path).metadata().unwrap().ino();
        watches.contains(&format!(" ino:{inode:x} "))
    };
    assert!(is_watched("src/a"));
    assert!(!is_watched("src/ignored") && !is_watched("src/output"));
}

#[test]
fn a_folder_that_was_there_all_along_is_no_change_when_it_joins_the_set() {
    let watched = Watched::new(None);
    let mut set = watched.set.clone();
    set.files.insert(watched.repository.root.join("src/a"));
    assert_eq!(watched.watcher.update(set, SystemTime::UNIX_EPOCH).unwrap(), Changes::default());
}
