//! Finds all the faults that a project has room for, and puts them in a seeded order.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foretest_core::{Fingerprint, Fingerprinter, Result};
use rayon::prelude::*;

use super::FaultKind::{Annotation, Body, Constant, Initialiser, Member, Override, Resource};
use super::{Fault, FaultKind, Original, java, resources, shared_state};

/// Larger files are data or generated code, and get no faults.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The kinds take turns. Bodies have far more places than the rest, and would crowd them out.
const TURNS: [FaultKind; 10] =
    [Body, Initialiser, Constant, Body, Override, Annotation, Body, Resource, Member, Body];

/// The folders to plant faults in.
#[derive(Default)]
pub(crate) struct Roots {
    pub(crate) main_sources: Vec<PathBuf>,
    pub(crate) test_sources: Vec<PathBuf>,
    pub(crate) resources: Vec<PathBuf>,
}

/// Every possible fault.
pub(crate) struct Catalogue {
    faults: Vec<Fault>,
    /// Stands for the files that were read.
    pub(crate) fingerprint: Fingerprint,
}

impl Catalogue {
    pub(crate) fn read(project_root: &Path, roots: &Roots) -> Result<Self> {
        let mut faults = Vec::new();
        let mut fingerprint = Fingerprinter::default();
        let mut add = |folders: &[PathBuf], edits: &(dyn Fn(&Original) -> Vec<_> + Sync)| -> Result<()> {
            let files = read_files(project_root, folders)?;
            for file in &files {
                fingerprint.add(&file.name).add(&file.content);
            }
            faults.par_extend(files.par_iter().flat_map_iter(|file| {
                edits(file).into_iter().map(|edit| Fault { file: file.clone(), edit })
            }));
            Ok(())
        };
        for (folders, is_test) in [(&roots.main_sources, false), (&roots.test_sources, true)] {
            add(folders, &|file| {
                if file.name.ends_with(".java") { java::edits(&file.content, is_test) } else { Vec::new() }
            })?;
        }
        add(&roots.resources, &|file| resources::edits(&file.content))?;
        Ok(Self { faults, fingerprint: fingerprint.finish() })
    }

    /// Keeps the faults in methods whose results may end up in static state.
    pub(crate) fn beneath_shared_state(self) -> Self {
        let bodies: Vec<Fault> = self.faults.into_iter().filter(|fault| fault.kind() == Body).collect();
        let by_file: Vec<&[Fault]> = bodies.chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file)).collect();
        let sources: Vec<&[u8]> = by_file.iter().map(|faults| &faults[0].file.content[..]).collect();
        let mut faults = Vec::new();
        for (in_file, methods) in by_file.iter().zip(shared_state::methods_beneath(&sources)) {
            let is_beneath =
                |fault: &&Fault| methods.iter().any(|range| range.contains(&fault.edit.range.start));
            faults.extend(in_file.iter().filter(is_beneath).cloned());
        }
        let fingerprint = Fingerprinter::default().add_number(self.fingerprint.0).add("state").finish();
        Self { faults, fingerprint }
    }

    /// Each fault of these kinds once. The order is the same for a seed on every machine.
    pub(crate) fn draw(self, seed: u64, kinds: &[FaultKind]) -> impl Iterator<Item = Fault> + use<> {
        let mut piles: BTreeMap<FaultKind, Vec<Fault>> = BTreeMap::new();
        for fault in self.faults.into_iter().filter(|fault| kinds.contains(&fault.kind())) {
            piles.entry(fault.kind()).or_default().push(fault);
        }
        for pile in piles.values_mut() {
            pile.sort_by_cached_key(|Fault { file, edit }| {
                let mut lot = Fingerprinter::default();
                lot.add_number(seed).add(&file.name).add_number(edit.range.start as u64);
                lot.add(edit.action).add(edit.replacement.as_deref().unwrap_or_default()).finish()
            });
        }
        let count = piles.values().map(Vec::len).sum();
        TURNS.into_iter().cycle().filter_map(move |kind| piles.get_mut(&kind)?.pop()).take(count)
    }
}

/// Links are not followed, so that no fault is written outside the project.
fn read_files(project_root: &Path, folders: &[PathBuf]) -> Result<Vec<Arc<Original>>> {
    let project_root = fs_err::canonicalize(project_root)?;
    let mut files = BTreeMap::new();
    for folder in folders.iter().filter_map(|folder| fs_err::canonicalize(folder).ok()) {
        for entry in walkdir::WalkDir::new(folder) {
            let entry = entry.map_err(std::io::Error::from)?;
            let Ok(relative) = entry.path().strip_prefix(&project_root) else { break };
            if entry.file_type().is_file() && fs_err::metadata(entry.path())?.len() <= MAX_FILE_BYTES {
                let name = relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
                files.insert(name, entry.into_path());
            }
        }
    }
    files
        .into_iter()
        .map(|(name, path)| Ok(Arc::new(Original { content: fs_err::read(&path)?, name, path })))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str =
        "class A {\r\n  static final int B = 1;\r\n  int f() { return g(2, 3, 4) * 5; }\r\n}\r\n";

    fn drawn(folder: &Path, seed: u64, kinds: &[FaultKind]) -> Vec<Fault> {
        fs_err::write(folder.join("A.java"), SOURCE).unwrap();
        let roots = Roots { main_sources: vec![folder.into()], ..Roots::default() };
        Catalogue::read(folder, &roots).unwrap().draw(seed, kinds).collect()
    }

    #[test]
    fn a_seed_fixes_the_order_and_the_kinds_take_turns() {
        let folder = tempfile::tempdir().unwrap();
        let patches =
            |seed| drawn(folder.path(), seed, &FaultKind::ALL).iter().map(Fault::patch).collect::<Vec<_>>();
        assert_eq!(patches(1), patches(1));
        assert_ne!(patches(1), patches(2));
        let kinds: Vec<_> = drawn(folder.path(), 1, &FaultKind::ALL).iter().map(Fault::kind).collect();
        assert_eq!(kinds, [Body, Constant, Body, Override, Body, Member, Body, Body, Override, Override]);
    }

    #[test]
    fn a_fault_is_shown_as_a_patch_and_taken_out_again() {
        let folder = tempfile::tempdir().unwrap();
        let [fault] = &drawn(folder.path(), 1, &[Constant])[..] else { panic!("there is one constant") };
        assert_eq!(fault.to_string(), "change a literal at A.java:2");
        assert!(fault.patch().starts_with("--- a/A.java\n+++ b/A.java\n"));
        assert!(fault.patch().contains("\n+  static final int B = 2;\r\n"));
        let read = || Ok(fs_err::read_to_string(folder.path().join("A.java"))?);
        assert_eq!(fault.while_planted(read).unwrap(), SOURCE.replace("= 1", "= 2"));
        assert_eq!(read().unwrap(), SOURCE);
    }
}
