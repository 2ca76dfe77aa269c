//! Generated programs against llvm-tblgen.

use crate::{findings, generator, is_rejection, json, records_in, reference_output, seeds};

/// `TDLENS_TBLGEN=24` compares with another version.
#[test]
#[ignore = "needs llvm-tblgen-22"]
fn generated_programs_agree_with_llvm_tblgen() {
    let version = std::env::var("TDLENS_TBLGEN").map_or(22, |version| version.parse().unwrap());
    let (mut accepted, mut rejected, mut faults) = (0, 0, Vec::new());
    for seed in seeds(1500) {
        let text = generator::program(seed, version);
        let (theirs, ours) = (reference_output(version, &text), records_in(version, &text));
        let agrees = match theirs.status.code() {
            Some(0) => {
                accepted += 1;
                !ours.has_errors() && json(&ours).as_bytes() == theirs.stdout
            }
            _ if is_rejection(&theirs) => {
                rejected += 1;
                ours.has_errors()
            }
            // It crashed, hung or failed without a word, so there is nothing to agree with.
            _ => true,
        };
        if !agrees {
            let theirs = String::from_utf8_lossy(&theirs.stderr);
            faults.push(format!("seed {seed}\n{text}\nllvm-tblgen: {theirs}\ntdlens: {:#?}", findings(&ours)));
        }
    }
    assert!(faults.is_empty(), "{} disagree: {}", faults.len(), faults[..faults.len().min(8)].join("\n\n"));
    assert!(accepted > rejected / 2 && rejected > 0, "{accepted} accepted and {rejected} rejected");
}
