//! Checks blocks and record bodies. When a `}` is missing, indentation tells which one it is and where it belongs.

use super::statement::{IsIntact, Scope};
use super::{Category, Checker, Checkpoint};
use crate::TokenKind::*;

#[derive(Clone, Copy)]
pub(super) enum Contents {
    Statements(Scope),
    Items,
}

enum Ending {
    Closed,
    /// The block is known to lack its `}`, and the indentation says that it ends here.
    Cut,
    /// No `}` was found. The checkpoint is at the first entry that is not indented.
    Overrun(Option<Checkpoint>),
}

impl Checker<'_> {
    /// Reads from a `{` to its `}`. `owner` is the first token of the statement. If the statement `is_broken` already,
    /// a missing `}` adds no error.
    pub(super) fn braces(&mut self, owner: usize, contents: Contents, is_broken: bool) -> IsIntact {
        let opener = self.at;
        self.at += 1;
        let start = self.checkpoint();
        let noticed_at = loop {
            match self.entries(owner, opener, contents) {
                Ending::Closed => return true,
                Ending::Cut => break self.unclosed[&opener],
                Ending::Overrun(dedent) if self.take_lookahead() => {
                    let dedent = dedent.unwrap_or(self.checkpoint());
                    let suspects = &self.found.suspects[start.suspects..dedent.suspects];
                    let culprit = suspects.first().copied().unwrap_or(opener);
                    let misplaced = self.found.misplaced.get(dedent.misplaced);
                    self.unclosed.insert(culprit, misplaced.copied().unwrap_or(self.at));
                    self.rewind(start);
                }
                Ending::Overrun(_) => break self.at,
            }
        };
        // If the last entry is broken, recovery has most likely skipped the `}` as part of that entry.
        if !is_broken && self.recovered_at != Some(self.at) {
            self.report_unclosed(owner, opener, noticed_at);
        }
        false
    }

    fn entries(&mut self, owner: usize, opener: usize, contents: Contents) -> Ending {
        let (indent, is_unclosed) = (self.tokens[owner].indent, self.unclosed.contains_key(&opener));
        let mut dedent = None;
        loop {
            let token = self.tokens[self.at];
            let is_outside = token.kind == End
                || token.starts_line && (token.indent < indent || token.indent == indent && token.kind != RightBrace);
            if is_outside && is_unclosed {
                return Ending::Cut;
            }
            if self.eat(RightBrace) {
                self.found.suspects.extend(is_outside.then_some(opener));
                return Ending::Closed;
            }
            if is_outside && dedent.is_none() {
                dedent = Some(self.checkpoint());
            }
            match contents {
                _ if token.kind == End => return Ending::Overrun(dedent),
                Contents::Statements(scope) => drop(self.statement(scope)),
                Contents::Items if is_outside && self.open_braces > 0 && self.starts_statement(self.at) => {
                    return Ending::Overrun(dedent);
                }
                Contents::Items => {
                    let start = self.at;
                    if let Err(fault) = self.phrase(Category::Item, Self::well_formed_item) {
                        self.recover_item(start, fault);
                    }
                }
            }
        }
    }
}
