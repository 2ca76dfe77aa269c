//! Evaluates `def` and `defm` statements.

use smallvec::SmallVec;
use tdlens_syntax::ast::{ClassRef, Def, Defm, Expr, ExprKind};
use tdlens_syntax::{Operator, Span};

use super::Machine;
use super::expand::Expansion;
use super::expr::Mode;
use super::report::WorkItem;
use crate::TargetKind;
use crate::limits::deeper;
use crate::store::{Deferred, Draft, Head, Health, MulticlassId, Namespace, Op, Owner, RecordKind, Type, Value, flags};

/// The identifier that a name starts with.
fn leading_identifier(mut name: &Expr) -> Option<Span> {
    loop {
        name = match &name.kind {
            ExprKind::Identifier(_) => return Some(name.span),
            ExprKind::Instance(reference) => return Some(reference.name.span),
            ExprKind::Paste(paste) => &paste.0,
            ExprKind::Member(member) => &member.0,
            ExprKind::ListSlice(slice) | ExprKind::BitSlice(slice) => &slice.base,
            _ => return None,
        };
    }
}

impl Machine<'_> {
    pub(super) fn def(&mut self, def: &Def, span: Span) {
        let keyword = Span::new(span.start, span.start + "def".len() as u32);
        let draft = match self.object_name(def.name.as_ref()) {
            Some(name) => {
                let name = match &def.name {
                    Some(written) if self.store.type_of(name) != Some(Type::STRING) => {
                        self.misfit(self.at(written.span), "a string as the name", name)
                    }
                    _ => name,
                };
                let place = def.name.as_ref().and_then(leading_identifier).unwrap_or(keyword);
                self.new_draft(name, RecordKind::Named, place, span)
            }
            None => {
                let name = self.anonymous_name();
                self.new_draft(name, RecordKind::Nameless, keyword, span)
            }
        };
        self.working_on(WorkItem::of(&draft), |machine| {
            machine.record = Some(draft);
            machine.record_body(&def.parents, &def.body);
        });
        if let Some(draft) = self.record.take() {
            self.add_deferred(Deferred::Def(draft));
        }
    }

    pub(super) fn anonymous_number(&mut self) -> u32 {
        self.store.state.anonymous_names += 1;
        self.store.state.anonymous_names - 1
    }

    fn anonymous_name(&mut self) -> Value {
        let number = self.anonymous_number();
        self.store.intern(Head::Anonymous(number), Type::STRING, &[])
    }

    pub(super) fn anonymous_spelling(&mut self, number: u32) -> Value {
        // A target has tens of thousands of these, and `format!` would allocate for each.
        let mut name = SmallVec::<[u8; 32]>::from_slice(b"anonymous_");
        name.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        self.store.string(&name, false)
    }

    /// Evaluates the name of a def or defm, or returns `None` if there is none. A name that is not a string becomes an
    /// error only when a record gets it.
    fn object_name(&mut self, written: Option<&Expr>) -> Option<Value> {
        let name = self.value_in(Mode::Name, written?, Some(Type::STRING));
        Some(self.with_multiclass_name(name)).filter(|&name| name != Value::UNSET)
    }

    /// In a multiclass, puts `NAME` in front of a name that does not use `NAME`.
    pub(super) fn with_multiclass_name(&mut self, name: Value) -> Value {
        match self.multiclass_name() {
            Some(prefix) if !self.contains(name, prefix) => {
                self.apply(Op::Bang(Operator::StrConcat), Type::STRING, &[prefix, name])
            }
            _ => name,
        }
    }

    fn contains(&mut self, value: Value, parameter: Value) -> bool {
        let count = if self.store.flags(value) & flags::PARAMETER == 0 { 0 } else { self.store.items(value).len() };
        value == parameter
            || (0..count)
                .any(|position| self.tick(1) && deeper(|| self.contains(self.store.items(value)[position], parameter)))
    }

    pub(super) fn defm(&mut self, defm: &Defm) {
        let name = self.object_name(defm.name.as_ref()).unwrap_or_else(|| {
            let anonymous = self.anonymous_name();
            self.with_multiclass_name(anonymous)
        });
        let is_class = |reference: &ClassRef| self.store.class_names.get(&reference.name.symbol).is_some();
        let first_class =
            defm.parents.iter().skip(1).position(is_class).map_or(defm.parents.len(), |position| position + 1);
        let (multiclasses, classes) = defm.parents.split_at(first_class);
        let (mut deferred, bytes_before) = (Vec::new(), self.waiting_bytes);
        for reference in multiclasses {
            let expansion = Expansion::by_defm(self.waiting.is_empty());
            if self.expand_multiclass(reference, name, expansion, &mut deferred).is_none() {
                // The unknown multiclass may have been meant as a parent class of the defs so far.
                self.each_def(&mut deferred, &mut |_, draft| draft.degrade(Health::MissingParents));
            }
        }
        for reference in classes {
            let parent = self.parent(reference);
            self.each_def(&mut deferred, &mut |machine, draft| machine.inherit(draft, parent.as_ref()));
        }
        self.each_def(&mut deferred, &mut |machine, draft| {
            draft.degrade(machine.health_of_new());
            machine.apply_lets(draft);
        });
        deferred.into_iter().for_each(|statement| self.add_deferred(statement));
        if self.waiting.is_empty() {
            self.waiting_bytes = bytes_before;
        }
    }

    fn each_def(&mut self, deferred: &mut [Deferred], change: &mut impl FnMut(&mut Self, &mut Draft)) {
        for statement in deferred {
            match statement {
                Deferred::Def(draft) => self.working_on(WorkItem::of(draft), |machine| change(machine, draft)),
                Deferred::Loop(inner) => deeper(|| self.each_def(&mut inner.deferred, change)),
                Deferred::Check(..) => {}
            }
        }
    }

    /// Expands the multiclass with `name` as its `NAME`, and adds the resulting statements to `deferred`.
    pub(super) fn expand_multiclass(
        &mut self,
        reference: &ClassRef,
        name: Value,
        mut expansion: Expansion,
        deferred: &mut Vec<Deferred>,
    ) -> Option<MulticlassId> {
        let Some(id) = self.multiclass_named(reference) else {
            self.skip_arguments(reference);
            self.lose_defs(name, reference.name.span);
            return None;
        };
        let (arguments, location) =
            self.parent_arguments(reference, Owner::Multiclass(id), expansion.passing(self.unit.version()));
        expansion.enter(id, location, &self.bind(Owner::Multiclass(id), &arguments, Some(name)));
        // A multiclass that uses itself expands to the statements that it has so far.
        let own = self.is_open(Owner::Multiclass(id)).then(|| self.waiting.first().cloned()).flatten();
        let multiclass = self.store.multiclass(id).clone();
        self.expand(own.as_ref().unwrap_or(&multiclass.deferred), &mut expansion, Some(deferred));
        Some(id)
    }

    fn multiclass_named(&mut self, reference: &ClassRef) -> Option<MulticlassId> {
        let (name, span) = (reference.name.symbol, reference.name.span);
        if let Some(&id) = self.store.multiclass_names.get(&name) {
            self.mention(span, TargetKind::Multiclass, self.store.multiclass_location(id), None);
            return Some(id);
        }
        if !self.is_lost(name.as_str().as_bytes()) {
            let message = match self.store.class_names.get(&name) {
                Some(_) => format!("`{name}` is a class, and a multiclass must come first; use `def` for one record"),
                None => format!("unknown multiclass `{name}`"),
            };
            self.note_missing_name((self.at(span), None), Namespace::Multiclasses, name.as_str());
            self.unknown((name, self.at(span)), message, |machine, nearest| {
                nearest.offer_all(machine.store.multiclass_names.iter().map(|&(name, _)| name));
                machine.offer_classes(nearest);
            });
        }
        None
    }
}
