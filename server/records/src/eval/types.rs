//! Resolves written types and class names, and evaluates `deftype`.

use tdlens_syntax::ast::{self, Deftype, Name, TypeKind};

use super::Machine;
use crate::limits::deeper;
use crate::store::{ClassId, Health, Namespace, Type};
use crate::{INVALID_RANGE, TYPE_MISMATCH, TargetKind};

impl Machine<'_> {
    pub(super) fn ty(&mut self, written: &ast::Type) -> Type {
        match &written.kind {
            TypeKind::Bit => Type::BIT,
            TypeKind::Int => Type::INT,
            TypeKind::String | TypeKind::Code => Type::STRING,
            TypeKind::Dag => Type::DAG,
            TypeKind::Error => Type::UNKNOWN,
            &TypeKind::Bits(width) => match u64::try_from(width) {
                Ok(width) if self.admits_width(width) => self.store.bits_type(width as u32),
                _ => {
                    self.error(&INVALID_RANGE, written.span, "the number of bits cannot be negative");
                    Type::UNKNOWN
                }
            },
            TypeKind::List(element) => match deeper(|| self.ty(element)) {
                Type::UNKNOWN => Type::UNKNOWN,
                element => self.store.list_type(element),
            },
            &TypeKind::Named(symbol) => match self.store.type_aliases.get(&symbol).copied() {
                Some((ty, declaration)) => {
                    self.mention(written.span, TargetKind::TypeAlias, declaration, Some(ty));
                    ty
                }
                None => self
                    .class_named(Name { symbol, span: written.span }, "type")
                    .map_or(Type::UNKNOWN, |id| self.class_type(id)),
            },
        }
    }

    /// The type of the class's records. It is unknown if a mistake has cost the class a parent.
    pub(super) fn class_type(&mut self, id: ClassId) -> Type {
        let lacks_parents = self.store.class(id).body.health == Health::MissingParents;
        if lacks_parents { Type::UNKNOWN } else { self.store.record_type(&[id]) }
    }

    /// Looks up a class. If there is none, reports the name as an unknown `what`.
    pub(super) fn class_named(&mut self, name: Name, what: &str) -> Option<ClassId> {
        let symbol = name.symbol;
        if let Some(&id) = self.store.class_names.get(&symbol) {
            if self.options.references {
                self.mention(name.span, TargetKind::Class, self.store.class_location(id), None);
            }
            return Some(id);
        }
        let other = if self.store.multiclass_names.get(&symbol).is_some() {
            Some("a multiclass, which only `defm` can use")
        } else {
            self.store.find_def(symbol.as_str().as_bytes()).map(|_| "a record")
        };
        if !self.is_lost(symbol.as_str().as_bytes()) {
            let message = match other {
                Some(other) => format!("`{symbol}` is no {what} but {other}"),
                None => format!("unknown {what} `{symbol}`"),
            };
            self.note_missing_name((self.at(name.span), None), Namespace::Classes, symbol.as_str());
            self.unknown((symbol, self.at(name.span)), message, Self::offer_classes);
        }
        None
    }

    pub(super) fn deftype(&mut self, deftype: &Deftype) {
        let (name, location) = (deftype.name, self.at(deftype.name.span));
        let mut ty = self.ty(&deftype.ty);
        if let Some(&(_, first)) = self.store.type_aliases.get(&name.symbol) {
            return self.duplicate(name, "a type", first);
        }
        if let Some(&id) = self.store.class_names.get(&name.symbol) {
            return self.duplicate(name, "a class", self.store.class_location(id));
        }
        if self.store.classes_of(ty).is_some() {
            self.error(&TYPE_MISMATCH, deftype.ty.span, "`deftype` cannot give another name to a class");
            ty = Type::UNKNOWN;
        }
        self.declare(TargetKind::TypeAlias, location, Some(ty));
        self.store.type_aliases.insert(name.symbol, (ty, location));
    }
}
