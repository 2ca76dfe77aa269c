//! Maps positions between two versions of a file's text.

use std::sync::Arc;
use std::time::Duration;

use similar::{DiffTag, TextDiff};
use tdlens_syntax::{Source, Span, floor_char_boundary};

use crate::align::{common_prefix, common_suffix};

/// After this long the comparison treats all that is left as changed.
const DIFF_TIMEOUT: Duration = Duration::from_millis(10);

/// The differences between two texts. It compares the texts instead of logging edits, so it also covers full-text sync
/// and changes on disk.
pub struct Mapping {
    pub old: Arc<Source>,
    pub new: Arc<Source>,
    /// The changed ranges in order, with unchanged text between them.
    hunks: Vec<Hunk>,
}

#[derive(Clone, Copy)]
struct Hunk {
    old: Span,
    new: Span,
}

impl Mapping {
    pub fn new(old: Arc<Source>, new: Arc<Source>) -> Mapping {
        let hunks = if Arc::ptr_eq(&old, &new) { Vec::new() } else { hunks(old.text(), new.text()) };
        Mapping { old, new, hunks }
    }

    pub fn is_identity(&self) -> bool {
        self.hunks.is_empty()
    }

    /// Where the last change begins in the new text.
    pub fn last_change(&self) -> Option<u32> {
        self.hunks.last().map(|hunk| hunk.new.start)
    }

    /// Maps an offset in the new text to the old text. `None` inside text that was inserted or replaced.
    pub fn to_old(&self, offset: u32) -> Option<u32> {
        let is_new = self.hunks.iter().any(|hunk| hunk.new.start < offset && offset < hunk.new.end);
        (!is_new).then(|| self.nearest_old(offset))
    }

    pub fn nearest_old(&self, offset: u32) -> u32 {
        match self.hunks[..self.hunks.partition_point(|hunk| hunk.new.start <= offset)].last() {
            None => offset,
            Some(hunk) if offset < hunk.new.end => hunk.old.start,
            Some(hunk) => hunk.old.end + (offset - hunk.new.end),
        }
    }

    /// Maps a span of the old text to the new text. `None` if the text of the span has changed.
    pub fn to_new(&self, span: Span) -> Option<Span> {
        let next = self.hunks.get(self.hunks.partition_point(|hunk| hunk.old.end <= span.start));
        next.is_none_or(|hunk| span.end <= hunk.old.start).then(|| self.map_span(span))
    }

    /// Like [`Mapping::map_span`], but `None` if all the text of the span was deleted.
    pub fn surviving(&self, span: Span) -> Option<Span> {
        let stretched = self.map_span(span);
        (span.start == span.end || stretched.start < stretched.end).then_some(stretched)
    }

    /// Maps an old span to the new text, growing or shrinking it with the changes inside it. Text inserted at either
    /// end stays outside.
    pub fn map_span(&self, span: Span) -> Span {
        let start = match self.hunks[..self.hunks.partition_point(|hunk| hunk.old.start <= span.start)].last() {
            None => span.start,
            Some(hunk) if span.start < hunk.old.end => hunk.new.start,
            Some(hunk) => hunk.new.end + (span.start - hunk.old.end),
        };
        let end = match self.hunks[..self.hunks.partition_point(|hunk| hunk.old.start < span.end)].last() {
            None => span.end,
            Some(hunk) => hunk.new.end + span.end.saturating_sub(hunk.old.end),
        };
        Span::new(start, end.max(start))
    }
}

fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let whole = Hunk { old: Span::new(0, old.len() as u32), new: Span::new(0, new.len() as u32) };
    let Some(outer) = whole.trimmed(old, new) else { return Vec::new() };
    let (before, after) = (&old[outer.old.range()], &new[outer.new.range()]);
    if !before.contains(['\n', '\r']) || !after.contains(['\n', '\r']) {
        return vec![outer];
    }
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(before, after);
    let (old_lines, new_lines) = (starts(outer.old, diff.old_slices()), starts(outer.new, diff.new_slices()));
    let (mut old_line, mut new_line, mut found) = (0, 0, Vec::new());
    for operation in diff.ops() {
        let (old_end, new_end) = (old_line + operation.old_range().len(), new_line + operation.new_range().len());
        if operation.tag() != DiffTag::Equal {
            let lines = Hunk {
                old: Span::new(old_lines[old_line], old_lines[old_end]),
                new: Span::new(new_lines[new_line], new_lines[new_end]),
            };
            found.extend(lines.trimmed(old, new));
        }
        (old_line, new_line) = (old_end, new_end);
    }
    found
}

/// Where each of the lines that make up `span` starts, and where the last one ends.
fn starts(span: Span, lines: &[&str]) -> Vec<u32> {
    let mut offsets = vec![span.start];
    for line in lines {
        offsets.push(offsets[offsets.len() - 1] + line.len() as u32);
    }
    offsets
}

impl Hunk {
    /// Shrinks the hunk by the common prefix and suffix of its two sides. `None` if the sides are equal.
    fn trimmed(self, old: &str, new: &str) -> Option<Hunk> {
        let (old, new) = (&old[self.old.range()], &new[self.new.range()]);
        let prefix = floor_char_boundary(old, common_prefix(old.as_bytes(), new.as_bytes()));
        let (old, new) = (&old[prefix..], &new[prefix..]);
        let mut suffix = common_suffix(old.as_bytes(), new.as_bytes());
        while !old.is_char_boundary(old.len() - suffix) {
            suffix -= 1;
        }
        let trim = |span: Span| Span::new(span.start + prefix as u32, span.end - suffix as u32);
        (!old.is_empty() || !new.is_empty()).then(|| Hunk { old: trim(self.old), new: trim(self.new) })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn mapping(old: &str, new: &str) -> Mapping {
        let source = |text: &str| Arc::new(Source::new("a.td".into(), text.into()));
        Mapping::new(source(old), source(new))
    }

    fn span_of(text: &str, word: &str) -> Span {
        let start = text.find(word).unwrap();
        Span::new(start as u32, (start + word.len()) as u32)
    }

    #[test]
    fn text_between_two_distant_edits_is_still_found() {
        let (old, new) = ("def A;\ndef Kept;\ndef C;\n", "// é\ndef Ab;\ndef Kept;\ndef Cd;\n");
        let mapping = mapping(old, new);
        assert_eq!(mapping.to_new(span_of(old, "Kept")), Some(span_of(new, "Kept")));
        assert_eq!(mapping.to_old(span_of(new, "Kept").start), Some(span_of(old, "Kept").start));
        assert_eq!(mapping.to_old(span_of(new, "é").start), None);
    }

    #[test]
    fn a_changed_word_stretches_but_is_not_the_same_word() {
        let (old, new) = ("def unary;", "def unqary;");
        assert_eq!(mapping(old, new).to_new(span_of(old, "unary")), None);
        assert_eq!(mapping(old, new).surviving(span_of(old, "unary")), Some(span_of(new, "unqary")));
        assert_eq!(mapping(old, "def ;").surviving(span_of(old, "unary")), None);
    }

    #[test]
    fn text_inserted_beside_a_span_stays_outside() {
        let old = "x A y";
        assert_eq!(mapping(old, "x (A y").to_new(span_of(old, "A")), Some(Span::new(3, 4)));
        assert_eq!(mapping(old, "x A) y").to_new(span_of(old, "A")), Some(Span::new(2, 3)));
    }

    proptest! {
        #[test]
        fn mapped_spans_hold_the_same_text(old in "[abéè😀\r\n]{0,24}", new in "[abéè😀\r\n]{0,24}") {
            let mapping = mapping(&old, &new);
            prop_assert_eq!(mapping.is_identity(), old == new);
            for (start, character) in old.char_indices() {
                let span = Span::new(start as u32, (start + character.len_utf8()) as u32);
                prop_assert!(new.get(mapping.map_span(span).range()).is_some());
                if let Some(moved) = mapping.to_new(span) {
                    prop_assert_eq!(&new[moved.range()], &old[span.range()]);
                    prop_assert_eq!(mapping.to_old(moved.start), Some(span.start));
                }
            }
        }
    }
}
