//! Reads the types and properties of intrinsics from their records.

use rustc_hash::FxHashMap;
use tdlens_records::{Class, Columns, Record, RecordId, Records, Value};

use super::types::{IrType, Relation};
use crate::query;

const LISTS: [&str; 3] = ["RetTypes", "ParamTypes", "IntrProperties"];

/// An intrinsic with a longer list of types or properties is not read. LLVM's longest list has about 150.
const LONGEST_LIST: usize = 1024;

pub fn class(records: &Records) -> Option<Class<'_>> {
    query::class_with(records, "Intrinsic", &LISTS)
}

/// All intrinsics of a root.
pub struct Model {
    pub all: Vec<RecordId>,
    /// The intrinsics, grouped by their types and properties. Thousands share theirs, so each group is read and checked
    /// once.
    pub groups: Vec<(Intrinsic, Vec<RecordId>)>,
}

/// What an intrinsic takes, returns and promises.
pub struct Intrinsic {
    /// The results, then the parameters. An index into this list is called a position.
    pub types: Vec<IrType>,
    pub result_count: usize,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy)]
pub struct Property {
    pub record: RecordId,
    /// The name of the property's def, or of its class if the property takes arguments, as `ImmArg` does.
    pub name: &'static str,
    /// What the property applies to: 0 is the result, and 1 the first argument. `None` for the whole function.
    pub subject: Option<i64>,
}

#[derive(Default)]
struct Reader {
    types: FxHashMap<RecordId, Option<IrType>>,
    properties: FxHashMap<RecordId, Option<Property>>,
}

impl Model {
    pub fn read(records: &Records) -> Model {
        let (mut reader, mut index_of, mut lists) = (Reader::default(), FxHashMap::default(), Columns::new(LISTS));
        let mut model = Model { all: Vec::new(), groups: Vec::new() };
        for record in class(records).iter().flat_map(|class| class.instances()).filter(|it| it.is_whole()) {
            model.all.push(record.id());
            let group = index_of.entry(lists.of(record)).or_insert_with(|| {
                model.groups.push((reader.intrinsic(record)?, Vec::new()));
                Some(model.groups.len() - 1)
            });
            if let Some(index) = *group {
                model.groups[index].1.push(record.id());
            }
        }
        model
    }
}

impl Reader {
    fn intrinsic(&mut self, record: Record<'_>) -> Option<Intrinsic> {
        let list = |field| record.get(field)?.as_list().filter(|list| list.len() <= LONGEST_LIST);
        let [results, parameters, properties] = LISTS.map(list);
        let result_count = results.as_ref()?.len();
        let types = results?.into_iter().chain(parameters?).map(|value| self.ty(value)).collect::<Option<_>>()?;
        let properties = properties?.into_iter().map(|value| self.property(value)).collect::<Option<_>>()?;
        Some(Intrinsic { types, result_count, properties })
    }

    fn ty(&mut self, value: Value<'_>) -> Option<IrType> {
        let record = value.as_record()?;
        self.types.entry(record.id()).or_insert_with(|| IrType::read(record)).clone()
    }

    fn property(&mut self, value: Value<'_>) -> Option<Property> {
        let record = value.as_record()?;
        *self.properties.entry(record.id()).or_insert_with(|| Property::read(record))
    }
}

impl Property {
    pub fn read(record: Record<'_>) -> Option<Property> {
        let class = record.superclasses().get(1).map(|class| class.name());
        let name = tdlens_syntax::Symbol::new(class.unwrap_or(&record.name())).as_str();
        let subject = record.get("ArgNo").and_then(|it| it.as_int());
        (!record.is_poisoned()).then_some(Property { record: record.id(), name, subject })
    }
}

impl Intrinsic {
    /// `None` for a record that is not an intrinsic, or that has an error in its lists.
    pub fn read(record: Record<'_>) -> Option<Intrinsic> {
        Reader::default().intrinsic(record).filter(|_| record.is_a("Intrinsic"))
    }

    pub fn has(&self, property: &str) -> bool {
        self.properties.iter().any(|each| each.name == property)
    }

    pub fn parameters(&self) -> &[IrType] {
        &self.types[self.result_count..]
    }

    /// The positions of the overloaded types that other types can refer to. `LLVMMatchType<n>` refers to the nth of
    /// them.
    pub fn numbered(&self) -> impl Iterator<Item = usize> {
        let is_numbered = |ty: &IrType| {
            matches!(ty, IrType::Any(..) | IrType::Derived { relation: Relation::Pointers { is_numbered: true }, .. })
        };
        (0..self.types.len()).filter(move |&position| is_numbered(&self.types[position]))
    }

    pub fn position_of(&self, number: i64) -> Option<usize> {
        self.numbered().nth(usize::try_from(number).ok()?)
    }

    /// For an `LLVMMatchType`, the position of the type that it matches. For any other type, `position` itself.
    pub fn origin(&self, position: usize) -> usize {
        match self.types[position] {
            IrType::Derived { number, relation: Relation::Same } => self.position_of(number).unwrap_or(position),
            _ => position,
        }
    }

    /// "the result", "result 2" or "argument 1".
    pub fn describe_position(&self, position: usize) -> String {
        match position.checked_sub(self.result_count) {
            Some(index) => format!("argument {}", index + 1),
            None if self.result_count == 1 => "the result".to_owned(),
            None => format!("result {}", position + 1),
        }
    }
}

/// The intrinsic's name in IR, without the suffixes of overloads.
pub fn ir_base_name(record: Record<'_>) -> String {
    ir_base_name_as(record, &record.name())
}

/// What [`ir_base_name`] would return if the record were called `name`.
pub fn ir_base_name_as(record: Record<'_>, name: &str) -> String {
    let given = record.get("LLVMName").and_then(|it| it.as_str()).filter(|name| !name.is_empty());
    given.map_or_else(|| format!("llvm.{}", name.strip_prefix("int_").unwrap_or(name).replace('_', ".")), Into::into)
}
