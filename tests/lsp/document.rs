//! A document as the client holds it. Places in it are named by a piece of its text, with `|` for the cursor.

use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

pub struct Document {
    pub uri: String,
    pub text: String,
    pub version: i64,
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

impl Document {
    pub fn offset(&self, place: &str) -> usize {
        let start = self.text.find(&place.replace('|', "")).unwrap_or_else(|| panic!("no {place:?} in {}", self.uri));
        start + place.find('|').unwrap_or(0)
    }

    /// The LSP position of a byte offset, with the column in UTF-16 code units.
    pub fn position_of(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |index| index + 1);
        json!({ "line": before.matches('\n').count(), "character": before[line_start..].encode_utf16().count() })
    }

    pub fn position(&self, place: &str) -> Value {
        self.position_of(self.offset(place))
    }

    pub fn range_of(&self, bytes: Range<usize>) -> Value {
        json!({ "start": self.position_of(bytes.start), "end": self.position_of(bytes.end) })
    }

    /// The parameters of a request about the whole document.
    pub fn whole(&self) -> Value {
        json!({ "textDocument": { "uri": self.uri } })
    }

    /// The parameters of a request about one place.
    pub fn at(&self, place: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri }, "position": self.position(place) })
    }
}
