//! Where lines begin and end.

use crate::Span;

/// The lines of a text. `\n`, `\r\n` and a lone `\r` each end one, as in LSP and llvm-tblgen.
#[derive(Debug)]
pub struct LineIndex {
    lines: Vec<Span>,
}

impl LineIndex {
    pub(crate) fn new(text: &str) -> LineIndex {
        let bytes = text.as_bytes();
        let (mut lines, mut start) = (Vec::new(), 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if end >= start {
                lines.push(Span::of(start..end));
                start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
            }
        }
        lines.push(Span::of(start..bytes.len()));
        LineIndex { lines }
    }

    /// The zero-based line that holds the offset.
    pub fn line(&self, offset: u32) -> u32 {
        self.lines.partition_point(|line| line.start <= offset) as u32 - 1
    }

    /// The span of a line without its line ending. For a line past the last, an empty span at the end of the text.
    pub fn line_span(&self, line: u32) -> Span {
        let end = self.lines[self.lines.len() - 1].end;
        self.lines.get(line as usize).copied().unwrap_or(Span::new(end, end))
    }

    /// The number of lines, counting the empty line after a final line ending.
    #[expect(clippy::len_without_is_empty, reason = "an empty text has one line")]
    pub fn len(&self) -> u32 {
        self.lines.len() as u32
    }
}

/// The offset of the first line ending from `offset` on, or else the end of the text.
pub(crate) fn line_end(text: &[u8], offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[offset..]).map_or(text.len(), |length| offset + length)
}
