//! Prints evaluated values as they would be written in TableGen. For example, it prints `Stages<DXIL1_0, [pixel]>`
//! where llvm-tblgen prints `anonymous_12`.

use std::ops::RangeInclusive;

use tdlens_records::{Record, Traced, TypeKind, Value};

use super::describe::{LINE_WIDTH, cut};

/// A value, and optionally a trace to the expression that wrote it. With a trace, a number is shown with the name of
/// its `defvar`.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) trace: Option<Traced<'a>>,
}

impl<'a> From<Value<'a>> for Written<'a> {
    fn from(value: Value<'a>) -> Written<'a> {
        Written { value, trace: None }
    }
}

impl<'a> Written<'a> {
    /// `None` if the value is not a list.
    pub(crate) fn elements(&self) -> Option<Vec<Written<'a>>> {
        let mut traces = self.trace.iter().flat_map(Traced::elements);
        Some(self.value.elements()?.map(|value| Written { value, trace: traces.next() }).collect())
    }
}

/// Prints a value on one line, cut to `width` characters.
pub(crate) fn show<'a>(value: impl Into<Written<'a>>, width: usize) -> String {
    let mut writer = Writer { text: String::new(), limit: 4 * width };
    writer.value(value.into());
    cut(&writer.text, width)
}

/// The record's name, or `Class<arguments>` for an anonymous record.
pub(crate) fn name_of(record: Record<'_>, width: usize) -> String {
    let mut writer = Writer { text: String::new(), limit: 4 * width };
    writer.record(record, None);
    cut(&writer.text, width)
}

/// Splits bits into runs, highest first. A run is either known digits or a part of a variable, such as `Rd` or
/// `imm{11-0}`.
pub(crate) fn bit_runs(bits: &[Value<'_>]) -> Vec<(RangeInclusive<usize>, String)> {
    let continues = |&low: &usize, &high: &usize| match (bits[low].as_bit_of(), bits[high].as_bit_of()) {
        (Some((of_low, below)), Some((of_high, above))) => of_low == of_high && below + 1 == above,
        _ => !bits[low].is_pending() && !bits[high].is_pending() && bits[low].is_unset() == bits[high].is_unset(),
    };
    let indices = Vec::from_iter(0..bits.len());
    let runs = indices.chunk_by(continues).rev().map(|run| run[0]..=run[run.len() - 1]);
    runs.map(|run| (run.clone(), bit_run(&bits[run]))).collect()
}

fn bit_run(bits: &[Value<'_>]) -> String {
    match bits[0].as_bit_of() {
        Some((whole, low)) => {
            let is_all =
                matches!(whole.ty().map(|ty| ty.kind()), Some(TypeKind::Bits(width)) if width as usize == bits.len());
            let name = show(whole, LINE_WIDTH);
            let range = low as usize..=low as usize + bits.len() - 1;
            if is_all { name } else { format!("{name}{{{}}}", bit_range(&range)) }
        }
        None if bits[0].is_unset() => "?".to_owned(),
        None if bits[0].is_pending() => show(bits[0], LINE_WIDTH),
        None => bits.iter().rev().map(|bit| if bit.as_bool() == Some(true) { '1' } else { '0' }).collect(),
    }
}

/// Formats a range of bits as `7-4`, or a single bit as `3`.
pub(crate) fn bit_range(range: &RangeInclusive<usize>) -> String {
    if range.start() == range.end() { range.end().to_string() } else { format!("{}-{}", range.end(), range.start()) }
}

/// Stops writing at `limit` bytes, because a value with shared parts can be huge when printed. The limit also bounds
/// the recursion.
struct Writer {
    text: String,
    limit: usize,
}

impl Writer {
    fn value(&mut self, written: Written<'_>) {
        let Written { value, trace } = written;
        if self.text.len() > self.limit {
            return;
        }
        if let Some(elements) = written.elements() {
            self.enclosed("[", elements, Writer::value, "]");
        } else if let Some(dag) = value.as_dag() {
            self.text.push('(');
            self.dag_argument(dag.operator, dag.name.as_deref());
            let gap = if dag.arguments.is_empty() { "" } else { " " };
            self.enclosed(gap, dag.arguments, |this, (value, name)| this.dag_argument(value, name.as_deref()), ")");
        } else if let Some(record) = value.as_record() {
            self.record(record, trace);
        } else if let Some(bytes) = value.as_bytes() {
            self.text.push('"');
            self.escaped(bytes, &['"', '\\']);
            self.text.push('"');
        } else if let (Some(TypeKind::Bits(width)), Some(number)) = (value.ty().map(|ty| ty.kind()), value.as_int()) {
            let digits = width as usize;
            self.text += &if width <= 8 { format!("0b{number:0digits$b}") } else { format!("{number:#x}") };
        } else if let Some(bits) = value.as_bits().filter(|bits| !bits.is_empty()) {
            self.text += &match &bit_runs(&bits)[..] {
                [(_, all)] => all.clone(),
                runs => {
                    Vec::from_iter(runs.iter().map(|(range, text)| format!("{} {text}", bit_range(range)))).join(" | ")
                }
            };
        } else {
            self.text += &cut(&value.to_string(), self.limit).replace(char::is_control, " ");
        }
        if let Some(constant) = trace.filter(|_| value.as_int().is_some()).and_then(|trace| trace.constant()) {
            self.text += &format!(" /* {constant} */");
        }
    }

    fn record<'a>(&mut self, record: Record<'a>, trace: Option<Traced<'a>>) {
        let Some(class) = record.is_anonymous().then(|| record.parents().first().copied()).flatten() else {
            return self.escaped(record.name_bytes(), &[]);
        };
        self.text += class.name();
        if record.is_class_value() {
            let argument = |(index, value)| {
                let trace = trace.and_then(|trace| trace.argument(class, index)).filter(|it| it.value() == value);
                Written { value, trace }
            };
            let arguments = record.arguments().into_iter().enumerate().map(argument).collect();
            return self.enclosed("<", arguments, Writer::value, ">");
        }
        // The arguments of a `def` in a loop or multiclass cannot always be recovered after evaluation.
        let parameters = class.parameters();
        let mut arguments = Vec::from_iter((0..parameters.len()).map(|index| record.argument(class, index)));
        while arguments.last().is_some_and(|&last| last == parameters[arguments.len() - 1].default) {
            arguments.pop();
        }
        match arguments.into_iter().map(|it| it.filter(|value| !value.is_pending())).collect::<Option<Vec<_>>>() {
            Some(known) if known.is_empty() => {}
            Some(known) => self.enclosed("<", known, |this, value| this.value(value.into()), ">"),
            None => self.text += "<…>",
        }
    }

    fn enclosed<T>(&mut self, open: &str, items: Vec<T>, write: impl Fn(&mut Writer, T), close: &str) {
        self.text += open;
        for (index, item) in items.into_iter().enumerate() {
            if self.text.len() > self.limit {
                break;
            }
            self.text += if index == 0 { "" } else { ", " };
            write(self, item);
        }
        self.text += close;
    }

    fn dag_argument(&mut self, value: Value<'_>, name: Option<&str>) {
        if name.is_none() || !value.is_unset() {
            self.value(value.into());
            self.text += if name.is_some() { ":" } else { "" };
        }
        if let Some(name) = name {
            self.text.push('$');
            self.text.extend(name.chars().map(|character| if character.is_control() { ' ' } else { character }));
        }
    }

    /// A byte that is not UTF-8 is written as `\xe9`.
    fn escaped(&mut self, bytes: &[u8], special: &[char]) {
        for chunk in bytes[..bytes.len().min(self.limit + 4)].utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    _ if special.contains(&character) => self.text.extend(['\\', character]),
                    _ if character.is_control() => self.text.extend(character.escape_default()),
                    _ => self.text.push(character),
                }
            }
            self.text += &chunk.invalid().escape_ascii().to_string();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    fn shown(written: &str, width: usize) -> String {
        let fixture = Fixture::new(&format!("def op; class C<int n, list<int> l>; defvar v = {written};"));
        show(fixture.analysis.records.globals().last().unwrap().value, width)
    }

    #[test]
    fn values_read_as_they_are_written() {
        for written in ["[C<1, [2, 3]>]", "(op 1:$a, $b, (op), ?)", r#""é \"q\" \\ \n""#, "0b0101", "-3", "?"] {
            assert_eq!(shown(written, 80), written);
        }
        assert_eq!(shown("0b111100001111", 80), "0xf0f");
    }

    #[test]
    fn long_values_are_cut() {
        assert_eq!(shown("!listsplat(!listsplat(7, 500), 500)", 10), "[[7, 7, 7,…");
        assert_eq!(shown("\"ééééé\"", 3), "\"éé…");
    }
}
