//! Substituting variables in a value, and applying the operators that this makes ready.

use tdlens_syntax::{Operator, Symbol};

use super::Machine;
use crate::limits::{self, deeper};
use crate::store::{Bits, Head, Node, Op, Origin, Store, Type, Value, Values, Var, flags};

/// Where variables get their values from.
pub trait Source {
    fn pass(&self) -> Pass<'static>;

    fn look_up(&mut self, machine: &mut Machine<'_>, var: Var) -> Option<Value>;

    fn rename(&self, _anonymous: Value) -> Option<Value> {
        None
    }
}

/// What decides the operators that look at the records defined so far.
#[derive(Clone, Copy)]
pub struct Stage {
    pub in_record: bool,
    /// Nothing will be substituted after this, so what is still missing is an error.
    pub is_final: bool,
}

impl Stage {
    pub const OUTSIDE: Stage = Stage { in_record: false, is_final: false };
    pub const LAST_OUTSIDE: Stage = Stage { in_record: false, is_final: true };
    pub const IN_RECORD: Stage = Stage { in_record: true, is_final: false };
    pub const FINAL: Stage = Stage { in_record: true, is_final: true };
}

#[derive(Clone, Copy)]
pub struct Pass<'h> {
    /// Names the results of this pass in the memo.
    pub session: u64,
    /// The flags of the values that it can change.
    pub mask: u32,
    pub stage: Stage,
    /// A bit that refers to an unset bit stays a reference, which is how instruction encodings name their operands.
    pub keeps_unset_bits: bool,
    pub hidden: Option<&'h Hidden<'h>>,
}

/// The variables of an enclosing operator such as `!foreach`, which no source may replace.
pub struct Hidden<'h> {
    names: [Option<Symbol>; 2],
    outer: Option<&'h Hidden<'h>>,
}

impl<'h> Hidden<'h> {
    fn new(store: &Store, node: &Node, outer: Option<&'h Hidden<'h>>) -> Hidden<'h> {
        let items = store.items[node.items].iter().enumerate();
        let mut names = items.filter(|&(position, _)| Store::is_binder(node.head, position));
        let mut next = || names.next().and_then(|(_, &variable)| store.as_var(variable)).map(|var| var.name);
        Hidden { names: [next(), next()], outer }
    }

    fn hides(innermost: Option<&Hidden<'_>>, var: Var) -> bool {
        let mut all = std::iter::successors(innermost, |hidden| hidden.outer);
        all.any(|hidden| hidden.names.iter().any(|&name| name.map(Var::plain) == Some(var)))
    }
}

const MEMO_SIZE: usize = 1 << 12;

/// Recent results. Values share their parts, as the bits of a field do, and each part is then resolved once.
pub struct Memo {
    entries: Box<[(u64, Value, Value); MEMO_SIZE]>,
    sessions: u64,
}

impl Default for Memo {
    fn default() -> Memo {
        Memo { entries: Box::new([(0, Value::UNSET, Value::UNSET); MEMO_SIZE]), sessions: 0 }
    }
}

fn binds_variables(head: Head) -> bool {
    matches!(head, Head::Op(Op::Bang(operator), _) if operator.declares_variables())
}

impl Machine<'_> {
    pub(super) fn new_pass(&mut self, mask: u32, stage: Stage) -> Pass<'static> {
        let late = if stage.is_final { flags::LATE } else { 0 };
        Pass {
            session: self.new_session(),
            mask: mask | late | flags::RIPE,
            stage,
            keeps_unset_bits: false,
            hidden: None,
        }
    }

    fn new_session(&mut self) -> u64 {
        self.memo.sessions += 1;
        self.memo.sessions
    }

    /// The value of a variable that is met while its own value is being resolved.
    pub(super) fn cycle(&mut self) -> Option<Value> {
        self.cycles += 1;
        None
    }

    #[inline]
    pub(super) fn substitute(&mut self, source: &mut impl Source, value: Value) -> Value {
        let pass = source.pass();
        self.resolve(source, &pass, value)
    }

    /// Like [`Machine::substitute`], blaming the place where the value was written for what goes wrong.
    #[inline]
    pub(super) fn substitute_written(&mut self, source: &mut impl Source, value: Value, origin: Origin) -> Value {
        if self.store.flags(value) & source.pass().mask == 0 {
            return value;
        }
        self.blaming(origin, |machine| machine.substitute(source, value))
    }

    #[inline]
    fn resolve(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value) -> Value {
        match value.is_pending().then(|| self.store.nodes[value.index() as u32]) {
            Some(node) if node.flags & pass.mask != 0 => self.resolve_pending(source, pass, value, &node),
            _ => value,
        }
    }

    fn resolve_pending(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value, node: &Node) -> Value {
        match node.head {
            Head::Var(var) if Hidden::hides(pass.hidden, var) => return value,
            Head::Var(var) => return self.descend(|machine| source.look_up(machine, var).unwrap_or(value)),
            _ => {}
        }
        let (session, known, result) = self.memo.entries[value.index() % MEMO_SIZE];
        if session == pass.session && known == value {
            return result;
        }
        let cycles = self.cycles;
        let result = self.descend(|machine| machine.rebuild(source, pass, value, node));
        // Within a cycle the result depends on where the cycle was entered.
        if cycles == self.cycles {
            self.memo.entries[value.index() % MEMO_SIZE] = (pass.session, value, result);
        }
        result
    }

    #[inline]
    fn descend(&mut self, resolve: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth >= limits::EVALUATION_DEPTH {
            self.exceed(format!("operators are nested more than {} deep", limits::EVALUATION_DEPTH));
        }
        if !self.tick(1) {
            return Value::POISON;
        }
        self.depth += 1;
        // Looking at the stack costs more than most nodes do.
        let result = if self.depth.is_multiple_of(16) { deeper(|| resolve(self)) } else { resolve(self) };
        self.depth -= 1;
        result
    }

    fn rebuild(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value, node: &Node) -> Value {
        match node.head {
            Head::Bits => return self.resolve_bits(source, pass, value),
            Head::Anonymous(number) => {
                let spelled = || pass.stage.is_final.then(|| self.anonymous_spelling(number));
                return source.rename(value).or_else(spelled).unwrap_or(value);
            }
            Head::Op(op, asked) => {
                let mut resolve = |machine: &mut Self| machine.resolve_call(source, pass, value, node, (op, asked));
                return match self.is_lookup(node).then(|| self.store.pending_lookups.get(&value)).flatten() {
                    Some(&place) => self.looking_up(place, resolve),
                    None => resolve(self),
                };
            }
            _ => {}
        }
        let mut inner = *pass;
        if matches!(node.head, Head::Instance(..)) && pass.stage.is_final {
            // Arguments are finished by the record that they are for.
            inner.stage.is_final = false;
            (inner.session, inner.keeps_unset_bits) = (self.new_session(), false);
        }
        let (mut items, mut is_changed) = (Values::from_slice(&self.store.items[node.items]), false);
        self.steps += items.len() as u64;
        // The operator of a dag comes last, which shows in the numbers of anonymous records.
        let (operator, arguments) = items.split_at_mut(if matches!(node.head, Head::Dag { .. }) { 2 } else { 0 });
        for item in arguments.iter_mut().chain(operator) {
            let resolved = self.resolve(source, &inner, *item);
            is_changed |= std::mem::replace(item, resolved) != resolved;
        }
        match node.head {
            _ if !is_changed => value,
            Head::List { .. } => self.new_list(node.ty, &items),
            Head::Dag { .. } => self.new_dag(&items),
            Head::BitOf(index) => self.store.bit_of(items[0], index),
            Head::Member(name) => self.read_member(items[0], name, node.ty),
            head => self.instance(head, node.ty, &items),
        }
    }

    fn resolve_bits(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value) -> Value {
        let (mut bits, mut is_changed) = (Bits::from_slice(self.store.items(value)), false);
        // Neighbours are mostly bits of one value.
        let mut last = (Value::UNSET, Value::UNSET);
        self.steps += bits.len() as u64;
        for bit in bits.iter_mut().filter(|bit| bit.is_pending()) {
            let node = self.store.nodes[bit.index() as u32];
            if node.flags & pass.mask == 0 {
                continue;
            }
            let (whole, index) =
                if let Head::BitOf(index) = node.head { (self.store.items[node.items][0], index) } else { (*bit, 0) };
            if last.0 != whole {
                last = (whole, self.resolve(source, pass, whole));
            }
            if last.1 != whole {
                let resolved = self.store.bit_of(last.1, index);
                if resolved != Value::UNSET || !pass.keeps_unset_bits {
                    is_changed |= std::mem::replace(bit, resolved) != resolved;
                }
            }
        }
        if is_changed { self.store.bits(&bits) } else { value }
    }

    fn resolve_call(
        &mut self,
        source: &mut impl Source,
        pass: &Pass<'_>,
        value: Value,
        node: &Node,
        (op, asked): (Op, Type),
    ) -> Value {
        let (mut operands, mut is_changed) = (Values::from_slice(&self.store.items[node.items]), false);
        let last = operands.len() - 1;
        for position in 0..=last {
            let operand = operands[position];
            let resolved = if Store::is_binder(node.head, position) {
                operand
            } else if position == last && binds_variables(node.head) {
                let hidden = Hidden::new(self.store, node, pass.hidden);
                let inner =
                    Pass { session: self.new_session(), keeps_unset_bits: false, hidden: Some(&hidden), ..*pass };
                self.resolve(source, &inner, operand)
            } else {
                self.resolve(source, pass, operand)
            };
            (operands[position], is_changed) = (resolved, is_changed || resolved != operand);
            // What an operand makes needless is not evaluated, which is how recursion ends.
            match op {
                Op::Bang(Operator::Cond) if position % 2 == 1 && self.ends_cond(operands[position - 1]) => {
                    operands.truncate(position + 1);
                    break;
                }
                // Which case would have ended it is not known.
                Op::Bang(Operator::Cond) if position % 2 == 0 && self.store.is_poison(resolved) => {
                    return Value::POISON;
                }
                _ if position > 0 => {}
                Op::Bang(Operator::If) if self.store.holds_poison(resolved) => return Value::POISON,
                Op::Bang(Operator::If) => {
                    if let Some(condition) = self.store.to_int(resolved) {
                        return self.resolve(source, pass, operands[if condition != 0 { 1 } else { 2 }]);
                    }
                }
                Op::Bang(operator) => {
                    if let Some(decided) = self.store.short_circuit(operator, resolved) {
                        return self.store.int(decided);
                    }
                }
                _ => {}
            }
        }
        let is_due =
            pass.stage.is_final && matches!(op, Op::Bang(Operator::Cast | Operator::Exists | Operator::Instances));
        if is_changed || is_due { self.apply_at(pass.stage, op, asked, node.ty, &operands) } else { value }
    }

    /// Whether a variable or an anonymous name is left in the value.
    pub(super) fn has_variables(&mut self, value: Value, hidden: Option<&Hidden<'_>>) -> bool {
        let Some(&node) = self.store.node(value).filter(|_| value.is_pending()) else { return false };
        match node.head {
            _ if node.flags & flags::PARAMETER != 0 => true,
            _ if node.flags & (flags::NAMES | flags::LATE) == 0 => false,
            Head::Var(var) => !Hidden::hides(hidden, var),
            Head::Anonymous(_) => true,
            head => {
                let (own, last) = (Hidden::new(self.store, &node, hidden), node.items.len() - 1);
                (0..=last).filter(|&position| !Store::is_binder(head, position)).any(|position| {
                    let hidden = if position == last { Some(&own) } else { hidden };
                    !self.tick(1) || deeper(|| self.has_variables(self.store.items[node.items][position], hidden))
                })
            }
        }
    }
}
