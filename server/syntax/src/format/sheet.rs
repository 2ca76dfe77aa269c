//! The formatter's view of a file: its pieces with their lines, columns and brackets, and its statements.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::ast::{Item, ItemKind, StatementKind};
use crate::lexer::{BYTE_ORDER_MARK, tokens_in};
use crate::parse::{Parsed, parse};
use crate::preprocess::Preprocessor;
use crate::visit::{Node, walk};
use crate::{Diagnostic, FileId, Flaw, Severity, Source, Span, Statements, Token, TokenKind, tokens};

const TAB_WIDTH: u32 = 8;
/// A file that writes `Class <arguments>` at least this often has that style on purpose.
const SPACED_ARGUMENTS_FOR_STYLE: usize = 10;

/// A token, or a stretch of text that the formatter must not change. A directive, a broken statement and an inactive
/// region that does not parse are each one `Unknown` piece.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub kind: TokenKind,
    pub span: Span,
    pub column: u32,
    /// The column at which the piece ends on its last line.
    pub end_column: u32,
    pub line: u32,
    /// The piece is the first on its line.
    pub is_first: bool,
    /// The piece lies between the comments `fmt off` and `fmt on`.
    pub is_off: bool,
    /// The innermost bracket that is open in the piece's statement or item. For a closing bracket, the matching opener.
    pub bracket: Option<usize>,
    /// For a brace around statements or items, the index of the matching brace.
    pub partner: Option<usize>,
}

impl Piece {
    pub fn is_code(self) -> bool {
        !self.kind.is_comment() && self.kind != TokenKind::Unknown
    }
}

pub(super) struct Sheet<'a> {
    pub source: &'a Arc<Source>,
    pub statements: Arc<Statements>,
    pub pieces: Vec<Piece>,
    /// Each row is a range of pieces that start on the same line. The pieces after a multi-line piece form a new row.
    pub rows: Vec<Range<usize>>,
    pub errors: Vec<Diagnostic>,
    /// The file writes `Class <arguments>` with a space, as some targets do throughout.
    pub spaces_arguments: bool,
}

impl<'a> Sheet<'a> {
    pub fn read(source: &'a Arc<Source>) -> Sheet<'a> {
        let (Parsed { statements, mut diagnostics, is_cut_short, .. }, mut kept) = parse_all_branches(source);
        diagnostics.retain(|each| each.severity == Severity::Error);
        let all =
            tokens_between(source.text(), &kept, |span| vec![Token { kind: TokenKind::Unknown, span, flaw: None }]);
        let mut ends = FxHashSet::default();
        kept = if is_cut_short { vec![source.span()] } else { Vec::new() };
        walk(&statements, &mut |node| match node {
            Node::Item(Item { span, kind: ItemKind::Broken(_) }) => {
                kept.push(*span);
                false
            }
            Node::Statement(statement) => {
                let is_broken = matches!(statement.kind, StatementKind::Broken(_));
                kept.extend(is_broken.then_some(statement.span));
                ends.insert(statement.span.end);
                !is_broken
            }
            _ => false,
        });
        // The parser may have read a statement by supplying what it lacks, such as a brace.
        for error in diagnostics.iter().map(|each| each.location.span) {
            if !kept.iter().any(|span| span.touches(error.start)) {
                let around = statements.iter().map(|each| each.span).find(|span| span.touches(error.start));
                kept.push(around.map_or(error, |span| span.to(error)));
            }
        }
        let mut sheet = Sheet {
            source,
            statements,
            pieces: Vec::new(),
            rows: Vec::new(),
            errors: diagnostics,
            spaces_arguments: false,
        };
        sheet.add_pieces(joined(all, kept));
        sheet.match_brackets(&ends);
        let is_spaced = |pair: &&[Piece]| {
            (pair[0].kind, pair[1].kind) == (TokenKind::Identifier, TokenKind::Less)
                && pair[0].span.end < pair[1].span.start
        };
        sheet.spaces_arguments = sheet.pieces.windows(2).filter(is_spaced).count() >= SPACED_ARGUMENTS_FOR_STYLE;
        sheet
    }

    fn add_pieces(&mut self, tokens: Vec<Token>) {
        let text = self.source.text();
        let mut offset = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let (mut place, mut is_off) = ((0, 0), false);
        for token in tokens {
            let (kind, span) = (token.kind, trimmed_span(self.source, token));
            let (last, index) = (self.pieces.last().map(|last| last.line), self.pieces.len());
            let start = advanced(place, text.get(offset..span.start as usize).unwrap_or_default());
            let (is_first, (line, column)) = (start.0 > place.0 || last.is_none(), start);
            (place, offset) = (advanced(start, self.source.slice(span)), span.end as usize);
            match self.rows.last_mut().filter(|_| last == Some(line)) {
                Some(row) => row.end = index + 1,
                None => self.rows.push(index..index + 1),
            }
            self.pieces.push(Piece {
                kind,
                span,
                column,
                end_column: place.1,
                line,
                is_first,
                is_off,
                bracket: None,
                partner: None,
            });
            is_off =
                if kind.is_comment() { formatter_switch(self.source.slice(span)).unwrap_or(is_off) } else { is_off };
        }
    }

    /// A brace holds statements or items if its closer ends a statement, or stands before `else`.
    fn match_brackets(&mut self, statement_ends: &FxHashSet<u32>) {
        let mut open = Vec::new();
        for index in 0..self.pieces.len() {
            let piece = self.pieces[index];
            if piece.kind.is_opener() {
                open.push(index);
            } else if let Some(opener) = piece.kind.is_closer().then(|| open.pop()).flatten()
                && piece.kind == TokenKind::RightBrace
                && (statement_ends.contains(&piece.span.end)
                    || self.code_from(index + 1).is_some_and(|next| self.pieces[next].kind == TokenKind::Else))
            {
                (self.pieces[opener].partner, self.pieces[index].partner) = (Some(index), Some(opener));
            }
        }
        open.clear();
        for (index, piece) in self.pieces.iter_mut().enumerate().filter(|(_, piece)| piece.partner.is_none()) {
            piece.bracket = if piece.kind.is_closer() { open.pop() } else { open.last().copied() };
            open.extend(piece.kind.is_opener().then_some(index));
        }
    }

    /// Whether a comment above all code says that a program wrote the file.
    pub fn is_generated(&self) -> bool {
        let comments = self.pieces.iter().take_while(|it| !it.is_code()).map(|it| self.source.slice(it.span));
        let header = Vec::from_iter(comments).join(" ").to_lowercase();
        let words = Vec::from_iter(header.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()));
        let sentence = words.join(" ").replace("automatically ", "").replace("auto ", "").replace("autogen", "gen");
        ["this file is generated", "this file was generated"].iter().any(|claim| sentence.contains(claim))
            || sentence.contains("generated") && ["do not edit", "do not modify"].iter().any(|it| sentence.contains(it))
    }

    pub fn text(&self, index: usize) -> &str {
        self.source.slice(self.pieces[index].span)
    }

    /// The row that holds the piece.
    pub fn row_of(&self, index: usize) -> Range<usize> {
        self.rows[self.rows.partition_point(|row| row.end <= index)].clone()
    }

    /// Whether another piece follows this one on its line.
    pub fn has_follower(&self, index: usize) -> bool {
        self.pieces.get(index + 1).is_some_and(|next| !next.is_first && next.kind != TokenKind::LineComment)
    }

    /// For a multi-line code block or comment, the indentation of its last line. `None` for a piece on one line.
    pub fn last_line_indentation(&self, index: usize) -> Option<u32> {
        self.text(index).rsplit_once(['\n', '\r']).map(|(_, last)| indentation(last))
    }

    /// Whether the text ends inside a comment or a code block, which a line ending would become part of.
    pub fn is_open_ended(&self) -> bool {
        let last = self.pieces.last().and_then(|piece| tokens(self.source.slice(piece.span)).last());
        last.is_some_and(|token| token.flaw == Some(Flaw::Unterminated) && token.kind != TokenKind::StringLiteral)
    }

    pub fn starting_at(&self, offset: u32) -> Option<usize> {
        self.pieces.binary_search_by_key(&offset, |piece| piece.span.start).ok()
    }

    /// The first piece at or after `index` that is code, and so neither a comment nor an `Unknown` piece.
    pub fn code_from(&self, index: usize) -> Option<usize> {
        (index..self.pieces.len()).find(|&index| self.pieces[index].is_code())
    }

    /// The last piece of code that starts before the offset.
    pub fn code_before(&self, offset: u32) -> Option<usize> {
        (0..self.pieces.partition_point(|piece| piece.span.start < offset)).rfind(|&index| self.pieces[index].is_code())
    }
}

/// The span of a token, without the trailing spaces and tabs of a line comment.
pub(super) fn trimmed_span(source: &Source, Token { kind, mut span, .. }: Token) -> Span {
    if kind == TokenKind::LineComment {
        span.end = span.start + source.slice(span).trim_end_matches([' ', '\t']).len() as u32;
    }
    span
}

/// The line and column at which the text ends, given those at which it starts.
fn advanced((mut line, mut column): (u32, u32), text: &str) -> (u32, u32) {
    let mut previous = '\0';
    for character in text.chars() {
        (line, column) = match character {
            '\n' if previous == '\r' => (line, 0),
            '\n' | '\r' => (line + 1, 0),
            '\t' => (line, (column + 1).next_multiple_of(TAB_WIDTH)),
            _ => (line, column + 1),
        };
        previous = character;
    }
    (line, column)
}

pub(super) fn width(text: &str) -> u32 {
    advanced((0, 0), text).1
}

pub(super) fn indentation(line: &str) -> u32 {
    width(&line[..line.len() - line.trim_start().len()])
}

/// `Some(true)` if the comment turns the formatter off, and `Some(false)` if it turns it on. The comment may go on to
/// give a reason.
fn formatter_switch(comment: &str) -> Option<bool> {
    let words = comment.trim_start_matches(['/', '*', ' ', '\t']);
    let rest = words
        .strip_prefix("clang-format ")
        .or_else(|| words.strip_prefix("tdlens:")?.trim_start().strip_prefix("fmt "))?;
    match rest.trim_start().split(|it: char| !it.is_alphanumeric()).next()? {
        "off" => Some(true),
        "on" => Some(false),
        _ => None,
    }
}

/// Merges the tokens that overlap a `kept` span into one `Unknown` token.
fn joined(tokens: Vec<Token>, mut kept: Vec<Span>) -> Vec<Token> {
    kept.sort();
    let (mut pieces, mut kept, mut end) = (Vec::<Token>::with_capacity(tokens.len()), kept.into_iter().peekable(), 0);
    for token in tokens {
        let continues = token.span.start < end;
        while let Some(span) = kept.next_if(|span| span.start < token.span.end) {
            end = end.max(span.end);
        }
        match pieces.last_mut() {
            Some(last) if continues => last.span.end = token.span.end,
            _ if token.span.start < end => pieces.push(Token { kind: TokenKind::Unknown, ..token }),
            _ => pieces.push(token),
        }
    }
    pieces
}

/// Parses the file as if every branch of every `#ifdef` were active. If that gives errors, includes only the inactive
/// regions that parse on their own. Also returns the spans that were left out.
fn parse_all_branches(source: &Arc<Source>) -> (Parsed, Vec<Span>) {
    let text = source.text();
    let directives = directives_in(text, source.span());
    let parsed = parse(source, &directives);
    if parsed.diagnostics.is_empty() || directives.is_empty() {
        return (parsed, directives);
    }
    let mut hidden = Vec::new();
    for span in preprocess(source).hidden {
        let (own, directives) = (source.slice(span), directives_in(text, span));
        let alone = Arc::new(Source::new(source.path().to_owned(), own.to_owned()));
        let parses = parse(&alone, &directives_in(own, alone.span())).diagnostics.is_empty();
        hidden.extend(if parses { directives } else { vec![span] });
    }
    (parse(source, &hidden), hidden)
}

pub(super) fn preprocess(source: &Arc<Source>) -> Preprocessor {
    let mut preprocessor = Preprocessor::new(source.clone(), FileId::ROOT, source.span());
    let mut macros = FxHashSet::default();
    while preprocessor.next_include(&mut macros).is_some() {}
    preprocessor
}

/// The span of each directive in `part`, including the name of its macro.
fn directives_in(text: &str, part: Span) -> Vec<Span> {
    let (mut spans, mut awaits_name) = (Vec::<Span>::new(), false);
    for token in tokens_in(text, part) {
        match spans.last_mut().filter(|_| awaits_name) {
            Some(last) if !text[last.end as usize..token.span.start as usize].contains(['\n', '\r']) => {
                last.end = token.span.end
            }
            _ => spans.extend((token.kind == TokenKind::Directive).then_some(token.span)),
        }
        awaits_name = token.kind == TokenKind::Directive && !matches!(&text[token.span.range()], "#else" | "#endif");
    }
    spans
}

/// Lexes the text outside `parts`. The tokens for each part come from `inside`.
pub(super) fn tokens_between(text: &str, parts: &[Span], inside: impl Fn(Span) -> Vec<Token>) -> Vec<Token> {
    let (mut all, mut start) = (Vec::new(), 0);
    for &part in parts {
        all.extend(tokens_in(text, Span::new(start, part.start)));
        all.extend(inside(part));
        start = part.end;
    }
    all.extend(tokens_in(text, Span::new(start, text.len() as u32)));
    all
}
