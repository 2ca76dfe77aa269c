//! Tests the fixes that add the table's overloads to the header, and the header's prototypes to the table.

use tdlens_syntax::Safety;

use super::{messages, with_header};
use crate::opencl::PRELUDE;
use crate::testing::Fixture;
use crate::{Filter, Style};

const KEPT: &str = "def : Builtin<\"f\", [Int, Int]>;\n";

/// What the only finding's fix adds to a table that has only `f`. The result must draw no finding.
#[track_caller]
fn added_to_table(header: &str) -> String {
    let header = format!("int f(int);\n{header}");
    let fixture = with_header(&header, KEPT);
    let [finding] = &fixture.findings()[..] else { panic!("{:#?}", messages(&fixture)) };
    let fixed = fixture.fixed(&finding.fixes[0]);
    assert_eq!(messages(&with_header(&header, &fixed)), [""; 0], "{fixed}");
    fixed.replace(KEPT, "").trim().to_owned()
}

#[test]
fn the_table_gets_every_guard_around_a_prototype() {
    let header =
        "#ifdef cl_khr_kernel_clock\n#ifdef __opencl_c_kernel_clock_scope_device\nlong clock();\n#endif\n#endif";
    insta::assert_snapshot!(added_to_table(header), @r#"
    let Extension = FunctionExtension<"cl_khr_kernel_clock __opencl_c_kernel_clock_scope_device"> in {
      def : Builtin<"clock", [Long]>;
    }
    "#);
    insta::assert_snapshot!(added_to_table("#ifdef __opencl_subgroup_builtins\nint size();\n#endif"), @r#"
    let Extension = FunctionExtension<"__opencl_subgroup_builtins"> in {
      def : Builtin<"size", [Int]>;
    }
    "#);
}

#[test]
fn a_generic_type_fits_under_an_extension_that_the_table_has_no_name_for() {
    let header = "#ifdef cl_acme_turn\nfloat turn(float);\n#ifdef cl_khr_fp64\ndouble turn(double);\n#endif\n\
                  #ifdef cl_khr_fp16\nhalf turn(half);\n#endif\n#endif";
    insta::assert_snapshot!(added_to_table(header), @r#"
    let Extension = FunctionExtension<"cl_acme_turn"> in {
      def : Builtin<"turn", [FGenType1, FGenType1]>;
    }
    "#);
}

#[test]
fn the_header_gets_one_guard_for_a_whole_extension() {
    let table = format!(
        r#"{KEPT}let Extension = FunctionExtension<"cl_acme_turn"> in {{
          def : Builtin<"left", [FGenType1, FGenType1]>;
          def : Builtin<"right", [FGenType1, FGenType1]>;
        }}"#
    );
    let fixture = with_header("#define __ovld\nint f(int);\n", &table);
    let [finding] = &fixture.findings()[..] else { panic!("{:#?}", messages(&fixture)) };
    insta::assert_snapshot!(fixture.fixed_in(fixture.records.unit().companion().unwrap(), &finding.fixes[0]), @r"
    #define __ovld
    int f(int);
    #if defined(cl_acme_turn)
    float __ovld left(float);
    float __ovld right(float);
    #if defined(cl_khr_fp64)
    double __ovld left(double);
    double __ovld right(double);
    #endif // defined(cl_khr_fp64)
    #if defined(cl_khr_fp16)
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    half __ovld left(half);
    half __ovld right(half);
    #endif // defined(cl_khr_fp16)
    #endif // defined(cl_acme_turn)
    ");
}

#[test]
fn the_header_format_guards_a_type_that_the_table_does_not() {
    let Fixture { records, families } =
        Fixture::new(PRELUDE, r#"def : Builtin<"f", [Void, PointerType<AtomicUIntPtr, GlobalAS>]>;"#);
    let text = families.signatures(&records, &Filter { style: Style::Header, ..Filter::default() }).unwrap().text;
    assert!(
        text.starts_with("#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)"),
        "{text}"
    );
}

#[test]
fn a_part_of_a_vendors_extension_is_only_a_guess() {
    let safety = |ty: &str| {
        let header = format!("int f(int);\n#ifdef cl_acme_a\nint acme_f(int); int acme_g({ty});\n#endif");
        with_header(&header, KEPT).findings()[0].fixes[0].safety
    };
    assert_eq!(["long", "acme_handle_t"].map(safety), [Safety::Unsafe, Safety::Guess]);
}
