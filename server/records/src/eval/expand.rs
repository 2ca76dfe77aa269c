//! Expands the deferred statements of loops and multiclasses once their variables have values.

use tdlens_syntax::{Diagnostic, Feature, Location, Operator, TableGenVersion};

use super::Machine;
use super::arguments::{Arguments, Passing};
use super::report::WorkItem;
use super::resolve::Stage;
use super::substitution::Bindings;
use crate::UNRESOLVED_VALUE;
use crate::limits::deeper;
use crate::store::{ChainKind, ChainStep, Deferred, Head, Link, Loop, MulticlassId, Op, Type, Value, Values, Var};

#[derive(Default)]
pub struct Expansion {
    variables: Vec<(Var, Value)>,
    /// The `defm` and the loop iterations that lead here, outermost first.
    steps: Vec<(Location, ChainKind)>,
    /// No loop or multiclass encloses the expansion, so the list of every loop must be known now.
    is_final: bool,
    is_inherited: bool,
    open_loops: usize,
}

impl Expansion {
    pub fn by_defm(is_final: bool) -> Expansion {
        Expansion { is_final, ..Expansion::default() }
    }

    pub fn inherited() -> Expansion {
        Expansion { is_inherited: true, ..Expansion::default() }
    }

    pub fn passing(&self, version: TableGenVersion) -> Passing {
        if self.is_inherited && !version.has(Feature::CheckedMulticlassParents) {
            Passing::AsWritten
        } else {
            Passing::Converted
        }
    }

    pub fn enter(&mut self, multiclass: MulticlassId, location: Location, arguments: &[(Var, Value)]) {
        self.variables.extend(arguments);
        self.steps.push((location, ChainKind::Defm { multiclass, in_locs: !self.is_inherited }));
    }
}

impl Machine<'_> {
    /// Runs `read`, and returns the statements that it defers for the loop or multiclass being read.
    pub(super) fn collect(&mut self, read: impl FnOnce(&mut Self)) -> Vec<Deferred> {
        self.waiting.push(Vec::new());
        read(self);
        self.waiting.pop().unwrap_or_default()
    }

    pub(super) fn add_deferred(&mut self, statement: Deferred) {
        let open_loops = self.waiting.len() - usize::from(self.multiclass_name().is_some());
        let mut waiting = self.waiting.pop();
        match statement {
            Deferred::Loop(inner) if open_loops == 0 => {
                self.expand_loop(&inner, &mut Expansion::by_defm(waiting.is_none()), waiting.as_mut());
            }
            statement => self.emit(statement, waiting.as_mut()),
        }
        self.waiting.extend(waiting);
    }

    /// Adds the statement to `waiting` if that is given, and otherwise carries it out.
    fn emit(&mut self, statement: Deferred, waiting: Option<&mut Vec<Deferred>>) {
        match (statement, waiting) {
            (statement, Some(waiting)) => {
                self.waiting_bytes +=
                    if let Deferred::Def(draft) = &statement { draft.bytes() } else { size_of::<Deferred>() };
                waiting.push(statement);
            }
            (Deferred::Def(draft), None) => self.add_def(draft),
            (Deferred::Check(check, chain), None) => {
                let item = WorkItem::statement(check.origin, chain);
                self.working_on(item, |machine| machine.run_lone_check(check));
            }
            (Deferred::Loop(_), None) => {}
        }
    }

    pub(super) fn expand(
        &mut self,
        deferred: &[Deferred],
        expansion: &mut Expansion,
        mut out: Option<&mut Vec<Deferred>>,
    ) {
        let variables = Arguments::from_slice(&expansion.variables);
        let mut for_defs = Bindings::new(self, &variables, Stage::IN_RECORD);
        for statement in deferred {
            if !self.tick(1 + expansion.steps.len()) {
                return;
            }
            match statement {
                Deferred::Def(draft) => {
                    let mut draft = draft.clone();
                    draft.chain = self.extend_chain(draft.chain, expansion);
                    self.working_on(WorkItem::of(&draft), |machine| {
                        machine.substitute_draft(&mut for_defs, &mut draft)
                    });
                    self.emit(Deferred::Def(draft), out.as_deref_mut());
                }
                &Deferred::Check(check, chain) => {
                    let chain = self.extend_chain(chain, expansion);
                    let item = WorkItem::statement(check.origin, chain);
                    let mut bindings = Bindings::new(self, &expansion.variables, Stage::OUTSIDE);
                    let check = self.working_on(item, |machine| machine.substitute_check(&mut bindings, check));
                    self.emit(Deferred::Check(check, chain), out.as_deref_mut());
                }
                Deferred::Loop(inner) => deeper(|| self.expand_loop(inner, expansion, out.as_deref_mut())),
            }
        }
    }

    fn extend_chain(&mut self, inner: Link, expansion: &Expansion) -> Link {
        expansion.steps.iter().rev().fold(inner, |inner, &(location, mut kind)| {
            if let ChainKind::Defm { in_locs, .. } = &mut kind {
                *in_locs &= expansion.open_loops == 0;
            }
            Some(self.store.chains.push(ChainStep { location, kind, inner }))
        })
    }

    fn expand_loop(&mut self, each: &Loop, expansion: &mut Expansion, mut out: Option<&mut Vec<Deferred>>) {
        let list = self.with_culprit(each.origin, |machine| machine.loop_list(each, expansion));
        expansion.open_loops += 1;
        if let Some(elements) = self.store.as_list(list).map(Values::from_slice) {
            for element in elements {
                self.expand_round(each, element, expansion, out.as_deref_mut());
            }
        } else if expansion.is_final {
            self.unknown_loop(each, list, expansion);
        } else {
            let mut deferred = Vec::new();
            self.expand(&each.deferred, expansion, Some(&mut deferred));
            self.emit(Deferred::Loop(Loop { list, deferred, ..*each }), out);
        }
        expansion.open_loops -= 1;
    }

    fn expand_round(&mut self, each: &Loop, value: Value, expansion: &mut Expansion, out: Option<&mut Vec<Deferred>>) {
        if !self.tick(1 + expansion.variables.len()) {
            return;
        }
        let Some(variable) = each.variable else { return self.expand(&each.deferred, expansion, out) };
        let location = self.store.location(each.origin);
        self.note_value(location, value);
        expansion.variables.push((Var::plain(variable), value));
        expansion.steps.push((location, ChainKind::Round { variable, value }));
        self.expand(&each.deferred, expansion, out);
        expansion.variables.pop();
        expansion.steps.pop();
    }

    fn loop_list(&mut self, each: &Loop, expansion: &Expansion) -> Value {
        let mut bindings = Bindings::new(self, &expansion.variables, Stage::OUTSIDE);
        let list = self.substitute(&mut bindings, each.list);
        let Some((ty, mut operands)) = self.as_choice(list).filter(|_| expansion.is_final) else { return list };
        // The number of records cannot wait, so a condition such as `!exists` is decided now.
        let mut bindings = Bindings::new(self, &expansion.variables, Stage::LAST_OUTSIDE);
        operands[0] = self.substitute(&mut bindings, operands[0]);
        self.apply(Op::Bang(Operator::If), ty, &operands)
    }

    /// The type and operands of an `!if`.
    fn as_choice(&self, value: Value) -> Option<(Type, Values)> {
        let node = self.store.node(value).filter(|node| matches!(node.head, Head::Op(Op::Bang(Operator::If), _)))?;
        Some((node.ty, Values::from_slice(self.store.items(value))))
    }

    fn unknown_loop(&mut self, each: &Loop, list: Value, expansion: &Expansion) {
        let (chain, location) = (self.extend_chain(None, expansion), self.store.location(each.origin));
        self.working_on(WorkItem::statement(each.origin, chain), |machine| {
            let condition =
                machine.as_choice(list).filter(|_| each.variable.is_none()).map(|(_, operands)| operands[0]);
            match condition {
                Some(condition) if !condition.is_pending() => {
                    _ = machine.misfit(location, "a bit or number as the condition", condition)
                }
                _ if machine.store.holds_poison(list) => {}
                _ => {
                    let what = if condition.is_some() { "condition" } else { "list of this loop" };
                    let message = format!("the {what} is not known: {}", machine.explain(list, None));
                    machine.report(Diagnostic::new(&UNRESOLVED_VALUE, location, message));
                }
            }
        });
        let mut bindings = Bindings::new(self, &expansion.variables, Stage::IN_RECORD);
        self.quietly(|machine| {
            machine.lose_names_in(&each.deferred, &mut |machine, name| machine.substitute(&mut bindings, name))
        });
    }

    /// Adds a loop whose list is unknown because of a reported mistake.
    pub(super) fn add_unknown_loop(&mut self, deferred: Vec<Deferred>, span: tdlens_syntax::Span) {
        let origin = self.origin_at(span);
        self.add_deferred(Deferred::Loop(Loop { variable: None, origin, list: Value::POISON, deferred }));
    }
}
