//! Reads the capabilities that the client has declared, and builds those that the server announces.

use serde_json::Value;
use tdlens_syntax::ColumnUnit;
use tower_lsp::lsp_types::*;

use super::handlers::{assist, commands, formatting};
use super::to_proto;

#[derive(Default)]
pub(super) struct Capabilities {
    declared: Value,
    client: String,
}

impl Capabilities {
    /// Reads the client's capabilities from `experimental`, where `transport` has put them as raw JSON.
    pub(super) fn new(params: &InitializeParams) -> Capabilities {
        let client = params.client_info.as_ref().map(|client| client.name.to_lowercase()).unwrap_or_default();
        Capabilities { declared: params.capabilities.experimental.clone().unwrap_or_default(), client }
    }

    /// Whether the capability at this JSON pointer is there and not `false`.
    pub(super) fn has(&self, pointer: &str) -> bool {
        match (self.client.as_str(), pointer) {
            // Helix 25.07 opens documents on request, but does not say so.
            ("helix", "/window/showDocument/support") => true,
            // Eglot would watch each of a checkout's thousands of folders, and fail. The server notices changes on disk
            // by itself.
            ("eglot", "/workspace/didChangeWatchedFiles/dynamicRegistration") => false,
            _ => self.declared.pointer(pointer).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false))),
        }
    }

    /// Whether the list at this JSON pointer holds the item.
    pub(super) fn lists(&self, pointer: &str, item: impl serde::Serialize) -> bool {
        serde_json::to_value(item).is_ok_and(|item| self.list(pointer).contains(&item))
    }

    fn list(&self, pointer: &str) -> &[Value] {
        self.declared.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Whether the client accepts `CodeAction` objects. Otherwise a code action can only be a command.
    pub(super) fn has_action_literals(&self) -> bool {
        self.has("/textDocument/codeAction/codeActionLiteralSupport")
    }

    /// Whether a hover should have Markdown links. Neovim hides a link's address but leaves blank room for it, so
    /// Neovim gets plain locations, which our plugin can follow.
    pub(super) fn shows_links_in_hover(&self) -> bool {
        self.client != "neovim" && self.lists("/textDocument/hover/contentFormat", MarkupKind::Markdown)
    }

    pub(super) fn fades_text(&self) -> bool {
        self.lists("/textDocument/publishDiagnostics/tagSupport/valueSet", DiagnosticTag::UNNECESSARY)
    }

    /// Whether the client supports the protocol extensions of tdlens.
    pub(super) fn has_extensions(&self) -> bool {
        self.has("/experimental/tdlens")
    }

    /// Whether the client must pull diagnostics. Pushing is preferred, because it delivers them phase by phase.
    pub(super) fn pulls_diagnostics(&self) -> bool {
        self.has("/textDocument/diagnostic") && !self.has("/textDocument/publishDiagnostics")
    }

    /// The first known position encoding in the client's list, or else UTF-16.
    pub(super) fn column_unit(&self) -> ColumnUnit {
        let known = |name: &Value| match name.as_str()? {
            "utf-8" => Some(ColumnUnit::Utf8),
            "utf-16" => Some(ColumnUnit::Utf16),
            "utf-32" => Some(ColumnUnit::Char),
            _ => None,
        };
        self.list("/general/positionEncodings").iter().find_map(known).unwrap_or(ColumnUnit::Utf16)
    }

    pub(super) fn of_server(&self) -> ServerCapabilities {
        let strings = |all: &[&str]| Some(all.iter().map(|each| each.to_string()).collect());
        let edit_command = (!self.has_action_literals()).then_some(commands::APPLY_EDIT);
        let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
        let prepares_rename = self.has("/textDocument/rename/prepareSupport");
        let kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR, to_proto::FIX_ALL, CodeActionKind::SOURCE];
        let actions = CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() };
        let tablegen_files = files_matching("**/*.td", FileOperationPatternKind::File);
        let folders = files_matching("**", FileOperationPatternKind::Folder);
        ServerCapabilities {
            position_encoding: Some(match self.column_unit() {
                ColumnUnit::Utf8 => PositionEncodingKind::UTF8,
                ColumnUnit::Utf16 => PositionEncodingKind::UTF16,
                ColumnUnit::Char => PositionEncodingKind::UTF32,
            }),
            text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                ..Default::default()
            })),
            diagnostic_provider: self.pulls_diagnostics().then(|| {
                let options = DiagnosticOptions { inter_file_dependencies: true, ..Default::default() };
                DiagnosticServerCapabilities::Options(options)
            }),
            hover_provider: Some(true.into()),
            completion_provider: Some(CompletionOptions {
                // `<`, `:` and `[` are not triggers: a line may end with them, and Enter would then accept an item.
                trigger_characters: strings(&assist::COMPLETION_TRIGGERS),
                ..Default::default()
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: strings(&["<", "(", ","]),
                retrigger_characters: strings(&[">", ")"]),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            implementation_provider: Some(true.into()),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            rename_provider: Some(if prepares_rename { OneOf::Right(rename) } else { OneOf::Left(true) }),
            document_formatting_provider: Some(OneOf::Left(true)),
            document_range_formatting_provider: Some(OneOf::Left(true)),
            document_on_type_formatting_provider: Some(DocumentOnTypeFormattingOptions {
                first_trigger_character: formatting::TRIGGERS[0].into(),
                more_trigger_character: strings(&formatting::TRIGGERS[1..]),
            }),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            folding_range_provider: Some(true.into()),
            selection_range_provider: Some(true.into()),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            }),
            semantic_tokens_provider: Some(SemanticTokensServerCapabilities::SemanticTokensOptions(
                SemanticTokensOptions {
                    legend: to_proto::token_legend(),
                    range: Some(true),
                    full: Some(SemanticTokensFullOptions::Bool(true)),
                    ..Default::default()
                },
            )),
            inlay_hint_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            code_action_provider: Some(if self.has_action_literals() { actions.into() } else { true.into() }),
            execute_command_provider: Some(ExecuteCommandOptions {
                // Some editors list these commands for the user. `APPLY_EDIT` means nothing to a user, so it is
                // announced only to clients that need it.
                commands: commands::ALL.into_iter().chain(edit_command).map(String::from).collect(),
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: Some(WorkspaceFileOperationsServerCapabilities {
                    will_rename: Some(FileOperationRegistrationOptions { filters: vec![tablegen_files, folders] }),
                    ..Default::default()
                }),
            }),
            experimental: Some(serde_json::json!({ "tdlens": true })),
            ..Default::default()
        }
    }
}

fn files_matching(glob: &str, kind: FileOperationPatternKind) -> FileOperationFilter {
    let pattern = FileOperationPattern { glob: glob.into(), matches: Some(kind), options: None };
    FileOperationFilter { scheme: Some("file".into()), pattern }
}
