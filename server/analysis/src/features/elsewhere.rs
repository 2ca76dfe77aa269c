//! Navigation between TableGen and other languages. It finds where C++ and IR name a record, and which record a name in
//! such a file stands for.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tdlens_families::{Finder, spellings};
use tdlens_records::RecordId;
use tdlens_syntax::{FileId, Source, Span};

use super::FileSpan;
use super::definition::origins;
use super::hover::of_record;
use super::references::defs_at;
use crate::Analysis;
use crate::project::{Project, Search, search_files};

/// Which spellings of a record to look for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spellings {
    All,
    /// Only the spellings that renaming the record would leave stale.
    OfItsName,
}

/// The places in the project's C++ and tests that name the defs at the cursor. If no family has a spelling for what is
/// at the cursor, no file is read.
pub fn external_uses(
    project: &Project,
    analysis: &Analysis,
    (file, offset): (FileId, u32),
    wanted: Spellings,
    search: &Search<'_>,
) -> Vec<FileSpan> {
    let (records, defs) = (&analysis.records, defs_at(analysis, file, offset));
    let finders =
        Vec::from_iter(spellings().filter_map(|it| it.finder(records, &defs, wanted == Spellings::OfItsName)));
    let top = project.top(analysis.unit().source(file).path());
    let Some(top) = top.filter(|_| !finders.is_empty()) else { return Vec::new() };
    let is_for = |finder: &Finder, path: &Path| finder.spelling.may_be_in(path.strip_prefix(&top).unwrap_or(path));
    let find = |path: &Path, bytes: io::Result<&[u8]>| {
        let bytes = bytes.ok()?;
        let finders = Vec::from_iter(finders.iter().filter(|it| is_for(it, path) && it.may_find(bytes)));
        finders.first()?;
        let source = Arc::new(Source::from_bytes(path.to_owned(), bytes.to_vec()));
        let mut spans = Vec::from_iter(finders.iter().flat_map(|finder| finder.find(source.text())));
        spans.sort();
        (!spans.is_empty())
            .then(|| Vec::from_iter(spans.into_iter().map(|span| FileSpan { source: source.clone(), span })))
    };
    search_files(&top, |path| finders.iter().any(|it| is_for(it, path)), find, search).concat()
}

/// The records that a name in a file of C++ or IR stands for.
pub struct ExternalName {
    pub span: Span,
    pub analysis: Arc<Analysis>,
    records: Vec<RecordId>,
}

/// Resolves the name at an offset in C++ or IR. The name's spelling says which root of the checkout defines it, and
/// that root is evaluated unless it is among the `loaded` ones. If the checkout has no such root, all loaded roots are
/// searched instead.
pub fn external_name_at(
    project: &Project,
    loaded: &[Arc<Analysis>],
    text: &Source,
    offset: u32,
) -> Option<ExternalName> {
    spellings().filter(|spelling| spelling.may_be_in(text.path())).find_map(|spelling| {
        let names = spelling.names_at(text.text(), offset);
        let root = project.in_checkout(text.path(), &spelling.root_of(&names.first()?.0)?);
        let is_of_root = |it: &&Arc<Analysis>| root.as_ref().is_none_or(|root| it.unit().find(root).is_some());
        let mut analyses = Vec::from_iter(loaded.iter().filter(is_of_root).cloned());
        if analyses.is_empty() {
            analyses.extend(project.consult(&root?));
        }
        analyses.into_iter().find_map(|analysis| {
            let mut index = spelling.index(&analysis.records);
            let (span, records) = names.iter().find_map(|(name, span)| Some((*span, index.remove(&**name)?)))?;
            Some(ExternalName { span, analysis, records })
        })
    })
}

impl ExternalName {
    pub fn definitions(&self) -> Vec<FileSpan> {
        let records = &self.analysis.records;
        let places = self.records.iter().flat_map(|&id| origins(records, records.record(id)));
        places.map(|at| FileSpan::new(records.unit(), at)).collect()
    }

    pub fn markdown(&self) -> String {
        let pages = self.records.iter().map(|&id| of_record(&self.analysis, self.analysis.records.record(id)));
        pages.collect::<Vec<_>>().join("\n\n---\n\n")
    }
}
