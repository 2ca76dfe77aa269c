//! Builds the model from records.

use std::borrow::Cow;
use std::cell::Cell;

use tdlens_records::{Class, Record, Records, TypeKind, Value};
use tdlens_syntax::Symbol;

use super::llvm_type::LlvmType;
use super::lowering::{Intrinsic, Lowering, Select};
use super::model::{
    LONGEST_LIST, List, Model, OpcodeStatus, Operation, Origin, Schema, UNKNOWN_CLASS, Unreadable, VersionEntry,
};
use super::opcode::Opcode;
use super::types::{Scalar, Type};
use super::{DxilTable, identify};
use crate::{Settings, Version, query};

pub fn model(records: &Records, settings: &Settings) -> Option<Model> {
    let classes = operation_classes(records);
    let &(_, schema) = classes.first()?;
    let table = settings.opcodes();
    let mut model = Model { table, operations: Vec::new(), unreadable: Vec::new(), opcodes: <_>::default(), schema };
    for (class, schema) in classes {
        for record in class.instances() {
            let origin = Origin { record: record.id(), schema };
            let reader = Reader { origin, is_oversized: Cell::new(false) };
            model.opcodes.extend(record.get("OpCode").and_then(|it| it.as_int()).map(Opcode::new));
            match reader.operation(record, &model.table) {
                Some(operation) => model.operations.push(operation),
                None => model.unreadable.push(Unreadable { origin, is_oversized: reader.is_oversized.get() }),
            }
        }
    }
    identify::identify(&mut model);
    Some(model)
}

/// The base classes of operations. Which one a file has depends on its version of LLVM.
pub const OPERATION_CLASSES: [&str; 3] = ["DXILOp", "DXILOpMappingBase", "DXILOpMapping"];

/// The classes that operations derive from, the newest schema first.
pub fn operation_classes(records: &Records) -> Vec<(Class<'_>, Schema)> {
    let with = |name: &str, field: &str| query::class_with(records, name, &["OpCode", "OpClass", field]);
    let [current, older @ ..] = OPERATION_CLASSES;
    let operation = with(current, "arguments").and_then(|class| {
        let TypeKind::Record(bounds) = class.field("result")?.ty.kind() else { return None };
        let has_llvm_types = bounds.iter().any(|bound| bound.name() == "LLVMType");
        Some((class, if has_llvm_types { Schema::LlvmTypes } else { Schema::DxilTypes }))
    });
    let mapping = older.iter().find_map(|name| with(name, "OpTypes"));
    operation.into_iter().chain(mapping.map(|class| (class, Schema::Mapping))).collect()
}

pub fn version(record: Record<'_>) -> Option<Version> {
    let number = |field: &str| u32::try_from(record.get(field)?.as_int()?).ok();
    Some(Version::new(number("Major")?, number("Minor")?))
}

/// What a record means as the result, an argument or an overload of an operation.
pub fn type_of(record: Record<'_>) -> Type {
    match LlvmType::read(record) {
        None if query::flag(record, "isOverload") => Type::Overload,
        Some(ty) => ty.in_operation().unwrap_or_else(|| Type::Unknown(Symbol::new(&record.name()))),
        None => Type::of_record(&record.name()),
    }
}

/// An attribute's `Name` field, which may differ from the name of its def. The def's name is the fallback.
pub fn attribute_name(record: Record<'_>) -> Cow<'_, str> {
    record.get("Name").and_then(|it| it.as_str()).unwrap_or_else(|| record.name())
}

/// Reads one operation. A method returns `None` if the value that it reads is poisoned by an evaluation error.
struct Reader {
    origin: Origin,
    is_oversized: Cell<bool>,
}

impl Reader {
    fn operation(&self, record: Record<'_>, table: &DxilTable) -> Option<Operation> {
        if record.is_poisoned() {
            return None;
        }
        let class = record.get("OpClass")?;
        let mut operation = Operation {
            origin: self.origin,
            name: record.name().into_owned(),
            opcode: Opcode::new(record.get("OpCode")?.as_int()?),
            class: if class.is_unset() { UNKNOWN_CLASS.into() } else { class.as_record()?.name().into_owned() },
            result: None,
            arguments: Vec::new(),
            overloads: Vec::new(),
            stages: None,
            attributes: None,
            lowerings: self.lowerings(record),
            opcode_status: OpcodeStatus::UnknownOpcode,
            row: None,
        };
        match self.origin.schema {
            Schema::Mapping => self.mapping(record, &mut operation)?,
            Schema::LlvmTypes | Schema::DxilTypes => self.fields(record, &mut operation)?,
        }
        if self.origin.schema != Schema::DxilTypes {
            imply_overload(&mut operation, table);
        }
        (!self.is_oversized.get()).then_some(operation)
    }

    fn fields(&self, record: Record<'_>, operation: &mut Operation) -> Option<()> {
        let result = record.get("result")?;
        operation.result = if result.is_unset() { None } else { Some(type_of(result.as_record()?)) };
        operation.arguments = self.records(record.get("arguments")?)?.into_iter().map(type_of).collect();
        if let Some(value) = record.get("overloads") {
            operation.overloads = self.entries(value, List::Overloads, type_of)?;
        }
        if let Some(value) = record.get("stages") {
            operation.stages = Some(self.entries(value, List::Stages, |it| Symbol::new(&it.name()))?);
        }
        if let Some(value) = record.get("attributes") {
            operation.attributes = Some(self.entries(value, List::Attributes, |it| Symbol::new(&attribute_name(it)))?);
        }
        Some(())
    }

    fn mapping(&self, record: Record<'_>, operation: &mut Operation) -> Option<()> {
        let written = self.records(record.get("OpTypes")?)?;
        let llvm_types: Vec<LlvmType> = written.iter().map(|&it| LlvmType::read(it)).collect::<Option<_>>()?;
        let mut types = written.iter().zip(&llvm_types).map(|(&record, ty)| match *ty {
            LlvmType::Match(number) | LlvmType::Element(number) => match llvm_types.get(number) {
                Some(LlvmType::Match(_) | LlvmType::Element(_)) | None => Type::Overload,
                Some(_) => type_of(written[number]),
            },
            _ => type_of(record),
        });
        operation.result = types.next();
        operation.arguments = types.collect();
        let first_any = written.iter().zip(&llvm_types).find(|(_, ty)| matches!(ty, LlvmType::Any(_)));
        if let Some((record, LlvmType::Any(range))) = first_any {
            let items = match range.scalars() {
                [] => vec![Type::Unknown(Symbol::new(&record.name()))],
                scalars => scalars.iter().copied().map(Type::Scalar).collect(),
            };
            operation.overloads.push(VersionEntry { version: FIRST_VERSION, items });
        }
        Some(())
    }

    fn entries<T>(&self, value: Value<'_>, list: List, item: impl Fn(Record<'_>) -> T) -> Option<Vec<VersionEntry<T>>> {
        let entry = |record: Record<'_>| {
            let items = self.records(list.item_fields().iter().find_map(|field| record.get(field))?)?;
            let version = version(record.get("dxil_version")?.as_record()?)?;
            (!record.is_poisoned()).then(|| VersionEntry { version, items: items.into_iter().map(&item).collect() })
        };
        self.records(value)?.into_iter().map(entry).collect()
    }

    /// The records in a list. An unset list counts as empty.
    fn records<'a>(&self, value: Value<'a>) -> Option<Vec<Record<'a>>> {
        self.list(value)?.into_iter().map(|element| element.as_record()).collect()
    }

    fn list<'a>(&self, value: Value<'a>) -> Option<Vec<Value<'a>>> {
        let elements = if value.is_unset() { Vec::new() } else { value.as_list()? };
        if elements.len() > LONGEST_LIST {
            self.is_oversized.set(true);
            return None;
        }
        Some(elements)
    }

    /// Skips each lowering that has an error, because the rest of the operation can still be checked.
    fn lowerings(&self, record: Record<'_>) -> Vec<Lowering> {
        let Some(selects) = record.get("intrinsics") else {
            let intrinsic = record.get("LLVMIntrinsic").and_then(|it| self.intrinsic(it.as_record()?));
            return Vec::from_iter(intrinsic.map(|intrinsic| Lowering { index: 0, intrinsic, selects: Vec::new() }));
        };
        let lowering = |(index, value): (usize, Value<'_>)| {
            let record = value.as_record().filter(|it| !it.is_poisoned())?;
            let selects = self.records(record.get("arg_selects")?)?.into_iter().map(select).collect::<Option<_>>()?;
            Some(Lowering { index, intrinsic: self.intrinsic(record.get("intrinsic")?.as_record()?)?, selects })
        };
        self.list(selects).unwrap_or_default().into_iter().enumerate().filter_map(lowering).collect()
    }

    fn intrinsic(&self, record: Record<'_>) -> Option<Intrinsic> {
        let types = |field: &str| -> Option<Vec<LlvmType>> {
            self.records(record.get(field)?)?.into_iter().map(LlvmType::read).collect()
        };
        let properties = self.records(record.get("IntrProperties")?)?.into_iter().filter(|it| !it.is_anonymous());
        let intrinsic = Intrinsic {
            record: record.id(),
            name: record.name().into_owned(),
            results: types("RetTypes")?,
            parameters: types("ParamTypes")?,
            properties: properties.map(|it| Symbol::new(&it.name())).collect(),
        };
        (!record.is_poisoned()).then_some(intrinsic)
    }
}

const FIRST_VERSION: Version = Version::new(1, 0);

fn select(record: Record<'_>) -> Option<Select> {
    let value = record.get("value")?.as_int()?;
    let kind = record.get("type")?.as_record()?.name();
    Some(match kind.strip_prefix("IntrinArgSelect_").unwrap_or_default() {
        "Index" => Select::Index(value),
        word => {
            Scalar::find(Scalar::suffix, &word.to_lowercase()).map_or(Select::Other, |ty| Select::Constant(ty, value))
        }
    })
}

/// In the schemas with LLVM's types, an operation without an overloaded type takes its suffix from its first argument,
/// or else from its result. This function turns that type into an explicit overload.
fn imply_overload(operation: &mut Operation, table: &DxilTable) {
    if operation.position().is_some() || !operation.overloads.is_empty() {
        return;
    }
    let Some(source) = operation.arguments.first_mut().or(operation.result.as_mut()) else { return };
    // Files of mid 2024 rely on the implied suffix for `threadId.i32`. But their fields are those of the current
    // schema, which implies no suffix, so DXIL's table decides for them.
    let is_implied =
        operation.origin.schema == Schema::Mapping || table.row(operation.opcode).is_some_and(|it| it.allows(*source));
    if is_implied && matches!(source, Type::Scalar(_)) {
        let version = operation.stages.iter().flatten().map(|entry| entry.version).min().unwrap_or(FIRST_VERSION);
        operation.overloads.push(VersionEntry { version, items: vec![std::mem::replace(source, Type::Overload)] });
    }
}
