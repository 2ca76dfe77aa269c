//! Drives the built binary as users do.

mod baseline;
mod changes;
mod check;
mod commands;
mod configuration;
mod diff;
mod diff_backends;
mod fixes;
mod fmt;
mod formats;
mod git;
mod hlsl;
mod ir;
mod llvm;
mod opencl;
mod projects;
mod roots;
mod rules;
mod sandbox;
mod show;
mod stored;
mod suppressions;
mod untidy;
mod versions;
