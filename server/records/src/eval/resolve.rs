//! Substitutes variables in a value, and applies each operator whose operands become known.

use tdlens_syntax::{Operator, Symbol};

use super::Machine;
use crate::limits::{self, deeper};
use crate::store::{Bits, Head, Node, Op, Origin, Run, Store, Type, Value, Values, Var, flags};

/// Where variables get their values from.
pub trait Source {
    fn pass(&self) -> Pass<'static>;

    fn look_up(&mut self, machine: &mut Machine<'_>, var: Var) -> Option<Value>;

    fn rename(&self, _anonymous: Value) -> Option<Value> {
        None
    }
}

/// The stage of evaluation. It decides when the operators that look at the records defined so far are applied.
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

/// The settings of one substitution.
#[derive(Clone, Copy)]
pub struct Pass<'h> {
    /// Identifies this pass's entries in the [`Memo`].
    pub session: u64,
    /// The pass skips each value that has none of these flags.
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

    #[inline]
    fn hides(innermost: Option<&Hidden<'_>>, var: Var) -> bool {
        let mut all = std::iter::successors(innermost, |hidden| hidden.outer);
        all.any(|hidden| hidden.names.iter().any(|&name| name.map(Var::plain) == Some(var)))
    }
}

const MEMO_SIZE: usize = 1 << 12;

/// A cache of recent substitution results. Values share their parts, as the bits of a field do, and the cache lets each
/// part be resolved once.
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
        let mask = mask | late | flags::REDUCIBLE;
        Pass { session: self.new_session(), mask, stage, keeps_unset_bits: false, hidden: None }
    }

    fn new_session(&mut self) -> u64 {
        self.memo.sessions += 1;
        self.memo.sessions
    }

    /// Notes that a variable was met while its own value is being resolved. The variable stays unresolved.
    pub(super) fn cycle(&mut self) -> Option<Value> {
        self.cycles += 1;
        None
    }

    #[inline]
    pub(super) fn substitute(&mut self, source: &mut impl Source, value: Value) -> Value {
        let pass = source.pass();
        self.resolve(source, &pass, value)
    }

    /// Like [`Machine::substitute`], but a failure points to `origin`, where the value was written.
    #[inline]
    pub(super) fn substitute_written(&mut self, source: &mut impl Source, value: Value, origin: Origin) -> Value {
        if self.store.flags(value) & source.pass().mask == 0 {
            return value;
        }
        self.with_culprit(origin, |machine| machine.substitute(source, value))
    }

    /// Inlined, so that the common cases of an unaffected value and of a variable cost no call.
    #[inline(always)]
    fn resolve(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value) -> Value {
        if !value.is_pending() {
            return value;
        }
        let node = &self.store.nodes[value.index() as u32];
        match node.head {
            _ if node.flags & pass.mask == 0 => value,
            Head::Var(var) if Hidden::hides(pass.hidden, var) => value,
            Head::Var(var) => source.look_up(self, var).unwrap_or(value),
            _ => self.resolve_compound(source, pass, value),
        }
    }

    #[inline(never)]
    fn resolve_compound(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value) -> Value {
        let (session, known, result) = self.memo.entries[value.index() % MEMO_SIZE];
        if session == pass.session && known == value {
            return result;
        }
        let cycles = self.cycles;
        let result = self.descend(
            #[inline(always)]
            |machine| machine.rebuild(source, pass, value),
        );
        // Within a cycle the result depends on where the cycle was entered.
        if cycles == self.cycles {
            self.memo.entries[value.index() % MEMO_SIZE] = (pass.session, value, result);
        }
        result
    }

    /// Goes one level deeper into a value, or from a variable to its value.
    #[inline(always)]
    pub(super) fn descend(&mut self, resolve: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.tick(1) {
            return Value::POISON;
        }
        self.depth += 1;
        // Checking the remaining stack costs more than resolving most nodes, so it is done only at every 16th level.
        let result = if self.depth.is_multiple_of(16) { self.with_stack_checked(resolve) } else { resolve(self) };
        self.depth -= 1;
        result
    }

    #[cold]
    fn with_stack_checked(&mut self, resolve: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth >= limits::EVALUATION_DEPTH {
            return self.exceed(format!("operators are nested more than {} deep", limits::EVALUATION_DEPTH));
        }
        deeper(|| resolve(self))
    }

    #[inline(always)]
    fn rebuild(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value) -> Value {
        let node = &self.store.nodes[value.index() as u32];
        let (ty, items) = (node.ty, node.items);
        match node.head {
            Head::Member(name) => {
                let base = self.store.items[items][0];
                let resolved = self.resolve(source, pass, base);
                if resolved == base { value } else { self.read_member(resolved, name, ty) }
            }
            Head::Op(Op::Bang(Operator::If), _) => self.resolve_if(source, pass, value, ty, items),
            Head::Op(op, asked) => match self.is_lookup(node).then(|| self.store.pending_lookups.get(&value)) {
                Some(Some(&place)) => self.looking_up(place, |it| it.resolve_call(source, pass, value, op, asked)),
                _ => self.resolve_call(source, pass, value, op, asked),
            },
            Head::Bits => self.resolve_bits(source, pass, value, items),
            Head::Anonymous(number) => {
                let spelled = || pass.stage.is_final.then(|| self.anonymous_spelling(number));
                source.rename(value).or_else(spelled).unwrap_or(value)
            }
            _ => self.resolve_items(source, pass, value),
        }
    }

    #[inline(never)]
    fn resolve_items(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value) -> Value {
        let (node, mut inner) = (self.store.nodes[value.index() as u32], *pass);
        if matches!(node.head, Head::Instance(..)) && pass.stage.is_final {
            // The arguments get their final pass later, in the record that they are passed to.
            inner.stage.is_final = false;
            (inner.session, inner.keeps_unset_bits) = (self.new_session(), false);
        }
        let (mut items, mut is_changed) = (Values::from_slice(&self.store.items[node.items]), false);
        self.steps += items.len() as u64;
        // A dag's operator is resolved after its arguments. The order shows in the numbers of anonymous records.
        let (operator, arguments) = items.split_at_mut(if matches!(node.head, Head::Dag { .. }) { 2 } else { 0 });
        for part in [arguments, operator] {
            for item in part {
                let resolved = self.resolve(source, &inner, *item);
                is_changed |= std::mem::replace(item, resolved) != resolved;
            }
        }
        match node.head {
            _ if !is_changed => value,
            Head::List { .. } => self.new_list(node.ty, &items),
            Head::Dag { .. } => self.new_dag(&items),
            Head::BitOf { index, .. } => self.store.bit_of(items[0], index),
            head => self.instance(head, node.ty, &items),
        }
    }

    #[inline(never)]
    fn resolve_bits(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value, items: Run) -> Value {
        let (mut bits, mut is_changed) = (Bits::from_slice(&self.store.items[items]), false);
        // Adjacent bits mostly come from one value. These cache that value, its result, and the bits of the result.
        let (mut last, mut resolved, mut known) = (Value::UNSET, Value::UNSET, None);
        self.steps += bits.len() as u64;
        for bit in bits.iter_mut().filter(|bit| bit.is_pending()) {
            let node = &self.store.nodes[bit.index() as u32];
            if node.flags & pass.mask == 0 {
                continue;
            }
            let (whole, index) = if let Head::BitOf { whole, index } = node.head { (whole, index) } else { (*bit, 0) };
            if last != whole {
                (last, resolved) = (whole, self.resolve(source, pass, whole));
                known = self.store.node(resolved).filter(|node| matches!(node.head, Head::Bits)).map(|node| node.items);
            }
            let new = match known {
                _ if resolved == whole => continue,
                Some(known) => self.store.items[known].get(index as usize).copied().unwrap_or(Value::UNSET),
                None => self.store.bit_of(resolved, index),
            };
            if new != Value::UNSET || !pass.keeps_unset_bits {
                is_changed |= std::mem::replace(bit, new) != new;
            }
        }
        match known {
            _ if !is_changed => value,
            Some(known) if self.store.items[known] == *bits => resolved,
            _ => self.store.bits(&bits),
        }
    }

    /// Only the chosen branch is evaluated, which is how recursion ends.
    #[inline(never)]
    fn resolve_if(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value, ty: Type, items: Run) -> Value {
        let &[condition, then, otherwise] = &self.store.items[items] else { return value };
        let resolved = self.resolve(source, pass, condition);
        if self.store.holds_poison(resolved) {
            return Value::POISON;
        }
        if let Some(number) = self.store.to_int(resolved) {
            return self.resolve(source, pass, if number != 0 { then } else { otherwise });
        }
        let operands = [resolved, self.resolve(source, pass, then), self.resolve(source, pass, otherwise)];
        if operands == [condition, then, otherwise] {
            return value;
        }
        self.apply_at(pass.stage, Op::Bang(Operator::If), Type::UNKNOWN, ty, &operands)
    }

    #[inline(never)]
    fn resolve_call(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value, op: Op, asked: Type) -> Value {
        let &Node { ty, items, .. } = &self.store.nodes[value.index() as u32];
        let operator = if let Op::Bang(operator) = op { Some(operator) } else { None };
        let (many, few);
        let operands: &[Value] = match (operator, &self.store.items[items]) {
            (Some(Operator::Cond), _) => {
                let Some(cases) = self.resolve_cases(source, pass, items) else { return Value::POISON };
                many = cases;
                &many
            }
            (_, &[only]) => {
                few = [self.resolve(source, pass, only); 2];
                &few[..1]
            }
            (_, &[first, second]) => {
                let first = self.resolve(source, pass, first);
                if let Some(decided) = operator.and_then(|operator| self.store.short_circuit(operator, first)) {
                    return self.store.int(decided);
                }
                few = [first, self.resolve(source, pass, second)];
                &few
            }
            _ => {
                many = self.resolve_operands(source, pass, value);
                &many
            }
        };
        let is_due =
            pass.stage.is_final && matches!(operator, Some(Operator::Cast | Operator::Exists | Operator::Instances));
        let is_same = !is_due && operands.iter().eq(&self.store.items[items]);
        if is_same { value } else { self.apply_at(pass.stage, op, asked, ty, operands) }
    }

    /// Resolves the cases of a `!cond`, up to the case that ends it. `None` if a condition is poison.
    fn resolve_cases(&mut self, source: &mut impl Source, pass: &Pass<'_>, items: Run) -> Option<Values> {
        let mut cases = Values::new();
        for position in (0..items.len()).step_by(2) {
            let condition = self.resolve(source, pass, self.store.items[items][position]);
            if self.store.is_poison(condition) {
                return None;
            }
            cases.extend_from_slice(&[condition, self.resolve(source, pass, self.store.items[items][position + 1])]);
            if self.ends_cond(condition) {
                break;
            }
        }
        Some(cases)
    }

    /// Resolves the operands of an operator that may bind variables of its own, as `!foreach` does.
    fn resolve_operands(&mut self, source: &mut impl Source, pass: &Pass<'_>, value: Value) -> Values {
        let node = self.store.nodes[value.index() as u32];
        let mut operands = Values::from_slice(&self.store.items[node.items]);
        let body = binds_variables(node.head).then(|| operands.len() - 1);
        for (position, operand) in operands.iter_mut().enumerate() {
            if Some(position) == body {
                let hidden = Hidden::new(self.store, &node, pass.hidden);
                let inner =
                    Pass { session: self.new_session(), keeps_unset_bits: false, hidden: Some(&hidden), ..*pass };
                *operand = self.resolve(source, &inner, *operand);
            } else if !Store::is_binder(node.head, position) {
                *operand = self.resolve(source, pass, *operand);
            }
        }
        operands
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
