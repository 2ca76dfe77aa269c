//! Infers the type of a half-typed value, and the type that is expected at the cursor.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tdlens_records::{Class, Record, Type, TypeKind, Value};
use tdlens_syntax::Operator;
use tdlens_syntax::TokenKind as T;

use super::names::{Local, Origin};
use super::{Bracket, Context, Name};
use crate::features::Kind;

/// How far a type is followed through variables, fields and brackets.
const DEPTH: u32 = 32;

/// A simplified type, with only the distinctions that completion needs.
#[derive(Clone)]
pub(in crate::features) enum Ty<'a> {
    Number,
    String,
    Dag,
    List(Box<Ty<'a>>),
    Record(Vec<Class<'a>>),
    /// One def, which may have fields that its classes lack.
    Def(Record<'a>),
    Unknown,
}

impl<'a> Ty<'a> {
    pub(in crate::features) fn of(ty: Type<'a>) -> Ty<'a> {
        match ty.kind() {
            TypeKind::Bit | TypeKind::Bits(_) | TypeKind::Int => Ty::Number,
            TypeKind::String => Ty::String,
            TypeKind::Dag => Ty::Dag,
            TypeKind::List(element) => Ty::of(element).list(),
            TypeKind::Record(classes) => Ty::Record(classes),
            TypeKind::Unknown => Ty::Unknown,
        }
    }

    pub(in crate::features) fn of_value(value: Value<'a>) -> Ty<'a> {
        value.as_record().map(Ty::Def).or(value.ty().map(Ty::of)).unwrap_or(Ty::Unknown)
    }

    fn list(self) -> Ty<'a> {
        Ty::List(Box::new(self))
    }

    fn element(self) -> Ty<'a> {
        if let Ty::List(element) = self { *element } else { Ty::Unknown }
    }

    /// Whether a value of type `other` may be used where `self` is expected.
    pub(in crate::features) fn accepts(&self, other: &Ty<'_>) -> bool {
        let is = |class: &Class<'_>, wanted: &Class<'_>| class.name() == wanted.name() || class.derives_from(*wanted);
        match (self, other) {
            (Ty::Unknown | Ty::Def(_), _) | (_, Ty::Unknown) => true,
            (Ty::Number, Ty::Number) | (Ty::String, Ty::String) | (Ty::Dag, Ty::Dag) => true,
            (Ty::List(wanted), Ty::List(element)) => wanted.accepts(element),
            (Ty::Record(wanted), Ty::Def(def)) => wanted.iter().all(|class| def.derives_from(*class)),
            (Ty::Record(wanted), Ty::Record(has)) => wanted.iter().all(|it| has.iter().any(|class| is(class, it))),
            _ => false,
        }
    }

    pub(in crate::features) fn fields(&self) -> Vec<Name<'a>> {
        let fields = match self {
            Ty::Record(classes) => classes.iter().flat_map(|class| class.fields()).collect(),
            Ty::Def(def) => def.fields(),
            _ => Vec::new(),
        };
        let mut seen = FxHashSet::default();
        fields.into_iter().filter(|field| seen.insert(field.name)).map(Name::of_field).collect()
    }

    fn field(&self, name: &str) -> Ty<'a> {
        let found = match self {
            Ty::Record(classes) => classes.iter().find_map(|class| class.field(name)).map(|field| Ty::of(field.ty)),
            Ty::Def(def) => def.field(name).map(|field| field.value.as_record().map_or(Ty::of(field.ty), Ty::Def)),
            _ => None,
        };
        found.unwrap_or(Ty::Unknown)
    }
}

impl<'a> Context<'a> {
    /// The type of the value before the dot at the cursor.
    pub(in crate::features) fn receiver(&self) -> Ty<'a> {
        self.type_of(self.end() - 1, &self.locals(), 0).unwrap_or(Ty::Unknown)
    }

    pub(in crate::features) fn expected(&self) -> Ty<'a> {
        if self.previous() == T::Paste {
            return Ty::Unknown;
        }
        self.brackets.iter().fold(self.expected_by_statement(), |outer, bracket| self.expected_in(bracket, outer))
    }

    /// The class in `!cast<Class>("` or `!exists<Class>("`.
    pub(in crate::features) fn class_to_look_in(&self) -> Option<Class<'a>> {
        let (operator, ty) = self.operator(self.end().checked_sub(1)?)?;
        self.records.class(self.word(ty.start)).filter(|_| matches!(operator, Operator::Cast | Operator::Exists))
    }

    fn expected_by_statement(&self) -> Ty<'a> {
        let Some(last) = self.split(self.head..self.end()).pop() else { return Ty::Unknown };
        match self.kind(self.head) {
            T::Let => {
                let name = self.field_being_set();
                let field = self.settable_fields().into_iter().find(|field| Some(field.text) == name);
                field.map_or(Ty::Unknown, |field| field.ty)
            }
            T::If => Ty::Number,
            _ if self.is_in_record() && self.is_type(self.head) => self.declared_type(last),
            _ => Ty::Unknown,
        }
    }

    fn declared_type(&self, range: Range<usize>) -> Ty<'a> {
        self.declared(range, Kind::Field).map_or(Ty::Unknown, |local| self.type_of_local(&local, &[], 0))
    }

    fn expected_in(&self, bracket: &Bracket, outer: Ty<'a>) -> Ty<'a> {
        let follows_value = matches!(self.before(bracket.opener), T::Identifier | T::RightBracket | T::RightParen);
        match self.kind(bracket.opener) {
            T::Less if self.holds_parameters(bracket) => self.declared_type(bracket.element_start()..self.end()),
            T::Less => {
                let ty = self.template(bracket).and_then(|template| Some(template.parameters[template.active?].ty));
                ty.map_or(Ty::Unknown, Ty::of)
            }
            T::LeftBracket if !follows_value => outer.element(),
            T::LeftBracket | T::LeftBrace => Ty::Number,
            _ => self.operator(bracket.opener).map_or(Ty::Unknown, |(it, _)| self.expected_operand(it, bracket, outer)),
        }
    }

    fn expected_operand(&self, operator: Operator, bracket: &Bracket, result: Ty<'a>) -> Ty<'a> {
        use Operator::*;
        match (operator, bracket.position()) {
            (If, 1 | 2) | (ListConcat | ListRemove | Tail, _) | (Filter | Sort, 1) | (Foldl, 0 | 4) => result,
            (Cond | Switch, _) if self.find(bracket.element_start()..self.end(), T::Colon).is_some() => result,
            (ListSplat, 0) | (Foreach, 2) => result.element(),
            (Head | ListFlatten, 0) => result.list(),
            (Eq | Ne, 1) => match self.type_of(bracket.element_start() - 1, &self.locals(), 0) {
                Some(Ty::Def(def)) => Ty::Record(def.parents()),
                other => other.unwrap_or(Ty::Unknown),
            },
            (Add | And | Div | If | ListSplat | LogTwo | Mul | Not | Or | Shl | Sra | Srl | Sub | Xor, _) => Ty::Number,
            (Find | Match | Substr, 0) | (StrConcat | ToLower | ToUpper, _) => Ty::String,
            (Con, _) => Ty::Dag,
            _ => Ty::Unknown,
        }
    }

    pub(super) fn type_of_local(&self, local: &Local, earlier: &[Local], depth: u32) -> Ty<'a> {
        let of_value = |range: &Range<usize>| self.type_of(range.end, earlier, depth + 1).filter(|_| !range.is_empty());
        let ty = match &local.origin {
            Origin::Type(range) => Some(self.written_type(range.start)),
            Origin::Value(range) => of_value(range),
            Origin::ElementOf(range) => of_value(range).map(|ty| if let Ty::Number = ty { ty } else { ty.element() }),
        };
        ty.unwrap_or(Ty::Unknown)
    }

    fn written_type(&self, start: usize) -> Ty<'a> {
        let lists = (0..DEPTH as usize).take_while(|level| self.kind(start + 2 * level) == T::List).count();
        let innermost = match self.kind(start + 2 * lists) {
            T::Bit | T::Bits | T::Int => Ty::Number,
            T::Code | T::String => Ty::String,
            T::Dag => Ty::Dag,
            _ => self.records.class(self.word(start + 2 * lists)).map_or(Ty::Unknown, |class| Ty::Record(vec![class])),
        };
        (0..lists).fold(innermost, |ty, _| ty.list())
    }

    /// The type of the value that ends just before the token `end`. The value is read backwards.
    fn type_of(&self, end: usize, locals: &[Local], depth: u32) -> Option<Ty<'a>> {
        let last = end.checked_sub(1).filter(|_| depth < DEPTH)?;
        let inner = |end| self.type_of(end, locals, depth + 1);
        Some(match self.kind(last) {
            T::Integer | T::BinaryInteger | T::True | T::False | T::RightBrace => Ty::Number,
            T::StringLiteral | T::CodeLiteral => Ty::String,
            T::Identifier if self.before(last) == T::Dot => inner(last - 1)?.field(self.word(last)),
            T::Identifier => self.type_of_name(self.word(last), locals, depth)?,
            T::Greater => {
                let opener = self.opener_of(last)?;
                match self.before(opener) {
                    T::RightBracket => self.written_type(opener + 1).list(),
                    _ => self.written_type(opener.checked_sub(1)?),
                }
            }
            T::RightBracket => {
                let opener = self.opener_of(last)?;
                let elements = self.split(opener + 1..last);
                if !matches!(self.before(opener), T::Identifier | T::RightBracket | T::RightParen) {
                    return Some(inner(elements[0].end).unwrap_or(Ty::Unknown).list());
                }
                let is_slice = elements.len() > 1 || self.find(opener + 1..last, T::Ellipsis).is_some();
                if is_slice { inner(opener)? } else { inner(opener)?.element() }
            }
            T::RightParen => {
                use Operator::*;
                let opener = self.opener_of(last)?;
                let Some((operator, ty)) = self.operator(opener) else { return Some(Ty::Dag) };
                let operand = |position: usize| inner(self.split(opener + 1..last).get(position)?.end);
                match operator {
                    Cast | GetDagArg | GetDagOp if !ty.is_empty() => self.written_type(ty.start),
                    Instances => self.written_type(ty.start).list(),
                    Foldl | ListConcat | ListRemove | Tail => operand(0)?,
                    Filter | If | Sort => operand(1)?,
                    Head | ListFlatten => operand(0)?.element(),
                    ListSplat => operand(0)?.list(),
                    Range => Ty::Number.list(),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn type_of_name(&self, name: &str, locals: &[Local], depth: u32) -> Option<Ty<'a>> {
        if let Some(index) = locals.iter().rposition(|local| self.word(local.token) == name) {
            return Some(self.type_of_local(&locals[index], &locals[..index], depth));
        }
        let field = self.parents().iter().find_map(|parent| parent.field(name)).map(|field| Ty::of(field.ty));
        let global =
            || self.records.globals().find(|global| global.name == name).map(|global| Ty::of_value(global.value));
        field.or_else(|| self.records.def(name).map(Ty::Def)).or_else(global)
    }
}
