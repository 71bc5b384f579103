//! The files and variables that annotation processors and compiler plugins used for one class folder.

use std::path::{Path, PathBuf};

use foretest_core::{Fingerprint, Result};
use foretest_java::Jdk;
use foretest_sys::{FileHashes, read_cache, write_cache};

use crate::build_input::BuildInput;
use crate::javac::Javac;
use crate::observer::{Accesses, Observation, Places, Reader, Step};
use crate::{BuildOptions, remove};

/// They add up over many compiles, since a processor may remember what it has read.
pub(super) struct ProcessorInputs {
    file: PathBuf,
    known: Vec<(BuildInput, Fingerprint)>,
}

impl ProcessorInputs {
    pub(super) fn load(output: &Path) -> Self {
        let file = output.with_extension("inputs");
        Self { known: read_cache(&file).unwrap_or_default(), file }
    }

    pub(super) fn have_changed(&self, hashes: &FileHashes) -> Result<bool> {
        for (input, fingerprint) in &self.known {
            if input.fingerprint(hashes)? != *fingerprint {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn forget(self) -> Result<()> {
        remove(&self.file)
    }

    /// Adds what one compile used. `started` is when that began.
    pub(super) fn add(
        mut self,
        mut accesses: Accesses,
        javac: &Javac,
        started: std::time::SystemTime,
        options: &BuildOptions,
        hashes: &FileHashes,
    ) -> Result<()> {
        accesses.listings.retain(|dir| !javac.sources.iter().any(|set| dir.starts_with(&set.dir)));
        let mut places = Places::of(options)?;
        places.ignored.push(Jdk::of(&javac.java)?.home);
        places.sources.extend(javac.sources.iter().map(|set| set.dir.clone()));
        let steps = [Step { reader: Reader::Generator, has_known_inputs: false, accesses }];
        let known_before = self.known.len();
        for input in Observation::new(&steps, &places).inputs() {
            if self.known[..known_before].iter().all(|(known, _)| *known != input) {
                // The processor may have read either version of a file that was saved meanwhile.
                let was_stable = !input.touched_since(started)?;
                let fingerprint = input.fingerprint(hashes)?;
                self.known.push((input, if was_stable { fingerprint } else { Fingerprint(!fingerprint.0) }));
            }
        }
        if self.known.len() > known_before {
            write_cache(&self.file, &self.known)?;
        }
        Ok(())
    }

    pub(super) fn into_inputs(self) -> impl Iterator<Item = BuildInput> {
        self.known.into_iter().map(|(input, _)| input)
    }
}
