//! The `[[inputs]]` tables. One that lists several globs of tests is read as one table for each.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{DeclaredInputs, PathGlob, TestGlob};

/// What some tests depend on beyond what was recorded.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DeclaredInputs")]
pub(super) struct InputsTable {
    /// The tests: one glob, or a list of them.
    #[serde(deserialize_with = "test_globs")]
    #[schemars(with = "OneOrMore")]
    tests: Vec<TestGlob>,
    /// The files, from the project's root.
    files: Vec<PathGlob>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write a glob in quotes, or a list of them")]
#[schemars(inline)]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

pub(super) fn read<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<DeclaredInputs>, D::Error> {
    let mut inputs = Vec::new();
    for InputsTable { tests, files } in Vec::deserialize(source)? {
        inputs.extend(tests.into_iter().map(|tests| DeclaredInputs { tests, files: files.clone() }));
    }
    Ok(inputs)
}

fn test_globs<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<TestGlob>, D::Error> {
    let texts = match OneOrMore::deserialize(source)? {
        OneOrMore::One(text) => vec![text],
        OneOrMore::More(texts) => texts,
    };
    if texts.is_empty() {
        return Err(D::Error::custom("the list names no test"));
    }
    texts.iter().map(|text| text.parse().map_err(D::Error::custom)).collect()
}
