//! Files as an editor names them and counts in them.

use std::collections::HashMap;
use std::ops::Range as Bytes;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foretest_core::Input;
use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tree_sitter::Tree;

use crate::outline::{self, Declaration};
use crate::{other_languages, syntax};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// The parsed files that are kept.
const MOST_PARSED: usize = 64;

/// A file's text, in the protocol's lines and UTF-16 columns.
pub(crate) struct Text {
    content: String,
    line_starts: Vec<usize>,
}

impl Text {
    /// An editor shows no byte order mark.
    pub(crate) fn new(content: &str) -> Self {
        let content = content.strip_prefix('\u{feff}').unwrap_or(content).to_owned();
        let ends = content.match_indices(['\n', '\r']).filter(|&(at, _)| !content[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect();
        Self { content, line_starts }
    }

    pub(crate) fn content(&self) -> &str {
        &self.content
    }

    pub(crate) fn range(&self, bytes: Bytes<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// A line without the white space around it. Lines count from 1, as a compiler's do.
    pub(crate) fn line(&self, number: u32) -> Range {
        let line = (number.saturating_sub(1) as usize).min(self.line_starts.len() - 1);
        let start = self.line_starts[line];
        let text = self.content[start..self.line_starts.get(line + 1).copied().unwrap_or(self.content.len())]
            .trim_end();
        self.range(start + text.len() - text.trim_start().len()..start + text.len())
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let column = self.content[self.line_starts[line]..offset].encode_utf16().count();
        Position::new(line as u32, column as u32)
    }
}

/// A file with its methods. One in another language than Java has none.
pub(crate) struct Source {
    pub(crate) text: Text,
    pub(crate) declarations: Vec<Declaration>,
    tree: Option<Tree>,
}

impl Source {
    /// Where a compiled method's name stands.
    pub(crate) fn name_of(&self, method: &Input) -> Option<Range> {
        if self.tree.is_none() {
            return other_languages::find(&self.text, method);
        }
        outline::find(&self.declarations, method).map(|place| self.declarations[place].name_range)
    }
}

/// The editor's folder, and the files that it has open.
#[derive(Default)]
pub(crate) struct Documents {
    /// As the editor names it, and with its links resolved, as foretest names it.
    folder: (PathBuf, PathBuf),
    open: HashMap<PathBuf, String>,
    parsed: HashMap<PathBuf, Rc<Source>>,
}

impl Documents {
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: (folder.to_owned(), resolved(folder.to_owned())), ..Self::default() }
    }

    pub(crate) fn uri(&self, file: &Path) -> Uri {
        // The project may reach above the folder that the editor has open.
        let pairs = self.folder.0.ancestors().zip(self.folder.1.ancestors());
        let mut same =
            pairs.take_while(|(named, real)| named == real || resolved(named.to_path_buf()) == *real);
        let named = same.find_map(|(named, real)| Some(named.join(file.strip_prefix(real).ok()?)));
        let text = named.as_deref().unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let uri = format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ESCAPED));
        uri.parse().expect("an escaped path is a valid URI")
    }

    pub(crate) fn set_open(&mut self, file: PathBuf, text: Option<String>) {
        match text {
            Some(text) => self.open.insert(file, text),
            None => self.open.remove(&file),
        };
    }

    /// With the edits that are not saved yet.
    pub(crate) fn as_shown(&mut self, file: &Path) -> Rc<Source> {
        match self.open.get(file) {
            Some(text) => self.parse(file, Text::new(text)),
            None => self.as_saved(file),
        }
    }

    /// As the compiler saw it.
    pub(crate) fn as_saved(&mut self, file: &Path) -> Rc<Source> {
        self.parse(file, saved_text(file))
    }

    fn parse(&mut self, file: &Path, text: Text) -> Rc<Source> {
        if let Some(source) = self.parsed.get(file).filter(|source| source.text.content == text.content) {
            return Rc::clone(source);
        }
        if self.parsed.len() >= MOST_PARSED {
            self.parsed.retain(|file, _| self.open.contains_key(file));
        }
        let is_java = file.extension().is_some_and(|extension| extension == "java");
        let earlier =
            self.parsed.get(file).and_then(|source| Some((source.text.content(), source.tree.as_ref()?)));
        let tree = if is_java { syntax::parse(text.content(), earlier) } else { None };
        let declarations = tree.as_ref().map(|tree| outline::declarations(&text, tree)).unwrap_or_default();
        let source = Rc::new(Source { text, declarations, tree });
        self.parsed.insert(file.to_owned(), Rc::clone(&source));
        source
    }
}

/// Bytes that are no UTF-8 count as one character each, as in Latin-1.
pub(crate) fn saved_text(file: &Path) -> Text {
    match String::from_utf8(std::fs::read(file).unwrap_or_default()) {
        Ok(content) => Text::new(&content),
        Err(error) => Text::new(&error.as_bytes().iter().copied().map(char::from).collect::<String>()),
    }
}

/// The path in a `file:` URI, as it is written there.
pub(crate) fn named_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // `/c:/shop` starts with a drive where there are drives.
    let on_drive =
        path.strip_prefix('/').filter(|rest| !rest.starts_with('/') && Path::new(rest).is_absolute());
    Some(Path::new(on_drive.unwrap_or(&path)).components().collect())
}

/// The same, as foretest names it.
pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    named_path(uri).map(resolved)
}

fn resolved(path: PathBuf) -> PathBuf {
    foretest_sys::os::real_path(&path).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_the_same_with_any_line_end_and_counts_in_utf_16() {
        for end in ["\n", "\r\n", "\r"] {
            let text = Text::new(&format!("\u{feff}a{end}{end}\t f(\"é😀\"); {end}"));
            assert_eq!(text.line(1), Range::new(Position::new(0, 0), Position::new(0, 1)));
            assert_eq!(text.line(3), Range::new(Position::new(2, 2), Position::new(2, 11)), "{end:?}");
            assert_eq!(text.line(99).start, Position::new(3, 0));
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_path_survives_its_uri() {
        let (file, documents) =
            (Path::new("/nowhere/my projét/A#1%.java"), Documents::new(Path::new("/nowhere")));
        assert_eq!(documents.uri(file).as_str(), "file:///nowhere/my%20proj%C3%A9t/A%231%25.java");
        assert_eq!(path_of(documents.uri(file).as_str()).as_deref(), Some(file));
    }
}
