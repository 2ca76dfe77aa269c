//! Turns the driver's events into messages to the client, in the order in which they occur.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use tdlens_analysis::driver::{Event, PublishedFinding};
use tdlens_analysis::project::Problem;
use tokio::sync::mpsc::UnboundedReceiver;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::request::WorkspaceDiagnosticRefresh;
use tower_lsp::lsp_types::{Diagnostic, MessageType, Url};

use super::progress::{Progress, file_name};
use super::session::Session;
use super::to_proto::{self, Converter};

enum DidAnalyze {}

impl Notification for DidAnalyze {
    type Params = Value;
    const METHOD: &'static str = "tdlens/didAnalyze";
}

pub(super) async fn forward(session: Arc<Session>, mut events: UnboundedReceiver<Event>) {
    let mut forwarder = Forwarder {
        session: &session,
        progress: Progress::default(),
        problems: Vec::new(),
        analyzed: HashMap::new(),
        last_failed: None,
        published_uris: HashMap::new(),
    };
    while let Some(event) = events.recv().await {
        let handling = std::panic::AssertUnwindSafe(forwarder.handle(event));
        _ = futures::FutureExt::catch_unwind(handling).await;
    }
}

struct Forwarder<'a> {
    session: &'a Session,
    progress: Progress,
    problems: Vec<Problem>,
    /// The root and version of each document's last complete analysis.
    analyzed: HashMap<PathBuf, (PathBuf, i32)>,
    /// The last root whose failure was shown to the user. The same root is not reported twice in a row.
    last_failed: Option<PathBuf>,
    /// For each file that has diagnostics, the URI under which they were published.
    published_uris: HashMap<PathBuf, Url>,
}

impl Forwarder<'_> {
    async fn handle(&mut self, event: Event) {
        match event {
            Event::Findings { path, version, findings } => self.publish_findings(&path, version, &findings).await,
            Event::Problems(problems) => self.publish_problems(problems).await,
            Event::Analyzed { root, documents } => self.on_analyzed(&root, documents).await,
            Event::Failed(root) if self.last_failed.as_ref() == Some(&root) => {}
            Event::Failed(root) => {
                let message = format!("tdlens hit a bug in analysing {}; its log has the details", file_name(&root));
                self.session.show(MessageType::ERROR, message);
                self.last_failed = Some(root);
            }
            Event::Freed => self.session.changes.forget(),
            Event::Working { task, done, total } => {
                if self.session.capabilities().has("/window/workDoneProgress") {
                    self.progress.advance(&self.session.client, task, done, total);
                }
            }
            Event::Finished(task) => self.progress.finish(&task),
        }
    }

    async fn publish_findings(&mut self, path: &Path, version: Option<i32>, findings: &[PublishedFinding]) {
        let diagnostics = {
            let converter = Converter::new(self.session);
            findings.iter().map(|finding| converter.diagnostic(finding)).collect()
        };
        self.publish(path, diagnostics, version).await;
    }

    /// Publishes the mistakes in configuration files as diagnostics. Such a file is rarely open, so each new problem is
    /// also shown as a message.
    async fn publish_problems(&mut self, problems: Vec<Problem>) {
        let before = std::mem::replace(&mut self.problems, problems);
        for problem in self.problems.iter().filter(|problem| !before.contains(problem)) {
            self.session.client.show_message(MessageType::WARNING, problem).await;
        }
        let paths = BTreeSet::from_iter(before.iter().chain(&self.problems).map(|problem| problem.path.clone()));
        for path in paths {
            let diagnostics = self.problems.iter().filter(|problem| problem.path == path).map(to_proto::problem);
            let diagnostics = diagnostics.collect();
            self.publish(&path, diagnostics, None).await;
        }
    }

    async fn publish(&mut self, path: &Path, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        let session = self.session;
        let Some(uri) = session.uris.uri(path).filter(|_| !session.capabilities().pulls_diagnostics()) else { return };
        // A file's URI changes when it is opened through a symbolic link or with another spelling. The diagnostics
        // under the old URI must then be cleared.
        if let Some(earlier) = self.published_uris.remove(path).filter(|earlier| *earlier != uri) {
            session.client.publish_diagnostics(earlier, Vec::new(), None).await;
        }
        self.published_uris.extend((!diagnostics.is_empty()).then(|| (path.to_owned(), uri.clone())));
        session.client.publish_diagnostics(uri, diagnostics, version).await;
    }

    async fn on_analyzed(&mut self, root: &Path, documents: Vec<(PathBuf, i32)>) {
        let session = self.session;
        // Clients request decorations again after an edit of the document. They must be told to when the document's
        // root, or another file of that root, has changed.
        let mut changed_from_outside = false;
        for (path, version) in documents {
            let before = self.analyzed.insert(path.clone(), (root.to_owned(), version));
            changed_from_outside |=
                before.as_ref().is_some_and(|(old, old_version)| old != root || *old_version == version);
            if path != root && before.is_none_or(|(old, _)| old != root) {
                let message = format!("{} is analysed as part of {}", path.display(), root.display());
                session.client.log_message(MessageType::INFO, message).await;
            }
            if session.capabilities().has_extensions() {
                let params =
                    json!({ "uri": session.uris.uri(&path), "version": version, "root": session.uris.uri(root) });
                session.client.send_notification::<DidAnalyze>(params).await;
            }
        }
        if changed_from_outside || session.has_stale_decorations.load(Ordering::Relaxed) {
            session.refresh_decorations();
        }
        if changed_from_outside && session.capabilities().pulls_diagnostics() {
            session.refresh::<WorkspaceDiagnosticRefresh>("diagnostics");
        }
    }
}
