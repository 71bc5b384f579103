//! Compiling edits directly, into foretest's own class folders.

mod api;
mod copies;
mod kotlin;
mod kotlin_request;
mod merge;
pub(crate) mod mirror;
mod processor_inputs;
mod remote;
mod rounds;
mod scan;
mod service;
mod services;
mod state;
mod unit;

use std::path::PathBuf;

use foretest_core::{Cancel, Error, ErrorKind, Event, Result};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::BuildOptions;
use crate::build_input::BuildInput;
use crate::model::Unit;
use crate::observer::Observer;
use foretest_sys::FileHashes;
use processor_inputs::ProcessorInputs;
use scan::FolderScan;
use services::Services;
use unit::{Update, Updated};

/// Keeps class folders in step with their sources.
pub(crate) struct Compiler {
    options: BuildOptions,
    services: Services,
}

/// What could not be compiled.
#[derive(Debug, Default)]
pub(crate) struct Compiled {
    pub(crate) failures: Vec<Error>,
    /// The class folders that failed, and those that depend on them.
    pub(crate) broken: FxHashSet<PathBuf>,
    /// For each folder that the build tool compiles, what its compiler would see upstream today.
    pub(crate) bases: Vec<(PathBuf, u64)>,
}

/// What annotation processors have used for these units.
pub(crate) fn processor_inputs(units: &[Unit]) -> Vec<BuildInput> {
    let observed = units.iter().filter(|unit| unit.is_observed());
    observed.flat_map(|unit| ProcessorInputs::load(&unit.output).into_inputs()).collect()
}

impl Compiler {
    pub(crate) fn new(options: &BuildOptions) -> Self {
        Self { options: options.clone(), services: Services::new(options) }
    }

    /// Gives it the observer, which compiles with processors need.
    pub(crate) fn observe_with(&mut self, observer: Observer) {
        self.services.observer = Some(observer);
    }

    pub(crate) fn keep_warm(&mut self) {
        self.services.keep_warm();
    }

    /// Ends the compiler's JVMs, which hold the jars open as they were.
    pub(crate) fn stop(&mut self) {
        self.services.stop();
    }

    /// The class folders that are `left_out` stay as they are, and count as broken.
    pub(crate) fn update(
        &mut self,
        units: &[Unit],
        left_out: &FxHashSet<PathBuf>,
        hashes: &FileHashes,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<Compiled> {
        self.services.begin_build(units);
        let compiled = self.update_each(units, left_out, hashes, cancel, emit);
        self.services.end_build(if compiled.is_ok() { units } else { &[] }, cancel);
        compiled
    }

    fn update_each(
        &mut self,
        units: &[Unit],
        left_out: &FxHashSet<PathBuf>,
        hashes: &FileHashes,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<Compiled> {
        let mut compiled = Compiled::default();
        let mut updated: Vec<Option<Updated>> = Vec::new();
        let scans: Vec<_> = units.par_iter().map(|unit| FolderScan::of(unit, hashes)).collect();
        for (unit, scan) in units.iter().zip(scans) {
            cancel.check()?;
            let upstream: Option<Vec<_>> =
                unit.upstream.iter().map(|&index| updated[index].as_ref()).collect();
            let upstream = upstream.filter(|_| !left_out.contains(unit.class_folder()));
            if let Some(upstream) =
                upstream.as_ref().filter(|upstream| unit.is_built_by_tool && !upstream.is_empty())
            {
                let basis = upstream.iter().fold(0, |sum: u64, unit| sum.wrapping_add(unit.visible()));
                compiled.bases.push((unit.output.clone(), basis));
            }
            let services = &mut self.services;
            let result = upstream.map(|upstream| {
                let update =
                    Update { unit, upstream, options: &self.options, hashes, services, cancel, emit };
                let updated = match &unit.kotlinc {
                    Some(kotlinc) => update.run_kotlinc(kotlinc, scan?)?,
                    None => update.run(scan?)?,
                };
                unit.merge.iter().try_for_each(|place| merge::apply(&unit.output, place, hashes))?;
                Ok::<_, Error>(updated)
            });
            let result = match result.transpose() {
                Err(error) if error.kind == ErrorKind::Build => {
                    compiled.failures.push(error);
                    None
                }
                other => other?,
            };
            if result.is_none() {
                compiled.broken.insert(unit.class_folder().to_owned());
            }
            updated.push(result);
        }
        Ok(compiled)
    }
}
