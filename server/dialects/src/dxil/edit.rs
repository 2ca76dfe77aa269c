//! Changes to the text of an operation. Each is `None` where the text does not allow it.

use tdlens_records::{Record, Records};

use super::locate::{Part, Text};
use super::model::{List, Operation, Position, Schema};
use super::table::Row;
use super::types::Type;
use crate::edit::{Body, Edits, all, append, remove, replace_at};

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

    /// Changes types in place where each has a token of its own in the body, and else writes the field anew.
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

    /// Gives the operation the one entry that DXIL has, from the version in which the operation starts.
    pub fn set_list(self, operation: &Operation, row: &Row, list: List) -> Edits {
        let start = [List::Stages, List::Overloads].into_iter().find_map(|list| operation.start(list));
        let version = start.map_or(row.since, |(_, version)| version.max(row.since));
        self.set(list.field(), self.words.list_of(row, list, version))
    }
}

/// Adds to the properties of an intrinsic that lists its own.
pub fn add_property(records: &Records, intrinsic: Record<'_>, property: &str) -> Edits {
    records.def(property)?;
    let list = intrinsic.trace("IntrProperties")?.location();
    append(records, list, property).filter(|_| intrinsic.statement().covers(list))
}
