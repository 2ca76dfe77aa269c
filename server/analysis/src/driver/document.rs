//! The text of an open document.

use std::path::PathBuf;
use std::sync::Arc;

use ropey::Rope;
use tdlens_syntax::{ColumnUnit, Position, Source};

/// An edit of a document. Without a range, it replaces the whole text.
pub struct Change {
    pub range: Option<(Position, Position)>,
    pub text: String,
}

pub(super) struct Document {
    rope: Rope,
    pub(super) source: Arc<Source>,
    pub(super) version: i32,
    /// The root that the document is analysed in. `None` until a root is found.
    pub(super) root: Option<PathBuf>,
}

impl Document {
    pub(super) fn new(path: PathBuf, text: String, version: i32) -> Document {
        let rope = Rope::from_str(&text);
        Document { rope, source: Arc::new(Source::new(path, text)), version, root: None }
    }

    pub(super) fn apply(&mut self, changes: Vec<Change>, unit: ColumnUnit, version: i32) {
        for change in changes {
            let Some((start, end)) = change.range else {
                self.rope = Rope::from_str(&change.text);
                continue;
            };
            let (start, end) = (self.char_index(start, unit), self.char_index(end, unit));
            self.rope.remove(start.min(end)..start.max(end));
            self.rope.insert(start.min(end), &change.text);
        }
        self.source = Arc::new(Source::new(self.source.path().to_owned(), String::from(&self.rope)));
        self.version = version;
    }

    /// A column past the end of its line means that end, and a line past the last means the end of the text.
    fn char_index(&self, position: Position, unit: ColumnUnit) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let ending = line.chars_at(line.len_chars()).reversed().take_while(|each| matches!(each, '\n' | '\r')).count();
        let line = line.slice(..line.len_chars() - ending);
        let column = position.column as usize;
        let within = match unit {
            ColumnUnit::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            ColumnUnit::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
            ColumnUnit::Char => column.min(line.len_chars()),
        };
        self.rope.line_to_char(position.line as usize) + within
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, start: (u32, u32), end: (u32, u32), unit: ColumnUnit) -> String {
        let position = |(line, column)| Position { line, column };
        let mut document = Document::new("a.td".into(), text.into(), 1);
        document.apply(vec![Change { range: Some((position(start), position(end))), text: "_".into() }], unit, 2);
        document.source.text().to_owned()
    }

    #[test]
    fn columns_count_in_the_unit_asked_for() {
        assert_eq!(edited("é😀ab", (0, 6), (0, 7), ColumnUnit::Utf8), "é😀_b");
        assert_eq!(edited("é😀ab", (0, 3), (0, 4), ColumnUnit::Utf16), "é😀_b");
        assert_eq!(edited("é😀ab", (0, 2), (0, 3), ColumnUnit::Char), "é😀_b");
    }

    #[test]
    fn only_line_feeds_and_carriage_returns_end_lines() {
        let text = "a\u{b}\u{c}\u{85}\u{2028}b\r\nc\rd\ne";
        assert_eq!(edited(text, (2, 0), (2, 1), ColumnUnit::Utf16), text.replace('d', "_"));
    }

    #[test]
    fn positions_out_of_range_are_clamped() {
        assert_eq!(edited("ab\r\ncd", (0, 9), (0, 99), ColumnUnit::Utf16), "ab_\r\ncd");
        assert_eq!(edited("ab\ncd", (1, 1), (9, 0), ColumnUnit::Utf16), "ab\nc_");
        assert_eq!(edited("abc", (0, 2), (0, 1), ColumnUnit::Utf16), "a_c");
        assert_eq!(edited("😀", (0, 1), (0, 1), ColumnUnit::Utf16), "_😀");
    }
}
