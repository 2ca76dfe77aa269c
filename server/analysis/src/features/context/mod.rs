//! Works out what surrounds the cursor, for completion and signature help. Start with [`Context::new`], which tracks
//! the open scopes and brackets. `names.rs` finds the names in scope, and `types.rs` the expected type.
//!
//! This module reads the tokens before the cursor and not the AST, although the parser repairs half-written statements.
//! The AST cannot give the same answers:
//!
//! - Completion does not wait for the analysis, so the analysed AST may be older than the text.
//! - Only the first 16 repairs of a file are tried, and a repair can fail.
//! - A repair inserts and drops tokens until the whole statement parses, so it depends on the text after the cursor. It
//!   may close the bracket that the cursor is in.
//! - The AST has no statements for text that the preprocessor switches off.
//!
//! The evaluated records are used only to look up names and their types.

mod names;
mod types;

use std::ops::Range;

pub(super) use names::Name;
use tdlens_records::{Record, Records};
use tdlens_syntax::TokenKind::{self, *};
use tdlens_syntax::ast::Joining;
use tdlens_syntax::{Feature, Flaw, Operator, Span, Token, tokens};
pub(super) use types::Ty;

/// The syntax around the cursor. The methods refer to a token by its index in `tokens`.
pub(super) struct Context<'a> {
    pub(super) records: &'a Records,
    text: &'a str,
    /// The tokens before the word at the cursor, without comments and directives.
    tokens: Vec<Token>,
    /// The word, string or comment that contains the cursor or ends at it.
    pub(super) current: Option<Token>,
    /// The scopes around the cursor, outermost first.
    scopes: Vec<Scope>,
    /// The first token of the statement, including any unbraced `foreach ... in`, `let ... in` or `if` before it.
    start: usize,
    /// The first token of the innermost statement or item.
    pub(super) head: usize,
    /// The brackets that are open in the innermost statement or item, outermost first.
    pub(super) brackets: Vec<Bracket>,
}

/// The file, or an open pair of braces around statements or items.
struct Scope {
    header: Range<usize>,
    is_record: bool,
    /// The finished `defvar`s and field declarations, without their `;`.
    declarations: Vec<Range<usize>>,
}

pub(super) struct Bracket {
    pub(super) opener: usize,
    /// The first token of each comma-separated element. The cursor is in the last element.
    pub(super) elements: Vec<usize>,
}

impl Bracket {
    pub(super) fn position(&self) -> usize {
        self.elements.len() - 1
    }

    pub(super) fn element_start(&self) -> usize {
        self.elements[self.position()]
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(records: &'a Records, text: &'a str, offset: u32) -> Context<'a> {
        let scopes = vec![Scope { header: 0..0, is_record: false, declarations: Vec::new() }];
        let (tokens_before, brackets) = (Vec::new(), Vec::new());
        let mut context =
            Context { records, text, tokens: tokens_before, current: None, scopes, start: 0, head: 0, brackets };
        let mut awaits_macro = false;
        for token in tokens(text).take_while(|token| token.span.start < offset) {
            let is_open_ended =
                matches!(token.kind, Identifier | TokenKind::Operator | Integer | DagName | Directive | LineComment)
                    || token.kind.is_keyword()
                    || token.flaw == Some(Flaw::Unterminated);
            if offset < token.span.end || offset == token.span.end && is_open_ended {
                context.current = Some(if awaits_macro { Token { kind: Directive, ..token } } else { token });
            } else if token.kind == Directive {
                awaits_macro = !matches!(&text[token.span.range()], "#else" | "#endif");
            } else if !token.kind.is_comment() && !std::mem::take(&mut awaits_macro) {
                context.read(token);
            }
        }
        context
    }

    fn read(&mut self, token: Token) {
        let (index, previous) = (self.end(), self.previous());
        self.tokens.push(token);
        match token.kind {
            // These keywords start a new statement or item, even if a half-typed line above has left brackets open.
            Class | Def | Defm | Defset | Deftype | Foreach | If | Include | Multiclass | Let | Defvar | Assert
            | Dump => {
                if self.is_in_record() && !matches!(token.kind, Let | Defvar | Assert | Dump) {
                    self.scopes.pop();
                }
                let start = if matches!(previous, In | Then | Else) { self.start } else { index };
                self.begin(index);
                self.start = start;
            }
            In | Then | Else => (self.head, self.brackets) = (index + 1, Vec::new()),
            StringLiteral if previous == Include => self.begin(index + 1),
            Semicolon => {
                let declares = self.kind(self.head) == Defvar || self.is_in_record() && self.is_type(self.head);
                if let (true, Some(scope)) = (declares, self.scopes.last_mut()) {
                    scope.declarations.push(self.head..index);
                }
                self.begin(index + 1);
            }
            LeftBrace if self.opens_scope(index, previous) => {
                let is_record = matches!(self.kind(self.head), Class | Def);
                self.scopes.push(Scope { header: self.start..index, is_record, declarations: Vec::new() });
                self.begin(index + 1);
            }
            kind if kind.is_opener() => self.brackets.push(Bracket { opener: index, elements: vec![index + 1] }),
            kind if kind.is_closer() => {
                let open = self.brackets.iter().rposition(|it| closer(self.kind(it.opener)) == Some(token.kind));
                if let Some(depth) = open {
                    self.brackets.truncate(depth);
                } else if token.kind == RightBrace {
                    self.scopes.truncate((self.scopes.len() - 1).max(1));
                    self.begin(index + 1);
                }
            }
            Comma => self.brackets.last_mut().into_iter().for_each(|bracket| bracket.elements.push(index + 1)),
            _ => {}
        }
    }

    fn begin(&mut self, index: usize) {
        (self.start, self.head) = (index, index);
        self.brackets.clear();
    }

    fn opens_scope(&self, brace: usize, previous: TokenKind) -> bool {
        let has_body = matches!(self.kind(self.head), Class | Def | Defset | Multiclass);
        self.brackets.is_empty() && (has_body || self.head == brace && matches!(previous, In | Then | Else))
    }

    /// The index that the word at the cursor would have.
    pub(super) fn end(&self) -> usize {
        self.tokens.len()
    }

    /// The kind of the token, or `End` if the index is out of range.
    pub(super) fn kind(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(End, |token| token.kind)
    }

    pub(super) fn before(&self, index: usize) -> TokenKind {
        index.checked_sub(1).map_or(End, |index| self.kind(index))
    }

    pub(super) fn previous(&self) -> TokenKind {
        self.before(self.end())
    }

    pub(super) fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.text[token.span.range()])
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.tokens[range].iter().map(|token| token.span).reduce(Span::to).unwrap_or_default()
    }

    pub(super) fn is_in_record(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.is_record)
    }

    /// The record of the `def` whose body contains the cursor, if the `def` has a literal name.
    pub(super) fn enclosing_def(&self) -> Option<Record<'a>> {
        let keyword = self.scopes.last()?.header.clone().rfind(|&index| self.kind(index) == Def)?;
        self.records.def(self.word(keyword + 1))
    }

    /// The `$name`s before the cursor in its statement, without their `$`.
    pub(super) fn dag_names(&self) -> impl Iterator<Item = &'a str> {
        let start = self.scopes.last().filter(|scope| scope.is_record).map_or(self.start, |scope| scope.header.start);
        (start..self.end()).filter(|&index| self.kind(index) == DagName).map(|index| &self.word(index)[1..])
    }

    pub(super) fn is_type(&self, index: usize) -> bool {
        matches!(self.kind(index), Bit | Bits | Code | Dag | Field | Identifier | Int | List | String)
    }

    /// Whether the root's version of TableGen has the feature. True if the version is unknown.
    pub(super) fn allows(&self, feature: Feature) -> bool {
        self.records.unit().flags().version.is_none_or(|version| version.has(feature))
    }

    /// Whether the token is the `append` or `prepend` of a `let`, and not a field of that name.
    pub(super) fn is_joining(&self, index: usize) -> bool {
        matches!((self.before(index), self.kind(index + 1)), (Let | Comma, Identifier | End))
            && Joining::from_word(self.word(index)).is_some()
    }

    /// The field of the last binding in the `let` at the cursor.
    pub(super) fn field_being_set(&self) -> Option<&'a str> {
        let last = (self.kind(self.head) == Let).then(|| self.split(self.head + 1..self.end()).pop())??;
        Some(self.word(if self.is_joining(last.start) { last.start + 1 } else { last.start }))
    }

    /// The tokens of a range that are outside all brackets, including the outermost opening brackets.
    fn outside_brackets(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        range.filter(move |&index| {
            let is_outside = depth == 0;
            depth = i32::max(depth + depth_change(self.kind(index)), 0);
            is_outside
        })
    }

    pub(super) fn find(&self, range: Range<usize>, kind: TokenKind) -> Option<usize> {
        self.outside_brackets(range).find(|&index| self.kind(index) == kind)
    }

    /// The parts of a range between its commas.
    pub(super) fn split(&self, range: Range<usize>) -> Vec<Range<usize>> {
        split_at(range.clone(), self.outside_brackets(range).filter(|&index| self.kind(index) == Comma))
    }

    fn opener_of(&self, close: usize) -> Option<usize> {
        let mut depth = 0;
        (0..=close).rev().take_while(|&index| self.kind(index) != Semicolon).find(|&index| {
            depth += depth_change(self.kind(index));
            depth == 0
        })
    }

    /// If the token is the `(` of an operator's operands, returns the operator and the tokens of its `<type>`.
    pub(super) fn operator(&self, opener: usize) -> Option<(Operator, Range<usize>)> {
        let angle = if self.before(opener) == Greater { self.opener_of(opener - 1)? } else { opener };
        let name = self.word(angle.checked_sub(1)?).strip_prefix('!').filter(|_| self.kind(opener) == LeftParen)?;
        Some((Operator::from_name(name)?, angle + 1..opener - 1))
    }

    /// Whether the bracket holds the parameters of the class or multiclass being declared.
    pub(super) fn holds_parameters(&self, bracket: &Bracket) -> bool {
        matches!(self.kind(self.head), Class | Multiclass) && bracket.opener == self.head + 2
    }
}

/// The parts of a range between the tokens at `separators`.
fn split_at(range: Range<usize>, separators: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut start = range.start;
    separators.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

fn depth_change(kind: TokenKind) -> i32 {
    i32::from(kind.is_opener()) - i32::from(kind.is_closer())
}

fn closer(opener: TokenKind) -> Option<TokenKind> {
    match opener {
        LeftBrace => Some(RightBrace),
        LeftBracket => Some(RightBracket),
        LeftParen => Some(RightParen),
        Less => Some(Greater),
        _ => None,
    }
}
