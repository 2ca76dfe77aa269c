//! Finds the places and names that a hover or a preview mentions, and resolves them to the source.
//!
//! Many different printers write these texts, so the links are parsed from the finished text. A place has the format of
//! `Unit::file_and_line`, which identifies one file of the root unambiguously.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdlens_records::{Record, Records};
use tdlens_syntax::{Source, Span};

use super::FileSpan;
use super::definition::origins;
use super::resolve::is_word_character;
use crate::Analysis;

/// A place that a text names.
pub struct Mention {
    pub span: Span,
    /// The start of the code on that line.
    pub target: FileSpan,
}

/// Finds each `File.td:12` in the text. A `via 30` after it on the same line refers to another line of the same file.
pub fn mentioned_places(analysis: &Analysis, text: &str) -> Vec<Mention> {
    let mut by_last_word = FxHashMap::<&str, Vec<(&str, &Arc<Source>)>>::default();
    for (name, source) in named_files(analysis) {
        by_last_word.entry(last_word(name)).or_default().push((name, source));
    }
    let (mut mentions, mut first_on_line) = (Vec::new(), None);
    for (offset, mark) in text.match_indices([':', ' ', '\n']) {
        let (before, after) = (&text[..offset], &text[offset + 1..]);
        let digits = &after[..after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len())];
        let (start, source) = match (mark, first_on_line) {
            ("\n", _) => {
                first_on_line = None;
                continue;
            }
            _ if digits.is_empty() => continue,
            (":", _) => {
                let files = by_last_word.get(last_word(before)).into_iter().flatten();
                let file = files.filter(|(name, _)| before.ends_with(name)).max_by_key(|(name, _)| name.len());
                let Some(&(name, source)) = file else { continue };
                first_on_line.get_or_insert(source);
                (offset - name.len(), source)
            }
            (_, Some(source)) if before.ends_with(", via") => (offset + 1, source),
            _ => continue,
        };
        let target = digits.parse().ok().and_then(|number| start_of_line(source, number));
        mentions.extend(target.map(|target| Mention { span: Span::of(start..offset + 1 + digits.len()), target }));
    }
    mentions
}

fn named_files(analysis: &Analysis) -> impl Iterator<Item = (&str, &Arc<Source>)> {
    let unit = analysis.unit();
    let own = unit.files().map(|(id, _)| id).chain(unit.companion()).map(|id| (unit.short_name(id), unit.source(id)));
    own.chain(analysis.families.cited_files().filter_map(|file| Some((file.path().file_name()?.to_str()?, file))))
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(|it: char| it.is_alphanumeric() || "._-".contains(it)).len()..]
}

fn start_of_line(source: &Arc<Source>, number: u32) -> Option<FileSpan> {
    let line = source.lines().line_span(number.checked_sub(1).filter(|&line| line < source.lines().len())?);
    let start = line.end - source.slice(line).trim_start().len() as u32;
    Some(FileSpan { source: source.clone(), span: Span::new(start, start) })
}

/// Go to definition, for an offset in the text of a preview or a hover.
pub fn definition_in_preview(analysis: &Analysis, text: &str, offset: u32) -> Vec<FileSpan> {
    let (records, (before, after)) = (&analysis.records, text.split_at(offset as usize));
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    let line = &text[line_start..before.len() + after.find('\n').unwrap_or(after.len())];
    let is_here = |mention: &Mention| mention.span.touches(offset - line_start as u32);
    if let Some(mention) = mentioned_places(analysis, line).into_iter().find(is_here) {
        return vec![mention.target];
    }

    let (name, dotted_name) = (word_at(text, offset, ""), word_at(text, offset, "."));
    let field = field_in_preview(records, text, offset).filter(|(_, field)| *field == name);
    let field = field.and_then(|(record, _)| Some(record.field(name)?.declaration));
    let class = records.class(name).map(|it| it.location()).or(records.multiclass(name).map(|it| it.location()));
    let declaring = || {
        let of_functions = analysis.families.functions().filter(|(function, _)| *function == name).map(|(_, id)| id);
        let of_ir = analysis.families.ir_names(records).into_iter().filter(|(ir, _)| ir == dotted_name);
        Vec::from_iter(of_functions.chain(of_ir.map(|(_, id)| id)).map(|id| records.record(id).location()))
    };
    // A def may have the same name as a class. The class is meant before an angle bracket and after a def's colon.
    let is_parent = line.starts_with("def ") && before[line_start..].contains(" :");
    let is_class =
        class.is_some() && (is_parent || after.trim_start_matches(is_word_character).starts_with(['<', '>']));
    let locations = match (field, records.def(name).filter(|_| !is_class), class) {
        (Some(declaration), ..) => vec![declaration],
        (_, Some(def), _) => origins(records, def),
        (.., Some(class)) => vec![class],
        _ => declaring(),
    };
    tdlens_families::groups::distinct(locations).into_iter().map(|at| FileSpan::new(records.unit(), at)).collect()
}

fn word_at<'a>(text: &'a str, offset: u32, marks: &str) -> &'a str {
    let is_part = |it: char| is_word_character(it) || marks.contains(it);
    let (before, after) = text.split_at(offset as usize);
    &text[before.trim_end_matches(is_part).len()..text.len() - after.trim_start_matches(is_part).len()]
}

/// The record and the field that a preview of records prints at the offset.
pub(super) fn field_in_preview<'a>(records: &'a Records, text: &str, offset: u32) -> Option<(Record<'a>, &'a str)> {
    let line_end = text[offset as usize..].find('\n').map_or(text.len(), |length| offset as usize + length);
    let mut upwards = text[..line_end].lines().rev().take_while(|line| *line != "}");
    // The further lines of a value are indented more deeply, or close it.
    let declaration =
        upwards.find(|line| line.strip_prefix("  ").is_some_and(|it| it.starts_with(char::is_alphabetic)))?;
    let name = declaration.split_once(" = ")?.0.rsplit(' ').next()?;
    let header = upwards.find_map(|line| line.strip_prefix("def "))?;
    let record = match header.starts_with(':') {
        true => header.rsplit_once("{ // ")?.1.split(',').next(),
        false => header.split(' ').next(),
    };
    let record = records.def(record?)?;
    Some((record, record.field(name)?.name))
}

#[cfg(test)]
mod tests {
    use super::super::preview;
    use super::super::testing::{DXIL, Fixture};
    use super::*;

    /// `needle` has a `|` at the cursor in the preview.
    #[track_caller]
    fn check(source: &str, needle: &str) {
        let fixture = Fixture::new(source);
        let text = preview(&fixture.analysis, fixture.file, Some(fixture.offset)).unwrap().text;
        let offset = text.find(&needle.replace('|', "")).expect(&text) + needle.find('|').unwrap();
        fixture.assert_marked(&definition_in_preview(&fixture.analysis, &text, offset as u32));
    }

    #[test]
    fn names_in_a_preview_lead_to_their_definitions() {
        check("class «A»; def A; $0def b : A;", ": |A");
        check("class A; def «A» : A; $0def b { list<A> l = [A]; }", "[|A]");
        check("class A { int «x» = 0; } def x; $0def : A { let x = 1; }", "int |x");
        check(&format!("{DXIL}$0def «Sin» : DXILOp<13, unary> {{ let result = FloatTy; let stages = []; }}"), "dx.|op");
    }

    #[test]
    fn a_place_leads_to_its_line_even_if_two_files_have_its_name() {
        let root = "include \"a/x y.td\"\ninclude \"b/x y.td\"\n$0def d : B;\n";
        check(&format!("{root}//- a/x y.td\nclass A;\n//- b/x y.td\nclass B {{\n  «»int n = 1;\n}}"), "b/x y.t|d:2");
    }

    #[test]
    fn only_lines_of_known_files_are_places() {
        let fixture = Fixture::new("def a;\ndef b;");
        let text = "main.td:1, via 2 domain.td:1 main.td:0 main.td:9\nand, via 1";
        let found = mentioned_places(&fixture.analysis, text);
        assert_eq!(Vec::from_iter(found.iter().map(|it| &text[it.span.range()])), ["main.td:1", "2"]);
    }
}
