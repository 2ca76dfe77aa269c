//! Parsing an edited file again gives the same as parsing it afresh.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use tdlens_syntax::{FileId, Flags, Loader};

use crate::generated::FRAGMENTS;
use crate::{SAMPLE, load, load_alone, seeded, source, statements};

#[derive(Clone, Debug)]
pub enum Edit {
    Replace { at: Index, length: usize, with: &'static str },
    Undo,
}

pub fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let with = prop_oneof![1 => Just(""), 3 => select(FRAGMENTS)];
    let replace = (any::<Index>(), prop_oneof![0..2usize, 0..80usize], with);
    let replace = replace.prop_map(|(at, length, with)| Edit::Replace { at, length, with });
    prop::collection::vec(prop_oneof![3 => replace, 2 => Just(Edit::Undo)], 1..10)
}

pub fn assert_equals_fresh(text: &str, edits: &[Edit]) {
    let (loader, mut versions) = (Loader::new(), vec![text.to_owned()]);
    load_alone(&loader, source("main.td", text));
    for edit in edits {
        let mut text = versions.last().unwrap().clone();
        match edit {
            Edit::Undo => versions.truncate((versions.len() - 1).max(1)),
            Edit::Replace { at, length, with } => {
                let start = (0..=at.index(text.len() + 1)).rfind(|&at| text.is_char_boundary(at)).unwrap();
                let end = start + text[start..].chars().take(*length).map(char::len_utf8).sum::<usize>();
                text.replace_range(start..end, with);
                versions.push(text);
            }
        }
        let text = versions.last().unwrap();
        let (again, fresh) = (load_alone(&loader, source("main.td", text)), load(text));
        assert_eq!(again.diagnostics(), fresh.diagnostics());
        assert!(statements(&again) == statements(&fresh), "the trees differ");
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn random_edits(edits in edits()) {
        assert_equals_fresh(SAMPLE, &edits);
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
