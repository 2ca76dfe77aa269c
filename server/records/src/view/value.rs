//! Read-only handles for values and types.

use std::borrow::Cow;
use std::fmt;

use tdlens_syntax::Symbol;

use super::{Class, Record, Records};
use crate::store::{self, Head, Printer, Store, TypeData};

/// The most bytes of a value or record that are printed.
pub(super) const LONGEST_PRINT: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) records: &'a Records,
    pub(super) id: store::Value,
}

#[derive(Clone)]
pub struct Dag<'a> {
    pub operator: Value<'a>,
    /// The operator's name, such as `sum` in `(add:$sum ...)`.
    pub name: Option<Cow<'a, str>>,
    pub arguments: Vec<(Value<'a>, Option<Cow<'a, str>>)>,
}

impl<'a> Value<'a> {
    fn store(self) -> &'a Store {
        &self.records.store
    }

    /// The number in a `bit`, an `int`, or a `bits` value whose bits are all known.
    pub fn as_int(self) -> Option<i64> {
        self.store().to_int(self.id)
    }

    pub fn as_bool(self) -> Option<bool> {
        self.as_int().map(|number| number != 0)
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.store().as_string(self.id).map(String::from_utf8_lossy)
    }

    /// The bytes of a string. Cheaper than [`Value::as_str`] for comparisons, since it does not check UTF-8.
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        self.store().as_string(self.id)
    }

    /// Whether the value is a string that was written as `[{code}]`.
    pub fn is_code(self) -> bool {
        self.store().is_code(self.id)
    }

    pub fn as_record(self) -> Option<Record<'a>> {
        self.id.as_record().map(|id| self.records.record(id))
    }

    pub fn as_list(self) -> Option<Vec<Value<'a>>> {
        self.elements().map(Vec::from_iter)
    }

    /// The elements, if the value is a list.
    pub fn elements(self) -> Option<impl Iterator<Item = Value<'a>>> {
        Some(self.store().as_list(self.id)?.iter().map(move |&element| self.records.value(element)))
    }

    /// The bits of a `bits` value, bit 0 first.
    pub fn as_bits(self) -> Option<Vec<Value<'a>>> {
        self.bits().map(Vec::from_iter)
    }

    pub fn bits(self) -> Option<impl Iterator<Item = Value<'a>>> {
        Some(self.store().as_bits(self.id)?.iter().map(move |&bit| self.records.value(bit)))
    }

    /// The name of the field, if the value is a field that has no value yet, or one bit of such a field.
    pub fn as_open_field(self) -> Option<Symbol> {
        match self.store().head(self.id)? {
            Head::BitOf { whole, .. } => self.records.value(whole).as_open_field(),
            Head::Var(variable) => Some(variable.name),
            _ => None,
        }
    }

    /// The variable and the index, if the value is one bit of a variable, such as `Rd{3}`.
    pub fn as_bit_of(self) -> Option<(Value<'a>, u32)> {
        let Head::BitOf { whole, index } = self.store().head(self.id)? else { return None };
        Some((self.records.value(whole), index))
    }

    /// Whether the value contains a variable, an operator that has not been applied, or poison.
    pub fn is_pending(self) -> bool {
        self.id.is_pending()
    }

    pub fn as_dag(self) -> Option<Dag<'a>> {
        let items = self.store().as_dag(self.id)?;
        let argument = |pair: &[store::Value]| (self.records.value(pair[0]), self.records.value(pair[1]).as_str());
        let (operator, name) = argument(items);
        Some(Dag { operator, name, arguments: items[2..].chunks(2).map(argument).collect() })
    }

    /// The operator and then the arguments, each with its name or `?`. Far cheaper than [`Value::as_dag`].
    #[inline]
    pub fn dag_parts(self) -> Option<impl ExactSizeIterator<Item = (Value<'a>, Value<'a>)> + Clone> {
        let pairs = self.store().as_dag(self.id)?.chunks(2);
        Some(pairs.map(move |pair| (self.records.value(pair[0]), self.records.value(pair[1]))))
    }

    /// How many items and bytes the value has when written out. A shared part counts each time that it occurs.
    pub fn size(self) -> u32 {
        self.store().size(self.id)
    }

    pub fn is_unset(self) -> bool {
        self.id == store::Value::UNSET
    }

    /// Whether the value stands for a reported mistake. A list or dag that merely contains poison does not.
    pub fn is_poison(self) -> bool {
        let is_container = matches!(self.store().head(self.id), Some(Head::List { .. } | Head::Dag { .. }));
        self.store().holds_poison(self.id) && !is_container
    }

    /// The value of the wrong type that this poison replaces.
    pub fn rejected(self) -> Option<Value<'a>> {
        self.store().is_poison(self.id).then(|| self.store().items(self.id).first())?.map(|&id| self.records.value(id))
    }

    /// `None` for `?`.
    pub fn ty(self) -> Option<Type<'a>> {
        self.store().type_of(self.id).map(|ty| self.records.ty(ty))
    }
}

/// Prints the value in llvm-tblgen's notation.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new(self.store(), LONGEST_PRINT);
        printer.value(self.id);
        f.write_str(&printer.into_string())
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub(super) records: &'a Records,
    pub(super) id: store::Type,
}

pub enum TypeKind<'a> {
    Bit,
    Bits(u32),
    Int,
    String,
    Dag,
    List(Type<'a>),
    Record(Vec<Class<'a>>),
    /// The type is not known because of a reported mistake.
    Unknown,
}

impl<'a> Type<'a> {
    pub fn kind(self) -> TypeKind<'a> {
        match self.records.store.ty(self.id) {
            TypeData::Unknown => TypeKind::Unknown,
            TypeData::Bit => TypeKind::Bit,
            TypeData::Int => TypeKind::Int,
            TypeData::String => TypeKind::String,
            TypeData::Dag => TypeKind::Dag,
            &TypeData::Bits(width) => TypeKind::Bits(width),
            &TypeData::List(element) => TypeKind::List(self.records.ty(element)),
            TypeData::Record(classes) => {
                TypeKind::Record(classes.iter().map(|&id| self.records.class_at(id)).collect())
            }
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.records.store.type_name(self.id))
    }
}
