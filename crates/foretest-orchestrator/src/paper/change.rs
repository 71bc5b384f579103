//! How much each class differs from earlier versions, by javap.

use std::collections::BTreeMap;

use foretest_core::{Event, Fingerprint, Result};
use foretest_tools::javap;
use serde::{Deserialize, Serialize};

use super::program::{Family, Program, Version, top_level};
use super::stored_measurement::StoredMeasurement;
use super::toolbox::with_tools;
use crate::Emit;
use crate::run::Run;

/// The normalised lines of each class of one family.
#[derive(Serialize, Deserialize)]
struct Lines(BTreeMap<String, Vec<String>>);

impl StoredMeasurement for Lines {
    const KIND: &str = javap::KIND;
}

/// The listings that some comparisons need.
pub(super) struct Changes<'a> {
    current: &'a Version,
    lines: BTreeMap<Fingerprint, Lines>,
}

impl<'a> Changes<'a> {
    /// Prepares to compare each class with an earlier version. javap runs once, and only on the
    /// families whose bytes differ and that it has not seen. `previous` is a version on disk.
    pub(super) fn prepare<'b>(
        run: &Run<'_>,
        current: &'a Program,
        previous: Option<&Program>,
        comparisons: impl Iterator<Item = (&'b str, &'b Version)>,
        emit: Emit<'_>,
    ) -> Result<Self> {
        let mut needed = BTreeMap::new();
        for (top, earlier) in comparisons.map(|(class, earlier)| (top_level(class), earlier)) {
            if let Some((&before, &now)) =
                earlier.0.get(top).zip(current.version.0.get(top)).filter(|(a, b)| a != b)
            {
                needed.extend([(before, (top, previous)), (now, (top, Some(current)))]);
            }
        }
        let mut changes = Self { current: &current.version, lines: BTreeMap::new() };
        let mut unlisted = Vec::new();
        for (content, (top, on_disk)) in needed {
            match (Lines::load(run.store, content)?, on_disk) {
                (Some(lines), _) => _ = changes.lines.insert(content, lines),
                (None, Some(program)) => unlisted.push((content, program.read_family(top)?)),
                (None, None) => {
                    unlisted.extend(Family::load(run.store, content)?.map(|family| (content, family)))
                }
            }
        }
        if !unlisted.is_empty() {
            emit(Event::step("Comparing bytecode with javap"));
            changes.list(run, &unlisted)?;
        }
        Ok(changes)
    }

    /// The share of the class's lines that changed. A class that is new, or whose earlier bytes
    /// are no longer kept, has changed in full.
    pub(super) fn share(&self, class: &str, earlier: &Version) -> f64 {
        let [before, now] = [earlier, self.current].map(|version| version.0.get(top_level(class)));
        if before == now {
            return 0.0;
        }
        let lines = |content: Option<&Fingerprint>| self.lines.get(content?)?.0.get(class);
        lines(before).zip(lines(now)).map_or(1.0, |(before, now)| javap::changed_share(before, now))
    }

    fn list(&mut self, run: &Run<'_>, families: &[(Fingerprint, Family)]) -> Result<()> {
        let classes: Vec<_> = families.iter().flat_map(|(_, family)| family.0.iter().cloned()).collect();
        let listings = with_tools(run, |tools| javap::list(tools, &classes))?;
        let mut listings = listings.iter();
        let writer = run.store.writer()?;
        for (content, family) in families {
            let named = family.0.iter().map(|class| class.name.as_str()).zip(listings.by_ref());
            let lines = Lines(javap::lines_by_class(&named.collect()));
            lines.save(&writer, content)?;
            self.lines.insert(*content, lines);
        }
        writer.commit()
    }
}
