//! Evaluated values as one would write them: `Stages<DXIL1_0, [pixel]>`, where llvm-tblgen prints `anonymous_12`.

use tdlens_records::{TypeKind, Value};

use super::describe::cut;
use super::resolve::is_class_value;

/// On one line, and cut to the width.
pub(super) fn show(value: Value<'_>, width: usize) -> String {
    let mut writer = Writer { text: String::new(), limit: 4 * width };
    writer.value(value);
    cut(&writer.text, width)
}

/// Stops at the limit, because a value that shares its parts may be huge in print. That also bounds the recursion.
struct Writer {
    text: String,
    limit: usize,
}

impl Writer {
    fn value(&mut self, value: Value<'_>) {
        if self.text.len() > self.limit {
            return;
        }
        if let Some(elements) = value.as_list() {
            self.enclosed("[", elements, Writer::value, "]");
        } else if let Some(dag) = value.as_dag() {
            self.text.push('(');
            self.value(dag.operator);
            let gap = if dag.arguments.is_empty() { "" } else { " " };
            self.enclosed(gap, dag.arguments, |this, (value, name)| this.dag_argument(value, name.as_deref()), ")");
        } else if let Some(record) = value.as_record().filter(|record| is_class_value(*record)) {
            self.text += record.parents().first().map_or("", |class| class.name());
            self.enclosed("<", record.arguments(), Writer::value, ">");
        } else if let Some(text) = value.as_str() {
            self.string(&text);
        } else if let (Some(TypeKind::Bits(width)), Some(number)) = (value.ty().map(|ty| ty.kind()), value.as_int()) {
            let digits = width as usize;
            self.text += &if width <= 8 { format!("0b{number:0digits$b}") } else { format!("{number:#x}") };
        } else {
            self.text += &cut(&value.to_string(), self.limit).replace(char::is_control, " ");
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
            self.value(value);
            self.text += if name.is_some() { ":" } else { "" };
        }
        if let Some(name) = name {
            self.text += &format!("${}", name.replace(char::is_control, " "));
        }
    }

    fn string(&mut self, text: &str) {
        self.text.push('"');
        for character in text.chars().take(self.limit) {
            match character {
                '"' | '\\' => self.text.extend(['\\', character]),
                _ if character.is_control() => self.text.extend(character.escape_default()),
                _ => self.text.push(character),
            }
        }
        self.text.push('"');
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
