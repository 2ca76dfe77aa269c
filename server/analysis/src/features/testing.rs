//! Test fixtures made from short annotated sources. `$0` is the cursor, `«` and `»` enclose the expected spans, and a
//! line `//- name.td` starts a file. The first file is the root.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_families::Settings;
use tdlens_records::{Options, evaluate};
use tdlens_syntax::{FileId, Source, Span, Unit};

use super::FileSpan;
use crate::Analysis;

pub(super) const DXIL: &str = include_str!("fixtures/dxil.td");

pub(super) struct Fixture {
    pub(super) analysis: Analysis,
    /// The file with the cursor, or else the root.
    pub(super) file: FileId,
    pub(super) offset: u32,
    /// Each file's name and annotated text.
    files: Vec<(String, String)>,
}

pub(super) fn analyse(unit: Arc<Unit>) -> Analysis {
    Analysis::new(evaluate(unit, Options { references: true }, &AtomicBool::new(false)), &Settings::default())
}

impl Fixture {
    pub(super) fn new(annotated: &str) -> Fixture {
        let mut files = Vec::new();
        for line in annotated.split_inclusive('\n') {
            match (line.strip_prefix("//- "), files.last_mut()) {
                (Some(name), _) => files.push((name.trim().to_owned(), String::new())),
                (None, Some((_, text))) => text.push_str(line),
                (None, None) => files.push(("main.td".to_owned(), line.to_owned())),
            }
        }
        let analysis = analyse(load(&files, 0));
        let cursor = files.iter().find_map(|(name, text)| {
            let offset = text.replace(['«', '»'], "").find("$0")?;
            Some((analysis.unit().find(name.as_ref())?, offset as u32))
        });
        let (file, offset) = cursor.unwrap_or_default();
        Fixture { analysis, file, offset, files }
    }

    pub(super) fn unit(&self) -> &Unit {
        self.analysis.unit()
    }

    pub(super) fn source(&self) -> &Arc<Source> {
        self.unit().source(self.file)
    }

    pub(super) fn whole(&self) -> Span {
        self.source().span()
    }

    /// The roots: the first file, and each file whose name starts with `root`.
    pub(super) fn roots(&self) -> Vec<Arc<Unit>> {
        let roots = self.files.iter().enumerate().filter(|(index, (name, _))| *index == 0 || name.starts_with("root"));
        roots.map(|(index, _)| load(&self.files, index)).collect()
    }

    #[track_caller]
    pub(super) fn assert_marked(&self, places: &[FileSpan]) {
        for (name, text) in &self.files {
            let spans = places.iter().filter(|place| place.source.path().as_os_str() == name.as_str());
            let marks = spans.flat_map(|place| [(place.span.start, "«".into()), (place.span.end, "»".into())]);
            assert_eq!(with_insertions(&plain(text), marks), text.replace("$0", ""), "in {name}");
        }
    }
}

pub(super) fn with_insertions(text: &str, insertions: impl IntoIterator<Item = (u32, String)>) -> String {
    let mut insertions: Vec<_> = insertions.into_iter().collect();
    insertions.sort_by_key(|(offset, _)| *offset);
    let mut text = text.to_owned();
    insertions.iter().rev().for_each(|(offset, inserted)| text.insert_str(*offset as usize, inserted));
    text
}

fn plain(annotated: &str) -> String {
    annotated.replace("$0", "").replace(['«', '»'], "")
}

fn load(files: &[(String, String)], root: usize) -> Arc<Unit> {
    let texts: Vec<_> = files.iter().map(|(_, text)| plain(text)).collect();
    let mut named: Vec<_> = files.iter().zip(&texts).map(|((name, _), text)| (name.as_str(), text.as_str())).collect();
    named.swap(0, root);
    Unit::from_texts(&named)
}
