//! Compares `tdlens diff --exit-code` with LLVM's own backends: whenever a mutation changes the output of a backend,
//! the exit code must be 1.
//!
//! `TDLENS_MUTATIONS` sets how many mutations of each kind are tried on each file.

mod mutations;

use std::collections::BTreeMap;
use std::process::Command;
use std::{env, fs};

use crate::llvm::checkout;
use crate::sandbox::Sandbox;

/// The `.td` files that belong to the installed tools.
const INSTALLED: &str = "/usr/lib/llvm-22/include";

struct Subject {
    sandbox: Sandbox,
    text: String,
    includes: String,
    tool: &'static str,
    backends: &'static [&'static str],
}

impl Subject {
    fn new(text: String, include: &str, tool: &'static str, backends: &'static [&'static str]) -> Subject {
        let sandbox = Sandbox::new(&[("main.td", &text)]);
        // Empty files hide the intrinsics of other targets, which would take most of each run's time.
        for entry in fs::read_dir(format!("{include}/llvm/IR")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name.starts_with("Intrinsics") && !["Intrinsics.td", "IntrinsicsDirectX.td"].contains(&name.as_str()) {
                sandbox.write(format!("empty/llvm/IR/{name}"), "");
            }
        }
        sandbox.commit();
        Subject { sandbox, text, includes: format!("-I empty -I {include}"), tool, backends }
    }

    fn of_checkout(file: &str, tool: &'static str, backends: &'static [&'static str]) -> Subject {
        let text = fs::read_to_string(checkout().join(file)).unwrap();
        Subject::new(text, checkout().join("llvm/include").to_str().unwrap(), tool, backends)
    }

    /// The backend's output, without source locations and anonymous numbers. `None` if the backend fails.
    fn output(&self, backend: &str) -> Option<String> {
        let mut command = Command::new(self.tool);
        command.current_dir(self.sandbox.path("")).args(self.includes.split(' ')).args([backend, "main.td"]);
        let output = command.output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        let text = Vec::from_iter(text.lines().filter(|line| !line.contains(".td:"))).join("\n");
        let parts = text.split("anonymous_").map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()));
        output.status.success().then(|| parts.collect())
    }

    fn exit_code(&self, text: &str) -> i32 {
        self.sandbox.write("main.td", text);
        self.sandbox.run(&format!("diff --exit-code {} main.td", self.includes)).code
    }

    /// `known` are replacements that must each change what a backend prints.
    fn check(&self, known: &[(&str, &str)]) {
        let outputs = |backend: &&str| self.output(backend).unwrap_or_else(|| panic!("{backend} fails"));
        let before = Vec::from_iter(self.backends.iter().map(outputs));
        let output_differs =
            || self.backends.iter().zip(&before).any(|(it, old)| self.output(it).as_ref() != Some(old));

        for (from, to) in known {
            assert_eq!(self.exit_code(&self.text.replacen(from, to, 1)), 1, "{from} became {to}");
            assert!(output_differs(), "no backend minds that {from} became {to}");
        }

        let same = [
            mutations::with_comments(&self.text),
            mutations::with_defvars(&self.text),
            self.text.replace('\n', "\r\n"),
        ];
        for text in same {
            assert_ne!(text, self.text);
            self.sandbox.write("main.td", text);
            let run = self.sandbox.run(&format!("diff --exit-code --format json {} main.td", self.includes));
            assert_eq!(run.exits(0).out, "[]\n");
        }

        let per_kind: usize = env::var("TDLENS_MUTATIONS").map_or(3, |number| number.parse().unwrap());
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        mutations::mutations(&self.text)
            .into_iter()
            .for_each(|(kind, edits)| kinds.entry(kind).or_default().push(edits));
        let mut tally = BTreeMap::<_, usize>::new();
        for (kind, all) in kinds {
            let step = all.len().div_ceil(per_kind);
            for edits in all.iter().skip(step / 2).step_by(step) {
                let code = self.exit_code(&mutations::apply(&self.text, edits));
                let is_rejected = code == 2 && self.output("--print-records").is_none();
                let differs = is_rejected || output_differs();
                assert!(is_rejected || code == 1 || code == 0 && !differs, "exit code {code} for `{kind}`: {edits:?}");
                *tally.entry((code, differs)).or_default() += 1;
            }
        }
        println!("mutations by exit code, and by whether a backend differs: {tally:?}");
        assert!(tally.get(&(1, true)).is_some_and(|&number| number >= 5), "{tally:?}");
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM and llvm-tblgen-22"]
fn dxil() {
    let attributes = "let attributes = [Attributes<DXIL1_0, [ReadNone]>";
    Subject::of_checkout("llvm/lib/Target/DirectX/DXIL.td", "llvm-tblgen-22", &["--gen-dxil-operation"]).check(&[
        (attributes, &format!("{attributes}, Attributes<DXIL1_5, []>")),
        ("Stages<DXIL1_6, [removed]>", "Stages<DXIL1_6, []>"),
    ]);
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-tblgen-22"]
fn opencl() {
    let backends = &["--gen-clang-opencl-builtins", "--gen-clang-opencl-builtin-header"];
    Subject::of_checkout("clang/lib/Sema/OpenCLBuiltins.td", "clang-tblgen-22", backends)
        .check(&[("TypeExtension<\"cl_khr_fp16\">", "TypeExtension<\"cl_khr_fp16 \">")]);
}

#[test]
#[ignore = "needs llvm-tblgen-22 and its includes"]
fn target() {
    let backends = &[
        "--gen-dag-isel",
        "--gen-instr-info",
        "--gen-register-info",
        "--gen-asm-writer",
        "--gen-asm-matcher",
        "--gen-emitter",
        "--gen-disassembler",
        "--gen-subtarget",
        "--gen-callingconv",
    ];
    let (wide, mul) = ("(OR GPR:$a, GPR:$b)>, Requires<[HasWide]>;", "(XOR GPR:$a, GPR:$b)>, Requires<[HasMul]>;");
    let between = "\ndef : Pat<(or GPR:$a, GPR:$b), ";
    Subject::new(include_str!("Target.td").into(), INSTALLED, "llvm-tblgen-22", backends)
        .check(&[(&[wide, between, mul].concat(), &[mul, between, wide].concat())]);
}

#[test]
#[ignore = "needs mlir-tblgen-22 and its includes"]
fn mlir() {
    let backends = &[
        "--gen-rewriters",
        "--gen-op-decls",
        "--gen-op-defs",
        "--gen-enum-defs",
        "--gen-typedef-defs",
        "--gen-op-doc",
    ];
    let multiclass = "multiclass Twice<Op op> {\n  def : Pat<(NegOp (op $a, $b)), (op $b, $a)>;\n}\n";
    let first = "def : Pat<(NegOp (NegOp $a)), (replaceWithValue $a)>;\n";
    let second = "def : Pat<(NegOp (NegOp:$inner $a)), (AddOp $a, $a), [(HasOneUse $inner)]>;\n";
    Subject::new(include_str!("Dialect.td").into(), INSTALLED, "mlir-tblgen-22", backends).check(&[
        (&[first, second].concat(), &[second, first].concat()),
        // The records stay in their order, but the multiclass gives its pattern another number.
        (&[multiclass, first].concat(), &[first, multiclass].concat()),
    ]);
}
