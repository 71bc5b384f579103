//! The current fingerprints, as one suite's class path shows them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use foretest_agent::Agent;
use foretest_bytecode::{ClassIndex, SUMMARY_VERSION};
use foretest_core::{Fingerprint, Fingerprinter, Input, Narrowed};
use foretest_java::{Jar, Launch};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::library_classes::LibraryClasses;
use super::outputs::ClassPath;
use super::{JarEntries, OutputTree, Outputs, ProjectFiles, narrowed};
use crate::{Config, Workspace};

/// These differ from one command to the next.
const KEPT_BY_THE_SHELL: [&str; 4] = ["_", "PWD", "OLDPWD", "SHLVL"];

/// The state that one suite runs in. Each input keeps the fingerprint that it was first seen with.
pub(crate) struct CurrentFingerprints {
    pub(crate) classes: Arc<ClassIndex>,
    class_path: Arc<ClassPath>,
    module: String,
    launch: Fingerprint,
    jars: Vec<Jar>,
    jar_entries: Arc<JarEntries>,
    environment: BTreeMap<String, String>,
    files: Arc<ProjectFiles>,
    seen: Mutex<FxHashMap<Input, Fingerprint>>,
}

/// The class files and other inputs behind a set of fingerprints, which are quick to check again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Basis {
    outputs: Fingerprint,
    classes: Vec<(Fingerprint, String)>,
    others: Vec<(Input, Fingerprint)>,
}

impl Basis {
    /// The inputs that are not bytecode.
    pub(crate) fn others(&self) -> impl Iterator<Item = &Input> {
        self.others.iter().map(|(input, _)| input)
    }
}

impl CurrentFingerprints {
    pub(crate) fn new(
        launch: &Launch,
        outputs: &Outputs,
        files: Arc<ProjectFiles>,
        jar_entries: Arc<JarEntries>,
        workspace: &Workspace,
    ) -> Self {
        let libraries = LibraryClasses::of(launch, Arc::clone(&jar_entries), workspace);
        let class_path = Arc::new(outputs.of(launch, libraries));
        Self {
            classes: Arc::new(ClassIndex::new(class_path.clone())),
            class_path,
            module: launch.suite.module.clone(),
            launch: launch_fingerprint(launch, &workspace.config),
            jars: launch.jars.clone(),
            jar_entries,
            environment: launch.environment.clone(),
            files,
            seen: Mutex::default(),
        }
    }

    pub(crate) fn fingerprint(&self, input: &Input) -> Fingerprint {
        if let Some(class) = input.class() {
            return self.of_bytecode(input, class);
        }
        // Shared state is judged by its writers. It stays out of the basis, which every run reads.
        if matches!(input, Input::LeftBehind { .. }) {
            return Fingerprint::ABSENT;
        }
        let seen = || self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let known = seen().get(input).copied();
        known.unwrap_or_else(|| {
            let fingerprint = self.look_at(input);
            *seen().entry(input.clone()).or_insert(fingerprint)
        })
    }

    /// Whether a test may have seen something other than [`CurrentFingerprints::fingerprint`] stands for.
    pub(crate) fn moved(&self, input: &Input) -> bool {
        match input {
            Input::Everything => self.module_files().iter().any(|path| self.files.was_written(path)),
            Input::Presence(_) | Input::File(_) | Input::Listing(_) => {
                let now = self.files.fingerprint(input);
                let before = self.seen.lock().unwrap_or_else(PoisonError::into_inner).get(input).copied();
                // A folder is written to by any test's scratch file, which says nothing about one name in it.
                let stayed_absent = now == Fingerprint::ABSENT && before == Some(now);
                !stayed_absent && self.files.moved(input)
            }
            _ => self.files.moved(input),
        }
    }

    /// The files with such a name whose fingerprints were given out, and whose content has changed since.
    pub(crate) fn outdated_files(&self, is_asked: impl Fn(&str) -> bool) -> FxHashSet<Input> {
        let seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let asked = seen.iter().filter(|(input, _)| matches!(input, Input::File(name) if is_asked(name)));
        let outdated = asked.filter(|(file, before)| **before != self.files.fingerprint(file));
        outdated.map(|(file, _)| file.clone()).collect()
    }

    /// All that the fingerprints given out so far were worked out from.
    pub(crate) fn basis(&self) -> Basis {
        let classes =
            self.class_path.asked().into_iter().map(|class| (self.class_path.class_file(&class), class));
        let others = self.seen.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect();
        Basis { outputs: self.outputs_digest(), classes: classes.collect(), others }
    }

    /// Whether each fingerprint that was worked out from this basis is still the same.
    pub(crate) fn shares(&self, basis: &Basis) -> bool {
        let same_class = |(then, class): &(Fingerprint, String)| self.class_path.class_file(class) == *then;
        let same_outputs = basis.outputs == self.outputs_digest();
        // A scan would read every class, only to find what it found before.
        let same_input = |(input, then): &(Input, Fingerprint)| {
            (same_outputs && matches!(Narrowed::of(input), Some(Narrowed::Scan { .. })))
                || self.fingerprint(input) == *then
        };
        (same_outputs || basis.classes.iter().all(same_class)) && basis.others.iter().all(same_input)
    }

    /// Whether [`Self::shares`] may look into a folder that the build writes.
    pub(crate) fn may_look_at_build_folders(&self, basis: &Basis) -> bool {
        basis.others().any(|input| self.files.may_be_built(input))
    }

    fn outputs_digest(&self) -> Fingerprint {
        let mut all = Fingerprinter::default();
        self.class_path.trees.iter().fold(&mut all, |all, tree| all.add_number(tree.digest.0)).finish()
    }

    /// Every class of the project on the class path, with the fingerprint of its file.
    pub(crate) fn class_files(&self) -> impl Iterator<Item = (&str, Fingerprint)> {
        let files = self.class_path.trees.iter().flat_map(|tree| &tree.files);
        files.filter_map(|(file, hash)| Some((file.strip_suffix(".class")?, *hash)))
    }

    /// The project's folders on the class path, as they were after the build.
    pub(crate) fn trees(&self) -> Vec<Arc<OutputTree>> {
        self.class_path.trees.clone()
    }

    /// Reads every class now, which otherwise waits for the first question about one.
    pub(crate) fn read_classes(&self) {
        self.class_path.trees.iter().for_each(|tree| drop(tree.index()));
    }

    pub(crate) fn is_main_code(&self, class: &str) -> bool {
        self.class_path.holder(class).is_some_and(|tree| !tree.output.is_test)
    }

    fn of_bytecode(&self, input: &Input, class: &str) -> Fingerprint {
        let fingerprint = self.classes.fingerprint(input);
        if fingerprint != Fingerprint::ABSENT || self.classes.summary(class).is_some() {
            return fingerprint;
        }
        // A class file that cannot be read counts byte for byte.
        self.class_path.class_file(class)
    }

    fn of_part(&self, part: Narrowed<'_>) -> Fingerprint {
        let properties = |resource, key| {
            narrowed::properties(&self.class_path, resource, key).unwrap_or_else(|| self.resource(resource))
        };
        match part {
            Narrowed::Scan { folder, filter } => {
                narrowed::scan(&self.class_path, &self.classes, folder, filter)
            }
            Narrowed::PropertyKeys(resource) => properties(resource, None),
            Narrowed::PropertyValues { resource, key } => properties(resource, Some(key)),
            Narrowed::Annotated(class)
            | Narrowed::BesideTests(class)
            | Narrowed::MembersForContext(class)
            | Narrowed::Declaration { class, .. } => self.of_bytecode(&part.input(), class),
        }
    }

    fn look_at(&self, input: &Input) -> Fingerprint {
        if let Some(part) = Narrowed::of(input) {
            return self.of_part(part);
        }
        let mut all = Fingerprinter::default();
        match input {
            Input::Launch => self.launch,
            Input::Jar(name) => self
                .jars
                .iter()
                .find(|jar| jar.name == *name)
                .map_or_else(Default::default, |jar| jar.fingerprint),
            Input::Environment(name) => {
                let value = self.environment.get(name).map(Into::into).or_else(|| std::env::var_os(name));
                value
                    .map_or(Fingerprint::ABSENT, |value| all.add(name).add(value.as_encoded_bytes()).finish())
            }
            Input::WholeEnvironment => self.whole_environment(),
            Input::Resource(name) => self.resource(name),
            Input::ResourceListing(name) => self.resource_listing(name),
            Input::Everything => self.everything(),
            _ => self.files.fingerprint(input),
        }
    }

    fn whole_environment(&self) -> Fingerprint {
        let mut variables: BTreeMap<_, _> = std::env::vars_os().collect();
        variables.extend(self.environment.iter().map(|(name, value)| (name.into(), value.into())));
        variables.retain(|name, _| !KEPT_BY_THE_SHELL.iter().any(|kept| name == kept));
        // So do `=C:` and `=ExitCode`, which `cmd` keeps.
        variables.retain(|name, _| !name.as_encoded_bytes().starts_with(b"="));
        let words =
            variables.iter().flat_map(|(name, value)| [name, value]).map(|word| word.as_encoded_bytes());
        words.fold(&mut Fingerprinter::default(), Fingerprinter::add).finish()
    }

    /// Its spelling counts too, since some disks find it under another and some do not.
    fn resource(&self, name: &str) -> Fingerprint {
        let (mut all, depth) = (Fingerprinter::default(), depth_of(name));
        for tree in &self.class_path.trees {
            let as_asked =
                |(file, hash): &(String, Fingerprint)| match file.match_indices('/').nth(depth.max(1) - 1) {
                    Some((end, _)) => (file[..end].to_owned(), Fingerprint::default()),
                    None => (file.clone(), *hash),
                };
            for (spelling, hash) in tree.at_or_below(name).map(as_asked).collect::<BTreeSet<_>>() {
                all.add(spelling).add_number(hash.0);
            }
        }
        self.jar_entries.add_holders(name, &self.jars, &mut all);
        all.finish()
    }

    fn resource_listing(&self, name: &str) -> Fingerprint {
        let depth = depth_of(name);
        let files = self.class_path.trees.iter().flat_map(|tree| tree.at_or_below(name));
        let names: BTreeSet<&str> = files.filter_map(|(file, _)| file.split('/').nth(depth)).collect();
        names.iter().fold(&mut Fingerprinter::default(), Fingerprinter::add).finish()
    }

    fn everything(&self) -> Fingerprint {
        let mut all = Fingerprinter::default();
        for (name, hash) in self.class_path.trees.iter().flat_map(|tree| &tree.files) {
            let whole = |class: &str| self.of_bytecode(&Input::WholeClass(class.to_owned()), class);
            let normalised = name.strip_suffix(".class").map(whole);
            all.add(name).add_number(normalised.unwrap_or(*hash).0);
        }
        for jar in &self.jars {
            all.add_number(jar.fingerprint.0);
        }
        all.add_number(self.files.digest_of(&self.module_files()).0).finish()
    }

    fn module_files(&self) -> Vec<std::path::PathBuf> {
        let used = self.class_path.trees.iter().map(|tree| tree.output.module.as_str());
        self.files.of_modules(&used.chain([self.module.as_str()]).collect::<Vec<_>>())
    }
}

/// How many names a resource's path has.
fn depth_of(name: &str) -> usize {
    name.split('/').filter(|part| !part.is_empty()).count()
}

/// A record holds only for the recorder, the system and the declared inputs that it was made with.
fn launch_fingerprint(launch: &Launch, config: &Config) -> Fingerprint {
    let mut all = Fingerprinter::default();
    all.add_number(launch.fingerprint.0).add_number(Agent::VERSION.into()).add_number(SUMMARY_VERSION.into());
    all.add(std::env::consts::OS).add(std::env::consts::ARCH);
    // Records that were made without pairs of calls would rank as if their tests called nothing.
    if config.sbrm.compares_pairs() {
        all.add("call pairs");
    }
    for declared in &config.inputs {
        all.add(declared.tests.to_string()).add_number(declared.files.len() as u64);
        for glob in &declared.files {
            all.add(glob.to_string());
        }
    }
    all.finish()
}
