//! Rows of text and numbers, for people, spreadsheets or scripts.

use std::io::Write;

use foretest_core::{Error, Result};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::text::one_line;

/// How a command prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Aligned columns.
    #[default]
    Human,
    /// One object for each row.
    Json,
    /// A header, then the rows.
    Csv,
}

/// One value. Numbers keep their full precision in CSV and JSON.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Text, which no format takes for anything else.
    Text(String),
    /// A whole number.
    Count(u64),
    /// A number, and how many decimals people see.
    Number(f64, usize),
    /// A share from 0 to 1, which people see as a percentage.
    Share(f64),
    /// Yes or no.
    Flag(bool),
    /// No value.
    Empty,
}

/// A table whose column names are also its JSON fields.
#[derive(Clone, Debug)]
pub struct Table {
    event: String,
    columns: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows. `event` is the `event` field of its JSON lines.
    pub fn new(event: &str, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            event: event.to_owned(),
            columns: columns.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row. Cells that it lacks are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let cells = cells.into_iter().chain(std::iter::repeat(Cell::Empty));
        self.rows.push(cells.take(self.columns.len()).collect());
    }

    /// The whole table as text.
    pub fn render(&self, format: Format) -> Result<String> {
        match format {
            Format::Human => Ok(self.aligned()),
            Format::Json => self.rows.iter().map(|row| crate::json_lines::line(&Object(self, row))).collect(),
            Format::Csv => self.csv().map_err(|error| Error::unexpected(&error)),
        }
    }

    /// Writes the table. A closed pipe is no error.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        crate::print(out, &self.render(format)?)
    }

    fn aligned(&self) -> String {
        let header = self.columns.iter().map(|name| one_line(name)).collect();
        let body = self.rows.iter().map(|row| row.iter().map(Cell::for_people).collect());
        let lines: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
        let layout: Vec<(usize, bool)> = (0..self.columns.len())
            .map(|column| {
                let width = lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
                (width, self.rows.iter().any(|row| row[column].is_numeric()))
            })
            .collect();
        let pad = |(text, &(width, is_numeric)): (&String, &(usize, bool))| {
            let gap = " ".repeat(width - text.chars().count());
            if is_numeric { gap + text } else { format!("{text}{gap}") }
        };
        let padded =
            lines.iter().map(|line| line.iter().zip(&layout).map(pad).collect::<Vec<_>>().join("  "));
        padded.map(|line| format!("{}\n", line.trim_end())).collect()
    }

    fn csv(&self) -> csv::Result<String> {
        let mut bytes = Vec::new();
        let mut writer = csv::Writer::from_writer(&mut bytes);
        writer.write_record(self.columns.iter().map(|name| spreadsheet_text(name)))?;
        for row in &self.rows {
            writer.write_record(row.iter().map(Cell::for_csv))?;
        }
        writer.flush()?;
        drop(writer);
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Cell {
    fn is_numeric(&self) -> bool {
        matches!(self, Self::Count(_) | Self::Number(..) | Self::Share(_))
    }

    fn for_people(&self) -> String {
        match self {
            Self::Text(text) => one_line(text),
            Self::Count(count) => count.to_string(),
            Self::Number(number, decimals) => format!("{number:.decimals$}"),
            Self::Share(share) => format!("{:.2}%", share * 100.0),
            Self::Flag(flag) => if *flag { "yes" } else { "no" }.to_owned(),
            Self::Empty => "-".to_owned(),
        }
    }

    fn for_csv(&self) -> String {
        match self {
            Self::Text(text) => spreadsheet_text(text),
            Self::Count(count) => count.to_string(),
            Self::Number(number, _) | Self::Share(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
            Self::Empty => String::new(),
        }
    }
}

/// A leading apostrophe keeps a spreadsheet from running the text as a formula.
fn spreadsheet_text(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number, 3)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A row as a JSON object, with its fields in the order of the columns.
struct Object<'a>(&'a Table, &'a [Cell]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let Self(table, cells) = self;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("event", &table.event)?;
        for (name, cell) in table.columns.iter().zip(*cells) {
            match cell {
                Cell::Text(text) => object.serialize_entry(name, text),
                Cell::Count(count) => object.serialize_entry(name, count),
                Cell::Number(number, _) | Cell::Share(number) => object.serialize_entry(name, number),
                Cell::Flag(flag) => object.serialize_entry(name, flag),
                Cell::Empty => object.serialize_entry(name, &()),
            }?;
        }
        object.end()
    }
}
