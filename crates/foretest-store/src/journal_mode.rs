//! Chooses between SQLite's write-ahead log and its rollback journal.
//!
//! The log's index is memory that all processes share through a mapped file. Machines cannot share
//! that, and some file systems cannot map it at all.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};

/// Has a store use the log, unless it is on a network.
pub(crate) fn prefer_log(connection: &Connection, path: &Path) -> rusqlite::Result<()> {
    if is_on_network(path) { Ok(()) } else { connection.execute_batch("PRAGMA journal_mode = WAL") }
}

/// Moves what is in the log into the store, and has that use a rollback journal from now on.
pub(crate) fn leave_log(path: &Path) -> rusqlite::Result<()> {
    let connection = Connection::open(path)?;
    // Whoever has the store open has settled its mode, so there is nothing to wait for.
    connection.busy_timeout(std::time::Duration::ZERO)?;
    // With an exclusive lock, SQLite keeps the log's index in its own memory.
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE")
}

/// Whether this is how SQLite fails where the log cannot be set up.
pub(crate) fn may_be_about_log(error: &rusqlite::Error) -> bool {
    use ErrorCode::{CannotOpen, FileLockingProtocolFailed, ReadOnly, SystemIoFailure};
    matches!(
        error.sqlite_error_code(),
        Some(CannotOpen | FileLockingProtocolFailed | ReadOnly | SystemIoFailure)
    )
}

/// Whether the folder of this file may be shared with another machine.
pub(crate) fn is_on_network(path: &Path) -> bool {
    path.parent().is_some_and(foretest_sys::os::is_network_folder)
}
