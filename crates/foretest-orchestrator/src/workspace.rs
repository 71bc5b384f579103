//! Where a project, its records and its working files are.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foretest_build::BuildOptions;
use foretest_core::event::Printed;
use foretest_core::{Cancel, Event, Fingerprint, Result, TestKey};
use foretest_store::Store;
use foretest_sys::{create_private_dir, read_cache};

use crate::config::LaunchMode;
use crate::{Config, Debugger, Emit};

/// One working tree of a project.
#[derive(Clone, Debug)]
pub struct Workspace {
    /// The folder with the top build file.
    pub root: PathBuf,
    /// The folder with the store, which all working trees and private checkouts of a project share.
    pub state_dir: PathBuf,
    /// The settings, with the command line's build arguments after the configured ones.
    pub config: Config,
    /// The command line's build arguments.
    pub extra_build_args: Vec<String>,
}

impl Workspace {
    /// Reads the configuration of the project at `root`. Nothing is written yet.
    pub fn open(root: PathBuf, state_dir: PathBuf, build_args: &[String]) -> Result<Self> {
        let mut config = Config::load(&root)?;
        config.build_args.extend_from_slice(build_args);
        config.debugger = Debugger::take_from_build_args(&mut config.build_args);
        Ok(Self { root, state_dir, config, extra_build_args: build_args.to_vec() })
    }

    /// Opens the store, and says so if a damaged one was set aside.
    pub fn store(&self, emit: Emit<'_>) -> Result<Store> {
        create_private_dir(&self.state_dir)?;
        let ignore_all = self.state_dir.join(".gitignore");
        if !ignore_all.exists() {
            // The folder may be in a project that becomes a repository later.
            fs_err::write(ignore_all, "*\n")?;
        }
        let mut store = Store::open(&self.state_dir)?;
        if let Some(path) = store.take_set_aside() {
            emit(Event::notice(format!("The store was damaged. It is kept as {}.", path.display())));
        }
        Ok(store)
    }

    /// The file with the events of this working tree's last run, one JSON object a line.
    pub fn last_run(&self) -> PathBuf {
        self.work_dir().join("last-run.jsonl")
    }

    /// Each test's chance of failure in the last run that had a test at risk.
    pub fn last_probabilities(&self) -> Vec<(TestKey, f64)> {
        read_cache(&self.probabilities_file()).unwrap_or_default()
    }

    /// What is kept of the output of the last run's tests.
    #[doc(hidden)]
    pub fn last_output(&self) -> Vec<Printed> {
        read_cache(&self.output_file()).unwrap_or_default()
    }

    pub(crate) fn output_file(&self) -> PathBuf {
        self.work_dir().join("last-output")
    }

    pub(crate) fn probabilities_file(&self) -> PathBuf {
        self.work_dir().join("probabilities")
    }

    /// This working tree's own folder, for all that can be made again.
    pub fn work_dir(&self) -> PathBuf {
        self.state_dir
            .join("work")
            .join(Fingerprint::of(self.root.as_os_str().as_encoded_bytes()).to_string())
    }

    pub(crate) fn build_options(&self) -> BuildOptions {
        BuildOptions {
            root: self.root.clone(),
            work_dir: self.work_dir().join("build"),
            shared_dir: self.state_dir.clone(),
            build_args: self.config.build_args.clone(),
            force_build_tool: self.config.launch == Some(LaunchMode::BuildTool),
            integration_tests: self.config.integration_tests.clone(),
        }
    }

    /// Waits until no other run uses this working tree's classes, and says so if it has to.
    pub fn wait_until_free(&self, cancel: &Cancel, emit: Emit<'_>) -> Result<()> {
        self.lock(cancel, emit).map(drop)
    }

    /// Keeps other runs from this working tree's classes, for as long as the file is open.
    pub(crate) fn lock(&self, cancel: &Cancel, emit: Emit<'_>) -> Result<std::fs::File> {
        create_private_dir(&self.work_dir())?;
        let file = fs_err::File::create(self.work_dir().join("lock"))?.into_file();
        let mut announced = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) => cancel.check()?,
            }
            if !announced {
                announced = true;
                emit(Event::notice(
                    "Waiting for another foretest run in this working tree; its results count here.",
                ));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub(crate) fn cache_file(&self, kind: &str, key: &Path) -> PathBuf {
        self.work_dir().join(kind).join(Fingerprint::of(key.as_os_str().as_encoded_bytes()).to_string())
    }
}
