//! Finds the place in the source where each part of a builtin or a type was written.

use tdlens_records::{Record, RecordId, Traced};
use tdlens_syntax::{Diagnostic, Fix, Location, Related, Safety, Span};

use super::context::Context;
use super::interner::Id;
use super::read;
use super::table::{Builtin, Generic, TypeDef};
use crate::edit::Spot;
use crate::words::is_word_character;
use crate::{overloads, query};

/// The classes that wrap a type, which they take as their first argument.
const WRAPPERS: [&str; 5] = ["PointerType", "ConstType", "VolatileType", "VectorType", "ImageType"];

impl<'a> Context<'a> {
    /// Where a field of a record was set, or the record if it has the default.
    pub fn field(&self, id: RecordId, field: &str) -> Spot {
        Spot::of_field(self.record(id), field)
    }

    /// Where a builtin's list of attributes was written. Falls back to the record if that list is a default, or if a
    /// `let` has changed an attribute.
    pub fn attributes(&self, builtin: &Builtin) -> Spot {
        let record = self.record(builtin.record);
        let traced = self.records.class("Builtin").and_then(|class| record.trace_argument(class, 2));
        let is_source = |traced: &Traced<'_>| {
            let bits = traced.value().as_list().unwrap_or_default();
            let fields = ["IsPure", "IsConst", "IsConv"].map(|field| record.get(field).and_then(|bit| bit.as_bool()));
            !traced.is_inherited() && bits.iter().map(|bit| bit.as_bool()).eq(fields)
        };
        traced.filter(is_source).map_or(Spot::near(record.location()), |traced| Spot::of(&traced))
    }

    fn trace_slot(&self, builtin: &Builtin, position: usize) -> Option<Traced<'a>> {
        query::traced_element(self.record(builtin.record), "Signature", position)
    }

    /// Where the type at a position of the signature was written.
    pub fn slot(&self, builtin: &Builtin, position: usize) -> Spot {
        self.trace_slot(builtin, position).map_or_else(|| self.field(builtin.record, "Signature"), |it| Spot::of(&it))
    }

    /// Where argument `index` of the class `wrapper` was written, for the type at a position of the signature. The
    /// search unwraps the type from the outside, and gives up at a record that `enter` rejects.
    pub fn wrapper_argument(
        &self,
        (builtin, position): (&Builtin, usize),
        (wrapper, index): (&str, usize),
        enter: impl Fn(Record<'a>) -> bool,
    ) -> Option<Spot> {
        let mut traced = self.trace_slot(builtin, position)?;
        loop {
            let record = traced.value().as_record().filter(|&record| enter(record))?;
            let outermost = WRAPPERS.into_iter().find(|class| record.is_a(class))?;
            let class = self.records.class(outermost)?;
            if outermost == wrapper {
                return traced.argument(class, index).filter(|it| !it.is_inherited()).map(|it| Spot::of(&it));
            }
            traced = traced.argument(class, 0)?;
        }
    }

    /// The `defm`s that led to a builtin, innermost first.
    pub fn defms(&self, builtin: &Builtin) -> Vec<Location> {
        overloads::defms(self.record(builtin.record))
    }

    /// The innermost `defm` that led to a builtin, or else its `def`.
    pub fn site(&self, builtin: &Builtin) -> Location {
        self.defms(builtin).first().copied().unwrap_or_else(|| self.record(builtin.record).location())
    }

    /// Identifies the top-level statement that made a builtin, by its file and its number there, counted from 1.
    pub fn origin(&self, builtin: &Builtin) -> (u32, usize) {
        let Location { file, span } =
            self.defms(builtin).pop().unwrap_or_else(|| self.record(builtin.record).statement());
        (file.0, self.records.unit().file(file).statements.partition_point(|it| it.span.start <= span.start))
    }

    /// Where an entry of a generic type's `TypeList` or `VectorList` was written.
    pub fn list_entry(&self, generic: &Generic, field: &str, index: usize) -> Spot {
        let record = self.record(generic.record);
        let list = record.trace(field).and_then(|traced| traced.field("List"));
        let entry = list.and_then(|list| list.elements().into_iter().nth(index));
        entry.map_or(Spot::near(record.location()), |entry| Spot::of(&entry))
    }

    /// Where a generic type lists one of its element types. `None` for any other type.
    pub fn element(&self, def: &TypeDef, index: usize) -> Option<Location> {
        def.generic.map(|generic| self.list_entry(&self.model.generics[generic], "TypeList", index).location)
    }

    /// Where a type got its extension, or would get one.
    pub fn type_extension(&self, name: Id) -> Option<Location> {
        let table = self.model;
        // Wrappers come after the type that they wrap.
        let root = table.types.iter().find(|def| def.ty.name == name)?;
        let record = self.record(root.record);
        let Some(traced) = record.trace("Extension").filter(|it| !it.is_inherited()) else {
            return Some(record.location());
        };
        let mut others = table.types.iter().filter(|def| def.ty.name != name);
        let is_shared = others.any(|def| self.record(def.record).get("Extension") == Some(traced.value()));
        Some(traced.field("ExtName").filter(|_| !is_shared).unwrap_or(traced).location())
    }

    /// The places where the table's extensions name a macro, each with the extension's record. A name that is pasted
    /// together has no place of its own, so it gets that of the first expression that yields it.
    pub fn macro_places(&self, name: &str) -> Vec<(RecordId, Spot)> {
        let has_it = |record: &Record<'_>| {
            let names = record.get("ExtName").and_then(|it| it.as_str());
            names.is_some_and(|names| names.split_whitespace().any(|it| it == name))
        };
        let traced =
            read::extensions(self.records).filter(has_it).filter_map(|it| Some((it.id(), it.trace("ExtName")?)));
        let strings: Vec<_> = traced.map(|(id, traced)| (id, traced.location())).collect();
        let mut places = Vec::new();
        for &(id, string) in &strings {
            let occurrences = self.occurrences(string, name).into_iter();
            places.extend(occurrences.map(|location| (id, Spot { location, is_exact: true })));
        }
        places.extend(strings.first().filter(|_| places.is_empty()).map(|&(id, string)| (id, Spot::near(string))));
        places.sort_by_key(|(_, spot)| spot.location);
        places.dedup_by_key(|(_, spot)| spot.location);
        places
    }

    /// The places inside `within` where a name occurs as a whole word.
    pub fn occurrences(&self, within: Location, name: &str) -> Vec<Location> {
        let text = self.records.unit().text(within);
        let starts = text.match_indices(name).map(|(start, _)| start);
        let word_starts = starts.filter(|&start| !text[..start].ends_with(is_word_character));
        let whole = word_starts.filter(|&start| !text[start + name.len()..].starts_with(is_word_character));
        let in_file = whole.map(|start| within.span.start as usize + start);
        in_file.map(|start| Location { span: Span::of(start..start + name.len()), ..within }).collect()
    }

    /// The place for a finding about the table as a whole.
    pub fn table_location(&self) -> Option<Location> {
        self.records.class("Builtin").map(|class| class.location())
    }

    /// The location of a line of the header, without its indentation. Lines count from 1.
    pub fn header_line(&self, line: u32) -> Option<Location> {
        let (unit, file) = (self.records.unit(), self.records.unit().companion()?);
        let span = unit.source(file).lines().line_span(line.saturating_sub(1));
        let indent = unit.source(file).slice(span).bytes().take_while(u8::is_ascii_whitespace).count() as u32;
        Some(Location { file, span: Span::new(span.start + indent, span.end) })
    }

    pub fn in_header(&self, line: u32) -> Option<Related> {
        Some(Related { location: self.header_line(line)?, message: "in the header".to_owned() })
    }

    /// Adds a finding that is located in the header. Its related place is the builtin, or else the table as a whole.
    pub fn report_in_header(&mut self, mut finding: Diagnostic, builtin: Option<&Builtin>) {
        let table = builtin.map(|it| self.site(it)).or_else(|| self.table_location());
        finding.related.extend(table.map(|location| Related { location, message: "in the table".to_owned() }));
        finding.record = builtin.map(|builtin| self.model.name(builtin).to_owned());
        if self.is_first_at(finding.rule, finding.location, finding.record.as_deref().unwrap_or_default()) {
            self.findings.push(finding);
        }
    }

    /// A fix that replaces a type with the def of the plain type `name`, if the table has such a def.
    pub fn change_type(&self, spot: Spot, name: &str, safety: Safety) -> Option<Fix> {
        let record = self.record(self.model.plain_type(name)?);
        spot.replace(&record.name(), safety).filter(|_| !record.is_anonymous())
    }
}
