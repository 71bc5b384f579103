//! A throw-away git repository.

use std::path::PathBuf;

pub(crate) struct Repository {
    pub(crate) root: PathBuf,
    /// A folder beside the repository.
    pub(crate) outside: PathBuf,
    _folder: tempfile::TempDir,
}

impl Repository {
    pub(crate) fn new() -> Self {
        Self::with(&[])
    }

    pub(crate) fn with(init_args: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let outside = foretest_sys::os::real_path(folder.path()).unwrap();
        let repository = Self { root: outside.join("my projét"), outside, _folder: folder };
        fs_err::create_dir(&repository.root).unwrap();
        repository.git(&[&["init", "-q", "-b", "main"], init_args].concat());
        repository.git(&["config", "user.name", "test"]);
        repository.git(&["config", "user.email", "test@example.invalid"]);
        repository
    }

    pub(crate) fn git(&self, args: &[&str]) -> String {
        duct::cmd("git", args).dir(&self.root).stdin_null().read().unwrap()
    }

    pub(crate) fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, content).unwrap();
    }

    pub(crate) fn commit(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
        self.git(&["rev-parse", "HEAD"])
    }
}
