//! Signatures, hovers, expansions and completions.

use insta::assert_snapshot;

use super::{fixture, prelude, rule_names};
use crate::testing::Fixture;
use crate::{Filter, HoverTarget, Names, Signatures, Version};

const SOURCE: &str = r#"
    def Sin : Unary<13> { let intrinsics = [IntrinSelect<int_sin>]; }
    def Cosine : Unary<12>;
    def BufferLoad : Op<68, bufferLoad> {
      let Doc = "Reads *four* <values>.";
      let arguments = [HandleTy, Int32Ty, Int32Ty];
      let result = OverloadTy;
      let overloads = [Overloads<DXIL1_2, [ResRetHalfTy, ResRetFloatTy]>, Overloads<DXIL1_0, [ResRetFloatTy]>];
      let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_2, [all_stages]>, Stages<DXIL1_6, [removed]>];
      let attributes = [Attributes<DXIL1_0, [ReadOnly]>, Attributes<DXIL1_3, [NoDuplicate]>];
    }"#;

const IS_INF: &str = "def IsInf : Unary<9, isSpecialFloat> { let result = Int1Ty; }";

fn signatures(source: &str, filter: Filter) -> Signatures {
    let fixture = fixture(source);
    fixture.families.signatures(&fixture.records, &filter).unwrap()
}

fn listing(source: &str, filter: Filter) -> String {
    signatures(source, filter).text
}

/// One field of each entry, as JSON.
fn column(signatures: &Signatures, key: &str) -> Vec<String> {
    signatures.entries.iter().map(|entry| entry.details[key].to_string()).collect()
}

fn in_version(minor: u32) -> Filter {
    Filter { dxil_version: Some(Version::new(1, minor)), ..Filter::default() }
}

fn hover(source: &str, def: &str) -> String {
    let Fixture { records, families } = fixture(source);
    families.hover(&records, HoverTarget::Record(records.def(def).unwrap())).unwrap_or_default()
}

fn names(names: &[&str]) -> Names {
    Names::new(names).unwrap()
}

#[test]
fn a_module_has_its_types_and_each_declaration_once() {
    assert_snapshot!(listing(SOURCE, Filter::default()), @r#"
    %dx.types.ResRet.f16 = type { half, half, half, half, i32 }
    %dx.types.Handle = type { ptr }
    %dx.types.ResRet.f32 = type { float, float, float, float, i32 }

    ; Sin (13), Cosine (12)
    declare half @dx.op.unary.f16(i32, half)
    declare float @dx.op.unary.f32(i32, float)

    ; BufferLoad (68)
    declare %dx.types.ResRet.f16 @dx.op.bufferLoad.f16(i32, %dx.types.Handle, i32, i32)
    declare %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32, %dx.types.Handle, i32, i32)

    ; DXIL also has these vector forms (N is 2 to 1024), which no record gives:
    ; Sin (13), Cosine (12)
    ;   from DXIL 1.9: dx.op.unary.v<N>f16, dx.op.unary.v<N>f32
    "#);
}

#[test]
fn what_llvm_as_would_refuse_is_a_comment() {
    let source = r#"
        def NewTy : DXILOpParamType;
        def "odd class" : DXILOpClass;
        def A : Op<400> { let arguments = [NewTy]; }
        def "B\nC" : Op<401>;
        def D : Op<402, !cast<DXILOpClass>("odd class")> { let arguments = [VoidTy]; }"#;
    assert_snapshot!(listing(source, Filter::default()), @r#"
    %NewTy = type {} ; layout unknown

    ; A (400)
    declare void @dx.op.future(i32, %NewTy)

    ; "B\0AC" (401)
    ; tdlens check calls this wrong: `B C` would be emitted as `declare void @dx.op.future(i32)`, but `A` as `declare void @dx.op.future(i32, %NewTy)` [dxil-conflicting-signatures]
    ; declare void @dx.op.future(i32) ; this name has another signature above

    ; D (402)
    ; tdlens check calls this wrong: argument 1 of `D` is `void`, which no function can take [dxil-void-argument]
    ; declare void @"dx.op.odd\20class"(i32, void) ; an argument cannot be void
    "#);
}

#[test]
fn filters_choose_declarations() {
    let count = |filter| listing(SOURCE, filter).matches("declare").count();
    assert_eq!([0, 1, 2, 5, 6].map(in_version).map(count), [3, 3, 4, 4, 2]);
    let named = |name| count(Filter { names: names(&[name]), ..Filter::default() });
    assert_eq!(["Cosine", "Cos", "bufferLoad", "Tan"].map(named), [2, 2, 2, 0]);
    let with = |ty: &str| count(Filter { ty: Some(ty.into()), ..Filter::default() });
    assert_eq!(["half", "f16", "HandleTy", "double"].map(with), [1, 2, 2, 0]);
}

#[test]
fn missing_lists_what_dxil_has_and_the_file_lacks() {
    let wanted = names(&["Sin", "Tan", "GetDimensions", "CallShader", "FDot", "LinAlgFillMatrix"]);
    assert_snapshot!(listing(SOURCE, Filter { missing: true, names: wanted, ..Filter::default() }), @r#"
    %dx.types.Dimensions = type { i32, i32, i32, i32 }
    %dx.types.Handle = type { ptr }

    ; Tan (14)
    declare half @dx.op.unary.f16(i32, half)
    declare float @dx.op.unary.f32(i32, float)

    ; GetDimensions (72)
    declare %dx.types.Dimensions @dx.op.getDimensions(i32, %dx.types.Handle, i32)

    ; CallShader (159)
    ; declare void @dx.op.callShader.<struct>(i32, i32, ptr) ; overloaded on a type of the shader's own

    ; FDot (311)
    ; declare half @dx.op.dot.v<N>f16(i32, <N x half>, <N x half>) ; for vectors, where N is 2 to 1024
    ; declare float @dx.op.dot.v<N>f32(i32, <N x float>, <N x float>) ; for vectors, where N is 2 to 1024

    ; LinAlgFillMatrix (0x8000000C)
    ; declare %dx.types.LinAlgMatrix<X> @dx.op.linAlgFillMatrix.m<X>.f16(i32, half) ; for matrices, where X names the kind of matrix
    ; and 5 more, with the suffixes .{m<X>}.{f16,f32,f64,i16,i32,i64}

    ; DXIL also has these vector forms (N is 2 to 1024), which no record gives:
    ; Tan (14)
    ;   from DXIL 1.9: dx.op.unary.v<N>f16, dx.op.unary.v<N>f32
    "#);
}

#[test]
fn hover_on_an_operation() {
    assert_snapshot!(hover(SOURCE, "BufferLoad"), @r#"
    DXIL operation `BufferLoad`, opcode 68, class `bufferLoad`

    Reads \*four\* \<values\>.

    ```llvm
    %dx.types.ResRet.f16 = type { half, half, half, half, i32 }
    %dx.types.Handle = type { ptr }
    %dx.types.ResRet.f32 = type { float, float, float, float, i32 }

    ; (opcode, srv, index, wot)
    declare %dx.types.ResRet.f16 @dx.op.bufferLoad.f16(i32, %dx.types.Handle, i32, i32)
    declare %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32, %dx.types.Handle, i32, i32)
    ```

    - `f16`, `f32`: DXIL 1.2 to 1.5 (shader model 6.2 to 6.5), in all stages
    - `f32`: DXIL 1.0 to 1.1 (shader model 6.0 to 6.1), in pixel

    Attributes: `ReadOnly`, `NoDuplicate` from DXIL 1.3

    `DXIL.td` alone cannot lower an intrinsic to it: argument 1 is `%dx.types.Handle`, which needs code in `DXILOpLowering.cpp`.
    "#);
    assert!(hover(SOURCE, "Cosine").contains("opcode 12 (`Cos` in DXC)"));
    assert!(hover(SOURCE, "Sin").ends_with("Lowered from: `int_sin`"));
}

#[test]
fn hover_on_a_class_a_type_and_an_intrinsic() {
    assert!(hover(SOURCE, "unary").contains("with 2 operations: `Sin` (13), `Cosine` (12)\n"));
    assert!(hover(SOURCE, "CBufRetDoubleTy").contains("%dx.types.CBufRet.f64 = type { double, double }"));
    assert!(hover(SOURCE, "HalfTy").starts_with("```llvm\nhalf\n```"));
    assert!(hover(SOURCE, "int_sin").contains("@llvm.sin.f32(float)\n```\n\nLowered to the DXIL operation `Sin` (13)"));
    assert!(!hover(SOURCE, "int_cos").contains("Lowered"));
    let Fixture { records, families } = fixture(SOURCE);
    let class = families.hover(&records, HoverTarget::Class(records.class("Unary").unwrap()));
    assert_eq!(class.unwrap(), "2 DXIL operations: `Sin` (13), `Cosine` (12)");
}

#[test]
fn a_statement_counts_all_that_it_makes() {
    let source = "multiclass Pair<int n> { def X : Unary<n>; def Y : Op<!add(n, 1)>; }\ndefm A : Pair<400>;\ndefm B : Pair<402>;";
    let Fixture { records, families } = fixture(source);
    let expansions = families.expansions(&records, Fixture::SOURCE);
    let counts: Vec<_> = expansions.iter().map(|it| (records.unit().text(it.statement), it.count)).collect();
    assert_eq!(counts, [("def X : Unary<n>;", 4), ("def Y : Op<!add(n, 1)>;", 2), ("Pair", 3), ("Pair", 3)]);
    let hover = families.hover(&records, HoverTarget::Statement(expansions[2].statement)).unwrap();
    assert!(hover.starts_with("2 DXIL operations") && hover.contains("; AY (401)") && !hover.contains("BX"));
}

#[test]
fn completions_are_whole_records_in_the_style_of_the_file() {
    let source = "def Sin : Unary<13> {\n\tlet Doc = \"\";\n}\ndef Tan;\n";
    let Fixture { records, families } = fixture(source);
    let completions = families.def_completions(&records);
    let text = |label: &str| completions.iter().find(|it| it.label == label)?.text.as_deref();
    assert_snapshot!(text("BufferStore").unwrap().replace('\t', "→   "), @r#"
    def BufferStore : DXILOp<69, bufferStore> {
    →   let Doc = "";
    →   // uav, coord0, coord1, value0, value1, value2, value3, mask
    →   let arguments = [
    →   →   HandleTy, Int32Ty, Int32Ty, OverloadTy, OverloadTy, OverloadTy, OverloadTy,
    →   →   Int8Ty
    →   ];
    →   let result = VoidTy;
    →   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, Int16Ty, Int32Ty]>];
    →   let stages = [Stages<DXIL1_0, [all_stages]>];
    }
    "#);
    assert!(text("TanOp").is_some(), "the name `Tan` is taken");
    assert!(text("Sin").is_none(), "it is defined");
    let plain = completions.iter().filter(|it| it.prerequisites.is_empty()).filter_map(|it| it.text.as_ref());
    let all: String = plain.map(|text| format!("{text}\n")).collect();
    assert_eq!(rule_names(&Fixture::new(&prelude(), &format!("{source}{all}"))), [""; 0]);
}

#[test]
fn overloads_and_stages_mean_what_they_mean_to_llvm() {
    let source = "
        def Sin : Unary<13> { let overloads = []; }
        def Late : Op<400> { let overloads = [Overloads<DXIL1_4, []>]; }
        def Never : Op<401> { let overloads = [Overloads<DXIL1_0, [HalfTy]>]; }
        def Kept : Op<402> { let stages = [Stages<DXIL1_0, [removed, pixel]>]; }";
    assert!(
        hover(source, "Sin").contains("@dx.op.unary.f32(i32, float)\n```\n\nWithout `overloads` LLVM accepts any type")
    );
    assert!(hover(source, "Late").contains("- DXIL 1.4 and later"));
    assert!(!hover(source, "Never").contains("- DXIL"));
    assert!(hover(source, "Kept").ends_with("- DXIL 1.0 and later (shader model 6.0 and later), in pixel"));
}

#[test]
fn a_version_has_only_the_overloads_that_have_arrived() {
    let sample = |minor| signatures("", Filter { missing: true, names: names(&["Sample"]), ..in_version(minor) });
    assert_eq!(column(&sample(6), "overload"), [r#""f16""#, r#""f32""#]);
    assert_eq!(column(&sample(7), "since"), [r#""1.0""#, r#""1.0""#, r#""1.7""#, r#""1.7""#]);
    let stages =
        r#"{"1.0":["library","node","pixel"],"1.6":["amplification","compute","library","mesh","node","pixel"]}"#;
    assert_eq!(column(&sample(7), "stages")[0], stages);

    let before = signatures(IS_INF, in_version(8));
    assert_eq!(before.text, "; IsInf (9)\ndeclare i1 @dx.op.isSpecialFloat.f32(i32, float)\n");
    assert_eq!(before.notes, ["left out: DXIL has `dx.op.isSpecialFloat.f16` of `IsInf` only from 1.9"]);
    let after = signatures(IS_INF, in_version(9));
    assert_eq!((after.entries.len(), after.notes.len()), (2, 0));
    assert_eq!(column(&after, "vector")[1], r#"{"function":"dx.op.isSpecialFloat.v<N>f32","since":"1.9"}"#);
}

#[test]
fn hover_tells_what_dxil_adds_later() {
    let text = hover(IS_INF, "IsInf");
    assert!(text.contains("Valid only in later versions: `f16` from DXIL 1.9."), "{text}");
    let vectors = "From DXIL 1.9 there are also vector forms: `dx.op.isSpecialFloat.v<N>f16` and \
                   `dx.op.isSpecialFloat.v<N>f32` (N is 2 to 1024). This record does not give them";
    assert!(text.contains(vectors), "{text}");
    let text = hover("def nop : DXILOpClass; def Nop : Op<-2147483648, nop>;", "Nop");
    assert!(text.contains("opcode 0x80000000 (`ExperimentalNop` in DXC)") && text.contains("`i32 -2147483648`"));
}

#[test]
fn a_type_that_tdlens_does_not_know_gets_no_suffix() {
    let source = "def Float4Ty : DXILOpParamType;
        def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [FloatTy, Float4Ty]>]; }";
    let listed = signatures(source, Filter::default());
    assert_snapshot!(listed.text, @r"
    ; Sin (13)
    declare float @dx.op.unary.f32(i32, float)
    ; declare %Float4Ty @dx.op.unary.?(i32, %Float4Ty) ; tdlens does not know the suffix of this overload
    ");
    assert_eq!(column(&listed, "overload"), [r#""f32""#, "null"]);
    assert!(!hover(source, "Sin").contains("does not give them"), "the new type may be a vector");
}

#[test]
fn an_error_marks_the_overloads_that_it_is_about() {
    let source = "def Cos : Unary<12>;
        def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, DoubleTy]>]; }
        foreach i = [14, 15] in def T # i : Unary<i> { let result = Int1Ty; }";
    let errors = |name| column(&signatures(source, Filter { names: names(&[name]), ..Filter::default() }), "errors");
    assert_eq!(errors("Cos"), ["[]", "[]"]);
    assert_eq!(errors("Sin"), ["[]", "[]", r#"["dxil-extra-overload"]"#]);
    assert_eq!(errors("T15"), [r#"["dxil-wrong-result"]"#; 2], "the loop has one finding for both records");
}
