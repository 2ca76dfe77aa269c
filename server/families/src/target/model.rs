//! Reads the instructions and patterns of a root. Records that a TableGen error has damaged are left out.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tdlens_records::{Class, Columns, Record, RecordId, Records, Value};

use crate::dollar::{LARGEST_DAG, collect_names};
use crate::query;

pub const OPERAND_LISTS: [&str; 2] = ["OutOperandList", "InOperandList"];

/// What a def means in a dag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An `Operand`, a `ComplexPattern`, or both.
    Operand {
        /// The number of sub-operands that the def has as an instruction's operand, from `MIOperandInfo`. May be 0.
        parts: usize,
        /// The number of sub-operands that the def fills as a value in a pattern, from `NumOperands`.
        filled: usize,
        has_default: bool,
    },
    Fragment,
    Type,
    Register,
    VariableOps,
    Set,
    /// `srcvalue`. The `$name` behind it does not refer to an operand.
    SourceValue,
    Other,
}

const ROLE_CLASSES: [&str; 5] = ["Operand", "ComplexPattern", "PatFrags", "ValueType", "Register"];
type RoleClasses<'a> = [Option<Class<'a>>; ROLE_CLASSES.len()];

pub struct Instruction<'a> {
    pub record: Record<'a>,
    /// `OutOperandList` and `InOperandList`.
    pub lists: [Value<'a>; 2],
    /// The trees of `Pattern`. Empty if the instruction has no pattern, or if a `null_frag` turns the pattern off.
    pub pattern: Vec<Value<'a>>,
    pub assembly: Option<Value<'a>>,
    pub constraints: Option<Value<'a>>,
    /// The bits of `Inst`, if `--gen-emitter` encodes the instruction by them.
    pub encoding: Option<Value<'a>>,
}

/// The operands in one of an instruction's lists, each with its name.
pub fn operands<'a>(list: Value<'a>) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
    list.dag_parts().into_iter().flatten().skip(1)
}

/// A selection pattern. A `null_frag` may turn it off, but testing for that is slow, so a rule does so only when it
/// has something to report.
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
    null_fragment: Option<Record<'a>>,
    classes: RoleClasses<'a>,
    roles: RefCell<FxHashMap<RecordId, Role>>,
}

impl<'a> Model<'a> {
    pub fn read(records: &'a Records) -> Model<'a> {
        let instances = |class| query::instances(records, class).into_iter().filter(|it| it.is_whole());
        let writers = instances("Target").filter_map(|target| target.get("AssemblyWriters")?.as_list()).flatten();
        let mut variants = Vec::from_iter(writers.filter_map(|writer| writer.as_record()?.get("Variant")?.as_int()));
        variants.extend(variants.is_empty().then_some(0));
        let named = [("variable_ops", Role::VariableOps), ("set", Role::Set), ("srcvalue", Role::SourceValue)];
        let roles = named.into_iter().filter_map(|(name, role)| Some((records.def(name)?.id(), role))).collect();
        let mut model = Model {
            instructions: Vec::new(),
            patterns: Vec::new(),
            variants,
            indices: FxHashMap::default(),
            null_fragment: records.def("null_frag"),
            classes: ROLE_CLASSES.map(|name| records.class(name)),
            roles: RefCell::new(roles),
        };

        let [outs, ins] = OPERAND_LISTS;
        let names =
            [outs, ins, "Pattern", "AsmString", "Constraints", "Inst", "isPseudo", "Namespace", "EncodingInfos"];
        let mut fields = Columns::new(names);
        model.instructions =
            instances("Instruction").filter_map(|record| model.read_instruction(record, fields.of(record))).collect();
        model.indices = model.instructions.iter().enumerate().map(|(index, it)| (it.record.id(), index)).collect();
        let mut fields = Columns::new(["PatternToMatch", "ResultInstrs"]);
        model.patterns = instances("Pattern").filter_map(|record| read_pattern(record, fields.of(record))).collect();
        model
    }

    fn read_instruction(&self, record: Record<'a>, fields: [Option<Value<'a>>; 9]) -> Option<Instruction<'a>> {
        let [outs, ins, pattern, assembly, constraints, bits, is_pseudo, namespace, encodings_by_mode] = fields;
        let is_encoded = is_pseudo.and_then(Value::as_bool) != Some(true)
            && namespace.and_then(Value::as_bytes) != Some(b"TargetOpcode")
            && encodings_by_mode.is_none_or(Value::is_unset);
        let lists = [outs.filter(is_usable_dag)?, ins.filter(is_usable_dag)?];
        let mut pattern = pattern.filter(is_resolved_and_small)?.as_list().unwrap_or_default();
        if pattern.iter().any(|&tree| self.is_turned_off(tree)) {
            pattern.clear();
        }
        Some(Instruction { record, lists, pattern, assembly, constraints, encoding: bits.filter(|_| is_encoded) })
    }

    /// Fills `names` with the names of the instruction's operands and sub-operands.
    pub fn read_operand_names(&self, instruction: &Instruction<'a>, names: &mut Vec<Value<'a>>) {
        names.clear();
        let listed = instruction.lists.into_iter().flat_map(operands);
        for (operand, name) in listed.filter(|&(operand, _)| self.role(operand) != Role::VariableOps) {
            names.extend((!name.is_unset()).then_some(name));
            collect_names(operand, names);
        }
    }

    /// Whether the tree contains a `null_frag`.
    pub fn is_turned_off(&self, tree: Value<'a>) -> bool {
        match tree.dag_parts() {
            Some(mut parts) => parts.any(|(part, _)| self.is_turned_off(part)),
            None => tree.as_record().is_some_and(|def| Some(def) == self.null_fragment),
        }
    }

    pub fn instruction(&self, def: Value<'_>) -> Option<&Instruction<'a>> {
        Some(&self.instructions[*self.indices.get(&def.as_record()?.id())?])
    }

    /// The role of a def, or of a dag's operator. A list of types as the operator is a cast, just as a single type is.
    pub fn role(&self, value: Value<'_>) -> Role {
        let operator = value.dag_parts().and_then(|mut parts| parts.next()).map_or(value, |(operator, _)| operator);
        match operator.as_record() {
            Some(def) => *self.roles.borrow_mut().entry(def.id()).or_insert_with(|| role_of(def, self.classes)),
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

fn read_pattern<'a>(record: Record<'a>, [source, results]: [Option<Value<'a>>; 2]) -> Option<Pattern<'a>> {
    let result = results.filter(is_resolved_and_small)?.elements()?.next()?;
    Some(Pattern { record, source: source.filter(is_usable_dag)?, result })
}

fn is_usable_dag(value: &Value<'_>) -> bool {
    is_resolved_and_small(value) && value.dag_parts().is_some()
}

fn is_resolved_and_small(value: &Value<'_>) -> bool {
    !value.is_pending() && value.size() <= LARGEST_DAG
}

fn role_of(def: Record<'_>, classes: RoleClasses<'_>) -> Role {
    let arguments = |field| def.get(field).and_then(|dag| dag.dag_parts()).map_or(0, |parts| parts.len() - 1);
    let [is_operand, is_complex, is_fragment, is_type, is_register] =
        classes.map(|class| class.is_some_and(|class| def.derives_from(class)));
    if is_operand || is_complex {
        let parts = arguments("MIOperandInfo");
        let matched = def.get("NumOperands").filter(|_| is_complex).and_then(|it| it.as_int());
        let has_default = def.is_a("OperandWithDefaultOps") && arguments("DefaultOps") > 0;
        return Role::Operand { parts, filled: matched.map_or(parts, |count| count as usize), has_default };
    }
    let others = [(is_fragment, Role::Fragment), (is_type, Role::Type), (is_register, Role::Register)];
    others.into_iter().find_map(|(applies, role)| applies.then_some(role)).unwrap_or(Role::Other)
}
