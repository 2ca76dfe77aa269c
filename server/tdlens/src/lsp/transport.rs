//! Runs a tower-lsp service on stdio, in place of `tower_lsp::Server`. The workarounds for the cases in which tower-lsp
//! 0.20 would stop the server or mishandle a message are collected here.

use std::io::{self, Stdout};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp::jsonrpc::{self, Error, Id, Request, Response};
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService, lsp_types};

use super::framing::{self, Incoming};

/// How long running requests may take to finish after `exit`. A script may send its requests and `exit` all at once.
const EXIT_GRACE: Duration = Duration::from_secs(1);

/// Serves the client until it disconnects or sends `exit`, even if stdin then stays open.
pub(super) async fn serve<S: LanguageServer>(service: LspService<S>, socket: ClientSocket) -> ExitCode {
    let mut connection = Connection { service, output: io::stdout(), running: JoinSet::new(), is_shut_down: false };
    if let Err(error) = connection.run(socket).await {
        tracing::error!("cannot write to the client: {error}");
    }
    if connection.is_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Sends a request to the client. tower-lsp panics if a response arrives that nothing awaits, so a separate task awaits
/// it. That task outlives a cancelled handler.
pub(super) fn ask<R>(
    client: &Client,
    params: R::Params,
) -> impl Future<Output = jsonrpc::Result<R::Result>> + Send + use<R>
where
    R: lsp_types::request::Request<Params: Send, Result: Send> + 'static,
{
    let client = client.clone();
    let task = tokio::spawn(async move { client.send_request::<R>(params).await });
    task.map(|joined| joined.unwrap_or_else(|_| Err(Error::internal_error())))
}

struct Connection<S> {
    service: LspService<S>,
    output: Stdout,
    /// The unfinished handlers. Their number has no limit, so busy handlers never delay a cancellation.
    running: JoinSet<Option<Response>>,
    is_shut_down: bool,
}

impl<S: LanguageServer> Connection<S> {
    async fn run(&mut self, socket: ClientSocket) -> io::Result<()> {
        let mut input = read_in_background();
        let (mut to_client, mut from_client) = socket.split();
        loop {
            tokio::select! {
                biased;
                Some(request) = to_client.next() => framing::write(&mut self.output, &without_null_params(request))?,
                Some(joined) = self.running.join_next() => self.respond(joined.ok().flatten())?,
                message = input.recv() => match message {
                    None => break,
                    Some(Incoming::Request(request)) if request.method() == "exit" => break,
                    Some(Incoming::Request(request)) => self.dispatch(request)?,
                    Some(Incoming::Response(response)) => _ = from_client.send(response).await,
                    Some(Incoming::Malformed(answer)) => self.respond(Some(answer))?,
                },
            }
        }
        let deadline = tokio::time::Instant::now() + EXIT_GRACE;
        while let Ok(Some(joined)) = tokio::time::timeout_at(deadline, self.running.join_next()).await {
            self.respond(joined.ok().flatten())?;
        }
        Ok(())
    }

    /// Runs the handler up to its first `.await` before the next message is read. In that part a notification applies
    /// its edits and a request captures the document's text, so both keep the client's order.
    fn dispatch(&mut self, request: Request) -> io::Result<()> {
        let (method, id) = (request.method().to_owned(), request.id().cloned());
        self.is_shut_down |= method == "shutdown";
        let handler = AssertUnwindSafe(self.service.call(repaired(request))).catch_unwind();
        let mut answer = Box::pin(handler.map(move |outcome| match outcome {
            Ok(Ok(Some(response))) if method == "initialize" => Some(with_type_hierarchy(response)),
            Ok(Ok(Some(response))) => Some(response),
            // tower-lsp leaves an unknown `$/` request unanswered.
            Ok(_) => id.map(|id| Response::from_error(id, Error::method_not_found())),
            Err(_panic) => id.map(|id| Response::from_error(id, internal_error())),
        }));
        match answer.as_mut().now_or_never() {
            Some(response) => self.respond(response)?,
            None => _ = self.running.spawn(answer),
        }
        Ok(())
    }

    fn respond(&mut self, response: Option<Response>) -> io::Result<()> {
        response.map_or(Ok(()), |response| framing::write(&mut self.output, &response))
    }
}

pub(super) fn internal_error() -> Error {
    Error { message: "tdlens hit a bug; its log has the details".into(), ..Error::internal_error() }
}

/// Reads stdin on a thread of its own. The channel is unbounded, so a client that writes a lot before it reads cannot
/// deadlock with the server.
fn read_in_background() -> mpsc::UnboundedReceiver<Incoming> {
    let (sender, receiver) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(message)) = framing::read(&mut stdin) {
            if sender.send(message).is_err() {
                break;
            }
        }
    });
    receiver
}

/// Rewrites the parameters that real clients send and that tower-lsp or lsp-types would reject.
fn repaired(request: Request) -> Request {
    let (method, id, mut params) = request.into_parts();
    match (&*method, &mut params) {
        // tower-lsp refuses `null` and `{}` here.
        ("shutdown", _) => params = None,
        // lsp-types rejects some values that LSP allows, and misnames `workspace.diagnostics`. It passes `experimental`
        // through unchanged, so all capabilities are moved there.
        ("initialize", Some(Value::Object(params))) => {
            let declared = params.remove("capabilities");
            params.insert("capabilities".into(), json!({ "experimental": declared }));
            params.remove("trace");
        }
        // Some clients send nothing here, or Lua's empty table.
        ("initialized", _) => params = Some(Value::Object(Default::default())),
        _ => {}
    }
    assemble(method.into_owned(), id, params)
}

/// JSON-RPC does not allow the `"params": null` that tower-lsp sends with a refresh request.
fn without_null_params(request: Request) -> Request {
    let (method, id, params) = request.into_parts();
    assemble(method.into_owned(), id, params.filter(|params| !params.is_null()))
}

fn assemble(method: String, id: Option<Id>, params: Option<Value>) -> Request {
    let mut builder = Request::build(method);
    if let Some(id) = id {
        builder = builder.id(id);
    }
    if let Some(params) = params {
        builder = builder.params(params);
    }
    builder.finish()
}

/// Adds `typeHierarchyProvider` to the response to `initialize`. lsp-types has no field for this capability.
fn with_type_hierarchy(response: Response) -> Response {
    let (id, mut result) = response.into_parts();
    if let Ok(result) = &mut result {
        result["capabilities"]["typeHierarchyProvider"] = true.into();
    }
    Response::from_parts(id, result)
}
