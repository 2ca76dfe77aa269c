//! Writing a new operation: what it needs, its constants, its intrinsics and its lit test.

use insta::assert_snapshot;
use tdlens_syntax::{Fix, Location, Safety, Span};

use super::{faults, fixture};
use crate::testing::Fixture;
use crate::{Action, ArgumentSite, Filter, Signatures, Style};

const BIT: &str = "let TargetPrefix = \"dx\" in {
def int_dx_first : Intrinsic<[]>;
}
defvar Bit_And = 0; defvar Bit_Or = 1; defvar Bit_Xor = 2;
def WaveActiveBit : DXILOp<120, waveActiveBit> {
  let Doc = \"\";
  let arguments = [OverloadTy, Int8Ty];
  let result = OverloadTy;
  let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
  let stages = [Stages<DXIL1_0, [all_stages]>];
}
";

fn actions(fixture: &Fixture, operation: &str) -> Vec<Action> {
    fixture.families.actions(&fixture.records, fixture.records.def(operation).unwrap().location())
}

fn add_intrinsics(source: &str, operation: &str) -> String {
    let before = fixture(source);
    let Action { title, edits, .. } = actions(&before, operation).remove(0);
    before.fixed(&Fix { title, safety: Safety::Guess, edits })
}

fn with_intrinsics() -> String {
    add_intrinsics(BIT, "WaveActiveBit")
}

fn lit_test(source: &str) -> Signatures {
    let Fixture { records, families } = fixture(source);
    families.signatures(&records, &Filter { style: Style::LitTest, ..Filter::default() }).unwrap()
}

#[test]
fn an_enum_operand_gets_an_intrinsic_for_each_value() {
    let text = with_intrinsics();
    assert_snapshot!(text, @r#"
    let TargetPrefix = "dx" in {
    def int_dx_first : Intrinsic<[]>;
    def int_dx_wave_active_bit_and
        : Intrinsic<
              [llvm_anyint_ty],
              [LLVMMatchType<0>],
              [IntrConvergent, IntrNoMem, IntrTriviallyScalarizable]>;
    def int_dx_wave_active_bit_or
        : Intrinsic<
              [llvm_anyint_ty],
              [LLVMMatchType<0>],
              [IntrConvergent, IntrNoMem, IntrTriviallyScalarizable]>;
    def int_dx_wave_active_bit_xor
        : Intrinsic<
              [llvm_anyint_ty],
              [LLVMMatchType<0>],
              [IntrConvergent, IntrNoMem, IntrTriviallyScalarizable]>;
    }
    defvar Bit_And = 0; defvar Bit_Or = 1; defvar Bit_Xor = 2;
    def WaveActiveBit : DXILOp<120, waveActiveBit> {
      let Doc = "";
      let intrinsics = [
        IntrinSelect<int_dx_wave_active_bit_and,
                     [IntrinArgIndex<0>, IntrinArgI8<Bit_And>]>,
        IntrinSelect<int_dx_wave_active_bit_or,
                     [IntrinArgIndex<0>, IntrinArgI8<Bit_Or>]>,
        IntrinSelect<int_dx_wave_active_bit_xor,
                     [IntrinArgIndex<0>, IntrinArgI8<Bit_Xor>]>,
      ];
      let arguments = [OverloadTy, Int8Ty];
      let result = OverloadTy;
      let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
      let stages = [Stages<DXIL1_0, [all_stages]>];
    }
    "#);
    assert_eq!(faults(&fixture(&text)), [""; 0]);
}

#[test]
fn an_operation_on_a_handle_says_why_it_gets_no_intrinsic_and_no_test() {
    let source = "def int_dx_first : Intrinsic<[]>; def A : Op<400> { let arguments = [HandleTy]; }";
    let why = "argument 1 is `%dx.types.Handle`, which needs code in `DXILOpLowering.cpp`";
    let obstacles = Vec::from_iter(actions(&fixture(source), "A").into_iter().filter_map(|it| it.obstacle));
    assert_eq!(obstacles, [why.to_owned(), format!("the record names no intrinsic, and {why}")]);
}

#[test]
fn a_new_intrinsic_is_like_its_siblings() {
    let source = r#"let TargetPrefix = "dx" in {
def int_dx_a : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem, IntrWillReturn, IntrTriviallyScalarizable]>;
}
def A : Unary<400, future> { let intrinsics = [IntrinSelect<int_dx_a>]; }
def B : Unary<401, future> { let attributes = []; }
def IsNaN : Unary<8, isSpecialFloat> { let result = Int1Ty; }
def Dot2 : Unary<54, dot2> { let arguments = !listsplat(OverloadTy, 4); }"#;
    for (operation, expected) in [
        ("B", "[LLVMMatchType<0>],[IntrNoMem,IntrTriviallyScalarizable,IntrWillReturn]>"),
        (
            "IsNaN",
            "[LLVMScalarOrSameVectorWidth<0,llvm_i1_ty>],[llvm_anyfloat_ty],[IntrNoMem,IntrTriviallyScalarizable]>",
        ),
        ("Dot2", "LLVMMatchType<0>],[IntrNoMem]>"),
    ] {
        let text = add_intrinsics(source, operation);
        assert!(String::from_iter(text.split_whitespace()).contains(expected), "{text}");
        assert_eq!(faults(&fixture(&text)), [""; 0]);
    }
}

#[test]
fn what_has_no_lit_test_says_why() {
    let test = lit_test(
        "def int_dot : Intrinsic<[LLVMVectorElementType<0>], [llvm_anyfloat_ty, LLVMMatchType<0>], [IntrNoMem]>;
        def int_bump : Intrinsic<[], [llvm_any_ty]>;
        def int_half : Intrinsic<[], [llvm_half_ty]>;
        def Tan : Unary<14>;
        def Dot2 : Unary<54, dot2> { let intrinsics = [IntrinSelect<int_dot>]; let arguments = !listsplat(OverloadTy, 4); }
        def A : Op<400> { let intrinsics = [IntrinSelect<int_bump>]; let arguments = [HandleTy]; }
        def B : Op<401, binary> { let intrinsics = [IntrinSelect<int_half>]; let arguments = [FloatTy]; }
        def C : Unary<402> { let intrinsics = [IntrinSelect<int_sin>, IntrinSelect<int_cos, [IntrinArgIndex<1>]>]; }
        def int_d : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
        def D : Unary<403> {
          let intrinsics = [IntrinSelect<int_d>]; let overloads = [Overloads<DXIL1_0, [FloatTy, Int32Ty]>];
        }",
    );
    assert_snapshot!(test.notes.join("\n"), @r"
    no test for `Tan`: the record names no intrinsic for the test to call
    no test for `Dot2`: the intrinsic `int_dot` takes vectors, which only C++ code splits
    no test for `A`: the intrinsic `int_bump` needs C++ code for argument 1, which is `%dx.types.Handle`
    no test for `B`: the intrinsic `int_half` passes `half` as argument 1, where the operation has `float`
    an incomplete test for `C`: the intrinsic `int_cos` has nothing to pass as argument 1
    an incomplete test for `D`: for `dx.op.unary.i32`, the intrinsic `int_d` passes a floating-point value as argument 1, where the operation has `i32`
    `tdlens check` finds errors in `C`, which the test repeats
    ");
}

#[test]
fn an_operation_on_vectors_says_why_it_has_no_declaration() {
    let Fixture { records, families } =
        fixture("def dot : DXILOpClass; def FDot : Unary<311, dot> { let overloads = []; }");
    let notes = families.signatures(&records, &Filter::default()).unwrap().notes;
    assert_eq!(
        notes,
        ["`FDot` lists no overload, and DXIL's `FDot` has only vector overloads, `v<N>f16` and `v<N>f32`"]
    );
}

#[test]
fn a_lit_test_compiles_for_a_version_in_which_the_call_is_valid() {
    let test = lit_test(
        "def int_a : Intrinsic<[llvm_i1_ty], [llvm_anyfloat_ty], [IntrNoMem]>;
        def IsInf : Unary<9, isSpecialFloat> { let intrinsics = [IntrinSelect<int_a>]; let result = Int1Ty; }
        def DXIL1_10 : Version<1, 10>;
        def debugBreak : DXILOpClass;
        def int_b : Intrinsic<[]>;
        def DebugBreak : Op<0x80000021, debugBreak> {
          let intrinsics = [IntrinSelect<int_b>];
          let stages = [Stages<DXIL1_10, [all_stages]>];
        }",
    );
    let outline: Vec<_> =
        test.text.lines().filter(|line| line.starts_with(";---") || line.contains("CHECK:")).collect();
    assert_snapshot!(outline.join("\n"), @r"
    ;--- library-6.9.ll
      ; CHECK: call i1 @dx.op.isSpecialFloat.f16(i32 9, half %value)
    ;--- library-6.3.ll
      ; CHECK: call i1 @dx.op.isSpecialFloat.f32(i32 9, float %value)
    ;--- library-6.10.ll
      ; CHECK: call void @dx.op.debugBreak(i32 -2147483615)
    ");
}

#[test]
fn a_lit_test_says_so_when_it_expects_a_wrong_call() {
    let test = lit_test(
        "def int_a : Intrinsic<[llvm_double_ty], [llvm_i32_ty, llvm_i32_ty]>;
        def MakeDouble : Op<101, makeDouble> {
          let intrinsics = [IntrinSelect<int_a>]; let arguments = [Int32Ty, Int32Ty]; let result = DoubleTy;
        }
        def int_b : Intrinsic<[], [llvm_i1_ty]>;
        // The record has too many stages, but the test compiles for a right one.
        def Discard : Op<82, discard> { let intrinsics = [IntrinSelect<int_b>]; let arguments = [Int1Ty]; }",
    );
    assert!(test.text.contains("wants `dx.op.makeDouble.f64` [dxil-missing-suffix]\n; CHECK-LABEL"), "{}", test.text);
    assert_eq!(test.notes, ["`tdlens check` finds errors in `MakeDouble`, which the test repeats"]);
}

#[test]
fn a_completion_has_an_entry_for_each_version_that_adds_something() {
    let Fixture { records, families } = fixture("");
    let completions = families.def_completions(&records);
    let named = |label: &str| completions.iter().find(|it| it.label == label).unwrap();
    let sample = named("Sample").text.as_ref().unwrap();
    assert_snapshot!(sample[sample.find("let overloads").unwrap()..], @r"
    let overloads = [
        Overloads<DXIL1_0, [ResRetHalfTy, ResRetFloatTy]>,
        Overloads<DXIL1_7, [
          ResRetHalfTy, ResRetFloatTy, ResRetInt16Ty, ResRetInt32Ty
        ]>
      ];
      let stages = [
        Stages<DXIL1_0, [library, node, pixel]>,
        Stages<DXIL1_6, [amplification, compute, library, mesh, node, pixel]>
      ];
      let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
    }
    ");
    let experimental = named("DebugBreak");
    assert!(experimental.text.as_ref().unwrap().starts_with("def DebugBreak : DXILOp<0x80000021, debugBreak>"));
    assert_eq!(experimental.prerequisites[0].text, "\ndef DXIL1_10 : Version<1, 10>;");
    assert!(named("LinAlgConvert").detail.contains("overloaded on several types"));
}

#[test]
fn a_lit_test_has_the_opcode_and_the_constants() {
    let [action] = &actions(&fixture(&with_intrinsics()), "WaveActiveBit")[..] else { panic!() };
    let file = action.new_file.as_ref().unwrap();
    assert_eq!(file.name, "WaveActiveBit.ll");
    assert_snapshot!(file.text, @r"
    ; RUN: opt -S -dxil-op-lower -mtriple=dxil-pc-shadermodel6.3-library %s | FileCheck %s

    ; CHECK-LABEL: @test_dx_wave_active_bit_and_i32(
    define i32 @test_dx_wave_active_bit_and_i32(i32 %value) {
    entry:
      ; CHECK: call i32 @dx.op.waveActiveBit.i32(i32 120, i32 %value, i8 0)
      %call = call i32 @llvm.dx.wave.active.bit.and.i32(i32 %value)
      ret i32 %call
    }

    ; CHECK-LABEL: @test_dx_wave_active_bit_or_i32(
    define i32 @test_dx_wave_active_bit_or_i32(i32 %value) {
    entry:
      ; CHECK: call i32 @dx.op.waveActiveBit.i32(i32 120, i32 %value, i8 1)
      %call = call i32 @llvm.dx.wave.active.bit.or.i32(i32 %value)
      ret i32 %call
    }

    ; CHECK-LABEL: @test_dx_wave_active_bit_xor_i32(
    define i32 @test_dx_wave_active_bit_xor_i32(i32 %value) {
    entry:
      ; CHECK: call i32 @dx.op.waveActiveBit.i32(i32 120, i32 %value, i8 2)
      %call = call i32 @llvm.dx.wave.active.bit.xor.i32(i32 %value)
      ret i32 %call
    }

    declare i32 @llvm.dx.wave.active.bit.and.i32(i32)
    declare i32 @llvm.dx.wave.active.bit.or.i32(i32)
    declare i32 @llvm.dx.wave.active.bit.xor.i32(i32)
    ");
}

#[test]
fn operations_for_several_stages_make_a_split_test() {
    let source = "def int_kill : Intrinsic<[], [llvm_i1_ty]>;
        def Sin : Unary<13> { let intrinsics = [IntrinSelect<int_sin>]; }
        def Discard : Op<82, discard> {
          let intrinsics = [IntrinSelect<int_kill>]; let arguments = [Int1Ty]; let stages = [Stages<DXIL1_0, [pixel]>];
        }";
    let text = lit_test(source).text;
    let outline: Vec<_> = text.lines().filter(|line| line.starts_with("; RUN") || line.starts_with(";---")).collect();
    assert_snapshot!(outline.join("\n"), @r"
    ; RUN: split-file %s %t
    ; RUN: opt -S -dxil-op-lower -mtriple=dxil-pc-shadermodel6.3-library %t/library-6.3.ll | FileCheck %t/library-6.3.ll
    ; RUN: opt -S -dxil-op-lower -mtriple=dxil-pc-shadermodel6.3-pixel %t/pixel-6.3.ll | FileCheck %t/pixel-6.3.ll
    ;--- library-6.3.ll
    ;--- pixel-6.3.ll
    ");
}

#[test]
fn constants_are_named_and_offered() {
    let Fixture { records, families } = fixture(&with_intrinsics());
    let labels = families.labels(&records, Location { file: Fixture::SOURCE, span: Span::new(0, u32::MAX) });
    let last = labels.last().unwrap();
    assert_eq!((labels.len(), records.unit().text(last.location), &*last.text), (3, "IntrinArgI8<Bit_Xor>", "op: Xor"));

    let offered = |argument| {
        let brackets = vec![(None, 0), (Some("IntrinSelect"), 1), (None, argument), (Some("IntrinArgI8"), 0)];
        let site = ArgumentSite { record: records.def("WaveActiveBit").unwrap(), field: "intrinsics", brackets };
        Vec::from_iter(families.value_completions(&records, &site).into_iter().map(|it| it.text))
    };
    assert_eq!(offered(1), ["Bit_And", "Bit_Or", "Bit_Xor"]);
    assert!(offered(0).is_empty());
}

#[test]
fn a_completion_adds_what_the_file_lacks_or_says_why_it_cannot() {
    let Fixture { records, families } = fixture("def Sin : Unary<13>;");
    let completions = families.def_completions(&records);
    let named = |label: &str| completions.iter().find(|it| it.label == label).unwrap();
    let added: Vec<_> = named("HitObject_MakeNop").prerequisites.iter().map(|it| it.text.trim()).collect();
    assert!(
        added.is_empty() && named("HitObject_MakeNop").detail.ends_with("this file lacks a stage or a type for it")
    );
    let added: Vec<_> = named("Texture2DMSGetSamplePosition").prerequisites.iter().map(|it| it.text.trim()).collect();
    assert_eq!(added, ["def SamplePosTy : DXILOpParamType;", "def texture2DMSGetSamplePosition : DXILOpClass;"]);
    assert!(named("Texture2DMSGetSamplePosition").documentation.as_ref().unwrap().contains("DXILOpBuilder.cpp"));
    assert!(named("FDot").text.is_none() && named("FDot").detail.contains("only vector overloads"));
}
