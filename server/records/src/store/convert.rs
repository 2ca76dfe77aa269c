//! Conversions of values from one type to another.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdlens_syntax::Operator;

use super::{Head, Op, Store, Type, TypeData, Value, Values};
use crate::limits::deeper;

pub type Bits = SmallVec<[Value; 64]>;

impl Store {
    /// The number in a known `bit`, `bits` or `int`.
    #[inline]
    pub fn to_int(&self, value: Value) -> Option<i64> {
        if let Some(bit) = value.as_bit() {
            return Some(bit.into());
        }
        if value.is_pending() {
            return None;
        }
        self.as_int(value).or_else(|| self.bits_to_int(value))
    }

    fn bits_to_int(&self, value: Value) -> Option<i64> {
        let mut bits = (0..).zip(self.as_bits(value)?);
        bits.try_fold(0, |sum, (index, bit)| Some(sum | i64::from(bit.as_bit()?).wrapping_shl(index)))
    }

    /// Converts the value to the type. `None` if that is impossible, or not possible until more of the value is known.
    pub fn convert(&mut self, value: Value, to: Type) -> Option<Value> {
        let Some(from) = self.type_of(value).filter(|&from| from != to) else { return Some(value) };
        match (self.ty(from), self.ty(to)) {
            (TypeData::Bit | TypeData::Bits(_), TypeData::Int) => self.to_int(value).map(|number| self.int(number)),
            (TypeData::Bit, TypeData::Bits(1)) => Some(self.bits(&[value])),
            (TypeData::Bits(1), TypeData::Bit) => self.as_bits(value).map(|bits| bits[0]),
            (TypeData::Int, TypeData::Bit) => {
                self.as_int(value).filter(|n| matches!(n, 0 | 1)).map(|n| Value::bit(n == 1))
            }
            (TypeData::Int, &TypeData::Bits(width)) => self.int_to_bits(self.as_int(value)?, width),
            (TypeData::List(_), &TypeData::List(element)) if self.as_list(value).is_some() => {
                let before = Values::from_slice(self.items(value));
                let after: Values =
                    deeper(|| before.iter().map(|&item| self.convert(item, element)).collect::<Option<_>>())?;
                Some(if before == after { value } else { self.list(to, &after) })
            }
            _ => self.is_a(from, to).then_some(value),
        }
    }

    fn int_to_bits(&mut self, number: i64, width: u32) -> Option<Value> {
        let fits = width >= 64 || number >> width == 0 || number >> (width.wrapping_sub(1) % 64) == -1;
        let bits: Bits = (0..width).map(|index| Value::bit(index < 64 && number >> index & 1 == 1)).collect();
        fits.then(|| self.bits(&bits))
    }

    /// Converts the value now, or else wraps it in a pending `!cast`. `None` if no value of its type could be
    /// converted.
    pub fn cast(&mut self, value: Value, to: Type) -> Option<Value> {
        let Some(from) = self.type_of(value).filter(|&from| !self.is_a(from, to)) else { return Some(value) };
        self.convert(value, to).or_else(|| {
            let cast = Head::Op(Op::Bang(Operator::Cast), Type::UNKNOWN);
            self.converts(from, to).then(|| self.intern(cast, to, &[value]))
        })
    }

    /// Casts the value for a field of the given type. A `bits` field always holds a list of single bits.
    pub fn fit(&mut self, value: Value, ty: Type) -> Option<Value> {
        let value = if self.type_of(value) == Some(ty) { value } else { self.cast(value, ty)? };
        match self.width(ty) {
            Some(width) if self.as_bits(value).is_none() && !self.is_poison(value) => {
                let bits: Bits = (0..width).map(|index| self.bit_of(value, index)).collect();
                Some(self.bits(&bits))
            }
            _ => Some(value),
        }
    }

    pub fn bit_of(&mut self, value: Value, index: u32) -> Value {
        use Operator::{Cond, Foldl};
        if let Some(number) = self.as_int(value) {
            return Value::bit(number.wrapping_shr(index) & 1 == 1);
        }
        let Some(&node) = self.node(value) else { return value };
        match node.head {
            Head::Poison => Value::POISON,
            Head::Bits => self.items[node.items].get(index as usize).copied().unwrap_or(Value::UNSET),
            head if node.ty == Type::BIT && !matches!(head, Head::Op(Op::Bang(Cond | Foldl), _)) => value,
            _ => self.intern(Head::BitOf { whole: value, index }, Type::BIT, &[value]),
        }
    }

    /// Whether the value is usable as a default argument. llvm-tblgen refuses a default that contains `?` or certain
    /// pending operators. It looks for them only in bits, lists, `!cond` and operators with three or more operands.
    pub fn is_complete(&self, value: Value) -> bool {
        use Operator::{Exists, Foldl, Instances, Isa};
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            match self.head(value) {
                _ if value == Value::UNSET => return false,
                Some(Head::Op(Op::Bang(Exists | Foldl | Instances | Isa), _)) => return false,
                Some(Head::Bits | Head::List { .. }) if seen.insert(value) => pending.extend(self.items(value)),
                Some(Head::Op(Op::Bang(operator), _))
                    if (operator == Operator::Cond || self.items(value).len() >= 3) && seen.insert(value) =>
                {
                    pending.extend(self.items(value))
                }
                _ => {}
            }
        }
        true
    }
}
