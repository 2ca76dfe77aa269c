//! Finds the parts of a lit test that LLVM's `split-file` tool writes to separate files.

use crate::Span;

/// The text below a line such as `//--- name.td`, up to the next such line.
pub(crate) struct Part<'a> {
    pub name: &'a str,
    /// From the end of the part's `//---` line to the start of the next such line.
    pub span: Span,
}

pub(crate) fn parts(text: &str) -> Vec<Part<'_>> {
    let (mut parts, mut offset) = (Vec::<Part<'_>>::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        // The comment sign is `//` or any one character.
        let dashes = line.strip_prefix("//").or_else(|| line.get(1..));
        if let Some(name) = dashes.and_then(|rest| rest.strip_prefix("--- ")) {
            if let Some(previous) = parts.last_mut() {
                previous.span.end = offset as u32;
            }
            parts.push(Part { name: name.trim(), span: Span::of(offset + line.trim_end().len()..text.len()) });
        }
        offset += line.len();
    }
    parts
}
