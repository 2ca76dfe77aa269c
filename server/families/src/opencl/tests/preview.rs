//! Signatures, hovers and counts.

use tdlens_syntax::{Location, Span};

use crate::opencl::PRELUDE;
use crate::testing::Fixture;
use crate::{Filter, HoverTarget, Names, Version};

const SOURCE: &str = r#"def Mixed : TypeList<[Int, Half]>;
def Pair : GenericType<"Pair", Mixed, IntList<"Vec12", [1, 2]>>;
def One : GenericType<"One", Mixed, Vec1>;
foreach name = ["low", "high"] in
  def : Builtin<name, [Pair, Pair, One], Attr.Const>;
multiclass Load<AddressSpace space> {
  def : Builtin<"load", [Float, PointerType<ConstType<StorageHalf>, space>], Attr.Pure>;
}
let Extension = FuncExtOpenCLCGenericAddressSpace in defm : Load<GenericAS>;
let Extension = FuncExtOpenCLCNamedAddressSpaceBuiltins in defm : Load<GlobalAS>;
let MinVersion = CL11, MaxVersion = CL20 in
  def : Builtin<"draw", [Void, ImageType<Image2d, "WO">, PointerType<VolatileType<One>, LocalAS>]>;
"#;

fn declarations(filter: Filter) -> Vec<String> {
    let Fixture { records, families } = Fixture::new(PRELUDE, SOURCE);
    families.signatures(&records, &filter).unwrap().entries.into_iter().map(|entry| entry.declaration).collect()
}

fn named(name: &str) -> Filter {
    Filter { names: Names::new(&[name]).unwrap(), ..Filter::default() }
}

/// The rest of the line that starts with this text.
fn line(start: &str) -> Location {
    let start = SOURCE.find(start).unwrap();
    let end = start + SOURCE[start..].find('\n').unwrap();
    Location { file: Fixture::SOURCE, span: Span::new(start as u32, end as u32) }
}

fn hover_on_def(source: &str, name: &str) -> String {
    let Fixture { records, families } = Fixture::new(PRELUDE, source);
    families.hover(&records, HoverTarget::Record(records.def(name).unwrap())).unwrap()
}

#[test]
fn width_is_outside_and_short_lists_repeat() {
    let expected = ["int low(int, int)", "half low(half, half)", "int2 low(int2, int)", "half2 low(half2, half)"];
    assert_eq!(declarations(named("low")), expected);
}

#[test]
fn the_text_has_guards_attributes_and_lines() {
    let Fixture { records, families } = Fixture::new(PRELUDE, SOURCE);
    insta::assert_snapshot!(families.signatures(&records, &Filter::default()).unwrap().text, @r"
    // __half is the storage-only half: it stands behind a pointer, and needs no extension.

    int low(int, int);  // const, source.td:5
    int2 low(int2, int);  // const, source.td:5
    int high(int, int);  // const, source.td:5
    int2 high(int2, int);  // const, source.td:5
    #if defined(cl_khr_fp16)
    half low(half, half);  // const, source.td:5
    half2 low(half2, half);  // const, source.td:5
    half high(half, half);  // const, source.td:5
    half2 high(half2, half);  // const, source.td:5
    #endif

    #if defined(__opencl_c_generic_address_space)
    float load(const __generic __half *);  // pure, source.td:7, via 9
    #endif
    #if defined(__opencl_c_named_address_space_builtins)
    float load(const __global __half *);  // pure, source.td:7, via 10
    #endif

    #if __OPENCL_C_VERSION__ >= CL_VERSION_1_1 && __OPENCL_C_VERSION__ < CL_VERSION_2_0
    void draw(__write_only image2d_t, volatile __local int *);  // source.td:12
    #endif
    #if defined(cl_khr_fp16) && __OPENCL_C_VERSION__ >= CL_VERSION_1_1 && __OPENCL_C_VERSION__ < CL_VERSION_2_0
    void draw(__write_only image2d_t, volatile __local half *);  // source.td:12
    #endif
    ");
}

#[test]
fn filters_by_type() {
    let count = |name: &str| declarations(Filter { ty: Some(name.to_owned()), ..Filter::default() }).len();
    assert_eq!(
        ["half", "half2", "__half", "Half", "Pair", "Mixed", "float", "double"].map(count),
        [5, 2, 2, 5, 8, 10, 2, 0]
    );
}

#[test]
fn filters_by_version() {
    let at =
        |major, minor, name: &str| declarations(Filter { cl_std: Some(Version::new(major, minor)), ..named(name) });
    assert_eq!([at(1, 0, "draw").len(), at(1, 1, "draw").len(), at(2, 0, "draw").len()], [0, 2, 0]);
    assert_eq!(at(1, 2, "load"), ["float load(const __global __half *)"]);
    assert_eq!(at(3, 0, "load"), ["float load(const __generic __half *)"]);
}

#[test]
fn filters_by_extension() {
    let with = |switches: &[(&str, bool)], name: &str| {
        let extensions = switches.iter().map(|&(name, is_on)| (name.to_owned(), is_on)).collect();
        declarations(Filter { extensions, ..named(name) })
    };
    assert_eq!(with(&[("cl_khr_fp16", false)], "low"), ["int low(int, int)", "int2 low(int2, int)"]);
    assert_eq!(with(&[("all", false)], "low").len(), 2);
    assert_eq!(with(&[("all", false), ("cl_khr_fp16", true)], "low").len(), 4);
    assert_eq!(with(&[("cl_khr_fp16", false)], "load").len(), 2);
    assert_eq!(with(&[("__opencl_c_generic_address_space", false)], "load"), ["float load(const __global __half *)"]);
}

#[test]
fn a_defm_previews_its_own_overloads() {
    let within = Some(line("defm : Load<GlobalAS>"));
    assert_eq!(declarations(Filter { within, ..Filter::default() }), ["float load(const __global __half *)"]);
}

#[test]
fn each_def_and_defm_counts_all_its_rounds() {
    let Fixture { records, families } = Fixture::new(PRELUDE, SOURCE);
    let lines = records.unit().source(Fixture::SOURCE).lines();
    let expansions = families.expansions(&records, Fixture::SOURCE);
    let counts: Vec<_> = expansions.iter().map(|it| (lines.line(it.statement.span.start) + 1, it.count)).collect();
    assert_eq!(counts, [(5, 8), (7, 2), (9, 1), (10, 1), (12, 2)]);
}

#[test]
fn hover_groups_prototypes_by_guard() {
    let Fixture { records, families } = Fixture::new(PRELUDE, SOURCE);
    insta::assert_snapshot!(families.hover(&records, HoverTarget::Statement(line("def : Builtin<name"))).unwrap(), @r"
    **8 overloads** of 2 functions, const

    ```opencl
    int low(int, int);
    int2 low(int2, int);
    int high(int, int);
    int2 high(int2, int);
    #if defined(cl_khr_fp16)
    half low(half, half);
    half2 low(half2, half);
    half high(half, half);
    half2 high(half2, half);
    #endif
    ```
    ");
}

#[test]
fn hover_cuts_a_long_list_short() {
    let source = r#"
        def Many : GenericType<"Many", TypeList<[Char, Short, Int, Long, Half]>, VecAndScalar>;
        def Wide : Builtin<"f", [Int, Many]>;
    "#;
    insta::assert_snapshot!(hover_on_def(source, "Wide"), @r"
    **30 overloads**

    ```opencl
    int f(char);
    int f(short);
    int f(int);
    int f(long);
    int f(char2);
    int f(short2);
    int f(int2);
    int f(long2);
    int f(char3);
    int f(short3);
    int f(int3);
    int f(long3);
    // and 12 more
    #if defined(cl_khr_fp16)
    int f(half);
    int f(half2);
    int f(half3);
    int f(half4);
    int f(half8);
    int f(half16);
    #endif
    ```
    ");
}

#[test]
fn hover_shows_a_generic_type_as_a_grid() {
    insta::assert_snapshot!(hover_on_def(SOURCE, "Pair"), @r"
    **4 types**: 2 element types by 2 widths

    | Width 1 | Width 2 | Needs |
    |---|---|---|
    | `int` | `int2` |  |
    | `half` | `half2` | `cl_khr_fp16` |
    ");
}

#[test]
fn hover_tells_the_halves_apart_and_keeps_names_as_text() {
    let source = r#"def Halves : TypeList<[Half, StorageHalf, Named<"a|`b`">]>;"#;
    insta::assert_snapshot!(hover_on_def(source, "Halves"), @r"
    **3 element types**

    | Type | Needs |
    |---|---|
    | `half` | `cl_khr_fp16` |
    | `__half` |  |
    | `` a\|`b` `` |  |

    `__half` is the storage-only half: it stands behind a pointer, and needs no extension.
    ");
}

#[test]
fn a_long_preview_starts_with_its_names() {
    let source = r#"foreach name = ["f", "g", "h"] in def : Builtin<name, [FGenTypeN, FGenTypeN]>;"#;
    let Fixture { records, families } = Fixture::new(PRELUDE, source);
    let within = Some(Location { file: Fixture::SOURCE, span: tdlens_syntax::Span::of(0..source.len()) });
    let text = families.signatures(&records, &Filter { within, ..Filter::default() }).unwrap().text;
    assert!(text.starts_with("// 54 overloads of 3 functions:\n//   f (18), g (18), h (18)\n\n"), "{text}");
}
