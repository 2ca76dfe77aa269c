//! Measures how long the user of an editor waits for diagnostics and answers.

use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::client::{Client, has_error_on, tdlens};
use crate::{DXIL, PEER_SERVER, X86, file_name, median, report};

const BETWEEN_KEYS: Duration = Duration::from_millis(100);
const BETWEEN_REQUESTS: Duration = Duration::from_millis(10);
const REQUEST_LIMIT_MS: f64 = 20.0;

/// A file, and the names in it that the benchmark misspells and then restores.
type Typing = (&'static str, &'static [&'static str]);

const IN_DXIL: Typing = (DXIL, &["DXILOp<6, un|ary>", "DXILOp<57, create|Handle>", "DXILOp<217, create|Handle"]);
const IN_OPENCL: Typing = (
    "clang/lib/Sema/OpenCLBuiltins.td",
    &["Buil|tin<\"get_work_dim\"", "Buil|tin<\"vload_half\"", "Buil|tin<\"write_imagef\""],
);
const IN_SSE: Typing = (
    "llvm/lib/Target/X86/X86InstrSSE.td",
    &["MOVAPS : sse12|_mov_packed", "ADD : basic|_sse12_fp_binop_p", "AESI|_binop_rm_int<0xDC"],
);
/// LLVM's server cannot analyse an included file, so it gets the root of X86InstrSSE.td.
const IN_X86: Typing = (X86, &["def X86 : Tar|get"]);
const IN_RISCV: Typing = ("llvm/lib/Target/RISCV/RISCV.td", &["def RISCV : Tar|get"]);

pub fn keystrokes(checkout: &Path) {
    for (ours, theirs, target) in [(IN_DXIL, IN_DXIL, 0.01), (IN_OPENCL, IN_OPENCL, 0.07), (IN_SSE, IN_X86, 0.01)] {
        let measure = format!("Keystroke to diagnostics, {}", file_name(ours.0));
        let ours = median_keystroke(&mut tdlens(&["lsp"]), checkout, ours);
        report(&measure, "ms", ours, peer_keystroke(checkout, theirs), target);
    }
}

/// Measures the time from a keystroke until the whole root is analysed. LLVM's server analyses the whole root after
/// every keystroke.
pub fn settling(checkout: &Path) {
    let comment = "// This| file describes";
    let rows = [
        ("a name", DXIL, "def A|bs ", IN_DXIL, 0.02),
        ("a name", IN_OPENCL.0, "Builtin<\"get_|work_dim\"", IN_OPENCL, 0.15),
        ("a comment", IN_SSE.0, comment, IN_X86, 0.02),
        ("a comment", "llvm/lib/Target/RISCV/RISCVInstrInfo.td", comment, IN_RISCV, 0.02),
        ("a string", IN_SSE.0, "\"mov|aps\"", IN_X86, 0.06),
        ("a multiclass", IN_SSE.0, "\\t|{$src2, $src1", IN_X86, 0.15),
    ];
    for (what, file, place, theirs, target) in rows {
        let measure = format!("Keystroke to the settled root, {what} in {}", file_name(file));
        report(&measure, "ms", median_settling(checkout, file, place), peer_keystroke(checkout, theirs), target);
    }
}

fn median_settling(checkout: &Path, file: &str, place: &str) -> f64 {
    let mut client = Client::start(checkout);
    let mut document = client.open(&checkout.join(file));
    client.settled(&document);
    let offset = document.offset(place);
    median([(0, "q"), (0, "z"), (2, "")].repeat(4).into_iter().map(|(removed, inserted)| {
        sleep(BETWEEN_KEYS);
        let start = Instant::now();
        client.edit(&mut document, offset..offset + removed, inserted);
        client.settled(&document);
        milliseconds_since(start)
    }))
}

fn peer_keystroke(checkout: &Path, typing: Typing) -> f64 {
    let mut peer = Command::new(PEER_SERVER);
    peer.arg("--log=error");
    for folder in [Path::new("llvm/include"), Path::new(typing.0).parent().unwrap()] {
        peer.arg(format!("--tablegen-extra-dir={}", checkout.join(folder).display()));
    }
    median_keystroke(&mut peer, checkout, typing)
}

fn median_keystroke(server: &mut Command, checkout: &Path, (file, places): Typing) -> f64 {
    let mut client = Client::spawn(server);
    client.initialize(checkout, json!({}));
    let mut document = client.open(&checkout.join(file));
    client.diagnostics_until(&document.uri, |_| true);
    let mut times = Vec::new();
    for place in places.repeat(4) {
        let (offset, position) = (document.offset(place), document.position(place));
        for (removed, inserted, is_broken) in [(0, "q", true), (1, "", false)] {
            sleep(BETWEEN_KEYS);
            let start = Instant::now();
            client.edit(&mut document, offset..offset + removed, inserted);
            client.diagnostics_until(&document.uri, |found| has_error_on(found, &position) == is_broken);
            times.push(milliseconds_since(start));
        }
    }
    median(times)
}

/// Measures requests while a root is being evaluated. The edit precedes nearly all instructions of AMDGPU, so they are
/// all evaluated again.
pub fn requests_during_evaluation(checkout: &Path) {
    let mut client = Client::start(checkout);
    let mut document = client.open(&checkout.join("llvm/lib/Target/AMDGPU/VOP1Instructions.td"));
    client.settled(&document);
    client.edit(&mut document, 0..0, "def AddedByTheBenchmark;\n");
    let params = document.at("defm V_MOV_B32 : VOP1|Inst");
    let mut measured = [("hover", Vec::new()), ("completion", Vec::new())];
    while client.analysed_in(&document).is_err() {
        for (method, times) in &mut measured {
            sleep(BETWEEN_REQUESTS);
            let start = Instant::now();
            let answer = client.ask(&format!("textDocument/{method}"), params.clone());
            times.push(milliseconds_since(start));
            assert!(!answer.is_null(), "{method} has no answer");
        }
    }
    for (method, times) in measured {
        let (slowest, count) = (times.iter().copied().fold(0.0, f64::max), times.len());
        for (which, time) in [("Median", median(times)), ("Slowest", slowest)] {
            let measure = format!("{which} {method} of {count} while AMDGPU is evaluated again, against the limit");
            report(&measure, "ms", time, REQUEST_LIMIT_MS, 1.0);
        }
    }
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}
