//! Computes digests: hashes of the content of values and records.
//!
//! A digest ignores locations, the numbers of anonymous records, and the order of fields and superclasses.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::limits::deeper;
use tdlens_records::{Class, ClassId, Field, Record, Type, TypeKind, Value};
use tdlens_syntax::{Symbol, Unit, tokens};

use crate::lint::ANONYMOUS;

/// Maps the name of a class to the name under which it is compared.
pub(super) type Renames<'a> = FxHashMap<&'a str, &'a str>;

/// The numbers in names that the source spells out, such as `def anonymous_12`.
/// They are not the evaluator's own numbering, so
/// digests include them.
#[derive(Default)]
pub(super) struct SpelledNumbers(FxHashSet<Vec<u8>>);

impl SpelledNumbers {
    pub(super) fn of<'a>(units: impl IntoIterator<Item = &'a Unit>) -> SpelledNumbers {
        let texts = units.into_iter().flat_map(Unit::files).map(|(_, file)| file.source.text());
        let mut numbers = FxHashSet::default();
        for text in texts.filter(|text| has_anonymous(text.as_bytes())) {
            for token in tokens(text).filter(|token| !token.kind.is_comment()) {
                let after_prefix = text[token.span.range()].split(ANONYMOUS).skip(1);
                numbers.extend(after_prefix.map(|rest| leading_digits(rest.as_bytes()).to_vec()));
            }
        }
        SpelledNumbers(numbers)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Removes the generated numbers of anonymous records from the text, and turns CRLF into LF, since Git may have
    /// converted the line endings.
    pub(super) fn plain<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        if !text.contains(&b'\r') && !has_anonymous(text) {
            return text.into();
        }
        let (mut plain, mut rest) = (Vec::with_capacity(text.len()), text);
        while let Some((&byte, after)) = rest.split_first() {
            plain.extend((!rest.starts_with(b"\r\n")).then_some(byte));
            let number = if plain.ends_with(ANONYMOUS.as_bytes()) { leading_digits(after) } else { &[] };
            rest = if number.is_empty() || self.0.contains(number) { after } else { &after[number.len()..] };
        }
        plain.into()
    }
}

fn has_anonymous(text: &[u8]) -> bool {
    static FINDER: LazyLock<memmem::Finder<'_>> = LazyLock::new(|| memmem::Finder::new(ANONYMOUS));
    FINDER.find(text).is_some()
}

fn leading_digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| byte.is_ascii_digit()).count()]
}

/// Whether the record's name has a generated number. Besides anonymous records, this holds for the records of a `defm`
/// without a name, which are called `anonymous_12rr` or the like.
pub(super) fn is_numbered(record: Record<'_>) -> bool {
    record.is_anonymous() || has_anonymous(record.name_bytes())
}

/// The digests of a record's superclasses.
#[derive(Clone, Copy)]
pub(super) struct Hierarchy {
    /// The digest of the set of classes, and of the direct parents of each.
    pub(super) content: u64,
    /// Covers only the order of the classes. It is no part of a record's digest; `order.rs` compares it.
    pub(super) order: u64,
}

/// The digests of a root's records, by id. A root that shares a prefix of records with another root reuses their
/// digests.
#[derive(Default)]
pub struct RecordDigests(Vec<Option<u64>>);

impl RecordDigests {
    pub fn prefix(&self, count: usize) -> RecordDigests {
        RecordDigests(self.0[..count.min(self.0.len())].to_vec())
    }
}

/// Computes and caches the digests of one side.
pub(super) struct Digests<'a> {
    renames: &'a Renames<'a>,
    pub(super) numbers: &'a SpelledNumbers,
    values: FxHashMap<Value<'a>, u64>,
    pub(super) records: RecordDigests,
    /// The last field that was seen at each position, with its digest. Consecutive records share most of their values.
    recent: Vec<Option<((Symbol, Value<'a>), u64)>>,
    /// Keyed by the record's direct parents.
    hierarchies: FxHashMap<&'a [ClassId], Hierarchy>,
    /// Keyed by [`Record::layout_id`].
    declarations: FxHashMap<usize, u64>,
    types: FxHashMap<Type<'a>, u64>,
}

impl<'a> Digests<'a> {
    pub(super) fn new(renames: &'a Renames<'a>, numbers: &'a SpelledNumbers) -> Digests<'a> {
        let (values, records, recent, hierarchies, declarations, types) = Default::default();
        Digests { renames, numbers, values, records, recent, hierarchies, declarations, types }
    }

    pub(super) fn record(&mut self, record: Record<'a>) -> u64 {
        let (index, known) = (record.id().index(), &mut self.records.0);
        known.resize(known.len().max(index + 1), None);
        if let Some(known) = known[index] {
            return known;
        }
        // This placeholder ends the recursion if a record holds itself.
        known[index] = Some(0);
        let name = (!record.is_anonymous()).then(|| self.numbers.plain(record.name_bytes()));
        let whole = digest((name, self.without_name(record)));
        *self.records.0[index].insert(whole)
    }

    pub(super) fn without_name(&mut self, record: Record<'a>) -> (u64, u64, u64) {
        // A sum does not depend on the order of the fields.
        let fields = record.values().enumerate().map(|(position, field)| self.field(position, field));
        let fields = fields.fold(0, u64::wrapping_add);
        (self.hierarchy(record).content, self.declarations(record), fields)
    }

    pub(super) fn field(&mut self, position: usize, field: (Symbol, Value<'a>)) -> u64 {
        match self.recent.get(position) {
            Some(&Some((last, known))) if last == field => return known,
            Some(_) => {}
            None => self.recent.resize(position + 1, None),
        }
        let named = with_name(self.value(field.1), field.0);
        self.recent[position].insert((field, named)).1
    }

    /// The digest of the names, the declared types and the `field` marks of the record's fields.
    pub(super) fn declarations(&mut self, record: Record<'a>) -> u64 {
        if let Some(&known) = self.declarations.get(&record.layout_id()) {
            return known;
        }
        let fields = record.values().zip(record.fields());
        let all = fields.map(|((name, _), field)| with_name(self.declaration(&field), name)).fold(0, u64::wrapping_add);
        *self.declarations.entry(record.layout_id()).or_insert(all)
    }

    pub(super) fn declaration(&mut self, field: &Field<'a>) -> u64 {
        self.ty(field.ty) ^ u64::from(field.is_marked)
    }

    fn ty(&mut self, ty: Type<'a>) -> u64 {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let uncached = match ty.kind() {
            TypeKind::List(element) => digest(("list", deeper(|| self.ty(element)))),
            TypeKind::Record(classes) => digest(("record", self.sorted_names(&classes))),
            _ => digest(ty.to_string()),
        };
        *self.types.entry(ty).or_insert(uncached)
    }

    pub(super) fn hierarchy(&mut self, record: Record<'a>) -> Hierarchy {
        if let Some(&known) = self.hierarchies.get(record.parent_ids()) {
            return known;
        }
        let hierarchy = Hierarchy { content: digest(self.parentage(record)), order: digest(self.class_names(record)) };
        *self.hierarchies.entry(record.parent_ids()).or_insert(hierarchy)
    }

    /// Lists each superclass with its direct parents. The record's own parents are listed under an empty name. All
    /// names are sorted.
    pub(super) fn parentage(&self, record: Record<'a>) -> Vec<(&'a str, Vec<&'a str>)> {
        let classes = record.superclasses().into_iter().map(|class| (self.name(class), class.parents()));
        let all = [("", record.parents())].into_iter().chain(classes);
        let mut parentage = Vec::from_iter(all.map(|(name, parents)| (name, self.sorted_names(&parents))));
        parentage.sort_unstable();
        parentage
    }

    pub(super) fn class_names(&self, record: Record<'a>) -> Vec<&'a str> {
        record.superclasses().into_iter().map(|class| self.name(class)).collect()
    }

    fn sorted_names(&self, classes: &[Class<'a>]) -> Vec<&'a str> {
        let mut names = Vec::from_iter(classes.iter().map(|&class| self.name(class)));
        names.sort_unstable();
        names
    }

    fn name(&self, class: Class<'a>) -> &'a str {
        self.renames.get(class.name()).copied().unwrap_or(class.name())
    }

    pub(super) fn value(&mut self, value: Value<'a>) -> u64 {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let uncached = deeper(|| self.uncached(value));
        self.values.insert(value, uncached);
        uncached
    }

    pub(super) fn values(&mut self, values: impl IntoIterator<Item = Value<'a>>) -> Vec<u64> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    fn uncached(&mut self, value: Value<'a>) -> u64 {
        if let Some(record) = value.as_record() {
            if is_numbered(record) { self.record(record) } else { digest(("def", record.name_bytes())) }
        } else if let Some(text) = value.as_bytes() {
            digest(("string", value.is_code(), self.numbers.plain(text)))
        } else if let Some(bits) = value.as_bits() {
            digest(("bits", self.values(bits)))
        } else if let Some(elements) = value.elements() {
            digest(("list", self.values(elements)))
        } else if let Some(parts) = value.dag_parts() {
            let name = |name: Value<'a>| name.as_bytes().map(|text| self.numbers.plain(text));
            let names = Vec::from_iter(parts.clone().map(|part| name(part.1)));
            digest(("dag", self.values(parts.map(|part| part.0)), names))
        } else {
            // The `bit` 1 and the `int` 1 print alike, but a TableGen backend that finds them in a dag tells them apart.
            let is_bit = !value.is_pending() && value.ty().is_some_and(|ty| matches!(ty.kind(), TypeKind::Bit));
            digest((is_bit, self.numbers.plain(value.to_string().as_bytes())))
        }
    }
}

/// Mixes a field's name into a digest. This runs for millions of fields, so it uses one multiplication instead of
/// [`digest`]. The factor is made large and odd, so that no bit of the content is lost.
fn with_name(content: u64, name: Symbol) -> u64 {
    let product = u128::from(content) * u128::from(u64::from(name.stable_hash()) << 31 | 1);
    product as u64 ^ (product >> 64) as u64
}

pub(super) fn digest(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}
