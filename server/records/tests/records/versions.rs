//! The versions of TableGen, against the recorded results of llvm-tblgen 22, 23 and 24.
//!
//! With each `llvm-tblgen-VERSION` on `PATH`, `TDLENS_RECORD=1` records the results again.

use std::path::Path;

use sha2::{Digest, Sha256};
use tdlens_records::{Evaluator, Options, Records, Until};
use tdlens_syntax::{Safety, TableGenVersion, Unit};

use crate::{NEVER, findings, generator, is_rejection, json, records, records_in, reference_output};

const REJECT: &str = "reject";
/// llvm-tblgen crashed, hung or failed without a word, so there is nothing to agree with.
const CRASH: &str = "crash";

fn versions() -> impl Iterator<Item = u32> {
    TableGenVersion::OLDEST.0..=TableGenVersion::NEWEST.0
}

fn digest(json: &[u8]) -> String {
    format!("{:x}", Sha256::digest(json))[..12].to_owned()
}

fn outcome(records: &Records) -> String {
    if records.has_errors() { REJECT.into() } else { digest(json(records).as_bytes()) }
}

/// Each row of the table has the result of each version, and then a key from which `program` makes the text.
fn check_table(name: &str, program: impl Fn(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name);
    let rows = |table: &str| {
        Vec::from_iter(table.lines().skip(1).map(|row| Vec::from_iter(row.split('\t').map(String::from))))
    };
    let mut table = std::fs::read_to_string(&path).unwrap();
    if std::env::var_os("TDLENS_RECORD").is_some() {
        table = record(rows(&table).iter().map(|row| row.last().unwrap().as_str()), &program);
        std::fs::write(&path, &table).unwrap();
    }
    let mut faults = Vec::new();
    for row in rows(&table) {
        let (key, results) = row.split_last().unwrap();
        assert_eq!(results.len(), versions().count(), "record {name} again");
        let text = program(key);
        // With no version, what the oldest accepts keeps its records, and else the later ones decide if they agree.
        let later_agree = results[1..].iter().all(|result| *result == results[1]);
        let unversioned = Some(&results[0]).filter(|&oldest| oldest != REJECT).or(later_agree.then_some(&results[1]));
        let versioned = versions().zip(results).map(|(version, result)| (Some(version), result));
        for (version, expected) in versioned.chain(unversioned.map(|result| (None, result))) {
            let ours = version.map_or_else(|| records(&text), |version| records_in(version, &text));
            if expected != CRASH && outcome(&ours) != *expected {
                faults.push(format!("{version:?}: expected {expected}, found {:?} for {text}", findings(&ours)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn record<'a>(keys: impl Iterator<Item = &'a str>, program: impl Fn(&str) -> String) -> String {
    let mut table: String = versions().map(|version| format!("{version}\t")).chain(["case\n".into()]).collect();
    for key in keys {
        for output in versions().map(|version| reference_output(version, &program(key))) {
            table += &match output.status.code() {
                Some(0) => digest(&output.stdout),
                _ if is_rejection(&output) => REJECT.into(),
                _ => CRASH.into(),
            };
            table.push('\t');
        }
        table += &format!("{key}\n");
    }
    table
}

#[test]
fn written_programs_give_the_recorded_results() {
    check_table("versions.tsv", |program| format!("{program}\n"));
}

#[test]
fn generated_programs_give_the_recorded_results() {
    check_table("generated.tsv", |seed| generator::program(seed.parse().unwrap(), TableGenVersion::NEWEST.0));
}

const NEWER: &str = "class C { list<int> l = []; }
def a : C { let append l = [1]; }
def b : C { let append l = !sort(x, [2], x); }
defvar s = !sort(x, a.l, x);
def c : Nope;";

#[test]
fn newer_syntax_is_reported_once_and_evaluated_all_the_same() {
    let records = records_in(21, NEWER);
    let expected = [
        "2 `append` td-newer-syntax: `let append` needs LLVM 23 or later, and this is LLVM 21",
        "3 `!sort` td-newer-syntax: `!sort` needs LLVM 23 or later, and this is LLVM 21",
        "5 `Nope` td-unknown-name: unknown class `Nope`",
    ];
    assert_eq!(findings(&records), expected);
    assert_eq!(records.diagnostics()[0].related.len(), 1);
    assert_eq!(records.def("b").unwrap().get("l").unwrap().to_string(), "[2]");
}

#[test]
fn each_outer_bit_range_in_the_wrong_brackets_has_a_fix() {
    let text = |bits: &str| format!("class C {{ bits<4> b = 0; }} let b{bits} = 1 in def x : C;");
    for (version, wrong, right) in [(23, "<1-0>", "{1-0}"), (99, "< 0 >", "{ 0 }"), (22, "{1-0}", "<1-0>")] {
        let (mut mended, errors) = (text(wrong), records_in(version, &text(wrong)).diagnostics());
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert_eq!(error.fixes[0].safety, Safety::Safe);
        error.fixes[0].edits.iter().for_each(|edit| mended.replace_range(edit.location.span.range(), &edit.text));
        assert_eq!(mended, text(right));
    }
}

#[test]
fn the_first_newer_syntax_changes_the_meaning_of_what_is_above_it() {
    let old = "multiclass W<bits<2> b> { def a { string t = !repr(b); } } multiclass N : W<2>; defm x : N;\n";
    let mut evaluator = Evaluator::new(Unit::from_texts(&[("a.td", old)]), Options::default());
    for (last, expected) in [("", "2"), ("defvar l = !sort(i, [1], i);", "{ 1, 0 }"), ("", "2")] {
        evaluator.update(Unit::from_texts(&[("a.td", &format!("{old}{last}"))]));
        assert!(evaluator.run(Until::End, &NEVER));
        assert_eq!(evaluator.snapshot().def("xa").unwrap().get("t").unwrap().to_string(), format!("\"{expected}\""));
    }
}
