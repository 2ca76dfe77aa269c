//! `DXIL.td` as LLVM 19, 20 and 21 released it.

use std::collections::BTreeSet;
use std::process::Command;

use tdlens_syntax::{Safety, Severity};

use super::checkout::{Checkout, apply, assert_accepts};
use crate::Filter;
use crate::testing::Fixture;

const EXPECTED: [(u32, &str); 3] = [
    (19, include_str!("expected/dxil-19.tsv")),
    (20, include_str!("expected/dxil-20.tsv")),
    (21, include_str!("expected/dxil-21.tsv")),
];

/// Sorted lines of operation and declaration.
fn declarations(fixture: &Fixture) -> Vec<String> {
    let entries = fixture.dialects.signatures(&fixture.records, &Filter::default()).unwrap().entries;
    let mut lines: Vec<_> = entries.iter().map(|it| format!("{}\t{}", it.record, it.declaration)).collect();
    lines.sort();
    lines
}

/// The operations with an error or a warning.
fn faulty(fixture: &Fixture) -> String {
    let faults = fixture.findings().into_iter().filter(|it| it.severity != Severity::Info);
    Vec::from_iter(faults.map(|it| it.record.unwrap_or(it.message)).collect::<BTreeSet<_>>()).join(" ")
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn declarations_are_those_that_llvm_emits() {
    for (release, expected) in EXPECTED {
        let mut expected: Vec<_> = expected.lines().collect();
        expected.sort();
        assert_eq!(declarations(&Checkout::new(release).released()), expected, "LLVM {release}");
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM and llvm-as-22"]
fn llvm_as_accepts_the_module() {
    let Fixture { records, dialects } = Checkout::new(21).released();
    for missing in [false, true] {
        let module = dialects.signatures(&records, &Filter { missing, ..Filter::default() }).unwrap().text;
        assert_accepts(Command::new("llvm-as-22").arg("--disable-output"), &module);
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn errors_and_warnings_are_the_known_defects() {
    assert_eq!(faulty(&Checkout::new(21).released()), "Barrier Dot2AddHalf RawBufferLoad RawBufferStore");
    assert_eq!(
        faulty(&Checkout::new(20).released()),
        "Barrier Dot2 Dot3 Dot4 Dot4AddI8Packed Dot4AddU8Packed MakeDouble RawBufferLoad RawBufferStore"
    );
    assert_eq!(faulty(&Checkout::new(19).released()), "Dot2 Dot3 Dot4");
}

#[test]
#[ignore = "needs TDLENS_LLVM and llvm-tblgen-22"]
fn fixes_give_llvm_20_the_declarations_of_21() {
    let mut checkout = Checkout::new(20);
    let mut text = checkout.text.clone();
    let mut fix_one = |text: &str| {
        let mut fixes = checkout.analyse(text).findings().into_iter().flat_map(|finding| finding.fixes);
        fixes.find_map(|fix| apply(&fix, text).filter(|_| fix.safety != Safety::Guess))
    };
    while let Some(fixed) = fix_one(&text) {
        text = fixed;
    }
    let mended = checkout.analyse(&text);
    assert_eq!(faulty(&mended), "Barrier Dot2 Dot3 Dot4");
    let lines = declarations(&mended);
    assert_eq!(lines.len(), EXPECTED[1].1.lines().count());
    assert!(lines.iter().all(|line| EXPECTED[2].1.lines().any(|it| it == line)));
    checkout.assert_tblgen_accepts(&text);
}

#[test]
#[ignore = "needs TDLENS_LLVM and llvm-tblgen-22"]
fn every_completion_is_a_correct_operation() {
    let mut checkout = Checkout::new(21);
    let released = checkout.released();
    let completions = released.dialects.def_completions(&released.records);
    assert_eq!(completions.len(), 145);
    let text = completions.iter().fold(checkout.text.clone(), |text, it| format!("{text}\n{}\n", it.text));
    assert!(text[checkout.text.len()..].lines().all(|line| line.len() <= 80 || line.starts_with("def ")));
    checkout.assert_tblgen_accepts(&text);
    let whole = checkout.analyse(&text);
    assert_eq!(whole.findings(), released.findings());
    let wanted =
        Filter { missing: true, names: completions.iter().map(|it| it.label.clone()).collect(), ..Filter::default() };
    let lines = declarations(&whole);
    for entry in released.dialects.signatures(&released.records, &wanted).unwrap().entries {
        assert!(lines.contains(&format!("{}\t{}", entry.record, entry.declaration)), "{entry:?}");
    }
}
