//! Runs a request's handler on the blocking pool. The handler gets the text that the client had when it asked, and
//! snapshots of the analysis with positions mapped to that text.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tdlens_analysis::Analysis;
use tdlens_analysis::driver::{Mapping, Need, Syntax, View};
use tdlens_analysis::features::{self, ExternalName};
use tdlens_syntax::{FileId, Source, Span, Unit};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types as lsp;

use super::session::Session;
use super::to_proto::Converter;
use super::{from_proto, transport};

/// LSP's `RequestFailed`: the request is valid, and the message says why it cannot be done.
pub(super) fn refusal(reason: impl Into<String>) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: reason.into().into(), data: None }
}

/// Runs `work` on the blocking pool. `work` gets a flag that is set when the client cancels the request.
pub(super) async fn in_background<T: Send + 'static>(
    session: &Arc<Session>,
    work: impl FnOnce(&Session, &AtomicBool) -> Result<T> + Send + 'static,
) -> Result<T> {
    struct CancelOnDrop(Arc<AtomicBool>);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let guard = CancelOnDrop(Arc::default());
    let (session, cancel) = (session.clone(), guard.0.clone());
    let outcome = tokio::task::spawn_blocking(move || work(&session, &cancel)).await;
    outcome.unwrap_or_else(|_panic| Err(transport::internal_error()))
}

/// The language of an open document. The order matters: a language supports all the features of the languages after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Language {
    TableGen,
    /// Gets findings, their fixes, and inlay hints.
    Ir,
    /// Gets hover and definition on the names of records.
    Cpp,
}

/// Runs the handler of a request about one document. The answer is `None` if the document is not open or is not
/// TableGen.
pub(super) async fn about<T: Send + 'static>(
    session: &Arc<Session>,
    uri: lsp::Url,
    handler: impl FnOnce(&Request<'_>) -> Result<Option<T>> + Send + 'static,
) -> Result<Option<T>> {
    about_any(session, uri, Language::TableGen, handler).await
}

/// Like [`about`], but accepts a document in any [`Language`] up to and including `last`.
pub(super) async fn about_any<T: Send + 'static>(
    session: &Arc<Session>,
    uri: lsp::Url,
    last: Language,
    handler: impl FnOnce(&Request<'_>) -> Result<Option<T>> + Send + 'static,
) -> Result<Option<T>> {
    let Some((text, _)) = session.uris.path(&uri).and_then(|path| session.driver.document(&path)) else {
        return Ok(None);
    };
    let language = session.language(text.path());
    if language > last {
        return Ok(None);
    }
    session.note_use(&uri, text.path());
    in_background(session, move |session, cancel| {
        handler(&Request { session, uri, text, language, cancel, convert: Converter::new(session) })
    })
    .await
}

/// A request about one open document.
pub(super) struct Request<'a> {
    pub(super) session: &'a Session,
    pub(super) uri: lsp::Url,
    /// The text that the request's positions, and those of the answer, refer to.
    pub(super) text: Arc<Source>,
    pub(super) language: Language,
    pub(super) cancel: &'a AtomicBool,
    pub(super) convert: Converter<'a>,
}

impl Request<'_> {
    pub(super) fn path(&self) -> &Path {
        self.text.path()
    }

    pub(super) fn offset(&self, position: lsp::Position) -> u32 {
        self.text.offset(from_proto::position(position), self.session.capabilities().column_unit())
    }

    pub(super) fn range(&self, span: Span) -> lsp::Range {
        self.convert.range(&self.text, span)
    }

    pub(super) fn units_including(&self, path: &Path) -> Vec<Arc<Unit>> {
        let driver = &self.session.driver;
        driver.roots_including(path, self.cancel).iter().filter_map(|root| driver.project().load(root).ok()).collect()
    }

    pub(super) fn syntax(&self) -> Option<(Syntax, Mapping)> {
        let syntax = self.session.driver.syntax(self.path(), self.cancel)?;
        let mapping = Mapping::new(syntax.unit.source(syntax.file).clone(), self.text.clone());
        Some((syntax, mapping))
    }

    pub(super) fn snapshot(&self, need: Need) -> Option<Snapshot> {
        self.session.driver.view(self.path(), need, self.cancel).map(|view| self.mapped(view))
    }

    fn mapped(&self, view: View) -> Snapshot {
        Snapshot { mapping: Mapping::new(view.analysis.unit().source(view.file).clone(), self.text.clone()), view }
    }

    /// Makes a snapshot of an unfinished evaluation, if that has reached the position.
    fn if_reached(&self, (view, reached): (View, u32), position: lsp::Position) -> Option<Snapshot> {
        Some(self.mapped(view)).filter(|it| it.mapping.nearest_old(self.offset(position)) <= reached)
    }

    /// The newest snapshot that covers the text up to the position. It may be of an unfinished evaluation, so it suits
    /// only answers that do not depend on later text.
    pub(super) fn newest_up_to(&self, position: lsp::Position) -> Option<Snapshot> {
        let driver = &self.session.driver;
        let (unfinished, latest) =
            (driver.unfinished_view(self.path()), driver.view(self.path(), Need::Latest, self.cancel)?);
        // Only a complete analysis has the families' models, which offer whole records as completions.
        let is_enough = latest.is_fresh || latest.analysis.families.has_completions();
        let newer = unfinished.filter(|_| !is_enough).and_then(|it| self.if_reached(it, position));
        Some(newer.unwrap_or_else(|| self.mapped(latest)))
    }

    /// Calls `find` on the last complete analysis, which also knows the text after the position. If that finds nothing,
    /// as in newly typed text, tries the unfinished evaluation.
    pub(super) fn find_at<T>(
        &self,
        position: lsp::Position,
        find: impl Fn(&Analysis, FileId, u32) -> Option<T>,
    ) -> Option<(Snapshot, T)> {
        let ask = |snapshot: Snapshot| {
            let found = find(snapshot.analysis(), snapshot.file(), snapshot.mapping.to_old(self.offset(position))?)?;
            Some((snapshot, found))
        };
        // Get the unfinished view first, because the evaluation may finish between the two calls.
        let unfinished = self.session.driver.unfinished_view(self.path());
        ask(self.snapshot(Need::Latest)?).or_else(|| ask(self.if_reached(unfinished?, position)?))
    }

    /// The records that a name in C++ or IR stands for.
    pub(super) fn external_name_at(&self, position: lsp::Position) -> Option<ExternalName> {
        (self.language != Language::TableGen).then_some(())?;
        let driver = &self.session.driver;
        // With only C++ open, nothing else looks for changes on disk.
        driver.refresh();
        let loaded = Vec::from_iter(driver.analyses().into_iter().map(|(_, analysis)| analysis));
        features::external_name_at(driver.project(), &loaded, &self.text, self.offset(position))
    }

    /// The latest snapshot, and the position as an offset in its text. `None` if the position is in text that was typed
    /// after the snapshot.
    pub(super) fn snapshot_at(&self, position: lsp::Position) -> Option<(Snapshot, u32)> {
        let snapshot = self.snapshot(Need::Latest)?;
        let offset = snapshot.mapping.to_old(self.offset(position))?;
        Some((snapshot, offset))
    }

    /// A snapshot of exactly the request's text, for answers that change files. Fails with `ContentModified` if the
    /// document has been edited since.
    pub(super) fn exact_snapshot(&self) -> Result<Option<Snapshot>> {
        match self.snapshot(Need::Fresh) {
            Some(snapshot) if !snapshot.mapping.is_identity() => Err(Error::new(ErrorCode::ContentModified)),
            snapshot => Ok(snapshot),
        }
    }
}

pub(super) struct Snapshot {
    pub(super) view: View,
    /// Maps offsets between the analysed text (old) and the request's text (new).
    pub(super) mapping: Mapping,
}

impl Snapshot {
    pub(super) fn analysis(&self) -> &Analysis {
        &self.view.analysis
    }

    pub(super) fn file(&self) -> FileId {
        self.view.file
    }

    /// The part of the analysed text that a range of the request's text stands for.
    pub(super) fn span(&self, request: &Request<'_>, range: lsp::Range) -> Span {
        let [start, end] = [range.start, range.end].map(|position| self.mapping.nearest_old(request.offset(position)));
        Span::new(start.min(end), start.max(end))
    }
}
