//! Splits C text into logical lines of tokens.

use std::borrow::Cow;

use super::HeaderError;
use crate::words::{is_word_character, leading_name};

const PAIRS: [&str; 9] = ["##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"];

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub text: Cow<'a, str>,
    /// The line number, counted from 1.
    pub line: u32,
    pub follows_space: bool,
}

impl Token<'_> {
    pub fn is_identifier(&self) -> bool {
        self.text.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic())
    }
}

pub fn text_at<'t>(tokens: &'t [Token<'_>], index: usize) -> &'t str {
    tokens.get(index).map_or("", |token| &token.text)
}

/// Splits the arguments in the parentheses that `tokens` starts with. Also returns what follows them.
pub fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<&'t [Token<'a>]>, &'t [Token<'a>])> {
    if text_at(tokens, 0) != "(" {
        return None;
    }
    let (mut arguments, mut start, mut depth) = (Vec::new(), 1, 0);
    for (index, token) in tokens.iter().enumerate().skip(1) {
        match (&*token.text, depth) {
            (end @ ("," | ")"), 0) => {
                arguments.push(&tokens[start..index]);
                start = index + 1;
                if end == ")" {
                    return Some((arguments, &tokens[start..]));
                }
            }
            ("(", _) => depth += 1,
            (")", _) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Tokenizes the text. Comments and empty lines are left out.
pub fn lines(text: &str) -> Result<Vec<Vec<Token<'_>>>, HeaderError> {
    if text.contains('\0') {
        return Err(HeaderError::of_file("the file has NUL bytes, so it is UTF-16 or no text"));
    }
    let (mut lines, mut tokens) = (Vec::new(), Vec::new());
    let (mut rest, mut line, mut follows_space) = (text.trim_start_matches('\u{feff}'), 1, false);
    while let Some(first) = rest.chars().next() {
        let (length, is_token) = match first {
            '\n' if !tokens.is_empty() => {
                lines.push(std::mem::take(&mut tokens));
                (1, false)
            }
            '\\' => splice_length(rest).map_or((1, true), |length| (length, false)),
            '/' if rest.starts_with("//") => (line_length(rest), false),
            '/' if rest.starts_with("/*") => {
                let end = rest[2..].find("*/").ok_or_else(|| HeaderError::new(line, "this comment has no end"))?;
                (end + 4, false)
            }
            '"' | '\'' => (quoted_length(rest, first), true),
            _ if first.is_whitespace() => (first.len_utf8(), false),
            _ if is_word_character(first) => (leading_name(rest).len(), true),
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (2, true),
            _ => (first.len_utf8(), true),
        };
        let (piece, after) = rest.split_at(length);
        if is_token {
            tokens.push(Token { text: Cow::Borrowed(piece), line, follows_space });
        } else {
            line += piece.bytes().filter(|&byte| byte == b'\n').count() as u32;
        }
        (rest, follows_space) = (after, !is_token);
    }
    lines.extend((!tokens.is_empty()).then_some(tokens));
    Ok(lines)
}

/// The length of the line continuation (a backslash and a line break) that the text starts with, if any.
fn splice_length(text: &str) -> Option<usize> {
    let after = text.strip_prefix('\\')?.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some(text.len() - after.len())
}

/// The length of the text up to the first line break that no backslash escapes.
fn line_length(text: &str) -> usize {
    let mut breaks = text.match_indices('\n').map(|(index, _)| index);
    breaks.find(|&index| !text[..index].trim_end_matches([' ', '\t', '\r']).ends_with('\\')).unwrap_or(text.len())
}

/// The length of the quoted literal that the text starts with. An unclosed quote, as in an `#error`, ends with its
/// line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (index, character) in text.char_indices().skip(1) {
        match character {
            '\n' => return index,
            _ if character == quote && !is_escaped => return index + 1,
            _ => is_escaped = character == '\\' && !is_escaped,
        }
    }
    text.len()
}
