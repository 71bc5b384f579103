//! Job objects, and processes that outlive foretest.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, NTSTATUS, SetHandleInformation};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenProcess,
    PROCESS_SET_QUOTA, PROCESS_SUSPEND_RESUME, PROCESS_TERMINATE,
};

use super::{checked, owned};

/// Windows takes 32 K characters in all.
pub const LONGEST_COMMAND_LINE: usize = 24_000;
/// A killed process keeps its files locked until it is gone.
const TIME_TO_END: Duration = Duration::from_secs(5);
/// Handles are multiples of four, and the lowest free one is given out first.
const HIGHEST_HANDLE: usize = 1 << 16;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library does not give out the first thread's handle, which `ResumeThread` needs.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// A job, whose processes the system ends when its one handle closes, however foretest ends.
#[derive(Debug)]
pub(crate) struct Group {
    job: Option<OwnedHandle>,
}

impl Group {
    pub(crate) fn new(_folder: Option<&Path>) -> io::Result<Self> {
        // SAFETY: both arguments are optional, and the handle is new.
        let job = unsafe { owned(CreateJobObjectW(null(), null()))? };
        set_limits(&job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
        Ok(Self { job: Some(job) })
    }

    /// A process cannot join a job as it starts.
    pub(crate) fn id(&self) -> u32 {
        0
    }

    /// Takes in a process that [`join_group`] has held back, and lets it run.
    pub(crate) fn track(&mut self, pid: u32) -> io::Result<()> {
        let job = self.job.as_ref().ok_or_else(|| io::Error::other("its process group has ended"))?;
        // SAFETY: the handles are open. The caller holds the child, so its id has not been reused.
        unsafe {
            let process =
                owned(OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE | PROCESS_SUSPEND_RESUME, 0, pid))?;
            checked(AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()))?;
            match NtResumeProcess(process.as_raw_handle()) {
                0.. => Ok(()),
                status => Err(io::Error::other(format!("cannot resume it: status {status:#x}"))),
            }
        }
    }

    /// Nothing leaves a job.
    pub(crate) fn adopt_strays(&mut self) {}

    pub(crate) fn kill(&mut self) {
        let Some(job) = self.job.take() else { return };
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
        let killed = Instant::now();
        while has_processes(&job) && killed.elapsed() < TIME_TO_END {
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    pub(crate) fn release(&mut self) {
        if let Some(Err(error)) = self.job.take().map(|job| set_limits(&job, 0)) {
            tracing::debug!("cannot release a job: {error}");
        }
    }
}

fn set_limits(job: &OwnedHandle, flags: u32) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the structure is the one for this class, with its size.
    checked(unsafe { SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) })
}

fn has_processes(job: &OwnedHandle) -> bool {
    let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
    let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&counts) as u32);
    // SAFETY: the structure is the one for this class, with its size.
    unsafe {
        QueryInformationJobObject(job.as_raw_handle(), class, (&raw mut counts).cast(), size, null_mut())
    };
    counts.ActiveProcesses > 0
}

/// It starts suspended, so that it has no child before it is in the job. A console of its own keeps
/// Ctrl-C from it, and shows no window when an editor has started foretest.
pub(crate) fn join_group(command: &mut Command, _group: u32) {
    command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW);
}

/// Starts a command that outlives the console, at low priority.
///
/// A child gets every handle that can be inherited. Among ours are the pipes that git and its shell were
/// given, under any number, and whoever reads those waits until the last holder has ended.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    for handle in (4..HIGHEST_HANDLE).step_by(4) {
        // SAFETY: it only clears a flag, and fails for a number that is no handle.
        unsafe { SetHandleInformation(std::ptr::without_provenance_mut(handle), HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | BELOW_NORMAL_PRIORITY_CLASS | CREATE_NO_WINDOW);
    command.spawn().map(drop)
}

/// [`spawn_detached`] has set the priority already.
pub fn lower_priority() {}
