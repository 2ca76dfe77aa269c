//! Tests which overloads can be called with a checkout's macros, and the notes that explain an empty listing.

use super::{in_checkout, messages, with_files};
use crate::opencl::PRELUDE;
use crate::testing::Fixture;
use crate::{Filter, HoverTarget, Names};

const LIST: &str = "\
#define OPENCL_EXTENSION(name, pragma, first) OPENCL_GENERIC_EXTENSION(name, pragma, first, 0U, 0U)
OPENCL_EXTENSION(cl_khr_fp16, true, 100)
OPENCL_EXTENSION(cl_acme_late, false, 120)
OPENCL_EXTENSION(__opencl_c_generic_address_space, false, 200)
OPENCL_EXTENSION(__opencl_c_pipes, false, 200)
#if 0
OPENCL_EXTENSION(cl_acme_gone, false, 100)
#endif
";

const BASE: &str = "\
#if __OPENCL_C_VERSION__ == 200 || __OPENCL_C_VERSION__ == 300
#define cl_acme_turn 1
#endif
#ifndef __opencl_c_generic_address_space
#define __opencl_c_named_address_space_builtins 1
#endif
#if defined(cl_acme_late) || defined(cl_khr_fp16)
#define __acme_either 1
#endif
#define as_int(x) x
";

const SOURCE: &str = r#"
class Needs<string macros, list<Type> types = [Int, Int]> : Builtin<NAME, types> {
  let Extension = FunctionExtension<macros>;
}
def late : Needs<"cl_acme_late">;
def turn : Needs<"cl_acme_turn", [Half, Half]>;
def gone : Needs<"cl_acme_gone">;
def either : Needs<"__acme_either">;
def pipe : Needs<"__opencl_c_pipes">;
def cpp : Needs<"__cplusplus">;
def spaced : Needs<"cl_khr_fp16 ">;
let MinVersion = CL20 in def named : Needs<"__opencl_c_named_address_space_builtins">;
let MaxVersion = CL12 in def old : Needs<"">;
def wide : Needs<"", [Void, PointerType<AtomicUIntPtr, GlobalAS>]>;
foreach name = ["leader", "follower"] in def : Builtin<name, [Char, Char]>;
let MinVersion = CL20 in def : Builtin<"leader", [Long, Long]>;
def : Builtin<"follower", [Long, Long]>;
"#;

fn filter(name: &str, version: &str, switches: &str) -> Filter {
    let extensions = switches.split_terminator(',').map(|it| (it[1..].to_owned(), it.starts_with('+'))).collect();
    Filter { names: Names::new(&[name]).unwrap(), cl_std: version.parse().ok(), extensions, ..Filter::default() }
}

/// The number of overloads, and the notes.
fn ask(Fixture { records, families }: &Fixture, filter: &Filter) -> String {
    let count = families.signatures(records, filter).unwrap().entries.len();
    format!("{count}: {}", families.filter_notes(records, filter).join(" / "))
}

#[test]
fn says_why_nothing_is_left() {
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for [list, base] in [[LIST, BASE].map(String::from), [LIST, BASE].map(as_saved)] {
        let fixture = in_checkout(Some(&list), Some(&base), SOURCE);
        for (name, version, switches, answer) in [
            ("late", "1.2", "", "1: "),
            (
                "late",
                "1.1",
                "",
                "0: `int late(int)` needs `cl_acme_late`, which OpenCLExtensions.def:3 defines only from 1.2",
            ),
            ("late", "1.2", "-all", "0: `int late(int)` needs `cl_acme_late`, which --cl-ext turns off"),
            ("late", "", "-cl_acme_late", "0: `int late(int)` needs `cl_acme_late`, which --cl-ext turns off"),
            (
                "turn",
                "1.2",
                "",
                "0: `half turn(half)` needs `cl_acme_turn`, which opencl-c-base.h:2 defines only from 2.0",
            ),
            (
                "turn",
                "2.0",
                "-cl_acme_turn",
                "1: opencl-c-base.h:2 defines `cl_acme_turn` in OpenCL C 2.0 whatever --cl-ext says",
            ),
            ("turn", "3.1", "", "1: the checkout's Clang does not name OpenCL C 3.1, so the macros are those of 3.0"),
            (
                "gone",
                "2.0",
                "+cl_acme_gone",
                "0: `int gone(int)` needs `cl_acme_gone`, which neither OpenCLExtensions.def nor opencl-c-base.h defines",
            ),
            ("gone", "", "", "1: "),
            ("either", "1.2", "-cl_khr_fp16", "1: "),
            (
                "either",
                "1.1",
                "-cl_khr_fp16",
                "0: `int either(int)` needs `__acme_either`, which opencl-c-base.h:8 derives from `cl_acme_late` and `cl_khr_fp16`",
            ),
            ("pipe", "2.0", "-__opencl_c_generic_address_space", "1: "),
            (
                "pipe",
                "3.0",
                "-__opencl_c_generic_address_space",
                "0: `int pipe(int)` needs `__opencl_c_pipes`, which goes when --cl-ext turns off `__opencl_c_generic_address_space`",
            ),
            (
                "named",
                "3.0",
                "",
                "0: `int named(int)` needs `__opencl_c_named_address_space_builtins`, which opencl-c-base.h:5 defines only without `__opencl_c_generic_address_space`",
            ),
            ("named", "1.2", "", "0: `int named(int)` needs OpenCL C 2.0 or later"),
            ("old", "1.2", "", "0: `int old(int)` exists only before OpenCL C 1.2"),
            ("cpp", "2.0", "", "0: `int cpp(int)` needs `__cplusplus`, which only C++ for OpenCL defines"),
            (
                "spaced",
                "2.0",
                "",
                "0: `int spaced(int)` needs a macro with an empty name, because its extension has a stray space",
            ),
            (
                "wide",
                "1.2",
                "",
                "0: `void wide(__global atomic_uintptr_t *)` needs OpenCL C 2.0 or later (for `__global atomic_uintptr_t *`)",
            ),
            ("tunr", "", "", "0: the table has no `tunr`; did you mean `turn`?"),
            ("as_int", "", "", "0: the table has no `as_int`, but opencl-c-base.h:10 defines it"),
        ] {
            assert_eq!(ask(&fixture, &filter(name, version, switches)), answer);
        }
    }
}

#[test]
fn names_the_filter_that_leaves_nothing() {
    let fixture = Fixture::with_settings(PRELUDE, SOURCE, &with_files([Some("int extra(int);"), None, None]));
    let with = |name, version, ty: Option<&str>, needing: Option<&str>| {
        ask(
            &fixture,
            &Filter { ty: ty.map(String::from), needing: needing.map(String::from), ..filter(name, version, "") },
        )
    };
    assert_eq!(with("late", "", Some("half"), None), "0: no overload of `late` uses `half`");
    assert_eq!(with("late", "", None, Some("cl_khr_fp16")), "0: no overload of `late` needs `cl_khr_fp16`");
    assert_eq!(with("ext*", "", None, None), "0: the table has no `ext*`, but opencl-c.h:1 declares `int extra(int)`");
    assert_eq!(
        with("follower", "1.2", Some("long"), None),
        "0: `long follower(long)` gets the guard of `leader`, because Clang merges the two names, and so needs OpenCL C 2.0 or later"
    );
}

#[test]
fn a_table_that_stands_alone_may_name_newer_extensions() {
    let fixture = Fixture::new(PRELUDE, SOURCE);
    assert_eq!(ask(&fixture, &filter("gone", "1.0", "")), "1: ");
    assert_eq!(
        ask(&fixture, &filter("pipe", "1.2", "")),
        "0: `int pipe(int)` needs `__opencl_c_pipes`, which Clang 22 defines only from 2.0"
    );
}

#[test]
fn a_type_needs_its_feature_from_the_device_and_not_from_the_base_header() {
    let base = "#define __opencl_c_images 1\n#define __opencl_c_read_write_images 1";
    let fixture = in_checkout(Some(LIST), Some(base), r#"def : Builtin<"f", [Int, ImageType<Image2d, "RW">]>;"#);
    let without = |version| ask(&fixture, &filter("f", version, "-__opencl_c_read_write_images"));
    assert_eq!(without("2.0"), "1: ");
    assert_eq!(
        without("3.0"),
        "0: `int f(__read_write image2d_t)` needs `__opencl_c_read_write_images` (for `__read_write image2d_t`), which --cl-ext turns off"
    );
}

#[test]
fn json_and_hover_give_the_first_version_with_a_call() {
    let Fixture { records, families } = in_checkout(Some(LIST), Some(BASE), SOURCE);
    let entries = families.signatures(&records, &Filter::default()).unwrap().entries;
    let firsts: Vec<_> = entries.iter().map(|it| format!("{} {}", it.record, it.details["callable_from"])).collect();
    let expected = r#"late "1.2", turn "2.0", gone null, either "1.0", pipe "2.0", cpp null, spaced null, named "3.0", old "1.0", wide null, leader "1.0", follower "1.0", leader "2.0", follower "2.0""#;
    assert_eq!(firsts.join(", "), expected);

    let hover = |name| families.hover(&records, HoverTarget::Text(name)).unwrap();
    assert!(hover("turn").contains("\n// Callable from OpenCL C 2.0.\nhalf turn(half);"));
    assert!(hover("gone").contains("// Not callable"));
    assert!(!hover("old").contains("//"));
}

#[test]
fn an_unreadable_file_is_reported_and_replaced() {
    for (list, base, fault) in [
        ("OPENCL_EXTENSION(cl_a, true)", BASE, "OpenCLExtensions.def:1: this is no extension with its first version"),
        ("X(cl_a, 100)\nX(", BASE, "OpenCLExtensions.def:2: this is no extension with its first version"),
        ("", BASE, "OpenCLExtensions.def: the file lists no extension"),
        (LIST, "#define A\n#if 1", "opencl-c-base.h:2: this `#if` has no `#endif`"),
        (LIST, "#\0d\0", "opencl-c-base.h: the file has NUL bytes, so it is UTF-16 or no text"),
    ] {
        let fixture = in_checkout(Some(list), Some(base), r#"def : Builtin<"f", [Half, Double]>;"#);
        let message = format!("{fault}, so Clang 22's macros stand in for it");
        assert_eq!(ask(&fixture, &filter("f", "1.2", "")), format!("1: {message}"));
        assert_eq!(messages(&fixture), [message]);
    }
}
