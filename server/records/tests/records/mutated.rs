//! Broken files never panic the evaluator.

use std::path::Path;

use fastrand::Rng;

use crate::{cases, printed, records, seeds};

/// Deletes, repeats or moves a few words, as typing does.
pub fn mutate(text: &str, rng: &mut Rng) -> String {
    let mut words: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for _ in 0..rng.u8(1..4) {
        if words.is_empty() {
            break;
        }
        let (here, there) = (rng.usize(..words.len()), rng.usize(..words.len()));
        match rng.u8(..5) {
            0 => _ = words.remove(here),
            1 => words.insert(here, words[there]),
            2 => words[here] = words[there],
            3 => words
                .insert(here, ["?", "-1", "[]", "{", "}", "#", "q", "<>", "{0}", "[0]", ".x", "NAME", ";"][there % 13]),
            _ => words.swap(here, there),
        }
    }
    words.concat()
}

fn assert_survives(text: &str) {
    let records = records(text);
    for each in records.diagnostics() {
        assert!(text.get(each.location.span.range()).is_some(), "{each:?} lies outside\n{text}");
    }
    assert!(printed(&records).ends_with("}\n"));
    for record in records.defs().take(200) {
        for field in record.fields() {
            let traced = record.trace(field.name).unwrap();
            assert_eq!(traced.elements().len(), field.value.as_list().map_or(0, |list| list.len()));
        }
    }
}

#[test]
fn mutated_cases_never_panic() {
    let cases = [cases("accept"), cases("reject")].concat();
    for seed in seeds(4000) {
        assert_survives(&mutate(&cases[seed as usize % cases.len()].1, &mut Rng::with_seed(seed)));
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn mutated_real_files_never_panic() {
    let checkout = std::env::var("TDLENS_LLVM").unwrap();
    let files = [
        "clang/lib/Sema/OpenCLBuiltins.td",
        "llvm/include/llvm/CodeGen/ValueTypes.td",
        "llvm/include/llvm/IR/Attributes.td",
    ];
    let texts = files.map(|file| std::fs::read_to_string(Path::new(&checkout).join(file)).unwrap());
    for seed in seeds(90) {
        assert_survives(&mutate(&texts[seed as usize % texts.len()], &mut Rng::with_seed(seed)));
    }
}
