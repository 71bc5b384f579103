//! Keeps the store bounded, and says what it holds.

use std::path::PathBuf;

use foretest_core::Result;
use foretest_select::FactSet;
use rusqlite::Connection;
use serde::Serialize;

use crate::Store;
use crate::codec::{blob, decode_calls, decode_facts, each_row};
use crate::database::{Attempt, Trouble, now};
use crate::write::{LISTINGS_KEPT, drop_old_records};

const RUNS_KEPT: u32 = 1_000;
/// The store is pruned each time that this many runs more than are kept have piled up.
const RUNS_BETWEEN_PRUNES: u32 = 100;
const FAILURES_KEPT_FOR_A_TEST: u32 = 200;
const FAILING_TRACES_KEPT: u32 = 2_000;
const MEASUREMENTS_KEPT_OF_A_KIND: u32 = 100_000;
const UNUSED_DAYS: i64 = 90;

/// What a store holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Info {
    /// The database file.
    pub path: PathBuf,
    /// The version of its schema.
    pub format: i64,
    /// Its size.
    pub bytes: i64,
    /// Surefire executions and Gradle tasks.
    pub suites: i64,
    /// Test methods.
    pub tests: i64,
    /// Passes and failures, each with what it depended on.
    pub records: i64,
    /// Distinct sets of dependencies.
    pub dependency_sets: i64,
    /// Distinct pairs of an input and a fingerprint.
    pub facts: i64,
    /// Times that a test turned red.
    pub failures: i64,
    /// Tests in the baseline.
    pub known_failures: i64,
    /// Runs in the history.
    pub runs: i64,
}

impl Store {
    /// Counts what is stored.
    pub fn info(&self) -> Result<Info> {
        self.read(|connection| {
            let number = |sql: &str| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
            let count = |rows: &str| number(&format!("SELECT count(*) FROM {rows}"));
            Ok(Info {
                path: self.path.clone(),
                format: number("PRAGMA user_version")?,
                bytes: number("PRAGMA page_count")? * number("PRAGMA page_size")?,
                suites: count("suite")?,
                tests: count("test")?,
                records: count("record")?,
                dependency_sets: count("fact_set")?,
                facts: count("fact")?,
                failures: count("failure")?,
                known_failures: count("test WHERE known")?,
                runs: count("run")?,
            })
        })
    }

    /// Reads every page, to find damage that no query has met yet.
    pub fn check(&self) -> Result<()> {
        self.read(|connection| {
            let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            if verdict == "ok" { Ok(()) } else { Err(crate::database::Trouble::Damaged) }
        })
    }

    /// Prunes, if enough runs have gone by since the last time.
    pub fn prune_when_due(&self) -> Result<()> {
        let sql = "SELECT count(*) FROM run";
        let runs: u32 = self.read(|connection| Ok(connection.query_row(sql, [], |row| row.get(0))?))?;
        if runs > 0 && (runs.is_multiple_of(RUNS_BETWEEN_PRUNES) || runs > RUNS_KEPT + RUNS_BETWEEN_PRUNES) {
            self.prune()?;
        }
        Ok(())
    }

    /// Drops old records and whatever nothing refers to. The history of failures stays.
    pub fn prune(&self) -> Result<()> {
        let writer = self.writer()?;
        writer.write(|connection| {
            drop_old_rows(connection)?;
            drop_unreferenced(connection)
        })?;
        writer.commit()?;
        each_row(&self.connection, "PRAGMA incremental_vacuum", [], |_| Ok(()))
            .map_err(|trouble: Trouble| trouble.explain(&self.path))
    }
}

fn drop_old_rows(connection: &Connection) -> Attempt<()> {
    let mut tests = Vec::new();
    each_row(connection, "SELECT test FROM record GROUP BY test HAVING count(*) > 1", [], |row| {
        tests.push(row.get(0)?);
        Ok(())
    })?;
    tests.into_iter().try_for_each(|test| drop_old_records(connection, test))?;
    let beyond = |table: &str, group: &str, kept: u32| {
        format!(
            "rowid IN (SELECT id FROM (SELECT rowid AS id,
                 row_number() OVER (PARTITION BY {group} ORDER BY made_at DESC) AS place FROM {table})
             WHERE place > {kept})"
        )
    };
    let long_ago = now() - UNUSED_DAYS * 24 * 60 * 60 * 1000;
    connection.execute_batch(&format!(
        "DELETE FROM run WHERE {runs};
         DELETE FROM failure WHERE {failures};
         UPDATE failure SET calls = NULL WHERE calls IS NOT NULL AND {traces};
         DELETE FROM discovery WHERE {listings};
         DELETE FROM measurement WHERE {measurements};
         DELETE FROM record WHERE made_at < {long_ago} AND outcome != 3
             AND made_at < (SELECT ran_at FROM test WHERE id = test);
         UPDATE suite SET revision = random();",
        runs = beyond("run", "NULL", RUNS_KEPT),
        failures = beyond("failure", "test", FAILURES_KEPT_FOR_A_TEST),
        traces = beyond("failure", "NULL", FAILING_TRACES_KEPT),
        listings = beyond("discovery", "suite, root", LISTINGS_KEPT),
        measurements = beyond("measurement", "kind", MEASUREMENTS_KEPT_OF_A_KIND),
    ))?;
    drop_vanished_tests(connection)
}

/// Drops tests that no kept listing names, unless they have failed before.
fn drop_vanished_tests(connection: &Connection) -> Attempt<()> {
    let mut listed = rustc_hash::FxHashSet::default();
    each_row(connection, "SELECT suite, tests FROM discovery", [], |row| {
        let suite: i64 = row.get(0)?;
        let tests: Vec<crate::ListedTest> = crate::codec::decode(blob(row, 1)?)?;
        listed.extend(tests.into_iter().map(|test| (suite, test.id)));
        Ok(())
    })?;
    let mut vanished: Vec<i64> = Vec::new();
    let sql = "SELECT id, suite, name FROM test WHERE id NOT IN (SELECT test FROM failure)
               AND suite IN (SELECT suite FROM discovery)";
    each_row(connection, sql, [], |row| {
        if !listed.contains(&(row.get(1)?, row.get(2)?)) {
            vanished.push(row.get(0)?);
        }
        Ok(())
    })?;
    for test in vanished {
        connection.prepare_cached("DELETE FROM test WHERE id = ?")?.execute([test])?;
    }
    Ok(())
}

fn drop_unreferenced(connection: &Connection) -> Attempt<()> {
    crate::coverage::drop_unrecorded(connection)?;
    let sql = "DELETE FROM fact_set WHERE id NOT IN (SELECT fact_set FROM record UNION SELECT fact_set FROM discovery)";
    connection.execute(sql, [])?;
    let mut facts = FactSet::new();
    each_row(connection, "SELECT facts FROM fact_set", [], |row| {
        facts |= decode_facts(blob(row, 0)?)?;
        Ok(())
    })?;
    keep_only(connection, "fact", &facts)?;
    let mut inputs = FactSet::new();
    each_row(connection, "SELECT input FROM fact", [], |row| {
        inputs.insert(row.get(0)?);
        Ok(())
    })?;
    let sql = "SELECT calls FROM calls UNION ALL SELECT calls FROM failure WHERE calls IS NOT NULL";
    each_row(connection, sql, [], |row| {
        inputs.extend(decode_calls(blob(row, 0)?)?.into_iter().map(|(input, _)| input));
        Ok(())
    })?;
    keep_only(connection, "input", &inputs)
}

fn keep_only(connection: &Connection, table: &str, kept: &FactSet) -> Attempt<()> {
    let mut delete = connection.prepare(&format!("DELETE FROM {table} WHERE id > ? AND id < ?"))?;
    let (mut ranges, mut previous) = (kept.iter(), 0);
    while let Some(range) = ranges.next_range() {
        delete.execute([previous, i64::from(*range.start())])?;
        previous = i64::from(*range.end());
    }
    delete.execute([previous, i64::MAX])?;
    Ok(())
}
