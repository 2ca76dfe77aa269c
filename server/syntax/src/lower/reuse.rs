//! Takes over the statements that an edit did not touch.

use std::sync::Arc;

use tree_sitter::InputEdit;

use crate::Span;
use crate::ast::Statement;
use crate::check::Hole;

/// The result of lowering the text before an edit.
pub(crate) struct Earlier<'a> {
    pub statements: &'a [Arc<Statement>],
    pub holes: &'a [Hole],
    pub edit: InputEdit,
}

impl Earlier<'_> {
    /// The statement that now has this span, if its tokens are the same as before and it had no errors.
    pub(super) fn statement_at(&self, span: Span) -> Option<Arc<Statement>> {
        if span.end as usize > self.edit.start_byte {
            return None;
        }
        let next_hole = self.holes.get(self.holes.partition_point(|hole| hole.span.start < span.start));
        if next_hole.is_some_and(|hole| hole.span.start < span.end) {
            return None;
        }
        find(self.statements, span).cloned()
    }
}

fn find(statements: &[Arc<Statement>], span: Span) -> Option<&Arc<Statement>> {
    let around = statements.get(statements.partition_point(|each| each.span.end <= span.start))?;
    if around.span == span {
        return Some(around);
    }
    around.blocks().find_map(|block| find(&block.statements, span))
}
