//! The file that carries records between machines.
//!
//! After an eight-byte magic number and a four-byte version comes one gzip stream of frames. A
//! frame is a four-byte length and an [`Item`] in postcard. Items refer only to earlier ones.

mod export;
mod import;

use foretest_core::{Fingerprint, Input, SuiteKey};
use serde::{Deserialize, Serialize};

pub use import::Imported;

const MAGIC: &[u8; 8] = b"FORETEST";
const VERSION: u32 = 2;

/// Numbers are the exporting store's own. Variants are only ever appended.
#[derive(Debug, Serialize, Deserialize)]
enum Item {
    Input(u32, Input),
    Fact {
        id: u32,
        input: u32,
        fingerprint: Fingerprint,
    },
    Set(i64, Vec<u8>),
    /// The suite of the listings and tests that follow.
    Suite(SuiteKey),
    Listing {
        root: String,
        set: i64,
        made_at: i64,
        keep_whole: bool,
        tests: Vec<u8>,
    },
    /// The test of the records and failures that follow.
    Test(TestItem),
    Record {
        set: i64,
        outcome: u8,
        made_at: i64,
        lifted: bool,
    },
    Failure {
        made_at: i64,
        flaky: bool,
        calls: Option<Vec<u8>>,
    },
    End,
    /// Of the latest test.
    Coverage {
        set: i64,
        made_at: i64,
        probes: Vec<u8>,
    },
    /// Of the latest suite.
    SuiteCoverage {
        made_at: i64,
        probes: Vec<u8>,
    },
    Lesson {
        id: i64,
        made_at: i64,
        is_planted: bool,
        content: Vec<u8>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
struct TestItem {
    id: String,
    ran_at: i64,
    seconds: Option<f64>,
    setup_seconds: f64,
    unseen: Option<String>,
    keep_order: u8,
    calls: Option<Vec<u8>>,
}
