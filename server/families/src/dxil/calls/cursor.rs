//! A small scanner for LLVM IR, and for FileCheck patterns that match IR.

use tdlens_syntax::Span;

/// A position in a text. In a FileCheck pattern, `{{regex}}` and `[[capture]]` are called holes, and the text ends with
/// the line.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// The text from the start of the file, so that offsets are file offsets.
    text: &'a str,
    pub offset: usize,
    is_pattern: bool,
}

/// The text between two commas of a list.
pub struct Item {
    /// The item's span, without the white space and comments around it.
    pub span: Span,
    /// Whether the item has a hole that may match commas, and so may stand for several items.
    pub may_be_several: bool,
    /// The `,` or closing bracket after the item. `None` if the text ends first.
    pub delimiter: Option<u8>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, offset: usize, is_pattern: bool) -> Cursor<'a> {
        Cursor { text, offset, is_pattern }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.offset += if is_there { prefix.len() } else { 0 };
        is_there
    }

    pub fn eat_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|character| !is_wanted(character)).unwrap_or(rest.len())];
        self.offset += taken.len();
        taken
    }

    /// Skips white space and comments.
    pub fn skip_trivia(&mut self) {
        self.eat_while(char::is_whitespace);
        while !self.is_pattern && self.eat(";") {
            self.eat_while(|character| !matches!(character, '\n' | '\r'));
            self.eat_while(char::is_whitespace);
        }
    }

    pub fn is_at_hole(&self) -> bool {
        self.is_pattern && ["{{", "[["].iter().any(|opening| self.rest().starts_with(opening))
    }

    /// Consumes and returns the hole that starts here, if any. An unclosed hole takes the rest of the pattern.
    pub fn eat_hole(&mut self) -> Option<&'a str> {
        let rest = self.is_at_hole().then(|| self.rest())?;
        let length = if rest.starts_with('{') { rest.find("}}").map(|end| end + 2) } else { capture_length(rest) };
        let hole = &rest[..length.unwrap_or(rest.len())];
        self.offset += hole.len();
        Some(hole)
    }

    /// Reads the next item of a list, and the delimiter after it.
    pub fn item(&mut self) -> Item {
        self.skip_trivia();
        let mut item = Item { span: Span::of(self.offset..self.offset), may_be_several: false, delimiter: None };
        let mut depth = 0_usize;
        loop {
            if let Some(hole) = self.eat_hole() {
                // `[[NAME]]` repeats what was captured, which is one value. Any other hole has a regular expression.
                item.may_be_several |= hole.starts_with('{') || hole.contains(':');
            } else {
                let Some(character) = self.rest().chars().next() else { return item };
                self.offset += character.len_utf8();
                match character {
                    ',' | ')' | '}' if depth == 0 => return Item { delimiter: Some(character as u8), ..item },
                    '(' | '{' | '[' | '<' => depth += 1,
                    ')' | '}' | ']' | '>' => depth = depth.saturating_sub(1),
                    '"' => {
                        self.eat_while(|character| !matches!(character, '"' | '\n' | '\r'));
                        self.eat("\"");
                    }
                    _ => {}
                }
            }
            item.span.end = self.offset as u32;
            self.skip_trivia();
        }
    }
}

/// The length of `[[NAME:regex]]`, whose regular expression may have brackets of its own.
fn capture_length(text: &str) -> Option<usize> {
    let (mut depth, mut bytes) = (0_usize, text.bytes().enumerate().skip(2));
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'[' => depth += 1,
            b']' if depth == 0 && text[index..].starts_with("]]") => return Some(index + 2),
            b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// Whether a character can be part of a name of IR that has no quotes.
pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '$' | '-')
}

/// The line around an offset, without its ending and without a byte order mark.
pub fn line_around(text: &str, offset: usize) -> std::ops::Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset);
    let first = if before.starts_with("\u{feff}".as_bytes()) { '\u{feff}'.len_utf8() } else { 0 };
    let start = memchr::memrchr2(b'\n', b'\r', before).map_or(first, |ending| ending + 1);
    start..offset + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())
}

/// The lines that contain `word`, each with the offset of the word's first occurrence in it.
pub fn lines_with<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (std::ops::Range<usize>, usize)> {
    let (finder, mut next) = (memchr::memmem::Finder::new(word), 0);
    std::iter::from_fn(move || {
        let found = next + finder.find(&text.as_bytes()[next..])?;
        let line = line_around(text, found);
        next = line.end;
        Some((line, found))
    })
}
