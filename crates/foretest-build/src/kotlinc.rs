//! One run of the Kotlin compiler, as the build sets it up.

use std::path::PathBuf;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use foretest_sys::FileHashes;
use serde::{Deserialize, Serialize};

use crate::build_input::BuildInput;
use crate::file_set::FileSet;
use crate::model::UnitsByOutput;
use crate::text;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Kotlinc {
    /// The `java` program that runs it.
    pub(crate) java: PathBuf,
    /// Kotlin's Build Tools API with its implementation, in the build's version.
    pub(crate) compiler: Vec<PathBuf>,
    /// Without the class path, the friend paths, the output folder and the source files.
    pub(crate) options: Vec<String>,
    pub(crate) plugins: Vec<PathBuf>,
    pub(crate) class_path: Vec<PathBuf>,
    /// The entries whose `internal` members it may use.
    pub(crate) friends: Vec<PathBuf>,
    /// The Java files among them are only read.
    pub(crate) sources: Vec<FileSet>,
    /// Under Kotlin Multiplatform, each source folder with the name of its source set, such as `commonMain`.
    pub(crate) fragments: Vec<(String, PathBuf)>,
    /// The Gradle task that does the same, and the folder that it writes to.
    pub(crate) gradle_task: Option<(String, PathBuf)>,
    /// The compiler, the options and the content of the jars.
    pub(crate) fingerprint: Fingerprint,
}

impl Kotlinc {
    /// Works out its fingerprint, and returns the inputs behind that.
    pub(crate) fn finish(&mut self, outputs: &UnitsByOutput, hashes: &FileHashes) -> Result<Vec<BuildInput>> {
        let mut fingerprint = Fingerprinter::default();
        fingerprint.add(text(&self.java)).add(self.options.join("\0"));
        for (name, dir) in &self.fragments {
            fingerprint.add(name).add(text(dir));
        }
        let mut inputs = Vec::new();
        for path in [&self.compiler, &self.plugins, &self.class_path, &self.friends].into_iter().flatten() {
            fingerprint.add(text(path));
            if !outputs.contains_key(path) {
                let input = BuildInput::Generated(path.clone());
                fingerprint.add_number(input.fingerprint(hashes)?.0);
                inputs.push(input);
            }
        }
        self.fingerprint = fingerprint.finish();
        Ok(inputs)
    }
}
