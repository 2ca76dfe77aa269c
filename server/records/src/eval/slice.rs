//! Evaluates ranges, and the slices of bits and lists that they select.

use tdlens_syntax::Operator;
use tdlens_syntax::ast::{Expr, ExprKind, Range, Slice};

use super::Machine;
use crate::INVALID_RANGE;
use crate::store::{Bits, Op, Type, Value, Values};

/// From `first` to `last`, both included, in either direction.
pub fn through(first: i64, last: i64) -> impl Iterator<Item = i64> {
    let step = if first <= last { 1 } else { -1 };
    (0..=first.abs_diff(last)).map(move |index| first.wrapping_add((index as i64).wrapping_mul(step)))
}

impl Machine<'_> {
    /// Expands ranges whose ends must be known now. `first` is the start of the first range, if the caller has already
    /// read it.
    pub(super) fn numbers(&mut self, ranges: &[Range], mut first: Option<Value>) -> Option<Vec<i64>> {
        let mut numbers = Some(Vec::new());
        for range in ranges {
            let start = first.take().unwrap_or_else(|| self.value(&range.start, None));
            let start = self.range_end(start, &range.start);
            let end = range.end.as_ref().map_or(start, |end| {
                let value = self.value(end, None);
                self.range_end(value, end)
            });
            numbers = numbers.zip(start.zip(end)).and_then(|(mut numbers, (start, end))| {
                self.admits_length(numbers.len() as u64 + start.abs_diff(end) + 1).then(|| {
                    numbers.extend(through(start, end));
                    numbers
                })
            });
        }
        numbers.filter(|numbers| self.tick(numbers.len()))
    }

    fn range_end(&mut self, value: Value, expr: &Expr) -> Option<i64> {
        match self.store.as_int(value) {
            Some(number) if number >= 0 => return Some(number),
            Some(_) => self.error(&INVALID_RANGE, expr.span, "a range cannot be negative"),
            None if self.store.type_of(value) == Some(Type::INT) && !self.store.holds_poison(value) => self.error(
                &INVALID_RANGE,
                expr.span,
                "the ends of this range must be known here, and this one is not yet",
            ),
            None => self.mismatch(self.at(expr.span), Type::INT, value),
        };
        None
    }

    pub(super) fn bit_slice(&mut self, base: Value, slice: &Slice) -> Value {
        let positions = self.numbers(&slice.ranges, None);
        let width = self.store.as_int(base).map(|_| 64).or_else(|| self.store.width(self.store.type_of(base)?));
        let Some(width) = width else {
            self.misfit(self.at(slice.base.span), "`bits` or a known integer to take bits from", base);
            return Value::POISON;
        };
        let Some(positions) = positions.filter(|positions| self.admits_width(positions.len() as u64)) else {
            return Value::POISON;
        };
        if let Some(position) = positions.iter().find(|&&position| position >= width.into()) {
            let ends = slice.ranges.iter().map(|range| range.end.as_ref().unwrap_or(&range.start).span);
            let span = ends.fold(slice.ranges[0].start.span, |all, span| all.to(span));
            return self.error(&INVALID_RANGE, span, format!("there is no bit {position} in a value of {width} bits"));
        }
        let bits: Bits = positions.iter().rev().map(|&position| self.store.bit_of(base, position as u32)).collect();
        self.store.bits(&bits)
    }

    pub(super) fn list_slice(&mut self, base: Value, slice: &Slice) -> Value {
        let indices = self.indices(slice);
        let ty = self.store.type_of(base);
        let Some((ty, element)) = ty.and_then(|ty| Some((ty, self.store.element_type(ty)?))) else {
            self.misfit(self.at(slice.base.span), "a list to take elements from", base);
            return Value::POISON;
        };
        match self.store.type_of(indices) {
            Some(Type::INT) => self.apply(Op::Element, element, &[base, indices]),
            _ => self.apply(Op::Slice, ty, &[base, indices]),
        }
    }

    /// One index, or a list of them.
    fn indices(&mut self, slice: &Slice) -> Value {
        let parts: Values = slice.ranges.iter().map(|range| self.index(range)).collect();
        if parts.iter().any(|&part| self.store.is_poison(part)) {
            return Value::POISON;
        }
        if let ([only], false) = (&parts[..], slice.trailing_comma) {
            return *only;
        }
        let is_single = |part: &Value| self.store.type_of(*part) == Some(Type::INT);
        let runs: Vec<_> =
            parts.chunk_by(|a, b| is_single(a) && is_single(b)).map(|run| (is_single(&run[0]), run)).collect();
        let mut all = None;
        for (is_single, run) in runs {
            let list = if is_single { self.new_list(Type::INT_LIST, run) } else { run[0] };
            all =
                Some(all.map_or(list, |all| self.apply(Op::Bang(Operator::ListConcat), Type::INT_LIST, &[all, list])));
        }
        all.unwrap_or(Value::POISON)
    }

    fn index(&mut self, range: &Range) -> Value {
        // `5 -1` is the range from 5 to 1. So `5 1` parses as the range from 5 to -1, and really lacks a separator.
        if let Some(&Expr { span, kind: ExprKind::Int(..0) }) = range.end.as_ref()
            && !range.has_separator
        {
            return self.error(&INVALID_RANGE, span, "expected `,` or `...` before this");
        }
        let mut read = |expr: &Expr, may_be_list: bool| {
            let value = self.value(expr, None);
            match self.store.type_of(value) {
                Some(Type::INT) => value,
                Some(Type::INT_LIST) if may_be_list => value,
                _ => self.misfit(self.at(expr.span), if may_be_list { "`int` or `list<int>`" } else { "`int`" }, value),
            }
        };
        let start = read(&range.start, range.end.is_none());
        match range.end.as_ref().map(|end| read(end, false)) {
            Some(end) => self.apply(Op::Through, Type::INT_LIST, &[start, end]),
            None => start,
        }
    }
}
