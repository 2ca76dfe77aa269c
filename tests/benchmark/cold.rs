//! Time and peak memory of whole runs of `tdlens check`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::client::tdlens;
use crate::latency::milliseconds_since;
use crate::{DXIL, TBLGEN, X86, file_name, median, report};

pub fn against_tblgen(checkout: &Path) {
    let roots = [
        (DXIL, 9, [0.4, 0.5, 1.0]),
        ("clang/lib/Sema/OpenCLBuiltins.td", 9, [0.7, 0.7, 1.4]),
        ("llvm/lib/Target/AArch64/AArch64.td", 5, [0.4, 0.5, 1.0]),
        (X86, 5, [0.35, 0.45, 1.0]),
        ("llvm/lib/Target/AMDGPU/AMDGPUGISel.td", 3, [0.12, 0.14, 1.0]),
    ];
    for (file, turns, targets) in roots {
        let (mut ours, mut theirs) = (tdlens(&["check"]), Command::new(TBLGEN));
        theirs.arg("--null-backend");
        for command in [&mut ours, &mut theirs] {
            command
                .current_dir(checkout)
                .args(["-Illvm/include", "-I"])
                .arg(Path::new(file).parent().unwrap())
                .arg(file);
        }
        compare(&format!("Cold check of {}", file_name(file)), [ours, theirs], turns, targets);
    }
}

/// Measures how the time of a check grows with the size of a table. The tables are built on the examples, because
/// LLVM's includes would hide the cost of the entries.
pub fn scaling() {
    let operation = |number| {
        format!(
            "def class{number} : DXILOpClass;
def Op{number} : DXILOp<1000{number}, class{number}> {{
  let Doc = \"Operation {number}.\";
  let arguments = [OverloadTy, Int32Ty];
  let result = OverloadTy;
  let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
  let stages = [Stages<DXIL1_0, [all_stages]>];
}}\n"
        )
    };
    let builtin = |number| format!("def : Builtin<\"builtin{number}\", [RealN, RealN, WholeN], Attr.Const>;\n");
    scale("operations", include_str!("../../examples/dxil.td"), operation);
    scale("builtins", include_str!("../../examples/opencl.td"), builtin);
}

fn scale(noun: &str, example: &str, entry: impl Fn(usize) -> String) {
    let folder = tempfile::tempdir().unwrap();
    let commands = [20_000, 2_000].map(|count| {
        let path = folder.path().join(format!("{count}.td"));
        fs::write(&path, format!("{example}\n{}", (0..count).map(&entry).collect::<String>())).unwrap();
        let mut command = tdlens(&["check"]);
        command.arg(path);
        command
    });
    compare(&format!("Check of 20,000 {noun} against 2,000"), commands, 5, [12.0; 3]);
}

/// Runs two commands alternately, and reports the medians of their time and memory.
fn compare(subject: &str, mut commands: [Command; 2], turns: usize, targets: [f64; 3]) {
    let runs: Vec<_> = (0..turns).map(|_| commands.each_mut().map(usage)).collect();
    for (index, (what, unit)) in
        [("time", "ms"), ("processor time", "ms"), ("peak memory", "MB")].into_iter().enumerate()
    {
        let [figure, against] = [0, 1].map(|side| median(runs.iter().map(|turn| turn[side][index])));
        report(&format!("{subject}, {what}"), unit, figure, against, targets[index]);
    }
}

/// Wall-clock milliseconds, processor milliseconds, and peak memory in megabytes.
type Usage = [f64; 3];

/// Measures a command that must succeed.
pub fn usage(command: &mut Command) -> Usage {
    let (code, usage) = run(command);
    // For tdlens, exit code 1 only means that it has found a mistake.
    let highest_code = i32::from(command.get_program() != TBLGEN);
    assert!(code.is_some_and(|code| code <= highest_code), "{command:?}: {code:?}");
    usage
}

/// Runs a command, and returns its exit code and what it has used.
pub fn run(command: &mut Command) -> (Option<i32>, Usage) {
    let start = Instant::now();
    let end = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().and_then(|mut child| child.wait4()).unwrap();
    let processor = (end.rusage.utime + end.rusage.stime).as_secs_f64() * 1000.0;
    (end.status.code(), [milliseconds_since(start), processor, end.rusage.maxrss as f64 / 1e6])
}
