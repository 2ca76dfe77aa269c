//! Tests of selecting, printing and explaining records.

use insta::assert_snapshot;

use super::*;
use crate::features::testing::Fixture;

const SOURCE: &str = "\
class Width<int n> { int Bits = n; }
class Inst<bits<4> op, int size = 4> {
  bits<2> Rd;
  field bits<8> Inst;
  let Inst{7-6} = 0b10;
  let Inst{5-2} = op;
  let Inst{1-0} = Rd;
  int Size = size;
  int Cost = 1;
  list<Width> Widths = [];
}
multiclass Pair<bits<4> base> {
  foreach n = [8, 16] in
    let Cost = 2 in
    def r#n : Inst<base> { let Widths = [Width<n>]; }
}
defvar add = 0b0011;
let Cost = 3 in
defm ADD : Pair<add>;
class Pat<dag result> { dag Result = result; }
def : Pat<(ADDr8 Width<16>)>;
";

fn shown(name: &str, detail: Detail<'_>) -> String {
    let records = &Fixture::new(SOURCE).analysis.records;
    Printer::new(records).record(records.def(name).unwrap(), detail)
}

fn selected(query: Query<'_>) -> String {
    let records = &Fixture::new(SOURCE).analysis.records;
    let names = Vec::from_iter(query.select(records).unwrap().iter().map(|record| record.name().into_owned()));
    [names, query.unknown_names(records)].concat().join(" ")
}

#[test]
fn own_fields_come_first_and_bits_go_by_range() {
    assert_snapshot!(shown("ADDr8", Detail::FULL), @r"
    def ADDr8 : Inst { // main.td:19
      int Cost = 3;                    // main.td:18
      list<Width> Widths = [Width<8>]; // main.td:15
      // From its classes:
      bits<8> Inst = 7-2 100011 | 1-0 Rd;
        // 7-6   10                    // main.td:5
        // 5-2   0011 from op          // main.td:6
        // 1-0   Rd                    // main.td:7
      // Defaults:
      bits<2> Rd = ?;                  // main.td:3
      int Size = 4;                    // main.td:2
    }
    ");
}

#[test]
fn why_leads_through_arguments_loops_and_overridden_lets() {
    let only = ["Inst", "Cost", "Widths"].map(String::from);
    assert_snapshot!(shown("ADDr16", Detail { only: &only, shows_why: true, ..Detail::FULL }), @r"
    def ADDr16 : Inst { // main.td:19
      // main.td:13: made in the round with n = 16
      // main.td:19: made by `defm ADD`, from multiclass `Pair`
      int Cost = 3;                     // main.td:18
        // main.td:18: `let Cost = 3` around the `defm`
        // main.td:14: overridden: `let Cost = 2` around the `def`
        // main.td:9: overridden: `Cost = 1`, declared in class `Inst`
      list<Width> Widths = [Width<16>]; // main.td:15
        // main.td:15: `let Widths = [Width<n>]` in the `def`
        // main.td:13: `n` is `16`, in this round
        // main.td:10: overridden: `Widths = []`, declared in class `Inst`
      bits<8> Inst = 7-2 100011 | 1-0 Rd;
        // 7-6   10                     // main.td:5
        // 5-2   0011 from op           // main.td:6
        // 1-0   Rd                     // main.td:7
        // main.td:7: `let Inst{1-0} = Rd` in class `Inst`
        // main.td:6: `let Inst{5-2} = op` in class `Inst`
        // main.td:15: `op` is `base`, given to `Inst`
        // main.td:19: `base` is `add`, given to `Pair`
        // main.td:17: `add` is `0b0011`, a `defvar`
        // main.td:5: `let Inst{7-6} = 0b10` in class `Inst`
    }
    ");
}

#[test]
fn records_are_selected_by_name_class_value_and_use() {
    let list = |text: &str| [text.to_owned()];
    let condition = |text| selected(Query { conditions: &[parse_condition(text).unwrap()], ..Query::default() });
    assert_eq!(selected(Query { names: &list("*r1?"), ..Query::default() }), "ADDr16");
    assert_eq!(selected(Query { classes: &list("Inst"), ..Query::default() }), "ADDr8 ADDr16");
    assert_eq!(
        [condition("Cost=0x3"), condition("Widths=Width<8>"), condition("Cost=2")],
        ["ADDr8 ADDr16", "ADDr8", ""]
    );
    assert_eq!(selected(Query { uses: &list("ADDr8"), ..Query::default() }), "anonymous_2");
}

#[test]
fn an_unknown_name_suggests_near_ones() {
    let named = |name: &str| selected(Query { names: &[name.to_owned()], ..Query::default() });
    assert_eq!(named("addr16"), "there is no record `addr16`; near names are `ADDr16` and `ADDr8`");
    assert_eq!(named("ADD"), "there is no record `ADD`; near names are `ADDr8` and `ADDr16`");
    assert!(named("Pat").ends_with("`--class Pat` lists its records"));
    assert!(selected(Query { fields: &["Widht".to_owned()], ..Query::default() }).ends_with("did you mean `Widths`?"));
}

#[test]
fn one_printer_gives_each_record_the_text_that_it_gets_alone() {
    let source = "class C<int n> { int a = n; int b = !if(n, 1, 0); list<int> l = [n]; int c = l[0]; int d = 1; }
        def x : C<1>;
        def y : C<1> { let d = 1; }
        multiclass M<int n> { defvar m = n; def _ : C<m>; }
        defm p : M<1>;
        defm q : M<1>;";
    let records = &Fixture::new(source).analysis.records;
    let mut printer = Printer::new(records);
    for def in records.defs() {
        assert_eq!(printer.record(def, Detail::FULL), Printer::new(records).record(def, Detail::FULL));
    }
}
