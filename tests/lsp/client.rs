//! An LSP client for tests. It records every message that the server sends.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::document::{Document, uri};

/// A timeout that serves only to end a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(180);
pub const PUBLISH: &str = "textDocument/publishDiagnostics";

pub struct Client {
    pub process: Child,
    /// The server's messages, in order of arrival.
    pub received: Vec<Value>,
    /// The answer to `workspace/configuration`. Other requests get `null`, except for a question to the user.
    pub settings: Value,
    inbox: Receiver<Value>,
    counter: i64,
}

pub fn tdlens(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdlens"));
    command.args(arguments);
    command
}

/// Merges the keys of `more` into `base`, recursively.
pub fn merged(mut base: Value, more: Value) -> Value {
    let Value::Object(more) = more else { return more };
    if base.is_null() {
        return more.into();
    }
    for (key, value) in more {
        base[&key] = merged(base[&key].take(), value);
    }
    base
}

impl Client {
    pub fn spawn(command: &mut Command) -> Client {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the server starts");
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || std::iter::from_fn(|| read(&mut output)).try_for_each(|message| sender.send(message)));
        Client { process, received: Vec::new(), settings: Value::Null, inbox, counter: 0 }
    }

    /// Starts tdlens with a client that supports its protocol extensions.
    pub fn start(folder: &Path) -> Client {
        Client::start_with(folder, json!({}))
    }

    pub fn start_with(folder: &Path, capabilities: Value) -> Client {
        let mut client = Client::spawn(&mut tdlens(&["lsp"]));
        client.initialize(folder, json!({ "capabilities": capabilities }));
        client
    }

    /// Returns the server's capabilities.
    pub fn initialize(&mut self, folder: &Path, params: Value) -> Value {
        let text_document = json!({
            "hover": { "contentFormat": ["markdown"] },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } },
            "codeLens": {},
        });
        let usual = json!({ "capabilities": { "experimental": { "tdlens": true }, "textDocument": text_document } });
        self.initialize_with_only(folder, merged(usual, params))
    }

    pub fn initialize_with_only(&mut self, folder: &Path, params: Value) -> Value {
        let mut result = self.ask("initialize", merged(json!({ "rootUri": uri(folder) }), params));
        self.notify("initialized", json!({}));
        result["capabilities"].take()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).expect("the server is running");
    }

    pub fn send_body(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_body(&message.to_string());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Returns the request's id.
    pub fn send_request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        self.send(json!({ "id": self.counter, "method": method, "params": params }));
        self.counter.into()
    }

    /// Takes the response out of `received`.
    pub fn response(&mut self, id: &Value) -> Value {
        let index = self.until(|client| {
            let is_answer = |message: &Value| message["id"] == *id && message.get("method").is_none();
            client.received.iter().rposition(is_answer).ok_or_else(|| format!("no response to {id}"))
        });
        self.received.remove(index)
    }

    /// Sends a request, and returns the whole response, which may be an error.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        self.response(&id)
    }

    /// The result of a request that must succeed.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params.clone());
        assert!(response.get("error").is_none(), "{method} {params}: {response}");
        response["result"].take()
    }

    /// Receives messages until `check` succeeds. Its error says what is still missing.
    pub fn until<T>(&mut self, check: impl Fn(&Client) -> Result<T, String>) -> T {
        loop {
            let missing = match check(self) {
                Ok(found) => return found,
                Err(missing) => missing,
            };
            let message = self.inbox.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("{missing} ({why})"));
            match (message["method"].as_str(), message.get("id")) {
                (None | Some("window/showMessageRequest"), _) | (_, None) => {}
                (Some("workspace/configuration"), Some(id)) => {
                    self.send(json!({ "id": id, "result": [self.settings] }))
                }
                (Some(_), Some(id)) => self.send(json!({ "id": id, "result": null })),
            }
            self.received.push(message);
        }
    }

    pub fn all<'a>(&'a self, method: &'a str) -> impl DoubleEndedIterator<Item = &'a Value> {
        self.received.iter().filter(move |message| message["method"] == method)
    }

    /// Takes the first request or notification of this method out of `received`.
    pub fn next(&mut self, method: &str) -> Value {
        let index = self.until(|client| {
            client.received.iter().position(|message| message["method"] == method).ok_or_else(|| format!("no {method}"))
        });
        self.received.remove(index)
    }

    /// The parameters of the last notification about a document.
    pub fn last<'a>(&'a self, method: &'a str, uri: &str) -> Result<&'a Value, String> {
        let found = self.all(method).map(|message| &message["params"]).rfind(|params| params["uri"] == uri);
        found.ok_or_else(|| format!("no {method} for {uri}"))
    }

    pub fn open(&mut self, path: &Path) -> Document {
        self.open_text(&uri(path), &fs::read_to_string(path).unwrap())
    }

    /// Opens a document. All documents share one version counter, so no version is reused after a document is closed.
    pub fn open_text(&mut self, uri: &str, text: &str) -> Document {
        self.counter += 1;
        let item = json!({ "uri": uri, "languageId": "tablegen", "version": self.counter, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        Document { uri: uri.into(), text: text.into(), version: self.counter }
    }

    pub fn close(&mut self, document: Document) {
        self.notify("textDocument/didClose", document.whole());
    }

    /// Sends raw content changes, without applying them to `document.text`.
    pub fn change(&mut self, document: &mut Document, changes: Value) {
        self.counter += 1;
        document.version = self.counter;
        let identifier = json!({ "uri": document.uri, "version": document.version });
        self.notify("textDocument/didChange", json!({ "textDocument": identifier, "contentChanges": changes }));
    }

    pub fn edit(&mut self, document: &mut Document, bytes: Range<usize>, text: &str) {
        self.change(document, json!([{ "range": document.range_of(bytes.clone()), "text": text }]));
        document.text.replace_range(bytes, text);
    }

    /// Replaces the text from the cursor to the end of `place`.
    pub fn replace(&mut self, document: &mut Document, place: &str, text: &str) {
        let (start, length) = (document.offset(place), place.rsplit('|').next().unwrap().len());
        self.edit(document, start..start + length, text);
    }

    /// The root in which this version has been completely analysed, if it has.
    pub fn analysed_in(&self, document: &Document) -> Result<&Value, String> {
        let params = self.last("tdlens/didAnalyze", &document.uri)?;
        let is_current = params["version"] == document.version;
        is_current.then_some(&params["root"]).ok_or_else(|| format!("{params} is not of version {}", document.version))
    }

    /// Waits until this version of the document is completely analysed, and returns its diagnostics.
    pub fn settled(&mut self, document: &Document) -> Vec<Value> {
        self.until(|client| client.analysed_in(document).map(drop));
        self.diagnostics_until(&document.uri, |_| true)
    }

    pub fn diagnostics_until(&mut self, uri: &str, is_wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        self.until(|client| {
            let found = client.last(PUBLISH, uri)?["diagnostics"].as_array().unwrap();
            if is_wanted(found) { Ok(found.clone()) } else { Err(format!("{uri} still has {found:?}")) }
        })
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").expect("stdout holds only messages");
    let mut body = vec![0; length.parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}

/// The diagnostics of severity error.
pub fn errors(diagnostics: &[Value]) -> Vec<&Value> {
    diagnostics.iter().filter(|each| each["severity"] == 1).collect()
}

pub fn has_error_on(diagnostics: &[Value], position: &Value) -> bool {
    errors(diagnostics).iter().any(|each| each["range"]["start"]["line"] == position["line"])
}
