//! Helpers for the rules' tests, and tests of the family as a whole. The submodules test the features other than rules.

mod calls;
mod clang;
mod fixes;
mod header;
mod llvm;
mod preview;

use std::sync::Arc;

use tdlens_syntax::{Rule, Safety, Source};

use super::{OpenclFiles, PRELUDE};
use crate::Settings;
use crate::testing::{self, Fixture};

#[track_caller]
pub fn check(rule: &Rule, source: &str) {
    testing::check(PRELUDE, rule, source);
}

#[track_caller]
pub fn check_fix(rule: &Rule, safety: Safety, before: &str, after: &str) {
    testing::check_fix(PRELUDE, rule, safety, before, after);
}

#[track_caller]
pub fn check_with_header(rule: &Rule, header: &str, source: &str) {
    with_header(header, source).assert_annotated(rule);
}

pub fn with_header(header: &str, source: &str) -> Fixture {
    Fixture::with_settings(PRELUDE, source, &with_settings(header))
}

/// A table without a header, in a checkout that has these texts as its list of extensions and its base header.
pub fn in_checkout(list: Option<&str>, base: Option<&str>, source: &str) -> Fixture {
    Fixture::with_settings(PRELUDE, source, &with_files([None, list, base]))
}

fn with_settings(header: &str) -> Settings {
    with_files([Some(header), None, None])
}

fn with_files([header, list, base]: [Option<&str>; 3]) -> Settings {
    let source = |name: &str, text: Option<&str>| Some(Arc::new(Source::new(name.into(), text?.to_owned())));
    let macro_files = [source("OpenCLExtensions.def", list), source("opencl-c-base.h", base)];
    let files = OpenclFiles::new(source("opencl-c.h", header), macro_files, Vec::new());
    Settings { opencl: Arc::new(files), ..Settings::default() }
}

fn messages(fixture: &Fixture) -> Vec<String> {
    fixture.findings().into_iter().map(|finding| finding.message).collect()
}

/// The text of the first block in this language.
fn block<'a>(markdown: &'a str, language: &str) -> Option<&'a str> {
    markdown.split_once(&format!("```{language}\n"))?.1.split("```").next()
}

#[test]
fn each_rule_finds_its_bad_example_and_nothing_finds_its_good_one() {
    for rule in super::rules::all() {
        let page: String = rule.doc.iter().map(|line| format!("{}\n", line.trim_start())).collect();
        let (intro, examples) = page.split_once("## Bad").unwrap();
        let (bad, good) = examples.split_once("## Good").unwrap();
        let found = |example: &str| -> Vec<&str> {
            let list = block(intro, "cpp");
            let settings = with_files([block(example, "c").or(block(intro, "c")), list, list.map(|_| "#define A")]);
            let fixture = Fixture::with_settings(PRELUDE, block(example, "tablegen").unwrap(), &settings);
            fixture.findings().iter().map(|finding| finding.rule.name).collect()
        };
        let needs_file = block(&page, "c").or(block(&page, "cpp")).is_some();
        assert_eq!(!super::rules::can_run(rule, &OpenclFiles::default()), needs_file, "{}", rule.name);
        assert_eq!(found(bad), [rule.name]);
        assert_eq!(found(good), [""; 0], "{}", rule.name);
    }
}

#[test]
fn poison_draws_no_finding() {
    let source = r#"
        def Broken : GenericType<"Broken", TypeList<[Int, Lung]>, Vec1>;
        def : Builtin<"f", [FGenTypeN, PointerType<Broken, GenericAS>]>;
        def : Builtin<"g", [Void, VectorType<Int, "five">]>;
        def : Builtin<?, [Void, Void]>;
        def : Builtin<"h", [?, Void]>;
        let Extensoin = Double.Extension in def AtomicDouble : Named<"atomic_double">;
        let MinVersion = CL20 in def : Builtin<"m", [Void, PointerType<AtomicDouble>]>;
        let MaxVersion = CL99 in def : Builtin<"k", [Int, Int]>;
    "#;
    let findings = with_header("int f(int); int k(int);", source).findings();
    assert!(findings.len() >= 3 && findings.iter().all(|it| it.rule.name.starts_with("td-")), "{findings:#?}");
}

#[test]
fn other_classes_of_the_same_names_are_no_table() {
    let source = "class Type { string Name; } class Builtin { string Prototype; } def : Builtin;";
    assert!(!Fixture::new("", source).families.has_family_of((super::FAMILY.rules)()[0]));
}

#[test]
fn a_rule_that_needs_a_missing_field_is_silent() {
    let old = r#"
        class Type<string name> { string Name = name; int VecWidth = 1; bit IsPointer = 0; string AddrSpace = ""; }
        class Builtin<string name, list<Type> types> { string Name = name; list<Type> Signature = types; string Extension = ""; }
        def Half : Type<"half">;
        def Void : Type<"void">;
        def Pointer : Type<"int"> { let IsPointer = 1; let AddrSpace = "clang::LangAS::opencl_generic"; }
    "#;
    let source = r#"def : Builtin<"f", [Half, Pointer]>; def : Builtin<"g", [Void, Void]>;"#;
    assert_eq!(messages(&Fixture::new(old, source)), ["`void` is no parameter type: `void g(void)`"]);
}

#[test]
fn the_example_has_no_findings() {
    let example = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/opencl.td")).unwrap();
    assert_eq!(messages(&Fixture::new("", &example)), [""; 0]);
}
