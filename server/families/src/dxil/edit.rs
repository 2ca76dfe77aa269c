//! Builds the edits for fixes to an operation. Each function returns `None` where the source does not allow its edit.

use std::collections::BTreeSet;

use tdlens_records::{Record, Records};
use tdlens_syntax::Span;

use super::locate::{Part, Text};
use super::model::{List, Operation, Position, Schema};
use super::overload::Arrival;
use super::prerequisites::Prerequisite;
use super::row::Row;
use super::types::Type;
use super::vocabulary::{EntryDraft, Vocabulary, drafts};
use crate::Version;
use crate::edit::{Body, Edits, all, append, line_at, remove, replace_at};
use crate::prose::commas;

/// The order in which LLVM writes an operation's fields.
const FIELDS: [&str; 8] =
    ["Doc", "LLVMIntrinsic", "intrinsics", "arguments", "result", "overloads", "stages", "attributes"];

impl Text<'_> {
    pub fn replace(self, part: Part, text: Option<String>) -> Edits {
        replace_at(self.exact(part)?, &text?)
    }

    /// Takes an element out of its list.
    pub fn remove(self, part: Part) -> Edits {
        remove(self.words.records, self.exact(part)?)
    }

    /// Adds to the end of a list.
    pub fn append(self, part: Part, text: Option<String>) -> Edits {
        append(self.words.records, self.exact(part)?, &text?)
    }

    /// Gives a field a new value in the operation's own body.
    pub fn set(self, field: &str, value: Option<String>) -> Edits {
        self.record.get(field).filter(|_| self.words.schema != Schema::Mapping)?;
        Body::of(self.words.records, self.record)?.set(field, &value?, &FIELDS)
    }

    /// Deletes the `let` of a field from the operation's own body.
    pub fn unset(self, field: &str) -> Edits {
        Body::of(self.words.records, self.record)?.unset(field)
    }

    /// Changes the types at some positions. A type that has a token of its own in the record's body is replaced in
    /// place. Otherwise the whole field is rewritten.
    pub fn retype(self, operation: &Operation, changes: &[(Position, Type)]) -> Edits {
        let in_place = |&(position, ty): &(Position, Type)| {
            let location = self.exact(Part::Type(position)).filter(|&it| self.record.statement().covers(it))?;
            let mut others = operation.types().filter(|&(other, _)| other != position);
            let is_shared = others.any(|(other, _)| self.exact(Part::Type(other)) == Some(location));
            replace_at(location, &self.words.ty(ty).filter(|_| !is_shared)?)
        };
        let new = |position| changes.iter().find(|&&(at, _)| at == position);
        let arguments = all(changes.iter().filter(|(at, _)| *at != Position::Result).map(in_place)).or_else(|| {
            let types = operation.types().filter(|&(at, _)| at != Position::Result);
            self.set("arguments", self.words.types(types.map(|(at, ty)| new(at).map_or(ty, |&(_, new)| new))))
        });
        let result = new(Position::Result).map(|it| in_place(it).or_else(|| self.set("result", self.words.ty(it.1))));
        all([arguments].into_iter().chain(result))
    }

    /// Sets a list to the entries that DXIL has, beginning with the version in which the operation starts.
    pub fn set_list(self, operation: &Operation, row: &Row, list: List) -> Edits {
        let start = [List::Stages, List::Overloads].into_iter().find_map(|list| operation.start(list));
        let version = start.map_or(row.since, |(_, version)| version.max(row.since));
        let entries = self.words.entries_of(row, list, version)?;
        self.set(list.field(), Some(format!("[{}]", commas(entries))))
    }

    /// Gives one entry the items that DXIL has while that entry is in force.
    pub fn use_items_of(self, operation: &Operation, row: &Row, list: List, entry: usize) -> Edits {
        self.set_items(operation, list, entry, &self.words.items_of(row, list)?)
    }

    /// The names of the items in one entry, as the file defines them.
    pub fn item_names(self, list: List, entry: usize) -> Option<Vec<String>> {
        let entry = self.record.get(list.field())?.as_list()?.get(entry)?.as_record()?;
        let items = list.item_fields().iter().find_map(|field| entry.get(field))?.as_list()?;
        items.iter().map(|item| Some(item.as_record()?.name().into_owned())).collect()
    }

    /// The names of the items in one entry, each with the first version in which DXIL has it.
    pub fn item_arrivals(self, operation: &Operation, list: List, entry: usize) -> Option<Vec<Arrival<String>>> {
        let pairs = self.item_names(list, entry)?.into_iter().zip(operation.arrivals(list, entry)?);
        Some(pairs.map(|(item, since)| Arrival { item, since }).collect())
    }

    /// Gives an entry another version. Items that DXIL adds after that version get entries of their own.
    pub fn move_entry(self, operation: &Operation, list: List, entry: usize, version: Version) -> Edits {
        if operation.hides_early_items(version) {
            return None;
        }
        let items = self.item_arrivals(operation, list, entry).unwrap_or_default();
        if items.iter().all(|it| it.since <= version) {
            return self.replace(Part::Version(list, entry), self.words.version(version));
        }
        let drafts = drafts(&items, version..operation.span_of(list, entry).end);
        drafts.first().filter(|first| first.version == version)?;
        self.write_entries(operation, list, entry, &drafts)
    }

    /// Drafts the entries that replace one entry, so that no item is offered before DXIL adds it.
    pub fn replacement_entries(
        self,
        operation: &Operation,
        list: List,
        entry: usize,
        items: &[Arrival<String>],
    ) -> Vec<EntryDraft> {
        let (versions, span) = (operation.versions(list), operation.span_of(list, entry));
        let mut drafts = drafts(items, span.clone());
        if let Some(first) = drafts.first_mut().filter(|first| first.version == span.start) {
            first.version = versions[entry];
        }
        let before = (0..versions.len()).filter(|&it| versions[it] < versions[entry]).max_by_key(|&it| versions[it]);
        let before = before.and_then(|index| self.item_names(list, index));
        let says_nothing_new = |draft: &EntryDraft| {
            before.as_ref().is_some_and(|names| BTreeSet::from_iter(names) == BTreeSet::from_iter(&draft.items))
        };
        if drafts.len() > 1 && says_nothing_new(&drafts[0]) {
            drafts.remove(0);
        }
        drafts
    }

    /// Gives one entry these items. Items that arrive after its version get entries of their own.
    pub fn set_items(self, operation: &Operation, list: List, entry: usize, items: &[Arrival<String>]) -> Edits {
        self.write_entries(operation, list, entry, &self.replacement_entries(operation, list, entry, items))
    }

    /// Replaces one entry with the drafts, and defines their versions if the file lacks them.
    fn write_entries(self, operation: &Operation, list: List, entry: usize, drafts: &[EntryDraft]) -> Edits {
        let records = self.words.records;
        let needed: Vec<_> = drafts.iter().filter_map(|it| Prerequisite::version(self.words, it.version)).collect();
        let planned: Vec<_> = needed.iter().map(|it| it.name.clone()).collect();
        let text = Text { words: Vocabulary { planned: &planned, ..self.words }, ..self };
        let change = match drafts {
            [] => None,
            [only] => text.change_entry(operation, list, entry, only),
            several => text.split_entry(list, entry, several),
        };
        all(needed.iter().map(|it| it.insertion(records)).chain([change]))
    }

    /// Changes one entry to match a draft, and edits only the parts that differ.
    fn change_entry(self, operation: &Operation, list: List, entry: usize, draft: &EntryDraft) -> Edits {
        let (part, old) = (Part::Items(list, entry), self.item_names(list, entry)?);
        let items = match draft.items.strip_prefix(&old[..]) {
            Some([]) => None,
            Some(added) => Some(self.append(part, Some(commas(added)))),
            None => Some(self.replace(part, Some(format!("[{}]", commas(&draft.items))))),
        };
        let version = (draft.version != operation.versions(list)[entry])
            .then(|| self.replace(Part::Version(list, entry), self.words.version(draft.version)));
        all(items.into_iter().chain(version))
    }

    /// Replaces one entry with several, one to a line. The old entry must be an element of a list literal.
    fn split_entry(self, list: List, entry: usize, drafts: &[EntryDraft]) -> Edits {
        let part = Part::VersionEntry(list, entry);
        let location = self.exact(part).filter(|_| self.remove(part).is_some())?;
        let source = self.words.records.unit().source(location.file);
        let line_start = line_at(source, location.span.start).start;
        let before = source.slice(Span::new(line_start, location.span.start));
        let margin: String = before.chars().map(|it| if it == '\t' { it } else { ' ' }).collect();
        let entries: Vec<_> = drafts.iter().map(|it| self.words.entry(list, it)).collect::<Option<_>>()?;
        replace_at(location, &entries.join(&format!(",\n{margin}")))
    }
}

/// Appends a property to an intrinsic's list of properties. `None` unless the intrinsic's own def writes that list.
pub fn add_property(records: &Records, intrinsic: Record<'_>, property: &str) -> Edits {
    records.def(property)?;
    let list = intrinsic.trace("IntrProperties")?.location();
    append(records, list, property).filter(|_| intrinsic.statement().covers(list))
}
