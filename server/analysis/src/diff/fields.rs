//! How two records differ: in which fields, and there in which bits, elements or lines.

use similar::DiffTag;
use tdlens_records::{Record, Value};

use super::digest::{Digests, is_numbered, plain};
use super::edits::align;
use super::{Difference, NEW, OLD};
use crate::features::describe::{LINE_WIDTH, cut};
use crate::features::values::{bit_range, bit_runs, show};

/// The characters of one value.
const VALUE_WIDTH: usize = 20 * LINE_WIDTH;
/// How many values inside each other are opened to find what differs.
const MOST_LEVELS: usize = 12;
/// Of one field. Values that share their parts could have any number.
const MOST_PARTS: usize = 1000;
/// The name under which `--dump-json` has them.
const SUPERCLASSES: &str = "!superclasses";

pub(super) struct Comparer<'a> {
    pub(super) digests: [Digests<'a>; 2],
}

type Values<'a> = [Option<Value<'a>>; 2];

impl<'a> Comparer<'a> {
    fn are_equal(&mut self, [old, new]: [Value<'a>; 2]) -> bool {
        self.digests[OLD].value(old) == self.digests[NEW].value(new)
    }

    /// In the order of the new record, and then those that only the old one has.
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

    /// The whole values, and their parts that differ.
    pub(super) fn field(&mut self, name: &str, values: Values<'a>) -> (Difference, Vec<Difference>) {
        let (whole, mut parts) = (difference(name, values), Vec::new());
        if let [Some(old), Some(new)] = values {
            self.parts(name, [old, new], MOST_LEVELS, &mut parts);
        }
        parts.retain(|part| *part != whole);
        (whole, parts)
    }

    /// Their order does not count.
    pub(super) fn superclasses(
        &mut self,
        records: [Record<'a>; 2],
        path: &str,
    ) -> Option<(Difference, Vec<Difference>)> {
        if self.digests[OLD].classes(records[OLD]) == self.digests[NEW].classes(records[NEW]) {
            return None;
        }
        let (name, [old, new]) =
            (format!("{path}{SUPERCLASSES}"), [OLD, NEW].map(|it| self.digests[it].class_names(records[it])));
        let only = |own: &[&str], other: &[&str]| {
            let names = Vec::from_iter(own.iter().copied().filter(|name| !other.contains(name)));
            Some(names.join(", ")).filter(|names| !names.is_empty())
        };
        let part = Difference { name: format!("{name}[]"), old: only(&old, &new), new: only(&new, &old) };
        let [old, new] = [old, new].map(|names| Some(format!("[{}]", names.join(", "))));
        Some((Difference { name, old, new }, vec![part]))
    }

    fn parts(&mut self, path: &str, values: [Value<'a>; 2], levels: usize, parts: &mut Vec<Difference>) {
        if parts.len() >= MOST_PARTS || self.are_equal(values) {
            return;
        }
        let (whole, known) = (difference(path, values.map(Some)), parts.len());
        let is_readable = |width| whole.old != whole.new && values.iter().all(|&it| !show(it, width).ends_with('…'));
        if let Some(levels) = levels.checked_sub(1) {
            if let [Some(old), Some(new)] = values.map(Value::as_bits) {
                parts.extend(self.bits(path, [&old, &new]));
            } else if let [Some(old), Some(new)] = values.map(Value::as_list) {
                self.elements(path, [&old, &new], levels, parts);
            } else if let [Some(old), Some(new)] = values.map(Value::as_str) {
                parts.extend(lines(path, [&plain(&old), &plain(&new)]));
            } else if let [Some(old), Some(new)] = values.map(Value::as_dag)
                && !is_readable(3 * LINE_WIDTH)
                && old.name == new.name
                && old.arguments.iter().map(|it| &it.1).eq(new.arguments.iter().map(|it| &it.1))
            {
                self.parts(&format!("{path}.!operator"), [old.operator, new.operator], levels, parts);
                for (index, (old, new)) in old.arguments.iter().zip(&new.arguments).enumerate() {
                    self.parts(&format!("{path}[{index}]"), [old.0, new.0], levels, parts);
                }
            } else if let [Some(old), Some(new)] = values.map(|it| it.as_record().filter(|it| is_numbered(*it)))
                && !(old.is_class_value() && new.is_class_value() && is_readable(LINE_WIDTH))
            {
                self.inner_fields(path, [old, new], levels, parts);
            }
        }
        if parts.len() == known {
            parts.push(whole);
        }
    }

    fn inner_fields(&mut self, path: &str, records: [Record<'a>; 2], levels: usize, parts: &mut Vec<Difference>) {
        parts.extend(self.superclasses(records, &format!("{path}.")).into_iter().flat_map(|(_, inner)| inner));
        for (name, values) in self.differing(records) {
            match values {
                [Some(old), Some(new)] => self.parts(&format!("{path}.{name}"), [old, new], levels, parts),
                _ => parts.push(difference(&format!("{path}.{name}"), values)),
            }
        }
    }

    /// A number that fits a line is easier to read whole.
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

    fn elements(&mut self, path: &str, [old, new]: [&[Value<'a>]; 2], levels: usize, parts: &mut Vec<Difference>) {
        let hunks = align(&self.digests[OLD].values(old), &self.digests[NEW].values(new));
        for (_, before, after) in hunks.iter().map(|hunk| hunk.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal) {
            if before.len() == after.len() {
                for (from, to) in before.zip(after) {
                    self.parts(&format!("{path}[{to}]"), [old[from], new[to]], levels, parts);
                }
                continue;
            }
            let gone = before.map(|index| (index, [Some(old[index]), None]));
            let all = gone.chain(after.map(|index| (index, [None, Some(new[index])])));
            let room = MOST_PARTS.saturating_sub(parts.len());
            parts.extend(all.take(room).map(|(index, values)| difference(&format!("{path}[{index}]"), values)));
        }
    }
}

fn difference(name: &str, values: Values<'_>) -> Difference {
    let [old, new] = values.map(|value| value.map(|value| show(value, VALUE_WIDTH)));
    Difference { name: name.to_owned(), old, new }
}

/// The lines that differ, if there are several.
fn lines(path: &str, texts: [&str; 2]) -> Vec<Difference> {
    let [old, new] = texts.map(|text| Vec::from_iter(text.split('\n')));
    let mut parts = Vec::new();
    for hunk in align(&old, &new).iter().filter(|hunk| hunk.tag() != DiffTag::Equal && old.len().max(new.len()) > 1) {
        let name = |index: usize| format!("{path}[line {}]", index + 1);
        let text = |line: &str| Some(cut(line, VALUE_WIDTH));
        parts.extend(hunk.old_range().map(|index| Difference { name: name(index), old: text(old[index]), new: None }));
        parts.extend(hunk.new_range().map(|index| Difference { name: name(index), old: None, new: text(new[index]) }));
    }
    parts.truncate(MOST_PARTS);
    parts
}
