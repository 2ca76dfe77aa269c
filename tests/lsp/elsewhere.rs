//! Tests the features for the names by which IR and C++ files refer to records.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, merged};
use crate::document::Document;
use crate::workspace::{Workspace, example, hover, rules};

const INTRINSICS: &str = "llvm/include/llvm/IR/Intrinsics.td";
const DXIL: &str = "llvm/lib/Target/DirectX/DXIL.td";
const LOWERING: &str = "llvm/lib/Target/DirectX/Lowering.cpp";
const TOY: &str = "llvm/lib/Target/ToyCpu/Toy.td";

const CPP: &str = "auto a = dxil::OpCode::Sin, b = OpCode::SinH;\n\
                   auto c = llvm::Intrinsic::dx_wave_all, d = Intrinsic::dx_wave_all_equal;\n\
                   auto e = Toy::ADDrr, f = MyToy::ADDrr, g = diag::err_odd, h = std::vector;\n";

fn checkout() -> Workspace {
    let intrinsics = include_str!("../../server/families/src/intrinsic/prelude.td").to_owned()
        + "def int_dx_wave_all : Intrinsic<[]>;\ndef int_dx_wave_all_equal : Intrinsic<[]>;\n";
    let toy =
        "class Instruction { string Namespace = \"Toy\"; }\nmulticlass M { def rr : Instruction; }\ndefm ADD : M;\n";
    Workspace::new(&[
        (INTRINSICS, &intrinsics),
        (DXIL, &example("dxil.td")),
        (LOWERING, CPP),
        (TOY, toy),
        ("clang/include/clang/Basic/Diagnostic.td", "class Diagnostic;\n// Odd.\ndef err_odd : Diagnostic;\n"),
        ("clang/lib/CodeGen/CGHLSLRuntime.h", "// wave_all\nGENERATE(WaveAll,\n  wave_all)\n"),
        ("llvm/test/shader.ll", &example("shader.ll")),
        ("llvm/test/wave.ll", "call @llvm.dx.wave.all.equal.f32()\ncall @llvm.dx.wave.all.f32()\n"),
        ("mlir/Other.cpp", "OpCode::Sin"),
        ("build/Generated.cpp", "Intrinsic::dx_wave_all"),
        (".gitignore", "build\n"),
    ])
}

fn open_as(client: &mut Client, workspace: &Workspace, name: &str, language: &str) -> Document {
    let (uri, text) = (workspace.uri(name), fs::read_to_string(workspace.path(name)).unwrap());
    let item = json!({ "uri": uri, "languageId": language, "version": 0, "text": text });
    client.notify("textDocument/didOpen", json!({ "textDocument": item }));
    Document { uri, text, version: 0 }
}

/// Lists the locations of an answer as `File.ext:line`.
fn places(answer: &Value) -> Vec<String> {
    let place = |it: &Value| {
        let name = it["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name}:{}", it["range"]["start"]["line"].as_u64().unwrap() + 1)
    };
    answer.as_array().into_iter().flatten().map(place).collect()
}

fn definition(client: &mut Client, document: &Document, place: &str) -> Vec<String> {
    places(&client.ask("textDocument/definition", document.at(place)))
}

fn references(client: &mut Client, document: &Document, place: &str) -> Vec<String> {
    let params = merged(document.at(place), json!({ "context": { "includeDeclaration": false } }));
    places(&client.ask("textDocument/references", params))
}

/// Asserts that the other methods give no answer for a file that is not TableGen. The editor then uses the answer of
/// that language's own server.
fn assert_nothing_else(client: &mut Client, document: &Document, place: &str) {
    let more = json!({ "options": { "tabSize": 2, "insertSpaces": true }, "newName": "x", "context": { "includeDeclaration": true } });
    for method in
        ["formatting", "semanticTokens/full", "foldingRange", "documentSymbol", "codeLens", "rename", "references"]
    {
        let params = merged(document.at(place), more.clone());
        assert_eq!(client.ask(&format!("textDocument/{method}"), params), Value::Null, "{method}");
    }
    assert_eq!(client.ask("textDocument/completion", document.at(place)), Value::Null);
}

#[test]
fn a_file_of_ir_gets_findings_fixes_hints_hover_and_definition() {
    let workspace = checkout();
    let mut client = Client::start_with(&workspace.folder, json!({}));
    let mut shader = open_as(&mut client, &workspace, "llvm/test/shader.ll", "llvm");
    let found = client.settled(&shader);
    assert_eq!(rules(&found), ["dxil-call-suffix"]);

    let params = merged(shader.whole(), json!({ "range": found[0]["range"], "context": { "diagnostics": [] } }));
    let actions = client.ask("textDocument/codeAction", params);
    let texts = |index: usize| {
        Vec::from_iter(
            actions[index]["edit"]["changes"][&shader.uri].as_array().unwrap().iter().map(|it| &it["newText"]),
        )
    };
    assert_eq!(texts(0), ["dx.op.isSpecialFloat.f32"; 2]);
    assert_eq!(texts(1), ["  ; tdlens: ignore[dxil-call-suffix]\n"]);

    let range = json!({ "range": shader.range_of(0..shader.text.len()) });
    let hints = client.ask("textDocument/inlayHint", merged(shader.whole(), range));
    assert_eq!((&hints[0]["label"], &hints[0]["position"]), (&json!("Sin"), &shader.position("i32 13|")));
    assert!(hover(&mut client, &shader, "dx.op.|unary").contains("(i32 %opcode, float %value)"));
    assert_eq!(definition(&mut client, &shader, "i32 |13"), ["DXIL.td:70"]);
    assert_eq!(definition(&mut client, &shader, "declare float @dx.|op"), ["DXIL.td:61", "DXIL.td:70"]);
    assert_nothing_else(&mut client, &shader, "dx.op.|unary");

    client.replace(&mut shader, "i32 13", "i32 12");
    client.settled(&shader);
    assert_eq!(definition(&mut client, &shader, "i32 |12"), ["DXIL.td:61"]);
    let wave = open_as(&mut client, &workspace, "llvm/test/wave.ll", "plaintext");
    assert!(hover(&mut client, &wave, "@llvm.dx|.wave.all.equal").contains("def int_dx_wave_all_equal "));
}

#[test]
fn a_finding_in_ir_follows_unsaved_edits_of_its_record() {
    let workspace = checkout();
    workspace.write("a.ll", "%d = call double @dx.op.makeDouble(i32 101, i32 0, i32 0)\n");
    let (mut client, mut table) = workspace.serve(DXIL, json!({}));
    let shader = open_as(&mut client, &workspace, "a.ll", "llvm");
    let blames_record = |all: &[Value]| all.iter().any(|it| it["message"].as_str().unwrap().contains("same mistake"));
    client.diagnostics_until(&shader.uri, blames_record);
    client.replace(&mut table, "let result = DoubleTy", "let result = OverloadTy");
    client.diagnostics_until(&shader.uri, |all| all.len() == 1 && !blames_record(all));
}

#[test]
fn a_name_in_cpp_leads_to_its_record_and_nothing_else_is_answered() {
    let workspace = checkout();
    let mut client = Client::start_with(&workspace.folder, json!({}));
    let mut cpp = open_as(&mut client, &workspace, LOWERING, "cpp");
    assert_eq!(definition(&mut client, &cpp, "OpCode::|Sin,"), ["DXIL.td:70"]);
    assert_eq!(definition(&mut client, &cpp, " Toy::ADD|rr"), ["Toy.td:3", "Toy.td:2"]);
    assert_eq!(definition(&mut client, &cpp, "diag::err|_odd"), ["Diagnostic.td:3"]);
    assert!(hover(&mut client, &cpp, "::dx_wave_all|,").contains("declare void @llvm.dx.wave.all()"));
    for place in ["Op|Code::Sin,", "Sin|H", "MyToy::|ADDrr", "std::|vector"] {
        assert_eq!(client.ask("textDocument/hover", cpp.at(place)), Value::Null, "{place}");
    }
    assert_nothing_else(&mut client, &cpp, "OpCode::|Sin,");

    client.replace(&mut cpp, "SinH", "\n OpCode::Cos");
    workspace.write(DXIL, format!("\n{}", example("dxil.td")));
    assert_eq!(definition(&mut client, &cpp, "::|Cos"), ["DXIL.td:62"]);
    assert_eq!(client.all("textDocument/publishDiagnostics").count(), 0);
}

#[test]
fn references_list_the_places_in_cpp_and_in_tests() {
    let workspace = checkout();
    let (mut client, table) = workspace.serve(DXIL, json!({}));
    assert_eq!(references(&mut client, &table, "def |Sin"), ["Lowering.cpp:1", "shader.ll:5"]);
    let intrinsics = client.open(&workspace.path(INTRINSICS));
    let found = references(&mut client, &intrinsics, "def |int_dx_wave_all ");
    assert_eq!(found, ["CGHLSLRuntime.h:3", "Lowering.cpp:2", "wave.ll:2"]);
    let toy = client.open(&workspace.path(TOY));
    assert_eq!(references(&mut client, &toy, "defm |ADD"), ["Lowering.cpp:3"]);
}

#[test]
fn rename_says_which_files_still_spell_the_old_name() {
    let workspace = checkout();
    for (file, place, expected) in [
        (INTRINSICS, "def |int_dx_wave_all ", "in 3 files: CGHLSLRuntime.h, Lowering.cpp and wave.ll."),
        // A call in IR refers to the opcode, which a rename does not change.
        (DXIL, "def |Sin", "in 1 file: Lowering.cpp."),
    ] {
        let (mut client, document) = workspace.serve(file, json!({}));
        let edit = client.ask("textDocument/rename", merged(document.at(place), json!({ "newName": "int_dx_other" })));
        assert_eq!(edit["changes"].as_object().unwrap().len(), 1);
        let message = client.until(|it| it.all("window/showMessage").next().cloned().ok_or("no message".to_owned()));
        assert!(message.to_string().contains(expected), "{message}");
    }
}

#[test]
fn workspace_symbols_take_the_names_of_ir() {
    let workspace = checkout();
    let (mut client, table) = workspace.serve(DXIL, json!({}));
    client.settled(&table);
    let intrinsics = client.open(&workspace.path(INTRINSICS));
    client.settled(&intrinsics);
    for (query, first) in [
        ("13", "Sin (13)"),
        ("dx.op.makeDouble.f64", "MakeDouble (dx.op.makeDouble.f64)"),
        ("@dx.op.isSpecial", "IsInf (dx.op.isSpecialFloat)"),
        ("llvm.dx.wave.all", "int_dx_wave_all (llvm.dx.wave.all)"),
        ("llvm.dx.wave.all.f32", "int_dx_wave_all (llvm.dx.wave.all.f32)"),
    ] {
        assert_eq!(client.ask("workspace/symbol", json!({ "query": query }))[0]["name"], first);
    }
}
