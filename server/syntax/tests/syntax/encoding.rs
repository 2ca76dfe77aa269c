//! Encodings, byte order marks and line endings.

use std::sync::Arc;

use tdlens_syntax::ast::{ExprKind, StatementKind};
use tdlens_syntax::{ColumnUnit, FileId, Loader, Position, Source, Unit};

use crate::recovery::leaves;
use crate::{SAMPLE, intact, load, load_alone, messages, source};

fn load_bytes(bytes: Vec<u8>) -> Arc<Unit> {
    load_alone(&Loader::new(), Arc::new(Source::from_bytes("main.td".into(), bytes)))
}

#[test]
fn line_endings_tabs_and_comments_change_nothing() {
    let words =
        |unit: &Unit| Vec::from_iter(leaves(unit).iter().map(|leaf| String::from_iter(leaf.split_whitespace())));
    let latin_1 = [b"// caf\xe9\n/* \xff */", SAMPLE.as_bytes()].concat();
    let variants = [SAMPLE.replace('\n', "\r\n"), SAMPLE.replace('\n', "\r"), SAMPLE.replace("  ", "\t")];
    for bytes in variants.map(String::into_bytes).into_iter().chain([SAMPLE.trim_end().into(), latin_1]) {
        let unit = load_bytes(bytes);
        assert_eq!((words(&unit), messages(&unit)), (words(&load(SAMPLE)), vec![]));
    }
}

#[test]
fn strings_and_code_keep_bytes_that_are_not_utf_8() {
    let value = |literal: &[u8]| {
        let unit = load_bytes([b"/* \xff */ defvar v = ", literal, b";"].concat());
        let statement = unit.file(FileId::ROOT).statements.iter().next().unwrap().clone();
        let StatementKind::Defvar(defvar) = &statement.kind else { panic!("{statement:?}") };
        defvar.value.kind.clone()
    };
    let bytes = |bytes: &[u8], is_code| ExprKind::Bytes { bytes: bytes.into(), is_code };
    assert_eq!(value(b"\"\xe9\\n\xf0\x9f\" /* \xfe */ \"\xef\xbf\xbd\""), bytes(b"\xe9\n\xf0\x9f\xef\xbf\xbd", false));
    assert_eq!(value(b"[{\xe8}]"), bytes(b"\xe8", true));
    assert_eq!(value(b"\"a\" /* \xfe */ \"b\""), ExprKind::String("ab".into()));
}

#[test]
fn a_byte_order_mark_is_one_error() {
    let unit = load("\u{feff}#ifndef A\ndef a;\n#endif");
    assert_eq!(messages(&unit), ["1:1: the file starts with a byte order mark, which llvm-tblgen rejects"]);
    assert_eq!(intact(&unit), ["def a;"]);
}

#[test]
fn utf_16_is_one_error() {
    for text in [SAMPLE.to_owned(), format!("\u{feff}{SAMPLE}")] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let unit = load_bytes(text.encode_utf16().flat_map(to_bytes).collect());
            assert_eq!(messages(&unit), ["1:1: the file is UTF-16, which llvm-tblgen rejects; save it as UTF-8"]);
        }
    }
}

#[test]
fn positions_and_offsets_convert_both_ways() {
    let source = source("main.td", "a\r\né𝄞x\rb");
    for (unit, column) in [(ColumnUnit::Utf8, 6), (ColumnUnit::Utf16, 3), (ColumnUnit::Char, 2)] {
        assert_eq!(source.position(9, unit), Position { line: 1, column });
        assert_eq!(source.offset(Position { line: 1, column }, unit), 9);
    }
    assert_eq!(source.offset(Position { line: 1, column: 2 }, ColumnUnit::Utf16), 5);
    assert_eq!(source.offset(Position { line: 0, column: 9 }, ColumnUnit::Utf16), 1);
    assert_eq!(source.offset(Position { line: 9, column: 0 }, ColumnUnit::Utf16), 12);
    assert_eq!((source.lines().len(), source.line_ending()), (3, "\r\n"));
}

#[test]
fn each_character_of_a_mixed_text_has_its_column_in_each_unit() {
    let source = Source::new("a.td".into(), "é\na😀€b😀😀c\n".repeat(3));
    for (offset, _) in source.text().char_indices() {
        let before = source.text()[..offset].rsplit('\n').next().unwrap();
        let columns = [before.len(), before.encode_utf16().count(), before.chars().count()];
        for (unit, column) in [ColumnUnit::Utf8, ColumnUnit::Utf16, ColumnUnit::Char].into_iter().zip(columns) {
            let position = source.position(offset as u32, unit);
            assert_eq!((position.column as usize, source.offset(position, unit) as usize), (column, offset));
        }
    }
}
