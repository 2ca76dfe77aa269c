//! Interned types, and the relations between them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::table::hash;
use super::{ClassId, Store};
use crate::limits::deeper;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    /// The type of poison. It converts to and from everything.
    Unknown,
    Bit,
    Int,
    String,
    Dag,
    /// A record with all these classes, which are sorted.
    Record(Arc<[ClassId]>),
    Bits(u32),
    List(Type),
}

/// The `bits` types below this width are interned in advance, so their ids need no lookup.
const COMMON_WIDTHS: u32 = 129;

impl Type {
    pub const UNKNOWN: Type = Type(0);
    pub const BIT: Type = Type(1);
    pub const INT: Type = Type(2);
    pub const STRING: Type = Type(3);
    pub const DAG: Type = Type(4);
    pub const ANY_RECORD: Type = Type(5);
    pub const INT_LIST: Type = Type(6);
    pub const STRING_LIST: Type = Type(7);
    const FIRST_BITS: u32 = 8;
}

impl Store {
    pub(super) fn add_fixed_types(&mut self) {
        use TypeData::*;
        let named = [Unknown, Bit, Int, String, Dag, Record(Arc::default()), List(Type::INT), List(Type::STRING)];
        for data in named.into_iter().chain((0..COMMON_WIDTHS).map(Bits)) {
            self.intern_type(data);
        }
    }

    fn intern_type(&mut self, data: TypeData) -> Type {
        let hash = if let TypeData::Record(classes) = &data { hash(classes) } else { hash(&data) };
        Type(self.types.find(hash, |known| *known == data).unwrap_or_else(|| {
            self.records_before_type.push(self.records.len());
            self.types.push(hash, data)
        }))
    }

    pub fn ty(&self, ty: Type) -> &TypeData {
        &self.types[ty.0]
    }

    pub fn bits_type(&mut self, width: u32) -> Type {
        if width < COMMON_WIDTHS { Type(Type::FIRST_BITS + width) } else { self.intern_type(TypeData::Bits(width)) }
    }

    pub fn list_type(&mut self, element: Type) -> Type {
        self.intern_type(TypeData::List(element))
    }

    pub fn record_type(&mut self, classes: &[ClassId]) -> Type {
        let mut sorted = SmallVec::<[ClassId; 8]>::from_slice(classes);
        sorted.sort_unstable();
        sorted.dedup();
        let is_same = |known: &TypeData| matches!(known, TypeData::Record(known) if known[..] == sorted[..]);
        let known = self.types.find(hash(&sorted[..]), is_same);
        known.map(Type).unwrap_or_else(|| self.intern_type(TypeData::Record(sorted[..].into())))
    }

    pub fn width(&self, ty: Type) -> Option<u32> {
        if let TypeData::Bits(width) = self.ty(ty) { Some(*width) } else { None }
    }

    pub fn element_type(&self, ty: Type) -> Option<Type> {
        if let TypeData::List(element) = self.ty(ty) { Some(*element) } else { None }
    }

    pub fn classes_of(&self, ty: Type) -> Option<&[ClassId]> {
        if let TypeData::Record(classes) = self.ty(ty) { Some(classes) } else { None }
    }

    /// Whether one of `classes` is `ancestor` or derives from it.
    pub fn any_derives(&self, classes: &[ClassId], ancestor: ClassId) -> bool {
        classes.iter().any(|&class| class == ancestor || self.class(class).ancestors.binary_search(&ancestor).is_ok())
    }

    /// Whether every value of type `from` is also of type `to`, without conversion.
    pub fn is_a(&self, from: Type, to: Type) -> bool {
        from == to
            || match (self.ty(from), self.ty(to)) {
                (TypeData::Unknown, _) | (_, TypeData::Unknown) => true,
                (TypeData::Record(have), TypeData::Record(need)) => {
                    need.iter().all(|&class| self.any_derives(have, class))
                }
                (&TypeData::List(from), &TypeData::List(to)) => deeper(|| self.is_a(from, to)),
                _ => false,
            }
    }

    /// Whether some values of type `from` can be converted to `to`.
    pub fn converts(&self, from: Type, to: Type) -> bool {
        use TypeData::*;
        from == to
            || match (self.ty(from), self.ty(to)) {
                (Bit, Int | Bits(1)) | (Bits(1), Bit) | (Bits(_), Int) | (Int, Bit | Bits(_)) => true,
                (&List(from), &List(to)) => deeper(|| self.converts(from, to)),
                _ => self.is_a(from, to),
            }
    }

    /// The common type of the two. If each converts to the other, it is `second`.
    pub fn unify(&mut self, first: Type, second: Type) -> Option<Type> {
        if first == second || second == Type::UNKNOWN {
            return Some(first);
        }
        if let (Some(first), Some(second)) = (self.classes_of(first), self.classes_of(second)) {
            let shared = self.shared_classes(first, second);
            return Some(self.record_type(&shared));
        }
        if self.converts(first, second) {
            return Some(second);
        }
        if self.converts(second, first) {
            return Some(first);
        }
        let (first, second) = (self.element_type(first)?, self.element_type(second)?);
        let element = deeper(|| self.unify(first, second))?;
        Some(self.list_type(element))
    }

    fn shared_classes(&self, first: &[ClassId], second: &[ClassId]) -> Vec<ClassId> {
        let (mut seen, mut shared) = (first.to_vec(), Vec::new());
        let mut next = 0;
        while let Some(&class) = seen.get(next) {
            next += 1;
            if self.any_derives(second, class) {
                shared.push(class);
                continue;
            }
            for parent in &self.class(class).body.parents {
                if !seen.contains(parent) {
                    seen.push(*parent);
                }
            }
        }
        shared
    }

    pub fn type_name(&self, ty: Type) -> String {
        match self.ty(ty) {
            TypeData::Unknown => "?".into(),
            TypeData::Bit => "bit".into(),
            TypeData::Int => "int".into(),
            TypeData::String => "string".into(),
            TypeData::Dag => "dag".into(),
            TypeData::Bits(width) => format!("bits<{width}>"),
            TypeData::List(element) => format!("list<{}>", deeper(|| self.type_name(*element))),
            TypeData::Record(classes) => {
                let mut names: Vec<&str> = classes.iter().map(|&class| self.class(class).name.as_str()).collect();
                names.sort_unstable();
                if let [only] = names[..] { only.into() } else { format!("{{{}}}", names.join(", ")) }
            }
        }
    }
}
