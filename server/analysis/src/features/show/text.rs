//! A record as text: first what it decided itself, and each field with the line that supplied its value.

use tdlens_records::{Field, Record, Records, Writes};
use tdlens_syntax::{Location, Unit};

use super::why::{Step, written};
use crate::features::decided::{Decider, by_decider};
use crate::features::describe::{LINE_WIDTH, count, cut, def_header};
use crate::features::resolve::makers;
use crate::features::values::{bit_range, show};

/// The places of shorter lines stand in one column.
const ALIGNED_WIDTH: usize = LINE_WIDTH / 2;

/// How much of a record to show.
#[derive(Clone, Copy)]
pub struct Detail<'a> {
    /// Only these fields, if there are any.
    pub only: &'a [String],
    pub hidden: &'a [&'a str],
    pub has_defaults: bool,
    pub has_why: bool,
    pub most_fields: usize,
    /// Of one value, in characters. A text with line breaks has a line for each 25.
    pub width: usize,
}

impl Detail<'_> {
    pub const FULL: Detail<'static> =
        Detail { only: &[], hidden: &[], has_defaults: true, has_why: false, most_fields: usize::MAX, width: 1 << 16 };
}

pub struct Printer<'a> {
    pub(super) unit: &'a Unit,
    pub(super) writes: Writes<'a>,
}

/// A line of code, and the place that goes behind it.
type Row = (String, Option<String>);

impl<'a> Printer<'a> {
    pub fn new(records: &'a Records) -> Printer<'a> {
        Printer { unit: records.unit(), writes: Writes::new(records) }
    }

    /// The outermost `defm` that made it, or else its `def`.
    pub fn place(&self, record: Record<'_>) -> Location {
        makers(self.unit, record)[0]
    }

    pub fn record(&mut self, record: Record<'a>, detail: Detail<'_>) -> String {
        let name = if record.is_anonymous() { format!("{}, ", record.name()) } else { String::new() };
        let mut lines =
            vec![format!("{} {{ // {name}{}", def_header(record), self.unit.file_and_line(self.place(record)))];
        let makers = if detail.has_why { self.makers(record) } else { Vec::new() };
        let body = makers
            .iter()
            .map(|step| self.step(step))
            .collect::<Vec<_>>()
            .into_iter()
            .chain(self.fields(record, detail));
        lines.extend(body.map(|line| format!("  {line}").trim_end().to_owned()));
        lines.iter().map(|line| line.replace(['\n', '\r'], " ") + "\n").collect::<String>() + "}\n"
    }

    pub(crate) fn fields(&mut self, record: Record<'a>, detail: Detail<'_>) -> Vec<String> {
        let is_wanted = |name: &str| {
            !detail.hidden.contains(&name) && (detail.only.is_empty() || detail.only.iter().any(|it| it == name))
        };
        let mut fields = by_decider(self.unit, record, is_wanted);
        let defaults =
            fields.iter().filter(|(decider, _)| *decider == Decider::Default && !detail.has_defaults).count();
        let cut_off = (fields.len() - defaults).saturating_sub(detail.most_fields);
        fields.truncate(fields.len() - defaults - cut_off);

        let mut rows: Vec<Row> = Vec::new();
        for group in fields.chunk_by(|left, right| left.0 == right.0) {
            let title = if group[0].0 == Decider::Class { "// From its classes:" } else { "// Defaults:" };
            rows.extend((!rows.is_empty() && detail.only.is_empty()).then(|| (title.to_owned(), None)));
            group.iter().for_each(|(_, field)| rows.extend(self.field(record, field, detail)));
        }
        rows.extend((cut_off > 0).then(|| (format!("// and {}", count(cut_off, "more field")), None)));
        rows.extend((defaults > 0).then(|| (format!("// {} left at the default", count(defaults, "field")), None)));
        let widths = rows.iter().filter(|(_, place)| place.is_some()).map(|(code, _)| code.chars().count());
        let column = widths.filter(|&width| width < ALIGNED_WIDTH).max().unwrap_or(0);
        let line = |(code, place): Row| place.map_or(code.clone(), |place| format!("{code:column$} // {place}"));
        rows.into_iter().map(line).collect()
    }

    fn field(&mut self, record: Record<'a>, field: &Field<'a>, detail: Detail<'_>) -> Vec<Row> {
        let (head, place) = (format!("{} {} = ", field.ty, field.name), self.supplier(record, field));
        let mut rows = match field.value.as_str().filter(|text| text.trim().contains('\n')) {
            Some(text) => {
                let lines = dedented(&text, detail.width / 25).into_iter().map(|line| (format!("  {line}"), None));
                [(head + "[{", Some(place))].into_iter().chain(lines).chain([("}];".to_owned(), None)]).collect()
            }
            None => vec![(format!("{head}{};", one_line_value(field, detail.width)), Some(place))],
        };
        if let Some(bits) = field.value.as_bits() {
            let parts = self.bit_parts(record, field.name, &bits);
            if parts.iter().any(|part| part.write.map(|it| it.whole) != parts[0].write.map(|it| it.whole)) {
                rows[0].1 = None;
                // Most of a word of flags is zero.
                let is_flags = parts.len() > 8 && field.value.as_int().is_some() && !detail.has_defaults;
                for part in parts.iter().filter(|part| !is_flags || part.text.contains('1')) {
                    let name = part.write.and_then(|it| it.value).map(|value| written(self.unit, value));
                    let name = name.filter(|name| *name != part.text && !name.starts_with(char::is_numeric));
                    let origin = name.map(|name| format!(" from {}", cut(&name, ALIGNED_WIDTH))).unwrap_or_default();
                    let code = format!("  // {:5} {}{origin}", bit_range(&part.range), part.text);
                    rows.push((code, part.write.map(|write| self.unit.file_and_line(write.whole))));
                }
            }
        }
        if detail.has_why {
            rows.extend(self.writers(record, field.name).iter().map(|step| (format!("  {}", self.step(step)), None)));
        }
        rows
    }

    /// The line of the value itself, or each one that a `let append` has joined.
    fn supplier(&self, record: Record<'a>, field: &Field<'a>) -> String {
        let mut places = record.places_setting(field.name);
        if let [only] = &mut places[..] {
            *only = record.trace(field.name).map_or(*only, |traced| traced.location());
        }
        cut(&Vec::from_iter(places.into_iter().map(|at| self.unit.file_and_line(at))).join(" + "), 3 * LINE_WIDTH)
    }

    fn step(&self, step: &Step) -> String {
        format!("// {}: {}", self.unit.file_and_line(step.at), step.text)
    }
}

/// One line of code may have line breaks around it.
fn one_line_value(field: &Field<'_>, width: usize) -> String {
    match field.value.as_str().filter(|text| text.contains('\n') && !text.trim().is_empty()) {
        Some(text) => format!("[{{ {} }}]", cut(text.trim(), width)),
        None => show(field.value, width),
    }
}

/// Without the indentation that its lines share.
fn dedented(text: &str, most_lines: usize) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    // The first line follows the opening bracket, so its indentation says nothing.
    let shared = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let all = text.trim_end().lines().skip_while(|line| line.trim().is_empty());
    let mut lines = Vec::from_iter(all.map(|line| cut(&line[indent(line).min(shared)..], 10 * LINE_WIDTH)));
    if lines.len() > most_lines + 1 {
        lines.splice(most_lines.., ["…".to_owned()]);
    }
    lines
}
