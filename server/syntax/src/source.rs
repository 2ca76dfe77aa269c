//! The text of one file.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::columns::{ColumnIndex, floor_char_boundary};
use crate::preprocess::ScanCache;
use crate::{ColumnUnit, LineIndex, Span};

/// The immutable text of one file.
pub struct Source {
    path: PathBuf,
    text: String,
    /// The offset of each U+FFFD that stands for bytes which are not UTF-8, and those bytes, padded with zeros.
    replaced: Vec<(u32, [u8; 3])>,
    pub(crate) is_utf16: bool,
    lines: OnceLock<LineIndex>,
    columns: OnceLock<ColumnIndex>,
    pub(crate) scan_cache: ScanCache,
}

/// A line and a column, both from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Source {
        let is_utf16 = looks_like_utf16(text.as_bytes());
        let (replaced, lines, columns, scan_cache) = Default::default();
        Source { path, text, replaced, is_utf16, lines, columns, scan_cache }
    }

    /// Bytes that are not UTF-8 become U+FFFD in the text. String literals keep them.
    pub fn from_bytes(path: PathBuf, bytes: Vec<u8>) -> Source {
        match String::from_utf8(bytes) {
            Ok(text) => Source::new(path, text),
            Err(error) => {
                let (mut text, mut replaced) = (String::new(), Vec::new());
                for chunk in error.as_bytes().utf8_chunks() {
                    text += chunk.valid();
                    if !chunk.invalid().is_empty() {
                        let padded = std::array::from_fn(|index| chunk.invalid().get(index).copied().unwrap_or(0));
                        replaced.push((text.len() as u32, padded));
                        text.push(char::REPLACEMENT_CHARACTER);
                    }
                }
                Source { replaced, is_utf16: looks_like_utf16(error.as_bytes()), ..Source::new(path, text) }
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the file is valid UTF-8. If it is not, an edited copy of the text must not be written over the file.
    pub fn is_utf8(&self) -> bool {
        self.replaced.is_empty() && !self.is_utf16
    }

    /// Two files can have the same text and still differ in bytes that are not UTF-8.
    pub fn has_same_bytes(&self, other: &Source) -> bool {
        self.text == other.text && self.replaced == other.replaced
    }

    /// The file's original bytes in the span, including those that are not UTF-8.
    pub(crate) fn bytes(&self, span: Span) -> Cow<'_, [u8]> {
        let [first, end] = [span.start, span.end].map(|offset| self.replaced.partition_point(|&(at, _)| at < offset));
        if first >= end {
            return self.slice(span).as_bytes().into();
        }
        let (mut bytes, mut start) = (Vec::new(), span.start);
        for &(offset, padded) in &self.replaced[first..end] {
            bytes.extend(self.slice(Span::new(start, offset)).bytes());
            bytes.extend(padded.into_iter().filter(|&byte| byte != 0));
            start = offset + char::REPLACEMENT_CHARACTER.len_utf8() as u32;
        }
        bytes.extend(self.slice(Span::new(start, span.end)).bytes());
        bytes.into()
    }

    /// The span of the whole text.
    pub fn span(&self) -> Span {
        Span::of(0..self.text.len())
    }

    /// Empty for a span that does not fit this text.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// The line and column of an offset. An offset past the text, or inside a character or a line ending, is rounded
    /// down.
    pub fn position(&self, offset: u32, unit: ColumnUnit) -> Position {
        let line = self.lines().line(offset);
        let span = self.lines().line_span(line);
        let [start, end] = [span.start, floor_char_boundary(&self.text, offset.min(span.end) as usize) as u32];
        Position { line, column: self.columns().units_before(end, unit) - self.columns().units_before(start, unit) }
    }

    /// The offset of a line and column. A position past the text or its line, or inside a character, is rounded down.
    pub fn offset(&self, position: Position, unit: ColumnUnit) -> u32 {
        let span = self.lines().line_span(position.line);
        let units = self.columns().units_before(span.start, unit).saturating_add(position.column);
        let offset = self.columns().offset_after(units, unit).min(span.end);
        floor_char_boundary(&self.text, offset as usize) as u32
    }

    fn columns(&self) -> &ColumnIndex {
        self.columns.get_or_init(|| ColumnIndex::new(&self.text))
    }

    /// The ending of the first line, or `\n` if there is none.
    pub fn line_ending(&self) -> &'static str {
        let rest = &self.text[crate::lines::line_end(self.text.as_bytes(), 0)..];
        ["\r\n", "\r"].into_iter().find(|ending| rest.starts_with(ending)).unwrap_or("\n")
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Whether the bytes start with a UTF-16 byte order mark, or with two ASCII characters encoded in UTF-16.
fn looks_like_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..]
    )
}
