//! Tests the header parser through the differences that the rules report.

use super::{messages, with_header};

const TABLE: &str = r#"def : Builtin<"f", [Int, VectorType<Float, 2>]>;"#;

#[track_caller]
fn assert_agrees(header: &str) {
    assert_eq!(messages(&with_header(header, TABLE)), [""; 0]);
}

#[test]
fn line_ends_marks_and_comments_change_nothing() {
    assert_agrees(
        "\u{feff}#if 1 && \\\r\n\t2\r\nint /* ; */ f(\r\nfloat2); // long f(int); \\\r\nint g();\r\n#endif\r\n",
    );
}

#[test]
fn expands_macros_with_arguments() {
    assert_agrees(
        "#define DECLARE(result, ...) result f(__VA_ARGS__)\n#define VECTOR(t, n) t##n\nDECLARE(int, VECTOR(float, 2));",
    );
}

#[test]
fn takes_one_branch() {
    assert_agrees(
        "#define N 2\n#if N * 2 == 5\nint g();\n#elif (N << 1) == 0x4 ? 1 : 0\nint f(float2);\n#else\nint h();\n#endif",
    );
    assert_agrees("#define N\n#undef N\n#ifdef N\nint g();\n#endif\nint f(float2);");
}

#[test]
fn skips_what_is_no_prototype() {
    assert_agrees("typedef struct { int a; } s; enum e { A, B }; static inline int f(float2 x) { return g(x); }");
}

#[test]
fn concludes_nothing_from_a_declaration_that_it_cannot_read() {
    assert_agrees("int f(float2); int f(void (*callback)(int)); int f(long);");
}

#[test]
fn an_error_in_the_table_is_not_repeated_as_a_difference() {
    let fixture = with_header("int f(float2);", r#"def : Builtin<"f", [Int, VectorType<Float, 5>]>;"#);
    assert_eq!(messages(&fixture), ["a vector has 2, 3, 4, 8 or 16 elements, not 5: `int f(float5)`"]);
}
