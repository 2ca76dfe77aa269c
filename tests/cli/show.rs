//! `tdlens show`.

use serde_json::json;

use crate::llvm::checkout;
use crate::sandbox::{ERROR, Run, Sandbox, tdlens, text};

fn project() -> Sandbox {
    Sandbox::new(&[
        (
            "root.td",
            "def op;\nclass Reg<int n> { bits<2> Code = n; dag Use = (op n:$x); }\ninclude \"part.td\"\ndef Last : Reg<3>;\n",
        ),
        (
            "part.td",
            "multiclass Two<int first> { def lo : Reg<first>; def hi : Reg<!add(first, 1)>; }\ndefm R : Two<1>;\n",
        ),
    ])
}

#[test]
fn json_spells_fields_as_records_does() {
    let sandbox = project();
    let (shown, all) =
        (sandbox.run("show part.td Rhi --format json").exits(0).entries(), sandbox.run("records root.td").json());
    let fields = json!({ "Code": all["Rhi"]["Code"], "Use": all["Rhi"]["Use"] });
    assert_eq!(shown, [json!({ "name": "Rhi", "file": "part.td", "line": 2, "classes": ["Reg"], "fields": fields })]);
}

#[test]
fn an_included_file_lists_its_own_records_unless_others_are_asked_for() {
    let names = |arguments| {
        let all = project().run(&format!("show part.td --format json {arguments}")).entries();
        Vec::from_iter(all.iter().map(|record| text(record, "name"))).join(" ")
    };
    assert_eq!([names(""), names("--class Reg --where Code=3"), names("--uses op R*")], ["Rlo Rhi", "Last", "Rlo Rhi"]);
}

#[test]
fn why_has_a_step_at_the_line_that_supplied_the_value() {
    let shown = project().run("show root.td Rhi --field Code --why --format json").exits(0).entries();
    let step = json!({ "file": "part.td", "line": 2, "text": "`first` is `1`, given to `Two`" });
    assert!(shown[0]["why"]["Code"].as_array().unwrap().contains(&step), "{shown:?}");
}

#[test]
fn it_exits_1_without_a_match_or_with_errors() {
    let sandbox = project();
    sandbox.run("show root.td Rho").exits(1).says("there is no record `Rho`; near names are `Rhi` and `Rlo`");
    assert_eq!(sandbox.run("show root.td --where Code=0 --format json").exits(1).says("no record matches").out, "[]\n");
    sandbox.run("show root.td --where Code").exits(2).says("expected FIELD=VALUE");
    sandbox.write("broken.td", ERROR);
    sandbox.run("show broken.td").exits(1).says("td-unknown-name");
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn it_explains_an_encoding_and_an_opcode_of_llvm() {
    let show =
        |arguments: &str| Run::of(&mut tdlens(&checkout(), &format!("show llvm/lib/Target/{arguments}"))).exits(0);
    show("AArch64/AArch64InstrInfo.td ADDXri --field Inst").prints("31-24 10010001 | 23-10 imm | 9-5 Rn | 4-0 Rd");
    show("DirectX/DXIL.td Barrier --field OpCode --why").prints("is `80`, given to `DXILOp`");
}
