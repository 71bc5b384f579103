//! One module for each command. Each returns its exit code.

pub(crate) mod audit;
pub(crate) mod baseline;
pub(crate) mod doctor;
pub(crate) mod eval;
pub(crate) mod explain;
pub(crate) mod hook;
pub(crate) mod init;
pub(crate) mod lsp;
pub(crate) mod manual;
pub(crate) mod network;
pub(crate) mod rank;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod status;
pub(crate) mod store;
pub(crate) mod sweep;
pub(crate) mod watch;
