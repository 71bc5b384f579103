//! Uses everything that the crates exported at the last release, at its old path and with its old type.
//!
//! Nothing here runs. An error means that a change would break other people's programs: keep the old
//! item, in the crate's `compatibility.rs` if it has moved. The other files are written by `../generate`.

#![allow(dead_code, deprecated, unused_imports, clippy::all)]

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroU16;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

#[rustfmt::skip]
mod bn;
#[rustfmt::skip]
mod bytecode;
#[rustfmt::skip]
mod core;
#[rustfmt::skip]
mod eval;
#[rustfmt::skip]
mod jvm;
#[rustfmt::skip]
mod orchestrator;
#[rustfmt::skip]
mod report;
#[rustfmt::skip]
mod select;
#[rustfmt::skip]
mod store;
#[rustfmt::skip]
mod tools;
#[rustfmt::skip]
mod trigger;
