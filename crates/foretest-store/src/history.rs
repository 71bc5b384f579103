//! What outlives the records: past runs, past failures, and the papers' measurements.

use foretest_core::event::Summary;
use foretest_core::{Error, Result, TestKey};
use rusqlite::{OptionalExtension, params};

use crate::codec::{blob, decode_calls, each_row};
use crate::database::{Trouble, now};
use crate::{Calls, Store, Writer};

/// A finished run.
#[derive(Clone, Debug, PartialEq)]
pub struct PastRun {
    /// When it ended, in milliseconds since 1970.
    pub ended_at: i64,
    /// How it ended.
    pub summary: Summary,
}

/// A test's past, in figures.
#[derive(Clone, Debug, PartialEq)]
pub struct TestSummary {
    /// The test.
    pub key: TestKey,
    /// Its latest time.
    pub seconds: f64,
    /// How often it has turned red.
    pub failures: u32,
    /// How many of those times it passed when run again.
    pub flakes: u32,
}

impl Store {
    /// The runs that are kept, oldest first.
    pub fn runs(&self) -> Result<Vec<PastRun>> {
        self.read(|connection| {
            let mut runs = Vec::new();
            each_row(connection, "SELECT made_at, summary FROM run ORDER BY made_at", [], |row| {
                let summary = serde_json::from_str(&row.get::<_, String>(1)?).map_err(Trouble::damaged)?;
                runs.push(PastRun { ended_at: row.get(0)?, summary });
                Ok(())
            })?;
            Ok(runs)
        })
    }

    /// Every test that has run, by key.
    pub fn test_summaries(&self) -> Result<Vec<TestSummary>> {
        self.read(|connection| {
            let mut tests = Vec::new();
            let sql = "SELECT module, execution, name, seconds, count(made_at), coalesce(sum(flaky), 0)
                       FROM suite JOIN test ON suite = suite.id LEFT JOIN failure ON test = test.id
                       WHERE seconds IS NOT NULL GROUP BY test.id ORDER BY 1, 2, 3";
            each_row(connection, sql, [], |row| {
                let key = TestKey { module: row.get(0)?, execution: row.get(1)?, id: row.get(2)? };
                tests.push(TestSummary {
                    key,
                    seconds: row.get(3)?,
                    failures: row.get(4)?,
                    flakes: row.get(5)?,
                });
                Ok(())
            })?;
            Ok(tests)
        })
    }

    /// The calls of each real failure, oldest first. One that stayed red is there once.
    pub fn failing_calls(&self) -> Result<Vec<Calls>> {
        self.read(|connection| {
            let mut traces = Vec::new();
            let sql = "SELECT calls FROM failure WHERE calls IS NOT NULL AND NOT flaky ORDER BY made_at";
            each_row(connection, sql, [], |row| {
                traces.push(decode_calls(blob(row, 0)?)?);
                Ok(())
            })?;
            Ok(traces)
        })
    }

    /// What [`Writer::measure`] stored. Measurements are not exported, and old ones are pruned.
    pub fn measurement(&self, kind: &str, key: &str) -> Result<Option<Vec<u8>>> {
        self.read(|connection| {
            let mut select =
                connection.prepare_cached("SELECT value FROM measurement WHERE kind = ? AND key = ?")?;
            Ok(select.query_row([kind, key], |row| row.get(0)).optional()?)
        })
    }
}

impl Writer<'_> {
    /// Adds a run to the history.
    pub fn finish_run(&self, summary: &Summary) -> Result<()> {
        let summary = serde_json::to_string(summary).map_err(|error| Error::unexpected(&error))?;
        let sql = "INSERT INTO run VALUES (max(?, coalesce((SELECT max(made_at) + 1 FROM run), 0)), ?)";
        self.write(|connection| Ok(connection.execute(sql, params![now(), summary]).map(drop)?))
    }

    /// Keeps a tool's output under a kind and key of the caller's choice.
    pub fn measure(&self, kind: &str, key: &str, value: &[u8]) -> Result<()> {
        self.write(|connection| {
            let mut insert =
                connection.prepare_cached("INSERT OR REPLACE INTO measurement VALUES (?, ?, ?, ?)")?;
            Ok(insert.execute(params![kind, key, now(), value]).map(drop)?)
        })
    }
}
