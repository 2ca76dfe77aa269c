//! Tests of HLSL's listing and hovers, and helpers for the tests of its rules.

use tdlens_syntax::{Location, Rule, Safety, Span};

use super::PRELUDE;
use crate::testing::{self, Fixture};
use crate::{Filter, HoverTarget};

#[track_caller]
pub fn check(rule: &Rule, source: &str) {
    testing::check(PRELUDE, rule, source);
}

/// Asserts that the fix turns `old` in the source into `new`.
#[track_caller]
pub fn check_fix(rule: &Rule, source: &str, old: &str, new: &str) {
    testing::check_fix(PRELUDE, rule, Safety::Unsafe, source, &source.replace(old, new));
}

/// The expected lines are what clang-tblgen 24 makes of these builtins.
#[test]
fn overloads_get_the_order_guards_and_shader_models_of_the_generator() {
    let source = r#"
        def a : HLSLBuiltin<"a", "b"> {
          let Args = [Varying, VaryingElemType]; let ReturnType = VaryingShape<BoolTy>; let Availability = SM6_0;
          let VaryingTypes = [FloatTy, UInt16Ty, HalfTy]; let VaryingMatDims = [MatDim<2, 1>]; let VaryingLongVector = 1;
        }
        def b : HLSLBuiltin<"b", "b"> { let Args = [VectorType<Int16Ty, 2>]; let Availability = SM6_4; }
        def c : HLSLBuiltin<"c", "b"> { let Args = [VaryingShape<HalfTy>]; let VaryingVecSizes = [3, 1]; }
    "#;
    let Fixture { records, families } = Fixture::new(PRELUDE, source);
    let expected = "\
// a, source.td:2
vector<bool, N> a(vector<half, N>, half);  // shader model 6.2
bool2x1 a(half2x1, half);  // shader model 6.2
#ifdef __HLSL_ENABLE_16_BIT
vector<bool, N> a(vector<uint16_t, N>, uint16_t);  // shader model 6.2
bool2x1 a(uint16_t2x1, uint16_t);  // shader model 6.2
#endif
vector<bool, N> a(vector<float, N>, float);  // shader model 6.0
bool2x1 a(float2x1, float);  // shader model 6.0

// b, source.td:6
#ifdef __HLSL_ENABLE_16_BIT
void b(int16_t2);  // shader model 6.4
#endif

// c, source.td:7
void c(half);
void c(half1);
void c(half3);
";
    assert_eq!(families.signatures(&records, &Filter::default()).unwrap().text, expected);
}

#[test]
fn a_builtin_and_its_list_of_types_show_a_grid() {
    let source = r#"defvar Reals = [FloatTy, HalfTy];
        def a : HLSLOneArgBuiltin<"sin", "b"> { let VaryingTypes = Reals; let Availability = SM6_1; }"#;
    let Fixture { records, families } = Fixture::new(PRELUDE, source);
    let grid = |model| {
        format!(
            "| Scalar | Vectors | Shader model |\n|---|---|---|\n| `half` | `half2` `half3` `half4` | 6.2 |\n\
             | `float` | `float2` `float3` `float4` | {model} |"
        )
    };
    let hover = families.hover(&records, HoverTarget::Record(records.def("a").unwrap())).unwrap();
    let operation = "Has the name of DXIL's `Sin`: opcode 13, from shader model 6.0, for `f16` and `f32`.";
    let example = "```hlsl\nhalf2 sin(half2);  // for example\n```";
    assert_eq!(hover, format!("**8 overloads**\n\n{example}\n\n{}\n\n{operation}", grid("6.1")));
    let explain = |text: &str| {
        let offset = source.find(text).unwrap() as u32;
        families
            .explain(&records, Location { file: Fixture::SOURCE, span: Span::new(offset, offset) })
            .map(|it| it.markdown)
    };
    assert_eq!(explain("Reals =").unwrap(), format!("**2 element types**, in the shapes of `sin`\n\n{}", grid("any")));
    assert_eq!([explain("Reals;"), explain("SM6_1")], [Some(hover), None]);
}

#[test]
fn a_hover_stays_short_and_keeps_names_as_text() {
    let source = r#"defvar Many = !foreach(n, !range(500), HLSLType<"a|`" # n>);
        foreach n = 0...9 in def : HLSLOneArgBuiltin<"f", "b"> { let VaryingTypes = Many; }"#;
    let Fixture { records, families } = Fixture::new(PRELUDE, source);
    let hover = families.hover(&records, HoverTarget::Text("f")).unwrap();
    assert!(
        hover.lines().count() < 130 && hover.contains("| ``a\\|`0`` |") && hover.ends_with("7 more records"),
        "{hover}"
    );
}

#[test]
fn a_broken_builtin_draws_no_finding_and_is_named_as_left_out() {
    let source = r#"
        def Odd : HLSLArgType;
        def a : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = [IntTy]; }
        def a2 : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = [UIntT]; }
        def b : HLSLOneArgBuiltin<"WaveB", "b"> { let VaryingTypes = ?; }
        def c : HLSLBuiltin<"c", "b"> { let Args = [Odd]; }
    "#;
    let fixture = Fixture::new(PRELUDE, source);
    assert!(matches!(&fixture.findings()[..], [only] if only.rule.name.starts_with("td-")));
    let notes = fixture.families.signatures(&fixture.records, &Filter::default()).unwrap().notes;
    assert!(notes[0].ends_with("`a2`, `b` and `c`"), "{notes:?}");
}

#[test]
fn another_class_of_the_same_name_is_no_table() {
    let fixture = Fixture::new("", "class HLSLBuiltin { string Name; list<string> Spellings; } def : HLSLBuiltin;");
    assert!(!fixture.families.has_family_of((super::FAMILY.rules)()[0]));
}
