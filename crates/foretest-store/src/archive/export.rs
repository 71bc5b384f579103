//! Writes a store as an archive.

use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use foretest_core::{Error, Fingerprint, Result, SuiteKey};
use rusqlite::Connection;

use super::{Item, MAGIC, TestItem, VERSION};
use crate::Store;
use crate::codec::{blob, decode, each_row, encode};
use crate::database::Attempt;

type Sink<'a> = &'a mut dyn FnMut(Item) -> Attempt<()>;

impl Store {
    /// Writes every record to `path`, which is replaced only once all is written.
    ///
    /// The baseline stays behind: an import must not be able to excuse a failure.
    pub fn export(&self, path: &Path) -> Result<()> {
        let refused = |error: std::io::Error| {
            Error::usage(format!("cannot write {}: {}", path.display(), error.kind()))
                .with_hint("name a file in a folder that exists and is writable")
        };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::NamedTempFile::new_in(folder).map_err(refused)?;
        file.write_all(MAGIC)?;
        file.write_all(&VERSION.to_le_bytes())?;
        let mut frames = BufWriter::new(GzEncoder::new(&mut file, Compression::default()));
        self.read(|connection| {
            let mut put = |item: Item| {
                let frame = encode(&item)?;
                frames.write_all(&(frame.len() as u32).to_le_bytes())?;
                Ok(frames.write_all(&frame)?)
            };
            put_facts(connection, &mut put)?;
            each_row(connection, "SELECT id, module, execution FROM suite", [], |row| {
                put(Item::Suite(SuiteKey { module: row.get(1)?, execution: row.get(2)? }))?;
                put_suite(connection, row.get(0)?, &mut put)
            })?;
            each_row(connection, "SELECT id, made_at, planted, content FROM lesson", [], |row| {
                let (id, made_at, is_planted, content) = row.try_into()?;
                put(Item::Lesson { id, made_at, is_planted, content })
            })?;
            put(Item::End)
        })?;
        frames.into_inner().map_err(std::io::IntoInnerError::into_error)?.finish()?;
        file.persist(path).map_err(|error| refused(error.error))?;
        Ok(())
    }
}

fn put_facts(connection: &Connection, put: Sink<'_>) -> Attempt<()> {
    each_row(connection, "SELECT id, name FROM input ORDER BY id", [], |row| {
        put(Item::Input(row.get(0)?, decode(blob(row, 1)?)?))
    })?;
    each_row(connection, "SELECT id, input, fingerprint FROM fact ORDER BY id", [], |row| {
        let fingerprint = Fingerprint(row.get::<_, i64>(2)?.cast_unsigned());
        put(Item::Fact { id: row.get(0)?, input: row.get(1)?, fingerprint })
    })?;
    let sql = "SELECT id, facts FROM fact_set
               WHERE id IN (SELECT fact_set FROM record UNION SELECT fact_set FROM discovery)";
    each_row(connection, sql, [], |row| put(Item::Set(row.get(0)?, row.get(1)?)))
}

fn put_suite(connection: &Connection, suite: i64, put: Sink<'_>) -> Attempt<()> {
    let sql = "SELECT root, fact_set, made_at, keep_whole, tests FROM discovery WHERE suite = ?";
    each_row(connection, sql, [suite], |row| {
        let (root, set, made_at, keep_whole, tests) = row.try_into()?;
        put(Item::Listing { root, set, made_at, keep_whole, tests })
    })?;
    each_row(connection, "SELECT made_at, probes FROM suite_coverage WHERE suite = ?", [suite], |row| {
        put(Item::SuiteCoverage { made_at: row.get(0)?, probes: row.get(1)? })
    })?;
    let sql = "SELECT id, name, ran_at, seconds, setup_seconds, unseen, keep_order, calls
               FROM test LEFT JOIN calls ON test = id WHERE suite = ?";
    each_row(connection, sql, [suite], |row| {
        let (test, id, ran_at, seconds, setup_seconds, unseen, keep_order, calls) = row.try_into()?;
        put(Item::Test(TestItem { id, ran_at, seconds, setup_seconds, unseen, keep_order, calls }))?;
        put_past(connection, test, put)
    })
}

fn put_past(connection: &Connection, test: i64, put: Sink<'_>) -> Attempt<()> {
    let sql = "SELECT fact_set, outcome, made_at, lifted FROM record WHERE test = ?";
    each_row(connection, sql, [test], |row| {
        let (set, outcome, made_at, lifted) = row.try_into()?;
        put(Item::Record { set, outcome, made_at, lifted })
    })?;
    let sql = "SELECT fact_set, made_at, probes FROM coverage
               WHERE test = ?1 AND fact_set IN (SELECT fact_set FROM record WHERE test = ?1)";
    each_row(connection, sql, [test], |row| {
        let (set, made_at, probes) = row.try_into()?;
        put(Item::Coverage { set, made_at, probes })
    })?;
    each_row(connection, "SELECT made_at, flaky, calls FROM failure WHERE test = ?", [test], |row| {
        let (made_at, flaky, calls) = row.try_into()?;
        put(Item::Failure { made_at, flaky, calls })
    })
}
