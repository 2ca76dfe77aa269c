//! Formats a changed field as lines of a patch.

use crate::diff::excerpt::differing_parts;
use crate::diff::{ChangedField, Difference};
use crate::features::describe::{LINE_WIDTH, cut};

/// The most characters that are shown of a value that only one side has.
const LONE_WIDTH: usize = 4 * LINE_WIDTH;

pub(super) fn parts(field: &ChangedField) -> &[Difference] {
    if field.parts.is_empty() { std::slice::from_ref(&field.whole) } else { &field.parts }
}

pub(super) fn field_lines(field: &ChangedField, is_detailed: bool) -> Vec<String> {
    parts(field).iter().flat_map(|part| part_lines(&part.name, part, is_detailed)).collect()
}

/// The field's lines without the last list index, for grouping equal changes. An element that many lists gain has a
/// different index in each.
pub(super) fn shared_lines(field: &ChangedField) -> Vec<String> {
    let lines = |part: &Difference| {
        let indexed = part.name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let list = indexed.filter(|(_, index)| !index.starts_with('$')).map(|(list, _)| format!("{list}[]"));
        part_lines(list.as_ref().unwrap_or(&part.name), part, false)
    };
    parts(field).iter().flat_map(lines).collect()
}

/// Puts a record's name before the name of the field in a line.
pub(super) fn with_owner(owner: &str, line: &str) -> String {
    line.replacen(' ', &format!(" {owner}."), 1)
}

/// The fields of an added or removed item, indented below its first line.
pub(super) fn indented_lines(field: &ChangedField, is_detailed: bool) -> impl Iterator<Item = String> {
    let is_abridged =
        matches!(&field.parts[..], [only] if only.old.iter().chain(&only.new).any(|it| it.ends_with("… }]")));
    let lines = match is_detailed && is_abridged {
        true => part_lines(&field.whole.name, &field.whole, true),
        false => field_lines(field, is_detailed),
    };
    lines.into_iter().map(|line| line.replacen(' ', "   ", 1))
}

fn part_lines(name: &str, part: &Difference, is_detailed: bool) -> Vec<String> {
    let texts = match [&part.old, &part.new] {
        texts if is_detailed => texts.map(Clone::clone),
        [Some(old), Some(new)] => differing_parts([old, new], LINE_WIDTH).map(Some),
        texts => texts.map(|text| text.as_ref().map(|text| cut(text, LONE_WIDTH))),
    };
    let line = |(sign, text): (&str, Option<String>)| Some(format!("{sign} {name} = {}", text?).trim_end().to_owned());
    ["-", "+"].into_iter().zip(texts).filter_map(line).collect()
}
