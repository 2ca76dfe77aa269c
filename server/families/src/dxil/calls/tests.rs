use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_records::{Options, Records, evaluate};
use tdlens_syntax::{Diagnostic, FileId, Location, Safety, Source, Span, Unit};

use super::expects_error;
use crate::dxil::DxilTable;
use crate::{FamilyModels, Run, Settings};

const SIN: &str = "call float @dx.op.unary.f32(i32 13, float %x)";
const HALF_IS_INF: &str = "call i1 @dx.op.isSpecialFloat.f16(i32 9, half %x)";
const THREAD_ID: &str = "call i32 @dx.op.threadId.i32(i32 93, i32 0)";

fn analyse(text: &str) -> (Records, FamilyModels) {
    let unit = Unit::of_ir(Arc::new(Source::new("a.ll".into(), text.into())), None);
    let records = evaluate(unit, Options::default(), &AtomicBool::new(false));
    let families = FamilyModels::new(&records, &Settings::default());
    (records, families)
}

fn findings(text: &str) -> Vec<Diagnostic> {
    let (records, families) = analyse(text);
    families.check(&records, Run { is_enabled: &|_| true, cancel: &AtomicBool::new(false) }, None)
}

/// Each finding is `rule at text: message`, without the `dxil-call-` of the rule.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let describe = |it: &Diagnostic| {
        format!("{} at {}: {}", &it.rule.name["dxil-call-".len()..], &text[it.location.span.range()], it.message)
    };
    assert_eq!(Vec::from_iter(findings(text).iter().map(describe)), expected, "{text}");
}

/// Each finding is `rule`, without its `dxil-call-`.
#[track_caller]
fn check_rules(text: &str, expected: &[&str]) {
    let rules = Vec::from_iter(findings(text).iter().map(|it| &it.rule.name["dxil-call-".len()..]));
    assert_eq!(rules, expected, "{text}");
}

/// The text after the first fix of each finding in turn, until none is left.
fn fixed(text: &str) -> String {
    let Some(finding) = findings(text).into_iter().next() else { return text.to_owned() };
    let mut fix = finding.fixes.into_iter().next().unwrap_or_else(|| panic!("no fix: {}", finding.message));
    assert_eq!(fix.safety, Safety::Unsafe);
    fix.edits.sort_by_key(|edit| std::cmp::Reverse(edit.location));
    let mut text = text.to_owned();
    fix.edits.iter().for_each(|edit| text.replace_range(edit.location.span.range(), &edit.text));
    fixed(&text)
}

fn in_profile(profile: &str, code: &str) -> String {
    format!("target triple = \"dxil-pc-shadermodel{profile}\"\n{code}\n")
}

#[test]
fn every_overload_of_the_table_is_clean_in_its_first_version_and_in_none_before() {
    for row in DxilTable::built_in().rows() {
        for overload in row.overloads() {
            let declaration = row.declaration(overload.item);
            let argument = |(index, ty)| match row.constant(index).filter(|it| !it.values.is_empty()) {
                Some(constant) => format!(", {ty} {}", constant.allowed().next().unwrap()),
                None => format!(", {ty} undef"),
            };
            let arguments = String::from_iter(declaration.arguments.iter().enumerate().map(argument));
            let (result, name, opcode) = (declaration.result, declaration.name(), row.opcode.in_ir());
            let code = format!("call {result} @{name}(i32 {opcode}{arguments})\n{declaration}");
            let code =
                code.replace("<N>", "4").replace("<N x", "<4 x").replace("<X>", "C9M4N4U0S1").replace("<struct>", "S");
            check(&in_profile(&format!("6.{}", overload.since.minor), &code), &[]);
            if let Some(earlier) = overload.since.minor.checked_sub(1) {
                check_rules(&in_profile(&format!("6.{earlier}"), &code), &["version"]);
            }
        }
    }
}

#[test]
fn the_suffix_follows_the_types() {
    check(
        "call i1 @dx.op.isSpecialFloat.i1(i32 9, float %x)",
        &["suffix at dx.op.isSpecialFloat.i1: opcode 9 is `IsInf`, whose function is `dx.op.isSpecialFloat.f32`"],
    );
    for (wrong, right) in [
        ("call float @dx.op.dot2AddHalf|(i32 162, float %a, half %b, half %c, half %d, half %e)", ".f32"),
        ("call void @dx.op.barrier.i32|(i32 80, i32 2)", ""),
        ("call <8 x half> @dx.op.unary.v4f16|(i32 13, <8 x half> %x)", ".v8f16"),
        ("call void @dx.op.callShader.S|(i32 159, i32 0, %struct.Ray* %ray)", ".struct.Ray"),
        ("call i32 @dx.op.linAlgMatrixLength|(i32 -2147483632, %dx.types.LinAlgMatrixC9M4 %m)", ".mC9M4"),
    ] {
        let (head, tail) = wrong.split_once('|').unwrap();
        let class_end = head.find("dx.op.").unwrap() + "dx.op.".len();
        let stem = &head[..head[class_end..].find('.').map_or(head.len(), |dot| class_end + dot)];
        assert_eq!(fixed(&format!("{head}{tail}")), format!("{stem}{right}{tail}"));
    }
    let safety = |text: &str| findings(text)[0].fixes[0].safety;
    let tie = "call i1 @dx.op.isSpecialFloat.f16(i32 9, float %x)";
    assert_eq!([safety(tie), safety(&format!("; CHECK: {tie}"))], [Safety::Unsafe, Safety::Guess]);
    let buffer = "call %dx.types.Handle @dx.op.createHandleForLib(i32 160, %\"class.Buffer<float>\" %b)";
    assert!(fixed(buffer).contains("@\"dx.op.createHandleForLib.class.Buffer<float>\"(i32"));
}

#[test]
fn the_types_tell_whether_the_opcode_or_the_class_is_wrong() {
    assert_eq!(
        fixed("call float @dx.op.unary.f32(i32 35, float %a, float %b)"),
        "call float @dx.op.binary.f32(i32 35, float %a, float %b)"
    );
    assert_eq!(fixed("call i32 @dx.op.threadId.i32(i32 13, i32 0)"), THREAD_ID);
    check(
        "call float @dx.op.unary.f32(i32 35, float %a)",
        &["class at 35: opcode 35 is `FMax`, of class `binary`, but the function is of class `unary`"],
    );
    let tie = findings("call i32 @dx.op.threadId.i32(i32 94, i32 0)").remove(0);
    let fixes = Vec::from_iter(tie.fixes.iter().map(|fix| (fix.edits[0].text.as_str(), fix.safety)));
    assert_eq!(fixes, [("dx.op.groupId.i32", Safety::Guess), ("93", Safety::Guess)]);
}

#[test]
fn an_opcode_that_the_table_lacks_may_be_new() {
    let call = "call float @dx.op.unary.f32(i32 400, float %x)";
    check(call, &[]);
    check(&in_profile("6.10-compute", call), &[]);
    check(&in_profile("6.8-compute", call), &["opcode at 400: shader model 6.8 has no operation with opcode 400"]);
    check(&call.replace("400", "65536"), &["opcode at 65536: 65536 cannot be an opcode of DXIL"]);
    check(&call.replace("400", "%n"), &["opcode at %n: the opcode must be a constant"]);
    check("call void @dx.op.barrier()", &["opcode at dx.op.barrier: `dx.op.barrier` lacks its opcode"]);
    check("declare void @dx.op.notYetKnown.f32(i32, float)", &[]);
}

#[test]
fn types_and_overloads() {
    check(
        "call double @dx.op.unary.f64(i32 13, double %x)",
        &[
            "overload at dx.op.unary.f64: `Sin` has no overload for `double`, only `f16` and `f32`, and vectors of 2 to 1024 of them",
        ],
    );
    check(&SIN.replace("float %x", "i32 %x"), &["types at i32: `value` of `Sin` must be `float`, not `i32`"]);
    check(&SIN.replace("call float", "call half"), &["types at half: the result of `Sin` must be `float`, not `half`"]);
    check(
        &SIN.replace("%x", "%x, float %y"),
        &["types at dx.op.unary.f32: `Sin` takes 1 argument after the opcode, not 2: `value`"],
    );
    check_rules("call i1 @dx.op.isSpecialFloat.v2f32(i32 9, <2 x float> %x)", &["types"]);
    check_rules("call <1 x float> @dx.op.unary.v1f32(i32 13, <1 x float> %x)", &["overload"]);
    check(
        "call { i32, i1 } @dx.op.binaryWithCarryOrBorrow.i32(i32 44, i32 1, i32 2)",
        &["types at { i32, i1 }: the result of `UAddc` must be `%dx.types.i32c`, not `{ i32, i1 }`"],
    );
    // With minimum precision, DXC's struct of halves has no `.8`.
    check("call %dx.types.CBufRet.f16 @dx.op.cbufferLoadLegacy.f16(i32 59, %dx.types.Handle %h, i32 0)", &[]);
    let input = "call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 1, i32 undef)\n\
                 declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32)";
    assert_eq!(fixed(&input.replace("i8", "i32")), input);
}

#[test]
fn constants() {
    check_rules(&in_profile("6.0-pixel", "call void @dx.op.barrier(i32 80, i32 9)"), &["constant"]);
    check(&in_profile("6.0-pixel", "call void @dx.op.barrier(i32 80, i32 2)"), &[]);
    check(
        "call void @dx.op.barrier(i32 80, i32 1)",
        &["constant at 1: `barrierMode` of `Barrier` is 1, which has no fence, and a barrier needs one"],
    );
    check(
        "call void @dx.op.barrier(i32 80, i32 noundef %m)",
        &["constant at %m: `barrierMode` of `Barrier` must be a constant"],
    );
    check("; CHECK: call void @dx.op.barrier(i32 80, i32 1{{[0-9]}})\n; CHECK: @dx.op.barrier(i32 80, i32 1", &[]);
}

#[test]
fn a_wrong_call_and_its_declaration_are_one_finding_and_are_fixed_together() {
    let (call, declaration) =
        ("  call float @dx.op.unary(i32 13, float %x)\n", "declare float @dx.op.unary(i32, float) #0\n");
    let right = |text: &str| text.replace("unary", "unary.f32");
    check_rules(&format!("{declaration}{call}"), &["suffix"]);
    check_rules(declaration, &["suffix"]);
    for text in [format!("{call}{declaration}"), format!("{call}{call}{declaration}")] {
        assert_eq!(fixed(&text), right(&text));
    }
    assert_eq!(fixed(&format!("{call}{declaration}{}", right(declaration))), right(&format!("{call}{declaration}")));
    check_rules(&format!("{SIN}\ndeclare half @dx.op.unary.f32(i32, float)"), &["types"]);
    // `wavePrefixOp` is the one class whose operations differ in their signatures.
    check("declare i32 @dx.op.wavePrefixOp(i32, i1)\ndeclare i32 @dx.op.wavePrefixOp.i32(i32, i32, i8, i8)", &[]);
}

#[test]
fn layout_and_attributes_do_not_matter() {
    let wrapped = "%r = tail call fast noundef float @\"dx.op.unary.f32\" ( ; the sine\r\n  i32 13,\r\n  float noundef %\"a;b\") #1 ; ok";
    check(wrapped, &[]);
    check_rules(&wrapped.replace("i32 13", "i32 30"), &["overload"]);
    check("call float @dx.op.unary.f32(i32 13,\n  ret void\n}\ndefine void @f(i32 %a, i32 %b) {", &[]);
    check(
        "!0 = !{void (i32)* @dx.op.unary}\n@s = constant [9 x i8] c\"@dx.op.x(\"\n; call void @dx.op.unary(i32 13)",
        &[],
    );
}

#[test]
fn what_a_pattern_hides_is_unknown() {
    for pattern in [
        "call {{.*}} @dx.op.unary.f32(i32 13, float %{{.*}}) #[[#ATTR:]]",
        "[[R:%[a-z]+]] = call [[TY]] @dx.op.unary.[[S]](i32 13, [[TY]] [[X]])",
        "call float @dx.op.unary.f{{16|32}}(i32 13, {{float|half}} %x)",
        "call float @dx.op.{{.*}}(i32 13, float %x)",
        "call float @dx.op.tertiary.f32(i32 46, float %{{.*}})",
        "call float @dx.op.tertiary.f32(i32 46, {{.*}}, float %c)",
        "call float @dx.op.loadInput.f32(i32 4, i32 {{.*}}, i8 0, i32 undef)",
        "call float @dx.op.binary.f32(i32 3",
        "call float @dx.op.binary.f32(i32 3{{[56]}}, float %a, float %b)",
        "call i16 @dx.op.unary.i16(i32 30, i1",
        "call %dx.types.Handle @dx.op.createHandle",
        "call float @dx.op.unary.f",
        "call { {{.*}} } @dx.op.binaryWithCarryOrBorrow.i32(i32 44, [ [[N]] x i8] %a, i32 %b)",
        "call float @dx.op.unary.f32({{.*}})",
    ] {
        check(&format!("; CHECK: {pattern}  \n"), &[]);
    }
    for (pattern, rule) in [
        ("call {{.*}} @dx.op.unary(i32 13, {{.*}})", "suffix"),
        ("dx.op.unary.f64(i32 13,", "overload"),
        ("call float @dx.op.binary.f32(i32 35, float %{{.*}}, half %{{.*}})", "types"),
        ("call float @dx.op.binary.f32(i32 35, float [[A]])", "types"),
        ("call float @dx.op.unary.{{.*}}(i32 35, float %a, float %b)", "class"),
        ("declare float @dx.op.dot2AddHalf(i32, float, half, half, half, half)", "suffix"),
    ] {
        check_rules(&format!("; CHECK-NEXT: {pattern}"), &[rule]);
    }
}

#[test]
fn only_the_positive_lines_of_a_run_that_succeeds_are_judged() {
    let wrong = "call float @dx.op.unary(i32 13, float %x)";
    let run = "; RUN: opt %s | FileCheck %s --check-prefixes=A,B-C\n; RUN: not opt %s | FileCheck -check-prefix D %s\n";
    for (directive, count) in
        [("A", 1), ("B-C-DAG", 1), ("A-COUNT-12", 1), ("A-NOT", 0), ("D", 0), ("CHECK", 0), ("TODO", 0)]
    {
        assert_eq!(findings(&format!("{run}; {directive}: {wrong}")).len(), count, "{directive}");
    }
    check_rules(&format!("// CHECK-NOT: {wrong}\n// CHECK: {wrong}"), &["suffix"]);
    check(&format!("; CHECK: note: at '{wrong}'"), &[]);
    assert!(expects_error(run) && !expects_error(run.lines().next().unwrap()));
    assert!(expects_error("; RUN: %dxv %s | FileCheck %s\n; CHECK: Opcode not valid"));
    assert!(!expects_error("; RUN: %dxv %s | FileCheck %s\n; CHECK: Validation succeeded"));
}

#[test]
fn a_check_line_is_held_to_the_profile_of_each_run_that_uses_it() {
    let runs = "; RUN: opt -mtriple=dxil-pc-shadermodel6.3-library %s \\\n; RUN:   | FileCheck %s --check-prefixes=ALL,OLD\n\
                ; RUN: opt -mtriple dxilv1.9-pc-shadermodel6.9-pixel %s -o %t\n; RUN: FileCheck %s --check-prefixes=ALL,NEW < %t\n";
    let too_old = "version at dx.op.isSpecialFloat.f16: `IsInf` on `half` needs shader model 6.9, and this is 6.3";
    check(&format!("{runs}; NEW: {HALF_IS_INF}\n; OLD: {THREAD_ID}"), &[]);
    check(&format!("{runs}; ALL: {HALF_IS_INF}"), &[too_old]);
    check_rules(&format!("{runs}; NEW: {THREAD_ID}"), &["stage"]);
    check(&in_profile("6.3-library", &format!("; RUN: opt %s | FileCheck %s\n; CHECK: {HALF_IS_INF}")), &[too_old]);
}

#[test]
fn each_part_of_a_split_test_has_its_own_profile() {
    let part =
        |name: &str, profile| format!(";--- {name}.ll\n{}", in_profile(profile, &format!("; CHECK: {THREAD_ID}")));
    let runs =
        "; RUN: split-file %s %t\n; RUN: opt %t/a.ll | FileCheck %t/a.ll\n; RUN: opt %t/b.ll | FileCheck %t/b.ll\n";
    check_rules(&format!("{runs}{}{}", part("a", "6.0-compute"), part("b", "6.0-vertex")), &["stage"]);
}

#[test]
fn stages_and_their_versions() {
    let derivative = "call float @dx.op.unary.f32(i32 83, float %x)";
    check(
        &in_profile("6.5-compute", derivative),
        &["version at dx.op.unary.f32: `DerivCoarseX` in the stage `compute` needs shader model 6.6, and this is 6.5"],
    );
    check(&in_profile("6.6-compute", derivative), &[]);
    check(&in_profile("6.3-library", &format!("{derivative}\n{THREAD_ID}")), &[]);
    let handle = "call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)";
    for (profile, rules) in [("6.5-compute", &[][..]), ("6.6-compute", &["version"]), ("6.3-library", &["stage"])] {
        check_rules(&in_profile(profile, handle), rules);
    }
}

#[test]
fn the_metadata_of_a_library_gives_each_function_its_stage() {
    let module = |function: &str, call: &str| {
        format!(
            "define void @{function}() {{\n  {call}\n}}\n!dx.shaderModel = !{{!0}}\n!dx.entryPoints = !{{!1, !2, !4, !7}}\n\
             !0 = !{{!\"lib\", i32 6, i32 8}}\n!1 = !{{null, !\"\", null, null, null}}\n\
             !2 = !{{void ()* @\"\\01?cs\", !\"a, b\", null, null, !3}}\n!3 = !{{i32 4, !9, i32 8, i32 5}}\n\
             !4 = !{{void ()* @hs, !\"hs\", null, null, !5}}\n!5 = !{{i32 8, i32 3, i32 3, !6}}\n!6 = !{{void ()* @patch, i32 3}}\n\
             !7 = !{{ptr @ps, !\"ps\", null, null, !{{i32 8, i32 0}}}}\n"
        )
    };
    check(&module("\"\\01?cs\"", THREAD_ID), &[]);
    for (function, caller) in
        [("ps", "the stage `pixel`"), ("patch", "the stage `hull`"), ("f", "a function that is no")]
    {
        assert!(findings(&module(function, THREAD_ID))[0].message.starts_with(caller), "{function}");
    }
    check_rules(&module("ps", HALF_IS_INF), &["version"]);
    check(&format!("{}!pauseresume = !{{}}", module("ps", HALF_IS_INF)), &[]);
}

#[test]
fn hints_name_the_operation_and_hover_its_parameters() {
    let text = format!("{SIN}\n; CHECK: call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 3, i8 0)\n");
    let (records, families) = analyse(&text);
    let at = |span| Location { file: FileId::ROOT, span };
    let labels = families.labels(&records, at(Span::of(0..text.len())));
    let hints = Vec::from_iter(labels.iter().map(|it| (&text[it.location.span.range()], it.text.as_str())));
    assert_eq!(hints, [("13", "Sin"), ("119", "WaveActiveOp")]);

    let hover = |word: &str| {
        let offset = text.find(word).unwrap();
        families.explain(&records, at(Span::of(offset..offset))).map(|it| it.markdown)
    };
    let sine = "DXIL operation `Sin`, opcode 13, class `unary`\n\n\
                ```llvm\ndeclare float @dx.op.unary.f32(i32 %opcode, float %value)\n```\n\nFrom shader model 6.0, in all stages.";
    assert_eq!([hover("@dx"), hover("13"), hover("%x")], [Some(sine.into()), Some(sine.into()), None]);
    assert!(hover("3, i8 0").unwrap().starts_with("`op` of `WaveActiveOp`: `Max`, of `Sum` = 0"));
}

#[test]
fn no_cut_of_a_line_panics() {
    let text = "\u{feff}é call <4 x float> @\"dx.op.unary.v4f32\"(i32 13, <4 x float> addrspace(3)* %é, { i8 1 }) ; CHECK: \
                [[A:[é]\\é]] = call %\"é\" @dx.op.é{{é}}(i32 13, [[é]] {{é\n!dx.shaderModel = !{!0}\n!0 = !{!\"lib\", i32 6, i32 1}";
    let cuts = Vec::from_iter(text.char_indices().map(|(index, _)| index));
    for (&start, &end) in cuts.iter().flat_map(|start| cuts.iter().step_by(3).map(move |end| (start, end))) {
        let cut = format!("{}{}", &text[..start.min(end)], &text[start.max(end)..]);
        assert!(findings(&cut).iter().all(|it| cut.get(it.location.span.range()).is_some()), "{cut}");
    }
}
