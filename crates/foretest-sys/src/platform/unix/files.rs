//! Paths, permissions and the times of files.

use std::ffi::OsStr;
use std::fs::{Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foretest_core::Result;

use crate::platform::FileVersion;

const OWNER_ONLY: u32 = 0o700;

/// What stands between the entries of a `PATH`.
pub const PATH_LIST_SEPARATOR: &str = ":";
/// Whether a file that one process has open cannot be replaced or removed by another.
pub const LOCKS_OPEN_FILES: bool = false;
/// Whether one watch covers a whole tree at no extra cost, where a watch for each folder would run out.
pub const WATCHES_TREES: bool = cfg!(target_os = "macos");
/// What to do when the system gives no more file watches.
pub const MORE_WATCHES: &str = if cfg!(target_os = "macos") {
    "raise the limit with `ulimit -n 10240`"
} else {
    "raise the limits with `sudo sysctl fs.inotify.max_user_watches=524288 fs.inotify.max_user_instances=1024`"
};

/// The absolute path with no links in it, in a form that other programs take.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    std::fs::canonicalize(path)
}

/// Refuses a folder in which no build tool can be started.
pub fn check_working_folder(_folder: &Path) -> Result<()> {
    Ok(())
}

/// The path that git printed as these bytes.
pub fn path_from_git(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The inode's change time, which no program can set back as it can the modification time.
pub(crate) fn file_version(_path: &Path, metadata: &Metadata) -> Option<FileVersion> {
    let since_epoch =
        Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    Some(FileVersion {
        file_id: metadata.ino(),
        changed_at: SystemTime::UNIX_EPOCH.checked_add(since_epoch)?,
    })
}

/// Lets everyone run the file.
pub fn make_executable(path: &Path) -> io::Result<()> {
    fs_err::set_permissions(path, Permissions::from_mode(0o755))
}

/// Whether a script can be started as it is, with no shell named.
pub fn is_executable(path: &Path) -> bool {
    which::which(path).is_ok()
}

/// Makes a link that leads where `link` does.
pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(fs_err::read_link(link)?, copy)
}

pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)
}

pub(crate) fn make_private(builder: &mut tempfile::Builder<'_, '_>) {
    builder.permissions(Permissions::from_mode(OWNER_ONLY));
}

/// Whether the folder may be shared with another machine.
#[cfg(target_os = "linux")]
pub fn is_network_folder(folder: &Path) -> bool {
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

/// Whether the folder may be shared with another machine.
#[cfg(not(target_os = "linux"))]
pub fn is_network_folder(folder: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(folder).is_ok_and(|found| found.f_flags & MNT_LOCAL == 0)
}
