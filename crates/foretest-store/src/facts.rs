//! Inputs, facts and sets of facts, each stored once.

use foretest_core::{Fingerprint, Input, Result};
use foretest_select::FactSet;
use rusqlite::{Connection, OptionalExtension, params};

use crate::Store;
use crate::codec::{blob, decode, each_row, encode, encode_facts};
use crate::database::Attempt;

/// The store's number for an [`Input`].
pub type InputId = u32;
/// The store's number for a [`Fact`].
pub type FactId = u32;

/// An input as some run found it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    /// Its number.
    pub id: FactId,
    /// The number of its input.
    pub input_id: InputId,
    /// The input.
    pub input: Input,
    /// The input's content then.
    pub fingerprint: Fingerprint,
}

impl Store {
    /// The facts with these numbers. One that is left out was pruned, and must count as stale.
    pub fn facts(&self, ids: &FactSet) -> Result<Vec<Fact>> {
        self.read(|connection| {
            let mut facts = Vec::new();
            let sql = "SELECT fact.id, input.id, name, fingerprint FROM fact JOIN input ON input.id = input
                       WHERE fact.id BETWEEN ? AND ?";
            let mut ids = ids.iter();
            while let Some(range) = ids.next_range() {
                each_row(connection, sql, [range.start(), range.end()], |row| {
                    let (input, fingerprint) = (decode(blob(row, 2)?)?, row.get::<_, i64>(3)?);
                    let fingerprint = Fingerprint(fingerprint.cast_unsigned());
                    facts.push(Fact { id: row.get(0)?, input_id: row.get(1)?, input, fingerprint });
                    Ok(())
                })?;
            }
            Ok(facts)
        })
    }

    /// The facts that have this input, one for each fingerprint that it was seen with.
    #[doc(hidden)]
    pub fn facts_about(&self, input: &Input) -> Result<FactSet> {
        self.read(|connection| {
            let mut facts = FactSet::new();
            let sql = "SELECT fact.id FROM input JOIN fact ON input.id = input WHERE name = ?";
            each_row(connection, sql, [encode(input)?], |row| {
                facts.insert(row.get(0)?);
                Ok(())
            })?;
            Ok(facts)
        })
    }

    /// The number of an input that some record depends on.
    pub fn input_id(&self, input: &Input) -> Result<Option<InputId>> {
        self.read(|connection| find_input(connection, &encode(input)?))
    }

    /// The numbers of all the [`Input::CallPair`]s.
    pub fn call_pair_ids(&self) -> Result<FactSet> {
        self.read(|connection| {
            // An encoded input starts with its variant, so the index on names finds them.
            let variant = encode(&Input::CallPair(Box::default()))?[0];
            let mut ids = FactSet::new();
            each_row(
                connection,
                "SELECT id FROM input WHERE name >= ? AND name < ?",
                [[variant], [variant + 1]],
                |row| {
                    ids.insert(row.get(0)?);
                    Ok(())
                },
            )?;
            Ok(ids)
        })
    }

    /// The input with this number.
    pub fn input(&self, id: InputId) -> Result<Option<Input>> {
        self.read(|connection| {
            let mut statement = connection.prepare_cached("SELECT name FROM input WHERE id = ?")?;
            let name: Option<Vec<u8>> = statement.query_row([id], |row| row.get(0)).optional()?;
            name.map(|name| decode(&name)).transpose()
        })
    }
}

fn find_input(connection: &Connection, name: &[u8]) -> Attempt<Option<InputId>> {
    let mut statement = connection.prepare_cached("SELECT id FROM input WHERE name = ?")?;
    Ok(statement.query_row([name], |row| row.get(0)).optional()?)
}

pub(crate) fn intern_input(connection: &Connection, input: &Input) -> Attempt<InputId> {
    let name = encode(input)?;
    if let Some(id) = find_input(connection, &name)? {
        return Ok(id);
    }
    let mut insert = connection.prepare_cached("INSERT INTO input (name) VALUES (?) RETURNING id")?;
    Ok(insert.query_row([name], |row| row.get(0))?)
}

pub(crate) fn intern_fact(connection: &Connection, input: InputId, content: Fingerprint) -> Attempt<FactId> {
    let key = params![input, content.0.cast_signed()];
    let mut select = connection.prepare_cached("SELECT id FROM fact WHERE input = ? AND fingerprint = ?")?;
    if let Some(id) = select.query_row(key, |row| row.get(0)).optional()? {
        return Ok(id);
    }
    let mut insert =
        connection.prepare_cached("INSERT INTO fact (input, fingerprint) VALUES (?, ?) RETURNING id")?;
    Ok(insert.query_row(key, |row| row.get(0))?)
}

pub(crate) fn intern_set(connection: &Connection, facts: &FactSet) -> Attempt<i64> {
    let members: Vec<u8> = facts.iter().flat_map(u32::to_le_bytes).collect();
    let digest = Fingerprint::of(members).0.cast_signed();
    let mut select = connection.prepare_cached("SELECT id FROM fact_set WHERE digest = ?")?;
    if let Some(id) = select.query_row([digest], |row| row.get(0)).optional()? {
        return Ok(id);
    }
    let mut insert = connection.prepare_cached("INSERT INTO fact_set (digest, facts) VALUES (?, ?)")?;
    Ok(insert.insert(params![digest, encode_facts(facts)?])?)
}
