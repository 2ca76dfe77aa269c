//! Checks that any text is parsed, evaluated and traced without a panic, and that each finding lies within the text.

#![no_main]

use std::sync::atomic::AtomicBool;

use libfuzzer_sys::fuzz_target;
use tdlens_records::{LIMIT_EXCEEDED, Options, evaluate};
use tdlens_syntax::Unit;

fuzz_target!(|bytes: &[u8]| {
    let unit = Unit::from_texts(&[("a.td", &String::from_utf8_lossy(bytes))]);
    let records = evaluate(unit.clone(), Options { references: true }, &AtomicBool::new(false));
    let diagnostics = records.diagnostics();
    for each in &diagnostics {
        assert!(unit.source(each.location.file).text().get(each.location.span.range()).is_some(), "{each:?}");
    }
    // Once a limit is exceeded, the values may be too large to print and trace quickly.
    if diagnostics.iter().any(|each| *each.rule == LIMIT_EXCEEDED) {
        return;
    }
    for record in records.defs().take(50) {
        assert!(!record.to_string().is_empty());
        for field in record.fields() {
            let traced = record.trace(field.name).expect("each field was written somewhere");
            assert_eq!(traced.elements().len(), field.value.as_list().map_or(0, |list| list.len()));
        }
    }
});
