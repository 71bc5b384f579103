//! One file of a data set as it is on disk, and the checks that it must pass.

use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use foretest_core::{Error, Result};
use liblzma::bufread::XzDecoder;
use liblzma::stream::{CONCATENATED, Stream};
use serde::{Deserialize, Deserializer, Serialize};

pub(super) const FORMAT: u32 = 1;

const MIB: u64 = 1 << 20;
const LARGEST_FILE: u64 = 128 * MIB;
const LARGEST_DATA_SET: u64 = 2048 * MIB;
/// Twice what `xz -9` needs.
const DECODER_MEMORY: u64 = 128 * MIB;
const COMPRESSION_LEVEL: u32 = 3;
/// A year. Sums of such times stay finite.
const LONGEST_TEST_SECONDS: f64 = 365.0 * 86_400.0;

#[derive(Debug, Deserialize, Serialize)]
#[serde(expecting = "an object that describes one bug")]
pub(super) struct File {
    pub(super) format: u32,
    pub(super) project: String,
    pub(super) bug: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) sequence: Option<f64>,
    pub(super) reproduced: bool,
    pub(super) classes: Vec<Class>,
    pub(super) methods: Vec<Method>,
    pub(super) changed: Changed,
    pub(super) tests: Vec<Test>,
    #[serde(default)]
    pub(super) mutants: Vec<Mutant>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Class {
    pub(super) name: String,
    #[serde(default)]
    pub(super) references: Vec<u32>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Method {
    pub(super) class: u32,
    pub(super) name: String,
    pub(super) instructions: u32,
    /// An explicit `null` for `hash_before` marks a method that the change added.
    #[serde(default, rename = "hash_before", deserialize_with = "is_null", skip_serializing)]
    pub(super) added: bool,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub(super) struct Changed {
    pub(super) isolated: Vec<u32>,
    pub(super) noisy: Vec<u32>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Test {
    pub(super) class: String,
    pub(super) name: String,
    pub(super) outcome: OutcomeInFile,
    pub(super) seconds: f64,
    /// `[method, count, …]`
    pub(super) calls: Vec<u64>,
    /// `[method, next method, count, …]`, from the run before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) pairs: Vec<u64>,
    /// The methods that the run before depended on without calling them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) inherits: Vec<u32>,
    #[serde(default, skip_serializing)]
    pub(super) noise: bool,
    pub(super) before: Option<Before>,
    #[serde(skip_serializing)]
    pub(super) alone: Option<Alone>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Before {
    pub(super) outcome: OutcomeInFile,
    pub(super) seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) calls: Option<Vec<u64>>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Alone {
    pub(super) calls: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum OutcomeInFile {
    Pass,
    Fail,
    Skip,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Mutant {
    pub(super) method: u32,
    #[serde(default)]
    pub(super) kind: String,
    pub(super) failing: Vec<u32>,
}

fn is_null<'de, D: Deserializer<'de>>(value: D) -> std::result::Result<bool, D::Error> {
    Ok(Option::<serde::de::IgnoredAny>::deserialize(value)?.is_none())
}

/// How many bytes the data set has unpacked to so far.
#[derive(Default)]
pub(super) struct Budget(AtomicU64);

pub(super) fn read(path: &Path, budget: &Budget) -> Result<File> {
    let parsed = unpack(path, budget).and_then(|json| parse(&json));
    parsed.map_err(|problem| {
        Error::usage(format!("{}: {problem}", path.display()))
            .with_hint("replace the file or move it out of the folder; docs/eval.md describes the format")
    })
}

pub(super) fn write(path: &Path, file: &File) -> Result<()> {
    let json = serde_json::to_vec(file).map_err(std::io::Error::from)?;
    let packed = liblzma::encode_all(json.as_slice(), COMPRESSION_LEVEL)?;
    let folder = path.parent().map_or(Ok(()), fs_err::create_dir_all);
    folder
        .and_then(|()| fs_err::write(path, packed))
        .map_err(|error| Error::usage(error.to_string()).with_hint("name a file that you may write"))
}

fn unpack(path: &Path, budget: &Budget) -> std::result::Result<Vec<u8>, String> {
    if !path.is_file() {
        return Err("it is not a file".into());
    }
    let packed = std::fs::File::open(path).map_err(|error| error.to_string())?;
    let stream =
        Stream::new_stream_decoder(DECODER_MEMORY, CONCATENATED).map_err(|error| error.to_string())?;
    let mut json = Vec::new();
    let mut limited = XzDecoder::new_stream(BufReader::new(packed), stream).take(LARGEST_FILE + 1);
    let size = limited
        .read_to_end(&mut json)
        .map_err(|error| format!("it is not a whole xz file ({error})"))? as u64;
    if size > LARGEST_FILE {
        return Err(format!("it unpacks to more than the limit of {} MiB", LARGEST_FILE / MIB));
    }
    if budget.0.fetch_add(size, Ordering::Relaxed) + size > LARGEST_DATA_SET {
        return Err(format!(
            "it takes the data set past the limit of {} MiB unpacked",
            LARGEST_DATA_SET / MIB
        ));
    }
    Ok(json)
}

fn parse(json: &[u8]) -> std::result::Result<File, String> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let unknown = |format| format!("it has format {format}, and this foretest reads format {FORMAT}");
    match serde_json::from_slice::<File>(json) {
        Ok(file) if file.format != FORMAT => Err(unknown(file.format)),
        Ok(file) => file.check().map(|()| file),
        Err(error) => match serde_json::from_slice::<Header>(json) {
            Ok(Header { format }) if format != FORMAT => Err(unknown(format)),
            _ => Err(error.to_string()),
        },
    }
}

type Checked = std::result::Result<(), String>;

impl File {
    /// After this, every index in the file can be used as it is.
    fn check(&self) -> Checked {
        let classes = List("classes", self.classes.len());
        let methods = List("methods", self.methods.len());
        each("classes", &self.classes, |class| classes.holds("references", &class.references))?;
        each("methods", &self.methods, |method| classes.holds("class", &[method.class]))?;
        methods.holds("changed.isolated", &self.changed.isolated)?;
        methods.holds("changed.noisy", &self.changed.noisy)?;
        each("tests", &self.tests, |test| {
            check_seconds("seconds", test.seconds)?;
            methods.holds_counted("calls", &test.calls, 1)?;
            methods.holds_counted("pairs", &test.pairs, 2)?;
            methods.holds("inherits", &test.inherits)?;
            if let Some(before) = &test.before {
                check_seconds("before.seconds", before.seconds)?;
                methods.holds_counted("before.calls", before.calls.as_deref().unwrap_or_default(), 1)?;
            }
            test.alone.as_ref().map_or(Ok(()), |alone| methods.holds_counted("alone.calls", &alone.calls, 1))
        })?;
        each("mutants", &self.mutants, |mutant| {
            methods.holds("method", &[mutant.method])?;
            List("tests", self.tests.len()).holds("failing", &mutant.failing)
        })
    }
}

fn each<T>(name: &str, items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| check(item).map_err(|problem| format!("{name}[{index}].{problem}")))
}

fn check_seconds(field: &str, seconds: f64) -> Checked {
    match (0.0..=LONGEST_TEST_SECONDS).contains(&seconds) {
        true => Ok(()),
        false => Err(format!("{field} is {seconds:?}, which is no test's duration")),
    }
}

/// A list's name and length.
struct List(&'static str, usize);

impl List {
    fn holds<T: Copy + Into<u64>>(&self, field: &str, indexes: &[T]) -> Checked {
        let Self(name, length) = *self;
        match indexes.iter().map(|&index| index.into()).find(|&index| index >= length as u64) {
            Some(index) => Err(format!("{field} has the index {index}, but there are {length} {name}")),
            None => Ok(()),
        }
    }

    /// Checks a flat list in which each `width` indexes are followed by a count.
    fn holds_counted(&self, field: &str, flat: &[u64], width: usize) -> Checked {
        if !flat.len().is_multiple_of(width + 1) {
            return Err(format!(
                "{field} has {} numbers, which do not make groups of {}",
                flat.len(),
                width + 1
            ));
        }
        let indexes = || flat.chunks(width + 1).map(|group| &group[..width]);
        indexes().try_for_each(|group| self.holds(field, group))?;
        match indexes().is_sorted_by(|a, b| a < b) {
            true => Ok(()),
            false => Err(format!("{field} is not sorted by method, or has one twice")),
        }
    }
}
