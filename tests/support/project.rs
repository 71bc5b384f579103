//! A throw-away copy of a fixture project.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Outcome;

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Project {
    /// A project with no files, in a folder whose name has a space and an accent.
    pub(crate) fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = foretest_sys::os::real_path(folder.path()).unwrap().join("my projét");
        fs_err::create_dir(&root).unwrap();
        Self { root, _folder: folder }
    }

    /// A copy of `tests/fixtures/<name>`.
    pub(crate) fn fixture(name: &str) -> Self {
        Self::copy_of(&repository().join("tests/fixtures").join(name))
    }

    /// A copy of `examples/<name>`.
    pub(crate) fn example(name: &str) -> Self {
        Self::copy_of(&repository().join("examples").join(name))
    }

    pub(crate) fn copy_of(source: &Path) -> Self {
        let project = Self::empty();
        let is_output = |name: &std::ffi::OsStr| {
            ["target", "build", ".gradle", ".foretest"].iter().any(|output| name == *output)
        };
        for entry in walkdir::WalkDir::new(source).into_iter().filter_entry(|e| !is_output(e.file_name())) {
            let entry = entry.unwrap();
            let copy = project.root.join(entry.path().strip_prefix(source).unwrap());
            if entry.file_type().is_dir() {
                fs_err::create_dir_all(copy).unwrap();
            } else {
                fs_err::copy(entry.path(), copy).unwrap();
            }
        }
        project
    }

    /// Makes the project a git repository with everything in one commit.
    pub(crate) fn committed(self) -> Self {
        self.write(".gitignore", "target/\nbuild/\n.gradle/\n");
        self.git(&["init", "-q", "-b", "main"]);
        self.git(&["config", "user.name", "test"]);
        self.git(&["config", "user.email", "test@example.invalid"]);
        self.commit("Start");
        self
    }

    pub(crate) fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "-m", message]);
    }

    pub(crate) fn git(&self, args: &[&str]) -> String {
        duct::cmd("git", args).dir(&self.root).stdin_null().read().unwrap()
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs_err::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, content).unwrap();
    }

    pub(crate) fn remove(&self, path: &str) {
        fs_err::remove_file(self.root.join(path)).unwrap();
    }

    /// Replaces the one occurrence of `old`.
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert_eq!(text.matches(old).count(), 1, "occurrences of {old:?} in {path}");
        self.write(path, text.replace(old, new));
    }

    /// The binary, ready to run in this project.
    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_foretest"));
        command.current_dir(&self.root).stdin(Stdio::null()).env_remove("GITHUB_ACTIONS");
        // The fixtures are so small that the second JIT tier only slows the build tool down.
        let quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
        command.env("MAVEN_OPTS", quick);
        // A daemon that a test starts is nobody's once the tests have ended.
        let daemon =
            format!("-Dorg.gradle.daemon.idletimeout=90000 \"-Dorg.gradle.jvmargs={quick} -Xmx512m\"");
        command.env("GRADLE_OPTS", format!("{quick} {daemon}"));
        command
    }

    /// Another program, set up like [`Self::command`] and with the binary on its `PATH`.
    pub(crate) fn program(&self, name: &str) -> Command {
        let (model, mut command) = (self.command(), Command::new(name));
        for (name, value) in model.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let path = std::env::var_os("PATH").unwrap();
        let folder = Path::new(model.get_program()).parent().unwrap().to_owned();
        let path = std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path))).unwrap();
        command.current_dir(&self.root).stdin(Stdio::null()).env("PATH", path);
        command
    }

    /// Runs the binary with `--format json`.
    pub(crate) fn foretest(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.command().args(["--format", "json"]).args(args))
    }

    /// Runs the binary as a person would.
    pub(crate) fn foretest_human(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.command().args(args))
    }

    /// `foretest run`.
    pub(crate) fn run(&self) -> Outcome {
        self.foretest(&["run"])
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
