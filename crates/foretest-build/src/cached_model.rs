//! A build model between runs, with the fingerprints that its inputs had.

use std::path::PathBuf;
use std::time::SystemTime;

use foretest_core::{Error, Fingerprint, Fingerprinter, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::build_input::BuildInput;
use crate::model::BuildModel;
use crate::secrets::Masked;
use crate::tool::Tool;
use crate::{BuildOptions, path_list, remove};
use foretest_java::Jdk;
use foretest_sys::{FileHashes, read_cache, write_cache};

/// Raised whenever a capture from an older foretest must not be used.
const FORMAT: u64 = 6;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CachedBuildModel {
    pub(crate) model: BuildModel,
    /// One for each of `model.inputs`.
    states: Vec<State>,
}

#[derive(Debug, Serialize, Deserialize)]
struct State {
    fingerprint: Fingerprint,
    /// False if the input changed while the build tool ran, which may have read the older content.
    was_stable: bool,
}

impl CachedBuildModel {
    pub(crate) fn new(
        mut model: BuildModel,
        started: SystemTime,
        previous: Option<&Self>,
        hashes: &FileHashes,
    ) -> Result<Self> {
        if !model.failures.is_empty() {
            model.inputs.push(BuildInput::Failure);
        }
        let state_of = |input: &BuildInput| {
            let fingerprint = input.fingerprint(hashes)?;
            // A generator that writes among the sources touches them every time, and changes nothing.
            let as_before = || {
                previous.is_some_and(|cached| {
                    cached.inputs().any(|(old, state)| old == input && state.fingerprint == fingerprint)
                })
            };
            let was_stable =
                !input.touched_since(started)? || (fingerprint != Fingerprint::ABSENT && as_before());
            Ok(State { fingerprint, was_stable })
        };
        let states = model.inputs.par_iter().map(state_of).collect::<Result<_>>()?;
        Ok(Self { model, states })
    }

    pub(crate) fn load(options: &BuildOptions, jdk: &Jdk) -> Option<Self> {
        let (saved_key, masked): (Fingerprint, Masked) = read_cache(&Self::path(options))?;
        let json = (saved_key == key(options, jdk)).then(|| masked.reveal(&options.build_args))??;
        serde_json::from_str(&json).ok()
    }

    pub(crate) fn save(&self, options: &BuildOptions, jdk: &Jdk) -> Result<()> {
        let json = serde_json::to_string(self)
            .map_err(|error| Error::tool(format!("cannot keep the build's answer: {error}")))?;
        let masked = Masked::new(&json, &options.build_args, &self.model)?;
        Ok(write_cache(&Self::path(options), &(key(options, jdk), masked))?)
    }

    pub(crate) fn path(options: &BuildOptions) -> PathBuf {
        options.work_dir.join("capture")
    }

    pub(crate) fn forget(options: &BuildOptions) -> Result<()> {
        remove(&Self::path(options))
    }

    /// The indexes of the inputs that are no longer what the build tool saw.
    pub(crate) fn stale_inputs(&self, hashes: &FileHashes) -> Result<Vec<usize>> {
        let if_stale = |(index, (input, state)): (usize, (&BuildInput, &State))| -> Result<Option<usize>> {
            let holds =
                state.was_stable && !input.has_expired() && input.fingerprint(hashes)? == state.fingerprint;
            Ok((!holds).then_some(index))
        };
        let checks = self.model.inputs.par_iter().zip(&self.states).enumerate().map(if_stale);
        checks.filter_map(Result::transpose).collect()
    }

    /// Has these inputs count as changed, even if their edits are undone.
    pub(crate) fn keep_stale(&mut self, stale: &[usize]) {
        stale.iter().for_each(|&input| self.states[input].was_stable = false);
    }

    fn inputs(&self) -> impl Iterator<Item = (&BuildInput, &State)> {
        self.model.inputs.iter().zip(&self.states)
    }
}

/// What was asked, and of whom.
fn key(options: &BuildOptions, jdk: &Jdk) -> Fingerprint {
    let BuildOptions { root, work_dir, build_args, integration_tests, .. } = options;
    let mut key = Fingerprinter::default();
    key.add_number(FORMAT).add(env!("CARGO_PKG_VERSION")).add(&jdk.full_version);
    key.add(path_list([root, work_dir, &jdk.home]))
        .add(build_args.join("\0"))
        .add(integration_tests.join("\0"));
    Tool::of(options).identify(options, &mut key);
    key.finish()
}
