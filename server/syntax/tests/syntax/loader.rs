//! What a loader caches from one root to the next.

use std::sync::Arc;

use tdlens_syntax::{FileId, Flags, Loader};

use crate::{load, load_alone, source, statements};

#[test]
fn an_edited_file_is_parsed_again() {
    let loader = Loader::new();
    for text in ["def a;", "def b;", "def a;"] {
        assert_eq!(statements(&load_alone(&loader, source("main.td", text))), statements(&load(text)));
    }
}

#[test]
fn other_macros_give_other_statements_for_the_same_text() {
    let (loader, root) =
        (Loader::new(), source("main.td", "def a {\n#ifdef A\nint x;\n#else\nbit x;\n#endif\n}\ndef b;"));
    for defines in [&[][..], &["A".to_owned()], &[]] {
        let flags = Flags { defines: defines.to_vec(), ..Flags::default() };
        let [again, fresh] = [&loader, &Loader::new()].map(|loader| loader.load(root.clone(), &flags, &Vec::new()));
        assert_eq!(statements(&again), statements(&fresh));
    }
}

#[test]
fn roots_share_an_include_until_it_is_swept() {
    let (loader, files) = (Loader::new(), vec![source("shared.td", "class A;")]);
    let included = |root| {
        let unit = loader.load(source(root, "include \"shared.td\""), &Flags::default(), &files);
        unit.file(FileId(1)).statements.clone()
    };
    let first = included("one.td");
    loader.sweep();
    assert!(Arc::ptr_eq(&first, &included("two.td")));
    let weak = Arc::downgrade(&first);
    drop(first);
    loader.sweep();
    assert!(weak.upgrade().is_none());
}
