//! Compares the signatures of the two sides, and builds the entries for added, removed and changed overloads.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde_json::Value;
use tdlens_families::groups::group_by;
use tdlens_families::{Details, Filter, Signature, Style};

use super::digest::digest;
use super::inventory::Identity;
use super::{Change, ChangedField, Compared, DiffEntry, DiffSubject, Difference, Line, NEW, OLD};
use crate::Analysis;

/// All signatures with one declaration, each with its side, the new side first. A table may declare one function
/// several times, under different guards.
type Copies<'a> = Vec<(usize, &'a Signature)>;

pub(super) fn compare(sides: [Option<&Analysis>; 2]) -> Compared {
    let filter = Filter { style: Style::Nothing, ..Filter::default() };
    let list = |side: Option<&Analysis>| Some(side?.families.signatures(&side?.records, &filter)?.entries);
    let lists = <[_; 2]>::from(rayon::join(|| list(sides[OLD]), || list(sides[NEW]))).map(Option::unwrap_or_default);
    let all = [NEW, OLD].into_iter().flat_map(|side| lists[side].iter().map(move |signature| (side, signature)));
    let mut compared = Compared::default();
    all.clone().for_each(|(side, signature)| compared.inventory.add(side, identity(signature)));
    for function in group_by(all, |(_, signature)| signature.name()) {
        let overloads = group_by(function, |(_, signature)| &signature.declaration);
        let differs = |copies: &&Copies<'_>| !details(copies, OLD).eq(details(copies, NEW));
        if !overloads.iter().any(|copies| differs(&copies)) {
            continue;
        }
        let siblings = Siblings::of(&overloads);
        for copies in overloads.iter().filter(differs) {
            let def = |&(side, signature): &(usize, &Signature)| {
                signature.def.or_else(|| Some(sides[side]?.records.def(&signature.record)?.id()))
            };
            let defs = [OLD, NEW].map(|side| copies.iter().filter(|it| it.0 == side).filter_map(def).collect());
            compared.entries.extend(entry(sides, copies, &siblings).map(|entry| (entry, defs)));
        }
    }
    compared
}

fn identity(signature: &Signature) -> Identity {
    Identity::of_content(digest((signature.name(), &signature.declaration)))
}

fn is_kept(copies: &Copies<'_>) -> bool {
    copies[0].0 != copies[copies.len() - 1].0
}

/// The words and details that a function's overloads already have. The entry of an added or removed overload does not
/// repeat them.
struct Siblings<'a> {
    /// The words in the declarations that both sides have.
    words: FxHashSet<&'a str>,
    /// The details of each side.
    details: [FxHashSet<(&'a String, &'a Value)>; 2],
}

impl<'a> Siblings<'a> {
    fn of(overloads: &[Copies<'a>]) -> Siblings<'a> {
        let kept = overloads.iter().filter(|copies| is_kept(copies));
        Siblings {
            words: kept.flat_map(|copies| words(&copies[0].1.declaration)).collect(),
            details: [OLD, NEW]
                .map(|side| overloads.iter().flat_map(|it| details(it, side)).flat_map(|it| it.iter()).collect()),
        }
    }
}

fn entry(sides: [Option<&Analysis>; 2], copies: &Copies<'_>, siblings: &Siblings<'_>) -> Option<DiffEntry> {
    let (side, signature) = copies[0];
    let at = Line::of(sides[side]?.unit(), signature.location?);
    let (change, differences) = match is_kept(copies) {
        true => (Change::Changed, Some(changed_details(copies)).filter(|it| !it.is_empty())?),
        false => (Change::of_side(side), own_details(side, signature, siblings)),
    };
    let fields = differences.into_iter().map(|whole| ChangedField::new(whole, Vec::new(), &at)).collect();
    let new_type =
        words(&signature.declaration).find(|word| !siblings.words.is_empty() && !siblings.words.contains(word));
    let subject =
        DiffSubject::Signature { declaration: signature.declaration.clone(), new_type: new_type.map(String::from) };
    let entry = DiffEntry::new(subject, change, signature.name().clone(), at, fields);
    Some(DiffEntry { identity: identity(signature), ..entry })
}

/// The details of an added or removed overload that neither its declaration nor an overload of the other side shows.
fn own_details(side: usize, signature: &Signature, siblings: &Siblings<'_>) -> Vec<Difference> {
    let is_in_declaration = |detail: &Value| {
        detail.as_str().is_some_and(|name| name.contains(char::is_alphabetic) && signature.declaration.contains(name))
    };
    let is_blank = |detail: &Value| detail.is_null() || detail.as_array().is_some_and(Vec::is_empty);
    let unshown = signature.details.iter().filter(|&(_, detail)| !is_blank(detail) && !is_in_declaration(detail));
    let own = unshown.filter(|&(key, detail)| !siblings.details[1 - side].contains(&(key, detail)));
    own.map(|(key, detail)| Difference::of_side(side, key.clone(), text(detail))).collect()
}

/// The words of a declaration, starting with the parameters. Vector and matrix sizes are dropped: `half4` and `half4x4`
/// become `half`, but `i16` stays.
fn words(declaration: &str) -> impl Iterator<Item = &str> {
    let (head, parameters) = declaration.split_once('(').unwrap_or_default();
    let all = [parameters, head].into_iter().flat_map(|part| part.split(|it: char| !it.is_alphanumeric() && it != '_'));
    all.filter(|word| !word.is_empty())
        .map(|word| Some(without_sizes(word)).filter(|stem| stem.len() > 1).unwrap_or(word))
}

fn without_sizes(word: &str) -> &str {
    let stem = word.trim_end_matches(char::is_numeric);
    let rows = stem.strip_suffix('x').filter(|rest| rest.ends_with(char::is_numeric));
    rows.unwrap_or(stem).trim_end_matches(char::is_numeric)
}

fn details<'a>(copies: &Copies<'a>, side: usize) -> impl Iterator<Item = &'a Details> {
    copies.iter().filter(move |it| it.0 == side).map(|it| &it.1.details)
}

fn changed_details(copies: &Copies<'_>) -> Vec<Difference> {
    let variants = [OLD, NEW].map(|side| {
        let all = details(copies, side);
        BTreeSet::from_iter(all.map(|details| BTreeMap::from_iter(details.iter().map(|(key, it)| (key, text(it))))))
    });
    let keys = BTreeSet::from_iter(variants.iter().flatten().flat_map(|variant| variant.keys()));
    let field = |key: &&String| {
        let [old, new] = variants.each_ref().map(|variants| {
            let mut column = Vec::from_iter(variants.iter().filter_map(|variant| variant.get(key).cloned()));
            column.truncate(if column.iter().all(|each| *each == column[0]) { 1 } else { column.len() });
            Some(column.join(" | "))
        });
        let whole = Difference { name: key.to_string(), old, new };
        (whole.old != whole.new).then_some(whole)
    };
    keys.into_iter().filter_map(field).collect()
}

/// Formats a detail. A list is sorted and deduplicated. An object maps each version to the value that holds from it on.
fn text(detail: &Value) -> String {
    let joined = |parts: Vec<String>, gap| if parts.is_empty() { "none".to_owned() } else { parts.join(gap) };
    match detail {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => joined(Vec::from_iter(BTreeSet::from_iter(items.iter().map(text))), ", "),
        Value::Object(versions) => {
            joined(versions.iter().map(|(first, it)| format!("{} from {first}", text(it))).collect(), "; ")
        }
        other => other.to_string(),
    }
}
