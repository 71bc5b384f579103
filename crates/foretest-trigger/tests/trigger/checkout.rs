//! The private checkout.

use std::io::Write;
use std::os::unix::fs::MetadataExt;

use foretest_core::{Cancel, ErrorKind};
use foretest_trigger::{Checkout, Content};

use crate::repository::Repository;

fn open(repository: &Repository) -> Checkout {
    Checkout::open(&repository.root, &repository.root.join(".git/foretest/copy"), &Cancel::default()).unwrap()
}

fn update(checkout: &Checkout, content: Content<'_>) -> Vec<String> {
    checkout.update(content, &[], &Cancel::default()).unwrap()
}

fn read(checkout: &Checkout, path: &str) -> Option<String> {
    std::fs::read_to_string(checkout.project_root().join(path)).ok()
}

fn git_in(checkout: &Checkout, args: &[&str]) -> String {
    duct::cmd("git", args).dir(checkout.project_root()).read().unwrap()
}

fn follows_commits(repository: &Repository) {
    let first = repository.commit(&[("same", "1"), ("edited", "1"), ("old/file", "1"), ("shape", "1")]);
    repository.git(&["tag", "-a", "v1", "-m", "v1"]);
    repository.git(&["rm", "-rq", "old", "shape"]);
    let second = repository.commit(&[("edited", "2"), ("shape/now a folder", "2")]);
    repository.write("edited", "not committed");
    let users_files =
        || ["index", "config"].map(|name| std::fs::read(repository.root.join(".git").join(name)).unwrap());
    let before = users_files();

    let checkout = open(repository);
    update(&checkout, Content::Commit(&first));
    let inode = || checkout.project_root().join("same").metadata().unwrap().ino();
    let untouched = inode();
    fs_err::write(checkout.project_root().join("output"), "built").unwrap();
    update(&checkout, Content::Commit(&second));
    assert_eq!(read(&checkout, "edited").unwrap(), "2");
    assert_eq!(read(&checkout, "shape/now a folder").unwrap(), "2");
    assert_eq!(read(&checkout, "output").unwrap(), "built");
    assert!(!checkout.project_root().join("old").exists());
    assert!(git_in(&checkout, &["describe"]).starts_with("v1-1-"));
    assert_eq!(git_in(&checkout, &["status", "--porcelain"]), "?? output");

    fs_err::write(checkout.project_root().join("edited"), "3").unwrap();
    update(&checkout, Content::Commit(&second));
    assert_eq!(read(&checkout, "edited").unwrap(), "2");

    update(&checkout, Content::WorkingTree);
    assert_eq!(read(&checkout, "edited").unwrap(), "not committed");
    update(&checkout, Content::Commit("v1"));
    assert_eq!(read(&checkout, "shape").unwrap(), "1");
    assert_eq!(inode(), untouched);
    assert_eq!(users_files(), before);
    assert_eq!(repository.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn it_follows_commits_and_touches_only_what_differs() {
    follows_commits(&Repository::new());
}

#[test]
fn it_works_with_sha256() {
    follows_commits(&Repository::with(&["--object-format=sha256"]));
}

#[test]
fn it_works_where_git2_cannot_open_the_repository() {
    let repository = Repository::new();
    repository.git(&["config", "core.repositoryformatversion", "1"]);
    repository.git(&["config", "extensions.noop-v1", "true"]);
    assert!(git2::Repository::open(&repository.root).is_err());
    follows_commits(&repository);
}

#[test]
fn it_holds_what_is_staged_even_in_a_split_or_sparse_index() {
    for set_up in
        [&["update-index", "--split-index"][..], &["sparse-checkout", "set", "--sparse-index", "in"]]
    {
        let repository = Repository::new();
        repository.commit(&[("in/file", "1"), ("out/file", "1")]);
        repository.git(set_up);
        repository.write("in/file", "staged");
        repository.git(&["add", "in/file"]);
        repository.write("in/file", "not staged");
        repository.write("in/intended", "not staged");
        repository.git(&["add", "-N", "in/intended"]);
        let checkout = open(&repository);
        update(&checkout, Content::Staged(None));
        assert_eq!(read(&checkout, "in/file").unwrap(), "staged");
        assert_eq!(read(&checkout, "out/file").unwrap(), "1");
        assert_eq!(read(&checkout, "in/intended"), None);
    }
}

#[test]
fn it_applies_attributes_and_keeps_links_and_modes() {
    let repository = Repository::new();
    repository.write("run.sh", "");
    duct::cmd!("chmod", "+x", repository.root.join("run.sh")).run().unwrap();
    std::os::unix::fs::symlink("lines.txt", repository.root.join("link")).unwrap();
    repository.commit(&[("lines.txt", "a\n")]);
    let checkout = open(&repository);
    update(&checkout, Content::Commit("HEAD"));
    repository.git(&["config", "core.safecrlf", "false"]);
    repository.commit(&[(".gitattributes", "*.txt text eol=crlf")]);
    update(&checkout, Content::Commit("HEAD"));
    assert_eq!(read(&checkout, "link").unwrap(), "a\r\n");
    assert_ne!(checkout.project_root().join("run.sh").metadata().unwrap().mode() & 0o100, 0);
}

#[test]
fn it_has_the_recorded_commit_of_each_submodule() {
    let (library, repository) = (Repository::new(), Repository::new());
    library.commit(&[("code", "recorded")]);
    let url = library.root.to_str().unwrap();
    repository.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", url, "lib"]);
    repository.commit(&[]);
    repository.write("lib/code", "edited");
    let checkout = open(&repository);
    update(&checkout, Content::WorkingTree);
    assert_eq!(read(&checkout, "lib/code").unwrap(), "edited");

    repository.git(&["rm", "-qf", "lib"]);
    update(&checkout, Content::Commit("HEAD"));
    assert_eq!(read(&checkout, "lib/code").unwrap(), "recorded");

    fs_err::remove_dir_all(repository.root.join(".git/modules")).unwrap();
    assert!(update(&checkout, Content::Commit("HEAD"))[0].contains("not initialised"));
}

#[test]
fn it_has_the_content_of_lfs_files() {
    if duct::cmd!("git", "lfs", "version").stdout_null().stderr_null().run().is_err() {
        return writeln!(
            std::io::stderr(),
            "SKIPPED it_has_the_content_of_lfs_files: git-lfs is not installed"
        )
        .unwrap();
    }
    let repository = Repository::new();
    repository.git(&["lfs", "install", "--local"]);
    repository.git(&["lfs", "track", "*.bin"]);
    repository.commit(&[("data.bin", "large")]);
    assert!(repository.git(&["show", "HEAD:data.bin"]).contains("oid sha256:"));
    let checkout = open(&repository);
    update(&checkout, Content::Commit("HEAD"));
    assert_eq!(read(&checkout, "data.bin").unwrap(), "large");
}

#[test]
fn it_has_only_the_ignored_files_that_are_listed() {
    let repository = Repository::new();
    repository.commit(&[(".gitignore", "*.local\nlibs/"), ("app/kept.txt", "committed")]);
    for path in ["app/a.local", "app/deep/b.local", "app/libs/x/y.jar", "app/kept.txt"] {
        repository.write(path, "local");
    }
    let cancel = Cancel::default();
    let checkout =
        Checkout::open(&repository.root.join("app"), &repository.outside.join("copy"), &cancel).unwrap();
    let also = ["*.local", "libs/", "kept.txt", "absent"].map(String::from);
    checkout.update(Content::Commit("HEAD"), &also, &cancel).unwrap();
    assert_eq!(read(&checkout, "a.local").unwrap(), "local");
    assert_eq!(read(&checkout, "libs/x/y.jar").unwrap(), "local");
    assert_eq!(read(&checkout, "kept.txt").unwrap(), "committed");
    assert_eq!(read(&checkout, "deep/b.local"), None);

    update(&checkout, Content::WorkingTree);
    assert_eq!(read(&checkout, "a.local"), None);
    let outside = checkout.update(Content::WorkingTree, &["../secret".into()], &cancel);
    assert_eq!(outside.unwrap_err().kind, ErrorKind::Usage);
}

#[test]
fn it_copies_a_folder_outside_git() {
    let repository = Repository::new();
    fs_err::remove_dir_all(repository.root.join(".git")).unwrap();
    repository.write("code", "1");
    let cancel = Cancel::default();
    let checkout =
        Checkout::open(&repository.root, &repository.root.join(".foretest/copy"), &cancel).unwrap();
    update(&checkout, Content::WorkingTree);
    assert_eq!(read(&checkout, "code").unwrap(), "1");
    assert!(!checkout.project_root().join(".foretest").exists());
    assert_eq!(checkout.update(Content::Commit("HEAD"), &[], &cancel).unwrap_err().kind, ErrorKind::Usage);
}

#[test]
fn the_hook_variables_hold_all_that_git_ties_to_one_repository() {
    let listed = Repository::new().git(&["rev-parse", "--local-env-vars"]);
    let mut missing: Vec<_> = listed.lines().collect();
    assert!(missing.contains(&"GIT_DIR"), "{listed}");
    // Only users set this one, as when CI marks its checkout as safe.
    missing.retain(|name| *name != "GIT_CONFIG_COUNT" && !foretest_trigger::HOOK_VARIABLES.contains(name));
    assert_eq!(missing, [""; 0]);
}
