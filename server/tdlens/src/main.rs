//! The `tdlens` binary. `cli` has the subcommands that run in a terminal, and `lsp` has the language server. Both are
//! thin layers over `tdlens_analysis`.
//!
//! This crate may use all the others, and is the only one that knows LSP, tokio or a terminal. Start reading at `run`,
//! which dispatches each subcommand.

mod allocator;
mod cli;
mod lsp;

use std::process::ExitCode;
use std::thread;

use clap::Parser;
use tdlens_analysis::STACK_SIZE;

use cli::args::{Arguments, Command, Lsp};

fn main() -> ExitCode {
    // SAFETY: nothing has been parsed yet.
    unsafe { allocator::share_with_tree_sitter() };
    let command = Arguments::parse().into_command();
    // The main thread's stack is too small for deeply nested input.
    let outcome = match thread::Builder::new().stack_size(STACK_SIZE).spawn(|| run(command)) {
        Ok(work) => work.join().unwrap_or_else(|_| Err("tdlens crashed; please report the message above".into())),
        Err(error) => Err(format!("cannot start a thread: {error}")),
    };
    outcome.unwrap_or_else(|reason| cli::fail(&reason))
}

fn run(command: Command) -> cli::Outcome {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global();
    pool.map_err(|error| format!("cannot start a thread: {error}"))?;
    match command {
        Command::Check(check) => cli::check::run(&check),
        Command::Diff(diff) => cli::diff::run(&diff),
        Command::Show(show) => cli::show::run(&show),
        Command::Fmt(fmt) => cli::fmt::run(&fmt),
        Command::Signatures(signatures) => cli::signatures::run(&signatures),
        Command::Records(records) => cli::records::run(&records),
        Command::Explain { rule } => cli::explain::run(rule.as_ref()),
        Command::Completions { shell } => cli::completions(shell),
        Command::Lsp(Lsp { compilation_databases, extra_dirs, .. }) => {
            let compilation_databases = compilation_databases.into_iter().map(Into::into).collect();
            Ok(lsp::run(lsp::Options { compilation_databases, extra_dirs }))
        }
    }
}
