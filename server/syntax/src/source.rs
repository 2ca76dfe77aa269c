//! The text of one file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::preprocess::Memo;
use crate::{LineIndex, Span};

/// The immutable text of one file.
pub struct Source {
    path: PathBuf,
    text: String,
    is_utf8: bool,
    is_utf16: bool,
    lines: OnceLock<LineIndex>,
    pub(crate) memo: Memo,
}

/// A line and a column, both from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    Utf8,
    Utf16,
    Char,
}

impl ColumnUnit {
    fn width(self, character: char) -> u32 {
        match self {
            ColumnUnit::Utf8 => character.len_utf8() as u32,
            ColumnUnit::Utf16 => character.len_utf16() as u32,
            ColumnUnit::Char => 1,
        }
    }
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Source {
        let is_utf16 = looks_like_utf16(text.as_bytes());
        Source { path, text, is_utf8: !is_utf16, is_utf16, lines: OnceLock::new(), memo: Memo::default() }
    }

    /// Bytes that are not UTF-8 become U+FFFD.
    pub fn from_bytes(path: PathBuf, bytes: Vec<u8>) -> Source {
        match String::from_utf8(bytes) {
            Ok(text) => Source::new(path, text),
            Err(error) => {
                let (text, is_utf16) = (String::from_utf8_lossy(error.as_bytes()), looks_like_utf16(error.as_bytes()));
                Source { is_utf8: false, is_utf16, ..Source::new(path, text.into_owned()) }
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// If not, an edited copy of the text must not be written over the file.
    pub fn is_utf8(&self) -> bool {
        self.is_utf8
    }

    pub(crate) fn is_utf16(&self) -> bool {
        self.is_utf16
    }

    /// Empty for a span that does not fit this text.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// An offset past the text, or inside a character or a line ending, is moved back.
    pub fn position(&self, offset: u32, unit: ColumnUnit) -> Position {
        let line = self.lines().line(offset);
        let span = self.lines().line_span(line);
        let mut end = offset.min(span.end) as usize;
        while !self.text.is_char_boundary(end) {
            end -= 1;
        }
        let before = &self.text[span.start as usize..end];
        let column = if before.is_ascii() { before.len() as u32 } else { before.chars().map(|c| unit.width(c)).sum() };
        Position { line, column }
    }

    /// A position past the text or its line, or inside a character, is moved back.
    pub fn offset(&self, position: Position, unit: ColumnUnit) -> u32 {
        let span = self.lines().line_span(position.line);
        let mut column = 0;
        for (index, character) in self.slice(span).char_indices() {
            column += unit.width(character);
            if column > position.column {
                return span.start + index as u32;
            }
        }
        span.end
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

/// A byte order mark, or two ASCII characters of two bytes each.
fn looks_like_utf16(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..]
    )
}
