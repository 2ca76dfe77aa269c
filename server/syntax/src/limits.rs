//! How much input is accepted. Each limit is at least ten times what LLVM 21 needs.

use crate::{Diagnostic, FileId, INPUT_TOO_LARGE, Location, Span, TokenKind, tokens};

/// Bytes in one file.
pub const FILE_SIZE: usize = 12 << 20;

/// Tokens in one file, without its comments.
pub const FILE_TOKENS: usize = 4 << 20;

/// Elements of one list, and arguments of one dag.
pub const LIST_LENGTH: usize = 1 << 20;

/// Bytes in one file of LLVM IR.
pub const IR_FILE_SIZE: usize = 512 << 20;

/// Bytes in a root and all that it includes. A file counts each time that it is included.
pub const UNIT_SIZE: usize = 128 << 20;

/// Statements inside statements, and values or types inside values. Each `#` and each `else if` is one level.
pub const NESTING: u32 = 500;

/// Includes inside includes.
pub const INCLUDE_DEPTH: usize = 100;

/// Includes that are followed for one root.
pub const INCLUSIONS: usize = 10_000;

/// Syntax errors that are shown for one file.
pub const ERRORS_PER_FILE: usize = 200;

/// The error for a text that is too large to parse. Parsing takes about 150 bytes for each token, so the limits on
/// tokens and lists are checked first, with the lexer alone.
pub(crate) fn size_error(text: &str, file: FileId) -> Option<Diagnostic> {
    use TokenKind::*;
    let error = |span, message| Some(Diagnostic::new(&INPUT_TOO_LARGE, Location { file, span }, message));
    if text.len() > FILE_SIZE {
        return error(Span::default(), format!("the file is larger than {} MiB", FILE_SIZE >> 20));
    }
    // An element and its comma take at least two bytes, so a shorter text cannot exceed either limit.
    if text.len() < 2 * LIST_LENGTH {
        return None;
    }
    // Each open bracket, with the number of commas right inside it.
    let mut open = Vec::<(Span, usize)>::new();
    for (count, token) in tokens(text).filter(|token| !token.kind.is_comment()).enumerate() {
        match (token.kind, open.last_mut()) {
            _ if count == FILE_TOKENS => {
                return error(token.span, format!("the file has more than {FILE_TOKENS} tokens"));
            }
            (kind, _) if kind.is_opener() => open.push((token.span, 0)),
            (kind, _) if kind.is_closer() => _ = open.pop(),
            // The last element may have a comma too.
            (Comma, Some(&mut (bracket, LIST_LENGTH))) => {
                return error(bracket, format!("the list has more than {LIST_LENGTH} elements"));
            }
            (Comma, Some((_, commas))) => *commas += 1,
            (Semicolon, Some((_, commas))) => *commas = 0,
            _ => {}
        }
    }
    None
}
