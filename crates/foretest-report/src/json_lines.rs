//! One JSON object a line, for scripts.

use std::io::Write;

use foretest_core::event::{Printed, Rank, TestResult};
use foretest_core::{Error, Event, Result, TestKey};
use serde::Serialize;

use crate::Reporter;

/// Writes each event as a line, and flushes it at once.
#[derive(Debug)]
pub struct JsonLines<W> {
    out: W,
    round: Option<u64>,
}

impl<W: Write> JsonLines<W> {
    /// Lines with no `round`.
    pub fn new(out: W) -> Self {
        Self { out, round: None }
    }

    /// Adds `round` to every line, as `watch` does.
    #[must_use]
    pub fn with_round(self, round: u64) -> Self {
        Self { round: Some(round), ..self }
    }

    /// Writes any object as a line, for a command with events of its own.
    pub fn write(&mut self, fields: &impl Serialize) -> Result<()> {
        crate::print(&mut self.out, &line(&Line { fields, round: self.round })?)
    }
}

impl<W: Write> Reporter for JsonLines<W> {
    fn event(&mut self, event: &Event) -> Result<()> {
        self.write(event)
    }

    fn rank_with_probability(&mut self, rank: Rank, probability: f64) -> Result<()> {
        self.write(&WithProbability { event: Event::Rank(rank), probability })
    }

    fn early(&mut self, result: &TestResult) -> Result<()> {
        self.write(&Early { result })
    }

    fn printed(&mut self, printed: &Printed) -> Result<()> {
        if printed.shown.is_empty() {
            return Ok(());
        }
        self.write(&Output { key: &printed.key, text: &printed.shown })
    }
}

#[derive(Serialize)]
#[serde(tag = "event", rename = "output")]
struct Output<'a> {
    #[serde(flatten)]
    key: &'a TestKey,
    text: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "event", rename = "early")]
struct Early<'a> {
    #[serde(flatten)]
    result: &'a TestResult,
}

#[derive(Serialize)]
struct WithProbability {
    #[serde(flatten)]
    event: Event,
    probability: f64,
}

#[derive(Serialize)]
struct Line<'a, T> {
    #[serde(flatten)]
    fields: &'a T,
    #[serde(skip_serializing_if = "Option::is_none")]
    round: Option<u64>,
}

pub(crate) fn line(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(|error| Error::unexpected(&error))?;
    // CI runners obey `##[command]` anywhere in a log line. The escape reads back as the same text.
    Ok(json.replace("##[", "#\\u0023[") + "\n")
}
