//! Measures tdlens on the LLVM checkout that `TDLENS_LLVM` names, alternating with LLVM 22's own tools.
//!
//! `cargo bench` runs all measurements, and `cargo bench -- NAME...` only the named ones.

#[expect(dead_code, reason = "the protocol tests use all of it")]
#[path = "../lsp/client.rs"]
mod client;
mod cold;
#[path = "../lsp/document.rs"]
mod document;
mod latency;
mod memory;
mod tree;
mod work;

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

use tdlens_analysis::project::normalize;

const DXIL: &str = "llvm/lib/Target/DirectX/DXIL.td";
const X86: &str = "llvm/lib/Target/X86/X86.td";
const TBLGEN: &str = "llvm-tblgen-22";
const PEER_SERVER: &str = "tblgen-lsp-server-22";

/// A measurement. Its argument is the path of the checkout.
type Measure = fn(&Path);

const MEASURES: [(&str, Measure); 10] = [
    ("keystroke", latency::keystrokes),
    ("settle", latency::settling),
    ("cold", cold::against_tblgen),
    ("tree", tree::against_tblgen),
    ("work", work::against_check),
    ("format", tree::formatting),
    ("requests", latency::requests_during_evaluation),
    ("edits", memory::over_many_edits),
    ("close", memory::after_closing),
    ("scaling", |_| cold::scaling()),
];

fn main() -> ExitCode {
    let (flags, names): (Vec<String>, Vec<String>) = env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag and without optimisation.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    if let Err(reason) = measure(&names) {
        eprintln!("error: {reason}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn measure(names: &[String]) -> Result<(), String> {
    let known = MEASURES.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(format!("no measure is called {unknown:?}; there are {}", known.join(", ")));
    }
    // Cargo runs a benchmark in its package's folder, but the user's paths start at the top of the repository.
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let checkout = normalize(&top.join(env::var_os("TDLENS_LLVM").ok_or("set TDLENS_LLVM to an LLVM checkout")?));
    if !checkout.join(DXIL).is_file() {
        return Err(format!("TDLENS_LLVM is no LLVM checkout: {} has no {DXIL}", checkout.display()));
    }
    for peer in [TBLGEN, PEER_SERVER] {
        Command::new(peer).arg("--version").output().map_err(|why| format!("cannot run {peer}: {why}"))?;
    }
    println!("| Measure | Figure | Against | Ratio | Target |\n|---|---|---|---|---|");
    for (name, measure) in MEASURES {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            measure(&checkout);
        }
    }
    Ok(())
}

/// Prints a row of the table. `target` is the highest acceptable ratio.
fn report(measure: &str, unit: &str, figure: f64, against: f64, target: f64) {
    let ratio = figure / against;
    let verdict = if ratio <= target { "" } else { ", missed" };
    println!("| {measure} | {figure:.1} {unit} | {against:.1} {unit} | {ratio:.3} | {target}{verdict} |");
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}
