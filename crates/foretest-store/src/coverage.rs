//! What each test covered, kept beside the record of the run that measured it.

use std::io::{Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use foretest_core::{Fingerprint, Result, SuiteKey, TestKey};
use foretest_select::FactSet;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::codec::{FAILED, blob, decode, decode_facts, each_row, encode};
use crate::database::{Attempt, Trouble, now};
use crate::write::{test_row, touch_suite};
use crate::{Store, Writer};

const LARGEST_UNPACKED: u64 = 256 << 20;

/// What one test, or a whole suite, covered of one class.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassCoverage {
    /// The class's internal name.
    pub class: String,
    /// Its class file. The probes mean nothing for other bytes.
    pub content: Fingerprint,
    /// JaCoCo's id for the bytes that were loaded.
    pub id: u64,
    /// How many probes the class has. It is 0 if the test only inherited work in it.
    pub probe_count: u32,
    /// A bit for each probe.
    pub probes: Vec<u8>,
    /// Whether the test relies on work in the class that is done once in a JVM.
    pub inherits: bool,
    /// Whether it uses a static field of the class that can change.
    pub shares_state: bool,
    /// Equal for tests that ran together. For a suite, it stands for which test covered what.
    pub origin: Fingerprint,
}

/// One stored measurement of a test.
#[derive(Clone, Debug)]
pub struct TestCoverage {
    /// The test's id.
    pub test: String,
    /// What that run of the test depended on.
    pub facts: Arc<FactSet>,
    /// What it covered.
    pub classes: Vec<ClassCoverage>,
}

impl Store {
    /// Shows `visit` each measurement of a suite's tests that has a record, the newest first.
    pub fn each_coverage(&self, suite: &SuiteKey, mut visit: impl FnMut(TestCoverage)) -> Result<()> {
        let sql = "SELECT name, facts, probes FROM suite JOIN test ON suite = suite.id
                   JOIN coverage ON coverage.test = test.id JOIN fact_set ON fact_set.id = coverage.fact_set
                   WHERE module = ?1 AND execution = ?2 AND EXISTS (SELECT 1 FROM record
                       WHERE record.test = test.id AND record.fact_set = coverage.fact_set AND outcome != ?3)
                   ORDER BY made_at DESC";
        self.read(|connection| {
            each_row(connection, sql, params![suite.module, suite.execution, FAILED], |row| {
                let facts = Arc::new(decode_facts(blob(row, 1)?)?);
                visit(TestCoverage { test: row.get(0)?, facts, classes: unpack(blob(row, 2)?)? });
                Ok(())
            })
        })
    }

    /// What [`Writer::cover_suite`] last stored.
    pub fn suite_coverage(&self, suite: &SuiteKey) -> Result<Option<Vec<ClassCoverage>>> {
        let sql =
            "SELECT probes FROM suite JOIN suite_coverage ON suite = id WHERE module = ? AND execution = ?";
        self.read(|connection| {
            let mut found = None;
            each_row(connection, sql, [&suite.module, &suite.execution], |row| {
                found = Some(unpack(blob(row, 0)?)?);
                Ok(())
            })?;
            Ok(found)
        })
    }
}

impl Writer<'_> {
    /// Keeps what a test covered, with its latest record, unless that is a failure or older
    /// than `since`, in milliseconds since 1970.
    pub fn cover_test(&self, key: &TestKey, since: i64, classes: &[ClassCoverage]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO coverage
                   SELECT test, fact_set, made_at, ?4
                   FROM (SELECT * FROM record WHERE test = ?1 ORDER BY made_at DESC LIMIT 1)
                   WHERE made_at >= ?2 AND outcome != ?3";
        self.write(|connection| {
            let test = test_row(connection, touch_suite(connection, &key.suite())?, &key.id)?;
            connection.prepare_cached(sql)?.execute(params![test, since, FAILED, pack(classes)?])?;
            Ok(())
        })
    }

    /// Keeps what all of a suite's tests cover together.
    pub fn cover_suite(&self, suite: &SuiteKey, classes: &[ClassCoverage]) -> Result<()> {
        self.write(|connection| {
            let values = params![touch_suite(connection, suite)?, now(), pack(classes)?];
            connection.execute("INSERT OR REPLACE INTO suite_coverage VALUES (?, ?, ?)", values)?;
            Ok(())
        })
    }
}

pub(crate) fn drop_unrecorded(connection: &Connection) -> Attempt<()> {
    let sql = "DELETE FROM coverage WHERE (test, fact_set) NOT IN (SELECT test, fact_set FROM record)";
    connection.execute(sql, [])?;
    Ok(())
}

fn pack(classes: &[ClassCoverage]) -> Attempt<Vec<u8>> {
    let mut packed = DeflateEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&encode(&classes)?)?;
    Ok(packed.finish()?)
}

pub(crate) fn unpack(packed: &[u8]) -> Attempt<Vec<ClassCoverage>> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(packed).take(LARGEST_UNPACKED).read_to_end(&mut bytes).map_err(Trouble::damaged)?;
    let classes: Vec<ClassCoverage> = decode(&bytes)?;
    let is_whole = |class: &ClassCoverage| class.probes.len() == class.probe_count.div_ceil(8) as usize;
    if classes.iter().all(is_whole) { Ok(classes) } else { Err(Trouble::Damaged) }
}
