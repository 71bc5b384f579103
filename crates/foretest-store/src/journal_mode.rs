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
    path.parent().is_some_and(is_network_folder)
}

#[cfg(target_os = "linux")]
fn is_network_folder(folder: &Path) -> bool {
    const NETWORK_FILE_SYSTEMS: [u32; 15] = [
        0x0000_6969, // NFS
        0x0000_517b, // SMB
        0xff53_4d42, // CIFS
        0xfe53_4d42, // SMB 2 and 3
        0x0102_1997, // 9P, as between WSL and Windows
        0x6573_5546, // FUSE, with SSHFS, GlusterFS and virtiofs
        0x00c3_6400, // Ceph
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0x5346_414f, // OpenAFS
        0x6b41_4653, // the kernel's AFS
        0x0116_1970, // GFS2
        0x7461_636f, // OCFS2
        0x786f_4256, // VirtualBox's shared folders
    ];
    rustix::fs::statfs(folder).is_ok_and(|found| NETWORK_FILE_SYSTEMS.contains(&(found.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn is_network_folder(folder: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(folder).is_ok_and(|found| found.f_flags & MNT_LOCAL == 0)
}

/// On Windows, the canonical form of a mapped drive is its share's path.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_network_folder(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| folder.to_string_lossy().starts_with(r"\\?\UNC\"))
}
