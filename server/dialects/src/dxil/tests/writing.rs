//! Writing a new operation: what it needs, its constants, its intrinsics and its lit test.

use insta::assert_snapshot;
use tdlens_syntax::{Fix, Location, Safety, Span};

use super::{faults, fixture};
use crate::testing::Fixture;
use crate::{Action, ArgumentSite, Filter, Style};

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
    fixture.dialects.actions(&fixture.records, fixture.records.def(operation).unwrap().location())
}

fn with_intrinsics() -> String {
    let before = fixture(BIT);
    let Action { title, edits, .. } = actions(&before, "WaveActiveBit").remove(0);
    before.fixed(&Fix { title, safety: Safety::Guess, edits })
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
              [IntrConvergent]>;
    def int_dx_wave_active_bit_or
        : Intrinsic<
              [llvm_anyint_ty],
              [LLVMMatchType<0>],
              [IntrConvergent]>;
    def int_dx_wave_active_bit_xor
        : Intrinsic<
              [llvm_anyint_ty],
              [LLVMMatchType<0>],
              [IntrConvergent]>;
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
fn an_operation_on_a_handle_gets_no_intrinsic() {
    let source = "def int_dx_first : Intrinsic<[]>; def A : Op<400> { let arguments = [HandleTy]; }";
    assert_eq!(actions(&fixture(source), "A"), []);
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
    let Fixture { records, dialects } = fixture(source);
    let text = dialects.signatures(&records, &Filter { style: Style::LitTest, ..Filter::default() }).unwrap().text;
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
    let Fixture { records, dialects } = fixture(&with_intrinsics());
    let labels = dialects.labels(&records, Location { file: Fixture::SOURCE, span: Span::new(0, u32::MAX) });
    let last = labels.last().unwrap();
    assert_eq!((labels.len(), records.unit().text(last.location), &*last.text), (3, "IntrinArgI8<Bit_Xor>", "op: Xor"));

    let offered = |argument| {
        let brackets = vec![(None, 0), (Some("IntrinSelect"), 1), (None, argument), (Some("IntrinArgI8"), 0)];
        let site = ArgumentSite { record: records.def("WaveActiveBit").unwrap(), field: "intrinsics", brackets };
        Vec::from_iter(dialects.value_completions(&records, &site).into_iter().map(|it| it.text))
    };
    assert_eq!(offered(1), ["Bit_And", "Bit_Or", "Bit_Xor"]);
    assert!(offered(0).is_empty());
}

#[test]
fn a_completion_adds_what_the_file_lacks_or_says_why_it_cannot() {
    let Fixture { records, dialects } = fixture("def Sin : Unary<13>;");
    let completions = dialects.def_completions(&records);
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
