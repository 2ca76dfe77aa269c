//! The functions that a table has gained, lost or changed.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use tdlens_dialects::groups::group_by;
use tdlens_dialects::{Details, Filter, Signature, Style};

use super::{Change, ChangedField, Difference, Entry, Line, NEW, OLD, Subject};
use crate::Analysis;

/// A table may declare one function several times, under different guards.
type Copies<'a> = Vec<(usize, &'a Signature)>;

pub(super) fn compare(sides: [Option<&Analysis>; 2]) -> Vec<Entry> {
    let filter = Filter { style: Style::Nothing, ..Filter::default() };
    let list = |side: Option<&Analysis>| Some(side?.dialects.signatures(&side?.records, &filter)?.entries);
    let lists = <[_; 2]>::from(rayon::join(|| list(sides[OLD]), || list(sides[NEW]))).map(Option::unwrap_or_default);
    let all = [NEW, OLD].into_iter().flat_map(|side| lists[side].iter().map(move |signature| (side, signature)));
    let functions = group_by(all, |(_, signature)| (&signature.record, &signature.declaration));
    let is_kept = |copies: &Copies<'_>| copies[0].0 != copies[copies.len() - 1].0;

    let mut kept_words = FxHashMap::<&str, FxHashSet<&str>>::default();
    kept_words.extend(functions.iter().filter(|it| !is_kept(it)).map(|it| (&*it[0].1.record, FxHashSet::default())));
    for (_, signature) in functions.iter().filter(|copies| is_kept(copies)).map(|copies| copies[0]) {
        kept_words.entry(&signature.record).and_modify(|known| known.extend(words(&signature.declaration)));
    }
    let entry = |copies: &Copies<'_>| {
        let (side, Signature { record, declaration, location, .. }) = copies[0];
        if details(copies, OLD).eq(details(copies, NEW)) {
            return None;
        }
        let at = Line::of(sides[side]?.unit(), (*location)?);
        let (change, fields) = match side {
            _ if is_kept(copies) => (Change::Changed, Some(fields(copies, &at)).filter(|it| !it.is_empty())?),
            OLD => (Change::Removed, Vec::new()),
            _ => (Change::Added, Vec::new()),
        };
        let known = kept_words.get(record.as_str()).filter(|known| !known.is_empty());
        let new_type = known.and_then(|known| words(declaration).find(|word| !known.contains(word))).map(String::from);
        let subject = Subject::Signature { declaration: declaration.clone(), new_type };
        Some(Entry { subject, change, name: record.clone(), at, fields })
    };
    functions.iter().filter_map(entry).collect()
}

/// Those of the parameters come first. `half4` counts as `half`, and `i16` as itself.
fn words(declaration: &str) -> impl Iterator<Item = &str> {
    let (head, parameters) = declaration.split_once('(').unwrap_or_default();
    let all = [parameters, head].into_iter().flat_map(|part| part.split(|it: char| !it.is_alphanumeric() && it != '_'));
    all.filter(|word| !word.is_empty())
        .map(|word| Some(word.trim_end_matches(char::is_numeric)).filter(|stem| stem.len() > 1).unwrap_or(word))
}

fn details<'a>(copies: &Copies<'a>, side: usize) -> impl Iterator<Item = &'a Details> {
    copies.iter().filter(move |it| it.0 == side).map(|it| &it.1.details)
}

fn fields(copies: &Copies<'_>, at: &Line) -> Vec<ChangedField> {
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
        (whole.old != whole.new).then(|| ChangedField { whole, parts: Vec::new(), at: at.clone() })
    };
    keys.into_iter().filter_map(field).collect()
}

/// A list is a set. An object says what holds from each version on.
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
