//! Checks that any text is read as LLVM IR without a panic, and that each finding, fix, hint and hover lies within the
//! text.

#![no_main]

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use libfuzzer_sys::fuzz_target;
use tdlens_families::{FamilyModels, Run, Settings, expects_error};
use tdlens_records::{Options, evaluate};
use tdlens_syntax::{FileId, Location, Source, Span, Unit};

fuzz_target!(|bytes: &[u8]| {
    let (source, cancel) = (Arc::new(Source::from_bytes("a.ll".into(), bytes.to_vec())), AtomicBool::new(false));
    let records = evaluate(Unit::of_ir(source.clone(), None), Options::default(), &cancel);
    let families = FamilyModels::new(&records, &Settings::default());
    let mut findings = families.check(&records, Run { is_enabled: &|_| true, cancel: &cancel }, None);
    let whole = Location { file: FileId::ROOT, span: Span::of(0..source.text().len()) };
    let hints = Vec::from_iter(families.labels(&records, whole).into_iter().map(|label| label.location));
    let hovers = hints.iter().filter_map(|&at| families.explain(&records, at)).map(|it| it.span);
    let places = findings.iter_mut().flat_map(|finding| finding.locations_mut()).map(|at| at.span);
    for span in places.chain(hints.iter().map(|at| at.span)).chain(hovers) {
        assert!(source.text().get(span.range()).is_some(), "{span:?}");
    }
    expects_error(source.text());
});
