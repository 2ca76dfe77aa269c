//! Lowers values and types.

use super::{Kind, Lowerer, SkeletonToken};
use crate::ast::*;
use crate::token::{integer_value, string_bytes};
use crate::{Operator, Symbol, TokenKind};

impl Lowerer<'_> {
    pub(super) fn value(&mut self) -> Expr {
        let span = self.span;
        let kind = match self.kind.unwrap_or(Kind::Ignored) {
            Kind::Phrase => return self.inner_phrase(Self::value),
            Kind::Identifier => match self.text() {
                "" => ExprKind::Error,
                text => ExprKind::Identifier(self.symbol(text)),
            },
            Kind::Integer => integer_value(self.text()).map_or(ExprKind::Error, ExprKind::Int),
            Kind::BinaryInteger => {
                let width = span.end - span.start - "0b".len() as u32;
                let binary = |value: i64| ExprKind::Binary { value: value.cast_unsigned(), width };
                integer_value(self.text()).map_or(ExprKind::Error, binary)
            }
            Kind::Boolean => ExprKind::Bool(self.text() == "true"),
            Kind::String | Kind::ConcatenatedString => text_literal(self.string_bytes(), false),
            Kind::Code => {
                let bytes = self.bytes();
                text_literal(bytes["[{".len()..bytes.len() - "}]".len()].into(), true)
            }
            Kind::Unset => {
                self.advance();
                ExprKind::Unset
            }
            Kind::ClassInstance => ExprKind::Instance(Box::new(self.class_reference())),
            Kind::BitSlice => ExprKind::BitSlice(self.slice()),
            Kind::ListSlice => ExprKind::ListSlice(self.slice()),
            kind => self.inside(|this| this.compound(kind)),
        };
        Expr { span, kind }
    }

    fn compound(&mut self, kind: Kind) -> ExprKind {
        match kind {
            Kind::Bits => ExprKind::Bits(self.rest(Self::value)),
            Kind::List => {
                let elements = self.all(|kind| !kind.is_type(), Self::value);
                match self.optional(Self::ty) {
                    Some(ty) => ExprKind::TypedList(Box::new((elements, ty))),
                    None => ExprKind::List(elements),
                }
            }
            Kind::Dag => {
                ExprKind::Dag(Box::new(Dag { operator: self.dag_argument(), arguments: self.rest(Self::dag_argument) }))
            }
            Kind::Operation => ExprKind::Call(self.call()),
            Kind::FieldAccess => ExprKind::Member(Box::new((self.value(), self.name()))),
            Kind::Paste => ExprKind::Paste(Box::new((self.value(), self.optional(Self::value)))),
            _ => ExprKind::Error,
        }
    }

    pub(super) fn string(&mut self) -> String {
        String::from_utf8_lossy(&self.string_bytes()).into_owned()
    }

    fn string_bytes(&mut self) -> Vec<u8> {
        match self.kind {
            Some(Kind::String) => string_bytes(&self.bytes()),
            _ => self.inside(|this| this.rest(Self::string_bytes)).concat(),
        }
    }

    pub(super) fn class_reference(&mut self) -> ClassRef {
        let span = self.span;
        self.inside(|this| ClassRef { span, name: this.name(), arguments: this.rest(Self::argument) })
    }

    fn argument(&mut self) -> Argument {
        if !self.is(Kind::NamedArgument) {
            return Argument { name: None, value: self.value() };
        }
        self.inside(|this| {
            let span = this.span;
            let name = if this.is(Kind::Identifier) {
                this.name()
            } else {
                Name { symbol: Symbol::new(&this.string()), span }
            };
            Argument { name: Some(name), value: this.value() }
        })
    }

    fn dag_argument(&mut self) -> DagArgument {
        match self.kind {
            Some(Kind::DagName) => DagArgument { value: None, name: Some(self.name()) },
            Some(Kind::NamedValue) => {
                self.inside(|this| DagArgument { value: Some(this.value()), name: Some(this.name()) })
            }
            _ => DagArgument { value: Some(self.value()), name: None },
        }
    }

    fn call(&mut self) -> Box<Call> {
        let (name, ty) = (self.name(), self.kind.is_some_and(Kind::is_type).then(|| self.ty()));
        let mut operands = Vec::new();
        while let Some(kind) = self.kind {
            match kind {
                Kind::Case => operands.extend(self.inside(|this| [this.value(), this.value()])),
                _ => operands.push(self.value()),
            }
        }
        Box::new(Call { operator: Operator::from_name(name.symbol.as_str()), name, ty, operands: operands.into() })
    }

    fn slice(&mut self) -> Box<Slice> {
        let trailing_comma =
            self.node_skeleton().ends_with(&[TokenKind::Comma, TokenKind::RightBracket].map(SkeletonToken::Token));
        self.inside(|this| Box::new(Slice { base: this.value(), ranges: this.rest(Self::range), trailing_comma }))
    }

    pub(super) fn range(&mut self) -> Range {
        if !self.is(Kind::Range) {
            return Range { start: self.value(), end: None, has_separator: false };
        }
        self.inside(|this| {
            let start = this.value();
            let has_separator = this.is(Kind::RangeSeparator);
            if has_separator {
                this.advance();
            }
            let mut end = this.value();
            if let (ExprKind::Int(value), false) = (&mut end.kind, has_separator) {
                *value = value.wrapping_neg();
            }
            Range { start, end: Some(end), has_separator }
        })
    }

    pub(super) fn ty(&mut self) -> Type {
        let span = self.span;
        let kind = match self.kind {
            Some(Kind::TypeIdentifier) => TypeKind::Named(self.name().symbol),
            Some(Kind::ListType) => TypeKind::List(Box::new(self.inside(Self::ty))),
            Some(Kind::BitsType) => integer_value(self.inside(Self::text)).map_or(TypeKind::Error, TypeKind::Bits),
            _ => match self.text() {
                "bit" => TypeKind::Bit,
                "code" => TypeKind::Code,
                "dag" => TypeKind::Dag,
                "int" => TypeKind::Int,
                "string" => TypeKind::String,
                _ => TypeKind::Error,
            },
        };
        Type { span, kind }
    }
}

fn text_literal(bytes: Vec<u8>, is_code: bool) -> ExprKind {
    match String::from_utf8(bytes) {
        Ok(text) if is_code => ExprKind::Code(text.into()),
        Ok(text) => ExprKind::String(text.into()),
        Err(error) => ExprKind::Bytes { bytes: error.into_bytes().into(), is_code },
    }
}
