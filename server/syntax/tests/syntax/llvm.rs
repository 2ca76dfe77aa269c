//! LLVM's own files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tdlens_syntax::{Loader, Source, UNRESOLVED_INCLUDE};

use crate::{load_alone, statements};

fn files() -> Vec<PathBuf> {
    let checkout = std::env::var_os("TDLENS_LLVM").expect("TDLENS_LLVM names an LLVM checkout");
    let paths = ignore::Walk::new(&checkout).map(|entry| entry.unwrap().into_path());
    // The tests of a full checkout are wrong on purpose.
    let is_test = |path: &Path| path.strip_prefix(&checkout).unwrap().iter().any(|part| part == "test");
    let mut files: Vec<_> = paths.filter(|path| path.extension() == Some("td".as_ref()) && !is_test(path)).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

fn read(path: &Path) -> Arc<Source> {
    Arc::new(Source::from_bytes(path.into(), std::fs::read(path).unwrap()))
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn every_file_parses_without_an_error() {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_td::LANGUAGE.into()).unwrap();
    for path in files() {
        let source = read(&path);
        // As an editor parses it: whole, with its comments and directives.
        let tree = parser.parse(source.text(), None).unwrap();
        assert!(!tree.root_node().has_error(), "{path:?}");
        let unit = load_alone(&Loader::new(), source.clone());
        assert!(unit.diagnostics().iter().all(|each| *each.rule == UNRESOLVED_INCLUDE), "{path:?}");
        if !source.text().contains("#if") {
            let (root, mut cursor) = (tree.root_node(), tree.walk());
            let nodes = root.children(&mut cursor).filter(|node| !node.is_extra()).map(|node| node.byte_range());
            assert!(nodes.eq(statements(&unit).iter().map(|each| each.span.range())), "{path:?}");
        }
    }
}
