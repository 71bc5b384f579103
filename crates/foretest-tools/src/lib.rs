//! Runs the papers' tools (javap, ckjm, JaCoCo and Daikon's Chicory) and reads their output.
//!
//! The caller finds the programs and jars. A metric that is missing is an error, never a zero.
//!
//! It must not know any build tool, or the networks that use its figures.

pub mod chicory;
pub mod ckjm;
#[doc(hidden)]
pub mod exec_file;
mod invocation;
pub mod jacoco;
pub mod javap;
mod packages;
#[doc(hidden)]
pub mod probe_log;
mod xml;

pub use invocation::{ClassFile, Tools};
