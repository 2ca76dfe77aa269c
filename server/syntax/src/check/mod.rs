//! Finds syntax errors, and cuts out the statements and items that have them.
//!
//! tree-sitter's own recovery cannot say what was expected, may skip far, and depends on the tree that it reuses. So
//! tree-sitter only gets text that has passed this check, and the grammar can stay a lean superset of TableGen.
//!
//! The checker is a recursive-descent parser over the lexer's tokens, and builds no tree. Start reading at `check`.
//! `statement`, `braces` and `value` hold the grammar. After an error, `message` words it, `recover` finds where the
//! broken text ends, and `repair` guesses what was meant.

mod braces;
mod message;
mod recover;
mod repair;
mod statement;
mod value;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::statement::Scope;
use crate::ast::Name;
use crate::lexer::Lexer;
use crate::{Diagnostic, Feature, Flaw, Source, Span, TokenKind};

pub(crate) struct Checked {
    pub well_formed: WellFormed,
    /// Where each top-level statement ends.
    pub statement_ends: Vec<u32>,
    /// The strings of the `include` statements.
    pub includes: Vec<Span>,
    /// The syntax that not every version has.
    pub features: Vec<(Feature, Span)>,
    pub diagnostics: Vec<Diagnostic>,
    /// The check gave up before the end of the file, because statements nest too deeply.
    pub is_cut_short: bool,
}

/// The tokens of a file, with the broken parts cut out. Phrases and holes are sorted by their start, and an outer entry
/// comes before the entries inside it.
pub(crate) struct WellFormed {
    pub tokens: Vec<Lexeme>,
    /// A phrase whose first token is cut out must be skipped. The phrases inside it may still be valid.
    pub phrases: Vec<Phrase>,
    pub holes: Vec<Hole>,
}

/// A run of tokens that the grammar parses the same way in any context: a statement, an item, or a value with brackets.
/// `start` and `end` are token indices.
#[derive(Clone, Copy)]
pub(crate) struct Phrase {
    pub category: Category,
    pub start: u32,
    pub end: u32,
    /// The index of the first phrase that is not inside this one.
    pub next: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Category {
    Statement,
    Item,
    Value,
}

/// A statement or item that was cut out. The well-formed statements inside it stay.
pub(crate) struct Hole {
    category: Category,
    tokens: Range<usize>,
    pub span: Span,
    pub keyword: Option<Name>,
    pub name: Option<Name>,
    /// A guess at what was meant, as a single phrase. A block of statements in it is only a placeholder.
    pub repair: Option<Box<WellFormed>>,
}

/// Checks the text outside the `hidden` spans. If a stray `"` or `[{`, or an unclosed code block, seems to have
/// swallowed good text, the file is checked again with that mistake contained.
pub(crate) fn check(source: &Source, hidden: &[Span]) -> Checked {
    let read = |hidden: &[Span], open_code_block| {
        let mut checker = Checker::new(source, lex(source.text(), hidden, open_code_block));
        while checker.kind() != TokenKind::End {
            checker.statement(Scope::default());
        }
        checker
    };
    let first = read(hidden, None);
    if let Some(stray) = first.stray_opener() {
        let (before, after) = hidden.split_at(hidden.partition_point(|span| span.start < stray.start));
        let mut second = read(&[before, &[stray], after].concat(), None);
        if second.found.diagnostics.len() < first.found.diagnostics.len() {
            second.report_stray_opener(stray);
            return second.finish();
        }
    }
    first.runaway_code_block().map_or(first, |start| read(hidden, Some(start))).finish()
}

/// A token with its place in the layout, which guides recovery.
#[derive(Clone, Copy)]
pub(crate) struct Lexeme {
    /// `Unknown` if the token has a flaw, and `End` if it was cut out.
    pub kind: TokenKind,
    pub span: Span,
    flaw: Option<Flaw>,
    starts_line: bool,
    /// The indentation of the token's line.
    indent: u8,
}

impl Lexeme {
    pub fn is_cut(&self) -> bool {
        self.kind == TokenKind::End
    }
}

/// The first thing that is wrong in a statement or item.
#[derive(Clone, Copy)]
struct Fault {
    at: usize,
    problem: Problem,
}

#[derive(Clone, Copy)]
enum Problem {
    Expected(&'static str),
    /// One particular token was expected.
    Missing(TokenKind),
    Invalid(&'static str),
    TooDeep,
}

type CheckResult<T = ()> = Result<T, Fault>;

/// What the checker has collected so far. The lists only grow, so rewinding to a [`Checkpoint`] truncates them.
#[derive(Default)]
struct Output {
    diagnostics: Vec<Diagnostic>,
    phrases: Vec<Phrase>,
    holes: Vec<Hole>,
    /// Tokens that tree-sitter does not get.
    dropped: Vec<Range<usize>>,
    /// The tokens of each finished statement whose parent is not finished.
    finished: Vec<Range<usize>>,
    includes: Vec<Span>,
    features: Vec<(Feature, Span)>,
    /// Each `{` whose `}` is indented too little. That `}` may really belong to the enclosing block.
    suspects: Vec<usize>,
    /// The tokens that start statements which are not allowed where they are.
    misplaced: Vec<usize>,
}

/// A token index, and the length that each list of the [`Output`] had at that token.
#[derive(Clone, Copy)]
struct Checkpoint {
    at: usize,
    diagnostics: usize,
    phrases: usize,
    holes: usize,
    dropped: usize,
    finished: usize,
    includes: usize,
    features: usize,
    suspects: usize,
    misplaced: usize,
}

struct Checker<'a> {
    source: &'a Source,
    /// Ends with `End`.
    tokens: Vec<Lexeme>,
    at: usize,
    found: Output,
    statement_depth: u32,
    value_depth: u32,
    /// The greatest depth inside the value that is being read.
    deepest: u32,
    /// Where the last broken statement or item ended.
    recovered_at: Option<usize>,
    /// No error is reported past this token, because the text after it may not be meant as TableGen. It is the start of
    /// an unclosed comment, or the place where the check gave up.
    last_trusted: usize,
    /// How many more `{` than `}` the file has.
    open_braces: isize,
    /// Maps each `{` that is known to lack its `}` to the token at which llvm-tblgen notices the mistake.
    unclosed: FxHashMap<usize, usize>,
    /// How many more times recovery may scan far ahead. This budget keeps the check linear.
    lookaheads_left: u32,
    is_cut_short: bool,
}

impl<'a> Checker<'a> {
    fn new(source: &'a Source, tokens: Vec<Lexeme>) -> Checker<'a> {
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count() as isize;
        let is_open_comment = |token: &Lexeme| token.flaw.is_some() && source.slice(token.span).starts_with("/*");
        Checker {
            source,
            at: 0,
            found: Output::default(),
            statement_depth: 0,
            value_depth: 0,
            deepest: 0,
            recovered_at: None,
            last_trusted: tokens.iter().position(is_open_comment).unwrap_or(usize::MAX),
            open_braces: count(TokenKind::LeftBrace) - count(TokenKind::RightBrace),
            unclosed: FxHashMap::default(),
            lookaheads_left: 32,
            is_cut_short: false,
            tokens,
        }
    }

    fn finish(mut self) -> Checked {
        let statement_ends = self.found.finished.iter().map(|range| self.tokens[range.end - 1].span.end).collect();
        let mut holes = std::mem::take(&mut self.found.holes);
        for hole in holes.iter_mut().take(repair::REPAIRS_PER_FILE) {
            hole.repair = self.repair(hole.category, hole.tokens.clone()).map(Box::new);
        }
        for range in self.found.dropped {
            self.tokens[range].iter_mut().for_each(|token| token.kind = TokenKind::End);
        }
        let Output { phrases, includes, features, diagnostics, .. } = self.found;
        holes.sort_by_key(|hole| hole.span.start);
        let well_formed = WellFormed { tokens: self.tokens, phrases, holes };
        Checked { well_formed, statement_ends, includes, features, diagnostics, is_cut_short: self.is_cut_short }
    }

    fn kind(&self) -> TokenKind {
        self.tokens[self.at].kind
    }

    fn kind_at(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    fn text(&self, index: usize) -> &'a str {
        self.source.slice(self.tokens[index].span)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        // Not `+= usize::from(found)`, which rustc 1.95 drops when it optimises: see `tests/rustc-drops-increment.rs`.
        if found {
            self.at += 1;
        }
        found
    }

    fn expect(&mut self, kind: TokenKind, description: &'static str) -> CheckResult {
        if self.eat(kind) { Ok(()) } else { self.fail(Problem::Expected(description)) }
    }

    fn require(&mut self, kind: TokenKind) -> CheckResult {
        if self.eat(kind) { Ok(()) } else { self.fail(Problem::Missing(kind)) }
    }

    fn fail<T>(&self, problem: Problem) -> CheckResult<T> {
        Err(Fault { at: self.at, problem })
    }

    /// One or more elements with commas between them.
    fn separated(&mut self, mut element: impl FnMut(&mut Self) -> CheckResult) -> CheckResult {
        element(self)?;
        while self.eat(TokenKind::Comma) {
            element(self)?;
        }
        Ok(())
    }

    /// Records the tokens that `read` consumes as a phrase. After a fault, recovery may read those tokens again, so the
    /// phrase and all phrases inside it are discarded.
    #[inline]
    fn phrase<T>(&mut self, category: Category, read: impl FnOnce(&mut Self) -> CheckResult<T>) -> CheckResult<T> {
        let (index, start) = (self.found.phrases.len(), self.at as u32);
        self.found.phrases.push(Phrase { category, start, end: start, next: 0 });
        let result = read(self);
        let next = self.found.phrases.len() as u32;
        self.found.phrases[index] = Phrase { category, start, end: self.at as u32, next };
        if result.is_err() {
            self.found.phrases.truncate(index);
        }
        result
    }

    /// Records that the tokens from `start` up to the current one use `feature`, unless every version has it.
    fn note(&mut self, feature: Feature, start: usize) {
        if !feature.is_in_all_versions() {
            self.found.features.push((feature, self.tokens[start].span.to(self.tokens[self.at - 1].span)));
        }
    }

    fn checkpoint(&self) -> Checkpoint {
        let found = &self.found;
        Checkpoint {
            at: self.at,
            diagnostics: found.diagnostics.len(),
            phrases: found.phrases.len(),
            holes: found.holes.len(),
            dropped: found.dropped.len(),
            finished: found.finished.len(),
            includes: found.includes.len(),
            features: found.features.len(),
            suspects: found.suspects.len(),
            misplaced: found.misplaced.len(),
        }
    }

    fn rewind(&mut self, checkpoint: Checkpoint) {
        (self.at, self.recovered_at) = (checkpoint.at, None);
        self.found.diagnostics.truncate(checkpoint.diagnostics);
        self.found.phrases.truncate(checkpoint.phrases);
        self.found.holes.truncate(checkpoint.holes);
        self.found.dropped.truncate(checkpoint.dropped);
        self.found.finished.truncate(checkpoint.finished);
        self.found.includes.truncate(checkpoint.includes);
        self.found.features.truncate(checkpoint.features);
        self.found.suspects.truncate(checkpoint.suspects);
        self.found.misplaced.truncate(checkpoint.misplaced);
    }

    fn take_lookahead(&mut self) -> bool {
        let is_allowed = self.lookaheads_left > 0;
        self.lookaheads_left = self.lookaheads_left.saturating_sub(1);
        is_allowed
    }
}

/// Lexes the text, skipping comments and the `hidden` spans. A code block that starts at the offset `open_code_block`
/// is treated as unterminated, and ends with its line.
fn lex(text: &str, mut hidden: &[Span], open_code_block: Option<u32>) -> Vec<Lexeme> {
    let (mut lexer, mut tokens, mut indent) = (Lexer::new(text), Vec::with_capacity(text.len() / 6), 0);
    loop {
        let before = lexer.state;
        let mut token = lexer.next_recovering();
        if open_code_block == Some(token.span.start) {
            token = lexer.cut_at_end_of_line(token);
        }
        if let [next, later @ ..] = hidden
            && next.start <= token.span.start
        {
            (lexer.state, hidden) = (before, later);
            lexer.state.offset = before.offset.max(next.end as usize);
            continue;
        }
        if token.kind.is_comment() && token.flaw.is_none() {
            continue;
        }
        if lexer.started_line {
            let blanks =
                text[..token.span.start as usize].bytes().rev().take_while(|byte| matches!(byte, b' ' | b'\t'));
            indent = blanks.fold(0u8, |width, blank| width.saturating_add(if blank == b'\t' { 8 } else { 1 }));
        }
        let kind = if token.flaw.is_some() { TokenKind::Unknown } else { token.kind };
        tokens.push(Lexeme { kind, span: token.span, flaw: token.flaw, starts_line: lexer.started_line, indent });
        if kind == TokenKind::End {
            return tokens;
        }
    }
}
