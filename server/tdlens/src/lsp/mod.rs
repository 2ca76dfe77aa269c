//! The language server. It translates between LSP and `tdlens_analysis`, whose driver does the analysis, and uses
//! nothing of `cli`.
//!
//! Start reading at `backend`, which routes each method to a function in `handlers`. `request` gives a handler its
//! snapshot of the analysis, and `events` publishes the driver's results. `transport` and `framing` read and write the
//! messages.

mod backend;
mod capabilities;
mod events;
mod framing;
mod from_proto;
mod handlers;
mod progress;
mod request;
mod session;
mod settings;
mod to_proto;
mod transport;
mod uris;

use std::path::PathBuf;
use std::process::ExitCode;

/// Flags that add to the editor's settings.
#[derive(Clone, Default)]
pub struct Options {
    pub compilation_databases: Vec<PathBuf>,
    pub extra_dirs: Vec<PathBuf>,
}

/// Serves one client on stdio.
pub fn run(options: Options) -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).init();
    // A single thread reads and writes messages. Handlers do their work on tokio's blocking pool.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(tdlens_analysis::STACK_SIZE)
        .build()
        .expect("a runtime without I/O needs nothing from the system");
    let code = runtime.block_on(async {
        let (service, socket) = backend::service(options);
        let session = service.inner().session.clone();
        let code = transport::serve(service, socket).await;
        session.preview_files.remove_all();
        code
    });
    runtime.shutdown_background();
    code
}
