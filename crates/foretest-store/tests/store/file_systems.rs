//! A folder in the place of the log's index keeps SQLite from setting the log up, as some file systems do.

use std::path::Path;

use foretest_select::Outcome::Passed;
use foretest_select::Standing;
use foretest_store::Store;

use crate::world::World;

fn world_without_log(files_from: Option<&Path>) -> World {
    let folder = tempfile::tempdir().unwrap();
    fs_err::create_dir(folder.path().join("store.sqlite-shm")).unwrap();
    if let Some(source) = files_from {
        for name in ["store.sqlite", "store.sqlite-wal"] {
            fs_err::copy(source.join(name), folder.path().join(name)).unwrap();
        }
    }
    let mut store = Store::open(folder.path()).unwrap();
    assert_eq!(store.take_set_aside(), None);
    World { store, versions: vec![1; 8], folder }
}

fn journal_mode(world: &World) -> String {
    let connection = rusqlite::Connection::open(world.folder.path().join("store.sqlite")).unwrap();
    connection.pragma_query_value(None, "journal_mode", |row| row.get(0)).unwrap()
}

#[test]
fn a_new_store_works_where_the_log_cannot_be_set_up() {
    let world = world_without_log(None);
    world.run("t", &[0], Passed);
    assert_eq!(Store::open(world.folder.path()).unwrap().info().unwrap().records, 1);
    assert_eq!(journal_mode(&world), "delete");
}

#[test]
fn a_store_that_is_copied_there_keeps_what_was_still_in_its_log() {
    let source = World::new();
    source.run("t", &[0], Passed);
    assert_eq!(journal_mode(&source), "wal");
    let copy = world_without_log(Some(source.folder.path()));
    assert_eq!(copy.standing("t"), Standing::Clean);
    copy.run("u", &[1], Passed);
    assert_eq!(copy.store.opener()().unwrap().info().unwrap().records, 2);
}
