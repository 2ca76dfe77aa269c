//! Matches the elements of a list with the expressions that wrote them.

use tdlens_syntax::Operator;
use tdlens_syntax::ast::{Expr, ExprKind, Range, Slice};

use super::{ScopedExpr, Traced};

/// How many expressions are looked at for one list.
const MAX_PARTS: usize = 4096;
/// How many candidates are tried for one element whose position is not known.
const MAX_CANDIDATES: usize = 256;

/// What one expression adds to a list.
#[derive(Clone, Copy)]
enum Part<'a> {
    /// Exactly one element, which this expression writes.
    One(ScopedExpr<'a>),
    /// Any number of copies of this expression, possibly none.
    Some(ScopedExpr<'a>),
    /// Any number of elements, which this expression computes.
    Computed(ScopedExpr<'a>),
}

impl<'a> Part<'a> {
    fn written(self) -> Option<ScopedExpr<'a>> {
        if let Part::One(scoped) | Part::Some(scoped) = self { Some(scoped) } else { None }
    }

    fn one(&self) -> Option<ScopedExpr<'a>> {
        if let Part::One(scoped) = self { Some(*scoped) } else { None }
    }
}

impl<'a> ScopedExpr<'a> {
    /// The expressions that may have become elements of the list.
    pub(super) fn written_elements(&self) -> Vec<ScopedExpr<'a>> {
        self.parts().into_iter().filter_map(Part::written).collect()
    }

    /// The expressions that are elements of the list whatever its operators decide.
    pub(super) fn certain_elements(&self) -> Vec<ScopedExpr<'a>> {
        self.parts().iter().filter_map(Part::one).collect()
    }

    /// The expression that an index such as `list[2]` selects, if the list is a literal with enough elements.
    pub(super) fn element_of(&self, slice: &'a Slice) -> Option<ScopedExpr<'a>> {
        let [Range { start: Expr { kind: ExprKind::Int(index), .. }, end: None, .. }] = slice.ranges[..] else {
            return None;
        };
        let list = self.part(&slice.base).follow_names();
        match list.kind().filter(|_| !slice.trailing_comma)? {
            ExprKind::List(elements) => Some(list.part(elements.get(usize::try_from(index).ok()?)?)),
            _ => None,
        }
    }

    fn parts(&self) -> Vec<Part<'a>> {
        // Each pending expression has a flag that says whether all its elements end up in the list, in their order.
        let (mut pending, mut parts) = (vec![(*self, true)], Vec::new());
        for _ in 0..MAX_PARTS {
            let Some((scoped, is_kept)) = pending.pop() else { return parts };
            let scoped = scoped.follow(None);
            if let Some((earlier, joining)) = scoped.joins {
                let sides = joining.ordered(scoped.written_at(earlier), ScopedExpr { joins: None, ..scoped });
                pending.extend(sides.into_iter().rev().map(|side| (side, is_kept)));
                continue;
            }
            let element = |expr| if is_kept { Part::One(scoped.part(expr)) } else { Part::Some(scoped.part(expr)) };
            match scoped.kind() {
                Some(ExprKind::List(elements)) => parts.extend(elements.iter().map(element)),
                Some(ExprKind::TypedList(list)) => parts.extend(list.0.iter().map(element)),
                Some(ExprKind::Paste(paste)) => {
                    pending.extend(paste.1.iter().chain([&paste.0]).map(|side| (scoped.part(side), is_kept)))
                }
                Some(ExprKind::ListSlice(slice)) => pending.push((scoped.part(&slice.base), false)),
                Some(ExprKind::Member(member)) => {
                    match scoped.part(&member.0).follow(None).field_of_def(member.1.symbol.as_str()) {
                        Some(field) => {
                            let is_inherited = scoped.is_inherited || field.is_inherited;
                            pending.push((ScopedExpr { is_inherited, ..field }, is_kept));
                        }
                        None => parts.push(Part::Computed(scoped)),
                    }
                }
                Some(ExprKind::Call(call)) => match (call.operator, &call.operands[..]) {
                    (Some(Operator::ListConcat), lists) => {
                        pending.extend(lists.iter().rev().map(|list| (scoped.part(list), is_kept)))
                    }
                    (Some(Operator::ListSplat), [value, count]) => match count.kind {
                        ExprKind::Int(count @ 0..64) => parts.extend((0..count).map(|_| element(value))),
                        _ => parts.push(Part::Some(scoped.part(value))),
                    },
                    (Some(Operator::Foreach), [_, _, body]) => parts.push(Part::Computed(scoped.part(body))),
                    (Some(Operator::Filter | Operator::Sort), [_, list, _])
                    | (Some(Operator::ListRemove | Operator::Tail), [list, ..]) => {
                        pending.push((scoped.part(list), false));
                    }
                    (Some(Operator::If | Operator::Cond | Operator::Switch), _) => {
                        pending.extend(scoped.branches().into_iter().rev().map(|branch| (branch, false)))
                    }
                    _ => parts.push(Part::Computed(scoped)),
                },
                _ => parts.push(Part::Computed(scoped)),
            }
        }
        vec![Part::Computed(*self)]
    }

    /// Where a field is set in the def that the expression names.
    pub(super) fn field_of_def(&self, name: &str) -> Option<ScopedExpr<'a>> {
        let record = self.records.record(self.named_value()?.as_record()?);
        Some(ScopedExpr::of(record).written_at(record.slot(name)?.1.origin))
    }
}

impl<'a> Traced<'a> {
    /// Traces each element of a list. Empty if the value is not a list.
    pub fn elements(&self) -> Vec<Traced<'a>> {
        let values = self.scoped.records.store.as_list(self.value).unwrap_or_default();
        let parts = if self.is_whole { self.scoped.parts() } else { Vec::new() };
        let leading: Vec<_> = parts.iter().map_while(Part::one).take(values.len()).collect();
        let trailing: Vec<_> =
            parts[leading.len()..].iter().rev().map_while(Part::one).take(values.len() - leading.len()).collect();
        let middle = &parts[leading.len()..parts.len() - trailing.len()];
        let element = |(index, &value)| {
            let by_position = leading.get(index).or_else(|| trailing.get(values.len() - 1 - index)).copied();
            let mut candidates = middle.iter().filter_map(|part| part.written()).take(MAX_CANDIDATES);
            match (by_position.or_else(|| candidates.find(|scoped| scoped.follow(None).is_literally(value))), middle) {
                (Some(scoped), _) | (None, &[Part::Some(scoped)]) => {
                    Traced { binding: self.binding, ..scoped.trace(value) }
                }
                (None, &[Part::Computed(scoped)]) => Traced { value, scoped, is_whole: false, ..*self },
                (None, _) => Traced { value, is_whole: false, ..*self },
            }
        };
        values.iter().enumerate().map(element).collect()
    }
}
