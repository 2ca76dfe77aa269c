//! Holds the state that all handlers share, and passes the client's settings on to the driver.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tdlens_analysis::diff::LiveDiff;
use tdlens_analysis::driver::Driver;
use tdlens_analysis::project::{Overrides, WATCHED, is_ir};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{DidChangeConfiguration, DidChangeWatchedFiles, Notification};
use tower_lsp::lsp_types::request::*;
use tower_lsp::lsp_types::*;

use super::Options;
use super::capabilities::Capabilities;
use super::handlers::commands::PreviewFiles;
use super::request::Language;
use super::settings::{self, Decorations, Settings};
use super::transport::ask;
use super::uris::Uris;

/// How long the first analysis waits for a client that does not answer `workspace/configuration`.
const CONFIGURATION_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Session {
    pub(super) client: Client,
    pub(super) driver: Driver,
    pub(super) uris: Uris,
    pub(super) preview_files: PreviewFiles,
    pub(super) changes: LiveDiff,
    /// The TableGen document that was used last. A command without a document argument applies to it.
    pub(super) last_used: Mutex<Option<Url>>,
    /// Whether the client was given semantic tokens, inlay hints or code lenses from an outdated analysis.
    pub(super) has_stale_decorations: AtomicBool,
    flags: Options,
    capabilities: OnceLock<Capabilities>,
    initialization_options: OnceLock<Value>,
    settings: Mutex<Settings>,
}

impl Session {
    pub(super) fn new(client: Client, driver: Driver, flags: Options) -> Session {
        Session {
            client,
            driver,
            flags,
            uris: Uris::default(),
            preview_files: PreviewFiles::default(),
            changes: LiveDiff::default(),
            last_used: Mutex::default(),
            has_stale_decorations: AtomicBool::default(),
            capabilities: OnceLock::new(),
            initialization_options: OnceLock::new(),
            settings: Mutex::default(),
        }
    }

    pub(super) fn capabilities(&self) -> &Capabilities {
        self.capabilities.get_or_init(Capabilities::default)
    }

    pub(super) fn decorations(&self) -> Decorations {
        self.settings.lock().decorations
    }

    /// The language of an open document.
    pub(super) fn language(&self, path: &Path) -> Language {
        match self.driver.is_analysed(path) {
            true if is_ir(path) => Language::Ir,
            true => Language::TableGen,
            false => Language::Cpp,
        }
    }

    /// Records an open document as `last_used`, if it is TableGen.
    pub(super) fn note_use(&self, uri: &Url, path: &Path) {
        if self.language(path) == Language::TableGen {
            *self.last_used.lock() = Some(uri.clone());
        }
    }

    pub(super) fn initialize(&self, params: InitializeParams) {
        self.capabilities.get_or_init(|| Capabilities::new(&params));
        let mut folders: Vec<Url> = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).collect();
        if folders.is_empty() {
            folders.extend(params.root_uri);
        }
        self.uris.change_folders(&folders, &[]);
        self.initialization_options.get_or_init(|| params.initialization_options.unwrap_or_default());
        self.read_settings(&Value::Null);
        if !self.capabilities().has("/workspace/configuration") {
            self.configure_driver();
        }
    }

    pub(super) fn register_capabilities(&self) {
        let watchers: Vec<Value> = WATCHED.iter().map(|glob| json!({ "globPattern": glob })).collect();
        let wanted = [
            (DidChangeWatchedFiles::METHOD, json!({ "watchers": watchers })),
            (DidChangeConfiguration::METHOD, json!({ "section": settings::SECTION })),
        ];
        for (method, options) in wanted {
            // The capability has the same name as the method, such as `workspace/didChangeConfiguration`.
            if self.capabilities().has(&format!("/{method}/dynamicRegistration")) {
                let registration =
                    Registration { id: method.into(), method: method.into(), register_options: Some(options) };
                self.tell::<RegisterCapability>(RegistrationParams { registrations: vec![registration] });
            }
        }
    }

    pub(super) async fn fetch_settings(&self) {
        if !self.capabilities().has("/workspace/configuration") {
            return;
        }
        let scope_uri = self.uris.folders().first().and_then(|folder| self.uris.uri(folder));
        let items = vec![ConfigurationItem { scope_uri, section: Some(settings::SECTION.into()) }];
        let mut answer = Box::pin(ask::<WorkspaceConfiguration>(&self.client, ConfigurationParams { items }));
        let sections = match tokio::time::timeout(CONFIGURATION_TIMEOUT, &mut answer).await {
            Ok(sections) => sections,
            Err(_late) => {
                self.configure_driver();
                answer.await
            }
        };
        if let Some(section) = sections.unwrap_or_default().first() {
            self.read_settings(section);
        }
        self.configure_driver();
    }

    /// Replaces the settings with the initialization options, overridden by the keys of `json`.
    pub(super) fn read_settings(&self, json: &Value) {
        let mut settings = Settings::default();
        let layers = self.initialization_options.get().into_iter().chain([json]);
        let mut warnings: Vec<String> = layers.flat_map(|layer| settings.read(layer)).collect();
        warnings.dedup();
        for warning in warnings {
            self.show(MessageType::WARNING, warning);
        }
        let decorations = settings.decorations;
        if std::mem::replace(&mut *self.settings.lock(), settings).decorations != decorations {
            self.refresh_decorations();
        }
    }

    pub(super) fn configure_driver(&self) {
        let folders: Vec<PathBuf> = self.uris.folders();
        let fades_unused = self.capabilities().fades_text();
        self.driver.configure(Overrides { fades_unused, ..self.settings.lock().overrides(&self.flags, &folders) });
    }

    pub(super) fn refresh_decorations(&self) {
        self.has_stale_decorations.store(false, Ordering::Relaxed);
        self.refresh::<SemanticTokensRefresh>("semanticTokens");
        self.refresh::<InlayHintRefreshRequest>("inlayHint");
        self.refresh::<CodeLensRefresh>("codeLens");
    }

    pub(super) fn can_refresh(&self, feature: &str) -> bool {
        self.capabilities().has(&format!("/workspace/{feature}/refreshSupport"))
    }

    pub(super) fn refresh<R: Request<Params = (), Result: Send> + 'static>(&self, feature: &str) {
        if self.can_refresh(feature) {
            self.tell::<R>(());
        }
    }

    /// Sends a request whose answer does not matter.
    pub(super) fn tell<R: Request<Params: Send, Result: Send> + 'static>(&self, params: R::Params) {
        drop(ask::<R>(&self.client, params));
    }

    pub(super) fn log(&self, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.log_message(MessageType::INFO, message).await });
    }

    pub(super) fn show(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, message).await });
    }
}
