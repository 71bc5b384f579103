//! Compiling edits directly, into foretest's own class folders.

mod api;
mod copies;
pub(crate) mod mirror;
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
use crate::model::Unit;
use foretest_sys::FileHashes;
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

impl Compiler {
    pub(crate) fn new(options: &BuildOptions) -> Self {
        Self { options: options.clone(), services: Services::new(options) }
    }

    pub(crate) fn keep_warm(&mut self) {
        self.services.keep_warm();
    }

    /// Ends the compiler's JVMs, which hold the jars open as they were.
    pub(crate) fn stop(&mut self) {
        self.services.stop();
    }

    pub(crate) fn update(
        &mut self,
        units: &[Unit],
        hashes: &FileHashes,
        cancel: &Cancel,
        emit: &mut dyn FnMut(Event),
    ) -> Result<Compiled> {
        let compiled = self.update_each(units, hashes, cancel, emit);
        self.services.end_build(if compiled.is_ok() { units } else { &[] }, cancel);
        compiled
    }

    fn update_each(
        &mut self,
        units: &[Unit],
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
            if let Some(upstream) =
                upstream.as_ref().filter(|upstream| unit.javac.is_none() && !upstream.is_empty())
            {
                let basis = upstream.iter().fold(0, |sum: u64, unit| sum.wrapping_add(unit.visible()));
                compiled.bases.push((unit.output.clone(), basis));
            }
            let services = &mut self.services;
            let result = upstream.map(|upstream| {
                Update { unit, upstream, options: &self.options, hashes, services, cancel, emit }.run(scan?)
            });
            let result = match result.transpose() {
                Err(error) if error.kind == ErrorKind::Build => {
                    compiled.failures.push(error);
                    None
                }
                other => other?,
            };
            compiled.broken.extend(result.is_none().then(|| unit.output.clone()));
            updated.push(result);
        }
        let naming = units.iter().filter(|unit| mirror::is_wanted_by(unit));
        let near = |unit: &Unit| {
            let beside = units.iter().enumerate().filter(|(_, other)| other.module == unit.module);
            beside.map(|(index, _)| index).chain(unit.upstream.clone()).collect::<Vec<_>>()
        };
        for index in naming.flat_map(near).filter(|&index| updated[index].is_some()).collect::<FxHashSet<_>>()
        {
            mirror::update(&units[index], hashes)?;
        }
        Ok(compiled)
    }
}
