//! `DXIL.td` as LLVM 19, 20 and 21 released it, and from the time of LLVM 24.

use std::collections::BTreeSet;
use std::process::Command;

use tdlens_syntax::{FileId, Fix, Safety, Severity};

use super::checkout::{Checkout, apply, assert_accepts};
use crate::testing::Fixture;
use crate::{Filter, Names, Signature, Style, Version};

const EXPECTED: [(u32, &str); 3] = [
    (19, include_str!("expected/dxil-19.tsv")),
    (20, include_str!("expected/dxil-20.tsv")),
    (21, include_str!("expected/dxil-21.tsv")),
];

/// Sorted lines of operation and declaration.
fn declarations(fixture: &Fixture) -> Vec<String> {
    let entries = fixture.families.signatures(&fixture.records, &Filter::default()).unwrap().entries;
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
    let Fixture { records, families } = Checkout::new(21).released();
    for missing in [false, true] {
        let module = families.signatures(&records, &Filter { missing, ..Filter::default() }).unwrap().text;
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
    let joined_words = "this literal and the next join to `integerwithin`";
    assert_eq!(faulty(&Checkout::new(19).released()), format!("Dot2 Dot3 Dot4 {joined_words}"));
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn a_development_branch_has_its_known_defects() {
    assert_eq!(
        faulty(&Checkout::new(24).released()),
        "Barrier BarrierByMemoryHandle BarrierByMemoryType DerivCoarseX DerivCoarseY DerivFineX DerivFineY \
         GetDimensions LegacyF16ToF32 LegacyF32ToF16 LoadInput QuadOp RawBufferLoad RawBufferStore WaveActiveAllEqual \
         WaveGetLaneCount"
    );
}

#[test]
#[ignore = "needs TDLENS_LLVM and llvm-tblgen-22"]
fn fixes_give_llvm_20_the_declarations_of_21() {
    let mut checkout = Checkout::new(20);
    let mut text = checkout.text.clone();
    let mut fix_one = |text: &str| {
        let mut fixes = checkout.analyse(text).findings().into_iter().flat_map(|finding| finding.fixes);
        let is_own = |fix: &Fix| fix.edits.iter().all(|edit| edit.location.file == FileId::ROOT);
        fixes.find(|fix| is_own(fix) && fix.safety != Safety::Guess).map(|fix| apply(&fix.edits, FileId::ROOT, text))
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

/// Takes every completion and adds every intrinsic. Asserts that this brings no finding, and that the new records
/// agree with DXIL's table in every version. Returns the new text of `DXIL.td`.
fn write_every_operation(checkout: &mut Checkout, missing: usize, writable: usize, fewest_intrinsics: usize) -> String {
    let released = checkout.released();
    let mut completions = released.families.def_completions(&released.records);
    assert_eq!(completions.len(), missing);
    completions.retain(|it| it.text.is_some());
    assert_eq!(completions.len(), writable);
    let mut prerequisites: Vec<_> = completions.iter().flat_map(|it| it.prerequisites.clone()).collect();
    prerequisites.sort_by(|a, b| a.text.cmp(&b.text));
    prerequisites.dedup();
    let added: String = completions.iter().filter_map(|it| Some(format!("\n{}\n", it.text.as_ref()?))).collect();
    assert!(added.lines().all(|line| line.len() <= 80 || line.starts_with("def ")));
    let text = apply(&prerequisites, FileId::ROOT, &checkout.text) + &added;

    let Fixture { records, families } = checkout.analyse(&text);
    let actions =
        completions.iter().flat_map(|it| families.actions(&records, records.def(&it.label).unwrap().location()));
    let actions: Vec<_> = actions.filter(|action| action.obstacle.is_none()).collect();
    assert!(actions.len() > fewest_intrinsics, "{}", actions.len());
    let edits: Vec<_> = actions.into_iter().flat_map(|action| action.edits).collect();
    let intrinsics = edits[0].location.file.max(edits[1].location.file);
    let name = "llvm/IR/IntrinsicsDirectX.td";
    checkout.replace_include(name, apply(&edits, intrinsics, records.unit().source(intrinsics).text()));
    let text = apply(&edits, FileId::ROOT, &text);
    let whole = checkout.analyse(&text);
    let messages = |fixture: &Fixture| Vec::from_iter(fixture.findings().into_iter().map(|it| it.message));
    assert_eq!(messages(&whole), messages(&released));

    let names = Names::new(&Vec::from_iter(completions.iter().map(|it| &it.label))).unwrap();
    for minor in 0..=10 {
        let list = |Fixture { records, families }: &Fixture, missing| {
            let (names, dxil_version) = (names.clone(), Some(Version::new(1, minor)));
            let listed = families.signatures(records, &Filter { missing, names, dxil_version, ..Filter::default() });
            let (entries, notes) = listed.map(|it| (it.entries, it.notes)).unwrap();
            assert_eq!(notes, [""; 0]);
            let line = |it: &Signature| format!("{} {} {:?}", it.record, it.declaration, it.details);
            BTreeSet::from_iter(entries.iter().map(line))
        };
        let (written, table) = (list(&whole, false), list(&released, true));
        assert!(written == table, "DXIL 1.{minor}: {:#?}", Vec::from_iter(written.symmetric_difference(&table)));
    }
    text
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn every_operation_can_be_written_on_a_development_branch() {
    write_every_operation(&mut Checkout::new(24), 170 + 34, 155 + 10, 60);
}

#[test]
#[ignore = "needs TDLENS_LLVM, llvm-tblgen-22 and llvm-as-22"]
fn every_operation_can_be_written_with_its_intrinsics_and_tests() {
    let mut checkout = Checkout::new(21);
    let text = write_every_operation(&mut checkout, 210 + 34, 195 + 10, 100);
    checkout.assert_tblgen_accepts(&text);
    for Fixture { records, families } in
        [checkout.analyse(&text), Checkout::new(20).released(), Checkout::new(19).released()]
    {
        let test = families.signatures(&records, &Filter { style: Style::LitTest, ..Filter::default() }).unwrap();
        assert!(test.entries.len() > 70);
        // LLVM 22 has intrinsics of these names with one more argument than DXIL's operations and LLVM 24 have.
        let test = test.text.replace("@llvm.dx.load.input", "@load").replace("@llvm.dx.store.output", "@store");
        assert_accepts(Command::new("llvm-as-22").arg("--disable-output"), &test);
    }
}
