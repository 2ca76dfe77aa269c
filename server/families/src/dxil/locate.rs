//! Finds where a part of an operation was written. Only findings need it, so the model holds no locations.

use tdlens_records::{Record, Records, Traced};
use tdlens_syntax::Location;

use super::llvm_type::LlvmType;
use super::model::{List, Origin, Position, Schema};
use super::read::operation_classes;
use super::vocabulary::Vocabulary;
use crate::query::{traced_element, traced_elements};

/// Something in an operation that a finding can point at. Numbers are indices, from the outer list inwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Opcode,
    Class,
    Type(Position),
    Arguments,
    List(List),
    VersionEntry(List, usize),
    Version(List, usize),
    Items(List, usize),
    Item(List, usize, usize),
    /// A whole `IntrinSelect`.
    Lowering(usize),
    Intrinsic(usize),
    Selects(usize),
    Select(usize, usize),
    SelectValue(usize, usize),
}

impl Part {
    pub const RESULT: Part = Part::Type(Position::Result);
}

/// The source text of one operation. It locates the parts here, and `edit` adds the methods that change them.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub record: Record<'a>,
    pub words: Vocabulary<'a>,
}

impl<'a> Text<'a> {
    pub fn new(records: &'a Records, origin: Origin) -> Text<'a> {
        let words = Vocabulary { records, schema: origin.schema, planned: &[] };
        Text { record: records.record(origin.record), words }
    }

    /// The location of a part, or of the operation's name if the operation's source does not write that part.
    pub fn location(self, part: Part) -> Location {
        self.trace(part).map_or(self.record.location(), |traced| traced.location())
    }

    /// The location of a part, if the text there is exactly that part and so can be edited.
    pub fn exact(self, part: Part) -> Option<Location> {
        // An implied overload is traced to the type that implies it.
        let is_written =
            !matches!(part, Part::Item(List::Overloads, ..)) || traced_element(self.record, "overloads", 0).is_some();
        self.trace(part).filter(|traced| is_written && traced.is_exact()).map(|traced| traced.location())
    }

    pub fn trace(self, part: Part) -> Option<Traced<'a>> {
        let traced = match part {
            Part::Opcode => self.record.trace("OpCode"),
            Part::Class => self.record.trace("OpClass"),
            Part::Type(position) => self.trace_type(position),
            Part::Arguments => self.record.trace("arguments").or_else(|| self.record.trace("OpTypes")),
            Part::List(list) => self.record.trace(list.field()),
            Part::VersionEntry(list, entry) => traced_element(self.record, list.field(), entry),
            Part::Version(list, entry) => traced_element(self.record, list.field(), entry)?.field("dxil_version"),
            Part::Items(list, entry) => self.trace_items(list, entry),
            Part::Item(list, entry, item) => match self.trace_items(list, entry) {
                Some(items) => items.elements().into_iter().nth(item),
                None => self.trace_implied_overload(),
            },
            Part::Lowering(index) => traced_element(self.record, "intrinsics", index),
            Part::Intrinsic(index) => match traced_element(self.record, "intrinsics", index) {
                Some(select) => select.field("intrinsic"),
                None => self.record.trace("LLVMIntrinsic"),
            },
            Part::Selects(index) => traced_element(self.record, "intrinsics", index)?.field("arg_selects"),
            Part::Select(index, select) => self.trace(Part::Selects(index))?.elements().into_iter().nth(select),
            Part::SelectValue(index, select) => self.trace(Part::Select(index, select))?.field("value"),
        };
        traced.filter(|traced| self.is_own(traced.location()))
    }

    /// Whether a location belongs to the operation's own source. A default in the schema's classes does not, and
    /// neither does a type that came from an intrinsic or another file.
    pub fn is_own(self, location: Location) -> bool {
        let records = self.words.records;
        let statement = self.record.statement();
        if statement.covers(location) {
            return true;
        }
        let schema = ["DXILOpMapping", "IntrinSelect", "Attributes"].into_iter().filter_map(|name| records.class(name));
        let mut schema = schema.chain(operation_classes(records).into_iter().map(|(class, _)| class));
        let intrinsic = self.record.get("LLVMIntrinsic").and_then(|it| it.as_record());
        std::iter::once(statement).chain(self.record.step_locations()).any(|it| it.file == location.file)
            && !schema.any(|class| class.statement().covers(location))
            && !intrinsic.is_some_and(|it| it.statement().covers(location))
    }

    fn trace_items(self, list: List, entry: usize) -> Option<Traced<'a>> {
        let entry = traced_element(self.record, list.field(), entry)?;
        list.item_fields().iter().find_map(|field| entry.field(field))
    }

    fn trace_type(self, position: Position) -> Option<Traced<'a>> {
        match (self.words.schema, position) {
            (Schema::Mapping, Position::Result) => traced_element(self.record, "OpTypes", 0),
            (Schema::Mapping, Position::Argument(index)) => traced_element(self.record, "OpTypes", index + 1),
            (_, Position::Result) => self.record.trace("result"),
            (_, Position::Argument(index)) => traced_element(self.record, "arguments", index),
        }
    }

    /// Traces the type that implies the overloads of an operation that has no `overloads` list.
    fn trace_implied_overload(self) -> Option<Traced<'a>> {
        let is_any =
            |it: &Traced<'_>| matches!(it.value().as_record().and_then(LlvmType::read), Some(LlvmType::Any(_)));
        let any = traced_elements(self.record, "OpTypes").into_iter().find(is_any);
        any.or_else(|| self.trace_type(Position::Argument(0))).or_else(|| self.trace_type(Position::Result))
    }
}
