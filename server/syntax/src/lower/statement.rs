//! Lowers statements, and the items of a record body.

use std::sync::Arc;

use super::{Kind, Lowerer};
use crate::ast::*;
use crate::check::Hole;

impl<'a> Lowerer<'a> {
    /// The sibling statements and the holes that start before `end`.
    pub(super) fn statements(&mut self, end: u32) -> Vec<Arc<Statement>> {
        let mut statements = Vec::new();
        loop {
            if let Some(hole) = self.hole_before(end) {
                statements.push(Arc::new(Statement { span: hole.span, kind: self.broken(hole) }));
            } else if self.has_phrase_before(end) {
                statements.push(self.undisputed_statement());
            } else {
                return statements;
            }
        }
    }

    /// Lowers the next statement. If the grammar rejects one of its phrases, the result is a `Broken` node.
    fn undisputed_statement(&mut self) -> Arc<Statement> {
        let phrase = self.text.phrases[self.next_phrase];
        let outer = std::mem::take(&mut self.is_disputed);
        let statement = self.phrase(Self::statement);
        if !std::mem::replace(&mut self.is_disputed, outer) {
            return statement;
        }
        let [first, last] = [phrase.start, phrase.end - 1].map(|index| self.text.tokens[index as usize].span);
        Arc::new(Statement { span: first.to(last), kind: disputed() })
    }

    fn broken(&mut self, hole: &'a Hole) -> StatementKind {
        let mut body = Block { braced: true, statements: self.statements(hole.span.end) };
        let mut reading = Reading::Skipped;
        if let Some(Statement { mut kind, .. }) = self.repair(hole, Self::statement).map(Arc::unwrap_or_clone) {
            let placeholder = match &mut kind {
                StatementKind::Multiclass(Multiclass { body, .. })
                | StatementKind::Defset(Defset { body, .. })
                | StatementKind::Foreach(Foreach { body, .. })
                | StatementKind::Let(Let { body, .. })
                | StatementKind::If(If { then: body, .. }) => Some(body),
                _ => None,
            };
            if let Some(placeholder) = placeholder {
                *placeholder = Block { braced: true, statements: std::mem::take(&mut body.statements) };
            }
            if body.statements.is_empty() {
                body.statements.push(Arc::new(Statement { span: hole.span, kind }));
                reading = Reading::Repaired;
            }
        }
        StatementKind::Broken(Broken { keyword: hole.keyword, name: hole.name, reading, body })
    }

    fn statement(&mut self) -> Arc<Statement> {
        let (span, kind) = (self.span, self.kind);
        Arc::new(Statement { span, kind: self.inside(|this| this.statement_kind(kind)) })
    }

    fn statement_kind(&mut self, kind: Option<Kind>) -> StatementKind {
        match kind.unwrap_or(Kind::Ignored) {
            Kind::IncludeStatement => StatementKind::Include(Include { span: self.span, path: self.string().into() }),
            Kind::ClassStatement => StatementKind::Class(Class {
                name: self.name(),
                parameters: self.parameters(),
                parents: self.parents(),
                body: self.items(),
            }),
            Kind::DefStatement => {
                StatementKind::Def(Def { name: self.record_name(), parents: self.parents(), body: self.items() })
            }
            Kind::DefmStatement => StatementKind::Defm(Defm { name: self.record_name(), parents: self.parents() }),
            Kind::MulticlassStatement => StatementKind::Multiclass(Multiclass {
                name: self.name(),
                parameters: self.parameters(),
                parents: self.parents(),
                body: self.block(),
            }),
            Kind::DefvarStatement => StatementKind::Defvar(self.defvar()),
            Kind::DeftypeStatement => StatementKind::Deftype(Deftype { name: self.name(), ty: self.ty() }),
            Kind::DefsetStatement => {
                StatementKind::Defset(Defset { ty: self.ty(), name: self.name(), body: self.block() })
            }
            Kind::ForeachStatement => {
                let (variable, braced_ranges) = (self.name(), self.is(Kind::RangeList));
                let ranges = if braced_ranges { self.range_list() } else { [self.range()].into() };
                StatementKind::Foreach(Foreach { variable, ranges, braced_ranges, body: self.block() })
            }
            Kind::IfStatement => StatementKind::If(If {
                condition: self.value(),
                then: self.block(),
                otherwise: self.optional(Self::block),
            }),
            Kind::LetStatement => {
                let bindings = self.all(|kind| kind == Kind::Binding, |this| this.inside(Self::binding));
                StatementKind::Let(Let { bindings, body: self.block() })
            }
            Kind::AssertStatement => StatementKind::Assert(self.assert()),
            Kind::DumpStatement => StatementKind::Dump(self.value()),
            _ => disputed(),
        }
    }

    fn block(&mut self) -> Block {
        if self.is(Kind::Block) {
            let end = self.span.end;
            return Block { braced: true, statements: self.inside(|this| this.statements(end)) };
        }
        Block { braced: false, statements: Vec::from_iter(self.optional(|this| this.inner_phrase(Self::statement))) }
    }

    fn record_name(&mut self) -> Option<Expr> {
        let is_nameless = matches!(self.kind, None | Some(Kind::ClassReference | Kind::RecordBody));
        (!is_nameless).then(|| self.value())
    }

    fn parameters(&mut self) -> Box<[Parameter]> {
        if !self.is(Kind::ParameterList) {
            return Box::default();
        }
        let parameter = |this: &mut Self| {
            let Field { ty, name, value, .. } = this.inside(Self::field);
            Parameter { ty, name, default: value }
        };
        self.inside(|this| this.rest(parameter))
    }

    fn parents(&mut self) -> Box<[ClassRef]> {
        self.all(|kind| kind == Kind::ClassReference, Self::class_reference)
    }

    fn items(&mut self) -> Box<[Item]> {
        if !self.is(Kind::RecordBody) {
            return Box::default();
        }
        let end = self.span.end;
        let next = |this: &mut Self| match this.hole_before(end) {
            Some(hole) => {
                Some(Item { span: hole.span, kind: ItemKind::Broken(this.repair(hole, Self::item).map(Box::new)) })
            }
            None => this.has_phrase_before(end).then(|| this.phrase(Self::item)),
        };
        self.inside(|this| std::iter::from_fn(|| next(this)).collect())
    }

    fn item(&mut self) -> Item {
        let (span, kind) = (self.span, self.kind);
        let kind = self.inside(|this| match kind {
            Some(Kind::FieldDeclaration) => ItemKind::Field(this.field()),
            Some(Kind::FieldAssignment) => ItemKind::Let(this.binding()),
            Some(Kind::DefvarStatement) => ItemKind::Defvar(this.defvar()),
            Some(Kind::AssertStatement) => ItemKind::Assert(this.assert()),
            Some(Kind::DumpStatement) => ItemKind::Dump(this.value()),
            _ => ItemKind::Broken(None),
        });
        Item { span, kind }
    }

    fn field(&mut self) -> Field {
        let marked = self.is(Kind::FieldKeyword);
        if marked {
            self.advance();
        }
        Field { marked, ty: self.ty(), name: self.name(), value: self.optional(Self::value) }
    }

    fn binding(&mut self) -> Binding {
        Binding {
            mode: self.is(Kind::Mode).then(|| self.name()),
            name: self.name(),
            bits: if self.is(Kind::RangeList) { self.range_list() } else { Box::default() },
            value: self.value(),
        }
    }

    fn range_list(&mut self) -> Box<[Range]> {
        self.inside(|this| this.rest(Self::range))
    }

    fn defvar(&mut self) -> Defvar {
        Defvar { name: self.name(), value: self.value() }
    }

    fn assert(&mut self) -> Assert {
        Assert { condition: self.value(), message: self.value() }
    }
}

fn disputed() -> StatementKind {
    StatementKind::Broken(Broken { keyword: None, name: None, reading: Reading::Disputed, body: Block::default() })
}
