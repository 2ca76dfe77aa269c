//! Tests through the crate's public interface.

mod encoding;
mod errors;
mod format;
mod generated;
mod includes;
mod limits;
mod llvm;
mod loader;
mod recovery;
mod tree;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use tdlens_syntax::ast::{Statement, StatementKind};
use tdlens_syntax::{ColumnUnit, FileId, Flags, Loader, Source, Unit};

const SAMPLE: &str = include_str!("sample.td");

/// Set `PROPTEST_CASES` and `PROPTEST_RNG_SEED` to run more cases, or other ones.
fn seeded(cases: u32) -> Config {
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest::test_runner::contextualize_config(config)
}

fn source(path: &str, text: &str) -> Arc<Source> {
    Arc::new(Source::new(path.into(), text.into()))
}

fn load_alone(loader: &Loader, source: Arc<Source>) -> Arc<Unit> {
    loader.load(source, &Flags::default(), &Vec::new())
}

fn load(text: &str) -> Arc<Unit> {
    Unit::from_texts(&[("main.td", text)])
}

fn statements(unit: &Unit) -> &[Arc<Statement>] {
    &unit.file(FileId::ROOT).statements
}

/// Each diagnostic as `line:column: message`.
fn messages(unit: &Unit) -> Vec<String> {
    let describe = |each: &tdlens_syntax::Diagnostic| {
        let position = unit.source(each.location.file).position(each.location.span.start, ColumnUnit::Char);
        format!("{}:{}: {}", position.line + 1, position.column + 1, each.message)
    };
    unit.diagnostics().iter().map(describe).collect()
}

/// The text of each top-level statement that is not broken.
fn intact(unit: &Unit) -> Vec<&str> {
    let intact = statements(unit).iter().filter(|each| !matches!(each.kind, StatementKind::Broken(_)));
    intact.map(|each| unit.source(FileId::ROOT).slice(each.span)).collect()
}
