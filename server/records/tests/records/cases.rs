//! The language cases in `tests/cases`.

use std::fmt::Write;
use std::path::Path;

use tdlens_records::Records;
use tdlens_syntax::{Flags, TableGenVersion, Unit};

use crate::{cases, evaluated, findings, json};

fn run(path: &Path, text: &str) -> Records {
    let flags = Flags { version: Some(TableGenVersion(22)), ..Flags::default() };
    evaluated(Unit::from_texts_with(&[(path.file_name().unwrap().to_str().unwrap(), text)], &flags))
}

#[test]
fn accepted_cases_give_the_records_of_llvm_tblgen() {
    let cases = cases("accept");
    assert!(!cases.is_empty());
    for (path, text) in cases {
        let records = run(&path, &text);
        assert!(!records.has_errors(), "{path:?}: {:#?}", findings(&records));
        assert_eq!(json(&records), std::fs::read_to_string(path.with_extension("json")).unwrap(), "{path:?}");
    }
}

#[test]
fn rejected_cases_say_what_is_wrong() {
    let mut all = String::new();
    for (path, text) in cases("reject") {
        let records = run(&path, &text);
        assert!(records.has_errors(), "{path:?}");
        writeln!(all, "{}\n  {}", path.file_stem().unwrap().display(), findings(&records).join("\n  ")).unwrap();
    }
    insta::assert_snapshot!(all);
}
