//! Finds the indentation of each line that starts a statement or an item, or that holds a statement's brace or `else`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::STEP;
use super::sheet::Sheet;
use crate::ast::{Block, If, Statement, StatementKind};
use crate::visit::walk_statements;
use crate::{Span, TokenKind};

/// A body of more lines than this may be flush, which means that it starts in the same column as its header.
const LONG_BODY: u32 = 8;
/// A file with this many flush bodies has them on purpose.
const FLUSH_BODIES_FOR_STYLE: usize = 4;
const ROWS_OF_A_FILE: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Indent {
    pub column: u32,
    /// The column for the comments above the line. Comments above a closing brace belong to the body.
    pub comment_column: u32,
}

/// The indentation of a line before and after formatting.
#[derive(Clone, Copy)]
struct Base {
    old: u32,
    new: u32,
}

/// The indentation for each piece. It is `None` unless the piece starts a statement or an item, or is a statement's
/// brace or `else`.
pub(super) fn indents(sheet: &Sheet<'_>, is_editable: &dyn Fn(usize) -> bool) -> Vec<Option<Indent>> {
    let indents = vec![None; sheet.pieces.len()];
    let mut indenter = Indenter { sheet, is_editable, indents, flush_bodies: FlushBodies::of(sheet) };
    indenter.statements(&sheet.statements, 0, Base { old: 0, new: 0 });
    indenter.indents
}

/// Whether the text is a whole file that has lost its indentation, as opposed to a few lines that have none.
pub(super) fn has_lost_indentation(sheet: &Sheet<'_>) -> bool {
    sheet.rows.len() >= ROWS_OF_A_FILE && FlushBodies::of(sheet) == FlushBodies::None
}

/// Which bodies may stand in the column of their header.
#[derive(Clone, Copy, PartialEq)]
enum FlushBodies {
    /// The file has lost all its indentation, so a flush body is no choice of its author.
    None,
    LongOrLabelled,
    /// Flush bodies are the style of the file.
    All,
}

impl FlushBodies {
    fn of(sheet: &Sheet<'_>) -> FlushBodies {
        let line_start = |span: Span| sheet.starting_at(span.start).map(|it| sheet.pieces[it]).filter(|it| it.is_first);
        let (mut has_item_line, mut has_long_body, mut flush) = (false, false, 0);
        walk_statements(&sheet.statements, &mut |owner| {
            let column = line_start(owner.span).map(|piece| piece.column);
            let braced = owner.blocks().filter(|block| block.braced);
            let firsts = Vec::from_iter(braced.filter_map(|block| line_start(block.statements.first()?.span)));
            flush += firsts.iter().filter(|first| Some(first.column) == column).count();
            has_item_line |= owner.items().iter().any(|item| line_start(item.span).is_some());
            has_long_body |= owner.blocks().any(|block| block.statements.len() > LONG_BODY as usize);
        });
        let is_flat = sheet.pieces.iter().all(|piece| !piece.is_first || piece.column == 0 || !piece.is_code());
        match flush {
            _ if is_flat && has_item_line => FlushBodies::None,
            FLUSH_BODIES_FOR_STYLE.. if !is_flat || has_long_body => FlushBodies::All,
            _ => FlushBodies::LongOrLabelled,
        }
    }
}

/// Whether defs are indented below the def that they name as their parent, as the nodes of Clang's AST are.
fn draws_tree(sheet: &Sheet<'_>, statements: &[Arc<Statement>]) -> bool {
    let (mut columns, mut children) = (FxHashMap::default(), 0);
    for statement in statements {
        let (StatementKind::Def(def), Some(first)) = (&statement.kind, sheet.starting_at(statement.span.start)) else {
            continue;
        };
        let column = sheet.pieces[first].column;
        let arguments = def.parents.iter().flat_map(|parent| &parent.arguments);
        let mut parents = arguments.filter_map(|argument| columns.get(sheet.source.slice(argument.value.span)));
        children += usize::from(sheet.pieces[first].is_first && parents.any(|&parent| parent + STEP <= column));
        columns.extend(def.name.as_ref().map(|name| (sheet.source.slice(name.span), column)));
    }
    children > 1
}

struct Indenter<'a> {
    sheet: &'a Sheet<'a>,
    is_editable: &'a dyn Fn(usize) -> bool,
    indents: Vec<Option<Indent>>,
    flush_bodies: FlushBodies,
}

impl Indenter<'_> {
    /// Records the indentation for a piece. Returns the old and new indentation of its line, if the piece is the first
    /// on that line.
    fn place(&mut self, index: Option<usize>, column: u32, comment_column: u32) -> Option<Base> {
        let (index, piece) = index.map(|index| (index, self.sheet.pieces[index]))?;
        self.indents[index] = Some(Indent { column, comment_column });
        let new = if (self.is_editable)(index) && piece.kind != TokenKind::Unknown { column } else { piece.column };
        piece.is_first.then_some(Base { old: piece.column, new })
    }

    /// Indents the statements of one block to `column`, unless their indentation shows a hierarchy: see `draws_tree`.
    fn statements(&mut self, statements: &[Arc<Statement>], column: u32, outer: Base) {
        let is_tree = draws_tree(self.sheet, statements);
        for statement in statements {
            let own = self.sheet.starting_at(statement.span.start).map(|first| self.sheet.pieces[first].column);
            let kept = own.filter(|_| is_tree).map(|own| (own + outer.new).saturating_sub(outer.old).max(column));
            self.statement(statement, kept.unwrap_or(column), outer);
        }
    }

    /// `outer` is the indentation of the enclosing statement's line. It is used if this statement starts in the middle
    /// of a line.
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
        self.statements(&block.statements, column, base);
    }

    fn braces(&mut self, closer: Option<usize>, base: Base, body_column: u32) {
        if let Some(opener) = closer.and_then(|index| self.sheet.pieces[index].partner) {
            self.place(Some(opener), base.new, base.new);
            self.place(closer, base.new, body_column);
        }
    }

    /// Whether a body stays in the column of its header. LLVM often writes `let ... in` above an unindented statement,
    /// like an attribute, and often does not indent a long body.
    fn stays_flush(&self, owner: &Statement, block: &Block, base: Base, last: Option<usize>) -> bool {
        let pieces = &self.sheet.pieces;
        let starts =
            block.statements.iter().filter_map(|statement| Some(pieces[self.sheet.starting_at(statement.span.start)?]));
        let columns = Vec::from_iter(starts.filter(|piece| piece.is_first).map(|piece| piece.column));
        let is_flush = 2 * columns.iter().filter(|&&column| column <= base.old).count() > columns.len();
        let is_long = || {
            last.and_then(|closer| Some(pieces[closer].line - pieces[pieces[closer].partner?].line)) > Some(LONG_BODY)
        };
        // A comment after the closing brace shows which body ends there, so the body needs no indentation.
        let is_labelled =
            || last.and_then(|closer| pieces.get(closer + 1)).is_some_and(|it| it.kind.is_comment() && !it.is_first);
        is_flush
            && match owner.kind {
                StatementKind::Let(_) if !block.braced => true,
                _ if self.flush_bodies == FlushBodies::LongOrLabelled => is_long() || is_labelled(),
                _ => self.flush_bodies == FlushBodies::All,
            }
    }
}
