use std::io::{Read, Write};

use foretest_select::Outcome::{Failed, Passed};
use foretest_select::Standing;

use crate::world::World;

#[test]
fn imports_are_repeatable_and_their_order_does_not_matter() {
    let (a, b) = (World::new(), World::new());
    a.run("only a", &[3, 1], Passed);
    a.run("both", &[0], Failed);
    b.run("only b", &[2], Passed);
    b.run("both", &[0], Passed);
    let (a_file, b_file) = (a.export(), b.export());
    let mut seen = Vec::new();
    for files in [vec![&a_file, &b_file], vec![&b_file, &a_file, &b_file, &a_file]] {
        let merged = World::new();
        for file in files {
            merged.store.import(std::slice::from_ref(file)).unwrap();
        }
        assert_eq!(merged.standing("only a"), Standing::Clean);
        assert_eq!(merged.standing("only b"), Standing::Clean);
        assert!(merged.standing("both").is_red());
        seen.push((merged.store.info().unwrap().records, merged.store.test_summaries().unwrap()));
    }
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn an_imported_pass_lifts_no_veto_and_an_old_export_brings_none_back() {
    let (ours, theirs) = (World::new(), World::new());
    ours.run("t", &[0], Failed);
    let while_red = ours.export();
    theirs.run("t", &[0], Passed);
    ours.store.import(&[theirs.export()]).unwrap();
    assert!(ours.standing("t").is_red());
    ours.run("t", &[0], Passed);
    ours.store.import(&[while_red]).unwrap();
    assert_eq!(ours.standing("t"), Standing::Clean);
}

fn unpacked(archive: &[u8]) -> Option<Vec<u8>> {
    let (header, stream) = archive.split_at(12);
    let mut content = header.to_vec();
    flate2::read::GzDecoder::new(stream).read_to_end(&mut content).ok().map(|_| content)
}

#[test]
fn a_file_that_is_cut_off_or_altered_anywhere_imports_nothing() {
    let (source, target) = (World::new(), World::new());
    source.run("t", &[0, 1], Passed);
    let good = source.export();
    let bytes = fs_err::read(&good).unwrap();
    let bad = source.folder.path().join("bad.ftx");
    let meaning = unpacked(&bytes).unwrap();
    for place in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[place] ^= 0x10;
        // Gzip has many ways to say the same: unused fields, padding, and a copy from other equal bytes.
        let means_the_same = unpacked(&altered).as_ref() == Some(&meaning);
        for content in [&bytes[..place]].into_iter().chain((!means_the_same).then_some(&altered[..])) {
            fs_err::write(&bad, content).unwrap();
            let Err(error) = target.store.import(&[good.clone(), bad.clone()]) else {
                panic!("byte {place}")
            };
            assert!(error.message.contains("bad.ftx"), "{error}");
            assert_eq!(target.store.info().unwrap().tests, 0);
        }
    }
}

#[test]
fn newer_oversized_and_endless_files_are_refused_with_the_reason() {
    let world = World::new();
    let path = world.folder.path().join("in.ftx");
    let refusal = || world.store.import(std::slice::from_ref(&path)).unwrap_err().message;
    fs_err::write(&path, b"FORETEST\x09\0\0\0").unwrap();
    assert!(refusal().contains("a newer foretest"));

    fs_err::File::create(&path).unwrap().set_len(2 << 30).unwrap();
    assert!(refusal().contains("larger than 1 GiB"));

    let mut frames = flate2::write::GzEncoder::new(b"FORETEST\x01\0\0\0".to_vec(), Default::default());
    frames.write_all(&u32::MAX.to_le_bytes()).unwrap();
    fs_err::write(&path, frames.finish().unwrap()).unwrap();
    assert!(refusal().contains("an entry over 32 MiB"));
}
