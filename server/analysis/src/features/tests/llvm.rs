//! Tests of the features on LLVM's own files. `TDLENS_LLVM` names a checkout of LLVM 21, with `llvm-19` beside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tdlens_syntax::{FileId, Source};

use super::{ask_about_file, ask_at};
use crate::Analysis;
use crate::features::testing::analyse;
use crate::features::*;
use crate::project::{Overrides, Project, Search, normalize};

const OPENCL: &str = "clang/lib/Sema/OpenCLBuiltins.td";
const DXIL: &str = "llvm/lib/Target/DirectX/DXIL.td";

fn checkout() -> PathBuf {
    let named = std::env::var_os("TDLENS_LLVM").expect("TDLENS_LLVM is not set");
    normalize(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(named))
}

struct Opened {
    project: Project,
    analysis: Analysis,
    file: FileId,
}

impl Opened {
    fn new(path: &Path) -> Opened {
        let project = Project::new(Overrides::default());
        let analysis = analyse(project.load(&project.root_for(path, &Search::quiet())).unwrap());
        Opened { file: analysis.unit().find(path).unwrap(), project, analysis }
    }

    /// The offset of the `$0` in a piece of the text.
    fn offset(&self, piece: &str) -> u32 {
        let start = self.analysis.unit().source(self.file).text().find(&piece.replace("$0", "")).expect(piece);
        (start + piece.find("$0").unwrap()) as u32
    }

    fn rename(&self, piece: &str, new_name: &str) -> Result<Vec<FileEdits>, String> {
        let including = |path: &Path| {
            let roots = self.project.roots_including(path, &Search::quiet());
            roots.iter().map(|root| self.project.load(root).unwrap()).collect()
        };
        rename(&self.analysis, self.file, self.offset(piece), new_name, &including, &crate::project::Search::quiet())
    }

    fn definitions(&self, piece: &str) -> Vec<&str> {
        let found = definition(&self.analysis, self.file, self.offset(piece)).unwrap();
        found.targets.into_iter().map(|at| self.analysis.unit().text(at)).collect()
    }
}

/// What `tdlens records` prints, with the suffix taken off the new name.
fn records(project: &Project, root: &Path, suffix: &str) -> Value {
    let records = analyse(project.load(root).unwrap()).records;
    assert!(!records.has_errors(), "{:#?}", records.diagnostics());
    let mut json = Vec::new();
    records.write_json(&mut json).unwrap();
    let mut json: Value = serde_json::from_str(&String::from_utf8(json).unwrap().replace(suffix, "")).unwrap();
    for names in json["!instanceof"].as_object_mut().unwrap().values_mut() {
        names.as_array_mut().unwrap().sort_by_key(|name| name.to_string());
    }
    json
}

#[track_caller]
fn check_rename(path: &str, piece: &str, name: &str) {
    const SUFFIX: &str = "_renamed_9";
    let path = checkout().join(path);
    let opened = Opened::new(&path);
    let edits = opened.rename(piece, &format!("{name}{SUFFIX}")).unwrap();
    assert!(edits.iter().map(|file| file.edits.len()).sum::<usize>() > 1);
    let edited = Project::new(Overrides::default());
    for file in edits {
        edited.set_text(Arc::new(Source::new(file.source.path().to_owned(), file.applied())));
    }
    for root in opened.project.roots_including(&path, &Search::quiet()) {
        assert!(records(&opened.project, &root, SUFFIX) == records(&edited, &root, SUFFIX), "{name} in {root:?}");
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn finds_the_references_to_float() {
    let opened = Opened::new(&checkout().with_file_name("llvm-19").join(OPENCL));
    let at = (opened.file, opened.offset("def $0Float "));
    let found = references(&opened.analysis, at, true, &[], &|_| Vec::new(), &crate::project::Search::quiet());
    assert_eq!(found.len(), 173);
    assert!(found.iter().all(|place| place.source.slice(place.span) == "Float"));
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn renaming_changes_only_the_name() {
    check_rename(OPENCL, "class $0VectorType<", "VectorType");
    check_rename(OPENCL, "int $0VecWidth", "VecWidth");
    check_rename(OPENCL, "def $0Sampler ", "Sampler");
    check_rename(DXIL, "class $0Overloads<", "Overloads");
    check_rename(DXIL, "> $0overloads = [];", "overloads");
    check_rename(DXIL, "def $0HalfTy", "HalfTy");
    check_rename("llvm/lib/Target/MSP430/MSP430InstrFormats.td", "class $0IForm<", "IForm");
    check_rename("llvm/lib/Target/MSP430/MSP430RegisterInfo.td", "def $0GR8 ", "GR8");
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn pasted_names_lead_to_their_statement_and_cannot_be_renamed() {
    let dxil = Opened::new(&checkout().join(DXIL));
    assert_eq!(dxil.definitions("<$0DXIL1_6"), ["DXIL1_ #i"]);
    assert!(dxil.rename("<$0DXIL1_6", "New").err().unwrap().contains("pasting"));
    let opencl = Opened::new(&checkout().join(OPENCL));
    assert!(opencl.rename("def $0Float ", "New").err().unwrap().contains("pasting"));
    let found = opencl.definitions("[$0GenTypeFloatVecNoScalar");
    assert!(found.len() == 1 && found[0].starts_with("\"GenType\" #"), "{found:?}");
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn real_files_have_answers_throughout() {
    for path in [OPENCL, DXIL, "llvm/lib/Target/MSP430/MSP430InstrInfo.td"] {
        let Opened { analysis, file, .. } = Opened::new(&checkout().join(path));
        ask_about_file(&analysis, file);
        let text = analysis.unit().source(file).text();
        super::boundaries(text).step_by(text.len() / 100).for_each(|offset| ask_at(&analysis, file, offset as u32));
    }
}
