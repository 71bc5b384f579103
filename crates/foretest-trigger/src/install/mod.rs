//! Puts foretest's script among a repository's hooks, and takes it out again.

mod owner;
mod script;

use std::path::{Path, PathBuf};

use foretest_core::{Error, Result};

use crate::git::hooks_folder;
use crate::{Location, Stage, files};
use owner::Owner;
use script::Script;

/// One hook of one project. The projects of a repository share the hook's file, with a line each.
#[derive(Debug)]
pub struct Hook<'a> {
    location: &'a Location,
    stage: Stage,
    folder: PathBuf,
}

/// What [`Hook::install`] did.
#[derive(Debug, PartialEq, Eq)]
pub struct Installed {
    /// Whether the file differs from what was there.
    pub changed: bool,
    /// The hook that was there before, and still runs.
    pub earlier: Option<PathBuf>,
}

/// Why the hooks are not foretest's to change.
#[derive(Debug)]
pub struct Refusal {
    /// Whose they are, and where `lines` belong.
    pub error: Error,
    /// What to add by hand.
    pub lines: String,
}

impl<'a> Hook<'a> {
    /// Asks git where the hooks live.
    pub fn find(location: &'a Location, stage: Stage) -> Result<Self> {
        Ok(Self { location, stage, folder: resolve(&hooks_folder(&location.dirs)?) })
    }

    /// The file that git runs.
    pub fn path(&self) -> PathBuf {
        self.folder.join(self.stage.name())
    }

    /// Whether the file is foretest's, and covers this project.
    pub fn is_installed(&self) -> bool {
        self.script().is_some_and(|script| script.has(&self.location.folder))
    }

    /// Why [`Hook::install`] would refuse, if another tool or other repositories have the hooks.
    pub fn refusal(&self, args: &[String]) -> Result<Option<Refusal>> {
        let owner = if self.script().is_some() { None } else { Owner::of(self)? };
        Ok(owner.map(|owner| owner.refusal(self, args)))
    }

    /// The program that the installed hook calls.
    pub fn binary(&self) -> Option<PathBuf> {
        self.script().map(|script| script.binary.into())
    }

    /// Makes git run `binary hook run` with `args`. It is safe to repeat.
    pub fn install(&self, binary: &Path, args: &[String]) -> Result<Installed> {
        if let Some(refusal) = self.refusal(args)? {
            return Err(refusal.error);
        }
        let (path, earlier, ours) = (self.path(), self.earlier_path(), self.script());
        let displaces = ours.is_none() && exists(&path);
        if displaces && exists(&earlier) {
            return Err(Error::usage(format!("{} has replaced foretest's hook", path.display())).with_hint(
                format!("merge {} into it or delete that file, then install again", earlier.display()),
            ));
        }
        let mut script = ours.unwrap_or_default();
        script.set(binary, &self.location.folder, args)?;
        let content = script.to_string();
        let changed = std::fs::read_to_string(&path).ok().as_ref() != Some(&content);
        fs_err::create_dir_all(&self.folder)?;
        self.write(&content, displaces)?;
        Ok(Installed { changed, earlier: exists(&earlier).then_some(earlier) })
    }

    /// Takes this project out, and with the last one restores the earlier hook. False if it was not in.
    pub fn uninstall(&self) -> Result<bool> {
        let Some(mut script) = self.script().filter(|script| script.has(&self.location.folder)) else {
            return Ok(false);
        };
        script.remove(&self.location.folder);
        if !script.is_empty() {
            self.write(&script.to_string(), false)?;
        } else if exists(&self.earlier_path()) {
            fs_err::rename(self.earlier_path(), self.path())?;
        } else {
            files::remove(&self.path())?;
        }
        Ok(true)
    }

    /// The draft is complete before anything moves, so a full disk leaves the hooks as they were.
    fn write(&self, content: &str, displaces: bool) -> Result<()> {
        let draft = self.path().with_extension("foretest-draft");
        fs_err::write(&draft, content)?;
        foretest_sys::os::make_executable(&draft)?;
        if displaces {
            fs_err::rename(self.path(), self.earlier_path())?;
        }
        Ok(fs_err::rename(draft, self.path())?)
    }

    fn earlier_path(&self) -> PathBuf {
        self.path().with_extension("before-foretest")
    }

    fn script(&self) -> Option<Script> {
        Script::parse(&std::fs::read_to_string(self.path()).ok()?)
    }
}

/// True of a dangling link too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Follows the links in as much of `path` as exists.
fn resolve(path: &Path) -> PathBuf {
    match (foretest_sys::os::real_path(path), path.parent(), path.file_name()) {
        (Ok(real), ..) => real,
        (_, Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.to_owned(),
    }
}
