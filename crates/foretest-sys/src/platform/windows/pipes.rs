//! Connections to other foretest processes, through named pipes.
//!
//! All users share the names of pipes. So a pipe has a random name, which stands in a private file.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::Duration;

use foretest_core::Cancel;
use interprocess::ConnectWaitMode;
use interprocess::os::windows::named_pipe::pipe_mode::Bytes;
use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListenerOptions};
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use windows_sys::Win32::Foundation::{ERROR_IO_PENDING, ERROR_OPERATION_ABORTED, WAIT_TIMEOUT};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_DELETE_ON_CLOSE, ReadFile};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Threading::{CreateEventW, WaitForSingleObject};

use super::{checked, owned};
use crate::POLL;

/// A writer waits once this much is unread.
const BUFFER_BYTES: u32 = 1 << 17;
/// How long a client waits while the listener takes another.
const TIME_TO_CONNECT: Duration = Duration::from_millis(500);

/// One end of a connection. A read times out after [`POLL`].
#[derive(Clone, Debug)]
pub(crate) struct Stream {
    pipe: Arc<DuplexPipeStream<Bytes>>,
    hung_up: Cancel,
}

/// Holds an address until it is dropped, or its process ends in any way.
pub(crate) type Binding = File;

/// Gives the connections as they come.
pub(crate) fn listen(address: &Path) -> io::Result<(Binding, impl Iterator<Item = Stream> + use<>)> {
    // The hasher's keys come from the system's secure source of randomness.
    let name = format!(r"\\.\pipe\foretest-{:016x}", RandomState::new().hash_one(0));
    let mut options = PipeListenerOptions::new().path(name.as_str());
    let owner_only = widestring::u16cstr!("D:P(A;;GA;;;OW)");
    options.security_descriptor = Some(SecurityDescriptor::deserialize(owner_only)?);
    (options.input_buffer_size_hint, options.output_buffer_size_hint) = (BUFFER_BYTES, BUFFER_BYTES);
    let pipes = options.create_duplex::<Bytes>()?;
    let mut file =
        File::options().write(true).create_new(true).custom_flags(FILE_FLAG_DELETE_ON_CLOSE).open(address)?;
    file.write_all(name.as_bytes())?;
    Ok((file, std::iter::from_fn(move || pipes.accept().ok().map(Stream::over))))
}

pub(crate) fn connect(address: &Path) -> io::Result<Stream> {
    let name = std::fs::read_to_string(address)?;
    let wait = ConnectWaitMode::Timeout(TIME_TO_CONNECT);
    Ok(Stream::over(DuplexPipeStream::connect_by_path_with_wait_mode(name.as_str(), wait)?))
}

/// The other end sees it once every clone is dropped.
pub(crate) fn hang_up(stream: &Stream) {
    stream.hung_up.request();
    // SAFETY: the handle is open.
    unsafe { CancelIoEx(stream.pipe.as_handle().as_raw_handle(), null()) };
}

impl Stream {
    fn over(pipe: DuplexPipeStream<Bytes>) -> Self {
        Self { pipe: Arc::new(pipe), hung_up: Cancel::default() }
    }

    pub(crate) fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    /// The library's own reads have no time limit.
    fn read_briefly(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let (pipe, length) = (self.pipe.as_handle().as_raw_handle(), buffer.len().min(1 << 30) as u32);
        let mut read = 0;
        // SAFETY: the buffer and `operation` outlive the read, since `GetOverlappedResult` waits for its end.
        unsafe {
            let finished = owned(CreateEventW(null(), 1, 0, null()))?;
            let mut operation = OVERLAPPED { hEvent: finished.as_raw_handle(), ..OVERLAPPED::default() };
            let operation = &raw mut operation;
            if let Err(error) = checked(ReadFile(pipe, buffer.as_mut_ptr(), length, null_mut(), operation))
                && !is(&error, ERROR_IO_PENDING)
            {
                return Err(error);
            }
            if WaitForSingleObject(finished.as_raw_handle(), POLL.as_millis() as u32) == WAIT_TIMEOUT {
                CancelIoEx(pipe, operation);
            }
            checked(GetOverlappedResult(pipe, operation, &mut read, 1))?;
        }
        Ok(read as usize)
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.hung_up.is_requested() {
            return Ok(0);
        }
        match self.read_briefly(buffer) {
            Err(error) if is(&error, ERROR_OPERATION_ABORTED) => Err(ErrorKind::TimedOut.into()),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(0),
            read => read,
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.hung_up.is_requested() {
            return Err(ErrorKind::BrokenPipe.into());
        }
        let written = (&*self.pipe).write(bytes);
        // Otherwise the library keeps the pipe open after a drop, until the other end has read it all.
        self.pipe.assume_flushed();
        written
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}
