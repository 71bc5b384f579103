//! The project's own folders of classes and resources, as they were after the build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foretest_bytecode::{ClassIndex, ClassSource, ClassSummary, LibraryClass, SUMMARY_VERSION, summarise};
use foretest_core::{Fingerprint, Fingerprinter, Input, Result};
use foretest_java::{Build, Launch, Output};
use foretest_sys::{FileHashes, folded_name, read_cache, write_cache};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ignored_resources::IgnoredResources;
use super::library_classes::LibraryClasses;
use crate::Workspace;

/// Every output folder of the project. Unchanged ones are carried from one run to the next.
#[derive(Default)]
pub(crate) struct Outputs(FxHashMap<PathBuf, Arc<OutputTree>>);

impl Outputs {
    /// Looks at the folders again, and returns the methods of main code that changed since the last look.
    pub(crate) fn refresh(
        &mut self,
        build: &Build,
        hashes: &FileHashes,
        workspace: &Workspace,
    ) -> Result<BTreeSet<Input>> {
        let wanted: BTreeMap<_, _> =
            build.launches.iter().flat_map(|l| &l.outputs).map(|o| (&o.path, o)).collect();
        let trees = wanted.into_par_iter().map(|(path, output)| {
            let ignored =
                IgnoredResources::of(output, &build.modules, &workspace.root, &workspace.config.ignore);
            let tree = OutputTree::read(output, &ignored, hashes, workspace)?;
            let kept = self.0.get(path).filter(|kept| kept.digest == tree.digest).cloned();
            Ok((path.clone(), kept.unwrap_or_else(|| Arc::new(tree))))
        });
        self.0 = trees.collect::<Result<_>>()?;

        let seen_at = workspace.work_dir().join("outputs");
        let mut seen: FxHashMap<PathBuf, Fingerprint> = read_cache(&seen_at).unwrap_or_default();
        let changed: Vec<_> =
            self.0.iter().filter(|(path, tree)| seen.get(*path) != Some(&tree.digest)).collect();
        if changed.is_empty() {
            return Ok(BTreeSet::new());
        }
        let methods = changed.iter().flat_map(|(_, tree)| tree.classes().changed_methods.clone()).collect();
        seen.extend(changed.into_iter().map(|(path, tree)| (path.clone(), tree.digest)));
        write_cache(&seen_at, &seen)?;
        Ok(methods)
    }

    pub(crate) fn trees(&self) -> Vec<Arc<OutputTree>> {
        let mut trees: Vec<_> = self.0.values().cloned().collect();
        trees.sort_by(|a, b| a.output.path.cmp(&b.output.path));
        trees
    }

    pub(crate) fn of(&self, launch: &Launch, libraries: LibraryClasses) -> ClassPath {
        let trees = launch.outputs.iter().filter_map(|output| self.0.get(&output.path)).cloned().collect();
        ClassPath { trees, libraries, asked: Mutex::default() }
    }
}

/// The output folders of one launch, in order.
pub(crate) struct ClassPath {
    pub(crate) trees: Vec<Arc<OutputTree>>,
    libraries: LibraryClasses,
    asked: Mutex<Vec<String>>,
}

impl ClassPath {
    /// The folder that the class is loaded from.
    pub(crate) fn holder(&self, class: &str) -> Option<&OutputTree> {
        let file = format!("{class}.class");
        self.trees.iter().map(|tree| &**tree).find(|tree| tree.file(&file).is_some())
    }

    /// The fingerprint of the class file's bytes.
    pub(crate) fn class_file(&self, class: &str) -> Fingerprint {
        let file = format!("{class}.class");
        self.trees.iter().find_map(|tree| tree.file(&file)).unwrap_or(Fingerprint::ABSENT)
    }

    /// Every class that was looked for so far, found or not.
    pub(crate) fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl ClassSource for ClassPath {
    fn class(&self, name: &str) -> Option<Arc<ClassSummary>> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).push(name.to_owned());
        self.holder(name)?.classes().by_name.class(name)
    }

    fn library_class(&self, name: &str) -> Option<Arc<LibraryClass>> {
        self.libraries.find(name)
    }
}

/// One output folder.
pub(crate) struct OutputTree {
    pub(crate) output: Output,
    /// Sorted by name.
    pub(crate) files: Vec<(String, Fingerprint)>,
    pub(crate) digest: Fingerprint,
    /// The folded name of each file with its place in `files`, sorted.
    folded: OnceLock<Vec<(String, usize)>>,
    summaries_at: PathBuf,
    classes: OnceLock<Classes>,
}

impl OutputTree {
    fn read(
        output: &Output,
        ignored: &IgnoredResources<'_>,
        hashes: &FileHashes,
        workspace: &Workspace,
    ) -> Result<Self> {
        let mut files = hashes.hash_tree(&output.path)?;
        files.retain(|(name, _)| !ignored.contains(name));
        let summaries_at = workspace.cache_file(&format!("summaries-{SUMMARY_VERSION}"), &output.path);
        Ok(Self {
            output: output.clone(),
            digest: digest(&files),
            files,
            folded: OnceLock::new(),
            summaries_at,
            classes: OnceLock::new(),
        })
    }

    pub(crate) fn file(&self, name: &str) -> Option<Fingerprint> {
        self.starting_with(name).first().filter(|file| file.0 == name).map(|file| file.1)
    }

    fn starting_with(&self, prefix: &str) -> &[(String, Fingerprint)] {
        let rest = &self.files[self.files.partition_point(|file| file.0.as_str() < prefix)..];
        &rest[..rest.partition_point(|file| file.0.starts_with(prefix))]
    }

    /// The files that a disk which ignores case may take for this name, or find in a folder of this name.
    pub(crate) fn at_or_below(&self, name: &str) -> impl Iterator<Item = &(String, Fingerprint)> {
        let folded = self.folded.get_or_init(|| {
            let mut names: Vec<_> = self.files.iter().map(|file| folded_name(&file.0)).zip(0..).collect();
            names.sort_unstable();
            names
        });
        let name = folded_name(name.trim_matches('/'));
        let rest = &folded[folded.partition_point(|file| file.0 < name)..];
        let alike = &rest[..rest.partition_point(|file| file.0.starts_with(&name))];
        let ends_a_name = move |file: &str| {
            name.is_empty() || file[name.len()..].chars().next().is_none_or(|next| next == '/')
        };
        alike.iter().filter(move |file| ends_a_name(&file.0)).map(|file| &self.files[file.1])
    }

    /// This folder's classes alone.
    pub(crate) fn index(&self) -> ClassIndex {
        ClassIndex::new(self.classes().by_name.clone())
    }

    /// Not in parallel: this runs under a lock that other tasks of the thread pool may wait for.
    fn classes(&self) -> &Classes {
        self.classes.get_or_init(|| {
            let before: Arc<Summaries> = Arc::new(read_cache(&self.summaries_at).unwrap_or_default());
            let class_files =
                self.files.iter().filter_map(|(file, hash)| Some((file.strip_suffix(".class")?, *hash)));
            let mut fresh = Vec::new();
            let mut entries = FxHashMap::default();
            for (name, hash) in class_files {
                let kept = before.0.get(name).filter(|entry| entry.hash == hash).cloned();
                let entry = kept.unwrap_or_else(|| {
                    fresh.push(name);
                    Arc::new(Entry::of(hash, &self.output.path.join(format!("{name}.class"))))
                });
                entries.insert(name.to_owned(), entry);
            }
            let by_name = Arc::new(Summaries(entries));
            if (!fresh.is_empty() || by_name.0.len() != before.0.len())
                && let Err(error) = write_cache(&self.summaries_at, &*by_name)
            {
                tracing::warn!("cannot keep class summaries: {error}");
            }
            let compare = !self.output.is_test && !before.0.is_empty();
            let changed_methods =
                if compare { changed_methods(&fresh, before, Arc::clone(&by_name)) } else { vec![] };
            Classes { by_name, changed_methods }
        })
    }
}

pub(crate) fn digest<'a>(files: impl IntoIterator<Item = &'a (String, Fingerprint)>) -> Fingerprint {
    let mut digest = Fingerprinter::default();
    for (name, fingerprint) in files {
        digest.add(name).add_number(fingerprint.0);
    }
    digest.finish()
}

struct Classes {
    by_name: Arc<Summaries>,
    changed_methods: Vec<Input>,
}

fn changed_methods(classes: &[&str], before: Arc<Summaries>, now: Arc<Summaries>) -> Vec<Input> {
    let (before, now) = (ClassIndex::new(before), ClassIndex::new(now));
    let methods = classes.iter().flat_map(|class| now.methods(&now.fold_class(class)));
    let has_body = |method: &Input| now.instructions(method).is_some_and(|count| count > 0);
    methods
        .filter(|method| has_body(method) && now.fingerprint(method) != before.fingerprint(method))
        .collect()
}

#[derive(Default, Serialize, Deserialize)]
struct Summaries(FxHashMap<String, Arc<Entry>>);

impl ClassSource for Summaries {
    fn class(&self, name: &str) -> Option<Arc<ClassSummary>> {
        let entry = self.0.get(name)?;
        entry.decoded.get_or_init(|| postcard::from_bytes(&entry.encoded).ok().map(Arc::new)).clone()
    }
}

/// A summary is decoded when it is first asked for, which most never are.
#[derive(Serialize, Deserialize)]
struct Entry {
    hash: Fingerprint,
    /// Empty for a file that is not a class that foretest can read.
    #[serde(with = "serde_bytes")]
    encoded: Vec<u8>,
    #[serde(skip)]
    decoded: OnceLock<Option<Arc<ClassSummary>>>,
}

impl Entry {
    fn of(hash: Fingerprint, path: &std::path::Path) -> Self {
        let summary = fs_err::read(path).map_err(Into::into).and_then(|bytes| summarise(&bytes));
        let summary = summary.inspect_err(|error| tracing::debug!("{}: {error}", path.display())).ok();
        let encoded = summary.as_ref().and_then(|summary| postcard::to_stdvec(summary).ok());
        let mut encoded = encoded.unwrap_or_default();
        encoded.shrink_to_fit();
        Self { hash, encoded, decoded: OnceLock::from(summary.map(Arc::new)) }
    }
}
