//! The files of a commit or of the index.

use std::path::{Path, PathBuf};

use foretest_core::{Error, Result};

use super::command::{git, items, output, text};
use super::{Git2Result, git2_or_command};
use crate::files;

const FOLDER: i32 = 0o040_000;
const SUBMODULE: i32 = 0o160_000;

/// A file, a link or a submodule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// From the top of its repository, as git spells it.
    pub(crate) name: Vec<u8>,
    pub(crate) mode: i32,
    pub(crate) id: String,
}

impl Entry {
    pub(crate) fn path(&self) -> PathBuf {
        foretest_sys::os::path_from_git(&self.name)
    }

    pub(crate) fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }
}

/// Everything below a commit or a tree, without entering submodules.
pub(crate) fn entries(git_dir: &Path, id: &str) -> Result<Vec<Entry>> {
    git2_or_command(read_with_git2(git_dir, id), || ask_command(git_dir, id))
}

fn read_with_git2(git_dir: &Path, id: &str) -> Git2Result<Vec<Entry>> {
    let repository = git2::Repository::open_bare(git_dir)?;
    let mut folders = vec![(Vec::new(), repository.revparse_single(id)?.peel_to_tree()?)];
    let mut entries = Vec::new();
    while let Some((folder, tree)) = folders.pop() {
        for entry in &tree {
            let name = [&folder, entry.name_bytes()].concat();
            match entry.filemode() {
                FOLDER => folders.push(([&name[..], b"/"].concat(), repository.find_tree(entry.id())?)),
                mode => entries.push(Entry { name, mode, id: entry.id().to_string() }),
            }
        }
    }
    Ok(entries)
}

fn ask_command(git_dir: &Path, id: &str) -> Result<Vec<Entry>> {
    let args = ["--git-dir=.", "--work-tree=.", "ls-tree", "-r", "-z", "--full-tree", id];
    let listing = output(&git(git_dir, args))?;
    let entries: Option<_> = items(&listing).map(parse_entry).collect();
    entries.ok_or_else(|| Error::tool(format!("cannot read git's list of the files of {id}")))
}

fn parse_entry(line: &[u8]) -> Option<Entry> {
    let tab = line.iter().position(|&byte| byte == b'\t')?;
    let mut fields = std::str::from_utf8(&line[..tab]).ok()?.split(' ');
    let mode = i32::from_str_radix(fields.next()?, 8).ok()?;
    Some(Entry { name: line[tab + 1..].to_vec(), mode, id: fields.nth(1)?.to_owned() })
}

/// The tree that committing `index` would record. It works on a copy, since git updates the index.
pub(crate) fn staged_tree(work_tree: &Path, index: &Path, scratch: &Path) -> Result<String> {
    let copy = scratch.join("staged-index");
    files::remove(&copy)?;
    if index.exists() {
        fs_err::copy(index, &copy)?;
    }
    text(&with_private_index(&[("GIT_WORK_TREE", work_tree)], work_tree, &copy, &["write-tree"]))
}

/// Writes `wanted` into the empty folder `target`, and leaves `index` listing `all`.
///
/// This is the git command's job: only it applies every attribute and filter, LFS among them.
pub(crate) fn write_files(
    git_dir: &Path,
    all: &[Entry],
    wanted: &[&Entry],
    index: &Path,
    target: &Path,
) -> Result<()> {
    let places = [("GIT_DIR", git_dir), ("GIT_WORK_TREE", target)];
    let run = |args: &[&str], input: Vec<u8>| {
        output(&with_private_index(&places, target, index, args).stdin_bytes(input)).map(drop)
    };
    files::remove(index)?;
    files::remove(&index.with_extension("lock"))?;
    let line =
        |entry: &Entry| [format!("{:o} {}\t", entry.mode, entry.id).as_bytes(), &entry.name, b"\0"].concat();
    run(&["update-index", "-z", "--index-info"], all.iter().flat_map(line).collect())?;
    let names = wanted.iter().flat_map(|entry| entry.name.iter().copied().chain([0]));
    run(&["checkout-index", "--force", "-z", "--stdin"], names.collect())
}

/// A git command that leaves the user's index alone, and starts neither hooks nor a file monitor.
fn with_private_index(places: &[(&str, &Path)], dir: &Path, index: &Path, args: &[&str]) -> duct::Expression {
    let hooks = format!("core.hooksPath={}", index.with_file_name("no-hooks").display());
    let settings = ["core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=", &hooks];
    let args = settings.into_iter().flat_map(|setting| ["-c", setting]).chain(args.iter().copied());
    let mut variables = vec![("GIT_INDEX_FILE", index), ("GIT_TERMINAL_PROMPT", Path::new("0"))];
    variables.extend(places);
    super::command::git_with(dir, args, &variables)
}
