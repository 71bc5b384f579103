//! Bringing one class folder up to date.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use foretest_bytecode::SUMMARY_VERSION;
use foretest_core::{Cancel, Error, Event, Fingerprint, Fingerprinter, Result};

use super::api::{self, Exposed};
use super::copies::Copies;
use super::processor_inputs::ProcessorInputs;
use super::scan::{FolderScan, sources_in};
use super::services::Services;
use super::state::{Stamp, class_listing};
use crate::file_set::FileSet;
use crate::javac::{Javac, PROCESSOR_SERVICE};
use crate::model::Unit;
use crate::{BuildOptions, remove, text};
use foretest_sys::{FileHashes, read_cache, write_cache};

/// What the folders downstream need to know about one that is up to date.
pub(super) struct Updated {
    output: PathBuf,
    pub(super) class_folder: PathBuf,
    api: Fingerprint,
    /// Everything that went into it, upstream too.
    pub(super) content: Fingerprint,
    /// The part of that which dependants cannot follow name by name: foreign classes, and processors.
    opaque: Fingerprint,
    /// What another Kotlin compiler may copy from it, such as the bodies of inline functions.
    inlined: Fingerprint,
    exposed: OnceCell<Vec<Exposed>>,
}

impl Updated {
    pub(super) fn of_kotlin(unit: &Unit, api: Fingerprint, content: Fingerprint) -> Self {
        Self { inlined: content, ..Self::new(unit, api, content, Fingerprint::ABSENT) }
    }

    fn new(unit: &Unit, api: Fingerprint, content: Fingerprint, opaque: Fingerprint) -> Self {
        let (output, class_folder) = (unit.output.clone(), unit.class_folder().to_owned());
        Self {
            output,
            class_folder,
            api,
            content,
            opaque,
            inlined: Fingerprint::ABSENT,
            exposed: OnceCell::new(),
        }
    }

    /// All that a compiler downstream can see of it.
    pub(super) fn visible(&self) -> u64 {
        self.api.0.wrapping_add(self.opaque.0).wrapping_add(self.inlined.0)
    }

    pub(super) fn exposed(&self) -> &[Exposed] {
        self.exposed.get_or_init(|| read_cache(&self.output.with_extension("api")).unwrap_or_default())
    }
}

pub(super) struct Update<'a> {
    pub(super) unit: &'a Unit,
    pub(super) upstream: Vec<&'a Updated>,
    pub(super) options: &'a BuildOptions,
    pub(super) hashes: &'a FileHashes,
    pub(super) services: &'a mut Services,
    pub(super) cancel: &'a Cancel,
    pub(super) emit: &'a mut dyn FnMut(Event),
}

/// What the folder is to be made from.
pub(super) struct Inputs<'a> {
    pub(super) javac: &'a Javac,
    pub(super) sources: BTreeMap<PathBuf, Fingerprint>,
    pub(super) copies: &'a Copies,
}

impl Update<'_> {
    pub(super) fn run(mut self, scan: FolderScan) -> Result<Updated> {
        let output = &self.unit.output;
        let FolderScan { sources, copies, listing } = scan;
        let no_javac = Javac::default();
        let javac = self.unit.javac.as_ref().unwrap_or(&no_javac);
        let inputs = Inputs { javac, sources, copies: &copies };
        let setup = self.setup(&inputs)?;
        if javac.is_observed {
            self.start_over_if_processor_inputs_changed()?;
        }

        let mut content = Fingerprinter::default();
        content.add_number(setup.0);
        for (path, fingerprint) in &inputs.sources {
            content.add(path.as_os_str().as_encoded_bytes()).add_number(fingerprint.0);
        }
        let mut visible = content.clone();
        for upstream in &self.upstream {
            visible.add_number(upstream.api.0);
            content.add_number(upstream.content.0);
        }
        let all_copies = copies.fingerprint(|_| true);
        // Processors may read resources.
        let stamped = |generated: &[String]| {
            visible.clone().add_number(if generated.is_empty() { 0 } else { all_copies.0 }).finish()
        };

        let stamp_file = output.with_extension("stamp");
        let mut stamp: Stamp = read_cache(&stamp_file).unwrap_or_default();
        let is_intact = stamp.listing == listing;
        if is_intact && stamp.inputs == stamped(&stamp.generated) {
            copies.apply(output, &stamp.generated, self.hashes)?;
        } else {
            remove(&stamp_file)?;
            let state = self.compile(&inputs, setup, is_intact)?;
            let exposed: Vec<_> = state.exposed().cloned().collect();
            write_cache(&output.with_extension("api"), &exposed)?;
            let is_current = inputs.sources.iter().all(|(path, now)| {
                state.sources.get(path).is_some_and(|products| products.fingerprint == *now)
            });
            stamp = Stamp {
                inputs: if is_current { stamped(&state.generated.files) } else { Fingerprint::ABSENT },
                listing: class_listing(self.unit)?,
                api: api::fingerprint(&exposed),
                generated: state.generated.files,
            };
            write_cache(&stamp_file, &stamp)?;
        }
        let content = content.add_number(all_copies.0).finish();
        let is_processor = copies.contains(PROCESSOR_SERVICE)
            || stamp.generated.iter().any(|file| file == PROCESSOR_SERVICE);
        let opaque = if is_processor { content } else { copies.fingerprint(|name| name.ends_with(".class")) };
        Ok(Updated::new(self.unit, stamp.api, content, opaque))
    }

    pub(super) fn announce(&mut self, files: usize) {
        let (kind, plural) =
            (if self.unit.is_test { "test file" } else { "file" }, if files == 1 { "" } else { "s" });
        let place = if self.unit.module == "." { String::new() } else { format!(" of {}", self.unit.module) };
        (self.emit)(Event::Step {
            message: format!("Compiling {files} {kind}{plural}{place}"),
            module: Some(self.unit.module.clone()),
        });
    }

    pub(super) fn compile_error(&self, messages: &str) -> Error {
        let module = crate::describe_module(&self.unit.module);
        let code = if self.unit.is_test { format!("the tests of {module}") } else { module };
        Error::build(format!("compile error in {code}:\n{}", self.options.shorten(messages).trim_end()))
    }

    fn start_over_if_processor_inputs_changed(&mut self) -> Result<()> {
        let output = &self.unit.output;
        let inputs = ProcessorInputs::load(output);
        if inputs.have_changed(self.hashes)? {
            // A warm processor may remember the old content.
            self.services.stop();
            remove(&output.with_extension("stamp"))?;
            remove(&output.with_extension("state"))?;
            inputs.forget()?;
        }
        Ok(())
    }

    /// A change to any of this recompiles the whole folder.
    fn setup(&self, inputs: &Inputs) -> Result<Fingerprint> {
        let javac = inputs.javac;
        let mut setup = Fingerprinter::default();
        setup.add_number(javac.fingerprint.0).add_number(SUMMARY_VERSION.into());
        setup.add_number(inputs.copies.fingerprint(|name| name.ends_with(".class")).0);
        let names_processors =
            javac.options.iter().any(|option| option == "-processor" || option.starts_with("-Xplugin"));
        for upstream in &self.upstream {
            let is_on_processor_path = || {
                javac
                    .options
                    .windows(2)
                    .any(|pair| pair[0].contains("-processor") && pair[1].contains(&text(&upstream.output)))
            };
            let runs_in_compiler = is_on_processor_path()
                || (names_processors
                    && !javac.options.iter().any(|option| option.contains("-processorpath")));
            setup.add_number(if runs_in_compiler { upstream.content } else { upstream.opaque }.0);
        }
        if javac.options.iter().any(|option| option.contains("lombok")) {
            let folders = inputs.sources.keys().flat_map(|source| source.ancestors().skip(1));
            for folder in folders.collect::<BTreeSet<_>>() {
                let config = self.hashes.hash(&folder.join("lombok.config"))?;
                if config != Fingerprint::ABSENT {
                    setup.add(text(folder)).add_number(config.0);
                }
            }
        }
        // javac still compiles a source that the build leaves out, if another one needs it.
        for set in javac.narrowed_sources() {
            let all = sources_in(&[FileSet::all_of(&set.dir)], self.hashes)?;
            for (_, content) in all.iter().filter(|(path, _)| !inputs.sources.contains_key(*path)) {
                setup.add_number(content.0);
            }
        }
        Ok(setup.finish())
    }
}
