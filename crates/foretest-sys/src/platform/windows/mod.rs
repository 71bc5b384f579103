//! Windows.

mod files;
mod pipes;
mod processes;
mod programs;
mod rendezvous;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

pub use files::*;
pub(crate) use pipes::*;
pub use processes::*;
pub use programs::*;
pub use rendezvous::*;
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::core::BOOL;

fn checked(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Takes the result of a call that gives null on failure.
///
/// # Safety
/// Nothing else may own the handle.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    checked((!handle.is_null()).into())?;
    // SAFETY: it is open, and the rest is the caller's promise.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
