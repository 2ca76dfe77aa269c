//! Prints a record as text. The fields that the record sets itself come first, and each field is followed by the file
//! and line that supplied its value.

use std::iter::repeat_n;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tdlens_records::{Field, Record, Records, Value, Write, Writes};
use tdlens_syntax::{Location, Unit};

use super::why::{TrailStep, written};
use crate::features::describe::{LINE_WIDTH, count, cut, def_header};
use crate::features::resolve::makers;
use crate::features::value_origin::ValueOrigin;
use crate::features::values::{bit_range, show};

/// Lines shorter than this have their place comments aligned in one column.
const ALIGNED_WIDTH: usize = LINE_WIDTH / 2;

/// How much of a record to show.
#[derive(Clone, Copy)]
pub struct Detail<'a> {
    /// If not empty, only these fields are shown.
    pub only: &'a [String],
    pub hidden: &'a [&'a str],
    pub shows_defaults: bool,
    pub shows_why: bool,
    pub max_fields: usize,
    /// The most characters of one value. A string with line breaks is instead cut to `width / 25` lines.
    pub width: usize,
}

impl Detail<'_> {
    pub const FULL: Detail<'static> = Detail {
        only: &[],
        hidden: &[],
        shows_defaults: true,
        shows_why: false,
        max_fields: usize::MAX,
        width: 1 << 16,
    };
}

pub struct Printer<'a> {
    pub(super) unit: &'a Unit,
    pub(super) writes: Writes<'a>,
    /// Caches the text of fields that print the same in every record. Most fields of an instruction are inherited
    /// unchanged.
    shared_fields: FxHashMap<FieldKey<'a>, Rc<FieldText>>,
    /// Caches the text of the value and the place of each `let` that sets a range of bits.
    bit_lets: FxHashMap<Location, (Option<String>, Rc<str>)>,
}

/// The value, where it was set, where the field was declared, and [`Detail::width`].
type FieldKey<'a> = (Value<'a>, Location, Location, usize);

struct FieldText {
    origin: ValueOrigin,
    rows: Vec<Row>,
}

/// A line of code, and the place to print in a comment after it.
#[derive(Clone)]
struct Row {
    code: String,
    /// The length of `code` in characters.
    width: usize,
    place: Option<Rc<str>>,
}

impl Row {
    fn new(code: String, place: Option<Rc<str>>) -> Row {
        let has_break = memchr::memchr2(b'\n', b'\r', code.as_bytes()).is_some();
        let code = if has_break { code.replace(['\n', '\r'], " ") } else { code };
        Row { width: code.chars().count(), code, place }
    }

    /// Writes the row. Its place starts in `column`, unless the code is wider.
    fn write(&self, indent: &str, column: usize, out: &mut String) {
        match &self.place {
            Some(place) => {
                out.extend([indent, &self.code]);
                out.extend(repeat_n(' ', column.saturating_sub(self.width)));
                out.extend([" // ", place]);
            }
            None if self.code.trim().is_empty() => {}
            None => out.extend([indent, self.code.trim_end()]),
        }
        out.push('\n');
    }
}

impl<'a> Printer<'a> {
    pub fn new(records: &'a Records) -> Printer<'a> {
        let (shared_fields, bit_lets) = Default::default();
        Printer { unit: records.unit(), writes: Writes::new(records), shared_fields, bit_lets }
    }

    /// The outermost `defm` that made the record, or else its `def`.
    pub fn place(&self, record: Record<'_>) -> Location {
        makers(self.unit, record)[0]
    }

    pub fn record(&mut self, record: Record<'a>, detail: Detail<'_>) -> String {
        let name = if record.is_anonymous() { format!("{}, ", record.name()) } else { String::new() };
        let head = format!("{} {{ // {name}{}", def_header(record), self.unit.file_and_line(self.place(record)));
        let mut text = String::new();
        Row::new(head, None).write("", 0, &mut text);
        for step in if detail.shows_why { self.expansion_steps(record) } else { Vec::new() } {
            self.step("", &step).write("  ", 0, &mut text);
        }
        self.write_fields(record, detail, "  ", &mut text);
        text + "}\n"
    }

    /// The record's own fields come first, and the defaults last.
    pub(crate) fn write_fields(&mut self, record: Record<'a>, detail: Detail<'_>, indent: &str, out: &mut String) {
        let is_wanted = |name: &str| {
            !detail.hidden.contains(&name) && (detail.only.is_empty() || detail.only.iter().any(|it| it == name))
        };
        let all = record.fields();
        let wanted = all.iter().filter(|field| is_wanted(field.name));
        let mut fields = Vec::from_iter(wanted.filter_map(|it| Some((it, self.field(record, it, detail.width)?))));
        fields.sort_by_key(|(_, text)| text.origin);
        let defaults =
            fields.iter().filter(|(_, it)| it.origin == ValueOrigin::Default && !detail.shows_defaults).count();
        let cut_off = (fields.len() - defaults).saturating_sub(detail.max_fields);
        fields.truncate(fields.len() - defaults - cut_off);
        fields.iter_mut().for_each(|(field, text)| self.add_explanation(record, field, detail, text));

        let placed = fields.iter().flat_map(|(_, text)| &text.rows).filter(|row| row.place.is_some());
        let column = placed.map(|row| row.width).filter(|&width| width < ALIGNED_WIDTH).max().unwrap_or(0);
        let comment = |text: &str, out: &mut String| out.extend([indent, "// ", text, "\n"]);
        for (index, group) in fields.chunk_by(|left, right| left.1.origin == right.1.origin).enumerate() {
            if index > 0 && detail.only.is_empty() {
                comment(if group[0].1.origin == ValueOrigin::Class { "From its classes:" } else { "Defaults:" }, out);
            }
            group.iter().flat_map(|(_, text)| &text.rows).for_each(|row| row.write(indent, column, out));
        }
        if cut_off > 0 {
            comment(&format!("and {}", count(cut_off, "more field")), out);
        }
        if defaults > 0 {
            comment(&format!("{} left at the default", count(defaults, "field")), out);
        }
    }

    fn field(&mut self, record: Record<'a>, field: &Field<'a>, width: usize) -> Option<Rc<FieldText>> {
        let key = (field.value, field.set_at, field.declaration, width);
        if let Some(known) = self.shared_fields.get(&key) {
            return Some(known.clone());
        }
        let traced = record.trace(field.name)?;
        let (head, place) =
            (format!("{} {} = ", field.ty, field.name), self.value_place(record, field, traced.location()));
        let rows = match field.value.as_str().filter(|text| text.trim().contains('\n')) {
            Some(text) => {
                let lines = dedented(&text, width / 25).into_iter().map(|line| format!("  {line}"));
                let rest = lines.chain(["}];".to_owned()]).map(|line| Row::new(line, None));
                [Row::new(head + "[{", Some(place))].into_iter().chain(rest).collect()
            }
            None => vec![Row::new(head + &one_line_value(field, width) + ";", Some(place))],
        };
        let text = Rc::new(FieldText { origin: ValueOrigin::of(record, field, &traced), rows });
        if traced.location() == field.set_at && traced.is_record_independent() {
            self.shared_fields.insert(key, text.clone());
        }
        Some(text)
    }

    /// Adds the rows that say where each run of bits comes from, and the rows of `--why`.
    fn add_explanation(&mut self, record: Record<'a>, field: &Field<'a>, detail: Detail<'_>, text: &mut Rc<FieldText>) {
        let mut added = self.bit_rows(record, field, detail);
        let has_bit_rows = !added.is_empty();
        if detail.shows_why {
            added.extend(self.write_steps(record, field.name).iter().map(|step| self.step("  ", step)));
        }
        if !added.is_empty() {
            let mut rows = Vec::from_iter(text.rows.iter().cloned().chain(added));
            // Each run of bits has its own place, so the field as a whole gets none.
            rows[0].place.take_if(|_| has_bit_rows);
            *text = Rc::new(FieldText { origin: text.origin, rows });
        }
    }

    /// One row for each run of bits. Empty unless the field is a `bits` whose parts are set in different places.
    fn bit_rows(&mut self, record: Record<'a>, field: &Field<'a>, detail: Detail<'_>) -> Vec<Row> {
        let is_set_in_parts = |_: &_| self.writes.of(record, field.name).last().is_some_and(Write::is_partial);
        let Some(bits) = field.value.bits().filter(is_set_in_parts).map(Vec::from_iter) else { return Vec::new() };
        let mut parts = self.bit_parts(record, field.name, &bits);
        if parts.iter().all(|part| part.write.map(|it| it.whole) == parts[0].write.map(|it| it.whole)) {
            return Vec::new();
        }
        // Most bits in a word of flags are zero, so list only the runs that have a set bit.
        if parts.len() > 8 && field.value.as_int().is_some() && !detail.shows_defaults {
            parts.retain(|part| part.text.contains('1'));
        }
        let (unit, mut rows) = (self.unit, Vec::with_capacity(parts.len()));
        for part in parts {
            let mut code = format!("  // {:5} {}", bit_range(&part.range), part.text);
            let place = part.write.map(|write| {
                let (value, place) = self.bit_lets.entry(write.whole).or_insert_with(|| {
                    (write.value.map(|value| written(unit, value)), unit.file_and_line(write.whole).into())
                });
                if let Some(value) = value.as_ref().filter(|it| **it != part.text && !it.starts_with(char::is_numeric))
                {
                    code.extend([" from ", &cut(value, ALIGNED_WIDTH)]);
                }
                place.clone()
            });
            rows.push(Row::new(code, place));
        }
        rows
    }

    /// The file and line that supplied the value. For a value joined by `let append`, the lines of all its parts.
    fn value_place(&self, record: Record<'a>, field: &Field<'a>, traced: Location) -> Rc<str> {
        let lines = match &record.places_setting(field.name)[..] {
            [_] => self.unit.file_and_line(traced),
            joined => Vec::from_iter(joined.iter().map(|&at| self.unit.file_and_line(at))).join(" + "),
        };
        cut(&lines, 3 * LINE_WIDTH).into()
    }

    fn step(&self, indent: &str, step: &TrailStep) -> Row {
        Row::new(format!("{indent}// {}: {}", self.unit.file_and_line(step.at), step.text), None)
    }
}

/// A string that is a single line surrounded by line breaks is printed as `[{ line }]`.
fn one_line_value(field: &Field<'_>, width: usize) -> String {
    match field.value.as_str().filter(|text| text.contains('\n') && !text.trim().is_empty()) {
        Some(text) => format!("[{{ {} }}]", cut(text.trim(), width)),
        None => show(field.value, width),
    }
}

/// The lines of the text, without their common indentation.
fn dedented(text: &str, max_lines: usize) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    // The first line follows the opening bracket, so its indentation says nothing.
    let shared = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let all = text.trim_end().lines().skip_while(|line| line.trim().is_empty());
    let mut lines = Vec::from_iter(all.map(|line| cut(&line[indent(line).min(shared)..], 10 * LINE_WIDTH)));
    if lines.len() > max_lines + 1 {
        lines.splice(max_lines.., ["…".to_owned()]);
    }
    lines
}
