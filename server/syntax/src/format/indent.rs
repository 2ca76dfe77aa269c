//! The indentation of the lines that start a statement or an item, or that have the braces or the `else` of one.

use super::STEP;
use super::sheet::Sheet;
use crate::TokenKind;
use crate::ast::{Block, If, Statement, StatementKind};
use crate::visit::{Node, walk};

/// From this many lines on, the body of a top-level `let` or `defset` may stand flush with it.
const LONG_BODY: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Indent {
    pub column: u32,
    /// For the comments above it. Those above a closing brace belong to the body.
    pub comment_column: u32,
}

/// The indentation of a line before and after.
#[derive(Clone, Copy)]
struct Base {
    old: u32,
    new: u32,
}

/// By piece.
pub(super) fn indents(sheet: &Sheet<'_>, is_editable: &dyn Fn(usize) -> bool) -> Vec<Option<Indent>> {
    let indents = vec![None; sheet.pieces.len()];
    let mut indenter = Indenter { sheet, is_editable, indents, was_flattened: was_flattened(sheet) };
    sheet.statements.iter().for_each(|statement| indenter.statement(statement, 0, Base { old: 0, new: 0 }));
    indenter.indents
}

/// Whether the file has items on lines of their own and indents none. A flush body is no choice of its author then.
fn was_flattened(sheet: &Sheet<'_>) -> bool {
    let mut columns = Vec::new();
    walk(&sheet.statements, &mut |node| {
        if let Node::Item(item) = node {
            let first = sheet.starting_at(item.span.start).map(|index| sheet.pieces[index]);
            columns.extend(first.filter(|piece| piece.is_first).map(|piece| piece.column));
        }
        matches!(node, Node::Statement(_))
    });
    columns.into_iter().max() == Some(0)
}

struct Indenter<'a> {
    sheet: &'a Sheet<'a>,
    is_editable: &'a dyn Fn(usize) -> bool,
    indents: Vec<Option<Indent>>,
    was_flattened: bool,
}

impl Indenter<'_> {
    /// Returns the indentation of the piece's line, if it is the first there.
    fn place(&mut self, index: Option<usize>, column: u32, comment_column: u32) -> Option<Base> {
        let (index, piece) = index.map(|index| (index, self.sheet.pieces[index]))?;
        self.indents[index] = Some(Indent { column, comment_column });
        let new = if (self.is_editable)(index) && piece.kind != TokenKind::Unknown { column } else { piece.column };
        piece.is_first.then_some(Base { old: piece.column, new })
    }

    /// `outer` is the line of the statement around it, which stands for this one if that starts within a line.
    fn statement(&mut self, statement: &Statement, column: u32, outer: Base) {
        let first = self.sheet.starting_at(statement.span.start);
        let base = self.place(first, column, column).unwrap_or(outer);
        if first.is_none_or(|index| self.sheet.pieces[index].kind == TokenKind::Unknown) {
            return;
        }
        let last = self.sheet.code_before(statement.span.end);
        match &statement.kind {
            StatementKind::If(branches) => {
                let end = self.end_of_first_branch(branches);
                self.body(statement, &branches.then, base, end);
                let else_keyword = end.and_then(|end| self.sheet.code_from(end + 1));
                if let Some(otherwise) = &branches.otherwise {
                    let own_line = self.place(else_keyword, base.new, base.new);
                    self.body(statement, otherwise, own_line.unwrap_or(base), last);
                }
            }
            StatementKind::Class(_) | StatementKind::Def(_) => {
                self.braces(last, base, base.new + STEP);
                for item in statement.items() {
                    self.place(self.sheet.starting_at(item.span.start), base.new + STEP, base.new + STEP);
                }
            }
            _ => statement.blocks().for_each(|block| self.body(statement, block, base, last)),
        }
    }

    fn end_of_first_branch(&self, If { condition, then, .. }: &If) -> Option<usize> {
        let last = self.sheet.code_before(then.statements.last().map_or(condition.span.end, |last| last.span.end))?;
        let is_closer = |&index: &usize| self.sheet.pieces[index].partner.is_some_and(|opener| opener < index);
        if then.braced { (last + 1..self.sheet.pieces.len()).find(is_closer) } else { Some(last) }
    }

    fn body(&mut self, owner: &Statement, block: &Block, base: Base, last: Option<usize>) {
        let column = base.new + if self.stays_flush(owner, block, base, last) { 0 } else { STEP };
        if block.braced {
            self.braces(last, base, column);
        }
        block.statements.iter().for_each(|statement| self.statement(statement, column, base));
    }

    fn braces(&mut self, closer: Option<usize>, base: Base, body_column: u32) {
        if let Some(opener) = closer.and_then(|index| self.sheet.pieces[index].partner) {
            self.place(Some(opener), base.new, base.new);
            self.place(closer, base.new, body_column);
        }
    }

    /// LLVM writes a `let` on the line above its statement as it would an attribute, and saves a level in a long one.
    fn stays_flush(&self, owner: &Statement, block: &Block, base: Base, last: Option<usize>) -> bool {
        let pieces = &self.sheet.pieces;
        let starts =
            block.statements.iter().filter_map(|statement| Some(pieces[self.sheet.starting_at(statement.span.start)?]));
        let columns = Vec::from_iter(starts.filter(|piece| piece.is_first).map(|piece| piece.column));
        let is_flush = 2 * columns.iter().filter(|&&column| column <= base.old).count() > columns.len();
        let is_long = || {
            last.and_then(|closer| Some(pieces[closer].line - pieces[pieces[closer].partner?].line)) > Some(LONG_BODY)
        };
        // A comment behind the closing brace makes up for the indentation.
        let is_labelled =
            || last.and_then(|closer| pieces.get(closer + 1)).is_some_and(|it| it.kind.is_comment() && !it.is_first);
        is_flush
            && match owner.kind {
                StatementKind::Let(_) if !block.braced => true,
                StatementKind::Let(_) | StatementKind::Defset(_) => {
                    base.new == 0 && (is_long() || is_labelled()) && !self.was_flattened
                }
                _ => false,
            }
    }
}
