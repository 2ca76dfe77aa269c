//! Interned values. Equal values have equal ids, so comparing and copying one is an integer operation.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;
use tdlens_syntax::{Operator, Symbol};

use super::arena::Run;
use super::table::{hash, hash_text};
use super::{ClassId, MulticlassId, Origin, RecordId, Store, Type};

/// The id of a value. Its two low bits say what the other bits hold: the index of a finished node, the index of a
/// pending node, a small integer, or an atom (`?`, a bit or a record).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u32);

pub type Values = SmallVec<[Value; 8]>;

const FINISHED: u32 = 0;
const PENDING: u32 = 1;
const SMALL_INT: u32 = 2;
const ATOM: u32 = 3;
const FIRST_RECORD_ATOM: u32 = 3;

impl Value {
    pub const UNSET: Value = Value::tagged(0, ATOM);
    pub const FALSE: Value = Value::tagged(1, ATOM);
    pub const TRUE: Value = Value::tagged(2, ATOM);
    /// Stands for a mistake that has been reported.
    pub const POISON: Value = Value::tagged(0, PENDING);

    const fn tagged(payload: u32, tag: u32) -> Value {
        Value(payload << 2 | tag)
    }

    pub fn bit(set: bool) -> Value {
        if set { Value::TRUE } else { Value::FALSE }
    }

    pub fn record(id: RecordId) -> Value {
        Value::tagged(id.0 + FIRST_RECORD_ATOM, ATOM)
    }

    pub fn as_record(self) -> Option<RecordId> {
        (self.0 & 3 == ATOM).then(|| (self.0 >> 2).checked_sub(FIRST_RECORD_ATOM).map(RecordId))?
    }

    pub fn as_bit(self) -> Option<bool> {
        (self == Value::TRUE || self == Value::FALSE).then_some(self == Value::TRUE)
    }

    /// Whether the value contains a variable, an operator that has not been applied, or poison.
    #[inline]
    pub fn is_pending(self) -> bool {
        self.0 & 3 == PENDING
    }

    #[inline]
    pub fn node_index(self) -> Option<u32> {
        (self.0 & 3 <= PENDING).then_some(self.0 >> 2)
    }

    pub fn index(self) -> usize {
        self.0 as usize >> 2
    }
}

/// Flags that say what a pending value contains. A substitution skips each value that has none of the flags in its
/// mask.
pub mod flags {
    pub const UNFINISHED: u32 = 1;
    pub const POISON: u32 = 1 << 1;
    /// Contains something that is decided only when the record is finished, such as `!exists`.
    pub const LATE: u32 = 1 << 2;
    pub const PARAMETER: u32 = 1 << 3;
    /// Contains an operator that any substitution can simplify, such as `!and(0, x)`.
    pub const REDUCIBLE: u32 = 1 << 4;
    pub const FIRST_NAME: u32 = 5;
    /// A Bloom filter of the names of fields and loop variables.
    pub const NAMES: u32 = u32::MAX << FIRST_NAME;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// Fields and loop variables, which are told apart by name alone.
    None,
    Class(ClassId),
    Multiclass(MulticlassId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var {
    pub owner: Owner,
    pub name: Symbol,
}

impl Var {
    pub fn plain(name: Symbol) -> Var {
        Var { owner: Owner::None, name }
    }

    pub fn flag(self) -> u32 {
        match self.owner {
            Owner::None => 1 << (flags::FIRST_NAME + self.name.stable_hash() % (u32::BITS - flags::FIRST_NAME)),
            _ => flags::PARAMETER,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bang(Operator),
    /// `list[index]`.
    Element,
    /// `list[indices]`.
    Slice,
    /// `first...last` in a slice.
    Through,
}

/// Data in a node that equality and hashing ignore.
#[derive(Clone, Copy, Debug)]
pub struct Unkeyed<T>(pub T);

impl<T> PartialEq for Unkeyed<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Unkeyed<T> {}

impl<T> Hash for Unkeyed<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// The kind of a node. The comment on each variant says what the node's items are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// The one item, if there is any, is the value that was rejected.
    Poison,
    Int(i64),
    /// The node's run points to bytes in `Store::text`, not to items.
    String {
        is_code: bool,
    },
    /// The items are the bits, bit 0 first.
    Bits,
    /// The items are the elements. `size` also counts nested items, and [`Store::intern`] computes it.
    List {
        size: Unkeyed<u32>,
    },
    /// The items are the operator and then each argument, each followed by its name or `?`.
    Dag {
        size: Unkeyed<u32>,
    },
    Var(Var),
    /// The one item is `whole`. It is repeated here to save a lookup, since instruction encodings resolve millions of
    /// bits.
    BitOf {
        whole: Value,
        index: u32,
    },
    Member(Symbol),
    /// The items are the operands. The type is the one written in `<>`, unless that is the type of the result.
    Op(Op, Type),
    /// `Class<arguments>`. For each argument, the items are its position (complemented if it is given by name) and its
    /// value. The origin is where the value was first written.
    Instance(ClassId, Unkeyed<Origin>),
    /// The name `anonymous_N`. It stays pending until its record is finished, because the record may get another
    /// number.
    Anonymous(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub head: Head,
    pub ty: Type,
    pub flags: u32,
    pub items: Run,
}

impl Store {
    #[inline]
    pub fn node(&self, value: Value) -> Option<&Node> {
        value.node_index().map(|index| &self.nodes[index])
    }

    #[inline]
    pub fn head(&self, value: Value) -> Option<Head> {
        self.node(value).map(|node| node.head)
    }

    /// The items of the value's node. Must not be called for a string.
    pub fn items(&self, value: Value) -> &[Value] {
        self.node(value).map_or(&[], |node| &self.items[node.items])
    }

    #[inline]
    pub fn flags(&self, value: Value) -> u32 {
        if value.is_pending() { self.nodes[value.0 >> 2].flags } else { 0 }
    }

    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        value.is_pending() && matches!(self.head(value), Some(Head::Poison))
    }

    #[inline]
    pub fn holds_poison(&self, value: Value) -> bool {
        self.flags(value) & flags::POISON != 0
    }

    /// `None` for `?`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Option<Type> {
        match value.0 & 3 {
            SMALL_INT => Some(Type::INT),
            ATOM => value.as_record().map(|id| self.type_of_record(id)).or(value.as_bit().map(|_| Type::BIT)),
            _ => Some(self.nodes[value.0 >> 2].ty),
        }
    }

    /// The number in a value of type `int`. [`Store::to_int`] also accepts `bit` and `bits`.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<i64> {
        if value.0 & 3 == SMALL_INT {
            return Some(i64::from(value.0 as i32 >> 2));
        }
        if let Head::Int(number) = self.head(value)? { Some(number) } else { None }
    }

    #[inline]
    pub fn as_string(&self, value: Value) -> Option<&[u8]> {
        self.text_of(value).map(|text| &self.text[text])
    }

    #[inline]
    pub(super) fn text_of(&self, value: Value) -> Option<Run> {
        self.node(value).filter(|node| matches!(node.head, Head::String { .. })).map(|node| node.items)
    }

    pub fn is_code(&self, value: Value) -> bool {
        matches!(self.head(value), Some(Head::String { is_code: true }))
    }

    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<&[Value]> {
        self.node(value).filter(|node| matches!(node.head, Head::Bits)).map(|node| &self.items[node.items])
    }

    #[inline]
    pub fn as_list(&self, value: Value) -> Option<&[Value]> {
        self.node(value).filter(|node| matches!(node.head, Head::List { .. })).map(|node| &self.items[node.items])
    }

    #[inline]
    pub fn as_dag(&self, value: Value) -> Option<&[Value]> {
        self.node(value).filter(|node| matches!(node.head, Head::Dag { .. })).map(|node| &self.items[node.items])
    }

    #[inline]
    pub fn as_var(&self, value: Value) -> Option<Var> {
        if let Head::Var(var) = self.head(value)? { Some(var) } else { None }
    }

    /// How many items and bytes the value has when written out. A shared part counts each time that it occurs.
    #[inline]
    pub fn size(&self, value: Value) -> u32 {
        match self.node(value) {
            Some(&Node { head: Head::List { size } | Head::Dag { size }, .. }) => size.0,
            Some(node) => 1 + node.items.len() as u32,
            None => 1,
        }
    }

    #[inline]
    pub fn int(&mut self, number: i64) -> Value {
        if (-(1 << 29)..1 << 29).contains(&number) {
            return Value::tagged(number as u32 & (u32::MAX >> 2), SMALL_INT);
        }
        self.intern(Head::Int(number), Type::INT, &[])
    }

    pub fn string(&mut self, bytes: &[u8], is_code: bool) -> Value {
        let (head, hash) = (Head::String { is_code }, hash_text(bytes));
        let is_alike = |node: &Node| matches!(node.head, Head::String { is_code: other } if other == is_code);
        let known = self.nodes.find(hash, |node| is_alike(node) && self.text[node.items] == *bytes);
        let index = known.unwrap_or_else(|| {
            self.nodes.push(hash, Node { head, ty: Type::STRING, flags: 0, items: self.text.push(bytes) })
        });
        Value::tagged(index, FINISHED)
    }

    pub fn bits(&mut self, bits: &[Value]) -> Value {
        let ty = self.bits_type(bits.len() as u32);
        self.intern(Head::Bits, ty, bits)
    }

    /// `ty` is the type of the whole list.
    pub fn list(&mut self, ty: Type, elements: &[Value]) -> Value {
        self.intern(Head::List { size: Unkeyed(0) }, ty, elements)
    }

    pub fn dag(&mut self, items: &[Value]) -> Value {
        self.intern(Head::Dag { size: Unkeyed(0) }, Type::DAG, items)
    }

    pub fn var(&mut self, var: Var, ty: Type) -> Value {
        self.intern(Head::Var(var), ty, &[])
    }

    /// Poison that remembers the value that did not fit.
    pub fn rejected(&mut self, value: Value) -> Value {
        self.intern(Head::Poison, Type::UNKNOWN, &[value])
    }

    fn total_size(&self, items: &[Value]) -> Unkeyed<u32> {
        Unkeyed(items.iter().fold(1, |sum: u32, &item| sum.saturating_add(self.size(item))))
    }

    /// Looks up an interned value without adding it.
    pub fn find(&self, head: Head, ty: Type, items: &[Value]) -> Option<Value> {
        self.find_hashed(hash((head, ty, items)), head, ty, items)
    }

    #[inline(always)]
    fn find_hashed(&self, hash: u32, head: Head, ty: Type, items: &[Value]) -> Option<Value> {
        let is_same = |node: &Node| node.ty == ty && node.head == head && self.items[node.items] == *items;
        self.nodes.find(hash, is_same).map(|index| self.value_at(index))
    }

    #[inline]
    pub(super) fn value_at(&self, index: u32) -> Value {
        Value::tagged(index, if self.nodes[index].flags == 0 { FINISHED } else { PENDING })
    }

    #[inline]
    pub fn intern(&mut self, head: Head, ty: Type, items: &[Value]) -> Value {
        let hash = hash((head, ty, items));
        self.find_hashed(hash, head, ty, items).unwrap_or_else(|| self.add_node(hash, head, ty, items))
    }

    #[inline(never)]
    fn add_node(&mut self, hash: u32, head: Head, ty: Type, items: &[Value]) -> Value {
        let head = match head {
            Head::List { .. } => Head::List { size: self.total_size(items) },
            Head::Dag { .. } => Head::Dag { size: self.total_size(items) },
            other => other,
        };
        let flags = self.flags_for(head, ty, items);
        let index = self.nodes.push(hash, Node { head, ty, flags, items: self.items.push(items) });
        self.value_at(index)
    }

    fn flags_for(&self, head: Head, ty: Type, items: &[Value]) -> u32 {
        use Operator::{Cast, Exists, Instances};
        let own = match head {
            Head::Poison => return flags::POISON,
            Head::Int(_) | Head::String { .. } | Head::Bits | Head::List { .. } | Head::Dag { .. } => 0,
            Head::Var(var) => flags::UNFINISHED | var.flag(),
            Head::Anonymous(_) | Head::Op(Op::Bang(Exists | Instances), _) => flags::UNFINISHED | flags::LATE,
            Head::Op(Op::Bang(Cast), _) if self.classes_of(ty).is_some() => flags::UNFINISHED | flags::LATE,
            Head::Op(Op::Bang(op), _) if self.short_circuit(op, items[0]).is_some() => {
                flags::UNFINISHED | flags::REDUCIBLE
            }
            _ => flags::UNFINISHED,
        };
        items.iter().fold(own, |all, &item| all | self.flags(item))
    }

    /// Whether the operand at the position declares a variable, as the first operand of `!foreach` does.
    pub fn is_binder(head: Head, position: usize) -> bool {
        matches!(head, Head::Op(Op::Bang(operator), _) if operator.declares_variable_at(position))
    }

    /// The result of an `!and` or `!or` that its first operand decides.
    #[inline]
    pub fn short_circuit(&self, operator: Operator, first: Value) -> Option<i64> {
        let deciding = match operator {
            Operator::And => 0,
            Operator::Or => -1,
            _ => return None,
        };
        self.to_int(first).filter(|&number| number == deciding)
    }
}
