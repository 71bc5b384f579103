//! Linux and macOS.

mod files;
mod processes;
mod programs;
mod sockets;
mod strays;

pub use files::*;
pub use processes::*;
pub use programs::*;
pub use sockets::*;
