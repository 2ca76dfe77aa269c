//! Guesses what a broken statement or item lacks, so that the names in it still have a meaning.
//!
//! The checker runs on a copy of the broken tokens. At each fault, the repair makes the single insertion or deletion
//! that lets the checker read furthest.

use std::ops::Range;

use super::statement::{Scope, is_statement_keyword};
use super::{Category, Checker, Fault, Lexeme, WellFormed};
use crate::Span;
use crate::TokenKind::{self, *};

/// With these limits, the repairs of a file cost about as much as reading it once more.
pub(super) const REPAIRS_PER_FILE: usize = 16;
const MAX_CHANGES: usize = 24;
const LONGEST_HEADER: usize = 1000;

/// The token sequences that a repair may insert. The first wins a tie, so a statement ends as soon as it can.
const INSERTIONS: &[&[TokenKind]] = &[
    &[Semicolon],
    &[Greater],
    &[RightParen],
    &[RightBracket],
    &[RightBrace],
    &[In],
    &[Then],
    // A placeholder body. Lowering replaces it with the statements of the real body.
    &[LeftBrace, Def, Semicolon, RightBrace],
    &[Equals],
    &[LeftParen],
    &[Identifier],
    &[DagName],
    &[Integer],
    &[Colon],
    &[Comma],
    &[Less],
];

impl Checker<'_> {
    /// Turns the tokens into one well-formed phrase. The inserted tokens have empty spans.
    pub(super) fn repair(&self, category: Category, tokens: Range<usize>) -> Option<WellFormed> {
        let keyword = self.tokens[tokens.start].kind;
        let header_end = match category {
            Category::Statement if keyword == Include || !is_statement_keyword(keyword) => return None,
            Category::Statement => self.start_of_body(tokens.clone()),
            _ => tokens.end,
        };
        let header = Some(&self.tokens[tokens.start..header_end]).filter(|header| header.len() <= LONGEST_HEADER)?;
        let mut repaired = self.completed(category, header.to_vec())?;
        if matches!(keyword, Class | Def) && header_end < tokens.end && self.kind_at(header_end) == LeftBrace {
            repaired.pop_if(|last| last.kind == Semicolon);
            repaired.extend(&self.tokens[header_end..tokens.end]);
            // Recovery from a broken last item may consume closing braces, so add spare ones.
            let closer = Lexeme { starts_line: true, indent: 0, ..synthetic(RightBrace, *repaired.last()?) };
            repaired.extend([closer; 3]);
        }
        let mut checker = self.checker_for(repaired);
        let is_intact = checker.read_alone(category).ok()?;
        is_intact.then(|| checker.finish().well_formed)
    }

    /// The index of the token that starts a statement's body: a `{`, or the keyword of a nested statement. Returns the
    /// end of `tokens` if there is no body.
    fn start_of_body(&self, tokens: Range<usize>) -> usize {
        let takes_no_bits = matches!(self.tokens[tokens.start].kind, Class | Def | Defset | Multiclass);
        let mut depth = 0;
        let starts_body = |&index: &usize| {
            let kind = self.kind_at(index);
            let is_opener = kind == LeftBrace
                && (takes_no_bits && depth <= 0
                    || matches!(self.kind_at(index - 1), In | Then)
                    || self.starts_item(index + 1)
                    || self.starts_statement(index + 1));
            depth += i32::from(matches!(kind, Less | LeftParen | LeftBracket));
            depth -= i32::from(matches!(kind, Greater | RightParen | RightBracket));
            is_opener || is_statement_keyword(kind)
        };
        (tokens.start + 1..tokens.end).find(starts_body).unwrap_or(tokens.end)
    }

    /// Inserts and deletes tokens until they form a phrase. Returns `None` if that takes too many changes.
    fn completed(&self, category: Category, mut tokens: Vec<Lexeme>) -> Option<Vec<Lexeme>> {
        for _ in 0..MAX_CHANGES {
            let at = match self.try_read(category, &tokens) {
                Ok(end) => return Some(tokens[..end].to_vec()),
                Err(at) => at,
            };
            let previous = *tokens.get(at.checked_sub(1)?)?;
            let mut best: Option<(usize, Vec<Lexeme>)> = None;
            let deletion = (at < tokens.len()).then_some((&[][..], at + 1));
            for (kinds, rest) in INSERTIONS.iter().map(|&kinds| (kinds, at)).chain(deletion) {
                let added: Vec<_> = kinds.iter().map(|&kind| synthetic(kind, previous)).collect();
                let changed = [&tokens[..at], &added, &tokens[rest..]].concat();
                let (Ok(reached) | Err(reached)) = self.try_read(category, &changed);
                if let Some(gain) = reached.checked_sub(at + added.len())
                    && best.as_ref().is_none_or(|(most, _)| gain > *most)
                {
                    best = Some((gain, changed));
                }
            }
            tokens = best?.1;
        }
        None
    }

    /// Returns the index at which the phrase ends, or as an error the index of its fault.
    fn try_read(&self, category: Category, tokens: &[Lexeme]) -> Result<usize, usize> {
        let mut checker = self.checker_for(tokens.to_vec());
        checker.read_alone(category).map(|_| checker.at).map_err(|fault| fault.at)
    }

    fn checker_for(&self, mut tokens: Vec<Lexeme>) -> Checker<'_> {
        tokens.extend(tokens.last().map(|&last| synthetic(End, last)));
        Checker { open_braces: 0, ..Checker::new(self.source, tokens) }
    }

    fn read_alone(&mut self, category: Category) -> Result<bool, Fault> {
        self.phrase(category, |checker| match category {
            Category::Statement => checker.well_formed_statement(Scope::default()),
            _ => checker.well_formed_item().map(|()| true),
        })
    }
}

fn synthetic(kind: TokenKind, previous: Lexeme) -> Lexeme {
    let span = Span::new(previous.span.end, previous.span.end);
    Lexeme { kind, span, flaw: None, starts_line: false, indent: previous.indent }
}
