//! An HLSL table: its signatures, its changes and its findings.

use serde_json::json;

use crate::llvm::checkout;
use crate::sandbox::{OPENCL, Sandbox, text};

const HLSL: &str = include_str!("../../examples/hlsl.td");

fn example() -> Sandbox {
    Sandbox::new(&[("a.td", HLSL)])
}

#[test]
fn signatures_are_filtered_by_name_type_and_shader_model() {
    let sandbox = example();
    let run = |flags: &str| sandbox.run(&format!("signatures a.td --format json {flags}")).exits(0).entries();
    for (flags, count) in [
        ("", 39),
        ("--name sqrt", 14),
        ("--name square_*,isnan", 22),
        ("--type half", 11),
        ("--type HalfTy", 11),
        ("--type bool3", 2),
        ("--shader-model 5.1", 11),
        ("--shader-model 6.0", 23),
        ("--shader-model 6.2", 38),
        ("--shader-model 6.10", 39),
    ] {
        assert_eq!(run(flags).len(), count, "{flags}");
    }
    let expected = json!({
        "record": "wave_sum", "function": "WaveActiveSum", "declaration": "uint16_t2 WaveActiveSum(uint16_t2)",
        "file": "a.td", "line": 87, "shader_model": "6.2", "guard": "__HLSL_ENABLE_16_BIT", "attributes": ["convergent"],
    });
    assert_eq!(run("--type uint16_t2"), [expected]);
}

#[test]
fn the_flags_of_another_table_are_refused() {
    let sandbox = Sandbox::new(&[("a.td", HLSL), ("b.td", OPENCL)]);
    sandbox.run("signatures a.td --cl-std 2.0").exits(2).says("and this one is HLSL");
    sandbox.run("signatures a.td --format lit").exits(2).says("and this one is HLSL");
    sandbox.run("signatures b.td --shader-model 6.2").exits(2).says("--shader-model is for HLSL tables");
}

#[test]
fn diff_lists_overloads_and_the_fields_that_they_do_not_show() {
    let sandbox = example();
    sandbox.commit();
    for (old, new, expected) in [
        ("[HalfTy, FloatTy]", "[FloatTy]", &["`sqrt`: 7 overloads removed, for `half`"][..]),
        ("= SM6_4", "= SM6_0", &["`dot4add_u8packed`: 1 overload changed", "6.4"]),
        ("IsConvergent = 1", "IsConvergent = 0", &["`WaveActiveSum`: 16 overloads changed", "convergent"]),
        ("p0 != p0", "false", &["is_nan", "return false;"]),
        ("[HalfTy, FloatTy]", "[FloatTy, HalfTy]", &["VaryingTypes"]),
        ("def wave_sum", "def wave_total", &["wave_total"]),
        ("\"sqrt\", \"__builtin_elementwise_sqrt", "\"rsqrt\", \"__other", &["14 overloads added", "__other"]),
    ] {
        sandbox.write("a.td", HLSL.replace(old, new));
        let report = sandbox.run("diff --exit-code").exits(1).out;
        assert!(expected.iter().all(|part| report.contains(part)), "{new}: {report}");
    }
}

#[test]
fn a_changed_table_of_opcodes_is_a_change_to_the_builtins() {
    let opcodes = include_str!("../../server/families/src/dxil/dxil-ops.tsv");
    let sandbox = Sandbox::new(&[("a.td", HLSL), ("ops.tsv", opcodes), ("tdlens.toml", "dxil-table = \"ops.tsv\"\n")]);
    sandbox.commit();
    assert_eq!(sandbox.findings(""), [""; 0]);
    sandbox.write("ops.tsv", opcodes.replace("\tdot4AddPacked\t1.4", "\tdot4AddPacked\t1.5"));
    assert_eq!(sandbox.findings("--changed HEAD"), ["a.td:84 hlsl-early-shader-model"]);
}

#[test]
#[ignore = "needs clang-24 beside TDLENS_LLVM"]
fn only_the_known_mistakes_are_found_in_clang_24() {
    let sandbox = Sandbox::copy_of(&checkout().join("../clang-24/clang/include/clang/Basic"));
    let found = || {
        let findings = sandbox.run("check HLSLIntrinsics.td --select hlsl --format json").entries();
        Vec::from_iter(findings.iter().map(|it| format!("{} {}", text(it, "record"), text(it, "rule"))))
    };
    let quads = ["x", "y", "diagonal"].map(|it| format!("hlsl_quad_read_across_{it} hlsl-missing-shader-model"));
    let all_equal = ["hlsl_wave_active_all_equal hlsl-fewer-overloads".to_owned()];
    assert_eq!(found(), [&quads[..], &all_equal].concat());
    sandbox.run("check HLSLIntrinsics.td --fix --unsafe-fixes");
    assert_eq!(found(), all_equal);
}
