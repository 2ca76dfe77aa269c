//! Lists all the expressions that went into a value.

use std::iter;

use rustc_hash::FxHashSet;
use tdlens_syntax::Location;
use tdlens_syntax::ast::{Expr, ExprKind, Range};
use tdlens_syntax::visit::Node;

use super::ScopedExpr;
use crate::view::Record;

/// How many expressions are followed for one value.
const MAX_SOURCES: usize = 256;

#[derive(Clone, Copy)]
pub struct Source {
    pub location: Location,
    /// The name in an earlier source that led to this source.
    pub via: Option<Location>,
}

impl<'a> Record<'a> {
    /// The expression at `start` and then, depth first, the expressions that its names stand for in this record.
    pub fn sources(self, start: Location) -> impl Iterator<Item = Source> {
        let (mut pending, mut seen) = (vec![(ScopedExpr::of(self).at(start), None)], FxHashSet::default());
        let next = move || {
            let (scoped, via) = iter::from_fn(|| pending.pop()).find(|(scoped, _)| seen.insert(scoped.location))?;
            pending.extend(scoped.names().into_iter().rev().map(|(name, meaning)| (meaning, Some(name))));
            Some(Source { location: scoped.location, via })
        };
        iter::from_fn(next).take(MAX_SOURCES)
    }

    /// The defs that the list expression at the location names one by one.
    pub fn defs_listed_at(self, list: Location) -> Vec<Record<'a>> {
        let named = |element: ScopedExpr<'a>| element.follow(None).named_value()?.as_record();
        let elements = ScopedExpr::of(self).at(list).certain_elements();
        elements.into_iter().filter_map(named).map(|id| self.records.record(id)).collect()
    }

    /// The ends of a bit range that is written in the given statement. `None` if an end is computed.
    pub(in crate::view) fn ends_of(self, statement: Location, range: &'a Range) -> Option<[i64; 2]> {
        let number = |kind: &ExprKind| if let &ExprKind::Int(number) = kind { Some(number) } else { None };
        let end = |expr: &'a Expr| {
            number(&expr.kind).or_else(|| number(ScopedExpr::of(self).at(statement).part(expr).follow(None).kind()?))
        };
        Some([end(&range.start)?, end(range.end.as_ref().unwrap_or(&range.start))?])
    }
}

impl<'a> ScopedExpr<'a> {
    /// Each name in the expression that stands for another expression, with that expression, in the order of the text.
    fn names(&self) -> Vec<(Location, ScopedExpr<'a>)> {
        let mut names = Vec::new();
        let Some(expr) = self.expr else { return names };
        Node::Expr(expr).walk(&mut |node| {
            let Node::Expr(inner) = node else { return true };
            let part = self.part(inner);
            let meaning = match &inner.kind {
                ExprKind::Member(member) => part.part(&member.0).follow(None).field_of_def(member.1.symbol.as_str()),
                _ => part.named_expression(),
            };
            names.extend(meaning.map(|meaning| (part.location, meaning)));
            meaning.is_none() && names.len() < MAX_SOURCES
        });
        names
    }
}
