//! Merges archives into a store. Every conflict is settled by a maximum, so order does not matter.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use foretest_core::{Error, Result};
use foretest_select::FactSet;
use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Item, MAGIC, TestItem, VERSION};
use crate::codec::{decode, decode_calls, decode_facts, encode_calls, outcome_of};
use crate::coverage::unpack;
use crate::database::{Attempt, Trouble};
use crate::facts::{intern_fact, intern_input, intern_set};
use crate::write::{keep_order, test_row, touch_suite};
use crate::{ListedTest, Store};

const LARGEST_FILE: u64 = 1 << 30;
const LARGEST_FRAME: usize = 32 << 20;
/// Real archives unpack to less than ten times their size.
const LARGEST_EXPANSION: u64 = 200;

/// What an import read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Imported {
    /// The files.
    pub files: usize,
    /// The records in them.
    pub records: usize,
    /// The records that the store did not have.
    pub added: i64,
}

impl Store {
    /// Merges these archives: all of them, or none if one is refused.
    pub fn import(&self, paths: &[PathBuf]) -> Result<Imported> {
        let writer = self.writer()?;
        let imported = writer.write(|connection| {
            let count =
                || connection.query_row("SELECT count(*) FROM record", [], |row| row.get::<_, i64>(0));
            let before = count()?;
            let mut records = 0;
            for path in paths {
                records += merge_file(connection, path).map_err(|trouble| match trouble {
                    Trouble::Damaged => refusal(path, "it is damaged or cut off", "export it again"),
                    trouble => trouble,
                })?;
            }
            crate::lessons::drop_old(connection)?;
            Ok(Imported { files: paths.len(), records, added: count()? - before })
        })?;
        writer.commit()?;
        Ok(imported)
    }
}

fn refusal(path: &Path, reason: &str, hint: &str) -> Trouble {
    let message = format!("cannot import {}: {reason}; nothing was imported", path.display());
    Error::usage(message).with_hint(hint).into()
}

fn merge_file(connection: &Connection, path: &Path) -> Attempt<usize> {
    let (mut file, size) = open(path)?;
    let limit = size * LARGEST_EXPANSION + LARGEST_FRAME as u64;
    let mut frames = BufReader::new(GzDecoder::new(&mut file)).take(limit);
    let mut merge = Merge::default();
    let mut frame = Vec::new();
    loop {
        let mut length = [0; 4];
        let header = frames.read_exact(&mut length);
        let length = u32::from_le_bytes(length) as usize;
        if length > LARGEST_FRAME || frames.limit() < length.max(1) as u64 {
            let reason = format!(
                "it unpacks to over {LARGEST_EXPANSION} times its size, or has an entry over {} MiB",
                LARGEST_FRAME >> 20
            );
            return Err(refusal(path, &reason, "export it again"));
        }
        frame.resize(length, 0);
        header.and_then(|()| frames.read_exact(&mut frame)).map_err(Trouble::damaged)?;
        match decode(&frame)? {
            // Reading on to the end of the stream checks its checksum.
            Item::End if matches!(frames.read(&mut [0]), Ok(0)) => return Ok(merge.records),
            item => merge.add(connection, item)?,
        }
    }
}

fn open(path: &Path) -> Attempt<(std::fs::File, u64)> {
    let not_ours = |reason: &str| refusal(path, reason, "name a file that `foretest store export` wrote");
    let mut file = std::fs::File::open(path).map_err(|error| not_ours(&error.to_string()))?;
    let size = file.metadata()?.len();
    if size > LARGEST_FILE {
        let hint = "run `foretest store prune` where it was made, and export it again";
        return Err(refusal(path, &format!("it is larger than {} GiB", LARGEST_FILE >> 30), hint));
    }
    let (mut magic, mut version) = ([0; 8], [0; 4]);
    if file.read_exact(&mut magic).is_err() || magic != *MAGIC {
        return Err(not_ours("it is not an export of foretest"));
    }
    file.read_exact(&mut version).map_err(Trouble::damaged)?;
    match u32::from_le_bytes(version) {
        1..=VERSION => Ok((file, size)),
        0 => Err(Trouble::Damaged),
        newer => {
            let reason =
                format!("a newer foretest wrote it (format {newer}; this one reads up to {VERSION})");
            Err(refusal(path, &reason, "upgrade foretest"))
        }
    }
}

/// The archive's numbers, as this store has them.
#[derive(Default)]
struct Merge {
    inputs: FxHashMap<u32, u32>,
    facts: FxHashMap<u32, u32>,
    /// `None` for a set with a fact that was pruned, which can never hold again.
    sets: FxHashMap<i64, Option<i64>>,
    suite: Option<i64>,
    test: Option<i64>,
    records: usize,
}

impl Merge {
    fn add(&mut self, connection: &Connection, item: Item) -> Attempt<()> {
        match item {
            Item::Input(id, input) => drop(self.inputs.insert(id, intern_input(connection, &input)?)),
            Item::Fact { id, input, fingerprint } => {
                let input = *self.inputs.get(&input).ok_or(Trouble::Damaged)?;
                self.facts.insert(id, intern_fact(connection, input, fingerprint)?);
            }
            Item::Set(id, facts) => {
                let ours: Option<FactSet> =
                    decode_facts(&facts)?.iter().map(|f| self.facts.get(&f).copied()).collect();
                self.sets.insert(id, ours.map(|facts| intern_set(connection, &facts)).transpose()?);
            }
            Item::Suite(suite) => self.suite = Some(touch_suite(connection, &suite)?),
            Item::Listing { root, set, made_at, keep_whole, tests } => {
                decode::<Vec<ListedTest>>(&tests)?;
                let Some(set) = self.set(set)? else { return Ok(()) };
                let sql = "INSERT INTO discovery VALUES (?, ?, ?, ?, ?, ?)
                           ON CONFLICT DO UPDATE SET made_at = max(made_at, excluded.made_at)";
                let suite = self.suite.ok_or(Trouble::Damaged)?;
                connection
                    .prepare_cached(sql)?
                    .execute(params![suite, root, set, made_at, keep_whole, tests])?;
            }
            Item::Test(test) => self.add_test(connection, &test)?,
            Item::Record { set, outcome, made_at, lifted } => {
                outcome_of(outcome)?;
                let Some(set) = self.set(set)? else { return Ok(()) };
                let sql = "INSERT INTO record VALUES (?1, ?2, ?3, ?4, ?5)
                           ON CONFLICT DO UPDATE SET made_at = ?4, lifted = ?5 WHERE (?4, ?5) > (made_at, lifted)";
                let test = self.test.ok_or(Trouble::Damaged)?;
                connection.prepare_cached(sql)?.execute(params![test, set, outcome, made_at, lifted])?;
                self.records += 1;
            }
            Item::Failure { made_at, flaky, calls } => {
                let sql = "INSERT INTO failure VALUES (?1, ?2, ?3, ?4)
                           ON CONFLICT DO UPDATE SET flaky = max(flaky, ?3), calls = coalesce(calls, ?4)";
                let (test, calls) = (self.test.ok_or(Trouble::Damaged)?, self.calls(calls.as_deref())?);
                connection.prepare_cached(sql)?.execute(params![test, made_at, flaky, calls])?;
            }
            Item::Coverage { set, made_at, probes } => {
                unpack(&probes)?;
                let Some(set) = self.set(set)? else { return Ok(()) };
                let sql = "INSERT INTO coverage VALUES (?1, ?2, ?3, ?4)
                           ON CONFLICT DO UPDATE SET made_at = ?3, probes = ?4 WHERE (?3, ?4) > (made_at, probes)";
                let test = self.test.ok_or(Trouble::Damaged)?;
                connection.prepare_cached(sql)?.execute(params![test, set, made_at, probes])?;
            }
            Item::SuiteCoverage { made_at, probes } => {
                unpack(&probes)?;
                let sql = "INSERT INTO suite_coverage VALUES (?1, ?2, ?3)
                           ON CONFLICT DO UPDATE SET made_at = ?2, probes = ?3 WHERE (?2, ?3) > (made_at, probes)";
                connection.execute(sql, params![self.suite.ok_or(Trouble::Damaged)?, made_at, probes])?;
            }
            Item::Lesson { id, made_at, is_planted, content } => {
                let sql = "INSERT INTO lesson VALUES (?1, ?2, ?3, ?4)
                           ON CONFLICT DO UPDATE SET made_at = ?2, content = ?4 WHERE (?2, ?4) > (made_at, content)";
                connection.prepare_cached(sql)?.execute(params![id, made_at, is_planted, content])?;
            }
            Item::End => return Err(Trouble::Damaged),
        }
        Ok(())
    }

    fn add_test(&mut self, connection: &Connection, item: &TestItem) -> Attempt<()> {
        let is_a_time = |seconds: f64| (0.0..1e9).contains(&seconds);
        if !item.seconds.is_none_or(is_a_time) || !is_a_time(item.setup_seconds) {
            return Err(Trouble::Damaged);
        }
        let test = test_row(connection, self.suite.ok_or(Trouble::Damaged)?, &item.id)?;
        self.test = Some(test);
        keep_order(connection, test, item.keep_order)?;
        let sql = "UPDATE test SET ran_at = ?2, seconds = ?3, setup_seconds = ?4, unseen = ?5
                   WHERE id = ?1 AND (?2, coalesce(?3, -1)) > (ran_at, coalesce(seconds, -1))";
        let values = params![test, item.ran_at, item.seconds, item.setup_seconds, item.unseen];
        let is_newer = connection.prepare_cached(sql)?.execute(values)? > 0;
        if let Some(calls) = self.calls(item.calls.as_deref())? {
            let sql = "INSERT INTO calls VALUES (?1, ?2) ON CONFLICT DO UPDATE SET calls = ?2 WHERE ?3";
            connection.prepare_cached(sql)?.execute(params![test, calls, is_newer])?;
        }
        Ok(())
    }

    fn set(&self, id: i64) -> Attempt<Option<i64>> {
        self.sets.get(&id).copied().ok_or(Trouble::Damaged)
    }

    fn calls(&self, theirs: Option<&[u8]>) -> Attempt<Option<Vec<u8>>> {
        let Some(theirs) = theirs else { return Ok(None) };
        let ours = |(input, count)| Some((*self.inputs.get(&input)?, count));
        encode_calls(&decode_calls(theirs)?.into_iter().filter_map(ours).collect()).map(Some)
    }
}
