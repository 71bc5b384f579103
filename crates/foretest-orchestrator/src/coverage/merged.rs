//! The union of several measurements.

use std::collections::BTreeMap;

use foretest_store::ClassCoverage;
use foretest_tools::exec_file::ClassProbes;

/// By name and id, since a class loader or another agent may give JaCoCo other bytes for a class.
#[derive(Default)]
pub(super) struct Merged(BTreeMap<String, Vec<ClassCoverage>>);

impl Merged {
    pub(super) fn of<'a>(classes: impl IntoIterator<Item = &'a ClassCoverage>) -> Self {
        let mut merged = Self::default();
        merged.add(classes);
        merged
    }

    pub(super) fn add<'a>(&mut self, classes: impl IntoIterator<Item = &'a ClassCoverage>) {
        for class in classes {
            let versions = self.0.entry(class.class.clone()).or_default();
            let Some(known) = versions.iter_mut().find(|known| is_same_version(known, class)) else {
                versions.push(class.clone());
                continue;
            };
            for (bits, more) in known.probes.iter_mut().zip(&class.probes) {
                *bits |= more;
            }
            known.inherits |= class.inherits;
            known.shares_state |= class.shares_state;
        }
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = &ClassCoverage> {
        self.0.values().flatten()
    }

    pub(super) fn versions(&self, class: &str) -> &[ClassCoverage] {
        self.0.get(class).map_or(&[], Vec::as_slice)
    }

    /// Whether every probe that `class` hit is hit here.
    pub(super) fn includes(&self, class: &ClassCoverage) -> bool {
        match self.versions(&class.class).iter().find(|known| is_same_version(known, class)) {
            Some(known) => class.probes.iter().zip(&known.probes).all(|(bits, known)| bits & !known == 0),
            None => !has_hit(class),
        }
    }

    pub(super) fn probes(&self) -> Vec<ClassProbes> {
        let probes = |class: &ClassCoverage| ClassProbes {
            id: class.id,
            name: class.class.clone(),
            count: class.probe_count,
            bits: class.probes.clone(),
        };
        self.classes().filter(|class| has_hit(class)).map(probes).collect()
    }
}

fn is_same_version(a: &ClassCoverage, b: &ClassCoverage) -> bool {
    (a.id, a.probe_count) == (b.id, b.probe_count)
}

fn has_hit(class: &ClassCoverage) -> bool {
    class.probes.iter().any(|&bits| bits != 0)
}
