//! Drives the built binary over stdio, as an editor does.

mod bad_input;
mod client;
mod clients;
mod diagnostics;
mod document;
mod elsewhere;
mod extensions;
mod features;
mod files;
mod formatting;
mod incremental;
mod links;
mod llvm;
mod pitfalls;
mod project;
mod typing;
mod workspace;
