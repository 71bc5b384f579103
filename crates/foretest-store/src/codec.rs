//! How values are laid out in blobs and integer columns.

use foretest_core::Error;
use foretest_select::{FactSet, Outcome};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Calls;
use crate::database::{Attempt, Trouble};

pub(crate) const FAILED: u8 = 3;
const OUTCOMES: [Outcome; 4] =
    [Outcome::Passed, Outcome::Disabled, Outcome::AssumptionFailed, Outcome::Failed];

pub(crate) fn outcome_code(outcome: Outcome) -> u8 {
    (0..).zip(OUTCOMES).find_map(|(code, listed)| (listed == outcome).then_some(code)).unwrap_or(FAILED)
}

pub(crate) fn outcome_of(code: u8) -> Attempt<Outcome> {
    OUTCOMES.get(usize::from(code)).copied().ok_or(Trouble::Damaged)
}

pub(crate) fn encode(value: &impl Serialize) -> Attempt<Vec<u8>> {
    postcard::to_stdvec(value).map_err(|error| Error::tool(format!("cannot encode a record: {error}")).into())
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Attempt<T> {
    postcard::from_bytes(bytes).map_err(Trouble::damaged)
}

pub(crate) fn encode_facts(facts: &FactSet) -> Attempt<Vec<u8>> {
    let mut compact: FactSet = facts.clone();
    compact.optimize();
    let mut bytes = Vec::with_capacity(compact.serialized_size());
    compact.serialize_into(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn decode_facts(bytes: &[u8]) -> Attempt<FactSet> {
    FactSet::deserialize_from(bytes).map_err(Trouble::damaged)
}

pub(crate) fn encode_calls(calls: &Calls) -> Attempt<Vec<u8>> {
    let mut deltas = calls.clone();
    deltas.sort_unstable();
    let mut previous = 0;
    for (input, _) in &mut deltas {
        *input -= std::mem::replace(&mut previous, *input);
    }
    encode(&deltas)
}

pub(crate) fn decode_calls(bytes: &[u8]) -> Attempt<Calls> {
    let mut calls: Calls = decode(bytes)?;
    let mut previous = 0_u32;
    for (input, _) in &mut calls {
        previous = previous.checked_add(*input).ok_or(Trouble::Damaged)?;
        *input = previous;
    }
    Ok(calls)
}

pub(crate) fn blob<'row>(row: &'row rusqlite::Row<'_>, column: usize) -> Attempt<&'row [u8]> {
    row.get_ref(column)?.as_blob().map_err(Trouble::damaged)
}

/// Calls `visit` on each row of a query.
pub(crate) fn each_row(
    connection: &rusqlite::Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    mut visit: impl FnMut(&rusqlite::Row<'_>) -> Attempt<()>,
) -> Attempt<()> {
    let mut statement = connection.prepare_cached(sql)?;
    let mut rows = statement.query(parameters)?;
    while let Some(row) = rows.next()? {
        visit(row)?;
    }
    Ok(())
}
