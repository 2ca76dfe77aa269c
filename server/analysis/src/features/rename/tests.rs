//! Tests of the edits that rename makes, and of its refusals.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::features::FileSpan;
use crate::features::testing::Fixture;

fn run(fixture: &Fixture, new_name: &str) -> Result<Vec<FileEdits>, String> {
    let including = |path: &Path| fixture.roots().into_iter().filter(|unit| unit.find(path).is_some()).collect();
    rename(&fixture.analysis, fixture.file, fixture.offset, new_name, &including, &crate::project::Search::quiet())
}

/// Renames to `New`, and asserts that exactly the marked spans are edited.
#[track_caller]
fn check(source: &str) {
    let fixture = Fixture::new(source);
    let files = run(&fixture, "New").unwrap();
    let places = files
        .iter()
        .flat_map(|file| file.edits.iter().map(|&(span, _)| FileSpan { source: file.source.clone(), span }));
    fixture.assert_marked(&places.collect::<Vec<_>>());
    assert!(prepare_rename(&fixture.analysis, fixture.file, fixture.offset).unwrap().touches(fixture.offset));
}

#[track_caller]
fn check_refusal(source: &str, reason: &str) {
    let refusal = run(&Fixture::new(source), "New").err().expect("not refused");
    assert!(refusal.contains(reason), "{refusal}");
}

#[test]
fn renames_every_kind_of_name() {
    check("class «A»; class «$0A» { list<«A»> l = []; } def A : «A»; // é A\ndefvar v = «A»<>;");
    check("multiclass «$0M» { def a; } defm M : «M»;");
    check("def «$0a»; def b { dag d = («a» «a»:$a); string s = \"a\" # a; }");
    check("class A<int «$0n» = 0> { int x = «n»; } def : A<«n» = 1>; def : A<\"«n»\" = 1>;");
    check("foreach «$0i» = [\"a\", \"b\"] in def «i» { string s = «i»; }");
    check("defvar «v» = [1]; defvar w = !foreach(v, «$0v», v);");
    check("class A; defset list<A> «$0s» = {} deftype T = int; defvar v = «s»;");
    check("class A { int «$0x» = 0; } def a : A { int «x» = 1; } let «x» = 2 in def : A; defvar v = a.«x»;");
}

#[test]
fn renames_within_the_newer_forms() {
    check("defvar x = 1; defvar v = !sort(«x», [x, 2], !switch(«$0x», 1: «x», 0));");
    check("class A { list<int> «$0l» = []; } let append «l» = [1] in def : A { let prepend «l» = [2]; }");
    check("class A { list<int> «append» = []; bits<2> b; } let b{0} = 1 in def : A { let append «$0append» = [1]; }");
}

#[test]
fn fields_that_are_set_or_inherited_together_are_renamed_together() {
    check("class A { int «$0x»; } class B { int «x»; } class C { int x; } let «x» = 1 in { def : A; def : B; }");
    check("class A { int «x»; } class B { int «$0x»; } def : A, B { let «x» = 1; }");
}

#[test]
fn a_name_may_reach_strings_and_lookups_that_follow_it() {
    check("class A { string s = !tolower(NAME) # \"_Newer\"; } def «$0Newer» : A;");
    check("class A; class B<A a> { A same = !cast<A>(!cast<string>(a)); } def «$0a1» : A; def : B<«a1»>;");
}

#[test]
fn covers_every_root() {
    check(
        "include \"a.td\"\ndef : «$0A»;\n//- a.td\nclass «A»;\n//- root2.td\ninclude \"a.td\"\ndef : «A»;\n//- root3.td\nclass A;",
    );
    check("def «$0a»;\ninclude \"use.td\"\n//- use.td\ndefvar v = «a»;\n//- root2.td\ndef «a»;\ninclude \"use.td\"\n");
    let guarded = "//- a.td\n#ifndef G\n#define G\nclass «A»;\n#ifdef TWO\ndef : «A»;\n#endif\n#endif\n";
    check(&format!(
        "include \"a.td\"\ninclude \"a.td\"\ndef : «$0A»;\n{guarded}//- root2.td\n#define TWO\ninclude \"a.td\"\n"
    ));
    let second = "//- root2.td\ninclude \"a.td\"\nclass New;";
    check_refusal(&format!("include \"a.td\"\n//- a.td\nclass $0A;\n{second}"), "root2.td:2 (in the root root2.td)");
}

#[test]
fn refuses_names_built_by_pasting() {
    check_refusal(
        "foreach i = [1] in def V#i; defvar v = $0V1;",
        "`V1` is built by pasting or from a string, at main.td:1",
    );
    check_refusal("foreach i = [1] in def $0V#i;", "pasting");
    check_refusal("multiclass M { def $0a; } defm \"\" : M;", "pasting");
    check_refusal("multiclass M { def a; } defm $0X : M;", "pasting");
    check_refusal("def $0a; foreach d = [a] in def !cast<string>(d)#2; defvar v = a2;", "built from `a` by pasting");
    check_refusal("// $0a", "no name here");
}

#[test]
fn refuses_to_leave_a_lookup_behind() {
    check_refusal("class A; def $0a1 : A;\ndef { A x = !cast<A>(\"a\" # 1); }", "`!cast` or `!exists` at main.td:2");
    check_refusal("class A; def $0a : A; class Unused { bit b = !exists<A>(\"a\"); }", "!exists");
    check_refusal("class A { bit b = !eq(NAME, \"a\"); } def $0a : A;", "change `a.b` from 1 to 0");
}

#[test]
fn refuses_clashes_and_captures() {
    check_refusal("class $0A; class New;", "already defined");
    check_refusal("class A<int $0a, int New>;", "error");
    check_refusal("defvar New = 1; class A<int $0a> { int x = New; }", "would then mean");
    check_refusal("class A { int $0x; } class B { int New; } def d : A, B;", "would then mean");
    check_refusal("foreach $0i = [1] in def a#i#New;", "rename the record `a1New`");
    for name in ["", "def", "a b", "é", "1", "NAME"] {
        assert!(run(&Fixture::new("def $0a;"), name).err().unwrap().contains("cannot be a name"));
    }
}

#[test]
fn errors_matter_only_where_they_hide_a_use() {
    check("class «$0A»; def : «A»; def b : ; def c : Unknown;");
    check("class A<int «$0n»> { int x = «n»; }\ndef b : n n;");
    check("class «$0A»;\ndef b : «A»<;");
    check_refusal("class $0A;\ndfe b : A;", "main.td:2: there is an error");
    check_refusal("class $0A;\n#ifdef X\ndef : A;\n#endif\n", "main.td:3: the preprocessor");
}

#[test]
fn a_root_with_nothing_new_to_read_still_counts_where_the_name_can_clash() {
    let others = "//- root2.td\ninclude \"a.td\"\n//- root3.td\ninclude \"a.td\"\n";
    check(&format!("include \"a.td\"\n//- a.td\nclass «$0A»;\n{others}def x;\ndef : «A»;\n// New"));
    check_refusal(
        &format!("include \"a.td\"\n//- a.td\nclass $0A;\n{others}#ifdef X\ndef : A;\n#endif"),
        "preprocessor",
    );
    let printed = "def b { string s = !repr(a); }";
    check_refusal(&format!("include \"a.td\"\n//- a.td\nclass $0A; def a : A;\n{others}{printed}"), "change `b.s`");
    let captured = "class C { int v = 0; int w = v; } multiclass M { foreach $0v = [1] in def a : C; }";
    check_refusal(&format!("include \"a.td\"\n//- a.td\n{captured}\n{others}defm x : M;"), "change `xa.w`");
}

#[test]
fn stops_at_the_next_root_when_it_is_cancelled() {
    let users = ["root2", "root3"].map(|name| format!("//- {name}.td\ninclude \"a.td\"\ndef : A;\n"));
    let fixture = Fixture::new(&format!("include \"a.td\"\n//- a.td\nclass $0A;\n{}", users.concat()));
    let (cancel, steps) = (AtomicBool::new(false), parking_lot::Mutex::new(Vec::new()));
    let progress = |done, total| {
        steps.lock().push((done, total));
        cancel.store(true, Ordering::Relaxed);
    };
    let search = Search { progress: &progress, cancel: &cancel };
    let result = rename(&fixture.analysis, fixture.file, fixture.offset, "New", &|_| fixture.roots(), &search);
    assert_eq!((result.err().unwrap(), steps.into_inner()), ("the search was cancelled".to_owned(), vec![(1, 3)]));
}
