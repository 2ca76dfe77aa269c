//! `DXIL.td` of an LLVM release, analysed again after each edit.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashMap;
use std::sync::Mutex;
use tdlens_records::{Evaluator, Options, Until};
use tdlens_syntax::{Edit, FileId, Flags, Loader, Resolver, Source};

use crate::testing::Fixture;
use crate::{FamilyModels, Settings};

struct Includes {
    folder: PathBuf,
    read: Mutex<FxHashMap<String, Arc<Source>>>,
}

impl Resolver for Includes {
    fn resolve(&self, include: &str, _from: &Path) -> Result<Arc<Source>, tdlens_syntax::Unresolved> {
        let path = self.folder.join(include);
        let read = || Arc::new(Source::new(path.clone(), std::fs::read_to_string(&path).unwrap()));
        Ok(self.read.lock().unwrap().entry(include.to_owned()).or_insert_with(read).clone())
    }
}

pub struct Checkout {
    /// The text of the file as LLVM released it.
    pub text: String,
    includes: Includes,
    loader: Loader,
    evaluator: Option<Evaluator>,
}

impl Checkout {
    /// `TDLENS_LLVM` is LLVM 21, and the others lie beside it.
    pub fn new(release: u32) -> Checkout {
        let newest = PathBuf::from(std::env::var_os("TDLENS_LLVM").expect("TDLENS_LLVM is not set"));
        let root = if release == 21 { newest } else { newest.with_file_name(format!("llvm-{release}")) };
        let path = root.join("llvm/lib/Target/DirectX/DXIL.td");
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let includes = Includes { folder: root.join("llvm/include"), read: Mutex::default() };
        Checkout { text, includes, loader: Loader::new(), evaluator: None }
    }

    pub fn released(&mut self) -> Fixture {
        self.analyse(&self.text.clone())
    }

    pub fn analyse(&mut self, text: &str) -> Fixture {
        let unit =
            self.loader.load(Arc::new(Source::new("DXIL.td".into(), text.into())), &Flags::default(), &self.includes);
        let evaluator = self.evaluator.get_or_insert_with(|| Evaluator::new(unit.clone(), Options::default()));
        evaluator.update(unit);
        evaluator.run(Until::End, &AtomicBool::new(false));
        let records = evaluator.snapshot();
        Fixture { families: FamilyModels::new(&records, &Settings::default()), records }
    }

    pub fn replace_include(&self, name: &str, text: String) {
        self.includes.read.lock().unwrap().insert(name.to_owned(), Arc::new(Source::new(name.into(), text)));
    }

    /// Asserts that llvm-tblgen accepts the text, with the includes as they were last replaced.
    #[track_caller]
    pub fn assert_tblgen_accepts(&self, text: &str) {
        let folder = tempfile::tempdir().unwrap();
        for (name, source) in self.includes.read.lock().unwrap().iter() {
            std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(name), source.text()).unwrap();
        }
        for backend in ["--gen-dxil-operation", "--gen-intrinsic-impl"] {
            assert_accepts(Command::new("llvm-tblgen-22").arg(backend).arg("-I").arg(folder.path()), text);
        }
    }
}

#[track_caller]
pub fn assert_accepts(command: &mut Command, input: &str) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Makes the edits that are in one file.
pub fn apply(edits: &[Edit], file: FileId, text: &str) -> String {
    let mut edits: Vec<_> = edits.iter().filter(|edit| edit.location.file == file).collect();
    edits.sort_by_key(|edit| edit.location);
    let mut text = text.to_owned();
    edits.iter().rev().for_each(|edit| text.replace_range(edit.location.span.range(), &edit.text));
    text
}
