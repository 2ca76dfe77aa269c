//! The server on LLVM's own files, with no configuration.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use serde_json::json;
use tdlens_analysis::project::{Overrides, Project, normalize};

use crate::client::{Client, PUBLISH, errors, merged};
use crate::diagnostics::preview_and_break_an_operation;
use crate::document::Document;
use crate::typing::type_statements;

fn checkout() -> PathBuf {
    normalize(env::var_os("TDLENS_LLVM").expect("TDLENS_LLVM names an LLVM checkout").as_ref())
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn dxil_td_is_previewed_and_checked_while_it_is_edited() {
    let mut client = Client::start(&checkout());
    let mut document = client.open(&checkout().join("llvm/lib/Target/DirectX/DXIL.td"));
    preview_and_break_an_operation(&mut client, &mut document);
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn a_file_in_the_middle_of_a_target_has_navigation() {
    let mut client = Client::start(&checkout());
    let document = client.open(&checkout().join("llvm/lib/Target/X86/X86InstrSSE.td"));
    let definition = client.ask("textDocument/definition", document.at("VR1|28, "));
    assert!(definition[0]["uri"].as_str().unwrap().ends_with("/X86RegisterInfo.td"), "{definition}");
    let params = merged(document.at("VR1|28, "), json!({ "context": { "includeDeclaration": false } }));
    let references = client.ask("textDocument/references", params);
    assert!(references.as_array().unwrap().iter().any(|each| each["uri"].as_str().unwrap().ends_with("AVX512.td")));
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn constants_intrinsics_and_tests_of_an_operation_are_at_hand() {
    let capabilities = json!({
        "workspace": { "workspaceEdit": { "resourceOperations": ["create"] } },
        "textDocument": { "codeAction": { "disabledSupport": true } },
    });
    let mut client = Client::start_with(&checkout(), capabilities);
    let mut document = client.open(&checkout().join("llvm/lib/Target/DirectX/DXIL.td"));
    let place = "IntrinArgI8<|WaveOpKind_Max>";
    let hover = client.ask("textDocument/hover", document.at(place));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("op: Max"), "{hover}");
    let range = |document: &Document, place| {
        let offset = document.offset(place);
        merged(
            document.whole(),
            json!({ "range": document.range_of(offset..offset + 20), "context": { "diagnostics": [] } }),
        )
    };
    let hints = client.ask("textDocument/inlayHint", range(&document, place));
    assert!(hints.as_array().unwrap().iter().any(|hint| hint["label"] == "op: Max"), "{hints}");

    let creation = &client.ask("textDocument/codeAction", range(&document, "def |IsInf"))[0]["edit"]["documentChanges"];
    assert!(creation[0]["uri"].as_str().unwrap().ends_with("/IsInf.ll"), "{creation}");
    assert!(creation[1]["edits"][0]["newText"].as_str().unwrap().contains("@llvm.dx.isinf.f32(float %value)"));

    let impossible = &client.ask("textDocument/codeAction", range(&document, "def |BufferLoad"))[0];
    assert!(impossible["disabled"]["reason"].as_str().unwrap().contains("DXILOpLowering.cpp"), "{impossible}");

    client.replace(&mut document, "|let intrinsics = [IntrinSelect<int_dx_isinf>];", "//");
    let action = &client.ask("textDocument/codeAction", range(&document, "def |IsInf"))[0];
    assert_eq!(action["title"], "Add the intrinsic `int_dx_is_inf`");
    assert_eq!(action["edit"]["changes"].as_object().unwrap().len(), 2);

    client.replace(&mut document, "IntrinArgIndex<0>, |IntrinArgI8<WaveOpKind_Max>", "IntrinArgI8< ");
    let items = client.ask("textDocument/completion", document.at("IntrinArgI8< |"))["items"].take();
    assert_eq!(items[3]["detail"], "op: Max = 3");
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn statements_are_typed_key_by_key_into_real_files() {
    let operation = "def Fresh : @DXILOp<4000, @unary> { let @arguments = [@OverloadTy]; let @result = @OverloadTy; \
                     let @overloads = [@Overloads<@DXIL1_0, [@HalfTy, @FloatTy]>]; }";
    let builtin =
        r#"foreach name = ["fresh"] in { def : @Builtin<@name, [@Float, @VectorType<@Int, 16>], @Attr.@Const>; }"#;
    let pattern = "def : @Pat<(@add @GR32:$a, 7), (@XOR32rr @GR32:$a, @GR32:$a)>;";
    for (path, anchor, statement) in [
        ("llvm/lib/Target/DirectX/DXIL.td", "def Cos ", operation),
        ("clang/lib/Sema/OpenCLBuiltins.td", "// --- 1 argument ---", builtin),
        ("llvm/lib/Target/X86/X86InstrCompiler.td", "def : Pat<(X86call", pattern),
    ] {
        let mut client = Client::start(&checkout());
        let mut document = client.open(&checkout().join(path));
        type_statements(&mut client, &mut document, anchor, &[statement]);
    }
}

/// `roots.tsv` has a root on each line, a tab, and its include folders.
fn files_of_all_roots() -> BTreeSet<PathBuf> {
    let (checkout, project) = (checkout(), Project::new(Overrides::default()));
    let mut files = BTreeSet::new();
    for line in include_str!("../llvm/roots.tsv").lines() {
        let (root, folders) = line.split_once('\t').unwrap();
        let include_dirs = folders.split(' ').map(|folder| checkout.join(folder)).collect();
        project.set_overrides(Overrides { include_dirs, ..Overrides::default() });
        let unit = project.load(&checkout.join(root)).unwrap();
        files.extend(unit.files().map(|(_, file)| file.source.path().to_owned()));
    }
    files
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn every_file_of_a_root_opens_without_a_tablegen_error() {
    let files = files_of_all_roots();
    assert!(files.len() > 600, "{} files", files.len());
    let mut client = Client::start(&checkout());
    let mut faults = Vec::new();
    // One at a time, so that each has to find its own root.
    for path in files {
        let document = client.open(&path);
        client.settled(&document);
        for params in client.all(PUBLISH).map(|message| &message["params"]) {
            let errors = errors(params["diagnostics"].as_array().unwrap());
            if let Some(error) = errors.iter().find(|each| each["code"].as_str().unwrap().starts_with("td-")) {
                let root = client.analysed_in(&document).unwrap();
                faults.push(format!("{} in {root}: {} {}", path.display(), params["uri"], error["message"]));
            }
        }
        client.close(document);
        client.received.clear();
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
