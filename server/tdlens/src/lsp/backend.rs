//! Routes each LSP method to its handler.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use tdlens_analysis::driver::{Driver, Event};
use tdlens_analysis::features;
use tdlens_analysis::project::{is_ir, is_tablegen};
use tdlens_families::CPP_EXTENSIONS;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::handlers::{assist, commands, decorations, edits, formatting, navigation, previews, structure};
use super::request::{Language, Request, about, about_any, in_background};
use super::session::Session;
use super::{Options, events, from_proto, settings, uris};

pub(super) struct Backend {
    pub(super) session: Arc<Session>,
}

pub(super) fn service(options: Options) -> (LspService<Backend>, ClientSocket) {
    let builder = LspService::build(|client| {
        let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
        let driver = Driver::new(move |event| {
            if let Event::Freed = event {
                crate::allocator::release_free_memory();
            }
            _ = sender.send(event);
        });
        let session = Arc::new(Session::new(client, driver, options));
        tokio::spawn(events::forward(session.clone(), receiver));
        Backend { session }
    });
    #[cfg(debug_assertions)]
    let builder = builder.custom_method("tdlens/debug/panic", Backend::panic);
    builder
        .custom_method("tdlens/preview", Backend::preview)
        .custom_method("tdlens/previewLinks", Backend::preview_links)
        .custom_method("tdlens/previewDefinition", Backend::preview_definition)
        .custom_method("tdlens/why", Backend::why)
        .custom_method("tdlens/ping", Backend::ping)
        .custom_method("tdlens/diff", Backend::diff)
        .custom_method("tdlens/roots", Backend::roots)
        .custom_method("tdlens/setRoot", Backend::set_root)
        .finish()
}

impl Backend {
    async fn preview(&self, params: commands::Params) -> Result<Option<features::Preview>> {
        commands::preview(&self.session, params.text_document.uri, params.position).await
    }

    async fn preview_links(&self, params: previews::Params) -> Result<Option<Vec<DocumentLink>>> {
        self.read(params.text_document.clone(), move |request| previews::links(request, &params)).await
    }

    async fn preview_definition(&self, params: previews::Params) -> Result<Option<Vec<Location>>> {
        self.read(params.text_document.clone(), move |request| previews::definition(request, &params)).await
    }

    async fn why(&self, params: previews::Params) -> Result<Option<previews::Trail>> {
        about(&self.session, params.text_document.uri.clone(), move |request| previews::why(request, &params)).await
    }

    /// Lets a client detect a hung server. It takes the driver's lock, which no evaluation holds, so the answer comes
    /// at once unless the server is stuck.
    async fn ping(&self, _: Value) -> Result<Value> {
        self.session.driver.analyses();
        Ok(Value::Null)
    }

    async fn diff(&self, params: commands::Params) -> Result<Option<features::Preview>> {
        commands::diff(&self.session, params.text_document.uri).await
    }

    async fn roots(&self, params: commands::Params) -> Result<Option<commands::Roots>> {
        commands::roots(&self.session, params.text_document.uri).await
    }

    async fn set_root(&self, params: commands::Params) -> Result<Value> {
        commands::set_root(&self.session, params.text_document.uri, params.root).await
    }

    /// Panics on request, so that a test can check that a bug in a handler fails only that one request.
    #[cfg(debug_assertions)]
    async fn panic(&self, params: Value) -> Result<Value> {
        if params["inBackground"] == true {
            return in_background(&self.session, |_, _| panic!("asked to panic")).await;
        }
        panic!("asked to panic")
    }

    /// Runs a handler that cannot fail on an open TableGen document.
    async fn read<T: Send + 'static>(
        &self,
        document: TextDocumentIdentifier,
        handler: impl FnOnce(&Request<'_>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        about(&self.session, document.uri, |request| Ok(handler(request))).await
    }

    /// Like `read`, for a request about one position.
    async fn read_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        handler: impl FnOnce(&Request<'_>, Position) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.read(at.text_document, move |request| handler(request, at.position)).await
    }
}

/// Whether the driver analyses the document, as TableGen or as IR. A document is TableGen unless its file name or its
/// language id says otherwise. IR is recognised by file name alone, since editors have several ids for that language or
/// mistake it for another.
fn is_analysed(path: &Path, language: &str) -> bool {
    let has_cpp_name = path.extension().is_some_and(|extension| CPP_EXTENSIONS.iter().any(|it| extension == *it));
    let is_foreign = has_cpp_name || ["c", "cpp", "llvm"].contains(&language);
    is_ir(path) || is_tablegen(path) || language == "tablegen" || !is_foreign
}

/// Each notification does its work before its first `.await`. That keeps notifications in the client's order.
#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.session.initialize(params);
        Ok(InitializeResult {
            capabilities: self.session.capabilities().of_server(),
            server_info: Some(ServerInfo { name: "tdlens".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.session.register_capabilities();
        self.session.fetch_settings().await;
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, language_id, version, text } = params.text_document;
        if self.session.preview_files.find(&uris::resolved(&uri)).is_some() {
            return;
        }
        let path = self.session.uris.open(&uri);
        if is_analysed(&path, &language_id) {
            self.session.driver.open(&path, text, version);
        } else {
            self.session.driver.open_unanalysed(&path, text, version);
        }
        self.session.note_use(&uri, &path);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        if let Some(path) = self.session.uris.path(&uri) {
            let changes = params.content_changes.into_iter().map(from_proto::change).collect();
            self.session.driver.change(&path, changes, self.session.capabilities().column_unit(), version);
            self.session.note_use(&uri, &path);
        }
    }

    /// The analysis already uses the editor's text, so saving changes nothing.
    async fn did_save(&self, _: DidSaveTextDocumentParams) {}

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some(path) = self.session.uris.close(&params.text_document.uri) {
            self.session.driver.close(&path);
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths: Vec<_> = params.changes.iter().map(|change| uris::resolved(&change.uri)).collect();
        self.session.driver.files_changed(&paths);
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let has_section = params.settings.get(settings::SECTION).is_some();
        if !has_section && self.session.capabilities().has("/workspace/configuration") {
            return self.session.fetch_settings().await;
        }
        self.session.read_settings(&params.settings);
        self.session.configure_driver();
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let uris = |folders: Vec<WorkspaceFolder>| folders.into_iter().map(|folder| folder.uri).collect::<Vec<_>>();
        self.session.uris.change_folders(&uris(params.event.added), &uris(params.event.removed));
        self.session.configure_driver();
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        about_any(&self.session, text_document.uri, Language::Cpp, move |it| Ok(assist::hover(it, position))).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.read_at(params.text_document_position, assist::completion).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.read_at(params.text_document_position_params, assist::signature_help).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        if let Some((source, text)) = self.session.preview_files.find(&uris::resolved(&text_document.uri)) {
            let text_document = TextDocumentIdentifier::new(source);
            let params = previews::Params { text_document, text: Some(text), position, record: None };
            return Ok(self.preview_definition(params).await?.map(GotoDefinitionResponse::Array));
        }
        about_any(&self.session, text_document.uri, Language::Cpp, move |it| Ok(navigation::definition(it, position)))
            .await
    }

    async fn goto_implementation(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.read_at(params.text_document_position_params, navigation::implementations).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let with_declaration = params.context.include_declaration;
        let at = params.text_document_position;
        self.read_at(at, move |request, position| navigation::references(request, position, with_declaration)).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.read_at(params.text_document_position_params, navigation::highlights).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        in_background(&self.session, move |session, cancel| {
            Ok(Some(navigation::workspace_symbols(session, &params.query, cancel)))
        })
        .await
    }

    async fn prepare_type_hierarchy(
        &self,
        params: TypeHierarchyPrepareParams,
    ) -> Result<Option<Vec<TypeHierarchyItem>>> {
        self.read_at(params.text_document_position_params, navigation::hierarchy).await
    }

    async fn supertypes(&self, params: TypeHierarchySupertypesParams) -> Result<Option<Vec<TypeHierarchyItem>>> {
        in_background(&self.session, |it, _| Ok(navigation::relatives(it, params.item, features::supertypes))).await
    }

    async fn subtypes(&self, params: TypeHierarchySubtypesParams) -> Result<Option<Vec<TypeHierarchyItem>>> {
        in_background(&self.session, |it, _| Ok(navigation::relatives(it, params.item, features::subtypes))).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.read(params.text_document, structure::outline).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.read(params.text_document, structure::folds).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.read(params.text_document, move |request| structure::selection_ranges(request, &params.positions)).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.read(params.text_document, structure::links).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.read(params.text_document, |request| decorations::semantic_tokens(request, None).map(Into::into)).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let range = Some(params.range);
        self.read(params.text_document, move |request| decorations::semantic_tokens(request, range).map(Into::into))
            .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let (uri, range) = (params.text_document.uri, params.range);
        about_any(&self.session, uri, Language::Ir, move |request| Ok(decorations::inlay_hints(request, range))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.read(params.text_document, decorations::code_lenses).await
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let found = about_any(&self.session, params.text_document.uri, Language::Ir, |it| Ok(edits::diagnostics(it)));
        let items = found.await?.unwrap_or_default();
        let report = RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: FullDocumentDiagnosticReport { result_id: None, items },
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        about(&self.session, at.text_document.uri, move |request| edits::prepare_rename(request, at.position)).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let at = params.text_document_position;
        about(&self.session, at.text_document.uri, move |request| edits::rename(request, at.position, &params.new_name))
            .await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        about(&self.session, params.text_document.uri, |request| formatting::edits(request, None).map(Some)).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        let range = Some(params.range);
        about(&self.session, params.text_document.uri, move |request| formatting::edits(request, range).map(Some)).await
    }

    async fn on_type_formatting(&self, params: DocumentOnTypeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.read_at(params.text_document_position, move |request, at| formatting::on_type(request, at, &params.ch))
            .await
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        in_background(&self.session, |session, cancel| edits::follow_moves(session, params.files, cancel)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (uri, range, only) = (params.text_document.uri, params.range, params.context.only);
        about_any(&self.session, uri, Language::Ir, move |it| edits::code_actions(it, range, only.as_deref())).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.session, params).await
    }
}
