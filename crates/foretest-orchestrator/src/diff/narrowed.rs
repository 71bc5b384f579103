//! The fingerprints of what a scanner finds, and of single properties in a generated resource.

use std::collections::BTreeMap;

use foretest_bytecode::ClassIndex;
use foretest_core::{Fingerprint, Fingerprinter, ScanFilter};

use super::outputs::ClassPath;

pub(super) fn scan(
    class_path: &ClassPath,
    classes: &ClassIndex,
    folder: &str,
    filter: ScanFilter<'_>,
) -> Fingerprint {
    let mut picked = Fingerprinter::default();
    for (file, _) in class_path.trees.iter().flat_map(|tree| tree.at_or_below(folder)) {
        match (file.strip_suffix(".class"), filter) {
            (Some(class), _) if classes.may_be_picked(class, filter) => {
                picked.add(class).add_number(classes.scanned_fingerprint(class, filter).0);
            }
            (None, ScanFilter::Suffix(suffix)) if file.ends_with(suffix) => _ = picked.add(file),
            _ => {}
        }
    }
    picked.finish()
}

/// The resource's keys, and the values of those that have `key` in them. There is no answer if the
/// resource is anything but one file with plain `key=value` lines.
pub(super) fn properties(class_path: &ClassPath, resource: &str, key: Option<&str>) -> Option<Fingerprint> {
    let tree = class_path.trees.iter().find(|tree| tree.file(resource).is_some())?;
    let text = fs_err::read_to_string(tree.output.path.join(resource)).ok()?;
    let mut all = Fingerprinter::default();
    for (name, value) in plain_properties(&text)? {
        all.add(name).add(if key.is_some_and(|key| name.contains(key)) { value } else { "" });
    }
    Some(all.finish())
}

fn plain_properties(text: &str) -> Option<BTreeMap<&str, &str>> {
    let lines =
        text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    let is_plain = |(name, value): &(&str, &str)| {
        !name.contains([' ', '\t', ':', '\\']) && !value.ends_with('\\') && !value.contains('\r')
    };
    lines.map(|line| line.split_once('=').filter(is_plain)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_lines_are_taken_apart() {
        let found =
            plain_properties("#Sat Jan 02\r\nbuild.time=2027-01-02T10\\:00\r\n\r\nbuild.name=shop\r\n");
        assert_eq!(found, Some([("build.name", "shop"), ("build.time", "2027-01-02T10\\:00")].into()));
        for unusual in ["a: b=c", "a=b\\\n  c=d", "a\\=b=c", "a"] {
            assert_eq!(plain_properties(unusual), None, "{unusual}");
        }
    }
}
