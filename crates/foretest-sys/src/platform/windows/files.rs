//! Paths, permissions and the times of files.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use foretest_core::{Error, Result};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_READ_ATTRIBUTES, FileBasicInfo, GetDriveTypeW, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::WindowsProgramming::DRIVE_REMOTE;

use super::checked;
use crate::platform::FileVersion;
use crate::platform::verbatim_paths::{VERBATIM_SHARE, plain};

/// What stands between the entries of a `PATH`.
pub const PATH_LIST_SEPARATOR: &str = ";";
/// Whether a file that one process has open cannot be replaced or removed by another.
pub const LOCKS_OPEN_FILES: bool = true;
/// Whether one watch covers a whole tree at no extra cost. Here a watch also keeps the folders above it
/// from being renamed.
pub const WATCHES_TREES: bool = true;
/// What to do when the system gives no more file watches.
pub const MORE_WATCHES: &str = "close other programs that watch files";

/// No process starts in a folder with a longer path, even where long paths are turned on.
const LONGEST_WORKING_FOLDER: usize = 258;
/// File times count tenths of a microsecond from 1601.
const TICKS_AT_UNIX_EPOCH: i64 = 116_444_736_000_000_000;

/// The absolute path with no links in it, in a form that other programs take: without `\\?\`, and
/// on a drive if one is mapped to its share.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    static MAPPED_DRIVES: LazyLock<Vec<(char, String)>> =
        LazyLock::new(|| ('A'..='Z').filter_map(|letter| Some((letter, share_of(letter)?))).collect());
    let verbatim = std::fs::canonicalize(path)?;
    let Some(text) = verbatim.to_str() else { return Ok(verbatim) };
    let drives = if text.starts_with(VERBATIM_SHARE) { MAPPED_DRIVES.as_slice() } else { &[] };
    Ok(plain(text, drives).into())
}

fn share_of(drive: char) -> Option<String> {
    let root = format!(r"{drive}:\");
    let wide = widestring::U16CString::from_str(&root).ok()?;
    // SAFETY: the text ends in a zero.
    let is_remote = unsafe { GetDriveTypeW(wide.as_ptr()) } == DRIVE_REMOTE;
    is_remote.then(|| std::fs::canonicalize(root).ok()?.into_os_string().into_string().ok())?
}

/// Refuses a folder in which no build tool can be started.
pub fn check_working_folder(folder: &Path) -> Result<()> {
    let name = folder.display();
    if folder.as_os_str().as_encoded_bytes().starts_with(br"\\") {
        // `cmd` would run the build in the Windows folder instead.
        return Err(Error::usage(format!(
            "Maven's and Gradle's scripts cannot run in the network folder {name}"
        ))
        .with_hint("map it to a drive, with `net use` or `pushd`, and run foretest there"));
    }
    if folder.as_os_str().encode_wide().count() > LONGEST_WORKING_FOLDER {
        let message = format!(
            "Windows starts no program in {name}, which has over {LONGEST_WORKING_FOLDER} characters"
        );
        return Err(Error::usage(message).with_hint("move the project to a shorter path"));
    }
    Ok(())
}

/// The path that git printed as these bytes.
pub fn path_from_git(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).replace('/', r"\").into()
}

/// The change time, which also moves when a program sets the modification time back. FAT has none.
pub(crate) fn file_version(path: &Path, metadata: &Metadata) -> Option<FileVersion> {
    let flags =
        FILE_FLAG_BACKUP_SEMANTICS | if metadata.is_symlink() { FILE_FLAG_OPEN_REPARSE_POINT } else { 0 };
    let file = File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(flags).open(path).ok()?;
    let (mut times, mut identity) = (FILE_BASIC_INFO::default(), BY_HANDLE_FILE_INFORMATION::default());
    let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
    // SAFETY: the handle is open, and each structure is the one that its call fills.
    unsafe {
        checked(GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size)).ok()?;
        checked(GetFileInformationByHandle(handle, &mut identity)).ok()?;
    }
    // A copy may take over its original's times, but is created anew.
    let latest = (times.ChangeTime > 0).then(|| times.ChangeTime.max(times.CreationTime))?;
    let ticks = u64::try_from(latest - TICKS_AT_UNIX_EPOCH).ok()?;
    Some(FileVersion {
        file_id: u64::from(identity.nFileIndexHigh) << 32 | u64::from(identity.nFileIndexLow),
        changed_at: SystemTime::UNIX_EPOCH.checked_add(Duration::from_nanos(ticks.checked_mul(100)?))?,
    })
}

/// Git for Windows runs any hook that starts with `#!`.
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether a script can be started as it is, with no shell named.
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

/// Making a link takes a privilege, so this copies what it points to.
pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    fs_err::copy(link, copy).map(drop)
}

/// A folder inherits its parent's access list, and a user's own folders are closed to others.
pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub(crate) fn make_private(_builder: &mut tempfile::Builder<'_, '_>) {}

/// Whether the folder may be shared with another machine. The canonical form of a mapped drive is its share.
pub fn is_network_folder(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| folder.to_string_lossy().starts_with(VERBATIM_SHARE))
}
