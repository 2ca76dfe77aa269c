//! Measures the time of `show` and `diff`, compared with a `check` of the same roots.

use std::fs;
use std::path::Path;
use std::process::Command;

use tdlens_analysis::project::{Overrides, Project, Search};

use crate::client::tdlens;
use crate::cold::usage;
use crate::{X86, median, report};

const TURNS: usize = 3;

pub fn against_check(checkout: &Path) {
    let show = ["show", X86, "--class", "Instruction"];
    compare("Show of all X86 instructions, against a check", checkout, [&show, &["check", X86]], 4.0);

    let copy = tempfile::tempdir().unwrap();
    commit_tablegen_files(checkout, copy.path());
    let intrinsics = copy.path().join("llvm/include/llvm/IR/IntrinsicsDirectX.td");
    let added = "let TargetPrefix = \"dx\" in def int_dx_added : DefaultAttrsIntrinsic<[], [], []>;\n";
    fs::write(&intrinsics, fs::read_to_string(&intrinsics).unwrap() + added).unwrap();
    compare(
        "Diff of one added intrinsic, against a check",
        copy.path(),
        [&["diff"], &["check", "--changed", "HEAD"]],
        1.8,
    );
}

fn compare(subject: &str, folder: &Path, commands: [&[&str]; 2], target: f64) {
    let turns = [(); TURNS].map(|()| commands.map(|words| usage(tdlens(words).current_dir(folder))[0] / 1000.0));
    let [figure, against] = [0, 1].map(|side| median(turns.map(|turn| turn[side])));
    report(subject, "s", figure, against, target);
}

/// Commits the checkout's TableGen files to a copy, where the benchmark can edit them without touching the checkout.
fn commit_tablegen_files(checkout: &Path, copy: &Path) {
    for file in Project::new(Overrides::default()).files_in(checkout, &Search::quiet()) {
        let target = copy.join(file.strip_prefix(checkout).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, fs::read(file).unwrap()).unwrap();
    }
    for words in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "base"]] {
        let identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"];
        assert!(Command::new("git").args(identity).args(words).current_dir(copy).status().unwrap().success());
    }
}
