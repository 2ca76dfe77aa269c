//! Selects the records that a query of `tdlens show` asks for, and suggests corrections for unknown names.

use rustc_hash::FxHashMap;
use tdlens_families::Names;
use tdlens_families::prose::code_list;
use tdlens_records::limits::deeper;
use tdlens_records::{Record, Records, Value};

use crate::features::values::show;

const MAX_SUGGESTIONS: usize = 5;

/// A record matches if it has one of the `names` and meets all the other criteria. An empty list is no restriction.
#[derive(Default)]
pub struct Query<'a> {
    pub names: &'a [String],
    pub classes: &'a [String],
    /// Fields, each with a value as the user wrote it.
    pub conditions: &'a [(String, String)],
    pub uses: &'a [String],
    /// A record must have at least one of these fields.
    pub fields: &'a [String],
}

pub fn parse_condition(text: &str) -> Result<(String, String), String> {
    let (field, value) = text.split_once('=').ok_or("expected FIELD=VALUE, such as mayLoad=1")?;
    Ok((field.trim().to_owned(), value.trim().to_owned()))
}

impl Query<'_> {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.classes.is_empty() && self.conditions.is_empty() && self.uses.is_empty()
    }

    /// The matching records, in order of definition. Fails if a name pattern is malformed.
    pub fn select<'a>(&self, records: &'a Records) -> Result<Vec<Record<'a>>, String> {
        // The name of a def may contain glob characters, so an exact match is tried first.
        let (exact, patterns): (Vec<_>, Vec<_>) = self.names.iter().partition(|name| records.def(name).is_some());
        let globs = Names::new(&patterns)?;
        let is_named = |name: &str| exact.iter().any(|it| *it == name) || !patterns.is_empty() && globs.matches(name);
        let mut found = Vec::from_iter(records.defs().filter(|record| match self.names {
            // A `Class<arguments>` value is normally shown inside the record that holds it. It is listed on its own
            // only if the query names a class.
            [] => !record.is_class_value() || !self.classes.is_empty(),
            _ => is_named(&record.name()),
        }));
        found.retain(|record| self.classes.iter().all(|class| record.is_a(class)));
        found.retain(|record| {
            self.conditions.iter().all(|(field, text)| record.get(field).is_some_and(|it| matches_text(it, text)))
        });
        found.retain(|record| self.fields.is_empty() || self.fields.iter().any(|field| record.get(field).is_some()));
        for name in self.uses {
            let Some(wanted) = records.def(name) else { return Ok(Vec::new()) };
            let mut search = Uses { wanted, known: FxHashMap::default() };
            found.retain(|&record| record != wanted && search.in_fields(record));
        }
        Ok(found)
    }

    /// A message for each name in the query that the root lacks.
    pub fn unknown_names(&self, records: &Records) -> Vec<String> {
        let is_unknown_def = |name: &&String| records.def(name).is_none();
        let plain = self.names.iter().filter(|name| !name.contains(['*', '?', '[', '{']));
        let mut messages = Vec::from_iter(plain.chain(self.uses).filter(is_unknown_def).map(|name| {
            let hint = match records.class(name) {
                Some(_) => format!("; it is a class, and `--class {name}` lists its records"),
                None => suggestions(name, records.defs().map(|def| def.name().into_owned())),
            };
            format!("there is no record `{name}`{hint}")
        }));
        for name in self.classes.iter().filter(|name| records.class(name).is_none()) {
            let hint = suggestions(name, records.classes().map(|it| it.name().into()));
            messages.push(format!("there is no class `{name}`{hint}"));
        }
        let fields = self.conditions.iter().map(|(field, _)| field).chain(self.fields);
        for name in fields.filter(|name| records.defs().all(|def| def.get(name).is_none())) {
            let declared = records.classes().flat_map(|class| class.fields()).map(|field| field.name.to_owned());
            messages.push(format!("no record has a field `{name}`{}", suggestions(name, declared)));
        }
        messages
    }
}

/// A hint with the names that are spelt almost like `name`, and then those that start with it, as the records of a
/// `defm` do.
fn suggestions(name: &str, all: impl Iterator<Item = String>) -> String {
    let wanted = name.to_lowercase();
    let most_typos = 1 + wanted.len().min(12) / 4;
    let mut near = Vec::from_iter(all.filter_map(|other| {
        let lower = other.to_lowercase();
        let distance =
            (lower.len().abs_diff(wanted.len()) <= most_typos).then(|| strsim::osa_distance(&wanted, &lower));
        let rank = distance.filter(|&it| it <= most_typos).or(lower.starts_with(&wanted).then_some(most_typos + 1))?;
        Some((rank, other.len().abs_diff(name.len()), other))
    }));
    near.sort();
    near.dedup();
    match Vec::from_iter(near.iter().take(MAX_SUGGESTIONS).map(|it| &it.2))[..] {
        [] => String::new(),
        [only] => format!("; did you mean `{only}`?"),
        ref several => format!("; near names are {}", code_list(several)),
    }
}

/// Whether the value equals the user's text, or is a list with an element that does.
fn matches_text(value: Value<'_>, text: &str) -> bool {
    let bare = |text: &str| text.replace(' ', "");
    let is_equal = |value: Value<'_>| {
        value.as_int().is_some_and(|number| number_in(text) == Some(number))
            || value.as_str().is_some_and(|string| string == text)
            || value.as_record().is_some_and(|record| record.name() == text)
            || bare(&show(value, 2 * text.len())) == bare(text)
    };
    is_equal(value) || value.as_list().is_some_and(|elements| elements.into_iter().any(is_equal))
}

fn number_in(text: &str) -> Option<i64> {
    match text.split_at_checked(2) {
        Some(("0x", digits)) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2).ok().map(u64::cast_signed),
        _ => text.parse().ok().or(text.parse::<bool>().ok().map(i64::from)),
    }
}

/// Looks for a def in lists, dags and class values.
struct Uses<'a> {
    wanted: Record<'a>,
    known: FxHashMap<Value<'a>, bool>,
}

impl<'a> Uses<'a> {
    fn in_fields(&mut self, record: Record<'a>) -> bool {
        record.values().any(|(_, value)| self.in_value(value))
    }

    fn in_value(&mut self, value: Value<'a>) -> bool {
        let record = value.as_record();
        if record == Some(self.wanted) || value.size() == 1 && record.is_none_or(|it| !it.is_class_value()) {
            return record == Some(self.wanted);
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        // A class value may hold itself.
        self.known.insert(value, false);
        let has_it = deeper(|| match (record, value.dag_parts()) {
            (Some(record), _) => self.in_fields(record),
            (_, Some(mut parts)) => parts.any(|(part, _)| self.in_value(part)),
            _ => value.as_list().unwrap_or_default().into_iter().any(|element| self.in_value(element)),
        });
        self.known.insert(value, has_it);
        has_it
    }
}
