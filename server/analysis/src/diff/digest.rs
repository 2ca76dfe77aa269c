//! A number for the content of each value and record. Places and the numbers of anonymous records have no part in it.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use tdlens_records::limits::deeper;
use tdlens_records::{Record, RecordId, Value};
use tdlens_syntax::Symbol;

use super::classes::Renames;
use crate::lint::{ANONYMOUS, without_number_after};

pub(super) struct Digests<'a> {
    renames: &'a Renames<'a>,
    values: FxHashMap<Value<'a>, u64>,
    records: FxHashMap<RecordId, u64>,
    /// The last field that was seen at each position. Records in a row have most of their values in common.
    recent: Vec<Option<((Symbol, Value<'a>), u64)>>,
    /// By the names of the parents.
    superclasses: FxHashMap<Vec<&'a str>, u64>,
}

/// A `defm` without a name gives its records names such as `anonymous_12rr`.
pub(super) fn is_numbered(record: Record<'_>) -> bool {
    record.is_anonymous() || record.name().contains(ANONYMOUS)
}

impl<'a> Digests<'a> {
    /// Classes count under their new names.
    pub(super) fn new(renames: &'a Renames<'a>) -> Digests<'a> {
        let (values, records, recent, superclasses) = Default::default();
        Digests { renames, values, records, recent, superclasses }
    }

    pub(super) fn record(&mut self, record: Record<'a>) -> u64 {
        if let Some(&known) = self.records.get(&record.id()) {
            return known;
        }
        // A record may hold itself.
        self.records.insert(record.id(), 0);
        // A sum, because the order of the fields means nothing.
        let fields = record.values().enumerate().map(|(position, field)| self.field(position, field));
        let fields = fields.fold(0, u64::wrapping_add);
        let name = if record.is_anonymous() { String::new() } else { plain(&record.name()) };
        let whole = digest((name, self.classes(record), fields));
        self.records.insert(record.id(), whole);
        whole
    }

    pub(super) fn field(&mut self, position: usize, field: (Symbol, Value<'a>)) -> u64 {
        match self.recent.get(position) {
            Some(&Some((last, known))) if last == field => return known,
            Some(_) => {}
            None => self.recent.resize(position + 1, None),
        }
        let product = u128::from(self.value(field.1)) * u128::from(u64::from(field.0.stable_hash()) << 31 | 1);
        self.recent[position].insert((field, product as u64 ^ (product >> 64) as u64)).1
    }

    pub(super) fn classes(&mut self, record: Record<'a>) -> u64 {
        let parents = Vec::from_iter(record.parents().iter().map(|class| class.name()));
        if let Some(&known) = self.superclasses.get(&parents) {
            return known;
        }
        let mut names = self.class_names(record);
        names.sort_unstable();
        *self.superclasses.entry(parents).or_insert(digest(names))
    }

    pub(super) fn class_names(&self, record: Record<'a>) -> Vec<&'a str> {
        let renamed = |name| self.renames.get(name).copied().unwrap_or(name);
        record.superclasses().iter().map(|class| renamed(class.name())).collect()
    }

    pub(super) fn value(&mut self, value: Value<'a>) -> u64 {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let fresh = deeper(|| self.fresh(value));
        self.values.insert(value, fresh);
        fresh
    }

    pub(super) fn values(&mut self, values: &[Value<'a>]) -> Vec<u64> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn fresh(&mut self, value: Value<'a>) -> u64 {
        if let Some(record) = value.as_record() {
            if is_numbered(record) { self.record(record) } else { digest(("def", record.name())) }
        } else if let Some(text) = value.as_str() {
            digest(("string", plain(&text)))
        } else if let Some(bits) = value.as_bits() {
            digest(("bits", self.values(&bits)))
        } else if let Some(elements) = value.as_list() {
            digest(("list", self.values(&elements)))
        } else if let Some(dag) = value.as_dag() {
            let arguments = Vec::from_iter(dag.arguments.into_iter().map(|(value, name)| (self.value(value), name)));
            digest(("dag", self.value(dag.operator), dag.name, arguments))
        } else {
            digest(plain(&value.to_string()))
        }
    }
}

/// Git may convert line endings, and a string may hold the name of an anonymous record.
pub(super) fn plain(text: &str) -> String {
    without_number_after(ANONYMOUS, &text.replace("\r\n", "\n"))
}

fn digest(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}
