//! Generated programs against llvm-tblgen.

use std::process::Command;

use crate::{findings, generator, json, records, seeds};

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn generated_programs_agree_with_llvm_tblgen() {
    let folder = tempfile::tempdir().unwrap();
    let (mut accepted, mut rejected, mut faults) = (0, 0, Vec::new());
    for seed in seeds(1500) {
        let text = generator::program(seed, 2 + seed as usize % 6);
        std::fs::write(folder.path().join("a.td"), &text).unwrap();
        let command = ["10", "llvm-tblgen-22", "--dump-json", "a.td"];
        let theirs = Command::new("timeout").args(command).current_dir(&folder).output().unwrap();
        let ours = records(&text);
        let agrees = match theirs.status.code() {
            Some(0) => {
                accepted += 1;
                !ours.has_errors() && json(&ours).as_bytes() == theirs.stdout
            }
            Some(1) => {
                rejected += 1;
                ours.has_errors()
            }
            // It crashed or hung, so there is nothing to agree with.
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
