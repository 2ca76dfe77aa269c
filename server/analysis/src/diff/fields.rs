//! Compares two records: finds the fields that differ, and within a field the bits, elements, operands or lines.

use rustc_hash::{FxHashMap, FxHashSet};
use similar::DiffTag;
use tdlens_records::{Field, Record, Traced, Value};

use super::digest::{Digests, digest, is_numbered};
use super::excerpt::differing_parts;
use super::{Difference, NEW, OLD};
use crate::align::align;
use crate::features::describe::{LINE_WIDTH, cut};
use crate::features::values::{Written, bit_range, bit_runs, show};

/// The name of a class, and the names of its direct parents.
type Lineage<'a> = (&'a str, Vec<&'a str>);

/// The most characters that are shown of one value.
pub(super) const VALUE_WIDTH: usize = 20 * LINE_WIDTH;
/// How many levels of nested values are searched for a difference.
const MAX_LEVELS: usize = 12;
/// The most differing parts that are listed for one field. Values share their parts, so a field could have any number.
pub(super) const MAX_PARTS: usize = 1000;
/// The name of the pseudo-field for a record's superclasses, as in `--dump-json`.
pub(super) const SUPERCLASSES: &str = "!superclasses";

pub(super) struct Comparer<'a> {
    pub(super) digests: [Digests<'a>; 2],
    /// Caches the fields whose declaration differs, keyed by the [`Record::layout_id`] of each side.
    redeclared: FxHashMap<[usize; 2], Vec<Difference>>,
}

type Values<'a> = [Option<Value<'a>>; 2];
/// The change of a whole field, and the parts of the field that differ.
pub(super) type WithParts = (Difference, Vec<Difference>);
/// An element of a list, or an operand of a dag with its name.
type Member<'a> = (Written<'a>, Option<String>);

impl<'a> Comparer<'a> {
    pub(super) fn new(digests: [Digests<'a>; 2]) -> Comparer<'a> {
        Comparer { digests, redeclared: FxHashMap::default() }
    }

    fn are_equal(&mut self, [old, new]: [Value<'a>; 2]) -> bool {
        self.digests[OLD].value(old) == self.digests[NEW].value(new)
    }

    /// The fields whose values differ, in the order of the new record, followed by the fields that only the old record
    /// has.
    pub(super) fn differing(&mut self, [old, new]: [Record<'a>; 2]) -> Vec<(&'static str, Values<'a>)> {
        let (mut fields, mut kept) = (Vec::new(), 0);
        let mut in_same_place = old.values();
        for (position, (name, after)) in new.values().enumerate() {
            let before =
                in_same_place.next().filter(|field| field.0 == name).map(|field| field.1).or_else(|| old.value(name));
            let mut digest = |side: usize, value| self.digests[side].field(position, (name, value));
            kept += usize::from(before.is_some());
            if before.is_none_or(|before| digest(OLD, before) != digest(NEW, after)) {
                fields.push((name.as_str(), [before, Some(after)]));
            }
        }
        if kept < old.values().count() {
            let gone = old.values().filter(|&(name, _)| new.value(name).is_none());
            fields.extend(gone.map(|(name, before)| (name.as_str(), [Some(before), None])));
        }
        fields
    }

    /// Compares the old and the new value of one field.
    pub(super) fn field(&mut self, name: &str, values: Values<'a>, traces: [Option<Traced<'a>>; 2]) -> WithParts {
        let (whole, mut parts) = (difference(name, values.map(|value| value.map(Written::from))), Vec::new());
        match [OLD, NEW].map(|side| values[side].map(|value| Written { value, trace: traces[side] })) {
            [Some(old), Some(new)] => self.parts(name, [old, new], MAX_LEVELS, &mut parts),
            lone => parts.push(difference(name, lone)),
        }
        parts.retain(|part| *part != whole);
        (whole, parts)
    }

    /// Returns a difference named `Field.!type` for each field that both records have, but whose type or `field` mark
    /// differs.
    pub(super) fn redeclared(&mut self, records: [Record<'a>; 2]) -> Vec<Difference> {
        let Comparer { digests, redeclared } = self;
        let compare = || {
            let old_fields = FxHashMap::from_iter(records[OLD].fields().into_iter().map(|field| (field.name, field)));
            let text = |field: &Field<'_>| Some(format!("{}{}", if field.is_marked { "field " } else { "" }, field.ty));
            let difference = |new: Field<'a>| {
                let old = old_fields.get(new.name)?;
                let differs = digests[OLD].declaration(old) != digests[NEW].declaration(&new);
                differs.then(|| Difference { name: format!("{}.!type", new.name), old: text(old), new: text(&new) })
            };
            records[NEW].fields().into_iter().filter_map(difference).collect()
        };
        redeclared.entry(records.map(Record::layout_id)).or_insert_with(compare).clone()
    }

    /// The classes that the record has gained and lost, or else the classes that have other direct parents.
    pub(super) fn superclasses(&mut self, records: [Record<'a>; 2]) -> Option<WithParts> {
        if self.digests[OLD].hierarchy(records[OLD]).content == self.digests[NEW].hierarchy(records[NEW]).content {
            return None;
        }
        let [old, new] = [OLD, NEW].map(|side| self.digests[side].class_names(records[side]));
        let only = |own: &[&str], other: &[&str]| {
            let other = FxHashSet::from_iter(other);
            let names = Vec::from_iter(own.iter().copied().filter(|name| !other.contains(name)));
            Some(names.join(", ")).filter(|names| !names.is_empty())
        };
        let parts = match (only(&old, &new), only(&new, &old)) {
            (None, None) => {
                let [old, new] = [OLD, NEW].map(|side| self.digests[side].parentage(records[side]));
                let part = |((class, old), (_, new)): (Lineage<'_>, Lineage<'_>)| {
                    let name = format!("{class}.!parents").trim_start_matches('.').to_owned();
                    Difference { name, old: Some(bracketed(&old)), new: Some(bracketed(&new)) }
                };
                old.into_iter().zip(new).filter(|(old, new)| old != new).map(part).collect()
            }
            (old, new) => vec![Difference { name: format!("{SUPERCLASSES}[]"), old, new }],
        };
        Some((Difference { name: SUPERCLASSES.into(), old: Some(bracketed(&old)), new: Some(bracketed(&new)) }, parts))
    }

    fn parts(&mut self, path: &str, written: [Written<'a>; 2], levels: usize, parts: &mut Vec<Difference>) {
        let values = written.map(|it| it.value);
        if parts.len() >= MAX_PARTS || self.are_equal(values) {
            return;
        }
        let known = parts.len();
        let is_readable = |width| {
            let [old, new] = values.map(|value| show(value, width));
            old != new && !old.ends_with('…') && !new.ends_with('…')
        };
        if let Some(levels) = levels.checked_sub(1) {
            if let [Some(old), Some(new)] = values.map(Value::as_bits) {
                parts.extend(self.bits(path, [&old, &new]));
            } else if let [Some(old), Some(new)] = written.map(|it| it.elements()) {
                let members = [old, new].map(|all| all.into_iter().map(|element| (element, None)).collect());
                self.members(path, members, levels, parts);
            } else if let [Some(old), Some(new)] = values.map(Value::as_bytes) {
                parts.extend(self.strings(path, [old, new], values.map(Value::is_code)));
            } else if let [Some(old), Some(new)] = values.map(Value::as_dag)
                && !is_readable(LINE_WIDTH)
                && old.name == new.name
                && self.are_equal([old.operator, new.operator])
            {
                let operand = |(value, name): (Value<'a>, Option<_>)| (value.into(), name.map(String::from));
                let members = [old, new].map(|dag| dag.arguments.into_iter().map(operand).collect());
                self.members(path, members, levels, parts);
            } else if let [Some(old), Some(new)] = values.map(|it| it.as_record().filter(|it| is_numbered(*it)))
                && !(old.is_class_value()
                    && new.is_class_value()
                    && (is_readable(LINE_WIDTH) || self.is_replaced([old, new])))
            {
                self.inner_fields(path, [old, new], written.map(|it| it.trace), levels, parts);
            }
        }
        if parts.len() == known {
            parts.push(distinguishable(path, written));
        }
    }

    /// Whether two class values are of different classes. Their arguments then say more than their fields do.
    fn is_replaced(&mut self, records: [Record<'a>; 2]) -> bool {
        let [old, new] = [OLD, NEW].map(|side| self.digests[side].class_names(records[side]).pop());
        old != new
    }

    fn inner_fields(
        &mut self,
        path: &str,
        records: [Record<'a>; 2],
        traces: [Option<Traced<'a>>; 2],
        levels: usize,
        parts: &mut Vec<Difference>,
    ) {
        let classes = self.superclasses(records).into_iter().flat_map(|(_, parts)| parts);
        let inner = classes.chain(self.redeclared(records));
        parts.extend(inner.map(|part| Difference { name: format!("{path}.{}", part.name), ..part }));
        for (name, values) in self.differing(records) {
            let trace = |side: usize| traces[side].and_then(|trace| trace.field(name));
            match [OLD, NEW].map(|side| values[side].map(|value| Written { value, trace: trace(side) })) {
                [Some(old), Some(new)] => self.parts(&format!("{path}.{name}"), [old, new], levels, parts),
                lone => parts.push(difference(&format!("{path}.{name}"), lone)),
            }
        }
    }

    /// Returns the ranges of bits that differ. Returns none if the widths differ, or for numbers of up to 8 bits, which
    /// are easier to read whole.
    fn bits(&mut self, path: &str, [old, new]: [&[Value<'a>]; 2]) -> Vec<Difference> {
        let is_small_number = |bits: &[Value<'_>]| bits.len() <= 8 && bits.iter().all(|bit| bit.as_int().is_some());
        if old.len() != new.len() || is_small_number(old) && is_small_number(new) {
            return Vec::new();
        }
        let differing = Vec::from_iter((0..old.len()).filter(|&index| !self.are_equal([old[index], new[index]])));
        let part = |run: &[usize]| {
            let range = run[0]..=run[run.len() - 1];
            let text = |bits: &[Value<'_>]| {
                Some(Vec::from_iter(bit_runs(&bits[range.clone()]).into_iter().map(|(_, text)| text)).join(" "))
            };
            Difference { name: format!("{path}{{{}}}", bit_range(&range)), old: text(old), new: text(new) }
        };
        // A few equal bits between two that differ most likely belong to the same number.
        differing.chunk_by(|low, high| high - low <= 3).rev().map(part).collect()
    }

    /// Compares the elements of two lists or the operands of two dags. A named operand is matched and listed by its
    /// name.
    fn members(&mut self, path: &str, members: [Vec<Member<'a>>; 2], levels: usize, parts: &mut Vec<Difference>) {
        let [old_keys, new_keys] = [OLD, NEW].map(|side| {
            let key = |(written, name): &Member<'a>| {
                name.as_ref().map_or_else(|| self.digests[side].value(written.value), digest)
            };
            Vec::from_iter(members[side].iter().map(key))
        });
        let path_of = |side: usize, index: usize| match &members[side][index].1 {
            Some(name) => format!("{path}[${name}]"),
            None => format!("{path}[{index}]"),
        };
        for (tag, before, after) in align(&old_keys, &new_keys).iter().map(|hunk| hunk.as_tag_tuple()) {
            let mut pairs = before.clone().zip(after.clone());
            let have_same_names = pairs.all(|(from, to)| members[OLD][from].1 == members[NEW][to].1);
            if tag == DiffTag::Equal || before.len() == after.len() && have_same_names {
                for (from, to) in before.zip(after) {
                    self.parts(&path_of(NEW, to), [members[OLD][from].0, members[NEW][to].0], levels, parts);
                }
                continue;
            }
            let lone = before.map(|index| (OLD, index)).chain(after.map(|index| (NEW, index)));
            let part = |(side, index): (usize, usize)| {
                Difference::of_side(side, path_of(side, index), show(members[side][index].0, VALUE_WIDTH))
            };
            let room = MAX_PARTS.saturating_sub(parts.len());
            parts.extend(lone.take(room).map(part));
        }
    }

    /// Compares two strings, line by line if either has several lines. Also notes if a string has become code or the
    /// reverse.
    fn strings(&self, path: &str, strings: [&[u8]; 2], is_code: [bool; 2]) -> Vec<Difference> {
        let [old, new] = strings.map(|bytes| readable(&self.digests[NEW].numbers.plain(bytes)));
        let mut parts = match old.contains('\n') || new.contains('\n') {
            true => lines(path, [&old, &new]),
            false if old == new => Vec::new(),
            false => vec![changed(path.into(), [old, new].map(|text| quoted(&text)))],
        };
        if is_code[OLD] != is_code[NEW] {
            let types = is_code.map(|is_code| if is_code { "code" } else { "string" }.to_owned());
            parts.push(changed(format!("{path}.!type"), types));
        }
        parts
    }
}

fn bracketed(names: &[&str]) -> String {
    format!("[{}]", names.join(", "))
}

fn difference(name: &str, values: [Option<Written<'_>>; 2]) -> Difference {
    let [old, new] = values.map(|value| value.map(|value| show(value, VALUE_WIDTH)));
    Difference { name: name.to_owned(), old, new }
}

fn changed(name: String, [old, new]: [String; 2]) -> Difference {
    let [old, new] = differing_parts([&old, &new], VALUE_WIDTH).map(Some);
    Difference { name, old, new }
}

/// The difference of two whole values. If they would print the same, as the `bit` 1 and the `int` 1 do, their types are
/// added.
fn distinguishable(path: &str, values: [Written<'_>; 2]) -> Difference {
    let mut texts = values.map(|value| show(value, 50 * VALUE_WIDTH));
    if texts[OLD] == texts[NEW] {
        for (text, written) in texts.iter_mut().zip(values) {
            text.extend(written.value.ty().map(|ty| format!(" /* {ty} */")));
        }
    }
    changed(path.into(), texts)
}

/// Decodes the bytes. A byte that is not UTF-8 is written like `\xe9`.
fn readable(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\\\"").replace('\t', "\\t"))
}

fn lines(path: &str, texts: [&str; 2]) -> Vec<Difference> {
    let [old, new] = texts.map(|text| Vec::from_iter(text.split('\n')));
    let name = |index: usize| format!("{path}[line {}]", index + 1);
    let mut parts = Vec::new();
    for hunk in align(&old, &new).iter().filter(|hunk| hunk.tag() != DiffTag::Equal) {
        if let ([before], [after]) = (&old[hunk.old_range()], &new[hunk.new_range()]) {
            // Without quotes, a change of the white space at an end could not be seen.
            let text = |line: &str| if before.trim() == after.trim() { quoted(line) } else { line.to_owned() };
            parts.push(changed(name(hunk.new_range().start), [text(before), text(after)]));
            continue;
        }
        parts.extend(hunk.old_range().map(|index| Difference::of_side(OLD, name(index), cut(old[index], VALUE_WIDTH))));
        parts.extend(hunk.new_range().map(|index| Difference::of_side(NEW, name(index), cut(new[index], VALUE_WIDTH))));
    }
    parts.truncate(MAX_PARTS);
    parts
}
