//! Finds the names that are in scope at the cursor.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tdlens_records::{Class, Parameter, TargetKind};
use tdlens_syntax::TokenKind as T;
use tdlens_syntax::{Location, Operand};

use super::{Bracket, Context, Ty, split_at};
use crate::features::Kind;

/// A name that the text around the cursor declares.
pub(super) struct Local {
    pub(super) token: usize,
    kind: Kind,
    pub(super) origin: Origin,
}

/// The tokens that tell the type of a local name.
pub(super) enum Origin {
    Type(Range<usize>),
    Value(Range<usize>),
    ElementOf(Range<usize>),
}

pub(in crate::features) struct Name<'a> {
    pub(in crate::features) text: &'a str,
    pub(in crate::features) kind: Kind,
    pub(in crate::features) ty: Ty<'a>,
    /// The name's type as text, if the type is declared.
    pub(in crate::features) detail: Option<String>,
    pub(in crate::features) declaration: Option<Location>,
}

impl<'a> Name<'a> {
    pub(super) fn of_field(field: tdlens_records::Field<'a>) -> Name<'a> {
        let (ty, detail) = (Ty::of(field.ty), Some(field.ty.to_string()));
        Name { text: field.name, kind: Kind::Field, ty, detail, declaration: Some(field.declaration) }
    }
}

/// Keeps the first name of each spelling.
fn distinct_names<'a>(names: impl Iterator<Item = Name<'a>>) -> Vec<Name<'a>> {
    let mut seen = FxHashSet::default();
    names.filter(|name| seen.insert(name.text)).collect()
}

/// The class or multiclass whose arguments are being written.
pub(in crate::features) struct Template<'a> {
    pub(in crate::features) name: &'a str,
    pub(in crate::features) location: Location,
    pub(in crate::features) parameters: Vec<Parameter<'a>>,
    /// The index of the parameter that the argument at the cursor is for.
    pub(in crate::features) active: Option<usize>,
}

impl<'a> Context<'a> {
    /// Variables, template arguments and the fields of the record around the cursor. The innermost come first.
    pub(in crate::features) fn names(&self) -> Vec<Name<'a>> {
        let locals = self.locals();
        let declared = locals.iter().enumerate().rev().map(|(index, local)| Name {
            text: self.word(local.token),
            kind: local.kind,
            ty: self.type_of_local(local, &locals[..index], 0),
            detail: match &local.origin {
                Origin::Type(range) => Some(self.text[self.span(range.clone()).range()].to_owned()),
                _ => None,
            },
            declaration: None,
        });
        distinct_names(declared.chain(Ty::Record(self.parents()).fields()))
    }

    /// The fields that a `let` at the cursor may set. Outside a record that can be any field of the root. The fields
    /// are then ordered by their first mention, latest first.
    pub(in crate::features) fn settable_fields(&self) -> Vec<Name<'a>> {
        if self.is_in_record() {
            let own = self.names().into_iter().filter(|name| name.kind == Kind::Field && name.declaration.is_none());
            return distinct_names(Ty::Record(self.parents()).fields().into_iter().chain(own));
        }
        let mut seen = FxHashSet::default();
        let uses = self.records.references().filter(|each| each.target.kind == TargetKind::Field);
        let uses: Vec<_> = uses.filter(|each| seen.insert(each.target.declaration)).collect();
        distinct_names(uses.into_iter().rev().map(|each| Name {
            text: self.records.unit().text(each.target.declaration),
            kind: Kind::Field,
            ty: each.ty.map_or(Ty::Unknown, Ty::of),
            detail: each.ty.map(|ty| ty.to_string()),
            declaration: Some(each.target.declaration),
        }))
    }

    pub(in crate::features) fn is_in_multiclass(&self) -> bool {
        self.headers().any(|header| self.kind(header.start) == T::Multiclass)
    }

    /// Whether `NAME` is defined at the cursor.
    pub(in crate::features) fn has_name(&self) -> bool {
        self.headers().any(|header| matches!(self.kind(header.start), T::Class | T::Multiclass))
    }

    pub(in crate::features) fn template(&self, bracket: &Bracket) -> Option<Template<'a>> {
        if self.kind(bracket.opener) != T::Less
            || self.before(bracket.opener) != T::Identifier
            || self.holds_parameters(bracket)
        {
            return None;
        }
        let name = self.word(bracket.opener - 1);
        let is_parent =
            matches!(self.kind(self.head), T::Defm | T::Multiclass) && self.brackets[0].opener == bracket.opener;
        let is_first = is_parent && self.before(bracket.opener - 1) == T::Colon;
        let (location, parameters) = match self.records.class(name).filter(|_| !is_first) {
            Some(class) => (class.location(), class.parameters()),
            None => self.records.multiclass(name).filter(|_| is_parent).map(|it| (it.location(), it.parameters()))?,
        };
        let start = bracket.element_start();
        let active = match self.kind(start + 1) {
            T::Equals => parameters.iter().position(|parameter| parameter.name == self.word(start).trim_matches('"')),
            _ => Some(bracket.position()).filter(|&position| position < parameters.len()),
        };
        Some(Template { name, location, parameters, active })
    }

    /// The headers of the statements around the cursor, outermost first. The last header ends at the cursor.
    fn headers(&self) -> impl Iterator<Item = Range<usize>> {
        let chains =
            self.scopes.iter().map(|scope| scope.header.clone()).chain(std::iter::once(self.start..self.end()));
        chains.flat_map(|chain| self.split_chain(chain)).filter(|header| !header.is_empty())
    }

    /// Splits `foreach ... in let ... in def ...` into its statements.
    fn split_chain(&self, chain: Range<usize>) -> Vec<Range<usize>> {
        split_at(chain.clone(), chain.filter(|&index| matches!(self.kind(index), T::In | T::Then | T::Else)))
    }

    /// The parents of the record around the cursor, as far as the analysis knows them. If the cursor is in the list of
    /// parents, only the parents before the cursor count.
    pub(super) fn parents(&self) -> Vec<Class<'a>> {
        let header = self.headers().filter(|header| matches!(self.kind(header.start), T::Class | T::Def)).last();
        let list = header.and_then(|header| Some(self.find(header.clone(), T::Colon)? + 1..header.end));
        let finished = list.into_iter().flat_map(|list| self.split(list)).filter(|parent| parent.end < self.end());
        finished.filter_map(|parent| self.records.class(self.word(parent.start))).collect()
    }

    /// The local names in scope, in the order of the text. Global variables are left out, because the evaluator knows
    /// their values.
    pub(super) fn locals(&self) -> Vec<Local> {
        let mut locals = Vec::new();
        for header in self.headers() {
            let name = header.start + 1;
            match self.kind(header.start) {
                T::Foreach if header.end < self.end() => {
                    let origin = Origin::ElementOf(name + 2..header.end);
                    locals.push(Local { token: name, kind: Kind::LoopVariable, origin });
                }
                T::Class | T::Multiclass if self.kind(name + 1) == T::Less => {
                    let colon = self.find(header.clone(), T::Colon).unwrap_or(header.end);
                    let is_open = self.brackets.first().is_some_and(|bracket| bracket.opener == name + 1);
                    let list = self.split(name + 2..if is_open { colon } else { colon - 1 });
                    let finished = list.into_iter().filter(|parameter| parameter.end < self.end());
                    locals.extend(finished.filter_map(|parameter| self.declared(parameter, Kind::Parameter)));
                }
                _ => {}
            }
        }
        for range in self.scopes[1..].iter().flat_map(|scope| scope.declarations.clone()) {
            locals.extend(match self.kind(range.start) {
                T::Defvar => {
                    let origin = Origin::Value(range.start + 3..range.end);
                    Some(Local { token: range.start + 1, kind: Kind::Variable, origin })
                }
                _ => self.declared(range, Kind::Field),
            });
        }
        for bracket in &self.brackets {
            let operand = |position: usize| bracket.elements[position]..bracket.elements[position + 1] - 1;
            let Some((operator, _)) = self.operator(bracket.opener) else { continue };
            let operands = operator.facts().operands;
            for (position, declared) in operands.iter().enumerate().filter(|_| bracket.position() + 1 == operands.len())
            {
                let origin = match declared {
                    Operand::Element(_) => Origin::ElementOf(operand(1)),
                    Operand::Accumulator(_) => Origin::Value(operand(0)),
                    _ => continue,
                };
                locals.push(Local { token: bracket.elements[position], kind: Kind::Variable, origin });
            }
        }
        locals.retain(|local| self.kind(local.token) == T::Identifier);
        locals.sort_by_key(|local| local.token);
        locals
    }

    /// Reads `type name` or `type name = value`.
    pub(super) fn declared(&self, range: Range<usize>, kind: Kind) -> Option<Local> {
        let token = self.find(range.clone(), T::Equals).unwrap_or(range.end).checked_sub(1)?;
        let start = if self.kind(range.start) == T::Field { range.start + 1 } else { range.start };
        (start < token).then_some(Local { token, kind, origin: Origin::Type(start..token) })
    }
}
