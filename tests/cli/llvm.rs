//! Runs tdlens on LLVM's own files. `TDLENS_LLVM` names a checkout of LLVM 21, with `llvm-20` beside it.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tdlens_analysis::project::{Overrides, Project, Request, Search, normalize};

use crate::sandbox::{Run, Sandbox, repository, tdlens, text};

const DXIL: &str = "llvm/lib/Target/DirectX/DXIL.td";

pub fn checkout() -> PathBuf {
    normalize(&repository().join(env::var_os("TDLENS_LLVM").expect("TDLENS_LLVM is not set")))
}

fn is_tablegen_error(finding: &Value) -> bool {
    finding["severity"] == "error" && text(finding, "rule").starts_with("td-")
}

/// The roots that llvm-tblgen accepts.
fn known_roots(checkout: &Path) -> Vec<PathBuf> {
    let table = include_str!("../llvm/roots.tsv");
    table.lines().filter_map(|line| line.split('\t').next()).map(|root| checkout.join(root)).collect()
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn a_checkout_needs_no_configuration() {
    let findings = Run::of(&mut tdlens(&checkout(), "check --format json")).exits(1).entries();
    let broken = BTreeSet::from_iter(findings.iter().filter(|each| is_tablegen_error(each)).map(|it| text(it, "file")));
    // These need MLIR's includes, which the checkout lacks.
    let others = Vec::from_iter(broken.into_iter().filter(|file| !file.starts_with("clang/include/clang/CIR/")));
    assert_eq!(others, [""; 0]);
    assert_eq!(findings.iter().filter(|each| each["rule"] == "td-unincluded-file").count(), 3);
    assert!(findings.iter().any(|each| each["record"] == "Dot2AddHalf"));
}

/// Chooses a root for each file as the server does when that file is opened alone.
#[test]
#[ignore = "needs TDLENS_LLVM"]
fn every_included_file_finds_a_root_that_llvm_accepts() {
    let (checkout, project) = (checkout(), Project::new(Overrides::default()));
    let known = known_roots(&checkout);
    let files_of =
        |root: &PathBuf| Vec::from_iter(project.load(root).unwrap().files().map(|(_, it)| it.source.path().to_owned()));
    let files = BTreeSet::from_iter(known.iter().flat_map(files_of));
    let mut chosen = BTreeSet::from_iter(files.iter().map(|file| project.root_for(file, &Search::quiet())));
    assert!(known.len() >= 100 && files.len() > 600, "{} roots, {} files", known.len(), files.len());

    // Skip the roots that the test of the whole checkout already evaluates.
    let checked = project
        .plan(Request { files: &project.files_in(&checkout, &Search::quiet()), ..Request::default() }, &Search::quiet())
        .roots;
    chosen.retain(|root| !(known.contains(root) && checked.contains_key(root)));
    for root in chosen {
        let run = Run::of(tdlens(&checkout, "records").arg(&root).stdout(std::process::Stdio::null()));
        assert_eq!(run.code, 0, "{}: {}", root.display(), run.err);
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM and llvm-tblgen-22"]
fn fixes_mend_the_declarations_of_llvm_20() {
    let sandbox = Sandbox::copy_of(&checkout().with_file_name("llvm-20"));
    sandbox.run("check --fix --unsafe-fixes").prints("Fixed ");
    let signatures =
        sandbox.run(&format!("signatures {DXIL} --name MakeDouble,Dot4AddI8Packed,Dot4AddU8Packed --format json"));
    let packed = "declare i32 @dx.op.dot4AddPacked.i32(i32, i32, i32, i32)";
    let expected = ["declare double @dx.op.makeDouble.f64(i32, i32, i32)", packed, packed];
    assert_eq!(Vec::from_iter(signatures.entries().iter().map(|each| text(each, "declaration"))), expected);

    let mut tblgen = Command::new("llvm-tblgen-22");
    Run::of(tblgen.current_dir(sandbox.path("")).args(["--gen-dxil-operation", "-Illvm/include", DXIL])).exits(0);
    let fixed = sandbox.read(DXIL);
    assert!(!sandbox.run("check --fix --unsafe-fixes").out.contains("Fixed "));
    assert_eq!(sandbox.read(DXIL), fixed);
}
