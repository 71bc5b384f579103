//! The files in `tests/data` are from commit 50c573c, after a red run and a green one of the `cart` fixture.

use std::path::{Path, PathBuf};

use foretest_core::{Fingerprint, SuiteKey};
use foretest_select::{FactSet, Standing, judge};
use foretest_store::{ClassCoverage, Store};

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn suite() -> SuiteKey {
    SuiteKey { module: ".".into(), execution: "default-test".into() }
}

fn assert_is_whole(store: &Store) {
    store.check().unwrap();
    let info = store.info().unwrap();
    assert_eq!((info.tests, info.records, info.failures), (4, 8, 4));
    let stored = store.suite(&suite()).unwrap();
    assert_eq!(stored.listings.len(), 2);
    assert_eq!(store.facts(&stored.facts).unwrap().len() as u64, stored.facts.len());
    assert!(stored.tests.values().all(|test| judge(&test.records, &FactSet::new()) == Standing::Clean));
}

/// The tables that came later are there, and reach the old rows.
fn assert_takes_what_is_new(store: &Store) {
    let classes = [ClassCoverage { probe_count: 3, probes: vec![0b101], ..ClassCoverage::default() }];
    let writer = store.writer().unwrap();
    writer.cover_test(&suite().test("shop.CartTest#addsTax"), 0, &classes).unwrap();
    writer.keep_lesson(Fingerprint(u64::MAX), true, b"lesson").unwrap();
    writer.commit().unwrap();
    assert_eq!(store.lessons().unwrap(), [(Fingerprint(u64::MAX), b"lesson".to_vec())]);
    let mut found = Vec::new();
    store.each_coverage(&suite(), |coverage| found.push((coverage.test, coverage.classes))).unwrap();
    assert_eq!(found, [("shop.CartTest#addsTax".to_owned(), classes.to_vec())]);
}

#[test]
fn a_store_of_the_first_format_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut packed = flate2::read::GzDecoder::new(fs_err::File::open(data("format-1.sqlite.gz")).unwrap());
    std::io::copy(&mut packed, &mut fs_err::File::create(folder.path().join("store.sqlite")).unwrap())
        .unwrap();
    let store = Store::open(folder.path()).unwrap();
    assert_is_whole(&store);
    assert_eq!(store.runs().unwrap().len(), 2);
    assert_takes_what_is_new(&store);
}

#[test]
fn an_export_of_the_first_format_imports_whole() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.import(&[data("format-1.foretest")]).unwrap();
    assert_is_whole(&store);
    assert_takes_what_is_new(&store);
}
