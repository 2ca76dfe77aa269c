//! Splits text into tokens, by llvm-tblgen's rules.

use memchr::{memchr, memchr2};

use crate::lines::line_end;
use crate::token::{escaped, integer_value};
use crate::{Flaw, Span, Token, TokenKind};

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How many unterminated comments and code blocks are cut off at the end of their line. Each costs a scan to the end of
/// the text, so the number is limited.
const MAX_CUTS: u8 = 8;

/// Every token of any text, comments included. The preprocessor is not run.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text);
    std::iter::from_fn(move || Some(lexer.next_token()).filter(|token| token.kind != TokenKind::End))
}

/// The tokens of one part of the text, lexed without regard to the rest. Their spans are offsets in the whole text.
pub(crate) fn tokens_in(text: &str, part: Span) -> impl Iterator<Item = Token> {
    let shifted = move |span: Span| Span::new(part.start + span.start, part.start + span.end);
    tokens(text.get(part.range()).unwrap_or_default()).map(move |token| Token { span: shifted(token.span), ..token })
}

/// Whether the text can be a name. Keywords cannot.
pub fn is_identifier(text: &str) -> bool {
    let token = Lexer::new(text).next_token();
    token.kind == TokenKind::Identifier && token.span.range() == (0..text.len())
}

/// All that a lexer needs to resume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub offset: usize,
    /// Only comments stand between the start of the line and the offset.
    fresh_line: bool,
    cuts_left: u8,
}

pub(crate) struct Lexer<'a> {
    text: &'a str,
    pub state: State,
    /// Whether the last token was the first on its line, not counting comments.
    pub started_line: bool,
    flaw: Option<Flaw>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        let offset = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        Lexer { text, state: State { offset, fresh_line: true, cuts_left: MAX_CUTS }, started_line: true, flaw: None }
    }

    /// Like `next_token`, but an unterminated comment or code block ends with its line, so the rest is still read.
    #[inline]
    pub fn next_recovering(&mut self) -> Token {
        let token = self.next_token();
        if token.flaw == Some(Flaw::Unterminated) && token.kind != TokenKind::StringLiteral && self.state.cuts_left > 0
        {
            self.state.cuts_left -= 1;
            return self.cut_at_end_of_line(token);
        }
        token
    }

    /// Marks the token that was just read as unterminated, ends it with its first line, and resumes lexing there.
    pub fn cut_at_end_of_line(&mut self, token: Token) -> Token {
        self.state.offset = line_end(self.text.as_bytes(), token.span.start as usize);
        Token { span: Span::new(token.span.start, self.state.offset as u32), flaw: Some(Flaw::Unterminated), ..token }
    }

    #[inline]
    pub fn next_token(&mut self) -> Token {
        let mut start = self.state.offset;
        loop {
            match self.byte(start) {
                b' ' | b'\t' => {}
                b'\n' | b'\r' => self.state.fresh_line = true,
                _ => break,
            }
            start += 1;
        }
        let (kind, end) = self.scan(start);
        self.started_line = self.state.fresh_line;
        self.state.fresh_line &= kind.is_comment();
        self.state.offset = end;
        Token { kind, span: Span::of(start..end), flaw: self.flaw.take() }
    }

    /// The byte at the offset, or zero past the end of the text.
    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    fn skip(&self, offset: usize, accept: impl Fn(&u8) -> bool) -> usize {
        offset + self.text.as_bytes()[offset..].iter().take_while(|byte| accept(byte)).count()
    }

    /// The kind and the end of the token at `start`.
    #[inline]
    fn scan(&mut self, start: usize) -> (TokenKind, usize) {
        use TokenKind::*;
        let next = start + 1;
        match self.byte(start) {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
            b',' => (Comma, next),
            b';' => (Semicolon, next),
            b':' => (Colon, next),
            b'=' => (Equals, next),
            b'?' => (Question, next),
            b'<' => (Less, next),
            b'>' => (Greater, next),
            b'(' => (LeftParen, next),
            b')' => (RightParen, next),
            b'{' => (LeftBrace, next),
            b'}' => (RightBrace, next),
            b']' => (RightBracket, next),
            b'[' if self.byte(next) == b'{' => (CodeLiteral, self.code(next + 1)),
            b'[' => (LeftBracket, next),
            b'"' => (StringLiteral, self.string(next)),
            b'0'..=b'9' => self.digits(start),
            b'-' | b'+' if self.byte(next).is_ascii_digit() => {
                self.number(Integer, start, self.skip(next, u8::is_ascii_digit))
            }
            b'-' => (Minus, next),
            b'.' => match (self.byte(next), self.byte(next + 1)) {
                (b'.', b'.') => (Ellipsis, next + 2),
                (b'.', _) => (Unknown, next + 1),
                _ => (Dot, next),
            },
            b'$' => (DagName, self.name(next, starts_word(self.byte(next)), is_word_byte)),
            b'!' => (Operator, self.name(next, self.byte(next).is_ascii_alphabetic(), u8::is_ascii_alphabetic)),
            b'#' => self.directive(next).map_or((Paste, next), |end| (Directive, end)),
            b'/' if self.byte(next) == b'/' => (LineComment, line_end(self.text.as_bytes(), next)),
            b'/' if self.byte(next) == b'*' => (BlockComment, self.block_comment(next + 1)),
            _ => self.text[start..].chars().next().map_or((End, start), |c| (Unknown, start + c.len_utf8())),
        }
    }

    fn word(&self, start: usize) -> (TokenKind, usize) {
        let end = self.skip(start, is_word_byte);
        (TokenKind::of_word(&self.text[start..end]), end)
    }

    fn name(&mut self, start: usize, is_present: bool, accept: fn(&u8) -> bool) -> usize {
        self.flaw = (!is_present).then_some(Flaw::Nameless);
        self.skip(start, accept)
    }

    /// Digits and a letter make a name, unless the letter could be a radix: `4x4` is the number 4 and the name `x4`.
    fn digits(&mut self, start: usize) -> (TokenKind, usize) {
        let end = self.skip(start, u8::is_ascii_digit);
        let (kind, is_digit): (_, fn(&u8) -> bool) = match self.byte(end) {
            b'x' if self.byte(end + 1).is_ascii_hexdigit() => (TokenKind::Integer, u8::is_ascii_hexdigit),
            b'b' if is_bit(&self.byte(end + 1)) => (TokenKind::BinaryInteger, is_bit),
            letter if starts_word(letter) => return self.word(start),
            _ => return self.number(TokenKind::Integer, start, end),
        };
        if &self.text[start..end] == "0" {
            self.number(kind, start, self.skip(end + 1, is_digit))
        } else {
            self.number(TokenKind::Integer, start, end)
        }
    }

    fn number(&mut self, kind: TokenKind, start: usize, end: usize) -> (TokenKind, usize) {
        self.flaw = integer_value(&self.text[start..end]).is_none().then_some(Flaw::OutOfRange);
        (kind, end)
    }

    fn string(&mut self, mut offset: usize) -> usize {
        loop {
            offset = self.skip(offset, |byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            match self.byte(offset) {
                b'"' => return offset + 1,
                b'\\' if escaped(self.byte(offset + 1)).is_some() => offset += 2,
                b'\\' => {
                    self.flaw = Some(Flaw::InvalidEscape);
                    offset += 1;
                }
                _ => return self.unterminated(offset),
            }
        }
    }

    /// Returns the end of a code block. As in llvm-tblgen, the character after a `}` is consumed with it, so `}}]` does
    /// not end the block.
    fn code(&mut self, mut offset: usize) -> usize {
        while let Some(length) = self.text.as_bytes().get(offset..).and_then(|rest| memchr(b'}', rest)) {
            offset += length + 2;
            if self.byte(offset - 1) == b']' {
                return offset;
            }
        }
        self.unterminated(self.text.len())
    }

    fn block_comment(&mut self, mut offset: usize) -> usize {
        let mut depth = 1;
        while depth > 0 {
            let Some(length) = memchr2(b'*', b'/', &self.text.as_bytes()[offset..]) else {
                return self.unterminated(self.text.len());
            };
            offset += length;
            (depth, offset) = match (self.byte(offset), self.byte(offset + 1)) {
                (b'*', b'/') => (depth - 1, offset + 2),
                (b'/', b'*') => (depth + 1, offset + 2),
                _ => (depth, offset + 1),
            };
        }
        offset
    }

    fn unterminated(&mut self, end: usize) -> usize {
        self.flaw = Some(Flaw::Unterminated);
        end
    }

    fn directive(&self, start: usize) -> Option<usize> {
        let end = self.skip(start, u8::is_ascii_lowercase);
        let is_known = || matches!(&self.text[start..end], "ifdef" | "ifndef" | "define" | "else" | "endif");
        let is_whole =
            matches!((self.byte(end), self.byte(end + 1)), (0 | b' ' | b'\t' | b'\n' | b'\r', _) | (b'/', b'/' | b'*'));
        (self.state.fresh_line && is_whole && is_known()).then_some(end)
    }
}

pub(crate) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

pub(crate) fn is_word_byte(byte: &u8) -> bool {
    // A table lookup, because names are most of the text.
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(*byte)]
}

fn is_bit(byte: &u8) -> bool {
    matches!(byte, b'0' | b'1')
}
