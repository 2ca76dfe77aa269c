use std::sync::atomic::AtomicBool;

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tdlens_dialects::Settings;
use tdlens_records::{Options, evaluate};

use super::*;
use crate::lint::{Policy, findings};

fn changes(old: &str, new: &str) -> Changes {
    let never = AtomicBool::new(false);
    let evaluated = [old, new].map(|text| {
        let records = evaluate(Unit::from_texts(&[("a.td", text)]), Options::default(), &never);
        assert!(!records.has_errors(), "{text}\n{:?}", records.diagnostics());
        let analysis = Analysis::new(records, &Settings::default());
        (findings(&analysis, &Policy::default(), &never, None), analysis)
    });
    compare("a.td".as_ref(), evaluated.each_ref().map(|(findings, analysis)| Some(Side { analysis, findings })), |_| {
        None
    })
}

fn shown(old: &str, edits: &[(&str, &str)]) -> String {
    let new = edits.iter().fold(old.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no {from}");
        text.replace(from, to)
    });
    text(&[changes(old, &new)], &|path| path.display().to_string())
}

const PATTERNS: &str = "\
def add; def sub; def mul;
class Width<int n> { int Bits = n; }
class Pat<dag from, int cost = 1> { dag From = from; int Cost = cost; Width Size = Width<32>; }
def : Pat<(add 1)>;
def : Pat<(sub 2)>;
";

#[test]
fn an_anonymous_record_is_added_without_changing_those_after_it() {
    assert_snapshot!(shown(PATTERNS, &[("def : Pat<(add", "def : Pat<(mul Width<8>)>;\ndef : Pat<(add")]), @r"
    1 record added (a.td:4)
    + def : Pat<(mul Width<8>)>
    +   From = (mul Width<8>)

    1 record added
    ");
}

#[test]
fn a_changed_anonymous_record_is_paired_by_its_place() {
    assert_snapshot!(shown(PATTERNS, &[("def add;", "// Moves all lines.\ndef add;"), ("(sub 2)>", "(sub 2), 5>")]), @r"
    `Pat<(sub 2), 5>` changed (a.td:6)
    - Cost = 1
    + Cost = 5

    1 record changed
    ");
}

#[test]
fn of_two_equal_records_the_new_line_is_the_added_one() {
    let entries =
        changes(PATTERNS, &PATTERNS.replace("def : Pat<(add", "def : Pat<(sub 2), 1>;\ndef : Pat<(add")).entries;
    assert_eq!(Vec::from_iter(entries.iter().map(|it| (it.change, it.at.number))), [(Change::Added, 4)]);
}

#[test]
fn a_class_value_is_compared_by_its_fields() {
    let text = shown(PATTERNS, &[("Bits = n", "Bits = !add(n, 1)")]);
    assert!(text.contains("- Size.Bits = 32\n+ Size.Bits = 33\n"), "{text}");
}

#[test]
fn a_renamed_class_is_one_entry() {
    assert_snapshot!(shown(PATTERNS, &[("Width", "Extent"), ("Pat", "Rule")]), @r"
    class `Width` renamed to `Extent`, in 1 record (a.td:2)

    class `Pat` renamed to `Rule`, in 2 records (a.td:3)

    2 classes renamed
    ");
}

#[test]
fn bits_go_by_range_lists_by_element_and_code_by_line() {
    let old = "def a {\n  bits<4> Rd;\n  field bits<16> Inst = {0xa5{7-0}, 0b0000, Rd};\n  list<int> L = [1, 2, 3];\n  code C = [{x\ny}];\n}";
    assert_snapshot!(shown(old, &[("0b0000, Rd", "Rd, 0b0001"), ("[1, 2, 3]", "[2, 3, 4]"), ("\ny}", "\nz}")]), @r"
    `a` changed (a.td:3)
    - Inst{7-0} = 0000 Rd
    + Inst{7-0} = Rd 0001
    - L[0] = 1
    + L[2] = 4
    - C[line 2] = y
    + C[line 2] = z

    1 record changed
    ");
}

#[test]
fn a_shared_change_is_shown_once_at_the_line_that_made_it() {
    let old = "class I<int n> {\n  list<int> Uses = !listsplat(n, n) # [];\n}\nforeach i = 1...4 in def r#i : I<i>;";
    assert_snapshot!(shown(old, &[("# []", "# [0]")]), @r"
    4 records changed: `r1`, `r2`, `r3` and `r4` (a.td:2)
    + Uses[] = 0

    4 records changed
    ");
}

#[test]
fn a_new_superclass_and_a_lost_field_are_changes() {
    let text = shown("class A; class B; def a : A { int x = 1; }", &[(": A { int x = 1; }", ": A, B;")]);
    assert!(text.contains("+ !superclasses[] = B\n- x = 1\n"), "{text}");
}

#[test]
fn names_and_strings_that_hold_an_anonymous_number_do_not_change_with_it() {
    let old = "class A { string s = NAME; A me = !cast<A>(NAME); }\nmulticlass M { def x : A; }\ndefm : M;\ndef : A;";
    assert_eq!(shown(old, &[("class A", "class B; defvar b = B<>;\r\nclass A")]), "no change\n");
}

#[test]
fn dxil_lists_signatures_and_findings() {
    let old = include_str!("../../../../examples/dxil.td");
    let text = shown(
        old,
        &[("let result = DoubleTy;", "let result = OverloadTy; let overloads = [Overloads<DXIL1_0, [DoubleTy]>];")],
    );
    assert!(
        text.contains("`MakeDouble`: 1 overload removed; 1 overload added")
            && text.contains("mended: dxil-missing-suffix"),
        "{text}"
    );
    assert!(text.ends_with("1 signature added, 1 signature removed, 1 finding mended\n"), "{text}");
    let text =
        shown(old, &[("[all_stages]", "[pixel]"), ("def all_stages", "def pixel : DXILShaderStage; def all_stages")]);
    assert!(text.contains("- stages = all_stages from 1.0\n+ stages = pixel from 1.0\n"), "{text}");
}

#[test]
fn markdown_is_folded_fenced_and_bounded() {
    let name_of = |path: &Path| path.display().to_string();
    let page = markdown(&[changes("", "def a { code c = [{``` </details> <b>}]; }")], &name_of);
    assert!(page.contains("<details><summary>Records (1)</summary>\n\n````diff\n"), "{page}");
    let many = String::from_iter((0..4000).map(|index| format!("def record{index};\n")));
    let page = markdown(&[changes("", &many)], &name_of);
    assert!(page.len() < 65_536 && page.starts_with("**tdlens:** 4000 records added") && page.contains("did not fit"));
}

/// Each value is the argument of one statement, and of a type that fits its class.
fn program(values: &[(u8, u8)], hoisted: Option<usize>, gaps: &[&str]) -> String {
    let mut statements = vec![
        "def op; class W<int n> { int N = n; }".to_owned(),
        "class C0<int v> { int V = v; } class C1<list<int> v> { list<int> V = v; } class C2<W v> { W V = v; }"
            .to_owned(),
        "class C3<dag v> { dag V = v; } class C4<bits<16> v> { bits<16> V = v; } class C5<string v> { string V = v; }"
            .to_owned(),
        "multiclass M<int v> { def a : C0<v>; def : C2<W<v>>; }".to_owned(),
    ];
    for (index, &(kind, n)) in values.iter().enumerate() {
        let forms = [
            format!("{n}"),
            format!("[1, {n}]"),
            format!("W<{n}>"),
            format!("(op W<{n}>:$x)"),
            format!("{n}"),
            format!("\"s{n}\""),
        ];
        let mut value = forms[kind as usize % 6].clone();
        if hoisted == Some(index) {
            statements.insert(4, format!("defvar hoisted = {value};"));
            value = "hoisted".to_owned();
        }
        statements.push(format!("def : C{}<{value}>; def named{index} : C{0}<{value}>; defm : M<{index}>;", kind % 6));
    }
    let text = statements.join("\n");
    text.split(' ').zip(gaps.iter().cycle()).flat_map(|(word, gap)| [word, gap]).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Config::with_cases(128) })]

    #[test]
    fn only_a_changed_value_gives_an_entry(
        mut values in prop::collection::vec(any::<(u8, u8)>(), 1..12),
        chosen in any::<prop::sample::Index>(),
        gaps in prop::collection::vec(prop::sample::select(&[" ", "\n\t", "\r\n", " // note\n", " /* note */ "][..]), 1..7),
    ) {
        let (old, index) = (program(&values, None, &[" "]), chosen.index(values.len()));
        prop_assert!(changes(&old, &program(&values, Some(index), &gaps)).entries.is_empty());

        values[index].1 ^= 1;
        let entries = changes(&old, &program(&values, Some(index), &gaps)).entries;
        let named = Vec::from_iter(entries.iter().filter(|it| it.name.starts_with("named")));
        prop_assert_eq!(named.len(), 1);
        prop_assert_eq!((&named[0].name, &*named[0].fields[0].whole.name), (&format!("named{index}"), "V"));
    }
}
