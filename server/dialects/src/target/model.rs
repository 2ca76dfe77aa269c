//! The instructions and patterns of a root. What has a TableGen error in it is left out.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tdlens_records::{Record, RecordId, Records, Value};
use tdlens_syntax::Symbol;

use crate::dollar::LARGEST_DAG;

pub const OPERAND_LISTS: [&str; 2] = ["OutOperandList", "InOperandList"];

/// What a def means in a dag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An `Operand`, a `ComplexPattern`, or both.
    Operand {
        /// Its sub-operands as the operand of an instruction. It may have none.
        parts: usize,
        /// How many sub-operands it fills as a value in a pattern.
        filled: usize,
        has_default: bool,
    },
    Fragment,
    Type,
    Register,
    VariableOps,
    Set,
    /// `null_frag`, which turns a pattern off.
    Null,
    /// `srcvalue`, whose name is no operand.
    SourceValue,
    Other,
}

pub struct Instruction<'a> {
    pub record: Record<'a>,
    /// The results, and then the inputs. The second of each is its name.
    pub operands: Vec<(Value<'a>, Value<'a>)>,
    pub results: usize,
    pub is_variadic: bool,
    /// Empty if it has none, or if that is turned off.
    pub pattern: Vec<Value<'a>>,
}

pub struct Pattern<'a> {
    pub record: Record<'a>,
    pub source: Value<'a>,
    pub result: Value<'a>,
}

pub struct Model<'a> {
    pub instructions: Vec<Instruction<'a>>,
    pub patterns: Vec<Pattern<'a>>,
    /// The variants of assembly that the target prints.
    pub variants: Vec<i64>,
    indices: FxHashMap<RecordId, usize>,
    roles: RefCell<FxHashMap<RecordId, Role>>,
}

impl<'a> Model<'a> {
    pub fn read(records: &'a Records) -> Model<'a> {
        let instances =
            |class| records.class(class).into_iter().flat_map(|it| it.instances()).filter(|it| it.is_whole());
        let writers = instances("Target").filter_map(|target| target.get("AssemblyWriters")?.as_list()).flatten();
        let mut variants = Vec::from_iter(writers.filter_map(|writer| writer.as_record()?.get("Variant")?.as_int()));
        variants.extend(variants.is_empty().then_some(0));
        let (instructions, patterns, indices, roles) = Default::default();
        let mut model = Model { instructions, patterns, variants, indices, roles };

        let fields = [OPERAND_LISTS[0], OPERAND_LISTS[1], "Pattern"].map(Symbol::new);
        model.instructions =
            instances("Instruction").filter_map(|record| model.read_instruction(record, fields)).collect();
        model.indices = model.instructions.iter().enumerate().map(|(index, it)| (it.record.id(), index)).collect();
        let fields = ["PatternToMatch", "ResultInstrs"].map(Symbol::new);
        model.patterns = instances("Pattern").filter_map(|record| model.read_pattern(record, fields)).collect();
        model
    }

    fn read_instruction(&self, record: Record<'a>, fields: [Symbol; 3]) -> Option<Instruction<'a>> {
        let [outs, ins, pattern] = fields.map(|field| record.value(field).filter(is_readable));
        let (outs, ins) = (outs?.dag_parts()?.skip(1), ins?.dag_parts()?.skip(1));
        let is_fixed = |&(operand, _): &(Value<'a>, Value<'a>)| self.role(operand) != Role::VariableOps;
        let operands = Vec::from_iter(outs.clone().chain(ins.clone()).filter(is_fixed));
        let mut pattern = pattern?.as_list().unwrap_or_default();
        if pattern.iter().any(|&tree| self.is_turned_off(tree)) {
            pattern.clear();
        }
        let is_variadic = operands.len() < outs.len() + ins.len();
        Some(Instruction { record, results: outs.filter(is_fixed).count(), is_variadic, operands, pattern })
    }

    fn read_pattern(&self, record: Record<'a>, fields: [Symbol; 2]) -> Option<Pattern<'a>> {
        let [source, results] = fields.map(|field| record.value(field).filter(is_readable));
        let (source, result) = (source.filter(|&tree| !self.is_turned_off(tree))?, *results?.as_list()?.first()?);
        source.dag_parts().map(|_| Pattern { record, source, result })
    }

    fn is_turned_off(&self, tree: Value<'a>) -> bool {
        match tree.dag_parts() {
            Some(mut parts) => parts.any(|(part, _)| self.is_turned_off(part)),
            None => self.role(tree) == Role::Null,
        }
    }

    pub fn instruction(&self, def: Value<'_>) -> Option<&Instruction<'a>> {
        Some(&self.instructions[*self.indices.get(&def.as_record()?.id())?])
    }

    /// That of a def, or of the operator of a dag. A list of types is a cast, as a single type is.
    pub fn role(&self, value: Value<'_>) -> Role {
        let operator = value.dag_parts().and_then(|mut parts| parts.next()).map_or(value, |(operator, _)| operator);
        match operator.as_record() {
            Some(def) => *self.roles.borrow_mut().entry(def.id()).or_insert_with(|| role_of(def)),
            None if operator != value && operator.as_list().is_some() => Role::Type,
            None => Role::Other,
        }
    }

    /// The value and name inside any casts, such as `(i32 GPR:$x)`.
    pub fn uncast(&self, node: (Value<'a>, Value<'a>)) -> (Value<'a>, Value<'a>) {
        let inner = node.0.dag_parts().filter(|_| self.role(node.0) == Role::Type).and_then(|mut parts| parts.nth(1));
        inner.map_or(node, |inner| self.uncast(inner))
    }
}

fn is_readable(value: &Value<'_>) -> bool {
    !value.is_pending() && value.size() <= LARGEST_DAG
}

fn role_of(def: Record<'_>) -> Role {
    let arguments = |field| def.get(field).and_then(|dag| dag.dag_parts()).map_or(0, |parts| parts.len() - 1);
    match &*def.name() {
        "variable_ops" => Role::VariableOps,
        "set" => Role::Set,
        "null_frag" => Role::Null,
        "srcvalue" => Role::SourceValue,
        _ if def.is_a("Operand") || def.is_a("ComplexPattern") => {
            let parts = arguments("MIOperandInfo");
            let matched = def.get("NumOperands").filter(|_| def.is_a("ComplexPattern")).and_then(|it| it.as_int());
            let has_default = def.is_a("OperandWithDefaultOps") && arguments("DefaultOps") > 0;
            Role::Operand { parts, filled: matched.map_or(parts, |count| count as usize), has_default }
        }
        _ if def.is_a("PatFrags") => Role::Fragment,
        _ if def.is_a("ValueType") => Role::Type,
        _ if def.is_a("Register") => Role::Register,
        _ => Role::Other,
    }
}
